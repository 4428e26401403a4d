"""A file as rows of text cells. Its separator and its quotes are dealt with here, once."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from boundkit.arguments import is_missing, listed
from boundkit.errors import InputError
from boundkit.formats.tables.contents import ARRAYS, PARQUET, SVMLIGHT, WORKBOOKS, Contents, composed
from boundkit.formats.tables.numerals import evident_decimal_mark, is_numeral
lazy from boundkit.formats.tables.workbooks import workbook_rows

_JOINT = "\0"  # no text holds it
_SEPARATORS = "\t;|,"  # of equally good ones the first is taken, since commas also stand inside cells
_SAMPLE_LINES, _FEWEST_SAMPLE_LINES, _SAMPLE_CELLS = 400, 12, 20_000
_SAMPLE_CHARACTERS = 2_000  # of a line
_QUOTED = re.compile(r'"[^"]*"')
_TOTAL = re.compile(r"((grand|row|column) )?(totals?|sum|mean|average|avg):?", re.IGNORECASE)
_NOTE = re.compile(r"(sources?|notes?):( |$)", re.IGNORECASE)


class Row(NamedTuple):
    line: int  # where the row ends in the file, counted from 1
    cells: list[str]  # stripped, without the empty ones at the end

    def at(self, place: int) -> str:
        return self.cells[place] if place < len(self.cells) else ""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True)
class Sheet:
    source: Contents
    records: list[str]  # one for each line, without quotes
    separator: str = ","
    joint: str = _JOINT  # between the cells of a record, and in none of them

    @classmethod
    def of(cls, source: Contents) -> Sheet:
        if source.ending in (*PARQUET, *SVMLIGHT):
            raise source.fault(
                f"{source.ending} is read for data tables only; save errors and codes as CSV or .npy"
            )
        if source.ending in (*WORKBOOKS, *ARRAYS):
            sheet = cls(source, [_JOINT.join(row) for row in _stored_rows(source)])
        else:
            sheet = cls._of_text(source, source.text())
        if next(sheet.rows(), None) is None:
            raise InputError(f"{source.name} is empty")
        return sheet

    @classmethod
    def _of_text(cls, source: Contents, text: str) -> Sheet:
        if declared := re.match(r'"?sep=(.)"?\n', text):
            separator, text = declared[1], text[declared.end() - 1 :]
        else:
            separator = _separator(text)
        if not _quotes_are_idle(text, separator):
            return cls(source, _parsed(source, text, separator), separator)
        if separator != " ":
            return cls(source, text.replace('"', "").split("\n"), separator, separator)
        while "  " in text:
            text = text.replace("  ", " ")
        return cls(source, [line.strip(" ").replace('"', "") for line in text.split("\n")], " ", " ")

    def rows(self) -> Iterator[Row]:
        """The rows that hold something."""
        return (row for row in map(self.row, range(1, len(self.records) + 1)) if row.cells)

    def row(self, line: int) -> Row:
        cells = list(map(str.strip, self.records[line - 1].split(self.joint)))
        while cells and not cells[-1]:
            cells.pop()
        return Row(line, cells)

    def width(self, row: Row) -> int:
        """How many cells the row has, with the empty ones at its end."""
        return self.records[row.line - 1].count(self.joint) + 1

    def sample(self) -> list[Row]:
        """The first rows: enough to show how a table is laid out."""
        rows, cells, split = [], 0, 0
        for row in self.rows():
            rows.append(row)
            cells, split = cells + len(row.cells), split + (len(row.cells) > 1)
            if split >= _SAMPLE_LINES or (cells > _SAMPLE_CELLS and split >= _FEWEST_SAMPLE_LINES):
                break
        return rows

    def uncommented(self, row: Row) -> Row:
        """The row without the "# " that np.savetxt puts before a header."""
        if row.cells[0] == "#" and self.separator == " " and row.cells[1:]:
            return Row(row.line, row.cells[1:])
        return Row(row.line, [row.cells[0].removeprefix("# ").lstrip(), *row.cells[1:]])

    def is_aside(self, row: Row) -> bool:
        """Whether the row starts as a comment or a note does."""
        return is_note(row.cells[0]) or self.uncommented(row) != row

    def decimal_mark(self, cells: Sequence[str]) -> str:
        """The one decimal mark of these cells, of which some, like 1,250, may be numbers with either."""
        if not any("," in cell for cell in cells) and self.separator != ";":
            return "."
        distinct = dict.fromkeys(cells)
        if mark := evident_decimal_mark(distinct):
            return mark
        doubtful = next((cell for cell in distinct if "," in cell and is_numeral(cell)), None)
        if doubtful is not None and self.separator != ";":
            raise self.fault(
                f"the comma in {doubtful!r} may mark decimals or thousands; write decimals with a point"
            )
        return "." if doubtful is None else ","

    def fault(self, what: str) -> InputError:
        return self.source.fault(what)


def _stored_rows(source: Contents) -> list[list[str]]:
    if source.ending in WORKBOOKS:
        return workbook_rows(source)
    arrays = source.arrays()
    if len(arrays) != 1:
        raise source.fault(f"expected one array, but it holds {listed(list(arrays) or ['none'])}")
    [array] = arrays.values()
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufU":
        raise source.fault(
            f"expected rows of real numbers, but it holds {array.dtype} in shape {array.shape}"
        )
    # With their decimal points, no numbers can pass for names.
    spelled = (array.astype(float) if array.dtype.kind in "biu" else array).astype(str)
    rows: list[list[str]] = np.atleast_2d(spelled).tolist()
    return rows


def _separator(text: str) -> str:
    head = islice(filter(str.strip, (found[0] for found in re.finditer(".+", text))), _SAMPLE_LINES)
    lines = [line[:_SAMPLE_CHARACTERS].strip(" ") for line in _QUOTED.sub("q", "\n".join(head)).split("\n")]
    lines = [line for line in lines if not is_note(line)]
    later = lines[len(lines) // 2 :]

    def fit(separator: str) -> tuple[bool, int, int]:
        split = [line.split(separator) for line in lines if separator in line]
        splits_most = 2 * sum(separator in line for line in later) >= max(1, len(later))
        return splits_most, sum(is_numeral(cell) for row in split[-20:] for cell in row), len(split)

    fits = {separator: fit(separator) for separator in (*_SEPARATORS, " ")}
    best = max(_SEPARATORS, key=fits.__getitem__)
    # Spaces may only split the remarks.
    return " " if not fits[best][0] and fits[" "][0] and fits[" "][1] >= fits[best][1] else best


def _parsed(source: Contents, text: str, separator: str) -> list[str]:
    """A record for each line. One that a quoted cell spreads over several lines stands at the last."""
    # Spaces after a closing quote or at the end of a line are not part of any cell.
    padding = r"(?<! ) +$" if separator == " " else rf'(?<=[^"]") +(?={re.escape(separator)}|$)'
    lines = io.StringIO(re.sub(padding, "", text, flags=re.MULTILINE)).readlines()
    spaced = separator == " " or f'{separator} "' in text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    records: list[str] = []
    try:
        for cells in reader:
            if spanned := reader.line_num - len(records) - 1:
                ends = lines[len(records)], lines[reader.line_num - 1]
                if min(line.count(separator) for line in ends) >= max(1, len(cells) - 1):
                    raise csv.Error(f"it takes in the rows down to line {reader.line_num}")
                records += [""] * spanned
            records.append(_JOINT.join(cells))
    except csv.Error as error:
        raise source.fault(
            f"line {len(records) + 1} has a quote that does not enclose one cell ({error}). "
            'Put a cell with a quote in quotes, and double its own: " is written """"'
        ) from error
    return records


