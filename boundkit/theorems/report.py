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
    """One formula, for the terminal and for LaTeX's math mode. `name` labels a hypothesis or a step."""

    text: str
    latex: str
    name: str = ""

    def to_dict(self) -> dict[str, str]:
        return {"name": self.name, "text": self.text, "latex": self.latex}


@dataclass(frozen=True)
class Step:
    """A named lemma of a proof: what it says, and the rule that gave it."""

    name: str
    rule: str
    formula: Formula

    def to_dict(self) -> dict[str, str]:
        return self.formula.to_dict() | {"name": self.name, "rule": self.rule}


def is_law(name: str, value: object) -> bool:
    """Whether this entry of a counterexample lists tournaments. A user's own variable may be called law."""
    if name != "law" or not isinstance(value, list):
        return False
    return all(isinstance(atom, Mapping) and {"probability", "wins"} <= atom.keys() for atom in value)


@dataclass(frozen=True)
class ClaimReport:
    """One claim and its verdict. Every string is plain text, but for the `latex` of a formula."""

    statement: str
    role: str
    verdict: Status
    expected: Status
    assumptions: tuple[str, ...] = ()
    scope: str = ""
    formula: Formula | None = None  # for a proof in the logic, its conclusion
    counterexample: Mapping[str, Any] | None = None
    reason: str = ""  # what the counterexample shows, why nothing was decided, or the step in prose
    hypotheses: tuple[Formula, ...] = ()  # all that the formal conclusion assumes
    definitions: tuple[Formula, ...] = ()  # of the functions in the formal statement
    outline: tuple[Step, ...] = ()
    trusted: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()  # finite checks that passed
    undecided: bool = False  # unknown because a solver gave up, and not because a step failed
    certificates: tuple[dict[str, object], ...] = field(default=(), repr=False)  # if they were asked for

    def __bool__(self) -> bool:
        raise TypeError("a claim's report is not true or false; test its verdict, or as_expected")

    @property
    def as_expected(self) -> bool:
        return self.verdict == self.expected

    def to_dict(self) -> dict[str, Any]:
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
    id: str
    title: str
    source: str
    story: str  # paragraphs of plain text, with an empty line between them
    claims: tuple[ClaimReport, ...]

    def __bool__(self) -> bool:
        raise TypeError("a result's report is not true or false; test each claim's as_expected")

    def to_dict(self) -> dict[str, Any]:
        claims = [claim.to_dict() for claim in self.claims]
        return dict(vars(self), claims=claims)


@dataclass(frozen=True)
class VerifyReport(ShownAsHtml):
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
        return not self.surprises and (self.lean is None or self.lean.ok)

    @property
    def summary(self) -> str:
        counts = Counter(claim.verdict for result in self for claim in result.claims)
        tally = ", ".join(f"{counts[status]} {status}" for status in Status if counts[status])
        outcome = f"{len(self.surprises)} NOT as expected" if self.surprises else "all as expected"
        return f"{tally}: {outcome}"

    def to_dict(self) -> dict[str, Any]:
        data = {"ok": self.ok, "results": [result.to_dict() for result in self]}
        return data if self.lean is None else data | {"lean": self.lean.to_dict()}

    def to_frame(self) -> pd.DataFrame:
        """A row for each claim."""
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
