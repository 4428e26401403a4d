"""`boundkit recheck`."""

from pathlib import Path
from typing import Annotated

import typer

from boundkit.cli.commands.prove import show
from boundkit.cli.output import Exit, JsonFlag, print_json, print_text
from boundkit.status import Status


def command(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE", help="Certificates from `prove` or `verify`.", show_default=False),
    ],
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Seconds before one check is given up.")
    ] = 60,
    as_json: JsonFlag = False,
) -> None:
    """Check certificates with the kernel alone. The exit status is 0 only if each is a proof that checks."""
    from boundkit.prover.api import CertificateError, read_certificate, recheck

    several, results = len(files) > 1, []
    for file, certificate in [(file, read_certificate(file)) for file in files]:
        try:
            verdict = recheck(certificate, timeout)
            result = verdict.to_dict()
        except CertificateError as error:
            verdict, result = None, {"verdict": Status.UNKNOWN, "reason": str(error)}
        results.append({"file": str(file), **result})
        if not as_json and verdict is not None and not several:
            show(verdict, as_json)
        elif not as_json:
            told = result["reason"] if verdict is None else verdict
            print_text(f"{file}\n{told}\n" if several else str(told))
    proved = sum(result["verdict"] == Status.PROVED for result in results)
    if as_json:
        print_json({"ok": proved == len(files), "results": results} if several else results[0])
    elif several:
        print_text(f"{proved} of {len(files)} certificates are proofs that check.")
    raise typer.Exit(Exit.OK if proved == len(files) else Exit.FAILED)
