"""Rough values of a question's terms. They only say what is worth asking, and no verdict rests on them.

A vector is a complex number, so it has two coordinates. There are three outcomes, and a set has two elements.
A series has six terms, and an extreme over the reals is one over a few values.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import elementary
from boundkit.kernel.language.terms import Term
from boundkit.notation.phrases import rewritten
from boundkit.prover.floats import FOLDS, Code, Value, integral, is_close, operation, whole

type Key = tuple[Any, ...]  # a name, and then its arguments and the outcome
type Scope = dict[str, Value]  # the bound letters, and the outcome

NO_VALUE = (ArithmeticError, ValueError, TypeError, Rejected)
OUTCOME, HOLE = " outcome", "hole"
CHANCES = (0.5, 0.3, 0.2)
MOST_TERMS = 80
_WINDOW = 5  # the indices that stand for all of an endless range
_PROBES = 4
_GRID = 1e7
_MEANS = frozenset({"Expectation", "VectorExpectation", "Probability", "Variance", "Covariance"})
_LAZY = frozenset({"And", "Or", "Implies", "Occurs"})
_UNEVEN = frozenset({"Max", "Min", "Supremum", "Infimum", "floor", "ceiling", "Size", "Members", "Gradient"})


@dataclass
class Budget:
    """The values that may still be looked up. Once it is spent, nothing has a value."""

    left: int


class Point:
    """Values for all names, each drawn when it is first needed."""

    def __init__(
        self, draw: Callable[[Term], Value], random: frozenset[str], outcomes: int, budget: Budget
    ) -> None:
        self.draw, self.random, self.budget = draw, random, budget
        self.chances = CHANCES if outcomes > 1 else (1.0,)
        self.values: dict[Key, Value] = {}
        self.read: dict[Key, Term] = {}  # what was looked up, for whoever wants to change it
        self.is_faithful = True  # false once a part with a meaning, such as a limit, was given any value
        self.known: dict[object, Value] = {}
        self.shapes: Mapping[str, int] = {}  # 1 for a convex function and -1 for a concave one
        self.filling, self.factor = terms.ONE, 1.0  # of the hole

    def put(self, key: Key, value: Value) -> None:
        self.values[key] = value
        self.forget()

    def forget(self) -> None:
        self.known.clear()
        self.read.clear()

    def outcomes(self, term: Term, scope: Scope) -> list[Scope]:
        """A statement about random letters is about each outcome."""
        if OUTCOME in scope or self.random.isdisjoint(term.free):
            return [scope]
        return [scope | {OUTCOME: outcome} for outcome in range(len(self.chances))]

    def holds(self, statement: Term) -> bool | None:
        """None where it has no value."""
        try:
            return all(self.value(statement, scope) for scope in self.outcomes(statement, {}))
        except NO_VALUE:
            return None

    def is_indifferent(self, term: Term, name: str) -> bool:
        """Whether the term keeps its value when the name has others. One that is only compared may."""
        choices = [x for x in terms.subterms(term) if x.is_statement or x.op in _UNEVEN]
        if any(name in x.free for x in choices):
            return False
        other = Point(self.draw, self.random, len(self.chances), self.budget)
        try:
            before = self.value(term, {})
            other.values = {key: 2 * x + 1 if key[0] == name else x for key, x in self.values.items()}
            return is_close(before, other.value(term, {}))
        except NO_VALUE:
            return False

    def value(self, term: Term, scope: Scope) -> Value:
        return _compiled(term)(self, scope)

    def fill(self, part: Term, factor: float = 1.0) -> Point:
        """To try an edit in a hole costs less than to build the edited claim."""
        self.filling, self.factor = part, factor
        return self

    def key(self, symbol: Term, scope: Scope) -> Key:
        outcome = [scope.get(OUTCOME, 0)] * (symbol.name in self.random)
        return (symbol.name, *(_rounded(self.value(arg, scope)) for arg in symbol.args), *outcome)

    def instances(self, binder: Term, scope: Scope) -> Iterator[Scope]:
        index, *limits = binder.args[1:]
        if name := terms.set_of(binder):
            places = [self.drawn((name, "element", k), Term("whole", name=name)) for k in range(2)]
        else:
            low = 0 if terms.is_infinite(limits[0]) else whole(self.value(limits[0], scope))
            high = low + _WINDOW if terms.is_infinite(limits[1]) else whole(self.value(limits[1], scope))
            if high - low > MOST_TERMS:
                raise OverflowError
            places = list(range(low, high + 1))
        self.budget.left -= len(places)
        if self.budget.left < 0:
            raise OverflowError
        return (scope | {index.name: place} for place in places)

    def compound(self, term: Term, scope: Scope) -> Value:
        op, args = term.op, term.args
        if op in terms.REAL_EXTREMES:
            self.is_faithful = False
            (where, body), x = args[0].args, args[1]
            probes = [scope | {x.name: self.drawn(("probe", _stem(x), k), x)} for k in range(_PROBES)]
            allowed = [inner for inner in probes if self.value(where, inner)] or probes
            return FOLDS[op.removesuffix("Real")]([self.value(body, inner) for inner in allowed])
        if op == "Integral" and args[0].op == "AsFunction" and not any(map(terms.is_infinite, args)):
            self.is_faithful = False
            (body, x), (low, high) = args[0].args, (self.value(end, scope) for end in args[1:])
            return integral(lambda at: self.value(body, scope | {x.name: at}), low, high)
        if op in FOLDS:
            self.is_faithful &= op in terms.QUANTIFIERS or not any(map(terms.is_infinite, args))
            code = _compiled(args[0])
            return FOLDS[op]([code(self, inner) for inner in self.instances(term, scope)])
        if op in _MEANS:
            return self._mean(term, scope)
        if op == "Gradient" and args[0].name in self.shapes:
            return self.bowl(args[0], scope, self.value(args[1], scope))[1]
        if op == "Gradient":
            return self.drawn((f"gradient {args[0].name}", _rounded(self.value(args[1], scope))), term)
        self.is_faithful = False
        if term.is_statement or op == "ForAllReal":
            return True
        if HOLE in term.ops:
            term = rewritten(term, lambda x: self.filling if x.op == HOLE else x)
        return self.drawn((term, *(_rounded(scope[name]) for name in sorted(term.free & scope.keys()))), term)

    def bowl(self, function: Term, scope: Scope, x: Value) -> tuple[Value, Value]:
        """The value and the slope of a convex or a concave function, which a table would not be."""
        name, indices = function.name, [self.value(i, scope) for i in function.args[: function.indices]]
        steepness = self.shapes[name] * abs(self.value(steepness_of(name), {}))
        height = self.drawn(("height", name, *indices), steepness_of(name))
        step = x - self.drawn(("bottom", name, *indices), steepness_of(name))
        root = math.sqrt(1 + abs(step) ** 2)
        return height + steepness * root, steepness * step / root

    def _mean(self, term: Term, scope: Scope) -> Value:
        count = 2 if term.op == "Covariance" else 1
        cases = [(chance, scope | {OUTCOME: outcome}) for outcome, chance in enumerate(self.chances)]
        for given in term.args[count:]:
            if given.is_statement:
                cases = [(chance, case) for chance, case in cases if self.value(given, case)]
            elif not self.random.isdisjoint(given.free):  # its values differ, so it tells the outcome
                cases = [(1.0, {OUTCOME: 0} | scope)]
        total = sum(chance for chance, _ in cases)

        def mean(values: list[Value]) -> Value:
            return sum(chance * x for (chance, _), x in zip(cases, values, strict=True)) / total

        columns = [[self.value(arg, case) for _, case in cases] for arg in term.args[:count]]
        if term.op in ("Variance", "Covariance"):
            first, last = columns[0], columns[-1]
            return mean([x * y for x, y in zip(first, last, strict=True)]) - mean(first) * mean(last)
        return mean(columns[0])

    def drawn(self, key: Key, symbol: Term) -> Value:
        self.budget.left -= 1
        if self.budget.left < 0:
            raise OverflowError
        self.read[key] = symbol
        if (value := self.values.get(key)) is None:
            value = self.values[key] = self.draw(symbol)
        return value


def steepness_of(function: str) -> Term:
    """It bounds both the slope and the curvature of its bowl."""
    return terms.variable(f"steepness of {function}")


def _stem(letter: Term) -> str:
    return letter.name.rstrip("'")


@lru_cache(maxsize=30_000)
def _compiled(term: Term) -> Code:
    """A term is worked out at many points, and its edits share most of its parts."""
    op = term.op
    if op == HOLE:
        return _filled
    if op == "whole":
        return lambda *_: term.name
    if op == "variable":
        return _letter(term)
    if term.name:
        return _remembered(term, _applied(term))
    if op not in _LAZY and (code := operation(term, _compiled)):
        return _remembered(term, code)
    parts = list(map(_compiled, term.args)) if op in _LAZY else []
    match op:
        case "And" | "Or":
            join = all if op == "And" else any
            return lambda point, scope: join(part(point, scope) for part in parts)
        case "Implies":
            return lambda point, scope: not parts[0](point, scope) or parts[1](point, scope)
        case "Size":
            return lambda *_: 2.0
        case "Occurs":
            return lambda point, scope: parts[0](point, scope) > 0.5
    if op not in _MEANS and (plain := elementary(term)) is not term:
        return _compiled(plain)
    return _compound(term)


def _filled(point: Point, scope: Scope) -> Value:
    return point.factor * _compiled(point.filling)(point, scope)


def _letter(term: Term) -> Code:
    name, key = term.name, (term.name,)

    def code(point: Point, scope: Scope) -> Value:
        if name in scope:
            return scope[name]
        return point.drawn((name, scope.get(OUTCOME, 0)) if name in point.random else key, term)

    return code


def _applied(term: Term) -> Code:
    name, parts = term.name, list(map(_compiled, term.args))

    def code(point: Point, scope: Scope) -> Value:
        if name in point.shapes and len(parts) == term.indices + 1:
            return point.bowl(term, scope, parts[-1](point, scope))[0]
        key = (name, *[_rounded(part(point, scope)) for part in parts])
        return point.drawn((*key, scope.get(OUTCOME, 0)) if name in point.random else key, term)

    return code


def _remembered(term: Term, code: Code) -> Code:
    def recalling(point: Point, scope: Scope) -> Value:
        if scope:
            return code(point, scope)
        if (value := point.known.get(term)) is None:
            value = point.known[term] = code(point, scope)
        return value

    return recalling if term.depth > 3 and HOLE not in term.ops else code


def _compound(term: Term) -> Code:
    if HOLE in term.ops:
        return lambda point, scope: point.compound(term, scope)
    free, is_mean = term.free, term.op in _MEANS and len(term.args) == 1

    def code(point: Point, scope: Scope) -> Value:
        varies = not is_mean and not point.random.isdisjoint(free)
        key = (term, *[x for x in scope.items() if x[0] in free or (varies and x[0] is OUTCOME)])
        if (value := point.known.get(key)) is None:
            value = point.known[key] = point.compound(term, scope)
        return value

    return code


def _rounded(x: Value) -> Value:
    """So that two ways to work out one argument give one key."""
    if type(x) is complex:
        return round(x.real * _GRID), round(x.imag * _GRID)
    return x if type(x) is str else round(x * _GRID)
