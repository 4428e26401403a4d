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
from boundkit.empirical.audits.report import Label
from boundkit.empirical.compare.checkpoints import open_workshop
from boundkit.empirical.compare.entrants import ONE_PER_CLASS, Entrant, entrants
from boundkit.empirical.compare.orderings import judge_orderings
from boundkit.empirical.compare.report import CompareReport, Row
from boundkit.empirical.compare.runners import open_runner
from boundkit.empirical.compare.splits import splits
from boundkit.empirical.compare.statistics import Design, mean_of
from boundkit.empirical.compare.trials import Split, Trial
from boundkit.empirical.features import Features, as_features, filling_notes
from boundkit.empirical.held_out.copies import firsts, originals
from boundkit.empirical.limits.confidence import FLOAT_ERROR, risk_of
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
    """Run Masulli and Valentini's experiment on your data, and test each ordering that their paper reports.

    It compares PND (an independent network for each column of a code), PLD (the same with no hidden layer),
    an MLP (one network with a softmax output for each class), an ECOC-MLP (one network whose outputs learn a
    code's columns), and the six pairwise schemes (a network for each pair). Every network has the model, loss
    and limit on steps that `PNDClassifier` has by default.

    Each batch of fits is stored in your cache folder until the run ends, so an interrupted call resumes when
    you make it again.

    Parameters
    ----------
    X
        Rows × features of numbers, dense or sparse. They are standardised by each split's training rows,
        whose means also fill the missing cells. Copies of a row are left out.
    y
        A label for each row, in 2 to 200 classes. A class needs four rows, and one for each fold.
    codes
        The names of the codes, as for `OutputCodeClassifier`. The default is `"one_per_class"`, `"cc"`,
        `"bch"` and, for up to 7 classes, `"exhaustive"`.
    folds
        The number of stratified folds.
    resamples
        Use this many random 80/20 splits instead of folds.
    hidden
        The numbers of hidden units for a dichotomizer; by default 4 and 16. Each split chooses one on a fifth
        of its training rows, and then fits again on all of them.
    network_hidden
        The same for the MLP and the ECOC-MLP; by default 16 and 64.
    training_shares
        The smaller training sets to try, as shares of a split's training rows; by default 0.5 and 0.25. Bias
        and variance come from four sets of the smallest share, in the first third of the splits.
    full
        Run the full study. Its defaults add the exhaustive code for up to 12 classes, `hidden` 8 and 32,
        `network_hidden` 32 and 128, and the share 0.125. It measures bias and variance in every split.
    confidence_level
        The level of the intervals and of the paired tests.
    random_state
        Seeds the splits, the random codes and the networks.
    n_jobs
        The number of processes on this machine; -1 is one for each core. It never changes the result.
    scheduler
        The address of a Dask scheduler, whose workers then make the fits. It needs the `dask` extra.
    checkpoint
        A folder that keeps the fits for later runs, so that more codes or sizes cost only the new fits. A fit
        is reused only for the same rows, settings and library versions. Fits are stored as pickles, so use
        only a folder that you trust.
    name
        What the report calls the data.

    Examples
    --------
    >>> import boundkit as bk
    >>> corners = [[0, 0], [0, 2], [2, 2], [2, 0]]  # no line parts the two classes
    >>> X, y = bk.gaussian_clusters(centers=corners, labels=["a", "b", "a", "b"], rows=30)
    >>> small = {"folds": 4, "hidden": [6], "network_hidden": [6], "training_shares": []}
    >>> report = bk.compare(X, y, codes=["one_per_class"], **small)
    >>> errors = {row.model: row.error for row in report.rows}
    >>> errors["PND"] < 0.1 < errors["PLD"]
    True
    >>> report.orderings[0].claim, report.orderings[0].outcome
    ('PND beats PLD', 'holds')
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
