"""What `verify` found: plain data, for the terminal, JSON, LaTeX and HTML."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

lazy import pandas as pd

from boundkit.errors import InputError
from boundkit.notebooks import ShownAsHtml
from boundkit.status import Status
from boundkit.theorems.lean import LeanReport


@dataclass(frozen=True)
class Formula:
    """One formula of a report.

    Attributes
    ----------
    text : str
        For the terminal.
    latex : str
        For LaTeX's math mode.
    name : str
        The label of a hypothesis or a step, if it has one.

    Examples
    --------
    >>> from boundkit.theorems import Formula
    >>> Formula("x > 1", "x > 1", "large").to_dict()["name"]
    'large'
    """

    text: str
    latex: str
    name: str = ""

    def to_dict(self) -> dict[str, str]:
        """Its fields as JSON data."""
        return {"name": self.name, "text": self.text, "latex": self.latex}


@dataclass(frozen=True)
class Step:
    """A named lemma in the outline of a proof.

    Attributes
    ----------
    name : str
        The name that the proof gave it.
    rule : str
        The rule that proved it, such as `"induction"`.
    formula : Formula
        What it says.
    """

    name: str
    rule: str
    formula: Formula

    def to_dict(self) -> dict[str, str]:
        """Its name, rule, text and LaTeX as JSON data."""
        return self.formula.to_dict() | {"name": self.name, "rule": self.rule}


def is_law(name: str, value: object) -> bool:
    """Whether this entry of a counterexample lists tournaments. A user's own variable may be called law."""
    if name != "law" or not isinstance(value, list):
        return False
    return all(isinstance(atom, Mapping) and {"probability", "wins"} <= atom.keys() for atom in value)


@dataclass(frozen=True)
class ClaimReport:
    """One claim and its verdict. Every string is plain text, but for the `latex` of a formula.

    It has no truth value: test `verdict` or `as_expected`.

    Attributes
    ----------
    statement : str
        The claim in words.
    role : str
        `"printed"`, `"repaired"`, `"ours"` or `"lemma"`.
    verdict : Status
        `proved`, `checked`, `refuted`, `cited` or `unknown`.
    expected : Status
        The verdict that its file expects.
    assumptions : tuple[str, ...]
        What it assumes, in words.
    scope : str
        The range that was proved or checked, or the source that is cited.
    formula : Formula | None
        The conclusion of its proof, or the formula that its file gives.
    counterexample : Mapping | None
        The values at which it fails. Exact numbers are strings such as `"1/10"`.
    reason : str
        What the counterexample shows, why nothing was decided, or the step in prose.
    hypotheses : tuple[Formula, ...]
        All that the formal conclusion assumes.
    definitions : tuple[Formula, ...]
        Those of the functions in the formal statement.
    outline : tuple[Step, ...]
        The named steps of its proof.
    trusted : tuple[str, ...]
        What the proof rests on.
    checks : tuple[str, ...]
        The finite checks that passed.
    undecided : bool
        Whether it is `unknown` because a solver gave up, and not because a step failed.
    certificates : tuple[dict, ...]
        Those of its proofs, if they were asked for.

    Examples
    --------
    >>> import boundkit as bk
    >>> printed = bk.verify("fact-5")["fact-5"].claims[0]
    >>> str(printed.verdict), printed.as_expected
    ('refuted', True)
    """

    statement: str
    role: str
    verdict: Status
    expected: Status
    assumptions: tuple[str, ...] = ()
    scope: str = ""
    formula: Formula | None = None
    counterexample: Mapping[str, Any] | None = None
    reason: str = ""
    hypotheses: tuple[Formula, ...] = ()
    definitions: tuple[Formula, ...] = ()
    outline: tuple[Step, ...] = ()
    trusted: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    undecided: bool = False
    certificates: tuple[dict[str, object], ...] = field(default=(), repr=False)

    def __bool__(self) -> bool:
        raise TypeError("a claim's report is not true or false; test its verdict, or as_expected")

    @property
    def as_expected(self) -> bool:
        """Whether the verdict is the one that its file expects."""
        return self.verdict == self.expected

    def to_dict(self) -> dict[str, Any]:
        """Its fields as JSON data, but for `undecided` and `certificates`."""
        return {
            "statement": self.statement,
            "role": self.role,
            "verdict": str(self.verdict),
            "expected": str(self.expected),
            "assumptions": list(self.assumptions),
            "scope": self.scope,
            "counterexample": None if self.counterexample is None else dict(self.counterexample),
            "reason": self.reason,
            "formula": self.formula and self.formula.to_dict(),
            "hypotheses": [hypothesis.to_dict() for hypothesis in self.hypotheses],
            "definitions": [definition.to_dict() for definition in self.definitions],
            "outline": [step.to_dict() for step in self.outline],
            "trusted": list(self.trusted),
            "checks": list(self.checks),
        }


