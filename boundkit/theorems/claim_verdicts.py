"""From a claim's evidence to its verdict."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from boundkit.errors import InputError
from boundkit.kernel.language.writing import write_name
from boundkit.prover import Verdict, recheck
from boundkit.status import Status
from boundkit.theorems.evidence import Checked, Cited, Counterexample, InProse, NotEstablished, Undecided
from boundkit.theorems.logic.certificates import export
from boundkit.theorems.logic.outline import describe, statement_of
from boundkit.theorems.logic.rules import PATIENCE, Theorem
from boundkit.theorems.report import ClaimReport, Formula, Step

Evidence = Theorem | Verdict | Checked | Counterexample | Cited | InProse
"""What a claim's function may return or yield.

A `Theorem` or a proved verdict of `bk.prove` gives `proved`. For the rest see `check`, `confirm`, `refute`,
`Cited` and `InProse`; a refuted verdict of `bk.prove` gives `refuted` too. A counterexample outweighs a
check. Beside a proof it leaves the claim `unknown`, since they cannot both be right.
"""


def as_formula(expression: object) -> Formula:
    if isinstance(expression, Formula):
        return expression
    import sympy

    from boundkit.notation.latex.printer import expression_to_latex

    if not isinstance(expression, sympy.Basic):
        raise InputError(f"formula is {expression!r}; expected a sympy expression or a Formula")
    return Formula(str(expression), expression_to_latex(expression))


def judge(
    report: ClaimReport, evidence: Sequence[object], obstacle: NotEstablished | None, certify: bool = False
) -> ClaimReport:
    """A counterexample outweighs a check. An argument that broke off leaves the claim unknown."""
    kinds: dict[type, list[Any]] = {
        kind: [] for kind in (Checked, Counterexample, Cited, InProse, ClaimReport)
    }
    for item in evidence:
        try:
            item = _as_proof(report, item)
        except NotEstablished as error:
            obstacle = obstacle or error
        else:
            kinds[type(item)].append(item)
    proofs, checks = kinds[ClaimReport], kinds[Checked]
    if proofs:
        report = _joined(proofs)
    report = replace(report, checks=tuple(check.scope for check in checks))
    if kinds[Counterexample]:
        found = kinds[Counterexample][0]
        if doubt := _doubt(found, report, has_proof=bool(proofs) and not kinds[InProse]):
            return replace(report, reason=f"{doubt}: {found.explanation}", scope="")
        return replace(
            report, verdict=Status.REFUTED, counterexample=found.values, reason=found.explanation, scope=""
        )
    if obstacle:
        return replace(report, reason=str(obstacle), scope="", undecided=isinstance(obstacle, Undecided))
    cited = tuple(f"cited: {citation.source}" for citation in kinds[Cited])
    if proofs and not kinds[InProse]:
        scope = report.scope or "every value that the hypotheses allow"
        report = replace(report, certificates=tuple(_certificates(evidence)) if certify else ())
        return replace(report, verdict=Status.PROVED, scope=scope, trusted=report.trusted + cited)
    prose = " ".join(f"In prose: {gap.step}" for gap in kinds[InProse])
    if checks:
        scope = "; ".join(check.scope for check in checks)
        return replace(
            report, verdict=Status.CHECKED, scope=scope, reason=prose, trusted=report.trusted + cited
        )
    if cited and not prose:
        return replace(report, verdict=Status.CITED, scope=kinds[Cited][0].source)
    return replace(report, reason=prose or "the claim's function gave no evidence", scope="")


def _certificates(evidence: Sequence[object]) -> Iterator[dict[str, object]]:
    for item in evidence:
        if isinstance(item, Theorem):
            yield export(*statement_of(item))
        elif isinstance(item, Verdict) and item.certificate:
            yield item.certificate


def _doubt(found: Counterexample, report: ClaimReport, has_proof: bool) -> str:
    """Why a counterexample cannot be one to this claim."""
    if has_proof:
        return "the proof and the counterexample cannot both be about this claim"
    if found.values.get("independent") is False and "independence" in map(str.lower, report.assumptions):
        return "the claim assumes independence, which this law does not have"
    return ""


def _as_proof(report: ClaimReport, item: object) -> Checked | Counterexample | Cited | InProse | ClaimReport:
    """Turn a theorem or a verdict of the prover into the report of a proof; leave other evidence as it is."""
    if isinstance(item, Checked | Counterexample | Cited | InProse):
        return item
    if isinstance(item, Theorem):
        return describe(item, report)
    if not isinstance(item, Verdict):
        raise InputError(
            f"the claim {report.statement!r} returned {item!r}, which is no evidence: return a theorem, "
            "a verdict of bk.prove, or what check or refute gives"
        )
    if item.certificate is None:
        raise Undecided(f"the prover did not decide {item.claim}: {item.reason}")
    try:
        item = checked(item.certificate)
    except InputError as error:
        raise NotEstablished(str(error)) from None
    if item.status == Status.REFUTED:
        point = item.counterexample_text or {}
        where = ", ".join(f"{name} = {value}" for name, value in point.items())
        return Counterexample(f"{item.claim} is false{' at ' * bool(where)}{where}", point)
    formula = _claim_formula(item.claim)
    conditions = [
        replace(_claim_formula(text), name="independence" * ("Independent(" in text))
        for text in item.assumptions
    ]
    kinds = (
        (item.random, "random"),
        (item.events, "an event"),
        (item.vectors, "a vector"),
        (item.sets, "a set"),
    )
    conditions += [
        Formula(f"{x} is {kind}", _claim_formula(write_name(x)).latex + rf" \text{{ is {kind}}}")
        for names, kind in kinds
        for x in names
    ]
    conditions += [
        Formula(f"{n} is an integer", _claim_formula(n).latex + r" \in \mathbb{Z}") for n in item.integers
    ]
    return replace(
        report,
        formula=formula,
        assumptions=report.assumptions or tuple(item.assumptions),
        hypotheses=tuple(conditions),
        outline=(Step("the prover's certificate, checked by its kernel", "prover", formula),),
        trusted=tuple(item.trusted),
    )


def checked(certificate: dict[str, Any]) -> Verdict:
    """What the kernel says of it. A stored theorem is asked about more than once."""
    return _checked(json.dumps(certificate))


@lru_cache(maxsize=64)
def _checked(text: str) -> Verdict:
    return recheck(json.loads(text), PATIENCE)


def _claim_formula(text: str) -> Formula:
    from boundkit.kernel.language.claims import ANY_FUNCTIONS, to_sympy

    return replace(as_formula(to_sympy(text, ANY_FUNCTIONS)), text=text)


def _joined(proofs: list[ClaimReport]) -> ClaimReport:
    """Several proofs for one claim: each proves a part of the statement."""
    lists = ("assumptions", "hypotheses", "definitions", "outline", "trusted")
    merged: dict[str, Any] = {
        name: tuple(dict.fromkeys(item for proof in proofs for item in getattr(proof, name)))
        for name in lists
    }
    parts = list(dict.fromkeys(proof.formula for proof in proofs if proof.formula))
    text, latex = ";  ".join(part.text for part in parts), r";\quad ".join(part.latex for part in parts)
    return replace(proofs[0], formula=Formula(text, latex), **merged)
