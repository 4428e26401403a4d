"""The chances p(i) add up to ℓ, so UB is at most ℓ times the largest weight. LB has the largest weight as
its last term and ℓ - 1 others. The paper omits the proof. The ratios need a positive smallest weight.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations_with_replacement

import boundkit as bk
from boundkit.theorems import Evidence, Result, check
from boundkit.theorems.logic import (
    And,
    If,
    Theorem,
    algebra,
    by_prover,
    derive,
    power2,
    scaled,
    summed,
    unfold,
)
from boundkit.theorems.pairing import (
    LB,
    UB,
    ell,
    game,
    in_order,
    j,
    n,
    share,
    shares_nonnegative,
    shares_total,
    sizes,
    t,
    tied,
    w,
)

result = Result(
    "fact-1", "For positive weights, UB/LB is at most w(n - 1)/w(1)", "Paper B, Fact 1(1)", __doc__
)

smallest, largest = w(1), w(n - 1)


@cache
def upper_at_most() -> Theorem:
    facts = [in_order().at(c=n - 1), shares_nonnegative(), scaled(share, w(j) <= largest), sizes()]
    facts = [summed(j, 1, n, w(j) * share <= largest * share, facts), shares_total()]
    facts.append(scaled(largest, shares_total().conclusion))
    return derive(ell * largest >= UB, facts, name="UB is at most ℓ times the largest weight")


@cache
def lower_at_least() -> Theorem:
    rank = power2(t + 1) - 1
    others = summed(t, 0, ell - 1, smallest <= w(rank), [in_order().at(j=1, c=rank), sizes()])
    facts = [others, unfold(LB), game, scaled(smallest, If(ell - 1 > 0, ell - 1, 0) == ell - 1)]
    return derive(
        largest + (ell - 1) * smallest <= LB, facts, name="LB holds the largest weight and ℓ - 1 others"
    )


@cache
def ends() -> Theorem:
    return derive(And(smallest <= largest, ell >= 1), [in_order().at(j=1, c=n - 1), sizes()])


@cache
def ratio_at_most() -> Theorem:
    middle = ell * largest / (largest + (ell - 1) * smallest)
    facts, when = [upper_at_most(), lower_at_least(), ends()], smallest > 0
    ranges = [when, smallest <= largest, ell >= 1]
    first = by_prover(middle >= UB / LB, [*ranges, facts[0].conclusion, facts[1].conclusion], facts, when)
    second = by_prover(middle <= largest / smallest, ranges, facts, when)
    positive = algebra(LB > 0, facts, when)
    return derive(And(LB > 0, first.consequent, second.consequent), [first, second, positive], when)


def small_weights(least: int) -> list[tuple[int, ...]]:
    """Every ascending sequence of three values from `least` up for n = 2 and 4, and of two for n = 8."""
    sizes = [(1, 3), (3, 3), (7, 2)]
    return [
        row
        for size, values in sizes
        for row in combinations_with_replacement(range(least, least + values), size)
    ]


@result.claim(
    "UB/LB ≤ ℓ·w(n - 1)/(w(n - 1) + (ℓ - 1)·w(1)) ≤ w(n - 1)/w(1)",
    role="printed",
    assuming="w(1) > 0",
    scope="every n = 2^ℓ",
)
def as_printed() -> Iterator[Evidence]:
    def holds(row: tuple[int, ...]) -> bool:
        rounds = len(row).bit_length()
        upper, lower = bk.bounds.pairing_upper(row), bk.bounds.pairing_lower(row)
        return upper * (row[-1] + (rounds - 1) * row[0]) <= rounds * row[-1] * lower

    yield tied(ratio_at_most())
    yield check("small whole weights, n ≤ 8", small_weights(1), holds)
