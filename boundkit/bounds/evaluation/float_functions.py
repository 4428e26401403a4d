"""Functions on intervals of floats, and on numbers kept as a sign and the logarithm of their size."""

from collections.abc import Callable
from functools import partial, reduce
from typing import NamedTuple

import numpy as np
from flint import arb, ctx
lazy from scipy.special import digamma, erf

from boundkit.arrays import Array
from boundkit.bounds.evaluation.binomial_tails import stirling_rest
from boundkit.bounds.evaluation.intervals import (
    LIBRARY_ULPS,
    ONE,
    ULP,
    ZERO,
    Interval,
    common_unit,
    widened,
)
from boundkit.kernel.language.operators import OPERATORS


class LogForm(NamedTuple):
    """A number of any size. `sign` is NaN where it is not known, and where it is 0 `log` means nothing."""

    sign: Array
    log: Interval

    @staticmethod
    def of(value: Interval) -> LogForm:
        return LogForm(value.sign, abs(value).log())

    def value(self, shift: Array | float = 0.0) -> Interval:
        """The number over exp(shift)."""
        size = (self.log - Interval(np.asarray(shift), np.asarray(shift))).exp()
        return size.where(self.sign > 0, (-size).where(self.sign < 0, ZERO.where(self.sign == 0)))

    def top(self) -> Array:
        return np.where(self.sign == 0, -np.inf, self.log.high)


def log_of_sum(terms: list[LogForm], along_first_axis: bool = False) -> LogForm:
    tops = (term.top().max(axis=0) if along_first_axis else term.top() for term in terms)
    top = np.nan_to_num(reduce(np.maximum, tops), nan=0, posinf=0, neginf=0)
    scaled = reduce(Interval.__add__, (term.value(top) for term in terms))
    sign, log = LogForm.of(scaled.total() if along_first_axis else scaled)
    return LogForm(sign, log + Interval(top, top))


def _counts(value: Interval) -> Array:
    whole = value.integers()
    return np.where(whole >= 0, whole, np.nan)


def _about(log: Array, size_of_parts: Array) -> Interval:
    return Interval(log - 8 * ULP * size_of_parts, log + 8 * ULP * size_of_parts)


def _log_binomial(top: Interval, bottom: Interval) -> LogForm:
    count, some = _counts(top), bottom.integers()
    others = count - some
    bulk = np.where(some * others > 0, some * np.log1p(others / some) + others * np.log1p(some / others), 0)
    rest = stirling_rest(count)
    log = _about(bulk + rest - stirling_rest(some) - stirling_rest(others), bulk + 3 * rest)
    return LogForm(np.where(np.isnan(others), np.nan, (some >= 0) & (others >= 0)), log)


def _log_factorial(value: Interval) -> LogForm:
    count = _counts(value)
    bulk, rest = count * np.log(np.maximum(count, 1)), stirling_rest(count)
    return LogForm(count * 0 + 1, _about(bulk - count + rest, bulk + count + rest))


def _log_cosh(value: Interval) -> LogForm:
    size = abs(value)
    return LogForm(np.array(1.0), size + ((-size - size).exp() + ONE).log() - (ONE + ONE).log())


def _whole(log_form: Callable[..., LogForm], *arguments: Interval) -> Interval:
    value = log_form(*arguments).value()
    return Interval(value.low, value.high, 1.0).pinned()


def _harmonic(value: Interval, order: Interval = ONE) -> Interval:
    count = _counts(value)
    if np.all(order.integers() == 1):
        found = digamma(count + 1) + np.euler_gamma
        return widened(found, found, 16).where(count != 0, ZERO)

    def in_balls(terms: float, power: float) -> float:
        with ctx.workprec(192):
            total = arb(power).zeta() - arb(power).zeta(arb(terms + 1))
        return float(total) if total.rel_accuracy_bits() > 56 else np.nan

    ends = np.vectorize(in_balls, otypes=[float])
    return widened(ends(count, order.high), ends(count, order.low), 2).where(count != 0, ZERO)


def _wave(function: np.ufunc, value: Interval) -> Interval:
    """sin and cos move no faster than their argument."""
    start, width = function(value.low), (value.high - value.low) * (1 + 4 * ULP)
    found = widened(start, start, LIBRARY_ULPS)
    return widened(found.low - width, found.high + width)


def _extreme(pick: np.ufunc, *values: Interval) -> Interval:
    lows, highs = [x.low for x in values], [x.high for x in values]
    return Interval(reduce(pick, lows), reduce(pick, highs), reduce(common_unit, [x.unit for x in values]))


LOG_FORMS: dict[str, Callable[..., LogForm]] = {
    "binomial": _log_binomial,
    "factorial": _log_factorial,
    "cosh": _log_cosh,
    "exp": lambda value: LogForm(np.array(1.0), value),
}
IN_INTERVALS: dict[str, Callable[..., Interval]] = {
    "Max": partial(_extreme, np.maximum),
    "Min": partial(_extreme, np.minimum),
    "Abs": abs,
    "binomial": partial(_whole, _log_binomial),
    "factorial": partial(_whole, _log_factorial),
    "harmonic": _harmonic,
    "exp": Interval.exp,
    "cosh": lambda value: abs(value).rising(np.cosh),
    "erf": lambda value: value.rising(erf),
    "sin": partial(_wave, np.sin),
    "cos": partial(_wave, np.cos),
    "tan": lambda value: _wave(np.sin, value) * _wave(np.cos, value).reciprocal(),
    **{
        record.sympy or op: partial(Interval.rising, function=getattr(np, record.floats))
        for op, record in OPERATORS.items()
        if record.floats
    },
}
