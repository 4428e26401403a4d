"""Training on a table: the split, the command, and what it prints."""

import gzip
import os
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import boundkit as bk
from boundkit.empirical.audits import dataset_audit
from boundkit.empirical.audits.dataset_audit import audit_dataset, split
from boundkit.reductions import SCHEME_NAMES

LABELS = ["NA", "had", "hAd", "<b>x</b>", "R&D $5_a$", "[red]"]


def gaussians(centres, rows, seed=0):
    y = np.tile(np.arange(len(centres)), rows)
    return np.asarray(centres)[y] + np.random.default_rng(seed).normal(size=(len(y), len(centres[0]))), y


def table(labels=LABELS, rows=20, ordered=False):
    X, y = gaussians(2.5 * np.eye(len(labels), 3) - 2.5 * np.eye(len(labels), 3, -3), rows)
    order = np.argsort(y, kind="stable") if ordered else range(len(y))
    return "a,b,c,label\n" + "".join(
        f"{X[i, 0]:.3f},{X[i, 1]:.3f},{X[i, 2]:.3f},{labels[y[i]]}\n" for i in order
    )


@pytest.fixture
def data(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(table())
    return path


def test_the_default_audit(cli):
    run = cli("audit", "--json")
    report = run.json
    assert (run.status, report["classes"]) == (0, list("0123456789"))
    assert list(report["schemes"]) == [*SCHEME_NAMES, "ecoc", "ternary_ecoc"]
    assert report["guarantee"]["class_bounds"] == pytest.approx(np.sum(report["pairwise_errors"], axis=1))
    for name, scheme in report["schemes"].items():
        rates = zip(report["classes"], scheme["class_errors"], scheme["class_bounds"], strict=True)
        assert scheme["violations"] == [label for label, error, bound in rates if error > bound]
        assert scheme["error"] < scheme["error_upper"] < 0.2
        assert np.less_equal(scheme["worst_case"]["lower"], scheme["class_bounds"]).all()
        assert name not in SCHEME_NAMES or report["floor"] <= scheme["error"] <= report["ceiling"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", dataset_audit.LEARNERS)
def test_each_learner(cli, data, learner):
    report = cli("audit", data, "--learner", learner, "--code", "one_per_class", "--json").json
    assert report["classes"] == sorted(LABELS) and report["ceiling"] < 0.5
    assert (report["margins"] is not None) == (learner in ("logistic", "perceptron"))
    assert list(report["schemes"])[6:] == ["one_per_class_ecoc"]


@pytest.mark.parametrize("command", ["audit", "compare"])
def test_the_page_never_overwrites_the_data(cli, data, command):
    run = cli(command, data, "--html", data)
    assert (run.status, data.read_text()) == (2, table()) and "would overwrite the data" in run.err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems insist on Unicode names")
def test_a_file_name_in_another_encoding_reaches_the_page(cli, tmp_path):
    path = tmp_path / os.fsdecode(b"d\xe4ta.csv")
    path.write_text(table(LABELS[:2]))
    assert cli("audit", path, "--code", "none", "--html", tmp_path / "page.html").status == 0
    assert "d\ufffdta.csv" in (tmp_path / "page.html").read_text(encoding="utf-8")


def test_what_a_caller_may_pass_for_codes_and_features():
    X, y = gaussians(3 * np.eye(3), 6)
    assert list(audit_dataset(X, y, codes="bch").schemes)[6:] == ["bch_ecoc"]
    assert list(audit_dataset(X, y, codes=None).schemes) == list(SCHEME_NAMES)
    with pytest.raises(bk.InputError, match="unknown code"):
        audit_dataset(X, y, codes=[2 * np.eye(3) - 1])
    with pytest.raises(bk.InputError, match="column 'soil' does not hold numbers"):
        audit_dataset(pd.DataFrame({"size": X[:, 0], "soil": "clay"}), y)


def test_the_seed_decides_everything(cli, data):
    packed = data.with_suffix(".csv.gz")
    packed.write_bytes(gzip.compress(data.read_bytes()))
    first, again, other = (
        cli("audit", path, "--learner", "tree", "--seed", seed, "--json").json
        for path, seed in ((data, 1), (packed, 1), (data, 2))
    )
    assert first["schemes"] == again["schemes"] != other["schemes"]


def test_the_verdict_comes_first_and_labels_stay_text(cli, data):
    out = cli("audit", data).out
    assert out.splitlines()[2].startswith("- Max-Win errs") and "no assumption (Theorem 1)" in out
    assert all(f"\n  {label} " in out for label in LABELS)


def test_odd_labels_are_shown_safely():
    X, y = gaussians([[0], [2], [4]], 30)
    labels = np.array(["<script>", "a\x1b[2J\nb", " pad"])
    report = audit_dataset(X, labels[y], codes=[])
    assert "\x1b" not in str(report) and "' pad'" in str(report)
    assert "<script>" not in report._repr_html_() and "&lt;script&gt;" in report._repr_html_()


def test_many_classes_print_briefly_unless_all_are_asked_for():
    y = np.arange(400) % 40
    report = bk.audit_outputs(np.random.default_rng(0).normal(size=(400, 780)), y)
    assert "the 12 worst of 40" in str(report) and len(str(report).splitlines()) < 90
    assert "\n  39 " in report.to_text(all_classes=True) and "worst of" not in report.to_text(
        all_classes=True
    )


def test_a_page_is_written(cli, data):
    page = data.with_suffix(".html")
    assert cli("audit", data, "--code", "none", "--html", page).status == 0
    assert "&lt;b&gt;x&lt;/b&gt;" in page.read_text()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (table(ordered=True), ["--train-rows", 100], "class '[red]' is missing from the first 100 rows"),
        (table(ordered=True), ["--train-rows", 110], "are missing from the last 10 rows"),
        (table(), ["--train-rows", 120], "1 to 119 can be training rows"),
        (table() + "0,0,0,rare\n", [], "only one row of class 'rare'"),
        (table(), ["--test-size", 30], "between 0 and 1"),
        (table(), ["--confidence-level", 95], "between 0 and 1"),
        (table(), ["--code", "fancy"], "fancy"),
        (table(), ["--decoding", "correcting"], "needs the 'cc' code"),
        (table(), ["--html", "no/such/folder/page.html"], "cannot write"),
    ],
    ids=lambda value: "table" if "\n" in str(value) else None,
)
def test_bad_input_is_refused_before_any_training(cli, data, monkeypatch, text, options, message):
    monkeypatch.delattr(dataset_audit, "PairwiseClassifier")
    data.write_text(text)
    run = cli("audit", data, *options)
    assert (run.status, run.out) == (2, "") and message in run.err


