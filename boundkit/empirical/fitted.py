"""Auditing a fitted model on the rows that the caller says are held out."""

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Integers
from boundkit.empirical import model_runs
from boundkit.empirical.code_audits import CodeSample
from boundkit.empirical.confidence import risk_of
from boundkit.empirical.holdout import Fresh, Labelled, fresh_rows, report_on, reused_rows
from boundkit.empirical.labels import require_every_class
from boundkit.empirical.memory import remembers
from boundkit.empirical.models import CodeModel, Opened, PairwiseModel, open_model, some_rows
from boundkit.empirical.report import AuditReport
from boundkit.empirical.report_builder import Options, build_report
from boundkit.errors import InputError
from boundkit.learn.learners import Learner
from boundkit.learn.rows import Rows

_ADVICE = "Audit the model on rows that it was not fitted on."


def audit_model(
    model: Learner, X: Rows, y: ArrayLike, train: tuple[Rows, ArrayLike] | None, options: Options
) -> AuditReport:
    opened = open_model(model)
    held_out = Labelled(X, model_runs.true_classes(opened, X, y))
    require_every_class(held_out.labels, opened.classes, "y")
    training = None if train is None else _training_rows(opened, train)
    margins = None
    if training and isinstance(opened, PairwiseModel):
        margins = model_runs.training_margins(opened, training, risk_of(options.confidence_level))

    def measure(rows: Integers | slice, independent: bool) -> AuditReport:
        part, truth = some_rows(X, rows), held_out.labels[rows]
        codes, sample = [], None
        if isinstance(opened, CodeModel):
            codes = [CodeSample.collect(opened.checked_scores(part), truth, opened.coding)]
        else:
            sample = model_runs.model_sample(opened, part, truth)
            if training:
                sample = model_runs.with_pairing_errors(sample, opened, training, options.seed)
        return build_report(
            opened.classes,
            truth,
            options,
            pairwise=sample,
            codes=codes,
            independent=independent,
            subject=type(model).__name__,
            training_rows=len(training.labels) if training else None,
            margins=margins,
        )

    return report_on(measure, held_out.labels, _fresh(model, held_out, training))


def _training_rows(opened: Opened, train: tuple[Rows, ArrayLike]) -> Labelled:
    if not isinstance(train, tuple | list) or len(train) != 2:
        raise InputError("train must be a pair: (X_train, y_train)")
    taught = model_runs.true_classes(opened, *train, name="the training y")
    require_every_class(
        taught, opened.classes, "the training y", "pass the rows that the model was fitted on"
    )
    return Labelled(train[0], taught)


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
