"""Rows of any kind that a base learner may read: arrays, sparse matrices, data frames, texts."""

from collections.abc import Callable
from numbers import Real
from zlib import crc32

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from boundkit.arrays import Array, Integers, Rows
from boundkit.progress import track

Keys = NDArray[np.uint64]

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)
_ENTRIES_TO_HASH_AT_ONCE = 2**18


def is_frame(X: Rows) -> bool:
    """Whether X is from pandas or polars."""
    return hasattr(X, "iloc") or hasattr(X, "with_columns")


def as_rows(X: Rows) -> Rows:
    """X in a form that `take` can index. Its entries are for the base learner to judge."""
    if sparse.issparse(X):
        return X.tocsr()
    if is_frame(X):
        return X
    if np.ma.is_masked(X):
        return np.where(X.mask, np.nan, X.data)
    if not isinstance(X, list | tuple):
        return np.asarray(X)
    sequences = all(isinstance(row, list | tuple | np.ndarray | Real) for row in X)
    if not sequences or len({np.size(row) for row in X}) > 1:
        return np.fromiter(X, dtype=object, count=len(X))
    table = np.asarray(X)
    return np.array(X, dtype=object) if table.dtype.kind in "SU" else table


def take(X: Rows, rows: Integers | slice) -> Rows:
    if isinstance(X, np.ndarray) and not isinstance(rows, slice) and X.flags.c_contiguous:
        return X.take(rows, axis=0)
    return X.iloc[rows] if hasattr(X, "iloc") else X[rows]


def width(X: Rows) -> int:
    """How many numbers a row holds."""
    if sparse.issparse(X):
        return int(X.nnz // X.shape[0]) + 1
    return int(X.shape[1]) if len(X.shape) > 1 else 1


def in_blocks(function: Callable[[Rows], Array], X: Rows, size: int) -> Array:
    """`function(X)`, computed `size` rows at a time so that its working memory is bounded."""
    count, size = X.shape[0], max(size, 1)
    if count <= size:
        return function(X)
    first = function(take(X, slice(size)))
    result = np.empty((count, *first.shape[1:]), dtype=first.dtype)
    result[:size] = first
    starts = range(size, count, size)
    for start in track(starts, "Predicting", len(starts)):
        result[start : start + size] = function(take(X, slice(start, start + size)))
    return result


def _mix(keys: Keys) -> Keys:
    """The finaliser of the SplitMix64 generator. It keeps 0 at 0."""
    mixed: Array = (keys ^ (keys >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ (mixed >> 27)) * np.uint64(0x94D049BB133111EB)
    return mixed ^ (mixed >> 31)


def entry_keys(values: Array, columns: Integers) -> Keys:
    # Twenty bits of the mantissa are kept, so the rounding noise of an earlier pipeline step does not count.
    bits = (np.add(values, 0.0, dtype=np.float64).view(np.uint64) + np.uint64(2**31)) >> 32
    return _mix(bits * (_mix(columns.astype(np.uint64) + _GOLDEN_RATIO) | np.uint64(1)))


def spelling(entry: object) -> str:
    if isinstance(entry, dict):
        return str(sorted(entry.items(), key=repr))
    return str(entry.tolist() if isinstance(entry, np.ndarray) else entry)


def _as_number(entry: object) -> float:
    if isinstance(entry, Real | np.bool_):
        return float(entry)
    return float(crc32(spelling(entry).encode(errors="backslashreplace")))


def row_keys(X: Rows) -> Keys:
    """A hash of each row's values. Dense, sparse and data-frame forms of a row hash alike."""
    if sparse.issparse(X):
        running = np.cumulative_sum(entry_keys(X.data, X.indices), include_initial=True)
        return np.diff(running[X.indptr])
    table = np.asarray(X).reshape(X.shape[0], -1)

    def keys(block: Array) -> Keys:
        if block.dtype.kind not in "biuf":
            block = np.asarray(np.frompyfunc(_as_number, 1, 1)(block), dtype=float)
        return entry_keys(block, np.arange(block.shape[1])).sum(axis=1, dtype=np.uint64)

    return in_blocks(keys, table, _ENTRIES_TO_HASH_AT_ONCE // table.shape[1])


def row_draws(X: Rows, sizes: tuple[int, ...], seed: int) -> Integers:
    """rows × len(sizes) of uniform draws that depend on the row and the seed alone, never on the batch."""
    if not sizes:
        return np.zeros((X.shape[0], 0), dtype=np.intp)
    streams = _mix(row_keys(X) + np.uint64(seed))
    uniform = _mix(streams[:, None] + np.arange(1, len(sizes) + 1, dtype=np.uint64) * _GOLDEN_RATIO)
    return (((uniform >> 32) * np.array(sizes, dtype=np.uint64)) >> 32).astype(np.intp)
