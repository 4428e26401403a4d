import gzip

import numpy as np
import pandas as pd
import pytest

from boundkit.formats.tables import read_dataset

LABELS = ["NA"] * 8 + ["had"] * 8 + ["hAd"] * 8
FRAME = pd.DataFrame(
    {
        "width": np.random.default_rng(0).normal(size=24).round(3),
        "count": [3, 1, 4, 1, 5, 9] * 4,
        "label": LABELS,
    }
)
CLEAN = FRAME.to_csv(index=False)


@pytest.fixture
def read(tmp_path):
    def from_text(text, **options):
        text = text if isinstance(text, str) else text.to_csv(index=False)
        (tmp_path / "data.csv").write_bytes(text.encode())
        return read_dataset(tmp_path / "data.csv", **options)

    return from_text


def assert_clean(dataset):
    assert dataset.y.tolist() == LABELS
    np.testing.assert_allclose(dataset.X, FRAME[["width", "count"]], rtol=1e-15)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        FRAME.to_csv(index=False, sep=";", decimal=","),
        FRAME.to_csv(index=False, decimal=","),
        FRAME.to_csv(index=False, sep="\t"),
        FRAME.to_csv(index=False, quoting=1),
        FRAME.to_csv(),
        FRAME.to_csv(index_label=False),
        FRAME[["label", "width", "count"]].to_csv(index=False).replace("label", "Label"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", ",,\n"),
        "Field data, spring\n\n" + CLEAN.replace("\n", "\n\n,,\n") + "Source: our survey\n",
        "Field data,,\n" + CLEAN,
        "Report,2024\n\n" + CLEAN,
        "Exported:,2024-01-03\nBy:,the lab\nSize,Size,Kind\n" + CLEAN,
        CLEAN + "\nSource: our survey, 2024\n",
        FRAME.set_axis([0, 1, 2] * 8).to_csv(),
        FRAME.assign(count=[f"{100 * n}%" for n in FRAME["count"]]).to_csv(index=False),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    assert_clean(read(text))


def test_compressed_files_and_workbooks(tmp_path):
    (tmp_path / "data.csv.gz").write_bytes(gzip.compress(CLEAN.encode()))
    FRAME.to_excel(tmp_path / "data.xlsx", index=False, startrow=2, startcol=1)
    assert_clean(read_dataset(tmp_path / "data.csv.gz"))
    assert_clean(read_dataset(tmp_path / "data.xlsx"))


def test_remarks_on_another_sheet_are_passed_over(tmp_path):
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame(["Collected in spring"]).to_excel(book, sheet_name="About", index=False)
        FRAME.to_excel(book, sheet_name="Data", index=False)
    assert_clean(read_dataset(tmp_path / "data.xlsx"))


def test_rising_numbers_may_name_the_columns(read):
    assert read("400,410,420,kind\n" + "0.3,0.2,0.1,x\n0.1,0.2,0.5,y\n" * 3).X.shape == (6, 3)
    assert read("age,2019,2020,kind\n" + "3.1,0.2,0.1,x\n4.5,0.2,0.5,y\n" * 3).X.shape == (6, 3)
    with pytest.raises(ValueError, match="line 1 holds data"):
        read("400,410,420,x\n" + "0.3,0.2,0.1,x\n0.1,0.2,0.5,y\n" * 3)


def test_a_slip_in_the_first_row_does_not_make_it_the_header(read):
    with pytest.raises(ValueError, match="line 2, column 'a' is 'l2'"):
        read("a,kind\nl2,x\n" + "".join(f"{n}.5,{'xy'[n % 2]}\n" for n in range(30)))


def test_an_accent_is_one_letter_however_it_is_stored(read):
    assert set(read(FRAME.assign(label=["caf\xe9", "cafe\u0301", "tea"] * 8)).y) == {"caf\xe9", "tea"}


def test_the_first_decimal_comma_may_come_late(read):
    assert read("a;label\n" + "1;x\n2;y\n" * 300 + "2,5;x\n").X[-1] == 2.5
    with pytest.raises(ValueError, match="'2,500' may mark decimals or thousands"):
        read("a,label\n" + "1,x\n2,y\n" * 300 + '"2,500",x\n')


def test_a_dropped_column_never_holds_the_labels(read):
    remarked = FRAME.rename(columns={"label": "kind"}).assign(checked=["yes", "no"] * 12)
    assert_clean(read(remarked, drop=["checked"]))
    with pytest.raises(ValueError, match="cannot both hold the labels and be left out"):
        read(remarked, label="kind", drop=["kind"])


def test_labels_that_look_like_numbers_stay_text(read):
    assert set(read(FRAME.assign(label=["01", "1", "1.0"] * 8)).y) == {"01", "1", "1.0"}


def test_categories_become_indicators(read):
    frame = pd.DataFrame(
        {"colour": ["red", "None", "blue"] * 8, "doors": ["2", "more"] * 12, "label": LABELS}
    )
    assert read(frame).X[:3].tolist() == [[0, 0, 1, 0], [1, 0, 0, 1], [0, 1, 0, 0]]
    assert read(frame).notes == (
        "read as categories, not numbers: column 'colour' (3) and column 'doors' (2)",
    )


def test_thousands_follow_the_files_decimal_mark(read):
    assert read("a;b;label\n1.250;0,5;x\n2.000;1,5;y\n17;2;x\n").X[:, 0].tolist() == [1250, 2000, 17]
    with pytest.raises(ValueError, match="'1,250' may mark decimals or thousands"):
        read('a,label\n"1,250",x\n3,y\n4,x\n')


def test_row_numbers_never_reach_the_learner_unasked(read):
    numbered = FRAME.assign(serial=range(1, 25))
    with pytest.raises(ValueError, match=r"column 'serial' numbers the rows.*leak"):
        read(numbered)
    assert_clean(read(numbered, drop=["serial"]))
    assert read(numbered, keep=["serial"]).X.shape == (24, 3)
    shuffled = read(FRAME.assign(serial=np.random.default_rng(0).permutation(24)))
    assert_clean(shuffled)
    assert "'serial' numbers the rows and was left out" in shuffled.notes[0]


def changed(column, value):
    frame = FRAME.astype(object)
    frame.loc[3, column] = value
    return frame


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FRAME.assign(X=np.arange(24) ** 2), "column 'X' seems to number the rows.*leak"),
        (FRAME.assign(PlantID=-(np.arange(24) ** 2)), "column 'PlantID' numbers the rows.*leak"),
        (changed("count", "l2"), "line 5, column 'count' is 'l2'"),
        (changed("width", "inf"), "line 5, column 'width' is inf"),
        (changed("width", "1,5"), "line 5, column 'width' is '1,5'"),
        (changed("label", ""), "line 5, column 'label' has no label"),
        (changed("label", "had "), "'had', which differs only by surrounding spaces from 'had ' in line 5"),
        (changed("label", " had"), "differs only by surrounding spaces"),
        (CLEAN + "1,2,Total\n", "line 26, column 'label' is 'Total': that is a totals row"),
        (CLEAN + f"{FRAME['width'].sum()},92,all\n", "line 26 sums the rows above"),
        (CLEAN + "1,2,had,4\n", "line 26"),
        (CLEAN + "1,2\n", "line 26 has 2 cells, but the header in line 1 has 3 names"),
        (CLEAN + '1,2,"had\n', "line 26 has a quote that does not enclose one cell"),
        (FRAME.assign(label=FRAME["width"]), "column 'label'.*a continuous target"),
        (FRAME.assign(name=[f"row {n}" for n in range(24)]), "column 'name' has 24 different texts"),
        (CLEAN.partition("\n")[2], "line 1 holds data, not column names"),
        (CLEAN.replace("count", "label"), "could be in 'label' or 'label'"),
        ("a,b,label\n", "a header but no rows"),
        (FRAME[["label"]], "at least one feature"),
    ],
)
def test_what_is_wrong_with_a_table_is_named(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_the_label_column_can_be_named(read):
    assert read(CLEAN, label="Count").y[:2].tolist() == ["3", "1"]
    with pytest.raises(ValueError, match="no column is called 'kind'; the header has 'width'"):
        read(CLEAN, label="kind")
