"""True labels beside a classifier's labels or scores, from any framework, as class numbers."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arguments import listed
from boundkit.arrays import Array, Integers, Rows, first_place
from boundkit.empirical.numerals import counted
from boundkit.empirical.tournaments import blocks
from boundkit.errors import ArgumentNeeded, InputError, Keyword
from boundkit.learn.labels import Label, as_labels, distinct_labels, named, require_same_order

_CACHED_CELLS = 2**18  # scores are read twice, so a block should stay in the processor's cache


@dataclass(frozen=True, eq=False)
class Predictions:
    """`classes` has the model's own first, and then any label that only the rows have."""

    classes: list[Label]
    truth: Integers
    chosen: Integers
    scores: Array | None = None  # rows × the first classes
    notes: list[str] = field(default_factory=list)  # how the input was read, and what is odd in it

    @cached_property
    def class_rows(self) -> Integers:
        return np.bincount(self.truth, minlength=len(self.classes))

    @cached_property
    def class_mistakes(self) -> Integers:
        return np.bincount(self.truth[self.truth != self.chosen], minlength=len(self.classes))


def read_predictions(
    y_true: Rows,
    y_pred: Rows,
    classes: Iterable[Label] | None = None,
    threshold: float | None = None,
    names: tuple[str, str] = ("y_true", "y_pred"),
) -> Predictions:
    """See `risk_bound`. `names` are what the caller calls the two."""
    true_name, name = names
    check_threshold(threshold)
    known = None if classes is None else class_list(classes)
    table = plain_array(y_pred, name)
    labels, places = _true_labels(y_true, known, y_pred, table, true_name)
    labels, notes = _by_place(labels, known, true_name)
    if len(table) != len(places):
        turned = "; scores are rows × classes" * (table.shape[1:] == places.shape)
        raise InputError(f"{true_name} has {len(places):,} rows, but {name} has shape {table.shape}{turned}")
    require_same_order(y_pred, y_true, name, true_name)
    scores = None
    if table.ndim == 2:
        if threshold is not None:
            raise InputError(f"threshold is for one score a row, but {name} has {table.shape[1]} columns")
        scores = as_scores(table, name)
        known = _column_classes(_headings(y_pred, known or labels), scores.shape[1], known, labels, name)
        chosen, tied = largest(scores, name)
        notes += [f"On {counted(tied, 'row')} the largest scores tie; the first of them wins."] * bool(tied)
    elif threshold is not None or _has_fractions(table, known):
        known = _two_classes(known, labels, name)
        chosen, threshold = _above(as_scores(table, name), threshold, name)
        scores = np.eye(2, dtype=bool)[chosen]
        notes.append(f"A score above {threshold:g} stands for {known[1]!r}, and any other for {known[0]!r}.")
    else:
        given, given_places = _predicted_labels(table, name)
        given, reading = _by_place(given, known, name)
        notes += reading
        _require_one_kind(given, name, known or labels, "classes" if known else true_name)
        order = _joined(known, given) if known else sorted(_joined(labels, given))
        chosen = _numbers(given, order)[given_places]
    own = order if scores is None else known or []
    _require_one_kind(labels, true_name, own, "the model's classes")
    everything = _joined(own, labels)
    found = Predictions(everything, _numbers(labels, everything)[places], chosen, scores, notes)
    notes += _oddities(found, known, true_name)
    return found


def one_label_a_row(y: Rows, classes: Iterable[Label] | None, name: str) -> Rows:
    """One-hot rows become their labels; anything else is left as it is."""
    if (table := plain_array(y, name)).ndim == 1:
        return y
    labels, places = _true_labels(y, None if classes is None else class_list(classes), None, table, name)
    return np.array(labels)[places]


def _predicted_labels(table: Array, name: str) -> tuple[list[Label], Integers]:
    advice = "leaving such rows out would bias the limit, so give them a label that is never right"
    return distinct_labels(table, name, if_missing=advice)


