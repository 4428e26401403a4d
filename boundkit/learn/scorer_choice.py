"""Choosing the fastest scorer that is known to give a list of learners' own scores."""

from collections.abc import Callable, Sequence
from copy import copy

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from boundkit.arrays import Floats, Integers
from boundkit.learn.kernels import (
    Expansion,
    Part,
    SeparateKernelScorer,
    SharedKernelScorer,
    rbf_gamma,
    shared_expansion,
)
from boundkit.learn.learners import Learner, has_categories, own_name
from boundkit.learn.linear import LinearScorer, linear_form
from boundkit.learn.plain_scorer import Scorer, dense, probability_score
from boundkit.learn.rows import Rows
from boundkit.reductions.designs import Code
from boundkit.reductions.outcomes import pair_columns


class TreeScorer(Scorer):
    """Decision trees, with X checked and converted once for all of them."""

    def prepare(self, X: Rows) -> Rows:
        return X if sparse.issparse(X) else self._checked(X)

    def _checked(self, X: Rows) -> Rows:
        return check_array(X, dtype=np.float32, order="C", ensure_all_finite="allow-nan", input_name="X")

    def _learner_scores(self, index: int, X: Rows) -> Floats:
        tree = self.learners[index]
        checked = not sparse.issparse(X) and not np.isnan(X.sum())
        return probability_score(tree.predict_proba(X, check_input=not checked))


class MulticlassScorer(Scorer):
    """The pairwise scores inside one multiclass support vector machine."""

    def __init__(self, svc: Learner) -> None:
        # With two classes scikit-learn turns libsvm's sign round.
        super().__init__([copy(svc)], -1 if len(svc.classes_) == 2 else 1)
        self.learners[0].decision_function_shape = "ovo"
        self.columns = len(svc.intercept_)

    def block_scores(self, X: Rows) -> Floats:
        return self.sign * np.reshape(self.learners[0].decision_function(X), (-1, self.columns))


def make_scorer(
    learners: Sequence[Learner],
    *,
    sign: int = 1,
    code: Code | None = None,
    training_rows: Sequence[Integers] | None = None,
) -> Scorer:
    """Make an object that scores many fitted binary learners at once, by the fastest way that is known.

    Linear learners share one matrix product, and RBF machines with one gamma share their kernel values. The
    scores differ from the learners' own only by rounding. Learners of other kinds are asked in turn.

    Parameters
    ----------
    learners
        Fitted binary scikit-learn estimators.
    sign
        With 1 a positive score stands for a learner's second class, and with -1 for its first.
    code
        Classes × learners, with +1 for the classes that each learner saw as its second, -1 for its first and
        0 for the rest. It is optional, and saves work with kernel machines.
    training_rows
        For a precomputed kernel, the numbers of the rows that each learner was trained on.

    Returns
    -------
    Scorer
        Its `scores(X)` is rows × learners.

    Examples
    --------
    >>> from sklearn.linear_model import RidgeClassifier
    >>> import numpy as np
    >>> from boundkit.learn import make_scorer
    >>> X = np.array([[0.0], [1.0], [2.0]])
    >>> learners = [RidgeClassifier().fit(X, y) for y in ([0, 1, 1], [1, 1, 0])]
    >>> make_scorer(learners).scores(X).round(2).tolist()
    [[-0.33, 1.0], [0.33, 0.33], [1.0, -0.33]]
    """
    if training_rows is not None:
        return Scorer(learners, sign, training_rows)
    if forms := _for_all(linear_form, learners):
        return LinearScorer(learners, sign, *zip(*forms, strict=True))
    if gammas := _for_all(rbf_gamma, learners):
        if len(set(gammas)) > 1:
            return SeparateKernelScorer(learners, sign, gammas)
        return SharedKernelScorer(learners, sign, shared_expansion(learners, gammas[0], code))
    if all(own_name(tree) == "DecisionTreeClassifier" and not has_categories(tree) for tree in learners):
        return TreeScorer(learners, sign)
    return Scorer(learners, sign)


def _for_all[Found](read: Callable[[Learner], Found | None], learners: Sequence[Learner]) -> list[Found]:
    """What `read` finds in each learner; nothing if it fails on one."""
    found = []
    for learner in learners:
        if (value := read(learner)) is None:
            return []
        found.append(value)
    return found


def svc_scorer(svc: Learner) -> Scorer:
    """Make an object that gives the pairwise scores inside a multiclass support vector machine.

    With a linear or an RBF kernel it works by matrix products, which is much faster than libsvm.

    Parameters
    ----------
    svc
        A fitted `SVC` or `NuSVC`.

    Returns
    -------
    Scorer
        Its `scores(X)` is rows × pairs, for the pairs (0, 1), (0, 2), ... of `svc.classes_`. A score is
        positive where the pair's first class wins.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from boundkit.learn import svc_scorer
    >>> X, y = load_iris(return_X_y=True)
    >>> (svc_scorer(SVC().fit(X, y)).scores(X[[0, 149]]) > 0).tolist()
    [[True, True, True], [False, False, False]]
    """
    k, plain = len(svc.classes_), MulticlassScorer(svc)
    if own_name(svc) and svc.kernel == "linear":
        return LinearScorer([svc], plain.sign, dense(svc.coef_), svc.intercept_)
    if (gamma := rbf_gamma(svc)) is None:
        return plain
    ends = np.cumsum(svc.n_support_)[:-1]
    by_class = zip(np.split(svc.support_vectors_, ends), np.split(svc.dual_coef_.T, ends), strict=True)
    parts = [
        Part(vectors, np.delete(pair_columns(k)[index], index), coefficients)
        for index, (vectors, coefficients) in enumerate(by_class)
    ]
    return SharedKernelScorer([svc], plain.sign, Expansion(parts, gamma, svc.intercept_))
