"""A matrix of directed errors."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from math import isclose

from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.matrix_names import MARKS, split
from boundkit.formats.tables.numerals import DASHES, exact_number, is_blank, is_numeral
from boundkit.formats.tables.sheets import Row, Sheet, find_name, names_a_total

MOST_CLASSES = 5_000
_SAYS_PERCENT = re.compile(r"(?<![0-9])(?<![0-9]\s)%|\bper ?cent", re.IGNORECASE)

# Takes a cell, and a function that says where it is; gives None for a blank.
ErrorReader = Callable[[str, Callable[[], str]], Fraction | None]


def read_error_matrix(path: FilePath) -> tuple[list[str], list[list[Fraction]]]:
    """The class names in the order of the rows, and `errors[i][j]`, exactly as the cells spell them.

    Classes that the file does not name are "0", "1", ... If one whole triangle is blank, the matrix is taken
    as symmetric.
    """
    sheet = Sheet.of(Contents.read(path))
    captions, header, body = split(sheet)
    classes = row_names(sheet, body)
    columns = _columns_of(sheet, classes, header, body)
    read = error_reader(sheet, body, captions + [name for name in header.cells[:1] if name not in classes])
    errors = [_row_of_errors(sheet, row, own, classes, columns, read) for own, row in enumerate(body)]
    matrix = _completed(sheet, errors, classes, body, columns)
    if _sums_up(matrix) and _sums_up(list(zip(*matrix, strict=True))):
        raise sheet.fault(f"line {body[-1].line}, {classes[-1]!r}, is a row of totals or means; remove it")
    return classes, matrix


def row_names(sheet: Sheet, body: Sequence[Row]) -> list[str]:
    """The class that each row starts with."""
    if len(body) > MOST_CLASSES:
        raise sheet.fault(f"it has {len(body):,} rows, but the limit is {MOST_CLASSES:,} classes")
    lines: dict[str, int] = {}
    for line, (name, *_) in body:
        if not name:
            raise sheet.fault(f"line {line} has no class name in its first cell")
        if lines.setdefault(name, line) != line:
            raise sheet.fault(f"lines {lines[name]} and {line} both start with the class name {name!r}")
    return list(lines)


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
