"""The first remaining class plays the last, and the loser is out.

The true class plays nobody until it stands at one end of the list, and from then on it meets only classes
from the other side. So the errors that it meets sum to at most the larger of its left and its right sum.

But which side it meets is settled by matches in which it has no part. If their results depend on its own
errors, it can be led to whichever classifier is about to be wrong, and the bound is false. The theorem
needs independence: given the class, the results of the don't-care matches are independent of the errors in
its own. Those errors may still depend on each other in any way.

Classes are numbered by their place in the order, so the proof covers every order.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import boundkit as bk
from boundkit.proofs.max_win import uniform_row
from boundkit.reductions import Law, Scheme, make_scheme, steps
from boundkit.theorems import Evidence, NotEstablished, Result, check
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
    If,
    Implies,
    Max,
    Sum,
    Term,
    Theorem,
    derive,
    induction,
    restated,
    split,
    unfold,
)
from boundkit.theorems.pairwise import (
    as_bound,
    as_uniform,
    e,
    errors_nonnegative,
    forced_beats,
    i,
    j,
    k,
    over_opponents,
    t,
    true_class,
)

result = Result(
    "ddag", "Under independence, DDAG errs at most the larger side of a row", "Paper A, Theorem 2", __doc__
)
STATEMENT = "On class i, DDAG errs at most the larger of the sums of its errors to the left and to the right"


def step(state: State, beats: Beats, draw: Term) -> Term:
    low, high = steps.ddag_step(state(0), state(1), beats(state(0), state(1)))
    return If(place == 0, low, high)


# Place 0 holds the first remaining class, and place 1 the last.
ddag = Knockout(
    "ends",
    start=If(place == 0, 0, k - 1),
    step=step,
    rounds=k - 1,
    places=2,
    opponent=lambda state, draw: If(state(0) == i, state(1), If(state(1) == i, state(0), i)),
)
low, high = ddag.state(0), ddag.state(1)


@cache
def survival() -> list[Theorem]:
    between = And(low >= 0, low <= i, i <= high, high < k, high - low == k - 1 - t)
    stays = induction(
        t, between, [true_class, forced_beats], t < k, name="the forced run keeps i between its ends"
    )
    return [stays, stays.at(t=k - 1)]


def below(other: Term) -> Term:
    return Sum(j, 0, other, e(j))


def above(other: Term) -> Term:
    return below(k) - below(other + 1)


@cache
def weight_met() -> Theorem:
    met, larger_side = ddag.met(e(j)), Max(below(i), above(i))
    invariant = And(
        below(low) >= 0,
        above(high) >= 0,
        Implies(And(low < i, i < high), met == 0),
        Implies(And(low == i, i < high), met <= above(high)),
        Implies(And(low < i, i == high), met <= below(low)),
        Implies(low == high, met <= larger_side),
    )
    facts: list[Fact] = [*survival(), true_class, forced_beats, ddag.met_step(e(j))]
    facts += [fact for end in (low, high) for fact in (unfold(below(end + 1)), errors_nonnegative.at(j=end))]
    one_side = induction(t, invariant, facts, when=t < k, name="the true class meets only one side")
    facts = [one_side.at(t=k - 1), *survival(), ddag.averaged(e(j))]
    return derive(over_opponents(e(j) * ddag.meets) <= larger_side, facts)


@cache
def coupling() -> Theorem:
    return ddag.coupling(survival())


def theorem_2(errors: Theorem) -> Theorem:
    bound = ddag.error_bound(weight_met(), coupling(), errors)
    return restated(bound, as_bound(bk.bounds.ddag.expression), [split(below(k), i + 1), true_class])


@result.claim(f"{STATEMENT}, without assuming independence", role="printed", expect="refuted")
def as_printed() -> Evidence:
    law = each_alone(3, 1, {0: Fraction(1, 10), 2: Fraction(1, 10)})
    return refute_with_law(law, "ddag", of_row(bk.bounds.ddag, independent=True))


@result.claim(STATEMENT, role="repaired", assuming="independence", scope="every k and every order")
def under_independence() -> Iterator[Evidence]:
    theorem = theorem_2(ddag.independent_errors)
    yield theorem
    yield check_instance(theorem, law_model(independent_example()), "a law of 4 classes")
    yield check_same_answers(ddag, "ddag")
    yield check_weight_met("ddag", of_row(bk.bounds.ddag, independent=True), most=6)


@result.claim("With no assumption, DDAG errs at most the sum of the row", scope="every k")
def with_no_assumption() -> Evidence:
    bound = as_bound(bk.bounds.ddag.given(independent=False).expression, diagonal=True)
    return restated(ddag.row_sum_bound(coupling()), bound)


@result.claim(
    "If every error is ε, DDAG errs at most (k - 1)ε, with no assumption", role="printed", scope="every k"
)
def uniformly() -> Evidence:
    return restated(ddag.row_sum_bound(coupling()), as_uniform(bk.bounds.ddag.uniform), [uniform_row()])


@result.claim("The bound, capped at 1, is reached", assuming="independence", expect="checked")
def tight() -> Evidence:
    def reached(case: tuple[int, list[int]]) -> bool:
        true, row = case
        scheme, bound = make_scheme("ddag", len(row)), of_row(bk.bounds.ddag, independent=True)
        law = worst_law(scheme, true, row)
        return law.error(scheme) == min(1, bound(law.errors(), true))

    rows = [[1, 2, 3], [3, 1, 2, 5], [7, 8, 1, 2, 1], [1, 1, 2, 1, 3, 2]]
    return check(
        "each class of four rows of errors, k ≤ 6", [(i, r) for r in rows for i in range(len(r))], reached
    )


def worst_law(scheme: Scheme, true: int, twelfths: list[int]) -> Law:
    """An independent law with these errors, whose don't-care results lead to the heaviest opponents."""
    errors = [Fraction(size, 12) * (other != true) for other, size in enumerate(twelfths)]
    games = forced_tournaments(len(errors), true)
    met = scheme.opponents(games, true)
    best = int((met @ twelfths).argmax())
    usual, atoms = games[best : best + 1].wins()[0].astype(int), []
    # The errors are arcs round a circle. Those of the opponents met come first, so that they do not overlap.
    order = sorted(range(len(errors)), key=lambda other: not met[best, other])
    for point in range(12):
        wins, laid = usual.copy(), Fraction(0)
        for other in order:
            if (Fraction(point, 12) - laid) % 1 < errors[other]:
                wins[true, other], wins[other, true] = 0, 1
            laid += errors[other]
        atoms.append((Fraction(1, 12), wins.tolist()))
    law = Law.of(true, atoms)
    if not law.is_independent() or law.errors() != errors:
        raise NotEstablished("the witness is not an independent law with the given errors")
    return law
