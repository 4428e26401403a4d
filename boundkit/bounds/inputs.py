"""Checks on error matrices, column errors, weights and priors, for the whole package. No sympy is imported.

Each returns an array of float64, or of objects: Fractions, and sympy expressions where those were given.
"""

from collections.abc import Hashable, Iterable, Set
from functools import partial
from typing import Any, SupportsIndex, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundkit.arrays import Array, first_place
from boundkit.errors import InputError
from boundkit.notation.numbers import (
    Describe,
    Given,
    Labelled,
    Table,
    as_numbers,
    as_table,
    entry_name,
    is_pandas,
    is_symbolic,
    outside,
    unmasked,
)
from boundkit.reductions.codes import as_code

Order = Iterable[Hashable] | None  # classes' numbers or names


def class_names(table: Table) -> list[Any] | None:
    """The row labels of a DataFrame, which every result follows; None for anything else."""
    return list(table.index) if is_pandas(table) and table.ndim == 2 else None


def columns_as_rows(table: Table, name: str) -> Table:
    """A DataFrame with its columns in the order of its rows; anything else as it is."""
    if not is_pandas(table) or table.ndim != 2:
        return table
    return table.iloc[:, matched(table.columns, table.index, f"the columns of {name}", "its rows")]


def aligned(values: dict[str, Given]) -> dict[str, Given]:
    """Each pandas object in the order of the first, by name. A Series lies along a DataFrame's columns."""
    first: dict[int, tuple[str, Labelled]] = {}
    found = {name: value for name, value in values.items() if is_pandas(value)}
    for name, table in found.items():
        for axis, labels in enumerate(table.axes):
            other, wanted = first.setdefault(table.ndim - axis, (name, labels))
            if not labels.equals(wanted):
                found[name] = found[name].take(matched(labels, wanted, name, other), axis=axis)
    return values | found


def as_signs(code: Table) -> NDArray[np.int8]:
    return as_code(cast("ArrayLike", unmasked(code)))


def as_places(order: Order, names: list[Hashable] | None, size: int) -> NDArray[np.intp]:
    """The classes' numbers from the first place to the last, from an order of numbers or of `names`."""
    if order is None:
        return np.arange(size)
    listed = list(order) if isinstance(order, Iterable) and not isinstance(order, Set) else []
    if not all(isinstance(entry, Hashable) for entry in listed):
        listed = []
    if names is not None and set(listed) == set(names):
        listed = [names.index(name) for name in listed]
    if len(listed) != size or set(listed) != set(range(size)):
        raise InputError(f"order must list each of the {size} classes once, but is {order!r}")
    return np.array(listed, dtype=np.intp)


def as_error_matrix(errors: Table, name: str = "errors") -> Array:
    """k × k directed errors in [0, 1], with a zero diagonal. A DataFrame's columns follow its rows."""
    names = class_names(errors)
    table = as_table(columns_as_rows(unmasked(errors), name), name).copy()
    if table.ndim != 2 or table.shape[0] != table.shape[1] or len(table) < 2:
        raise InputError(f"{name} must be k × k for k >= 2 classes, but has shape {table.shape}")
    if all(_is_blank(entry) or is_symbolic(entry) for entry in table.diagonal()):
        np.fill_diagonal(table, 0)

    def describe(place: Iterable[SupportsIndex]) -> str:
        return entry_name(name, place if names is None else [repr(names[index]) for index in place])

    matrix = within(table, name, 1, describe)
    if place := first_place(matrix.diagonal() != 0):
        (i,) = place
        raise InputError(
            f"{describe((i, i))} is {matrix[i, i]}, but the diagonal must be 0: a class does not play "
            "itself. Entry [i][j] is the chance that the classifier of i against j is wrong on class i"
        )
    return matrix


