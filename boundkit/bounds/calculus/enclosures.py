"""Two rationals between which a bound's value certainly lies."""

import math
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction

from flint import ctx, fmpq

from boundkit.arguments import check_whole
from boundkit.bounds.evaluation.balls import MOST_TERMS_ADDED, Ball, as_fraction, enclosure
from boundkit.bounds.points import Point
from boundkit.bounds.stated import Stated
from boundkit.errors import InputError
from boundkit.notation.numbers import Number
from boundkit.rounding import Rounding, to_figures

MOST_DIGITS = 100_000
LARGEST_EXPONENT = 10**6
_ATTEMPTS = 4


@dataclass(frozen=True, repr=False)
class Enclosure:
    """Two rationals between which a value certainly lies. It supports `in` and `float`.

    Attributes
    ----------
    lower, upper
        The two ends, which are equal if the value is known exactly.
    digits
        How many digits were asked for.
    """

    lower: Fraction
    upper: Fraction
    digits: int
    stated: Stated | None = field(default=None, compare=False)  # of what it is the value

    @property
    def tight(self) -> bool:
        """Whether the two ends agree to `digits` digits."""
        return (self.upper - self.lower) * 10**self.digits <= min(abs(self.lower), abs(self.upper))

    def __contains__(self, number: Number) -> bool:
        return bool(self.lower <= number <= self.upper)

    def __float__(self) -> float:
        return float((self.lower + self.upper) / 2)

    def decimals(self) -> tuple[Decimal, Decimal]:
        """The two ends to `digits` digits, rounded outwards."""
        return to_figures(self.lower, self.digits, Rounding.DOWN), to_figures(
            self.upper, self.digits, Rounding.UP
        )

    def __repr__(self) -> str:
        return "[{}, {}]".format(*self.decimals())


def enclose(point: Point, digits: int) -> Enclosure:
    check_whole("digits", digits, 1, MOST_DIGITS)
    numbers, digits, found = point.exact_numbers(), int(digits), None
    for attempt in range(_ATTEMPTS):
        bits = (math.ceil(digits * math.log2(10)) + 64) * 4**attempt
        with point.defined():
            ball = enclosure(point.expression, numbers, bits, term_by_term=MOST_TERMS_ADDED)
        before, found = found, _between(ball, bits, digits) or found
        if found and (found.tight or (before and _stalled(before, found))):
            break
    if found is None:
        raise InputError(f"{point.bound.name} could not be enclosed: it may be undefined, or a sum too long")
    upper = min(found.upper, Fraction(getattr(point.expression, "largest", found.upper)))
    return replace(found, upper=upper, stated=Stated.of(point))


def _stalled(before: Enclosure, after: Enclosure) -> bool:
    """Whether the width comes from a long sum's remainder, which more bits barely narrow."""
    return 0 not in after and (before.upper - before.lower) < 2**64 * (after.upper - after.lower)


def _between(ball: Ball, bits: int, digits: int) -> Enclosure | None:
    if isinstance(ball, fmpq):
        return Enclosure(as_fraction(ball), as_fraction(ball), digits)
    if not ball.is_finite():
        return None
    if ball.abs_upper() > 0 and abs(ball.abs_upper().log()) > LARGEST_EXPONENT * math.log(10):
        raise InputError(f"the value is out of range: exponents of ten stop at ±{LARGEST_EXPONENT:,}")
    with ctx.workprec(bits):
        return Enclosure(as_fraction(ball.lower()), as_fraction(ball.upper()), digits)
