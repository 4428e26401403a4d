"""Rounding in a stated direction, so that what is shown of a limit is still a limit.

A float stands for the decimal that it prints as: 0.3 is 3/10, here and in JSON.
"""

import math
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from enum import Enum
from fractions import Fraction


class Rounding(Enum):
    UP = ROUND_CEILING
    DOWN = ROUND_FLOOR
    NEAREST = ROUND_HALF_EVEN


def spelled(value: float) -> Fraction:
    """The decimal that a float prints as: 0.1 is 1/10."""
    return Fraction(repr(float(value)))


def to_figures(value: Fraction | float, figures: int, rounding: Rounding) -> Decimal:
    """A finite number to so many significant figures."""
    exact = Fraction(value) if isinstance(value, Fraction | int) else spelled(value)
    return Context(figures, rounding.value).divide(Decimal(exact.numerator), Decimal(exact.denominator))


def to_float(value: Fraction, rounding: Rounding) -> float:
    """The nearest float on the stated side of an exact number."""
    nearest = float(value)
    if rounding is Rounding.UP and spelled(nearest) < value:
        return math.nextafter(nearest, math.inf)
    if rounding is Rounding.DOWN and spelled(nearest) > value:
        return math.nextafter(nearest, -math.inf)
    return nearest
