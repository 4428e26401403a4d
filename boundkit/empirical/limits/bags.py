"""The members of a scikit-learn ensemble, each shown to depend on the rows of its own bag alone."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone, is_regressor
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import has_fit_parameter, validate_data

from boundkit.arrays import Array, Floats, Integers, Rows
from boundkit.empirical.held_out.copies import firsts, originals
from boundkit.empirical.held_out.jitter import jittered_share
from boundkit.empirical.held_out.likeness import comparable, stacked
from boundkit.errors import InputError
from boundkit.learn.learners import Learner

# Votes that differ by less are the same but for rounding.
VOTE_ROUNDING = 1e-7
MOST_COPIES = 0.02  # as a share of the rows
_HELD_OUT = "bk.risk_bound bounds any model from held-out rows"
_OTHER_ROWS = "these are not the rows and labels that the ensemble was fitted on, in the same order"


@dataclass(frozen=True)
class Member:
    model: Learner
    bag: Integers  # the rows that were drawn for it, with repeats
    features: Integers | slice
    in_forest: bool = False  # then its rows are checked, and their categories numbered, by the forest

    def votes(self, X: Rows, classes: int) -> Floats:
        """rows × classes: what it adds to the sum whose largest entry the ensemble predicts."""
        X, votes = X[:, self.features], np.zeros((X.shape[0], classes))
        if hasattr(self.model, "predict_proba"):
            options = {"check_input": False} if self.in_forest else {}
            votes[:, self.model.classes_.astype(int)] = self.model.predict_proba(X, **options)
        else:
            votes[np.arange(len(votes)), self.model.predict(X)] = 1
        return votes


@dataclass(frozen=True)
class Bags:
    members: list[Member]
    X: Rows  # as the members take it
    truth: Integers
    classes: int
    copied: Integers = field(default_factory=lambda: np.arange(0))  # copies, and the rows they are copies of


def open_bags(ensemble: Learner, X: Rows, y: ArrayLike) -> Bags:
    """Refuses, with the cause, unless the rows outside a member's bag are as new to it as held-out rows."""
    _check_design(ensemble)
    X, truth = _as_fitted(ensemble, X, y)
    samples = ensemble.estimators_samples_
    features = getattr(ensemble, "estimators_features_", [slice(None)] * len(samples))
    in_forest = not isinstance(ensemble, BaggingClassifier)
    whole = len(samples) == len(ensemble.estimators_) == ensemble.n_estimators
    if not whole or (in_forest and _trees_were_picked(ensemble)):
        raise InputError(
            "the members are not those of one fit, as after picking or merging members, or bagging with "
            "warm_start; fit the ensemble in one go"
        )
    members = [
        Member(*parts, in_forest) for parts in zip(ensemble.estimators_, samples, features, strict=True)
    ]
    bags = Bags(members, X, truth, len(ensemble.classes_))
    if all(np.bincount(bag, minlength=len(truth)).all() for bag in samples):
        raise InputError("no row is out of bag, as every member saw every row; fit with bootstrap=True")
    balanced = getattr(ensemble, "class_weight", None) == "balanced_subsample"
    for place, member in enumerate(bags.members):
        weights = np.bincount(member.bag, minlength=len(truth))
        if balanced:
            weights = weights * compute_sample_weight("balanced", truth, indices=member.bag)
        # Leaves do not show a change that moves no row across a threshold, so one tree is always refitted.
        if place == 0 or not _fills_leaves(member, bags, weights):
            _check_by_refitting(member, bags, weights)
    return replace(bags, copied=_copied(X, truth))


def _trees_were_picked(forest: Learner) -> bool:
    """Trees that were picked for their votes have seen their out-of-bag rows. Only a seed can show it."""
    if not isinstance(forest.random_state, Integral):
        return False
    seeds = check_random_state(forest.random_state).randint(np.iinfo(np.int32).max, size=len(forest))
    return [tree.random_state for tree in forest] != seeds.tolist()


def _copied(X: Rows, truth: Integers) -> Integers:
    rows, original = np.arange(len(truth)), originals(X, truth)
    if (original != rows).any():
        # Rows with nothing in them, as of empty texts, repeat by chance however rich the others are.
        filled = np.flatnonzero(abs(comparable(stacked(X))).sum(axis=1))
        if 0 < len(filled) < len(rows):
            original = rows.copy()
            original[filled] = filled[originals(X[filled], truth[filled])]
    share = max(1 - len(firsts(original)) / len(rows), jittered_share(X, truth))
    if share > MOST_COPIES:
        raise InputError(
            f"about {min(share, 0.99):.0%} of the training rows are copies of others, exact or with noise, "
            "so a member has seen rows that are out of its bag; fit on the rows before they were copied or "
            "oversampled"
        )
    return np.flatnonzero(np.bincount(original)[original] > 1)


