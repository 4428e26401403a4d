"""A caller's values for a bound's variables: read, checked against its side conditions, and evaluated."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import sympy

from boundkit.arrays import Array
from boundkit.bounds import conditions
from boundkit.bounds.evaluation import Undefined, exactly, on_grid, partly, rounded_value, truth
from boundkit.bounds.evaluation.floats import shape_of_grid
from boundkit.bounds.evaluation.inverses import BinomialLimit
from boundkit.bounds.implied import forward_ranges, with_empty_ranges
from boundkit.bounds.inputs import aligned, columns_as_rows
from boundkit.errors import InputError
from boundkit.notation.numbers import (
    Given,
    Number,
    as_fractions,
    as_number,
    as_numbers,
    holds_sympy,
    is_pandas,
    is_rational,
    is_sequence,
    is_symbolic,
    unmasked,
)
lazy from boundkit.bounds.bound import Bound

_FEW_EVENTS = 300


def in_callers_terms(value: Number, sympy_given: bool) -> Number:
    """An exact result as a sympy number for a caller who gave sympy, and otherwise as a Fraction."""
    if is_rational(value):
        return sympy.Rational(value.numerator, value.denominator) if sympy_given else Fraction(value)
    return value


class Point:
    """Checked values by variable name. Those in `free` have none; if `partial`, others may lack one."""

    def __init__(
        self, bound: Bound, given: Mapping[str, Given], free: Sequence[str] = (), partial: bool = False
    ) -> None:
        self.bound, self.given = bound, self._lined_up(bound, given)
        self.variables, self.expression = bound.variables, bound.expression
        self.conditions = [bound.written_out(condition) for condition in (*bound.conditions, *bound.implied)]
        self.sequences = {name for name, x in self.variables.items() if isinstance(x, sympy.IndexedBase)}
        self.free = [self._name(str(keyword)) for keyword in free]
        self.values: dict[str, Number | Array] = {}
        self._fill(partial)
        self.is_grid = any(self.table(name).ndim for name in self.values.keys() - self.sequences)
        self.is_symbolic = any(map(has_symbol, self.values.values()))
        self.has_float = any(self.table(name).dtype != object for name in self.values)
        # A single point with no sum is worked out in balls, where nothing cancels or overflows.
        many = self.is_grid or self.expression.has(sympy.Sum, sympy.Product)
        self.in_floats = self.has_float and not self.is_symbolic and (many or self._has_long_tail())
        if self.is_grid and self.is_symbolic and self.has_float:
            raise InputError("symbols cannot be evaluated on a grid of floats: give numbers, or no arrays")
        for name in self.values:
            conditions.check_domain(self, name)
        for condition in self.conditions:
            if not self._is_open(condition) and (self.in_floats or not self.is_grid):
                conditions.check_condition(self, condition)

    @staticmethod
    def _lined_up(bound: Bound, given: Mapping[str, Given]) -> dict[str, Given]:
        """Masks become NaN, and pandas objects that are read side by side are matched by name."""
        groups: dict[frozenset[str] | None, dict[str, Given]] = {}
        for keyword, value in given.items():
            names = None  # the grid
            if is_pandas(value) and isinstance(
                bound.variables.get(bound.aliases.get(keyword, keyword)), sympy.IndexedBase
            ):
                names = frozenset(map(str, value.index))
                if value.ndim == 2 and names == frozenset(map(str, value.columns)):
                    value = columns_as_rows(value, keyword)
                elif value.ndim == 2:
                    names |= frozenset(map(str, value.columns))
            groups.setdefault(names, {})[keyword] = unmasked(value)
        return {keyword: value for group in groups.values() for keyword, value in aligned(group).items()}

    def keyword(self, name: str) -> str:
        """What the caller called a variable, or else its longest name."""
        aliases = [alias for alias, meant in self.bound.aliases.items() if meant == name]
        return name if name in self.given or not aliases else aliases[0]

    def table(self, name: str) -> Array:
        return np.asarray(self.values[name])

    @contextmanager
    def defined(self) -> Iterator[None]:
        """Names the bound in the message if it turns out to be undefined."""
        try:
            yield
        except Undefined as fault:
            at = ", ".join(f"{self.keyword(name)} = {conditions.shown(x)}" for name, x in fault.at.items())
            raise InputError(
                f"{self.bound.name} is undefined {f'at {at}' if at else 'here'}: {fault}"
            ) from None

    def value(self) -> Given:
        with self.defined():
            if self.in_floats:
                return self._floats()
            if self.is_grid:
                return self._point_by_point()
            if self.has_float and not self.is_symbolic:
                return rounded_value(self.expression, self.exact_values(), self.bound.rounding)
            result = exactly(self.expression, self.values)
        if is_symbolic(result) and set(forward_ranges([self.expression])) - set(self.bound.ranges):
            result = with_empty_ranges(result)
        return in_callers_terms(result, any(map(holds_sympy, self.given.values())))

    def exact_values(self) -> dict[str, Number | Array]:
        """The values, with each float as the decimal that it prints as."""
        if self.is_grid:
            raise InputError("this takes one value for each variable, not a grid")
        return {name: as_fractions(value) for name, value in self.values.items()}

    def exact_numbers(self) -> dict[str, Number | Array]:
        if self.is_symbolic:
            raise InputError("this takes numbers, not symbols")
        return self.exact_values()

    def unknowns(self) -> dict[str, sympy.Expr]:
        """One symbol for each number that has no value, where sympy may hold several of one name."""
        return {
            name: self.variables[name] for name in self.variables.keys() - self.values.keys() - self.sequences
        }

    def open_conditions(self) -> list[sympy.Basic]:
        """What the side conditions still ask of the variables that have no value, and of symbols."""
        values = self.exact_values()
        waiting = [condition for condition in self.conditions if self.is_symbolic or self._is_open(condition)]
        left = dict.fromkeys(
            partly(c, values | indices) for c in waiting for indices in conditions.instances(self, c)
        )
        if sympy.false in left:
            raise conditions.SideConditionError(
                f"{self.bound.name} needs {' and '.join(map(str, waiting))}, which cannot hold"
            )
        return [condition for condition in left if condition is not sympy.true]

    def along(self) -> tuple[sympy.Expr, list[sympy.Basic]]:
        """The expression, and its conditions on the free variables, with the other values put in."""
        if varying := self.sequences.intersection(self.free):
            raise InputError(f"{self.keyword(min(varying))} is a sequence, and only a single number can vary")
        with self.defined():
            expression = partly(self.expression, self.unknowns() | self.exact_numbers())
        signs = [
            condition for name in self.free for condition in conditions.domain_of(self.variables[name], False)
        ]
        return expression, [*signs, *self.open_conditions()]

    def _point_by_point(self) -> Given:
        names = [name for name in self.values if name not in self.sequences]

        def at(*numbers: Number) -> Given:
            values = self.values | dict(zip(names, numbers, strict=True))
            given = {self.keyword(name): value for name, value in values.items()}
            return in_callers_terms(Point(self.bound, given).value(), sympy_given)

        sympy_given = any(map(holds_sympy, self.given.values()))
        grid = [np.asarray(self.values[name], dtype=object) for name in names]
        shape_of_grid(dict(zip(names, grid, strict=True)))
        return np.frompyfunc(at, len(names), 1)(*grid).tolist()

    def _has_long_tail(self) -> bool:
        """A binomial limit hides a sum, which in balls takes a second for a million events."""
        counts = (limit.args[0] for limit in self.expression.atoms(BinomialLimit))
        return any(truth(sympy.Gt(x, _FEW_EVENTS, evaluate=False), self.exact_values()) for x in counts)

    def _is_open(self, condition: sympy.Basic) -> bool:
        return any(str(x) in self.variables and str(x) not in self.values for x in condition.free_symbols)

    def _name(self, keyword: str) -> str:
        if keyword not in self.bound.keywords:
            taken = ", ".join(map(self.keyword, self.variables))
            raise InputError(f"{self.bound.name} has no {keyword}; it takes {taken}")
        return self.bound.aliases.get(keyword, keyword)

    def _fill(self, partial: bool) -> None:
        for keyword, value in self.given.items():
            name = self._name(keyword)
            if name in self.values or name in self.free:
                raise InputError(
                    f"{keyword} is {'the one that varies' if name in self.free else 'given twice'}"
                )
            self.values[name] = self._read(name, keyword, value)
        if not partial:
            for name in self.bound.defaults.keys() - {*self.values, *self.free}:
                self.values[name] = self._read(name, name, self.bound.defaults[name])
        self._count_lengths()
        missing = [self.keyword(name) for name in self.variables if name not in (*self.values, *self.free)]
        if missing and not partial:
            raise InputError(f"{self.bound.name} needs a value for {', '.join(missing)}")

    def _read(self, name: str, keyword: str, value: Given) -> Number | Array:
        if name not in self.sequences:
            if not is_sequence(value):
                return as_number(value, keyword)
            # Integers stay integers: past 2**53 a float would be another number.
            whole = hasattr(value, "dtype") and np.asarray(value).dtype.kind in "iu"
            return np.asarray(value) if whole else as_numbers(value, keyword)
        entries = (x for formula in (self.expression, *self.conditions) for x in formula.atoms(sympy.Indexed))
        rank = next(entry.rank for entry in entries if entry.base.name == name)
        table = as_numbers(value, keyword)
        table = table.ravel() if rank == 1 and table.ndim == 2 and 1 in table.shape else table
        if table.ndim != rank or not table.size:
            wanted = "a list of one or more numbers" if rank == 1 else f"a table with {rank} dimensions"
            raise InputError(f"{keyword} must be {wanted}, but has shape {table.shape}")
        return table

    def _count_lengths(self) -> None:
        """A sum from 1 to K, or to k - 1, over a sequence's entries tells K, or k."""
        for total in self.expression.atoms(sympy.Sum, sympy.Product):
            for index, first, last in total.limits:
                offset, symbol = partly(last).as_coeff_Add()
                if first != 1 or str(symbol) not in self.variables.keys() - set(self.free):
                    continue
                read = {x.base.name for x in total.function.atoms(sympy.Indexed) if x.indices == (index,)}
                for name in sorted(read & self.values.keys()):
                    count = len(self.table(name))
                    size = count - Fraction(offset)
                    stated = self.values.setdefault(symbol.name, size)
                    if np.any(stated != size):
                        raise InputError(
                            f"{self.keyword(name)} has {count} entries, so {symbol} is {size}, not {stated}"
                        )

    def _floats(self) -> Given:
        result = on_grid(self.expression, self.values, self.bound.rounding)
        for keyword, value in self.given.items():
            if self._name(keyword) not in self.sequences and is_pandas(value) and value.shape == result.shape:
                return value.astype(float) * 0 + result
        return result if self.is_grid else float(result)


def has_symbol(value: object) -> bool:
    entries = np.asarray(value)
    return entries.dtype == object and any(map(is_symbolic, entries.flat))
