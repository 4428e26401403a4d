"""The value of an expression on numpy arrays, in floats that do not overflow on the way to a finite answer.

A product, power or logarithm whose parts leave the range of floats is taken again as a sign and a logarithm.
"""

import math
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import reduce
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from boundkit.arrays import Floats
from boundkit.bounds.evaluation.exact import exactly, truth
from boundkit.bounds.evaluation.float_functions import (
    IN_FLOATS,
    LOG_FORMS,
    SignAndLog,
    add_logs,
    power,
    sum_logs,
    unless_cancelled,
)
from boundkit.bounds.evaluation.walking import Undefined, by_rule, outermost_range, unsupported
from boundkit.errors import InputError
from boundkit.notation.numbers import as_fractions
from boundkit.rounding import spelled

MOST_TERMS = 2**32
_TERMS_AT_ONCE = 2**20
_TOO_CLOSE = 1e-12  # within this, relatively, rounding may have crossed an integer or a limit


_WITH_LOG_FORM = (
    *(sympy.Rational, sympy.Add, sympy.Mul, sympy.Pow, sympy.Sum, sympy.Product),
    *(sympy.exp, sympy.cosh, sympy.binomial, sympy.factorial),
)
_RELATIONS = {
    "<": np.less,
    "<=": np.less_equal,
    "==": np.equal,
    "!=": np.not_equal,
    ">=": np.greater_equal,
    ">": np.greater,
}


def on_grid(expression: Any, values: Mapping[str, Any]) -> NDArray[Any]:
    """Floats, or booleans for a condition. All values but sequences are broadcast.

    NaN marks a point where it is undefined, or where too much cancels for floats to tell its value.
    """
    sequences = {base.name for base in expression.atoms(sympy.IndexedBase)}
    arrays = {name: np.asarray(value, dtype=float) for name, value in values.items()}
    shape = shape_of_grid({name: array for name, array in arrays.items() if name not in sequences})
    with np.errstate(over="raise", under="raise", divide="ignore", invalid="ignore"):
        return np.array(np.broadcast_to(_Grid(arrays, shape).rounded(expression), shape))


def shape_of_grid(arrays: Mapping[str, NDArray[Any]]) -> tuple[int, ...]:
    try:
        return np.broadcast_shapes(*(array.shape for array in arrays.values()))
    except ValueError:
        shapes = ", ".join(f"{name} {array.shape}" for name, array in arrays.items() if array.ndim)
        raise InputError(f"the arrays do not fit one grid: {shapes}") from None


