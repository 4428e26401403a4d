"""`boundkit latex`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.output import Exit, JsonFlag, print_json, print_text
from boundkit.files import LATEX, check_output, write_whole
lazy from boundkit.formats.latex.collection import collect


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ID", help="Results, names of bounds, or your own result files, which are run."
        ),
    ] = None,
    standalone: Annotated[bool, typer.Option("--standalone", help="Give a whole document.")] = False,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write the LaTeX to this file."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Export statements, proofs and counterexamples to LaTeX: all of them, or those named.

    Each result is proved afresh, and the exit status is 1 if a claim does not get the verdict that it
    expects. Without --standalone the output needs amsmath, amssymb, booktabs and graphicx.
    With --json it is under latex, and results has each part's id and latex.

    \b
    boundkit latex ddag hoeffding --standalone --output results.tex
    """
    check_output(output, LATEX, targets or ())
    collection = collect(targets or [])
    source = collection.source(standalone=standalone)
    if output is not None:
        write_whole(output, source, LATEX)
    if as_json:
        print_json(
            {"latex": source, "results": [{"id": id, "latex": part} for id, part in collection.parts.items()]}
        )
    elif output is None:
        print_text(source.rstrip("\n"))
    if not collection.as_expected:
        typer.echo("Some claims did not get the verdict that they expect; see `boundkit verify`.", err=True)
        raise typer.Exit(Exit.FAILED)
