"""A bound's leading term as one variable grows. sympy's own `O` drops logarithms, so it is not used."""

import operator
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce

import sympy

from boundkit.bounds.bound import Bound
from boundkit.bounds.calculus.series import (
    ONE,
    VANISHING,
    Base,
    Monomial,
    Series,
    compare,
    level,
    sign_of,
    times,
)
from boundkit.bounds.conditions import SideConditionError
from boundkit.bounds.evaluation import partly, truth
from boundkit.bounds.evaluation.inverses import BinomialLimit, KlInverse
from boundkit.bounds.evaluation.walker import SIGNS_OF, outermost_range, rule_for
from boundkit.bounds.points import Point
from boundkit.errors import InputError
from boundkit.notation.numbers import Given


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
        The constants that had no value and no stated sign, and were taken to be positive.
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
    unsigned = [x for x in point.variables.values() if x.is_Symbol and x.is_real is None and x != symbol]
    signed = {x: _with_sign(x, conditions) for x in unsigned if x.name not in point.values}
    expansion, back = _Expansion(symbol), {new: old for old, new in signed.items()}
    for condition in conditions:
        if expansion.fails_in_the_end(condition.xreplace(signed)):
            raise SideConditionError(f"{bound.name} needs {condition}, which fails for large {variable}")
    monomial, coefficient = expansion.series(expression.xreplace(signed)).leading
    order = _as_expression(monomial, symbol) if coefficient != 0 else sympy.S.Zero
    positive = tuple(x.name for x in back if x.is_positive)
    return Growth(order.xreplace(back), sympy.factor_terms(coefficient).xreplace(back), positive)


def _with_sign(constant: sympy.Expr, conditions: list[sympy.Basic]) -> sympy.Expr:
    """Positive, as a bound's constants nearly always are, unless a side condition rules that out."""
    positive = sympy.Symbol(constant.name, positive=True)
    ruled_out = any(truth(condition, {constant.name: positive}) is False for condition in conditions)
    return sympy.Symbol(constant.name, real=True) if ruled_out else positive


def _as_expression(monomial: Monomial, symbol: sympy.Symbol) -> sympy.Expr:
    def factor(base: Base, exponent: sympy.Expr) -> sympy.Expr:
        if isinstance(base, int):
            return reduce(lambda inner, _: sympy.log(inner), range(base), symbol) ** exponent
        return sympy.exp(exponent * _as_expression(base, symbol))

    return sympy.Mul(*(factor(*part) for part in monomial))


