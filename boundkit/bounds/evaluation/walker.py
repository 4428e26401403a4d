"""What the evaluators share."""

from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import Any, NoReturn

import sympy
from flint import arb

from boundkit.arrays import Array
from boundkit.errors import InputError
from boundkit.notation.numbers import Number

Values = Mapping[str, Number | Array | arb]

NO_VALUES: Values = MappingProxyType({})
# The signs of left - right under which each relation holds.
SIGNS_OF = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class Undefined(InputError):
    """The expression has no real value at this point."""

    at = NO_VALUES  # on a grid, the numbers there


@cache
def rule_for(evaluator: type, kind: type) -> Callable[[object, sympy.Basic], Any]:
    """The evaluator's method `on_<name>`, for the nearest of a node's classes that has one."""
    names = (f"on_{ancestor.__name__.lower()}" for ancestor in kind.__mro__)
    return next((getattr(evaluator, name) for name in names if hasattr(evaluator, name)), refuse)


def refuse(evaluator: object, node: sympy.Basic) -> NoReturn:
    raise InputError(f"{node} cannot be evaluated: {type(node).__name__} is not a known function")


def outermost_range(total: sympy.Expr) -> tuple[sympy.Expr, sympy.Symbol, sympy.Expr, sympy.Expr]:
    """A Sum's or Product's term, index, first value and last value."""
    *inner, (index, first, last) = total.limits
    return total.func(total.function, *inner) if inner else total.function, index, first, last
