"""`vote_bound`: what it measures, that it covers the true error, and what it refuses."""

import bisect
import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from sklearn import config_context
from sklearn.datasets import load_digits, make_blobs
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    ExtraTreesClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import boundkit as bk
from boundkit import testing
from boundkit.empirical.held_out.jitter import jittered_share
from boundkit.empirical.limits import votes
from boundkit.empirical.limits.bags import open_bags

ALL, LABELS = make_blobs(5500, 4, centers=4, cluster_std=2.5, random_state=1)
X, y = ALL[:500], LABELS[:500]


def forest(**options):
    return RandomForestClassifier(**{"n_estimators": 8, "random_state": 0} | options)


def bagging(estimator=None, **options):
    return BaggingClassifier(estimator, **{"n_estimators": 8, "random_state": 0} | options)


ENSEMBLES = [
    forest(),
    forest(n_estimators=1),
    forest(max_depth=3, max_samples=0.3),
    forest(min_samples_leaf=0.02, ccp_alpha=0.01, class_weight="balanced_subsample"),
    ExtraTreesClassifier(8, bootstrap=True, random_state=0),
    bagging(max_features=3, bootstrap_features=True, max_samples=0.6),
    bagging(bootstrap=False, max_samples=0.5),
    bagging(DecisionTreeClassifier(class_weight={0: 3})),
    bagging(KNeighborsClassifier(3), max_samples=6),  # members lack classes
    bagging(make_pipeline(StandardScaler(), SVC())),  # and probabilities
    bagging(SVC(gamma=0.1), n_estimators=3),
    bagging(LogisticRegression(max_iter=500)),
]


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize("model", ENSEMBLES, ids=str)
def test_the_rates_are_those_of_the_votes_that_predict_counts(model, monkeypatch):
    monkeypatch.setattr(votes, "_MOST_VOTES", 7000)
    found = bk.vote_bound(model.fit(X, y), X, y)
    bags = open_bags(model, X, y)
    cast = np.array([member.votes(bags.X, 4) for member in bags.members])
    assert cast.mean(axis=0) == pytest.approx(model.predict_proba(X))
    wrong, rates, sizes = cast * (y[:, None] != np.arange(4)), [], []
    for (a, one), (b, other) in itertools.product(
        zip(wrong, model.estimators_samples_, strict=True), repeat=2
    ):
        rows = np.setdiff1d(np.arange(500), np.r_[one, other])
        rates.append([np.mean((a.sum(1) * b.sum(1))[rows]), np.mean((a * b).sum(1)[rows])])
        sizes.append(len(rows))
    assert [found.both_wrong, found.same_wrong] == pytest.approx(np.mean(rates, axis=0))
    assert found.shared_rows == pytest.approx(stats.hmean(sizes))
    assert 1 - model.score(ALL[500:], LABELS[500:]) < found.upper <= 1


def test_digits():
    X, y = load_digits(return_X_y=True)
    model = forest(n_estimators=40, oob_score=True).fit(X, y)
    found = bk.vote_bound(model, X, y)
    assert found.error == pytest.approx(1 - model.oob_score_)
    # Treating the wrong classes as one gives far more.
    tandem = bk.bounds.pac_bayes_kl(
        empirical=found.both_wrong, divergence=0, m=int(found.shared_rows), delta=0.05
    )
    assert found.upper < 0.6 * 4 * tandem
    assert bk.vote_bound(model, X, y, confidence_level=0.5).upper < found.upper
    assert pickle.loads(pickle.dumps(found)) == found
    assert json.loads(json.dumps(found.to_dict()))["upper"] == found.to_frame()["upper"][0] == found.upper
    assert "95% confidence" in repr(found) and "out-of-bag" in bk.latex(found)


def test_any_container_gives_the_same_limit():
    names, frame = np.array(list("dcba"))[y], pd.DataFrame(X, columns=list("pqrs"))
    for make in (forest, bagging):
        expected = bk.vote_bound(make().fit(X, names), X, names)
        for rows, labels in [(frame, pd.Series(names)), (X.tolist(), names.tolist())]:
            assert bk.vote_bound(make().fit(rows, labels), rows, labels) == expected
        for rows in (sparse.csc_array(X), np.where(X > 8, np.nan, X)):
            assert bk.vote_bound(make().fit(rows, y), rows, y).upper < 1


def test_a_forest_may_be_grown_on_the_same_rows():
    grown = forest(n_estimators=3, warm_start=True).fit(X, y).set_params(n_estimators=8).fit(X, y)
    assert bk.vote_bound(grown, X, y) == bk.vote_bound(forest().fit(X, y), X, y)


