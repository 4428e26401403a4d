"""A table of labelled examples."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import isclose

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import sparse
lazy from sklearn.datasets import load_digits, load_svmlight_file

from boundkit.arguments import listed
from boundkit.arrays import Integers, first_place
from boundkit.formats.tables import features
from boundkit.formats.tables.columns import Column, Table, read_table
from boundkit.formats.tables.contents import SVMLIGHT, Contents, FilePath
from boundkit.formats.tables.features import Encoded, Features
from boundkit.formats.tables.labels import default_label, read_labels

_SVMLIGHT_LINE = re.compile(rb"[-+]?[0-9.]+( +[0-9]+:[-+0-9.eE]+){3,} *\r?\n")


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of labelled examples, as `read_dataset` returns it.

    Attributes
    ----------
    name
        The file's name.
    X
        Rows × features, with NaN where a number is missing. It is a scipy sparse array if it has over 10
        million cells and over nine in ten are 0.
    y
        Each row's label, as text.
    label
        The name of the column that `y` came from, or else its position.
    notes
        What you should know about how the file was read, such as the columns that were left out.

    Examples
    --------
    >>> from boundkit.formats.tables import load_default_dataset
    >>> data = load_default_dataset()
    >>> data.name, data.y[:3].tolist()
    ('digits', ['0', '1', '2'])
    """

    name: str
    X: Features
    y: NDArray[np.str_]
    label: str = "label"
    notes: tuple[str, ...] = ()


def load_default_dataset() -> Dataset:
    """Load the handwritten digits that come with scikit-learn (E. Alpaydin and C. Kaynak, 1998).

    `boundkit audit` and `boundkit compare` use them when they are given no file.

    Examples
    --------
    >>> from boundkit.formats.tables import load_default_dataset
    >>> load_default_dataset().X.shape
    (1797, 64)
    """
    X, y = load_digits(return_X_y=True)
    return Dataset("digits", X, y.astype(str))


def read_dataset(
    path: FilePath,
    label: str | int | None = None,
    *,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
) -> Dataset:
    r"""Read a table of labelled examples, as `boundkit audit` and `boundkit compare` do.

    A column of words becomes one indicator for each category, or a single one for two categories. A column is
    given by its name, or else by its position: 1 or `"first"`, 2, ..., -1 or `"last"`.

    Parameters
    ----------
    path
        UTF-8 text, a workbook, Parquet, .npy, .npz or svmlight. It may be packed as .gz, .bz2, .xz or .zip.
    label
        The column of classes. By default it is the one called label, class or target, or else the last if no
        other could be meant. A table without a header needs a position.
    drop
        Columns to leave out.
    keep
        Columns to use even if they look like row numbers.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from boundkit.formats.tables import read_dataset
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "plants.csv")
    ...     _ = file.write_text("size;soil;Label\n1,5;clay;fern\n0,2;sand;moss\n1,1;loam;fern")
    ...     data = read_dataset(file)
    >>> data.X[0].tolist(), data.y.tolist()
    ([1.5, 1.0, 0.0, 0.0], ['fern', 'moss', 'fern'])
    """
    source = Contents.read(path)
    chosen, drop, keep = (_names(given) for given in (label, drop, keep))
    if source.ending in SVMLIGHT:
        if chosen or drop or keep:
            raise source.fault("an svmlight file has no columns for --label, --drop or --keep to choose")
        return _svmlight_dataset(source)
    if _SVMLIGHT_LINE.match(source.data):
        raise source.fault("its cells are index:value pairs; to read it as svmlight, give it the ending .svm")
    table = read_table(source, {*chosen, *drop, *keep})
    if not table.columns or not len(table.columns[0].values):
        raise source.fault("it has no rows")
    dropped, kept = ({table.column(name) for name in names} for names in (drop, keep))
    columns = [column for column in table.columns if column not in dropped]
    if not columns:
        raise source.fault("every column is left out")
    labels = table.column(chosen[0]) if chosen else table.label or default_label(table, columns)
    if labels in dropped:
        raise source.fault(f"{labels.title} cannot both hold the labels and be left out")
    if table.label not in (None, labels):
        raise source.fault(f"its labels are in the array y, not in {labels.title}")
    table.refuse_named_total()
    y = read_labels(labels)
    classes = labels.spellings[1]
    encoded, notes = _features(table, [column for column in columns if column is not labels], classes, kept)
    if not encoded:
        raise source.fault(f"it has no feature beside the labels in {labels.title}")
    features.limit_features(source, sum(feature.width for feature in encoded))
    if table.sheet:
        _refuse_summary_rows(labels, classes, encoded)
    name = labels.name or str(labels.place + 1)
    return Dataset(source.name, features.side_by_side(encoded), y, name, (*table.notes, *notes))


