"""Proved claims as lemmas, with values for their letters that are given or else found by matching."""

import itertools
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from boundkit.kernel import certificate
from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_any
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import Vocabulary
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.kernel.language.vectors import gradient_name
from boundkit.prover.tactics import lemmas, shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.instantiation import with_instance

type Values = dict[str, Term | Lambda]
MAX_MATCHES = 6


@dataclass(frozen=True, eq=False)
class Proved:
    """The kernel checks its steps again wherever it is used."""

    certificate: Mapping[str, Any]

    @cached_property
    def goal(self) -> Goal:
        return certificate.first_goal(self.certificate)

    @property
    def names(self) -> frozenset[str]:
        return terms.conjunction(self.goal.claim, *self.goal.assumed).free

    @property
    def random(self) -> set[str]:
        return {*self.certificate.get("random", ()), *self.certificate.get("events", ())}

    def checked(self) -> Proved:
        try:
            certificate.check(self.certificate)
        except Rejected as error:
            raise Rejected(f"a lemma's certificate does not check: {error}") from None
        require(
            not self.certificate.get("lemmas"), "a theorem of a result file cannot be a lemma for a claim"
        )
        return self

    def values(self, formulas: Mapping[str, Term], outcome: Term) -> Values:
        """The keys are as in claims, such as `X[i]`. The formulas are explicit in the outcome."""
        words, found = (
            Vocabulary(frozenset(self.certificate.get("functions", ()))),
            dict[str, Term | Lambda](),
        )
        for key, formula in formulas.items():
            head, value = as_any(key, words), terms.indicator(formula) if formula.is_statement else formula
            if head.name in self.random:
                head = Term("call", *head.args, outcome, name=head.name, indices=head.indices)
            found[head.name] = Lambda(head, value) if head.args else value
            if head.op == value.op == "call" and head.args[-1:] == value.args[-1:]:  # another name for f
                slopes = (
                    Term("call", *f.args, name=gradient_name(f.name), indices=f.indices)
                    for f in (head, value)
                )
                found[gradient_name(head.name)] = Lambda(*slopes)
        return {name: value for name, value in found.items() if name in self.names}

    def add(self, draft: Draft, values: terms.Values) -> Draft:
        """Make its claim at the values the draft's latest fact."""
        for name, value in values.items():
            if isinstance(value, Lambda) and len(_uses(name, value)) > 1:
                # The kernel reads X(ω) = X[i](ω) as two uses of one name.
                stated = json.dumps(self.certificate, ensure_ascii=False)
                new = terms.fresh_variable(f"{name}_", {*re.findall(r"\w+", stated), *draft.goal.names}).name
                head = Term(value.head.op, *value.head.args, name=new, indices=value.head.indices)
                others = {letter: other for letter, other in values.items() if letter != name}
                moved = Proved(_renamed(self.certificate, name, new))
                return moved.add(draft, others | {new: Lambda(head, value.body)})
        return with_instance(draft, self.goal, lambda _: list(self.certificate["steps"]), values)

    def matches(self, draft: Draft) -> Iterator[Values]:
        """Values at which its means are the claim's, completed by matching its assumptions to the facts."""
        patterns, places = (_means(statement) for statement in (self.goal.claim, draft.goal.claim))
        found: list[Values] = []
        for pattern, place in [(self.goal.claim, draft.goal.claim), *itertools.product(patterns, places)]:
            for start in [{}, *found[:MAX_MATCHES]]:
                values = _match(draft, pattern, place, start, {})
                found += [values] if values and values not in found else []
        for values in sorted(found, key=len, reverse=True)[:MAX_MATCHES]:
            if self.names - (values := self._completed(draft, values)).keys() <= draft.goal.names:
                yield values
        if self.names <= draft.goal.names:
            yield {}

    def _completed(self, draft: Draft, values: Values) -> Values:
        about_random = (f for f in self.goal.assumed if f.free & self.random and not is_existence(f))
        for assumption in about_random:
            fitting = (_match(draft, assumption, fact, values, {}) for fact in draft.goal.context.facts)
            values = next((more for more in fitting if more and more != values), values)
        return values


def _uses(name: str, function: Lambda) -> set[tuple[str, tuple[str, int, int]]]:
    return {use for use in function.head.symbols | function.body.symbols if use[0] == name}


def _renamed(data: Any, old: str, new: str, is_step: bool = True) -> Any:
    """A certificate, or a part of it, with another name in all its mathematics."""
    if isinstance(data, str):
        return re.sub(rf"(?<![\w']){re.escape(old)}(?![\w'])", new, data)
    if isinstance(data, list):
        return [_renamed(item, old, new) for item in data]
    if not isinstance(data, Mapping):
        return data
    if not is_step:
        return {_renamed(key, old, new): _renamed(item, old, new) for key, item in data.items()}
    return {
        key: item if key in ("rule", "name") else _renamed(item, old, new, False)
        for key, item in data.items()
    }


def _means(statement: Term) -> list[Term]:
    return shapes.visible(statement, ops=["MeanOf"])[::-1]


def _match(draft: Draft, pattern: Term, term: Term, values: Values, bound: dict[str, Term]) -> Values | None:
    """Extend the values so that the pattern becomes the term. `bound` pairs their bound variables."""
    if pattern.is_statement != term.is_statement:
        return None
    if pattern.free <= values.keys() | bound.keys():
        return values if _are_alike(draft, terms.substitute(pattern, values | bound), term) else None
    if pattern.name and all(arg.name in bound for arg in pattern.args):
        head = terms.substitute(pattern, bound)
        if not term.free.isdisjoint(x.name for x in bound.values() if x not in head.args):
            return None
        return values | {pattern.name: Lambda(head, term) if head.args else term}
    if {pattern.op, term.op} in ({"<=", ">="}, {"<", ">"}):
        term = Term(pattern.op, *term.args[::-1])
    if (pattern.op, len(pattern.args)) != (term.op, len(term.args)):
        if pattern.is_statement or not is_simple(pattern) or not pattern.free.isdisjoint(bound):
            return None
        numbers = {name: value for name, value in values.items() if isinstance(value, Term)}
        solved = lemmas.match(draft, pattern, term, numbers)
        return None if solved is None else values | solved
    pairs = [(general, given, bound) for general, given in zip(pattern.args, term.args, strict=True)]
    if pattern.op in terms.BINDERS:
        pairs = [(pattern.args[0], term.args[0], bound | {pattern.args[1].name: term.args[1]}), *pairs[2:]]
    for general, given, inside in pairs:
        if (more := _match(draft, general, given, values, inside)) is None:
            return None
        values = more
    return values


def _are_alike(draft: Draft, first: Term, second: Term) -> bool:
    """Only a guess, since the terms need not be defined here."""
    if first is second or (first.op == second.op and first.op in terms.BINDERS):
        return True
    if first.is_statement:
        return first.op == second.op and all(
            map(_are_alike, itertools.repeat(draft), first.args, second.args)
        )
    return draft.normal(first).term is draft.normal(second).term
