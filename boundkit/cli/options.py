"""Arguments and options that several commands take."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.output import plain
from boundkit.errors import InputError
lazy from boundkit.formats.tables import Dataset, load_default_dataset, read_dataset


def _not_zero(jobs: int) -> int:
    if jobs == 0:
        raise InputError("--jobs cannot be 0; -1 uses every core")
    return jobs


DataFile = Annotated[
    Path | None,
    typer.Argument(
        metavar="DATA",
        help="A table: .csv or other text, .xlsx, .parquet, .npy, .npz or .svm, packed or not. "
        "Default: digits.",
    ),
]
LabelOption = Annotated[
    str | None,
    typer.Option(
        "--label",
        metavar="COLUMN",
        help="The column of classes, by name or position: 1, 2, ..., first, last. "
        "Default: label, class or target, else the last if no other could be meant.",
    ),
]
DropOption = Annotated[
    list[str] | None,
    typer.Option("--drop", metavar="COLUMN", help="Leave this column out, by name or position. Repeatable."),
]
KeepOption = Annotated[
    list[str] | None,
    typer.Option("--keep", metavar="COLUMN", help="Use this column even if it looks like row numbers."),
]
VectorOption = Annotated[
    list[str] | None,
    typer.Option("--vector", metavar="NAME", help="A vector, or a family of them. Repeat it for more."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME", help="A set that an index runs over. Repeat it for more."),
]
SeedOption = Annotated[
    int, typer.Option("--seed", metavar="N", min=0, max=2**32 - 1, help="Seeds every random choice.")
]
JobsOption = Annotated[
    int, typer.Option(metavar="N", help="Fits to run at a time; -1 is one for each core.", callback=_not_zero)
]
ConfidenceOption = Annotated[
    float, typer.Option(metavar="LEVEL", help="The confidence of each limit and test, between 0 and 1.")
]
AllClassesFlag = Annotated[
    bool, typer.Option("--all-classes", help="Print every class, not only the 12 worst.")
]
HtmlOption = Annotated[
    Path | None,
    typer.Option("--html", metavar="FILE", help="Also write a self-contained page."),
]


def load_data(
    path: Path | None, label: str | None, drop: list[str] | None, keep: list[str] | None
) -> Dataset:
    if path is None:
        if label or drop or keep:
            raise typer.BadParameter(
                "--label, --drop and --keep name columns of a DATA file, but none is given"
            )
        return load_default_dataset()
    dataset = read_dataset(path, label, drop=drop or (), keep=keep or ())
    for note in dataset.notes:
        print(plain(f"note: {dataset.name}: {note}"), file=sys.stderr)
    return dataset
