"""`boundkit compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from boundkit.cli import options
from boundkit.cli.output import JsonFlag, print_json, print_text
from boundkit.files import PAGE, check_output
lazy from boundkit.empirical.compare import compare, gaussian_clusters
lazy from boundkit.formats.pages import write_page


def command(
    data: options.DataFile = None,
    label: options.LabelOption = None,
    drop: options.DropOption = None,
    keep: options.KeepOption = None,
    synthetic: Annotated[
        bool, Option("--synthetic", help="Use 6 classes of Gaussian clusters as the data.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="The full study: exhaustive codes, more sizes and shares.")
    ] = False,
    code: Annotated[list[str] | None, Option(metavar="NAME", help="A code to try. Repeatable.")] = None,
    folds: Annotated[int, Option(metavar="N", help="Folds of cross-validation.")] = 5,
    resamples: Annotated[
        int | None, Option(metavar="N", help="Use this many random 80/20 splits instead of folds.")
    ] = None,
    hidden: Annotated[
        list[int] | None, Option(metavar="N", help="A dichotomizer's hidden units. Repeatable.")
    ] = None,
    network_hidden: Annotated[
        list[int] | None, Option(metavar="N", help="A single network's hidden units. Repeatable.")
    ] = None,
    share: Annotated[
        list[float] | None,
        Option("--share", metavar="SHARE", help="A share of the training rows, such as 0.25. Repeatable."),
    ] = None,
    confidence_level: options.ConfidenceOption = 0.95,
    seed: options.SeedOption = 0,
    jobs: options.JobsOption = -1,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Fit on this Dask cluster.")] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="FOLDER", help="Keep the fits here, for later runs too.")
    ] = None,
    html: options.HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare independent dichotomizers with single networks on your data.

    An interrupted run resumes when you give the same command again.
    """
    if synthetic and (data or label or drop or keep):
        raise typer.BadParameter("--synthetic takes no DATA file, and no --label, --drop or --keep")
    check_output(html, PAGE, [data])
    dataset = None if synthetic else options.load_data(data, label, drop, keep)

    X, y = gaussian_clusters(random_state=seed) if dataset is None else (dataset.X, dataset.y)
    report = compare(
        X,
        y,
        codes=code or None,
        folds=folds,
        resamples=resamples,
        hidden=hidden,
        network_hidden=network_hidden,
        training_shares=share or None,
        full=full,
        confidence_level=confidence_level,
        random_state=seed,
        n_jobs=jobs,
        scheduler=scheduler,
        checkpoint=checkpoint,
        name="Gaussian clusters" if dataset is None else dataset.name,
    )
    if report.fits_reused:
        print(
            f"Resumed: {report.fits_reused:,} finished fits reused, {report.fits_made:,} made.",
            file=sys.stderr,
        )
    if html:
        write_page(report, html)
    if as_json:
        print_json(report.to_dict())
    else:
        print_text(str(report))
