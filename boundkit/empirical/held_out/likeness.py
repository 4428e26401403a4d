"""Which rows are equal or nearly equal, whatever holds them: arrays, sparse matrices, data frames, texts."""

from itertools import pairwise
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse, special
from scipy.spatial import KDTree
from sklearn.preprocessing import StandardScaler

from boundkit.arrays import Array, Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.plain_scorer import dense
from boundkit.learn.rows import Rows, as_rows, entry_keys, row_keys, spelling

type Table = NDArray[np.float32] | sparse.csr_array

# In a feature with at most this many values, each is next to the following one however far that is.
FEW_VALUES = 32
_RESOLUTION = 2.0**-19  # `row_keys` cannot tell values apart that are much closer than this, for their size
_MISSING = 1e38
FALSE_ALARM = 1e-3  # the level of each test
# Two rows are one if they are this much nearer to each other than to a third, and chance does not explain it.
_NEARNESS = (0.2, 0.1, 1e-2, 1e-3, 1e-4)
_DIRECTIONS = 4  # rows are searched in a projection, where that takes n log n steps


def tail(count: Integers | int, trials: Integers | int, chance: float) -> Floats:
    """The binomial chance of `count` or more."""
    return np.asarray(special.bdtrc(count - 1, trials, chance))


def contents(table: Table) -> tuple[Integers, Integers]:
    """Where each distinct row first stands, and for every row which of those it equals."""
    return np.unique(row_keys(table), return_index=True, return_inverse=True)[1:]


def unrounded(*parts: Rows) -> Table:
    """The parts' rows as one table, with one spelling for a row and its roundings."""
    table = stacked(*parts)
    while True:
        first, of_row = contents(table)
        same = _same_but_for_rounding(table[first])
        if (same == np.arange(len(first))).all():
            return table
        table = table[first[same[of_row]]]


def _same_but_for_rounding(table: Table) -> Integers:
    """For each of some distinct rows, an earlier one that it is the same as, or else itself.

    Among independent draws, in one dimension or more, the distance to the nearest row over that to the next
    is below r at most r times as often as it is below 1.
    """
    rows, whole = np.arange(table.shape[0]), table.data if isinstance(table, sparse.csr_array) else table
    if len(rows) < 3 or ((whole == whole.round()) & (np.abs(whole) < 1e6)).all():
        return rows
    directions = np.linalg.qr(np.random.default_rng(0).normal(size=(table.shape[1], _DIRECTIONS))).Q
    # A small feature beside large ones may have been rounded to 0.
    largest = np.ravel(dense(abs(table).max(axis=0)))
    directions[(largest < 0.01 * min(float(largest.max()), 5)) & ((table != 0).sum(axis=0) < len(rows))] = 0
    points = comparable(table) @ directions
    distances, nearest = KDTree(points).query(points, [1, 2, 3])
    twin = np.where(nearest[:, 1] == rows, nearest[:, 0], nearest[:, 1])
    near = np.flatnonzero((twin < rows) & (distances[:, 1] < distances[:, 2] / 2))
    # Rounding leaves the whole part, or two figures.
    excess = abs(table[near] - table[twin[near]]) - 0.05 * abs(table[near])
    close = near[(excess > 0.95).sum(axis=1) == 0]
    for ratio in _NEARNESS:
        found = close[distances[close, 1] < ratio * distances[close, 2]]
        if len(found) > 1 and tail(len(found), len(near), 2 * ratio) < FALSE_ALARM / len(_NEARNESS):
            rows[found] = twin[found]
            break
    return rows


def comparable(table: Table) -> Floats | sparse.csr_array:
    """Each feature in units of its spread, and 0 for what is missing."""
    known = (table - table * (table == _MISSING)).astype(float)
    return StandardScaler(with_mean=False).set_output(transform="default").fit_transform(known)


