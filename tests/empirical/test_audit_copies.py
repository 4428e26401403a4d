"""Training rows and copies never pass as new rows, and chance repeats are left alone."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import multiclass
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import boundkit as bk
from boundkit.empirical.audits.dataset_audit import split
from boundkit.empirical.held_out import copies
from boundkit.empirical.held_out.copies import firsts, originals
from boundkit.empirical.held_out.remembered_rows import remembers
from boundkit.formats.pages import fragment

ROWS = 300
TRUE_ERROR = 2 / 3  # of any classifier, on three random labels


def one_hot(rng, rows):
    return np.hstack([np.eye(4)[rng.integers(4, size=rows)] for _ in range(3)])


RICH = {
    "continuous": lambda rng, rows: rng.normal(size=(rows, 4)),
    "one feature": lambda rng, rows: rng.normal(size=(rows, 1)),
    "integers": lambda rng, rows: rng.integers(10, size=(rows, 8)),
    "sparse": lambda rng, rows: sparse.csr_array(rng.random((rows, 40)) < 0.2, dtype=float),
}
FEW = {
    "bits": lambda rng, rows: rng.integers(2, size=(rows, 3)),
    "grid": lambda rng, rows: rng.integers(5, size=(rows, 4)),
    "one-hot": one_hot,
    "standardised one-hot": lambda rng, rows: StandardScaler().fit_transform(one_hot(rng, rows)),
    "rounded": lambda rng, rows: rng.normal(size=(rows, 1)).round(1),
    "counts": lambda rng, rows: rng.poisson(0.3, size=(rows, 6)),
}
COPYING = {
    "five times": lambda rng, y: np.repeat(np.arange(len(y)), 5),
    "twice": lambda rng, y: rng.permutation(np.tile(np.arange(len(y)), 2)),
    "a part": lambda rng, y: np.r_[: len(y), : len(y) // 4],
    "a class": lambda rng, y: np.r_[: len(y), rng.choice(np.flatnonzero(y == 0), 2 * len(y))],
    "three rows": lambda rng, y: np.r_[: len(y), rng.choice(3, len(y))],
}


def random_labels(features=RICH["continuous"], rows=ROWS):
    rng = np.random.default_rng(0)
    return features(rng, rows), rng.integers(3, size=rows)


def limits(data):
    """Every upper confidence limit in a report's JSON."""
    for key, value in data.items():
        if isinstance(value, dict):
            yield from limits(value)
        elif key.endswith("_upper") and value is not None:
            yield value


def assert_no_limit(report, cause):
    assert cause in report.why_no_limits and not list(limits(report.to_dict()))
    assert all(one.p_value is None for scheme in report.schemes.values() for one in scheme.evidence)
    assert "% confidence" not in str(report) and "new rows" not in str(report)


@pytest.mark.parametrize("how", COPYING)
@pytest.mark.parametrize("features", RICH)
def test_copies_are_traced_to_their_originals(features, how):
    X, y = random_labels(RICH[features])
    source = COPYING[how](np.random.default_rng(1), y)
    found = originals(X[source], y[source])
    assert (source[found] == source).all() and len(firsts(found)) == ROWS


@pytest.mark.parametrize("rows", [40, 400, 4000])
@pytest.mark.parametrize("features", FEW)
def test_chance_repeats_are_no_copies(features, rows):
    X, noise = random_labels(FEW[features], rows)
    exact = np.rint(10 * X @ np.arange(1, X.shape[1] + 1)).astype(int) % 3
    for y in (noise, exact):
        assert len(firsts(originals(X, y))) == rows
        assert not copies.shares_rows(X[::2], y[::2], X[1::2], y[1::2], drawn_alike=True)


@pytest.mark.parametrize("features", FEW)
def test_a_table_copied_whole_keeps_its_chance_repeats(features):
    X, y = random_labels(FEW[features])
    assert len(firsts(originals(np.tile(X, (5, 1)), np.tile(y, 5)))) == ROWS


def test_most_rows_copied_show_in_the_counts_alone():
    X, y = random_labels(FEW["grid"], 600)
    source = np.r_[np.repeat(np.arange(600), 4), 0]
    assert len(firsts(originals(X[source], y[source]))) <= 600


def test_a_large_table_is_judged_by_a_part(monkeypatch):
    monkeypatch.setattr(copies, "MOST_ENTRIES", 2000)
    X, y = random_labels(rows=1000)
    source = np.r_[:1000, :100]
    assert len(firsts(originals(X[source], y[source]))) == 1000


