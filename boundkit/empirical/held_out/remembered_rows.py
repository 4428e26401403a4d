"""What a fitted model visibly remembers of its training rows."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.stats import nbinom
from sklearn.preprocessing import StandardScaler
from sklearn.tree import BaseDecisionTree

from boundkit.arrays import Integers
from boundkit.empirical.held_out.copies import shares_rows
from boundkit.empirical.held_out.likeness import contents, stacked, unrounded
from boundkit.empirical.models import unwrap
from boundkit.learn.learners import Learner, own_name
from boundkit.learn.plain_scorer import dense
from boundkit.learn.rows import Rows, as_rows, is_frame, row_keys, take

# Where scikit-learn's support vector machines, nearest neighbours and kernel ridges keep rows.
_STORES = ("support_vectors_", "_fit_X", "X_fit_")
# Each tree, or learner with steps of its own, must go through the rows again, so only so many are asked.
_MOST_MEMBERS = 8
_FALSE_ALARM = 1e-6


def remembers(model: Learner, X: Rows, labels: Integers) -> bool:
    """Whether the model holds rows of X beyond chance, or a scaler or a tree in it their statistics."""
    transformers, core = unwrap(model)
    for transformer in transformers:
        if _was_fitted_on(transformer, X):
            return True
        X = transformer.transform(X)
    X = as_rows(X)
    if hasattr(core, "scaler_"):
        return _was_fitted_on(core.scaler_, X)
    members = getattr(core, "estimators_", [core])
    learners = [one for one in getattr(members, "flat", members) if one is not None]
    if hasattr(core, "estimators_features_"):  # bagging gives each member its own columns
        table = X if sparse.issparse(X) else np.asarray(X)
        fed = list(zip(learners, core.estimators_features_, strict=True))[:_MOST_MEMBERS]
        return any(remembers(one, table[:, columns], labels) for one, columns in fed)
    if any(_fills_its_leaves(one, X, len(np.unique(labels))) for one in learners[:_MOST_MEMBERS]):
        return True
    wrapped = [
        one
        for one in learners
        if unwrap(one)[1] is not one or (one is not core and hasattr(one, "estimators_"))
    ]
    if wrapped:
        X = np.asarray(X) if is_frame(X) and not hasattr(wrapped[0], "feature_names_in_") else X
        if any(remembers(one, X, labels) for one in wrapped[:: len(wrapped) // _MOST_MEMBERS + 1]):
            return True
    if any(_is_support_in_place(learner, X) for learner in learners):
        return True
    kept = _distinct(list(_stored_rows(learners, X.shape[1:])))
    if kept is None:
        return False
    if not shares_rows(X, 0 * labels, kept, np.zeros(kept.shape[0], dtype=int), drawn_alike=False):
        return False
    # Equal rows with different labels still speak for chance. A stored row takes the label of one of them.
    of_row = contents(unrounded(X, kept))[1]
    label_of = np.zeros(len(of_row), dtype=int)
    label_of[of_row[: len(labels)]] = labels
    likely = label_of[of_row[len(labels) :]]
    return shares_rows(X, labels, kept, likely, drawn_alike=False)


def _fills_its_leaves(learner: Learner, X: Rows, k: int) -> bool:
    """Whether it is a tree, and each leaf gets as many rows of X as it was grown on, beyond chance.

    If X is drawn afresh, a leaf with n training rows gets a negative binomial number of its rows. The k
    largest leaves are no evidence: they may be whole classes, of which a stratified split fixes the sizes.
    """
    if not isinstance(learner, BaseDecisionTree):
        return False
    try:
        with warnings.catch_warnings(action="ignore"):  # of the names of features
            reached = learner.apply(X)
    except ValueError:
        return False  # its ensemble gives it other features than these
    tree = learner.tree_
    leaves = np.flatnonzero(tree.children_left < 0)
    grown, got = tree.n_node_samples[leaves], np.bincount(reached, minlength=tree.node_count)[leaves]
    small, share = np.sort(grown)[:-k], grown.sum() / (grown.sum() + got.sum())
    exact = (got == grown).all()
    chances = nbinom.logpmf(small, small, share) if exact else nbinom.logsf(small - 1, small, share)
    return bool((got >= grown).all() and chances.sum() < np.log(_FALSE_ALARM))


def _was_fitted_on(step: Learner, X: Rows) -> bool:
    if not isinstance(step, StandardScaler) or step.var_ is None:
        return False
    if np.max(step.n_samples_seen_) != as_rows(X).shape[0]:
        return False
    if np.allclose(step.mean_, 0, atol=1e-6):
        return False  # rows that were centred beforehand all look alike
    again = StandardScaler(with_mean=False).fit(X)
    # Far less than two samples differ by, and more than rounding one of them does.
    slack = 0.02 * np.sqrt(step.var_ / np.max(step.n_samples_seen_)) + 1e-12
    return bool(np.allclose([again.mean_, again.var_**0.5], [step.mean_, step.var_**0.5], 1e-6, slack))


def _is_support_in_place(learner: Learner, X: Rows) -> bool:
    """Whether X is the very table that an SVM was fitted on. This shows even where all rows repeat."""
    if own_name(learner) not in ("SVC", "NuSVC") or tuple(learner.shape_fit_) != X.shape:
        return False
    rows = take(X, learner.support_)
    if learner.kernel == "precomputed":
        among = dense(take(rows.T, learner.support_))
        return bool(np.allclose(among, among.T))  # only a kernel of rows with themselves is symmetric
    vectors = learner.support_vectors_
    return vectors.shape == rows.shape and bool((row_keys(stacked(rows)) == row_keys(stacked(vectors))).all())


def _stored_rows(learners: Sequence[Learner], width: tuple[int, ...]) -> Iterator[Rows]:
    for learner in learners:
        for name in _STORES:
            rows = getattr(learner, name, None)
            if rows is not None and np.shape(rows)[1:] == width and np.shape(rows)[0]:
                yield rows


def _distinct(tables: list[Rows]) -> Rows | None:
    """Each row once. The learners share most of theirs, so each table is thinned before it is kept."""
    seen: set[int] = set()
    fresh = []
    for table in map(stacked, tables):
        places = {key: row for row, key in enumerate(row_keys(table).tolist()) if key not in seen}
        seen.update(places)
        fresh += [table[list(places.values())]] if places else []
    return stacked(*fresh) if fresh else None
