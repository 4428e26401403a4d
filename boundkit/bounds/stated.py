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
    """Its delta, if the legend calls that a chance; or if there is none, and delta stands where one does."""
    delta = bound.variables.get("delta")
    if delta is None or not delta.is_Symbol:
        return sympy.S.Zero
    if "delta" in bound.legend:
        return (
            delta if re.search("chance|probabilit|confidence|fail", bound.legend["delta"]) else sympy.S.Zero
        )
    tails = [x for x in bound.expression.atoms(sympy.Function) if x.func.__name__ in ("log", "BinomialLimit")]
    rest = bound.expression.xreplace({tail: sympy.Dummy() for tail in tails})
    return sympy.S.Zero if rest.has(delta) or not bound.expression.has(delta) else delta
