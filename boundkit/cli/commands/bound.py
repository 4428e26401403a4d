from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.output import JsonFlag
from boundkit.errors import InputError
lazy from boundkit.cli.bound_files import code_report, matrix_report, print_report
lazy from boundkit.cli.bound_names import Question, answer, print_catalogue


def command(
    subject: Annotated[
        str | None,
        typer.Argument(metavar="ERRORS.csv or NAME", help="Errors of binary classifiers, or a bound's name."),
    ] = None,
    values: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="VARIABLE=VALUE",
            help="Such as m=1000, delta=1/20, base=e or margins=0.5,0.25; 0.5x325 is 325 equal entries.",
        ),
    ] = None,
    code: Annotated[
        Path | None,
        typer.Option(
            metavar="CODE.csv", help="An output code; ERRORS.csv then has the errors of its columns."
        ),
    ] = None,
    order: Annotated[
        str | None, typer.Option(metavar="A,B,...", help="The classes' places in DDAG and ADAG.")
    ] = None,
    per_class: Annotated[bool, typer.Option("--per-class", help="Also print each class's bounds.")] = False,
    listing: Annotated[bool, typer.Option("--list", help="List the bounds that have a name.")] = False,
    formula: Annotated[bool, typer.Option("--formula", help="NAME is a formula of your own.")] = False,
    independent: Annotated[
        bool | None,
        typer.Option("--independent/--not-independent", help="For a NAME that needs independence."),
    ] = None,
    least: Annotated[
        str | None,
        typer.Option(metavar="VARIABLE", help="With --target, the integer to solve for; default m."),
    ] = None,
    target: Annotated[
        str | None,
        typer.Option(metavar="NUMBER", help="Find the least m at which the bound is at most this."),
    ] = None,
    growth: Annotated[
        str | None, typer.Option(metavar="VARIABLE", help="Give the order of growth in it.")
    ] = None,
    digits: Annotated[
        int | None,
        typer.Option(metavar="N", help="Digits shown: by default 12; for a file 6, and at most 15."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Give every bound for a file of errors, beside its exact worst case; or evaluate one bound by name.

    A file's bounds are rounded up. A NAME with no values prints its formula, variables, side conditions and
    source. The exit status is 3 if a least value is not certified, or a value cannot be given as a float.

    With --json, a file gives classes, guarantee (which needs no independence), notes, and bounds by name,
    each with value, assumptions, per_class and worst_case. A NAME gives formula, variables, conditions,
    assumptions, source and cited; with values also value (rounded to the bound's side), exact and enclosure;
    with --target also least and certified; with --growth also order and coefficient.

    \b
    boundkit bound errors.csv --order dog,cat,fox --per-class
    boundkit bound column-errors.csv --code code.csv
    boundkit bound --list
    boundkit bound hoeffding empirical=0.1 m=1000 delta=0.05
    boundkit bound hoeffding empirical=0.1 delta=0.05 --target 0.12
    boundkit bound adag k=8 epsilon=0.01 --independent
    boundkit bound --formula "log(m)**2/m + 1/m" --growth m
    """
    for_files: dict[str, object] = {"--code": code, "--order": order, "--per-class": per_class}
    for_names: dict[str, object] = {
        "VARIABLE=VALUE": values,
        "--formula": formula,
        "--independent": independent is True,
        "--not-independent": independent is False,
        "--least": least,
        "--target": target,
        "--growth": growth,
    }
    if digits is not None and digits < 1:
        raise InputError(f"digits must be a whole number of at least 1, not {digits}")
    if listing or subject is None:
        if not listing:
            raise InputError("give a file of errors or a bound's name; `boundkit bound --list` has the names")
        _refuse({"a file or name": subject} | for_files | for_names, "--list")
        print_catalogue(as_json)
    elif formula or not (
        Path(subject).suffix or "/" in subject or code or (Path(subject).is_file() and not values)
    ):
        _refuse(for_files, "a bound's name")
        answer(
            Question(subject, formula, values or [], independent, least, target, growth, digits or 12),
            as_json,
        )
    else:
        _refuse(for_names | ({"--order": order} if code else {}), "--code" if code else "a file of errors")
        print_report(
            code_report(subject, code) if code else matrix_report(subject, order),
            per_class,
            digits or 6,
            as_json,
        )


def _refuse(options: dict[str, object], beside: str) -> None:
    for name, value in options.items():
        if value:
            raise InputError(f"{name} cannot be used with {beside}")
