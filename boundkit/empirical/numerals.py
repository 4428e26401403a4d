"""Numbers as reports show them. A limit is rounded away from what it limits."""

import math
from decimal import Context, Decimal
from fractions import Fraction

from boundkit.rounding import Rounding, in_figures, spelled, to_figures

_DIGITS = 400  # more than any float has before its point


def fixed(value: Fraction | float, decimals: int, rounding: Rounding) -> str:
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    digits = to_figures(value, _DIGITS, rounding)
    return f"{digits.quantize(Decimal(10) ** -decimals, rounding.value, Context(_DIGITS)):,f}"


def percent(rate: float, rounding: Rounding = Rounding.NEAREST) -> str:
    """Three figures, and never a rounded 0% for what is not 0."""
    if not math.isfinite(rate):
        return str(rate)
    value = 100 * spelled(rate)
    if 0 < value < 0.01:
        return f"{in_figures(value, 1, rounding)}%"
    short = to_figures(value, 3, rounding)
    return f"{fixed(value, 0 if short == 0 or short >= 100 else 2 if short < 10 else 1, rounding)}%"


def at_most(rate: float) -> str:
    return percent(rate, Rounding.UP)


def between(low: float, high: float) -> str:
    """Rounded outwards."""
    return " to ".join(dict.fromkeys([percent(low, Rounding.DOWN), at_most(high)]))


def in_full(share: float) -> str:
    """A setting, such as a confidence level, with all its digits."""
    return f"{Decimal(repr(share)).scaleb(2):f}%"
