"""From fitted binary learners to a matrix of scores: the plain path, which asks each learner in turn."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.base import is_regressor
from sklearn.utils import check_array

from boundkit.arrays import Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.learners import Learner
from boundkit.learn.rows import Rows, in_blocks

# Differences of probabilities are rounded to this grid. Their sums are then exact in any order.
GRID = 2.0**-40
SCORES_AT_ONCE = 2**24
_NO_ERROR = 2.0**-60


class Estimates(NamedTuple):
    """Each score is within `units` of `values * units`, so a value beyond ±1 has its sign."""

    values: Floats  # columns × rows
    units: Floats  # likewise, or columns × 1


def probability_score(probabilities: Floats) -> Floats:
    """2p - 1, from rows × 2 of probabilities."""
    return np.rint(np.subtract(probabilities[:, 1], probabilities[:, 0], dtype=float) / GRID) * GRID


def learner_scores(learner: Learner, X: Rows) -> Floats:
    """Positive where the learner chooses its second class, or a regressor predicts a positive value."""
    if hasattr(learner, "decision_function"):
        return np.ravel(learner.decision_function(X))
    if hasattr(learner, "predict_proba"):
        return probability_score(learner.predict_proba(X))
    predictions = np.ravel(learner.predict(X))
    return predictions if is_regressor(learner) else np.where(predictions == learner.classes_[1], 1.0, -1.0)


def numeric(X: Rows, features: int) -> Rows:
    """X as an array or a CSR matrix of finite numbers, refused as scikit-learn refuses it."""
    ready = isinstance(X, np.ndarray) and X.ndim == 2 and X.size and X.dtype.kind in "iuf"
    if not (ready and np.isfinite(X).all()):
        X = check_array(X, accept_sparse="csr", dtype=np.float64, input_name="X")
    if X.shape[1] != features:
        raise InputError(f"X has {X.shape[1]} features, but the learners are expecting {features} features")
    return X


def dense(X: Rows) -> Floats:
    return X.toarray() if sparse.issparse(X) else X


class Scorer:
    """Column s of the scores is `sign` times the score of `learners[s]`.

    `training_rows` is for a precomputed kernel: the columns of X that each learner reads.
    """

    # True where all columns together cost little more than a few, so that there is no gain in playing fewer.
    shares_work = False

    def __init__(
        self, learners: Sequence[Learner], sign: int = 1, training_rows: Sequence[Integers] | None = None
    ) -> None:
        self.learners, self.sign, self.training_rows = learners, sign, training_rows
        self.columns = len(learners)

    @property
    def block_rows(self) -> int:
        """How many rows to score at a time."""
        return max(SCORES_AT_ONCE // self.columns, 1)

    def scores(self, X: Rows) -> Floats:
        """rows × columns. X is an array, a CSR matrix or a data frame."""
        return in_blocks(self.block_scores, X, self.block_rows)

    def block_scores(self, X: Rows) -> Floats:
        return self.some_scores(X, np.arange(self.columns))

    def some_scores(self, X: Rows, columns: Integers) -> Floats:
        if self.shares_work:
            return in_blocks(lambda block: self.block_scores(block)[:, columns], X, self.block_rows)
        X = self.prepare(X)
        scores = np.empty((len(columns), X.shape[0]))
        for place, index in enumerate(columns.tolist()):
            scores[place] = self.column(index, X)
        return scores.T

    def prepare(self, X: Rows) -> Rows:
        """X in the form that `column` takes."""
        return X

    def column(self, index: int, X: Rows) -> Floats:
        scores = self._learner_scores(index, self._own_part(index, X))
        if not np.isfinite(scores).all():
            if np.isnan(scores).any():
                raise InputError(f"binary learner {index}, {self.learners[index]!r}, gave a score of NaN")
            scores = np.clip(scores, -1e100, 1e100)
        return self.sign * scores

    def signs(self, index: int, X: Rows) -> Floats:
        """Numbers with the signs of `column`, which may be cheaper."""
        return self.column(index, X)

    def clear_scores(self, X: Rows) -> Floats:
        """For a few rows, rows × columns of numbers with the signs of the scores, or 0 where in doubt."""
        return self.block_scores(X)

    def probabilities(self, X: Rows) -> Floats:
        """rows × columns: the probability of the side that a positive score stands for."""
        if not hasattr(self.learners[0], "decision_function"):
            return (1 + self.scores(X)) / 2
        side = int(self.sign > 0)
        columns = [
            learner.predict_proba(self._own_part(index, X))[:, side]
            for index, learner in enumerate(self.learners)
        ]
        return np.array(columns, dtype=float).T

    def screen(self, X: Rows) -> Iterator[Estimates]:
        """Quick estimates for one stretch of rows after another, all but the last a multiple of 8 long."""
        size = 8 * max(self.block_rows // 8, 1)
        for start in range(0, X.shape[0], size):
            scores = self.block_scores(X[start : start + size]).T
            yield Estimates(np.divide(scores, _NO_ERROR, order="C"), np.full((self.columns, 1), _NO_ERROR))

    def quick_sums(self, X: Rows, add_up: Callable[[Floats], Floats]) -> tuple[Floats, float]:
        """An estimate of `add_up(scores)`, which adds and subtracts columns, and a bound on its error."""
        return add_up(np.ascontiguousarray(self.scores(X))), 0.0

    def _learner_scores(self, index: int, X: Rows) -> Floats:
        return learner_scores(self.learners[index], X)

    def _own_part(self, index: int, X: Rows) -> Rows:
        return X if self.training_rows is None else X[:, self.training_rows[index]]
