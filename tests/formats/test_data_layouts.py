"""Headers, positions, the column of classes, missing cells, and rows that must not vanish."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_iris

from boundkit import InputError
from boundkit.formats.tables import features, read_dataset

RNG = np.random.default_rng(0)
FLOATS, INTEGERS = RNG.normal(size=(60, 3)).round(3), RNG.integers(0, 16, size=(60, 4))
WORDS, DIGITS = ["cat", "dog", "fox"] * 20, [0, 1, 2] * 20
IRIS = load_iris()
CARS = [
    [price, doors, boot, "good" if price == "low" and boot == "big" else "bad"]
    for price in ("high", "med", "low")
    for doors in ("2", "3", "4", "5more")
    for boot in ("small", "big")
]
PLANTS = [[cap, smell, cap[0]] for cap in ("bell", "flat") for smell in ("anise", "foul", "musty")] * 3


@pytest.fixture
def read(tmp_path):
    def from_text(text, label=None, **options):
        text = text if isinstance(text, str) else text.to_csv(index=False)
        (tmp_path / "table.data").write_text(text, encoding="utf-8")
        return read_dataset(tmp_path / "table.data", label, **options)

    return from_text


def lines(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def class_first(X, y):
    return [[label, *row] for label, row in zip(y, X.tolist(), strict=True)]


def class_last(X, y):
    return [[*row, label] for label, row in zip(y, X.tolist(), strict=True)]


def assert_read(data, X, y):
    assert data.y.tolist() == list(map(str, y))
    np.testing.assert_array_equal(data.X, X)


@pytest.mark.parametrize("X", [FLOATS, INTEGERS])
@pytest.mark.parametrize("y", [WORDS, DIGITS, ["rare", *WORDS[1:]], ["rare", *DIGITS[1:]]])
@pytest.mark.parametrize("separator", ",\t ")
def test_a_table_without_a_header_is_read_by_position(read, X, y, separator):
    for label in (1, "1", "first", -1 - X.shape[1]):
        assert_read(read(lines(class_first(X, y), separator), label), X, y)
    for label in (-1, "-1", "last", np.int64(X.shape[1] + 1)):
        assert_read(read(lines(class_last(X, y), separator), label), X, y)
    with pytest.raises(InputError, match=r"line 1 holds data.*--label first, --label last, or a number"):
        read(lines(class_first(X, y), separator))


@pytest.mark.parametrize("rows", [CARS, PLANTS])
def test_a_table_of_categories_keeps_its_first_row_and_knows_its_header(read, rows):
    labels = [row[-1] for row in rows]
    header = [*"pqr"[: len(rows[0]) - 1], "verdict"]
    assert read(lines(rows), "last").y.tolist() == labels
    assert read(lines([header, *rows]), "last").y.tolist() == labels


@pytest.mark.parametrize("first", [[1, 2, 3, 4, "rare"], [0, 1, 2, 3, 4], [7, 3, 9, 1, "target"]])
def test_a_first_row_that_could_be_either_is_refused(read, first):
    with pytest.raises(InputError, match="line 1 could be a header or a row of data"):
        read(lines([first, *class_last(INTEGERS, DIGITS if first[-1] == 4 else WORDS)]), "last")


def test_the_numbers_that_pandas_gives_to_columns_are_names(read):
    frame = pd.DataFrame(class_last(FLOATS, DIGITS))
    assert_read(read(frame, 3), FLOATS, DIGITS)  # the name, not the position
    assert_read(read(frame.to_csv(), "last"), FLOATS, DIGITS)
    wide = np.c_[INTEGERS, INTEGERS]
    assert_read(read(pd.DataFrame(class_last(wide, WORDS)), "last"), wide, WORDS)
    with pytest.raises(InputError, match="line 1 could be a header or a row of data"):
        read(pd.DataFrame(class_last(FLOATS[:, :1], DIGITS)), "last")


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [400, 410, 420, 430], [2021, 2022, 2023, 2024]])
def test_numbers_that_count_up_are_a_header_under_a_position_too(read, names):
    X = FLOATS[:, [0, 1, 2, 0]]
    assert_read(read(lines([["2024"], [*names, "kind"], *class_last(X, WORDS)]), "last"), X, WORDS)


def test_a_first_row_that_is_only_unusual_is_never_lost(read):
    with pytest.raises(InputError, match="line 1 could be a header or a row of data"):
        read(lines([[90.5, 70.1, 50.2, "rare"], *class_last(FLOATS, WORDS)]), "last")


@pytest.mark.parametrize("first", [[5.1, 3.5, 1.4], [1, 2, 3], [0, 1, 2], ["?", "?", 1]])
def test_a_class_of_one_row_under_the_header_stays_a_row(read, first):
    text = lines([["a", "b", "c", "kind"], [*first, "rare"], *class_last(FLOATS, WORDS)])
    for label in (None, "last"):
        if "?" in first:
            with pytest.raises(InputError, match="line 2, column 'kind' is 'rare', a class of one row"):
                read(text, label)
        else:
            assert_read(read(text, label), [first, *FLOATS], ["rare", *WORDS])


def test_remarks_may_stand_around_a_table_without_a_header(read):
    text = f"Pets of 2024\n# by weight\n\n{lines(class_last(FLOATS, WORDS))}\nSource: our survey, 2024\n"
    assert_read(read(text, "last"), FLOATS, WORDS)


def test_a_note_that_fits_the_table_is_no_class(read):
    with pytest.raises(InputError, match=r"line 61 could be a note or a row of data"):
        read(lines(class_first(FLOATS[:, :1], WORDS)) + "Source: our survey, 2024", 1)


def test_columns_are_dropped_and_kept_by_position(read):
    text = lines([[number, *row] for number, row in enumerate(class_last(FLOATS, sorted(WORDS)), 101)])
    assert_read(read(text, -1, drop=["first", 3]), FLOATS[:, [0, 2]], sorted(WORDS))
    assert read(text, -1, keep=[1]).X.shape == (60, 4)
    for position in (0, 6, -6):
        with pytest.raises(InputError, match=f"no column {position}, since columns are counted from 1"):
            read(text, position)
    with pytest.raises(InputError, match="no header, so no column is called 'kind'"):
        read(text, "kind")


def test_columns_with_one_name_are_all_read(read):
    text = lines([["a", "a", "a", "label"], *class_last(FLOATS, WORDS)])
    assert_read(read(text), FLOATS, WORDS)
    with pytest.raises(InputError, match="3 columns are called 'a'"):
        read(text, drop=["a"])


@pytest.mark.parametrize("separator", ", \t;")
@pytest.mark.parametrize("title", ["", "Made in 2024\n"])
def test_the_header_of_savetxt(tmp_path, separator, title):
    header = title + separator.join(["a", "b", "c", "label"])
    np.savetxt(
        tmp_path / "data.txt", class_last(FLOATS, DIGITS), delimiter=separator, header=header, footer="end"
    )
    assert_read(read_dataset(tmp_path / "data.txt"), FLOATS, DIGITS)
    assert_read(read_dataset(tmp_path / "data.txt", drop=["a"]), FLOATS[:, 1:], DIGITS)


def named(X, **columns):
    return pd.DataFrame(X).add_prefix("x").assign(**columns)


def test_the_last_column_is_the_class_where_that_is_plain(read):
    species = IRIS.target_names[IRIS.target]
    assert_read(read(named(IRIS.data, species=species)), IRIS.data, species)
    assert_read(read(named(FLOATS, cultivar=DIGITS)), FLOATS, DIGITS)
    assert_read(read(named(INTEGERS, lettr=WORDS)), INTEGERS, WORDS)
    assert_read(read(named(FLOATS, x3=DIGITS)), FLOATS, DIGITS)


PATIENTS = pd.DataFrame({"sex": ["f", "m"] * 30, "visits": INTEGERS[:, 0], "weight": FLOATS[:, 0]})


@pytest.mark.parametrize(
    "frame",
    [
        *(named(INTEGERS, **{name: DIGITS}) for name in ("y", "digit", "cultivar")),
        *(PATIENTS.assign(**{name: DIGITS}) for name in ("y", "quality", "Outcome", "risk_class")),
        PATIENTS.assign(outcome=WORDS),
        PATIENTS[["visits", "sex"]].assign(animal=WORDS),
        PATIENTS[["weight", "sex", "visits"]].assign(survived=[0, 0, 1] * 20),
        named(FLOATS, site=np.arange(60) % 30),
    ],
)
def test_features_with_few_values_are_no_reason_to_ask(read, frame):
    assert read(frame).y.tolist() == frame.iloc[:, -1].astype(str).tolist()


@pytest.mark.parametrize(
    ("frame", "candidates"),
    [
        (named(INTEGERS, lettr=WORDS).iloc[:, [4, 0, 1, 2, 3]], "'lettr', .*'x3'"),
        (named(INTEGERS, digit=DIGITS).iloc[:, [4, 0, 1, 2, 3]], "'digit' or 'x3'"),
        (named(INTEGERS, cultivar=DIGITS).iloc[:, [0, 4, 1, 2, 3]], "'cultivar', .*'x3'"),
        (named(INTEGERS, x4=DIGITS), "'x0', .*'x4'"),
        (named(FLOATS, species=WORDS, sex=["f", "m"] * 30), "'species' or 'sex'"),
        (named(FLOATS, outcome=DIGITS, smokes=[0, 1] * 30), "'outcome' or 'smokes'"),
        (named(FLOATS, animal=WORDS, legs=DIGITS), "'animal' or 'legs'"),
        (
            named(FLOATS, crop=DIGITS, part=["train", "test"] * 30).iloc[:, [3, 0, 1, 2, 4]],
            "'crop' or 'part'",
        ),
        (named(FLOATS, species=WORDS).iloc[:, ::-1], "'species' or 'x0'"),
        (
            pd.DataFrame({"id": range(60), "poisonous": ["e", "p"] * 30, "habitat": WORDS}),
            "'poisonous' or 'habitat'",
        ),
        (pd.DataFrame({"cultivar": DIGITS, "x": INTEGERS[:, 0], "y": INTEGERS[:, 1]}), "'cultivar' or 'y'"),
        (pd.DataFrame({"y": DIGITS, "colour": WORDS}), "'y' or 'colour'"),
        (named(FLOATS), "a continuous target"),
    ],
)
def test_a_doubtful_column_of_classes_is_asked_for(read, frame, candidates):
    with pytest.raises(InputError, match=f"{candidates}.*--label"):
        read(frame)


@pytest.mark.parametrize(
    ("gap", "y"),
    [
        *((gap, WORDS) for gap in ("", " ", "?", "NaN", "nan", "#N/A", "#DIV/0!", "<NA>", "NULL")),
        ("NA", DIGITS),
    ],
)
def test_a_missing_label_is_refused(read, gap, y):
    with pytest.raises(InputError, match="line 5, column 'label' has no label"):
        read(named(FLOATS, label=[*y[:3], gap, *y[4:]]))


@pytest.mark.parametrize("gap", ["", " ", "?", "NA", "NaN", "#DIV/0!"])
def test_a_missing_number_is_nan_with_a_note(read, gap):
    frame, X = named(FLOATS, label=WORDS).astype(object), FLOATS.copy()
    frame.iloc[[0, 59], 2], X[[0, 59], 2] = gap, np.nan
    data = read(frame)
    assert_read(data, X, WORDS)
    assert data.notes == ("2 missing values are filled in from the training rows: in column 'x2'",)
    assert_read(read(frame.to_csv(index=False, header=False), "last"), X, WORDS)


def test_missing_categories_are_one_category(read):
    data = read(named(FLOATS[:, :1], soil=["clay", "?", "sand", "#N/A"] * 15, unused="", label=WORDS))
    assert data.X[:4, 1:].tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1], [1, 0, 0]]
    assert data.notes[0] == "column 'unused' has no values and was left out"
    assert data.notes[2] == "30 missing values are read as one more category: in column 'soil'"


@pytest.mark.parametrize("name", ["#", "#1", "# x", "Note: x", "a b", '5"', "class"])
@pytest.mark.parametrize("header", [[], [["kind", "a", "b", "c"]]])
def test_a_class_is_never_taken_for_a_comment(read, name, header):
    y = [name, "dog", name] * 20
    assert_read(read(lines([*header, *class_first(FLOATS, y)], "\t"), 1), FLOATS, y)


def test_a_class_that_is_a_quote(read):
    y = ["cat", '"', "fox"] * 20
    frame = named(FLOATS, label=y)
    assert_read(read(frame.to_csv(index=False, sep="\t")), FLOATS, y)
    for rows in (class_first(FLOATS, y), class_last(FLOATS, y)):
        with pytest.raises(InputError, match=r"line 2 has a quote.*takes in the rows down to line 5"):
            read(lines(rows, "\t"), 1)


def test_a_quoted_cell_may_have_several_lines(read):
    frame = named(FLOATS, remark=["one,\ntwo", "three"] * 30, label=WORDS)
    assert_read(read(frame, drop=["remark"]), FLOATS, WORDS)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("red fox,1,2", "has 3 cells"),
        ("red fox,1,2,3,4", "has 5 cells"),
        ("red fox", "has 1 cell"),
        ("#1", "has 1 cell"),
        ("#1,2,3", "has 3 cells"),
        ("dog 1.5 2.5 3.5", "has 1 cell"),
        ("dog;1.5;2.5;3.5", "has 1 cell"),
        ("Count,60,,", "(a class of one row|could be a header)"),
    ],
)
@pytest.mark.parametrize("place", [0, 60])
def test_a_row_that_does_not_fit_is_refused(read, row, message, place):
    rows = lines(class_first(FLOATS, ["red fox", "dog", "#1"] * 20)).splitlines()
    rows.insert(place, row)
    with pytest.raises(InputError, match=f"line {place + 1}.*{message}"):
        read("\n".join(rows), 1)


def test_two_tables_in_one_file_are_refused(read):
    with pytest.raises(InputError, match="line 20 repeats the header in line 1"):
        read(lines([["cap", "smell", "class"], *PLANTS] * 2))


def test_many_categories_take_little_memory(read, monkeypatch):
    a, b = RNG.permutation(45_000) % 900, RNG.permutation(45_000) % 900
    text = "a,b,label\n" + "".join(f"a{i:03},b{j:03},{'xy'[i % 2]}\n" for i, j in zip(a, b, strict=True))
    tracemalloc.start()
    X = read(text).X
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert sparse.issparse(X) and X.shape == (45_000, 1_800) and peak < 45_000 * 1_800 / 2
    assert X.indices.tolist() == np.c_[a, 900 + b].ravel().tolist() and (X.data == 1).all()
    monkeypatch.setattr(features, "MOST_FEATURES", 1_000)
    with pytest.raises(InputError, match=r"1,800 features.*the limit is 1,000"):
        read(text)
