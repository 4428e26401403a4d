"""A data table as columns, from text, a workbook, Parquet or arrays."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy from pyarrow import parquet

from boundkit.arguments import listed
from boundkit.arrays import Array, Integers
from boundkit.errors import InputError
from boundkit.formats.tables.contents import ARRAYS, PARQUET, Contents, composed
from boundkit.formats.tables.layout import ENDS, Layout
from boundkit.formats.tables.numerals import evident_decimal_mark
from boundkit.formats.tables.sheets import Sheet, find_name, names_a_total

_MARKED_CELLS = 2_000


@dataclass(frozen=True, eq=False)
class Column:
    source: Contents
    place: int
    name: str
    values: pa.Array
    lines: Integers | None = None  # of each row, in a file that has lines

    @property
    def title(self) -> str:
        return f"column {self.name!r}" if self.name else f"column {self.place + 1}"

    @cached_property
    def spellings(self) -> tuple[pa.Array, Integers]:
        """The different cells as text, in the order in which they first appear, and which each row has."""
        try:
            found = self.values.cast(pa.string()).fill_null("").dictionary_encode()
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid) as error:
            raise self.source.fault(
                f"{self.title} holds {self.values.type}, not numbers or text; leave it out with --drop"
            ) from error
        return found.dictionary, found.indices.to_numpy()

    def is_margin(self) -> bool:
        return not self.name and not pc.any(pc.match_substring_regex(self.values, r"\S")).as_py()

    def where(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"

    def fault_at(self, row: int, what: str) -> InputError:
        return self.source.fault(f"{self.where(row)}, {self.title} {what}")


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    headed: bool  # whether the columns have names
    sheet: Sheet | None = None
    label: Column | None = None  # where the format itself says which column holds the classes
    notes: tuple[str, ...] = ()

    def column(self, name: str) -> Column:
        """The column with this name, or else at this position."""
        fault, names = self.columns[0].source.fault, [column.name for column in self.columns]
        if name and (place := find_name(name, names)) is not None:
            if names.count(names[place]) > 1:
                raise fault(
                    f"{names.count(names[place])} columns are called {names[place]!r}; give one's position"
                )
            return self.columns[place]
        if name.casefold() in ENDS:
            return self.columns[ENDS[name.casefold()]]
        first, last = (self.columns[end].place + 1 for end in (0, -1))
        positions = f"first, last, or a number from {first} to {last}"
        if not re.fullmatch(r"[-+]?[0-9]{1,9}", name):
            if not self.headed:
                raise fault(
                    f"it has no header, so no column is called {name!r}; give a position: {positions}"
                )
            raise fault(f"no column is called {name!r}; the header has {listed(list(map(repr, names)), 20)}")
        number = int(name) if int(name) >= 0 else last + 1 + int(name)
        if not first <= number <= last:
            raise fault(f"there is no column {name}, since columns are counted from 1; give {positions}")
        return self.columns[number - first]

    def refuse_named_total(self) -> None:
        if self.sheet is None or (lines := self.columns[0].lines) is None:
            return
        for row in [*range(len(lines))[-3:], 0]:
            written = self.sheet.row(lines[row])
            for column in (column for column in self.columns if names_a_total(written.at(column.place))):
                if (cells := column.values.to_pylist()).count(cells[row]) == 1:
                    raise column.fault_at(row, f"is {cells[row]!r}: that is a totals row; remove it")

    def decimal_mark(self, columns: Sequence[Column]) -> str:
        if not (columns and self.sheet and self.sheet.joint != "," and "," in "".join(self.sheet.records)):
            return "."
        cells = pa.concat_arrays([column.values for column in columns])
        if mark := evident_decimal_mark(cells[:: 1 + len(cells) // _MARKED_CELLS].to_pylist()):
            return mark
        marked, with_points = (cells.filter(pc.match_substring(cells, mark)) for mark in ",.")
        # An even sample of each, so that the commoner mark wins.
        step = 1 + max(len(marked), len(with_points)) // _MARKED_CELLS
        return self.sheet.decimal_mark(marked[::step].to_pylist() + with_points[::step].to_pylist())


def read_table(source: Contents, asked: Collection[str]) -> Table:
    """`asked` are the names of columns that the caller gave."""
    if source.ending in PARQUET:
        return _parquet_table(source)
    if source.ending in ARRAYS:
        return _array_table(source)
    return _text_table(Sheet.of(source), asked)


def _parquet_table(source: Contents) -> Table:
    with source.reading():
        file = parquet.ParquetFile(pa.BufferReader(source.data))
        source.limit_cells(file.metadata.num_rows * file.metadata.num_columns)
        table = file.read()
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
    # pandas stores its index last. In front, and without its made-up name, it is as in a CSV file.
    stored = sorted(
        zip(table.column_names, table.columns, strict=True), key=lambda pair: pair[0] not in index
    )
    columns = [
        Column(source, place, "" if name == "__index_level_0__" else composed(name), values.combine_chunks())
        for place, (name, values) in enumerate(stored)
    ]
    return Table(columns, headed=True)


def _array_table(source: Contents) -> Table:
    arrays = source.arrays()
    if len(arrays) == 1:
        [array] = arrays.values()
        return Table(_array_columns(source, array, "the array"), headed=array.dtype.names is not None)
    X, y = (next((name for name in arrays if name.casefold() == letter), None) for letter in "xy")
    if X is None or y is None:
        raise source.fault(f"expected arrays called X and y, but it holds {listed(list(arrays) or ['none'])}")
    columns = _array_columns(source, arrays[X], X)
    if arrays[y].shape not in ((len(arrays[X]),), (len(arrays[X]), 1)):
        raise source.fault(
            f"{X} has {len(arrays[X]):,} rows, but {y} has shape {arrays[y].shape}; expected a label for each"
        )
    label = Column(source, len(columns), y, _arrow(source, arrays[y].ravel()))
    others = [repr(name) for name in arrays if name not in (X, y)]
    notes = (f"only {X} and {y} were read, not {listed(others)}",) if others else ()
    return Table([*columns, label], headed=False, label=label, notes=notes)


def _array_columns(source: Contents, array: Array, what: str) -> list[Column]:
    if array.dtype.names and array.ndim == 1:
        return [
            Column(source, place, name, _arrow(source, array[name]))
            for place, name in enumerate(array.dtype.names)
        ]
    if array.ndim != 2:
        raise source.fault(f"expected rows × columns, but {what} has shape {array.shape}")
    return [Column(source, place, "", _arrow(source, values)) for place, values in enumerate(array.T)]


def _arrow(source: Contents, values: Array) -> pa.Array:
    if values.dtype.kind not in "biufSU" or values.ndim != 1:
        raise source.fault(f"expected real numbers or text, but it holds {values.dtype}")
    with source.reading():
        return pa.array(values.astype(float) if values.dtype in (np.float16, np.longdouble) else values)


def _text_table(sheet: Sheet, asked: Collection[str]) -> Table:
    layout = Layout(sheet, asked)
    top, headed = layout.top()
    lines, cells = layout.cells(top, headed)
    columns = [
        Column(sheet.source, place, top.at(place) if headed else "", values, lines)
        for place, values in enumerate(cells)
    ]
    return Table(list(dropwhile(Column.is_margin, columns)), headed, sheet)
