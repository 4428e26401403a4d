"""The value of an expression on numpy arrays, in intervals of floats. Where one is wide, balls take over.

A part that leaves the range of floats is taken again as a sign and a logarithm.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache, lru_cache, partial, reduce

import numpy as np
import sympy

from boundkit.arrays import Array, Floats
from boundkit.bounds.evaluation.exact import exactly
from boundkit.bounds.evaluation.float_functions import IN_INTERVALS, LOG_FORMS, LogForm, log_of_sum
from boundkit.bounds.evaluation.intervals import ONE, UNKNOWN, ZERO, Interval, widened
from boundkit.bounds.evaluation.single_floats import rounded_value
from boundkit.bounds.evaluation.walker import SIGNS_OF, Undefined, Values, outermost_range, refuse, rule_for
from boundkit.errors import InputError
from boundkit.notation.numbers import as_fractions, is_rational
from boundkit.progress import track
from boundkit.rounding import Rounding

MOST_TERMS = 2**32
WIDEST = 5e-11  # relative to the value
_NARROW, _FEW_POINTS = 5e-13, 100  # so few points are worth the time that balls take to narrow them
_NEGLIGIBLE = 1e-318
_TERMS_AT_ONCE = 2**17


def on_grid(expression: sympy.Expr, values: Values, rounding: Rounding) -> Floats:
    """Floats on the stated side of the values, and within `WIDEST`. All but sequences are broadcast."""
    grid = _Grid.of(expression, values)
    with np.errstate(all="ignore"):
        found = grid.best(expression)
        result = np.array(np.broadcast_to(found.rounded(rounding), grid.shape))
        wide = np.broadcast_to(~found.is_within(_NARROW), grid.shape)
        if wide.sum() > _FEW_POINTS or (wide.any() and expression.has(sympy.Sum, sympy.Product)):
            pinned = ~np.isnan(found.multiples())
            wide = wide & ~(pinned | found.is_within(WIDEST, _NEGLIGIBLE))
    if wide.any():
        in_balls = grid.at_points(expression, partial(rounded_value, rounding=rounding))
        for place in track(map(tuple, np.argwhere(wide).tolist()), "Rechecking", int(wide.sum())):
            try:
                result[place] = in_balls(place, grid.shape)
            except Undefined as fault:
                fault.at = grid.numbers_at(place)
                raise
    return result


def first_failure(condition: sympy.Basic, values: Values) -> Values | None:
    """The numbers at the first point where a condition is undefined, or not certain to hold."""
    grid = _Grid.of(condition, values)
    with np.errstate(all="ignore"):
        failures = np.argwhere(np.broadcast_to(grid.value(condition).low != 1, grid.shape))
    return grid.numbers_at(tuple(failures[0])) if len(failures) else None


def shape_of_grid(arrays: Mapping[str, Array]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise InputError(f"the arrays do not fit one grid: {shapes}") from None


class _Grid:
    """A condition's value is 1 or 0."""

    def __init__(self, numbers: dict[str, Array], tables: dict[str, Array], shape: tuple[int, ...]) -> None:
        self.numbers, self.tables, self.shape = numbers, tables, shape
        self.known: dict[sympy.Basic, Interval] = {}

    @staticmethod
    def of(formula: sympy.Basic, values: Values) -> _Grid:
        sequences = {base.name for base in formula.atoms(sympy.IndexedBase)}
        numbers = {name: np.asarray(value) for name, value in values.items() if name not in sequences}
        return _Grid(numbers, {name: np.asarray(values[name]) for name in sequences}, shape_of_grid(numbers))

    def numbers_at(self, place: tuple[int, ...]) -> Values:
        return {name: np.broadcast_to(x, self.shape)[place] for name, x in self.numbers.items()}

    def value(self, node: sympy.Basic) -> Interval:
        return self.known.get(node) or rule_for(_Grid, node.__class__)(self, node)

    def best(self, node: sympy.Basic) -> Interval:
        """The value, narrowed by way of its logarithm where a part is out of range."""
        if node not in self.known:
            found = self.known[node] = rule_for(_Grid, node.__class__)(self, node)
            if found.low is not found.high and not (node.is_Atom or found.is_within(WIDEST).all()):
                self.known[node] = _narrower(found, self.log_form(node).value())
        return self.known[node]

    def log_form(self, node: sympy.Basic) -> LogForm:
        if node.is_Mul:
            signs, logs = zip(*map(self.log_form, node.args), strict=True)
            return LogForm(reduce(operator.mul, signs), reduce(operator.add, logs))
        if node.is_Pow:
            (sign, log), exponent = self.log_form(node.base), self.best(node.exp).pinned()
            of_zero = np.where(exponent.low > 0, 0.0, np.where(exponent.is_zero(), 1, np.nan))
            of_negative = 1 - 2 * (exponent.integers() % 2)
            of_positive = np.where(np.isnan(exponent.low + exponent.high), np.nan, sign)
            of_power = np.select([sign == 0, sign < 0], [of_zero, of_negative], of_positive)
            log = _narrower(log, self._log_near_one(node.base))
            return LogForm(of_power, (exponent * log).where(sign != 0, ZERO))
        if node.is_Add:
            return log_of_sum(list(map(self.log_form, node.args)))
        if isinstance(node, sympy.Sum | sympy.Product):
            return self._log_over_range(node)
        if type(node).__name__ in LOG_FORMS:
            arguments = list(map(self.best, node.args))
            sign, log = LOG_FORMS[type(node).__name__](*arguments)
            return LogForm(np.where(np.isnan(arguments[0].low + arguments[0].high), np.nan, sign), log)
        return LogForm.of(self.value(node).pinned())

    def on_rational(self, node: sympy.Rational) -> Interval:
        return _constant(Fraction(node.p, node.q))

    def on_numbersymbol(self, node: sympy.Expr) -> Interval:
        return widened(np.array(float(node)), np.array(float(node)))

    def on_symbol(self, node: sympy.Symbol) -> Interval:
        found = self.known[node] = Interval.of(self.numbers[node.name])
        return found

    on_idx = on_symbol

    def on_add(self, node: sympy.Add) -> Interval:
        return reduce(operator.add, _smallest_first(map(self.value, node.args)))

    def on_mul(self, node: sympy.Mul) -> Interval:
        return reduce(operator.mul, _smallest_first(map(self.value, node.args)))

    def on_pow(self, node: sympy.Pow) -> Interval:
        base, exponent = self.value(node.base), self.value(node.exp)
        if node.exp is sympy.S.Half:
            return base.rising(np.sqrt, 1)
        found = base.power(exponent).where(~np.isnan(exponent.low + exponent.high))
        near_one = UNKNOWN if node.exp == -1 else self._log_near_one(node.base)
        return found if near_one is UNKNOWN else _narrower(found, (exponent * near_one).exp())

    def on_log(self, node: sympy.log) -> Interval:
        if len(node.args) == 2:
            top, bottom = (self.value(sympy.log(argument, evaluate=False)) for argument in node.args)
            return top * bottom.reciprocal()
        routes = [self._plain_log, self._log_by_parts]
        if any(not power.exp.is_number for power in node.atoms(sympy.Pow)):  # as (2m)**K, which may overflow
            routes.reverse()
        found = routes[0](node.args[0])
        return found if found.is_within(_NARROW).all() else _narrower(found, routes[1](node.args[0]))

    def _plain_log(self, node: sympy.Basic) -> Interval:
        return _narrower(self.value(node).pinned().log(), self._log_near_one(node))

    def _log_by_parts(self, node: sympy.Basic) -> Interval:
        sign, log = self.log_form(node)
        return log.where(sign > 0)

    def _log_near_one(self, node: sympy.Basic) -> Interval:
        """Of 1 + x, without the sum, which loses a small x."""
        if not (node.is_Add and 1 in node.args):
            return UNKNOWN
        others = list(node.args)
        others.remove(1)
        small = self.best(sympy.Add(*others, evaluate=False))
        return small.rising(np.log1p).where(small.low > -1)

    def on_function(self, node: sympy.Function) -> Interval:
        """One with no code for floats is left to the kernel's balls, point by point."""
        function = getattr(node.func, "in_intervals", None) or IN_INTERVALS.get(node.func.__name__)
        return function(*map(self.best, node.args)) if function else UNKNOWN

    on_minmaxbase, on_appliedundef = on_function, refuse

    def on_roundfunction(self, node: sympy.Function) -> Interval:
        value = self.best(node.args[0]).pinned()
        function = np.ceil if isinstance(node, sympy.ceiling) else np.floor
        low, high = function(value.low), function(value.high)
        # Past 2**53 the ends are integers already, and as close as floats can be.
        doubtful = (low != high) & ~(np.abs(low) > 2**53)
        found = self._decided(node, low, doubtful)
        return Interval(
            found, found if (doubtful | (low == high)).all() else np.where(doubtful, found, high), 1.0
        )

    def on_relational(self, node: sympy.Rel) -> Interval:
        left, right = (self.best(side).defined() for side in node.args)
        signs = np.where(left.low > right.high, 1.0, np.where(left.high < right.low, -1.0, np.nan))
        if np.isnan(signs).any():
            signs = np.where(np.isnan(signs), np.sign((left - right).multiples()), signs)
        holds = reduce(operator.or_, (signs == sign for sign in SIGNS_OF[node.rel_op]))
        return Interval.at(self._decided(node, holds.astype(float), np.isnan(signs)))

    def on_booleanatom(self, node: sympy.Basic) -> Interval:
        return ONE if node else ZERO

    def on_and(self, node: sympy.Basic) -> Interval:
        combine = operator.and_ if isinstance(node, sympy.And) else operator.or_
        return Interval.at(reduce(combine, (self.value(part).low == 1 for part in node.args)))

    on_or = on_and

    def on_piecewise(self, node: sympy.Piecewise) -> Interval:
        found = UNKNOWN
        for branch, condition in reversed(node.args):
            holds = self.value(condition).low
            found = self.best(branch).where(holds == 1, found.where(holds == 0))
        return found

    def on_indexed(self, node: sympy.Indexed) -> Interval:
        table, inside, place = self.tables[node.base.name], np.True_, []
        for index, size in zip(map(self._integers, node.indices), table.shape, strict=True):
            fits = (index >= 1) & (index <= size)
            if not fits.all():
                inside, index = inside & fits, np.where(fits, index, 1)
            place.append(index.astype(np.intp) - 1)
        return Interval.of(table[tuple(place)]).where(inside)

    def on_exprwithintlimits(self, node: sympy.Sum | sympy.Product) -> Interval:
        adding = isinstance(node, sympy.Sum)
        neutral = ZERO if adding else ONE
        total, blocks = self._blocks(node, neutral)
        for inner, term, active in blocks:
            terms = _masked(inner.value(term), active, neutral)
            total = total + terms.total() if adding else total * terms.product()
        return total

    def _log_over_range(self, node: sympy.Sum | sympy.Product) -> LogForm:
        adding = isinstance(node, sympy.Sum)
        start, blocks = self._blocks(node, ZERO if adding else ONE)
        total = LogForm.of(start)
        for inner, term, active in blocks:
            sign, log = inner.log_form(term)
            terms = LogForm(np.where(active, sign, not adding), _masked(log, active, ZERO))
            if adding:
                total = log_of_sum([total, log_of_sum([terms], along_first_axis=True)])
            else:
                total = LogForm(total.sign * terms.sign.prod(axis=0), total.log + terms.log.total())
        return total

    def _blocks(
        self, node: sympy.Sum | sympy.Product, neutral: Interval
    ) -> tuple[Interval, Iterator[tuple[_Grid, sympy.Expr, Array]]]:
        """The value of an empty range, and the range in blocks along a new first axis, each with its mask."""
        term, index, first, last = outermost_range(node)
        if last is sympy.oo:
            raise InputError(f"the range of {index} is infinite, and only finite ones can be evaluated")
        low, high = self._integers(first), self._integers(last)
        whole = ~np.isnan(low + high)
        start = np.fmin.reduce(low, None, initial=np.inf)
        stop = np.fmax.reduce(high, None, initial=-np.inf) + 1
        names = self._names_in(node)
        points = max(1, math.prod(shape_of_grid({name: self.numbers[name] for name in names})))
        if (stop - start) * points > MOST_TERMS:
            raise InputError(f"the terms over {index} are too many; the limit is {MOST_TERMS:,} in all")
        step = max(1, _TERMS_AT_ONCE // points)

        def block(begin: int) -> tuple[_Grid, sympy.Expr, Array]:
            positions = np.arange(begin, min(begin + step, int(stop))).reshape(-1, *[1] * len(self.shape))
            inner = _Grid(self.numbers | {index.name: positions}, self.tables, (len(positions), *self.shape))
            return inner, term, (positions >= low) & (positions <= high)

        return neutral.where(whole), map(block, range(int(start), int(stop), step) if start < stop else ())

    def _integers(self, node: sympy.Expr) -> Array:
        """The value where it is an integer that floats hold, and NaN elsewhere."""
        value = self.value(node)
        whole = value.integers()
        if value.low is value.high:
            return whole
        found = self._decided(node, whole, np.isnan(whole) & (np.ceil(value.low) <= value.high))
        return np.where(np.abs(found) < 2**53, found, np.nan)

    def _decided(self, node: sympy.Basic, result: Array, doubtful: Array) -> Array:
        """`result`, with its doubtful entries worked out exactly: an integer, a truth value, or else NaN."""
        if not doubtful.any():
            return result

        def decide(formula: sympy.Basic, values: Values) -> float:
            try:
                value = exactly(formula, values)
            except Undefined:
                return math.nan
            whole = isinstance(value, bool) or (is_rational(value) and value.denominator == 1)
            return float(value) if whole and -(2**53) <= value <= 2**53 else math.nan

        shape = np.broadcast_shapes(doubtful.shape, *(self.numbers[x].shape for x in self._names_in(node)))
        result, at = np.array(np.broadcast_to(result, shape)), self.at_points(node, decide)
        for place in map(tuple, np.argwhere(np.broadcast_to(doubtful, shape)).tolist()):
            result[place] = at(place, shape)
        return result

    def _names_in(self, node: sympy.Basic) -> list[str]:
        return sorted({x.name for x in node.atoms(sympy.Symbol)} & self.numbers.keys())

    def at_points(
        self, node: sympy.Basic, evaluate: Callable[[sympy.Basic, Values], float]
    ) -> Callable[[tuple[int, ...], tuple[int, ...]], float]:
        """`evaluate` on the exact values at a place in an array of some shape; once for equal values."""
        names = self._names_in(node)
        tables = {base.name: as_fractions(self.tables[base.name]) for base in node.atoms(sympy.IndexedBase)}

        @cache
        def at(*numbers: float | Fraction) -> float:
            return evaluate(node, tables | dict(zip(names, map(as_fractions, numbers), strict=True)))

        return lambda place, shape: at(*(np.broadcast_to(self.numbers[x], shape).item(place) for x in names))


@lru_cache(maxsize=1024)
def _constant(number: Fraction) -> Interval:
    return Interval.of(number)


def _smallest_first(parts: Iterator[Interval]) -> list[Interval]:
    """Constants are then combined with each other, and not one by one with a whole grid."""
    return sorted(parts, key=lambda part: part.low.size)


def _narrower(first: Interval, second: Interval) -> Interval:
    """Of two intervals about the same values."""
    if second is UNKNOWN:
        return first
    first, second = first.defined(), second.defined()
    return Interval(np.fmax(first.low, second.low), np.fmin(first.high, second.high), first.unit)


def _masked(terms: Interval, active: Array, neutral: Interval) -> Interval:
    if not active.all():
        return terms.where(active, neutral)
    low, high, _ = np.broadcast_arrays(terms.low, terms.high, active)
    return Interval(low, high, terms.unit)
