"""Every bound that holds with probability 1 - delta goes through one of the two tests of coverage."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from boundkit import bounds, testing
from boundkit.testing.populations import _too_many, error_rate

CUTS = np.linspace(-6, 6, 25)
BINARY = testing.datasets(max_classes=2, min_class_rows=200, max_features=2)


class Stump(BaseEstimator):
    """The best of 50 classifiers that are fixed beforehand, and a Gibbs posterior on them."""

    def fit(self, X, y):
        self.weights_ = np.exp(-(self.all_of(X) != y).sum(axis=1) / 4)
        self.weights_ /= self.weights_.sum()
        return self

    def all_of(self, X):
        above = X[:, 0] > CUTS[:, None]
        return np.vstack([above, ~above])

    def predict(self, X):
        return self.all_of(X)[self.weights_.argmax()]

    def gibbs_error(self, X, y):
        return min(self.weights_ @ (self.all_of(X) != y).mean(axis=1), 1)


def seen(model, X, y, delta):
    return {"empirical": float(error_rate(model, X, y)), "m": len(y), "delta": delta}


def occam(model, X, y, delta):
    return bounds.occam(prior=1 / 50, **seen(model, X, y, delta))


def pac_bayes_kl(model, X, y, delta):
    divergence = max(stats.entropy(model.weights_, np.ones(50)), 0)
    return bounds.pac_bayes_kl(
        empirical=model.gibbs_error(X, y), divergence=divergence, m=len(y), delta=delta
    )


def of_hyperplanes(bound):
    return lambda model, X, y, delta: bound(d=X.shape[1] + 1, **seen(model, X, y, delta))


def rademacher_margin(model, X, y, delta):
    """Rows have length 1, and the weights are scaled to length at most 1."""
    scores, rows = X @ model.coef_.T / np.linalg.norm(model.coef_, axis=1).max(), np.arange(len(y))
    own, scores[rows, y] = scores[rows, y], -np.inf
    close, complexity = np.mean(own - scores.max(axis=1) <= 1), 1 / math.sqrt(len(y))
    return bounds.rademacher_margin(
        empirical=close, k=3, margin=1, complexity=complexity, m=len(y), delta=delta
    )


def arcs(classes, spread):
    y = np.arange(600) % classes
    angles = 2 * np.pi * y / classes + np.random.default_rng(0).uniform(-spread, spread, 600)
    return np.c_[np.cos(angles), np.sin(angles)], y


def margins(model, X, y):
    """Of a linear SVC's pairs, on the rows that it separates."""
    scores = np.abs(X @ model.coef_.T + model.intercept_) / np.linalg.norm(model.coef_, axis=1)
    assert error_rate(model, X, y) == 0
    pairs = itertools.combinations(model.classes_, 2)
    return [min(score[np.isin(y, pair)].min(), 1) for score, pair in zip(scores.T, pairs, strict=True)]


class Perceptrons(SVC):
    def predict(self, X):
        outcomes = bk.reductions.Outcomes.from_scores(X @ self.coef_.T + self.intercept_)
        return bk.reductions.make_scheme("ddag", 3).predict(outcomes)


def of_nodes(bound, nodes):
    def limit(model, X, y, delta):
        fewest = np.sort(np.bincount(y))[:2].sum() if "perceptron" in bound.name else len(y)
        return bound(m=int(fewest), R=1, margins=margins(model, X, y)[:nodes], delta=delta)

    risk = error_rate if nodes == 3 else lambda model, X, y: np.mean((model.predict(X) != y) & (y == 0))
    return limit, Perceptrons(kernel="linear", C=100), arcs(3, 0.3), {"m": 600, "risk": risk}


def perceptron(model, X, y, delta):
    return bounds.perceptron(m=len(y), R=1, margin=margins(model, X, y)[0], delta=delta)


ON_TEST_SETS = ["hoeffding", "binomial_test_set"]
TRAINED = {
    "occam": (occam, Stump(), BINARY, {}),
    "pac_bayes_kl": (pac_bayes_kl, Stump(), BINARY, {"risk": Stump.gibbs_error}),
    "vc": (of_hyperplanes(bounds.vc), RidgeClassifier(), BINARY, {"m": 1000}),
    "vapnik": (of_hyperplanes(bounds.vapnik), RidgeClassifier(), BINARY, {"m": 1000}),
    "rademacher_margin": (rademacher_margin, RidgeClassifier(fit_intercept=False), arcs(3, 0.5), {"m": 2000}),
    # These five are above 1 for fewer than about a million rows.
    "perceptron": (perceptron, SVC(kernel="linear", C=100), arcs(2, 0.3), {"m": 600}),
    "platt_ddag": of_nodes(bounds.platt_ddag, 3),
    "platt_ddag_class": of_nodes(bounds.platt_ddag_class, 2),
    "perceptron_ddag": of_nodes(bounds.perceptron_ddag, 2),
    "perceptron_ddag_printed": of_nodes(bounds.perceptron_ddag_printed, 2),
}


