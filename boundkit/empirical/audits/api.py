"""Auditing a fitted model, or the plain outputs of binary classifiers."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arguments import check_choice
from boundkit.arrays import Integers, Matrix, Rows
from boundkit.empirical import outputs as reading
from boundkit.empirical.audits.code_audits import CodeSample
from boundkit.empirical.audits.decoded_codes import Coding
from boundkit.empirical.audits.report import AuditReport, Label
from boundkit.empirical.audits.report_builder import Options, build_report
from boundkit.empirical.audits.scheme_audits import PairwiseSample
from boundkit.empirical.audits.score_audits import ScoreSample
from boundkit.empirical.predictions import (
    as_scores,
    check_threshold,
    class_list,
    plain_array,
    read_predictions,
)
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
lazy from boundkit.empirical.audits.fitted import audit_model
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
    """Limit a fitted model's error from held-out rows, and set it beside the bounds that the theory gives.

    The error is always that of the model's own predictions, and the model is not changed. The limits assume
    that the rows are independent draws that played no part in training or choosing the model. Where the rows
    are seen to be training rows the report gives no limit, and says why.

    Parameters
    ----------
    model
        Any fitted classifier with a `predict`, or a function from rows to labels or scores. It may stand
        inside a pipeline, a search or a `FrozenEstimator`. The theory depends on its kind.

        - boundkit's estimators, and scikit-learn's `SVC`, `NuSVC`, `OneVsOneClassifier`,
          `OneVsRestClassifier` and `OutputCodeClassifier`, get the bounds on their own binary classifiers.
          They get no theory if a class has no held-out row, or a label is new to the model.
        - Any other model that gives scores or probabilities gets Theorem 1, as the entry `max_win` of
          `schemes`. The larger score wins a match, and the predicted class wins all its matches.
        - A model that only predicts gets its limits, as the entry `model`, and no theory.
    X
        The held-out rows, in any form that the model reads.
    y
        Their labels, or one-hot rows. They are paired with `X` by position.
    train
        The rows and labels that the model was fitted on, as `(X_train, y_train)`. They show whether `X` is
        held out. They give margin bounds, if every pair's classifier is a hyperplane. And the scheme
        `reordering_adag` pairs the classes by the errors on up to 100 of them for each class; without them it
        uses the held-out errors, so its error is optimistic and is not tested.
    confidence_level
        The confidence of each statement in the report, and of the tests.
    seed
        Seeds the draws of the randomized schemes.
    exact_worst_cases
        Finish the search for a large code's worst case, which may take minutes, rather than give a range.

    Raises
    ------
    InputError
        For a regressor, a multilabel model, or an `SVC` fitted with a whole class at weight 0; for a missing
        label, or labels that mix text with numbers; and for a data frame and a series that have the same
        index in different orders.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> model = SVC(kernel="linear").fit(X[::2], y[::2])
    >>> report = bk.audit(model, X[1::2], y[1::2], train=(X[::2], y[::2]))
    >>> round(report.model_error, 3), round(report.model_error_upper, 3)
    (0.027, 0.082)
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
    """Audit classifiers from any framework, by their outputs on held-out rows.

    It sees no rows, so unlike `audit` it cannot look for training rows or copies.

    Parameters
    ----------
    outputs
        One of four tables. A data frame of class scores follows its labels; columns named as pairs in another
        order, such as `dog-cat`, are refused.

        - Rows × pairs, in the order (0, 1), (0, 2), ...: positive or true where the pair's first class wins.
        - Rows × k × k: i beats j where `[r, i, j]` is above `[r, j, i]`.
        - Rows × classes, with `columns="classes"`: the largest wins, and the first of equals. The forms of
          `risk_bound` are read. Two classes may have one column, positive for the second.
        - Rows × a code's columns, with `code`: positive or true for +1.
    y
        The true labels.
    classes
        The labels in the order of the outputs, which is also the order that the schemes play in. By default
        they are sorted.
    columns
        `"pairs"`, the default, or `"classes"`. It must be given where the shape fits both: three columns for
        three classes, or one for two.
    threshold
        What an output must pass, if not 0. Where the sign decides, outputs that look like probabilities are
        refused without it; pass 0.5 for them.
    code
        Classes × columns of +1, -1 and 0. A data frame follows its labels.
    decoding, loss, zeros
        How the code is decoded, as for `reductions.Decoder`.
    pairing_errors
        The k × k errors, measured on other rows, by which the scheme `reordering_adag` pairs the classes.
        Without them it uses the held-out errors, so its error is optimistic and is not tested.
    confidence_level, seed, exact_worst_cases
        As for `audit`.

    Examples
    --------
    >>> import boundkit as bk
    >>> scores = [[2.1, 0.7, -0.3], [-1.5, 0.2, 0.9], [0.4, -1.1, -0.6]]  # cat-dog, cat-fox, dog-fox
    >>> report = bk.audit_outputs(scores, ["cat", "dog", "fox"], columns="pairs")
    >>> report.schemes["ddag"].class_errors
    [0.0, 0.0, 0.0]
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
