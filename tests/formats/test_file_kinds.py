"""Packed files, workbooks, Parquet, arrays and svmlight."""

import bz2
import gzip
import io
import lzma
import zipfile
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest
from sklearn.datasets import dump_svmlight_file

from boundkit import InputError
from boundkit.formats.tables import contents, read_dataset, read_error_matrix

X = np.random.default_rng(0).normal(size=(30, 3)).round(3)
Y = np.arange(30) % 3
FRAME = pd.DataFrame(X, columns=list("abc")).assign(label=Y)
ERRORS = [[0, 0.1, 0.2], [0.1, 0, 0.3], [0.2, 0.3, 0]]


def bytes_of(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)

    return bytes_of(write)


def npy(array):
    return bytes_of(lambda stream: np.save(stream, array))


def npz(**arrays):
    return bytes_of(lambda stream: np.savez_compressed(stream, **arrays))


KINDS = {
    "csv": FRAME.to_csv(index=False).encode(),
    "xlsx": bytes_of(lambda stream: FRAME.to_excel(stream, index=False)),
    "parquet": FRAME.to_parquet(),
    "npy": npy(FRAME.to_numpy()),
    "npz": npz(X=X, y=Y),
    "svm": bytes_of(lambda stream: dump_svmlight_file(X, Y, stream)),
    "libsvm": bytes_of(lambda stream: dump_svmlight_file(X, Y, stream, zero_based=False, comment="ours")),
}
PACKINGS = {
    "": lambda name, data: data,
    ".gz": lambda name, data: gzip.compress(data),
    ".bz2": lambda name, data: bz2.compress(data),
    ".XZ": lambda name, data: lzma.compress(data),
    ".zip": lambda name, data: zipped({f"folder/{name}": data, f"__MACOSX/._{name}": b"\0"}),
}


