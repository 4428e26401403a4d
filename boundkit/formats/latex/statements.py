"""Bounds, verdicts and derivations in LaTeX."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, batched, pairwise

import sympy

from boundkit.errors import InputError
from boundkit.formats.latex import layout
from boundkit.formats.latex.layout import display, inline, joined, math_text, ragged, text
from boundkit.kernel.language.claims import ANY_FUNCTIONS, to_sympy
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.conversion import as_written
from boundkit.notation.latex.printer import RELATIONS, bracket, expression_to_latex
from boundkit.prover.law_tables import LawTable, remarks
from boundkit.prover.written_point import REST
from boundkit.status import Status
lazy from boundkit.bounds import Bound
lazy from boundkit.bounds.conditions import domain_of
lazy from boundkit.paper.derivation import Derivation, DerivationStep
lazy from boundkit.paper.report import CheckReport
lazy from boundkit.prover import ProofStep, Verdict
lazy from boundkit.prover.meaning import Remark

type Formula = str | Term | sympy.Basic | sympy.MatrixBase
type Names = Mapping[str | sympy.Symbol, str]

SHORT_START = 16  # characters
MOST_ROWS = 32


def _sentence(words: str) -> str:
    return text(words[:1].upper() + words[1:].rstrip(".") + ".") if words else ""


def _words(part: str) -> str:
    """Text that stands between formulas."""
    return " " * part.startswith(" ") + text(part) + " " * part.endswith(" ")


def _items(value: str) -> list[str]:
    """The coordinates of a vector or the elements of a set, and nothing for a number."""
    depths = list(accumulate((sign in "({[") - (sign in ")}]") for sign in value))
    if not value or 0 in depths[:-1] or value[0] not in "({":
        return []
    commas = [place for place, sign in enumerate(value) if sign == "," and depths[place] == 1]
    return [value[start + 1 : end].strip() for start, end in pairwise([0, *commas, len(value) - 1])]


class Writer:
    """Writes in the author's notation: `names` gives LaTeX for symbols."""

    def __init__(self, names: Names | None = None) -> None:
        self.names = names

    def math(self, formula: Formula) -> str:
        """Claim text keeps its order of terms, as does sympy that is not evaluated."""
        if isinstance(formula, str | Term):
            written = to_sympy(formula, ANY_FUNCTIONS) if isinstance(formula, str) else as_written(formula)
            return expression_to_latex(written, names=self.names, as_written=True)
        return expression_to_latex(formula, names=self.names)

    def _symbol(self, name: str) -> str:
        return self.math(sympy.Symbol(name))

    def conditions(self, assumptions: Iterable[Formula], integers: Iterable[str] = ()) -> list[str]:
        whole = ", ".join(map(self._symbol, integers))
        return [*self._with_ranges(list(assumptions)), *[rf"{whole} \in \mathbb{{Z}}"] * bool(whole)]

    def _with_ranges(self, assumptions: list[Formula]) -> Iterator[str]:
        """x > 0 and x < 1 are written 0 < x < 1."""
        parts: list[sympy.Basic] = [
            to_sympy(part, ANY_FUNCTIONS) if isinstance(part, str) else part for part in assumptions
        ]
        ordered = [part for part in parts if isinstance(part, sympy.Le | sympy.Lt | sympy.Ge | sympy.Gt)]
        tops = {part.lts: part for part in ordered if not part.lts.is_number}
        bottoms = {part.gts: part for part in ordered if part.lts.is_number and part.gts in tops}
        for given, part in zip(assumptions, parts, strict=True):
            if part in bottoms.values():
                top = tops[part.gts]
                first, second = (RELATIONS[link.rel_op.replace(">", "<")] for link in (part, top))
                yield f"{self.math(part.lts)} {first} {self.math(top.lts)} {second} {self.math(top.gts)}"
            elif part not in (tops[subject] for subject in bottoms):
                yield self.math(given)

    def point(self, values: Mapping[str, str]) -> list[str]:
        return [f"{self._head(name)} = {self._value(value)}" for name, value in values.items()]

    def _head(self, name: str) -> str:
        """X[...] and f(...) stand for all the values that are not listed."""
        for rest, shown in ((REST, r"_{\ldots}"), ("(...)", r"(\ldots)")):
            if name.endswith(rest):
                return f"{{{self.maybe_math(name.removesuffix(rest))}}}{shown}"
        return self.maybe_math(name)

    def _value(self, value: str) -> str:
        """A number, a vector or a set."""
        if not (items := _items(value)):
            return r"\ldots" if value == "..." else self.maybe_math(value)
        return bracket(", ".join(map(self._value, items)), *((r"\{", r"\}") if value[0] == "{" else "()"))

    def maybe_math(self, words: str) -> str:
        try:
            return self.math(words)
        except InputError:
            return math_text(words)

    @staticmethod
    def listed(label: str, formulas: list[str]) -> str:
        return f"{label} {'; '.join(map(inline, formulas))}." if formulas else ""

    def abbreviations(self, where: Mapping[sympy.Basic, Formula]) -> list[str]:
        return [f"{self._symbol(str(short))} = {self.math(long)}" for short, long in where.items()]

    def bound_conditions(self, bound: Bound) -> list[str]:
        """With the signs that its symbols carry."""
        scalars = {name: x for name, x in bound.variables.items() if x.is_Symbol}
        above = [c for c in bound.conditions if isinstance(c, sympy.Ge | sympy.Gt)]
        limited = {str(c.lhs) for c in above if c.rhs.is_positive}
        signs = [sign for name, x in scalars.items() if name not in limited for sign in domain_of(x, False)]
        stated = [*signs, *bound.conditions, *bound.declared]
        return self.conditions(stated, sorted(bound.integers & scalars.keys()))

    def bound(self, bound: Bound) -> str:
        source = f" ({'cited from ' * bound.cited}{text(bound.source)})" if bound.source else ""
        claim = f" For {text(bound.quantity)}:" if bound.quantity else ""
        uniform = getattr(bound, "uniform", None)
        legend = [f"{inline(self._symbol(name))}: {text(meaning)}" for name, meaning in bound.legend.items()]
        after = [
            self.listed("where", self.abbreviations(bound.where)),
            self.listed("It needs", self.bound_conditions(bound)),
            self.listed(
                f"With all errors equal to ${self._symbol('epsilon')}$ it is",
                [] if uniform is None else [self.math(uniform)],
            ),
            *(rf"\par\emph{{Assumption.}} {_sentence(assumption)}" for assumption in bound.assumptions),
            rf"\par\emph{{Notation.}} {'; '.join(legend)}." * bool(legend),
        ]
        parts = [
            rf"\textbf{{{text(bound.title)}}}{source}.{claim}",
            display(self.math(bound.definition)),
            *after,
        ]
        return ragged("\n".join(filter(None, parts)))

    def verdict(self, verdict: Verdict) -> str:
        given = self.listed("Assume", self.conditions(verdict.assumptions, verdict.integers))
        parts = [rf"\textbf{{Claim ({verdict.status}).}} {given}", display(self.math(verdict.claim))]
        head = ragged("\n".join([*parts, *self.aside(verdict.meaning_parts)]))
        if verdict.status is Status.PROVED:
            steps = "\n".join(map(self._proof_step, verdict.steps))
            trusted = f"It trusts {text('; '.join(verdict.trusted))}." * bool(verdict.trusted)
            return joined([head, ragged(f"\\emph{{Proof.}}\n{steps}\n\\par {trusted}")])
        if verdict.counterexample_text:
            space = f" in dimension {verdict.dimension}" * bool(verdict.dimension)
            label = rf"\emph{{Counterexample{space}:}}"
            parts = [
                self.listed(label, self.point(verdict.point or {})) or label,
                *(line for table in verdict.law or () for line in map(layout.unbroken, self.law(table))),
                *self.aside([[words] for words in remarks(verdict.law or ())]),
            ]
            return joined([head, ragged("\n".join(parts))])
        return joined([head, ragged(_sentence(verdict.reason))])

    def law(self, table: LawTable) -> list[str]:
        """A long table comes in several parts, so that a page may end between them."""
        names = list(map(self._head, table.values))
        if table.named:
            return [rf"{names[0]} \sim {self.math(table.named)}"]
        rows = [[math_text(cell) if cell.isalpha() else cell for cell in row] for row in table.rows]
        return [layout.array([r"\Pr", *names], part) for part in batched(rows, MOST_ROWS, strict=False)]

    def aside(self, said: Sequence[Remark]) -> list[str]:
        told = (
            "".join(_words(part) if isinstance(part, str) else inline(self.math(part)) for part in remark)
            for remark in said
        )
        return [f"Here {'; '.join(told)}."] * bool(said)

    def _proof_step(self, step: ProofStep) -> str:
        parts = [
            inline(self.maybe_math(part)) if i % 2 else _words(part) for i, part in enumerate(step.parts)
        ]
        return rf"\par{{\advance\leftskip by {min(step.depth, 5)}em\relax {''.join(parts)}\par}}"

    def chain(self, derivation: Derivation) -> tuple[str, list[tuple[str, str]]]:
        """The start; and each step's relation and side, with what is said of it."""

        def side(given: Term) -> str:
            return self.math(derivation.as_given.get(given, given))

        return side(derivation.start), [
            (f"{RELATIONS.get(step.relation, '=')} {side(step.claim.args[1])}", _remark(step))
            for step in derivation
        ]

    def derivation(self, derivation: Derivation) -> str:
        after = [
            self.listed("where", self.abbreviations(derivation.where)),
            self.listed("It assumes", self.conditions(derivation.assumptions, derivation.integers)),
            *self.aside(derivation.meaning_parts),
        ]
        closing = " ".join(filter(None, after))
        return "\n".join(
            filter(None, [layout.align(_rows(*self.chain(derivation))), closing and ragged(closing)])
        )

    def reading(self, claim: Term) -> str:
        """A step's claim, as text where it has a part that cannot be typeset."""
        try:
            return self.math(claim)
        except InputError:
            return math_text(claim.text)

    def check_report(self, report: CheckReport) -> str:
        entries = []
        for step in report:
            claim = inline(self.reading(step.claim)) if step.claim else ""
            found = self.point(step.counterexample or {})
            used = dict.fromkeys(map(report.where, step.uses))
            lines = [
                self.listed("Here", list(map(self.maybe_math, step.definitions))),
                self.listed("It assumes", self._stated(step.assumptions, step.integers)),
                _sentence(f"it uses {'; '.join(used)}" * bool(used)),
                self.listed("It is false at", found) or _sentence(step.reason),
                _sentence(step.mend),
                self.listed("It is provable if", list(map(self.maybe_math, step.suggestion))),
            ]
            details = " ".join(filter(None, lines))
            kind = f" ({step.kind})" * (step.kind != "step")
            entries.append(
                rf"{text(report.where(step))}{kind}, \textbf{{{step.label}}}. {claim} \par {details}"
            )
        return joined([ragged(_sentence(report.summary)), layout.items([*entries, *map(text, report.notes)])])

    def _stated(self, assumptions: tuple[str, ...], integers: tuple[str, ...]) -> list[str]:
        try:
            return self.conditions(assumptions, integers)
        except InputError:
            return [*map(self.maybe_math, assumptions), *self.conditions((), integers)]


