"""From labels as the caller gives them, on rows or on an axis of a data frame, to class numbers."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arguments import is_blank, is_missing, listed
from boundkit.arrays import Integers, Matrix, Rows, first_place
from boundkit.errors import InputError
from boundkit.reductions.codes import Code, as_code

Label = str | int | float | bool

_NEEDS_ROWS = "errors are measured class by class, so each needs a held-out row"
_DROP_THEM = "drop such rows"


def check_labels(y: ArrayLike, name: str = "y", if_missing: str = _DROP_THEM) -> None:
    """Refuse what numpy would turn into a class: it drops a mask, and spells NaN or 1 beside text as text."""
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if not values.ndim or (values.ndim > 1 and values.shape[1] != 1):
        return  # not one label a row, which the caller refuses
    with np.errstate(invalid="ignore"):  # Python's comparison of a NaN may set the processor's flag
        missing = np.frompyfunc(_is_missing, 1, 1)(values) if values.dtype == object else values != values
    if isinstance(y, np.ma.MaskedArray):
        missing = missing | y.mask
    if place := first_place(missing):
        raise InputError(
            f"{name} has missing labels (NaN, None or masked), the first in row {place[0]}; {if_missing}"
        )
    if values.dtype == object and len({issubclass(kind, str) for kind in set(map(type, values.flat))}) > 1:
        raise InputError(f"{name} mixes text with numbers")


def _check_spellings(labels: list[str], name: str) -> None:
    """No error is measured for a class that may stand for no label. An estimator may still learn one."""
    texts = {label: label.strip(" \t") for label in dict.fromkeys(labels)}
    others = [text for text in texts.values() if not is_blank(text)]
    among_numbers = others and all(re.fullmatch(r"[-+]?[0-9]*[.,]?[0-9]+", text) for text in others)
    for label, text in texts.items():
        if is_blank(text) if among_numbers else is_missing(text):
            raise InputError(
                f"{name} has missing labels, written {label!r}, the first in row {labels.index(label)}; drop "
                "such rows, or rename the label if it is a class"
            )


def _is_missing(label: object) -> bool:
    same = label == label  # for pandas.NA and a masked entry this is no truth value
    return label is None or not (isinstance(same, bool | np.bool_) and same)


def positions(labels: Iterable[Hashable], classes: Sequence[Hashable], name: str) -> list[int]:
    """Where each label stands among the classes, which it must list once each."""
    places = {label: place for place, label in enumerate(classes)}
    given = list(labels) if np.ndim(np.asarray(labels, dtype=object)) == 1 else []
    if len(given) != len(places) or set(given) != set(places):
        raise InputError(f"{name} must list each of the classes {list(places)} once, but is {labels!r}")
    return [places[label] for label in given]


def _by_class(axis: Sequence[Hashable], classes: Sequence[Hashable], name: str) -> Integers:
    """Where each class stands on an axis of a data frame. An unlabelled axis follows `classes`."""
    unlabelled = list(axis) == list(range(len(axis)))
    return np.arange(len(axis)) if unlabelled else np.argsort(positions(axis, classes, name))


def errors_by_class(errors: Matrix | None, classes: Sequence[Hashable], name: str) -> Matrix | None:
    """A data frame of errors follows its labels."""
    if len(axes := list(getattr(errors, "axes", ()))) != 2:
        return errors
    rows = _by_class(axes[0], classes, f"the index of {name}")
    return np.asarray(errors)[np.ix_(rows, _by_class(axes[1], classes, f"the columns of {name}"))]


def code_by_class(code: ArrayLike, classes: Sequence[Hashable]) -> Code:
    """The checked code. A data frame follows its index."""
    signs = as_code(code)
    if len(signs) != len(classes):
        raise InputError(f"the code has {len(signs)} rows, but y has {len(classes)} classes")
    axes = getattr(code, "axes", None)
    return signs[_by_class(axes[0], classes, "the index of the code")] if axes else signs


def named(labels: Sequence[Label]) -> str:
    return f"class{'es' * (len(labels) > 1)} {listed([repr(label) for label in labels], most=8)}"


def distinct_labels(
    y: ArrayLike, name: str = "y", if_missing: str = _DROP_THEM
) -> tuple[list[Label], Integers]:
    """The sorted labels in `y`, and each row's place among them."""
    check_labels(y, name, if_missing)
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or not len(values):
        raise InputError(f"{name} must hold one label for each row, but has shape {values.shape}")
    if isinstance(values[0], str):
        _check_spellings(values.tolist(), name)
    try:
        distinct, places = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes labels of kinds that cannot be sorted") from error
    return as_labels(distinct), places


def as_labels(classes: Iterable[object]) -> list[Label]:
    """Plain Python values, as JSON can hold them."""
    values = [label.item() if isinstance(label, np.generic) else label for label in classes]
    return [label if isinstance(label, str | int | float) else str(label) for label in values]


def class_numbers(y: ArrayLike, classes: Sequence[Label], name: str = "y") -> Integers:
    labels, places = distinct_labels(y, name)
    number = {label: place for place, label in enumerate(classes)}
    unknown = [label for label in labels if label not in number]
    if unknown:
        raise InputError(f"{name} has {named(unknown)}, but the classifier knows only {named(classes)}")
    return np.array([number[label] for label in labels])[places]


def require_every_class(
    numbers: Integers, classes: Sequence[Label], where: str, advice: str = _NEEDS_ROWS
) -> None:
    absent = np.flatnonzero(np.bincount(numbers, minlength=len(classes)) == 0)
    if len(absent):
        missing = named([classes[place] for place in absent.tolist()])
        raise InputError(f"{missing} {'are' if len(absent) > 1 else 'is'} missing from {where}: {advice}")


def require_pairing(X: Rows, y: ArrayLike, name: str = "y") -> None:
    """Each row of X has one label."""
    if not getattr(X, "shape", ()) and not isinstance(X, list | tuple):
        raise InputError(f"X must be a table or a list of rows, not {type(X).__name__}")
    rows, labels = X.shape[0] if hasattr(X, "shape") else len(X), np.shape(y)[0]
    if rows != labels:
        raise InputError(f"there are {rows} rows, but {name} has {labels} labels")
    require_same_order(X, y)


def require_same_order(X: Rows, y: Rows, name: str = "X", y_name: str = "y") -> None:
    """Rows are paired with labels by position, which is in doubt if pandas would pair them otherwise."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or X.index.equals(y.index):
        return
    if y.ndim == 1 and y.name is None and list(y.index) == list(range(len(y))):
        return  # a series made from a bare array, whose index says nothing
    if X.index.isin(y.index).all() and y.index.isin(X.index).all():
        raise InputError(
            f"{name} and {y_name} have the same index in different orders: pass {y_name}.loc[{name}.index] "
            f"to pair them by index, or {y_name}.to_numpy() to pair them by position"
        )
