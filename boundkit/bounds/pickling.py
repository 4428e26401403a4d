"""Formulas that survive pickle and copy as they were written. sympy's own way works them out again."""

from collections.abc import Callable

import sympy


class AsWritten:
    """Stands in for a formula in a pickle, and is that formula once it is loaded."""

    def __init__(self, formula: sympy.Basic) -> None:
        self.formula = formula

    def __reduce__(self) -> tuple[Callable[..., sympy.Basic], tuple[object, ...]]:
        return _rebuilt, (self.formula.func, *map(as_written, self.formula.args))


def as_written(value: object) -> object:
    """The value with `AsWritten` in place of each formula in it."""
    if isinstance(value, dict):
        return {key: as_written(entry) for key, entry in value.items()}
    if isinstance(value, tuple):
        return tuple(map(as_written, value))
    return AsWritten(value) if isinstance(value, sympy.Basic) and value.args else value


def _rebuilt(kind: type[sympy.Basic], *arguments: sympy.Basic) -> sympy.Basic:
    if issubclass(kind, sympy.IndexedBase | sympy.Indexed):
        return kind(*arguments)
    if issubclass(kind, sympy.Sum | sympy.Product):  # their constructors multiply the term by 1
        total = sympy.Expr.__new__(kind, *arguments)
        total.is_commutative = True
        return total
    with sympy.evaluate(False):
        return kind(*arguments)
