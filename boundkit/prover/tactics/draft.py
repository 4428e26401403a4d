"""Proofs under construction."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from typing import Any

from boundkit.kernel import rules
from boundkit.kernel.algebra import Algebra
from boundkit.kernel.faults import Rejected, Unmet, require
from boundkit.kernel.fields import as_statement
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Lambda, Operand, Term, relation
from boundkit.kernel.rational import Rational, total
from boundkit.kernel.values import OPPOSITE
lazy from boundkit.prover.tactics.strategy import Search

Proof = list[dict[str, Any]]
# A solver proves a goal, and a tactic finishes a draft. Either raises Rejected when it cannot.
Solver = Callable[[Goal], Proof]
Tactic = Callable[["Draft"], Proof]
MAX_SIDE_CONDITIONS = 12
# Tactics compute formally, on terms that may be degenerate. One that trips must not end the whole search.
DEAD_ENDS: tuple[type[Exception], ...] = (Rejected, ArithmeticError, LookupError, TypeError, ValueError)


class OutOfTime(Exception):
    pass


class Clock:
    """The deadline of the search that this process is running, in its own CPU time."""

    deadline = float("inf")

    @classmethod
    def check(cls) -> None:
        if time.process_time() > cls.deadline:
            raise OutOfTime

    @classmethod
    def left(cls) -> float:
        return cls.deadline - time.process_time()

    @classmethod
    def share(cls, part: float) -> AbstractContextManager[None]:
        """Bring the deadline forward, to a part of the time that is left."""
        return cls.at_most(part * cls.left())

    @classmethod
    @contextmanager
    def at_most(cls, seconds: float) -> Iterator[None]:
        whole = cls.deadline
        cls.deadline = min(whole, time.process_time() + seconds)
        try:
            yield
        finally:
            cls.deadline = whole


def in_half_the_time(tactic: Tactic, draft: Draft) -> Proof:
    """A tactic that loses its way must leave time for the next."""
    with suppress(OutOfTime), Clock.share(0.5):
        return tactic(draft)
    raise Rejected("it took too long")


def negation(statement: Term) -> Term:
    if statement.op in OPPOSITE:
        return Term(OPPOSITE[statement.op], *statement.args)
    if statement.op in ("And", "Or"):
        return Term("Or" if statement.op == "And" else "And", *map(negation, statement.args))
    return statement.args[0] if statement.op == "Not" else Term("Not", statement)


def _as_json(field: Any) -> Any:
    if isinstance(field, dict):
        pairs = (
            value if isinstance(value, Lambda) else (terms.variable(x), value) for x, value in field.items()
        )
        return {head.text: _as_json(value) for head, value in pairs}
    if isinstance(field, list | tuple):
        return [_as_json(item) for item in field]
    if isinstance(field, Rational):
        return field.term.text
    return field if isinstance(field, str | bool | None) else terms.as_term(field).text


class Draft:
    """The steps so far and the goal that is left."""

    def __init__(self, goal: Goal, search: Search, steps: Proof | None = None) -> None:
        self.goal, self.search, self.steps = goal, search, list(steps or ())
        self._latest = goal.latest

    def copy(self) -> Draft:
        return Draft(self.goal, self.search, self.steps)

    def first[Result](self, tactics: Iterable[Callable[[Draft], Result]]) -> Result:
        """What the first of the tactics that succeeds returns, each working on a copy."""
        for tactic in tactics:
            Clock.check()
            try:
                return tactic(self.copy())
            except DEAD_ENDS:
                continue
        raise Rejected("no tactic succeeded")

    def by(self, tactic: Tactic) -> Solver:
        return lambda goal: tactic(Draft(goal, self.search).defined())

    def by_undefined(self, tactic: Tactic) -> Solver:
        """For a tactic that shows by itself that the claim is defined."""
        return lambda goal: tactic(Draft(goal, self.search))

    @property
    def algebra(self) -> Algebra:
        return self.goal.context.algebra

    def normal(self, term: Operand) -> Rational:
        return self.algebra.normal(terms.as_term(term))

    def knows(self, left: Operand | Rational, op: str, right: Operand = 0, effort: int = 0) -> bool:
        side = left.term if isinstance(left, Rational) else left
        return self.goal.context.entails(relation(side, op, right), effort)

    def gap_of(self, statement: Term) -> Rational:
        return self.normal(rules.gap(statement)[0])

    @property
    def gap(self) -> Rational:
        """The claim is `gap op 0`."""
        return self.gap_of(self.goal.claim)

    @property
    def op(self) -> str:
        return rules.gap(self.goal.claim)[1]

    @property
    def latest(self) -> Term:
        """The fact that the last step gave."""
        return self._latest

    def fresh(self, stem: str, *beside: Term) -> Term:
        return terms.fresh_variable(stem, self.goal.names.union(*(term.free for term in beside)))

    def apply(self, rule: str, fields: dict[str, Any]) -> tuple[Proof, list[Goal]]:
        """The kernel names any side condition that it cannot see, so prove that and try again."""
        step = {"rule": rule} | {name: _as_json(field) for name, field in fields.items()}
        for _ in range(MAX_SIDE_CONDITIONS):
            Clock.check()
            try:
                return [step], rules.apply(self.goal, step)
            except Unmet as unmet:
                if (
                    unmet.condition.text in self.goal.context.texts
                    or not unmet.condition.free <= self.goal.names
                ):
                    raise
                try:
                    self.have(unmet.condition, self.search.aside)
                except Rejected:
                    raise unmet from None
        raise Rejected("too many side conditions")

    def step(self, rule: str, /, *solvers: Solver, **fields: Any) -> Draft:
        """Apply a rule, prove all its subgoals but the last with the solvers, and go on with that one."""
        steps, (*sides, rest) = self.apply(rule, fields)
        for side, solver in zip(sides, solvers, strict=True):
            steps += solver(side)
        self.steps += steps
        self.goal, self._latest = rest, rest.latest
        return self

    def finish(self, rule: str, /, *solvers: Solver, **fields: Any) -> Proof:
        """Apply a rule and prove all its subgoals. The last solver serves for any that are left over."""
        steps, subgoals = self.apply(rule, fields)
        for place, subgoal in enumerate(subgoals):
            steps += solvers[min(place, len(solvers) - 1)](subgoal)
        return self.steps + steps

    def close(self, solver: Solver | None = None) -> Proof:
        """Leave the goal to a solver: by default the search, with one level less."""
        return self.steps + (solver or self.search.deeper)(self.goal)

    def arithmetic(self, effort: int = 1) -> Proof:
        require(self.defined().goal.context.entails(self.goal.claim, effort), "it does not follow by algebra")
        return [*self.steps, {"rule": "arithmetic"}]

    def defined(self) -> Draft:
        return self if self.goal.defined else self.step("defined")

    def have(self, fact: Term, solver: Solver | None = None) -> Draft:
        if fact.text in self.goal.context.texts:
            self._latest = as_statement(fact.text)
            return self
        return self.step("have", solver or self.search.deeper, fact=fact)

    def classical(self, name: str, **values: Operand | Rational) -> Draft:
        return self.step("classical", self.search.aside, name=name, values=values)

    def cases(
        self, condition: Term, if_true: Solver, if_false: Solver, otherwise: Term | None = None
    ) -> Proof:
        return self.finish(
            "cases", if_true, if_false, condition=condition, otherwise=otherwise or negation(condition)
        )

    def restate(self, rest: Term, times: Rational | int = 1) -> Draft:
        """Go on with a relation whose gap, multiplied by `times`, is the claim's."""
        return self if rest is self.goal.claim else self.step("combine", rest=rest, times=times, facts=[])

    def use(self, *multiples: tuple[Rational | int, Term]) -> Draft:
        """Take multiples of known facts away from the claim."""
        parts = [(c if isinstance(c, Rational) else Rational(c), fact) for c, fact in multiples]
        rest = self.normal((self.gap - total(c * self.gap_of(fact) for c, fact in parts)).term)
        relaxed = self.op == ">" and any(len(fact.op) == 1 and self.knows(c, ">") for c, fact in parts)
        self.step("combine", rest=relation(rest.term, ">=" if relaxed else self.op, 0), times=1, facts=parts)
        return self.spend(*(fact for _, fact in parts))

    def spend(self, *facts: Term) -> Draft:
        self.search = replace(self.search, spent=self.search.spent.union(facts))
        return self

    def restart(
        self,
        claim: Term,
        assuming: Sequence[Term],
        values: terms.Values,
        solver: Solver,
        integers: Iterable[str] = (),
        premises: Solver | None = None,
    ) -> Proof:
        """Prove the claim as an instance of a statement with only the given assumptions."""
        names = claim.free.union(*(fact.free for fact in assuming))
        whole = sorted(names & (self.goal.context.integers - values.keys() | set(integers)))
        self.step(
            "lemma",
            solver,
            premises or self.search.aside,
            claim=claim,
            assuming=assuming,
            integers=whole,
            values=values,
        )
        fact = self.latest
        if self.goal.claim.text not in self.goal.context.texts:
            return self.first([lambda draft: draft.use((1, fact)).arithmetic(0), Draft.arithmetic])
        return self.arithmetic()
