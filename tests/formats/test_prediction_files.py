"""`boundkit risk` on the files that people save their predictions in."""

import numpy as np
import pandas as pd
import pytest

import boundkit as bk

NAMES = np.array(["fox", "cat", "dog"])
TRUTH = np.arange(60) % 3
SCORES = (np.random.default_rng(0).normal(size=(60, 3)) + np.eye(3)[TRUTH]).round(3)
CHOSEN = SCORES.argmax(axis=1)
EXPECTED = bk.risk_bound(TRUTH, CHOSEN)
NAMED = pd.DataFrame(SCORES, columns=NAMES)

TABLES = {
    "labels": (pd.DataFrame({"y_true": NAMES[TRUTH], "y_pred": NAMES[CHOSEN]}), []),
    "floats beside integers": (pd.DataFrame({"Prediction": CHOSEN * 1.0, "Label": TRUTH}), []),
    "other columns": (pd.DataFrame({"size": SCORES[:, 0], "actual": TRUTH, "predicted": CHOSEN}), []),
    "chosen": (pd.DataFrame({"a": TRUTH, "b": CHOSEN, "c": TRUTH}), ["--label", "a", "--predicted", "b"]),
    "scores": (NAMED.assign(species=NAMES[TRUTH]), ["--label", "species"]),
    "prefixed": (NAMED.add_prefix("p_").assign(id=range(60), target=NAMES[TRUTH]), []),
    "file names": (NAMED.assign(path=[f"{i}.png" for i in range(60)], label=NAMES[TRUTH]), []),
    "classes named like other columns": (
        pd.DataFrame(SCORES + np.arange(60)[:, None] / 7, columns=["no", "id", "hat"]).assign(
            label=np.array(["no", "id", "hat"])[TRUTH]
        ),
        [],
    ),
    "printed lists": (pd.DataFrame({"label": TRUTH, "logits": map(str, SCORES.tolist())}), []),
    "printed arrays": (pd.DataFrame({"label": TRUTH, "logits": map(str, SCORES)}), []),
    "places": (pd.DataFrame({"label": NAMES[TRUTH], "pred": CHOSEN}), ["--classes", "fox,cat,dog"]),
    "numbered": (pd.DataFrame(SCORES).rename(columns=str).assign(y_true=TRUTH), []),
    "in order": (pd.DataFrame(SCORES).add_prefix("s").assign(y=NAMES[TRUTH]), ["--classes", "fox,cat,dog"]),
}
WRITERS = {
    "a.csv": lambda frame, path: frame.to_csv(path, index=False),
    "b.csv.gz": lambda frame, path: frame.to_csv(path, sep=";", decimal=","),
    "c.parquet": pd.DataFrame.to_parquet,
    "d.xlsx": lambda frame, path: frame.to_excel(path, index=False),
}


def assert_expected(run):
    assert run.status == 0, run.err
    assert (run.json["error"], run.json["upper"]) == (EXPECTED.error, EXPECTED.upper)
    assert sorted(run.json["class_errors_upper"]) == sorted(EXPECTED.class_errors_upper)


@pytest.mark.parametrize("file", WRITERS)
@pytest.mark.parametrize("table", TABLES)
def test_tables(cli, tmp_path, table, file):
    frame, options = TABLES[table]
    WRITERS[file](frame, tmp_path / file)
    assert_expected(cli("risk", tmp_path / file, *options, "--json"))


@pytest.mark.parametrize(
    ("arrays", "options"),
    [
        ({"y_true": TRUTH, "y_pred": CHOSEN}, []),
        ({"labels": TRUTH, "logits": SCORES, "ids": np.arange(60)}, []),
        ({"y": NAMES[TRUTH], "scores": SCORES, "classes": NAMES}, []),
        ({"targets": TRUTH, "probs": SCORES, "classes": NAMES}, []),
        ({"y_true": np.eye(3)[TRUTH], "y_score": SCORES}, []),
        ({"arr_0": SCORES, "arr_1": TRUTH}, []),
        ({"a": TRUTH + 1, "b": SCORES}, ["--label", "a", "--classes", "1,2,3"]),
    ],
)
def test_arrays(cli, tmp_path, arrays, options):
    np.savez(tmp_path / "saved.npz", **arrays)
    assert_expected(cli("risk", tmp_path / "saved.npz", *options, "--json"))


def test_scores_in_one_cell_and_a_table_with_no_header(cli, tmp_path):
    pd.DataFrame({"label": TRUTH, "logits": list(SCORES)}).to_parquet(tmp_path / "a.parquet")
    assert_expected(cli("risk", tmp_path / "a.parquet", "--json"))
    np.savetxt(tmp_path / "b.txt", np.column_stack([TRUTH, SCORES]))
    assert_expected(cli("risk", tmp_path / "b.txt", "--label", "first", "--json"))


def test_one_score_a_page_and_its_output_check(cli, tmp_path):
    (file := tmp_path / "a.csv").write_text("label,score\nham,0.2\nspam,0.7\nspam,0.4\nham,0.1\n")
    options = ["--classes", "ham,spam", "--threshold", "0.5", "--html"]
    run = cli("risk", file, *options, tmp_path / "a.html")
    assert "errs 25.0% (1 of 4 rows)" in run.out and "at most 75.2%" in (tmp_path / "a.html").read_text()
    assert "labels from column 'label'" in run.err
    assert cli("risk", file, *options, file).status == 2 and file.read_text().startswith("label")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,1\n2,1\n", "with --label"),
        ("label,pred,prediction\n1,1,1\n2,1,2\n", "with --predicted"),
        ("label,pred\n1,1\n2,\n", "line 3, column 'pred' has no label"),
        ("label,pred\ncat,0\ndog,1\n", "text and the other numbers"),
        ("label,score\n0,0.2\n1,0.7\n", "--threshold 0.5"),
        ("label,score\nham,-0.2\nspam,0.7\n", "as --classes low,high."),
        ("label,0,1\nclasses=a  b,1,0\nc,0,1\n", "'classes=a  b'"),
        ("label,cat,dog\ncat,1,0\ndog,NaN,1\n", "line 3, column 'cat' has no score"),
        ("label,width,height\ncat,1,0\ndog,2,1\n", "not named after"),
        ("label,pred\na,a\nb,b\nTotal,2\n", "totals row"),
    ],
)
def test_a_table_with_no_one_reading_is_refused(cli, tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    run = cli("risk", tmp_path / "a.csv")
    assert (run.status, run.out) == (2, "") and message in run.err


@pytest.mark.parametrize(
    ("name", "message"), [("X", "with --predicted"), ("features", "with --predicted"), ("ids", "no array of")]
)
def test_features_and_row_names_are_not_taken_for_predictions(cli, tmp_path, name, message):
    np.savez(tmp_path / "data.npz", y=TRUTH, **{name: SCORES})
    assert message in cli("risk", tmp_path / "data.npz").err
