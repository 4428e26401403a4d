"""One binary learner for each pair of classes, and a scheme that picks the class."""

from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MetaEstimatorMixin
from sklearn.utils.validation import check_is_fitted

from boundkit.arguments import check_whole
from boundkit.arrays import Array, Floats, Integers, Matrix
from boundkit.errors import InputError
from boundkit.learn.base import RandomSeed, Reduction
from boundkit.learn.coupling import couple_pairs, crown
from boundkit.learn.labels import Label, errors_by_class, positions
from boundkit.learn.learners import Learner
from boundkit.learn.plain_scorer import SCORES_AT_ONCE
from boundkit.learn.rows import Rows, in_blocks, row_keys, take
from boundkit.learn.subproblems import TrainingSet
from boundkit.learn.tournaments import Tournament
from boundkit.reductions.designs import Code, all_pairs
from boundkit.reductions.schemes import SCHEMES, ReorderingADAG, Scheme, SchemeLike, as_scheme, is_shipped


@dataclass(eq=False, repr=False)
class PairwiseClassifier(MetaEstimatorMixin, Reduction):
    """A classifier that trains a binary learner on each pair of classes, and lets a scheme pick the class.

    It works in `Pipeline` and `GridSearchCV`. `predict` is always the argmax of `decision_function`, and of
    `predict_proba`, which exists when the learner has it.

    Max-Win breaks a tie in votes by the sum of each class's scores. A tie that remains, and a match whose
    score is exactly 0, go to the class that is earlier in `order`. Without an order they go to the class
    with more training weight, then to the one seen first.

    Parameters
    ----------
    estimator
        The binary learner: any scikit-learn estimator. Its score is its `decision_function`, else 2p - 1
        from `predict_proba`, else ±1 from `predict`. A regressor is trained on ±1, and its prediction is the
        score. Its `class_weight={"b": 30}` weighs class `"b"` in every pair, and `"balanced"` balances each.
    scheme
        Which matches are played.

        - `"max_win"`: every pair. The most wins take it.
        - `"ddag"`: the first remaining class against the last. The loser is out.
        - `"adag"`: knockout rounds, the first against the last, the second against the last but one.
        - `"randomized_ddag"`, `"randomized_adag"`: those two, with uniformly drawn opponents. The draws come
          from a hash of the row and the seed, so a row always gets the same class.
        - `"reordering_adag"`: knockout rounds, each paired for the least total error.
        - A subclass of `boundkit.reductions.Scheme`, which is called with the number of classes and the
          order, if there is one; or an instance, which plays on positions in `classes_` in its own order.
    order
        The class labels from the first place to the last. By default they are sorted.
    errors
        For `"reordering_adag"`: the classes × classes pairwise errors, in the order of `classes_` or as a
        data frame with the labels on both axes. By default `fit` measures them by cross-validation.
    n_folds
        The folds of that cross-validation. Equal rows share a fold, and a class with only one distinct row
        gets an error of 1/2.
    random_state
        Seeds the randomized schemes, and a learner that has no seed of its own. `None` draws from numpy's
        global generator at each `fit`.
    n_jobs
        How many learners joblib fits at a time, on any of its backends. It never changes the result.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    estimators_ : list
        The learners of the pairs (0, 1), (0, 2), ..., trained with the first class as 0, the second as 1.
    scheme_ : boundkit.reductions.Scheme
        The scheme, on positions in `classes_`.
    errors_ : ndarray or None
        The errors by which `"reordering_adag"` pairs the classes.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> ddag = bk.PairwiseClassifier(SVC(kernel="linear"), "ddag").fit(X[::2], y[::2])
    >>> ddag.predict(X[[1, 51, 101]]).tolist()
    [0, 1, 2]
    >>> ddag.pairwise_scores(X[1::2]).shape
    (75, 3)
    >>> round(ddag.with_scheme("max_win").score(X[1::2], y[1::2]), 3)
    0.973
    """

    estimator: Learner
    scheme: SchemeLike = "max_win"
    _: KW_ONLY
    order: Sequence[Label] | None = None
    errors: Matrix | None = None
    n_folds: int = 3
    random_state: RandomSeed = None
    n_jobs: int | None = None

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None, **metadata: object) -> Self:
        """Fit every pair's learner. A fit that fails raises a `ValueError` that names the pair and the cause.

        Parameters
        ----------
        X
            Whatever the learner reads: an array, a sparse matrix, a data frame, texts, records or a
            precomputed kernel.
        y
            A label for each row.
        sample_weight
            Goes to the learner, or to the last step of a pipeline. Rows of weight 0 are left out. With
            metadata routing on, weights go to the steps that request them, and never to one that declines.
        **metadata
            What the learner requests through scikit-learn's metadata routing.
        """
        data = self._training_set(X, y, sample_weight, **metadata)
        code = -all_pairs(len(self.classes_))
        learner_seed, draw_seed = self._seeds(2)
        rank = self._rank(data)
        self.errors_ = self._given_errors()
        if self._pairs_by_errors() and self.errors_ is None:
            self.errors_ = self._cross_validated_errors(data, code, learner_seed)
        self.scheme_ = self._scheme(rank)
        # One seed for all pairs, so that no learner depends on where its classes' names sort.
        scorer = self._fit_columns(data, code, learner_seed, sign=-1, reseed=False)
        self._tournament = Tournament(scorer, self.scheme_, rank, draw_seed)
        self.estimators_ = scorer.learners
        return self

    def with_scheme(self, scheme: SchemeLike, *, errors: Matrix | None = None) -> Self:
        """Make a fitted classifier that plays another scheme with these same learners. Nothing is retrained.

        Parameters
        ----------
        scheme
            As for the constructor.
        errors
            For `"reordering_adag"`, which needs them unless this classifier has them already.
        """
        check_is_fitted(self)
        twin = copy(self)
        twin.scheme = scheme
        twin.errors = self.errors if errors is None else errors
        if twin.errors is not None:
            twin.errors_ = twin._given_errors()
        twin.scheme_ = twin._scheme(self._tournament.rank)
        twin._tournament = replace(self._tournament, scheme=twin.scheme_)
        return twin

    def pairwise_scores(self, X: Rows) -> Floats:
        """Scores as rows × pairs, ordered as `estimators_`: never 0, and positive where the first wins."""
        rows = self._rows(X)
        return self._tournament.scores(rows)

    def decision_function(self, X: Rows) -> Floats:
        """Each class's votes, plus less than 1/3 for its summed scores; the chosen class is put on top.

        With two classes it is the one learner's score, positive for `classes_[1]`.
        """
        rows = self._rows(X)
        if len(self.classes_) == 2:
            scores = -self._tournament.scores(rows)[:, 0]
            return scores if is_shipped(self.scheme_) else np.copysign(scores, self._choose(rows) - 0.5)
        return in_blocks(self._standings, rows, SCORES_AT_ONCE // len(self.estimators_))

    def _coupled(self, rows: Rows) -> Floats:
        return couple_pairs(self._tournament.scorer.probabilities(rows), len(self.classes_))

    def _choose(self, rows: Rows) -> Integers:
        return self._tournament.winners(rows)

    def _standings(self, X: Rows) -> Floats:
        outcomes = self._tournament.outcomes(X)
        strengths = outcomes.strengths()
        standings = outcomes.votes() + strengths / (3 * (np.abs(strengths) + 1))
        return crown(standings, self._tournament.play(outcomes, X))

    def _rank(self, data: TrainingSet) -> Integers:
        """Who takes an exact tie: the earlier in `order`, or else the larger class, then the first seen."""
        if self.order is not None:
            return np.argsort(positions(self.order, self.classes_.tolist(), "order"))
        if isinstance(self.scheme, Scheme):
            return np.argsort(self.scheme.order)
        totals = np.array([data.weights_of(rows).sum() for rows in data.members])
        return np.argsort(np.lexsort(([rows[0] for rows in data.members], -totals)))

    def _kind(self) -> object:
        """The class of the scheme that is to be made."""
        return SCHEMES.get(self.scheme) if isinstance(self.scheme, str) else self.scheme

    def _pairs_by_errors(self) -> bool:
        kind = self._kind()
        return isinstance(kind, type) and issubclass(kind, ReorderingADAG)

    def _scheme(self, rank: Integers) -> Scheme:
        order = np.argsort(rank) if self.order is not None or self._kind() is SCHEMES["max_win"] else None
        errors = self.errors_ if self._pairs_by_errors() else None
        scheme = as_scheme(self.scheme, len(self.classes_), order, errors)
        if scheme is not self.scheme:
            return scheme
        if self.order is not None or self.errors is not None:
            raise InputError("a Scheme instance has its own order and errors; to give them, pass its class")
        return deepcopy(scheme)

    def _given_errors(self) -> Array | None:
        if self.errors is None or not self._pairs_by_errors():
            return None
        if np.array(self.errors, dtype=object).shape != (k := len(self.classes_), k):
            raise InputError(f"errors must be {k} × {k}, one row and one column for each class")
        table = np.array(errors_by_class(self.errors, self.classes_.tolist(), "errors"), dtype=object)
        for (i, j), error in np.ndenumerate(table):
            if i != j and (isinstance(error, str | None) or not 0 <= error <= 1):
                raise InputError(f"errors[{i}][{j}] is {error!r}, which is not between 0 and 1")
        return table

    def _cross_validated_errors(self, data: TrainingSet, code: Code, seed: int) -> Floats:
        """`[i, j]` is how often the learner of {i, j} errs on held-out rows of class i; a draw is half."""
        check_whole("n_folds", self.n_folds, 2)
        k = len(self.classes_)
        folds = _folds(data, self.n_folds)
        wrong, held_out = np.zeros((k, k)), np.zeros((k, 1))
        for fold in np.unique(folds[folds >= 0]):
            rest = replace(data, members=[rows[folds[rows] != fold] for rows in data.members])
            scorer = self._fit_columns(rest, code, seed, sign=-1, reseed=False)
            for index, members in enumerate(data.members):
                rows = members[folds[members] == fold]
                if len(rows):
                    columns, weights = np.flatnonzero(code[index]), data.weights_of(rows)
                    losses = np.sign(scorer.some_scores(take(data.X, rows), columns)) * code[index, columns]
                    wrong[index, np.arange(k) != index] += weights @ (1 + losses) / 2
                    held_out[index] += weights.sum()
        unknown = (1 - np.eye(k)) / 2
        return np.divide(wrong, held_out, out=unknown, where=held_out > 0)


def _folds(data: TrainingSet, count: int) -> Integers:
    """A fold for each row, class by class. Equal rows share one; a class of equal rows stays out (-1)."""
    keys, folds = row_keys(data.X), np.full(len(data.labels), -1)
    for rows in data.members:
        distinct, number = np.unique(keys[rows], return_inverse=True)
        if len(distinct) > 1:
            folds[rows] = number % count
    return folds
