"""A derivation: a chain of = and <= steps with reasons, each with its verdict."""

import numbers
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Self

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression, to_sympy
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.unfolding import Unfolding
from boundkit.kernel.reading.problem import Givens, Problem, is_folded, listed
from boundkit.notation.numbers import as_number, is_sympy
from boundkit.notebooks import ShownAsLatex
from boundkit.paper.abbreviations import Abbreviations
from boundkit.paper.report import relation_text
from boundkit.prover.api import decide, induction_name, with_real_functions
from boundkit.prover.meaning import Remark, in_words, meaning
from boundkit.prover.verdict import Verdict
from boundkit.status import Status

_RELATIONS = {"=": "Eq", "==": "Eq", "<=": "<=", "<": "<", ">=": ">=", ">": ">"}


@dataclass(frozen=True)
class DerivationStep:
    """One link of a `Derivation`. Test its `status`: `bool(step)` raises `TypeError`.

    Attributes
    ----------
    claim
        The relation between its two sides. `claim.text` is its claim text.
    reason
        The words that were given for it.
    verdict
        The prover's `Verdict`, with the certificate or the counterexample. `None` if it is cited.
    cited
        The source from which it is taken on trust, if any.
    """

    claim: Term
    reason: str
    verdict: Verdict | None
    cited: str = ""
    problem: Problem | None = field(default=None, repr=False)  # as it was put to the prover
    hints: Mapping[str, Any] = field(default_factory=dict, repr=False, compare=False)

    @property
    def status(self) -> Status:
        """That of its verdict, or `"cited"`."""
        return Status.CITED if self.verdict is None else self.verdict.status

    def __bool__(self) -> bool:
        raise TypeError("a step is not true or false; test step.status == 'proved'")

    @property
    def relation(self) -> str:
        """Its sign: `"="`, `"<="`, `"<"`, `">="` or `">"`."""
        return self.claim.op.replace("Eq", "=")

    def to_dict(self) -> dict[str, Any]:
        """Plain data: `claim`, `reason`, `verdict`, `cited` and `counterexample`."""
        return {
            "claim": self.claim.text,
            "reason": self.reason,
            "verdict": str(self.status),
            "cited": self.cited or None,
            "counterexample": self.verdict.counterexample_text if self.verdict is not None else None,
        }


