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
    """A checked copy of a code: classes × columns of +1, -1 and 0, no two rows equal."""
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
    """classes × classes: in how many columns two rows have opposite signs. Zeros are ignored."""
    signs = as_code(code)
    return _disagreements(signs, signs)


def hamming_distances(code: ArrayLike, outputs: ArrayLike, zeros: Zeros = "ignore") -> NDArray[np.float64]:
    """rows × classes. An output counts as +1 if it is positive, and as -1 otherwise.

    A zero in the code costs nothing with `zeros="ignore"`, as in Theorem 6, and 1/2 with `zeros="half"`.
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
    """The class whose row is nearest to each row of outputs; of several, the first."""
    return hamming_distances(code, outputs, zeros).argmin(axis=1)
