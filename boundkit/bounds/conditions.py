"""Side conditions, held against a point or a grid. A failure names the entry at fault."""

from collections.abc import Iterable, Iterator

import numpy as np
import sympy

from boundkit.bounds.evaluation import Values, truth
from boundkit.bounds.evaluation.floats import first_failure
from boundkit.errors import InputError
from boundkit.notation.numbers import entry_name, is_sympy
lazy from boundkit.bounds.points import Point

SIGNS = {
    "zero": "==",
    "positive": ">",
    "negative": "<",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "!=",
}
_DEMANDS = {
    "integer": ("an integer", lambda x: x % 1 == 0),
    "positive": ("positive", lambda x: x > 0),
    "nonnegative": ("0 or more", lambda x: x >= 0),
    "negative": ("negative", lambda x: x < 0),
    "nonpositive": ("0 or less", lambda x: x <= 0),
    "nonzero": ("other than 0", lambda x: x != 0),
}


class SideConditionError(InputError):
    """The bound does not apply to these values. It is an `InputError`, and names the entry at fault.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.hoeffding(empirical=0.1, m=100, delta=2)
    Traceback (most recent call last):
    boundkit.bounds.conditions.SideConditionError: hoeffding needs delta < 1, but delta = 2
    """


def free_indices(condition: sympy.Basic) -> set[sympy.Basic]:
    """The symbols that index a sequence in it, as i does in `gamma[i] > 0`."""
    return {
        index for entry in condition.atoms(sympy.Indexed) for index in entry.indices
    } & condition.free_symbols


def domain_of(symbol: sympy.Expr, integer: bool) -> list[sympy.Basic]:
    """A symbol's sign, and that it is an integer if asked, as conditions."""
    signs = [relation for sign, relation in SIGNS.items() if getattr(symbol, f"is_{sign}")][:1]
    whole = [sympy.Eq(symbol, sympy.floor(symbol, evaluate=False), evaluate=False)] if integer else []
    return [*(sympy.Rel(symbol, 0, relation, evaluate=False) for relation in signs), *whole]


def check_domain(point: Point, name: str) -> None:
    entries = point.table(name)
    for kind, (words, test) in _DEMANDS.items():
        declared = getattr(point.variables[name], f"is_{kind}")
        if not (declared or (kind == "integer" and name in point.bound.integers)):
            continue
        if entries.dtype == object:
            passed = [getattr(x, f"is_{kind}") is not False if is_sympy(x) else test(x) for x in entries.flat]
        else:
            passed = test(entries).ravel()
        if not np.all(passed):
            place = np.unravel_index(np.argmin(passed), entries.shape)
            entry = entry_name(point.keyword(name), place)
            hint = "; round the grid" if kind == "integer" and place and point.is_grid else ""
            raise SideConditionError(
                f"{point.bound.name} needs {entry} to be {words}, but it is {shown(entries[place])}{hint}"
            )


def check_condition(point: Point, condition: sympy.Basic) -> None:
    broken = _broken_in_floats(point, condition) if point.in_floats else _broken_exactly(point, condition)
    if broken is None:
        return
    values = []
    for x in sorted(condition.free_symbols, key=str):
        if x.is_Indexed and all(str(index) in broken for index in x.indices):
            place = tuple(int(np.asarray(broken[str(index)])) - 1 for index in x.indices)
            values.append((entry_name(point.keyword(x.base.name), place), point.table(x.base.name)[place]))
        elif str(x) in point.variables.keys() - point.sequences:
            values.append((point.keyword(str(x)), broken[str(x)]))
    found = ", ".join(f"{name} = {shown(value)}" for name, value in values)
    reverses = condition in point.bound.ranges
    why = "; sympy gives a reversed range a value, which text does not" if reverses else ""
    raise SideConditionError(f"{point.bound.name} needs {condition}, but {found or 'that is false'}{why}")


def instances(point: Point, condition: sympy.Basic) -> Iterator[dict[str, int]]:
    """The values of a condition's free indices, for each entry that it speaks of."""
    ranges = _index_ranges(point, condition)
    for place in np.ndindex(*ranges.values()):
        yield {index: position + 1 for index, position in zip(ranges, place, strict=True)}


def shown(value: object) -> object:
    return int(value) if isinstance(value, float) and value.is_integer() and abs(value) < 1e15 else value


def _index_ranges(point: Point, condition: sympy.Basic) -> dict[str, int]:
    free = {str(index) for index in free_indices(condition)} - point.variables.keys()
    given = [entry for entry in condition.atoms(sympy.Indexed) if entry.base.name in point.values]
    sizes = [
        pair for x in given for pair in zip(map(str, x.indices), point.table(x.base.name).shape, strict=True)
    ]
    return {index: size for index, size in sorted(sizes) if index in free}


def _broken_exactly(point: Point, condition: sympy.Basic) -> Values | None:
    """A point where it fails. With symbols it is enough that it may hold."""
    values = point.exact_values()
    for indices in instances(point, condition):
        holds = truth(condition, values | indices)
        if holds is False or (holds is None and not point.is_symbolic):
            return point.values | indices
    return None


def _broken_in_floats(point: Point, condition: sympy.Basic) -> Values | None:
    used = {str(x) for x in condition.free_symbols}
    values = {name: value for name, value in point.values.items() if name in used}
    axes = max((point.table(name).ndim for name in values.keys() - point.sequences), default=0)
    ranges = _index_ranges(point, condition)
    at_once = {
        x: np.arange(1, n + 1).reshape(-1, *[1] * axis) for axis, (x, n) in enumerate(ranges.items(), axes)
    }
    # On a grid one entry at a time, so that memory stays that of the grid.
    choices: Iterable[Values] = instances(point, condition) if axes and len(ranges) == 1 else [at_once]
    failures = (first_failure(condition, {**values, **indices}) for indices in choices)
    return next((at for at in failures if at is not None), None)
