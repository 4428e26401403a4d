"""Matrices, codes and column errors as numpy, pandas and R write them, and cells with no value."""

import csv
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from boundkit import InputError
from boundkit.formats.tables import CodeTable, read_code, read_column_errors, read_error_matrix

MATRICES = [
    [[0, 0.1, 0.2], [0.1, 0, 0.3], [0.2, 0.3, 0]],
    [[0, 0.1], [0.2, 0]],
    [[0, 0, 0], [0, 0, 0], [0, 0, 0]],
    [[0, 0, 0.5, 0.25], [0, 0, 0.1, 0], [1, 0.2, 0, 0], [0.25, 0.5, 0.1, 0]],
]
CODES = [[[1, 1, 0], [-1, 0, 1], [0, -1, -1]], [[0, 1, 1, -1], [1, -1, 0, 1], [-1, -1, 1, 1]]]
TABLE = CodeTable(["cat", "dog", "fox"], ["1", "2", "3", "4"], np.ones((3, 4), dtype=np.int8))


def savetxt(**options):
    return lambda path, array: np.savetxt(path, array, **options)


def savetxt_with_header(separator):
    def write(path, array):
        np.savetxt(path, array, delimiter=separator, header=separator.join("pqrs"[: array.shape[1]]))

    return write


def to_csv(**options):
    return lambda path, array: pd.DataFrame(array).to_csv(path, **options)


def write_csv(path, array):
    """As R does."""
    frame = pd.DataFrame(array).rename(index=lambda i: str(i + 1), columns=lambda j: f"V{j + 1}")
    frame.to_csv(path, quoting=csv.QUOTE_NONNUMERIC)


def named_columns(index):
    return lambda path, array: pd.DataFrame(array).add_prefix("c").to_csv(path, index=index)


WRITERS = [
    *(savetxt(delimiter=separator) for separator in (" ", ",", ";", "\t", ", ")),
    savetxt(fmt="%g", delimiter=","),
    savetxt(fmt="%8.3f", header="Our run", footer="the end"),
    *map(savetxt_with_header, " ,"),
    *(to_csv(index=index, header=header) for index in (True, False) for header in (True, False)),
    *map(named_columns, (True, False)),
    write_csv,
]


@pytest.fixture
def save(tmp_path):
    def write(text):
        (tmp_path / "table.csv").write_text(text.replace(" / ", "\n"), encoding="utf-8")
        return tmp_path / "table.csv"

    return write


@pytest.mark.parametrize("write", WRITERS)
def test_no_row_or_column_is_taken_for_names(tmp_path, write):
    path = tmp_path / "table.txt"
    for errors in MATRICES:
        write(path, np.array(errors, dtype=float))
        classes, found = read_error_matrix(path)
        assert (len(classes), np.array(found, dtype=float).tolist()) == (len(errors), errors)
    for code in CODES:
        write(path, np.array(code))
        assert read_code(path).code.tolist() == code
    by_class = np.array(MATRICES[-1][:3])
    write(path, by_class)
    assert np.array(read_column_errors(path, TABLE), dtype=float).tolist() == by_class.tolist()


def test_codes_and_column_errors_from_arrays(tmp_path):
    np.save(tmp_path / "code.npy", [[0, 1], [1, 0]])
    np.save(tmp_path / "errors.npy", [0, 0.1])
    table = read_code(tmp_path / "code.npy")
    assert table.code.tolist() == [[-1, 1], [1, -1]]
    assert read_column_errors(tmp_path / "errors.npy", table) == [0, Fraction(1, 10)]


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("0,0.1 / 0.2,0", ["0", "1"]),
        (",0.1 / 0.2,", ["0", "1"]),
        ("2024 / 0,0.1 / 0.2,0", ["0", "1"]),
        ("# cat dog / 0 0.1 / 0.2 0", ["cat", "dog"]),
        ("cat,0,0.1 / dog,0.2,0", ["cat", "dog"]),
        (",0,1 / cat,0,0.1 / dog,0.2,0", ["cat", "dog"]),
        (",cat,dog / 0,0,0.1 / 1,0.2,0", ["cat", "dog"]),
        (",0,1 / 0,0,0.1 / 1,0.2,0", ["0", "1"]),
        (",0,1 / 1,0.1,0 / 0,0,0.2", ["1", "0"]),
        (",-1,1 / -1,0,0.1 / 1,0.2,0", ["-1", "1"]),
        (",7,3 / 3,0.1,0 / 7,0,0.2", ["3", "7"]),
        ("7 3 / 7 0 0.1 / 3 0.2 0", ["7", "3"]),
        (",1.5,2.5 / 1.5,0,0.1 / 2.5,0.2,0", ["1.5", "2.5"]),
        ("dose,0.1,0.5 / 0.1,0,0.1 / 0.5,0.2,0", ["0.1", "0.5"]),
    ],
)
def test_names_are_taken_from_whichever_side_has_them(save, text, classes):
    assert read_error_matrix(save(text)) == (classes, [[0, Fraction(1, 10)], [Fraction(1, 5), 0]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,0,1 / 0,0,0.1 / 1,0.2,0", "names of 2 classes, or errors among 3"),
        ("0,5,10 / 5,0,1 / 10,1,0", "names of 2 classes, or errors among 3"),
        (",0.1,0.2 / 0.1,0,0.3 / 0.2,0.3,0", "names of 2 classes, or errors among 3"),
        ("O,0.1,0.2 / 0.1,0,0.3 / 0.2,0.3,0", "names of 2 classes, or errors among 3"),
        ("0,0.1,0.2 / 0.1,0,0.3", "expected a square matrix.*2 rows of 3 cells"),
        ("0 / 0,0.1,0.2 / 0.1,0,0.3 / 0.2,0.3,0", "expected a square matrix"),
        ("0,0.1, / 0.1,0, / ,,", "3 rows and columns, but 2 with values"),
        ("0,0.1,0.2 / 0.1,0,O.3 / 0.2,0.3,0", "'O.3', which is not a number"),
        ("# in %,b / 0,0.1 / 0.2,0", "speaks of percent"),
        (",a,b,c / a,0,,0.3 / b,0.05,0, / c,,0.3,0", "row 'a'.*column 'b' has no value"),
        *(
            (
                f",a,b,c / a,0,{gap},{gap} / b,0.1,0,{gap} / c,0.2,0.3,0",
                f"column 'b' has no value, only '{gap}'",
            )
            for gap in ("NaN", "#DIV/0!", "#N/A", "NA")
        ),
        ("0,nan / 0.1,0", "row '0'.*column '1' has no value"),
    ],
)
def test_a_doubtful_matrix_is_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read_error_matrix(save(text))


