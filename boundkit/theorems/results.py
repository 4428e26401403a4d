"""A result is a list of claims. Each claim's function returns evidence, and the evidence sets the verdict."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from boundkit.errors import InputError
from boundkit.status import Status
from boundkit.theorems.claim_verdicts import as_formula, judge
from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.report import ClaimReport, ResultReport

ROLES = ("printed", "repaired", "ours", "lemma")


@dataclass(frozen=True, repr=False)
class Claim:
    statement: str
    role: str
    expected: Status
    assumptions: tuple[str, ...]
    scope: str
    formula: object
    argument: Callable[[], object]

    def __repr__(self) -> str:
        return self.statement

    def establish(self, certify: bool = False) -> ClaimReport:
        """Run the claim's argument, and judge what it returns. `certify` asks for its certificates too."""
        report = ClaimReport(
            self.statement, self.role, Status.UNKNOWN, self.expected, self.assumptions, self.scope
        )
        if self.formula is not None:
            report = replace(report, formula=as_formula(self.formula))
        evidence, obstacle = [], None
        try:
            found = self.argument()
            for item in found if isinstance(found, Iterator | list | tuple) else [found]:
                evidence.append(item)
        except NotEstablished as error:
            obstacle = error
        return judge(report, evidence, obstacle, certify)


def _test(claim: Claim) -> None:
    __tracebackhide__ = True
    report = claim.establish()
    if not report.as_expected:
        raise AssertionError(f"{report.verdict}, not {claim.expected}: {claim.statement}\n{report.reason}")


@dataclass(eq=False)
class Result:
    """One theorem of a paper, with its printed, repaired and further claims. `story` is usually `__doc__`."""

    id: str
    title: str = ""
    source: str = ""
    story: str | None = ""
    claims: list[Claim] = field(default_factory=list)

    def claim[Argument: Callable[[], object]](
        self,
        statement: str,
        *,
        role: str = "ours",
        expect: str = "proved",
        assuming: Sequence[str] | str = (),
        scope: str = "",
        formula: object = None,
    ) -> Callable[[Argument], Argument]:
        """Decorate a function that returns or yields the evidence for `statement`.

        Evidence is a `Theorem`, a verdict of `bk.prove`, what `check` or `refute` returns, `Cited` or
        `InProse`. `scope` words the range of a proof; a check brings its own. `formula` is a sympy
        expression to typeset beside the statement; a proof brings its own.
        """
        if role not in ROLES:
            raise InputError(f"role is {role!r}; expected one of {', '.join(ROLES)}")
        if expect not in list(Status):
            raise InputError(f"expect is {expect!r}; expected one of {', '.join(Status)}")
        if not isinstance(statement, str):
            raise InputError('a claim begins with its statement in words: @result.claim("...")')
        assumptions = (assuming,) if isinstance(assuming, str) else tuple(map(str, assuming))

        def register(argument: Argument) -> Argument:
            self.claims.append(Claim(statement, role, Status(expect), assumptions, scope, formula, argument))
            return argument

        return register

    def report(self, claims: Sequence[ClaimReport]) -> ResultReport:
        paragraphs = re.split(r"\n\s*\n", (self.story or "").strip())
        story = "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)
        return ResultReport(self.id, self.title, self.source, story, tuple(claims))

    def __post_init__(self) -> None:
        # pytest collects a callable marked `__test__` that wraps a function, so each claim is a test case.
        self.__test__, self.__wrapped__ = True, _test

    def __call__(self, claim: Claim) -> None:
        _test(claim)

    @property
    def pytestmark(self) -> list[Any]:
        import pytest

        return [pytest.mark.parametrize("claim", self.claims, ids=lambda claim: claim.argument.__name__)]