def as_column_errors(errors: Table, code: Table, name: str = "errors", most: int | None = 1) -> Array:
    """classes × columns in [0, most], from that or from one error per column. 0 where the code is 0.

    `code` is one that `as_code` accepts. If both are pandas objects they are matched by name.
    """
    if is_pandas(errors) and is_pandas(code):
        labels = errors.columns if errors.ndim == 2 else errors.index
        places = matched(labels, code.columns, f"the columns of {name}", "the code's")
        errors = errors.take(places, axis=errors.ndim - 1)
        if errors.ndim == 2:
            errors = errors.take(matched(errors.index, code.index, f"the rows of {name}", "the code's"))
    used = as_table(code, "code") != 0
    table = as_table(errors, name)
    classes, columns = used.shape
    if table.shape in ((1, columns), (columns, 1)) and table.shape != used.shape:
        table = table.ravel()
    if table.shape not in ((columns,), used.shape):
        raise InputError(
            f"{name} must be one per column ({columns}) or classes × columns ({classes} × {columns}), "
            f"but has shape {table.shape}"
        )
    if table.ndim == 2:  # an error that is never measured may be left blank
        with np.errstate(invalid="ignore"):  # Python's comparison of a NaN may set the processor's flag
            blank = np.vectorize(_is_blank, [bool])(table) if table.dtype == object else table != table
        table = np.where(blank & ~used, 0, table) if blank.any() else table
    numbers = within(table, name, most)
    return np.where(used, numbers, numbers * 0)


def as_weights(weights: Table, name: str = "weights") -> Array:
    """One or more numbers that are not negative."""
    table = as_table(weights, name)
    if table.ndim == 2 and 1 in table.shape:
        table = table.ravel()
    if table.ndim != 1 or not len(table):
        raise InputError(f"{name} must be a list of one or more numbers, but has shape {table.shape}")
    return within(table, name, None)


def as_priors(priors: Table, k: int, names: list[Hashable] | None = None) -> Array:
    """k shares or counts, not all 0. A Series is matched to `names`."""
    if is_pandas(priors):
        priors = priors.squeeze(axis=int(priors.shape[1] == 1)) if priors.ndim == 2 else priors
        if names is None and set(priors.index) == set(range(k)):
            names = list(range(k))
        if names is not None:
            priors = priors.take(matched(priors.index, names, "the priors", "the classes"))
        elif not priors.index.is_monotonic_increasing:  # as from value_counts, which sorts by count
            raise InputError(
                "the priors have names in no sorted order, and the errors have none to match them to: give "
                "the errors as a DataFrame, or the priors as a list in the classes' order"
            )
    shares = as_weights(priors, "priors")
    if len(shares) != k:
        raise InputError(f"there are {len(shares)} priors for {k} classes")
    if shares.sum() == 0:
        raise InputError("the priors are all 0")
    return shares


def _is_blank(entry: object) -> bool:
    return entry is None or type(entry).__name__ == "NAType" or bool(entry != entry)


def within(table: Table, name: str, most: int | None, describe: Describe | None = None) -> Array:
    """Checked numbers from 0 to `most`."""
    numbers, describe = as_numbers(table, name, describe), describe or partial(entry_name, name)
    rule = "it must not be negative" if most is None else f"an error must be between 0 and {most}"
    if place := first_place(outside(numbers, 0, most)):
        raise InputError(f"{describe(place)} is {numbers[place]}; {rule}")
    return numbers


def matched(labels: Iterable[Hashable], wanted: Iterable[Hashable], these: str, those: str) -> list[int]:
    """Where each wanted label stands. Labels are compared as text, since read_csv makes headers text."""
    have, want = [str(label) for label in labels], [str(label) for label in wanted]
    places = {label: place for place, label in enumerate(have)}
    for group, where in ((have, these), (want, those)):
        if len(set(group)) < len(group):
            raise InputError(f"{next(x for x in group if group.count(x) > 1)!r} is repeated in {where}")
    if set(have) == set(want):
        return [places[label] for label in want]
    unnamed = [str(place) for place in range(len(have))]
    if len(have) == len(want) and unnamed in (have, want) and not set(have) & set(want):
        return list(range(len(have)))
    stray = sorted(set(have) ^ set(want))[0]
    raise InputError(f"{these} must have the same names as {those}, but only one of them has {stray!r}")
