"""Nothing in the caller's arrays, frames and models is dropped or guessed."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

import boundkit as bk
from boundkit.empirical.audits.dataset_audit import LEARNERS
from boundkit.empirical.features import as_features, standardised

X, y = load_iris(return_X_y=True)
NAMES = np.array(["a", "b", "c"])


@pytest.mark.parametrize("method", ["decision_function", "predict_proba", "predict_log_proba"])
def test_scores_of_three_classes_are_not_taken_for_pairs(method):
    model = LogisticRegression(alpha=20).fit(X[::2], y[::2])
    scores = getattr(model, method)(X[1::2])
    with pytest.raises(bk.InputError, match="three classes have three pairs"):
        bk.audit_outputs(scores, y[1::2])
    report = bk.audit_outputs(scores, y[1::2], columns="classes")
    assert (
        0 < report.model_error == np.mean(model.predict(X[1::2]) != y[1::2]) <= report.guarantee.overall_bound
    )


def test_tied_scores_go_to_the_first_class_as_in_argmax():
    scores, labels = np.random.default_rng(0).integers(3, size=(200, 5)), np.arange(200) % 5
    report = bk.audit_outputs(scores, labels, columns="classes")
    assert report.model_error == np.mean(scores.argmax(axis=1) != labels)


def test_one_score_for_two_classes_needs_its_sign_said():
    model = LogisticRegression().fit(X[50::2], y[50::2])
    scores, truth = model.decision_function(X[51::2]), y[51::2]
    with pytest.raises(bk.InputError, match="which of the two classes"):
        bk.audit_outputs(scores, truth)
    error = np.mean(model.predict(X[51::2]) != truth)
    assert bk.audit_outputs(scores, truth, columns="classes").model_error == error
    assert bk.audit_outputs(model.predict_proba(X[51::2]), truth, columns="classes").model_error == error
    assert bk.audit_outputs(-scores, truth, columns="pairs").schemes["ddag"].error == error


def test_data_frames_follow_their_names():
    scores = pd.DataFrame(np.eye(3)[y], columns=NAMES)[["c", "a", "b"]]
    assert bk.audit_outputs(scores, NAMES[y], columns="classes").model_error == 0
    code = pd.DataFrame(2 * np.eye(3) - 1, index=NAMES, columns=NAMES).loc[["b", "c", "a"]]
    assert bk.audit_outputs(scores, NAMES[y], code=code).model_error == 0
    errors = pd.DataFrame(1 - np.eye(4)[::-1], index=list("abcd"), columns=list("abcd"))
    outputs, labels = np.random.default_rng(0).normal(size=(80, 6)), list("abcd") * 20
    shuffled = errors.loc[list("bacd"), list("bacd")]
    assert bk.audit_outputs(outputs, labels, pairing_errors=shuffled) == bk.audit_outputs(
        outputs, labels, pairing_errors=errors.to_numpy()
    )


def frame(*columns):
    return pd.DataFrame(np.ones((3, 3)), columns=list(columns))


@pytest.mark.parametrize(
    ("outputs", "options", "message"),
    [
        (frame("a", "b", "c"), {"columns": "pairs"}, "named after the classes"),
        (frame("b", "a", "c"), {"code": 2 * np.eye(3) - 1}, "in another order"),
        (frame("a-b", "c-a", "b-c"), {"columns": "pairs"}, "'c-a' where the pair 'a-c' belongs"),
        (np.ones((3, 3)), {"columns": "scores"}, "unknown columns"),
        (np.ones((3, 3)), {"columns": "classes", "code": 2 * np.eye(3) - 1}, "not both"),
        (np.ones((3, 3)), {"columns": "classes", "pairing_errors": np.eye(3)}, "for the outputs of pairs"),
        (np.ones((3, 3)), {"columns": "pairs", "loss": "hinge"}, "for a code"),
        (np.ones((3, 3)), {"columns": "pairs", "threshold": np.nan}, "finite"),
        (np.ones((3, 3)), {"columns": "pairs", "classes": set("abc")}, "must be a list"),
        (np.ma.masked_equal(np.eye(3), 1), {"columns": "pairs"}, r"outputs\[0, 0\] is masked"),
        (np.diag([1, np.nan, 1]), {"columns": "classes"}, r"outputs\[1, 1\] is nan"),
        (np.triu(np.full((3, 3, 3), 0.2)), {}, "only one triangle"),
        (np.arange(27).reshape(3, 3, 3), {"threshold": 50}, "same side of the threshold"),
    ],
)
def test_outputs_with_two_readings_are_refused(outputs, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.audit_outputs(outputs, NAMES, **options)


CALLS = {
    "audit": lambda X_given, labels: bk.audit(SVC().fit(X, y), X_given, labels),
    "train": lambda X_given, labels: bk.audit(SVC().fit(X, y), X, y, train=(X_given, labels)),
    "outputs": lambda X_given, labels: bk.audit_outputs(X_given, labels, code=2 * np.eye(3, 4) - 1),
    "dataset": bk.audit_dataset,
    "compare": bk.compare,
    "pairs": bk.PairwiseClassifier(SVC()).fit,
    "code": bk.PLDClassifier().fit,
}


@pytest.mark.parametrize("call", CALLS)
@pytest.mark.parametrize(
    "labels",
    [
        [*NAMES[y[:140]], *[np.nan] * 10],
        [*NAMES[y[:140]], *[None] * 10],
        np.r_[y[:140], [np.nan] * 10],
        pd.Series([*y[:140], *[pd.NA] * 10], dtype="Int64"),
        pd.Series([*NAMES[y[:140]], *[pd.NA] * 10], dtype="string"),
        pd.Categorical([*NAMES[y[:140]], *[None] * 10]),
        np.ma.masked_array(y, np.arange(150) >= 140),
    ],
    ids=["nan", "None", "floats", "Int64", "string", "categorical", "masked"],
)
def test_a_missing_label_is_no_class(call, labels):
    with pytest.raises(bk.InputError, match=r"missing labels .* row 140"):
        CALLS[call](X, labels)


@pytest.mark.parametrize("call", CALLS)
def test_a_number_and_its_text_are_not_merged(call):
    with pytest.raises(bk.InputError, match="mixes text with numbers"):
        CALLS[call](X, [*y[:149].tolist(), "2"])


@pytest.mark.parametrize("call", list(CALLS)[:5])
def test_rows_and_labels_in_different_orders_are_refused(call):
    with pytest.raises(bk.InputError, match="same index in different orders"):
        CALLS[call](pd.DataFrame(X), pd.Series(y).sample(frac=1, random_state=0))


@pytest.mark.parametrize("dropped", range(3))
def test_an_svc_with_a_class_at_weight_zero_is_refused(dropped):
    model = SVC().fit(X, y, sample_weight=1.0 * (y != dropped))
    with pytest.raises(bk.InputError, match="every row of a class has weight 0"):
        bk.audit(model, X, y)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_missing_features_are_filled_from_the_training_rows_alone(form):
    train = np.array([[1, np.nan], [3, np.nan], [np.nan, np.nan]])
    scored = np.array([[np.nan, np.nan], [1000, 0]])
    filled = [
        sparse.csr_array(part).toarray()
        for part in standardised(*map(as_features, map(form, (train, scored))))
    ]
    assert filled[0] == pytest.approx(np.array([[-1, 0], [1, 0], [0, 0]]) * 1.5**0.5)
    assert filled[1] == pytest.approx(np.array([[0, 0], [998 * 1.5**0.5, 0]]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", LEARNERS)
def test_every_learner_takes_missing_cells_in_any_form(learner):
    holed = np.where(np.arange(600).reshape(150, 4) % 13 == 0, np.nan, X)
    masked = np.ma.masked_array(np.nan_to_num(holed, nan=1e9), np.isnan(holed))
    forms = [holed, masked, pd.DataFrame(holed).astype("Float64"), sparse.csr_array(holed)]
    reports = [bk.audit_dataset(rows, y, learner=learner, codes=[]) for rows in forms]
    assert reports[0] == reports[1] == reports[2] and max(report.ceiling for report in reports) < 0.35
    assert all("47 missing cells were filled" in str(report) for report in reports)


def test_sparse_rows_stay_sparse():
    rng, rows, width = np.random.default_rng(0), 6000, 10**6
    labels = np.arange(rows) % 3
    columns = np.column_stack([labels, rng.integers(3, width, size=rows)]).ravel()
    table = sparse.csr_array((np.ones(2 * rows), columns, np.arange(0, 2 * rows + 1, 2)), (rows, width))
    tracemalloc.start()
    report = bk.audit_dataset(table, labels, codes="one_per_class")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.ceiling == 0 and peak < 10**8


@pytest.mark.parametrize("form", [list, np.array, pd.Series, pd.Categorical])
@pytest.mark.parametrize("missing", ["?", " ?", "NaN", "#N/A", "", "NULL"])
def test_a_label_spelled_as_missing_is_no_class(missing, form):
    X, y = np.arange(60.0)[:, None], form(["a", "b", missing] * 20)
    for call in (bk.audit_dataset, bk.compare, bk.audit_outputs):
        with pytest.raises(ValueError, match=r"missing labels, written .*, the first in row 2"):
            call(X, y)


def test_an_estimator_learns_any_text_as_a_class_as_scikit_learn_does():
    X, y = np.repeat(np.eye(3), 10, axis=0), ["!"] * 10 + ["?"] * 10 + ["."] * 10
    assert bk.PLDClassifier().fit(X, y).predict(X).tolist() == y


def test_a_dash_is_missing_among_numbers_and_a_class_among_words():
    X = np.arange(60.0)[:, None]
    with pytest.raises(ValueError, match="missing labels, written '-'"):
        bk.audit_dataset(X, ["1", "2", "-"] * 20)
    assert bk.audit_dataset(X, ["+", "none", "-"] * 20, codes=[]).classes == ["+", "-", "none"]


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, np.ndarray.tolist])
def test_one_column_for_two_classes_must_say_whose_it_is(form):
    y = np.arange(10) % 2
    for outputs, threshold in [(2.0 * y - 1, None), (0.1 + 0.8 * y, 0.5), (y == 1, None)]:
        column = form(outputs[:, None])
        with pytest.raises(ValueError, match="which of the two classes"):
            bk.audit_outputs(column, y, threshold=threshold)
        assert bk.audit_outputs(column, y, threshold=threshold, columns="classes").model_error == 0
        assert bk.audit_outputs(column, y, threshold=threshold, columns="pairs").floor == 1