@pytest.fixture
def save(tmp_path):
    def write(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return write


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("packing", PACKINGS)
def test_every_kind_of_file_gives_the_same_data(save, kind, packing):
    path = save(f"data.{kind}{packing}", PACKINGS[packing](f"data.{kind}", KINDS[kind]))
    data = read_dataset(path, "last" if kind == "npy" else None)
    assert data.y.tolist() == Y.astype(str).tolist() and not data.notes
    np.testing.assert_allclose(data.X, X, rtol=1e-15)


@pytest.mark.parametrize("packing", PACKINGS)
@pytest.mark.parametrize("dtype", ["<f8", ">f8", "<f4"])
def test_a_matrix_of_errors_from_an_array(save, packing, dtype):
    path = save(f"errors.npy{packing}", PACKINGS[packing]("errors.npy", npy(np.array(ERRORS, dtype))))
    assert read_error_matrix(path) == (
        list("012"),
        [[Fraction(str(error)) for error in row] for row in ERRORS],
    )


@pytest.mark.parametrize("kind", ["csv.gz", "csv.bz2", "csv.XZ", "csv.zip", "xlsx", "parquet", "npy", "npz"])
def test_a_damaged_file_is_refused(save, kind):
    whole = KINDS[kind] if kind in KINDS else PACKINGS[kind[3:]]("data.csv", KINDS["csv"])
    for data in (whole[: len(whole) // 2], KINDS["csv"]):
        with pytest.raises(
            InputError, match=f"cannot read data.{kind} as a .{kind.split('.')[-1].lower()} file"
        ):
            read_dataset(save(f"data.{kind}", data), "last")


def test_parquet_keeps_categories_gaps_and_the_index_apart(save):
    frame = FRAME.assign(a=pd.array([None, *range(29)], "Int64"), b=pd.Categorical(["u", "v"] * 15), c=Y > 0)
    data = read_dataset(save("data.parquet", frame.iloc[::-1].set_axis(Y * 7).to_parquet()))
    np.testing.assert_array_equal(data.X[-2:], [[0, 1, 1], [np.nan, 0, 0]])
    assert data.y.tolist() == Y[::-1].astype(str).tolist() and "names of the rows" in data.notes[0]


def test_a_structured_array_has_a_header(save):
    np.testing.assert_array_equal(read_dataset(save("data.npy", npy(FRAME.to_records(index=False)))).X, X)


GAP = np.where(np.arange(30) == 4, np.nan, Y)


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("data.parquet", FRAME.assign(label=GAP).to_parquet(), "row 5, column 'label' has no label"),
        ("data.parquet", FRAME.assign(label=["x", None, "y"] * 10).to_parquet(), "row 2, .* has no label"),
        ("data.parquet", FRAME.assign(a=[[1, 2]] * 30).to_parquet(), "column 'a' holds list"),
        ("data.parquet", FRAME[:0].to_parquet(), "no rows"),
        ("data.npz", npz(X=X, y=GAP), "row 5, column 'y' has no label"),
        ("data.npz", npz(X=X, y=Y[1:]), r"X has 30 rows, but y has shape \(29,\)"),
        ("data.npz", npz(X=X, y=Y.astype(object)), "pickles are never loaded"),
        ("data.npz", npz(X=X * 1j, y=Y), "complex128"),
        (
            "data.npz",
            npz(images=X, labels=Y),
            "expected arrays called X and y, but it holds images and labels",
        ),
        ("data.npy", KINDS["npy"], "--label last"),
        ("data.npy", npy(np.zeros((2, 2, 2))), r"has shape \(2, 2, 2\)"),
        ("data.svm", b"1 1:2\nnan 1:3\n", "row 2, column 'label' has no label"),
        ("data.svm", b"1 1:2\n2 1:inf\n", "row 2 holds inf"),
        ("data.svm", b"1 1:2\n2 999999999:1\n", "the limit is 100,000"),
        ("data.svm", KINDS["csv"], "cannot read data.svm as a .svm file"),
        ("data.scale", KINDS["svm"], "give it the ending .svm"),
        ("data.zip", zipped({"train.csv": KINDS["csv"], "test.csv": KINDS["csv"]}), "train.csv and test.csv"),
        ("data.tar.gz", gzip.compress(b"\0" * 512), "packed as .tar; unpack it first"),
        ("data.pkl", b"\x80\x04N.", "never loaded"),
        ("data.xls", b"\xd0\xcf\x11\xe0", ".xls files are not read"),
        ("data.csv", KINDS["npz"], "give it the ending of its format"),
        ("data.csv.bz2", bz2.compress("é,label\n".encode("latin-1")), "not UTF-8"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_what_is_wrong_with_a_file_is_named(save, name, data, message):
    with pytest.raises(InputError, match=message):
        read_dataset(save(name, data))


@pytest.mark.parametrize("name", ["data.csv.gz", "data.csv.zip"])
def test_the_limit_is_on_the_unpacked_size(save, monkeypatch, name):
    monkeypatch.setattr(contents, "MOST_BYTES", 1_000)
    with pytest.raises(InputError, match="more than 1,000 bytes"):
        read_dataset(save(name, PACKINGS[name[8:]]("data.csv", b"1,a\n" * 1_000)))


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "npy", "npz"])
def test_the_limit_on_cells(save, monkeypatch, kind):
    monkeypatch.setattr(contents, "MOST_CELLS", 80)
    with pytest.raises(InputError, match="the limit for a table is 80"):
        read_dataset(save(f"data.{kind}", KINDS[kind]), "last")


def workbook(rows, change=lambda sheet: None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    change(book.active)
    return bytes_of(book.save)


def with_stored_values(data, value, calculated):
    """The workbook as a program leaves it that stores this for each formula."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].replace(b"<v />", b"<v></v>").replace(b"<v/>", b"<v></v>")
    parts["xl/worksheets/sheet1.xml"] = sheet.replace(b"<v></v>", b"<v>%s</v>" % value)
    if calculated:
        parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace(b'fullCalcOnLoad="1"', b"")
    return zipped(parts)


def test_a_formula_counts_only_once_it_is_calculated(save):
    data = workbook([[None, "a", "b"], ["a", 0, 0.05], ["b", "=C2*0", 0]])
    for uncalculated in (data, with_stored_values(data, b"0", calculated=False)):
        with pytest.raises(InputError, match=r"cell B3 .* is a formula with no stored value"):
            read_error_matrix(save("errors.xlsx", uncalculated))
    calculated = with_stored_values(data, b"0", calculated=True)
    assert read_error_matrix(save("errors.xlsx", calculated))[1] == [[0, Fraction(1, 20)], [0, 0]]


def test_hidden_and_merged_cells_are_read(save):
    def change(sheet):
        sheet.row_dimensions[4].hidden = sheet.column_dimensions["A"].hidden = True
        for cells in ("A1:C1", "B3:B4", "C5:C6"):
            sheet.merge_cells(cells)

    rows = [["Our plants"], ["a", "b", "label"], [1, 7, "x"], [2, None, "x"], [3, 8, "y"], [4, 9, None]]
    data = read_dataset(save("data.xlsx", workbook(rows, change)))
    assert (data.X.tolist(), data.y.tolist()) == ([[1, 7], [2, 7], [3, 8], [4, 9]], list("xxyy"))