class _Grid:
    def __init__(self, values: dict[str, Floats], shape: tuple[int, ...]) -> None:
        self.values, self.shape = values, shape

    def value(self, node: Any) -> Any:
        """Raises FloatingPointError if the value itself is out of range."""
        try:
            return by_rule(self, node)
        except FloatingPointError:
            if not isinstance(node, _WITH_LOG_FORM):
                raise
        sign, log = self.log_form(node)
        return sign * np.exp(log)

    def rounded(self, node: Any) -> Any:
        """The value, as 0 or infinity where it is out of range."""
        try:
            return by_rule(self, node)
        except FloatingPointError:
            parts = self.log_form(node) if isinstance(node, _WITH_LOG_FORM) else None
        with np.errstate(all="ignore"):
            return by_rule(self, node) if parts is None else parts[0] * np.exp(parts[1])

    def log_form(self, node: Any) -> SignAndLog:
        """The sign of the value, and the logarithm of its size."""
        if node.is_Rational and node:
            return np.sign(float(sympy.sign(node.p))), math.log(abs(node.p)) - math.log(node.q)
        if node.is_Mul:
            signs, logs = zip(*map(self.log_form, node.args), strict=True)
            return reduce(operator.mul, signs), reduce(operator.add, logs)
        if node.is_Pow:
            (sign, log), exponent = self.log_form(node.base), self.rounded(node.exp)
            return power(sign, exponent), np.where(exponent == 0, 0.0, exponent * log)
        if node.is_Add:
            return reduce(add_logs, map(self.log_form, node.args))
        if isinstance(node, sympy.exp):
            return 1.0, self.rounded(node.args[0])
        if isinstance(node, sympy.Sum | sympy.Product):
            return self._log_over_range(node)
        if isinstance(node, sympy.binomial | sympy.factorial | sympy.cosh):
            return LOG_FORMS[type(node).__name__](*map(self.rounded, node.args))
        value = self.rounded(node)
        return np.sign(value), np.log(np.abs(value))

    def on_number(self, node: Any) -> Any:
        value = np.float64(float(node))
        if node.is_Rational and node and not 0 < abs(value) < np.inf:
            raise FloatingPointError
        return value

    on_numbersymbol = on_number

    def on_symbol(self, node: Any) -> Any:
        return self.values[node.name]

    on_idx = on_symbol

    def on_add(self, node: Any) -> Any:
        terms = list(map(self.value, node.args))
        total = reduce(operator.add, terms)
        if all(map(self._is_monomial, node.args)):
            return total
        return unless_cancelled(total, reduce(np.maximum, map(np.abs, terms)))

    def _is_monomial(self, node: Any) -> bool:
        """Whether it is made of the inputs by products alone, and so is about as accurate as they are."""
        if node.is_Pow:
            return self._is_monomial(node.base) and bool(np.all(self.rounded(node.exp) % 1 == 0))
        if node.is_Mul:
            return all(map(self._is_monomial, node.args))
        return bool(node.is_Atom or isinstance(node, sympy.Indexed | sympy.floor | sympy.ceiling))

    def _log_near_one(self, node: Any) -> Any:
        """Of 1 + x, where x is so small that the sum loses it, and NaN elsewhere."""
        others = list(node.args)
        others.remove(1)
        small = self.rounded(sympy.Add(*others, evaluate=False))
        with np.errstate(all="ignore"):
            return np.where(np.abs(small) < 1e-3, np.log1p(small), np.nan)

    def on_mul(self, node: Any) -> Any:
        return reduce(operator.mul, map(self.value, node.args))

    def on_pow(self, node: Any) -> Any:
        base, exponent = self.value(node.base), self.value(node.exp)
        if node.base.is_Add and 1 in node.base.args:
            log = self._log_near_one(node.base)
            return np.where(np.isnan(log), power(base, exponent), np.exp(exponent * log))
        return power(base, exponent)

    def on_log(self, node: Any) -> Any:
        if len(node.args) == 2:
            return self.value(sympy.log(node.args[0]) / sympy.log(node.args[1]))
        try:
            sign = by_rule(self, node.args[0])
            log = np.log(sign)
        except FloatingPointError:
            sign, log = self.log_form(node.args[0])
        if node.args[0].is_Add and 1 in node.args[0].args:
            near_one = self._log_near_one(node.args[0])
            log = np.where(np.isnan(near_one), log, near_one)
        return np.where(sign > 0, log, np.nan)

    def on_function(self, node: Any) -> Any:
        function = getattr(node.func, "in_floats", None) or IN_FLOATS.get(node.func.__name__)
        if function is None:
            raise unsupported(node)
        return function(*map(self.rounded, node.args))

    on_minmaxbase = on_function

    def on_roundfunction(self, node: Any) -> Any:
        value = self.rounded(node.args[0])
        result = np.ceil(value) if isinstance(node, sympy.ceiling) else np.floor(value)
        if self._is_exact(node.args[0]):
            return result
        return self._decided_exactly(node, result, _close(value, np.rint(value)), exactly)

    def _is_exact(self, node: Any) -> bool:
        """Whether floats hold it with no rounding: a variable, halved any number of times."""
        factor, rest = node.as_coeff_Mul()
        halved = factor.is_Rational and abs(factor.p) == 1 and factor.q.bit_count() == 1
        return bool(node.is_Integer or (halved and (rest.is_Symbol or rest.is_Indexed)))

    def on_relational(self, node: Any) -> Any:
        left, right = map(self.rounded, node.args)
        result = _RELATIONS[node.rel_op](left, right)
        if all(map(self._is_exact, node.args)):
            return result
        doubtful = _close(left, right) | np.isnan(left) | np.isnan(right)
        return self._decided_exactly(node, result, doubtful, truth)

    def _decided_exactly(self, node: Any, result: Any, doubtful: Any, decide: Callable[..., Any]) -> Any:
        """`result`, with its doubtful entries worked out from the decimals that the floats spell."""
        if not np.any(doubtful):
            return result
        sequences = {base.name for base in node.atoms(sympy.IndexedBase)}
        names = [x.name for x in node.free_symbols if x.is_Symbol and x.name not in sequences]
        tables = {name: as_fractions(self.values[name]) for name in sequences}
        result, doubtful, *columns = np.broadcast_arrays(
            result, doubtful, 0, *(self.values[x] for x in names)
        )
        points, point_of = np.unique([x[doubtful] for x in columns], axis=1, return_inverse=True)
        decided = []
        for point in points[1:].T:
            try:
                decided.append(decide(node, dict(zip(names, map(spelled, point), strict=True)) | tables))
            except Undefined:
                decided.append(False if result.dtype == bool else np.nan)
        result = result.copy()
        result[doubtful] = np.array(decided, dtype=result.dtype)[point_of.ravel()]
        return result

    def on_booleanatom(self, node: Any) -> Any:
        return np.bool_(bool(node))

    def on_and(self, node: Any) -> Any:
        return reduce(operator.and_, map(self.value, node.args))

    def on_or(self, node: Any) -> Any:
        return reduce(operator.or_, map(self.value, node.args))

    def on_piecewise(self, node: Any) -> Any:
        branches, conditions = zip(*(map(self.rounded, case) for case in node.args), strict=True)
        return np.select(np.broadcast_arrays(*conditions), branches, np.nan)

    def on_indexed(self, node: Any) -> Any:
        table, inside, place = self.values[node.base.name], np.True_, []
        for index, size in zip(map(self.value, node.indices), table.shape, strict=True):
            fits = (index >= 1) & (index <= size) & (index == np.rint(index))
            inside = inside & fits
            place.append(np.where(fits, index - 1, 0).astype(np.intp))
        return np.where(inside, table[tuple(place)], np.nan)

    def on_exprwithintlimits(self, node: Any) -> Any:
        combine, neutral = (np.add, 0.0) if isinstance(node, sympy.Sum) else (np.multiply, 1.0)
        total, blocks = self._blocks(node, neutral)
        largest = 0.0
        for inner, term, active in blocks:
            terms = np.where(active, inner.value(term), neutral)
            total = combine(total, combine.reduce(terms, axis=0))
            largest = np.maximum(largest, np.abs(terms).max(axis=0))
        return unless_cancelled(total, largest) if isinstance(node, sympy.Sum) else total

    def _log_over_range(self, node: Any) -> SignAndLog:
        adding = isinstance(node, sympy.Sum)
        start, blocks = self._blocks(node, 0.0 if adding else 1.0)
        total = start, np.log(start)
        for inner, term, active in blocks:
            sign, log = inner.log_form(term)
            if adding:
                total = add_logs(total, sum_logs(np.where(active, sign, 0), np.where(active, log, -np.inf)))
            else:
                total = (
                    total[0] * np.where(active, sign, 1).prod(0),
                    total[1] + np.where(active, log, 0).sum(0),
                )
        return total

    def _blocks(self, node: Any, neutral: float) -> tuple[Any, Iterator[tuple["_Grid", Any, Any]]]:
        """The value of an empty range, and the range in blocks along a new first axis, each with its mask."""
        term, index, first, last = outermost_range(node)
        low, high = self.value(first), self.value(last)
        whole = _close(low, np.rint(low)) & _close(high, np.rint(high))
        low, high = np.where(whole, np.rint(low), 1), np.where(whole, np.rint(high), 0)
        start, stop = low.min(initial=np.inf), high.max(initial=-np.inf) + 1
        points = max(1, math.prod(self.shape))
        if last is sympy.oo:
            raise InputError(f"the range of {index} is infinite, and only finite ones can be evaluated")
        if (stop - start) * points > MOST_TERMS:
            raise InputError(f"the terms over {index} are too many; the limit is {MOST_TERMS:,} in all")
        step = max(1, _TERMS_AT_ONCE // points)

        def block(begin: int) -> tuple[_Grid, Any, Any]:
            positions = np.arange(begin, min(begin + step, stop), dtype=float).reshape(
                -1, *[1] * len(self.shape)
            )
            inner = _Grid(self.values | {index.name: positions}, (len(positions), *self.shape))
            return inner, term, (positions >= low) & (positions <= high)

        begins = range(int(start), int(stop), step) if start < stop else ()
        return np.where(whole, neutral, np.nan), map(block, begins)


def _close(left: Any, right: Any) -> Any:
    with np.errstate(all="ignore"):
        return np.abs(left - right) <= _TOO_CLOSE * np.minimum(np.abs(left), np.abs(right)) + _TOO_CLOSE**2
