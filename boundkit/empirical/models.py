"""Reading the binary decisions out of a fitted model, without changing it."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import multiclass
from sklearn.exceptions import NotFittedError
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, NuSVC
from sklearn.utils.validation import check_is_fitted

from boundkit.arrays import Booleans, Floats, Integers, Matrix
from boundkit.empirical.audits.code_audits import CodeSample
from boundkit.empirical.audits.decoded_codes import Coding, one_per_class
from boundkit.empirical.audits.report import Label
from boundkit.empirical.audits.scheme_audits import PairwiseSample
from boundkit.empirical.tournaments import Tournaments, blocks, top_cycles
from boundkit.errors import InputError
from boundkit.learn.labels import as_labels, class_numbers, require_pairing
from boundkit.learn.learners import Learner
from boundkit.learn.linear import linear_form
from boundkit.learn.output_code import CodeClassifier
from boundkit.learn.pairwise_classifier import PairwiseClassifier
from boundkit.learn.plain_scorer import Scorer, dense
from boundkit.learn.rows import Rows, as_rows, take
from boundkit.learn.scorer_choice import MulticlassScorer, make_scorer, svc_scorer
from boundkit.progress import progress
from boundkit.reductions import Outcomes, Scheme
from boundkit.reductions.schemes import MaxWin, ReorderingADAG, is_shipped

# A score nearer 0 than this share of its column's largest may get another sign from the model's rounding.
DOUBTFUL = 1e-5
ROWS_AT_ONCE = 2**14

Hyperplanes = tuple[Floats, Floats]  # pairs × features and pairs; positive where the first class wins


class Uncovered(InputError):
    """The theory of a model's binary classifiers does not apply. Its predictions can still be measured."""


@dataclass(frozen=True)
class Opened:
    """A fitted model: the transformers in front, and the reduction behind them."""

    model: Learner
    _: KW_ONLY
    in_use: bool = True  # measure its own predictions too, and not just its binary classifiers
    strict: bool = True  # refuse predictions that do not follow from those

    @cached_property
    def classes(self) -> list[Label]:
        return as_labels(unwrap(self.model)[1].classes_)

    def true_classes(self, X: Rows, y: ArrayLike, name: str = "y") -> Integers:
        truth = class_numbers(y, self.classes, name)
        require_pairing(X, y, name)
        return truth

    def walk(self, X: Rows, width: int) -> Iterator[tuple[slice, Rows, Integers | None]]:
        """Blocks of rows as the reduction takes them, under a progress bar, with the model's predictions."""
        table = X if isinstance(X, list) else as_rows(X)
        count = len(table) if isinstance(table, list) else table.shape[0]
        with progress("Predicting", count) as advance:
            for block in blocks(count, width, ROWS_AT_ONCE):
                rows = take(table, block)
                predicted = self.predictions(rows) if self.in_use else None
                for transformer in unwrap(self.model)[0]:
                    rows = transformer.transform(rows)
                yield block, as_rows(rows), predicted
                advance(block.stop - block.start)

    def predictions(self, X: Rows) -> Integers:
        return class_numbers(self.model.predict(X), self.classes, "the model's output")

    def _require_agreement(self, agrees: Booleans, block: slice) -> None:
        if self.strict and not agrees.all():
            raise Uncovered(
                f"on row {block.start + int(agrees.argmin())} this {type(self.model).__name__} predicts a "
                "class that its binary classifiers do not choose, so no bound on them covers it."
            )


