"""What `check_latex` found: plain data, for the terminal, JSON, LaTeX and HTML."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

lazy import pandas as pd

from boundkit.kernel.language.terms import Term
from boundkit.notebooks import ShownAsHtml, ShownAsLatex
from boundkit.prover import Verdict
from boundkit.prover.law_tables import remarks
from boundkit.status import Status

LABELS = ("proved", "follows", "conditional", "refuted", "unknown", "unread")
FINDINGS = ("refuted", "conditional")
SHORT_PAPER = 12  # steps
LONGEST_LINE = 300  # characters, unless everything is asked for
_SIGNS = {"Eq": "=", "Ne": "!="}
_KINDS = ("step", "statement", "inline step", "inline statement")


def relation_text(relation: Term) -> str:
    """Claim text, with = for Eq."""
    if relation.op == "And":
        return " and ".join(map(relation_text, relation.args))
    if relation.op not in _SIGNS:
        return relation.text
    return f"{relation.args[0].text} {_SIGNS[relation.op]} {relation.args[1].text}"


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class Use:
    """An earlier formula that a step needed."""

    file: str
    line: int
    label: str
    entry: int  # its place in the report's `entries`


@dataclass(frozen=True)
class CheckedStep:
    """One relation that the paper asserts. One that could not be read has no `claim`."""

    file: str
    line: int
    claim: Term | None
    label: str  # one of `LABELS`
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
    role: str = "step"  # or "statement", for what a theorem asserts
    inline: bool = False
    uses: tuple[Use, ...] = ()
    mend: str = ""  # a change of one constant or sign with which a refuted step holds
    tex: str = ""  # as the paper has it, with its macros written out

    def __bool__(self) -> bool:
        raise TypeError("a step is not true or false, as it may be unknown; test step.verdict == 'proved'")

    @property
    def verdict(self) -> Status:
        return Status(self.label) if self.label in (Status.PROVED, Status.REFUTED) else Status.UNKNOWN

    @property
    def read_as(self) -> str | None:
        return None if self.claim is None else self.claim.text

    @property
    def kind(self) -> str:
        return "inline " * self.inline + self.role

    @property
    def conditions(self) -> list[str]:
        """Its assumptions, and what its names were taken to be."""
        declared = {
            "integer": self.integers,
            "random": self.random,
            "event": self.events,
            "fixed": self.fixed,
            "vector": self.vectors,
            "set": self.sets,
        }
        # Other names stand for parts with no theory, and are none of the author's.
        letters = (f"{kind} {name}" for kind in declared for name in declared[kind] if name.isidentifier())
        return [*self.assumptions, *letters]

    @property
    def law_lines(self) -> list[str]:
        """The counterexample's law, where the reason does not give it."""
        tables = (self.evidence is not None and self.evidence.law) or ()
        if all(table.phrase in self.reason for table in tables):
            return []
        return [*(f"  {line}" for table in tables for line in table.lines), *remarks(tables)]

    def details(self) -> list[str]:
        """What a reader needs beside the label, a line each."""
        lines = [f"where {', '.join(self.definitions)}"] * bool(self.definitions)
        if self.conditions or self.verdict is Status.REFUTED:
            lines.append(f"assuming {', '.join(self.conditions) or 'nothing'}")
        lines += filter(None, [self.reason, *self.law_lines, self.mend])
        return lines + [f"provable if {' and '.join(self.suggestion)}"] * bool(self.suggestion)

    def to_dict(self) -> dict[str, object]:
        return {
            "file": self.file,
            "line": self.line,
            "label": self.label,
            "role": self.role,
            "inline": self.inline,
            "tex": self.tex,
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
            "law": self.evidence.to_dict()["law"]
            if self.counterexample is not None and self.evidence is not None
            else None,
            "definitions": list(self.definitions),
            "uses": [{"file": use.file, "line": use.line, "label": use.label} for use in self.uses],
            "suggestion": " and ".join(self.suggestion) or None,
            "mend": self.mend or None,
        }


@dataclass(frozen=True)
class Given:
    """A formula that is no claim. `note` says why, or why a definition is not carried forward."""

    file: str
    line: int
    label: str  # "definition", "assumed" or "skipped"
    read_as: str | None
    note: str = ""
    unread: bool = False  # a part of it was not understood, and may be a claim
    inline: bool = False  # it is listed since a step used it
    tex: str = ""


type Entry = CheckedStep | Given


