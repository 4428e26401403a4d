"""What `check_latex` found: plain data, for the terminal, JSON and LaTeX."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from boundkit.kernel.language.terms import Term
from boundkit.notebooks import ShownAsLatex
from boundkit.prover import Verdict
from boundkit.prover.law_tables import remarks
from boundkit.status import Cause, Status

UNDEFINED = (Cause.UNDEFINED, Cause.MAYBE_UNDEFINED)
_SIGNS = {"Eq": "=", "Ne": "!="}


def relation_text(relation: Term) -> str:
    """Claim text, with = for Eq."""
    if relation.op not in _SIGNS:
        return relation.text
    return f"{relation.args[0].text} {_SIGNS[relation.op]} {relation.args[1].text}"


@dataclass(frozen=True)
class Use:
    """An earlier formula that a step needed."""

    file: str
    line: int
    label: str
    entry: int | None = None  # its place in the report's `entries`


@dataclass(frozen=True)
class CheckedStep:
    """One relation of a display. One that could not be read has no `claim`, and its verdict is unknown."""

    file: str
    line: int
    claim: Term | None
    verdict: Status = Status.UNKNOWN
    reason: str = ""
    counterexample: dict[str, str] | None = None
    assumptions: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    suggestion: tuple[str, ...] = ()  # with these conditions added, the step is proved
    evidence: Verdict | None = field(default=None, repr=False)  # the prover's, with its certificate
    random: tuple[str, ...] = ()  # the names that were taken as random
    events: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()  # the other names in its expectations and probabilities
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        raise TypeError("a step is not true or false, as it may be unknown; test step.verdict == 'proved'")

    @property
    def read_as(self) -> str | None:
        return None if self.claim is None else self.claim.text

    @property
    def label(self) -> str:
        return "unread" if self.claim is None else str(self.verdict)

    def details(self) -> list[str]:
        """What a reader needs beside the verdict, a line each."""
        declared = {
            "integer": self.integers,
            "random": self.random,
            "event": self.events,
            "fixed": self.fixed,
            "vector": self.vectors,
            "set": self.sets,
        }
        given = ", ".join([*self.assumptions, *(f"{kind} {x}" for kind in declared for x in declared[kind])])
        lines = [f"where {', '.join(self.definitions)}"] * bool(self.definitions)
        if given or self.verdict is Status.REFUTED:
            lines.append(f"assuming {given or 'nothing'}")
        lines += [self.reason] * bool(self.reason)
        tables = (self.evidence is not None and self.evidence.law) or ()
        if not all(table.phrase in self.reason for table in tables):
            lines += [*(f"  {line}" for table in tables for line in table.lines), *remarks(tables)]
        return lines + [f"provable if {' and '.join(self.suggestion)}"] * bool(self.suggestion)

    def to_dict(self) -> dict[str, object]:
        return {
            "file": self.file,
            "line": self.line,
            "read_as": self.read_as,
            "unread": self.claim is None,
            "verdict": str(self.verdict),
            "counterexample": self.counterexample,
            "reason": self.reason,
            "assumptions": list(self.assumptions),
            "integers": list(self.integers),
            "random": list(self.random),
            "events": list(self.events),
            "fixed": list(self.fixed),
            "vectors": list(self.vectors),
            "sets": list(self.sets),
            "law": self.evidence.to_dict()["law"] if self.evidence is not None else None,
            "definitions": list(self.definitions),
            "suggestion": " and ".join(self.suggestion) or None,
        }


@dataclass(frozen=True)
class Given:
    """A part of a display that is no claim. `note` says why, or why a definition is not carried forward."""

    file: str
    line: int
    label: str  # "definition", "assumed" or "skipped"
    read_as: str | None
    note: str = ""
    unread: bool = False  # a part of it was not understood, and may be a claim


@dataclass(frozen=True, repr=False)
class CheckReport(ShownAsLatex):
    entries: tuple[CheckedStep | Given, ...]  # in the paper's order
    notes: tuple[str, ...] = ()  # parts of the paper that were left out
    file: str = ""

    @cached_property
    def steps(self) -> tuple[CheckedStep, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, CheckedStep))

    @property
    def given(self) -> tuple[Given, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Given))

    def __iter__(self) -> Iterator[CheckedStep]:
        return iter(self.steps)

    def __bool__(self) -> bool:
        raise TypeError("a report is not true or false, as it may be unknown; test report.status == 'proved'")

    @property
    def status(self) -> Status:
        """Refuted if any step is; proved if there are steps, all are, and no part of the paper is missing."""
        verdicts = {step.verdict for step in self.steps}
        if Status.REFUTED in verdicts:
            return Status.REFUTED
        whole = not self.notes and not any(entry.unread for entry in self.given)
        return Status.PROVED if verdicts == {Status.PROVED} and whole else Status.UNKNOWN

    @property
    def summary(self) -> str:
        counts = Counter(step.label for step in self.steps)
        tally = [
            f"{counts[label]} {label}"
            for label in ("proved", "refuted", "unknown", "unread")
            if counts[label]
        ]
        told = (
            f"{len(self.steps)} step{'s' * (len(self.steps) != 1)}: {', '.join(tally) or 'nothing to check'}"
        )
        unread = sum(entry.unread for entry in self.given)
        return told + f"; {unread} definition{'s' * (unread != 1)} not read" * bool(unread)

    def where(self, item: CheckedStep | Given) -> str:
        return f"line {item.line}" if item.file == self.file else f"{item.file}, line {item.line}"

    def to_dict(self) -> dict[str, object]:
        return {
            "verdict": str(self.status),
            "steps": [step.to_dict() for step in self.steps],
            "given": [vars(entry) for entry in self.given],
            "notes": list(self.notes),
        }

    def __str__(self) -> str:
        lines = []
        for entry in self.entries:
            if isinstance(entry, Given):
                parts = [entry.read_as, entry.note]
            else:
                parts = [relation_text(entry.claim) if entry.claim else None, *entry.details()]
            first, *rest = list(filter(None, parts)) or [""]
            head = f"{self.where(entry) + ':':<10} {entry.label:<10}  "
            lines += [head + first, *(" " * len(head) + detail for detail in rest)]
        return "\n".join([*lines, *self.notes, *[""] * bool(lines), self.summary])

    def __repr__(self) -> str:
        return f"<CheckReport {self.summary}>"
