"""What `prove` and `recheck` return."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from boundkit.kernel.language.claims import read_expression, to_sympy
from boundkit.status import Cause, Status


@dataclass(frozen=True)
class ProofStep:
    """One line of a proof. `parts` alternates words and claim text, and begins with words."""

    depth: int
    rule: str
    parts: tuple[str, ...]

    @property
    def text(self) -> str:
        return _one_line("".join(self.parts))


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Status
    claim: str
    assumptions: tuple[str, ...] = ()
    integers: tuple[str, ...] = ()
    reason: str = ""
    trusted: tuple[str, ...] = ()
    steps: tuple[ProofStep, ...] = ()
    certificate: dict[str, Any] | None = None
    cpu_seconds: float = field(default=0.0, compare=False)
    cause: Cause | None = None  # why it is unknown

    def __bool__(self) -> bool:
        raise TypeError(
            "a verdict is not true or false, as it may be unknown; test verdict.status == 'proved'"
        )

    @property
    def counterexample_text(self) -> dict[str, str] | None:
        """The counterexample with each value as exact text, such as "1/10"."""
        return dict(self.certificate["point"]) if self.certificate and self.status is Status.REFUTED else None

    @cached_property
    def counterexample(self) -> dict[str, Any] | None:
        """Exact sympy numbers by name; a family's entries have names such as "e[1, 2]"."""
        if self.counterexample_text is None:
            return None
        return {name.strip("`"): _exact(text) for name, text in self.counterexample_text.items()}

    @property
    def proof(self) -> str:
        return "\n".join("  " * step.depth + step.text for step in self.steps)

    def to_dict(self) -> dict[str, Any]:
        return {
            "verdict": str(self.status),
            "claim": self.claim,
            "assumptions": list(self.assumptions),
            "integers": list(self.integers),
            "counterexample": self.counterexample_text,
            "reason": self.reason,
            "cause": self.cause and str(self.cause),
            "trusted": list(self.trusted),
            "proof": self.proof.splitlines(),
        }

    def __str__(self) -> str:
        conditions = [*self.assumptions, *(f"integer {name}" for name in self.integers)]
        lines = [f"{self.status}: {self.claim}", *([f"for {', '.join(conditions)}"] if conditions else [])]
        return "\n  ".join(map(_one_line, [*lines, *([self.reason] if self.reason else [])]))

    def __repr__(self) -> str:
        return _one_line(f"<Verdict {self.status}: {self.claim}{'; ' * bool(self.reason)}{self.reason}>")

    def _repr_latex_(self) -> str | None:
        from boundkit.formats.latex import notebook_latex

        return notebook_latex(self)


def _one_line(text: str) -> str:
    """A carriage return in a claim could hide a part of it on a terminal."""
    return " ".join(text.split())


def _exact(text: str) -> Any:
    value = to_sympy(text)
    return value if read_expression(text).op == "number" else value.doit()