@pytest.mark.parametrize(
    "text", ["0 / .1,0 / .2,.3,0", "nan,.1,.2 / ,nan,.3 / ,,nan", "0,.1,.2 / -,0,.3 / -,-,0"]
)
def test_a_blank_triangle_without_names_is_mirrored(save, text):
    assert np.array(read_error_matrix(save(text))[1], dtype=float).tolist() == MATRICES[0]


@pytest.mark.parametrize("name", ["code", "Note: x", "# x", "NA", "7"])
def test_no_class_of_a_code_is_taken_for_a_header_or_a_remark(save, name):
    assert read_code(save(f"{name},1,1,0 / dog,-1,0,1 / fox,0,-1,-1")).classes == [name, "dog", "fox"]
    assert read_code(save(f"cat,1,1,0 / dog,-1,0,1 / {name},0,-1,-1")).classes == ["cat", "dog", name]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,1,-1 / 1,-1,1", "could be the names of the classes 0 and 1, or part of the code"),
        ("0,1 / 1,0 / 1,1", "could be a header or a row of values"),
        ("1,2,1 / -1,1,0 / 1,-1,-1", "line 1, column '2' is '2'"),
        ("1,1,1 / nan,1,0 / -1,-1,-1", "line 2, column '1' is 'nan'"),
        (",p,q / cat,NaN,NaN / dog,1,-1 / fox,-1,1", "line 2, column 'p' is 'NaN'"),
        (",p,q / cat,yes,no / dog,1,-1 / fox,-1,1", "line 2, column 'p' is 'yes'"),
        (",p,q / cat,, / dog,1,-1 / fox,-1,1", "line 2 has 0 entries"),
        (",p,q / cat,1,1 / dog,1,-1 / fox,,", "line 4 has 0 entries"),
    ],
)
def test_a_doubtful_code_is_refused(save, text, message):
    with pytest.raises(InputError, match=message):
        read_code(save(text))


@pytest.mark.parametrize(
    "text",
    [
        ",0,1,2,3 / 0,0,.1,.2,.3",
        "0,1,2,3 / 0,.1,.2,.3",
        ",0 / 0,0 / 1,.1 / 2,.2 / 3,.3",
        "# e / 0 / .1 / .2 / .3",
    ],
)
def test_column_errors_beside_the_numbering_of_pandas(save, text):
    assert read_column_errors(save(text), TABLE) == [Fraction(n, 10) for n in range(4)]


@pytest.mark.parametrize(
    "text",
    [
        "0,.1,.2,.3,.4",
        "5%,1%,2%,3%,4%",
        "0 / .1 / .2 / .3 / .4",
        "0,0,0,0 / .1,.2,.3,.4",
        ".1 / NaN / .2 / .3 / .4",
        ".1 / #N/A / .2 / .3 / .4",
        "2,.3 / 0,.1 / 1,.2 / 3,.4",
        "cat,.1,.2,.3,.4",
        "cat,.5,.5,.5,.5 / cat,.1,.1,.1,.1 / dog,.1,.1,.1,.1 / fox,.1,.1,.1,.1",
    ],
)
def test_no_column_error_is_passed_over(save, text):
    with pytest.raises(InputError, match=r"expected 4 errors|'0', which is no column"):
        read_column_errors(save(text), TABLE)