def test_texts_and_frames_with_words():
    X, y = random_labels(FEW["bits"])
    assert len(firsts(originals(pd.DataFrame(np.array(["no", "yes"])[X]), y))) == ROWS
    texts = [f"text {number}" for number in range(ROWS)]
    assert len(firsts(originals(texts + texts[:30], np.r_[y, y[:30]]))) == ROWS


@pytest.mark.parametrize("how", ["five times", "twice", "a part", "a class"])
@pytest.mark.parametrize("features", ["continuous", "integers"])
def test_a_data_set_with_copies_gets_a_valid_limit(features, how):
    X, y = random_labels(RICH[features])
    source = COPYING[how](np.random.default_rng(1), y)
    report = bk.audit_dataset(X[source], y[source], learner="tree", codes="one_per_class")
    assert all(TRUE_ERROR < scheme.error_upper < 0.95 for scheme in report.schemes.values())
    assert report.rows + report.training_rows == len(source)
    assert f"{len(source) - ROWS:,} of the {len(source):,} rows are copies" in report.notes[0]


def test_a_split_in_order_counts_only_the_unseen_rows():
    X, y = random_labels(rows=600)
    source = np.r_[:600, :300, 400:600]
    report = bk.audit_dataset(X[source], y[source], learner="tree", codes=[], train_rows=400)
    assert report.rows == 700 and "the 200 distinct, unseen ones" in report.notes[0]
    assert report.schemes["ddag"].error < 0.5 < TRUE_ERROR < report.schemes["ddag"].error_upper < 0.9
    source = np.r_[:600, :300]
    assert_no_limit(bk.audit_dataset(X[source], y[source], codes=[], train_rows=600), "300 of the 300")


@pytest.mark.parametrize("features", FEW)
def test_chance_repeats_keep_the_split_and_the_limit(features):
    X, y = random_labels(FEW[features])
    report = bk.audit_dataset(X, y, codes=[])
    train, test = split(y, [0, 1, 2], None, 0.3, 0)
    assert (report.training_rows, report.rows, report.notes) == (len(train), len(test), [])
    given = bk.audit(SVC().fit(X[train], y[train]), X[test], y[test], train=(X[train], y[train]))
    assert (given.why_no_limits, given.notes) == (None, [])


def test_the_one_repeated_flower_of_iris_costs_no_limit():
    X, y = load_iris(return_X_y=True)
    model = SVC(C=0.01).fit(X[::2], y[::2])
    assert bk.audit(model, X[1::2], y[1::2], train=(X[::2], y[::2])).why_no_limits is None


def tree_pairs():
    return bk.PairwiseClassifier(DecisionTreeClassifier(), random_state=0)


@pytest.mark.parametrize("model", [tree_pairs(), bk.OutputCodeClassifier(DecisionTreeClassifier())])
def test_training_rows_get_no_limit_in_any_format(model):
    X, y = random_labels()
    report = bk.audit(model.fit(X, y), X, y, train=(X, y))
    assert_no_limit(report, "300 of the 300 audited rows are training rows")
    assert report.guarantee is not None and pickle.loads(pickle.dumps(report)) == report
    for shown in (fragment(report), bk.latex(report)):
        assert "are training rows" in " ".join(shown.split()) and "new rows" not in shown


@pytest.mark.filterwarnings("ignore:X has feature names")
@pytest.mark.parametrize("form", [np.asarray, np.float32, pd.DataFrame, sparse.csr_array, np.ndarray.tolist])
@pytest.mark.parametrize("shared", [3, 100, 200])
def test_an_overlap_is_found_in_any_order_and_form(form, shared):
    X, y = random_labels(rows=400)
    rows = np.random.default_rng(0).permutation(np.arange(200 - shared, 400 - shared))
    report = bk.audit(tree_pairs().fit(X[:200], y[:200]), form(X[rows]), y[rows], train=(X[:200], y[:200]))
    assert_no_limit(report, f"{shared} of the 200")


@pytest.mark.parametrize(("features", "audited"), [("bits", ROWS), ("grid", ROWS), ("grid", 60)])
def test_training_rows_are_found_where_rows_repeat_anyway(features, audited):
    X, y = random_labels(FEW[features])
    report = bk.audit(tree_pairs().fit(X, y), X[:audited][::-1], y[:audited][::-1], train=(X, y))
    assert_no_limit(report, "are training rows")


