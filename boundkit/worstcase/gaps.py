"""Paper B, section 5: how far apart LB, the pairing game's value and UB lie when the weights are random."""

import math
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Literal

import numpy as np
lazy from scipy import integrate, special

from boundkit import bounds
from boundkit.arguments import check_choice, check_whole
from boundkit.arrays import Array
from boundkit.errors import InputError
from boundkit.progress import track
from boundkit.reductions.schemes import Seed
from boundkit.worstcase.minimax import MOST_NODES, game_value

MOST_NODES_TO_SIMULATE = 1024
_MU, _SIGMA = 0.5, 0.1


@dataclass(frozen=True)
class Estimate:
    """A simulated mean, beside the true one where that is known.

    Attributes
    ----------
    mean
        The mean over the trials.
    standard_error
        The standard error of that mean.
    expected
        The true mean, or `None`.
    """

    mean: float
    standard_error: float
    expected: Fraction | float | None = None

    def __str__(self) -> str:
        known = "" if self.expected is None else f"  (expected {float(self.expected):.4f})"
        return f"{self.mean:.4f} ± {self.standard_error:.4f}{known}"


@dataclass(frozen=True)
class Gaps:
    """How far apart the pairing game's lower bound (LB), value and upper bound (UB) lie on random weights.

    `simulate_gaps` returns it, and it prints as a table. Each estimate has a `mean`, its `standard_error`,
    and the true mean as `expected` where that is known. Bob may pick the node that survives, so `value`
    belongs beside `best_lower` and `best_upper`.

    Attributes
    ----------
    n
        The number of nodes.
    weights
        `"uniform"` or `"normal"`.
    trials
        The number of games drawn.
    lower
        LB at one fixed node.
    upper
        UB at one fixed node.
    difference
        UB - LB at one fixed node.
    ratio
        UB / LB at one fixed node.
    best_lower
        The largest LB over the nodes.
    value
        The game's value; `None` above 8 nodes.
    best_upper
        The largest UB over the nodes.

    Examples
    --------
    >>> from boundkit.worstcase import simulate_gaps
    >>> gaps = simulate_gaps(4, trials=20)
    >>> gaps.best_lower.mean <= gaps.value.mean <= gaps.best_upper.mean
    True
    """

    n: int
    weights: str
    trials: int
    lower: Estimate
    upper: Estimate
    difference: Estimate
    ratio: Estimate
    best_lower: Estimate
    value: Estimate | None
    best_upper: Estimate

    def to_dict(self) -> dict[str, object]:
        """The fields as data for JSON, with floats for fractions."""
        return asdict(
            self, dict_factory=lambda items: {k: float(v) if isinstance(v, Fraction) else v for k, v in items}
        )

    def __str__(self) -> str:
        rows = {
            "LB": self.lower,
            "UB": self.upper,
            "UB - LB": self.difference,
            "UB / LB": self.ratio,
            "LB, best node": self.best_lower,
            "value": self.value,
            "UB, best node": self.best_upper,
        }
        lines = (f"{name:15}{estimate}" for name, estimate in rows.items() if estimate)
        return "\n".join([f"n = {self.n}, {self.weights} weights, {self.trials} trials", *lines])


def simulate_gaps(
    n: int,
    weights: Literal["uniform", "normal"] = "uniform",
    *,
    mu: float = _MU,
    sigma: float = _SIGMA,
    trials: int = 200,
    random_state: Seed = 0,
) -> Gaps:
    """Simulate the gap between the pairing game's lower bound (LB) and upper bound (UB) on random weights.

    The game's value is found too, for up to 8 nodes. The true means are exact for uniform weights, and come
    from numerical integration for normal ones.

    Parameters
    ----------
    n
        The number of nodes: a power of two from 2 to 1,024.
    weights
        How each edge's weight is drawn: `"uniform"` on (0, 1), or `"normal"` and clipped at 0.
    mu, sigma
        The mean and the standard deviation of normal weights.
    trials
        How many games to draw, at least 2.
    random_state
        Seeds the draws.

    Examples
    --------
    >>> from boundkit.worstcase import simulate_gaps
    >>> gaps = simulate_gaps(4, trials=20)
    >>> gaps.lower.expected, gaps.upper.expected
    (Fraction(1, 1), Fraction(7, 6))
    """
    _check(n, weights, mu, sigma, trials)
    upper_shares, lower_shares = np.asarray(bounds.payoff_probabilities(n, exact=False)), np.zeros(n - 1)
    lower_shares[2 ** np.arange(1, int(n).bit_length()) - 2] = 1
    shares, rng = np.column_stack([lower_shares, upper_shares]), np.random.default_rng(random_state)
    at_nodes, values = [], []
    for _ in track(range(trials), "Simulating the pairing game", trials):
        drawn = rng.random((n, n)) if weights == "uniform" else rng.normal(mu, sigma, (n, n)).clip(0)
        matrix = np.triu(drawn, 1) + np.triu(drawn, 1).T
        at_nodes.append(np.sort(matrix, axis=1)[:, 1:] @ shares)
        if n <= MOST_NODES["pairing"]:
            values.append(game_value(matrix))
    lower, upper = np.moveaxis(np.array(at_nodes), 2, 0)
    if weights == "uniform":
        expected = [bounds.expected_lower(n=n), bounds.expected_upper(n=n)]
    else:
        expected = [_normal_expectation(column, mu, sigma) for column in shares.T]
    ratio = np.divide(upper, lower, out=np.ones_like(upper), where=lower > 0)
    # All nodes are alike, so their mean estimates the same as any one, with less noise.
    return Gaps(
        int(n),
        weights,
        trials,
        _estimate(lower.mean(axis=1), expected[0]),
        _estimate(upper.mean(axis=1), expected[1]),
        _estimate((upper - lower).mean(axis=1), expected[1] - expected[0]),
        _estimate(ratio.mean(axis=1)),
        _estimate(lower.max(axis=1)),
        _estimate(np.array(values)) if values else None,
        _estimate(upper.max(axis=1)),
    )


def _check(n: int, weights: str, mu: float, sigma: float, trials: int) -> None:
    if not isinstance(n, int | np.integer) or not 2 <= n <= MOST_NODES_TO_SIMULATE or n & (n - 1):
        raise InputError(f"n must be a power of two from 2 to {MOST_NODES_TO_SIMULATE}, not {n!r}")
    check_choice("weights", weights, ("uniform", "normal"))
    if not (math.isfinite(mu) and 0 < sigma < math.inf):
        raise InputError(f"mu must be finite, and sigma finite and positive, but they are {mu} and {sigma}")
    if weights == "uniform" and (mu, sigma) != (_MU, _SIGMA):
        raise InputError('mu and sigma are for weights="normal"; uniform weights lie in (0, 1)')
    check_whole("trials", trials, 2)


def _estimate(samples: Array, expected: Fraction | float | None = None) -> Estimate:
    return Estimate(float(samples.mean()), float(samples.std(ddof=1) / math.sqrt(len(samples))), expected)


def _normal_expectation(shares: Array, mu: float, sigma: float) -> float:
    """The mean of Σ shares[i] w(i), for clipped normal weights in ascending order, from its tails."""
    count, smaller = len(shares), np.arange(len(shares))

    def tail(z: float) -> float:
        return float(shares @ special.bdtr(smaller, count, special.ndtr(z)))

    start = min(max(-mu / sigma, -10), 10)  # ten deviations out, the tails are 0 or 1 to within rounding
    return float(
        max(0, mu - 10 * sigma) * shares.sum() + sigma * integrate.quad(tail, start, 10, limit=200)[0]
    )
