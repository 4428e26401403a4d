"""Classifiers that are not made of binary ones."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn import ensemble
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV, TunedThresholdClassifierCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from boundkit.empirical.audits import code_audits, score_audits
from boundkit.formats.pages import fragment

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def data(k, rows=600):
    X, y = make_classification(rows, 6, n_informative=4, n_classes=k, flip_y=0.2, random_state=0)
    y = np.array(list("dbca"))[y]
    return X[::2], y[::2], X[1::2], y[1::2]


FOREST = ensemble.RandomForestClassifier(5, random_state=0)
MEMBERS = [("bayes", GaussianNB()), ("forest", FOREST)]
MODELS = {
    "logistic": LogisticRegression(),
    "ridge": RidgeClassifier(),
    "forest": FOREST,
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=3),
    "histograms": ensemble.HistGradientBoostingClassifier(max_iter=3),
    "ada": ensemble.AdaBoostClassifier(n_estimators=3),
    "bagged pipelines": ensemble.BaggingClassifier(make_pipeline(StandardScaler(), SVC()), 3, max_features=3),
    "hard votes": ensemble.VotingClassifier(MEMBERS),
    "stack": ensemble.StackingClassifier(MEMBERS, cv=2),
    "network": make_pipeline(StandardScaler(), MLPClassifier(8, max_iter=20)),
    "neighbours": KNeighborsClassifier(4),
    "calibrated": CalibratedClassifierCV(SVC(), cv=2),
    "search": GridSearchCV(DecisionTreeClassifier(), {"max_depth": [2, 3]}, cv=2),
    "constant": DummyClassifier(),
}


@pytest.mark.parametrize("k", [2, 4])
@pytest.mark.parametrize("name", MODELS)
def test_any_classifier_gets_the_tight_limit(name, k):
    X, y, X_test, y_test = data(k)
    model = MODELS[name].fit(X, y)
    report, risk = bk.audit(model, X_test, y_test, train=(X, y)), bk.risk_bound(y_test, model.predict(X_test))
    assert (report.model_error, report.model_error_upper) == (risk.error, risk.upper)
    assert report.model_class_errors_upper == risk.class_errors_upper
    assert sum(pair.rows for pair in report.confusions) == risk.mistakes
    assert (report.guarantee is None) == (name == "hard votes")
    if report.guarantee:
        assert report.guarantee.theorem == "Theorem 1"
        assert np.less_equal(risk.class_errors, report.guarantee.class_bounds).all()
    assert json.dumps(report.to_dict(), allow_nan=False) and "None" not in str(report)


def test_scores_are_audited_as_the_matches_that_they_decide(monkeypatch):
    y = np.arange(200) % 5
    scores = np.random.default_rng(0).integers(4, size=(200, 5)) + np.eye(5)[y]
    first, second = np.triu_indices(5, 1)
    report = bk.audit_outputs(scores, y, columns="classes")
    played = bk.audit_outputs(scores[:, first] >= scores[:, second], y)
    for name in ("pairwise_errors", "floor", "ceiling", "model_error_upper", "confusions"):
        assert getattr(report, name) == getattr(played, name)
    assert report.guarantee.class_bounds == played.guarantee.class_bounds
    monkeypatch.setattr(score_audits, "MOST_CLASSES_FOR_A_TABLE", 4)
    large = bk.audit_outputs(scores, y, columns="classes")
    assert large.pairwise_errors is None and large.guarantee == report.guarantee


@pytest.mark.parametrize("show", [str, fragment, bk.latex, lambda report: json.dumps(report.to_dict())])
@pytest.mark.parametrize("model", [SVC(), LogisticRegression()])
def test_the_report_leads_with_the_limit_then_the_classes_then_the_theory(model, show):
    X, y, X_test, y_test = data(4)
    report = bk.audit(model.fit(X, y), X_test, y_test)
    text = " ".join(show(report).replace("\\%", "%").split())
    limit = f"its error on new rows is at most {np.ceil(1000 * report.model_error_upper) / 10}%"
    parts = ["The model errs", limit, "independent draws", "separate statement", "together", "Theorem 1"]
    assert sorted(parts, key=text.index) == parts and limit in report.verdict[0]


def test_a_model_may_overrule_its_scores():
    X, y, X_test, y_test = data(2)
    for model in (
        FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2),
    ):
        report = bk.audit(FrozenEstimator(model.fit(X, y)), X_test, y_test)
        assert (
            report.model_error == np.mean(model.predict(X_test) != y_test) <= report.guarantee.overall_bound
        )
        assert "does not predict its largest score" in report.notes[0]


def test_a_model_needs_only_to_predict():
    X, y, X_test, y_test = data(4)
    numbers, fitted = np.unique(y_test, return_inverse=True)[1], LogisticRegression().fit(X, y)

    class Plain:
        def __init__(self, predict):
            self.predict = predict

    expected = bk.audit(fitted, X_test, y_test)
    of_labels = bk.audit(Plain(fitted.predict), X_test, y_test, train=(X, y))
    assert (of_labels.guarantee, of_labels.confusions) == (None, expected.confusions)
    assert "needs a score for each class" in fragment(of_labels)
    for model in (Plain(fitted.predict_proba), fitted.decision_function):
        report = bk.audit(model, X_test, numbers)
        assert (report.model_error_upper, report.guarantee) == (
            expected.model_error_upper,
            expected.guarantee,
        )


def test_frames_and_texts():
    X, y, X_test, y_test = data(3)
    picking = make_pipeline(make_column_transformer((StandardScaler(), ["a", "c"])), GaussianNB())
    for model, form in [
        (picking, lambda rows: pd.DataFrame(rows, columns=list("abcdef"))),
        (FOREST, lambda rows: pl.DataFrame(rows, schema=list("abcdef"))),
        (make_pipeline(CountVectorizer(), MultinomialNB()), lambda rows: [str(row.round(2)) for row in rows]),
    ]:
        report = bk.audit(model.fit(form(X), y), form(X_test), pd.Series(y_test), train=(form(X), y))
        assert report.model_error_upper == bk.risk_bound(y_test, model.predict(form(X_test))).upper


@pytest.mark.parametrize("model", [LogisticRegression(), SVC(), bk.PLDClassifier()])
def test_an_absent_class_and_an_unseen_label_are_no_obstacle(model):
    X, y, X_test, y_test = data(4)
    labels = np.where(y_test == "a", "new", y_test)
    report = bk.audit(model.fit(X, y), X_test, labels, train=(X, y))
    assert report.model_error_upper == bk.risk_bound(labels, model.predict(X_test)).upper
    assert (report.classes[::4], report.model_class_errors_upper[::4]) == (["a", "new"], [1, 1])
    assert not report.guarantee or report.model_error <= report.guarantee.overall_bound
    assert "does not know class" in fragment(report) and report.to_frame("class")["error"].isna().sum() == 1


@pytest.mark.parametrize("name", ["logistic", "hard votes", "network"])
def test_training_rows_get_no_limit(name):
    X, y, X_test, y_test = data(4)
    report = bk.audit(MODELS[name].fit(X, y), np.vstack([X_test, X[:50]]), [*y_test, *y[:50]], train=(X, y))
    assert report.model_error_upper is report.model_class_errors_upper is None
    assert "No limit" in report.verdict[0] and "50 of the 350" in report.verdict[1]
    assert "upper limit" not in str(report) and report.to_frame("class")["upper"].isna().all()


@pytest.mark.parametrize(
    "model",
    [
        FOREST,
        DecisionTreeClassifier(),
        ensemble.BaggingClassifier(max_features=3, n_estimators=2, random_state=0),
        MODELS["hard votes"],
        MODELS["neighbours"],
    ],
)
def test_trees_show_their_training_rows_unasked(model):
    X, y, X_test, y_test = data(4)
    model.fit(X, y)
    assert bk.audit(model, X[::-1], y[::-1]).model_error_upper is None
    assert bk.audit(model, np.vstack([X_test, X]), [*y_test, *y]).model_error_upper is None
    assert bk.audit(model, X_test, y_test).model_error_upper > 0.3


def test_copies_of_held_out_rows_do_not_tighten_the_limit():
    X, y, X_test, y_test = data(4)
    model = LogisticRegression().fit(X, y)
    once, five = (bk.audit(model, np.repeat(X_test, n, axis=0), np.repeat(y_test, n)) for n in (1, 5))
    assert five.model_error_upper == once.model_error_upper
    assert five.model_class_errors_upper == once.model_class_errors_upper


def test_a_network_with_scores_for_predictions_and_one_hot_labels():
    X, y, X_test, y_test = data(4)
    model = LogisticRegression().fit(X, y)
    expected = bk.audit(model, X_test, y_test).model_error_upper
    hot, hot_test = (labels[:, None] == model.classes_ for labels in (y, y_test))
    for known in ({}, {"classes_": model.classes_}):
        network = SimpleNamespace(predict=model.predict_proba, **known)
        report = bk.audit(network, X_test, hot_test, train=(X, hot))
        assert report.model_error_upper == expected and report.guarantee
        assert bk.audit(network, X, hot, train=(X, hot)).model_error_upper is None
    with pytest.raises(bk.InputError, match="function that returns labels"):
        bk.audit(lambda rows: model.predict_proba(rows)[:, :1], X_test, y_test == "a")


def test_the_theory_takes_the_scores_that_the_model_follows_and_speaks_of_the_model():
    def missing(rows):
        raise NotImplementedError

    X, y, X_test, y_test = data(3)
    model = LogisticRegression().fit(X, y)
    plain = {"predict": model.predict, "classes_": model.classes_}
    contrary = SimpleNamespace(**plain, decision_function=lambda rows: -model.decision_function(rows))
    assert "on these rows the model errs at most" in bk.audit(contrary, X_test, y_test).verdict[-1]
    expected = bk.audit(model, X_test, y_test)
    for margins in (contrary.decision_function, missing):
        both = SimpleNamespace(**plain, decision_function=margins, predict_proba=model.predict_proba)
        assert bk.audit(both, X_test, y_test).pairwise_errors == expected.pairwise_errors


@pytest.mark.parametrize("zeros", ["ignore", "half"])
def test_a_code_too_large_to_search_still_has_a_range_round_its_worst_case(monkeypatch, zeros):
    code = np.array(
        [[1, 1, 1, 1, 0, 1], [-1, -1, 1, -1, 1, -1], [1, -1, -1, 0, -1, -1], [-1, 1, -1, -1, -1, 1]]
    )
    y = np.arange(400) % 4
    outputs = code[y] + np.random.default_rng(0).normal(scale=0.7, size=(400, 6))
    monkeypatch.setattr(code_audits, "MOST_CLASSES_TO_SEARCH", 3)
    quick, full = (
        bk.audit_outputs(outputs, y, code=code, zeros=zeros, exact_worst_cases=exact)
        for exact in (False, True)
    )
    for name, scheme in quick.schemes.items():
        rough, exact = scheme.worst_case, full.schemes[name].worst_case
        assert not rough.exact and exact.exact
        assert all(a <= x <= b for a, x, b in zip(rough.lower, exact.upper, rough.upper, strict=True))
