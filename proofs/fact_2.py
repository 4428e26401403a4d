"""UB is at most ℓ times the largest weight, and LB is at least that weight if none is negative.

The ratio is a quotient of two linear functions, so it is largest where the weights are 0 up to some rank
and 1 from there on. That gives its exact largest value for each n, which is well below ℓ.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import boundkit as bk
from boundkit.proofs.fact_1 import ends, largest, lower_at_least, upper_at_most
from boundkit.theorems import Evidence, Result, confirm
from boundkit.theorems.logic import And, Theorem, algebra, by_prover, derive
from boundkit.theorems.pairing import LB, UB, ell, nonnegative, tied, w

result = Result("fact-2", "If no weight is negative, UB/LB is at most log n", "Paper B, Fact 1(2)", __doc__)


@cache
def ratio_at_most() -> Theorem:
    facts = [upper_at_most(), lower_at_least(), ends(), nonnegative]
    when = largest > 0
    lower = algebra(largest <= LB, facts)
    ratio = by_prover(
        ell >= UB / LB, [when, ell >= 1, lower.conclusion, facts[0].conclusion], [*facts, lower], when
    )
    return derive(And(LB > 0, ratio.consequent), [ratio, lower], when)


@result.claim(
    "UB/LB ≤ ℓ = log2 n", role="printed", assuming="w(1) ≥ 0 and w(n - 1) > 0", scope="every n = 2^ℓ"
)
def as_printed() -> Evidence:
    return tied(ratio_at_most())


@result.claim(
    "The largest UB/LB is 5/3, 17/7 and 43/13 for n = 4, 8 and 16",
    assuming="weights ≥ 0",
    scope="all weights, at those n",
)
def largest_ratio() -> Iterator[Evidence]:
    for nodes, ratio in [(4, Fraction(5, 3)), (8, Fraction(17, 7)), (16, Fraction(43, 13))]:
        ranks = range(1, nodes)
        chances = zip(ranks, bk.bounds.payoff_probabilities(nodes), strict=True)
        upper = sum(chance * w(rank) for rank, chance in chances)
        lower = sum(w(2**level - 1) for level in range(1, nodes.bit_length()))
        ascending = And(w(1) >= 0, *(w(rank) <= w(rank + 1) for rank in ranks[:-1]))
        yield derive(upper <= ratio * lower, when=ascending)
        rows = [[int(rank > zeros) for rank in ranks] for zeros in range(nodes - 1)]
        reached = max(Fraction(bk.bounds.pairing_upper(row)) / bk.bounds.pairing_lower(row) for row in rows)
        yield confirm(f"weights of 0 and 1 reach {ratio} at n = {nodes}", [reached], ratio.__eq__)
