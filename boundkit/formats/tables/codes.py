"""A code with a row for each class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.matrices import row_names
from boundkit.formats.tables.numerals import is_blank, is_numbering, is_word, with_either_mark
from boundkit.formats.tables.sheets import Row, Sheet

_SIGNS = {"+": 1, "-": -1, "−": -1}
_CORNERS = {"", "class", "classes", "label", "name", "code"}


class CodeTable(NamedTuple):
    classes: list[str]
    columns: list[str]  # from the header, or "1", "2", ...
    code: NDArray[np.int8]


def read_code(path: FilePath) -> CodeTable:
    """Each row is a class's entries, after its name if it has one: +1, -1 and 0, or + and -.

    In a code of 0 and 1, 0 is -1. Classes that the file does not name are "0", "1", ...
    """
    sheet = Sheet.of(Contents.read(path))
    header, body = _split(sheet)
    if len(body) < 2:
        raise sheet.fault(
            "expected a row for each of 2 or more classes: its name, if any, then entries of +1, -1 or 0"
        )
    if not _has_names(sheet, header, body):
        body = [Row(row.line, [str(number), *row.cells]) for number, row in enumerate(body)]
    classes, width = row_names(sheet, body), len(body[0].cells) - 1
    if classes[-1].casefold().endswith("total"):
        raise sheet.fault(f"line {body[-1].line}, {classes[-1]!r}, is a totals row; remove it")
    if not width or (len(header) > width + 1 and not header[0]):
        usual = max(len(row.cells) for row in body) - 1 if not width else len(header) - 1
        raise sheet.fault(f"line {body[0].line} has {width} entries, but the code has {usual} columns")
    columns = header[-width:] if len(header) in (width, width + 1) else [str(s + 1) for s in range(width)]
    code = np.array([_codeword(sheet, row, columns) for row in body], dtype=np.int8)
    return CodeTable(classes, columns, code if (code < 0).any() else 2 * code - 1)


def _entry(cell: str) -> int | None:
    number = _SIGNS.get(cell, with_either_mark(cell))
    return int(number) if number is not None and number in (-1, 0, 1) else None


def _split(sheet: Sheet) -> tuple[list[str], list[Row]]:
    """The header's cells, if there is one, and every row from the first that has entries to the last."""
    rows = sheet.block()
    places = [place for place, row in enumerate(rows) if _has_entries(sheet, row)]
    if places and _numbers_columns(sheet, rows[places[0]], len(places) - 1):
        places.pop(0)
    if not places:
        return [], []
    start, end = places[0], len(rows)
    # A class whose entries are all lost has one word in its row; a remark has more.
    while end > places[-1] + 1 and _is_remark(sheet, rows[end - 1]):
        end -= 1
    headers = [row for row in rows[:start] if row.cells[1:]]
    # Under a header with a corner, a row of the same length is a class, whatever it holds.
    while headers[1:] and len(headers[-2].cells) == len(headers[-1].cells) and _has_corner(headers[-2].cells):
        headers.pop()
    body = [row for row in rows[:end] if row.line > headers[-1].line] if headers else rows[start:end]
    return sheet.uncommented(headers[-1]).cells if headers else [], body


def _has_corner(cells: list[str]) -> bool:
    return cells[0].casefold() in _CORNERS


def _has_entries(sheet: Sheet, row: Row) -> bool:
    """Whether the row is a codeword, even one with slips, which are refused later."""
    cells = row.cells[len(row.cells) > 1 :]
    if sheet.is_aside(row):
        return all(_entry(cell) is not None for cell in cells)
    return any(_entry(cell) is not None for cell in cells) or all(map(is_blank, cells))


def _is_remark(sheet: Sheet, row: Row) -> bool:
    return sheet.is_aside(row) or (not row.cells[1:] and " " in row.cells[0])


def _numbers_columns(sheet: Sheet, row: Row, rows_below: int) -> bool:
    """Whether the row is a header that counts the columns, such as 0, 1, 2."""
    cells = sheet.uncommented(row).cells
    if row.cells == ["0", "1"] and rows_below > 1:
        raise sheet.fault(
            f"line {row.line} could be a header or a codeword; start each codeword with a word for its class"
        )
    if cells != row.cells:
        return is_numbering(cells)
    counted = len(cells) > 3 or _has_corner(cells) or cells[1:] == ["1", "2"]
    return (len(cells) > 2 and is_numbering(cells)) or (
        counted and len(cells) > 1 and is_numbering(cells[1:])
    )


def _has_names(sheet: Sheet, header: list[str], body: list[Row]) -> bool:
    """Whether the first cells name the classes, or are the code's first column."""
    firsts = [row.cells[0] for row in body]
    if len(header) == len(body[0].cells) and _has_corner(header):
        return True
    if any(is_word(cell) and cell not in _SIGNS for cell in firsts):
        return True
    if firsts == ["0", "1"] and len(header) != len(body[0].cells) - 1:
        raise sheet.fault(
            "its first column could be the names of the classes 0 and 1, or part of the code; "
            "start each codeword with a word for its class"
        )
    return firsts == ["0", "1"] or (
        all(map(str.isdigit, firsts)) and len(set(firsts)) == len(firsts) and set(firsts) != {"0", "1"}
    )


def _codeword(sheet: Sheet, row: Row, columns: list[str]) -> list[int]:
    if len(row.cells) != len(columns) + 1:
        raise sheet.fault(
            f"line {row.line} has {len(row.cells) - 1} entries, but the code has {len(columns)} columns"
        )
    word = []
    for column, cell in zip(columns, row.cells[1:], strict=True):
        entry = _entry(cell)
        if entry is None:
            raise sheet.fault(f"line {row.line}, column {column!r} is {cell!r}; entries must be +1, -1 or 0")
        word.append(entry)
    return word
