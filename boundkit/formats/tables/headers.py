"""Where a data table starts, and whether its first row names the columns or holds data."""

from collections import Counter
from collections.abc import Collection
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.formats.tables.numerals import (
    float_number,
    is_blank,
    is_missing,
    is_numbering,
    is_numeral,
    is_word,
)
from boundkit.formats.tables.sheets import JOINT, Row, Sheet, is_comment

LABEL_NAMES = ("label", "labels", "class", "target")
ENDS = {"first": 0, "last": -1}
_MOST_TITLE_ROWS = 30
_SAMPLE_ROWS = (12, 400)
_SAMPLE_CELLS = 20_000
# At each end of the table: enough to tell a header from data.
_OUTER_COLUMNS = 30
_OUTER_LINES = 10_000


class _Evidence(NamedTuple):
    """What a row holds, set against the columns below it."""

    numbers: int  # above numbers
    words: int  # above numbers
    known: int  # words that stand again in their column
    new: int  # other cells above categories
    named: bool  # whether it holds a name that was asked for, or a usual name for the classes


class Outline:
    """A table's shape, as its first rows show it. `asked` are the names of columns that the caller gave."""

    def __init__(self, sheet: Sheet, asked: Collection[str]) -> None:
        self.sheet = sheet
        self.asked = {name.casefold() for name in asked if is_word(name) and name not in ENDS}
        self.by_position = len(self.asked) < len(asked)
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
            place: [cell for row in self.typical if not is_blank(cell := _cell(row, place))]
            for place in range(self.used)
            if not _OUTER_COLUMNS <= place < self.used - _OUTER_COLUMNS
        }
        self.numeric = {
            place for place, cells in self.columns.items() if 2 * sum(map(is_numeral, cells)) > len(cells)
        }

    def top(self) -> tuple[Row, bool]:
        """The table's first row, and whether it is a header. Only titles and comments stand above it."""
        leading: list[tuple[Row, _Evidence]] = []
        comments = []
        for row in self.sample:
            if not row.cells[1:] and self.is_comment(row):
                continue
            seen, plain = self._evidence(row), self.sheet.uncommented(row)
            if plain != row and (self.is_comment(row) or not self._like_data(row, seen)):
                comments.append(plain)
                continue
            leading.append((row, seen))
            if self._plainly_data(row, seen) or len(leading) > _MOST_TITLE_ROWS:
                break
        candidates = [
            (row, seen)
            for row, seen in leading
            if row.cells[1:]
            and (seen.named or (len(row.cells) >= self.used - 1 and not self._plainly_data(row, seen)))
        ]
        if candidates:
            best, seen = max(candidates, key=lambda found: self._merit(*found))
            if not self.numeric and not seen.named and len(candidates) > 1:
                raise self._unclear(candidates[1][0])
            if seen.numbers > seen.words and any(
                len(row.filled) == self.used and row.line < best.line for row, _ in candidates
            ):
                raise self._unclear(best)
            if header := self._as_header(best):
                return header, True
        data = (
            row
            for row, seen in leading
            if (seen.numbers and row.filled[1:]) or seen.known or (row, seen) in candidates
        )
        if (first := next(data, None)) is None:
            raise self.sheet.fault(f"found no header and no row of data in its first {_MOST_TITLE_ROWS} rows")
        # np.savetxt writes its header as a comment.
        written = [row for row in comments if row.line < first.line][-1:]
        if written and len(written[0].cells) == self.used and not self._evidence(written[0]).known:
            return written[0], True
        header = self._as_header(first)
        # With no header to mark the start, a line with a number in it may be a row with other separators.
        for row, _ in leading:
            if not header and row.line < first.line and any(map(str.isdigit, "".join(row.cells))):
                return row, False
        return header or first, header is not None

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
            if row.cells[1:] and not any(is_word(_cell(row, place)) for place in self.numeric - {0})
        }

    def _like_data(self, row: Row, seen: _Evidence) -> bool:
        """Whether a row that starts with "# " holds data, not names or a remark."""
        names = seen.named or seen.words > 1 or is_numbering(self.sheet.uncommented(row).cells)
        return not names and bool(seen.numbers or (seen.known and not seen.words))

    def _evidence(self, row: Row) -> _Evidence:
        numbers = words = known = new = 0
        # A header may be repeated where files were joined, but not as often as this.
        common = sum(other.cells == row.cells for other in self.typical) > max(1, len(self.typical) // 6)
        for place, below in self.columns.items():
            cell = _cell(row, place)
            if (is_numeral(cell) or (cell and is_missing(cell))) and (place in self.numeric or not below):
                numbers += 1
            elif is_missing(cell) or (is_blank(cell) and place in self.numeric):
                continue
            elif common or self.recurs(row, place):
                known += 1
            elif place in self.numeric:
                words += 1
            else:
                new += len(set(below)) < len(below)
        # Beside numbers, in a table that is taken to have no names, "target" may well be a class.
        usual = () if numbers and not words and self.by_position and not _counts(row) else LABEL_NAMES
        named = any(
            (cell.casefold() in self.asked and bool(words or new or not known))
            or (cell.casefold() in usual and (place >= self.used or not self.recurs(row, place)))
            for place, cell in enumerate(row.cells)
        )
        return _Evidence(numbers, words, known, new, named)

    def _plainly_data(self, row: Row, seen: _Evidence) -> bool:
        full = len(row.filled) >= self.used
        return len(row.filled) > 1 and (
            (seen.known > 0 and not seen.words) or (seen.numbers > seen.words and (full or seen.numbers > 1))
        )

    def _merit(self, row: Row, seen: _Evidence) -> tuple[bool, bool, bool, int, int]:
        fits = self.used - 1 <= len(row.cells) <= self.width
        return seen.words > 1 or not seen.known, fits, seen.named, len(row.filled) + seen.words, row.line

    def _as_header(self, row: Row) -> Row | None:
        if len(row.cells) + 1 == self.used and self.sheet.width(row) < self.width and row.cells[0]:
            return self._above_row_names(row)
        return row if self._heads(row) else None

    def _above_row_names(self, row: Row) -> Row | None:
        """R writes no header cell above its row names."""
        header, seen = Row(row.line, ["", *row.cells]), self._evidence(row)
        if not seen.named and (seen.known > seen.words or (seen.numbers and not is_numbering(row.cells))):
            return None
        names = [other.cells[0] for other in self.sample if other.line > row.line and other.cells[1:]]
        if len(set(names)) < len(names) or any("." in name for name in names):
            raise self.sheet.fault(
                f"the header in line {row.line} has {len(row.cells)} names, but the rows have one more cell"
            )
        return header

    def _heads(self, row: Row) -> bool:
        """Whether the row is a header. If it could be data as well, the table is refused."""
        numbers, words, known, new, named = self._evidence(row)
        strangers, counts = words + new, _counts(row)
        if named or words > max(1, numbers + known):
            return True
        if not numbers:
            plainly_header = strangers > 3 * known and (words > 0 or not self.numeric)
            plainly_data = known >= max(1, 3 * new) and not words
        elif is_numbering(row.filled) and counts:  # as pandas names columns
            indexed = not row.cells[0] and is_numbering([other.cells[0] for other in self.sample[1:12]])
            unlike = strangers > 0 or self._out_of_place(row)
            plainly_header = indexed or (counts > 2 and unlike)
            plainly_data = counts == 2 and not unlike
        elif not strangers and (known or not any(map(is_word, row.cells))):
            return False
        else:
            # Years and wavelengths run one way, and are unlike the numbers under them.
            unlike = self._out_of_place(row)
            plainly_header = (
                counts > 4 or (_runs_one_way(row) and unlike) or (counts > 1 and (unlike or strangers > 1))
            )
            plainly_header = plainly_header and known < max(1, strangers)
            suspect = (
                unlike or any(cell.casefold() in LABEL_NAMES for cell in row.cells) or numbers < 2 + words
            )
            plainly_data = not counts and (known >= max(1, strangers) or (strangers < 2 and not suspect))
        if not plainly_header and not plainly_data:
            raise self._unclear(row)
        return plainly_header

    def _out_of_place(self, row: Row) -> bool:
        """Whether most of the row's numbers are far from those below, or whole where none below is."""
        verdicts = []
        for place in self.numeric:
            cell, below = _cell(row, place), list(filter(is_numeral, self.columns[place]))
            if is_numeral(cell):
                low, high = min(map(_value, below)), max(map(_value, below))
                far = low < high and not 2 * low - high <= _value(cell) <= 2 * high - low
                verdicts.append(
                    far or (cell.isdigit() and not any(other.lstrip("-").isdigit() for other in below))
                )
        return 2 * sum(verdicts) > len(verdicts)

    def _unclear(self, row: Row) -> InputError:
        return self.sheet.fault(
            f"line {row.line} could be a header or a row of data. If it is the header, give the classes' "
            "column a word for a name, and pass that to --label; if it is data, add a header above it"
        )


def _counts(row: Row) -> int:
    """How many numbers the row has if they count up in equal steps, as 1, 2 or 400, 410, 420 do; else 0."""
    numerals = list(filter(is_numeral, row.cells[:_OUTER_COLUMNS]))
    steps = (
        {int(second) - int(first) for first, second in pairwise(numerals)}
        if all(map(str.isdecimal, numerals))
        else set()
    )
    return len(numerals) if steps == {1} or (len(steps) == 1 and min(steps) > 0 and len(numerals) > 2) else 0


def _runs_one_way(row: Row) -> bool:
    values = [_value(cell) for cell in row.cells if is_numeral(cell)]
    return len(values) > 2 and values in (sorted(set(values)), sorted(set(values), reverse=True))


def _cell(row: Row, place: int) -> str:
    return row.cells[place] if place < len(row.cells) else ""


def _value(numeral: str) -> float:
    return float_number(numeral, ".") or float_number(numeral, ",") or 0.0


def _sample(sheet: Sheet) -> list[Row]:
    fewest, most = _SAMPLE_ROWS
    rows, cells, full = [], 0, 0
    for row in sheet.rows():
        rows.append(row)
        cells, full = cells + len(row.cells), full + (len(row.cells) > 1)
        if full >= most or (cells > _SAMPLE_CELLS and full >= fewest):
            break
    return rows
