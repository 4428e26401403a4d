"""Rough values of a question's terms. They only say what is worth asking, and no verdict rests on them.

A vector is a complex number, so it has two coordinates. There are three outcomes, and a set has two elements.
"""

import math
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import elementary
from boundkit.kernel.language.terms import Term

type Value = Any  # a float, a complex number or a truth value
type Key = tuple[Any, ...]  # a name, and then its arguments and the outcome
type Scope = dict[str, Value]  # the bound letters, and the outcome

NO_VALUE = (ArithmeticError, ValueError, TypeError)
OUTCOME = " outcome"
CHANCES = (0.5, 0.3, 0.2)
MOST_TERMS = 80
_WINDOW = 5  # the indices that stand for all of an endless range
_TOLERANCE = 1e-8
_UNEVEN = frozenset({"Max", "Min", "Supremum", "Infimum", "floor", "ceiling", "Size", "Members", "Gradient"})


def _binomial(n: float, k: float) -> float:
    return float(math.comb(_whole(n), _whole(k))) if k >= 0 else 0.0


def _whole(x: float) -> int:
    if x != round(x) or abs(x) > 10_000:
        raise ValueError
    return round(x)


def is_close(left: Value, right: Value) -> bool:
    return bool(abs(left - right) <= _TOLERANCE * (abs(left) + abs(right)) + 1e-11)


_PLAIN: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("+", "VectorAdd"), lambda *parts: sum(parts)),
    **dict.fromkeys(("*", "Scaled"), lambda *parts: math.prod(parts)),
    **dict.fromkeys(("Abs", "Norm"), abs),
    **{op: getattr(math, op) for op in ("sqrt", "exp", "log", "sin", "cos", "tan", "atan", "erf", "gamma")},
    "neg": operator.neg,
    "/": operator.truediv,
    "**": math.pow,
    "E": lambda: math.e,
    "pi": lambda: math.pi,
    "floor": lambda x: math.floor(x + 1e-12),
    "Max": lambda *parts: max(parts),
    "Min": lambda *parts: min(parts),
    "factorial": lambda n: float(math.factorial(_whole(n))),
    "binomial": _binomial,
    "harmonic": lambda n, p=1: sum(k**-p for k in range(1, _whole(n) + 1)),
    "Inner": lambda u, v: (u * v.conjugate()).real,
    "Eq": is_close,
    "Ne": lambda a, b: not is_close(a, b),
    "<=": lambda a, b: a < b or is_close(a, b),
    ">=": lambda a, b: a > b or is_close(a, b),
    "<": lambda a, b: a < b and not is_close(a, b),
    ">": lambda a, b: a > b and not is_close(a, b),
    "Not": operator.not_,
    "Equivalent": operator.eq,
    "Size": lambda _: 2.0,
}
_JOINS: dict[str, Callable[..., Value]] = {
    "Sum": sum, "VectorSum": sum, "Product": math.prod, "ForAll": all, "Exists": any,
    "Supremum": max, "Infimum": min,
}  # fmt: skip


@dataclass
class Budget:
    """The operations that may still be worked out. Once it is spent, nothing has a value."""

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
        self._known: dict[object, Value] = {}

    def put(self, key: Key, value: Value) -> None:
        self.values[key] = value
        self.forget()

    def forget(self) -> None:
        self._known.clear()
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
        if term.op == "number":
            return term.value.numerator / term.value.denominator
        if term.op == "variable" and term.name in scope:
            return scope[term.name]
        key: object = term
        if scope:
            is_random = not self.random.isdisjoint(term.free)
            key = (term, *[x for x in scope.items() if x[0] in term.free or (is_random and x[0] is OUTCOME)])
        if key not in self._known:
            self._known[key] = self._value(term, scope)
        return self._known[key]

    def key(self, symbol: Term, scope: Scope) -> Key:
        outcome = [scope.get(OUTCOME, 0)] * (symbol.name in self.random)
        return (symbol.name, *(_rounded(self.value(arg, scope)) for arg in symbol.args), *outcome)

    def instances(self, binder: Term, scope: Scope) -> Iterator[Scope]:
        index, *limits = binder.args[1:]
        if name := terms.set_of(binder):
            places = [self._drawn((name, "element", k), Term("whole", name=name)) for k in range(2)]
        else:
            low = 0 if terms.is_infinite(limits[0]) else _whole(self.value(limits[0], scope))
            high = low + _WINDOW if terms.is_infinite(limits[1]) else _whole(self.value(limits[1], scope))
            if high - low > MOST_TERMS:
                raise OverflowError
            places = list(range(low, high + 1))
        return (scope | {index.name: place} for place in places)

    def _value(self, term: Term, scope: Scope) -> Value:
        self.budget.left -= 1
        if self.budget.left < 0:
            raise OverflowError
        op, args = term.op, term.args
        if op == "whole":
            return term.name
        if term.name:
            return self._drawn(self.key(term, scope), term)
        if op in _PLAIN:
            return _PLAIN[op](*[self.value(arg, scope) for arg in args])
        if op in _JOINS and (op in terms.QUANTIFIERS or not any(map(terms.is_infinite, args))):
            return _JOINS[op]([self.value(args[0], inner) for inner in self.instances(term, scope)])
        match op:
            case "And" | "Or":
                return (all if op == "And" else any)(self.value(arg, scope) for arg in args)
            case "Implies":
                return not self.value(args[0], scope) or self.value(args[1], scope)
            case "Piecewise" | "ITE":
                return self.value(args[1 if self.value(args[0], scope) else 2], scope)
            case "Occurs":
                return self.value(args[0], scope) > 0.5
            case "Gradient":
                return self._drawn((f"gradient {args[0].name}", _rounded(self.value(args[1], scope))), term)
            case "Expectation" | "VectorExpectation" | "Probability" | "Variance" | "Covariance":
                return self._mean(term, scope)
        if (plain := elementary(term)) is not term:
            return self.value(plain, scope)
        self.is_faithful = False
        if term.is_statement or op == "ForAllReal":
            return True
        return self._drawn(
            (term, *(_rounded(scope[name]) for name in sorted(term.free & scope.keys()))), term
        )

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

    def _drawn(self, key: Key, symbol: Term) -> Value:
        self.read[key] = symbol
        if key not in self.values:
            self.values[key] = self.draw(symbol)
        return self.values[key]


def _rounded(x: Value) -> Value:
    """So that two ways to work out one argument give one key."""
    if isinstance(x, complex):
        return complex(round(x.real, 7), round(x.imag, 7))
    return round(x, 7) if isinstance(x, float) else x
