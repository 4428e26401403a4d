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
    r"""Read the errors of a code's columns, exactly as the cells spell them.

    Parameters
    ----------
    path
        A text table, a workbook or one array. It has one error for each column, across or down the page, or a
        row of them for each class. In such a row a cell may be blank where the code has a 0.
    table
        The code, from `read_code`. Classes and columns are matched by name if both files name them, and
        otherwise by position.

    Returns
    -------
    list
        `Fraction`s in the code's order: one for each column, or a list of them for each class.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from boundkit.formats.tables import read_code, read_column_errors
    >>> with TemporaryDirectory() as folder:
    ...     code, errors = Path(folder, "code.csv"), Path(folder, "errors.csv")
    ...     _ = code.write_text("class,p,q,r\ncat,1,1,0\ndog,-1,0,1\nfox,0,-1,-1")
    ...     _ = errors.write_text("column,error\nr,5%\np,0.1\nq,1/3")
    ...     read_column_errors(errors, read_code(code))
    [Fraction(1, 10), Fraction(1, 3), Fraction(1, 20)]
    """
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
