"""Where a data table starts, and whether its first row names the columns or holds data."""

import re
from collections.abc import Collection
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
from boundkit.formats.tables.outline import Outline
from boundkit.formats.tables.sheets import Row

LABEL_NAMES = ("label", "labels", "class", "target")
ENDS = {"first": 0, "last": -1}
_MOST_TITLE_ROWS = 30


class _Evidence(NamedTuple):
    """What a row holds, set against the columns below it."""

    numbers: int  # above numbers
    words: int  # above numbers
    known: int  # words that stand again in their column
    new: int  # other cells above categories
    named: bool  # whether it holds a name that was asked for, or a usual name for the classes


def find_top(outline: Outline, asked: Collection[str]) -> tuple[Row, bool]:
    """The table's first row, and whether it is a header. Only titles and comments stand above it.

    `asked` are the columns that the caller gave, by name or position.
    """
    return _Search(outline, asked).top()


class _Search:
    def __init__(self, outline: Outline, asked: Collection[str]) -> None:
        self.outline, self.sheet, self.used = outline, outline.sheet, outline.used
        self.asked = {name.casefold() for name in asked if is_word(name) and name not in ENDS}
        self.by_position = len(self.asked) < len(asked)

    def top(self) -> tuple[Row, bool]:
        leading, comments = self._leading_rows()
        candidates = {
            row.line: (row, seen)
            for row, seen in leading
            if row.cells[1:]
            and (seen.named or (len(row.cells) >= self.used - 1 and not self._plainly_data(row, seen)))
        }
        if candidates and (header := self._as_header(self._best(list(candidates.values())))):
            return header, True
        data = (
            row
            for row, seen in leading
            if (seen.numbers and row.filled[1:]) or seen.known or row.line in candidates
        )
        if (first := next(data, None)) is None:
            raise self.sheet.fault(f"found no header and no row of data in its first {_MOST_TITLE_ROWS} rows")
        # np.savetxt writes its header as a comment.
        for comment in [row for row in comments if row.line < first.line][-1:]:
            if len(comment.cells) == self.used and not self._evidence(comment).known:
                return comment, True
        if header := self._as_header(first):
            return header, True
        # With no header to mark the start, a line with a digit in it may be a row with other separators.
        return next(
            row for row, _ in leading if row is first or re.search("[0-9]", "".join(row.cells))
        ), False

    def _leading_rows(self) -> tuple[list[tuple[Row, _Evidence]], list[Row]]:
        """The rows down to the first that is plainly data, and the comments among them."""
        leading, comments = [], []
        for row in self.outline.sample:
            if not row.cells[1:] and self.outline.is_comment(row):
                continue
            seen, plain = self._evidence(row), self.sheet.uncommented(row)
            if plain != row and (self.outline.is_comment(row) or not self._like_data(row, seen)):
                comments.append(plain)
                continue
            leading.append((row, seen))
            if self._plainly_data(row, seen) or len(leading) > _MOST_TITLE_ROWS:
                break
        return leading, comments

    def _best(self, candidates: list[tuple[Row, _Evidence]]) -> Row:
        """The likeliest header, unless taking it could make a title of a row of data, or of the header."""
        best, seen = max(candidates, key=lambda found: self._merit(*found))
        if not self.outline.numeric and not seen.named and len(candidates) > 1:
            raise self._unclear(candidates[1][0])
        full_above = any(len(row.filled) == self.used and row.line < best.line for row, _ in candidates)
        if seen.numbers > seen.words and full_above:
            raise self._unclear(best)
        return best

    def _like_data(self, row: Row, seen: _Evidence) -> bool:
        """Whether a row that starts with "# " holds data, not names or a remark."""
        names = seen.named or seen.words > 1 or is_numbering(self.sheet.uncommented(row).cells)
        return not names and bool(seen.numbers or (seen.known and not seen.words))

    def _evidence(self, row: Row) -> _Evidence:
        numbers = words = known = new = 0
        # A header may be repeated where files were joined, but not as often as this.
        common = sum(other.cells == row.cells for other in self.outline.typical) > max(
            1, len(self.outline.typical) // 6
        )
        for place, below in self.outline.columns.items():
            cell = row.at(place)
            if (is_numeral(cell) or (cell and is_missing(cell))) and (
                place in self.outline.numeric or not below
            ):
                numbers += 1
            elif is_missing(cell) or (is_blank(cell) and place in self.outline.numeric):
                continue
            elif common or self.outline.recurs(row, place):
                known += 1
            elif place in self.outline.numeric:
                words += 1
            else:
                new += len(set(below)) < len(below)
        # Beside numbers, in a table that is taken to have no names, "target" may well be a class.
        usual = () if numbers and not words and self.by_position and not _counts(row) else LABEL_NAMES
        named = any(
            (cell.casefold() in self.asked and bool(words or new or not known))
            or (cell.casefold() in usual and (place >= self.used or not self.outline.recurs(row, place)))
            for place, cell in enumerate(row.cells)
        )
        return _Evidence(numbers, words, known, new, named)

    def _plainly_data(self, row: Row, seen: _Evidence) -> bool:
        full = len(row.filled) >= self.used
        return len(row.filled) > 1 and (
            (seen.known > 0 and not seen.words) or (seen.numbers > seen.words and (full or seen.numbers > 1))
        )

    def _merit(self, row: Row, seen: _Evidence) -> tuple[bool, bool, bool, int, int]:
        fits = self.used - 1 <= len(row.cells) <= self.outline.width
        return seen.words > 1 or not seen.known, fits, seen.named, len(row.filled) + seen.words, row.line

    def _as_header(self, row: Row) -> Row | None:
        if len(row.cells) + 1 == self.used and self.sheet.width(row) < self.outline.width and row.cells[0]:
            return self._above_row_names(row)
        return row if self._heads(row) else None

    def _above_row_names(self, row: Row) -> Row | None:
        """R writes no header cell above its row names."""
        header, seen = Row(row.line, ["", *row.cells]), self._evidence(row)
        if not seen.named and (seen.known > seen.words or (seen.numbers and not is_numbering(row.cells))):
            return None
        names = [other.cells[0] for other in self.outline.sample if other.line > row.line and other.cells[1:]]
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
            plainly_header = strangers > 3 * known and (words > 0 or not self.outline.numeric)
            plainly_data = known >= max(1, 3 * new) and not words
        elif is_numbering(row.filled) and counts:  # as pandas names columns
            indexed = not row.cells[0] and is_numbering(
                [other.cells[0] for other in self.outline.sample[1:12]]
            )
            unlike = strangers > 0 or self._out_of_place(row)
            plainly_header = indexed or (counts > 2 and unlike)
            plainly_data = counts == 2 and not unlike
        elif not strangers and (known or not any(map(is_word, row.cells))):
            return False
        else:
            plainly_header = known < max(1, strangers) and self._numbers_are_names(row, strangers)
            usual_name = any(cell.casefold() in LABEL_NAMES for cell in row.cells)
            suspect = usual_name or strangers > 1 or numbers < 2 + words or self._out_of_place(row)
            plainly_data = not counts and (known >= max(1, strangers) or not suspect)
        if not plainly_header and not plainly_data:
            raise self._unclear(row)
        return plainly_header

    def _numbers_are_names(self, row: Row, strangers: int) -> bool:
        """Years and wavelengths count up or rise, and are unlike the numbers under them."""
        counts, values = _counts(row), [_value(cell) for cell in row.cells if is_numeral(cell)]
        rising = len(values) > 2 and values == sorted(set(values)) and not self.by_position
        unlike = len(self.outline.typical) > 3 and self._out_of_place(row)
        return counts > 4 or (counts > 0 and strangers > 1) or (unlike and (counts > 0 or rising))

    def _out_of_place(self, row: Row) -> bool:
        """Whether most of the row's numbers are far from those below, or whole where none below is."""
        verdicts = []
        for place in self.outline.numeric:
            cell, below = row.at(place), list(filter(is_numeral, self.outline.columns[place]))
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
    numerals = list(filter(is_numeral, row.cells))
    if not all(map(str.isdecimal, numerals)):
        return 0
    steps = {int(second) - int(first) for first, second in pairwise(numerals)}
    return len(numerals) if steps == {1} or (len(steps) == 1 and min(steps) > 0 and len(numerals) > 2) else 0


def _value(numeral: str) -> float:
    return float_number(numeral, ".") or float_number(numeral, ",") or 0.0
