from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from boundkit import InputError, OutputCodeClassifier, PairwiseClassifier, PLDClassifier, PNDClassifier
from boundkit.learn.rows import row_draws
from boundkit.reductions import Outcomes, make_scheme

RIDGE = RidgeClassifier()


@pytest.mark.parametrize("scheme", ["ddag", "adag"])
def test_the_order_is_given_in_labels(scheme, clouds):
    X, y, X_new = clouds(k=5)
    model = PairwiseClassifier(DecisionTreeClassifier(), scheme, order=list("cebad"), random_state=0).fit(
        X, y
    )
    outcomes = Outcomes.from_scores(model.pairwise_scores(X_new))
    assert np.array_equal(
        model.predict(X_new), model.classes_[make_scheme(scheme, 5, [2, 4, 1, 0, 3]).predict(outcomes)]
    )
    assert not np.array_equal(model.predict(X_new), model.classes_[make_scheme(scheme, 5).predict(outcomes)])


def test_a_drawn_match_goes_to_the_order_or_else_the_larger_class():
    X, y = np.zeros((5, 1)), list("abbab")
    base = KNeighborsClassifier(2, algorithm="brute")
    model = PairwiseClassifier(base).fit(X + np.arange(5)[:, None], y)
    assert model.estimators_[0].predict_proba([[0]]).tolist() == [[0.5, 0.5]]
    assert model.predict([[0]]) == ["b"]
    assert model.set_params(order=["a", "b"]).fit(X + np.arange(5)[:, None], y).predict([[0]]) == ["a"]


def test_reordering_adag_measures_errors_on_rows_that_were_held_out():
    generator = np.random.default_rng(0)
    y = np.repeat(list("abcd"), 60)
    X = generator.normal(size=(240, 1)) + np.repeat([0, 50, 50, 0], 60)[:, None]
    # One nearest neighbour makes no error on its own training rows.
    model = PairwiseClassifier(KNeighborsClassifier(1), "reordering_adag").fit(X, y)
    confused = np.eye(4, dtype=bool)[::-1]
    assert (model.errors_[confused] > 0.3).all() and not model.errors_[~confused].any()
    assert not {(0, 3), (1, 2)} & set(model.scheme_.matches(range(4)))


def test_reordering_adag_takes_the_users_errors_by_position_or_by_label(clouds):
    X, y, _ = clouds(k=4)
    errors = np.full((4, 4), Fraction(1, 5))
    errors[0, 2] = errors[3, 1] = 0
    frame = pd.DataFrame(errors, index=list("abcd"), columns=list("abcd")).loc[list("bacd"), list("dabc")]
    for given in errors.tolist(), frame:
        model = PairwiseClassifier(RIDGE, "reordering_adag", errors=given).fit(X, y)
        assert np.array_equal(model.errors_, errors)
        assert model.scheme_.matches(range(4)) == [(0, 2), (1, 3)]


def test_another_scheme_reuses_the_trained_pairs(clouds):
    X, y, X_new = clouds()
    model = PairwiseClassifier(DecisionTreeClassifier(), random_state=0).fit(X, y)
    twin = model.with_scheme("randomized_ddag")
    afresh = PairwiseClassifier(DecisionTreeClassifier(), "randomized_ddag", random_state=0).fit(X, y)
    assert twin.estimators_ is model.estimators_ and model.scheme_.name == "max_win"
    assert np.array_equal(twin.predict(X_new), afresh.predict(X_new))


def test_draws_are_uniform_over_rows_and_change_with_the_seed():
    X = np.indices((30, 30, 30)).reshape(3, -1).T
    draws = row_draws(X, (3, 5), seed=1)
    counts = np.bincount(5 * draws[:, 0] + draws[:, 1])
    assert len(counts) == 15 and np.abs(counts - 1800).max() < 5 * 1800**0.5
    assert 0.3 < np.mean(draws[:, 0] == row_draws(X, (3, 5), seed=2)[:, 0]) < 0.37
    assert np.array_equal(row_draws(X * (1 + 1e-15), (3, 5), seed=1), draws)


