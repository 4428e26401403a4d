"""Which line of a sheet is the header of its data table, and which are the rows."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import batched

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from boundkit.arguments import is_blank, is_missing
from boundkit.arrays import Integers
from boundkit.errors import InputError
from boundkit.formats.tables.numerals import is_numbering, is_numeral, is_word, rises
from boundkit.formats.tables.sheets import Row, Sheet, is_comment, is_note

LABEL_NAMES = ("label", "labels", "class", "target")
ENDS = {"first": 0, "last": -1}
_MOST_TITLE_ROWS = 30
_OUTER_COLUMNS = 30  # at each end of the table: enough to tell a header from data
_OUTER_LINES = 10_000
_BLOCK_CELLS = 50_000


def block_width(rows: int) -> int:
    """How many columns to hand to Arrow at once. A call costs as much as a thousand cells do."""
    return max(1, _BLOCK_CELLS // rows)


def _by_column(cells: pa.Array, starts: Integers, width: int) -> Iterator[pa.Array]:
    """`starts` has the place of each row's first cell."""
    rows = len(starts)
    for places in batched(range(width), block_width(rows), strict=False):
        block = cells.take(np.add.outer(places, starts).ravel())
        yield from (block.slice(start, rows) for start in range(0, len(block), rows))


class Layout:
    """`asked` are the columns that the caller gave, by name or position."""

    def __init__(self, sheet: Sheet, asked: Collection[str]) -> None:
        self.sheet, self.sample = sheet, sheet.sample()
        self.names = {name.casefold() for name in asked if is_word(name) and name not in ENDS}
        self.by_position = len(self.names) < len(asked)
        rows = [row for row in self.sample if row.filled[1:]]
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

    def top(self) -> tuple[Row, bool]:
        """The table's first row, and whether it is a header. Only titles and comments stand above it."""
        rows = [row for row in self.sample if not self._is_comment(row)]
        headers: list[Row] = []
        for row in filter(self._spans, rows[: _MOST_TITLE_ROWS + 1]):
            if headers and len(headers[-1].cells) >= self.used and self._numbers(row):
                break  # under a whole header, numbers are data
            heads = self._heads(aligned := self._aligned(row))
            if heads:
                headers.append(self.sheet.uncommented(aligned))
            elif heads is False and len(row.cells) >= self.used:
                break
        if headers:
            return self._best(headers), True
        first = next((row for row in rows if not self._is_remark(row)), self.sample[0])
        above = [self.sheet.uncommented(row) for row in self.sample if row.line < first.line]
        if above and len(above[-1].cells) == self.used and self._heads(above[-1]):  # from np.savetxt
            return above[-1], True
        if self.sheet.width(first) == self.width and self._heads(first) is not False:
            raise self._unclear(first)
        return first, False

    def cells(self, top: Row, headed: bool) -> tuple[Integers, list[pa.Array]]:
        """The line of every row of data, and the cells of every column."""
        sheet, start, end = self.sheet, top.line + headed, len(self.sheet.records)
        used = len(top.cells) if headed else self.used
        while end >= start and self._is_remark(sheet.row(end)):
            end -= 1
        records = sheet.records[start - 1 : end]
        sheet.source.limit_cells(len(records) * used)
        if headed and (header := sheet.records[top.line - 1]) in records:
            line = start + records.index(header)
            raise sheet.fault(f"line {line} repeats the header in line {top.line}; remove it")
        split = pc.split_pattern(pa.array(records, pa.string()), sheet.joint)
        cells, offsets = split.flatten(), split.offsets.to_numpy()
        fits = np.diff(offsets) == max(used, self.width)

        def match(place: int, pattern: str) -> NDArray[np.bool_]:
            return np.asarray(pc.match_substring_regex(cells.take(offsets[:-1] + place * fits), pattern))

        for place in range(used, self.width):  # an empty margin
            fits &= match(place, r"^\s*$")
        is_data = fits & ~match(0, r"^\s*#") & (match(0, r"\S") | match(used - 1, r"\S"))
        usual = f"the header in line {top.line} has {used} names" if headed else f"most rows have {used}"
        for place in np.flatnonzero(~is_data).tolist():  # the few that need a closer look
            row = sheet.row(start + place)
            is_data[place] = bool(row.cells) and not self._is_comment(row)
            if is_data[place] and not fits[place] and len(row.cells) != used:
                count = sheet.width(row) if len(row.cells) < used != sheet.width(row) else len(row.cells)
                raise sheet.fault(f"line {row.line} has {count} cell{'s' * (count != 1)}, but {usual}")
        if not is_data.any():
            raise sheet.fault("it has a header but no rows")
        return start + np.flatnonzero(is_data), list(_by_column(cells, offsets[:-1][is_data], used))

    def _spans(self, row: Row) -> bool:
        return len(row.cells) >= max(2, self.used - 1)

    def _aligned(self, row: Row) -> Row:
        """R writes no header cell above its row names."""
        cornerless = len(row.cells) + 1 == self.used and self.sheet.width(row) < self.width
        return Row(row.line, ["", *row.cells]) if cornerless else row

    def _heads(self, row: Row) -> bool | None:
        """Whether the row is a header or data; None if it could be either."""
        numbers, usual = self._numbers(row), self._has_name(row, LABEL_NAMES)
        words = [place for place in self.columns if place not in numbers and not self._is_gap(row, place)]
        known = sum(self._recurs(row, place) for place in words)
        new = len(words) - known
        if self._has_name(row, self.names) or (usual and not (numbers and self.by_position)):
            return True
        enough = 2 * new > len(self.columns) or (new > 1 and numbers and not (known or self.by_position))
        if enough and (self.numeric.intersection(words) or not (known or numbers)):
            return True
        numerals = list(filter(is_numeral, row.cells))
        if not known and (is_numbering(row.filled) or (new and (rises(numerals) or rises(numerals[::-1])))):
            are_names = (rises(numerals) and not self.by_position) or self._unlike_data(row, numerals)
            return True if are_names and len(numerals) > 2 else None
        return False if not usual and (new <= max(1, known) if numbers else 3 * new <= known) else None

    def _unlike_data(self, row: Row, numerals: list[str]) -> bool:
        """Whether ordered numbers are whole where most columns have none, or too many for chance."""
        places = [place for place in self.columns if is_numeral(row.at(place))]
        whole = sum(any(cell.lstrip("-").isdigit() for cell in self.columns[place]) for place in places)
        return all(map(str.isdigit, numerals)) and (2 * whole < len(places) or len(numerals) > 5)

    def _numbers(self, row: Row) -> list[int]:
        return [place for place in self.numeric if is_numeral(row.at(place))]

    def _best(self, headers: list[Row]) -> Row:
        """Of several possible headers, the one with the classes' name, or else the last with most names."""
        named = [row for row in headers if self._has_name(row, {*self.names, *LABEL_NAMES})]
        if not named and not self.numeric and len(headers[0].filled) == self.used and headers[1:]:
            raise self._unclear(headers[1])
        fitting = [row for row in named or headers if len(row.cells) <= self.width] or headers
        best = max(reversed(fitting), key=lambda row: len(set(row.filled)))
        firsts = [row.cells[0] for row in self.typical]
        are_row_names = len(set(firsts)) == len(firsts) and not any("." in cell for cell in firsts)
        if self.sheet.width(best) < len(best.cells) and not are_row_names:
            raise self.sheet.fault(f"the rows have one more cell than the header in line {best.line}")
        return best

    def _unclear(self, row: Row) -> InputError:
        return self.sheet.fault(
            f"line {row.line} could be a header or a row of data. If it is the header, give the classes' "
            "column a word for a name, and pass that to --label; if it is data, add a header above it"
        )

    def _has_name(self, row: Row, names: Collection[str]) -> bool:
        return any(cell.casefold() in names and not self._recurs(row, n) for n, cell in enumerate(row.cells))

    def _recurs(self, row: Row, place: int) -> bool:
        """Whether the cell stands in the same column of another row of the table."""
        cell, records, joint = row.cells[place], self.sheet.records, self.sheet.joint
        # A header is repeated where files were joined, but not as often as a row of a small table may be.
        copies = sum(other.cells == row.cells for other in self.typical)
        # A word that belongs among numbers, as in 2, 4, more, is common enough to show in the sample.
        near = self.sample[-1].line if place in self.numeric else _OUTER_LINES
        return copies > max(1, len(self.typical) // 6) or any(
            record.count(joint) >= max(place, self.used - 1) and record.split(joint)[place].strip() == cell
            for record in records[:near] + records[-near:]
            if cell in record and record != records[row.line - 1]
        )

    def _is_gap(self, row: Row, place: int) -> bool:
        return (is_blank if place in self.numeric else is_missing)(row.at(place))

    def _is_comment(self, row: Row) -> bool:
        """Whether the row is a comment, and neither a row of a class called #1 nor one that is cut short."""
        if not is_comment(row.cells[0]) or (row.cells[1:] and not self.sheet.is_aside(row)):
            return False
        if any(is_word(row.at(place)) for place in self.numeric - {0}):
            return 2 * sum(map(is_numeral, row.cells)) < len(row.cells)
        return (not row.cells[1:] or self.sheet.width(row) != self.width) and not self._recurs(row, 0)

    def _is_remark(self, row: Row) -> bool:
        """Whether the row is empty, a comment, a note or a sentence, and not a row with other separators."""
        if not row.cells or self._is_comment(row):
            return True
        first, *others = row.filled
        pieces = re.split(r"[\s;,|]+", first)
        values = sum(is_numeral(piece) or piece in self.columns.get(n, ()) for n, piece in enumerate(pieces))
        is_sentence = " " in first and not others and 2 * values <= len(pieces)
        if not (is_sentence or is_note(first)) or self._recurs(row, row.cells.index(first)):
            return False
        could_be_row = len(row.filled) >= self.used or not all(map(is_word, others))
        if could_be_row and self.sheet.width(row) == self.width:
            raise self.sheet.fault(f"line {row.line} could be a note or a row of data; remove or reword it")
        return True
