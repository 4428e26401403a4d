"""Codes, the distances between their rows, and Hamming decoding."""

from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundkit.arguments import check_choice
from boundkit.arrays import Integers, distinct_rows, first_place
from boundkit.errors import InputError
from boundkit.reductions import steps

Code = NDArray[np.int8]
Zeros = Literal["ignore", "half"]
ZEROS = get_args(Zeros)


def as_code(code: ArrayLike) -> Code:
    """Check a code, and return a copy of it as an array of `int8`.

    Parameters
    ----------
    code
        Classes × columns of +1, -1 and 0, with no two rows equal. A column's classifier tells the classes
        marked +1 from those marked -1, and is not trained on those marked 0.

    Examples
    --------
    >>> from boundkit.reductions import as_code
    >>> as_code([[1, 0], [-1, 1], [0, -1]]).shape
    (3, 2)
    """
    table = np.asarray(code, dtype=None if isinstance(code, np.ndarray) else object)
    if table.ndim == 1 and all(np.ndim(row) == 1 for row in table):
        for number, row in enumerate(table):
            if len(row) != len(table[0]):
                raise InputError(f"code[{number}] has {len(row)} entries, but code[0] has {len(table[0])}")
    if table.ndim != 2 or len(table) < 2 or table.shape[1] < 1:
        raise InputError(f"a code is classes × columns, at least 2 × 1, but this one has shape {table.shape}")
    if table.dtype.kind == "b":
        raise InputError("a code holds +1, -1 and 0, not True and False")
    signs = (table == 1).astype(np.int8) - (table == -1).astype(np.int8)
    if place := first_place((signs == 0) & (table != 0)):
        row, column = place
        raise InputError(f"code[{row}][{column}] is {table[row, column]}; entries must be +1, -1 or 0")
    first, group = distinct_rows(signs)
    if place := first_place(first[group] != np.arange(len(signs))):
        twins = f"rows {first[group[place]]} and {place[0]}"
        raise InputError(f"{twins} of the code are equal: their classes cannot be told apart")
    return signs


def _disagreements(words: Code, code: Code) -> Integers:
    """words × classes: the sum of `steps.disagreement` over the columns, as two matrix products."""
    # Counts below 2**24 are exact in float32, which BLAS multiplies fastest.
    exact = np.float32 if code.shape[1] < 2**24 else np.float64
    plus, minus = (
        (words * sign > 0).astype(exact) @ steps.disagreement(sign, code).T.astype(exact) for sign in (1, -1)
    )
    return (plus + minus).astype(np.int64)


def row_distances(code: ArrayLike) -> Integers:
    """Count, for each two rows of a code, the columns in which they have opposite signs.

    Parameters
    ----------
    code
        Classes × columns of +1, -1 and 0. Zeros add nothing to a distance.

    Returns
    -------
    ndarray
        Classes × classes, with 0 on the diagonal.

    Examples
    --------
    >>> from boundkit.reductions import make_code, row_distances
    >>> row_distances(make_code("ordinal", 3)).tolist()
    [[0, 1, 2], [1, 0, 1], [2, 1, 0]]
    """
    signs = as_code(code)
    return _disagreements(signs, signs)


def hamming_distances(code: ArrayLike, outputs: ArrayLike, zeros: Zeros = "ignore") -> NDArray[np.float64]:
    """Count, for each row of outputs and each class, the columns in which their signs are opposite.

    Parameters
    ----------
    code
        Classes × columns of +1, -1 and 0.
    outputs
        Rows × columns. An output counts as +1 if it is positive or true, and as -1 otherwise.
    zeros
        What a zero of the code costs: nothing with `"ignore"`, as in Theorem 6, or 1/2 with `"half"`.

    Returns
    -------
    ndarray
        Rows × classes.

    Examples
    --------
    >>> from boundkit.reductions import hamming_distances, make_code
    >>> hamming_distances(make_code("all_pairs", 3), [[0.8, 0.3, -0.5]]).tolist()
    [[0.0, 2.0, 1.0]]
    """
    signs, values = as_code(code), np.asarray(outputs)
    check_choice("zeros", zeros, ZEROS)
    if values.ndim != 2 or values.shape[1] != signs.shape[1] or values.dtype.kind not in "biuf":
        raise InputError(f"outputs must be numbers, rows × {signs.shape[1]}, but have shape {values.shape}")
    if place := first_place(np.isnan(values)):
        row, column = place
        raise InputError(f"outputs[{row}][{column}] is NaN")
    distances = _disagreements(np.where(values > 0, np.int8(1), np.int8(-1)), signs).astype(float)
    return distances + (signs == 0).sum(axis=1) / 2 if zeros == "half" else distances


def hamming_decode(code: ArrayLike, outputs: ArrayLike, zeros: Zeros = "ignore") -> Integers:
    """Choose, for each row of outputs, the class at the least Hamming distance; of several, the first.

    Parameters
    ----------
    code, outputs, zeros
        As for `hamming_distances`.

    Returns
    -------
    ndarray
        A class number for each row.

    Examples
    --------
    >>> from boundkit.reductions import hamming_decode, make_code
    >>> hamming_decode(make_code("one_per_class", 3), [[-0.9, 0.4, -0.2], [-1, -1, 1]]).tolist()
    [1, 2]
    """
    return hamming_distances(code, outputs, zeros).argmin(axis=1)
