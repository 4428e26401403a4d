"""Random tables with awkward labels: a reader gives exactly the table that was written, or refuses it."""

import csv
import io
import random
from fractions import Fraction

import numpy as np
import pytest

from boundkit import InputError
from boundkit.formats.tables import CodeTable, read_code, read_column_errors, read_dataset, read_error_matrix

AWKWARD = [
    *(
        '"',
        '""',
        '5"',
        '"a',
        '"a"b',
        "'",
        "#",
        "#1",
        "# x",
        "a,b",
        "a;b",
        "a|b",
        "a\tb",
        "a b",
        "Note: x",
        "\\",
    ),
    *("NA", "None", "-", "x", "0", "1", "01", "1.5", "2", "class", "name", "code", "é", "=1", "V1", "last"),
    *("cat", "dog", "fox", "hen"),
]
SEPARATORS = ",;\t| "


def written(rng, rows, careful):
    """As a CSV library writes the rows, or as a script does that only joins their cells."""
    separator = rng.choice(SEPARATORS)
    if not careful and not any(separator in cell for row in rows for cell in row):
        return "".join(separator.join(row) + "\n" for row in rows)
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(
        text, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n"])
    ).writerows(rows)
    return text.getvalue()


def attempt(reader, path, text, *arguments):
    path.write_bytes(text.encode())
    try:
        return reader(path, *arguments)
    except InputError:
        return None


def random_data(rng):
    classes = rng.sample(AWKWARD, rng.randint(2, 4))
    labels = [rng.choice(classes) for _ in range(rng.randint(8, 40))]
    if rng.random() < 0.3:  # a class of one row, where titles and remarks stand
        labels[rng.choice([0, -1])] = rng.choice(AWKWARD)
    spell = rng.choice([lambda: str(rng.randint(0, 5)), lambda: f"{rng.gauss(0, 3):.2f}"])
    gap, share = rng.choice(["", "?", "NaN"]), rng.choice([0, 0, 0.15])
    width = rng.randint(1, 5)
    return [[gap if rng.random() < share else spell() for _ in range(width)] for _ in labels], labels


def data_round_trip(rng, path):
    """Whether the table was read; it is an error to read it wrongly."""
    cells, labels = random_data(rng)
    place, headed, careful = rng.randint(0, len(cells[0])), rng.random() < 0.5, rng.random() < 0.7
    rows = [[*row[:place], label, *row[place:]] for row, label in zip(cells, labels, strict=True)]
    header = [f"f{n}" if n != place else "kind" for n in range(len(rows[0]))]
    text = written(rng, [header] * headed + rows, careful)
    data = attempt(read_dataset, path, text, "kind" if headed and rng.random() < 0.5 else place + 1)
    if data is not None:
        assert data.y.tolist() == labels, text
        X = np.array([[np.nan if cell in ("", "?") else float(cell) for cell in row] for row in cells])
        np.testing.assert_array_equal(data.X, X[:, ~np.isnan(X).all(axis=0)], err_msg=text)
    return data is not None


def with_names(rng, cells, rows, columns):
    """The cells with names on neither, either or both sides, and whether the rows have them."""
    beside, above = rng.random() < 0.5, rng.random() < 0.5
    body = [[name] * beside + row for name, row in zip(rows, cells, strict=True)]
    return [[rng.choice(["", "class"])] * beside + columns] * above + body, beside, above


def random_names(rng, count):
    first = rng.randint(0, 1)
    return rng.choice([rng.sample(AWKWARD, count), [str(first + n) for n in range(count)]])


def random_rates(rng, rows, columns):
    form = rng.choice(["{:g}", "{:.2f}", "{:.18e}"])
    return [
        [form.format(rng.choice([0, 0, 0.125, 0.25, 0.5, 1])) for _ in range(columns)] for _ in range(rows)
    ]


def matrix_round_trip(rng, path):
    k = rng.randint(2, 5)
    cells, names = random_rates(rng, k, k), random_names(rng, k)
    if rng.random() < 0.5:
        cells = [[cells[min(i, j)][max(i, j)] for j in range(k)] for i in range(k)]
    errors = [[Fraction(cells[i][j]) * (i != j) for j in range(k)] for i in range(k)]
    diagonal = rng.choice(["0", "0.0", "-", "NaN"])
    cells = [[diagonal if i == j else cells[i][j] for j in range(k)] for i in range(k)]
    rows, beside, above = with_names(rng, cells, names, names)
    text = written(rng, rows, careful=True)
    if found := attempt(read_error_matrix, path, text):
        assert found[1] == errors, text
        expected = names if beside or above else list(map(str, range(k)))
        assert found[0] == expected or (names[0].startswith("#") and not beside), text  # as savetxt marks it
    return found is not None


def code_round_trip(rng, path):
    k, width = rng.randint(2, 5), rng.randint(2, 5)
    code = [[rng.choice([-1, 0, 1]) for _ in range(width)] for _ in range(k)]
    code[-1][-1] = -1
    form = rng.choice(["{}", "{:.1f}"])
    classes = [name.replace("class", "kind") for name in random_names(rng, k)]  # class,0,1 is a header
    columns = rng.choice([list("pqrst"), list("01234"), list("12345")])[:width]
    rows, _, _ = with_names(rng, [list(map(form.format, row)) for row in code], classes, columns)
    text = written(rng, rows, careful=True)
    if found := attempt(read_code, path, text):
        assert found.code.tolist() == code, text
    return found is not None


def column_errors_round_trip(rng, path):
    k, width = rng.randint(2, 5), rng.randint(2, 5)
    columns = rng.choice([list("pqrst"), list("01234"), list("12345")])[:width]
    table = CodeTable(random_names(rng, k), columns, np.ones((k, width), dtype=np.int8))
    form = rng.choice(["across", "down", "by class"])
    cells = random_rates(rng, k if form == "by class" else 1, width)
    errors = [list(map(Fraction, row)) for row in cells]
    if form == "down":
        rows, _, _ = with_names(rng, [[cell] for cell in cells[0]], columns, ["error"])
    else:
        rows, _, _ = with_names(rng, cells, table.classes if form == "by class" else ["error"], columns)
    text = written(rng, rows, careful=True)
    if found := attempt(read_column_errors, path, text, table):
        assert found == (errors if form == "by class" else errors[0]), (text, table)
    return found is not None


@pytest.mark.parametrize(
    "round_trip", [data_round_trip, matrix_round_trip, code_round_trip, column_errors_round_trip]
)
def test_exactly_the_table_or_a_refusal(round_trip, tmp_path):
    read = [round_trip(random.Random(seed), tmp_path / "table.txt") for seed in range(1000)]
    assert np.mean(read) > 0.7  # refusing everything is no way to pass
