"""The one table of an Excel workbook, as rows of text."""

import io
import re
import warnings
from decimal import Decimal

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils import range_boundaries
from openpyxl.worksheet._read_only import ReadOnlyWorksheet

from boundkit.formats.tables.contents import Contents, composed

Grid = list[list[str]]

_PERCENT_FORMAT = re.compile(r"[0#.,]+\\? ?%")
_FORMULA = re.compile(rb"<(\w+:)?f[ >/]")
_MERGED = re.compile(rb"""mergeCell ref=["']([A-Z]+\d+:[A-Z]+\d+)""")
_NEVER_CALCULATED = re.compile(rb'fullCalcOnLoad="(1|true)"')


def workbook_rows(contents: Contents) -> Grid:
    """Every row of the sheet, hidden or not, all of one length."""
    with contents.archive() as archive, contents.reading(), warnings.catch_warnings(action="ignore"):
        sheets = _visible_sheets(contents, values=True)
        grids = {
            title: [list(map(_text, row)) for row in sheet.iter_rows()] for title, sheet in sheets.items()
        }
        # A streamed sheet does not tell of its formulas and merged cells, so look in its XML.
        sources = {title: archive.read(sheet._worksheet_path) for title, sheet in sheets.items()}
        filled = [
            title for title, grid in grids.items() if any(map(any, grid)) or _FORMULA.search(sources[title])
        ]
        # Beside a table, a sheet of one column holds remarks.
        titles = [title for title in filled if any(sum(map(bool, row)) > 1 for row in grids[title])] or filled
        if len(titles) > 1:
            raise contents.fault(
                f"it has several filled sheets ({', '.join(titles)}); save the one to use alone"
            )
        if not titles:
            return []
        grid, source = grids[titles[0]], sources[titles[0]]
        if _FORMULA.search(source):
            stale = _NEVER_CALCULATED.search(archive.read("xl/workbook.xml")) is not None
            _refuse_uncalculated(contents, sheets[titles[0]], stale)
    width = max(map(len, grid))
    contents.limit_cells(width * sum(map(bool, grid)))
    grid = [row + [""] * (width - len(row)) if row else row for row in grid]
    for merged in _MERGED.findall(source):
        _spread(grid, *range_boundaries(merged.decode()))
    return grid


def _visible_sheets(contents: Contents, values: bool) -> dict[str, ReadOnlyWorksheet]:
    book = openpyxl.load_workbook(io.BytesIO(contents.data), read_only=True, data_only=values)
    for sheet in book.worksheets:
        sheet.reset_dimensions()  # some programs record wrong ones
    return {sheet.title: sheet for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _text(cell: ReadOnlyCell) -> str:
    """The cell's value, with the percent sign that the spreadsheet shows."""
    if type(cell.value) in (int, float) and _PERCENT_FORMAT.match(cell.number_format):
        return f"{Decimal(repr(cell.value)).scaleb(2):f}%"
    return "" if cell.value is None else composed(str(cell.value))


def _refuse_uncalculated(contents: Contents, values: ReadOnlyWorksheet, stale: bool) -> None:
    """A program that writes formulas stores no value for them, or 0 and a request to calculate."""
    formulas = _visible_sheets(contents, values=False)[values.title]
    for written_row, stored_row in zip(formulas.iter_rows(), values.iter_rows(), strict=True):
        for written, stored in zip(written_row, stored_row, strict=True):
            unknown = (stored.value is None and stored.data_type != "str") or (stale and stored.value == 0)
            if written.data_type == "f" and unknown:
                raise contents.fault(
                    f"cell {written.coordinate} (line {written.row}, column {written.column}) is a formula "
                    "with no stored value; open the workbook in a spreadsheet, calculate it and save it"
                )


def _spread(grid: Grid, left: int, top: int, right: int, bottom: int) -> None:
    """Give a merged cell's value to each cell that it covers, unless it stands alone, as a title does."""
    rows = [row for row in grid[top - 1 : bottom] if row]
    if sum(bool(cell) for row in rows for cell in row) > 1 and left <= len(rows[0]):
        value = rows[0][left - 1]
        for row in rows:
            row[left - 1 : right] = [value] * len(row[left - 1 : right])
