"""`prove` and `recheck`: read the input here, and leave the work to a worker process."""

import json
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from boundkit.errors import InputError
from boundkit.files import CERTIFICATE, FilePath, write_whole
from boundkit.kernel.language import terms
from boundkit.kernel.language.writing import write_name
from boundkit.kernel.reading.problem import Givens, Problem, listed
from boundkit.progress import progress
from boundkit.prover import pool
from boundkit.prover.effort import Effort
from boundkit.prover.guards import guarded
from boundkit.prover.guidance import Guidance
from boundkit.prover.undecided import Undecided
from boundkit.prover.verdict import ProofStep, Verdict
from boundkit.status import Cause, Status
lazy from boundkit.kernel.language.sympy_calculus import real_functions

MAX_CERTIFICATE_BYTES = 20_000_000
MAX_SECONDS = 1_000_000


def prove(
    claim: object,
    assuming: object = (),
    integers: object = (),
    timeout: float = 10,
    *,
    lemmas: Iterable[object] | Verdict = (),
    steps: Iterable[object] = (),
    induction: object = None,
    functions: object = (),
    random: object = (),
    events: object = (),
    vectors: object = (),
    sets: object = (),
) -> Verdict:
    """Prove a claim for all values that the assumptions allow, or find an exact counterexample.

    Statements are text in sympy's syntax, which is parsed and never run, or sympy objects. Variables are
    real, unless they are declared below or their sympy symbols say otherwise. Names are declared as a list,
    or as one text such as `"n, k"`. The work is done in a worker process, which is kept for the next call.

    Parameters
    ----------
    claim
        The statement to decide, such as `"log(1 + x) <= x"`.
    assuming
        One assumption, or a list of up to 2,000.
    integers
        The variables and families that are integers.
    timeout
        Seconds of the worker's CPU time, after which the verdict is unknown. A busy machine takes longer to
        give the same verdict, but a slower processor may need a longer limit.
    lemmas
        Proved verdicts or their certificates, whose proofs go into the new certificate. Each is matched to
        the claim, unless values for its letters follow it, as in
        `(lemma, {"t": "n*eps", "X[i]": "1 - Y[i]", "A": "Y[1] > 0"})`. A letter with no value stands for
        itself. A lemma about numbers may get random values, and then holds almost surely.
    steps
        Statements that are proved in turn, each from the assumptions and the steps before it. Their means
        are not assumed to exist. If one fails, the verdict is unknown and its reason names the step.
        A step may also be:

        - `("statement", lemma, values)`, with any number of lemmas. The values may mention the variables
          of the `ForAll`s that the statement begins with.
        - `(lemma, values)`, which adds the lemma's claim at those values.
        - `("statement", values)`, where the values are for the variables of `ForAll`s that are known.
        - `"Implies(case, statement)"`, which needs to be defined only in that case. The next statement
          that is no such case is proved by these cases.
    induction
        The integer to try induction on first. Any `steps` then lead from the claim at the integer before
        to the claim.
    functions
        Unknown functions, as in `f(x)`. Each is real-valued and defined for all reals. A sympy `Function`
        is a family with integer arguments, unless it is named here, integrated or differentiated.
    random
        Random variables, or families of them.
    events
        Events, or families of them.
    vectors
        Vectors, or families of them. A proof is for every dimension.
    sets
        Sets that an index runs over.

    Returns
    -------
    Verdict
        Its `status` is `"proved"`, `"refuted"` or `"unknown"`.

    Raises
    ------
    InputError
        If a statement cannot be read, or arrives as `True` or `False` because Python or sympy has already
        decided it. Write `Ne(x, 0)` in place of `x != 0` between sympy objects.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.prove("log(1 + x) <= x", assuming="x > -1").status
    'proved'
    >>> bk.prove("2**n >= n**2", assuming="n >= 3", integers="n").counterexample
    {'n': 3}
    """
    assuming = listed(assuming)
    functions = with_real_functions(functions, [claim, *assuming])
    givens = Givens(assuming, integers, functions, random, events, vectors, sets)
    text, first = givens.text(claim), induction_name(givens, induction)
    return decide(givens.problem(text), timeout, lemmas=lemmas, steps=steps, induction=first)


def with_real_functions(functions: object, given: list[object]) -> list[object]:
    """Those declared, and each sympy Function that is integrated or differentiated."""
    symbolic = [part for part in given if hasattr(part, "is_Atom")]
    return [*listed(functions), *(map(write_name, real_functions(symbolic)) if symbolic else ())]


def induction_name(givens: Givens, induction: object) -> str | None:
    names = [] if induction is None else givens.names(induction)
    if induction is not None and (len(names) != 1 or names[0] not in givens.integers):
        raise InputError(f"the induction variable {induction} must be one of the claim's integers")
    return names[0] if names else None


def decide(
    problem: Problem,
    timeout: float,
    *,
    effort: Effort = Effort.FULL,
    lemmas: object = (),
    steps: object = (),
    induction: str | None = None,
) -> Verdict:
    """The verdict, if it is the same on every fair reading of the problem."""
    guidance = Guidance(problem, _lemma)
    hints = {"steps": guidance.steps(steps), "lemmas": guidance.lemmas(lemmas), "induction": induction}
    settling = Effort.PROOF if effort is Effort.COUNTEREXAMPLE else effort
    doubts = list(problem.conventions)
    if doubts:
        agreed = terms.conjunction(*(doubt.agreement for doubt in doubts)).text
        settled = _search(replace(problem, claim=agreed, assuming=problem.beyond_doubt), timeout, settling)
        doubts = [] if settled.status is Status.PROVED else doubts
    if not doubts:
        verdict = _search(problem, timeout, effort, **hints)
        if verdict.status is not Status.REFUTED or not problem.unsaid:
            return verdict
    doubts += problem.unsaid
    narrow = _search(problem.agreeing(doubts), timeout, effort, **hints)
    if narrow.status is Status.REFUTED or narrow.cause is Cause.UNDEFINED:
        return narrow
    why = "; ".join(dict.fromkeys(doubt.why for doubt in doubts))
    lacking = " and ".join(dict.fromkeys(doubt.agreement.text for doubt in doubts))
    advice = "it is proved if" if narrow.status is Status.PROVED else "say whether"
    return _verdict(problem.stated, Undecided(Cause.AMBIGUOUS, f"{why}: {advice} {lacking}").reply)