def _names(given: Sequence[str | int] | str | int | None) -> list[str]:
    if given is None:
        return []
    items = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    return [str(item).strip() for item in items]


def _features(
    table: Table, columns: list[Column], classes: Integers, kept: set[Column]
) -> tuple[list[Encoded], list[str]]:
    notes = []
    first = table.columns[0]
    if table.headed and not first.name and first in columns and first not in kept and _names_rows(first):
        notes.append(f"{first.title} has no name and was left out as the names of the rows")
        columns = columns[1:]
    mark = table.decimal_mark(columns)
    used: dict[Column, Encoded] = {}
    for column, feature in zip(columns, features.encode(columns, mark), strict=True):
        numbered = column not in kept and features.numbers_rows(column, feature)
        suspect = numbered or (column not in kept and features.rises_with_rows(feature))
        if suspect and features.orders_labels(feature, classes):
            raise column.source.fault(
                f"{column.title} {'numbers' if numbered else 'seems to number'} the rows, and they are "
                "sorted by class, so it would leak the label; "
                "leave it out with --drop, or use it anyway with --keep"
            )
        if numbered:
            notes.append(f"{column.title} numbers the rows and was left out; --keep uses it")
        elif feature.missing == len(classes):
            notes.append(f"{column.title} has no values and was left out")
        else:
            used[column] = feature
    return list(used.values()), notes + _encoding_notes(used)


def _names_rows(column: Column) -> bool:
    spelled = column.spellings[0]
    return len(spelled) == len(column.values) or all(cell.strip().isdigit() for cell in spelled.to_pylist())


def _encoding_notes(used: dict[Column, Encoded]) -> list[str]:
    notes = []
    if counts := [
        f"{column.title} ({feature.categories})" for column, feature in used.items() if feature.categories
    ]:
        notes.append(f"read as categories, not numbers: {listed(counts)}")
    for categorical, remedy in (
        (False, "filled in from the training rows"),
        (True, "read as one more category"),
    ):
        gaps = {
            column.title: feature.missing
            for column, feature in used.items()
            if feature.missing and bool(feature.categories) == categorical
        }
        if gaps:
            notes.append(_missing_note(sum(gaps.values()), listed(list(gaps)), remedy))
    return notes


def _missing_note(count: int, where: str, remedy: str) -> str:
    return f"{count:,} missing {'value is' if count == 1 else 'values are'} {remedy}: in {where}"


def _refuse_summary_rows(labels: Column, classes: Integers, encoded: list[Encoded]) -> None:
    """Refuse a row of sums under the table, and a remark or a row of units that would pass as a class."""
    rows = len(classes)
    stated = [
        feature.values for feature in encoded if not feature.categories and not np.isnan(feature.values[-1])
    ]
    sums = all(isclose(values[-1], np.nansum(values[:-1]), rel_tol=1e-4, abs_tol=1e-8) for values in stated)
    if sums and any(values[-1] and (np.abs(values[:-1]) > 0).sum() > 3 for values in stated):
        raise labels.source.fault(f"{labels.where(rows - 1)} sums the rows above it: a totals row; remove it")
    for row in np.flatnonzero(np.bincount(classes)[classes] == 1).tolist():
        name = labels.values[row].as_py()
        if 2 * sum(feature.lacks(row) for feature in encoded) >= len(encoded):
            raise labels.fault_at(
                row, f"is {name!r}, a class of one row that looks like a remark or a row of units; remove it"
            )


def _svmlight_dataset(source: Contents) -> Dataset:
    with source.reading():
        rows, targets = load_svmlight_file(io.BytesIO(source.data))
    if not rows.nnz:
        raise source.fault("it has no rows with features")
    features.limit_features(source, rows.shape[1])
    if place := first_place(np.abs(rows.data) > features.LARGEST_VALUE):
        row = np.searchsorted(rows.indptr, place[0], side="right")
        raise source.fault(
            f"row {row} holds {rows.data[place]}; features must lie within ±{features.LARGEST_VALUE:g}"
        )
    y = read_labels(Column(source, 0, "label", pa.array(targets)))
    missing = int(np.isnan(rows.data).sum())
    notes = (_missing_note(missing, "the features", "filled in from the training rows"),) if missing else ()
    X = sparse.csr_array((rows.data, rows.indices.astype(np.int32), rows.indptr.astype(np.int32)), rows.shape)
    return Dataset(source.name, features.dense_if_small(X), y, notes=notes)
