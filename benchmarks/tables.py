"""The file readers. The peer is pandas on a clean file, with none of the checks."""

import csv
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.harness import Case, Work
from boundkit.formats.tables import read_dataset, read_error_matrix


def _dataset(rows: int, columns: int = 16, quoted: bool = False, gaps: float = 0) -> tuple[Work, Work]:
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, columns)).round(4)
    values[rng.random(values.shape) < gaps] = np.nan
    frame = pd.DataFrame(values).add_prefix("x")
    frame = frame.assign(label=rng.choice(list("abcdefghij"), rows))
    frame.to_csv("data.csv", index=False, quoting=csv.QUOTE_NONNUMERIC if quoted else csv.QUOTE_MINIMAL)
    return partial(read_dataset, "data.csv"), partial(pd.read_csv, "data.csv")


def _categories(rows: int) -> tuple[Work, Work]:
    rng = np.random.default_rng(0)
    frame = "c" + pd.DataFrame(rng.integers(900, size=(rows, 2)), columns=["a", "b"]).astype(str)
    frame.assign(label=rng.choice(list("xyz"), rows)).to_csv("data.csv", index=False)
    return partial(read_dataset, "data.csv"), partial(pd.read_csv, "data.csv")


def _matrix(k: int) -> Work:
    errors = np.random.default_rng(0).random((k, k)).round(4) * (1 - np.eye(k))
    pd.DataFrame(errors).add_prefix("c").add_prefix("c", axis=0).to_csv("errors.csv")
    return partial(read_error_matrix, "errors.csv")


def cases() -> Iterator[Case]:
    for size, rows, k in (("small", 200, 3), ("usual", 20_000, 100), ("10x", 200_000, 1_000)):
        yield Case(f"read_dataset, {rows:,} rows × 16", size, partial(_dataset, rows), "pandas.read_csv")
        name = f"read_dataset, {rows:,} rows × 16, labels in quotes"
        yield Case(name, size, partial(_dataset, rows, quoted=True), "pandas.read_csv")
        yield Case(f"read_error_matrix, {k:,} classes", size, partial(_matrix, k))
    for size, rows in (("usual", 100), ("10x", 1_000)):
        yield Case(
            f"read_dataset, {rows:,} rows × 10,000", size, partial(_dataset, rows, 10_000), "pandas.read_csv"
        )
        name = f"read_dataset, {rows:,} rows × 10,000, 2% empty"
        yield Case(name, size, partial(_dataset, rows, 10_000, gaps=0.02), "pandas.read_csv")
        name = f"read_dataset, {400 * rows:,} rows × 2 of 900 categories"
        yield Case(name, size, partial(_categories, 400 * rows), "pandas.read_csv")
