"""Checked input as rationals, which is all that the searches and the checkers work in."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from boundkit.arrays import Array, first_place
from boundkit.bounds.inputs import as_signs, columns_as_rows, matched, within
from boundkit.errors import InputError
from boundkit.notation.numbers import Labelled, Table, entry_name, is_pandas, is_rational, unmasked
from boundkit.rounding import spelled


def rationals(numbers: Array, name: str, read: Callable[[float], Fraction] = spelled) -> Array:
    """Checked numbers as Fractions, each distinct float being read once."""
    if numbers.dtype != object:
        distinct, where = np.unique(numbers, return_inverse=True)
        return np.array([read(x) for x in distinct.tolist()], dtype=object)[where.reshape(numbers.shape)]
    if set(map(type, numbers.flat)) == {Fraction}:
        return numbers
    if place := first_place(~np.vectorize(is_rational, [bool])(numbers)):
        raise InputError(f"{entry_name(name, place)} is {numbers[place]}; give a rational or a float")
    return np.asarray(np.frompyfunc(Fraction, 1, 1)(numbers))


def over_common_denominator(values: Sequence[Fraction]) -> tuple[list[int], int]:
    unit = math.lcm(*{value.denominator for value in values})
    return [value.numerator * (unit // value.denominator) for value in values], unit


def measured_rate(value: float) -> Fraction:
    """The ratio of two counts that a float stands for, such as 1/3, or else the decimal that it prints as."""
    ratio = Fraction(value).limit_denominator(10**6)
    return ratio if float(ratio) == value else spelled(value)


def as_game_weights(weights: Table) -> Array:
    """n × n numbers that are not negative. The diagonal plays no part."""
    matrix = within(columns_as_rows(unmasked(weights), "weights"), "weights", None)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or len(matrix) < 2:
        raise InputError(f"weights must be n × n for n >= 2 nodes, but has shape {matrix.shape}")
    return matrix


def as_joint_errors(joint: Table, code: Table, given: Table, errors: Array) -> list[list[list[Fraction]]]:
    """classes × columns × columns, from that or from one matrix for all; 0 where a class's bit is 0.

    `errors` is `given` as classes × columns. DataFrames follow the code's columns, or else those of `given`.
    """
    names = next((table.axes[-1] for table in (code, given) if is_pandas(table)), None)

    def in_order(matrix: Table) -> Table:
        if not (is_pandas(matrix) and matrix.ndim == 2):
            return unmasked(matrix)
        square: Labelled = columns_as_rows(matrix, "joint")
        places = slice(None) if names is None else matched(square.index, names, "joint", "the code's columns")
        return square.iloc[places, places].to_numpy()

    tables = list(map(in_order, joint)) if isinstance(joint, list | tuple) else in_order(joint)
    numbers = within(tables, "joint", 1)
    code = as_signs(code)
    classes, columns = code.shape
    if numbers.shape not in ((columns, columns), (classes, columns, columns)):
        raise InputError(
            f"joint must be columns × columns ({columns} × {columns}), or one such matrix for each of the "
            f"{classes} classes, but has shape {numbers.shape}"
        )
    rates = np.broadcast_to(rationals(numbers, "joint", measured_rate), (classes, columns, columns))
    matrices = []
    for i, (word, row) in enumerate(zip(code != 0, errors, strict=True)):
        matrix = np.where(np.outer(word, word), rates[i], np.array(Fraction(0)))
        _check_against(matrix, row, entry_name("joint", [i] * (numbers.ndim - 2)), i)
        matrices.append(matrix.tolist())
    return matrices


def _check_against(matrix: Array, errors: Array, name: str, true_class: int) -> None:
    if place := first_place(matrix.diagonal() != errors):
        (s,) = place
        raise InputError(
            f"{name}[{s}][{s}] is {matrix[s, s]}, but the diagonal must repeat the errors: column {s} has "
            f"{errors[s]} on class {true_class}"
        )
    if place := first_place(matrix != matrix.T):
        s, t = place
        raise InputError(f"{name}[{s}][{t}] is {matrix[s, t]}, but {name}[{t}][{s}] is {matrix[t, s]}")
    if place := first_place(matrix > errors[:, None]):
        s, t = place
        raise InputError(f"{name}[{s}][{t}] is {matrix[s, t]}, above column {s}'s own error of {errors[s]}")