def _check_design(ensemble: Learner) -> None:
    name = type(ensemble).__name__
    if isinstance(ensemble, Pipeline):
        raise InputError(
            "a pipeline's steps are fitted on all rows, so no row is out of bag; put the steps inside a "
            f"BaggingClassifier, which fits them on each bag. {_HELD_OUT}"
        )
    if hasattr(ensemble, "best_params_"):
        raise InputError(f"this {name} chose its model on all rows, so no row is out of bag. {_HELD_OUT}")
    # A subclass may draw its bags or count its votes in another way.
    if type(ensemble) not in (RandomForestClassifier, ExtraTreesClassifier, BaggingClassifier):
        raise InputError(
            "the ensemble must be a RandomForestClassifier, an ExtraTreesClassifier or a BaggingClassifier, "
            f"not a {name}. {_HELD_OUT}"
        )
    if not getattr(ensemble, "estimators_", None):
        raise InputError(f"this {name} is not fitted yet")
    if getattr(ensemble, "n_outputs_", 1) > 1:
        raise InputError(f"this {name} has {ensemble.n_outputs_} outputs, and the bound is for one")
    if is_regressor(ensemble.estimator_):
        raise InputError(f"the members of this {name} are regressors, and the bound is for classifiers")
    if any(isinstance(part, FrozenEstimator) for part in ensemble.get_params().values()):
        raise InputError("a FrozenEstimator is not fitted on a member's bag, and may have seen all rows")
    if ensemble._sample_weight is not None and np.ptp(ensemble._sample_weight) > 0:
        raise InputError(
            "sample_weight or class_weight made some rows likelier to be drawn, so the out-of-bag rows are "
            "no fair sample; fit without weights, or a forest with class_weight='balanced_subsample'"
        )


def _as_fitted(ensemble: Learner, X: Rows, y: ArrayLike) -> tuple[Rows, Integers]:
    """The rows as the ensemble hands them to its members, and the labels' places among its classes."""
    try:
        labels = np.asarray(y)
        labels = labels[:, 0] if labels.shape[1:] == (1,) else labels
        if isinstance(ensemble, BaggingClassifier):
            X = validate_data(
                ensemble, X, reset=False, accept_sparse="csr", dtype=None, ensure_all_finite=False
            )
        else:
            X = ensemble._validate_X_predict(X)
    except (TypeError, ValueError) as error:
        raise InputError(f"{_OTHER_ROWS}: {error}") from error
    if not labels.shape == X.shape[:1] == (ensemble._n_samples,):
        raise InputError(
            f"{_OTHER_ROWS}: it had {ensemble._n_samples:,} training rows, and here are {X.shape[0]:,} with "
            f"labels of shape {labels.shape}"
        )
    places = {label: place for place, label in enumerate(ensemble.classes_.tolist())}
    if strays := [label for label in labels.tolist() if label not in places]:
        raise InputError(f"{_OTHER_ROWS}: it never saw the label {strays[0]!r}")
    return X, np.array([places[label] for label in labels.tolist()])


def _fills_leaves(member: Member, bags: Bags, weights: Array) -> bool:
    """Whether it is a tree that ignores rows of weight 0, and its leaves hold just the rows of its bag."""
    tree = member.model
    if type(tree) not in (DecisionTreeClassifier, ExtraTreeClassifier) or tree.is_categorical_ is not None:
        return False
    rows, nodes = np.flatnonzero(weights), tree.tree_
    reached = tree.apply(bags.X[rows][:, member.features], check_input=not member.in_forest)
    cells = reached * bags.classes + bags.truth[rows]
    found = np.bincount(cells, weights[rows], nodes.node_count * bags.classes).reshape(nodes.node_count, -1)
    leaves = nodes.children_left < 0
    held = nodes.value[leaves, 0] * nodes.weighted_n_node_samples[leaves, None]
    return held.shape[1] == bags.classes and np.allclose(found[leaves], held, rtol=1e-9, atol=1e-6)


def _check_by_refitting(member: Member, bags: Bags, weights: Array) -> None:
    def comes_back(rows: Integers, **options: Array) -> bool:
        try:
            with warnings.catch_warnings(action="ignore"):  # the first fit gave them already
                again = clone(member.model).fit(bags.X[rows][:, member.features], bags.truth[rows], **options)
        except ValueError:
            return False
        pairs = zip(_outputs(member, bags), _outputs(Member(again, rows, member.features), bags), strict=True)
        return all(a.shape == b.shape and np.allclose(a, b, rtol=0, atol=VOTE_ROUNDING) for a, b in pairs)

    rows = np.arange(len(weights))
    # scikit-learn hands all rows to a member that takes weights, with weight 0 outside the bag.
    # With metadata routing it may hand over the bag alone even then.
    weighted = has_fit_parameter(member.model, "sample_weight")
    if weighted and comes_back(np.where(weights > 0, rows, member.bag[0]), sample_weight=weights):
        return
    if comes_back(member.bag):
        return
    if weighted and comes_back(rows, sample_weight=weights):
        raise InputError(
            f"this {type(member.model).__name__} depends on rows outside its bag, which it is given with "
            "weight 0, as through gamma='scale', class_weight='balanced', binning, or a rare class or "
            "category; use BaggingClassifier(make_pipeline(estimator)), whose members get their bags alone"
        )
    raise InputError(
        f"{_OTHER_ROWS}, or its members' fits are random and take no seed: a member's bag of these rows "
        "does not give that member again"
    )


def _outputs(member: Member, bags: Bags) -> Iterator[Floats]:
    yield member.votes(bags.X, bags.classes)
    if hasattr(member.model, "decision_function"):  # it shows changes that are too small to turn a vote
        yield member.model.decision_function(bags.X[:, member.features])
