"""With no assumption on the errors, all sensible schemes have the same worst case: min(1, sum of the row).

A rule is sensible, or Condorcet, if it returns a class that wins all its matches whenever there is one. All
six pairwise schemes are. So Theorems 2 to 4, whose bounds lie below the row's sum, need an assumption.

For the worst case, lay arcs of length e[i][j] end to end round a circle of length 1. At a uniform point,
rank the classes whose arcs cover it first, then i, then the rest. Each error is its arc's length, and
wherever an arc covers the point a wrong class wins all its matches. The proof cuts the circle into N equal
pieces, so it covers all rational errors.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from boundkit.reductions import SCHEME_NAMES, Law, Scheme, all_tournaments, make_scheme
from boundkit.theorems import Evidence, Result, check
from boundkit.theorems.crosschecks import check_instance, law_model, ranking
from boundkit.theorems.logic import (
    And,
    Fact,
    Function,
    If,
    Implies,
    Min,
    N,
    Or,
    Pr,
    Sum,
    Term,
    Theorem,
    as_term,
    assume,
    count_within,
    define,
    derive,
    induction,
    is_outcome,
    p,
    pick,
    recursive,
    scaled,
    summed,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    W,
    a,
    b,
    beats,
    error_needs_a_loss,
    i,
    j,
    k,
    losses,
    t,
    true_class,
    votes,
    votes_and_losses,
)

result = Result(
    "condorcet",
    "Without an assumption, no scheme that picks an unbeaten class beats the sum of a row",
    "Ours",
    __doc__,
)

answer, length = Function("answer", 1, "int"), Function("length", 1, "int")
is_condorcet = assume(
    "a class that wins all its matches is the answer",
    Implies(And(within(a, 0, k), votes(ω, a) >= k - 1), answer(ω) == a),
    [ω, a],
)


@result.claim(
    "Every rule that returns a class that won all its matches errs at most the row's sum", scope="every k"
)
def at_most() -> Evidence:
    facts = [is_condorcet.at(a=i), votes_and_losses(), true_class]
    needs_a_loss = derive(losses >= 1, facts, when=answer(ω) != i, name="a wrong answer needs a lost match")
    return error_needs_a_loss(answer(ω) != i, [needs_a_loss])


def wrapped(position: Term) -> Term:
    return If(position >= N, position - N, position)


# The arc of class j has length(j) pieces, and begins where the one before it ends.
begins = recursive("begins", [j], 0, lambda previous: wrapped(previous() + length(j)))
covers = define(
    "covers", [ω, j], Or(within(ω, begins(j), begins(j) + length(j)), ω < begins(j) + length(j) - N)
)
tier = define("tier", [ω, a], If(covers(ω, a), 0, If(a == i, 1, 2)))
# The first of the classes below t that covers ω, or i if there is none.
leader = recursive(
    "leader", [t, ω], i, lambda previous: If(And(previous(ω) == i, covers(ω, t)), t, previous(ω))
)

arcs = assume("arcs", And(N >= 1, length(i) == 0, within(length(j), 0, N + 1)), [j])
uniform_point = assume("a uniform point", p(ω) == 1 / N, [ω])
ranked_by_tier = assume(
    "the ranking",
    Implies(And(is_outcome, within(a, 0, b), b < k), W(ω, a, b) == (tier(ω, a) <= tier(ω, b))),
    [ω, a, b],
)


def share_of_points(event: Term, pieces: Term, using: list[Fact], when: Term | bool = True) -> Theorem:
    """An event that holds on so many pieces has the chance pieces/N."""
    count = Sum(ω, 0, N, event) == pieces
    weighed = summed(ω, 0, N, p(ω) * event == event / N, [uniform_point])
    return derive(Pr(event) == pieces / N, [weighed, derive(count, using, when), scaled(1 / N, count)], when)


@cache
def witness() -> Theorem:
    on_circle = induction(j, within(begins(j), 0, N), [arcs])
    setting: list[Fact] = [
        true_class,
        arcs,
        on_circle,
        on_circle.at(j=i),
        ranked_by_tier.each(a, b),
        beats,
        covers,
        tier,
    ]
    begin, end = begins(j), begins(j) + length(j)
    is_class = within(j, 0, k)

    on_arc = as_term(beats(ω, j, i), "int") == within(ω, begin, end) + within(ω, 0, end - N)
    counted = [
        summed(ω, 0, N, on_arc, setting, is_class),
        count_within(0, N, begin, end),
        count_within(0, N, 0, end - N),
    ]
    errors = share_of_points(beats(ω, j, i), length(j), [*counted, arcs, on_circle], is_class)

    laid, first = Sum(j, 0, t, length(j)), leader(t, ω)
    progress = And(
        laid >= 0,
        Implies(laid < N, begins(t) == laid),
        (first != i) == (ω < laid),
        Implies(first != i, And(within(first, 0, t), covers(ω, first))),
        Implies(And(within(j, 0, t), covers(ω, j)), And(first != i, first <= j)),
    )
    facts: list[Fact] = [arcs.at(j=t), on_circle.at(j=t), covers]
    leads = induction(
        t, progress, facts, is_outcome, name="the arcs cover the circle up to their total length"
    )
    leads, first, laid = leads.at(t=k), leader(k, ω), Sum(j, 0, k, length(j))
    wins = summed(j, 0, k, beats(ω, first, j) + (j == first) >= 1, [leads, *setting], is_outcome)
    facts = [wins, pick(j, 0, k, first), leads, is_condorcet.at(a=first), votes, true_class]
    chosen = derive(answer(ω) == first, facts, is_outcome, name="the first of the ranking is the answer")
    wrong = as_term(answer(ω) != i, "int") == within(ω, 0, laid)
    counted = [summed(ω, 0, N, wrong, [chosen, leads, true_class]), count_within(0, N, 0, laid)]
    error = share_of_points(answer(ω) != i, Min(N, laid), [*counted, leads.at(ω=0), arcs, true_class])
    return derive(And(errors.conclusion, error.conclusion), [errors, error])


@result.claim(
    "For any rational errors there is a law on which every such rule errs exactly min(1, the row's sum)",
    scope="every k",
)
def reached() -> Iterator[Evidence]:
    yield witness()
    rows = [[0, 1, 2], [0, 4, 5, 3], [0, 1, 1, 1, 2], [0, 6, 0, 6, 1]]
    yield check(
        "the six schemes, on four rows of errors in sixths",
        [(s, r) for s in SCHEME_NAMES for r in rows],
        reaches,
    )
    law = circle(rows[1])
    values = {
        length: lambda other: rows[1][other % 4],
        answer: lambda point: int(law.outcomes.votes()[point % 6].argmax()),
    }
    model = law_model(law, values=values | {p: lambda _: Fraction(1, 6), j: 2})
    yield check_instance(witness(), model, "a circle of 6 pieces")


def circle(lengths: list[int], pieces: int = 6) -> Law:
    """The witness for class 0, as a real law."""
    atoms = []
    for point in range(pieces):
        covering = [j for j, size in enumerate(lengths) if (point - sum(lengths[:j])) % pieces < size]
        atoms.append(
            (Fraction(1, pieces), ranking(*covering, *sorted(set(range(len(lengths))) - set(covering))))
        )
    return Law.of(0, atoms)


def any_scheme(name: str, classes: int) -> Scheme:
    return make_scheme(
        name,
        classes,
        errors=[[a * b % 3 * (a != b) / Fraction(4) for b in range(classes)] for a in range(classes)],
    )


def reaches(case: tuple[str, list[int]]) -> bool:
    name, lengths = case
    law, row = circle(lengths), [Fraction(size, 6) for size in lengths]
    return law.errors() == row and law.error(any_scheme(name, law.k)) == min(1, sum(row))


@result.claim("All six pairwise schemes are such rules", expect="checked")
def six_schemes() -> Evidence:
    def returns_the_unbeaten(case: tuple[str, int]) -> bool:
        outcomes = all_tournaments(case[1])
        counts, total = any_scheme(*case).chances(outcomes)
        return bool((counts[outcomes.votes() == case[1] - 1] == total).all())

    cases = [(name, classes) for name in SCHEME_NAMES for classes in range(2, 6)]
    return check("every tournament and draw of k ≤ 5", cases, returns_the_unbeaten)
