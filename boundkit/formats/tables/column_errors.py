"""The errors of a code's columns: one for each, or a row of them for each class."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from boundkit.arguments import listed
from boundkit.formats.tables.codes import CodeTable
from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.matrices import error_reader
from boundkit.formats.tables.numerals import is_numbering, is_word
from boundkit.formats.tables.sheets import Row, Sheet, find_name, names_a_total


def read_column_errors(path: FilePath, table: CodeTable) -> list[Fraction] | list[list[Fraction]]:
    """One error for each column of the code, across or down the page; or a row of them for each class."""
    sheet = Sheet.of(Contents.read(path))
    above, body, below = _split(sheet, table)
    _refuse_strangers(sheet, body, table)
    if _runs_down(body, table):
        named = max(len(row.cells) for row in body) == 2
        if named and table.code.shape == (2, 2) and body[0].cells[0].isdigit() and not _has_corner(above):
            raise sheet.fault(
                "its first column could be errors or the names of the code's columns; "
                "start each row with a word for its class or its column"
            )
        above.append(Row(body[0].line, [row.cells[0] for row in body if named]))
        body = [Row(body[0].line, ["", *(row.at(int(named)) for row in body)])]
    elif len(body) == 1 and not (is_word(body[0].cells[0]) and body[0].cells[0] in table.classes):
        body = [_across(sheet, table, above, body[0])]
    else:
        return _errors_in(sheet, table, above, _by_class(sheet, table, body), below, table.code)
    return _errors_in(sheet, table, above, body, below, np.ones((1, len(table.columns)), dtype=np.int8))[0]


def _runs_down(body: list[Row], table: CodeTable) -> bool:
    """Whether each row is one column's error, alone or after a name."""
    if len(body) != len(table.columns) or any(row.cells[2:] for row in body):
        return False
    names = [row.cells[0] for row in body]
    if set(names) == set(table.columns) or not any(row.cells[1:] for row in body):
        return True
    # Under the names of the classes, only the code's own order says which column is meant.
    shuffled = set(names) == set(table.classes) and names != table.classes
    return not shuffled and (all(map(is_word, names)) or is_numbering(names))


def _has_corner(above: list[Row]) -> bool:
    return bool(above) and above[-1].cells[0].casefold() in ("", "column")


def _across(sheet: Sheet, table: CodeTable, above: list[Row], row: Row) -> Row:
    """The row after a name. A number is its name only under a header that leaves room for one."""
    width, header = len(table.columns), above[-1].cells if above else []
    room = len(header) == width or (len(header) == width + 1 and not header[0])
    named = is_word(row.cells[0]) or (len(row.cells) == width + 1 and row.cells[0].isdigit() and room)
    if len(row.cells) - named != width:
        raise sheet.fault(
            f"expected {width} errors, one for each column of the code, but line {row.line} has "
            f"{len(row.cells) - named}"
        )
    return row if named else Row(row.line, ["", *row.cells])


def _by_class(sheet: Sheet, table: CodeTable, body: list[Row]) -> list[Row]:
    """A row for each class in the code's order, which is also the order of rows without names."""
    k, width = table.code.shape
    firsts, longest = [row.cells[0] for row in body], max((len(row.cells) for row in body), default=0)
    if len(body) == k:
        if longest <= width and not any(map(is_word, firsts)):
            return [Row(row.line, ["", *row.cells]) for row in body]
        found = [find_name(first, table.classes) for first in firsts]
        if set(found) == set(range(k)):
            return [body[found.index(own)] for own in range(k)]
        if is_numbering(firsts) and (is_numbering(table.classes) or set(found) == {None}):
            return body
    raise sheet.fault(
        f"expected {width} errors, one for each column of the code, or a row of them for each of the "
        f"classes {listed(table.classes)}, but found {len(body)} rows of up to {longest} cells"
    )


