"""Rounding in a stated direction, so that what is shown of a limit is still a limit.

A float stands for the decimal that it prints as: 0.3 is 3/10, here and in JSON.
"""

import math
import sys
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from enum import Enum
from fractions import Fraction

FLOAT_FIGURES = 15  # a decimal of so many survives being a float
_LARGEST = Fraction(repr(sys.float_info.max))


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


def in_figures(value: Fraction | float, figures: int, rounding: Rounding) -> str:
    rounded = to_figures(value, min(figures, FLOAT_FIGURES), rounding)
    in_range = not rounded or abs(rounded.adjusted()) < sys.float_info.max_10_exp
    return f"{float(rounded):.{min(figures, FLOAT_FIGURES)}g}" if in_range else f"{rounded:g}"


def to_float(value: Fraction, rounding: Rounding) -> float:
    """A float that prints as the value, or else is on the stated side of it both in print and in binary."""
    towards = {Rounding.UP: math.inf, Rounding.DOWN: -math.inf}.get(rounding)
    if abs(value) > _LARGEST:
        beyond = math.inf if value > 0 else -math.inf
        return beyond if towards in (None, beyond) else math.copysign(sys.float_info.max, beyond)
    printed = spelled(nearest := float(value))
    if towards is None or printed == value:
        return nearest
    is_safe = (
        min(printed, Fraction(nearest)) >= value if towards > 0 else max(printed, Fraction(nearest)) <= value
    )
    return nearest if is_safe else math.nextafter(nearest, towards)
