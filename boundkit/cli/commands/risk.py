"""`boundkit risk`: the exact limit on a classifier's error, from a file of its predictions."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli import options
from boundkit.cli.output import JsonFlag, plain, print_json, print_text
from boundkit.errors import InputError
from boundkit.files import PAGE, check_output
lazy from boundkit.empirical.confidence import risk_of
lazy from boundkit.empirical.risk import risk_bound
lazy from boundkit.formats.pages import write_page
lazy from boundkit.formats.tables.predictions import read_outputs

File = Annotated[
    Path,
    typer.Argument(
        metavar="PREDICTIONS", help="Held-out labels beside predicted labels or scores: a table, or a .npz."
    ),
]
Label = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN", help="The column or array of true labels. Default: y_true, label or such."
    ),
]
Predicted = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The column or array of predictions. Default: y_pred, prediction or such, or else all the other "
        "columns, as the classes' scores.",
    ),
]
Classes = Annotated[
    str | None,
    typer.Option(metavar="A,B,...", help="The class of each column of scores, if its name does not say."),
]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="NUMBER", help="What a single score must pass to stand for the second class."),
]


def command(
    file: File,
    label: Label = None,
    predicted: Predicted = None,
    drop: options.DropOption = None,
    classes: Classes = None,
    threshold: Threshold = None,
    confidence_level: Annotated[float, typer.Option(metavar="LEVEL", help="Of each statement.")] = 0.95,
    all_classes: options.AllClassesFlag = False,
    html: options.HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Give the exact upper limit on any classifier's error, from its predictions on held-out rows."""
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
        cause = str(error).replace("classes=", "--classes ").replace("threshold=", "--threshold ")
        raise InputError(f"{file.name} ({given.origin}): {cause.replace('  ', ' ')}") from error
    print(plain(f"note: {file.name}: {given.origin}"), file=sys.stderr)
    if html:
        write_page(risk, html)
    if as_json:
        print_json(risk.to_dict())
    else:
        print_text(risk.to_text(all_classes=all_classes))