class _Expansion:
    def __init__(self, symbol: sympy.Symbol) -> None:
        self.symbol = symbol

    def series(self, node: sympy.Expr) -> Series:
        if self.symbol not in node.free_symbols:
            return Series.constant(node)
        return rule_for(_Expansion, node.__class__)(self, node)

    def arguments(self, node: sympy.Expr) -> list[Series]:
        return [self.series(argument) for argument in node.args]

    def fails_in_the_end(self, condition: sympy.Basic) -> bool:
        """True only if it is an inequality that is seen to fail for all large values."""
        if isinstance(condition, sympy.Rel) and condition.rel_op != "==":
            with suppress(InputError):
                gap = self.series(condition.lhs - condition.rhs)
                return sign_of(gap.leading[1]) not in SIGNS_OF[condition.rel_op]
        return False

    def on_basic(self, node: sympy.Expr) -> Series:
        raise InputError(f"the order of growth of {node} in {self.symbol} was not found")

    def on_symbol(self, node: sympy.Expr) -> Series:
        return Series([(level(0), 1)])

    def on_add(self, node: sympy.Expr) -> Series:
        return reduce(operator.add, self.arguments(node))

    def on_mul(self, node: sympy.Expr) -> Series:
        return reduce(operator.mul, self.arguments(node))

    def on_pow(self, node: sympy.Expr) -> Series:
        base, exponent = self.arguments(node)
        if not node.exp.has(self.symbol):
            return base.power(node.exp)
        return (exponent * base.log()).exp() if sign_of(base.leading[1]) > 0 else self.on_basic(node)

    def on_log(self, node: sympy.Expr) -> Series:
        return self.series(node.args[0]).log()

    def on_exp(self, node: sympy.Expr) -> Series:
        return self.series(node.args[0]).exp()

    def on_hyperbolicfunction(self, node: sympy.Expr) -> Series:
        return self.series(node.rewrite(sympy.exp))

    def on_abs(self, node: sympy.Expr) -> Series:
        (inner,) = self.arguments(node)
        return inner * Series.constant(sign_of(inner.leading[1]))

    def on_minmaxbase(self, node: sympy.Expr) -> Series:
        better = 1 if node.func is sympy.Max else -1
        return reduce(lambda x, y: x if sign_of((x - y).leading[1]) == better else y, self.arguments(node))

    def on_roundfunction(self, node: sympy.Expr) -> Series:
        (inner,) = self.arguments(node)
        if inner.direction > 0:
            return inner + Series([], ONE)
        limit = sympy.S(dict(inner.terms).get(ONE, 0))
        if not limit.is_number:
            return self.on_basic(node)
        side = sign_of((inner - Series.constant(limit)).leading[1]) if limit.is_Integer else 0
        return Series.constant(partly(node.func(limit + sympy.Rational(side, 2), evaluate=False)))

    def diverging(self, node: sympy.Expr, argument: sympy.Expr) -> Series:
        inner = self.series(argument)
        return inner if inner.direction > 0 and sign_of(inner.leading[1]) > 0 else self.on_basic(node)

    def on_harmonic(self, node: sympy.Expr) -> Series:
        if node.args[1:] not in ((), (1,)):
            index = sympy.Dummy("i")
            return self.series(sympy.Sum(index ** -node.args[1], (index, 1, node.args[0])))
        count = self.diverging(node, node.args[0])
        return count.log() + Series.constant(sympy.EulerGamma) + _correction(count, 2)

    def log_factorial(self, node: sympy.Expr, argument: sympy.Expr) -> Series:
        """Stirling's series."""
        if not argument.has(self.symbol):
            return Series.constant(sympy.log(sympy.factorial(argument)))
        count = self.diverging(node, argument)
        main = (count + Series.constant(sympy.S.Half)) * count.log() - count
        return main + Series.constant(sympy.log(2 * sympy.pi) / 2) + _correction(count, 12)

    def on_factorial(self, node: sympy.Expr) -> Series:
        return self.log_factorial(node, node.args[0]).exp()

    def on_gamma(self, node: sympy.Expr) -> Series:
        return self.log_factorial(node, node.args[0] - 1).exp()

    def on_function(self, node: sympy.Expr) -> Series:
        """Taylor's series, where the argument tends to 0."""
        is_smooth = node.func in (sympy.sin, sympy.cos, sympy.tan, sympy.atan, sympy.erf)
        if not is_smooth or (inner := self.series(node.args[0])).direction >= 0:
            return self.on_basic(node)
        x = sympy.Dummy()
        return inner.taylor(lambda n: node.func(x).diff(x, n).subs(x, 0) / sympy.factorial(n))

    def on_binomial(self, node: sympy.Expr) -> Series:
        top, bottom = node.args
        if bottom.is_Integer:
            self.diverging(node, top)
            return self.series(sympy.expand_func(node))
        logs = [self.log_factorial(node, argument) for argument in (top, bottom, top - bottom)]
        return (logs[0] - logs[1] - logs[2]).exp()

    def on_sum(self, node: sympy.Expr) -> Series:
        """For terms that are a factor in the variable times a power and a logarithm of the index."""
        term, index, first, last = outermost_range(node)
        if first.has(self.symbol):
            return self.on_basic(node)
        outside, inside = term.as_independent(index, as_Add=False)
        if inside.has(self.symbol):
            parts = sympy.Add.make_args(sympy.expand(term, force=True))
            if len(parts) == 1 and parts[0].as_independent(index, as_Add=False)[1].has(self.symbol):
                return self.on_basic(node)
            return reduce(
                operator.add, (self.series(sympy.Sum(part, (index, first, last))) for part in parts)
            )
        if not last.has(self.symbol):
            return self.series(outside) * Series.constant(sympy.Sum(inside, (index, first, last)))
        return self.series(outside) * self.integrated(node, inside)

    def integrated(self, node: sympy.Expr, term: sympy.Expr) -> Series:
        _, index, first, last = outermost_range(node)
        count = self.diverging(node, last)
        if term == 1:
            return count - Series.constant(first - 1)
        monomial, coefficient = _Expansion(index).series(term).leading
        if compare(monomial, times(level(0, -1), level(1, -2))) <= 0:
            return Series([(ONE, sympy.Sum(term, (index, first, sympy.oo)))], VANISHING)
        power, logs = (dict(monomial).get(depth, sympy.S.Zero) for depth in (0, 1))
        if not dict(monomial).keys() <= {0, 1} or (power == -1 and sign_of(logs + 1) <= 0):
            return self.on_basic(node)
        if power == -1:
            return _roughly(count.log().power(logs + 1), coefficient / (logs + 1))
        return _roughly(count.power(power + 1) * count.log().power(logs), coefficient / (power + 1))

    def on_klinverse(self, node: KlInverse) -> Series:
        q, budget = node.args
        if q.has(self.symbol) or self.series(budget).direction >= 0:
            return self.on_basic(node)
        return Series.constant(q) + _roughly(
            self.series(budget if q == 0 else sympy.sqrt(2 * q * (1 - q) * budget))
        )

    def on_binomiallimit(self, node: BinomialLimit) -> Series:
        """With a fixed count the law tends to Poisson's, whose mean is trials × limit."""
        count, trials, delta = node.args
        if count.has(self.symbol) or delta.has(self.symbol):
            return self.on_basic(node)
        mean = -sympy.log(delta) if count == 0 else sympy.Limit(trials * node, self.symbol, sympy.oo)
        return _roughly(self.diverging(node, trials).power(-sympy.S.One), mean)


def _correction(count: Series, divisor: int) -> Series:
    inverse = count.power(-sympy.S.One)
    return inverse * Series.constant(sympy.Rational(1, divisor)) + Series([], (inverse * inverse).size)


def _roughly(series: Series, factor: sympy.Expr = 1) -> Series:
    """Its leading term times a factor, with an error that is only known to be smaller."""
    monomial, coefficient = series.leading
    return Series([(monomial, coefficient * factor)], times(monomial, VANISHING))
