"""From the user's labels to class numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from boundkit.arguments import listed
from boundkit.arrays import Integers
from boundkit.empirical.report import Label
from boundkit.errors import InputError
from boundkit.learn.labels import check_labels

_NEEDS_ROWS = "errors are measured class by class, so each needs a held-out row"


def named(labels: Sequence[Label]) -> str:
    return f"class{'es' * (len(labels) > 1)} {listed([repr(label) for label in labels], most=8)}"


def distinct_labels(y: Any, name: str = "y") -> tuple[list[Label], Integers]:
    """The sorted labels in `y`, and each row's place among them."""
    check_labels(y, name)
    values = np.asarray(y)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or not len(values):
        raise InputError(f"{name} must hold one label for each row, but has shape {values.shape}")
    try:
        distinct, places = np.unique(values, return_inverse=True)
    except TypeError as error:
        raise InputError(f"{name} mixes labels of kinds that cannot be sorted") from error
    return as_labels(distinct), places


def as_labels(classes: Any) -> list[Label]:
    """Plain Python values, as JSON can hold them."""
    values = [label.item() if isinstance(label, np.generic) else label for label in classes]
    return [label if isinstance(label, str | int | float) else str(label) for label in values]


def class_numbers(y: Any, classes: Sequence[Label], name: str = "y") -> Integers:
    labels, places = distinct_labels(y, name)
    number = {label: place for place, label in enumerate(classes)}
    unknown = [label for label in labels if label not in number]
    if unknown:
        raise InputError(f"{name} has {named(unknown)}, but the classifier knows only {named(classes)}")
    numbers: Integers = np.array([number[label] for label in labels])[places]
    return numbers


def require_every_class(
    numbers: Integers, classes: Sequence[Label], where: str, advice: str = _NEEDS_ROWS
) -> None:
    absent = np.flatnonzero(np.bincount(numbers, minlength=len(classes)) == 0)
    if len(absent):
        missing = named([classes[place] for place in absent.tolist()])
        raise InputError(f"{missing} {'are' if len(absent) > 1 else 'is'} missing from {where}: {advice}")


def require_same_order(X: Any, y: Any, name: str = "X") -> None:
    """Rows are paired with labels by position, which is in doubt if pandas would pair them otherwise."""
    if not (hasattr(X, "iloc") and hasattr(y, "iloc")) or X.index.equals(y.index):
        return
    if y.ndim == 1 and y.name is None and list(y.index) == list(range(len(y))):
        return  # a series made from a bare array, whose index says nothing
    if X.index.isin(y.index).all() and y.index.isin(X.index).all():
        raise InputError(
            f"{name} and y have the same index in different orders: pass y.loc[{name}.index] to pair them by "
            "index, or y.to_numpy() to pair them by position"
        )
