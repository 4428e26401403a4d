"""`boundkit audit`: train on a table, and set each bound beside the held-out error."""

from typing import Annotated, Literal

import typer

from boundkit.cli import options
from boundkit.cli.output import JsonFlag, print_json, print_text
from boundkit.files import PAGE, check_output
lazy from boundkit.empirical.audits.dataset_audit import DEFAULT_TEST_SIZE, audit_dataset
lazy from boundkit.formats.pages import write_page

Learner = Annotated[
    Literal["logistic", "svm", "tree", "mlp", "perceptron"],
    typer.Option(
        help="The binary learner. svm is an RBF machine with C = 10 and gamma = 1 / features, and mlp has 32 "
        "hidden units.",
        case_sensitive=False,
    ),
]
TrainRows = Annotated[
    int | None,
    typer.Option(metavar="N", help="Train on the first N rows. Default: a stratified, seeded split."),
]
TestSize = Annotated[
    float | None,
    typer.Option(metavar="SHARE", help="The share that a stratified split holds out. Default: 0.3."),
]
Codes = Annotated[
    list[str] | None,
    typer.Option(
        "--code",
        metavar="NAME",
        help="A code to train: one_per_class, all_pairs, exhaustive, bch, hadamard, ordinal, dense, sparse "
        "or cc; or none. Repeatable. Default: dense and sparse; but where svm would be slow on those, "
        "one_per_class and all_pairs, and the report says so.",
    ),
]
Decoding = Annotated[
    Literal["hamming", "l1", "loss", "loss_weighted", "correcting"],
    typer.Option(help="The codes' decoder. With any but hamming the report gives Hamming's errors too."),
]
Exact = Annotated[
    bool,
    typer.Option(
        "--exact-worst-cases",
        help="Find a large code's worst case exactly, which may take minutes, rather than give a range.",
    ),
]


def command(
    data: options.DataFile = None,
    label: options.LabelOption = None,
    drop: options.DropOption = None,
    keep: options.KeepOption = None,
    learner: Learner = "logistic",
    train_rows: TrainRows = None,
    test_size: TestSize = None,
    code: Codes = None,
    decoding: Decoding = "hamming",
    confidence_level: options.ConfidenceOption = 0.95,
    seed: options.SeedOption = 0,
    jobs: options.JobsOption = 1,
    exact_worst_cases: Exact = False,
    all_classes: options.AllClassesFlag = False,
    html: options.HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Train classifiers, and set each bound beside the held-out error.

    It trains one classifier for each pair of classes, plays all six pairwise schemes on them, and trains two
    output codes. Features are standardised by the training rows, whose means also fill the missing cells.
    Each class must have rows on both sides of the split.

    An audit that finds an assumption broken has done its job, and exits with 0.
    """
    if train_rows is not None and test_size is not None:
        raise typer.BadParameter("give --train-rows or --test-size, not both")
    check_output(html, PAGE, [data])
    dataset = options.load_data(data, label, drop, keep)
    report = audit_dataset(
        dataset.X,
        dataset.y,
        learner=learner,
        train_rows=train_rows,
        test_size=DEFAULT_TEST_SIZE if test_size is None else test_size,
        codes=[name for name in code or ["auto"] if name != "none"],
        decoding=decoding,
        name=f"{dataset.name} (labels from column {dataset.label!r})" if data else dataset.name,
        n_jobs=jobs,
        confidence_level=confidence_level,
        seed=seed,
        exact_worst_cases=exact_worst_cases,
    )
    if html:
        write_page(report, html)
    if as_json:
        print_json(report.to_dict())
    else:
        print_text(report.to_text(all_classes=all_classes))
