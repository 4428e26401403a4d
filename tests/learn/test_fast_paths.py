"""Every shortcut gives what the learners themselves give."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import (
    LinearRegression,
    LogisticRegression,
    Perceptron,
    Ridge,
    RidgeClassifier,
    RidgeClassifierCV,
    SGDClassifier,
)
from sklearn.multiclass import OneVsOneClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC, NuSVC
from sklearn.tree import DecisionTreeClassifier

from boundkit import OutputCodeClassifier, PairwiseClassifier
from boundkit.learn import svc_scorer
from boundkit.reductions import SCHEME_NAMES, Outcomes

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

UNDERSTOOD = [
    LinearDiscriminantAnalysis(),
    LinearRegression(),
    LinearSVC(),
    LogisticRegression(fit_intercept=False),
    LogisticRegression(alpha=20),
    Perceptron(),
    RidgeClassifier(),
    RidgeClassifierCV(),
    SGDClassifier(),
    SVC(kernel="linear"),
    SVC(gamma=0.3),
    SVC(gamma=200),
    SVC(),
    NuSVC(nu=0.2, gamma="auto"),
    make_pipeline(StandardScaler(), LinearSVC()),
    make_pipeline(StandardScaler(with_mean=False), Ridge()),
    DecisionTreeClassifier(max_depth=3),
]


def rejects_calls(*arguments, **options):
    raise AssertionError("the plain path was taken")


@pytest.mark.parametrize("base", UNDERSTOOD, ids=lambda base: "".join(str(base).split()))
def test_fast_and_plain_paths_agree(base, clouds, plain):
    X, y, X_new = clouds()
    fast, slow = (PairwiseClassifier(learner, random_state=0).fit(X, y) for learner in (base, plain(base)))
    assert type(fast._tournament.scorer) is not type(slow._tournament.scorer)
    assert fast.pairwise_scores(X_new) == pytest.approx(slow.pairwise_scores(X_new), abs=1e-9)
    errors = np.random.default_rng(0).random((6, 6))
    for scheme in SCHEME_NAMES:
        ours, theirs = (model.with_scheme(scheme, errors=errors).predict(X_new) for model in (fast, slow))
        assert np.array_equal(ours, theirs)
    for code in "bch", "ordinal", "all_pairs":
        fast, slow = (OutputCodeClassifier(b, code, random_state=0).fit(X, y) for b in (base, plain(base)))
        assert fast.column_scores(X_new) == pytest.approx(slow.column_scores(X_new), abs=1e-9)
        assert np.array_equal(fast.predict(X_new), slow.predict(X_new))


@pytest.mark.parametrize("categories", [[0.1, 0.2, 0.3], [2**24 + 1, 2**24 + 2, 2**24 + 3], ["p", "q", "r"]])
@pytest.mark.parametrize("named", [[0], ["kind"], "from_dtype"], ids=str)
def test_a_tree_sees_its_categories_as_they_were_given(categories, named):
    y = np.arange(30) % 3
    X = pd.DataFrame({"kind": np.array(categories)[y]})
    X = X.astype("category") if named == "from_dtype" else X
    model = PairwiseClassifier(DecisionTreeClassifier(categorical_features=named)).fit(X, y)
    assert np.array_equal(model.predict(X), y)


@pytest.mark.parametrize("base", [LogisticRegression(), SVC(), SVC(gamma=0.5)], ids=str)
def test_max_win_is_one_vs_one(base, clouds):
    X, y, X_new = clouds(test_rows=2500)
    ours, theirs = PairwiseClassifier(base).fit(X, y), OneVsOneClassifier(base).fit(X, y)
    assert np.array_equal(ours.predict(X_new), theirs.predict(X_new))
    assert ours.decision_function(X_new) == pytest.approx(theirs.decision_function(X_new))


def test_a_subclass_is_asked_for_its_own_scores(clouds):
    class Contrary(RidgeClassifier):
        def decision_function(self, X):
            return -super().decision_function(X)

    X, y, _ = clouds(k=3)
    usual, contrary = (PairwiseClassifier(base).fit(X, y) for base in (RidgeClassifier(), Contrary()))
    assert contrary.pairwise_scores(X) == pytest.approx(-usual.pairwise_scores(X))


@pytest.mark.parametrize("scheme", SCHEME_NAMES)
def test_exact_ties_of_integer_perceptrons(scheme, clouds, plain):
    X, y, X_new = (np.rint(part) if part.dtype.kind == "f" else part for part in clouds(test_rows=2100))
    fast, slow = (
        PairwiseClassifier(b, scheme, random_state=0).fit(X, y) for b in (Perceptron(), plain(Perceptron()))
    )
    assert (fast.estimators_[0].decision_function(X_new) == 0).any()
    assert fast.pairwise_scores(X_new).all()
    expected = fast.classes_[slow.decision_function(X_new).argmax(axis=1)]
    assert np.array_equal(fast.predict(X_new), expected) and np.array_equal(slow.predict(X_new), expected)


def boundary_rows(model, X):
    """Rows within a rounding error of where the prediction changes, found by bisection."""
    near, far = np.split(X, 2)
    start = model.predict(near)
    for _ in range(60):
        middle = (near + far) / 2
        same = (model.predict(middle) == start)[:, None]
        near, far = np.where(same, middle, near), np.where(same, far, middle)
    return np.vstack([near, far])


@pytest.mark.parametrize("base", [RidgeClassifier(), SVC(gamma=0.1), SVC()], ids=lambda b: str(b)[:14])
@pytest.mark.parametrize(
    "model",
    [PairwiseClassifier(None), PairwiseClassifier(None, "adag"), OutputCodeClassifier(None, "bch")],
    ids=["max_win", "adag", "code"],
)
def test_rows_on_a_decision_boundary_do_not_depend_on_their_batch(model, base, clouds):
    X, y, X_new = clouds(k=5, features=11, per_class=12, test_rows=70)
    fitted = clone(model).set_params(estimator=base, random_state=0).fit(X, y)
    rows = boundary_rows(fitted, X_new)
    together = fitted.predict(rows)
    assert np.mean(together[:35] != together[35:]) > 0.4
    assert together.tolist() == [fitted.predict(row[None])[0] for row in rows]
    assert np.array_equal(fitted.predict(np.asfortranarray(np.vstack([rows, 1e3 * rows])))[:70], together)
    assert np.array_equal(fitted.classes_[fitted.decision_function(rows).argmax(axis=1)], together)


@pytest.mark.parametrize("kind", [PairwiseClassifier, OutputCodeClassifier])
@pytest.mark.parametrize("base", [RidgeClassifier(), SVC(gamma=0.3)], ids=str)
def test_extreme_and_invalid_rows(kind, base, clouds, plain):
    X, y, X_new = clouds(k=4, test_rows=50)
    fast, slow = (kind(learner, random_state=0).fit(X, y) for learner in (base, plain(base)))
    for scale in 1e-50, 1e6, 1e37, 1e60:
        assert np.array_equal(fast.predict(X_new * scale), slow.predict(X_new * scale))
    for value, message in (np.nan, "NaN"), (-np.inf, "infinity"):
        X_new[17, 2] = value
        with pytest.raises(ValueError, match=message):
            fast.predict(X_new)


@pytest.mark.parametrize("base", [RidgeClassifier(3), Ridge(fit_intercept=False)], ids=str)
@pytest.mark.parametrize("code", ["dense", "sparse", "cc"])
def test_ridges_solved_together_are_the_ridges_fitted_apart(base, code, clouds, plain, monkeypatch):
    X, y, X_new = clouds(k=4)
    weights = np.arange(len(y)) % 3 / 2
    slow = OutputCodeClassifier(plain(base), code, random_state=0).fit(X + 50, y, weights)
    monkeypatch.setattr("boundkit.learn.subproblems.ColumnFitter.fit_all", rejects_calls)
    fast = OutputCodeClassifier(base, code, random_state=0).fit(X + 50, y, weights)
    for ours, theirs in zip(fast.estimators_, slow.estimators_, strict=True):
        assert ours.coef_ == pytest.approx(theirs.coef_) and ours.intercept_ == pytest.approx(
            theirs.intercept_
        )
        assert ours.predict(X_new + 50) == pytest.approx(theirs.predict(X_new + 50))


@pytest.mark.filterwarnings("ignore::scipy.linalg.LinAlgWarning")
@pytest.mark.parametrize(
    "change",
    [np.float32, sparse.csr_array, lambda X: np.hstack([X, X]) * 1e9],
    ids=["float32", "sparse", "singular"],
)
def test_ridges_that_we_would_solve_differently_are_left_to_the_learner(change, clouds, plain):
    X, y, _ = clouds(k=3)
    fast, slow = (
        PairwiseClassifier(b).fit(change(X), y) for b in (RidgeClassifier(), plain(RidgeClassifier()))
    )
    assert np.array_equal(fast.estimators_[2].coef_, slow.estimators_[2].coef_)


@pytest.mark.parametrize("k", [2, 3, 5])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly"])
def test_the_matches_inside_a_multiclass_svc(kernel, k, clouds):
    X, y, X_new = clouds(k=k)
    svc = SVC(kernel=kernel).fit(X, y)
    scores = svc_scorer(svc).scores(X_new)
    assert np.array_equal(
        svc.classes_[Outcomes.from_scores(scores).votes().argmax(axis=1)], svc.predict(X_new)
    )
    assert svc.decision_function_shape == "ovr"
    own = svc.set_params(decision_function_shape="ovo").decision_function(X_new)
    assert scores == pytest.approx(-own[:, None] if k == 2 else own)


@pytest.mark.parametrize(
    ("scheme", "most"), [("ddag", 15), ("adag", 15), ("max_win", 45), ("randomized_ddag", 45)]
)
def test_only_the_matches_that_are_needed_are_played(scheme, most, clouds):
    played = []

    class Counting(GaussianNB):
        def predict_proba(self, X):
            played.append(len(X))
            return super().predict_proba(X)

    X, y, X_new = clouds(k=16, test_rows=2000)
    model = PairwiseClassifier(Counting(), scheme, random_state=0).fit(X, y)
    predicted = model.predict(X_new)
    assert 15 <= sum(played) / len(X_new) <= most
    assert np.array_equal(predicted, model.classes_[model.decision_function(X_new).argmax(axis=1)])


@pytest.mark.parametrize("code", ["all_pairs", "bch"])
@pytest.mark.parametrize(("gamma", "C"), [(0.3, 1), (0.002, 1e5), (5, 100), (200, 1)])
@pytest.mark.parametrize("spread", [1, 30])
def test_a_kernel_estimate_is_within_its_stated_error(code, gamma, C, spread, clouds):
    X, y, X_new = clouds()
    model = OutputCodeClassifier(SVC(gamma=gamma, C=C), code).fit(X, y)
    rows = np.vstack([X, spread * X_new])
    (estimates,) = model._scorer.screen(rows)
    misses = np.abs(estimates.values * estimates.units - model.column_scores(rows).T)
    assert (misses <= estimates.units).all()


@pytest.mark.parametrize("base", [RidgeClassifier(), SVC(gamma=0.3), SVC(gamma=200)], ids=str)
@pytest.mark.parametrize("scheme", ["max_win", "randomized_adag"])
@pytest.mark.parametrize("k", [2, 6])
def test_a_few_rows_get_the_classes_that_they_get_among_many(base, scheme, k, clouds):
    X, y, X_new = clouds(k=k, test_rows=60)
    model = PairwiseClassifier(base, scheme, random_state=0).fit(X, y)
    rows = np.vstack([X_new, 1e50 * X_new[:3]])
    in_threes = np.concatenate([model.predict(few) for few in np.split(rows, 21)])
    assert np.array_equal(in_threes, model.predict(rows))
