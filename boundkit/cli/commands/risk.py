"""`boundkit risk`: the exact limit on a classifier's error, from a file of its predictions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import options
from boundkit.cli.output import JsonFlag, plain, print_json, print_text
from boundkit.errors import ArgumentNeeded, InputError, Keyword
from boundkit.files import PAGE, check_output
lazy from boundkit.empirical.limits.confidence import risk_of
lazy from boundkit.empirical.limits.risk import risk_bound
lazy from boundkit.formats.pages import write_page
lazy from boundkit.formats.tables.predictions import read_outputs

File = Annotated[
    Path,
    typer.Argument(
        metavar="PREDICTIONS",
        help="Held-out labels beside predicted labels or scores: .csv or other text, .xlsx, .parquet, "
        ".npy or .npz, packed or not.",
    ),
]
Label = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column of true labels, by name or position, or the array in a .npz. "
        "Default: the one called y_true, label, target, class, actual or the like.",
    ),
]
Predicted = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column or array of predictions. Default: the one called y_pred, prediction or the like; "
        "else scores, logits or probs; else all the other columns, less row numbers and file names, as the "
        "classes' scores. One cell may hold a row's scores, as in [0.1, 0.9].",
    ),
]
Classes = Annotated[
    str | None,
    typer.Option(
        metavar="A,B,...",
        help="The class of each column of scores. Default: the columns' names, or an array called classes, "
        "or else 0, 1, 2 and so on.",
    ),
]
Threshold = Annotated[
    float | None,
    typer.Option(
        metavar="NUMBER",
        help="What a single score must pass to stand for the second of two classes, such as 0.5 for "
        "probabilities. Default: 0, but only for scores of both signs.",
    ),
]


def command(
    file: File,
    label: Label = None,
    predicted: Predicted = None,
    drop: options.DropOption = None,
    classes: Classes = None,
    threshold: Threshold = None,
    confidence_level: options.ConfidenceOption = 0.95,
    all_classes: options.AllClassesFlag = False,
    html: options.HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Give the exact upper limit on any classifier's error, from its predictions on held-out rows.

    It also gives limits for all the classes at once. The rows must be independent draws that played no part
    in training or choosing the model. A note on standard error says which columns or arrays were read.
    """
    check_output(html, PAGE, [file])
    risk_of(confidence_level)
    given = read_outputs(
        file, label, predicted, drop=drop or (), classes=classes.split(",") if classes else ()
    )
    try:
        risk = risk_bound(
            given.y_true, given.y_pred, confidence_level, classes=given.classes, threshold=threshold
        )
    except InputError as error:
        cause = error.worded(Keyword.as_option) if isinstance(error, ArgumentNeeded) else error
        raise InputError(f"{file.name} ({given.origin}): {cause}") from error
    print(plain(f"note: {file.name}: {given.origin}"), file=sys.stderr)
    if html:
        write_page(risk, html)
    if as_json:
        print_json(risk.to_dict())
    else:
        print_text(risk.to_text(all_classes=all_classes))
