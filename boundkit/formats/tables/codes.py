"""A code with a row for each class."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundkit.formats.tables.contents import Contents, FilePath
from boundkit.formats.tables.grids import Grid
from boundkit.formats.tables.numerals import with_either_mark
from boundkit.formats.tables.sheets import Row, Sheet

_SIGNS = {"+": 1, "-": -1, "−": -1}


class CodeTable(NamedTuple):
    """A code with the names of its rows and columns, as `read_code` returns it.

    Attributes
    ----------
    classes
        The name of each row; "0", "1", ... if the file has none.
    columns
        The name of each column; "1", "2", ... if the file has none.
    code
        Classes × columns of +1, -1 and 0.

    Examples
    --------
    >>> from boundkit.formats.tables import CodeTable
    >>> from boundkit.reductions import make_code
    >>> CodeTable(["cat", "dog", "fox"], ["p", "q"], make_code("ordinal", 3)).code.shape
    (3, 2)
    """

    classes: list[str]
    columns: list[str]
    code: NDArray[np.int8]


def read_code(path: FilePath) -> CodeTable:
    r"""Read an output code, as `boundkit bound` does.

    Parameters
    ----------
    path
        A text table, a workbook or one array, with a row for each class: its name, if it has one, and then
        entries of +1, -1 and 0, or + and -. In a code of only 0 and 1, 0 stands for -1.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from boundkit.formats.tables import read_code
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "code.csv")
    ...     _ = file.write_text("class,p,q,r\ncat,1,1,0\ndog,-1,0,1\nfox,0,-1,-1")
    ...     table = read_code(file)
    >>> table.classes, table.columns, table.code[0].tolist()
    (['cat', 'dog', 'fox'], ['p', 'q', 'r'], [1, 1, 0])
    """
    sheet = Sheet.of(Contents.read(path))
    grid = Grid.of(sheet)
    if len(grid.rows) < 2:
        raise sheet.fault(
            "expected a row for each of 2 or more classes: its name, if any, then entries of +1, -1 or 0"
        )
    if not grid.has_names(None):
        grid = grid.named(range(len(grid.rows)))
    classes, header = grid.classes(), grid.header.cells
    if classes[-1].casefold().endswith("total"):
        raise sheet.fault(f"line {grid.rows[-1].line}, {classes[-1]!r}, is a totals row; remove it")
    width = max(grid.width, len(header) if header[:1] == [""] else 0) - 1
    columns = header[-width:] if len(header) in (width, width + 1) else [str(s + 1) for s in range(width)]
    code = np.array([_codeword(sheet, row, columns) for row in grid.rows], dtype=np.int8)
    return CodeTable(classes, columns, code if (code < 0).any() else 2 * code - 1)


def _codeword(sheet: Sheet, row: Row, columns: list[str]) -> list[int]:
    if len(row.cells) != len(columns) + 1:
        raise sheet.fault(
            f"line {row.line} has {len(row.cells) - 1} entries, but the code has {len(columns)} columns"
        )
    word = []
    for column, cell in zip(columns, row.cells[1:], strict=True):
        entry = _SIGNS.get(cell, with_either_mark(cell))
        if entry is None or entry not in (-1, 0, 1):
            raise sheet.fault(f"line {row.line}, column {column!r} is {cell!r}; entries must be +1, -1 or 0")
        word.append(int(entry))
    return word
