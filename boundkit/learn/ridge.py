"""Ridge regression for all columns at once, from sums over the classes."""

from copy import copy
from numbers import Real

import numpy as np
from scipy import linalg

from boundkit.arrays import Booleans, Floats
from boundkit.learn.learners import Learner, own_name
from boundkit.learn.subproblems import ColumnFitter, TrainingSet
from boundkit.reductions.designs import Code

_MOST_SCATTER_ENTRIES = 2**25
# Past this condition number rounding shows in the solution, and only the learner's own steps reproduce it.
_WORST_CONDITION = 1e10


def fit_ridges(fitter: ColumnFitter, code: Code) -> list[Learner] | None:
    """What `fitter.fit_all` would give, to rounding; None unless this is a ridge that we can solve."""
    ridge, data = fitter.template, fitter.data
    if data.metadata or not _is_direct_ridge(ridge) or not _is_tall_array(data):
        return None
    groups = _equal_rows(code != 0)
    if len(groups) * data.X.shape[1] ** 2 > _MOST_SCATTER_ENTRIES:
        return None
    # A real fit checks the parameters, and sets every attribute that a fitted ridge has.
    model = fitter.fit_one(code[:, 0])
    moments = _Moments(data, groups)
    learners: list[Learner] = [None] * code.shape[1]
    for columns in _equal_rows(code.T != 0):
        solution = moments.solve(code[:, columns], ridge.alpha, ridge.fit_intercept)
        if solution is None:
            return None
        for column, slopes, intercept in zip(columns, *solution, strict=True):
            learner = learners[column] = copy(model)
            learner.coef_ = slopes.reshape(model.coef_.shape)
            learner.intercept_ = np.zeros_like(model.intercept_) + intercept
    return learners


def _is_direct_ridge(ridge: Learner) -> bool:
    return (
        own_name(ridge) in ("Ridge", "RidgeClassifier")
        and ridge.solver in ("auto", "cholesky")
        and isinstance(ridge.alpha, Real)
        and float(ridge.alpha) > 0
        and ridge.copy_X
        and not ridge.positive
        and getattr(ridge, "class_weight", None) is None
    )


def _is_tall_array(data: TrainingSet) -> bool:
    X = data.X
    # scikit-learn solves float32 data in float32, which gives other coefficients.
    exact = isinstance(X, np.ndarray) and X.ndim == 2 and (X.dtype == np.float64 or X.dtype.kind in "iu")
    return bool(exact and X.shape[1] <= len(X) and np.isfinite(X).all())


def _equal_rows(table: Booleans) -> list[list[int]]:
    groups: dict[bytes, list[int]] = {}
    for number, row in enumerate(table):
        groups.setdefault(row.tobytes(), []).append(number)
    return list(groups.values())


class _Moments:
    """Each class's weight and mean, and the scatter of each group of classes that always train together."""

    def __init__(self, data: TrainingSet, groups: list[list[int]]) -> None:
        k, features = len(data.members), data.X.shape[1]
        self.totals, self.means = np.empty(k), np.empty((k, features))
        self.scatters = np.zeros((len(groups), features, features))
        self.leaders = [group[0] for group in groups]
        for scatter, group in zip(self.scatters, groups, strict=True):
            for index in group:
                rows = data.members[index]
                X, weights = data.X[rows].astype(float, copy=False), data.weights_of(rows)
                self.totals[index] = weights.sum()
                self.means[index] = weights @ X / self.totals[index]
                X -= self.means[index]
                if data.weights is not None:
                    X *= np.sqrt(weights)[:, None]
                scatter += X.T @ X

    def solve(self, columns: Code, alpha: float, centred: bool) -> tuple[Floats, Floats] | None:
        """Slopes and intercepts for columns that all have their zeros in the same places."""
        present = columns[:, 0] != 0
        totals, means, targets = self.totals[present], self.means[present], columns[present]
        shares = totals / totals.sum() * centred
        centre, level = shares @ means, shares @ targets
        offsets = means - centre
        weighted = offsets.T * totals
        system = self.scatters[present[self.leaders]].sum(axis=0) + weighted @ offsets
        system.flat[:: len(system) + 1] += alpha
        factor, solution, failed = linalg.lapack.dposv(system, weighted @ (targets - level))
        # A squared pivot is the part of a feature's scatter that the earlier features do not explain.
        if failed or not (factor.diagonal() ** 2 * _WORST_CONDITION > system.diagonal()).all():
            return None
        return solution.T, level - centre @ solution
