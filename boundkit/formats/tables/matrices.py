"""A matrix of directed errors."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from math import isclose

from boundkit.arguments import DASHES, is_blank
from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.grids import MARKS, Grid
from boundkit.formats.tables.numerals import exact_number, is_numbering, is_numeral
from boundkit.formats.tables.sheets import Row, Sheet, find_name, names_a_total

_SAYS_PERCENT = re.compile(r"(?<![0-9])(?<![0-9]\s)%|\bper ?cent", re.IGNORECASE)

# Takes a cell, and a function that says where it is; gives None for a blank.
ErrorReader = Callable[[str, Callable[[], str]], Fraction | None]


def read_error_matrix(path: FilePath) -> tuple[list[str], list[list[Fraction]]]:
    r"""Read a k × k matrix of pairwise errors, exactly as the cells spell them.

    Parameters
    ----------
    path
        A text table, a workbook or one array. The cell in row i and column j is how often the classifier of i
        against j is wrong on class i. If one whole triangle is blank, the matrix is taken as symmetric.

    Returns
    -------
    classes : list of str
        The class of each row; "0", "1", ... if the file names none.
    errors : list of list of Fraction
        The errors, with the columns in the order of the rows.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from boundkit.formats.tables import read_error_matrix
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "errors.csv")
    ...     _ = file.write_text(",cat,dog,fox\ncat,-,10%,2.5%\ndog,20%,-,30%\nfox,5%,12.5%,-")
    ...     classes, errors = read_error_matrix(file)
    >>> classes, errors[0]
    (['cat', 'dog', 'fox'], [Fraction(0, 1), Fraction(1, 10), Fraction(1, 40)])
    """
    sheet = Sheet.of(Contents.read(path))
    grid = _with_names(Grid.of(sheet))
    header, body, classes = grid.header, grid.rows, grid.classes()
    columns = _columns_of(sheet, classes, header, body)
    read = error_reader(
        sheet, body, grid.captions + [name for name in header.cells[:1] if name not in classes]
    )
    errors = [_row_of_errors(sheet, row, own, classes, columns, read) for own, row in enumerate(body)]
    matrix = _completed(sheet, errors, classes, body, columns)
    if _sums_up(matrix) and _sums_up(list(zip(*matrix, strict=True))):
        raise sheet.fault(f"line {body[-1].line}, {classes[-1]!r}, is a row of totals or means; remove it")
    return classes, matrix


def _with_names(grid: Grid) -> Grid:
    """The matrix with names on both sides. A side that has none, or only counts, takes those of the other."""
    k, heads = len(grid.rows), grid.header.cells
    columns = heads[-k:] if len(heads) in (k, k + 1) else []
    firsts, seconds = ([row.at(place) for row in grid.rows] for place in (0, 1))
    unnamed = replace(grid, rows=[Row(row.line, row.cells[1:]) for row in grid.rows])
    if k > 1 and grid.width > k + 1 and sorted(seconds) == sorted(heads[-k:]):  # after row numbers
        return replace(unnamed, header=Row(grid.header.line, ["", *heads][-k - 1 :]))
    shared = any(find_name(name, heads) is not None for name in firsts)
    if k > 1 and (heads or grid.width > k) and (grid.has_names(k) or (shared and len(heads) > k)):
        if is_numbering(columns) and (is_numbering(firsts) or not shared) and (columns or not shared):
            names = firsts
        elif is_numbering(firsts) and not shared:
            names = columns
        else:
            return grid
    elif k > 1 and grid.width == k and len(heads) != k + 1:
        _refuse_empty_class(grid)
        unnamed, names = grid, columns or list(map(str, range(k)))
    else:
        raise grid.sheet.fault(
            "expected a square matrix for 2 or more classes, with or without names, "
            f"but found {k} row{'s' * (k != 1)} of {grid.width} cells"
        )
    header = Row(grid.header.line or grid.rows[0].line, ["", *names])
    return replace(unnamed.named(names), header=header, captions=grid.captions + heads)


def _refuse_empty_class(grid: Grid) -> None:
    """A class with no value in its row or its column would pass for an empty margin."""
    k, sheet = len(grid.rows), grid.sheet
    empty = sum(sheet.joint in record and not record.strip(f"{sheet.joint} ") for record in sheet.records)
    if empty and sheet.width(grid.rows[0]) == k + empty and not grid.header.cells:
        raise sheet.fault(f"it has {k + empty} rows and columns, but {k} with values; name the classes")


def error_reader(sheet: Sheet, body: Sequence[Row], captions: Sequence[str]) -> ErrorReader:
    """Reads this table's cells as error rates."""
    cells = [cell for row in body for cell in row.cells[len(row.cells) > 1 :]]
    caption = next((text for text in captions if _SAYS_PERCENT.search(text)), None)
    if caption is not None and not any("%" in cell for cell in cells):
        raise sheet.fault(f"{caption!r} speaks of percent, but no cell has a % sign; write 5% or 0.05")
    mark = sheet.decimal_mark(cells)

    @cache
    def rate(cell: str) -> Fraction | str | None:
        number = exact_number(cell, mark)
        if number is None:
            if is_blank(cell) or cell in MARKS:
                return None
            return (
                f"whose decimal mark is not the file's {mark!r}"
                if is_numeral(cell)
                else "which is not a number"
            )
        if caption is not None and number and "%" not in cell:
            return f"but {caption!r} speaks of percent; write {cell}% if that is meant"
        if number.numerator > number.denominator:
            return "but an error is at most 1" + ("" if "%" in cell else f"; for percent, write {cell}%")
        return number if number.numerator >= 0 else "but an error cannot be negative"

    def read(cell: str, where: Callable[[], str]) -> Fraction | None:
        found = rate(cell)
        if isinstance(found, str):
            raise sheet.fault(f"{where()} is {cell!r}, {found}")
        return found

    return read


