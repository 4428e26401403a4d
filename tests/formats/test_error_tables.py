from fractions import Fraction

import openpyxl
import pytest

from boundkit.formats.tables import contents, read_code, read_column_errors, read_error_matrix

CLEAN = ",cat,dog,NA\ncat,0,0.1,0.025\ndog,0.2,0,0.3\nNA,0.05,0.125,0\n"
ERRORS = [[Fraction(cell) for cell in line.split(",")[1:]] for line in CLEAN.splitlines()[1:]]
CODE = "class,p,q,r\ncat,1,1,0\ndog,-1,0,1\nfox,0,-1,-1\n"


@pytest.fixture
def save(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ", "),
        "Errors, by pair, on the test set\n\n" + CLEAN.replace("\n", "\n,,,\n") + "Source: our run\n",
        "Run,1\n" + CLEAN,
        "On 20% of the rows\n" + CLEAN + "\nSource: our run, 2024\n",
        "".join(f"{place or ''},{line}\n" for place, line in enumerate(CLEAN.splitlines())),
        "".join(f"|{line}|\n" for line in CLEAN.replace(",", "|").replace("NA\n", "NA\n---|---\n").split()),
        "".join(f",,{line}\n" for line in CLEAN.splitlines()),
        "true,cat,dog,NA\ncat,-,10%,2.5 %\ndog,20%,,30%\nNA,5%,12.5%,—\n",
        ",NA,Cat,dog\ncat,0.025,0,0.1\ndog,0.3,0.2,0\nNA,0,0.05,0.125\n",
        "cat dog NA\ncat  0  1/10 2.5e-2\ndog .2  0   0.3\nNA 0.05 1/8 0\n",
        ',cat,dog,NA\ncat,0,"0,1","0,025"\ndog,"0,2",0,"0,3"\nNA,"0,05","0,125",0\n',
    ],
)
def test_a_matrix_reads_the_same_however_it_was_saved(save, text):
    assert read_error_matrix(save(text)) == (["cat", "dog", "NA"], ERRORS)


def test_a_workbook_gives_the_decimals_that_were_typed(tmp_path):
    book = openpyxl.Workbook()
    for row in [["A title"], [], [None, 0, 1], [0, None, 0.1], [1, 0.07, "-"]]:
        book.active.append(row)
    book.create_sheet("unused")
    book.save(tmp_path / "errors.xlsx")
    assert read_error_matrix(tmp_path / "errors.xlsx") == (
        ["0", "1"],
        [[0, Fraction(1, 10)], [Fraction(7, 100), 0]],
    )
    book["unused"].append(["more", "errors"])
    book.save(tmp_path / "errors.xlsx")
    with pytest.raises(ValueError, match="several filled sheets"):
        read_error_matrix(tmp_path / "errors.xlsx")


def test_a_workbook_keeps_the_percent_signs_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    for row in [["Errors (%)"], [None, "a", "b"], ["a", None, 0.07], ["b", 0.125]]:
        book.active.append(row)
    book.active["C3"].number_format = book.active["B4"].number_format = "0%"
    book.save(tmp_path / "errors.xlsx")
    assert read_error_matrix(tmp_path / "errors.xlsx")[1] == [[0, Fraction(7, 100)], [Fraction(1, 8), 0]]