def _quotes_are_idle(text: str, separator: str) -> bool:
    """Whether every quote just encloses a cell that needs none, so that there is nothing to parse."""
    if '"' not in text:
        return True
    # The last line's end also stands before the first cell, at place -1.
    data = np.frombuffer((text if text.endswith("\n") else text + "\n").encode(), dtype=np.uint8)
    quotes = np.flatnonzero(data == ord('"'))
    if len(quotes) % 2 or not separator.isascii():
        return False
    is_border = data == ord(separator)
    is_border |= data == ord("\n")
    enclosing = is_border[quotes[::2] - 1].all() and is_border[quotes[1::2] + 1].all()
    return bool(enclosing and not np.logical_or.reduceat(is_border, quotes)[::2].any())


def names_a_total(cell: str) -> bool:
    return _TOTAL.fullmatch(cell.strip()) is not None


def is_comment(cell: str) -> bool:
    return cell.startswith("#") and not is_missing(cell)


def is_note(cell: str) -> bool:
    """Whether the cell opens a remark under a table, which may well have separators in it."""
    return _NOTE.match(cell) is not None


def find_name(name: str, names: Sequence[str]) -> int | None:
    """The place of `name`; failing that, of the only name that differs from it just in letter case."""
    name = composed(name)
    if name in names:
        return names.index(name)
    alike = [place for place, other in enumerate(names) if other.casefold() == name.casefold()]
    return alike[0] if len(alike) == 1 else None