class Threshold(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.classes_, self.cut_ = np.unique(y), X.mean()
        return self

    def predict(self, X):
        return (X[:, 0] > self.cut_).astype(int)


def test_a_learner_that_only_predicts():
    X, y = np.arange(4.0)[:, None], list("abcd")
    assert PairwiseClassifier(Threshold()).fit(X, y).predict(X).tolist() == y


@pytest.mark.parametrize(
    ("code", "decoding"),
    [("dense", "loss"), ("one_per_class", "loss"), ("sparse", "hamming"), ("cc", "correcting")],
)
def test_the_default_decoder(code, decoding, clouds):
    assert OutputCodeClassifier(RIDGE, code).fit(*clouds(k=4)[:2]).decoder_.decoding == decoding


def test_loss_weighted_decoding_weighs_by_training_accuracy(clouds):
    X, y, _ = clouds(k=4)
    model = OutputCodeClassifier(RIDGE, "ordinal", decoding="loss_weighted").fit(X, y)
    right = np.array([learner.predict(X[y == "b"]) for learner in model.estimators_]).T == [1, 0, 0]
    assert model.decoder_.weights[1] == pytest.approx(right.sum(axis=0) / right.sum())


def test_a_users_code_may_have_constant_and_repeated_columns(clouds):
    X, y, X_new = clouds(k=3)
    code = [[1, 1, 1, -1, -1], [1, -1, -1, 1, -1], [1, -1, -1, -1, -1]]
    model = OutputCodeClassifier(LogisticRegression(), code).fit(X, y)
    needed = OutputCodeClassifier(LogisticRegression(), np.array(code)[:, 1:4]).fit(X, y)
    assert model.code_.tolist() == code
    assert [learner is None for learner in model.estimators_] == [True, False, False, False, True]
    assert (model.column_scores(X_new)[:, [0, 4]] == [1, -1]).all()
    assert np.array_equal(model.predict(X_new), needed.predict(X_new))
    assert model.predict_proba(X_new) == pytest.approx(needed.predict_proba(X_new))
    labelled = pd.DataFrame(code, index=list("abc")).loc[list("bca")]
    assert OutputCodeClassifier(RIDGE, labelled).fit(X, y).code_.tolist() == code


def test_pnd_learns_rings_that_pld_cannot():
    generator = np.random.default_rng(0)
    y, angles = np.arange(600) % 3, generator.uniform(0, 2 * np.pi, 600)
    X = 1000 * (1 + y)[:, None] * np.column_stack([np.cos(angles), np.sin(angles)])
    pnd, pld = (kind(random_state=0).fit(X[:300], y[:300]) for kind in (PNDClassifier, PLDClassifier))
    assert pnd.score(X[300:], y[300:]) > 0.95 and pld.score(X[300:], y[300:]) < 0.55
    outputs = np.array(
        [2 * net.predict_proba(pnd.scaler_.transform(X))[:, 1] - 1 for net in pnd.estimators_]
    ).T
    assert np.array_equal(pnd.predict(X), np.abs(outputs[:, None] - pnd.code_).sum(axis=2).argmin(axis=1))
    assert len({network.random_state for network in pnd.estimators_}) == 3


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (PairwiseClassifier(RIDGE, "dag"), "unknown scheme 'dag'"),
        (PairwiseClassifier(RidgeClassifier), "must be a scikit-learn estimator"),
        (
            PairwiseClassifier(RIDGE, order=[0, 1, 2]),
            r"order must list each of the classes \['a', 'b', 'c'\]",
        ),
        (PairwiseClassifier(RIDGE, order=list("abb")), "order must list"),
        (PairwiseClassifier(RIDGE, "reordering_adag", errors=[[0, 1], [1, 0]]), "3 × 3"),
        (PairwiseClassifier(RIDGE, "reordering_adag", errors=np.full((3, 3), 2)), r"errors\[0\]\[1\] is 2"),
        (PairwiseClassifier(RIDGE, "reordering_adag", n_folds=1), "n_folds must be"),
        (PairwiseClassifier(RidgeClassifier(class_weight={1: 5})), "class_weight names 1"),
        (PairwiseClassifier(LogisticRegression(alpha=-1)), "'alpha' parameter"),
        (OutputCodeClassifier(RIDGE, [[1], [-1]]), "2 rows, but y has 3 classes"),
        (OutputCodeClassifier(RIDGE, [[1], [-1], [1]]), "rows 0 and 2 of the code are equal"),
        (OutputCodeClassifier(RIDGE, np.eye(3)), "nothing to learn"),
        (OutputCodeClassifier(RIDGE, decoding="nearest"), "unknown decoding"),
    ],
)
def test_bad_options_are_named(model, message, clouds):
    with pytest.raises(InputError, match=message):
        model.fit(*clouds(k=3)[:2])
