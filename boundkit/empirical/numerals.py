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


def closely(rate: float, rounding: Rounding = Rounding.UP) -> str:
    """As `percent`, with three figures below 1% too: a limit of 0.0301% is not worth stating as 0.04%."""
    if not 0 < rate < 0.01:
        return percent(rate, rounding)
    return f"{to_figures(100 * spelled(rate), 3, rounding):f}%"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def between(low: float, high: float) -> str:
    """Rounded outwards."""
    return " to ".join(dict.fromkeys([percent(low, Rounding.DOWN), at_most(high)]))


def in_full(share: float) -> str:
    """A setting, such as a confidence level, with all its digits."""
    return f"{Decimal(repr(share)).scaleb(2):f}%"
