"""Auditing fitted models on the rows that the caller says are held out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Integers, Rows
from boundkit.empirical.confidence import risk_of
from boundkit.empirical.holdout import Fresh, Labelled, fresh_rows, report_on, reused_rows
from boundkit.empirical.margins import audit_margins
from boundkit.empirical.memory import remembers
from boundkit.empirical.models import CodeModel, PairwiseModel, open_model
from boundkit.empirical.report import AuditReport
from boundkit.empirical.report_builder import Options, build_report
from boundkit.errors import InputError
from boundkit.learn.labels import require_every_class
from boundkit.learn.learners import Learner

# Reordering-ADAG is paired by the errors on at most this many training rows of each class.
PAIRING_ROWS = 100
_ADVICE = "Audit the model on rows that it was not fitted on."


def audit_model(
    model: Learner, X: Rows, y: ArrayLike, train: tuple[Rows, ArrayLike] | None, options: Options
) -> AuditReport:
    opened, training = open_model(model), None
    held_out = Labelled(X, opened.true_classes(X, y))
    require_every_class(held_out.labels, opened.classes, "y")
    if train is not None:
        if not isinstance(train, tuple | list) or len(train) != 2:
            raise InputError("train must be a pair: (X_train, y_train)")
        training = Labelled(train[0], opened.true_classes(*train, name="the training y"))
        advice = "pass the rows that the model was fitted on"
        require_every_class(training.labels, opened.classes, "the training y", advice)
    fresh = _fresh(model, held_out, training)
    return audit_opened(type(model).__name__, [opened], held_out, training, fresh, options)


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
