"""A user's fitted model is audited as it really predicts."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import multiclass
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, NuSVC
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import boundkit as bk
from boundkit.reductions import SCHEME_NAMES

NAMES = np.array(["e", "B", "NA", "a", "d"])


def blobs(k, rows=300, spread=4.0):
    """Whole-number features, so that some scores are exactly 0."""
    X, y = make_blobs(rows, n_features=3, centers=k, cluster_std=spread, random_state=1)
    X, y = np.round(X / 2), NAMES[y]
    return X[::2], y[::2], X[1::2], y[1::2]


def assert_audited_as_it_predicts(model, X, y):
    wrong, before = model.predict(X) != np.asarray(y), pickle.dumps(model)
    report = bk.audit(model, X, y)
    assert pickle.dumps(model) == before
    scheme = report.schemes[report.in_use]
    assert report.model_error == wrong.mean()
    tight = bk.risk_bound(y, model.predict(X)).upper
    assert (
        report.model_error_upper > tight
        if "are copies" in str(report.notes)
        else report.model_error_upper == tight
    )
    if not scheme.averaging:
        assert scheme.class_errors == [wrong[np.asarray(y) == label].mean() for label in report.classes]
    if report.guarantee:
        assert np.less_equal(scheme.class_errors, report.guarantee.class_bounds).all()
    assert "None" not in str(report)
    return report


MODELS = {
    "svc": SVC(),
    "svc ovo": SVC(decision_function_shape="ovo", kernel="poly"),
    "svc break_ties": SVC(break_ties=True, kernel="linear"),
    "svc linear": SVC(kernel="linear", C=0.01),
    "nu svc": NuSVC(nu=0.6),
    "ovo perceptron": multiclass.OneVsOneClassifier(Perceptron()),
    "ovo tree": multiclass.OneVsOneClassifier(DecisionTreeClassifier(random_state=0)),
    "ovo svc": multiclass.OneVsOneClassifier(SVC(kernel="linear")),
    "ovo bayes": multiclass.OneVsOneClassifier(GaussianNB()),
    "ovr": multiclass.OneVsRestClassifier(LogisticRegression()),
    "ovr bayes": multiclass.OneVsRestClassifier(GaussianNB()),
    "code": multiclass.OutputCodeClassifier(LogisticRegression(), code_size=4, random_state=0),
    "code of 0 and 1": multiclass.OutputCodeClassifier(GaussianNB(), code_size=4, random_state=0),
    "own tree": bk.PairwiseClassifier(DecisionTreeClassifier(), random_state=0),
    "own code": bk.OutputCodeClassifier(Perceptron(), "sparse", random_state=0),
    "own hamming": bk.OutputCodeClassifier(Perceptron(), decoding="hamming", random_state=0),
    "own cc": bk.OutputCodeClassifier(GaussianNB(), "cc"),
    "own weighted": bk.OutputCodeClassifier(GaussianNB(), decoding="loss_weighted", random_state=0),
    "nested": Pipeline(
        [
            ("skip", "passthrough"),
            ("front", make_pipeline(StandardScaler())),
            ("back", make_pipeline(StandardScaler(), SVC())),
        ]
    ),
    "search": GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [0.1, 1]}, cv=2),
    "search inside": make_pipeline(StandardScaler(), GridSearchCV(SVC(), {"C": [0.1, 1]}, cv=2)),
}


@pytest.mark.filterwarnings("ignore:Label .* is present in all training examples")
@pytest.mark.parametrize("k", [2, 5])
@pytest.mark.parametrize("name", MODELS)
def test_models(name, k):
    X, y, X_test, y_test = blobs(k)
    assert_audited_as_it_predicts(MODELS[name].fit(X, y), X_test, y_test)


@pytest.mark.parametrize("scheme", SCHEME_NAMES)
def test_own_schemes_keep_their_order(scheme):
    X, y, X_test, y_test = blobs(5)
    model = bk.PairwiseClassifier(Perceptron(), scheme, order=list(NAMES), random_state=0).fit(X, y)
    report = assert_audited_as_it_predicts(model, X_test, y_test)
    order = [report.classes.index(name) for name in NAMES]
    assert report.in_use == scheme
    assert report.schemes["ddag"].class_bounds == pytest.approx(
        bk.bounds.ddag.per_class(report.pairwise_errors, independent=True, order=order)
    )


@pytest.mark.parametrize("k", [2, 4])
def test_the_pairwise_errors_of_svc_are_those_of_its_pairs(k):
    X, y, X_test, y_test = blobs(k)
    report = bk.audit(SVC(gamma=0.1, tol=1e-6).fit(X, y), X_test, y_test)
    for i, own in enumerate(report.classes):
        for j, other in enumerate(report.classes[:i]):
            pair = SVC(gamma=0.1, tol=1e-6).fit(X[np.isin(y, [own, other])], y[np.isin(y, [own, other])])
            assert report.pairwise_errors[i][j] == np.mean(pair.predict(X_test[y_test == own]) != own)
            assert report.pairwise_errors[j][i] == np.mean(pair.predict(X_test[y_test == other]) != other)


@pytest.mark.parametrize("break_ties", [False, True])
@pytest.mark.parametrize("k", [2, 3])
def test_a_score_of_exactly_zero_goes_as_in_svc(k, break_ties):
    X, y = np.array([[-1.0], [1.0], [3.0]])[:k], np.arange(k)
    model = SVC(kernel="linear", C=100, break_ties=break_ties).fit(X, y)
    assert_audited_as_it_predicts(model, np.vstack([X, [[0.0]]]), [*y, 0])


def test_votes_follow_predict_where_it_is_not_the_sign_of_the_score():
    X, y, X_test, y_test = blobs(4)
    base = FixedThresholdClassifier(LogisticRegression(), threshold=0.9)
    assert_audited_as_it_predicts(multiclass.OneVsOneClassifier(base).fit(X, y), X_test, y_test)


@pytest.mark.filterwarnings("ignore:Label .* is present in all training examples")
@pytest.mark.parametrize("seed", range(8))
def test_classes_that_share_a_codeword_get_no_bound(seed):
    X, y, X_test, y_test = blobs(3, spread=1)
    model = multiclass.OutputCodeClassifier(LogisticRegression(), code_size=0.7, random_state=seed).fit(X, y)
    scheme = assert_audited_as_it_predicts(model, X_test, y_test).schemes["ecoc_loss"]
    shared = (model.code_book_[:, None] == model.code_book_).all(axis=2).sum(axis=1) > 1
    assert (np.array(scheme.class_bounds) == 1).tolist() == shared.tolist()
    assert (scheme.note is not None) == shared.any()


@pytest.mark.filterwarnings("error")
def test_frames_text_sparse_rows_and_kernels():
    X, y, X_test, y_test = blobs(3)
    frame, frame_test = (
        pd.DataFrame(part, columns=list("abc"), index=np.arange(150)[::-1]) for part in (X, X_test)
    )
    picking = make_pipeline(make_column_transformer((StandardScaler(), ["a", "c"])), SVC())
    texts, texts_test = ([" ".join(f"w{int(v) + 50}" for v in row) for row in part] for part in (X, X_test))
    for model, train, test in [
        (picking, frame, frame_test),
        (SVC(), frame, frame_test),
        (multiclass.OneVsOneClassifier(LogisticRegression()), frame, frame_test),
        (multiclass.OneVsRestClassifier(GaussianNB()), frame, frame_test),
        (make_pipeline(CountVectorizer(), multiclass.OneVsOneClassifier(MultinomialNB())), texts, texts_test),
        (SVC(kernel="linear"), sparse.csr_array(X), sparse.coo_array(X_test)),
        (SVC(), X.tolist(), X_test.tolist()),
        (SVC(kernel="precomputed"), X @ X.T, X_test @ X.T),
        (multiclass.OneVsOneClassifier(SVC(kernel="precomputed")), X @ X.T, X_test @ X.T),
    ]:
        model.fit(train, y)
        assert_audited_as_it_predicts(FrozenEstimator(model), test, pd.Series(y_test))
        assert bk.audit(model, test, y_test, train=(train, y)).rows == 150


def test_a_model_that_overrides_its_pairs_gets_a_limit_and_no_theory():
    class Stubborn(SVC):
        def predict(self, X):
            return np.full(len(X), self.classes_[0])

    X, y, X_test, y_test = blobs(3)
    model = Stubborn().fit(X, y)
    report = bk.audit(model, X_test, y_test)
    assert report.model_error_upper == bk.risk_bound(y_test, model.predict(X_test)).upper
    assert report.guarantee is None and "its binary classifiers do not choose" in report.verdict[-1]


def test_bad_models_and_labels_are_named():
    X, y, X_test, y_test = blobs(3)
    model = SVC().fit(X, y)
    for arguments, message in [
        ((LogisticRegression(), X_test, y_test), "LogisticRegression is not fitted"),
        ((LogisticRegression, X_test, y_test), "give a fitted classifier"),
        ((y_test, X_test, y_test), "use risk_bound"),
        ((DecisionTreeRegressor().fit(X, y == "e"), X_test, y_test == "e"), "a regressor"),
        ((DecisionTreeClassifier().fit(X, X > 0), X_test, y_test), "several labels for a row"),
        ((make_pipeline(StandardScaler(), SVC()), X_test, y_test), "SVC is not fitted"),
        ((GridSearchCV(SVC(), {"C": [1]}, cv=2, refit=False).fit(X, y), X_test, y_test), "refit=True"),
        ((model, X_test, np.full(150, "z")), "y has class 'z', but the classifier knows only"),
        ((model, X_test, np.arange(150) % 3), "the classifier knows only"),
        ((model, X_test[1:], y_test), "149 rows, but y has 150 labels"),
    ]:
        with pytest.raises(bk.InputError, match=message):
            bk.audit(*arguments)


@pytest.mark.parametrize(
    "model",
    [
        SVC(kernel="linear", C=1e6, tol=1e-9),
        multiclass.OneVsOneClassifier(SVC(kernel="linear", C=1e6, tol=1e-9)),
        bk.PairwiseClassifier(SVC(kernel="linear", C=1e6, tol=1e-9), "ddag"),
    ],
)
@pytest.mark.parametrize("k", [2, 3])
def test_margins_count_the_bias_and_use_the_training_rows(model, k):
    # The thresholds are at 2, 3 and 4. As (x, 1), the row at 1 is 1 / sqrt(1 + 2²) from the first.
    X, y = np.array([[1.0], [3.0], [5.0]])[:k], np.arange(k)
    margins = bk.audit(model.fit(X, y), 100 * X, y, train=(X, y)).margins
    assert margins.radius == pytest.approx(np.hypot(X.max(), 1))
    assert margins.margins[0][1:] == pytest.approx([1 / np.sqrt(5), 2 / np.sqrt(10)][: k - 1])
    at_nodes = np.array(margins.margins)[np.triu_indices(k, 1)]
    assert margins.platt_ddag == bk.bounds.platt_ddag(
        m=k, R=margins.radius, margins=at_nodes, delta=margins.delta
    )
    assert [entry.vacuous for entry in margins.classes] == [True] * k


def test_margin_bounds_are_given_only_where_pairs_are_separated():
    X, y = np.array([[0.0], [2], [1], [3], [9], [10]]), [0, 0, 1, 1, 2, 2]
    model = multiclass.OneVsOneClassifier(SVC(kernel="linear")).fit(X, y)
    margins = bk.audit(model, X, y, train=(X, y)).margins
    assert (margins.separated_pairs, margins.platt_ddag) == (2, None)
    assert [(entry.label, entry.rows, entry.platt) for entry in margins.classes] == [(2, 4, None)]
    assert bk.audit(SVC().fit(X, y), X, y, train=(X, y)).margins is None