@dataclass(frozen=True)
class PairwiseModel(Opened):
    scheme: Scheme
    outcomes: Callable[[Rows], Outcomes]
    hyperplanes: Callable[[], Hyperplanes | None]
    order: Integers | None = None  # of the classes, if the user gave one
    pairing_errors: Matrix | None = None  # for Reordering-ADAG

    def sample(self, X: Rows, truth: Integers) -> PairwiseSample:
        k, chosen = len(self.classes), np.empty_like(truth)

        def parts() -> Iterator[Outcomes]:
            for block, rows, predicted in self.walk(X, k**2 // 2):
                outcomes = self.outcomes(rows)
                if predicted is not None:
                    self._require_agreement(could_choose(self.scheme, outcomes, predicted), block)
                    chosen[block] = predicted
                yield outcomes

        max_win = self.scheme if type(self.scheme) is MaxWin else MaxWin(k, self.order)
        played = PairwiseSample(Tournaments.collect(parts(), truth, max_win), self.order, self.pairing_errors)
        return replace(played, scheme=self.scheme, predicted=chosen) if self.in_use else played

    def tournaments(self, X: Rows, truth: Integers) -> Tournaments:
        """Every match on every row, without asking for the model's own predictions."""
        return replace(self, in_use=False).sample(X, truth).tournaments


@dataclass(frozen=True)
class CodeModel(Opened):
    coding: Coding
    scores: Callable[[Rows], Floats]
    design: str | None = None
    name: str | None = None

    def sample(self, X: Rows, truth: Integers) -> CodeSample:
        def parts() -> Iterator[tuple[Floats, Integers]]:
            for block, rows, predicted in self.walk(X, 8 * max(self.coding.code.shape)):
                scores = self.scores(rows)
                if predicted is not None:
                    self._require_agreement(self.coding.could_choose(scores, predicted), block)
                yield scores, self.coding.decode(scores) if predicted is None else predicted

        return CodeSample.collect(parts(), truth, self.coding, self.design, self.name)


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


def is_reduction(model: Learner) -> bool:
    """Whether it is made of binary classifiers that can be read."""
    return any(isinstance(unwrap(model)[1], kinds) for kinds, _ in _READERS)


def open_model(model: Learner) -> PairwiseModel | CodeModel:
    core = unwrap(model)[1]
    for kinds, read in _READERS:
        if isinstance(core, kinds):
            require_fitted(core)
            return read(model, core)
    raise InputError(
        f"{type(core).__name__} is not made of binary classifiers that boundkit can read. It reads its own "
        "estimators, SVC, NuSVC, OneVsOneClassifier, OneVsRestClassifier and OutputCodeClassifier, also "
        "inside pipelines and searches"
    )


def unwrap(model: Learner) -> tuple[list[Learner], Learner]:
    """The transformers in front, and the predictor inside all pipelines and searches."""
    transformers: list[Learner] = []
    while True:
        if isinstance(model, FrozenEstimator):
            model = model.estimator
        elif isinstance(model, Pipeline):
            *front, model = (step for _, step in model.steps)
            # This leaves out "passthrough", and samplers, which act only in training.
            transformers += [step for step in front if hasattr(step, "transform")]
        elif (
            hasattr(model, "refit") and hasattr(model, "estimator") and hasattr(model, "error_score")
        ):  # a search
            require_fitted(model)
            if not hasattr(model, "best_estimator_"):
                raise InputError(f"this {type(model).__name__} has no best estimator: fit it with refit=True")
            model = model.best_estimator_
        else:
            return transformers, model


def require_fitted(model: Learner) -> None:
    try:
        check_is_fitted(model)
    except NotFittedError as error:
        raise InputError(f"this {type(model).__name__} is not fitted: call its fit method first") from error


def _hyperplanes(learners: Sequence[Learner]) -> Hyperplanes | None:
    """Of learners that score their pair's second class."""
    forms = [form for form in map(linear_form, learners) if form is not None]
    if len(forms) < len(learners):
        return None
    weights, biases = zip(*forms, strict=True)
    return -np.array(weights), -np.array(biases)


def _doubtful(scores: Floats) -> Booleans:
    sizes = np.abs(scores)
    return sizes <= DOUBTFUL * np.maximum(sizes.max(axis=0), 1)


def own_pairwise(model: Learner, core: PairwiseClassifier) -> PairwiseModel:
    return PairwiseModel(
        model,
        scheme=deepcopy(core.scheme_),  # playing it fills its caches
        pairing_errors=core.errors_ if isinstance(core.scheme_, ReorderingADAG) else None,
        order=None if core.order is None and not isinstance(core.scheme, Scheme) else core.scheme_.order,
        outcomes=lambda X: Outcomes.from_scores(core.pairwise_scores(X)),
        hyperplanes=lambda: _hyperplanes(core.estimators_),
    )


def _one_vs_one(model: Learner, core: multiclass.OneVsOneClassifier) -> PairwiseModel:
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

    return PairwiseModel(model, MaxWin(len(core.classes_)), outcomes, lambda: _hyperplanes(learners))


def _libsvm(model: Learner, core: SVC | NuSVC) -> PairwiseModel:
    k = len(core.classes_)
    if len(core.n_support_) < k:
        raise InputError(
            f"this {type(core).__name__} has {k} classes but classifiers for only {len(core.n_support_)}, as "
            "when every row of a class has weight 0; it may then predict the wrong labels, so fit it again "
            "without those rows"
        )
    scorer, own = svc_scorer(core), MulticlassScorer(core)

    def outcomes(X: Rows) -> Outcomes:
        scores = scorer.scores(X)
        doubtful = np.flatnonzero(_doubtful(scores).any(axis=1))
        if len(doubtful):
            scores[doubtful] = own.block_scores(take(X, doubtful))
        # libsvm gives a score of 0 to the second class. With `break_ties` scikit-learn counts, for the first.
        return Outcomes(scores >= 0 if core.break_ties and k > 2 else scores > 0, scores)

    def hyperplanes() -> Hyperplanes | None:
        return (own.sign * dense(core.coef_), own.sign * core.intercept_) if core.kernel == "linear" else None

    return PairwiseModel(model, MaxWin(k), outcomes, hyperplanes)


def own_code(model: Learner, core: CodeClassifier) -> CodeModel:
    return CodeModel(model, Coding(core.code_, core.decoder_), core.column_scores)


def _euclidean(model: Learner, code: Integers, learners: Sequence[Learner]) -> CodeModel:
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

    return CodeModel(model, Coding.of(code, "loss", loss="squared"), scores)


def _output_code(model: Learner, core: multiclass.OutputCodeClassifier) -> CodeModel:
    return _euclidean(model, np.where(core.code_book_ > 0, 1, -1), core.estimators_)


def _one_vs_rest(model: Learner, core: multiclass.OneVsRestClassifier) -> CodeModel:
    """The class with the largest score is the one with the nearest one-per-class codeword."""
    if core.multilabel_:
        raise InputError("cannot audit a multilabel OneVsRestClassifier: each row must have one class")
    return _euclidean(model, one_per_class(len(core.classes_), len(core.estimators_)), core.estimators_)


_READERS: list[tuple[type | tuple[type, ...], Callable[[Learner, Learner], PairwiseModel | CodeModel]]] = [
    (PairwiseClassifier, own_pairwise),
    (CodeClassifier, own_code),
    ((SVC, NuSVC), _libsvm),
    (multiclass.OneVsOneClassifier, _one_vs_one),
    (multiclass.OutputCodeClassifier, _output_code),
    (multiclass.OneVsRestClassifier, _one_vs_rest),
]
