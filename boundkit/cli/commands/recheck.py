"""`boundkit recheck`."""

import os
from functools import partial
from pathlib import Path
from typing import Annotated, Any
lazy from multiprocessing.pool import ThreadPool

import typer

from boundkit.cli.commands.prove import show
from boundkit.cli.output import Exit, JsonFlag, print_json, print_text
from boundkit.progress import track
from boundkit.status import Status
lazy from boundkit.prover import Verdict
lazy from boundkit.prover.api import CertificateError, read_certificate, recheck

MOST_WORKERS = 4  # each may take a gigabyte


def command(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE", help="Certificates that `prove` or `verify` has written.", show_default=False
        ),
    ],
    timeout: Annotated[
        float, typer.Option(metavar="SECONDS", help="Seconds of CPU time before one check is given up.")
    ] = 60,
    as_json: JsonFlag = False,
) -> None:
    """Check certificates with the kernel alone, with no search.

    Read the claim that is printed, since a certificate proves only what it states. Several files are
    checked side by side, on up to four cores.

    The exit status is 0 if each file is a proof that checks, 1 if one is a refutation or does not
    check, and 2 if one cannot be read.
    """
    found = _checked([read_certificate(file) for file in files], timeout)
    several, results = len(files) > 1, []
    for file, verdict in zip(files, found, strict=True):
        if isinstance(verdict, CertificateError):
            results.append({"file": str(file), "verdict": Status.UNKNOWN, "reason": str(verdict)})
        else:
            results.append({"file": str(file), **verdict.to_dict()})
        if as_json:
            continue
        if several or isinstance(verdict, CertificateError):
            print_text(f"{file}\n{verdict}\n" if several else str(verdict))
        else:
            show(verdict, as_json)
    proved = sum(result["verdict"] == Status.PROVED for result in results)
    if as_json:
        print_json({"ok": proved == len(files), "results": results} if several else results[0])
    elif several:
        print_text(f"{proved} of {len(files)} certificates are proofs that check.")
    raise typer.Exit(Exit.OK if proved == len(files) else Exit.FAILED)


def _checked(certificates: list[dict[str, Any]], timeout: float) -> list[Verdict | CertificateError]:
    """Each thread waits for a worker process. Neighbouring files share lemmas, so they go to one worker."""
    check, count = partial(_verdict_or_error, timeout=timeout), len(certificates)
    workers = min(count, os.process_cpu_count() or 1, MOST_WORKERS)
    if workers == 1:
        return list(map(check, certificates))
    with ThreadPool(workers) as threads:  # unlike an executor's, these do not hold up Ctrl-C
        verdicts = threads.imap(check, certificates, chunksize=max(1, count // (10 * workers)))
        return list(track(verdicts, "checking", count))


def _verdict_or_error(certificate: dict[str, Any], timeout: float) -> Verdict | CertificateError:
    try:
        return recheck(certificate, timeout)
    except CertificateError as error:
        return error