class Derivation(ShownAsLatex):
    """A chain of equations and inequalities, in which each step is put to the prover as it is added.

    A side is claim text, LaTeX (any text with a backslash, a brace or a dollar sign), sympy, a number or a
    `Bound`. The signs of sympy symbols and the side conditions of bounds join the assumptions. Test its
    `status`: `bool(chain)` raises `TypeError`.

    Parameters
    ----------
    start
        The first side.
    assuming
        One assumption or a list of them, for all the steps.
    integers
        The variables and families that are integers.
    timeout
        Seconds of CPU time for each step.
    where
        Abbreviations by name, as in `{"l": "2*k"}`. One may use another.
    functions, random, events, vectors, sets
        Names of each kind, as for `prove`. A chain of equations may be between vectors.

    Attributes
    ----------
    steps
        Its links so far, each a `DerivationStep`. Iterating over the chain gives them too.

    Examples
    --------
    >>> import boundkit as bk
    >>> chain = bk.Derivation("(1 - x)**2", assuming="0 <= x <= 1")
    >>> chain.le("1 - x", "a square of at most 1").le(r"e^{-x}", "convexity")
    <Derivation proved: (1 - x)**2 <= exp(-x)>
    """

    def __init__(
        self,
        start: object,
        assuming: object = (),
        integers: object = (),
        timeout: float = 10,
        *,
        where: Mapping[Any, Any] | None = None,
        functions: object = (),
        random: object = (),
        events: object = (),
        vectors: object = (),
        sets: object = (),
    ) -> None:
        assuming = listed(assuming)
        functions = with_real_functions(functions, [start, *assuming])
        self._givens = Givens((), integers, functions, random, events, vectors, sets)
        self.timeout = timeout
        self.steps: list[DerivationStep] = []
        self.as_given: dict[Term, Any] = {}  # sympy expressions, which print better than their terms
        self._argument: list[Term] = []  # the claims that can bear on how the assumptions are read
        self._reading: Problem | None = None
        for assumption in assuming:
            self._assume(assumption)
        self.where = {self._name(name): self._read(value) for name, value in (where or {}).items()}
        for name in self.where:
            if name in (*self.random, *self.events):
                raise InputError(
                    f"{name} is an abbreviation, and is random if its formula is; do not declare it"
                )
            if name in (*self.functions, *self.sets):
                raise InputError(f"{name} is an abbreviation, so it cannot be a function or a set")
        self._definitions = Abbreviations(self.where)
        self.start = self._read(start)
        for name in self.where.keys() & self.vectors:
            self._check_sorts(Term("Norm", terms.variable(name)))
        self._check_sorts(self.start)

    def _check_sorts(self, term: Term) -> None:
        """For what the prover does not see. A vector where a number should be is refused."""
        statement = self._written_out(term if term.is_statement else Term("Eq", term, term))
        Unfolding([statement], self._givens.declared)

    def step(self, relation: str, to: object, reason: str = "", *, cited: str = "", **hints: Any) -> Self:
        """Add a step at the end, and return this chain.

        Parameters
        ----------
        relation
            `"="`, `"<="`, `"<"`, `">="` or `">"`. It may not turn the chain round.
        to
            The new side.
        reason
            Words that are printed beside the step. The prover does not read them.
        cited
            A source, such as `"Lemma 3"`. The step is then taken on trust, and the chain is cited at best.
        **hints
            `lemmas`, `steps`, `induction` and `timeout` for this step, as for `prove`.
        """
        if relation not in _RELATIONS:
            raise InputError(f"the relation is {relation!r}; expected one of =, <=, <, >= and >")
        if {"<", ">"} <= {sign[0] for sign in (relation, *(step.relation for step in self))}:
            raise InputError(
                f"a {relation} step would turn the chain round, and nothing would follow from it"
            )
        claim = Term(_RELATIONS[relation], self.end, self._read(to))
        self._check_sorts(claim)
        if "induction" in hints:
            hints["induction"] = induction_name(self._givens, hints["induction"])
        steps = [*self.steps, DerivationStep(claim, reason, None, cited, None, hints)]
        assumptions = {part.text: part for part in self._written_out_assumptions(steps)}
        argument = _telling(self._argument, self._written_out(claim))
        # Every step reads the assumptions as the whole chain does, so a new one may change the earlier ones.
        reading = None
        with suppress(InputError):
            reading = self._givens.pose(terms.TRUE.text, assumptions, argument)
        for place in range(len(self.steps) if reading and reading == self._reading else 0, len(steps)):
            if not steps[place].cited:
                text = self._written_out(steps[place].claim).text
                steps[place] = self._judged(steps[place], self._givens.pose(text, assumptions, argument))
        self.steps, self._argument, self._reading = steps, argument, reading
        return self

    def _judged(self, step: DerivationStep, problem: Problem) -> DerivationStep:
        before = step.problem
        if before and step.status is Status.PROVED and not problem.conventions:
            if {*before.assuming} <= {*problem.assuming}:
                return step
        elif before == problem:
            return step
        return replace(
            step, problem=problem, verdict=decide(problem, **{"timeout": self.timeout, **step.hints})
        )

    def _written_out(self, term: Term) -> Term:
        self._definitions.refuse_capture(term)
        return self._definitions.expand(term)

    def _written_out_assumptions(self, steps: list[DerivationStep]) -> Iterator[Term]:
        yield from map(self._written_out, self._givens.assumptions(step.claim for step in steps).values())
        for name in sorted(self.where.keys() & self.integers):
            if not is_plainly_integer(value := self._written_out(terms.variable(name)), {*self.integers}):
                yield terms.relation(Term("floor", value), "Eq", value)

    @property
    def assumptions(self) -> list[str]:
        """Those that were given, and those that symbols and bounds brought, as claim text."""
        return list(self._givens.assumptions([self.start, *(step.claim for step in self)]))

    @property
    def integers(self) -> list[str]:
        """The names of its integers."""
        return self._givens.integers

    @property
    def random(self) -> tuple[str, ...]:
        """The names of its random variables."""
        return self._givens.random

    @property
    def events(self) -> tuple[str, ...]:
        """The names of its events."""
        return self._givens.events

    @property
    def functions(self) -> tuple[str, ...]:
        """The names of its unknown functions."""
        return self._givens.functions

    @property
    def vectors(self) -> tuple[str, ...]:
        """The names of its vectors."""
        return self._givens.vectors

    @property
    def sets(self) -> tuple[str, ...]:
        """The names of its sets."""
        return self._givens.sets

    @property
    def meaning_parts(self) -> list[Remark]:
        """What is random, a vector or a set, and what that makes the steps say."""
        claim = terms.conjunction(*(self._written_out(step.claim) for step in self))
        return list(meaning([claim, *self._written_out_assumptions(self.steps)], self._givens.declared))

    def eq(self, to: object, reason: str = "", **options: Any) -> Self:
        """Add `= to` at the end, with the options of `step`."""
        return self.step("=", to, reason, **options)

    def le(self, to: object, reason: str = "", **options: Any) -> Self:
        """Add `<= to` at the end, with the options of `step`."""
        return self.step("<=", to, reason, **options)

    def lt(self, to: object, reason: str = "", **options: Any) -> Self:
        """Add `< to` at the end, with the options of `step`."""
        return self.step("<", to, reason, **options)

    def ge(self, to: object, reason: str = "", **options: Any) -> Self:
        """Add `>= to` at the end, with the options of `step`."""
        return self.step(">=", to, reason, **options)

    def gt(self, to: object, reason: str = "", **options: Any) -> Self:
        """Add `> to` at the end, with the options of `step`."""
        return self.step(">", to, reason, **options)

    @property
    def end(self) -> Term:
        """The last side so far."""
        return self.steps[-1].claim.args[1] if self.steps else self.start

    @property
    def claim(self) -> str:
        """What the chain shows if every step holds, as claim text."""
        strongest = next((op for op in ("<", ">", "<=", ">=") if any(s.claim.op == op for s in self)), "Eq")
        return Term(strongest, self.start, self.end).text

    @property
    def conclusion(self) -> Any:
        """`claim` as a sympy relation, unevaluated."""
        return to_sympy(self.claim, self._givens.vocabulary)

    @property
    def status(self) -> Status:
        """That of the weakest step. After a refuted step the conclusion may still be true."""
        found = {step.status for step in self} or {Status.UNKNOWN}
        return next(s for s in (Status.REFUTED, Status.UNKNOWN, Status.CITED, Status.PROVED) if s in found)

    def _assume(self, assumption: object) -> None:
        self._givens.assume(self._claim_text(assumption) if isinstance(assumption, str) else assumption)

    def _claim_text(self, text: str) -> str:
        if not any(mark in text for mark in "\\{$"):
            return text
        from boundkit.notation.latex.declarations import Declarations
        from boundkit.notation.latex.reader import read_formula

        declared = Declarations.of(
            functions=self.functions, events=self.events, vectors=self.vectors, sets=self.sets
        )
        return read_formula(text, declared).text

    def _name(self, abbreviation: object) -> str:
        if len(names := self._givens.names(abbreviation)) != 1:
            raise InputError(f"an abbreviation is one name, not {abbreviation!r}")
        return names[0]

    def _read(self, value: Any) -> Term:
        if isinstance(value, str):
            return read_expression(self._claim_text(value), self._givens.vocabulary)
        if isinstance(value, numbers.Real) and not is_sympy(value):
            as_number(value, "a side of the chain")  # refuses NaN, whose text would read as a variable
            return read_expression(str(value))
        if hasattr(value, "written_out"):  # a Bound
            for condition in map(value.written_out, value.conditions):
                if not is_folded(condition):  # else the bound's own symbols say so
                    self._assume(condition)
            self._givens.declare_integers(sorted(value.integers))
            value = value.expression
        term = read_expression(self._givens.text(value), self._givens.vocabulary)
        self.as_given[term] = value
        return term

    def __iter__(self) -> Iterator[DerivationStep]:
        return iter(self.steps)

    def __bool__(self) -> bool:
        raise TypeError("a derivation is not true or false; test derivation.status == 'proved'")

    def to_dict(self) -> dict[str, Any]:
        """Plain data: `verdict`, `claim`, the assumptions and declarations, `where` and `steps`."""
        return {
            "verdict": str(self.status),
            "claim": self.claim,
            "assumptions": list(self.assumptions),
            "integers": list(self.integers),
            "functions": list(self.functions),
            "random": list(self.random),
            "events": list(self.events),
            "vectors": list(self.vectors),
            "sets": list(self.sets),
            "meaning": list(map(in_words, self.meaning_parts)),
            "where": {name: body.text for name, body in self.where.items()},
            "steps": [step.to_dict() for step in self],
        }

    def __str__(self) -> str:
        lines = [f"   {self.start.text}"]
        for step in self:
            notes = [step.reason, step.cited]
            if step.verdict is not None and step.status is not Status.PROVED:
                notes.append(step.verdict.reason)
            remark = ": ".join([str(step.status), "; ".join(filter(None, notes))]).removesuffix(": ")
            lines.append(f"{step.relation:<2} {step.claim.args[1].text}    [{remark}]")
        given = [*self.assumptions, *(f"integer {name}" for name in self.integers)]
        lines += [f"where {name} = {body.text}" for name, body in self.where.items()]
        return "\n".join(
            lines + [f"for {', '.join(given)}"] * bool(given) + [*map(in_words, self.meaning_parts)]
        )

    def __repr__(self) -> str:
        return f"<Derivation {self.status}: {relation_text(read_claim(self.claim, self._givens.vocabulary))}>"


def _telling(claims: list[Term], new: Term) -> list[Term]:
    """With the new claim, unless it has the same free names as they have, and no variable that runs."""
    is_known = new.free <= frozenset[str]().union(*(claim.free for claim in claims))
    return claims if is_known and new.ops.isdisjoint({"Gradient", *terms.BINDERS}) else [*claims, new]
