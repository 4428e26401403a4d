"""A limit as a float and as text, on its own side of the exact value. No sympy is imported."""

import math
import sys
from fractions import Fraction

from boundkit.rounding import Rounding, spelled, to_figures, to_float

FLOAT_FIGURES = 15  # a decimal of so many survives being a float
_LARGEST = spelled(sys.float_info.max)


def limit_as_float(value: Fraction, rounding: Rounding) -> float:
    """A float that prints as the value, or else is on the stated side of it both in print and in binary."""
    towards = {Rounding.UP: math.inf, Rounding.DOWN: -math.inf}.get(rounding)
    if abs(value) > _LARGEST:
        beyond = math.inf if value > 0 else -math.inf
        return beyond if towards in (None, beyond) else math.copysign(sys.float_info.max, beyond)
    found = to_float(value, rounding)
    if towards is None or spelled(found) == value or found == value or (found > value) == (towards > 0):
        return found
    return math.nextafter(found, towards)


def limit_in_figures(value: Fraction | float, figures: int, rounding: Rounding) -> str:
    rounded = to_figures(value, min(figures, FLOAT_FIGURES), rounding)
    in_range = not rounded or abs(rounded.adjusted()) < sys.float_info.max_10_exp
    return f"{float(rounded):.{min(figures, FLOAT_FIGURES)}g}" if in_range else f"{rounded:g}"
