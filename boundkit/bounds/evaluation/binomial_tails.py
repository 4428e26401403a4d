"""The p at which a binomial tail has a given chance, in floats, however small that chance is."""

import numpy as np
from flint import arb
from numpy.typing import ArrayLike
lazy from scipy.special import digamma, ndtri_exp

from boundkit.arrays import Array
from boundkit.bounds.evaluation.intervals import ONE, ULP, Interval
from boundkit.rounding import Rounding

MOST_EVENTS = 10**12  # past it the tail takes too long to add up
_MOST_STEPS = 200
_TERMS_AT_ONCE, _POINTS_AT_ONCE = 2**16, 2**11
_LEAST_FOR_STIRLING = 32
_SMALL_RESTS = np.array(
    [0.0, *(float(arb(n + 1).lgamma() - n * arb(n).log() + n) for n in range(1, _LEAST_FOR_STIRLING))]
)


def stirling_rest(count: Array) -> Array:
    """log(n!) - n log(n) + n, which is small, so that the large parts can be cancelled by hand."""
    inverse = 1 / count
    square = inverse * inverse
    series = inverse * (1 / 12 - square * (1 / 360 - square * (1 / 1260 - square / 1680)))
    small = _SMALL_RESTS[np.fmax(np.fmin(np.rint(count), _LEAST_FOR_STIRLING - 1), 0).astype(np.intp)]
    return np.where(count < _LEAST_FOR_STIRLING, small, (np.log(2 * np.pi) + np.log(count)) / 2 + series)


def limit_in_floats(count: ArrayLike, trials: ArrayLike, delta: ArrayLike) -> Array:
    """Floats that are not below `BinomialLimit`. This way to it does not wait for sympy to load."""
    with np.errstate(all="ignore"):
        found = limit_in_intervals(*map(Interval.of, (count, trials, delta))).rounded(Rounding.UP)
    return np.where(found < 1, found, 1.0)


def limit_in_intervals(count: Interval, trials: Interval, delta: Interval) -> Interval:
    count, trials, delta = count.pinned(), trials.pinned(), delta.pinned()
    misses = (trials - count).pinned()
    chance, rest = delta.log(), (ONE - delta).log()
    odds, error, rate = log_odds_at(np.rint(count.low), np.rint(misses.high), chance.high, rest.low)
    # The other ends of the arguments lie too close for the slopes to change on the way.
    moved = rate * np.where(rest.low < chance.high, rest.high - rest.low, chance.high - chance.low)
    moved += (count.high - count.low) / (count.low + 1) + (misses.high - misses.low) / misses.low
    moved = np.where((moved < 1e-3) & (misses.low > 0), moved, np.nan)
    found = Interval(odds - error, odds + error + 2 * moved).rising(lambda x: 1 / (1 + np.exp(-x)), 6)
    whole = (np.ceil(count.low) <= count.high) & (np.ceil(trials.low) <= trials.high)
    found = Interval(found.low, np.minimum(found.high, 1)).where(found.low > 1e-300)
    return found.where(~misses.is_zero(), ONE).where(whole & (count.low >= 0) & (rest.low < 0))


def log_odds_at(hits: Array, misses: Array, log_chance: Array, log_rest: Array) -> tuple[Array, Array, Array]:
    """log(p/(1 - p)) where at most `hits` events in `hits + misses` trials has the chance, and not the rest.

    Also how far rounding may have moved it, and how fast it moves with the smaller of the two logarithms.
    It is NaN where there is no such p, or none was found.
    """
    # More than `hits` events is at most `misses - 1` of their opposites, so the smaller tail can be summed.
    turned = log_rest < log_chance
    parts = np.broadcast_arrays(
        np.where(turned, misses - 1, hits),
        np.where(turned, hits + 1, misses),
        np.minimum(log_chance, log_rest),
    )
    odds, error, slope = (x.reshape(parts[0].shape) for x in _newton(*(part.ravel() for part in parts)))
    return np.where(turned, -odds, odds), error, 1 / slope


