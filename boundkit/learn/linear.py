"""Linear learners, scored by one matrix product."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from boundkit.arrays import Floats, row_products
from boundkit.errors import InputError
from boundkit.learn.learners import Learner, last_step, own_name
from boundkit.learn.plain_scorer import Estimates, Scorer, dense, numeric
from boundkit.learn.rows import Rows

_LINEAR = frozenset(
    {
        "LinearDiscriminantAnalysis",
        "LinearRegression",
        "LinearSVC",
        "LogisticRegression",
        "LogisticRegressionCV",
        "PassiveAggressiveClassifier",
        "Perceptron",
        "Ridge",
        "RidgeClassifier",
        "RidgeClassifierCV",
        "SGDClassifier",
    }
)
# Both keep the working arrays in the processor's cache.
_SCORES_IN_CACHE, _ESTIMATES_IN_CACHE = 2**16, 2**17
# Folding a scaler into the weights loses as many digits as a feature's mean has, in units of its spread.
_LARGEST_FOLDED_MEAN = 1e4
_MOST_FEATURES_IN_FLOAT32 = 1024
_EPSILON = float(np.finfo(float).eps)


def linear_form(learner: Learner) -> tuple[Floats, float] | None:
    """Weights and intercept, if the learner's score is known to be linear in the features."""
    name = own_name(learner)
    if name in _LINEAR or (name in ("SVC", "NuSVC") and learner.kernel == "linear"):
        return np.ravel(dense(learner.coef_)).astype(float), float(np.ravel(learner.intercept_)[0])
    if name != "Pipeline" or len(learner.steps) != 2 or own_name(learner.steps[0][1]) != "StandardScaler":
        return None
    scaler, form = learner.steps[0][1], linear_form(learner.steps[1][1])
    centre, spread = scaler.mean_ if scaler.with_mean else 0, scaler.scale_ if scaler.with_std else 1
    if form is None or np.max(np.abs(centre / spread)) > _LARGEST_FOLDED_MEAN:
        return None
    weights = form[0] / spread
    return weights, form[1] - float(np.sum(weights * centre))


class LinearScorer(Scorer):
    """`weights` is columns × features."""

    shares_work = True

    def __init__(
        self, learners: Sequence[Learner], sign: int, weights: ArrayLike, intercepts: ArrayLike
    ) -> None:
        super().__init__(learners, sign)
        self.weights: Floats = np.ascontiguousarray(sign * np.transpose(weights))
        self.intercepts: Floats = sign * np.array(intercepts)
        self.features, self.columns = self.weights.shape

    @property
    def block_rows(self) -> int:
        return max(_SCORES_IN_CACHE // self.columns, 64)

    def block_scores(self, X: Rows) -> Floats:
        scores = row_products(numeric(X, self.features), self.weights)
        scores += self.intercepts
        if not np.isfinite(scores).all():
            raise InputError("X holds values so large that a linear score overflows")
        return scores

    def probabilities(self, X: Rows) -> Floats:
        if own_name(last_step(self.learners[0])[1]) == "LogisticRegression":
            return np.asarray(special.expit(self.scores(X)))
        return super().probabilities(X)

    def screen(self, X: Rows) -> Iterator[Estimates]:
        if sparse.issparse(X) or not self._suits_float32(X):
            yield from super().screen(X)
            return
        with np.errstate(all="ignore"):
            points = np.ones((self.features + 1, len(X)), dtype=np.float32)
            points[:-1] = X.T
            largest = np.maximum(points.max(axis=1), -points.min(axis=1)).astype(float) + 1e-30
            weights = np.vstack([self.weights, self.intercepts])
            # Twice the rounding error of a dot product of this length, the rounding of its factors included.
            errors = (self.features + 3) * np.finfo(np.float32).eps * (largest @ np.abs(weights)) + 1e-300
            scaled = np.ascontiguousarray((weights / errors).T, dtype=np.float32)
        if not np.isfinite(errors).all():
            yield from super().screen(X)
            return
        size = 64 * max(_ESTIMATES_IN_CACHE // self.columns // 64, 2)
        for start in range(0, len(X), size):
            yield Estimates(scaled @ points[:, start : start + size], errors[:, None])

    def quick_sums(self, X: Rows, add_up: Callable[[Floats], Floats]) -> tuple[Floats, float]:
        X, weights = numeric(X, self.features), np.vstack([self.weights, self.intercepts])
        summed = add_up(weights)
        largest = max(float(X.max()), -float(X.min()), 1) * float(np.abs(weights).sum())
        return X @ summed[:-1] + summed[-1], 2 * (self.features + self.columns + 3) * _EPSILON * largest

    def _suits_float32(self, X: Rows) -> bool:
        numbers = isinstance(X, np.ndarray) and X.dtype.kind in "iuf"
        return numbers and X.shape[1:] == (self.features,) and self.features <= _MOST_FEATURES_IN_FLOAT32