def _by_place(labels: list[Label], known: list[Label] | None, name: str) -> tuple[list[Label], list[str]]:
    """Numbers beside classes that are words are places in that list, as PyTorch's data sets give them.

    Beside numerals they are not: 1 could be the second class or the class "1".
    """
    if not known or isinstance(labels[0], str | bool):
        return labels, []
    if not all(isinstance(label, str) and _as_number(label) == label for label in known):
        return labels, []
    if strays := [label for label in labels if label not in range(len(known))]:
        raise InputError(
            f"{name} has numbers and the classes are words, but {strays[0]!r} is not the place of one of the "
            f"{len(known)} classes, counted from 0"
        )
    note = f"The numbers in {name} are places among the classes: 0 stands for {known[0]!r}."
    return [known[int(label)] for label in labels], [note]


def check_threshold(threshold: float | None) -> None:
    if threshold is not None and not (isinstance(threshold, Real) and math.isfinite(threshold)):
        raise InputError(f"threshold must be a finite number, not {threshold!r}")


def class_list(classes: Iterable[Label]) -> list[Label]:
    if isinstance(classes, Set | str | dict) or not isinstance(classes, Iterable):
        raise InputError(f"classes gives an order, so it must be a list, not {classes!r}")
    values = plain_array(classes if hasattr(classes, "shape") else list(classes), "classes")
    labels, places = distinct_labels(values, "classes")
    if len(labels) < len(places):
        twice = labels[int(np.bincount(places).argmax())]
        raise InputError(f"classes must list each label once, but repeats {twice!r}")
    return [labels[place] for place in places]


def plain_array(values: Rows, name: str) -> Array:
    """One value a row, or rows × several; from a list, an array, a tensor, a series or a data frame."""
    if np.ma.is_masked(values):
        raise InputError(f"{name} has missing labels or scores, masked, in row {first_place(values.mask)[0]}")
    values = _on_the_host(values)
    if isinstance(values, list | tuple) and values and hasattr(values[0], "detach"):
        values = [np.asarray(_on_the_host(row)) for row in values]
    try:
        table = np.asarray(values)
        if table.dtype.kind in "SU" and isinstance(values, list | tuple):
            table = np.array(values, dtype=object)  # or numpy would spell a NaN or a number as text
        if table.dtype == object and table.ndim == 1 and len(table) and np.ndim(table[0]):
            table = np.array(table.tolist())  # a column that holds each row's scores
    except ValueError as error:
        raise InputError(f"{name} is ragged: every row must have the same length") from error
    if table.ndim not in (1, 2) or not table.size:
        found = f"has shape {table.shape}" if table.ndim else f"is of type {type(values).__name__}"
        raise InputError(f"{name} must have a label or a row of scores for each example, but {found}")
    if table.dtype.kind == "V" and not table.dtype.names:  # bfloat16 and its like
        table = table.astype(np.float32)
    if isinstance(table.flat[0], bytes):
        table = np.strings.decode(table.astype(bytes), errors="backslashreplace")
    return table[:, 0] if table.shape[1:] == (1,) else table


def _on_the_host(values: Rows) -> ArrayLike:
    """A tensor leaves its graph and its device, and a sparse matrix is filled in."""
    for step in ("detach", "cpu", "toarray"):
        values = getattr(values, step)() if hasattr(type(values), step) else values
    if "bfloat16" in str(getattr(values, "dtype", "")) and hasattr(type(values), "float"):
        values = values.float()
    is_foreign = hasattr(type(values), "numpy") and not hasattr(values, "__array__")
    plain: ArrayLike = values.numpy() if is_foreign else values
    return plain


def as_scores(table: Array, name: str) -> Array:
    if table.dtype.kind in "biuf":
        return table
    try:
        if table.dtype == object and not any(isinstance(cell, str) for cell in table[0:1].flat):
            return table.astype(float)
    except TypeError, ValueError:
        pass
    raise InputError(f"the scores in {name} must be real numbers, none of them missing")


