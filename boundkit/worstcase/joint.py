"""The worst case of a code when it is also known how often each two columns are wrong together."""

import itertools
import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from fractions import Fraction
from functools import partial

import numpy as np

from boundkit.arrays import Array
from boundkit.errors import InputError
from boundkit.worstcase.code_checker import (
    CountPrices,
    Matrix,
    PairPrices,
    check_count_prices,
    check_output_law,
    check_pair_prices,
)
from boundkit.worstcase.codes import code_case
from boundkit.worstcase.packing import Packing, pack, table_offer
from boundkit.worstcase.result import ClassCase
from boundkit.worstcase.rivals import Rivals
from boundkit.worstcase.work import Budget

MOST_PATTERNS = 2**15
MOST_RATES = 300


def joint_case(joints: Sequence[Matrix], rivals: Rivals, budget: Budget) -> ClassCase:
    """Exact where the patterns that the rates allow can be listed; otherwise an upper value only."""
    columns, joint = rivals.columns, joints[rivals.true_class]
    places = itertools.combinations_with_replacement(range(len(columns)), 2)
    rated = [(a, b) for a, b in places if joint[columns[a]][columns[b]]]
    patterns = _allowed_patterns(columns, joint) if len(rated) <= MOST_RATES else None
    if patterns is None:
        return _by_counts(rivals, joint, budget)
    pairs = [(columns[a], columns[b]) for a, b in rated]
    usages = np.column_stack(
        [np.ones(len(patterns), bool), *(patterns[:, a] & patterns[:, b] for a, b in rated)]
    )
    misread = (patterns.astype(float) @ rivals.gains.T >= rivals.needs).any(axis=1)
    packing = _matching_rates(
        [Fraction(1), *(joint[s][t] for s, t in pairs)], misread, usages, rivals, budget
    )
    if packing.prices is None:
        return _by_counts(rivals, joint, budget)
    prices = PairPrices(packing.prices[0], dict(zip(pairs, packing.prices[1:], strict=True)))
    upper = check_pair_prices(rivals.code, rivals.true_class, joint, rivals.zeros, prices)
    singles = [1 + row for row, (a, b) in enumerate(rated) if a == b]
    law = rivals.law(rivals.mixture(packing.usages[:, singles], packing.weights))
    check_output_law(law, rivals.errors, packing.value, upper, joint)
    return ClassCase(packing.value, upper, prices, partial(copy, law))


def _allowed_patterns(columns: Sequence[int], joint: Matrix) -> Array | None:
    """The sets of columns of which every two are sometimes wrong together, unless there are too many."""
    patterns = np.zeros((1, len(columns)), dtype=bool)
    for place, s in enumerate(columns):
        grown = patterns[~patterns[:, [not joint[s][t] for t in columns]].any(axis=1)]
        grown[:, place] = True
        patterns = np.vstack([patterns, grown])
        if len(patterns) > MOST_PATTERNS:
            return None
    return patterns


def _by_counts(rivals: Rivals, joint: Matrix, budget: Budget) -> ClassCase:
    """The better of the worst case without joint rates and the one from two moments of the error count."""
    columns = rivals.columns
    counts = np.arange(len(columns) + 1)
    best_gains = np.pad(-np.sort(-rivals.gains, axis=1), ((0, 0), (1, 0))).cumsum(axis=1)
    misread = np.asarray((best_gains >= rivals.needs[:, None]).any(axis=0))
    moments = [
        Fraction(1),
        sum((joint[s][s] for s in columns), Fraction(0)),
        sum((joint[s][t] for s, t in itertools.combinations(columns, 2)), Fraction(0)),
    ]
    usages = np.array([[1, n, math.comb(n, 2)] for n in counts.tolist()])
    packing = _matching_rates(moments, misread, usages, rivals, Budget())
    case = code_case(rivals, budget)
    if packing.prices is not None:
        prices = CountPrices(*packing.prices)
        upper = check_count_prices(rivals.code, rivals.true_class, joint, rivals.zeros, prices)
        if upper < case.upper:
            return ClassCase(Fraction(0), upper, prices)
    return ClassCase(Fraction(0), case.upper, case.certificate)


def _matching_rates(
    rates: list[Fraction], misread: Array, usages: Array, rivals: Rivals, budget: Budget
) -> Packing:
    """The most misread weight among the laws that have exactly these rates.

    A reward for each unit of each rate that is used turns the equations into a packing: once it is large
    enough nothing is left over, and taking it off the prices again gives those of the equations.
    """
    sizes = usages.sum(axis=1, dtype=np.int64)

    def solve(gains: Array) -> tuple[Packing, bool]:
        packing = pack(rates, table_offer(gains, usages), budget)
        used = zip(packing.usages.sum(axis=1).tolist(), packing.weights, strict=True)
        return packing, sum(size * weight for size, weight in used) == sum(rates)

    for reward in (8**power for power in range(1, 9)):
        packing, complete = solve(misread + reward * sizes)
        if packing.prices is None:
            break
        if complete:
            gains = (packing.gains - reward * packing.usages.sum(axis=1)).tolist()
            return replace(packing, gains=gains, prices=[price - reward for price in packing.prices])
        fullest, complete = solve(sizes)
        if fullest.prices is not None and not complete:
            raise InputError(
                f"no distribution has the joint error rates given for class {rivals.true_class}: "
                "measure them all on the same rows, and do not round them"
            )
    return replace(packing, prices=None)
