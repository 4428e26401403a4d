"""Checks, in rationals, the witness and the certificate of a code's worst case. It uses none of the search.

An upper certificate is a function of the pattern of wrong columns that is never negative, is at least 1 on
every pattern that can be misread, and whose mean the given error rates fix. That mean bounds the error.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from boundkit.reductions.codes import Code, Zeros
from boundkit.worstcase.output_laws import OutputLaw

Matrix = Sequence[Sequence[Fraction]]


class CheckError(ArithmeticError):
    """A witness or a certificate does not show what it is meant to.

    It is an `ArithmeticError`. From `worst_case` or `WorstCase.check` it means a fault in boundkit's search,
    and not in your input.

    Examples
    --------
    >>> import boundkit as bk
    >>> try:
    ...     bk.worst_case("ddag", [[0, 0.25], [0.5, 0]]).check()
    ... except bk.worstcase.CheckError as fault:
    ...     print("please report:", fault)
    <WorstCase of DDAG, 2 classes: exactly 1/2>
    """


@dataclass(frozen=True)
class ColumnPrices:
    """The function `base` + the sum of `prices` over the wrong columns."""

    base: Fraction
    prices: tuple[Fraction, ...]


@dataclass(frozen=True)
class PairPrices:
    """The function `base` + the sum of `prices[s, t]` over wrong columns s <= t; those not listed are 0."""

    base: Fraction
    prices: dict[tuple[int, int], Fraction]


@dataclass(frozen=True)
class CountPrices:
    """The function `base + each * n + each_pair * n(n-1)/2` of the number n of wrong columns."""

    base: Fraction
    each: Fraction
    each_pair: Fraction


def require(condition: object, fault: str) -> None:
    if not condition:
        raise CheckError(fault)


def check_output_law(
    law: OutputLaw, errors: Sequence[Fraction], lower: Fraction, upper: Fraction, joint: Matrix | None = None
) -> None:
    """The law respects the error rates, and the real decoder's error on it is in [lower, upper]."""
    require(min(law.probabilities) >= 0 and sum(law.probabilities) == 1, "the witness is not a distribution")
    require((abs(law.outputs) == 1).all(), "the witness has an output other than +1 and -1")
    require(
        all(not got or got <= given for got, given in zip(law.errors(), errors, strict=True)),
        "a column errs too often",
    )
    require(joint is None or law.joint_errors() == joint, "the witness has other joint errors")
    require(lower <= law.error() <= upper, "the witness's error is not between the lower and the upper value")


def check_prices(
    code: Code, true_class: int, errors: Sequence[Fraction], zeros: Zeros, certificate: ColumnPrices
) -> Fraction:
    """The upper value that the certificate shows, having found each rival's cheapest pattern."""
    own = np.flatnonzero(code[true_class]).tolist()
    unit = math.lcm(certificate.base.denominator, *(certificate.prices[s].denominator for s in own))
    price_of = {s: certificate.prices[s].numerator * (unit // certificate.prices[s].denominator) for s in own}
    own.sort(key=price_of.__getitem__)
    prices, least = [price_of[s] for s in own], unit - int(certificate.base * unit)
    require(certificate.base >= 0 and min(prices, default=0) >= 0, "a price is negative")
    if least <= 0:
        return Fraction(1)
    leads, steps = _leads(code, true_class, zeros)
    steps = steps[:, own]
    for lead, small, large in zip(leads, (steps == 2).tolist(), (steps == 4).tolist(), strict=True):
        # Of the patterns with so many steps of each size, the cheapest takes the cheapest columns of each.
        small_costs = [0, *itertools.accumulate(itertools.compress(prices, small))]
        large_costs = [0, *itertools.accumulate(itertools.compress(prices, large))]
        costs = [
            large_costs[larges] + small_cost
            for smalls, small_cost in enumerate(small_costs)
            if (larges := max(0, -((2 * smalls - lead) // 4))) < len(large_costs)
        ]
        require(not costs or min(costs) >= least, "a misread pattern costs less than 1")
    return min(Fraction(1), certificate.base + sum(certificate.prices[s] * errors[s] for s in own))


def check_pair_prices(
    code: Code, true_class: int, joint: Matrix, zeros: Zeros, prices: PairPrices
) -> Fraction:
    """The upper value that the certificate shows, having tried every pattern that the joint rates allow."""
    unit = math.lcm(prices.base.denominator, *(price.denominator for price in prices.prices.values()))
    leads, steps = _leads(code, true_class, zeros)
    columns = [s for s in range(code.shape[1]) if joint[s][s]]
    patterns = np.zeros((1, 0), dtype=bool)
    costs = np.array([int(prices.base * unit)], dtype=object)
    for place, t in enumerate(columns):
        allowed = ~patterns[:, [n for n, s in enumerate(columns[:place]) if not joint[s][t]]].any(axis=1)
        grown, more = patterns[allowed], costs[allowed] + int(prices.prices.get((t, t), 0) * unit)
        for n, s in enumerate(columns[:place]):
            more[grown[:, n]] += int(prices.prices.get((s, t), 0) * unit)
        last = np.arange(len(patterns) + len(grown)) >= len(patterns)
        patterns, costs = np.column_stack([np.vstack([patterns, grown]), last]), np.concatenate([costs, more])
    misread = (patterns.astype(np.int64) @ steps[:, columns].T >= leads).any(axis=1)
    require((costs >= 0).all(), "a pattern has a negative cost")
    require((costs[misread] >= unit).all(), "a misread pattern costs less than 1")
    priced = prices.prices.items()
    require(all(s <= t for s, t in prices.prices), "a pair of columns is listed in the wrong order")
    return min(Fraction(1), prices.base + sum(price * joint[s][t] for (s, t), price in priced))


def check_count_prices(
    code: Code, true_class: int, joint: Matrix, zeros: Zeros, prices: CountPrices
) -> Fraction:
    """The upper value that the certificate shows, having tried every number of wrong columns."""
    leads, steps = _leads(code, true_class, zeros)
    columns = [s for s in range(code.shape[1]) if joint[s][s]]
    largest_first = -np.sort(-steps[:, columns], axis=1)
    for n in range(len(columns) + 1):
        misread = (largest_first[:, :n].sum(axis=1) >= leads).any()
        cost = prices.base + prices.each * n + prices.each_pair * math.comb(n, 2)
        require(cost >= int(misread), f"{n} wrong columns cost too little")
    singles = sum(joint[s][s] for s in columns)
    doubles = sum(joint[s][t] for s, t in itertools.combinations(columns, 2))
    return min(Fraction(1), prices.base + prices.each * singles + prices.each_pair * doubles)


def _leads(code: Code, true_class: int, zeros: Zeros) -> tuple[list[int], Code]:
    """In half bits: how far the true row is ahead of each rival when no column is wrong and the don't-care
    outputs suit the rival best; and how much of that lead each wrong column takes away: 0, 2 or 4."""
    word, rivals = code[true_class], np.delete(code, true_class, axis=0)

    def distances(bits: Code, output: int) -> Code:
        return np.int8(2) * (bits == -output) + ((bits == 0) & (zeros == "half"))

    if_plus, if_minus = (distances(rivals, output) - distances(word, output) for output in (1, -1))
    if_right = np.where(word == 0, np.minimum(if_plus, if_minus), np.where(word > 0, if_plus, if_minus))
    if_wrong = np.where(word == 0, if_right, np.where(word > 0, if_minus, if_plus))
    return if_right.sum(axis=1).tolist(), if_right - if_wrong