def largest(scores: Array, name: str) -> tuple[Integers, int]:
    """Each row's first largest score, and on how many rows it has an equal."""
    chosen, tied = np.empty(len(scores), dtype=np.intp), 0
    for block in blocks(len(scores), scores.shape[1], max(1, _CACHED_CELLS // scores.shape[1])):
        part = np.ascontiguousarray(scores[block], np.float32 if scores.dtype == np.float16 else None)
        chosen[block] = part.argmax(axis=1)
        top = np.take_along_axis(part, chosen[block, None], axis=1)
        if place := first_place(top != top):  # argmax stops at a NaN
            row = block.start + place[0]
            raise InputError(f"{name}[{row}, {chosen[row]}] is nan, so that row has no largest score")
        if np.count_nonzero(equal := part == top) > len(part):
            tied += int((equal.sum(axis=1) > 1).sum())
    return chosen, tied


def _headings(table: Rows, mentioned: Iterable[Label] | None = None) -> list[Label]:
    """The names of a data frame's columns, unless they only count from 0.

    Names such as column_0 and column_1 count too, unless they are among the labels `mentioned` elsewhere.
    """
    names = as_labels(
        getattr(table, "column_names" if hasattr(type(table), "column_names") else "columns", ())
    )
    if names == list(range(len(names))):
        return []
    stem = str(names[0]).removesuffix("0")
    is_series = stem and all(name == f"{stem}{place}" for place, name in enumerate(names))
    return [] if is_series and mentioned is not None and set(names).isdisjoint(mentioned) else names


def _read_as(headings: list[Label], labels: list[Label], *, all_of_them: bool = True) -> list[Label] | None:
    """Each column's class, if the names are the labels; as they are, or less a prefix such as p_.

    Numbers after a prefix must have all the labels, since V1, V2 and V3 may only count the columns.
    """
    texts, of_words = list(map(str, headings)), isinstance(labels[0], str)
    for cut in range(min(map(len, texts), default=0) + 1):
        if not all(text.startswith(texts[0][:cut]) for text in texts):
            break
        found = [text[cut:] if of_words else _as_number(text[cut:]) for text in texts]
        lacking = set(labels) - set(found)
        some_do = not all_of_them and (of_words or not cut) and len(lacking) < len(labels)
        if len(set(found)) == len(found) and (not lacking or some_do):
            return found
    return None


def _as_number(text: str) -> Label:
    if re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]+)?", text):
        return float(text) if "." in text else int(text)
    return {"True": True, "False": False}.get(text, text)


def _column_classes(
    headings: list[Label], width: int, known: list[Label] | None, labels: list[Label], name: str
) -> list[Label]:
    """No order is inferred from the labels: with one class absent and another new, it would be wrong."""
    if known is not None and len(known) != width:
        raise InputError(
            f"{name} has {width} columns, but classes has {len(known)}: give each column's class"
        )
    if known is not None and not set(map(str, headings)) & set(map(str, known)):
        return _read_as(headings, known) or known
    if headings:
        if found := _read_as(headings, known or labels, all_of_them=known is not None):
            return found
        raise InputError(
            f"the columns of {name}, {listed(list(map(repr, headings)))}, are not named after "
            f"{named(known or labels)}: rename them" + ", or give their classes in order" * (known is None)
        )
    numbers: list[Label] = [False, True] if width == 2 and labels[-1] is True else list(range(width))
    if strays := sorted(set(labels) - set(numbers)):
        raise ArgumentNeeded(
            f"say which class each of the {width} columns of {name} stands for, with ",
            Keyword("classes"),
            f" (in scikit-learn, model.classes_): {named(strays)} cannot be read as a column's number. "
            "If the model never saw that, list the classes that it did",
        )
    return numbers


def _true_labels(
    y: Rows, known: list[Label] | None, y_pred: Rows, predicted: Array, name: str
) -> tuple[list[Label], Integers]:
    """The labels that occur, and each row's place among them."""
    table = plain_array(y, name)
    if table.ndim == 1:
        labels, places = distinct_labels(table, name)
        if _has_fractions(np.array(labels), known):
            raise ArgumentNeeded(
                f"{name} holds fractions, which look like scores or a continuous target; the true labels "
                "come first, and if these are classes, list them in ",
                Keyword("classes"),
            )
        return labels, places
    marks, other_headings = as_scores(table, name), _headings(y_pred) if predicted.ndim == 2 else []
    mentioned = known or other_headings or (list(set(predicted.tolist())) if predicted.ndim == 1 else [])
    headings = _headings(y, mentioned)
    hot = marks == 1
    if place := first_place((np.count_nonzero(marks, axis=1) != 1) | ~hot.any(axis=1)):
        raise InputError(
            f"{name} must hold one label for each row, or be one-hot, but its row {place[0]} is not a single "
            "1 among zeros; the true labels come first"
        )
    if headings and mentioned:  # get_dummies puts the name of the series before each label
        headings = (
            _read_as(headings, mentioned) or _read_as(headings, mentioned, all_of_them=False) or headings
        )
    columns = headings or known or other_headings
    if columns and len(columns) != marks.shape[1]:
        raise InputError(f"{name} has {marks.shape[1]} one-hot columns, but there are {len(columns)} classes")
    present, places = np.unique(hot.argmax(axis=1), return_inverse=True)
    return [columns[place] if columns else place for place in present.tolist()], places


