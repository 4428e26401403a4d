import gc
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.options import HtmlOption
from boundkit.cli.output import Exit, JsonFlag, print_json, print_table, print_text
from boundkit.files import PAGE, check_output


def command(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="ID or FILE",
            help="Results to tell in full: ids from the table, or your own result files. "
            "A FILE is Python, and is run.",
        ),
    ] = None,
    lean: Annotated[
        bool, typer.Option("--lean", help="Also check the second proofs, with the `lean` on the PATH.")
    ] = False,
    certificates: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            help="Write each proof's certificate there as ID-N.json, for `boundkit recheck`.",
        ),
    ] = None,
    html: HtmlOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Establish the papers' results, or your own: prove, check or refute each claim.

    With no argument, all results are established afresh, and each gets one line. It has the verdicts
    of the claims as their source prints them, of their repairs, and of the others, which are lemmas
    and claims of our own. With an ID or a FILE, each claim is told with its hypotheses, its proof
    or counterexample, and what it trusts.

    The exit status is 0 if every claim gets the verdict that its file expects, which may be refuted.
    It is 3 if the only surprise is that a solver gave up, and otherwise 1.
    """
    check_output(html, PAGE, targets or ())
    from boundkit.theorems import text, verify

    report = verify(*targets or (), lean=lean, certificates=certificates)
    gc.freeze()  # the proofs leave a million objects, which Python would walk again as it ends
    if html is not None:
        from boundkit.formats.pages import write_page

        write_page(report, html)
    if as_json:
        print_json(report.to_dict())
    else:
        if targets:
            columns = shutil.get_terminal_size().columns if sys.stdout.isatty() else text.MOST_WIDTH
            print_text("\n\n".join(text.story(result, columns) for result in report))
        else:
            print_table(text.HEADER, text.table_rows(report))
            for surprise in text.surprises(report):
                print_text(f"\n{surprise}")
        print_text(f"\n{report.summary}.")
        if not targets:
            print_text("2/3 means two claims of three. `boundkit verify ID` shows each in full.")
        if report.lean is not None:
            print_text(f"\n{report.lean}")
    if not report.ok:
        undecided = all(claim.undecided for _, claim in report.surprises)
        lean_failed = report.lean is not None and not report.lean.ok
        raise typer.Exit(Exit.UNDECIDED if undecided and not lean_failed else Exit.FAILED)
