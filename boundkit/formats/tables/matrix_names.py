"""The class names of a matrix of errors: in its first row, its first column, both or neither."""

import re
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.formats.tables.numerals import is_blank, is_numbering, is_numeral, is_word, with_either_mark
from boundkit.formats.tables.sheets import JOINT, Row, Sheet

MARKS = {"x", "X", "×", "*", "\\"}  # as people cross out the diagonal
_MOST_TITLE_ROWS = 30
_TELLING_CELLS = 30  # enough to tell a row of numbers from a header
_WORD = re.compile(r"(?!inf$|o$)\D+", re.IGNORECASE)  # and no slip for 0


class Parts(NamedTuple):
    captions: list[str]  # the text around the matrix
    header: Row
    body: list[Row]  # each row starts with its class


def split(sheet: Sheet) -> Parts:
    """The matrix with names on both sides. Classes that the file does not name are 0, 1, 2, ..."""
    rows = sheet.block()
    return _partly_named(sheet, rows) or _named(sheet, rows)


def _is_name(cell: str) -> bool:
    return is_word(cell) and cell not in MARKS


def _is_rate(cell: str) -> bool:
    return not _is_name(cell) and 0 <= (with_either_mark(cell) or 0) <= 1


def _are_names(cells: list[str]) -> bool:
    """Whether the cells are different words or integers, which no row or column of errors is."""
    words = any(map(_is_name, cells)) and not any("." in cell and is_numeral(cell) for cell in cells)
    return len(set(cells)) == len(cells) and (words or all(cell.lstrip("+-").isdigit() for cell in cells))


def _partly_named(sheet: Sheet, rows: list[Row]) -> Parts | None:
    """A matrix that lacks names, or has only a program's numbering, on one side or both."""

    def holds_numbers(row: Row) -> bool:
        return not sheet.is_aside(row) and not any(map(_is_name, (row.cells[1:_TELLING_CELLS] or row.cells)))

    places = [place for place, row in enumerate(rows) if holds_numbers(row)]
    if not places:
        return None
    above, grid, below = rows[: places[0]], rows[places[0] : places[-1] + 1], rows[places[-1] + 1 :]
    header = sheet.uncommented(above[-1]) if above and above[-1].cells[1:] else None
    if header and any(_is_name(cell) and cell in header.cells for row in grid for cell in row.cells[:2]):
        return None
    if len(grid) > 2 and _is_header(sheet, grid):
        header, *grid = grid
    k, width = len(grid), max(len(row.cells) for row in grid)
    firsts, heads = [row.cells[0] for row in grid], header.cells if header else []
    if k < 2 or any(row.cells[1:] and not sheet.is_aside(row) for row in below):
        return None
    if width == k + 1 and _are_names(firsts):
        names = _one_set_of_names(firsts, heads[-k:] if len(heads) in (k, k + 1) else None)
        grid = [Row(row.line, row.cells[1:]) for row in grid]
    elif width == k and len(heads) != k + 1 and not any(map(_is_name, firsts)):
        names = heads if len(heads) == k else list(map(str, range(k)))
        if len(heads) != k:
            _refuse_empty_class(sheet, grid)
    else:
        names = None
    if names is None:
        return None
    body = [Row(row.line, [name, *row.cells]) for name, row in zip(names, grid, strict=True)]
    captions = [*heads, *(cell for row in above + below for cell in row.cells)]
    return Parts(captions, Row((header or grid[0]).line, ["", *names]), body)


def _is_header(sheet: Sheet, grid: list[Row]) -> bool:
    """Whether the first of these rows of numbers names the columns."""
    top, *rest = grid
    k, width = len(rest), max(len(row.cells) for row in grid)
    corner, names, firsts = top.cells[0], top.cells[-k:], [row.cells[0] for row in rest]
    if len(top.cells) == k:  # no corner: the rows have no names, or R wrote them
        return _are_names(names) and (width == k or set(names) == set(firsts) or any(map(_is_name, firsts)))
    if len(top.cells) != k + 1 or width != k + 1:
        return False
    if (_WORD.fullmatch(corner) and _is_name(corner)) or any(map(_is_name, firsts)):
        return True
    if (not corner or _is_name(corner)) and not all(map(_is_rate, names)):
        return True
    if len(set(names)) < k or set(names) != set(firsts):
        return False
    # A symmetric matrix without names has its first row in its first column too.
    diagonal = {row.at(own) for own, row in enumerate(rest, 1)}
    if not corner and (set(names) == {"0", "1"} or ("" not in diagonal and set(names) == {"0.0", "1.0"})):
        return True
    if _are_names(names) or _is_name(corner) or (not corner and not all(map(is_blank, diagonal))):
        raise _two_readings(sheet, top, k)
    return False