def test_a_member_that_takes_weights_may_be_given_its_bag_alone():
    with config_context(enable_metadata_routing=True):
        model = bagging(SGDClassifier().set_fit_request(sample_weight=False), n_estimators=3).fit(X, y)
    assert 1 - model.score(ALL[500:], LABELS[500:]) < bk.vote_bound(model, X, y).upper


def test_categories_must_be_in_every_bag():
    common = np.c_[X, np.random.default_rng(0).integers(3, size=500)]
    assert bk.vote_bound(forest(categorical_features=[4]).fit(common, y % 2), common, y % 2).upper < 1
    rare = np.c_[X, np.arange(500) % 200]
    with pytest.raises(bk.InputError, match="outside its bag"):
        bk.vote_bound(forest(categorical_features=[4]).fit(rare, y % 2), rare, y % 2)


def test_few_rows_give_a_limit_of_1():
    found = bk.vote_bound(forest(n_estimators=30).fit(X[:9], y[:9]), X[:9], y[:9])
    assert (found.upper, found.shared_rows, found.both_wrong) == (1, 0, None)


# Coverage.


def test_the_limit_covers_the_error_of_trained_forests():
    """Nine bits, of which five vote for the label. Rows repeat by chance, and the limits are below 1."""
    bits = np.array(list(itertools.product([0, 1], repeat=9)))
    limits = []

    def limit(model, X, y, delta):
        limits.append(bk.vote_bound(model, X, y, confidence_level=1 - delta).upper)
        return limits[-1]

    population = bits, bits[:, :5].sum(axis=1) // 2
    testing.assert_training_coverage(limit, forest(n_estimators=4), population, m=400, delta=0.3, runs=30)
    assert np.median(limits) < 1


@pytest.mark.parametrize("rows", [30, 1000])
@pytest.mark.parametrize("error", [0.003, 0.05, 0.3])
@pytest.mark.parametrize("risk", [0.05, 0.5])
def test_coverage_where_the_inequality_has_no_slack(rows, error, risk):
    """A loss of 0 or its largest value, whose mean is the vote's error: the chance of a miss is exact."""
    counts = np.arange(rows + 1)
    chances = stats.binom.pmf(counts, rows, error / 4)

    def wealth(count):
        evidence = votes._Evidence(rows, np.array([rows - count, count]) / rows, np.array([[0.0, 4.0]]))
        return np.exp(votes._log_wealth(evidence, error)), evidence

    assert sum(chance * wealth(count)[0] for count, chance in enumerate(chances)) == pytest.approx(1)
    last = bisect.bisect_left(counts, error, key=lambda count: votes._limit(*[wealth(count)[1]] * 2, risk))
    assert chances[:last].sum() <= risk


def test_every_bet_is_on_a_loss_that_a_wrong_vote_exceeds():
    shares = np.array([part for part in itertools.product(range(13), repeat=4) if sum(part) == 12]) / 12
    right, same = shares[:, 0], (shares[:, 1:] ** 2).sum(axis=1)
    rates = np.c_[right**2, 2 * right * (1 - right), (1 - right) ** 2 - same, same]
    losses = rates @ votes._pairs(votes._Sums(*np.ones((4, 1, 1)))).losses.T
    assert (losses >= (shares[:, 1:].max(axis=1) >= right)[:, None]).all()


# Refusals.


class Subclass(RandomForestClassifier):
    pass


def picked(model, **options):
    model.estimators_ = model.fit(X, y).estimators_[::2]
    return model.set_params(**options)


def regrown(model, rows):
    model.set_params(n_estimators=4, warm_start=True).fit(ALL[rows], LABELS[rows])
    return model.set_params(n_estimators=8).fit(X, y)


@pytest.mark.parametrize(
    ("fitted", "message"),
    [
        (forest, "not fitted"),
        (lambda: forest(bootstrap=False).fit(X, y), "bootstrap=True"),
        (lambda: ExtraTreesClassifier(3).fit(X, y), "bootstrap=True"),
        (lambda: bagging(bootstrap=False).fit(X, y), "bootstrap=True"),
        (
            lambda: make_pipeline(StandardScaler(), forest()).fit(X, y),
            "pipeline's steps are fitted on all rows",
        ),
        (lambda: GridSearchCV(forest(), {"max_depth": [2]}, cv=2).fit(X, y), "chose its model on all rows"),
        (lambda: AdaBoostClassifier(n_estimators=2).fit(X, y), "must be a RandomForestClassifier"),
        (lambda: RandomForestRegressor(2).fit(X, y), "must be a RandomForestClassifier"),
        (lambda: Subclass(2).fit(X, y), "must be a RandomForestClassifier"),
        (lambda: forest().fit(X, np.c_[y, y]), "2 outputs"),
        (lambda: forest().fit(X, y, sample_weight=1 + y), "likelier to be drawn"),
        (lambda: bagging().fit(X, y, sample_weight=1 + y), "likelier to be drawn"),
        (lambda: forest(class_weight="balanced").fit(X, y), "likelier to be drawn"),
        (lambda: bagging(SVC()).fit(X, y), "outside its bag"),
        (lambda: bagging(DecisionTreeClassifier(class_weight="balanced")).fit(X, y), "outside its bag"),
        (
            lambda: bagging(make_pipeline(FrozenEstimator(StandardScaler().fit(X)), SVC())).fit(X, y),
            "FrozenEstimator",
        ),
        (lambda: bagging(DecisionTreeRegressor()).fit(X, y), "are regressors"),
        (lambda: picked(forest()), "not those of one fit"),
        (lambda: picked(forest(), n_estimators=4), "not those of one fit"),
        (lambda: picked(bagging(), n_estimators=4), "not those of one fit"),
        (lambda: regrown(bagging(), slice(500)), "not those of one fit"),
        (lambda: regrown(forest(), slice(500, 1000)), "not the rows"),
    ],
)
def test_an_unfit_ensemble_is_refused(fitted, message):
    with pytest.raises(bk.InputError, match=message):
        bk.vote_bound(fitted(), X, y)


