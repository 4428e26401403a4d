"""`compare`: checks the settings, runs every split, and sums them up."""

import math
from collections.abc import Sequence
from numbers import Real
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from boundkit import bounds
from boundkit.arguments import check_whole
from boundkit.arrays import Integers
from boundkit.empirical.compare.checkpoints import open_workshop
from boundkit.empirical.compare.entrants import ONE_PER_CLASS, Entrant, entrants
from boundkit.empirical.compare.orderings import judge_orderings
from boundkit.empirical.compare.report import CompareReport, Row
from boundkit.empirical.compare.runners import open_runner
from boundkit.empirical.compare.splits import splits
from boundkit.empirical.compare.statistics import Design, mean_of
from boundkit.empirical.compare.trials import Split, Trial
from boundkit.empirical.confidence import FLOAT_ERROR, risk_of
from boundkit.empirical.copies import firsts, originals
from boundkit.empirical.features import Features, as_features, filling_notes
from boundkit.empirical.report import Label
from boundkit.errors import InputError
from boundkit.learn.labels import distinct_labels, require_pairing
from boundkit.progress import progress

MOST_CLASSES = 200
MOST_HIDDEN_UNITS = 10_000
MOST_SPLITS = 1_000
# The exhaustive code has 2^(k-1) - 1 columns: 63 for 7 classes and 2,047 for 12.
_MOST_CLASSES_FOR_EXHAUSTIVE = {False: 7, True: 12}
_HIDDEN = {False: (4, 16), True: (4, 8, 16, 32)}
_NETWORK_HIDDEN = {False: (16, 64), True: (16, 32, 64, 128)}
_SHARES = {False: (0.5, 0.25), True: (0.5, 0.25, 0.125)}


def compare(
    X: ArrayLike,
    y: ArrayLike,
    *,
    codes: Sequence[str] | None = None,
    folds: int = 5,
    resamples: int | None = None,
    hidden: Sequence[int] | None = None,
    network_hidden: Sequence[int] | None = None,
    training_shares: Sequence[float] | None = None,
    full: bool = False,
    confidence_level: float = 0.95,
    random_state: int = 0,
    n_jobs: int | None = None,
    scheduler: str | None = None,
    checkpoint: str | Path | None = None,
    name: str = "the data",
) -> CompareReport:
    """Compare PND and PLD under each code with a plain MLP, an ECOC-MLP and the six pairwise schemes.

    Missing features are filled from each split's training rows. A row's copies are left out.

    codes: by default one_per_class, cc, bch and, for up to 7 classes (12 if `full`), exhaustive.
    folds, resamples: stratified k-fold; or, if `resamples` is given, that many random 80/20 splits.
    hidden, network_hidden: the hidden sizes to choose from, for dichotomizers and for the single networks.
    training_shares: the smaller training sets, as shares of each split's training rows.
    full: the full study, whose defaults have more codes, sizes and shares.
    n_jobs, scheduler: processes here, or a Dask scheduler's address. Neither changes the result.
    checkpoint: a folder that keeps every fit. An interrupted run resumes without one, too.
    """
    risk = risk_of(confidence_level)
    check_whole("folds", folds, 2, MOST_SPLITS)
    check_whole("random_state", random_state, 0, 2**32 - 1)
    if resamples is not None:
        check_whole("resamples", resamples, 1, MOST_SPLITS)
    if n_jobs == 0:
        raise InputError("the number of jobs cannot be 0; -1 uses every core")
    features, classes, truth, notes = _checked_data(
        X, y, fewest_rows=max(4, folds if resamples is None else 0)
    )
    shares = _checked_shares(_SHARES[full] if training_shares is None else training_shares)
    codes = _default_codes(len(classes), full) if codes is None else list(dict.fromkeys(_as_list(codes)))
    sizes = _checked_sizes(hidden, _HIDDEN[full]), _checked_sizes(network_hidden, _NETWORK_HIDDEN[full])
    field = entrants(len(classes), features.shape[1], codes, *sizes, random_state)

    divisions = list(splits(truth, folds, resamples, random_state))
    # Bias and variance would otherwise take a third of the time.
    replicated = 0 if shares[-1] == 1 else len(divisions) if full else math.ceil(len(divisions) / 3)
    study = (features, truth, codes, sizes, shares, folds, resamples, random_state)
    with (
        open_runner(n_jobs, scheduler) as runner,
        open_workshop(study, checkpoint, runner) as workshop,
        progress("Fitting", len(divisions)) as advance,
    ):
        by_split = [
            Split(features, truth, train, test, (random_state + number) % 2**32, number < replicated).run(
                field, shares, workshop, advance
            )
            for number, (train, test) in enumerate(divisions)
        ]

    design = Design([test for _, test in divisions], len(truth))
    trials = {(e.model, e.code_name): [split[place] for split in by_split] for place, e in enumerate(field)}
    rows = [_row(e, trials[e.model, e.code_name], design, features.shape[1], risk) for e in field]
    return CompareReport(
        data=name,
        classes=tuple(classes),
        examples=len(truth),
        method=f"{folds}-fold cross-validation" if resamples is None else f"{resamples} × random 80/20 split",
        confidence_level=float(confidence_level),
        rows=tuple(rows),
        orderings=judge_orderings(trials, design, risk),
        fits_made=workshop.made,
        fits_reused=workshop.reused,
        notes=tuple(notes),
        replicated_splits=replicated,
    )