def _rows(start: str, steps: list[tuple[str, str]]) -> list[str]:
    """A short start shares the first step's line. A long step is a paragraph, which TeX breaks."""
    beside = layout.length(start) <= SHORT_START and bool(steps)
    taken = layout.length(start) * beside
    room = r"\dimexpr\linewidth" + (f"-{1 + taken * 0.7:.1f}em" if beside else "") + r"\relax"

    def row(math: str, remark: str = "") -> str:
        if taken + layout.length(math) + layout.length(text(remark)) <= layout.LINE - 4:
            return f"&{math}" + rf" \qquad {math_text(remark)}" * bool(remark)
        said = rf" \qquad {text(remark)}" * bool(remark)
        paragraph = rf"\raggedright\hangindent=2em {layout.in_lines('{}' + math)}{said}"
        return rf"&\parbox[t]{{{room}}}{{{paragraph}}}\displaybreak[0]"

    rows = [row(*step) for step in steps]
    return [f"{start} {rows[0]}", *rows[1:]] if beside else [row(start), *rows]


def _remark(step: DerivationStep) -> str:
    """A step that is not proved says so on the page."""
    notes = [step.reason, step.cited and f"cited: {step.cited}"]
    if step.verdict is not None and step.status is not Status.PROVED:
        notes.append(f"refuted: {step.verdict.reason}" if step.status is Status.REFUTED else "not proved")
    return f"({'; '.join(filter(None, notes))})" * any(notes)
