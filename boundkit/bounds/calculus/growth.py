"""A bound's leading term as one variable grows. sympy's own `O` drops logarithms, so it is not used."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import sympy

from boundkit.bounds.bound import Bound
from boundkit.bounds.conditions import SideConditionError
from boundkit.bounds.evaluation import partly, truth
from boundkit.bounds.evaluation.walker import SIGNS_OF
from boundkit.bounds.points import Point
from boundkit.errors import InputError
from boundkit.kernel.faults import Rejected
from boundkit.notation.numbers import Given
lazy from boundkit.bounds.calculus.leading_terms import Asymptotics


@dataclass(frozen=True, repr=False)
class Growth:
    """A bound's leading term. The bound over it tends to 1, wherever the coefficient is not 0.

    Attributes
    ----------
    order
        The part that depends on the variable.
    coefficient
        The constant that multiplies it.
    positive
        The constants that had no value, and were taken to be positive where nothing says that they are.
    """

    order: sympy.Expr
    coefficient: sympy.Expr
    positive: tuple[str, ...] = ()

    @property
    def leading_term(self) -> sympy.Expr:
        """The coefficient times the order."""
        return self.coefficient * self.order

    def __repr__(self) -> str:
        signs = f", for positive {', '.join(self.positive)}" if self.positive else ""
        return f"{self.order}, times {self.coefficient}{signs}"


def growth(bound: Bound, variable: str, values: Mapping[str, Given]) -> Growth:
    named = {bound.aliases.get(keyword, keyword) for keyword in (variable, *values)}
    defaults = {name: value for name, value in bound.defaults.items() if name not in named}
    point = Point(bound, {**defaults, **values}, free=[variable], partial=True)
    symbol = point.variables[point.free[0]]
    expression = partly(point.expression, point.unknowns() | point.exact_values())
    conditions = [partly(condition, point.unknowns()) for condition in point.open_conditions()]
    constants = [x for x in point.unknowns().values() if x != symbol]
    unsigned = [x for x in constants if x.is_real is None]
    try:
        with suppress(Rejected):
            return _growth(bound, expression, conditions, symbol, unsigned)
        may_be_zero = [x for x in constants if x.is_nonnegative and not x.is_positive]
        return _growth(bound, expression, conditions, symbol, unsigned + may_be_zero)
    except Rejected as fault:
        raise InputError(f"the order of growth in {variable} was not found: {fault}") from None


def _growth(
    bound: Bound,
    expression: sympy.Expr,
    conditions: list[sympy.Basic],
    x: sympy.Symbol,
    unsigned: list[sympy.Expr],
) -> Growth:
    signed = {constant: _with_sign(constant, conditions) for constant in unsigned}
    positive = tuple(sorted(constant.name for constant in signed.values() if constant.is_positive))
    signed[x] = sympy.Symbol(x.name, positive=True)
    asymptotics = Asymptotics(signed[x], [condition.xreplace(signed) for condition in conditions])
    for condition in conditions:
        if condition.is_Relational and condition.rel_op != "==":
            gap = (condition.lhs - condition.rhs).xreplace(signed)
            if asymptotics.signs(gap).isdisjoint(SIGNS_OF[condition.rel_op]):
                raise SideConditionError(f"{bound.name} needs {condition}, which fails for large {x}")
    coefficient, order = asymptotics.leading(expression.xreplace(signed))
    order, back = order if coefficient != 0 else sympy.S.Zero, {new: old for old, new in signed.items()}
    return Growth(order.xreplace(back), sympy.factor_terms(coefficient).xreplace(back), positive)


def _with_sign(constant: sympy.Expr, conditions: list[sympy.Basic]) -> sympy.Expr:
    """Positive, as a bound's constants nearly always are, unless a side condition rules that out."""
    positive = sympy.Symbol(constant.name, positive=True)
    ruled_out = any(truth(condition, {constant.name: positive}) is False for condition in conditions)
    return sympy.Symbol(constant.name, real=True) if ruled_out else positive
