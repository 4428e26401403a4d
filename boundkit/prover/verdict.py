"""What `prove` and `recheck` return."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

lazy import sympy

from boundkit.kernel.language.claims import to_sympy
from boundkit.kernel.language.declarations import KINDS
from boundkit.kernel.language.writing import write_name
from boundkit.notebooks import ShownAsLatex
from boundkit.prover.law_tables import LawTable, Value, falsity, remarks, tables_of
from boundkit.prover.meaning import Remark, in_words, meaning
from boundkit.prover.written_form import WrittenForm
from boundkit.prover.written_point import WrittenPoint, point_texts, statements_of
from boundkit.status import Cause, Status

_THEORY_WORDS = re.compile(r"\b(?:Gradient|Derivative|Supremum|Infimum|Convex|Concave|Lipschitz|Smooth)\b")


@dataclass(frozen=True)
class ProofStep:
    """One line of a proof in words.

    Attributes
    ----------
    depth
        How many subproofs it stands in.
    rule
        The name of the kernel's rule that it tells of, or `"goal"` or `"point"` for a line that only sets
        the scene.
    parts
        Words and claim text in turn, beginning with words.

    Examples
    --------
    >>> import boundkit as bk
    >>> (step,) = bk.prove("x**2 + 1 >= 2*x").steps
    >>> step.rule, step.text
    ('arithmetic', 'x**2 + 1 >= 2*x follows by algebra.')
    """

    depth: int
    rule: str
    parts: tuple[str, ...]

    @property
    def text(self) -> str:
        """The line as one string."""
        return _one_line("".join(self.parts))


@dataclass(frozen=True, repr=False)
class Verdict(ShownAsLatex):
    """What `prove` or `recheck` found of a claim.

    Test its `status`: `bool(verdict)` raises `TypeError`, since an unknown claim is neither true nor false.

    Attributes
    ----------
    status
        `"proved"` if the claim is defined and true at every point that the assumptions allow, and there is
        such a point. `"refuted"` if it is false at the `counterexample`. Otherwise `"unknown"`.
    claim
        The claim as it was judged, as text.
    assumptions
        The assumptions as they were judged. They include what sympy symbols declare, and each one about a
        whole family is written as a `ForAll`.
    integers, functions, random, events, vectors, sets
        The names that were taken to be of each kind.
    reason
        For people: why the verdict is unknown, or where the claim is false.
    cause
        For programs: why the verdict is unknown, and otherwise `None`. It is one of `"not found"`,
        `"time limit"`, `"too large"`, `"undefined"`, `"maybe undefined"`, `"contradictory"`,
        `"maybe contradictory"`, `"ambiguous"`, `"rejected"` and `"fault"`.
    trusted
        The libraries, principles and classical lemmas that the verdict rests on.
    steps
        The lines of the proof, each a `ProofStep`.
    certificate
        Plain JSON data for `recheck`, or `None` if the verdict is unknown.
    cpu_seconds
        The CPU time that the worker took.
    definitions
        The definitions of the functions in a theorem of `verify`.
    used
        For a step of a paper, assumptions that are enough for its proof. `None` if that is not known.

    Examples
    --------
    >>> import boundkit as bk
    >>> verdict = bk.prove("x**2 > 0")
    >>> verdict.status, verdict.counterexample
    ('refuted', {'x': 0})
    >>> bk.prove("x/x = 1").reason
    'the claim is undefined at x = 0: 0/0 divides by zero'
    """

    status: Status
    claim: str
    assumptions: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    reason: str = ""
    trusted: tuple[str, ...] = ()
    steps: tuple[ProofStep, ...] = ()
    certificate: dict[str, Any] | None = None
    cpu_seconds: float = field(default=0.0, compare=False)
    cause: Cause | None = None
    functions: tuple[str, ...] = ()
    definitions: tuple[str, ...] = ()
    random: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    vectors: tuple[str, ...] = ()
    sets: tuple[str, ...] = ()
    used: tuple[str, ...] | None = None

    def __post_init__(self) -> None:
        if self.status is Status.UNKNOWN and self._has_theories:
            object.__setattr__(self, "reason", WrittenForm(self._problem).prose(self.reason))

    @property
    def _declared(self) -> dict[str, tuple[str, ...]]:
        return {kind: getattr(self, kind) for kind in KINDS}

    @property
    def _problem(self) -> dict[str, Any]:
        predicates = (self.certificate or {}).get("predicates", ())
        return {"claim": self.claim, "assuming": self.assumptions, "predicates": predicates} | self._declared

    @property
    def _has_theories(self) -> bool:
        """Whether it is about more than numbers and plain functions."""
        has_word = any(_THEORY_WORDS.search(text) for text in (self.claim, *self.assumptions))
        return has_word or any((self.random, self.events, self.vectors, self.sets))

    def __bool__(self) -> bool:
        raise TypeError(
            "a verdict is not true or false, as it may be unknown; test verdict.status == 'proved'"
        )

    @property
    def point(self) -> dict[str, str] | None:
        """The part of the counterexample that is not random, as exact text."""
        return point_texts(self.certificate) if self.certificate and self.status is Status.REFUTED else None

    @property
    def dimension(self) -> int | None:
        """The dimension of the counterexample's vectors, or `None` if there are none."""
        is_shown = self.vectors and self.status is Status.REFUTED
        return self.certificate.get("dimension", 1) if self.certificate and is_shown else None

    @property
    def law(self) -> tuple[LawTable, ...] | None:
        """The joint law of the counterexample's random variables and events, as independent tables.

        A table has `chances` and, by name, the `values` at each outcome; or else one variable with a `named`
        law. `X[...]` stands for each entry of `X` that no table lists, drawn independently.
        """
        return tables_of(self.certificate) if self.certificate and self.status is Status.REFUTED else None

    @property
    def counterexample_text(self) -> dict[str, str] | None:
        """The counterexample with each value as exact text, such as "1/10", and each variable's own law."""
        own = {name: table.own_text(name) for table in self.law or () for name in table.values}
        return None if self.point is None else self.point | own

    @cached_property
    def meaning_parts(self) -> list[Remark]:
        """`meaning`, with its formulas as terms."""
        return list(meaning(statements_of(self._problem), self._declared)) if self._has_theories else []

    @property
    def meaning(self) -> tuple[str, ...]:
        """What is random, a vector or a set, and what that makes the claim say."""
        return tuple(map(in_words, self.meaning_parts))

    @cached_property
    def counterexample(self) -> dict[str, Any] | None:
        """Exact sympy values by name, such as `"x"` or `"e[1, 2]"`, or `None` unless it is refuted.

        `"e[...]"` gives all the entries that are not listed. A function is a `Lambda`, a vector a tuple, and
        a set a `FiniteSet`. A random variable has its own law, as `{value: probability}`, and `law` says how
        they go together.
        """
        if self.certificate is None or self.status is not Status.REFUTED:
            return None
        found = WrittenPoint(self.certificate).to_sympy()
        own = {name.strip("`"): _own_law(table, name) for table in self.law or () for name in table.values}
        return found | own

    @property
    def proof(self) -> str:
        """The proof in words, with its subproofs indented."""
        return "\n".join("  " * step.depth + step.text for step in self.steps)

    def to_dict(self) -> dict[str, Any]:
        """Plain data, as `boundkit prove --json` prints it.

        `status` is under `"verdict"`, `proof` is a list of lines, and the counterexample's values are text.
        The certificate is left out.
        """
        return {
            "verdict": str(self.status),
            "claim": self.claim,
            "assumptions": list(self.assumptions),
            "integers": list(self.integers),
            "functions": list(self.functions),
            "definitions": list(self.definitions),
            "random": list(self.random),
            "events": list(self.events),
            "vectors": list(self.vectors),
            "sets": list(self.sets),
            "meaning": list(self.meaning),
            "dimension": self.dimension,
            "counterexample": self.counterexample_text,
            "law": None if self.law is None else [table.to_dict() for table in self.law],
            "reason": self.reason,
            "cause": self.cause and str(self.cause),
            "trusted": list(self.trusted),
            "proof": self.proof.splitlines(),
        }

    def __str__(self) -> str:
        names = list(map(write_name, self.integers))
        integers = [f"integer {name}" for name in names]
        conditions = [
            *self.assumptions,
            *([f"integers {', '.join(names)}"] if integers[3:] else integers),
        ]
        lines = [f"{self.status}: {self.claim}", *(f"for {line}" for line in _in_lines(conditions))]
        lines += [f"where {definition}" for definition in self.definitions]
        reason = (
            f"{falsity(self.point or {}, dimension=self.dimension)} under this law:"
            if self.law
            else self.reason
        )
        lines = [*map(_one_line, [*lines, *self.meaning, *[reason] * bool(reason)])]
        tables = ["".join(f"\n    {line}" for line in table.lines) for table in self.law or ()]
        return "\n  ".join(["\n  ".join(lines) + "\n".join(tables), *remarks(self.law or ())])

    def __repr__(self) -> str:
        return _one_line(f"<Verdict {self.status}: {self.claim}{'; ' * bool(self.reason)}{self.reason}>")


def _in_lines(conditions: list[str]) -> list[str]:
    """Together, or each on a line of its own if they are long."""
    together = ", ".join(conditions)
    return conditions if len(together) > 200 else [together] * bool(together)


def _one_line(text: str) -> str:
    """A carriage return in a claim could hide a part of it on a terminal."""
    return " ".join(text.split())


def _own_law(table: LawTable, name: str) -> object:
    if table.named:
        return to_sympy(table.named)
    return {_exact(value): _exact(chance) for value, chance in table.own_law(name).items()}


def _exact(value: Value) -> object:
    if isinstance(value, tuple):
        return tuple(map(_exact, value))
    return value if isinstance(value, bool) else sympy.Rational(value)
