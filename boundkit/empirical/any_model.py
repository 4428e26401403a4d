"""Asking any classifier for its predictions, and for the scores behind them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_regressor

from boundkit.arrays import Array, Integers, Rows
from boundkit.empirical.models import require_fitted, unwrap
from boundkit.empirical.numerals import counted
from boundkit.empirical.predictions import Predictions, plain_array, read_predictions
from boundkit.errors import ArgumentNeeded, InputError
from boundkit.learn.labels import distinct_labels, named, require_pairing
from boundkit.learn.learners import Learner

_OUTPUT = "the model's output"


def predictions_of(model: Learner, X: Rows, y: ArrayLike, *, with_scores: bool) -> Predictions:
    """The errors are always those of `predict`. Scores only serve the theory."""
    _require_classifier(model)
    truth = plain_array(y, "y")
    labels = distinct_labels(truth)[0]
    require_pairing(X, y)
    classes = getattr(model, "classes_", None)
    output = getattr(model, "predict", model)(X)
    if classes is not None and _has_several_labels(output):
        raise InputError(f"cannot audit this {type(model).__name__}: it predicts several labels for a row")
    try:
        found = read_predictions(truth, output, classes, names=("y", _OUTPUT))
    except ArgumentNeeded as error:
        raise InputError(
            f"{error}. That option is risk_bound's and audit_outputs'; audit takes a function that returns "
            "labels, such as lambda X: model.predict(X) > 0.5"
        ) from None
    if classes is None:
        return found
    if not set(labels) & set(known := found.classes[: len(classes)]):
        raise InputError(f"y has {named(labels)}, but the classifier knows only {named(known)}")
    if not with_scores or found.chosen.max() >= len(classes):
        return found
    scores, overruled = _closest_scores(model, X, found.chosen, len(classes))
    if scores is None:
        return found
    note = (
        f"On {counted(overruled, 'row')} the model does not predict its largest score. There its "
        "prediction is taken to win all its matches."
    )
    return replace(found, scores=scores, notes=found.notes + [note] * bool(overruled))


def _has_several_labels(output: Rows) -> bool:
    """Rows of scores, as a network's `predict` gives, have fractions."""
    table = plain_array(output, _OUTPUT)
    return table.ndim == 2 and (table.dtype.kind != "f" or np.array_equal(table, np.floor(table)))


def _require_classifier(model: Learner) -> None:
    core, kind = unwrap(model)[1], type(model).__name__
    if isinstance(model, type) or not callable(getattr(model, "predict", model)):
        raise InputError(
            f"cannot audit {model.__name__ if isinstance(model, type) else kind}: give a fitted classifier "
            "with a predict method. For labels or scores that you already have, use risk_bound"
        )
    if isinstance(core, BaseEstimator):
        if is_regressor(core):
            raise InputError(f"cannot audit {type(core).__name__}: it is a regressor, not a classifier")
        if type(core).__module__.startswith("sklearn."):  # others need not mark what they have learned
            require_fitted(core)


def _closest_scores(model: Learner, X: Rows, chosen: Integers, k: int) -> tuple[Array | None, int]:
    """The scores that its predictions follow best, and on how many rows they do not."""
    best, least = None, len(chosen) + 1
    for scores in _scores(model, X, (len(chosen), k)):
        overruled = int(np.sum(scores[np.arange(len(scores)), chosen] < scores.max(axis=1)))
        if overruled < least:
            best, least = scores, overruled
        if not overruled:
            break
    return best, least


def _scores(model: Learner, X: Rows, shape: tuple[int, int]) -> Iterator[Array]:
    """Margins come first, since probabilities round to ties at 0."""
    for method in ("decision_function", "predict_proba"):
        if not hasattr(model, method):
            continue
        try:
            scores = plain_array(getattr(model, method)(X), f"the output of {method}")
        except NotImplementedError, InputError:
            continue  # the limits need no scores
        if scores.dtype.kind not in "biuf" or np.isnan(scores).any():
            continue
        if scores.ndim == 1 and shape[1] == 2:
            even = 0.5 * (method == "predict_proba")
            scores = np.column_stack([np.full(len(scores), even), scores])
        if scores.shape == shape:
            yield scores