@dataclass(frozen=True, repr=False)
class CheckReport(ShownAsLatex, ShownAsHtml):
    entries: tuple[Entry, ...]  # in the paper's order
    notes: tuple[str, ...] = ()  # parts of the paper that were left out
    file: str = ""
    folder: str = ""  # the paper's, as its caller named it; each entry's file is within it

    @cached_property
    def steps(self) -> tuple[CheckedStep, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, CheckedStep))

    @property
    def given(self) -> tuple[Given, ...]:
        return tuple(entry for entry in self.entries if isinstance(entry, Given))

    @property
    def findings(self) -> tuple[CheckedStep, ...]:
        """The refuted steps, and then the conditional ones."""
        return tuple(step for label in FINDINGS for step in self.steps if step.label == label)

    def __iter__(self) -> Iterator[CheckedStep]:
        return iter(self.steps)

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> CheckedStep:
        return self.steps[index]

    def __bool__(self) -> bool:
        raise TypeError("a report is not true or false, as it may be unknown; test report.status == 'proved'")

    @property
    def status(self) -> Status:
        """Refuted if any step is; proved if there are steps, all are, and no part of the paper is missing.

        Where there are displayed steps, an undecided inline one does not count.
        """
        if any(step.verdict is Status.REFUTED for step in self):
            return Status.REFUTED
        verdicts = {step.verdict for step in self if not step.inline} or {step.verdict for step in self}
        whole = not self.notes and not any(entry.unread for entry in self.given)
        return Status.PROVED if verdicts == {Status.PROVED} and whole else Status.UNKNOWN

    @property
    def counts(self) -> dict[str, Counter[str]]:
        """How many have each label, for each kind of formula that the paper has."""
        counts = {kind: Counter(step.label for step in self if step.kind == kind) for kind in _KINDS}
        return {kind: counts[kind] for kind in counts if counts[kind]}

    @property
    def tallies(self) -> list[str]:
        lines = [
            f"{_counted(count.total(), kind)}: {', '.join(f'{count[x]} {x}' for x in LABELS if count[x])}"
            for kind, count in self.counts.items()
        ]
        unread = sum(entry.unread for entry in self.given)
        return (lines or ["0 steps: nothing to check"]) + [
            f"{_counted(unread, 'definition')} not read"
        ] * bool(unread)

    @property
    def summary(self) -> str:
        return "; ".join(self.tallies)

    @property
    def highlights(self) -> tuple[CheckedStep, ...]:
        """The findings. For a short paper, also the other steps that keep it from being proved."""
        is_short = len(self) <= SHORT_PAPER
        others = (step for step in self if is_short and step.label not in (*FINDINGS, Status.PROVED))
        return (*self.findings, *others)

    def where(self, item: Entry | Use) -> str:
        return f"line {item.line}" if item.file == self.file else f"{item.file}, line {item.line}"

    def place(self, item: Entry | Use) -> str:
        """As an editor opens it, from the folder in which the check was run."""
        return f"{Path(self.folder, item.file)}:{item.line}" if item.file else f"line {item.line}"

    def to_dict(self) -> dict[str, object]:
        return {
            "verdict": str(self.status),
            "steps": [step.to_dict() for step in self.steps],
            "given": [vars(entry) for entry in self.given],
            "notes": list(self.notes),
        }

    def to_frame(self) -> pd.DataFrame:
        """A row for each step."""
        shown = ["file", "line", "label", "verdict", "role", "inline", "tex", "read_as", "assumptions"]
        shown += ["counterexample", "reason", "suggestion", "mend"]
        return pd.DataFrame([step.to_dict() for step in self.steps], columns=shown)

    def _lines(self, entry: Entry) -> list[str]:
        if isinstance(entry, Given):
            parts = [entry.read_as or entry.tex, entry.note]
        else:
            used = dict.fromkeys(
                f"line {use.line}" if use.file == entry.file else self.place(use)
                for use in entry.uses
                if (use.file, use.line) != (entry.file, entry.line)
            )
            parts = [relation_text(entry.claim) if entry.claim else entry.tex, *entry.details()]
            parts += [f"uses {', '.join(used)}"] * bool(used)
        first, *rest = list(filter(None, parts)) or [""]
        return [f"{self.place(entry)}: {entry.label}: {first}", *(f"    {line}" for line in rest)]

    def text(self, *, everything: bool = False) -> str:
        """The `highlights`, or the findings and then `everything` else; after them, the counts."""
        rest = [entry for entry in self.entries if entry.label not in FINDINGS]
        groups = [self.findings, rest] if everything else [self.highlights]
        blocks = [[line for entry in group for line in self._lines(entry)] for group in groups]
        if not everything:
            blocks = [[line[:LONGEST_LINE] + " ..." * (len(line) > LONGEST_LINE) for line in blocks[0]]]
        return "\n\n".join("\n".join(block) for block in (*blocks, self.notes, self.tallies) if block)

    def __str__(self) -> str:
        return self.text(everything=True)

    def __repr__(self) -> str:
        return f"<CheckReport {self.summary}>"
