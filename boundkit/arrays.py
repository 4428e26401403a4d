"""Names for the kinds of array, and the operations on rows that numpy lacks."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# An array, a sparse matrix, a data frame or a list of texts. scipy and pandas ship no types.
Rows = Any
Array = NDArray[Any]
Booleans = NDArray[np.bool_]
Floats = NDArray[np.floating]
Integers = NDArray[np.integer]
Matrix = ArrayLike | Sequence[Sequence[Fraction | float]]  # of errors, which may be exact


def first_place(marked: ArrayLike) -> tuple[int, ...]:
    """The indices of the first true entry, row by row; empty, and so false, if there is none."""
    marks = np.atleast_1d(marked)
    return tuple(map(int, np.unravel_index(marks.argmax(), marks.shape))) if marks.any() else ()


def distinct_rows(table: Array) -> tuple[Integers, Integers]:
    """Where each distinct row first stands, and for every row which of those it equals, byte for byte."""
    # Comparing rows as bytes is many times faster than np.unique(axis=0).
    keys = np.ascontiguousarray(table).view(np.dtype((np.void, table.itemsize * table.shape[1]))).ravel()
    _, first, group = np.unique(keys, return_index=True, return_inverse=True)
    return first, group


def row_products(rows: Rows, matrix: Floats) -> Floats:
    """`rows @ matrix`, each row rounded exactly as it would be alone.

    BLAS orders its additions by the shape of the whole product. A stack of one-row products makes the same
    call for every row. scipy's sparse product already works row by row.
    """
    if isinstance(rows, np.ndarray):
        stack = np.ascontiguousarray(rows, dtype=np.float64)[:, None, :]
        return np.matmul(stack, matrix)[:, 0]
    return np.asarray(rows @ matrix)