def _search(problem: Problem, timeout: float, effort: Effort, **hints: object) -> Verdict:
    if effort is Effort.FULL:
        with progress("proving"):
            reply = _ask({"problem": problem.stated, "effort": effort, **hints}, timeout)
        return _verdict(reply.get("certificate", problem.stated), reply)
    stated = problem.stated | {"assuming": list(given := guarded(problem))}
    reply = _ask({"problem": stated, "effort": effort, **hints}, timeout)  # the caller shows the progress
    verdict = _verdict(reply.get("certificate", stated), reply)
    used = tuple(given[text] for text in verdict.assumptions) if verdict.status is Status.PROVED else None
    return replace(verdict, assumptions=problem.assuming, used=used)


def recheck(certificate: dict[str, Any], timeout: float = 60) -> Verdict:
    """Check a certificate with the kernel alone, with no search and no sympy.

    A certificate has no signature. An edited one is accepted if its steps prove the edited claim, so read
    the claim of the verdict that comes back.

    Parameters
    ----------
    certificate
        The `certificate` of a verdict, or the same data read from a JSON file.
    timeout
        Seconds of CPU time, after which the certificate is not accepted.

    Returns
    -------
    Verdict
        The certificate's own verdict, which is `"proved"` or `"refuted"`.

    Raises
    ------
    InputError
        If the certificate does not check. The message says why.

    Examples
    --------
    >>> import boundkit as bk
    >>> certificate = bk.prove("exp(x) >= 1 + x").certificate
    >>> bk.recheck(certificate)
    <Verdict proved: exp(x) >= 1 + x>
    """
    with progress("checking"):
        reply = _ask({"certificate": _plain(certificate)}, timeout)
    if "certificate" not in reply:
        raise CertificateError(f"the certificate does not check: {reply['reason']}")
    return _verdict(reply["certificate"], reply)


def read_certificate(path: Path) -> dict[str, Any]:
    with path.open("rb") as file:
        data = file.read(MAX_CERTIFICATE_BYTES + 1)
    if len(data) > MAX_CERTIFICATE_BYTES:
        raise InputError(f"{path} is larger than a certificate may be, {MAX_CERTIFICATE_BYTES:,} bytes")
    try:
        return _plain(json.loads(data, object_pairs_hook=_without_repeats))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not a certificate in JSON: {error}") from None


def write_certificate(certificate: Mapping[str, object], path: FilePath) -> None:
    indent = None if certificate.get("lemmas") else 1  # hundreds of lemmas are for programs to read
    write_whole(path, json.dumps(certificate, indent=indent, ensure_ascii=False) + "\n", CERTIFICATE)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """With two claims in one file, a reader could see the first while the kernel checks the second."""
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return dict(pairs)


class CertificateError(InputError):
    """The kernel read a certificate and did not accept it."""


def _plain(certificate: object) -> dict[str, Any]:
    if not isinstance(certificate, dict):
        raise InputError(
            f"a certificate is a dict, as in verdict.certificate, not {type(certificate).__name__}"
        )
    try:
        size = len(json.dumps(certificate, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"a certificate must be plain JSON data: {error}") from None
    if size > MAX_CERTIFICATE_BYTES:
        raise InputError(
            f"a certificate may take {MAX_CERTIFICATE_BYTES:,} bytes, and this one takes {size:,}"
        )
    return certificate


def _lemma(lemma: object) -> dict[str, Any]:
    certificate = lemma.certificate if isinstance(lemma, Verdict) else lemma
    if not isinstance(certificate, dict) or certificate.get("verdict") != Status.PROVED:
        raise InputError(f"a lemma must be a proved verdict or its certificate, not {lemma!r:.100}")
    return _plain(certificate)


def check_timeout(timeout: object) -> None:
    if isinstance(timeout, bool) or not isinstance(timeout, numbers.Real) or not float(timeout) > 0:
        raise InputError(f"timeout must be a positive number of seconds, not {timeout!r}")


def _ask(request: dict[str, Any], timeout: float) -> dict[str, Any]:
    check_timeout(timeout)
    return pool.ask(request, min(float(timeout), MAX_SECONDS))


def _verdict(problem: dict[str, Any], reply: dict[str, Any]) -> Verdict:
    return Verdict(
        Status(problem.get("verdict", Status.UNKNOWN)),
        problem["claim"],
        tuple(problem["assuming"]),
        tuple(problem["integers"]),
        reply["reason"],
        tuple(reply.get("trusted", ())),
        tuple(ProofStep(depth, rule, tuple(parts)) for depth, rule, parts in reply.get("steps", ())),
        reply.get("certificate"),
        reply.get("cpu_seconds", 0.0),
        Cause(reply["cause"]) if "cause" in reply else None,
        tuple(problem.get("functions", ())),
        tuple(reply.get("definitions", ())),
        tuple(problem.get("random", ())),
        tuple(problem.get("events", ())),
        tuple(problem.get("vectors", ())),
        tuple(problem.get("sets", ())),
    )
