"""Pairing classes so that the total weight of the matches is least."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from numbers import Rational

import numpy as np
lazy import rustworkx

from boundkit.arrays import Array, Matrix
from boundkit.errors import InputError

# rustworkx works in 128-bit integers, and needs room for sums of weights.
_LARGEST_WEIGHT = 2**100


def pair_weights(errors: Matrix, k: int) -> list[list[int]]:
    """Integers in proportion to `errors[i][j] + errors[j][i]`: exactly where they fit, else to 100 bits."""
    table = np.asarray(errors, dtype=object)
    if table.shape != (k, k):
        raise InputError(f"errors must be {k} × {k}, one row and one column for each class")
    totals = {(i, j): _entry(table, i, j) + _entry(table, j, i) for i, j in combinations(range(k), 2)}
    largest = max(totals.values()) or Fraction(1)
    scale = Fraction(1)
    for total in totals.values():
        scale = Fraction(math.lcm(scale.numerator, total.denominator))
        if scale * largest > _LARGEST_WEIGHT:
            scale = _LARGEST_WEIGHT / largest
            break
    weights = [[0] * k for _ in range(k)]
    for (i, j), total in totals.items():
        weights[i][j] = weights[j][i] = round(total * scale)
    return weights


def _entry(table: Array, i: int, j: int) -> Fraction:
    value = table[i, j]
    try:
        if isinstance(value, Rational):
            number = Fraction(int(value.numerator), int(value.denominator))
        else:
            number = Fraction(float(value))
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"errors[{i}][{j}] is {value!r}, not a finite number") from error
    if number < 0:
        raise InputError(f"errors[{i}][{j}] is {value}, which is negative")
    return number


def lightest_matching(weights: Sequence[Sequence[int]], classes: Sequence[int]) -> list[tuple[int, int]]:
    """Pairs of `classes` with the least total weight. An odd one out is left unpaired."""
    graph: rustworkx.PyGraph[int, int] = rustworkx.PyGraph()
    graph.add_nodes_from(classes)
    places = combinations(range(len(classes)), 2)
    graph.add_edges_from([(a, b, _LARGEST_WEIGHT + 1 - weights[classes[a]][classes[b]]) for a, b in places])
    matched = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return [(classes[a], classes[b]) for a, b in sorted(sorted(pair) for pair in matched)]