@dataclass(frozen=True)
class ResultReport:
    """One result, with a report on each of its claims. It has no truth value.

    Attributes
    ----------
    id : str
        The result's short name.
    title : str
        One line about it.
    source : str
        Where it is printed.
    story : str
        Paragraphs of plain text, with an empty line between them.
    claims : tuple[ClaimReport, ...]
        In the order of its file.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.verify("fact-5")["fact-5"].source
    'Paper B, Fact 1(5)'
    """

    id: str
    title: str
    source: str
    story: str
    claims: tuple[ClaimReport, ...]

    def __bool__(self) -> bool:
        raise TypeError("a result's report is not true or false; test each claim's as_expected")

    def to_dict(self) -> dict[str, Any]:
        """Its fields as JSON data."""
        claims = [claim.to_dict() for claim in self.claims]
        return dict(vars(self), claims=claims)


@dataclass(frozen=True)
class VerifyReport(ShownAsHtml):
    """What `verify` found. Iterate over its results, or get one as `report[id]`.

    It has no truth value: test `ok`. A notebook shows it as a page.

    Attributes
    ----------
    results : tuple[ResultReport, ...]
        In the order in which they were named.
    lean : LeanReport | None
        What Lean found, if it was asked.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.verify("fact-5")
    <VerifyReport 1 proved, 1 refuted: all as expected>
    """

    results: tuple[ResultReport, ...]
    lean: LeanReport | None = None

    def __getitem__(self, id: str) -> ResultReport:
        for result in self.results:
            if result.id == id:
                return result
        raise InputError(f"this report has no result {id!r}")

    def __bool__(self) -> bool:
        raise TypeError("a report is not true or false; test report.ok")

    def __iter__(self) -> Iterator[ResultReport]:
        return iter(self.results)

    @property
    def surprises(self) -> list[tuple[ResultReport, ClaimReport]]:
        """The claims that did not get the verdict that their file expects."""
        return [(result, claim) for result in self for claim in result.claims if not claim.as_expected]

    @property
    def ok(self) -> bool:
        """Whether each claim got its expected verdict, and Lean, if it was asked, accepted each theorem."""
        return not self.surprises and (self.lean is None or self.lean.ok)

    @property
    def summary(self) -> str:
        """One line with the number of claims of each verdict."""
        counts = Counter(claim.verdict for result in self for claim in result.claims)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        outcome = f"{len(self.surprises)} NOT as expected" if self.surprises else "all as expected"
        return f"{tally}: {outcome}"

    def to_dict(self) -> dict[str, Any]:
        """The JSON data that `boundkit verify --json` prints."""
        data = {"ok": self.ok, "results": [result.to_dict() for result in self]}
        return data if self.lean is None else data | {"lean": self.lean.to_dict()}

    def to_frame(self) -> pd.DataFrame:
        """A pandas table with a row for each claim."""
        shown = [
            "statement",
            "role",
            "verdict",
            "expected",
            "assumptions",
            "scope",
            "counterexample",
            "reason",
        ]
        claims = [{"id": result.id, **claim.to_dict()} for result in self for claim in result.claims]
        return pd.DataFrame(claims, columns=["id", *shown])

    def __repr__(self) -> str:
        return f"<VerifyReport {self.summary}>"