SWAPPED = np.r_[np.flatnonzero(y != y[0])[0], 1:500]


@pytest.mark.parametrize("model", [forest(), forest(max_depth=2), bagging(), bagging(KNeighborsClassifier())])
@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        (ALL[500:1000], LABELS[500:1000]),
        (X[::-1], y[::-1]),
        (X[:400], y[:400]),
        (X[:, :3], y),
        (X[:, ::-1], y),
        (X, y[SWAPPED]),
        (X, y.astype(str)),
        (X, y[:-1]),
        (X, [[0], [0, 1]]),
        (X.round(1), y),
    ],
)
def test_other_rows_are_refused(model, rows, labels):
    with pytest.raises(bk.InputError, match="not the rows and labels"):
        bk.vote_bound(model.fit(X, y), rows, labels)


@pytest.mark.parametrize(
    "source", [np.tile(np.arange(500), 2), np.r_[:500, :50], np.r_[:500, np.flatnonzero(y == 0)]]
)
def test_copied_rows_are_refused(source):
    with pytest.raises(bk.InputError, match="copies of others"):
        bk.vote_bound(forest().fit(X[source], y[source]), X[source], y[source])


@pytest.mark.parametrize("noise", [1e-6, 1e-3, 0.02])
@pytest.mark.parametrize(
    "source",
    [
        np.tile(np.arange(200), 3),
        np.repeat(np.arange(60), 20),
        np.r_[:500, np.tile(np.flatnonzero(y == 0), 4)],
        np.r_[:500, np.random.default_rng(0).choice(np.flatnonzero(y == 0), 600)],
    ],
)
def test_copies_with_noise_are_refused(source, noise):
    rows = X[source] + np.random.default_rng(0).normal(0, noise, (len(source), 4))
    with pytest.raises(bk.InputError, match="copies of others"):
        bk.vote_bound(forest(n_estimators=2).fit(rows, y[source]), rows, y[source])


def test_clumps_of_independent_draws_are_no_copies():
    rng = np.random.default_rng(0)
    line, cell = rng.normal(size=(1000, 1)), rng.integers(150, size=1000)
    for rows, labels in [
        (line, (line[:, 0] > 0).astype(int)),
        (np.c_[np.eye(150)[cell], rng.lognormal(0, 3, (1000, 3))], cell % 2),
        *(
            (np.c_[rng.integers(2, size=(400, 6)), rng.lognormal(0, 3, (400, 2))], y[:400] * 0)
            for _ in range(20)
        ),
        (rng.integers(4, size=(1000, 4)), cell * 0),
        make_blobs(1000, 8, centers=100, cluster_std=0.1, random_state=0),
    ]:
        assert jittered_share(rows, labels) == 0


@pytest.mark.parametrize("blank", [np.zeros_like, lambda X: X * np.nan])
def test_blank_rows_are_no_copies(blank):
    rows = np.where(np.random.default_rng(0).random((500, 1)) < 0.2, blank(X), X)
    assert bk.vote_bound(forest().fit(rows, y), rows, y).copied_rows == 0
    rows, labels = np.tile(rows, (2, 1)), np.tile(y, 2)
    with pytest.raises(bk.InputError, match="copies of others"):
        bk.vote_bound(forest().fit(rows, labels), rows, labels)


def test_a_few_copies_count_as_mistakes():
    source = np.r_[:2000, :30]
    rows, labels = ALL[source], ALL[source, 0] > 0
    found = bk.vote_bound(forest(max_features=None).fit(rows, labels), rows, labels)
    assert found.copied_rows == 60 and found.error < 0.01 < found.same_wrong
    assert "60 have copies" in found.sentence
