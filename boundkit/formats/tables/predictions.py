"""A file of true labels beside a classifier's labels or scores."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import DTypeLike

from boundkit.arguments import listed
from boundkit.arrays import Array, Floats, first_place
from boundkit.formats.tables.columns import Column, Table, read_table
from boundkit.formats.tables.contents import SVMLIGHT, Contents, FilePath, composed
from boundkit.formats.tables.features import IDENTIFIER, read_numbers
from boundkit.formats.tables.labels import read_labels
from boundkit.formats.tables.numerals import exact_number
from boundkit.formats.tables.sheets import find_name

# Names are matched in lower case, with only their letters and digits.
_OF_A_CLASS = "(label|class|target|y|value)"
_TRUE = re.compile(
    rf"(y|test)?(true|truth|actual|gold|groundtruth|gt|observed|reference|expected){_OF_A_CLASS}?s?"
    rf"|(test|val)?{_OF_A_CLASS}(s|ids?|test|val|true)?"
)
_PREDICTED = re.compile(rf"{_OF_A_CLASS}?(pred|prediction|predict|predicted){_OF_A_CLASS}?(s|ids?)?|yhats?")
_SCORES = re.compile(r"y?(pred)?(score|logit|prob|proba|probability|probabilitie|output)s?")
_FEATURES = re.compile(r"x.*|.*(data|embedding|feature|image|input)s?")
_ROW_NAMES = re.compile(r"ids|indices|(file|image|img)?(file|image|img|name|path)s?|sentences?|texts?")
_TRUTH_VALUES = {"true": True, "false": False}


@dataclass(frozen=True, eq=False)
class NamedScores:
    """The little of a data frame that `risk_bound` reads."""

    columns: list[str]
    values: Floats

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        return np.asarray(self.values, dtype, copy=copy)


@dataclass(frozen=True, eq=False)
class Outputs:
    """The arguments of `risk_bound`, as `read_outputs` found them in a file.

    Attributes
    ----------
    y_true
        The true labels.
    y_pred
        The predicted labels, or the scores.
    classes
        The class of each column of scores, if that was given or stored.
    origin
        Which columns or arrays were read, in words.
    """

    y_true: Array
    y_pred: Array | NamedScores
    classes: Array | None
    origin: str


def read_outputs(
    path: FilePath,
    label: str | None = None,
    predicted: str | None = None,
    *,
    drop: Sequence[str] = (),
    classes: Sequence[str] = (),
) -> Outputs:
    r"""Read true labels beside a classifier's labels or scores, as `boundkit risk` does.

    A column is given as for `read_dataset`. In a .npz file with several arrays, the names are of arrays.

    Parameters
    ----------
    path
        Any table that `read_dataset` reads, except svmlight.
    label
        The column of true labels. By default it is the one called `y_true`, `label`, `target`, `class`,
        `actual` or the like.
    predicted
        The column of predictions. By default it is the one called `y_pred`, `prediction` or the like; else
        `scores`, `logits` or `probs`; else all the other columns, less row numbers and file names. One cell
        may hold a row's scores, as in `[0.1, 0.9]`.
    drop
        Columns to leave out.
    classes
        The class of each column of scores. By default the columns' names say, or an array called `classes`.

    Returns
    -------
    Outputs
        Its `y_true`, `y_pred` and `classes` are the arguments of `risk_bound`, and `origin` says where they
        were found.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> import boundkit as bk
    >>> from boundkit.formats.tables import read_outputs
    >>> with TemporaryDirectory() as folder:
    ...     file = Path(folder, "labels.csv")
    ...     _ = file.write_text("y_true,y_pred\ncat,cat\ndog,cat\ndog,dog")
    ...     given = read_outputs(file)
    >>> bk.risk_bound(given.y_true, given.y_pred, classes=given.classes).mistakes
    1
    """
    source, classes = Contents.read(path), [composed(name.strip()) for name in classes]
    if source.ending in SVMLIGHT:
        raise source.fault("an svmlight file holds features, not predictions")
    if source.ending == ".npz" and len(source.archive().namelist()) > 1:
        return _from_arrays(source, label, predicted, drop, classes)
    table = read_table(source, {*filter(None, [label, predicted]), *drop, "y_true", "y_pred"})
    if not table.columns or not len(table.columns[0].values):
        raise source.fault("it has no rows")
    table.refuse_named_total()
    dropped = set(map(table.column, drop))
    columns = [column for column in table.columns if column not in dropped]
    chosen = [table.column(name) if name else None for name in (label, predicted)]
    names = {column: column.name for column in columns if column in chosen or not _names_rows(table, column)}
    truth, outputs = _roles(source, names, *chosen, kind="column")
    mark = table.decimal_mark([truth, *outputs])
    texts = [read_labels(truth, may_all_differ=True), np.array(classes)]
    y_pred: Array | NamedScores
    if len(outputs) > 1:
        values = np.stack([_scores(column, mark) for column in outputs]).T
        y_pred = NamedScores([column.name for column in outputs] if table.headed else [], values)
    elif outputs[0].values.type.num_fields or _holds_lists(outputs[0], texts[0]):
        y_pred = _listed_scores(outputs[0])
    elif _holds_scores(outputs[0], texts[0], mark):
        y_pred = _scores(outputs[0], mark)
    else:
        texts.append(read_labels(outputs[0], may_all_differ=True))
    y_true, order, *labels = _as_labels(texts, mark)
    where = listed([column.title for column in outputs], 3)
    origin = f"labels from {truth.title}, predictions from {where}"
    return Outputs(y_true, labels[0] if labels else y_pred, order if classes else None, origin)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _roles[Part](
    source: Contents, names: dict[Part, str], truth: Part | None, predicted: Part | None, *, kind: str
) -> tuple[Part, list[Part]]:
    """Which part has the true labels, and which the predictions: one, or else all the rest as scores."""

    def called(pattern: re.Pattern[str]) -> list[Part]:
        free = (part for part in names if part not in (truth, predicted))
        return [part for part in free if pattern.fullmatch(_plain(names[part]))]

    def spelled(parts: Sequence[Part]) -> str:
        return listed([repr(names[part]) for part in parts], 8)

    if truth is not None and truth == predicted:
        raise source.fault(f"one {kind} cannot hold both the true labels and the predictions")
    outputs = [predicted] if predicted is not None else called(_PREDICTED)
    if len(outputs) > 1:
        raise source.fault(f"the predictions could be any of {spelled(outputs)}; name one with --predicted")
    if truth is None:
        taken = set(outputs or called(_SCORES))
        others = [part for part in names if part not in taken]
        found = called(_TRUE) or (others if len(others) == 1 < len(names) else [])
        if len(found) != 1:
            among = f": it has {spelled(found or list(names))}" if any(names.values()) else ", by position"
            raise source.fault(f"say which {kind} holds the true labels, with --label{among}")
        [truth] = found
    rest, scores = [part for part in names if part != truth], called(_SCORES)
    outputs = [part for part in outputs if part != truth] or (scores if len(scores) == 1 else rest)
    if not outputs:
        raise source.fault(f"it has no {kind} of predictions beside the true labels")
    return truth, outputs


def _could_name_rows(name: str) -> bool:
    has_a_role = _TRUE.fullmatch(_plain(name)) or _PREDICTED.fullmatch(_plain(name))
    return bool(IDENTIFIER.fullmatch(name) or _ROW_NAMES.fullmatch(_plain(name))) and not has_a_role


def _names_rows(table: Table, column: Column) -> bool:
    """A column of row numbers or names, which pandas and R put first and leave without a name.

    One with fractions holds the scores of a class that is called "no" or "id".
    """
    if column is table.columns[0] and table.headed and not column.name:
        return True
    if not _could_name_rows(column.name) or len(column.spellings[0]) < len(column.values):
        return False
    return not any(_holds_scores(column, np.array([]), mark) for mark in ".,")


def _other_cells(column: Column, true_labels: Array) -> set[str]:
    """Some of those that are no label."""
    return set(map(str.strip, column.spellings[0][:1000].to_pylist())) - set(true_labels.tolist())


def _holds_scores(column: Column, true_labels: Array, mark: str) -> bool:
    return any((exact_number(cell, mark) or 0) % 1 for cell in _other_cells(column, true_labels))


def _holds_lists(column: Column, true_labels: Array) -> bool:
    """Whether its cells are printed lists, and the true labels are not."""
    cells = _other_cells(column, true_labels)
    return (
        bool(cells) and all(re.fullmatch(r"(?s)\[.*]", cell) for cell in cells) and "[" not in true_labels[0]
    )


def _scores(column: Column, mark: str) -> Floats:
    numbers = read_numbers(column, mark)
    if numbers is None:
        raise column.source.fault(
            f"{column.title} holds no scores; name the predicted labels with --predicted, or leave it out "
            "with --drop"
        )
    if place := first_place(np.isnan(numbers)):
        raise column.fault_at(place[0], "has no score; a row cannot be left out without biasing the limit")
    return numbers


def _listed_scores(column: Column) -> Array:
    """Each row's scores in one cell: a list in Parquet, or as Python or numpy prints one."""
    try:
        cells = column.values.to_numpy(zero_copy_only=False)
        if not column.values.type.num_fields:
            cells = [np.array(re.findall(r"[^][,\s]+", cell or ""), dtype=float) for cell in cells]
        return np.stack(cells)
    except (ValueError, pa.ArrowException) as error:
        raise column.source.fault(f"{column.title} must hold equally many scores in each row") from error