@pytest.mark.parametrize(
    "model",
    [
        SVC(),
        make_pipeline(PCA(3), SVC()),
        GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__C": [1]}, cv=2),
        multiclass.OneVsRestClassifier(SVC()),
        multiclass.OneVsOneClassifier(KNeighborsClassifier(1)),
        bk.PairwiseClassifier(make_pipeline(StandardScaler(), SVC())),
        bk.OutputCodeClassifier(SVC()),
    ],
    ids=lambda model: type(model).__name__,
)
def test_a_model_that_holds_the_audited_rows_gives_them_away(model):
    X, y = random_labels()
    model.fit(X[:200], y[:200])
    assert_no_limit(bk.audit(model, X[150:], y[150:]), "The model holds audited rows")
    assert bk.audit(model, X[200:], y[200:]).why_no_limits is None


def test_support_vectors_show_among_coarse_rows_in_any_order():
    X, y = random_labels(FEW["grid"])
    assert_no_limit(bk.audit(SVC().fit(X[:200], y[:200]), X[::-1], y[::-1]), "The model holds audited rows")


def test_support_vectors_that_recur_by_chance_raise_no_alarm():
    rng = np.random.default_rng(0)
    for _ in range(20):
        X, y = rng.integers(4, size=(600, 4)), rng.integers(3, size=600)
        assert not remembers(SVC().fit(X[:300], y[:300]), X[300:], y[300:])


def test_other_marks_that_training_rows_leave():
    (X, y), (bits, _) = random_labels(), random_labels(FEW["bits"])
    texts = [f"w{number} w{number + 1}" for number in range(ROWS)]
    for model, rows in [
        (SVC(), bits),
        (SVC(kernel="precomputed"), X @ X.T),
        (make_pipeline(CountVectorizer(), SVC()), texts),
        (make_pipeline(StandardScaler(), multiclass.OneVsOneClassifier(LogisticRegression())), X),
        (bk.PLDClassifier(), X),
    ]:
        assert_no_limit(bk.audit(model.fit(rows, y), rows, y), "The model holds audited rows")


def test_copies_among_the_held_out_rows_do_not_tighten_a_limit():
    X, y = random_labels()
    model = tree_pairs().fit(X[:200], y[:200])
    once, tenfold = (bk.audit(model, np.tile(X[200:], (n, 1)), np.tile(y[200:], n)) for n in (1, 10))
    assert (tenfold.rows, tenfold.model_error) == (1000, once.model_error)
    assert tenfold.schemes["ddag"].error_upper == once.schemes["ddag"].error_upper
    assert tenfold.pairwise_errors_upper == once.pairwise_errors_upper


def test_the_limit_also_holds_if_a_frequent_row_was_no_copy():
    y = np.arange(ROWS) % 3
    X = 9 * np.eye(3)[y] + np.random.default_rng(0).normal(size=(ROWS, 3))
    model = tree_pairs().fit(X[:150], y[:150])
    report = bk.audit(model, np.vstack([X[150:], np.tile([9, 0, 0], (150, 1))]), np.r_[y[150:], [1] * 150])
    assert report.notes and report.schemes["max_win"].error_upper > 0.5


def test_copied_training_rows_neither_cost_the_limit_nor_tighten_margin_bounds():
    y = np.arange(60) % 3
    X = 30 * np.eye(3)[y] + np.random.default_rng(0).normal(size=(60, 3))
    model = SVC(kernel="linear").fit(X[:30], y[:30])
    once, tenfold = (
        bk.audit(model, X[30:], y[30:], train=(np.tile(X[:30], (n, 1)), np.tile(y[:30], n))) for n in (1, 10)
    )
    assert tenfold.margins == once.margins and tenfold.ceiling_upper == once.ceiling_upper is not None


@pytest.mark.filterwarnings("error")
def test_held_out_rows_that_merely_look_like_training_rows_keep_their_limit():
    X, y = random_labels()
    few, centred = X[np.random.default_rng(1).integers(8, size=ROWS)], StandardScaler().fit_transform
    frame = pd.DataFrame(X, columns=list("abcd"))
    for model, train, test in [
        (SVC(), few[:150], few[150:]),
        (make_pipeline(StandardScaler(), SVC()), centred(X[:150]), centred(X[150:])),
        (multiclass.OneVsOneClassifier(make_pipeline(StandardScaler(), SVC())), frame[:150], frame[150:]),
        (bk.PairwiseClassifier(make_pipeline(StandardScaler(), SVC())), frame[:150], frame[150:]),
    ]:
        report = bk.audit(model.fit(train, y[:150]), test, y[150:])
        assert (report.why_no_limits, report.notes) == (None, [])


