"""Checking the proofs in proofs/lean with the `lean` on the PATH."""

import json
import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from boundkit import proofs
from boundkit.errors import InputError
from boundkit.progress import track

WRITTEN_FOR = "4.33"
STANDARD_AXIOMS = frozenset({"propext", "Classical.choice", "Quot.sound"})


@dataclass(frozen=True)
class LeanTheorem:
    """A theorem in `module`.lean. It is checked only once Lean has accepted it with the standard axioms."""

    result: str  # the id of the result that it backs
    module: str
    name: str
    says: str
    axioms: tuple[str, ...] = ()
    problem: str | None = "not run"

    @property
    def ok(self) -> bool:
        return self.problem is None


THEOREMS = tuple(
    LeanTheorem(*row)
    for row in [
        ("max-win", "MaxWin", "max_win_bound", "paper A, Theorem 1"),
        ("max-win", "MaxWin", "max_win_uniform", "its uniform case"),
        (
            "max-win",
            "Probability",
            "overall_error",
            "from a classifier's error on each class to its overall error",
        ),
        ("max-win", "MaxWin", "max_win_overall", "Theorem 1 over all classes"),
        ("ddag", "Ddag", "ddag_bound", "paper A, Theorem 2, if independent"),
        ("ddag", "Independence", "ddag_needs_independence", "false without independence"),
        ("ddag", "Independence", "independence_can_be_met", "independence can be met, with any errors"),
        ("adag", "Adag", "adag_bound", "paper A, Theorem 3, if independent"),
        ("adag", "Independence", "adag_needs_independence", "false without independence"),
        ("adag", "Tournaments", "ByError.exists", "the classes can always be listed by error"),
        ("randomized-ddag", "RandomizedDdag", "randomized_ddag_bound", "paper A, Theorem 4, if independent"),
        (
            "randomized-ddag",
            "Independence",
            "randomized_ddag_needs_independence",
            "false without independence",
        ),
        ("ecoc", "Ecoc", "ecoc_bound", "paper A, Theorem 5"),
        ("ecoc", "Ecoc", "ecoc_sharp", "its sharper form"),
        ("ternary-ecoc", "TernaryEcoc", "ternary_ecoc_bound", "paper A, Theorem 6, ignoring zeros"),
        ("ternary-ecoc", "TernaryEcoc", "ternary_ecoc_sharp", "its sharper form"),
        ("pairing-lower", "PairingLower", "pairing_lower_bound", "paper B, Theorem 1, in the pairing game"),
        ("pairing-upper", "RandomMatching", "greedy_payoff", "paper B, Theorem 2, for the greedy Bob"),
        (
            "pairing-upper",
            "PairingUpper",
            "pairing_upper_bound",
            "with weights ≥ 0, no Bob who fixes the survivor gains more",
        ),
    ]
)


@dataclass(frozen=True)
class LeanReport:
    """What Lean said of the second proofs. `print` lists each theorem.

    Attributes
    ----------
    version : str
        Lean's version.
    theorems : tuple[LeanTheorem, ...]
        Each has the id of the `result` that it backs, its `module` and `name`, what it `says`, the `axioms`
        that it rests on, and a `problem` unless it is `ok`.
    """

    version: str
    theorems: tuple[LeanTheorem, ...]

    @property
    def ok(self) -> bool:
        """Whether each theorem passed."""
        return all(theorem.ok for theorem in self.theorems)

    @property
    def summary(self) -> str:
        """One line with the number of theorems that passed."""
        checked = sum(theorem.ok for theorem in self.theorems)
        return f"Lean {self.version} checked {checked} of {len(self.theorems)} theorems"

    def to_dict(self) -> dict[str, Any]:
        """Its fields as JSON data."""
        theorems = [asdict(t) | {"axioms": list(t.axioms), "ok": t.ok} for t in self.theorems]
        return {"ok": self.ok, "version": self.version, "theorems": theorems}

    def __str__(self) -> str:
        lines = [f"{self.summary}:"]
        for theorem in self.theorems:
            outcome = theorem.says if theorem.ok else f"{theorem.name} FAILED: {theorem.problem}"
            lines.append(f"  {theorem.result:<16} {outcome}")
        axioms = sorted({axiom for theorem in self.theorems for axiom in theorem.axioms})
        if axioms:
            lines.append(f"Axioms used: {', '.join(axioms)}.")
        if not self.ok and not self.version.startswith(f"{WRITTEN_FOR}."):
            lines.append(f"The proofs are written for Lean {WRITTEN_FOR}.")
        return "\n".join(lines)