def _as_list[T](values: Sequence[T]) -> list[T]:
    return [cast(T, values)] if isinstance(values, str | Real) else list(values)


def _checked_data(
    X: ArrayLike, y: ArrayLike, fewest_rows: int
) -> tuple[Features, list[Label], Integers, list[str]]:
    """The rows without their copies, and notes on what was done to them."""
    features, (classes, truth) = as_features(X), distinct_labels(y)
    require_pairing(X if hasattr(X, "iloc") else features, y)
    if any(isinstance(label, float) and not label.is_integer() for label in classes):
        raise InputError("y is continuous, but compare needs classes")
    if not 2 <= len(classes) <= MOST_CLASSES:
        raise InputError(f"compare takes 2 to {MOST_CLASSES} classes, but the data have {len(classes)}")
    draws, notes = firsts(originals(features, truth)), []
    if copies := len(truth) - len(draws):
        notes.append(
            f"{copies:,} of the {len(truth):,} rows are copies of others and were left out, so the figures "
            "are for rows like the rest."
        )
        features, truth = features[draws], truth[draws]
    counts = np.bincount(truth)
    if counts.min() < fewest_rows:
        raise InputError(
            f"these splits need {fewest_rows} rows a class, but class {classes[counts.argmin()]!r} has "
            f"{counts.min()}" + " without its copies" * bool(copies)
        )
    return features, classes, truth, notes + filling_notes(features)


def _checked_sizes(sizes: Sequence[int] | None, default: tuple[int, ...]) -> tuple[int, ...]:
    listed = _as_list(() if sizes is None else sizes) or list(default)
    for size in listed:
        check_whole("a hidden size", size, 1, MOST_HIDDEN_UNITS)
    return tuple(sorted({int(size) for size in listed}))


def _checked_shares(shares: Sequence[float]) -> list[float]:
    for share in _as_list(shares):
        if not isinstance(share, Real) or not 0 < float(share) <= 1:
            raise InputError(f"a training share must be above 0 and at most 1, not {share!r}")
    return sorted({1.0, *map(float, _as_list(shares))}, reverse=True)


def _default_codes(k: int, full: bool) -> list[str]:
    return [ONE_PER_CLASS, "cc", "bch", *(["exhaustive"] if k <= _MOST_CLASSES_FOR_EXHAUSTIVE[full] else [])]


def _average(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return float(np.mean(known)) if known else None


def _vapnik_bound(trial: Trial, features: int, risk: float) -> float | None:
    weights = trial.hidden * (features + 2) + 1 if trial.hidden else features + 1
    rows = int(trial.rows_per_bit)
    if rows <= weights:
        return None  # the bound asks for more rows than the dimension
    return float(bounds.vapnik(empirical=trial.training_bit_error, d=weights, m=rows, delta=risk))


def _row(entrant: Entrant, trials: list[Trial], design: Design, features: int, risk: float) -> Row:
    losses = [trial.loss_by_share[1] for trial in trials]
    vapnik = [_vapnik_bound(trial, features, risk) for trial in trials]
    return Row(
        model=entrant.model,
        code=entrant.code_name,
        columns=entrant.code.shape[1],
        error=mean_of(losses),
        interval=design.interval(losses, risk),
        split_errors=tuple(float(loss.mean()) for loss in losses),
        hidden_units=tuple(trial.hidden for trial in trials),
        by_hidden_units={size: mean_of([t.loss_by_hidden[size] for t in trials]) for size in entrant.sizes},
        by_training_share={s: mean_of([t.loss_by_share[s] for t in trials]) for s in trials[0].loss_by_share},
        bit_error=float(np.mean([trial.bit_error for trial in trials])),
        bit_correlation=_average([trial.bit_correlation for trial in trials]),
        bias=_average([trial.bias for trial in trials]),
        variance=_average([trial.variance for trial in trials]),
        vapnik_bound=None if None in vapnik else float(np.mean(np.array(vapnik))) * (1 + FLOAT_ERROR),
    )