def test_the_split_is_stratified():
    numbers = np.repeat(range(3), [2, 9, 100])
    train, test = split(numbers, ["a", "b", "c"], None, 0.3, seed=0)
    assert np.bincount(numbers[test]).tolist() == [1, 3, 30]
    assert sorted([*train, *test]) == list(range(111))


def test_held_out_rows_play_no_part_in_training_or_scaling():
    X, y = gaussians([[0, 0], [9, 0], [0, 9]], 20)
    moved = np.vstack([X[:30], 1000 * X[30:]])
    given = moved.copy()
    first, second = (audit_dataset(rows, y, train_rows=30, codes=[]) for rows in (X, moved))
    assert first.margins == second.margins and first.margins.separated_pairs == 3
    assert (moved == given).all()


def test_each_pair_is_trained_once():
    fits = []

    class Counted(LogisticRegression):
        def fit(self, X, y):
            fits.append(len(y))
            return super().fit(X, y)

    report = audit_dataset(*gaussians(np.eye(5), 10), learner=Counted(), codes=[])
    assert (fits, len(report.schemes)) == ([14] * 10, 6)


def test_three_gaussians_on_a_line_break_theorem_2():
    X, y = gaussians([[0], [3], [6]], 4000)
    report = audit_dataset(X, y, train_rows=3000, codes=[])
    ddag = report.schemes["ddag"]
    # Each boundary is 1.5 from the middle class.
    assert (ddag.class_errors[1], ddag.class_bounds[1]) == pytest.approx((0.134, 0.067), abs=0.015)
    assert ddag.violations == [1] and ddag.evidence[0].significant
    assert {pair.opponent for pair in ddag.evidence[0].pairs if pair.significant} == {0, 2}
    assert report.verdict[-1].startswith("Independence is broken")


def test_sixteen_gaussians_break_theorems_3_and_4():
    report = audit_dataset(*gaussians(3.6 * np.eye(16), 2000), train_rows=16_000, codes=[])
    for name in ("adag", "randomized_ddag"):
        assert len(report.schemes[name].violations) == 16 and report.schemes[name].significant
    assert report.schemes["max_win"].violations == []
