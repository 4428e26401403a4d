"""Labels as the caller gives them: on rows, in an order of the classes, or on an axis of a data frame."""

import re
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arguments import is_blank, is_missing
from boundkit.arrays import Integers, first_place
from boundkit.errors import InputError


def check_labels(y: ArrayLike, name: str = "y") -> None:
    """Refuse what numpy would turn into a class: it drops a mask, and spells NaN or 1 beside text as text."""
    values = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    if not values.ndim or (values.ndim > 1 and values.shape[1] != 1):
        return  # not one label a row, which the caller refuses
    missing = np.frompyfunc(_is_missing, 1, 1)(values) if values.dtype == object else values != values
    if isinstance(y, np.ma.MaskedArray):
        missing = missing | y.mask
    if place := first_place(missing):
        raise InputError(
            f"{name} has missing labels (NaN, None or masked), the first in row {place[0]}; drop such rows"
        )
    if values.dtype == object and len({issubclass(kind, str) for kind in set(map(type, values.flat))}) > 1:
        raise InputError(f"{name} mixes text with numbers")
    if values.size and isinstance(values.flat[0], str):
        _check_spellings(values.ravel().tolist(), name)


def _check_spellings(labels: list[str], name: str) -> None:
    texts = {label: label.strip() for label in dict.fromkeys(labels)}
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


def by_class(axis: Sequence[Hashable], classes: Sequence[Hashable], name: str) -> Integers:
    """Where each class stands on an axis of a data frame. An unlabelled axis follows `classes`."""
    unlabelled = list(axis) == list(range(len(axis)))
    return np.arange(len(axis)) if unlabelled else np.argsort(positions(axis, classes, name))
