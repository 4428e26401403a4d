"""Finite-sample limits and tests. Nothing here is asymptotic."""

from collections.abc import Callable
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import logsumexp
lazy from scipy.stats import hypergeom

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.bounds.evaluation.binomial_tails import limit_in_floats
from boundkit.errors import InputError
from boundkit.rounding import Rounding, spelled, to_float

# Stakes of the bets against a bound, as shares of the most that can be staked without ruin.
STAKES = (0.9, 0.5, 0.25, 0.1, 0.03)
# What is computed in floats is raised by this share, which is far more than their rounding.
FLOAT_ERROR = 1e-10


def risk_of(confidence_level: float) -> float:
    """The chance of error that a confidence level leaves."""
    if not isinstance(confidence_level, Real) or not 0 < confidence_level < 1:
        raise InputError(
            f"the confidence level must be between 0 and 1, such as 0.95, not {confidence_level!r}"
        )
    return to_float(1 - spelled(float(confidence_level)), Rounding.DOWN)


def upper_limit(count: ArrayLike, rows: ArrayLike, risk: float) -> Floats:
    """Clopper and Pearson's: the rate at which `count` or fewer events in `rows` has probability `risk`."""
    count, rows = np.broadcast_arrays(count, rows)
    # Tables of counts repeat themselves, and the inverse is slow.
    distinct, places = np.unique(count + 1j * rows, return_inverse=True)
    limits = limit_in_floats(distinct.real, distinct.imag, risk)
    return np.reshape(np.minimum(limits * (1 + FLOAT_ERROR), 1)[places], count.shape)


def class_limits(counts: ArrayLike, class_rows: Integers, risk: float) -> Floats:
    """Limits that hold together. Given the labels, the classes with rows are fixed; they share the risk."""
    return upper_limit(counts, class_rows, risk / np.count_nonzero(class_rows))


@dataclass(frozen=True)
class Limits:
    """The limits of an audit's theory, which all hold together, except with probability `risk`.

    A third of the risk goes to each of three families, so that the many binary errors do not loosen the few
    overall ones. Within a family it is split evenly.
    """

    risk: float
    class_rows: Integers
    error_rates: int  # schemes and ceilings, each estimated overall and per class
    binary_rates: int  # directed errors and column errors

    def overall(self, class_counts: ArrayLike) -> float:
        risk = self.risk / 3 / self.error_rates
        return float(upper_limit(np.asarray(class_counts).sum(), self.class_rows.sum(), risk))

    def per_class(self, class_counts: ArrayLike) -> Floats:
        return class_limits(class_counts, self.class_rows, self.risk / 3 / self.error_rates)

    def binary(self, counts: ArrayLike) -> Floats:
        return upper_limit(counts, self.class_rows[:, None], self.risk / 3 / self.binary_rates)


def log_wealths(errs: Floats, lost: Booleans, truth: Integers, bounds: Callable[[Floats], Floats]) -> Floats:
    """stakes × classes: logarithms of e-values against "this class's true error is within its true bound".

    `errs` is the scheme's error on each row where the true class loses a match, and `lost` marks those
    matches; other rows neither win nor lose a bet. `bounds` maps a matrix of errors to the classes' bounds.
    Each must be the largest of some linear forms with coefficients in [0, 1], as in Theorems 1 to 4.

    If the claim is true then for one of the forms, L, the mean of err - L(lost) is at most 0, and so the mean
    of the product of 1 + stake * (err - L(lost)) over the rows is at most 1. Which form is not known. So the
    logarithm, concave in L, is replaced by its chord, and then the bound itself finds the worst form.
    """
    k = lost.shape[1]
    most = bounds(1 - np.eye(k))[truth]
    reach = np.minimum(lost.sum(axis=1), most)
    row, opponent = np.nonzero(lost)
    wealths = []
    for share in STAKES:
        gain = np.log1p(share / most * errs)
        slope = (gain - np.log1p(share / most * (errs - reach))) / reach
        cost = np.bincount(truth[row] * k + opponent, slope[row], k * k).reshape(k, k)
        scale = max(cost.max(), 1.0)  # a bound takes errors in [0, 1], and is homogeneous
        wealths.append(np.bincount(truth, gain, k) - scale * bounds(cost / scale))
    return np.array(wealths)


def excess_p_values(wealths: Floats, schemes: int) -> tuple[Floats, float]:
    """Corrected p-values from `log_wealths`: one for each class, and one for "no class is above its bound".

    The second pools the classes: their rows are independent, so bets on them multiply. Half of each class's
    money stays unplayed, which keeps classes far below their bounds from hiding the others.
    """
    each = _p_values(wealths, 2 * schemes * wealths.shape[1])
    pooled = _p_values((np.logaddexp(wealths, 0) - np.log(2)).sum(axis=1), 2 * schemes)
    return each, min(float(pooled), float(each.min()))


def _p_values(wealths: Floats, comparisons: int) -> Floats:
    """Markov's inequality for the mean wealth over the stakes, with Bonferroni's correction."""
    log_mean = logsumexp(wealths, axis=0) - np.log(len(wealths))
    return np.exp(np.minimum(0.0, np.log(comparisons) - log_mean))


def fisher_p_values(both: ArrayLike, first: ArrayLike, second: ArrayLike, rows: ArrayLike) -> Floats:
    """The chance that independent events, seen `first` and `second` times, coincide `both` times or more."""
    both, first, second, rows = np.broadcast_arrays(both, first, second, rows)
    p_values, seen = np.ones(both.shape), both > 0
    p_values[seen] = hypergeom.sf(both[seen] - 1, rows[seen], first[seen], second[seen])
    return p_values
