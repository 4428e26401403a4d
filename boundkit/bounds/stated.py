"""What must be said beside a bound's number: the values, the confidence, the assumptions and the source."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

import sympy

from boundkit.arrays import Array
from boundkit.bounds.evaluation import Undefined, partly
from boundkit.notation.numbers import Number
lazy from boundkit.bounds.bound import Bound
lazy from boundkit.bounds.points import Point

_A_CHANCE = "chance|probabilit|confidence|fail"
_OF_FAILING = r"(chance|probability) (of fail|that (it|the bound) fails)|failure (chance|probability)"


@dataclass(frozen=True, eq=False)
class Value:
    name: str
    value: Number | Array
    meaning: str


@dataclass(frozen=True, eq=False)
class Stated:
    bound: Bound
    values: tuple[Value, ...]
    failure: sympy.Expr  # as in `Bound`, at the values

    @classmethod
    def of(cls, point: Point, further: Mapping[str, Number] = {}) -> Stated:
        bound, values = point.bound, point.exact_values() | dict(further)
        own = [Value(name, value, bound.legend.get(name, "")) for name, value in values.items()]
        try:
            failure = sympy.nan if bound.failure is sympy.nan else partly(bound.failure, values)
        except Undefined:
            failure = sympy.nan
        return cls(bound, (*bound.values, *own), failure)

    @property
    def confidence(self) -> Fraction | None:
        """1 if the bound is sure, and None if the chance that it fails is not known."""
        if not self.failure.is_Rational:
            return None
        return max(1 - Fraction(self.failure.p, self.failure.q), Fraction(0))


def failure_of(bound: Bound) -> sympy.Expr:
    """The variable that the legend calls the chance of failing; or a delta that stands where one does."""
    numbers = {name: x for name, x in bound.variables.items() if x.is_Symbol}
    delta = numbers.get("delta")
    if delta is not None and "delta" not in bound.legend and _stands_as_a_chance(delta, bound.expression):
        return delta
    called = (
        x
        for name, x in numbers.items()
        if re.search(_A_CHANCE if name == "delta" else _OF_FAILING, bound.legend.get(name, ""))
    )
    return sympy.Add(*called)


def _stands_as_a_chance(delta: sympy.Symbol, formula: sympy.Expr) -> bool:
    """Only in binomial limits, or in logarithms that have no value at 0, unlike log(1 + delta)."""
    tails = [x for x in formula.atoms(sympy.Function) if x.func.__name__ == "BinomialLimit"]
    tails += [x for x in formula.atoms(sympy.log) if x.subs(delta, 0).has(sympy.zoo, sympy.nan)]
    return formula.has(delta) and not formula.xreplace({tail: sympy.Dummy() for tail in tails}).has(delta)
