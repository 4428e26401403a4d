"""What the evaluators share."""

from collections.abc import Mapping
from functools import cache
from types import MappingProxyType
from typing import Any

from boundkit.errors import InputError

Values = Mapping[str, Any]

NO_VALUES: Values = MappingProxyType({})
# The signs of left - right under which each relation holds.
SIGNS_OF = {"<": {-1}, "<=": {-1, 0}, "==": {0}, "!=": {-1, 1}, ">=": {0, 1}, ">": {1}}


class Undefined(InputError):
    """The expression has no real value at this point."""


def by_rule(evaluator: Any, node: Any) -> Any:
    """What the evaluator's method `on_<name>` gives, for the nearest of the node's classes that has one."""
    kinds: Any = type(evaluator), type(node)
    return _rule_for(*kinds)(evaluator, node)


@cache
def _rule_for(evaluator: type, kind: type) -> Any:
    names = (f"on_{ancestor.__name__.lower()}" for ancestor in kind.__mro__)
    return next((getattr(evaluator, name) for name in names if hasattr(evaluator, name)), _refuse)


def _refuse(evaluator: Any, node: Any) -> None:
    raise unsupported(node)


def unsupported(node: Any) -> InputError:
    return InputError(f"{node} cannot be evaluated: {type(node).__name__} is not a known function")


def outermost_range(total: Any) -> tuple[Any, Any, Any, Any]:
    """A Sum's or Product's term, index, first value and last value."""
    *inner, (index, first, last) = total.limits
    return total.func(total.function, *inner) if inner else total.function, index, first, last
