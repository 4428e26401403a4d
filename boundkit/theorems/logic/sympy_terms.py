"""From sympy's expressions into the logic."""

from collections.abc import Mapping
from typing import Any

import sympy

from boundkit.errors import InputError
from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.logic.numbers import binomial, ceil_log2, power2
from boundkit.theorems.logic.terms import (
    Max,
    Meaning,
    Min,
    Sum,
    Term,
    as_term,
    build,
    exp,
    floor,
    fresh_variable,
    integers,
    log,
    sqrt,
    substitute,
)

_RELATIONS = {"<=": "<=", "<": "<", "==": "="}


def from_sympy(expression: sympy.Expr, /, **meanings: Meaning) -> Term:
    """Turn a sympy expression, such as a bound's, into a term.

    `2**n` and `binomial(n, r)` have their usual meaning only where n is a whole number ≥ 0. A sum over a
    reversed range is 0. What sympy's symbols declare is no part of a term: `assume` it.

    Parameters
    ----------
    expression
        The expression or relation.
    **meanings
        A term for each symbol, and a function for each indexed name. A sum's index may mean something like
        `j + 1`: the sum then runs over j, with its limits moved.

    Examples
    --------
    >>> import sympy
    >>> from boundkit.theorems.logic import from_sympy, integers
    >>> [n] = integers("n")
    >>> from_sympy(sympy.Symbol("k") - 1, k=2 * n)
    2·n - 1
    """
    return _Reader(meanings).read(expression)


class _Reader:
    def __init__(self, meanings: Mapping[str, Any]) -> None:
        self.meanings = meanings

    def read(self, expression: sympy.Expr) -> Term:
        if expression.is_Rational:
            return as_term(expression)
        if expression.is_Indexed:
            return as_term(self._meaning(expression.base)(*map(self.read, expression.indices)))
        if expression.is_Symbol:
            return as_term(self._meaning(expression))
        if expression.is_Relational:
            return self._relation(expression)
        kind = type(expression).__name__
        own = {
            "Add": self._add,
            "Mul": self._mul,
            "Pow": self._pow,
            "Sum": self._sum,
            "ceiling": self._ceiling,
        }
        if kind in own:
            return own[kind](expression)
        [s] = integers("s")
        rules: dict[str, Any] = {
            "Exp1": lambda: exp(1),
            "Abs": abs,
            "harmonic": lambda n: Sum(s, 1, n + 1, 1 / s),
            "Max": Max,
            "Min": Min,
        } | {function.name: function for function in (log, exp, floor, binomial)}
        if kind not in rules or len(expression.args) > (1 if kind in ("harmonic", "log") else 2):
            raise NotEstablished(f"the logic has no term for {expression}")
        return rules[kind](*map(self.read, expression.args))

    def _meaning(self, symbol: sympy.Expr) -> Any:
        if str(symbol) not in self.meanings:
            raise InputError(f"{symbol} has been given no meaning in the logic")
        return self.meanings[str(symbol)]

    def _relation(self, relation: sympy.Expr) -> Term:
        if relation.rel_op == "!=":
            return self.read(relation.lhs) != self.read(relation.rhs)
        ordered = relation.reversed if relation.rel_op in (">", ">=") else relation
        return build(_RELATIONS[ordered.rel_op], self.read(ordered.lhs), self.read(ordered.rhs))

    def _add(self, total: sympy.Expr) -> Term:
        parts = sorted(total.as_ordered_terms(), key=lambda part: part.is_Number)
        result = self.read(parts[0])
        for part in parts[1:]:
            result = result - self.read(-part) if part.as_coeff_Mul()[0] < 0 else result + self.read(part)
        return result

    def _mul(self, product: sympy.Expr) -> Term:
        factors = product.as_ordered_factors()
        below = [factor for factor in factors if factor.is_Pow and factor.exp.is_Number and factor.exp < 0]
        above = [self.read(factor) for factor in factors if factor not in below] or [as_term(1)]
        result = above[0]
        for factor in above[1:]:
            result = result * factor
        for factor in below:
            result = self._divided(result, factor)
        return result

    def _divided(self, top: Term, power: sympy.Expr) -> Term:
        """`top` times a negative power, one factor at a time, so that 1/x² is 1/x times 1/x."""
        if power.exp.is_Integer and power.exp < -1:
            return self._divided(top / self.read(power.base), power.base ** (power.exp + 1))
        return top / self.read(power.base**-power.exp)

    def _pow(self, power: sympy.Expr) -> Term:
        base, exponent = power.args
        if exponent.is_Number and exponent < 0:
            return self._divided(as_term(1), power)
        if exponent.is_Integer and exponent > 1:
            return self.read(base) ** int(exponent)
        if 2 * exponent == 1:
            return sqrt(self.read(base))
        if base == 2:
            return power2(self.read(exponent))
        raise NotEstablished(f"the logic has no term for {power}")

    def _ceiling(self, rounded: sympy.Expr) -> Term:
        inside = rounded.args[0]
        if isinstance(natural := inside * sympy.log(2), sympy.log):
            return ceil_log2(self.read(natural.args[0]))
        top, bottom = inside.as_numer_denom()
        if not bottom.is_Integer:
            return -floor(-self.read(inside))
        return (self.read(top) + (int(bottom) - 1)) // int(bottom)

    def _sum(self, total: sympy.Expr) -> Term:
        *inner, (symbol, low, high) = total.limits
        meaning = self.meanings.get(str(symbol), integers(str(symbol))[0])
        offset = meaning.args[1] if meaning.op == "+" and meaning.args[1].op == "constant" else 0
        index, body = meaning - offset, total.func(total.function, *inner) if inner else total.function
        fresh = fresh_variable("int")
        summand = _Reader({**self.meanings, str(symbol): fresh + offset}).read(body)
        if index in summand.free:
            raise InputError(f"the sum over {symbol} would capture {index}: give {symbol} another meaning")
        summand = substitute(summand, {fresh: index})
        return Sum(index, self.read(low) - offset, self.read(high) + 1 - offset, summand)
