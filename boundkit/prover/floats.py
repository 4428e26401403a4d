"""The operators in floating point, for the searches that try values. No verdict rests on them.

A vector is a float or a complex number, so it has one coordinate or two. A term is compiled once to a
function of a model and the bound letters, and each search has its own meaning for names, binders and means.
"""

import cmath
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

lazy from flint import fmpq

from boundkit.kernel.faults import Undefined
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import Term
lazy from boundkit.kernel.values import EXACT, in_balls

type Value = Any  # a float, a complex number or a truth value
type Code = Callable[[Any, Any], Value]

_LARGEST_COUNT = 10_000
_GAUSS = ((0.5 - 0.15**0.5, 5 / 18), (0.5, 8 / 18), (0.5 + 0.15**0.5, 5 / 18))
is_close = partial(cmath.isclose, rel_tol=2e-8, abs_tol=1e-11)
FOLDS: Mapping[str, Callable[..., Value]] = {
    "Sum": sum, "VectorSum": sum, "Product": math.prod, "ForAll": all, "Exists": any,
    "Supremum": max, "Infimum": min,
}  # fmt: skip


def whole(x: float) -> int:
    if x != round(x) or abs(x) > _LARGEST_COUNT:
        raise ValueError
    return round(x)


_OF_TWO = dict.fromkeys(("+", "VectorAdd"), operator.add) | dict.fromkeys(("*", "Scaled"), operator.mul)
_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("+", "VectorAdd"), lambda *parts: sum(parts)),
    **dict.fromkeys(("*", "Scaled"), lambda *parts: math.prod(parts)),
    **dict.fromkeys(("Abs", "Norm"), abs),
    **{op: getattr(math, op) for op in ("sqrt", "exp", "log", "gamma")},
    "neg": operator.neg,
    "/": operator.truediv,
    "**": math.pow,
    "E": lambda: math.e,
    "pi": lambda: math.pi,
    "floor": lambda x: math.floor(x + 1e-9),
    "Max": lambda *parts: max(parts),
    "Min": lambda *parts: min(parts),
    "factorial": lambda n: float(math.factorial(whole(n))),
    "binomial": lambda n, k: float(math.comb(whole(n), whole(k))) if k >= 0 else 0.0,
    "Inner": lambda u, v: (u * v.conjugate()).real,
    "Eq": is_close,
    "Ne": lambda a, b: not is_close(a, b),
    "<=": lambda a, b: a < b or is_close(a, b),
    ">=": lambda a, b: a > b or is_close(a, b),
    "<": lambda a, b: a < b and not is_close(a, b),
    ">": lambda a, b: a > b and not is_close(a, b),
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "Implies": operator.le,
    "Equivalent": operator.eq,
}


@cache
def _function(op: str) -> Callable[..., Value] | None:
    """Any other operator has the value that the table gives it, by `math` if that has the same name."""
    if op in _FUNCTIONS or op not in OPERATORS:
        return _FUNCTIONS.get(op)
    if op in EXACT:
        return partial(_by_the_kernel, EXACT[op])
    ball = OPERATORS[op].ball
    return getattr(math, ball, partial(_by_the_kernel, partial(in_balls, ball))) if ball else None


def _by_the_kernel(function: Callable[..., Value], *args: float) -> float:
    try:
        return float(function(*(fmpq(*float(x).as_integer_ratio()) for x in args)))
    except Undefined as error:
        raise ValueError(error) from None


def operation(term: Term, compiled: Callable[[Term], Code]) -> Code | None:
    """The code of a number, a choice or a function of numbers, given that of its arguments."""
    if term.op == "number":
        with suppress(OverflowError):
            value = float(term.value)
            return lambda *_: value
        return lambda *_: float(term.value)  # it may stand in a branch that is not taken
    if term.op in terms.CHOICES:
        test, then, otherwise = map(compiled, term.args)
        return lambda model, bound: (then if test(model, bound) else otherwise)(model, bound)
    if (function := _function(term.op)) is None:
        return None
    parts: Sequence[Code] = list(map(compiled, term.args))
    match parts:
        case [only]:
            return lambda model, bound: function(only(model, bound))
        case [left, right]:
            of_two = _OF_TWO.get(term.op, function)
            return lambda model, bound: of_two(left(model, bound), right(model, bound))
    return lambda model, bound: function(*[part(model, bound) for part in parts])


def integral(function: Callable[[float], Value], low: float, high: float) -> Value:
    """By Gauss's rule with three points."""
    return (high - low) * sum(weight * function(low + (high - low) * x) for x, weight in _GAUSS)
