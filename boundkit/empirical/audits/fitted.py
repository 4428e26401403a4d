"""Auditing fitted models on the rows that the caller says are held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Integers, Rows
from boundkit.empirical.any_model import predictions_of
from boundkit.empirical.audits.margins import audit_margins
from boundkit.empirical.audits.report import AuditReport
from boundkit.empirical.audits.report_builder import Options, build_report
from boundkit.empirical.audits.score_audits import ScoreSample
from boundkit.empirical.held_out.holdout import Fresh, Labelled, fresh_rows, report_on, reused_rows
from boundkit.empirical.held_out.remembered_rows import remembers
from boundkit.empirical.limits.confidence import risk_of
from boundkit.empirical.models import CodeModel, PairwiseModel, Uncovered, is_reduction, open_model
from boundkit.empirical.predictions import one_label_a_row, plain_array
from boundkit.errors import InputError
from boundkit.learn.labels import (
    class_numbers,
    distinct_labels,
    named,
    require_every_class,
    require_pairing,
    require_same_order,
)
from boundkit.learn.learners import Learner

# Reordering-ADAG is paired by the errors on at most this many training rows of each class.
PAIRING_ROWS = 100
_ADVICE = "Audit the model on rows that it was not fitted on."


def audit_model(
    model: Learner, X: Rows, y: ArrayLike, train: tuple[Rows, ArrayLike] | None, options: Options
) -> AuditReport:
    if train is not None and (not isinstance(train, tuple | list) or len(train) != 2):
        raise InputError("train must be a pair: (X_train, y_train)")
    y = _labels_of(model, X, y, "y")
    train = train and (train[0], _labels_of(model, *train, "the training y"))
    subject, why_no_theory = getattr(model, "__name__", type(model).__name__), None
    if opened := is_reduction(model) and open_model(model):
        try:
            return _audit_reduction(subject, opened, X, y, train, options)
        except Uncovered as cause:
            why_no_theory = str(cause)
    found = predictions_of(model, X, y, with_scores=not opened)
    if found.scores is None and not opened:
        why_no_theory = (
            "it needs a score for each class in classes_, from decision_function or predict_proba."
        )
    held_out, training = Labelled(X, found.truth), None
    if train is not None:
        require_pairing(*train, "the training y")
        labels = distinct_labels(plain_array(train[1], "the training y"), "the training y")[0]
        known = found.classes if hasattr(model, "classes_") else list(dict.fromkeys(found.classes + labels))
        training = Labelled(train[0], class_numbers(train[1], known, "the training y"))

    def measure(rows: Integers | slice, independent: bool) -> AuditReport:
        scores = None if found.scores is None else found.scores[rows]
        part = replace(found, truth=found.truth[rows], chosen=found.chosen[rows], scores=scores)
        return build_report(subject, part.classes, part.truth, options, [ScoreSample(part, why_no_theory)])

    report = report_on(measure, found.truth, _fresh(model, held_out, training))
    return replace(report, training_rows=len(training.labels) if training else None)


def _labels_of(model: Learner, X: Rows, y: ArrayLike, name: str) -> Rows:
    require_same_order(X, y, "X", name)  # while one-hot rows still have their index
    return one_label_a_row(y, getattr(model, "classes_", None), name)


def _audit_reduction(
    subject: str,
    opened: PairwiseModel | CodeModel,
    X: Rows,
    y: ArrayLike,
    train: tuple[Rows, ArrayLike] | None,
    options: Options,
) -> AuditReport:
    if odd := set(distinct_labels(y)[0]) ^ set(opened.classes):
        raise Uncovered(
            "its bounds need held-out rows of just the model's classes, and the two differ in "
            f"{named(sorted(odd, key=str))}."
        )
    held_out, training = Labelled(X, opened.true_classes(X, y)), None
    if train is not None:
        training = Labelled(train[0], opened.true_classes(*train, name="the training y"))
        advice = "pass the rows that the model was fitted on"
        require_every_class(training.labels, opened.classes, "the training y", advice)
    fresh = _fresh(opened.model, held_out, training)
    return audit_opened(subject, [opened], held_out, training, fresh, options)


def audit_opened(
    subject: str,
    models: Sequence[PairwiseModel | CodeModel],
    held_out: Labelled,
    training: Labelled | None,
    fresh: Fresh,
    options: Options,
) -> AuditReport:
    """Only the first of the models may be pairwise."""
    (first, *codes), classes, margins = models, models[0].classes, None
    if training and isinstance(first, PairwiseModel):
        if hyperplanes := first.hyperplanes():
            X, taught = training.uncopied()  # copies of a row do not count as further rows
            walked = replace(first, in_use=False).walk(X, len(classes))
            parts = ((rows, taught[block]) for block, rows, _ in walked)
            margins = audit_margins(*hyperplanes, parts, classes, risk_of(options.confidence_level))
        if first.pairing_errors is None:
            rng, by_class = np.random.default_rng(options.seed), range(len(classes))
            some = [rng.permutation(np.flatnonzero(training.labels == i))[:PAIRING_ROWS] for i in by_class]
            first = replace(first, pairing_errors=first.tournaments(*training.some(np.hstack(some))).errors)

    def measure(rows: Integers | slice, independent: bool) -> AuditReport:
        X, truth = held_out.some(rows)
        samples = [model.sample(X, truth) for model in (first, *codes)]
        return build_report(subject, classes, truth, options, samples, independent)

    report = report_on(measure, held_out.labels, fresh)
    return replace(report, training_rows=len(training.labels) if training else None, margins=margins)


def _fresh(model: Learner, held_out: Labelled, training: Labelled | None) -> Fresh:
    """Rows given as held out that are not so discredit the rest, which may have been used in other ways."""
    nothing = np.arange(0)
    if training and (reused := reused_rows(held_out, training)).any():
        return Fresh(
            nothing, f"{reused.sum():,} of the {len(reused):,} audited rows are training rows. {_ADVICE}"
        )
    if remembers(model, held_out.X, held_out.labels):
        cause = "The model holds audited rows, as support vectors or otherwise, so they are training rows."
        return Fresh(nothing, f"{cause} {_ADVICE}")
    return fresh_rows(held_out, training)
