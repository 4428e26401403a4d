"""Interval arithmetic on arrays of floats. Each step is widened by what its rounding may have lost."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, reduce

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Array
from boundkit.rounding import Rounding, spelled

ULP, TINY, HUGE = 2.0**-52, math.ulp(0.0), float(np.finfo(float).max)
LIBRARY_ULPS = 4  # allowed for each of numpy's elementary functions
_MOST_WHOLE = 1e15  # floats hold the integers below it, and tell apart decimals of so many digits
_SAMPLE, _MOST_UNITS = 64, 2**14

Unit = Array | float


@dataclass(frozen=True)
class Interval:
    """Each value lies between `low` and `high`. Where one is NaN, it is not known that there is a value.

    A value times a finite `unit` is an integer. That pins down a rational result: 0.1 + 0.2 is a number of
    tenths, and so it is 0.3. Use intervals under `np.errstate(all="ignore")`.
    """

    low: Array
    high: Array
    unit: Unit = math.inf

    @staticmethod
    def at(integers: ArrayLike) -> Interval:
        """With no width, from integers that floats hold, or NaN."""
        numbers = np.asarray(integers, dtype=float)
        return Interval(numbers, numbers, 1.0)

    @staticmethod
    def of(numbers: ArrayLike | Fraction) -> Interval:
        """Integers, Fractions, or floats as the decimals that they print as."""
        given = np.asarray(numbers)
        if given.dtype == object:
            exact = [spelled(x) if isinstance(x, float) else x for x in given.flat]
            floats = np.array([float(max(-HUGE, min(x, HUGE))) for x in exact]).reshape(given.shape)
            units = [float(min(getattr(x, "denominator", math.inf), HUGE)) for x in exact]
            found = widened(floats, floats, unit=np.reshape(units, given.shape), underflow=given != 0)
            return found.pinned()
        floats = given.astype(float, copy=False)
        size = max(floats.max(initial=0), -floats.min(initial=0))
        unit = _decimal_unit(floats, size) if given.dtype.kind == "f" else 1.0
        if unit == 1 and size < _MOST_WHOLE:
            return Interval.at(floats)
        return widened(floats, floats, unit=unit, underflow=math.isinf(unit) and floats != 0)

    @cached_property
    def nonnegative(self) -> bool:
        return bool(np.fmin.reduce(self.low, axis=None, initial=0) >= 0)

    @property
    def sign(self) -> Array:
        """-1, 0 or 1, and NaN where it is not known."""
        return np.where(np.sign(self.low) == np.sign(self.high), np.sign(self.low), np.nan)

    def is_within(self, share: float, or_width: float = 0) -> Array:
        """Whether the ends differ by at most a share of the value. So they do past the range of floats."""
        width, size = self.high - self.low, abs(self).low
        within: Array = (width <= share * size + or_width) | ((size > HUGE * (1 - share)) & (width >= 0))
        return within

    def multiples(self) -> Array:
        """The value times `unit`, or NaN where that is not known."""
        if np.min(self.unit, initial=math.inf) >= _MOST_WHOLE:
            return np.array(np.nan)
        low, high = self.low * self.unit, self.high * self.unit
        whole = np.rint(low)
        return np.where(
            (high - low < 0.2) & (np.abs(whole) < _MOST_WHOLE) & (self.unit < _MOST_WHOLE), whole, np.nan
        )

    def integers(self) -> Array:
        """The value where it is known to be an integer, and NaN elsewhere."""
        if self.low is self.high and np.all(self.unit == 1):
            return self.low
        point = self.pinned()
        return np.where((point.low == point.high) & (point.low == np.rint(point.low)), point.low, np.nan)

    def pinned(self) -> Interval:
        """With no width where `unit` shows the value to be an integer."""
        if self.low is self.high:
            return self
        value = self.multiples() / self.unit
        whole = value == np.rint(value)
        if whole.all() and whole.size:
            return Interval.at(value)
        return self.where(~whole, Interval(value, value, self.unit)) if whole.any() else self

    def rounded(self, rounding: Rounding) -> Array:
        """Floats on the stated side of the values, both as they are and as they print."""
        multiples = self.multiples()
        value, known = multiples / self.unit, ~np.isnan(multiples)
        low, high = np.where(known, value, self.low), np.where(known, value, self.high)
        if rounding is Rounding.NEAREST:
            return np.where(np.isfinite(high - low), low + (high - low) / 2, low + high)
        end, towards = (high, math.inf) if rounding is Rounding.UP else (low, -math.inf)
        kept = (end == np.rint(end)) & (np.abs(end) < _MOST_WHOLE)
        if known.any():  # a decimal of few digits is exactly what its float prints as
            scale = 10.0 ** np.clip(13 - np.floor(np.log10(np.abs(value))), 0, 15)
            units = np.where(known, self.unit, 1).astype(np.int64)
            least_units = units // np.gcd(np.where(known, multiples, 0).astype(np.int64), units)
            kept = kept | (known & (scale % least_units == 0))
        return np.where(kept, end, np.nextafter(end, towards))

    def where(self, kept: ArrayLike, other: Interval | None = None) -> Interval:
        """`other` in place of the entries that are not kept; by default, not known."""
        if np.ndim(kept) == 0 and kept:
            return self
        other = other or UNKNOWN
        low = np.where(kept, self.low, other.low)
        both_points = self.low is self.high and other.low is other.high
        high = low if both_points else np.where(kept, self.high, other.high)
        return Interval(low, high, common_unit(self.unit, other.unit))

    def defined(self) -> Interval:
        """With both ends NaN where one is."""
        return self.where(_all_or_each(self.low <= self.high))

    def __neg__(self) -> Interval:
        return Interval(-self.high, -self.low, self.unit)

    def __abs__(self) -> Interval:
        if self.nonnegative:
            return self
        low = np.maximum(np.maximum(self.low, -self.high), 0)
        return Interval(low, np.maximum(-self.low, self.high), self.unit)

    def __add__(self, other: Interval) -> Interval:
        return widened(self.low + other.low, self.high + other.high, unit=common_unit(self.unit, other.unit))

    def __sub__(self, other: Interval) -> Interval:
        return self + -other

    def __mul__(self, other: Interval) -> Interval:
        unit = _product_of_units(self.unit, other.unit)
        if self.nonnegative and other.nonnegative:
            low, high = self.low * other.low, self.high * other.high
        else:
            corners = [a * b for a in (self.low, self.high) for b in (other.low, other.high)]
            low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
            low = np.where(reduce(np.logical_or, map(np.signbit, corners)), -np.abs(low), low)  # -0 below 0
        return widened(low, high, unit=unit, underflow=lambda: ~(self.is_zero() | other.is_zero()))

    def is_zero(self) -> Array:
        zero: Array = (self.low == 0) & (self.high == 0)
        return zero

    def reciprocal(self) -> Interval:
        unit = np.abs(self.multiples())
        found = widened(1 / self.high, 1 / self.low, unit=np.where(unit > 0, unit, np.inf), underflow=True)
        return found.where(_all_or_each((self.low > 0) | (self.high < 0)))

    def power(self, exponent: Interval) -> Interval:
        """0**0 is 1, and a negative number has only whole powers."""
        whole = exponent.integers()
        if whole.size == 1 and whole.item() < 0:
            return self.reciprocal() if whole.item() == -1 else self.power(-exponent).reciprocal()
        size, exponent = abs(self), exponent.pinned()
        ends = (exponent.low,) if exponent.low is exponent.high else (exponent.low, exponent.high)
        corners = [np.power(base, end) for base in (size.low, size.high) for end in ends]
        unit = np.where(whole >= 0, np.power(self.unit, whole), np.inf) if _has_unit(self.unit) else math.inf
        low, high = reduce(np.minimum, corners), reduce(np.maximum, corners)
        found = widened(low, high, LIBRARY_ULPS, unit, underflow=lambda: size.high > 0)
        found = Interval(np.maximum(found.low, 0), found.high, unit)
        if not self.nonnegative:
            even = (whole % 2 == 0) | (self.low >= 0)
            found = found.where(even, (-found).where((whole % 2 == 1) & (self.high <= 0)))
        return found.where(_all_or_each((size.low > 0) | ((size.low == 0) & (exponent.low >= 0))))

    def rising(self, function: Callable[[Array], Array], ulps: float = LIBRARY_ULPS) -> Interval:
        """Through a function that never falls, and does not underflow to 0."""
        low = function(self.low)
        return widened(low, low if self.low is self.high else function(self.high), ulps)

    def log(self) -> Interval:
        return self.rising(np.log).where(_all_or_each(self.low > 0))

    def exp(self) -> Interval:
        found = widened(np.exp(self.low), np.exp(self.high), LIBRARY_ULPS, underflow=True)
        return Interval(np.maximum(found.low, 0), found.high)

    def total(self) -> Interval:
        """The sum along the first axis, in pairs, so that few roundings pile up."""
        sizes = None if self.nonnegative else abs(self).high.sum(axis=0)
        low, high, ulps = (
            _in_pairs(self.low, np.add),
            _in_pairs(self.high, np.add),
            len(self.low).bit_length() + 1,
        )
        unit = np.asarray(self.unit)
        if unit.ndim == self.low.ndim:
            if self.low.size <= _MOST_UNITS:  # then it is worth leaving out those of zeros
                unit = np.where(self.is_zero(), 1, unit)
            unit = _in_pairs(unit, common_unit)
        if sizes is None:
            return widened(low, high, ulps, unit)
        return widened(low - ulps * ULP * sizes, high + ulps * ULP * sizes, unit=unit)

    def product(self) -> Interval:
        """The product along the first axis."""
        low, high, unit = np.broadcast_arrays(self.low, self.high, self.unit)
        left = Interval.at(1)
        while True:
            if len(low) % 2:
                left = left * Interval(low[-1], high[-1], unit[-1])
            if not (half := len(low) // 2):
                return left
            first, second = (Interval(*(x[n : n + half] for x in (low, high, unit))) for n in (0, half))
            both = first * second
            low, high, unit = np.broadcast_arrays(both.low, both.high, both.unit)


ZERO, ONE, UNKNOWN = Interval.at(0), Interval.at(1), Interval.at(np.nan)


def widened(
    low: Array,
    high: Array,
    ulps: float = 1,
    unit: Unit = math.inf,
    underflow: Array | bool | Callable[[], Array] = False,
) -> Interval:
    """Ends that may each be wrong by so many units in the last place, or by underflow where that says so."""
    more, less = 1 + ulps * ULP, 1 - ulps * ULP
    least = np.fmin.reduce(low, axis=None, initial=math.inf)
    if np.fmax.reduce(low, axis=None, initial=0) > HUGE:
        low = np.minimum(low, HUGE)
    if least >= 0:
        wide_low, wide_high = low * less, high * more
    else:
        high = np.maximum(high, -HUGE)
        wide_low, wide_high = np.minimum(low * less, low * more), np.maximum(high * less, high * more)
    if underflow is not False and least < 1e-300:
        slack = ulps * TINY * (underflow() if callable(underflow) else underflow)
        # A number that underflows keeps its sign.
        wide_low = np.where(np.signbit(low), wide_low - slack, np.maximum(wide_low - slack, 0))
        wide_high = wide_high + slack
    return Interval(np.asarray(wide_low), np.asarray(wide_high), unit)


def common_unit(first: Unit, second: Unit) -> Unit:
    """The least common multiple."""
    if not (_has_unit(first) and _has_unit(second)):
        return math.inf
    whole = (np.where(np.less(unit, _MOST_WHOLE), unit, 1).astype(np.int64) for unit in (first, second))
    multiple: Array = first / np.gcd(*whole) * second
    return multiple


def _product_of_units(first: Unit, second: Unit) -> Unit:
    return first * second if _has_unit(first) and _has_unit(second) else math.inf


def _has_unit(unit: Unit) -> bool:
    return bool(np.min(unit, initial=math.inf) < _MOST_WHOLE)


def _decimal_unit(floats: Array, size: float) -> float:
    """The least power of ten that makes them all integers of at most 15 digits."""
    for unit in (10.0**places for places in range(15) if size * 10**places < _MOST_WHOLE):
        if all((np.rint(part * unit) / unit == part).all() for part in (_sample(floats), floats)):
            return unit
    return math.inf


def _sample(floats: Array) -> Array:
    return floats.flat[:: 1 + floats.size // _SAMPLE]


def _all_or_each(marks: Array) -> Array | bool:
    return bool(marks.all()) or marks


def _in_pairs(terms: Array, combine: Callable[[Array, Array], Unit]) -> Array:
    left = []
    while len(terms) > 1:
        half = len(terms) // 2
        left += list(terms[2 * half :])
        terms = np.broadcast_to(combine(terms[:half], terms[half : 2 * half]), terms[:half].shape)
    return np.asarray(reduce(combine, [*left, terms[0]]))
