"""Running an opened model over held-out and training rows."""

from dataclasses import replace
from typing import Any

import numpy as np

from boundkit.arrays import Integers
from boundkit.empirical.holdout import Labelled
from boundkit.empirical.labels import class_numbers, require_same_order
from boundkit.empirical.margins import audit_margins
from boundkit.empirical.models import Opened, PairwiseModel, row_count, some_rows
from boundkit.empirical.report import MarginAudit
from boundkit.empirical.scheme_audits import PairwiseSample
from boundkit.empirical.tournaments import Tournaments
from boundkit.errors import InputError
from boundkit.reductions import make_scheme
from boundkit.reductions.schemes import ReorderingADAG

# Reordering-ADAG is paired by the errors on at most this many training rows of each class.
PAIRING_ROWS = 100


def true_classes(opened: Opened, X: Any, y: Any, name: str = "y") -> Integers:
    truth = class_numbers(y, opened.classes, name)
    if row_count(X) != len(truth):
        raise InputError(f"there are {row_count(X)} rows, but {name} has {len(truth)} labels")
    require_same_order(X, y)
    return truth


def tournaments_on(opened: PairwiseModel, X: Any, truth: Integers) -> Tournaments:
    """Every match on every row, without asking for the model's own predictions."""
    return Tournaments.collect(opened.play(X), truth, make_scheme("max_win", len(opened.classes)))


def model_sample(opened: PairwiseModel, X: Any, truth: Integers) -> PairwiseSample:
    """The tournaments behind the model's own predictions."""
    predicted, max_win = np.empty_like(truth), make_scheme("max_win", len(opened.classes), opened.order)
    tournaments = Tournaments.collect(opened.checked_play(X, predicted), truth, max_win)
    errors = opened.pairing_errors if isinstance(opened.scheme, ReorderingADAG) else None
    return PairwiseSample(tournaments, opened.order, errors, opened.scheme, predicted)


def with_pairing_errors(
    sample: PairwiseSample, opened: PairwiseModel, training: Labelled, seed: int
) -> PairwiseSample:
    """Let Reordering-ADAG pair by the errors on training rows, which takes no further training."""
    if sample.pairing_errors is not None:
        return sample
    rng, k, truth = np.random.default_rng(seed), len(opened.classes), training.labels
    rows = np.concatenate([rng.permutation(np.flatnonzero(truth == i))[:PAIRING_ROWS] for i in range(k)])
    some = some_rows(training.X, rows)
    return replace(sample, pairing_errors=tournaments_on(opened, some, truth[rows]).errors)


def training_margins(opened: PairwiseModel, training: Labelled, delta: float) -> MarginAudit | None:
    """None unless every pair's classifier is a hyperplane. Copies of a row do not count as further rows."""
    hyperplanes = opened.hyperplanes()
    if hyperplanes is None:
        return None
    X, truth = some_rows(training.X, training.draws), training.labels[training.draws]
    parts = ((opened.features(rows), truth[block]) for block, rows in opened.walk(X, len(opened.classes)))
    return audit_margins(*hyperplanes, parts, opened.classes, delta)