def _has_fractions(values: Array, known: list[Label] | None) -> bool:
    """Whether some value is neither whole nor one of the known classes."""
    if values.dtype == object and isinstance(values[0], float):
        values = np.array([value for value in values if isinstance(value, float)])
    if values.dtype.kind != "f":
        return False
    broken = values[(values != np.floor(values)) & ~np.isnan(values) | np.isinf(values)]
    return not set(np.unique(broken).tolist()) <= set(known or ())


def _two_classes(known: list[Label] | None, labels: list[Label], name: str) -> list[Label]:
    usual: list[list[Label]] = [[False, True] if isinstance(labels[0], bool) else [0, 1], [-1, 1]]
    pair = known or next((pair for pair in usual if set(labels) <= set(pair)), None)
    if pair is None or len(pair) != 2:
        raise ArgumentNeeded(
            f"{name} holds one score a row, which can only choose between two classes: give them as ",
            Keyword("classes", ("low", "high")),
            ". For more classes pass labels, or rows × classes of scores",
        )
    return pair


def _above(scores: Array, threshold: float | None, name: str) -> tuple[Integers, float]:
    """Whether each score passes the threshold, and that threshold. Only signed scores can do without one."""
    if place := first_place(scores != scores):
        raise InputError(f"{name}[{place[0]}] is nan, not a score")
    if threshold is None and not scores.min() < 0 < scores.max():
        raise ArgumentNeeded(
            f"all the scores in {name} have one sign: pass ",
            Keyword("threshold", ("0.5",)),
            " if they are probabilities, or ",
            Keyword("threshold", ("0",)),
            " if they are signed scores",
        )
    return (scores > (threshold or 0)).astype(np.intp), threshold or 0


def _require_one_kind(labels: list[Label], name: str, others: list[Label], other_name: str) -> None:
    """The text "1" never equals the number 1, so every row would be a mistake."""
    if len({isinstance(label, str) for label in (*labels, *others)}) > 1:
        raise InputError(
            f"{name} has {named(labels)}, against {named(others)} in {other_name}: one holds text and the "
            "other numbers, so none could match. Spell them alike"
        )


def _joined(first: Sequence[Label], second: Sequence[Label]) -> list[Label]:
    return list(dict.fromkeys([*first, *second]))


def _numbers(labels: list[Label], classes: list[Label]) -> Integers:
    place = {label: number for number, label in enumerate(classes)}
    return np.array([place[label] for label in labels])


def _oddities(found: Predictions, known: list[Label] | None, true_name: str) -> list[str]:
    """What a slip in the labels, such as counting from 1, would look like."""
    predicted = np.bincount(found.chosen, minlength=len(found.classes)) > 0
    notes = []
    if known and (new := np.flatnonzero(((found.class_rows > 0) & ~predicted)[len(known) :])).size:
        unseen = named([found.classes[len(known) + place] for place in new])
        notes.append(f"The model does not know {unseen}, so all such rows count as mistakes.")
    if (stray := np.flatnonzero(predicted & (found.class_rows == 0))).size:
        notes.append(f"No row of {true_name} has the predicted {named([found.classes[i] for i in stray])}.")
    spellings: dict[str, Label] = {}
    for label in (label for label in found.classes if isinstance(label, str)):
        first = spellings.setdefault(unicodedata.normalize("NFKC", label).casefold().strip(" ."), label)
        if first != label and not known:
            return [
                *notes,
                f"Labels that look alike, such as {first!r} and {label!r}, are different classes.",
            ]
    return notes
