"""Auditing a fitted model, or the plain outputs of binary classifiers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arguments import check_choice
from boundkit.arrays import Integers, Matrix, Rows
from boundkit.empirical import outputs as reading
from boundkit.empirical.code_audits import CodeSample
from boundkit.empirical.decoded_codes import Coding
from boundkit.empirical.predictions import (
    as_scores,
    check_threshold,
    class_list,
    plain_array,
    read_predictions,
)
from boundkit.empirical.report import AuditReport, Label
from boundkit.empirical.report_builder import Options, build_report
from boundkit.empirical.scheme_audits import PairwiseSample
from boundkit.empirical.score_audits import ScoreSample
from boundkit.empirical.tournaments import Tournaments
from boundkit.errors import InputError
from boundkit.learn.labels import (
    class_numbers,
    code_by_class,
    distinct_labels,
    errors_by_class,
    require_every_class,
    require_same_order,
)
from boundkit.reductions import Outcomes, make_scheme
from boundkit.reductions.codes import Zeros
from boundkit.reductions.decoders import Decoder
lazy from boundkit.empirical.fitted import audit_model
lazy from boundkit.learn.learners import Learner


def audit(
    model: Learner,
    X: Rows,
    y: ArrayLike,
    *,
    train: tuple[Rows, ArrayLike] | None = None,
    confidence_level: float = 0.95,
    seed: int = 0,
    exact_worst_cases: bool = False,
) -> AuditReport:
    """Limit a fitted model's error from held-out rows, and set it beside the theory. It is not changed.

    Args:
        model: Any classifier with a `predict`, or a function from rows to labels or scores. The binary
            classifiers are read too in boundkit's estimators, and in scikit-learn's `SVC`, `NuSVC`,
            `OneVsOneClassifier`, `OneVsRestClassifier` and `OutputCodeClassifier`.
        train: The rows and labels that the model was fitted on. They show whether X is held out, and give
            the margins of linear classifiers and the errors by which Reordering-ADAG pairs the classes.
        confidence_level: Of each statement in the report, and of the tests.
        seed: For the draws of the randomized schemes.
        exact_worst_cases: Finish the search for a large code's worst case, which may take minutes, rather
            than give a range.
    """
    return audit_model(model, X, y, train, Options(confidence_level, seed, exact_worst_cases))


def audit_outputs(
    outputs: ArrayLike,
    y: ArrayLike,
    *,
    classes: Sequence[Label] | None = None,
    columns: reading.Columns | None = None,
    threshold: float | None = None,
    code: ArrayLike | None = None,
    decoding: str = "hamming",
    loss: str = "exponential",
    zeros: Zeros = "ignore",
    pairing_errors: Matrix | None = None,
    confidence_level: float = 0.95,
    seed: int = 0,
    exact_worst_cases: bool = False,
) -> AuditReport:
    """Audit binary classifiers from any framework, by their outputs on held-out rows.

    Args:
        outputs: Rows × pairs, in the order (0, 1), (0, 2), ..., positive or true where the pair's first class
            wins; or rows × k × k, with `[r, i, j]` above `[r, j, i]` where i beats j. With `code`: rows ×
            columns, positive or true for +1.
        y: The true labels.
        classes: The labels in the order of the outputs, which is also DDAG's and ADAG's. By default, sorted.
        columns: "classes" if each column is a class's score and the largest wins; of two classes, the
            second's is enough. "pairs" is the default, but must be said where the shape fits both.
        threshold: What an output must pass, if not 0. It is 0.5 for probabilities.
        code: Classes × columns of +1, -1 and 0, decoded as `decoding`, `loss` and `zeros` say: see `Decoder`.
        pairing_errors: k × k errors, measured on other rows, by which Reordering-ADAG pairs the classes.

    The other arguments are as for `audit`.
    """
    options = Options(confidence_level, seed, exact_worst_cases)
    check_threshold(threshold)
    if columns is not None:
        check_choice("columns", columns, ("pairs", "classes"))
    if code is None and (decoding, loss, zeros) != ("hamming", "exponential", "ignore"):
        raise InputError("decoding, loss and zeros are for a code, but none is given")
    if pairing_errors is not None and (code is not None or columns == "classes"):
        raise InputError("pairing_errors is for the outputs of pairs")
    if code is None and columns == "classes":
        return _of_scores(outputs, y, classes, threshold, options)
    labels = _class_order(classes, y)
    truth = class_numbers(y, labels)
    require_every_class(truth, labels, "y")
    require_same_order(outputs, y, "outputs")
    if code is None:
        tournaments = _tournaments(outputs, truth, labels, threshold, said=columns is not None)
        errors = errors_by_class(pairing_errors, labels, "pairing_errors")
        return build_report(
            "Pairwise outputs", labels, truth, options, [PairwiseSample(tournaments, None, errors)]
        )
    if columns is not None:
        raise InputError("a code says what the columns are: give code or columns, not both")
    signs = code_by_class(code, labels)
    coding = Coding(signs, Decoder(signs, decoding, loss=loss, zeros=zeros))
    table = reading.shaped(reading.as_table(outputs), [(len(truth), signs.shape[1])], "this code")
    scores = reading.signed_scores(table[:, reading.code_columns(outputs, code, labels)], threshold)
    counted = CodeSample.collect(((block, coding.decode(block)) for block in scores), truth, coding)
    return build_report("Outputs of a code", labels, truth, options, [counted])


def _class_order(classes: Sequence[Label] | None, y: ArrayLike) -> list[Label]:
    labels = distinct_labels(y)[0] if classes is None else class_list(classes)
    if len(labels) < 2:
        raise InputError(f"an audit needs at least two classes, but there is only {labels!r}")
    return labels


def _of_scores(
    outputs: ArrayLike,
    y: ArrayLike,
    classes: Sequence[Label] | None,
    threshold: float | None,
    options: Options,
) -> AuditReport:
    table, labels = plain_array(outputs, "outputs"), plain_array(y, "y")
    if classes is None and labels.ndim == 1:
        in_order = distinct_labels(labels)[0]
        classes = in_order if len(in_order) == (2 if table.ndim == 1 else table.shape[1]) else None
    if table.ndim == 2:
        threshold = None  # the largest score wins
    elif threshold is None and not reading.looks_like_probabilities(as_scores(table, "outputs")):
        threshold = 0
    elif threshold is None and np.isin(table, (0, 1)).all():
        threshold = 0.5
    found = read_predictions(
        y, outputs if hasattr(outputs, "shape") else table, classes, threshold, ("y", "outputs")
    )
    return build_report("Scores of classes", found.classes, found.truth, options, [ScoreSample(found)])


def _tournaments(
    outputs: ArrayLike, truth: Integers, classes: list[Label], threshold: float | None, *, said: bool
) -> Tournaments:
    table, rows, k = reading.as_table(outputs), len(truth), len(classes)
    if not said:
        reading.require_one_reading(table, rows, k)
    advice = '; for a score of each class pass columns="classes"' * (table.shape == (rows, k))
    table = reading.shaped(table, [(rows, k * (k - 1) // 2), (rows, k, k)], f"{k} classes", advice)
    reading.require_pairs_in_order(outputs, classes)
    outcomes = map(Outcomes.from_scores, reading.signed_scores(table, threshold))
    return Tournaments.collect(outcomes, truth, make_scheme("max_win", k))
