"""The shape of a data table in its sheet, and which of the sheet's lines are its rows."""

import re
from collections import Counter
from functools import cached_property
from itertools import compress

import numpy as np

from boundkit.arrays import Integers
from boundkit.errors import InputError
from boundkit.formats.tables.numerals import is_blank, is_numeral, is_word
from boundkit.formats.tables.sheets import JOINT, Row, Sheet, is_comment, is_note

_SAMPLE_ROWS = (12, 400)
_SAMPLE_CELLS = 20_000
# At each end of the table: enough to tell a header from data.
_OUTER_COLUMNS = 30
_OUTER_LINES = 10_000
_MAY_BE_NO_ROW = re.compile(r"[\0\s]*+(?:[^\0]*+[\0\s]*+$|\w++:)")  # one cell at most, or the start of a note


class Outline:
    """A table's width and the kinds of its columns, as its first rows show them."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.sample = _sample(sheet)
        self._outer_records = sheet.records[:_OUTER_LINES] + sheet.records[_OUTER_LINES:][-_OUTER_LINES:]
        rows = [row for row in self.sample if len(row.filled) > 1]
        rows = [row for row in rows if not sheet.is_aside(row)] or rows
        if not rows:
            raise sheet.fault("expected rows with at least one feature and a label")
        later = rows[len(rows) // 2 :]
        self.width = Counter(map(sheet.width, later)).most_common(1)[0][0]
        self.typical = [row for row in later if sheet.width(row) == self.width]
        self.used = max(len(row.cells) for row in self.typical)  # the rest may be an empty margin
        self.columns = {
            place: [cell for row in self.typical if not is_blank(cell := row.at(place))]
            for place in range(self.used)
            if not _OUTER_COLUMNS <= place < self.used - _OUTER_COLUMNS
        }
        self.numeric = {
            place for place, cells in self.columns.items() if 2 * sum(map(is_numeral, cells)) > len(cells)
        }

    def recurs(self, row: Row, place: int) -> bool:
        """Whether the cell stands in the same column of another row of the table."""
        cell, own = row.cells[place], self.sheet.records[row.line - 1]
        # A word that belongs among numbers, as in 2, 4, more, is common enough to show in the sample.
        records = self.sheet.records[: self.sample[-1].line] if place in self.numeric else self._outer_records
        return any(
            record.count(JOINT) + 1 >= self.used and record.split(JOINT)[place].strip() == cell
            for record in records
            if cell in record and record != own
        )

    def is_comment(self, row: Row) -> bool:
        """Whether the row is a comment, and neither a row of a class called #1 nor one that is cut short."""
        if not row.cells[1:]:
            return is_comment(row.cells[0]) and row.cells[0] not in self._first_cells
        words = self.sheet.uncommented(row).cells
        return (
            words != row.cells
            and self.sheet.width(row) != self.width
            and row.cells[0] not in self._first_cells
            and 2 * sum(map(is_numeral, words)) <= len(words)
        )

    @cached_property
    def _first_cells(self) -> set[str]:
        """The cells with a # that start rows of data."""
        marked = (record for record in self.sheet.records if record.lstrip().startswith("#"))
        rows = (Row.of(0, record) for record in marked if record.count(JOINT) + 1 == self.width)
        return {
            row.cells[0]
            for row in rows
            if row.cells[1:] and not any(is_word(row.at(place)) for place in self.numeric - {0})
        }


def _sample(sheet: Sheet) -> list[Row]:
    fewest, most = _SAMPLE_ROWS
    rows, cells, full = [], 0, 0
    for row in sheet.rows():
        rows.append(row)
        cells, full = cells + len(row.cells), full + (len(row.cells) > 1)
        if full >= most or (cells > _SAMPLE_CELLS and full >= fewest):
            break
    return rows


def data_rows(outline: Outline, top: Row, headed: bool) -> tuple[Integers, list[str]]:
    """The line and the record of every row of data, all with the same number of cells."""
    sheet, width = outline.sheet, outline.width
    used = len(top.cells) if headed else outline.used

    def misfit(row: Row) -> InputError:
        cells = len(row.cells) if len(row.cells) > used or sheet.width(row) == width else sheet.width(row)
        usual = f"the header in line {top.line} has {used} names" if headed else f"most rows have {used}"
        return sheet.fault(f"line {row.line} has {cells} cell{'s' * (cells != 1)}, but {usual}")

    if used > width:
        raise misfit(outline.typical[0])
    start = top.line + headed
    records, remarks = sheet.records[start - 1 :], []
    is_data = np.ones(len(records), dtype=bool)
    for place, record in enumerate(records):
        regular = record.count(JOINT) + 1 == width
        if regular and not _MAY_BE_NO_ROW.match(record):
            continue
        row = Row.of(start + place, record)
        if not row.cells or outline.is_comment(row):
            is_data[place] = False
        elif _is_remark(outline, row, regular):
            is_data[place] = False
            remarks.append(row)
        elif regular or len(row.cells) == used:
            records[place] = JOINT.join([*record.split(JOINT), *[""] * width][:width])
        else:
            raise misfit(row)
    lines, records = start + np.flatnonzero(is_data), list(compress(records, is_data.tolist()))
    if not records:
        raise sheet.fault("it has a header but no rows")
    if remarks and remarks[0].line < lines[-1]:
        raise misfit(remarks[0])
    for row in remarks[:3]:
        if len(row.cells) <= width and outline.recurs(row, row.cells.index(row.filled[0])):
            raise misfit(row)
    if headed and (header := sheet.records[top.line - 1]) in records:
        raise sheet.fault(
            f"line {lines[records.index(header)]} repeats the header in line {top.line}; remove it"
        )
    return lines, records


def _is_remark(outline: Outline, row: Row, regular: bool) -> bool:
    """Whether the row could be a sentence or a note under the table, and not a row with other separators."""
    first, *others = row.filled
    if others and regular and is_note(first):
        if len(row.filled) < outline.used and all(map(is_word, others)):
            return True
        if not outline.recurs(row, row.cells.index(first)):
            raise outline.sheet.fault(
                f"line {row.line} could be a note or a row of data; remove or reword it"
            )
        return False
    if others or is_note(first):
        return is_note(first)
    pieces = re.split(r"[\s;,|]+", first)
    known = any(
        piece in outline.columns.get(place, ()) for place, piece in enumerate(pieces) if is_word(piece)
    )
    return (
        " " in first
        and 2 * sum(map(is_numeral, pieces)) <= len(pieces)
        and not (known and len(pieces) == outline.used)
    )
