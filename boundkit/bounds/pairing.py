"""Bob's payoff in the class-pairing game on n = 2**ell nodes, and the probabilities behind it."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import partial

import numpy as np
from flint import fmpq, fmpq_poly, fmpz
from sympy import Eq, Expr, Sum, Symbol, binomial, floor, log, sqrt

from boundkit.arrays import Array, Floats
from boundkit.bounds.bound import Bound
from boundkit.bounds.evaluation import exactly, on_grid
from boundkit.bounds.evaluation.balls import as_fraction
from boundkit.bounds.evaluation.intervals import TINY, widened
from boundkit.bounds.inputs import as_weights
from boundkit.bounds.pairwise_theorems import in_order
from boundkit.bounds.points import in_callers_terms
from boundkit.bounds.sources import PAPER_B
from boundkit.errors import InputError
from boundkit.notation.numbers import Given, Number, Table, as_fractions, holds_sympy, is_rational
from boundkit.notation.symbols import ell, i, j, k, mu, n, sigma, t, w
from boundkit.rounding import to_float

MOST_EXACT_NODES = 2**15
_MOST_NODES_BY_DEFINITION = 32
_MOST_FACTORS = 4  # a chance with so few is multiplied out, and not found from its neighbour's


def with_dummies(weights: Table) -> Array:
    """Return a node's weights in ascending order, with a 0 for each dummy node.

    Dummy nodes fill the pairing game up to a power of two.

    Parameters
    ----------
    weights
        One weight for each other node, in any order.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.with_dummies([0.3, 0.1])
    array([0. , 0.1, 0.3])
    """
    numbers = as_weights(weights)
    dummies = 2 ** len(numbers).bit_length() - 1 - len(numbers)
    zeros = np.full(dummies, Fraction(0), dtype=numbers.dtype)
    return np.concatenate([zeros, np.array(in_order(numbers), dtype=numbers.dtype)])


class PairingBound(Bound):
    """A bound on Bob's payoff in the pairing game: `pairing_lower` or `pairing_upper`.

    Call it with the weights at the surviving node, one for each other node, in any order. Dummy nodes of
    weight 0 fill the game up to a power of two. They are not byes, so `pairing_upper` bounds Randomized-ADAG
    only when k is a power of two; `for_scheme` gives the bound for any k.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.pairing_lower([1, 2, 4]), bk.bounds.pairing_upper([1, 2, 4])
    (Fraction(5, 1), Fraction(17, 3))
    """

    def __call__(self, weights: Table) -> Number:  # type: ignore[override]
        return in_callers_terms(self._at(with_dummies(weights)), holds_sympy(weights))

    def prepared(self, values: Mapping[str, Given]) -> tuple[Bound, dict[str, Given]]:
        own = dict(values)
        for key in own.keys() & {"w", "weights"}:
            own[key] = weights = with_dummies(own[key])
            nodes = len(weights) + 1
            if np.any(own.setdefault("n", nodes) != nodes):
                raise InputError(
                    f"{key} is for a game of {nodes} nodes, dummies included, but n is {own['n']}"
                )
        return self, own

    def _at(self, ordered: Array) -> Number:
        values = {"w": ordered, "n": len(ordered) + 1}
        if ordered.dtype == object:
            return exactly(self.expression, values)
        return float(on_grid(self.expression, values, self.rounding))


class _UpperBound(PairingBound):
    """For numbers no binomial is formed one by one. A test holds these paths to the definition."""

    def _at(self, ordered: Array) -> Number:
        nodes = len(ordered) + 1
        if self.definition != _UPPER:
            return super()._at(ordered)
        if ordered.dtype != object:
            if nodes <= _MOST_NODES_BY_DEFINITION:
                return to_float(Fraction(self._at(as_fractions(ordered))), self.rounding)
            return self._in_floats(ordered)
        if not all(map(is_rational, ordered)):
            if nodes <= _MOST_NODES_BY_DEFINITION:
                return super()._at(ordered)
            return sum(p * weight for p, weight in zip(payoff_probabilities(nodes), ordered, strict=True))
        totals = _exact_totals(nodes)
        # The sum of w[i] binomial(i - 1, s) is the coefficient of x**s in the sum of w[i] (1 + x)**(i - 1).
        shifted = fmpq_poly([fmpq(x.numerator, x.denominator) for x in ordered])(fmpq_poly([1, 1]))
        return as_fraction(sum((shifted[size - 1] / total for size, total in totals.items()), fmpq()))

    def _in_floats(self, ordered: Floats) -> float:
        nodes = len(ordered) + 1
        # A later round's chances lose an ulp with each rank from the top, and lie some nodes/size from it.
        ulps = 64 + nodes / _MOST_FACTORS / len(_sizes(nodes))
        with np.errstate(all="ignore"):
            total = np.asarray(np.sum(_float_probabilities(nodes) * ordered))
            found = widened(total, total + (TINY * nodes if ordered[-1] else 0), ulps)
            return float(found.rounded(self.rounding))


def payoff_probabilities(n: int, *, exact: bool = True) -> list[Fraction] | Floats:
    """Return each node's chance of meeting the survivor in the pairing game, from the lightest up.

    Parameters
    ----------
    n
        The number of nodes, a power of two.
    exact
        Whether to give a list of `Fraction`s, for up to 32,768 nodes, or else an array of floats.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.payoff_probabilities(4)
    [Fraction(1, 3), Fraction(2, 3), Fraction(1, 1)]
    """
    if not isinstance(n, int | np.integer) or n < 2 or n & (n - 1):
        raise InputError(f"n must be a power of two, 2 or more, not {n!r}")
    nodes = int(n)
    if not exact:
        return _float_probabilities(nodes)
    totals = _exact_totals(nodes)
    common, counts = math.lcm(*totals.values()), [fmpz()] * (nodes - 1)
    for size, total in totals.items():
        ways = fmpz(common // total)  # times binomial(rank - 1, size - 1)
        for rank in range(size, nodes):
            counts[rank - 1] += ways
            ways = ways * rank // (rank - size + 1)
    return [as_fraction(fmpq(count, common)) for count in counts]


def _sizes(nodes: int) -> list[int]:
    """How many nodes the survivor's opponent stands for, in each round."""
    return [2**past for past in range(nodes.bit_length() - 1)]