def stacked(*parts: Rows) -> Table:
    """The parts' rows as one table, in float32 so that a row is itself in any dtype."""
    tables = [as_rows(part) for part in parts]
    if all(isinstance(table, pd.DataFrame) and table.columns.is_unique for table in tables):
        names = [name for name in tables[0] if all(name in table for table in tables)]
        tables = [table[names] for table in tables] if names else tables
    tables = [table if sparse.issparse(table) else _as_array(table) for table in tables]
    if len(widths := {table.shape[1] for table in tables}) > 1:
        raise InputError(f"some rows have {min(widths)} features and others {max(widths)}")
    if any(map(sparse.issparse, tables)):
        whole = sparse.vstack([sparse.csr_array(table, dtype=float) for table in tables], format="csr")
        whole.sum_duplicates()
        whole.data = _single(whole.data)
        whole.eliminate_zeros()
        return whole
    if all(table.dtype.kind in "biuf" for table in tables):
        return np.vstack([_single(table) for table in tables]) if len(tables) > 1 else _single(tables[0])
    entries = np.vstack([table.astype(object) for table in tables])
    return _single(np.column_stack([_numbered(column) for column in entries.T]))


def _as_array(X: Rows) -> Array:
    if isinstance(X, pd.DataFrame) and all(dtype.kind in "biuf" for dtype in X.dtypes):
        X = X.to_numpy(dtype=float, na_value=np.nan)  # numpy would make objects of mixed columns
    return np.asarray(X).reshape(X.shape[0], -1)


def _single(values: Array) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        single = values.astype(np.float32)
    single[~np.isfinite(single)] = _MISSING
    return single


def _numbered(column: Array) -> Array:
    """One or two columns of numbers that are equal where the entries are."""
    column = np.where(pd.isna(column), np.nan, column)
    if all(issubclass(kind, Real | np.bool_) for kind in set(map(type, column))):
        return column.astype(float)
    codes, distinct = pd.factorize(np.array(list(map(spelling, column)), dtype=object))
    # Texts have no neighbours as categories do, and a step in one of two columns leads to no other row.
    return codes if len(distinct) <= FEW_VALUES else np.column_stack([codes, codes])


def near_repeats(table: Table) -> Integers:
    """For each row, how many others are equal to it but for one step in one feature, or one category.

    Each entry is replaced in turn by the step below it and the step above it, and equal results are counted.
    A step from level 0 is written as no entry at all, which also joins the categories of a one-hot feature.
    """
    by_column, size = sparse.csc_array(table), table.shape[0]
    levels = np.empty(by_column.nnz, dtype=int)
    for start, stop in pairwise(np.unique(by_column.indptr).tolist()):
        levels[start:stop] = _levels(by_column.data[start:stop], has_zero=stop - start < size)
    columns = np.repeat(np.arange(table.shape[1]), np.diff(by_column.indptr))[levels != 0]
    rows, levels = by_column.indices[levels != 0], levels[levels != 0]
    entries, whole = entry_keys(levels, columns), np.zeros(size, dtype=np.uint64)
    np.add.at(whole, rows, entries)
    steps = [np.where(np.abs(step) < 1, 0, step) for step in (levels - 0.5, levels + 0.5)]
    keys = np.concatenate([whole, *(whole[rows] - entries + entry_keys(step, columns) for step in steps)])
    ordered = np.sort(keys)
    shared, others = np.unique(ordered[1:][ordered[1:] == ordered[:-1]], return_counts=True)
    place = pd.Index(shared).get_indexer(keys)
    owners = np.concatenate([np.arange(size), rows, rows])
    return np.bincount(owners[place >= 0], others[place[place >= 0]], size).astype(int)


def _levels(entries: Floats, has_zero: bool) -> Integers:
    """Whole numbers in the entries' order, 1 apart where they are a smallest step apart.

    Level 0 is the value 0, or else the least value.
    """
    values = np.unique(np.concatenate((entries, 0), axis=None) if has_zero else entries).astype(float)
    levels = np.arange(len(values))
    if len(values) > FEW_VALUES:
        gaps = np.diff(values)
        levels[1:] += np.cumsum(gaps > np.maximum(1.5 * gaps.min(), _RESOLUTION * np.abs(values[1:])))
    origin = levels[np.searchsorted(values, 0)] if has_zero else 0
    return levels[np.searchsorted(values, entries)] - origin
