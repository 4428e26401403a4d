"""Numbers as tables spell them: decimal points or commas, grouped thousands, percent and currency signs."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

from boundkit.arguments import is_blank

_OTHER_MARK = {".": ",", ",": "."}
_NUMBERED = re.compile(r"[VX]?([0-9]{1,9})")  # R calls its columns V1, V2 or X1, X2


def _numeral(decimal_mark: str) -> re.Pattern[str]:
    mark, group = re.escape(decimal_mark), f"[{_OTHER_MARK[decimal_mark]} '’\xa0\u202f]"
    return re.compile(
        rf"(?P<sign>[-+−]?)[$€£]?\s?(?={mark}?[0-9])"
        rf"(?P<whole>[1-9][0-9]{{0,2}}(?:{group}[0-9]{{3}}){{1,30}}|[0-9]{{0,400}})"
        rf"(?:{mark}(?P<part>[0-9]{{0,400}}))?(?:[eE](?P<power>[-+]?[0-9]{{1,3}}))?\s?(?P<unit>[%$€£]?)"
    )


_NUMERALS = {mark: _numeral(mark) for mark in _OTHER_MARK}


def is_word(cell: str) -> bool:
    """Whether the cell is neither a number, nor a quotient, nor a blank."""
    return not is_blank(cell) and not all(map(is_numeral, cell.split("/", 1)))


def is_numbering(cells: Sequence[str]) -> bool:
    """Whether the cells count from 0 or from 1, as programs name rows and columns that have no names."""
    numbers = [int(found[1]) if (found := _NUMBERED.fullmatch(cell)) else None for cell in cells]
    return any(numbers == list(range(first, first + len(cells))) for first in (0, 1))


def rises(numerals: Sequence[str]) -> bool:
    """Whether each number is above the one before, as with years and wavelengths."""
    return all(low < high for low, high in pairwise(with_either_mark(cell) or 0 for cell in numerals))


def is_numeral(cell: str) -> bool:
    """Whether the cell is a number with either decimal mark."""
    return any(numeral.fullmatch(cell.strip()) for numeral in _NUMERALS.values())


def _digits_and_power(cell: str, decimal_mark: str) -> tuple[int, int] | None:
    found = _NUMERALS[decimal_mark].fullmatch(cell.strip())
    if found is None:
        return None
    sign, whole, part, power, unit = found.groups("")
    digits = int((whole if whole.isdigit() else "".join(filter(str.isdigit, whole))) + part)
    return -digits if sign in ("-", "−") else digits, int(power or 0) - len(part) - 2 * (unit == "%")


def float_number(cell: str, decimal_mark: str) -> float | None:
    """The float nearest to the cell's number, or None if it holds no number."""
    number = _digits_and_power(cell, decimal_mark)
    return None if number is None else float("{}e{}".format(*number))


def exact_number(cell: str, decimal_mark: str) -> Fraction | None:
    """The rational that the cell spells, as a decimal or as a quotient such as 1/10."""
    top, slash, bottom = cell.partition("/")
    above, below = (
        _digits_and_power(top, decimal_mark),
        _digits_and_power(bottom, decimal_mark) if slash else (1, 0),
    )
    if above is None or below is None or below[0] == 0:
        return None
    power = above[1] - below[1]
    return Fraction(above[0] * 10 ** max(power, 0), below[0] * 10 ** max(-power, 0))


def with_either_mark(cell: str) -> Fraction | None:
    """The cell's number, where a comma can only be a decimal mark."""
    return exact_number(cell.replace(",", "."), ".")


def evident_decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark that most of the cells which can be read in one way only call for."""
    lead_of_points = 0
    for cell in cells:
        with_point, with_comma = (_NUMERALS[mark].fullmatch(cell.strip()) is not None for mark in ".,")
        lead_of_points += with_point - with_comma
    return None if lead_of_points == 0 else "." if lead_of_points > 0 else ","
