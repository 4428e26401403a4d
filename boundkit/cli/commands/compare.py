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
        bool,
        Option(
            "--full",
            help="The full study. Its defaults add the exhaustive code for up to 12 classes, --hidden 8 and "
            "32, --network-hidden 32 and 128, and --share 0.125. It measures bias and variance in every "
            "split, and not just the first third.",
        ),
    ] = False,
    code: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="A code to try, named as for audit. Repeatable. Default: one_per_class, cc, bch and, for up "
            "to 7 classes, exhaustive.",
        ),
    ] = None,
    folds: Annotated[int, Option(metavar="N", help="Stratified folds of cross-validation.")] = 5,
    resamples: Annotated[
        int | None, Option(metavar="N", help="Use this many random 80/20 splits instead of folds.")
    ] = None,
    hidden: Annotated[
        list[int] | None,
        Option(metavar="N", help="A dichotomizer's hidden units. Repeatable. Default: 4 and 16."),
    ] = None,
    network_hidden: Annotated[
        list[int] | None,
        Option(metavar="N", help="A single network's hidden units. Repeatable. Default: 16 and 64."),
    ] = None,
    share: Annotated[
        list[float] | None,
        Option(
            "--share",
            metavar="SHARE",
            help="Also train on this share of the training rows. Repeatable. Default: 0.5 and 0.25.",
        ),
    ] = None,
    confidence_level: options.ConfidenceOption = 0.95,
    seed: options.SeedOption = 0,
    jobs: options.JobsOption = -1,
    scheduler: Annotated[
        str | None,
        Option(
            metavar="ADDRESS",
            help="Fit on the Dask cluster with this scheduler. It needs boundkit's dask extra.",
        ),
    ] = None,
    checkpoint: Annotated[
        Path | None,
        Option(
            metavar="FOLDER",
            help="Keep the fits here, so that a later run with more codes or sizes makes only the new ones. "
            "They are pickles, so use only a folder that you trust.",
        ),
    ] = None,
    html: options.HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Compare independent dichotomizers with single networks on your data.

    This is Masulli and Valentini's experiment. It trains a network for each column of each code, with a
    hidden layer (PND) and without (PLD); a plain MLP; an MLP whose outputs learn a code; and a network for
    each pair of classes, for the six pairwise schemes. Each split chooses the hidden sizes without its test
    rows. The report gives each error with an interval, and tests each ordering that the paper reports.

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
