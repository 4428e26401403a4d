"""Statements that could be proved if they turn out to be needed."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics.draft import Draft, Proof, Tactic

_A, _B = terms.variable("a"), terms.variable("b")


class Row(NamedTuple):
    statement: Term
    show: Tactic  # proves the statement, as the claim of a draft in which it is yet to be shown defined
    is_given: bool = False  # a fact, or an instance of one at an index, and so likely to matter
    outcome: Term | None = None  # if so, it is shown for almost all values of this, before one is fixed

    def add(self, draft: Draft) -> Draft:
        if self.outcome is None:
            return draft.have(self.statement, draft.by_undefined(self.show))
        if self.outcome.name in draft.goal.names:
            return draft.have(self.statement, draft.by(Draft.arithmetic))
        return draft.have(almost_all(self.statement, self.outcome), draft.by_undefined(self.show))

    def hence(self, statement: Term, then: Tactic = Draft.arithmetic) -> Row:
        return Row(statement, lambda draft: then(self.add(draft).defined()))


def by_rule(statement: Term, rule: str, **fields: object) -> Row:
    return Row(statement, lambda draft: draft.step(rule, **fields).arithmetic(0))


def classical(statement: Term, name: str, **values: Term) -> Row:
    return Row(statement, lambda draft: draft.classical(name, **values).arithmetic(0))


def consequences(row: Row) -> Iterator[Row]:
    """What is linear in inner products or in values: the two sides of an Abs, and squares of norms."""
    if row.statement.op not in (*terms.INEQUALITIES, "Eq"):
        return
    op, sides = row.statement.op, row.statement.args
    for small, large in {"<": [sides], ">": [sides[::-1]], "E": [sides, sides[::-1]]}[op[0]]:
        values = {"a": small, "b": large}
        if small.op == "Abs" and not small.ops.isdisjoint(("call", "Inner", "Norm")):
            for claim in (relation(_A, "<=", _B), relation(-_A, "<=", _B)):
                yield by_numbers(
                    claim, [relation(Term("Abs", _A), "<=", _B)], values | {"a": small.args[0]}, row
                )
        is_size = small.op in ("Norm", "Abs") or (large.op == "Norm" and small.value > 0)
        if is_size and not row.statement.ops.isdisjoint(("call", "Norm")):
            order = [relation(0, "<=", _A), relation(_A, "<=", _B)]
            yield by_numbers(relation(_A**2, "<=", _B**2), order, values, row)


def markov(indicators: Iterable[Term]) -> Iterator[Row]:
    """What is at least t on an event is at least t times its indicator, and so for squares."""
    for test in (part.args[0] for part in indicators if part.args[0].op in (">", ">=")):
        chance, signs = terms.indicator(Term(test.op, _A, _B)), [relation(x, ">=", 0) for x in (_A, _B)]
        for power in (1, 2) if test.args[0].op in ("Norm", "Abs") else (1,):
            yield by_numbers(
                relation(_B**power * chance, "<=", _A**power), signs, dict(zip("ab", test.args, strict=True))
            )


def square_of_a_number(number: Term) -> Row:
    return by_numbers(relation(_A**2, ">=", 0), [], {"a": number})


def by_numbers(claim: Term, assuming: list[Term], values: dict[str, Term], *premises: Row) -> Row:
    """An instance of a statement about numbers, which z3 would not see among the inner products."""

    def show(draft: Draft) -> Proof:
        for premise in premises:
            premise.add(draft)
        solver = draft.by(Draft.arithmetic)
        return draft.defined().restart(claim, assuming, values, solver, premises=solver)

    return Row(terms.substitute(claim, values), show)
