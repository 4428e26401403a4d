"""Which column of a table holds the classes, and whether its cells can be classes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from boundkit.arguments import is_blank, is_missing, listed
from boundkit.formats.tables.columns import Column, Table
from boundkit.formats.tables.contents import composed
from boundkit.formats.tables.layout import LABEL_NAMES
from boundkit.formats.tables.numerals import is_numeral, with_either_mark

_MOST_DECIMAL_LABELS = 20
_MOST_NUMBERED_CLASSES = 30  # a column with more different integers is more likely a count or an age
_CLASS_NAME = re.compile(
    r"(?i)(.*[\W_])?(label|class|target|outcome|result|diagnosis|species|digit|letter|quality)"
)
_LONGEST_LABEL = 1_000
_SAVETXT_NUMBER = re.compile(r"-?[0-9]\.[0-9]{18}e[-+][0-9]{2}")


def default_label(table: Table, columns: Sequence[Column]) -> Column:
    """The column with a usual name for the classes, or else the last if no other could be meant."""
    fault = table.columns[0].source.fault
    if not table.headed:
        raise fault(
            f"{columns[0].where(0)} holds data, not column names, so give the position of the classes: "
            f"--label first, --label last, or a number from 1 to {table.columns[-1].place + 1}"
        )
    usual = [column for column in columns if column.name.casefold() in LABEL_NAMES]
    usual = [column for column in usual if column.name.casefold() == "label"] or usual
    if len(usual) == 1:
        return usual[0]
    *others, last = [column for column in columns if column.name] or columns
    candidates = usual or [*_rivals(others, last), last]
    if len(candidates) == 1:
        return last
    titles = [repr(column.name) for column in candidates]
    could = " or ".join(titles) if len(titles) < 3 else f"any of {listed(titles, 8)}"
    raise fault(f"the labels could be in {could}; name one column with --label")


def _rivals(others: list[Column], last: Column) -> list[Column]:
    """The columns that could be the classes as plainly as the last."""
    has_x = any(column.name.casefold() == "x" for column in others)  # then y is a coordinate

    def says_class(column: Column) -> bool:
        return _CLASS_NAME.fullmatch(column.name) is not None or (column.name in ("y", "Y") and not has_x)

    named = [column for column in others if says_class(column) and _could_be_classes(column)]
    if named or says_class(last):
        return named
    stems = Counter(map(_stem, [*others, last]))  # a series of names, such as x1, x2, marks features
    first, *after = others[1:] if others[1:] and _is_identifier(others[0]) else [*others, last]
    last_words, before_series = _has_words(last), any(stems[_stem(column)] > 1 for column in after[:1])

    def is_rival(column: Column) -> bool:
        is_as_plain = _has_words(column) or not last_words  # numbers are no match for words
        if stems[_stem(last)] > 1:
            return is_as_plain
        if column is first and stems[_stem(column)] == 1:
            return is_as_plain or before_series
        return _has_words(column) and not last_words and len(last.spellings[0]) > 2

    return [column for column in others if _could_be_classes(column) and is_rival(column)]


def _stem(column: Column) -> str:
    return column.name.rstrip("0123456789")


def _is_identifier(column: Column) -> bool:
    return len(column.spellings[0]) == len(column.values) and not any("." in cell for cell in _cells(column))


def _could_be_classes(column: Column) -> bool:
    """Whether the column holds words that repeat, or a few integers."""
    if column.values.type.num_fields:  # lists or records
        return False
    if len(column.spellings[0]) > max(len(column.values) // 2, 3) or len(cells := _cells(column)) < 2:
        return False
    few = len(cells) <= _MOST_NUMBERED_CLASSES
    return _has_words(column) or (few and not any((with_either_mark(cell) or 0) % 1 for cell in cells))


def _cells(column: Column) -> list[str]:
    return [cell.strip() for cell in column.spellings[0].to_pylist() if not is_missing(cell.strip())]


def _has_words(column: Column) -> bool:
    cells = _cells(column)
    return not any(map(is_numeral, cells)) or not all(is_numeral(cell) or is_blank(cell) for cell in cells)


def read_labels(column: Column, *, may_all_differ: bool = False) -> NDArray[np.str_]:
    spelled, code = column.spellings
    texts = [composed(text) for text in spelled.to_pylist()]
    rows = np.unique(code, return_index=True)[1].tolist()
    among_numbers = not _has_words(column)
    first_spelling: dict[str, tuple[str, int]] = {}
    for text, row in zip(texts, rows, strict=True):
        name = text.strip()
        if is_missing(name) or (among_numbers and is_blank(name)):
            said = f", only {name!r}" if name else ""
            raise column.fault_at(row, f"has no label{said}; give the row its class, or remove it")
        if len(name) > _LONGEST_LABEL:
            raise column.fault_at(
                row, f"has {len(name):,} characters, but the limit for a label is {_LONGEST_LABEL:,}"
            )
        if "\n" in name:
            raise column.fault_at(row, f"is {name!r}, a label of several lines; is a quote out of place?")
        other, other_row = first_spelling.setdefault(name, (text, row))
        if other != text:
            raise column.fault_at(
                row,
                f"is {text!r}, which differs only by surrounding spaces from {other!r} "
                f"in {column.where(other_row)}",
            )
    names = [text.strip() for text in texts]
    if not may_all_differ:
        _refuse_continuous(column, names)
    if all(map(_SAVETXT_NUMBER.fullmatch, names)):
        names = [repr(float(name)).removesuffix(".0") for name in names]
    return np.array(names)[code]


def _refuse_continuous(column: Column, names: list[str]) -> None:
    mostly_different = len(names) > max(2, len(column.values) // 2)
    if all(map(is_numeral, names)):
        fractional = any((with_either_mark(name) or 0) % 1 for name in names[:1000])
        if (mostly_different and (fractional or len(names) > 5)) or (
            fractional and len(names) > _MOST_DECIMAL_LABELS
        ):
            raise column.source.fault(
                f"{column.title} has {len(names):,} different numbers, such as {names[0]}: "
                "a continuous target, not classes. Name the column of classes with --label"
            )
    elif mostly_different and len(names) > _MOST_DECIMAL_LABELS:
        raise column.source.fault(
            f"{column.title} has {len(names):,} different values in {len(column.values):,} rows, "
            "too many to be classes. Name the column of classes with --label"
        )