def test_no_bound_with_a_delta_is_left_out():
    probabilistic = {name for name, bound in bounds.catalogue().items() if "delta" in bound.variables}
    assert probabilistic == {*ON_TEST_SETS, *TRAINED}


@pytest.mark.parametrize("name", ON_TEST_SETS)
@pytest.mark.parametrize(("m", "delta"), [(1, 0.5), (7, 0.9), (100, 0.05), (300, 1e-9)])
def test_a_test_set_bound_covers(name, m, delta):
    testing.assert_coverage(bounds.named(name), m, delta)


@pytest.mark.parametrize(("name", "values"), [("occam", {"prior": 1}), ("pac_bayes_kl", {"divergence": 0})])
def test_a_bound_for_a_class_covers_a_class_of_one(name, values):
    testing.assert_coverage(bounds.named(name), **values)


@pytest.mark.parametrize("name", TRAINED)
def test_a_training_bound_covers(name):
    limit, learner, populations, options = TRAINED[name]
    testing.assert_training_coverage(limit, learner, populations, runs=20, max_examples=3, **options)


def on_training_rows(model, X, y, delta):
    return bounds.hoeffding(**seen(model, X, y, delta))


@pytest.mark.parametrize("learner", [KNeighborsClassifier(1), DecisionTreeClassifier(splitter="random")])
def test_a_test_set_bound_fails_on_training_rows(learner):
    with pytest.raises(AssertionError, match=r"(?s)on_training_rows missed .* at most 0\.001"):
        testing.assert_training_coverage(on_training_rows, learner)


def test_a_limit_with_no_room_to_spare_passes_and_a_smaller_one_fails():
    def exact(times):
        limits = bounds.binomial_test_set(mistakes=np.arange(51), m=50, delta=times * 0.05)
        return lambda model, X, y, delta: limits[y.sum()]

    fixed, y = DummyClassifier(strategy="constant", constant=0), (np.arange(1000) < 300).astype(int)
    testing.assert_training_coverage(exact(1), fixed, (y[:, None], y), m=50, runs=200)
    with pytest.raises(AssertionError, match="missed the true error"):
        testing.assert_training_coverage(exact(6), fixed, (y[:, None], y), m=50, runs=200)


@pytest.mark.parametrize("runs", [3, 20, 1000])
def test_the_alarm_is_the_exact_binomial_test(runs):
    misses = _too_many(runs, Fraction(1, 20), Fraction(1, 1000))
    assert stats.binom.sf(misses - 1, runs, 0.05) <= 0.001 < stats.binom.sf(misses - 2, runs, 0.05)


def test_a_sample_of_one_class_is_no_obstacle():
    testing.assert_training_coverage(lambda *_: 1, LogisticRegression(), arcs(2, 1), m=2, runs=10)
    with pytest.raises(bk.InputError, match="nothing was tested"):
        testing.assert_training_coverage(lambda *_: 0, LogisticRegression(), arcs(2, 1), m=1, runs=10)


def test_predictions_may_come_as_a_column():
    class Column(Stump):
        def predict(self, X):
            return super().predict(X)[:, None]

    X, y = arcs(2, 2)
    assert error_rate(Column().fit(X, y), X, y) == error_rate(Stump().fit(X, y), X, y)


@pytest.mark.parametrize(
    ("populations", "options", "message"),
    [
        (None, {"runs": 2}, "too few"),
        (None, {"false_alarm": 0}, "false_alarm must be"),
        (testing.datasets, {}, "must be a strategy"),
        (([[1], [2]], [0]), {}, "has 2 rows"),
        (arcs(2, 1), {"risk": lambda *_: math.nan}, "risk gave NaN"),
    ],
)
def test_bad_input_is_named(populations, options, message):
    with pytest.raises(bk.InputError, match=message):
        testing.assert_training_coverage(on_training_rows, Stump(), populations, **options)
