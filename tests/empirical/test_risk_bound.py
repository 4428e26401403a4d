"""The limit from predictions alone, in every form that they come in."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse, stats

import boundkit as bk

NAMES = np.array(["fox", "cat", "dog"])  # not in sorted order
TRUTH = np.random.default_rng(0).integers(3, size=90)
SCORES = (
    np.round(np.random.default_rng(1).normal(size=(90, 3)) * 8 + 12 * np.eye(3)[TRUTH]) + np.arange(3) / 4
)
CHOSEN = SCORES.argmax(axis=1)


class Tensor:
    """Like PyTorch's: numpy cannot have it while it is in a graph, or on a device."""

    def __init__(self, values, held=("graph", "device")):
        self.values, self.held = values, set(held)

    def detach(self):
        return Tensor(self.values, self.held - {"graph"})

    def cpu(self):
        return Tensor(self.values, self.held - {"device"})

    def __array__(self, dtype=None, copy=None):
        if self.held:
            raise RuntimeError(self.held)
        return np.asarray(self.values, dtype)


@pytest.mark.parametrize(("mistakes", "rows"), [(0, 1), (0, 500), (52, 1797), (9, 10), (10, 10)])
@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
def test_the_limit_is_the_exact_one_at_the_full_confidence(mistakes, rows, level):
    risk = bk.risk_bound([0] * rows, [1] * mistakes + [0] * (rows - mistakes), confidence_level=level)
    exact = stats.binomtest(mistakes, rows, alternative="less").proportion_ci(level).high
    assert risk.error == mistakes / rows and risk.upper == pytest.approx(exact, rel=1e-8)
    assert (
        risk.upper >= bk.bounds.binomial_test_set.enclose(c=mistakes, m=rows, delta=round(1 - level, 9)).upper
    )


def test_each_statement_holds_at_its_confidence():
    """At a low confidence, so that class limits with no correction would fail on most runs."""
    rng, shares, errors = np.random.default_rng(0), [0.4, 0.3, 0.2, 0.099, 0.001], np.linspace(0.2, 0.6, 5)
    misses = np.zeros(2)
    for _ in range(300):
        y = rng.choice(5, size=300, p=shares)
        risk = bk.risk_bound(y, (y + (rng.random(300) < errors[y])) % 5, 0.7, classes=range(5))
        misses += [risk.upper < errors @ shares, (risk.class_errors_upper < errors).any()]
    assert all(stats.binomtest(int(n), 300, 0.3, "greater").pvalue > 0.001 and n > 30 for n in misses)


