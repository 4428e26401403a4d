"""The errors of a code's columns: one for each, or a row of them for each class."""

from collections.abc import Sequence
from fractions import Fraction

from boundkit.arguments import listed
from boundkit.formats.tables.codes import CodeTable
from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.grids import Grid, is_name
from boundkit.formats.tables.matrices import error_reader
from boundkit.formats.tables.numerals import is_numbering
from boundkit.formats.tables.sheets import Row, Sheet, find_name, names_a_total


def read_column_errors(path: FilePath, table: CodeTable) -> list[Fraction] | list[list[Fraction]]:
    """One error for each column of the code, across or down the page; or a row of them for each class."""
    sheet = Sheet.of(Contents.read(path))
    grid, (k, width) = Grid.of(sheet), table.code.shape
    down = len(grid.rows) == width and grid.width <= 2
    named = grid.has_names(1 if down else width)
    if k == width == 2 and (grid.header.at(0) == "0" or (named and not grid.has_names(2))):
        raise sheet.fault("its first row or column could be errors or names; name both with words")
    if not named:
        grid = grid.named([""] * len(grid.rows))
    read = error_reader(sheet, grid.rows, grid.captions + grid.header.cells)

    def error(row: Row, place: int, column: int, is_used: bool = True) -> Fraction:
        where = f"the error in line {row.line} for column {table.columns[column]!r}"
        value = read(row.at(1 + place), lambda: where)
        if value is None and is_used:
            raise sheet.fault(f"{where} has no value")
        return value or Fraction(0)

    firsts = [row.cells[0] for row in grid.rows]
    if firsts[1:] and names_a_total(firsts[-1]) and firsts[-1] not in table.classes + table.columns:
        raise sheet.fault(f"line {grid.rows[-1].line}, {firsts[-1]!r}, is a totals row; remove it")
    of_classes = any(is_name(first) and first in table.classes for first in firsts)
    if (
        down
        and grid.width == 2
        and (not of_classes or firsts == table.classes or set(firsts) == set(table.columns))
    ):
        return [error(row, 0, s) for s, row in enumerate(_rows_for(grid, table.columns, "column"))]
    places = _places_in(grid, table.columns)
    if len(firsts) == 1 and not of_classes and grid.width == width + 1:
        return [error(grid.rows[0], place, s) for s, place in enumerate(places)]
    if len(firsts) != k or grid.width > width + 1:
        raise sheet.fault(
            f"expected {width} errors, one for each column of the code, or a row of them for each of the "
            f"classes {listed(table.classes)}, but found {len(firsts)} × {max(0, grid.width - 1)}"
        )
    return [
        [error(row, place, s, word[s] != 0) for s, place in enumerate(places)]
        for row, word in zip(_rows_for(grid, table.classes, "class"), table.code, strict=True)
    ]


def _rows_for(grid: Grid, names: list[str], kind: str) -> list[Row]:
    """The rows in the order of the code's classes or columns: by name, or as they stand if they have none."""
    firsts = [row.cells[0] for row in grid.rows]
    found = [find_name(first, names) for first in firsts]
    if set(found) == set(range(len(names))):
        return [grid.rows[found.index(place)] for place in range(len(names))]
    numbered = is_numbering(firsts) and (is_numbering(names) or set(found) == {None})
    own_words = kind == "column" and set(found) == {None} and all(map(is_name, firsts))
    if numbered or own_words or not any(firsts):
        return grid.rows
    row = next(row for place, row in enumerate(grid.rows) if found[place] in (None, *found[:place]))
    raise grid.sheet.fault(
        f"line {row.line} starts with {row.cells[0]!r}, which is no {kind} of the code, or a repeat; "
        f"it has {listed(list(map(repr, names)))}"
    )


def _places_in(grid: Grid, columns: list[str]) -> Sequence[int]:
    """The place of each of the code's columns in a row, which a header may name in another order."""
    names = grid.header.cells[-len(columns) :]
    places = [place for column in columns if (place := find_name(column, names)) is not None]
    if set(places) == set(range(len(columns))):
        return places
    if any(find_name(name, columns) not in (None, s) for s, name in enumerate(names)) and not is_numbering(
        names
    ):
        raise grid.sheet.fault(
            f"line {grid.header.line} names some of the code's columns in another order, but not all: "
            f"the code has {listed(list(map(repr, columns)))}"
        )
    return range(len(columns))
