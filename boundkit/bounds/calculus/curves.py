"""Which of two bounds is the larger along one variable, certified range by range in balls."""

import math
import time
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

import sympy
from flint import arb, ctx

from boundkit.bounds.evaluation import Exact, Undefined, exactly
from boundkit.bounds.evaluation.balls import enclosure, in_flint, signs_in
from boundkit.bounds.evaluation.walker import SIGNS_OF
from boundkit.bounds.points import Point
from boundkit.errors import InputError
from boundkit.notation.numbers import ExactNumber, Number, as_fractions, as_number, is_symbolic

Position = int | Fraction

EITHER = frozenset({-1, 0, 1})
OUTSIDE: frozenset[int] = frozenset()
_NARROWEST = Fraction(1, 10**15)
_SMOOTH = (sympy.Add, sympy.Mul, sympy.Pow, sympy.log, sympy.exp, sympy.Atom)


class Stretch(NamedTuple):
    """From `low` to `high` the sign is one of `signs`. There is none where the bound does not apply."""

    low: Position
    high: Position
    signs: frozenset[int]


def exact_number(value: Number, name: str) -> ExactNumber:
    """A Fraction, or an irrational sympy number. A float is the decimal that it prints as."""
    number = as_fractions(as_number(value, name))
    if is_symbolic(number):
        raise InputError(f"{name} must be a number, not {value}")
    return number


class Curve:
    """The sign of `left - right` as the one free variable of `left` varies, where both apply."""

    def __init__(self, left: Point, right: Point, integer: bool) -> None:
        (self.variable,), self.integer = left.free, integer
        self.sides = [(point.expression, point.exact_numbers()) for point in (left, right)]
        (first, conditions), (second, more) = left.along(), right.along()
        symbol = left.variables[self.variable]
        self.gap = first - second.xreplace(dict.fromkeys(second.free_symbols, symbol))
        self.conditions = [*conditions, *more]
        smooth = all(isinstance(node, _SMOOTH) for node in sympy.preorder_traversal(self.gap))
        slope = self.gap.diff(symbol) if smooth else sympy.nan
        self.slope = None if slope.has(sympy.nan, sympy.zoo) else slope

    def stretches(
        self, low: Position, high: Position, timeout: float, skipped: frozenset[int] = OUTSIDE
    ) -> Iterator[Stretch]:
        """Stretches that cover the range, in order. Past the timeout the rest is one of either sign.

        A stretch whose signs are all `skipped` is not split further, nor are its conditions checked.
        """
        if not (isinstance(timeout, Real) and timeout >= 0):
            raise InputError(f"timeout must be a number of seconds, not {timeout!r}")
        deadline = time.monotonic() + timeout
        pending = [(low, high, self.conditions)]
        while pending:
            start, stop, conditions = pending.pop()
            if time.monotonic() >= deadline:
                yield Stretch(start, high, EITHER)
                return
            signs = EITHER
            if not self._is_wide(start, stop):
                signs, conditions = self._signs(start, stop, conditions, skipped)
            if (len(signs) <= 1 and not conditions) or signs <= skipped:
                yield Stretch(start, stop, signs)
            elif halves := self._halves(start, stop):
                pending += [(*half, conditions) for half in reversed(halves)]
            else:
                yield Stretch(start, stop, EITHER if conditions else signs)

    def at(self, position: Position) -> frozenset[int]:
        signs, undecided = self._signs(position, position, self.conditions, OUTSIDE)
        return EITHER if undecided else signs

    def _signs(
        self, low: Position, high: Position, conditions: list[sympy.Basic], skipped: frozenset[int]
    ) -> tuple[frozenset[int], list[sympy.Basic]]:
        """The signs on a range, and the conditions that are not known to hold throughout it."""
        try:
            signs = self._signs_of(self.gap, low, high)
        except Undefined:
            return OUTSIDE, []
        if signs <= skipped:
            return signs, []
        undecided = []
        for condition in conditions:
            holds = self._holds(condition, low, high)
            if holds is False:
                return OUTSIDE, []
            if not holds:
                undecided.append(condition)
        if low == high:
            return self._as_written(low, signs), undecided
        if len(signs) == 1 and any(self._as_written(end, signs) != signs for end in (low, high)):
            return EITHER, undecided
        return signs, undecided

    def _as_written(self, position: Position, signs: frozenset[int]) -> frozenset[int]:
        """The signs at a point, by the bounds' own formulas: `gap` may have lost an undefined part."""
        sides = [(formula, values | {self.variable: position}) for formula, values in self.sides]
        try:
            for bits in _precisions(position):
                left, right = (enclosure(*side, bits) for side in sides)
                with ctx.workprec(bits):
                    if arb(left - right).is_finite() and len(found := signs & signs_in(left - right)) == 1:
                        return found
            with suppress(InputError):  # balls never show a tie, as of sqrt(2)*sqrt(1/200) with 1/10
                return frozenset(Exact.signs(exactly(*sides[0]) - exactly(*sides[1])))
        except Undefined:
            return OUTSIDE
        return EITHER

    def _holds(self, condition: sympy.Basic, low: Position, high: Position) -> bool | None:
        if condition is sympy.false:
            return False
        if not condition.is_Relational:
            parts = [self._holds(part, low, high) for part in condition.args]
            decisive = isinstance(condition, sympy.Or)
            if decisive in parts:
                return decisive
            return None if None in parts else not decisive
        try:
            signs = self._signs_of(sympy.Add(condition.lhs, -condition.rhs, evaluate=False), low, high)
        except Undefined:
            return False
        allowed = SIGNS_OF[condition.rel_op]
        if signs <= allowed:
            return True
        return None if signs & allowed else False

    def _signs_of(self, expression: sympy.Expr, low: Position, high: Position) -> frozenset[int]:
        precisions = _precisions(max(-low, high))
        if low == high:
            attempts = (signs_in(enclosure(expression, {self.variable: low}, bits)) for bits in precisions)
            return next((signs for signs in attempts if len(signs) == 1), EITHER)
        with ctx.workprec(bits := precisions[0]):
            ball = arb(in_flint(low)).union(arb(in_flint(high)))
            value = enclosure(expression, {self.variable: ball}, bits)
            signs = signs_in(value)
            if (
                len(signs) > 1
                and expression is self.gap
                and self.slope is not None
                and arb(value).is_finite()
            ):
                # The mean value theorem, which is far tighter where two terms nearly cancel.
                with suppress(Undefined):
                    middle = in_flint(Fraction(low + high, 2))
                    change = enclosure(self.slope, {self.variable: ball}, bits) * (ball - middle)
                    signs &= signs_in(enclosure(expression, {self.variable: middle}, bits) + change)
        return signs

    def _is_wide(self, low: Position, high: Position) -> bool:
        """A ball about such a range would reach down to 0, which tells nothing."""
        return bool(low > 0 and high > 4 * low)

    def _halves(self, low: Position, high: Position) -> list[tuple[Position, Position]]:
        if low < 0 < high:
            middle: Position = 0
        elif self._is_wide(low, high):
            middle = 2 * low
        else:
            middle = (low + high) // 2 if self.integer else Fraction(low + high, 2)
        if self.integer:
            return [(low, middle), (middle + 1, high)] if low < high else []
        return [(low, middle), (middle, high)] if not is_narrow(low, high) else []


def is_narrow(low: Position, high: Position, slack: int = 1) -> bool:
    return bool(high - low <= slack * _NARROWEST * max(-low, high, _NARROWEST))


def _precisions(size: Position) -> list[int]:
    return [more * (64 + 2 * math.ceil(max(-size, size)).bit_length()) for more in (1, 4, 16)]
