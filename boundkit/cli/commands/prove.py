"""`boundkit prove`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.options import SetOption, VectorOption
from boundkit.cli.output import Exit, JsonFlag, print_json, print_text
from boundkit.files import CERTIFICATE, check_output
from boundkit.status import Status
lazy from boundkit.cli.main import main
lazy from boundkit.prover import Verdict, api

# A claim may begin with a minus sign. Without a short help option, no letter of it is taken for one.
CONTEXT_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}


def command(
    claim: Annotated[
        str, typer.Argument(metavar="CLAIM", help='For example "log(1 + x) <= x".', show_default=False)
    ],
    assume: Annotated[
        list[str] | None, typer.Option(metavar="CLAIM", help="An assumption. Repeat it for more.")
    ] = None,
    integer: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="An integer variable, or a family of them.")
    ] = None,
    function: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An unknown function, as in f(x)."),
    ] = None,
    random: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A random variable, or a family of them."),
    ] = None,
    event: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An event, or a family of them."),
    ] = None,
    vector: VectorOption = None,
    sets: SetOption = None,
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Seconds of CPU time before the verdict is unknown.")
    ] = 10,
    certificate: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the proof or the counterexample to this file, for recheck."),
    ] = None,
    lemma: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="A proved claim's certificate, to build on. Repeat it for more."),
    ] = None,
    induction: Annotated[
        str | None, typer.Option(metavar="NAME", help="The integer to try induction on first.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Prove a claim, or refute it with an exact counterexample.

    Claims are written in sympy's syntax, and are parsed and never run. Variables are real unless they are
    declared. A declaration may be repeated, or list names, as in --random X,Y.

    Exits 0 if the claim is proved, 1 if it is refuted, and 3 if it is unknown.
    """
    if claim == "-h":
        main(["prove", "--help"])
    check_output(certificate, CERTIFICATE, lemma or ())
    lemmas = [api.read_certificate(path) for path in lemma or ()]
    verdict = api.prove(
        claim,
        assume,
        integer,
        timeout,
        lemmas=lemmas,
        induction=induction,
        functions=function,
        random=random,
        events=event,
        vectors=vector,
        sets=sets,
    )
    if certificate and verdict.certificate:
        api.write_certificate(verdict.certificate, certificate)
    show(verdict, as_json)
    if certificate and not verdict.certificate:
        typer.echo("No certificate was written, as the claim is undecided.", err=True)
    raise typer.Exit(Exit.of(verdict.status))


def show(verdict: Verdict, as_json: bool) -> None:
    if as_json:
        print_json(verdict.to_dict())
        return
    print_text(str(verdict))
    if verdict.status is Status.PROVED:
        lemmas = (verdict.certificate or {}).get("lemmas")
        proof = f"The kernel checked its {len(lemmas):,} lemmas." if lemmas else verdict.proof
        print_text(f"\n{proof}\n\nTrusts: {'; '.join(verdict.trusted)}.")