def check_lean() -> LeanReport:
    """Build the Lean proofs in a temporary folder, and report on each theorem.

    A theorem passes if its file and all that it imports compile with no `sorry`, and it rests on no axiom
    but Lean's standard three. Raises `InputError` if there is no Lean.
    """
    with tempfile.TemporaryDirectory(prefix="boundkit-lean-") as target:
        return LeanBuild(proofs.FOLDER / "lean", Path(target)).check(THEOREMS)


class LeanBuild:
    """The Lean files in `source`, each compiled into `target` when it is first needed."""

    def __init__(self, source: Path, target: Path) -> None:
        self._source, self._target = source.resolve(), target.resolve()
        self._problems: dict[str, str | None] = {}
        self._program, self.version = _find_lean()

    def check(self, theorems: Sequence[LeanTheorem]) -> LeanReport:
        built = [t for t in track(theorems, "Checking in Lean", len(theorems)) if not self.compile(t.module)]
        answers = self.ask(sorted({t.module for t in built}), [f"#print axioms {t.name}" for t in built])
        judged = {theorem: _judged(theorem, answer) for theorem, answer in zip(built, answers, strict=True)}
        return LeanReport(
            self.version, tuple(judged.get(t) or replace(t, problem=self.compile(t.module)) for t in theorems)
        )

    def compile(self, module: str) -> str | None:
        """Compile a module after its imports. Returns the first thing that went wrong, if any did."""
        if module not in self._problems:
            self._problems[module] = self._first_problem(module)
        return self._problems[module]

    def ask(self, modules: Sequence[str], commands: Sequence[str]) -> list[str]:
        """What Lean prints for each one-line command, with the compiled `modules` imported."""
        lines = [f"import {module}" for module in modules] + list(commands)
        messages, _ = self._run("--stdin", text="\n".join(lines))
        return [
            "\n".join(message["data"] for message in messages if message["pos"]["line"] == line).strip()
            for line in range(len(modules) + 1, len(lines) + 1)
        ]

    def _first_problem(self, module: str) -> str | None:
        path = self._source / f"{module}.lean"
        if not path.is_file():
            return f"{path.name} is missing"
        for imported in re.findall(r"^import (\w+)", path.read_text(encoding="utf-8"), flags=re.MULTILINE):
            if problem := self.compile(imported):
                return problem
        messages, crash = self._run("-o", str(self._target / f"{module}.olean"), path.name)
        for message in messages:
            # To Lean, a `sorry` is only a warning.
            if message["severity"] == "error" or message.get("kind") == "hasSorry":
                headline = message["data"].partition("\n")[0]
                return f"{path.name}, line {message['pos']['line']}: {headline}"
        return crash and f"{path.name}: {crash}"

    def _run(self, *arguments: str, text: str = "") -> tuple[list[dict[str, Any]], str | None]:
        """Lean's messages, and how it ended if it failed."""
        done = subprocess.run(
            [self._program, "--json", "-DautoImplicit=false", *arguments],
            input=text,
            cwd=self._source,
            env=os.environ | {"LEAN_PATH": str(self._target)},
            capture_output=True,
            encoding="utf-8",
        )
        messages = [json.loads(line) for line in done.stdout.split("\n") if line.startswith("{")]
        crash = f"lean ended with status {done.returncode}. {done.stderr}".strip()
        return messages, crash if done.returncode else None


def _find_lean() -> tuple[str, str]:
    """The program and its version."""
    how = (
        f"Install Lean {WRITTEN_FOR} with `conda install -c conda-forge lean4={WRITTEN_FOR}` "
        "or with elan, Lean's own installer."
    )
    program = shutil.which("lean")
    if program is None:
        raise InputError(f"the Lean proofs need the program `lean`, which is not on the PATH. {how}")
    banner = subprocess.run([program, "--version"], capture_output=True, encoding="utf-8").stdout
    version = re.match(r"Lean \(version (4\.[^,]+)", banner)
    if version is None:
        raise InputError(f"{program} is not a working Lean 4. {how}")
    return str(Path(program).absolute()), version[1]


def _judged(theorem: LeanTheorem, answer: str) -> LeanTheorem:
    """Read the answer to `#print axioms`. Anything unforeseen is a failure."""
    listing = re.fullmatch(
        rf"'{re.escape(theorem.name)}' (?:does not depend on any axioms|depends on axioms: \[([^]]*)\])",
        answer,
    )
    if listing is None:
        return replace(theorem, problem=answer or "Lean did not list its axioms")
    axioms = tuple((listing[1] or "").replace(",", " ").split())
    extra = ", ".join(axiom for axiom in axioms if axiom not in STANDARD_AXIOMS)
    return replace(
        theorem, axioms=axioms, problem=f"rests on a non-standard axiom: {extra}" if extra else None
    )