def _newton(hits: Array, misses: Array, target: Array) -> tuple[Array, Array, Array]:
    """The tail's logarithm is concave in the log odds, so after one step the method comes down steadily."""
    odds, spread = _first_guess(hits, misses, target)
    rests = stirling_rest(hits + misses) - stirling_rest(hits) - stirling_rest(misses)
    error, slope = np.full((2, len(hits)), np.nan)
    left = np.flatnonzero(np.isfinite(odds) & (hits >= 0) & (np.minimum(hits, misses) <= MOST_EVENTS))
    for _ in range(_MOST_STEPS):
        if not len(left):
            break
        log_tail, slope[left] = _log_tail(hits[left], misses[left], odds[left])
        step = (log_tail + rests[left] - target[left]) / slope[left]
        odds[left] += step
        # Each step squares the distance, counted in `spread`.
        error[left] = 4 * step**2 / spread[left]
        left = left[error[left] > 16 * ULP]
    error[left] = np.nan
    sizes = np.abs(target) + np.log1p(hits + misses)
    error += ULP * (32 + 2 * np.abs(odds) + 8 * sizes / slope)
    return np.where(np.isnan(error), np.nan, odds), error, slope


def _first_guess(hits: Array, misses: Array, target: Array) -> tuple[Array, Array]:
    """A quantile of the beta law's log odds, from its first four cumulants; and their standard deviation."""
    first, second, z = 1 / (hits + 0.5), 1 / (misses - 0.5), -ndtri_exp(target)
    variance = first + second
    spread = np.sqrt(variance)
    skew, kurtosis = (second - first) / spread, 2 * (variance - 3 * first * second / variance)
    change = (z * z - 1) * skew / 6 + z * ((z * z - 3) * kurtosis / 24 - (2 * z * z - 5) * skew * skew / 36)
    z += np.where(z * spread < 1, change, 0)
    return digamma(hits + 1) - digamma(misses) + z * spread, spread


def _log_tail(hits: Array, misses: Array, odds: Array) -> tuple[Array, Array]:
    """The tail's logarithm, without Stirling's rests, and how fast it falls with the log odds."""
    trials, log_q = hits + misses, -np.logaddexp(0, odds)
    p = np.exp(-np.logaddexp(0, -odds))
    excess = np.where(odds < 0, trials * p - hits, misses - trials * np.exp(log_q))
    of_hits = np.where(hits > 0, hits * np.log1p(excess / hits), 0)
    of_misses = np.where(excess < misses / 2, np.log1p(-excess / misses), log_q + np.log(trials / misses))
    terms = _over_last_term(hits, misses, np.exp(-odds))
    return of_hits + misses * of_misses + np.log(terms), misses * p / terms


def _over_last_term(hits: Array, misses: Array, against: Array) -> Array:
    """The tail over its last term. The ratios of its terms fall, so a geometric series bounds the rest."""
    totals = np.ones(len(hits))
    for start in range(0, len(hits), _POINTS_AT_ONCE):
        left = np.arange(start, min(start + _POINTS_AT_ONCE, len(hits)))
        term, done = np.ones(len(left)), 0
        while len(left):
            count = min(_TERMS_AT_ONCE // len(left), 32 + done)
            back = np.arange(done, done + count, dtype=float)[:, None]
            terms = hits[left] - back  # it passes through 0, which ends the product
            terms /= misses[left] + 1 + back
            terms *= against[left]
            ratio = terms[-1].copy()
            terms[0] *= term
            if count > len(left):
                np.cumprod(terms, axis=0, out=terms)
            else:  # several times faster than cumprod across long rows
                for row in range(1, count):
                    terms[row] *= terms[row - 1]
            totals[left] += terms.sum(axis=0)
            more = (terms[-1] > ULP * totals[left] * (1 - ratio)) & (terms[-1] > 0)
            left, term, done = left[more], terms[-1][more], done + count
    return totals
