"""A small table of errors or of a code's entries: its names, its values and the text around it."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundkit.formats.tables.numerals import is_numbering, is_numeral, is_word, with_either_mark
from boundkit.formats.tables.sheets import Row, Sheet, is_comment

MOST_CLASSES = 5_000
MARKS = {"x", "X", "×", "*", "\\"}  # as people cross out the diagonal
_CORNERS = {"", "class", "classes", "label", "name", "code", "column"}
_TELLING_CELLS = 30  # of a row: enough to tell values from a header


@dataclass(frozen=True)
class Grid:
    sheet: Sheet
    header: Row  # without cells if there is none
    rows: list[Row]
    captions: list[str]  # the cells of the titles and remarks

    @classmethod
    def of(cls, sheet: Sheet) -> Grid:
        """The rows run from the header, or the first row of values, to the remarks. None is passed over."""
        rows = _block(sheet)
        plain = [row for row in rows if not sheet.is_aside(row) and _mostly_numbers(row)]
        width = max((len(row.cells) for row in plain), default=0)
        end = len(rows)
        while end and _is_remark(sheet, rows[end - 1], rows, width):
            end -= 1
        start = _start(sheet, rows[:end], width)
        above = [sheet.uncommented(row) for row in rows[:start]]
        header = above.pop() if above and above[-1].cells[1:] else Row(0, [])
        return cls(sheet, header, rows[start:end], [cell for row in above + rows[end:] for cell in row.cells])

    @property
    def width(self) -> int:
        return max((len(row.cells) for row in self.rows), default=0)

    def has_names(self, values: int | None) -> bool:
        """Whether the first cells name the rows. `values` is how many a row should hold, if that is known."""
        firsts, heads = [row.cells[0] for row in self.rows], self.header.cells
        if any(map(is_name, firsts)) or (len(heads) >= self.width > 1 and heads[0].casefold() in _CORNERS):
            return self.width > 1
        if not (_are_integers(firsts) and self.width > 1):
            return False
        if values is not None:
            return self.width == values + 1 and (len(firsts) > 1 or len(heads) == values)
        if firsts == ["0", "1"] and len(heads) + 1 != self.width:
            raise self.sheet.fault(
                "its first column could be the names of the classes 0 and 1, or part of the code; "
                "start each codeword with a word for its class"
            )
        return firsts == ["0", "1"] or not all(map(_is_value, firsts))

    def classes(self) -> list[str]:
        """The name that each row starts with."""
        if len(self.rows) > MOST_CLASSES:
            raise self.sheet.fault(
                f"it has {len(self.rows):,} rows, but the limit is {MOST_CLASSES:,} classes"
            )
        lines: dict[str, int] = {}
        for line, (name, *_) in self.rows:
            if not name:
                raise self.sheet.fault(f"line {line} has no class name in its first cell")
            if lines.setdefault(name, line) != line:
                raise self.sheet.fault(
                    f"lines {lines[name]} and {line} both start with the class name {name!r}"
                )
        return list(lines)

    def named(self, names: Sequence[object]) -> Grid:
        """The grid with a name before each row."""
        rows = [Row(row.line, [str(name), *row.cells]) for name, row in zip(names, self.rows, strict=True)]
        return Grid(self.sheet, self.header, rows, self.captions)


def is_name(cell: str) -> bool:
    return is_word(cell) and cell not in MARKS and cell != "+"


def _is_value(cell: str) -> bool:
    """Whether the cell could be an error, an entry of a code or a blank."""
    return not is_name(cell) and -1 <= (with_either_mark(cell) or 0) <= 1


def _are_integers(cells: list[str]) -> bool:
    return len(set(cells)) == len(cells) and all(cell.lstrip("+-").isdigit() for cell in cells)


def _block(sheet: Sheet) -> list[Row]:
    """The rows without comment lines, ruled lines or an empty margin on the left."""
    rows = [
        row
        for row in sheet.rows()
        if (row.cells[1:] or not is_comment(row.cells[0])) and not all("---" in cell for cell in row.filled)
    ]
    inner = [row for row in rows if row.cells[1:] or is_numeral(row.cells[0])]
    margin = min((row.cells.index(row.filled[0]) for row in inner), default=0)
    return [row if any(row.cells[:margin]) else Row(row.line, row.cells[margin:]) for row in rows]


def _mostly_numbers(row: Row) -> bool:
    cells = row.cells[1:_TELLING_CELLS] or row.cells
    return sum(map(is_name, cells)) <= sum(map(is_numeral, cells))


def _holds_values(sheet: Sheet, row: Row, width: int) -> bool:
    """A full row may have slips, which are refused later. A short one, or a comment, may have none."""
    clean = all(map(_is_value, row.cells[1:_TELLING_CELLS] or row.cells))
    if sheet.is_aside(row):
        return clean and len(row.cells) == width
    return _mostly_numbers(row) if len(row.cells) >= width else clean


def _is_remark(sheet: Sheet, row: Row, rows: list[Row], width: int) -> bool:
    # A lone word may be a class whose values are lost.
    if row.cells[1:] or (" " not in row.cells[0] and row.cells[0][0].isalnum()):
        return sheet.is_aside(row) and not _holds_values(sheet, row, width)
    # The last row of a triangle has only its name.
    return is_name(row.cells[0]) and not any(row.cells[0] in other.cells[1:] for other in rows)


def _start(sheet: Sheet, rows: list[Row], width: int) -> int:
    """The place of the first row of values."""
    for place, row in enumerate(rows):
        if len(row.cells) >= width and _is_header(sheet, sheet.uncommented(row), rows[place + 1 :]):
            return place + 1
        if len(row.cells) >= width and _holds_values(sheet, row, width):
            while place and _holds_values(sheet, rows[place - 1], width):  # a triangle starts with short rows
                place -= 1
            # R writes no corner above its row names.
            top, firsts = rows[place].cells, [other.cells[0] for other in rows[place + 1 :]]
            return place + (len(top) < width and sorted(top) == sorted(firsts))
    return len(rows)


def _is_header(sheet: Sheet, row: Row, below: list[Row]) -> bool:
    """Whether the row is a header even with numbers in it: it counts, has a corner, or names the rows."""
    corner, *names = row.cells
    if not names or len(set(names) - {""}) < len(names) or not below:
        return False
    if row.cells == ["0", "1"] and not all("." in cell for other in below for cell in other.filled):
        raise sheet.fault(
            f"line {row.line} could be a header or a row of values; name the columns with words"
        )
    values, cornered = all(map(_is_value, names)), corner.casefold() in _CORNERS
    if is_numbering(row.cells) or (is_numbering(names) and (cornered or (is_name(corner) and not values))):
        return True
    if cornered and not values:
        return True
    if len(names) < 2 or sorted(names) != sorted(other.cells[0] for other in below):
        return False
    if (is_name(corner) and corner not in "oO" and not corner[-1].isdigit()) or any(map(is_name, names)):
        return True
    if not corner and _are_integers(names):
        return True
    # A symmetric matrix without names has its first row in its first column too.
    if _are_integers(names) or is_name(corner) or (not corner and below[0].at(1)):
        raise sheet.fault(
            f"line {row.line} and the first column could be the names of {len(names)} classes, or errors "
            f"among {len(names) + 1}. Write a word such as class in the corner, or add names"
        )
    return False
