"""`boundkit check`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.options import HtmlOption, SetOption, VectorOption
from boundkit.cli.output import Exit, JsonFlag, print_json, print_text
from boundkit.files import PAGE, check_output

Names = list[str] | None


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A LaTeX file.", show_default=False)],
    assume: Annotated[
        Names,
        typer.Option(metavar="CLAIM", help="An assumption, in claim text or LaTeX. Repeat it for more."),
    ] = None,
    integer: Annotated[Names, typer.Option(metavar="NAME", help="An integer variable.")] = None,
    timeout: Annotated[
        float,
        typer.Option(
            metavar="SECONDS", help="Seconds of CPU time for each question. Most are given up much sooner."
        ),
    ] = 10,
    function: Annotated[
        Names, typer.Option(metavar="NAME", help="A name that is a function, as w in w(n-1).")
    ] = None,
    variable: Annotated[
        Names, typer.Option(metavar="NAME", help="A name that is a number, such as UB or e.")
    ] = None,
    random: Annotated[
        Names, typer.Option(metavar="NAME", help="A random variable, or a family of them.")
    ] = None,
    event: Annotated[Names, typer.Option(metavar="NAME", help="An event, or a family of them.")] = None,
    vector: VectorOption = None,
    sets: SetOption = None,
    log_base: Annotated[
        str | None,
        typer.Option(
            metavar="BASE",
            help="The base of \\log and \\lg, whatever the text says.  [default: the text's, or e]",
        ),
    ] = None,
    where_defined: Annotated[
        bool, typer.Option("--where-defined", help="Assume that fractions, roots and logarithms have values.")
    ] = False,
    definitions: Annotated[bool, typer.Option(help="Carry displayed definitions forward.")] = True,
    prose: Annotated[
        bool, typer.Option(help="Use conditions and definitions from the sentences round a display.")
    ] = True,
    suggestions: Annotated[bool, typer.Option(help="Look for a range in which a refuted step holds.")] = True,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Steps to check at a time.  [default: one for each core]")
    ] = None,
    cache: Annotated[
        bool,
        typer.Option(
            help="Keep each step's judgement for the next run, in $BOUNDKIT_CACHE or your cache folder."
        ),
    ] = True,
    everything: Annotated[
        bool, typer.Option("--all", help="Print every formula, and not only those to look at.")
    ] = False,
    html: HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Check each step of a LaTeX file.

    Prints the refuted and the conditional steps, and then the counts. A declaration may be repeated, or list
    names, as in --random X,Y. Comments in the file add to the options from there on, as in
    "% boundkit: assume x > 0".

    Exits 0 if all is read and every displayed step is proved, 1 if a step is refuted, and otherwise 3.
    """
    from boundkit.paper.api import check_source, read_source
    from boundkit.paper.document.options import Options
    from boundkit.processes import tidy_termination

    source = read_source(file)
    check_output(html, PAGE, source.paths)
    options = Options(
        assume or (),
        integer or (),
        timeout,
        functions=function or (),
        variables=variable or (),
        random=random or (),
        events=event or (),
        vectors=vector or (),
        sets=sets or (),
        log_base=log_base,
        where_defined=where_defined,
        definitions=definitions,
        prose=prose,
        suggestions=suggestions,
    )
    with tidy_termination():
        report = check_source(source, options, jobs, cache)
    if html is not None:
        from boundkit.formats.pages import write_page

        write_page(report, html)
    if as_json:
        print_json(report.to_dict())
    else:
        print_text(report.text(everything=everything))
        if not everything and len(report.highlights) < len(report.entries):
            print_text("--all prints every formula, with how it was read and what it assumes.")
    raise typer.Exit(Exit.of(report.status))