def _split(sheet: Sheet, table: CodeTable) -> tuple[list[Row], list[Row], list[Row]]:
    """The titles and the header; every row from the first that holds errors to the last; and the remarks."""

    def is_remark(row: Row) -> bool:
        lone_words = not row.cells[1:] and is_word(row.cells[0])
        return (lone_words or sheet.is_aside(row)) and row.cells[0] not in (*table.classes, *table.columns)

    def holds_errors(row: Row) -> bool:
        after_column = [cell in table.columns for cell in row.cells] == [True, False]
        return after_column or not (is_remark(row) or all(map(is_word, row.filled[len(row.filled) > 1 :])))

    rows = sheet.block()
    end = len(rows)
    while end and is_remark(rows[end - 1]):
        end -= 1
    places = [place for place, row in enumerate(rows[:end]) if holds_errors(row)]
    headed = places and any(set(table.columns) <= set(row.cells) for row in rows[: places[0]])
    if places[1:] and not headed and _is_header(rows[places[0]], table):
        if len(rows) == 2 and rows[0].cells == ["0", "1"]:
            raise sheet.fault(f"line {rows[0].line} could be a header or errors; name the columns with words")
        places.pop(0)
    start = places[0] if places else end
    return [sheet.uncommented(row) for row in rows[:start]], rows[start:end], rows[end:]


def _is_header(row: Row, table: CodeTable) -> bool:
    """Whether a row with numbers in it names the columns, or counts them as pandas does."""
    width = len(table.columns)
    names = row.cells[-width:]
    counts = len(names) == width and (is_numbering(names) or set(names) == set(table.columns))
    of_a_class = len(row.cells) > width and row.cells[0] in table.classes
    return row.cells == ["", "0"] or (counts and width > 1 and not of_a_class)


def _refuse_strangers(sheet: Sheet, rows: list[Row], table: CodeTable) -> None:
    """Refuse a totals row, and a row that is misnamed among rows named after classes or columns."""
    named = [row for row in rows if row.cells[1:] and is_word(row.cells[0])]
    if named[1:] and names_a_total(last := named[-1].cells[0]) and last not in table.classes + table.columns:
        raise sheet.fault(f"line {named[-1].line}, {last!r}, is a totals row; remove it")
    for kind, names in (("class", table.classes), ("column", table.columns)):
        strangers = [row for row in named if find_name(row.cells[0], names) is None]
        if strangers and 2 * len(strangers) <= len(named):
            raise sheet.fault(
                f"line {strangers[0].line} starts with {strangers[0].cells[0]!r}, which is no {kind} of the "
                f"code; it has {listed(list(map(repr, names)))}"
            )


def _errors_in(
    sheet: Sheet,
    table: CodeTable,
    above: list[Row],
    body: list[Row],
    below: list[Row],
    used: NDArray[np.int8],
) -> list[list[Fraction]]:
    """The body's errors in the order of the code's columns, which a header may name in another order."""
    width = len(table.columns)
    names = above[-1].cells[-width:] if above else []
    found = [find_name(column, names) for column in table.columns]
    places: Sequence[int] = [place for place in found if place is not None]
    if set(places) != set(range(width)):
        elsewhere = [find_name(name, table.columns) not in (None, s) for s, name in enumerate(names)]
        if any(elsewhere) and not is_numbering(names):
            raise sheet.fault(
                f"line {above[-1].line} names some of the code's columns in another order, but not all: "
                f"the code has {listed(list(map(repr, table.columns)))}"
            )
        places = range(width)
    read = error_reader(sheet, body, [cell for row in above + below for cell in row.cells])

    def error(row: Row, column: int, is_used: bool) -> Fraction:
        where = f"the error in line {row.line} for column {table.columns[column]!r}"
        value = read(row.at(1 + places[column]), lambda: where)
        if value is None and is_used:
            raise sheet.fault(f"{where} has no value")
        return value or Fraction(0)

    for row in body:
        if len(row.cells) > width + 1:
            raise sheet.fault(
                f"line {row.line} has {len(row.cells) - 1} errors, but the code has {width} columns"
            )
    return [[error(row, s, word[s] != 0) for s in range(width)] for row, word in zip(body, used, strict=True)]
