"""What the estimators share: checking the data, and fitting a learner to each column of a code."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, check_random_state, get_tags
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from boundkit.arrays import Array, Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.coupling import favour
from boundkit.learn.labels import check_labels
from boundkit.learn.learners import Learner, ignores_column_names, requested
from boundkit.learn.plain_scorer import SCORES_AT_ONCE, Scorer
from boundkit.learn.ridge import fit_ridges
from boundkit.learn.rows import Rows, as_rows, in_blocks, is_frame, width
from boundkit.learn.scorer_choice import make_scorer
from boundkit.learn.subproblems import ColumnFitter, TrainingSet
from boundkit.reductions.designs import Code

# Numbers held at a time while probabilities are coupled.
COUPLED_AT_ONCE = 2**22

RandomSeed = int | np.random.RandomState | None


class Reduction(ClassifierMixin, BaseEstimator):
    """A classifier made of binary learners. Subclasses have the parameters `random_state` and `n_jobs`."""

    def _base(self) -> Learner:
        return self.estimator

    def _choose(self, rows: Rows) -> Integers:
        """A position in `classes_` for each row."""
        raise NotImplementedError

    def _coupled(self, rows: Rows) -> Floats:
        raise NotImplementedError

    def predict(self, X: Rows) -> Array:
        """The class that the scheme or the decoder chooses. Rows are taken in blocks, to bound the memory."""
        # A data frame may have to be copied to become an array.
        if is_frame(X) and X.shape[0] > (size := SCORES_AT_ONCE // max(width(X), 1) + 1):
            return in_blocks(self.predict, X, size)
        chosen = self._choose(self._rows(X))
        return self.classes_[chosen]

    @available_if(lambda self: hasattr(self._base(), "predict_proba"))
    def predict_proba(self, X: Rows) -> Floats:
        """The learners' probabilities, coupled so that they sum to 1 and the chosen class has the largest.

        If learner s gives r to its +1 side, p minimises the sum over s of ((1 - r) p(+1 side) - r p(-1
        side))², with any negative part cut off. Where the chosen class is not the most probable, it and
        the classes above it share their probability equally.
        """
        rows = self._rows(X)
        size = COUPLED_AT_ONCE // max(len(self.classes_), len(self.estimators_))
        return in_blocks(lambda block: favour(self._coupled(block), self._choose(block)), rows, size)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "estimators_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self._base(), "__sklearn_tags__"):
            base = get_tags(self._base())
            tags.input_tags = base.input_tags
            tags.non_deterministic = base.non_deterministic
            tags.classifier_tags.poor_score = bool(base.classifier_tags and base.classifier_tags.poor_score)
        return tags

    def _training_set(
        self, X: Rows, y: ArrayLike, sample_weight: ArrayLike | None, **metadata: object
    ) -> TrainingSet:
        """Check the data, and set `classes_` and what is known of the features."""
        # A fit that fails must not leave the learners of an earlier one beside the new classes.
        for name in ("estimators_", "n_features_in_"):
            self.__dict__.pop(name, None)
        base = self._base()
        if isinstance(base, type) or not (hasattr(base, "fit") and hasattr(base, "__sklearn_tags__")):
            raise InputError(f"estimator must be a scikit-learn estimator, such as SVC(), but is {base!r}")
        check_labels(y)
        y = validate_data(self, y=y)
        check_classification_targets(y)
        self._arrays_only = ignores_column_names(base)
        self._precomputed = get_tags(base).input_tags.pairwise
        X = self._rows(X, reset=True)
        check_consistent_length(X, y)
        if self._precomputed and X.shape[0] != X.shape[1]:
            raise InputError(f"a precomputed kernel must be a square matrix, but X has shape {X.shape}")
        self.classes_, labels = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError(f"y has only one class, {self.classes_.tolist()[0]!r}; at least two are needed")
        routed = requested(base, sample_weight, metadata)
        given = routed.pop("sample_weight", None)
        weights = None if given is None else _checked_weights(given, len(labels))
        return TrainingSet(X, self.classes_, labels, self._members(labels, weights), weights, routed)

    def _members(self, labels: Integers, weights: Floats | None) -> list[Integers]:
        """Each class's rows. One of weight 0 is left out, as if it were not there."""
        rows = np.arange(len(labels)) if weights is None else np.flatnonzero(weights)
        counts = np.bincount(labels[rows], minlength=len(self.classes_))
        if not counts.all():
            name = self.classes_.tolist()[counts.argmin()]
            raise InputError(f"every row of class {name!r} has a sample weight of zero")
        return np.split(rows[labels[rows].argsort(kind="stable")], counts.cumsum()[:-1])

    def _rows(self, X: Rows, reset: bool = False) -> Rows:
        """Check X's shape and column names, and no more: it may hold whatever the base learner reads."""
        if not reset:
            # scikit-learn's checks take longer than the prediction of one row, and would pass this.
            plain = type(X) is np.ndarray and X.size and X.shape[1:] == (getattr(self, "n_features_in_", -1),)
            fitted = self.__sklearn_is_fitted__()
            if plain and fitted and not (self._precomputed or hasattr(self, "feature_names_in_")):
                return X
            check_is_fitted(self)
        X = check_array(X, accept_sparse="csr", input_name="X") if self._precomputed else as_rows(X)
        flat = len(X.shape) < 2 and getattr(X, "dtype", np.dtype("O")).kind in "biufc" and not is_frame(X)
        if flat or not X.shape or 0 in X.shape:
            # This raises scikit-learn's usual message.
            check_array(X, accept_sparse=True, dtype=None, ensure_all_finite=False, estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        if self._arrays_only and is_frame(X) and (table := np.asarray(X)).dtype.kind in "biuf":
            return table
        return X.sorted_indices() if sparse.issparse(X) and not X.has_sorted_indices else X

    def _seeds(self, count: int) -> list[int]:
        seeds: list[int] = check_random_state(self.random_state).randint(2**30, size=count).tolist()
        return seeds

    def _fit_columns(self, data: TrainingSet, code: Code, seed: int, *, sign: int, reseed: bool) -> Scorer:
        fitter = ColumnFitter(self._base(), data, seed)
        learners = fit_ridges(fitter, code) or fitter.fit_all(code, self.n_jobs, reseed=reseed)
        training_rows = [data.rows_of(column) for column in code.T] if self._precomputed else None
        return make_scorer(learners, sign=sign, code=code, training_rows=training_rows)


def _checked_weights(sample_weight: object, count: int) -> Floats:
    if np.ma.is_masked(sample_weight):
        raise InputError("sample_weight has masked entries; give those rows a weight of 0")
    given = np.full(count, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights: Floats = check_array(given, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if weights.shape != (count,):
        raise InputError(f"sample_weight must have shape ({count},), but has shape {weights.shape}")
    if (weights < 0).any():
        raise InputError(f"sample_weight[{weights.argmin()}] is {weights.min()}, which is negative")
    if not weights.any():
        raise InputError("every sample weight is zero")
    return weights
