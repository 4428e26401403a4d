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
    """One statement of a result, with the function that gives its evidence. `Result.claim` makes it.

    Attributes
    ----------
    statement : str
        The claim in words.
    role : str
        `"printed"`, `"repaired"`, `"ours"` or `"lemma"`.
    expected : Status
        The verdict that counts as success.
    assumptions : tuple[str, ...]
        What it assumes, in words.
    scope : str
        The range of its proof, in words.
    formula : object
        A sympy expression to typeset beside it, or `None`.
    argument : Callable
        The function that returns or yields its evidence.

    Examples
    --------
    >>> from boundkit.theorems import load
    >>> printed = load("fact-5")[0].claims[0]
    >>> print(printed.establish().verdict)
    refuted
    """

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
        """Run the claim's function, and judge the evidence. `certify` asks for its certificates too."""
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
    """One theorem, with its printed, repaired and further claims.

    `bk.verify` establishes it. So does pytest, with each claim as a test, in any file that has it.

    Parameters
    ----------
    id
        A short name, which also names its certificates.
    title
        One line about it.
    source
        Where it is printed.
    story
        Paragraphs of plain text, usually the file's `__doc__`.
    claims
        The claims so far. The method `claim` adds one.

    Examples
    --------
    >>> import boundkit as bk
    >>> from boundkit.theorems import Result
    >>> from boundkit.theorems.logic import Sum, induction, integers
    >>> j, n = integers("j n")
    >>> result = Result("odd-numbers", "Odd numbers add up to squares")
    >>> @result.claim("The first n odd numbers add up to n²", scope="every n")
    ... def squares():
    ...     return induction(n, Sum(j, 0, n, 2 * j + 1) == n**2)
    >>> bk.verify(result).summary
    '1 proved: all as expected'
    """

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
        """Add a claim, by decorating a function that returns or yields its `Evidence`.

        Parameters
        ----------
        statement
            The claim in words. Nothing can check that they match the proof, so the report has
            the formal statement too.
        role
            `"printed"` as the source has it, `"repaired"` with what that lacks, `"lemma"` for a step
            or a side fact, or `"ours"` for anything else.
        expect
            The verdict that counts as success.
        assuming
            The assumptions in words. With neither this nor `scope`, the proof's hypotheses stand in.
        scope
            The range of a proof, in words. A check brings its own.
        formula
            A sympy expression to typeset beside the statement. A proof brings its own.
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
        """Put the reports of its claims together with its title and story."""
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
        """For pytest, which then runs each claim as a test."""
        import pytest

        return [pytest.mark.parametrize("claim", self.claims, ids=lambda claim: claim.argument.__name__)]
