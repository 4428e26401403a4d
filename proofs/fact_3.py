"""In each round the survivor meets one of the c lightest nodes with chance at most c/(n - 1). So the nodes
from rank k up carry at least the share (n - k)/(n - 1) of the ℓ meetings, and each weighs at least w(k).
That holds of every sequence of weights, and so on average. It is slightly more than the paper states.
"""

from collections.abc import Iterator
from functools import cache

import boundkit as bk
from boundkit.proofs.fact_1 import small_weights
from boundkit.theorems import Evidence, Result, check
from boundkit.theorems.logic import (
    FINITE_LAW,
    And,
    E,
    Function,
    Implies,
    Lambda,
    Sum,
    Term,
    Theorem,
    algebra,
    apply,
    assume,
    binomial,
    binomial_shrinks,
    derive,
    expectation,
    integers,
    power,
    power2,
    powers_shrink,
    scaled,
    split,
    substitute,
    summed,
    within,
    ω,
)
from boundkit.theorems.pairing import (
    UB,
    c,
    ell,
    game,
    in_order,
    is_round,
    j,
    light_meeting,
    n,
    nonnegative,
    over_nodes,
    share,
    shares_add_up,
    shares_nonnegative,
    shares_total,
    sizes,
    t,
    tied,
    w,
)

result = Result(
    "fact-3",
    "If no weight is negative, E[UB] is at least a share of ℓ·E[w(k)]",
    "Paper B, Fact 1(3)",
    __doc__,
)

[k] = integers("k")
is_rank = within(k, 1, n)
factor = (n - k - 1) / (n - 1) * ell

weight = Function("weight", 2)
sorted_weights = assume(
    "random ascending weights",
    And(weight(ω, 1) >= 0, Implies(within(j, 1, n - 1), weight(ω, j) <= weight(ω, j + 1))),
    [ω, j],
)


def at_random(term: Term) -> Term:
    """A term in the weights w, at the random weights of outcome ω."""
    return substitute(term, {w: Lambda([j], weight(ω, j))})


def for_random(theorem: Theorem) -> Theorem:
    """A theorem about all ascending weights, at those of outcome ω."""
    return apply(theorem.at(w=lambda rank: weight(ω, rank)), [sorted_weights, game], [j])


@cache
def for_any_weights() -> Theorem:
    part, light = (k - 1) / (n - 1), substitute(light_meeting, {c: k - 1})
    setting = derive(And(n >= 2, k >= 1, k <= n - 1), [sizes()], is_rank)
    fraction = algebra(And(part >= 0, part <= 1, k - 1 <= part * (n - 1)), [setting], is_rank)
    shrinks = [
        binomial_shrinks().at(m=k - 1, n=n - 1, r=power2(t), x=part),
        powers_shrink().at(n=power2(t), x=part),
    ]
    whole, own = binomial(n - 1, power2(t)), binomial(k - 1, power2(t))
    facts = [*shrinks, fraction, sizes(), scaled(whole, power(power2(t), part) <= part)]
    seldom = algebra(
        light <= part,
        [derive(And(own <= part * whole, whole >= 1), facts, And(is_rank, is_round))],
        And(is_rank, is_round),
    )
    facts = [summed(t, 0, ell, light <= part, [seldom], is_rank), shares_add_up().at(c=k - 1), sizes()]
    below = derive(over_nodes(share, k - 1) <= ell * part, facts, is_rank, "the lighter nodes are seldom met")

    facts = [shares_nonnegative(), nonnegative, in_order().at(j=1, c=j), in_order().at(j=k, c=j)]
    parts = [summed(j, 1, k, w(j) * share >= 0, [*facts, scaled(share, w(j) >= 0)], is_rank)]
    parts.append(
        summed(j, k, n, w(k) * share <= w(j) * share, [*facts, scaled(share, w(k) <= w(j))], is_rank)
    )
    heavy = Sum(j, k, n, share)
    facts = [
        derive(
            And(w(k) >= 0, w(k) * heavy <= UB),
            [*parts, split(UB, k), nonnegative, in_order().at(j=1, c=k)],
            is_rank,
        )
    ]
    facts.append(
        derive(heavy >= ell - ell * part, [below, split(over_nodes(share), k), shares_total()], is_rank)
    )
    return algebra(factor * w(k) <= UB, [*facts, setting, game], is_rank, "the bound holds of any weights")


@result.claim(
    "E[UB] ≥ (n - k - 1)/(n - 1)·ℓ·E[w(k)], for each rank k",
    role="printed",
    assuming="weights ≥ 0",
    scope="every n = 2^ℓ",
)
def as_printed() -> Iterator[Evidence]:
    def holds(row: tuple[int, ...]) -> bool:
        upper, rounds, nodes = bk.bounds.pairing_upper(row), len(row).bit_length(), len(row) + 1
        return all(upper * (nodes - 1) >= (nodes - rank - 1) * rounds * x for rank, x in enumerate(row, 1))

    pointwise = for_random(tied(for_any_weights()))
    means = expectation(factor * weight(ω, k) <= at_random(UB), [pointwise], is_rank)
    yield derive(factor * E(weight(ω, k)) <= E(at_random(UB)), [means], is_rank)
    yield FINITE_LAW
    yield check("small whole weights, n ≤ 8", small_weights(0), holds)
