"""Reading the binary decisions out of a fitted model, without changing it."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn import multiclass
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils.validation import check_is_fitted

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.empirical.decoded_codes import Coding, one_per_class
from boundkit.empirical.labels import as_labels, class_numbers
from boundkit.empirical.report import Label
from boundkit.empirical.tournaments import blocks, top_cycles
from boundkit.errors import InputError
from boundkit.learn.linear import linear_form
from boundkit.learn.output_code import CodeClassifier
from boundkit.learn.pairwise_classifier import PairwiseClassifier
from boundkit.learn.plain_scorer import Scorer, dense
from boundkit.learn.rows import Rows, as_rows, take
from boundkit.learn.scorer_choice import make_scorer, svc_scorer
from boundkit.learn.tournaments import is_shipped
from boundkit.progress import progress
from boundkit.reductions import Outcomes, Scheme, make_scheme

# A score nearer 0 than this share of its column's largest may get another sign from the model's rounding.
DOUBTFUL = 1e-5
ROWS_AT_ONCE = 2**14

Hyperplanes = tuple[Floats, Floats]  # pairs × features and pairs; positive where the first class wins


@dataclass(frozen=True, kw_only=True)
class Opened:
    """A fitted model: the transformers in front, and the reduction behind them."""

    model: Any
    classes: list[Label]
    transformers: Sequence[Any]
    strict: bool = True  # refuse predictions that do not follow from the binary classifiers

    def features(self, X: Rows) -> Rows:
        for transformer in self.transformers:
            X = transformer.transform(X)
        return as_rows(X)

    def walk(self, X: Any, width: int) -> Iterator[tuple[slice, Any]]:
        """Blocks of rows, as the model's first step takes them, under a progress bar."""
        table = X if isinstance(X, list) else as_rows(X)
        rows = row_count(table)
        with progress("Predicting", rows) as advance:
            for block in blocks(rows, width, ROWS_AT_ONCE):
                yield block, take(table, block)
                advance(block.stop - block.start)

    def predictions(self, X: Any) -> Integers:
        return class_numbers(self.model.predict(X), self.classes, "the model's output")


