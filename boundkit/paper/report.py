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
    """An earlier formula that a step needed.

    Attributes
    ----------
    file, line
        Where it stands.
    label
        Its label as a step, or else `"definition"`, `"assumed"` or `"cited"`.
    entry
        Its place in the report's `entries`.
    """

    file: str
    line: int
    label: str
    entry: int


@dataclass(frozen=True)
class CheckedStep:
    r"""One relation that a paper asserts, with its label.

    Test its `label` or its `verdict`: `bool(step)` raises `TypeError`.

    Attributes
    ----------
    file, line
        Where it stands. The file is named from the paper's folder, and is empty for LaTeX text.
    claim
        The relation as it was read, which `read_as` gives as text. `None` if it was not read.
    label
        `"proved"` from the hypotheses, the definitions and proved steps alone; `"follows"` from earlier
        formulas of which one is not established; `"conditional"` if it is true under the `suggestion`;
        `"refuted"`; `"unknown"`; or `"unread"`.
    reason
        Where it is false, or why it is unknown or unread.
    counterexample
        Exact values as text, by name, if it is refuted.
    assumptions
        The hypotheses that it was judged under, and what was presupposed, such as that a divisor is not 0.
    definitions
        The definitions that it needed.
    integers, random, events, vectors, sets
        The names that were taken to be of each kind.
    fixed
        The names in its expectations and probabilities that were taken not to be random.
    suggestion
        Conditions with which it is proved.
    mend
        One edit with which a refuted step holds, in words.
    evidence
        The prover's `Verdict`, with its certificate. That may be about the step with its definitions put
        in, or about the one part in which its sides differ.
    role
        `"statement"` for what a theorem asserts, and otherwise `"step"`.
    inline
        Whether it stands in a sentence, and not in a display.
    uses
        The earlier formulas that its proof needed, each a `Use`.
    tex
        The relation as the paper has it, with its macros written out.

    Examples
    --------
    >>> import boundkit as bk
    >>> (step,) = bk.check_latex(r"Let $x > 1$. Then \[ x^2 > x. \]", cache=False)
    >>> step.label, step.read_as, step.assumptions
    ('proved', 'x**2 > x', ('x > 1',))
    """

    file: str
    line: int
    claim: Term | None
    label: str
    reason: str = ""
    counterexample: dict[str, str] | None = None
    assumptions: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    suggestion: tuple[str, ...] = ()
    evidence: Verdict | None = field(default=None, repr=False)
    random: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    fixed: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    role: str = "step"
    inline: bool = False
    uses: tuple[Use, ...] = ()
    mend: str = ""
    tex: str = ""

    def __bool__(self) -> bool:
        raise TypeError("a step is not true or false, as it may be unknown; test step.verdict == 'proved'")

    @property
    def verdict(self) -> Status:
        """The label if that is `"proved"` or `"refuted"`, and otherwise `"unknown"`."""
        return Status(self.label) if self.label in (Status.PROVED, Status.REFUTED) else Status.UNKNOWN

    @property
    def read_as(self) -> str | None:
        """The claim as text, or `None` if it was not read."""
        return None if self.claim is None else self.claim.text

    @property
    def kind(self) -> str:
        """Its role, with `"inline "` before it if it is inline."""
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
        """Plain data, as one of the `steps` of `boundkit check --json`."""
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
    """A formula that is listed and not checked, since it is no claim.

    Attributes
    ----------
    file, line
        Where it stands.
    label
        `"definition"`, `"assumed"` or `"skipped"`; or `"cited"` for a fact in words that a step used.
    read_as
        The formula as claim text, if it can be written so.
    note
        Why it is no claim, or why a definition is not carried forward.
    unread
        Whether a part of it was not understood, and so may be a claim.
    inline
        Whether it stands in a sentence. Such a formula is listed only if a step used it.
    tex
        The formula as the paper has it, with its macros written out.
    """

    file: str
    line: int
    label: str
    read_as: str | None
    note: str = ""
    unread: bool = False
    inline: bool = False
    tex: str = ""


type Entry = CheckedStep | Given


@dataclass(frozen=True, repr=False)
class CheckReport(ShownAsLatex, ShownAsHtml):
    r"""What `check_latex` found in a paper.

    It is a sequence of its steps, it pickles, and it renders in a notebook. Test its `status`:
    `bool(report)` raises `TypeError`.

    Attributes
    ----------
    entries
        Each `CheckedStep` and each `Given`, in the paper's order.
    notes
        The parts of the paper that were left out, such as a file that was not found.
    file
        The name of the main file. It is empty for LaTeX text.
    folder
        The paper's folder, as the caller named it. Each entry's file is within it.

    Examples
    --------
    >>> import boundkit as bk
    >>> report = bk.check_latex(r"Let $y := 2x$. Then \[ y^2 = 4x^2 \ge 0. \]", cache=False)
    >>> report.status, report.summary
    ('proved', '2 steps: 2 proved')
    """

    entries: tuple[Entry, ...]
    notes: tuple[str, ...] = ()
    file: str = ""
    folder: str = ""

    @cached_property
    def steps(self) -> tuple[CheckedStep, ...]:
        """The relations that the paper asserts, in its order."""
        return tuple(entry for entry in self.entries if isinstance(entry, CheckedStep))

    @property
    def given(self) -> tuple[Given, ...]:
        """The definitions, hypotheses and other formulas that are no claims."""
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
        """The counts in words, with a line for each kind of formula."""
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
        """The counts in one line."""
        return "; ".join(self.tallies)

    @property
    def highlights(self) -> tuple[CheckedStep, ...]:
        """The findings. For a short paper, also the other steps that keep it from being proved."""
        is_short = len(self) <= SHORT_PAPER
        others = (step for step in self if is_short and step.label not in (*FINDINGS, Status.PROVED))
        return (*self.findings, *others)

    def where(self, item: Entry | Use) -> str:
        """The line of an entry in words, with its file unless that is the main one."""
        return f"line {item.line}" if item.file == self.file else f"{item.file}, line {item.line}"

    def place(self, item: Entry | Use) -> str:
        """The `file:line` of an entry as an editor opens it, from the folder where the check was run."""
        return f"{Path(self.folder, item.file)}:{item.line}" if item.file else f"line {item.line}"

    def to_dict(self) -> dict[str, object]:
        """Plain data, as `boundkit check --json` prints it: `verdict`, `steps`, `given` and `notes`."""
        return {
            "verdict": str(self.status),
            "steps": [step.to_dict() for step in self.steps],
            "given": [vars(entry) for entry in self.given],
            "notes": list(self.notes),
        }

    def to_frame(self) -> pd.DataFrame:
        """A pandas table with a row for each step."""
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