def _exact_totals(nodes: int) -> dict[int, int]:
    """For each round's size, the number of sets of nodes that the opponent may stand for."""
    if nodes > MOST_EXACT_NODES:
        raise InputError(f"exact values are for up to {MOST_EXACT_NODES:,} nodes, not {nodes:,}; use floats")
    return {size: math.comb(nodes - 1, size) for size in _sizes(nodes)}


def _float_probabilities(nodes: int) -> Floats:
    """Down from the heaviest rank, where Pr[B] is size/(nodes - 1), by ratios that cannot overflow."""
    heaviest_first, ranks = np.zeros(nodes - 1), np.arange(nodes - 1, 0, -1.0)
    for size in _sizes(nodes):
        if size <= _MOST_FACTORS:
            factors = (np.maximum(ranks - less, 0) / (nodes - 1 - less) for less in range(1, size))
            heaviest_first += math.prod(factors, start=size / (nodes - 1))
            continue
        # Each ratio is at most exp(-(size - 1)/nodes), so later terms are below the least float.
        count = min(nodes - size, 700 * nodes // max(1, size - 1))
        ratios = (ranks[: count - 1] - size) / (ranks[: count - 1] - 1)
        with np.errstate(under="ignore"):
            heaviest_first[:count] += np.cumprod(np.concatenate([[size / (nodes - 1)], ratios]))
    return heaviest_first[::-1]


def _meeting(round_: Expr) -> Expr:
    return binomial(i - 1, 2 ** (round_ - 1) - 1) / binomial(n - 1, 2 ** (round_ - 1))


_PAYOFF_PROBABILITY = Sum(_meeting(t), (t, 1, ell))
_UPPER = Sum(w[i] * _PAYOFF_PROBABILITY, (i, 1, n - 1))
_ROUNDS = {ell: log(n, 2)}
_GAME = [n >= 2, Eq(n, 2 ** floor(log(n, 2)))]
_RANKED = [*_GAME, i >= 1, i <= n - 1]
_NODES = {"n": "the number of nodes, a power of two"}
_WEIGHTS = _NODES | {"w": "the weights at the surviving node, in ascending order, with 0 for a dummy node"}
_RANK = _NODES | {"i": "a node's rank by weight, from the lightest"}
_ROUND = {"k": "a round"}
_chance = partial(Bound, assumptions="Alice draws each matching at random, and Bob is greedy", side="exact")
_mean = partial(
    Bound,
    where=_ROUNDS,
    conditions=_GAME,
    legend=_NODES,
    assumptions="the weights are independent and uniform on (0, 1)",
    side="exact",
)

pairing_lower = PairingBound(
    "pairing_lower",
    Sum(w[2**t - 1], (t, 1, ell)),
    where=_ROUNDS,
    conditions=_GAME,
    aliases={"weights": "w"},
    title="Pairing game, lower bound LB",
    quantity="a payoff that greedy Bob is sure to reach",
    legend=_WEIGHTS,
    source=f"{PAPER_B}, Theorem 1",
    side="lower",
)
pairing_upper = _UpperBound(
    "pairing_upper",
    _UPPER,
    where=_ROUNDS,
    conditions=_GAME,
    aliases={"weights": "w"},
    title="Pairing game, upper bound UB",
    quantity="Bob's expected payoff when Alice draws each matching at random",
    legend=_WEIGHTS,
    assumptions="Bob fixes the survivor before the matchings are drawn",
    source=f"{PAPER_B}, Theorem 2",
)
survival_probability = _chance(
    "survival_probability",
    binomial(i - 1, 2**k - 1) / binomial(n - 1, 2**k - 1),
    conditions=[*_GAME, i >= 1, i <= n, 2**k <= n],
    title="Pairing game, Pr[A]",
    quantity="the chance that node i is left after round k",
    legend=_RANK | _ROUND,
    source=f"{PAPER_B}, section 4",
)
meeting_probability = _chance(
    "meeting_probability",
    _meeting(k),
    conditions=[*_RANKED, 2**k <= n],
    title="Pairing game, Pr[B]",
    quantity="the chance that node i meets the survivor in round k",
    legend=_RANK | _ROUND,
    source=f"{PAPER_B}, section 4",
)
payoff_probability = _chance(
    "payoff_probability",
    _PAYOFF_PROBABILITY,
    where=_ROUNDS,
    conditions=_RANKED,
    title="Pairing game, p",
    quantity="the chance that node i meets the survivor",
    legend=_RANK,
    source=f"{PAPER_B}, section 4",
)
prefix_probability = _chance(
    "prefix_probability",
    binomial(j, 2 ** (k - 1)) / binomial(n - 1, 2 ** (k - 1)),
    conditions=[*_GAME, j >= 0, j <= n - 1, 2**k <= n],
    title="Pairing game, q",
    quantity="the chance that one of the j lightest nodes meets the survivor in round k",
    legend=_NODES | _ROUND | {"j": "a number of nodes"},
    source=f"{PAPER_B}, section 5.1",
)
expected_lower = _mean(
    "expected_lower",
    (2 * n - 2 - ell) / n,
    title="Pairing game, E[LB] for uniform weights",
    quantity="the mean of LB",
    source=f"{PAPER_B}, section 5.2",
)
expected_upper = _mean(
    "expected_upper",
    ell - Sum(1 / (2**j + 1), (j, 0, ell - 1)),
    title="Pairing game, E[UB] for uniform weights",
    quantity="the mean of UB",
    source=f"{PAPER_B}, section 5.2, made exact",
)

_spread = Symbol("a", positive=True)

normal_ratio = Bound(
    "normal_ratio",
    (mu + _spread) / (mu - _spread) + 2 * ell / n,
    where=_ROUNDS | {_spread: 2 * sigma * sqrt(log(n))},
    conditions=[*_GAME, mu > _spread],
    title="Pairing game, E[UB/LB] for normal weights",
    quantity="the mean of UB/LB, with 0/0 read as 1",
    legend=_NODES | {"mu": "the weights' mean", "sigma": "their standard deviation"},
    assumptions="the weights are independent and normal, and clipped at 0",
    source=f"{PAPER_B}, section 5.3, repaired",
)
