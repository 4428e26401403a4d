"""The value of a term at given values, to set a formal statement beside real schemes and real numbers."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

from boundkit.errors import InputError
from boundkit.theorems.logic.rules import Definition, Theorem
from boundkit.theorems.logic.terms import Term, floor

_OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "/": lambda a, b: Fraction(a) / b if b else 0,
    "div": lambda a, b: a // b,
    "mod": lambda a, b: a % b,
}
_WINDOW = object()
# A term as Python: it takes a way to apply functions, and the values of the variables.
_Code = Callable[[Callable[..., Any], dict[Any, Any]], Any]


class Model:
    """Exact values for variables and unknown functions. Call it on a term to get that term's value.

    It is the quickest way to test a goal.

    Parameters
    ----------
    values
        An integer or a `Fraction` for each variable, and a Python function for each unknown function.
    size
        A hypothesis about all integers is tried on `range(-1, size + 1)`.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, Model, Sum, integers
    >>> f, [j, n] = Function("f"), integers("j n")
    >>> Model({n: 4, f: lambda x: x * x})(Sum(j, 0, n, f(j)))
    14
    """

    def __init__(self, values: Mapping[Any, Any], size: int = 0) -> None:
        self._values = {floor: math.floor, _WINDOW: range(-1, size + 1), **values}
        self._calls: dict[tuple[Any, ...], Any] = {}

    def __call__(self, term: Term, at: Mapping[Term, Any] | None = None) -> Any:
        """The term's value. `at` gives further variables, on which no definition may depend."""
        local = dict(at or {})
        if hidden := term.hidden.intersection(local):
            variable = min(hidden, key=repr)
            raise InputError(f"a definition depends on {variable}: give its value to the model itself")
        if missing := term.free.difference(self._values, local):
            raise InputError(f"the model has no value for {min(missing, key=repr)}")
        return _compiled(term)(self._apply, self._values | local)

    def satisfies(self, theorem: Theorem) -> bool:
        """Whether the theorem's hypotheses and its conclusion all hold here."""
        return all(self(term) for term in (*theorem.hypotheses, theorem.conclusion))

    def _apply(self, *call: Any) -> Any:
        if call not in self._calls:
            function, *arguments = call
            if isinstance(function, Definition):
                values = self._values | dict(zip(function.parameters, arguments, strict=True))
                self._calls[call] = _compiled(function.body)(self._apply, values)
            else:
                self._calls[call] = self._values[function](*arguments)
        return self._calls[call]


@cache
def _compiled(term: Term) -> _Code:
    op, value, parts = term.op, term.value, [_compiled(arg) for arg in term.args]
    if op == "variable":
        return lambda _, at: at[term]
    if op == "constant":
        constant = int(value) if term.sort == "int" else value
        return lambda _, at: constant
    if op == "call":
        return lambda apply, at: apply(value, *[part(apply, at) for part in parts])
    if op == "if":
        return lambda apply, at: parts[1 if parts[0](apply, at) else 2](apply, at)
    if op in ("and", "or"):
        combine = all if op == "and" else any
        return lambda apply, at: combine(part(apply, at) for part in parts)
    if op == "not":
        return lambda apply, at: not parts[0](apply, at)
    if op == "forall":
        return lambda apply, at: all(parts[1](apply, at | {term.left: n}) for n in at[_WINDOW])
    if op == "sum":
        _, start, stop, body = parts
        return lambda apply, at: sum(
            body(apply, at | {term.left: n}) for n in range(start(apply, at), stop(apply, at))
        )
    left, right = parts
    if op == "=>":
        return lambda apply, at: not left(apply, at) or right(apply, at)
    operation = _OPERATIONS[op]
    return lambda apply, at: operation(left(apply, at), right(apply, at))