def _two_readings(sheet: Sheet, top: Row, k: int) -> InputError:
    return sheet.fault(
        f"line {top.line} and the first column could be the names of {k} classes, or errors among {k + 1}. "
        "If they are names, write a word such as class in the corner; if not, add names"
    )


def _one_set_of_names(rows: list[str], columns: list[str] | None) -> list[str] | None:
    """The names on one side, if the other has none or only counts."""
    if columns is None:
        return rows
    if is_numbering(columns) and (is_numbering(rows) or set(rows).isdisjoint(columns)):
        return rows
    return columns if is_numbering(rows) and set(rows).isdisjoint(columns) else None


def _refuse_empty_class(sheet: Sheet, grid: list[Row]) -> None:
    """A class with no value in its row or its column would pass for an empty margin."""
    empty = sum(JOINT in record and not record.strip(f"{JOINT} ") for record in sheet.records)
    if empty and sheet.width(grid[0]) == len(grid) + empty:
        raise sheet.fault(
            f"it has {len(grid) + empty} rows and columns, but {len(grid)} with values; "
            "name the classes in the first row and column"
        )


def _named(sheet: Sheet, rows: list[Row]) -> Parts:
    (named, top), shifted = _header_of(rows), [Row(row.line, row.cells[1:] or row.cells) for row in rows]
    if named < 2 and (found := _header_of(shifted))[0] > 1:
        (named, top), rows = found, rows[: found[1]] + shifted[found[1] :]  # row numbers precede the names
    if len(rows) - top < 3 or not named or not _could_head(rows[top], len(rows) - top - 1):
        raise _no_matrix(sheet, rows)
    header, captions, body = rows[top], [cell for row in rows[:top] for cell in row.cells], []
    for row in rows[:top]:
        if len(row.filled) > 2 and not any(map(_is_name, row.cells[1:])):
            raise sheet.fault(
                f"line {row.line} holds numbers, but stands above the header in line {header.line}"
            )
    for row in rows[top + 1 :]:
        if row.cells[0] in header.cells or (row.cells[1:] and not sheet.is_aside(row)):
            body.append(row)
        else:
            captions += row.cells
    return Parts(captions, header, body)


def _could_head(row: Row, rows_below: int) -> bool:
    """Numbers are names only beside an empty corner, or with none, and if they cannot all be errors."""
    cornered = not row.cells[0] or len(row.cells) == rows_below
    return any(map(_is_name, row.cells)) or (
        cornered and (_are_names(row.filled) or not all(map(_is_rate, row.cells)))
    )


def _header_of(rows: list[Row]) -> tuple[int, int]:
    """The header is the row that names the most of the rows below it: how many, and its place."""
    first_cells = {row.cells[0].casefold(): place for place, row in enumerate(rows) if row.cells[0]}
    named = [
        sum(first_cells.get(name, -1) > place for name in {cell.casefold() for cell in row.cells})
        for place, row in enumerate(rows[:_MOST_TITLE_ROWS])
    ] or [0]
    return max(named), named.index(max(named))


def _no_matrix(sheet: Sheet, rows: list[Row]) -> InputError:
    widths = [len(row.cells) for row in rows] or [0]
    cells = f"{min(widths)} to {max(widths)}" if min(widths) < max(widths) else widths[0]
    return sheet.fault(
        "expected a square matrix for 2 or more classes, with no names or the same names in its first row "
        f"and column, but found {len(rows)} row{'s' * (len(rows) != 1)} of {cells} cells"
    )
