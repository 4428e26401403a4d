"""Masulli and Valentini's parallel dichotomizers: an independent network for each column, and L1 decoding."""

import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from boundkit.arrays import Floats
from boundkit.learn.base import RandomSeed
from boundkit.learn.output_code import CodeClassifier
from boundkit.learn.plain_scorer import numeric
from boundkit.learn.rows import Rows
from boundkit.learn.subproblems import TrainingSet
from boundkit.reductions.decoders import Decoder
from boundkit.reductions.designs import Code


@dataclass(eq=False, repr=False)
class _Dichotomizers(CodeClassifier):
    code: str | ArrayLike = "exhaustive"
    _: KW_ONLY
    alpha: float = 0.1
    solver: str = "lbfgs"
    max_iter: int = 200
    random_state: RandomSeed = None
    n_jobs: int | None = None

    def _base(self) -> MLPClassifier:
        return MLPClassifier((), alpha=self.alpha, solver=self.solver, max_iter=self.max_iter)

    def fit(self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Standardise the features, and fit every column's network."""
        data = self._distinct_rows(self._training_set(X, y, sample_weight))
        X = data.X
        self.scaler_ = StandardScaler(with_mean=not sparse.issparse(X)).set_output(transform="default")
        self.scaler_.fit(X, sample_weight=data.weights)
        # max_iter is a budget here, and n_iter_ shows which networks used it up.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            self._fit(replace(data, X=self._learner_input(X)))
        self.n_iter_ = np.array([network.n_iter_ for network in self._scorer.learners])
        return self

    def _distinct_rows(self, data: TrainingSet) -> TrainingSet:
        """Equal rows merged and all sorted. Training magnifies rounding, so order and repeats would show."""
        X = numeric(data.X, self.n_features_in_).astype(float)
        rows = np.concatenate(data.members)
        if sparse.issparse(X):
            spans = [slice(*X.indptr[row : row + 2]) for row in rows]
            contents = [X.indices[span].astype(int).tobytes() + X.data[span].tobytes() for span in spans]
        else:
            contents = [X[row].tobytes() for row in rows]
        content = np.unique(np.array(contents, dtype=object), return_inverse=True)[1]
        keys = content * len(data.classes) + data.labels[rows]
        _, first, merged_into = np.unique(keys, return_index=True, return_inverse=True)
        labels, totals = data.labels[rows[first]], np.bincount(merged_into, data.weights_of(rows))
        weights = None if (totals == 1).all() else totals.astype(float)
        return TrainingSet(X[rows[first]], data.classes, labels, self._members(labels, None), weights)

    def _learner_input(self, X: Rows) -> Rows:
        X = numeric(X, self.n_features_in_).astype(float)
        return self.scaler_.transform(X.toarray() if self.scaler_.with_mean and sparse.issparse(X) else X)

    def _decoder(self, code: Code, accuracies: Floats | None = None) -> Decoder:
        return Decoder(code, "correcting" if self._is_cc() else "l1")


@dataclass(eq=False, repr=False, kw_only=True)
class PNDClassifier(_Dichotomizers):
    """Parallel non-linear dichotomizers: an independent multilayer perceptron for each column of a code.

    This is Masulli and Valentini's classifier. Features are standardised. A network's score is 2p - 1, and
    the class is the row of the code that is nearest in the L1 norm. The `"cc"` code has its own decoder.

    Parameters
    ----------
    code
        As for `OutputCodeClassifier`. The exhaustive code takes at most 13 classes.
    alpha, solver, max_iter
        As for scikit-learn's `MLPClassifier`. Stopping at `max_iter` gives no warning.
    random_state
        Seeds a random code and the networks, each of which starts from weights of its own.
    n_jobs
        How many networks joblib fits at a time. It never changes the result.
    hidden_layer_sizes, activation
        The shape of each network, as for `MLPClassifier`.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels.
    code_ : ndarray
        The code in use, as classes × columns.
    decoder_ : boundkit.reductions.decoders.Decoder
        The decoder in use.
    estimators_ : list
        Each column's network.
    scaler_ : StandardScaler
        What the rows pass through before they reach `estimators_`.
    n_iter_ : ndarray
        The iterations that each network took.

    Examples
    --------
    >>> import boundkit as bk
    >>> X, y = bk.gaussian_clusters(3, rows=20)
    >>> model = bk.PNDClassifier(hidden_layer_sizes=8, random_state=0).fit(X[::2], y[::2])
    >>> len(model.estimators_), model.score(X[1::2], y[1::2]) > 0.9
    (3, True)
    """

    hidden_layer_sizes: int | Sequence[int] = (20,)
    activation: str = "tanh"

    def _base(self) -> MLPClassifier:
        return (
            super()._base().set_params(hidden_layer_sizes=self.hidden_layer_sizes, activation=self.activation)
        )


class PLDClassifier(_Dichotomizers):
    """Parallel linear dichotomizers: `PNDClassifier` with no hidden layer, and with the same attributes.

    Parameters
    ----------
    code
        The code's name or matrix, as for `OutputCodeClassifier`.
    alpha, solver, max_iter, random_state, n_jobs
        As for `PNDClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> import boundkit as bk
    >>> X, y = load_wine(return_X_y=True)
    >>> model = bk.PLDClassifier("one_per_class", random_state=0).fit(X[::2], y[::2])
    >>> round(model.score(X[1::2], y[1::2]), 2)
    0.99
    """
