"""A knockout bracket: each round pairs first with last, second with last but one, and so on.

The true class plays at most one match in each of ⌈log2 k⌉ rounds, and meets no class twice. So of its n
worst opponents it meets at most min(n, ⌈log2 k⌉), and summation by parts gives the sum of its ⌈log2 k⌉
largest errors.

As for DDAG, the don't-care matches decide whom it meets, so the bound is false without independence.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import boundkit as bk
from boundkit.bounds import Bound
from boundkit.proofs.ddag import worst_law
from boundkit.reductions import make_scheme, steps
from boundkit.theorems import Evidence, Result, check
from boundkit.theorems.crosschecks import (
    check_instance,
    check_same_answers,
    check_weight_met,
    each_alone,
    forced_tournaments,
    independent_example,
    law_model,
    of_row,
    refute_with_law,
)
from boundkit.theorems.knockout import Beats, Knockout, State, place
from boundkit.theorems.logic import (
    And,
    Fact,
    Implies,
    Min,
    Sum,
    Term,
    Theorem,
    ceil_log2,
    ceil_log2_is_least,
    count_within,
    derive,
    induction,
    power2,
    recursive,
    restated,
    split,
    substitute,
    summed,
    unfold,
    within,
)
from boundkit.theorems.pairwise import (
    among_worst,
    as_bound,
    as_uniform,
    e,
    forced_beats,
    i,
    j,
    k,
    listed,
    n,
    r,
    t,
    true_class,
    uniform_errors,
    worst_first,
    ε,
)

result = Result(
    "adag",
    "Under independence, ADAG errs at most the ⌈log2 k⌉ largest errors of a row",
    "Paper A, Theorem 3",
    __doc__,
)
STATEMENT = "On class i, ADAG errs at most the sum of its ⌈log2 k⌉ largest errors"

rounds = ceil_log2(k)
size = recursive("size", [t], k, lambda previous: steps.adag_survivors(previous()))


def partner(at: Term) -> Term:
    return steps.adag_partner(at, size(t))


def step(state: State, beats: Beats, draw: Term) -> Term:
    first, second = state(place), state(partner(place))
    return steps.match_winner(first, second, beats(first, second))


# Where class j stands before round t, if it is still in.
seat = recursive("seat", [t, j], j, lambda previous: Min(previous(j), partner(previous(j))))
adag = Knockout(
    "alive",
    start=place,
    step=step,
    rounds=rounds,
    places=size(t),
    opponent=lambda state, draw: state(partner(seat(t, i))),
)


@cache
def enough_rounds() -> Theorem:
    return derive(
        And(within(rounds, 1, k), k <= power2(rounds)), [ceil_log2_is_least().at(n=k), true_class, power2]
    )


@cache
def survival() -> list[Fact]:
    halved = And(size(t) >= 1, size(t) <= power2(rounds - t))
    facts: list[Fact] = [enough_rounds(), unfold(power2(rounds - t))]
    halves = induction(t, halved, facts, when=t <= rounds, name="each round halves the list")
    seated = induction(t, within(seat(t, j), 0, size(t)), when=within(j, 0, k)).at(j=i)
    here = adag.state(place)
    at_home = And(within(here, 0, k), seat(t, here) == place)
    home = induction(t, at_home, [], within(place, 0, size(t)), [place], "every class stands at its own seat")
    facts = [true_class, seated, home.each(place)]
    stays = induction(t, adag.state(seat(t, i)) == i, [*facts, forced_beats], name="the forced run keeps i")
    at_end = [fact.at(t=rounds) for fact in (stays, halves, seated)]
    return [
        *facts,
        stays,
        derive(And(adag.state(0, rounds) == i, size(rounds) == 1), [*at_end, enough_rounds(), power2]),
        enough_rounds(),
    ]


def one_a_round(scheme: Knockout, using: list[Fact]) -> Theorem:
    """The errors met, if `using` shows that no class is met twice, and that at most ⌈log2 k⌉ are met."""
    facts = [*using, enough_rounds(), unfold(scheme.meets)]
    chance = derive(And(scheme.meets >= 0, Implies(j != i, scheme.meets <= 1)), facts)
    worst = substitute(scheme.meets, {j: r(t)})
    facts += [
        summed(t, 1, n + 1, worst <= 1, [chance.at(j=r(t)), listed], when=n < k),
        summed(j, 0, k, among_worst(n, j) * scheme.meets <= (j != i) * scheme.meets, [chance]),
        count_within(1, n + 1, 1, rounds + 1),
        scheme.averaged(1),
    ]
    return worst_first(scheme.meets, within(t, 1, rounds + 1), facts)


@cache
def weight_met() -> Theorem:
    # Two classes that have met share a seat from then on.
    at_most_once = And(adag.meetings() >= 0, Implies(j != i, adag.meetings() <= (seat(t, j) == seat(t, i))))
    once = induction(t, at_most_once, survival(), name="no class is met twice").at(t=rounds)
    few = induction(t, adag.met(1) <= t, [adag.met_step(1)], name="a round has one match for i").at(t=rounds)
    return one_a_round(adag, [once, few])


@cache
def coupling() -> Theorem:
    return adag.coupling(survival())


def as_largest_errors(error: Theorem, stated: Bound) -> Theorem:
    """A bound on the error from `one_a_round`, in the form that `bk.bounds` gives it."""
    share = within(t, 1, rounds + 1) * e(r(t))
    inside, outside = summed(t, 1, rounds + 1, share == e(r(t))), summed(t, rounds + 1, k, share == 0)
    facts = [split(Sum(t, 1, k, share), rounds + 1), inside, outside, enough_rounds()]
    return restated(error, as_bound(stated.expression), facts)


def theorem_3(errors: Theorem) -> Theorem:
    return as_largest_errors(adag.error_bound(weight_met(), coupling(), errors), bk.bounds.adag)


@result.claim(f"{STATEMENT}, without assuming independence", role="printed", expect="refuted")
def as_printed() -> Evidence:
    law = each_alone(4, 0, dict.fromkeys([1, 2, 3], Fraction(1, 10)))
    return refute_with_law(law, "adag", of_row(bk.bounds.adag, independent=True))


@result.claim(STATEMENT, role="repaired", assuming="independence", scope="every k and every order")
def under_independence() -> Iterator[Evidence]:
    theorem = theorem_3(adag.independent_errors)
    yield theorem
    yield check_instance(theorem, law_model(independent_example()), "a law of 4 classes")
    yield check_same_answers(adag, "adag")
    yield check_weight_met("adag", of_row(bk.bounds.adag, independent=True), most=6)


@result.claim(
    "If every error is ε, ADAG errs at most ⌈log2 k⌉ε",
    role="repaired",
    assuming="independence",
    scope="every k",
)
def uniformly() -> Evidence:
    each = summed(t, 1, rounds + 1, e(r(t)) == ε, [uniform_errors.at(j=r(t)), listed, enough_rounds()])
    return restated(
        theorem_3(adag.independent_errors), as_uniform(bk.bounds.adag.uniform), [each, enough_rounds()]
    )


@result.claim("With no assumption, ADAG errs at most the sum of the row", scope="every k")
def with_no_assumption() -> Evidence:
    bound = as_bound(bk.bounds.adag.given(independent=False).expression, diagonal=True)
    return restated(adag.row_sum_bound(coupling()), bound)


@result.claim(
    "A given bracket's worst case, capped at 1, sums over the rounds the largest error in the subtree that "
    "the opponent comes from",
    assuming="independence",
    expect="checked",
)
def for_one_bracket() -> Evidence:
    def in_subtrees(row: list[int], true: int) -> int:
        groups, total = [[other] for other in range(len(row))], 0
        while len(groups) > 1:
            matches = list(zip(groups, reversed(groups), strict=True))
            total += sum(max(row[x] for x in rival) for own, rival in matches if true in own and own != rival)
            groups = [sorted({*own, *rival}) for own, rival in matches[: (len(groups) + 1) // 2]]
        return total

    def agrees(case: tuple[int, int]) -> bool:
        classes, true = case
        row = [(3 * other + 1) % 7 + 1 for other in range(classes)]
        scheme, games = make_scheme("adag", classes), forced_tournaments(classes, true)
        heaviest = (scheme.opponents(games, true) @ row).max()
        error = worst_law(scheme, true, row).error(scheme)
        return heaviest == in_subtrees(row, true) and error == min(1, Fraction(int(heaviest), 12))

    cases = [(classes, true) for classes in range(2, 7) for true in range(classes)]
    return check("each class on every tournament of k ≤ 6, for one row of errors", cases, agrees)