def _sums_up(matrix: Sequence[Sequence[Fraction]]) -> bool:
    """Whether the last row holds the sums or the means of the others, whatever it is called."""
    *above, last = matrix
    k = len(above)
    return len(set(last[:k])) > 2 and any(
        all(isclose(last[j] * count, sum(row[j] for row in above), rel_tol=0.02) for j in range(k))
        for count in (1, k - 1, k)
    )


def _columns_of(sheet: Sheet, classes: list[str], header: Row, body: list[Row]) -> list[int]:
    """For each class, the place of its cell in a row."""
    names = header.cells
    if len(names) == len(classes) and sorted(names) == sorted(classes):
        names = ["", *names]  # no corner cell, as R writes it
    columns = [find_name(name, names[1:]) for name in classes]
    for name, column, row in zip(classes, columns, body, strict=True):
        if names_a_total(name) and (column is None or name.casefold().endswith(("total", "totals", "sum"))):
            raise sheet.fault(f"line {row.line}, {name!r}, is a totals row; remove it")
        if column is None:
            raise sheet.fault(
                f"line {row.line} starts with {name!r}, which heads no column in line {header.line}; "
                "the first row and the first column must name the same classes"
            )
        if len(row.cells) > len(names):
            raise sheet.fault(f"line {row.line} has {len(row.cells)} cells, but the header has {len(names)}")
    places = [1 + column for column in columns if column is not None]
    if len(set(places)) < len(places):
        raise sheet.fault(f"line {header.line} does not have one column for each of the classes in the rows")
    for place in sorted(set(range(1, len(names))) - set(places)):
        name = names[place]
        if name or any(row.at(place) for row in body):
            stray = "a repeat" if name in classes else "no row's class"
            kind = "a totals column" if names_a_total(name) else stray
            raise sheet.fault(f"column {place + 1}, {name!r}, is {kind}; the matrix must be square")
    return places


def _row_of_errors(
    sheet: Sheet, row: Row, own: int, classes: list[str], columns: list[int], read: ErrorReader
) -> list[Fraction | None]:
    cells = row.cells + [""] * (max(columns) + 1 - len(row.cells))
    errors: list[Fraction | None] = []

    def where() -> str:
        return _cell_name(row, classes[len(errors)])

    for column in columns:
        errors.append(read(cells[column], where))
    if errors[own]:
        raise sheet.fault(
            f"{_cell_name(row, classes[own])} is {cells[columns[own]]!r}, but the diagonal "
            "must be 0 or blank; this takes pairwise errors, not a confusion matrix"
        )
    errors[own] = Fraction(0)
    return errors


def _cell_name(row: Row, column: str) -> str:
    return f"the cell in row {row.cells[0]!r} (line {row.line}), column {column!r}"


def _completed(
    sheet: Sheet, errors: list[list[Fraction | None]], classes: list[str], body: list[Row], columns: list[int]
) -> list[list[Fraction]]:
    """The errors with a blank triangle mirrored. A cell such as NaN is unknown, and is never filled in."""
    k = len(classes)
    blanks = {
        (i, j): body[i].at(columns[j])
        for i, row in enumerate(errors)
        for j, error in enumerate(row)
        if error is None
    }
    unknown = [place for place, cell in blanks.items() if cell and cell not in DASHES | MARKS]
    one_side = len({i < j for i, j in blanks}) == 1 or len({columns[i] < columns[j] for i, j in blanks}) == 1
    if unknown or (blanks and not (one_side and len(blanks) == k * (k - 1) // 2)):
        i, j = (unknown or [(i, j) for i, j in blanks if (j, i) in blanks] or list(blanks))[0]
        said = f", only {blanks[i, j]!r}" if blanks[i, j] else ""
        raise sheet.fault(
            f"{_cell_name(body[i], classes[j])} has no value{said}; "
            "fill in every cell, or leave one whole triangle empty"
        )
    for i, j in blanks:
        errors[i][j] = errors[j][i]
    return [[error for error in row if error is not None] for row in errors]
