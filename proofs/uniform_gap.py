"""The weights are independent and uniform on (0, 1), so the i-th smallest has the mean i/n. That is all
that is used: LB and UB are linear in the sorted weights, so their means are their values at w(i) = i/n.

The printed conclusions are true, but E[UB] ≥ ℓ/2 does not follow from Fact 1(3), which gives less than ℓ/4.
It follows from the exact value: round t, counted from 0, adds 2^t/(2^t + 1), which is at least 1/2.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import boundkit as bk
from boundkit.bounds import Bound, PairingBound
from boundkit.proofs.fact_3 import at_random, factor, k, weight
from boundkit.theorems import Cited, Evidence, Result, check
from boundkit.theorems.logic import (
    FINITE_LAW,
    And,
    E,
    Implies,
    Sum,
    Theorem,
    assume,
    binomial,
    binomial_absorption,
    binomial_signs,
    by_prover,
    derive,
    exchange,
    induction,
    linearity,
    power2,
    scaled,
    summed,
    within,
    ω,
)
from boundkit.theorems.pairing import (
    LB,
    UB,
    as_bound,
    c,
    ell,
    game,
    is_round,
    j,
    meeting,
    n,
    over_nodes,
    s,
    share,
    sizes,
    t,
    tied,
)

result = Result(
    "uniform-gap", "For uniform weights the gap grows like log n", "Paper B, section 5.2", __doc__
)

means = assume("the means of the sorted weights", Implies(within(j, 1, n), E(weight(ω, j)) == j / n), [j])
UNIFORM = "independent weights, uniform on (0, 1)"
ORDER_STATISTICS = [Cited("the i-th smallest of n - 1 uniform numbers has the mean i/n"), FINITE_LAW]
mean_lower, mean_upper = E(at_random(LB)), E(at_random(UB))
shortfall = Sum(t, 0, ell, 1 / (power2(t) + 1))


@cache
def lower() -> Theorem:
    rank = power2(t + 1) - 1
    each = summed(t, 0, ell, E(weight(ω, rank)) == rank / n, [means.at(j=rank), sizes()])
    ranks = Sum(t, 0, s, rank) == 2 * power2(s) - 2 - s
    total = derive(Sum(t, 0, ell, rank) == 2 * n - 2 - ell, [induction(s, ranks).at(s=ell), game])
    facts = [linearity(at_random(LB)), each, total, scaled(1 / n, total.conclusion)]
    return derive(mean_lower == (2 * n - 2 - ell) / n, facts, name="the mean of LB")


@cache
def upper() -> Theorem:
    weighted = over_nodes(j * binomial(j - 1, s - 1), c) == s * binomial(c + 1, s + 1)
    pascal = binomial(c + 2, s + 1) == binomial(c + 1, s + 1) + binomial(c + 1, s)
    facts = [binomial_absorption().at(n=c + 1, r=s), scaled(s, pascal), binomial_signs().at(n=1, r=s + 1)]
    column = induction(c, weighted, facts, when=s >= 1).at(c=n - 1, s=power2(t))
    top, whole = over_nodes(j * binomial(j - 1, power2(t) - 1)), binomial(n - 1, power2(t))
    known = [
        top == power2(t) * binomial(n, power2(t) + 1),
        n * whole == (power2(t) + 1) * binomial(n, power2(t) + 1),
        whole >= 1,
        n >= 2,
        power2(t) >= 1,
    ]
    facts = [column, binomial_absorption().at(r=power2(t) + 1), sizes()]
    one_round = by_prover(
        top / whole / n == 1 - 1 / (power2(t) + 1), known, facts, is_round, "what round t adds"
    )
    facts = [
        linearity(at_random(UB)),
        summed(
            j,
            1,
            n,
            E(weight(ω, j)) * share == j / n * share,
            [means, scaled(share, means.consequent)],
        ),
        exchange(over_nodes(Sum(t, 0, ell, j / n * meeting))),
        summed(t, 0, ell, over_nodes(j / n * meeting) == 1 - 1 / (power2(t) + 1), [one_round]),
        game,
    ]
    return derive(mean_upper == ell - shortfall, facts, name="the mean of UB")


@cache
def upper_at_least() -> Theorem:
    each = by_prover(1 / (power2(t) + 1) <= Fraction(1, 2), [power2(t) >= 1], [sizes()], is_round)
    halves = summed(t, 0, ell, each.consequent, [each, sizes()])
    return derive(mean_upper >= ell / 2, [upper(), halves, game])


def at_the_means(bound: PairingBound, mean: Bound) -> Evidence:
    def agrees(nodes: int) -> bool:
        return bound([Fraction(rank, nodes) for rank in range(1, nodes)]) == mean(n=nodes)

    return check("n ≤ 128", [2**rounds for rounds in range(1, 8)], agrees)


@result.claim("E[LB] = (2n - 2 - ℓ)/n", role="printed", assuming=UNIFORM, scope="every n = 2^ℓ")
def mean_of_lower() -> Iterator[Evidence]:
    yield tied(derive(mean_lower == as_bound(bk.bounds.expected_lower), [lower()]))
    yield from (*ORDER_STATISTICS, at_the_means(bk.bounds.pairing_lower, bk.bounds.expected_lower))


@result.claim("E[UB] = ℓ minus the sum of 1/(2^j + 1) over j < ℓ", assuming=UNIFORM, scope="every n = 2^ℓ")
def mean_of_upper() -> Iterator[Evidence]:
    yield tied(derive(mean_upper == as_bound(bk.bounds.expected_upper), [upper()]))
    yield from (*ORDER_STATISTICS, at_the_means(bk.bounds.pairing_upper, bk.bounds.expected_upper))


@result.claim(
    "E[UB] ≥ ℓ/2, and E[UB - LB] ≥ ℓ/2 - 2", role="printed", assuming=UNIFORM, scope="every n = 2^ℓ"
)
def gap() -> Iterator[Evidence]:
    below_two = by_prover(lower().conclusion.right <= 2, [n >= 2, ell >= 1], [sizes()])
    goal = And(mean_upper >= ell / 2, E(at_random(UB - LB)) >= ell / 2 - 2)
    yield tied(derive(goal, [upper_at_least(), lower(), below_two]))
    yield from ORDER_STATISTICS


@result.claim(
    "With the uniform means E[w(k)] = k/n, the right side of Fact 1(3) is under ℓ/4, whatever the rank k",
    role="lemma",
    scope="every n = 2^ℓ",
)
def what_fact_3_gives() -> Evidence:
    return by_prover(factor * (k / n) < ell / 4, [n >= 2, ell >= 1], [sizes()])