@pytest.mark.parametrize("text", [",a,b,c\na,,0.1,0.2\nb,,,0.3\nc\n", ",a,b,c\na,0\nb,0.1,0\nc,0.2,0.3,0\n"])
def test_one_triangle_is_mirrored(save, text):
    tenths = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    assert read_error_matrix(save(text))[1] == [[Fraction(n, 10) for n in row] for row in tenths]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN.replace("0.3", "30"), r"row 'dog' \(line 3\), column 'NA' is '30'.*write 30%"),
        (CLEAN.replace("0.3", "-0.3"), "cannot be negative"),
        (CLEAN.replace("0.3", ""), "row 'dog'.*column 'NA' has no value"),
        (CLEAN.replace("0.3", "NaN"), "row 'dog'.*column 'NA' has no value"),
        (CLEAN.replace("0.3", "1e999999999"), "not a number"),
        (CLEAN.replace("0.3", "1/0"), "not a number"),
        (CLEAN.replace("0.3", "0,3"), "line 3 has 5 cells"),
        (CLEAN.replace("cat,0,", "cat,0.9,"), "not a confusion matrix"),
        (CLEAN + "Total,0.25,0.225,0.325\n", "line 5, 'Total', is a totals row"),
        (CLEAN.replace("NA\n", "NA,Sum\n"), "'Sum', is a totals column"),
        (CLEAN.replace("\ndog", "\nfox"), "'fox', which heads no column"),
        (CLEAN.replace("\ndog", "\ncat"), "lines 2 and 3 both start with"),
        ("Errors (%)\n" + CLEAN, "speaks of percent"),
        (CLEAN.replace(",cat", "% error,cat"), "speaks of percent"),
        (CLEAN + "All values in percent\n", "speaks of percent"),
        ("Errors (%)\n" + CLEAN.replace("0.1,", "10%,"), "is '0.025', but .* speaks of percent"),
        (",a,b,Sum\na,0,0.1,0.1\nb,0.2,0,0.2\nSum,0.2,0.1,\n", "line 4, 'Sum', is a totals row"),
        (",a,b,c,All\na,,.1,.3,.2\nb,.2,,.4,.3\nc,.4,.1,,.25\nAll,.3,.1,.35\n", "line 5, 'All', is a row of"),
        ("\n \n", "is empty"),
        (",,\n,,\n", "is empty"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_what_is_wrong_with_a_matrix_is_named(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_error_matrix(save(text))


@pytest.mark.parametrize("name", ["table.csv.gz", "table.xlsx"])
def test_a_file_that_is_not_what_its_name_says_is_refused(save, name):
    with pytest.raises(ValueError, match="cannot read"):
        read_error_matrix(save(CLEAN, name))


def test_the_size_limit_is_enforced(save, monkeypatch):
    monkeypatch.setattr(contents, "MOST_BYTES", 20)
    with pytest.raises(ValueError, match="more than 20 bytes"):
        read_error_matrix(save(CLEAN))


@pytest.mark.parametrize(
    "text",
    [
        CODE,
        "My code\n" + CODE.replace(",", ";"),
        "cat + + 0\ndog - 0 +\nfox 0 - -\n",
        CODE.replace(",1", ",+1.0"),
    ],
)
def test_a_code_reads_the_same_however_it_was_saved(save, text):
    table = read_code(save(text))
    assert (table.classes, table.code.tolist()) == (
        ["cat", "dog", "fox"],
        [[1, 1, 0], [-1, 0, 1], [0, -1, -1]],
    )


def test_a_code_of_bits_without_names(save):
    table = read_code(save("1,0\n0,1\n1,1\n"))
    assert (table.classes, table.code.tolist()) == (["0", "1", "2"], [[1, -1], [-1, 1], [1, 1]])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CODE.replace("dog,-1", "dog,2"), "line 3, column 'p' is '2'"),
        (CODE.replace("cat,1", "cat,2"), "line 2, column 'p' is '2'"),
        (CODE.replace("dog,-1,", "dog,"), "line 3 has 2 entries"),
        (CODE.replace("cat,1,", "cat,"), "entries"),
        (CODE + "Total,0,0,0\n", "line 5, 'Total', is a totals row"),
    ],
)
def test_what_is_wrong_with_a_code_is_named(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_code(save(text))


@pytest.mark.parametrize(
    "text",
    [
        "0.1,0.2,0.3\n",
        "0.1\n0.2\n0.3\n",
        "error\n0.1\n0.2\n0.3\n",
        ",p,q,r\nerror,10%,20%,30%\n",
        "r;p;q\n0,3;0,1;0,2\n",
        "Our errors\nclass,1,2,3\nall,0.1,0.2,0.3\nMeasured in spring\n",
        "column,error\nq,0.2\np,0.1\nr,0.3\n",
    ],
)
def test_one_error_for_each_column(save, text):
    errors = read_column_errors(save(text), read_code(save(CODE, "code.csv")))
    assert errors == [Fraction(n, 10) for n in (1, 2, 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("column,error\np,0.1\nq,0.2\nTotal,0.3\n", "line 4, 'Total', is a totals row"),
        ("column,error\nq,0.2\np,0.1\nrr,0.3\n", "line 4 starts with 'rr', which is no column"),
        (",p,q,r\ncat,.1,.2,\nfix,,.5,.6\ndog,.3,,.4\n", "line 3 starts with 'fix', which is no class"),
        ("q,p,rr\n0.2,0.1,0.3\n", "line 1 names some of the code's columns in another order"),
        ("0.1,0.2,0.3\nIn percent\n", "speaks of percent"),
    ],
)
def test_what_is_wrong_with_column_errors_is_named(save, text, message):
    with pytest.raises(ValueError, match=message):
        read_column_errors(save(text), read_code(save(CODE, "code.csv")))


def test_errors_for_each_class_and_column_are_matched_by_name(save):
    table = read_code(save(CODE, "code.csv"))
    errors = read_column_errors(save(",q,p,r\nfox,0.5,,0.6\ncat,0.2,0.1,-\ndog,,0.3,0.4\n"), table)
    assert errors == [[Fraction(n, 10) for n in row] for row in [[1, 2, 0], [3, 0, 4], [0, 5, 6]]]
    with pytest.raises(ValueError, match="line 3 for column 'p' has no value"):
        read_column_errors(save(",q,p,r\nfox,0.5,,0.6\ncat,0.2,,-\ndog,,0.3,0.4\n"), table)
    with pytest.raises(ValueError, match="expected 3 errors"):
        read_column_errors(save("0.1,0.2\n"), table)