FORMS = {
    "lists": (TRUTH.tolist(), CHOSEN.tolist(), None),
    "floats": (TRUTH, CHOSEN.astype("float32"), None),
    "columns": (TRUTH[:, None], pd.DataFrame(CHOSEN), None),
    "texts": (pd.Series(NAMES[TRUTH], dtype="category"), pl.Series(NAMES[CHOSEN]), None),
    "bytes": (NAMES[TRUTH].astype(bytes), NAMES[CHOSEN].tolist(), None),
    "scores": (TRUTH, SCORES, None),
    "nested": (TRUTH, SCORES.tolist(), None),
    "half floats": (TRUTH, SCORES.astype("float16"), None),
    "nullable": (pd.Series(TRUTH, dtype="Int64"), pd.DataFrame(SCORES).astype("Float64"), None),
    "cells of scores": (TRUTH, pd.Series(list(SCORES)), None),
    "classes": (NAMES[TRUTH], SCORES, NAMES),
    "named": (NAMES[TRUTH], pd.DataFrame(SCORES, columns=NAMES), None),
    "named in another order": (NAMES[TRUTH], pd.DataFrame(SCORES, columns=NAMES), sorted(NAMES)),
    "prefixed": (TRUTH, pd.DataFrame(SCORES).add_prefix("p_").iloc[:, ::-1], None),
    "polars": (pl.Series(NAMES[TRUTH]), pl.DataFrame(SCORES), NAMES),
    "polars, named": (NAMES[TRUTH], pl.DataFrame(SCORES, schema=NAMES.tolist()), None),
    "one-hot, a series of names": (pl.DataFrame(np.eye(3)[TRUTH]), SCORES, NAMES),
    "tensors": (Tensor(TRUTH), Tensor(SCORES), None),
    "lists of tensors": (list(map(Tensor, TRUTH)), list(map(Tensor, SCORES)), None),
    "one-hot": (np.eye(3)[TRUTH], SCORES, None),
    "one-hot, classes": (np.eye(3)[TRUTH], SCORES, NAMES),
    "one-hot, labels": (np.eye(3)[TRUTH], CHOSEN, None),
    "one-hot, sparse": (sparse.csr_array(np.eye(3)[TRUTH]), np.eye(3, dtype=bool)[CHOSEN], None),
    "dummies": (pd.get_dummies(NAMES[TRUTH]), pd.DataFrame(SCORES, columns=NAMES), None),
    "dummies, plain scores": (pd.get_dummies(NAMES[TRUTH])[NAMES], SCORES, NAMES),
    "logarithms": (TRUTH, np.where(np.eye(3)[CHOSEN], 0, -np.inf), None),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_one_result(form):
    y_true, y_pred, classes = FORMS[form]
    risk, plain = bk.risk_bound(y_true, y_pred, classes=classes), bk.risk_bound(TRUTH, CHOSEN)
    assert (risk.mistakes, risk.upper, risk.notes) == (np.sum(TRUTH != CHOSEN), plain.upper, [])
    places = [risk.classes.index(NAMES[i] if "cat" in risk.classes else i) for i in range(3)]
    assert [risk.class_errors_upper[place] for place in places] == plain.class_errors_upper
    assert pickle.loads(pickle.dumps(risk)) == risk and json.dumps(risk.to_dict(), allow_nan=False)


def test_classes_may_be_named_in_a_series():
    names = np.array(["class_0", "class_1", "class_2"])
    for y_true in (names[TRUTH], pd.get_dummies(names[TRUTH])):
        for y_pred in (names[CHOSEN], pd.DataFrame(SCORES, columns=names)):
            risk = bk.risk_bound(y_true, y_pred)
            assert (risk.classes, risk.mistakes) == (names.tolist(), np.sum(TRUTH != CHOSEN))


def test_one_score_chooses_between_two_classes():
    y, margins = np.array([0, 0, 1, 1, 1]), np.array([-2, 0.0, 0.5, 3, -0.25])
    for labels, scores, options in [
        (y, margins, {}),
        (2 * y - 1, margins[:, None], {}),
        (y == 1, 1 / (1 + np.exp(-margins)), {"threshold": 0.5}),
        (NAMES[y], 4 * margins, {"classes": ["fox", "cat"], "threshold": 0}),
    ]:
        assert bk.risk_bound(labels, scores, **options).class_mistakes == [0, 1]


def test_an_absent_class_and_an_unseen_label_are_no_obstacle():
    risk = bk.risk_bound(["cat", "dog", "wolf", "wolf"], np.eye(3)[[1, 2, 0, 0]], classes=NAMES)
    assert (risk.classes, risk.error) == (["fox", "cat", "dog", "wolf"], 0.5)
    assert risk.class_errors == [None, 0, 0, 1] and risk.class_errors_upper[::3] == [1, 1]
    assert risk.class_errors_upper[1] == pytest.approx(1 - 0.05 / 3)
    assert "does not know class 'wolf'" in str(risk) and "with held-out rows" in risk.outline().summary[2]
    named = pd.DataFrame(np.eye(3)[[1, 2, 0, 0]], columns=NAMES).add_prefix("p_")
    assert bk.risk_bound(["cat", "dog", "wolf", "wolf"], named) == risk
    assert bk.risk_bound([1.0, 4.0], pd.DataFrame(np.eye(2), columns=[1.0, 2.0])).class_rows == [1, 0, 1]
    frame = risk.to_frame()
    assert frame["class"].tolist() == risk.classes and frame["error"].isna().tolist() == [1, 0, 0, 0]


def test_labels_that_differ_in_case_are_two_classes_and_are_told():
    risk = bk.risk_bound(["Cat", "cat"], ["cat", "cat"])
    assert risk.error == 0.5 and "such as 'Cat' and 'cat'" in risk.notes[0]


def test_the_first_of_equal_scores_wins_and_ties_are_told():
    risk = bk.risk_bound([0, 1, 1], [[1, 1], [1, 1], [0, 1]])
    assert risk.class_mistakes == [0, 1] and "On 2 rows the largest scores tie" in risk.notes[0]


@pytest.mark.parametrize(
    ("y_true", "y_pred", "options", "message"),
    [
        ([], [], {}, "a label or a row of scores"),
        ([0, 1], iter([0, 1]), {}, "of type list_iterator"),
        ([0, 1, 1], [0, 1], {}, "3 rows"),
        (TRUTH, SCORES.T, {}, "rows × classes"),
        ([0, 1], np.ones((2, 2, 2)), {}, r"shape \(2, 2, 2\)"),
        ([0, 1], [[1, 2], [1]], {}, "ragged"),
        ([0, 1], ["0", "1"], {}, "text and the other numbers"),
        ([0, 1], np.eye(2), {"classes": ["1", "0"]}, "text and the other numbers"),
        ([1, 2], np.eye(2), {"classes": ["a", "b"]}, "2 is not the place"),
        (["a", "b"], [0, -1], {"classes": ["a", "b"]}, "-1 is not the place"),
        (["a", "b"], ["a", None], {}, "would bias the limit"),
        ([0, 1], [0, np.nan], {}, "missing labels"),
        (["a", np.nan], ["a", "a"], {}, "missing labels"),
        (pl.Series(["a", None]), ["a", "a"], {}, "missing labels"),
        ([0, 1], np.ma.masked_equal([0, 1], 1), {}, "masked"),
        ([0, 1], [[1, 0], [np.nan, 1]], {}, r"y_pred\[1, 0\] is nan"),
        ([0, 1], [-0.5, np.nan], {}, r"y_pred\[1\] is nan"),
        ([0, 1], [["a", "b"], ["a", "b"]], {}, "real numbers"),
        ([0, 1], [0.2, 0.9], {}, "threshold=0.5"),
        ([0, 1, 2], [-0.2, 0.9, 2.1], {}, "two classes"),
        (["a", "b"], [-0.2, 0.9], {}, "two classes"),
        ([0.2, 0.9], [0, 1], {}, "true labels come first"),
        ([[1, 1], [0, 1]], np.eye(2), {}, "row 0 is not a single 1"),
        (np.eye(3), np.ones((3, 4)), {"classes": range(4)}, "3 one-hot columns"),
        (["cat", "dog", "wolf"], np.eye(3), {}, "classes="),
        ([1, 2, 3], np.eye(3), {}, "classes="),
        ([0, 1], np.eye(2), {"classes": [0, 1, 2]}, "2 columns, but classes has 3"),
        ([0, 1], np.eye(2), {"classes": [1, 1]}, "repeats 1"),
        ([0, 1], np.eye(2), {"classes": {0, 1}}, "must be a list"),
        ([0, 1], np.eye(2), {"threshold": 0.5}, "one score a row"),
        ([0, 1], pd.DataFrame(np.eye(2), columns=["a", "b"]), {}, "not named after"),
        (pd.Series([0, 1], [1, 0]), pd.Series([0, 1]), {}, "different orders"),
        ([0, 1], [0, 1], {"confidence_level": 95}, "between 0 and 1"),
    ],
)
def test_what_has_no_one_reading_is_refused(y_true, y_pred, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.risk_bound(y_true, y_pred, **options)


@pytest.mark.parametrize(
    ("y_true", "y_pred", "classes"),
    [
        (["dog", "cat", "cat"], [0, 1, 0], ["dog", "cat"]),
        ([0.0, 1.0, 1.0], ["dog", "cat", "dog"], ["dog", "cat"]),
        ([0, 1, 1], [[2, 1], [0, 1], [3, 1]], ["dog", "cat"]),
        (pd.get_dummies(pd.DataFrame({"pet": ["dog", "cat", "cat"]})), ["dog", "cat", "dog"], None),
    ],
)
def test_places_and_prefixed_columns_stand_for_their_classes(y_true, y_pred, classes):
    risk = bk.risk_bound(y_true, y_pred, classes=classes)
    assert dict(zip(risk.classes, risk.class_errors, strict=True)) == {"dog": 0, "cat": 0.5}


def test_it_loads_no_heavy_library():
    script = "import sys, boundkit; str(boundkit.risk_bound([0, 1], [0, 0])); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"sympy", "sklearn", "pandas", "z3", "matplotlib"} & set(loaded.split())
