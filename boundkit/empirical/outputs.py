"""Reading the plain outputs of classifiers: what each column is, and which sign it has."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Array, Floats, first_place
from boundkit.empirical.audits.report import Label
from boundkit.empirical.tournaments import blocks
from boundkit.errors import InputError
from boundkit.reductions import pairs

Columns = Literal["pairs", "classes"]

_BETWEEN_A_PAIR = ("-", "_", "/", ":", ",", ", ", " vs ", "_vs_", " v ")


def as_table(outputs: ArrayLike) -> Array:
    if isinstance(outputs, np.ma.MaskedArray) and outputs.mask.any():
        raise InputError(f"outputs{list(first_place(outputs.mask))} is masked")
    try:
        table = np.asarray(outputs)
    except ValueError as error:
        raise InputError("outputs is ragged: every row must have the same length") from error
    if table.dtype.kind not in "biuf":
        raise InputError(f"outputs must be numbers or truth values, not {table.dtype}")
    return table


def shaped(table: Array, shapes: Sequence[tuple[int, ...]], purpose: str, advice: str = "") -> Array:
    if table.ndim == 1 and (len(table), 1) in shapes:
        return table[:, None]
    if table.shape not in shapes:
        expected = " or ".join(map(str, shapes))
        raise InputError(
            f"for y and {purpose}, outputs must have shape {expected}, but has shape {table.shape}{advice}"
        )
    return table


def require_one_reading(table: Array, rows: int, k: int) -> None:
    """Refuse, where the caller has not said what the columns are, the shapes that fit both readings."""
    if k == 3 and table.shape == (rows, 3):
        raise InputError(
            'three classes have three pairs, so say what the columns are: columns="classes" for a score or '
            'probability of each class, as decision_function and predict_proba give, or columns="pairs"'
        )
    if k == 2 and table.shape in ((rows,), (rows, 1)):
        raise InputError(
            'say which of the two classes a positive output stands for: columns="classes" for the second, as '
            'in scikit-learn, or columns="pairs" for the first'
        )


def _class_columns(outputs: ArrayLike, classes: list[Label]) -> list[int] | None:
    """Each class's column, if the outputs are a data frame whose columns are named after the classes."""
    names, wanted = _names(outputs), list(map(str, classes))
    return [names.index(name) for name in wanted] if sorted(names) == sorted(wanted) else None


def code_columns(outputs: ArrayLike, code: ArrayLike, classes: list[Label]) -> list[int] | slice:
    """Where each of the code's columns stands in the outputs: by name, if both have the same names."""
    names, wanted = _names(outputs), _names(code)
    if names and len(set(names)) == len(names) and sorted(names) == sorted(wanted):
        return [names.index(name) for name in wanted]
    if (places := _class_columns(outputs, classes)) and places != sorted(places):
        raise InputError(
            'the columns of outputs are named after the classes, in another order: pass columns="classes" '
            "in place of the code, or reorder them"
        )
    return slice(None)


def require_pairs_in_order(outputs: ArrayLike, classes: list[Label]) -> None:
    """Refuse a data frame whose columns' names say that they are not the pairs in their order."""
    if _class_columns(outputs, classes):
        raise InputError('the columns of outputs are named after the classes: pass columns="classes"')
    names = _names(outputs)
    for between in _BETWEEN_A_PAIR if names else ():
        wanted = [f"{a}{between}{b}" for a, b in combinations(classes, 2)]
        known = {*wanted, *(f"{b}{between}{a}" for a, b in combinations(classes, 2))}
        if names != wanted and known.issuperset(names):
            found, expected = next(pair for pair in zip(names, wanted, strict=True) if len(set(pair)) > 1)
            raise InputError(
                f"outputs has column {found!r} where the pair {expected!r} belongs; reorder the columns, or "
                "give their order as classes="
            )


def _names(outputs: ArrayLike) -> list[str]:
    """None for an array, or for a data frame whose columns are merely numbered."""
    names = list(getattr(outputs, "columns", ()))
    if names == list(range(len(names))):
        return []
    return ["-".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in names]


def looks_like_probabilities(table: Array) -> bool:
    return bool(table.min() >= 0 and table.max() <= 1)


def signed_scores(table: Array, threshold: float | None) -> Iterator[Floats]:
    """Blocks of signed scores. Probabilities p, and so truth values, become 2p - 1."""
    if table.ndim == 2 and threshold is None and looks_like_probabilities(table):
        if not ((table == 0) | (table == 1)).all():
            raise InputError(
                "all outputs are between 0 and 1: pass threshold=0.5 if they are probabilities, "
                "or threshold=0 if they are signed scores"
            )
        threshold = 0.5
    if table.ndim == 3:
        _require_both_sides(table)
    for block in blocks(len(table), table[0].size):
        values = table[block].astype(float)
        if table.ndim == 3:
            values[:, np.eye(table.shape[1], dtype=bool)] = 0
        if place := first_place(~np.isfinite(values)):
            row, *rest = place
            raise InputError(f"outputs{[block.start + row, *rest]} is {values[place]}, not a finite number")
        if table.ndim == 3:
            yield _differences(values, block.start, threshold)
        else:
            yield (values - threshold) * (2 if threshold == 0.5 else 1) if threshold else values


def _require_both_sides(table: Array) -> None:
    """Probabilities in one triangle alone would all beat the zeros across from them."""
    used = table.any(axis=0)
    if np.triu(used, 1).any() != np.tril(used, -1).any() and looks_like_probabilities(table):
        raise InputError("outputs fills only one triangle of each k × k table: give [r, j, i] as well")


def _differences(values: Floats, start: int, threshold: float | None) -> Floats:
    first, second = pairs(values.shape[1])
    own, across = values[:, first, second], values[:, second, first]
    undecided = own == across if threshold is None else (own > threshold) == (across > threshold)
    if place := first_place(undecided):
        row, pair = place
        i, j, row = first[pair], second[pair], start + row
        relation = "equals" if threshold is None else "is on the same side of the threshold as"
        raise InputError(
            f"outputs[{row}, {i}, {j}] {relation} outputs[{row}, {j}, {i}], so that match has no winner"
        )
    return np.subtract(own, across)
