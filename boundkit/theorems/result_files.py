"""Finding result files, loading them, and establishing their claims."""

import difflib
import importlib
import re
import runpy
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from os import PathLike
from pathlib import Path

from boundkit import proofs
from boundkit.errors import InputError
from boundkit.files import CERTIFICATE, FilePath, check_folder
from boundkit.processes import seldom_collecting
from boundkit.progress import progress
from boundkit.prover.api import write_certificate
from boundkit.theorems.contents import result_ids
from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.lean import check_lean
from boundkit.theorems.report import ResultReport, VerifyReport
from boundkit.theorems.results import Result
from boundkit.theorems.second_core import shared

# The longest result, and one whose lemmas it uses. In their turn they would leave one process working alone.
_FIRST = ("pairing-lower", "pairing-upper")
type Target = str | PathLike[str] | Result


def verify(
    *targets: str | PathLike[str] | Result, lean: bool = False, certificates: FilePath | None = None
) -> VerifyReport:
    """Establish results afresh: prove, check or refute each of their claims.

    Parameters
    ----------
    *targets
        Ids such as `"ddag"`, paths of result files, or `Result` objects. A file is Python and is run, so name
        only files that you would run. With none, all the results that come with boundkit are established, on
        two cores if there are two.
    lean
        Also check the second proofs, in Lean. That needs `lean` on the PATH.
    certificates
        A folder. It gets a certificate for each theorem behind a proved claim, named `ID-N.json`, which
        `recheck` can check.

    Returns
    -------
    VerifyReport
        A report on each result. Its `ok` is true if each claim got the verdict that it expects.

    Examples
    --------
    >>> import boundkit as bk
    >>> report = bk.verify("fact-5")
    >>> [(claim.role, str(claim.verdict)) for claim in report["fact-5"].claims]
    [('printed', 'refuted'), ('repaired', 'proved')]
    >>> report.ok
    True
    """
    named = {id(t) if isinstance(t, Result) else t: t for t in targets}.values()
    loaded = [(target, result) for target in named for result in load(target)]
    ids, certify = [result.id for _, result in loaded] or result_ids(), certificates is not None
    if certificates is not None:
        check_folder(
            certificates, CERTIFICATE, [file for name in ids for file in _earlier(certificates, name)]
        )
    lean_report = check_lean() if lean else None
    steps = sum(len(result.claims) for _, result in loaded) or len(ids)
    with seldom_collecting(2_000_000), progress("Verifying", steps) as advance:
        if loaded:
            reports = [_established(target, result, certify, advance) for target, result in loaded]
        else:
            order = sorted(ids, key=lambda name: name not in _FIRST)
            done = shared(partial(_shipped, certify=certify), order, advance)
            reports = [done[order.index(name)] for name in ids]
    if certificates is not None:
        _write_certificates(reports, certificates)
    return VerifyReport(tuple(reports), lean_report)


def _established(target: Target, result: Result, certify: bool, advance: Callable[[], None]) -> ResultReport:
    claims = []
    for claim in result.claims:
        with _running(target):
            claims.append(claim.establish(certify))
        advance()
    return result.report(claims)


def _shipped(id: str, certify: bool) -> ResultReport:
    [result] = load(id)
    return _established(id, result, certify, advance=lambda: None)


def _stem(id: str) -> str:
    """An id is the user's text, and must not lead out of the folder."""
    return re.sub(r"[^\w.-]|^\.", "_", id)


def _earlier(folder: FilePath, id: str) -> list[Path]:
    own = re.compile(rf"{re.escape(_stem(id))}-[0-9]+\.json")
    return [file for file in Path(folder).glob("*.json") if own.fullmatch(file.name)]


def _write_certificates(reports: list[ResultReport], folder: FilePath) -> None:
    counts = Counter[str]()
    Path(folder).mkdir(parents=True, exist_ok=True)
    for report in reports:
        for certificate in (each for claim in report.claims for each in claim.certificates):
            counts[stem := _stem(report.id)] += 1
            write_certificate(certificate, Path(folder, f"{stem}-{counts[stem]}.json"))


def load(target: Target) -> list[Result]:
    """Load the results that an id or a file holds, with nothing established yet.

    Parameters
    ----------
    target
        An id from `result_ids`, the path of a result file, or a `Result`. A file is Python, and is run.
        It may import the files beside it, and the papers' lemmas as `boundkit.proofs.ddag` and so on.

    Examples
    --------
    >>> from boundkit.theorems import load
    >>> [result] = load("fact-5")
    >>> [claim.role for claim in result.claims]
    ['printed', 'repaired']
    """
    if isinstance(target, Result):
        found = [target]
    elif (path := _user_file(target)) is None:
        found = [importlib.import_module(f"{proofs.__name__}.{as_id(target).replace('-', '_')}").result]
    else:
        with _running(target):
            names = runpy.run_path(str(path), run_name=path.stem)
        found = list({id(value): value for value in names.values() if isinstance(value, Result)}.values())
    if not found:
        raise InputError(f"{target} defines no result: it needs `result = Result(id, title)` and its claims")
    for result in found:
        if not result.claims:
            raise InputError(f"the result {result.id!r} has no claim: add one with @result.claim(...)")
    return found


def as_id(target: object) -> str:
    """As a result's id is spelled."""
    return str(target).strip().lower().replace("_", "-")


def _user_file(target: str | PathLike[str]) -> Path | None:
    """The file that `target` names, or None if it is an id."""
    ids = result_ids()
    if isinstance(target, str) and as_id(target) in ids:
        return None
    path = Path(target)
    if path.suffix.lower() == ".py":
        if not path.is_file():
            raise InputError(f"{target}: no such file")
        return path
    close = difflib.get_close_matches(as_id(target), ids, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"The ids are {', '.join(ids)}."
    raise InputError(f"{str(target)!r} is neither the id of a result nor a .py file. {hint}")


@contextmanager
def _running(target: Target) -> Iterator[None]:
    """Run a user's code: it may import its neighbours, it prints to stderr, and its faults name a line."""
    path = None if isinstance(target, Result) else _user_file(target)
    if path is None:
        yield
        return
    folder = str(path.resolve().parent)
    sys.path.insert(0, folder)
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        stack = traceback.walk_tb(error.__traceback__)
        lines = [number for frame, number in stack if frame.f_code.co_filename == str(path)]
        line = f", line {lines[-1]}" if lines else ""
        kind = "" if isinstance(error, InputError | NotEstablished) else f"{type(error).__name__}: "
        raise InputError(f"{path}{line}: {kind}{error}") from error
    finally:
        sys.path.remove(folder)