def _as_labels(columns: list[Array], mark: str) -> list[Array]:
    """A column of 1 and 2 may stand beside 1.0 and 2.0, so numerals are numbers, unless among words."""
    converted = []
    for column in columns:
        texts, places = np.unique(column, return_inverse=True)
        numbers = [_TRUTH_VALUES.get(text.casefold(), exact_number(text, mark)) for text in texts.tolist()]
        whole = [x if isinstance(x, bool) else int(x) for x in numbers if x is not None and x % 1 == 0]
        is_padded = any(re.match(r"0[0-9]", text) for text in texts.tolist())  # 01 is a name, and not 1
        if whole and (len(whole) < len(texts) or is_padded):
            return columns
        converted.append(np.array(whole)[places] if whole else column)
    return converted


def _from_arrays(
    source: Contents, label: str | None, predicted: str | None, drop: Sequence[str], classes: list[str]
) -> Outputs:
    arrays = source.arrays()

    def array_called(name: str) -> str:
        if (place := find_name(name, list(arrays))) is None:
            raise source.fault(f"no array is called {name!r}; it holds {listed(list(map(repr, arrays)), 20)}")
        return list(arrays)[place]

    stored = next((name for name in arrays if name.casefold() in ("classes", "classes_", "class_names")), "")
    names = {name: name for name in arrays if name not in (stored, *map(array_called, drop))}
    given, output = (array_called(name) if name else None for name in (label, predicted))
    names = {name: name for name in names if name in (given, output) or not _could_name_rows(name)}
    flat = [name for name in names if arrays[name].ndim == 1]
    if not given and len(names) == 2 and len(flat) == 1 and all(name.startswith("arr_") for name in names):
        given = flat[0]  # saved without names: the other one has scores
    truth, outputs = _roles(source, names, given, output, kind="array")
    if len(outputs) > 1 or (not output and _FEATURES.fullmatch(_plain(outputs[0]))):
        found = listed(list(map(repr, outputs)))
        raise source.fault(f"say which array holds the predictions, with --predicted: it has {found}")
    y_true, y_pred, order = arrays[truth], arrays[outputs[0]], arrays.get(stored)
    if classes:
        order = np.array(classes) if y_true.dtype.kind in "SU" else _as_labels([np.array(classes)], ".")[0]
    return Outputs(y_true, y_pred, order, f"labels from array {truth!r}, predictions from {outputs[0]!r}")
