"""Auditing a data set: split it, train each pair and each code's columns once, and measure."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from boundkit.arguments import check_choice
from boundkit.arrays import Booleans, Integers
from boundkit.empirical.audits.fitted import audit_opened
from boundkit.empirical.audits.report import AuditReport, Label
from boundkit.empirical.audits.report_builder import Options
from boundkit.empirical.features import as_features, filling_notes, standardised
from boundkit.empirical.held_out.copies import equal_to_any, firsts, originals
from boundkit.empirical.held_out.holdout import Fresh, Labelled, fresh_rows, reused_rows, unseen_rows
from boundkit.empirical.models import CodeModel, PairwiseModel, own_code, own_pairwise
from boundkit.errors import InputError
from boundkit.learn import OutputCodeClassifier, PairwiseClassifier
from boundkit.learn.cascade import CascadeClassifier, pair_supports
from boundkit.learn.labels import distinct_labels, named, require_every_class, require_pairing
from boundkit.learn.learners import Learner
from boundkit.learn.rows import Rows, as_rows, take
from boundkit.reductions.decoders import Decoder
from boundkit.reductions.designs import MOST_CLASSES_FOR_PAIRS, Code, make_code

DEFAULT_TEST_SIZE = 0.3
DEFAULT_CODES = ("dense", "sparse")
# What stands in for them when an SVM would take too long: a binary code and a ternary one, of easy columns.
QUICK_CODES = ("one_per_class", "all_pairs")
# An SVM's training takes about its rows times its support vectors. This many take some twenty seconds.
MOST_SVM_WORK = 3 * 10**8
LEARNERS: dict[str, Callable[[], Learner]] = {
    "logistic": lambda: LogisticRegression(max_iter=1000),
    # One width of kernel for all subproblems, which lets them share each support vector's kernel values.
    "svm": lambda: SVC(C=10, gamma="auto"),
    "tree": DecisionTreeClassifier,
    "mlp": lambda: MLPClassifier((32,), solver="lbfgs", alpha=0.1, max_iter=200),
    "perceptron": lambda: Perceptron(max_iter=300, n_iter_no_change=20),
}
_QUICK_CODES_NOTE = (
    "SVMs for the dense and sparse codes would be slow on these rows, so the codes are one-per-class and "
    "all-pairs, trained on the pairs' support vectors. Name the codes to train them on all the rows: "
    "--code dense --code sparse, or codes= in Python."
)


def audit_dataset(
    X: Rows,
    y: ArrayLike,
    *,
    learner: str | Learner = "logistic",
    train_rows: int | None = None,
    test_size: float = DEFAULT_TEST_SIZE,
    codes: str | Sequence[str] | None = "auto",
    decoding: str = "hamming",
    name: str = "Data",
    n_jobs: int | None = None,
    confidence_level: float = 0.95,
    seed: int = 0,
    exact_worst_cases: bool = False,
) -> AuditReport:
    """Train classifiers on part of a data set, and set each bound beside their errors on the rest.

    This is what `boundkit audit` does. It trains one learner for each pair of classes, plays all six schemes
    on them, and trains the columns of each code. The report's `model_error` is that of Max-Win.

    Parameters
    ----------
    X
        The rows. A named learner takes numbers, dense or sparse, with NaN for a missing one. For a data frame
        with words, pass a pipeline that encodes them as the `learner`.
    y
        A label for each row. Each class needs a row to train on and a row to hold out.
    learner
        `"logistic"`, `"svm"` (RBF, with C = 10 and gamma = 1 / features), `"tree"`, `"mlp"` (32 hidden units)
        or `"perceptron"`. These get features that are standardised by the training rows, whose means also
        fill the missing cells. Or any scikit-learn estimator, which gets the features as they are.
    train_rows
        Train on the first so many rows. Without it the split is stratified and seeded, and the copies of a
        row stay on its side.
    test_size
        The share of each class that a stratified split holds out.
    codes
        The names of the codes to train, as for `OutputCodeClassifier`, or `None` for no code. `"auto"` is
        `"dense"` and `"sparse"`, whose entries in the report's `schemes` are `ecoc` and `ternary_ecoc`. Where
        `"svm"` would be slow on those, `"auto"` fills the two entries with `"one_per_class"` and
        `"all_pairs"`, trained on the pairs' support vectors, and the report's `notes` say so.
    decoding
        The codes' decoder: `"hamming"`, `"l1"`, `"loss"`, `"loss_weighted"` or `"correcting"`.
    name
        What the report calls the data.
    n_jobs
        How many learners to fit at a time; -1 is one for each core. It never changes the result.
    confidence_level
        The level of the upper limits and of the tests.
    seed
        Seeds the split, the random codes, the learners and the randomized schemes.
    exact_worst_cases
        As for `audit`: finish the search for each code's worst case, however long it takes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> import boundkit as bk
    >>> report = bk.audit_dataset(*load_iris(return_X_y=True), codes=None)
    >>> round(report.model_error, 3), round(report.model_error_upper, 3)
    (0.089, 0.192)
    >>> report.schemes["ddag"].theorem
    'Theorem 2'
    """
    options = Options(confidence_level, seed, exact_worst_cases)
    if isinstance(learner, str):
        check_choice("learner", learner, LEARNERS)
    base = LEARNERS[learner]() if isinstance(learner, str) else learner
    classes, numbers = distinct_labels(y)
    require_pairing(X, y)
    if not 2 <= len(classes) <= MOST_CLASSES_FOR_PAIRS:
        raise InputError(
            f"an audit trains on 2 to {MOST_CLASSES_FOR_PAIRS} classes, but the labels have {len(classes):,}"
        )
    if train_rows is not None and test_size != DEFAULT_TEST_SIZE:
        raise InputError("give train_rows or test_size, not both")
    designs = [codes] if isinstance(codes, str) else [] if codes is None else list(codes)
    if automatic := len(designs) == 1 and str(designs[0]) == "auto":
        designs = list(DEFAULT_CODES)
    matrices = {design: make_code(design, len(classes), seed) for design in designs}
    for matrix in matrices.values():
        Decoder(matrix, decoding)  # refuses now what it would refuse after the training
    rows = as_features(X) if isinstance(learner, str) else as_rows(X)
    train, test, fresh = _held_apart(rows, numbers, classes, train_rows, test_size, seed)
    X_train, X_test, notes = take(rows, train), take(rows, test), []
    if isinstance(learner, str):
        (X_train, X_test), notes = standardised(X_train, X_test), filling_notes(rows)
    taught, shared = np.array(classes)[numbers[train]], {"random_state": seed, "n_jobs": n_jobs}
    with (
        # The bounds hold for any classifiers, converged or not.
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        # A named learner's products are small, and further threads would mostly spin.
        threadpool_limits(1 if isinstance(learner, str) else None),
    ):
        pairs = PairwiseClassifier(base).set_params(**shared).fit(X_train, taught)
        models: list[PairwiseModel | CodeModel] = [replace(own_pairwise(pairs, pairs), in_use=False)]
        coder: Callable[..., OutputCodeClassifier] = OutputCodeClassifier
        usual = DEFAULT_CODES
        if automatic and learner == "svm":
            supports = pair_supports(pairs.estimators_, pairs.classes_.searchsorted(taught))
            if _svm_work(supports, matrices.values()) > MOST_SVM_WORK:
                coder, usual = partial(CascadeClassifier, supports=supports), QUICK_CODES
                matrices = {design: make_code(design, len(classes), seed) for design in usual}
                notes.append(_QUICK_CODES_NOTE)
        entries = dict(zip(usual, ("ecoc", "ternary_ecoc"), strict=True))
        for design, code in matrices.items():
            coded = coder(base, code, decoding=decoding).set_params(**shared).fit(X_train, taught)
            entry = entries.get(design, f"{design}_ecoc")
            models.append(replace(own_code(coded, coded), in_use=False, design=design, name=entry))
    subject = f"{name}, {learner if isinstance(learner, str) else type(learner).__name__}"
    held_out, training = Labelled(X_test, numbers[test]), Labelled(X_train, numbers[train])
    report = audit_opened(subject, models, held_out, training, fresh, options)
    return replace(report, notes=notes + report.notes)


def _svm_work(supports: Booleans, codes: Iterable[Code]) -> float:
    """Rows times support vectors, summed over the codes' columns. The pairs' vectors stand in for theirs."""
    shares = np.hstack([np.mean(code != 0, axis=0) for code in codes])
    return float(len(supports) * supports.any(axis=1).sum() * shares @ shares)


def _held_apart(
    X: Rows, numbers: Integers, classes: list[Label], train_rows: int | None, test_size: float, seed: int
) -> tuple[Integers, Integers, Fresh]:
    """The training rows, the held-out rows, and which of those can stand for new rows."""
    train, test = split(numbers, classes, train_rows, test_size, seed)
    original = originals(X, numbers)
    draws = firsts(original)
    copies = len(numbers) - len(draws)
    if train_rows is None and copies and np.bincount(numbers[draws]).min() > 1:
        held = np.isin(original, draws[split(numbers[draws], classes, None, test_size, seed)[1]])
        test = np.flatnonzero(held)
        cause = f"{copies:,} of the {len(numbers):,} rows are copies of others"
        cause += "; the split keeps each with its original."
        return np.flatnonzero(~held), test, Fresh(np.flatnonzero(original[test] == test), cause)
    held_out, training = (Labelled(take(X, side), numbers[side]) for side in (test, train))
    if train_rows is None and not copies:
        return train, test, unseen_rows(held_out, training)
    if np.isin(original[test], original[train]).any():
        reused = equal_to_any(held_out.X, held_out.labels, training.X, training.labels)
    else:
        reused = reused_rows(held_out, training)
    if not reused.any() and not copies:
        return train, test, fresh_rows(held_out, training)
    unseen = np.intersect1d(held_out.draws, np.flatnonzero(~reused))
    unseen = unseen[np.unique(original[test][unseen], return_index=True)[1]]
    cause = (
        f"{len(test) - len(unseen):,} of the {len(test):,} held-out rows are copies of training rows "
        "or of each other."
    )
    return train, test, Fresh(unseen, cause)


def split(
    numbers: Integers, classes: list[Label], train_rows: int | None, test_size: float, seed: int
) -> tuple[Integers, Integers]:
    """The training rows and the held-out rows. Each has every class."""
    sizes = np.bincount(numbers)
    if (sizes < 2).any():
        lone = [classes[place] for place in np.flatnonzero(sizes < 2)]
        raise InputError(
            f"there is only one row of {named(lone)}; each needs one to train on and one to hold out"
        )
    if train_rows is not None:
        return _split_in_order(numbers, classes, train_rows)
    if not isinstance(test_size, Real) or not 0 < test_size < 1:
        raise InputError(f"the test size is a share between 0 and 1, such as 0.3, not {test_size!r}")
    rng, held_out = np.random.default_rng(seed), np.zeros(len(numbers), dtype=bool)
    for rows in np.split(np.argsort(numbers, kind="stable"), sizes.cumsum()[:-1]):
        held_out[rng.permutation(rows)[: np.clip(round(test_size * len(rows)), 1, len(rows) - 1)]] = True
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _split_in_order(numbers: Integers, classes: list[Label], train_rows: int) -> tuple[Integers, Integers]:
    total = len(numbers)
    if not isinstance(train_rows, Integral) or not 0 < train_rows < total:
        raise InputError(f"of {total:,} rows, 1 to {total - 1:,} can be training rows, not {train_rows!r}")
    advice = "if the rows are sorted by class, leave the number of training rows out for a stratified split"
    require_every_class(numbers[:train_rows], classes, f"the first {train_rows:,} rows, which train", advice)
    rest = f"the last {total - train_rows:,} rows, which are held out"
    require_every_class(numbers[train_rows:], classes, rest, advice)
    return np.arange(train_rows), np.arange(train_rows, total)