@dataclass(frozen=True, kw_only=True)
class PairwiseModel(Opened):
    scheme: Scheme
    outcomes: Callable[[Rows], Outcomes]
    hyperplanes: Callable[[], Hyperplanes | None]
    order: Integers | None = None  # of the classes, if the user gave one
    pairing_errors: Any = None  # of its own Reordering-ADAG

    def play(self, X: Any) -> Iterator[Outcomes]:
        for _, rows in self.walk(X, len(self.classes) ** 2 // 2):
            yield self.outcomes(self.features(rows))

    def checked_play(self, X: Any, predicted: Integers) -> Iterator[Outcomes]:
        """`play`, which also fills `predicted` from the model's own `predict` and holds the two to agree."""
        for block, rows in self.walk(X, len(self.classes) ** 2 // 2):
            predicted[block] = self.predictions(rows)
            outcomes = self.outcomes(self.features(rows))
            _require_agreement(self, could_choose(self.scheme, outcomes, predicted[block]), block)
            yield outcomes


@dataclass(frozen=True, kw_only=True)
class CodeModel(Opened):
    coding: Coding
    scores: Callable[[Rows], Floats]

    def checked_scores(self, X: Any) -> Iterator[tuple[Floats, Integers]]:
        """For each block of rows, the columns' scores and the model's own predictions, which must agree."""
        for block, rows in self.walk(X, 8 * max(self.coding.code.shape)):
            predicted = self.predictions(rows)
            scores = self.scores(self.features(rows))
            _require_agreement(self, self.coding.could_choose(scores, predicted), block)
            yield scores, predicted


def row_count(X: Any) -> int:
    if not (hasattr(X, "shape") and X.shape) and not isinstance(X, list | tuple):
        raise InputError(f"X must be a table or a list of rows, not {type(X).__name__}")
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def some_rows(X: Rows, rows: Integers | slice) -> Rows:
    """A list stays a list, as a model that reads texts may need."""
    if isinstance(X, list):
        return X[rows] if isinstance(rows, slice) else [X[row] for row in rows]
    return take(as_rows(X), rows)


def could_choose(scheme: Scheme, outcomes: Outcomes, predicted: Integers) -> Booleans:
    """Whether the scheme can choose the predicted class, by some draw or way of breaking ties."""
    if not is_shipped(scheme):
        return np.ones(len(predicted), dtype=bool)  # nothing is claimed of it
    possible: Booleans = ~np.any(outcomes.losses(predicted), axis=1)
    rest = Outcomes(outcomes.first_wins[~possible])
    chosen, rows = predicted[~possible], np.arange(len(rest))
    if scheme.name == "max_win":
        votes = rest.votes()
        possible[~possible] = votes[rows, chosen] == votes.max(axis=1)
    else:
        possible[~possible] = (
            top_cycles(rest)[rows, chosen] if scheme.draw_sizes else scheme.predict(rest) == chosen
        )
    return possible


def _require_agreement(opened: Opened, agrees: Booleans, block: slice) -> None:
    if opened.strict and not agrees.all():
        raise InputError(
            f"on row {block.start + int(agrees.argmin())} this {type(opened.model).__name__} predicts a "
            "class that its binary classifiers do not choose, so no bound on them covers it; to audit those "
            "classifiers alone, pass their outputs to audit_outputs"
        )


def open_model(model: Any) -> PairwiseModel | CodeModel:
    transformers, core = unwrap(model)
    for kinds, read in _READERS:
        if isinstance(core, kinds):
            _require_fitted(core)
            return read(core, model=model, classes=as_labels(core.classes_), transformers=transformers)
    raise InputError(
        f"cannot audit {type(core).__name__}: it is not made of binary classifiers that boundkit can read. "
        "It reads its own estimators, SVC, NuSVC, OneVsOneClassifier, OneVsRestClassifier and "
        "OutputCodeClassifier, also inside pipelines and searches; audit_outputs takes plain arrays"
    )


def unwrap(model: Any) -> tuple[list[Any], Any]:
    """The transformers in front, and the predictor inside all pipelines and searches."""
    transformers: list[Any] = []
    while True:
        if isinstance(model, FrozenEstimator):
            model = model.estimator
        elif isinstance(model, Pipeline):
            *front, model = (step for _, step in model.steps)
            # This leaves out "passthrough", and samplers, which act only in training.
            transformers += [step for step in front if hasattr(step, "transform")]
        elif hasattr(model, "refit") and hasattr(model, "estimator"):
            _require_fitted(model)
            if not hasattr(model, "best_estimator_"):
                raise InputError(f"this {type(model).__name__} has no best estimator: fit it with refit=True")
            model = model.best_estimator_
        else:
            return transformers, model


def _require_fitted(model: Any) -> None:
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise InputError(f"this {type(model).__name__} is not fitted: call its fit method first") from error


def _hyperplanes(learners: Sequence[Any]) -> Hyperplanes | None:
    """Of learners that score their pair's second class."""
    forms = [form for form in map(linear_form, learners) if form is not None]
    if len(forms) < len(learners):
        return None
    weights, biases = zip(*forms, strict=True)
    return -np.array(weights), -np.array(biases)


def _doubtful(scores: Floats) -> Booleans:
    sizes = np.abs(scores)
    doubtful: Booleans = sizes <= DOUBTFUL * np.maximum(sizes.max(axis=0), 1)
    return doubtful


def _own_pairwise(core: PairwiseClassifier, **opened: Any) -> PairwiseModel:
    return PairwiseModel(
        scheme=deepcopy(core.scheme_),  # playing it fills its caches
        pairing_errors=core.errors_,
        order=None if core.order is None and not isinstance(core.scheme, Scheme) else core.scheme_.order,
        outcomes=lambda X: Outcomes.from_scores(core.pairwise_scores(X)),
        hyperplanes=lambda: _hyperplanes(core.estimators_),
        **opened,
    )


def _one_vs_one(core: multiclass.OneVsOneClassifier, **opened: Any) -> PairwiseModel:
    learners, kernel_rows = core.estimators_, core.pairwise_indices_
    scorer = make_scorer(learners, sign=-1, training_rows=kernel_rows)

    def outcomes(X: Rows) -> Outcomes:
        X = X if sparse.issparse(X) else np.asarray(X)  # the learners were fitted without column names
        scores = scorer.scores(X)
        first_wins = scores > 0
        # The votes come from `predict`, and an unknown learner's need not follow the sign of its score.
        ask = np.ones_like(first_wins) if type(scorer) is Scorer else _doubtful(scores)
        for pair in np.flatnonzero(ask.any(axis=0)):
            rows = X[np.flatnonzero(ask[:, pair])]
            votes = learners[pair].predict(rows if kernel_rows is None else rows[:, kernel_rows[pair]])
            first_wins[ask[:, pair], pair] = votes == 0
        return Outcomes(first_wins, scores)

    scheme = make_scheme("max_win", len(core.classes_))
    return PairwiseModel(
        scheme=scheme, outcomes=outcomes, hyperplanes=lambda: _hyperplanes(learners), **opened
    )


def _libsvm(core: SVC | NuSVC, **opened: Any) -> PairwiseModel:
    k = len(core.classes_)
    if len(core.n_support_) < k:
        raise InputError(
            f"this {type(core).__name__} has {k} classes but classifiers for only {len(core.n_support_)}, as "
            "when every row of a class has weight 0; it may then predict the wrong labels, so fit it again "
            "without those rows"
        )
    scorer, pairwise = svc_scorer(core), copy(core)
    pairwise.decision_function_shape = "ovo"
    sign = -1 if k == 2 else 1  # with two classes scikit-learn turns libsvm's sign round

    def outcomes(X: Rows) -> Outcomes:
        scores = scorer.scores(X)
        doubtful = np.flatnonzero(_doubtful(scores).any(axis=1))
        if len(doubtful):
            scores[doubtful] = sign * pairwise.decision_function(take(X, doubtful)).reshape(len(doubtful), -1)
        # libsvm gives a score of 0 to the second class. With `break_ties` scikit-learn counts, for the first.
        return Outcomes(scores >= 0 if core.break_ties and k > 2 else scores > 0, scores)

    def hyperplanes() -> Hyperplanes | None:
        return (sign * dense(core.coef_), sign * core.intercept_) if core.kernel == "linear" else None

    return PairwiseModel(
        scheme=make_scheme("max_win", k), outcomes=outcomes, hyperplanes=hyperplanes, **opened
    )


def _own_code(core: CodeClassifier, **opened: Any) -> CodeModel:
    return CodeModel(coding=Coding(core.code_, core.decoder_), scores=core.column_scores, **opened)


def _euclidean(code: Integers, learners: Sequence[Any], **opened: Any) -> CodeModel:
    """Choosing the nearest codeword is loss-based decoding with the squared loss.

    scikit-learn holds probabilities p against a code of 0 and 1. Here they are 2p - 1 against ±1.
    """
    trained = np.flatnonzero(np.ptp(code, axis=0)).tolist()
    scorer = make_scorer([learners[column] for column in trained]) if trained else None

    def scores(X: Rows) -> Floats:
        table = np.tile(code[0].astype(float), (X.shape[0], 1))
        if scorer:
            table[:, trained] = scorer.scores(X)
        return table

    return CodeModel(coding=Coding.of(code, "loss", loss="squared"), scores=scores, **opened)


def _output_code(core: multiclass.OutputCodeClassifier, **opened: Any) -> CodeModel:
    return _euclidean(np.where(core.code_book_ > 0, 1, -1), core.estimators_, **opened)


def _one_vs_rest(core: multiclass.OneVsRestClassifier, **opened: Any) -> CodeModel:
    """The class with the largest score is the one with the nearest one-per-class codeword."""
    if core.multilabel_:
        raise InputError("cannot audit a multilabel OneVsRestClassifier: each row must have one class")
    k = len(core.classes_)
    return _euclidean(one_per_class(k, len(core.estimators_)), core.estimators_, **opened)


_READERS: list[tuple[Any, Callable[..., PairwiseModel | CodeModel]]] = [
    (PairwiseClassifier, _own_pairwise),
    (CodeClassifier, _own_code),
    ((SVC, NuSVC), _libsvm),
    (multiclass.OneVsOneClassifier, _one_vs_one),
    (multiclass.OutputCodeClassifier, _output_code),
    (multiclass.OneVsRestClassifier, _one_vs_rest),
]