ROUNDINGS = {
    "five decimals": lambda X: X.round(5),
    "three decimals": lambda X: X.round(3),
    "two decimals": lambda X: X.round(2),
    "%g": lambda X: np.char.mod("%g", X).astype(float),
    "%.4g": lambda X: np.char.mod("%.4g", X).astype(float),
    "float16": lambda X: X.astype(np.float16),
    "sparse": lambda X: sparse.csr_array(X.round(4)),
}


@pytest.mark.parametrize("rounding", ROUNDINGS)
@pytest.mark.parametrize("features", [2, 5, 40])
def test_rounded_training_rows_are_training_rows(features, rounding):
    X, y = random_labels(lambda rng, rows: rng.normal(size=(rows, features)), 600)
    model, rounded, train = tree_pairs().fit(X[:300], y[:300]), ROUNDINGS[rounding](X), (X[:300], y[:300])
    assert_no_limit(bk.audit(model, rounded[:300], y[:300], train=train), "are training rows")
    assert_no_limit(bk.audit(model, rounded[250:], y[250:], train=train), "are training rows")
    assert_no_limit(bk.audit(model, *train, train=(rounded[:300], y[:300])), "are training rows")
    honest = bk.audit(model, rounded[300:], y[300:], train=train)
    assert (honest.why_no_limits, honest.notes) == (None, [])


@pytest.mark.parametrize(("scale", "decimals"), [(10, 0), (0.01, 3), ([1e6, 1, 1e-4, 1], 3)])
def test_rounded_training_rows_show_at_any_scale(scale, decimals):
    X, y = random_labels(lambda rng, rows: rng.normal(size=(rows, 4)) * scale)
    report = bk.audit(tree_pairs().fit(X, y), X.round(decimals), y, train=(X, y))
    assert_no_limit(report, "are training rows")


@pytest.mark.parametrize("model", [SVC(), make_pipeline(StandardScaler(), SVC()), bk.PLDClassifier()])
def test_a_model_gives_rounded_rows_away(model):
    X, y = random_labels()
    assert_no_limit(bk.audit(model.fit(X, y), X.round(3), y), "The model holds audited rows")


def test_rounded_copies_in_a_table_are_copies():
    X, y = random_labels()
    X[::7, 0] = np.nan
    report = bk.audit_dataset(np.vstack([X, X.round(6), X.round(3)]), np.tile(y, 3), learner="tree", codes=[])
    assert report.schemes["max_win"].error_upper > TRUE_ERROR and "600 of the 900" in report.notes[1]


@pytest.mark.parametrize("rows", [1200, 3000, 12000])
def test_a_resampled_discrete_table_gets_a_valid_limit(rows):
    X, y = random_labels(lambda rng, rows: rng.integers(2, size=(rows, 12)), 600)
    source = np.random.default_rng(1).integers(600, size=rows)
    X, y = X[source], y[source]
    assert bk.audit_dataset(X, y, learner="tree", codes=[]).schemes["max_win"].error_upper > TRUE_ERROR
    given = bk.audit(tree_pairs().fit(X[::2], y[::2]), X[1::2], y[1::2], train=(X[::2], y[::2]))
    assert_no_limit(given, "are training rows")


def test_a_class_oversampled_on_a_coarse_table_gets_a_valid_limit():
    X, y = random_labels(lambda rng, rows: rng.integers(4, size=(rows, 4)), 600)
    source = COPYING["a class"](np.random.default_rng(1), y)
    report = bk.audit_dataset(X[source], y[source], learner="tree", codes=[])
    assert report.schemes["max_win"].error_upper > TRUE_ERROR and "are copies" in report.notes[0]


def test_repeats_in_doubt_widen_the_limit_only_where_they_matter():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(1000, 12))[rng.integers(1000, size=3000)]
    noise = np.random.default_rng(1).random(4096)[X @ 2 ** np.arange(12)] < 0.15
    y = X[:, 0] ^ noise  # no classifier errs less than 15% on new rows
    report = bk.audit_dataset(X, y, learner="tree", codes=[])
    assert "copies or chance" in report.notes[0]
    assert report.schemes["max_win"].error < 0.1 and report.schemes["max_win"].error_upper > 0.15
    assert bk.audit_dataset(X, y, learner="logistic", codes=[]).notes == []
