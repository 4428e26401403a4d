"""The value of a term at a point: an exact rational where that is cheap, and otherwise a rigorous ball.

This file is also the definition of what each term means, and of where it is undefined.
"""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from boundkit.kernel.calculus import derivative, elementary, smooth
from boundkit.kernel.faults import Rejected, Undefined, Unsure, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

PRECISIONS = (128, 256, 1024, 16384)
MAX_WORK = 3_000_000
EXACT_BITS_PER_BIT = 32

Value = Any  # fmpq or arb; the comparisons of an arb are true only when they are certain
# A variable's key is its name. An entry's is (family, indices), and (family, None) gives all the others.
Point = Mapping[Any, Value]
_COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "Eq": operator.eq}
OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "Eq": "Ne", "Ne": "Eq"}
_CONSTANTS = {"E": arb.const_e, "pi": arb.pi, "EulerGamma": arb.const_euler}


class Evaluator:
    """Evaluates at the precision that flint's `ctx` has at the time."""

    def __init__(self, point: Point, work: int = MAX_WORK) -> None:
        self.point, self.work = point, work

    def __call__(self, term: Term) -> Value:
        return self.value(term, {}, {})

    def value(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op == "number":
            return _exact(term)
        if term.op == "variable":
            return bound[term.name] if term.name in bound else self.point[term.name]
        if term not in known:
            self.work -= 1
            require(self.work > 0, "it takes too long to evaluate")
            found = (self.binder if term.op in terms.BINDERS else self.apply)(term, bound, known)
            too_long = type(found) is fmpq and found.height_bits() > EXACT_BITS_PER_BIT * ctx.prec
            known[term] = arb(found) if too_long else found
        return known[term]

    def apply(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op == "/" and all(arg.op == "log" and len(arg.args) == 1 for arg in term.args):
            return self.value(Term("log", *(arg.args[0] for arg in term.args)), bound, known)
        args = [self.value(arg, bound, known) for arg in term.args]
        try:
            if term.op == "entry":
                return self.entry(term.name, tuple(map(_integer, args)))
            if term.op in _FUNCTIONS:
                return _FUNCTIONS[term.op](*args)
        except Undefined as error:
            raise Undefined(f"{term} {error}") from None
        if term.op in terms.RELATIONS:
            return compare(term.op, *args)
        return _CONSTANTS[term.op]() if term.op in _CONSTANTS else self.value(elementary(term), bound, known)

    def entry(self, family: str, indices: tuple[int, ...]) -> Value:
        key = (family, indices) if (family, indices) in self.point else (family, None)
        require(key in self.point, f"no value is given for {family}{list(indices)}")
        return self.point[key]

    def binder(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        body, index, *limits = term.args
        try:
            low, high = (
                None if terms.is_infinite(t) else _integer(self.value(t, bound, known)) for t in limits
            )
        except Undefined as error:
            raise Undefined(f"a limit of {term}: {error}") from None

        def at(part: Term, k: Value) -> Value:
            self.work -= 1
            return self.value(part, bound | {index.name: k}, {})

        if low is None or high is None:
            require(term.op == "ForAll", "an infinite sum cannot be evaluated directly")
            return min([at(body, fmpq(k)) for k in self.representatives(term, low, high)])
        if term.op != "ForAll" and high - low > 2 * ctx.prec:
            with suppress(Rejected):
                summand = body if term.op == "Sum" else Term("log", body)
                long = _long_sum(smooth(summand, index.name), index.name, low, high, at)
                return long if term.op == "Sum" else long.exp()
        require(high - low < self.work, "it takes too long to evaluate")
        values = [at(body, fmpq(k)) for k in range(low, high + 1)]
        return all(values) if term.op == "ForAll" else _FUNCTIONS["+" if term.op == "Sum" else "*"](*values)

    def representatives(self, term: Term, low: int | None, high: int | None) -> list[int]:
        """Values of an unbounded index that stand for all: those near a listed entry, and one far away."""
        offsets = set(_offsets(term.args[0], term.args[1]))
        listed = {i for key in self.point if isinstance(key, tuple) for i in key[1] or ()}
        near = sorted({i - offset for i in listed for offset in offsets})
        far = 1 + max(map(abs, [*near, low or 0, high or 0]))
        return [k for k in (-far, *near, far) if (low is None or low <= k) and (high is None or k <= high)]


def _offsets(term: Term, index: Term) -> Iterable[int]:
    """Each c with which `index + c` is an entry's index. The index may be used in no other way."""
    require(term is not index, "an unbounded ForAll cannot be evaluated")
    if index.name not in term.free:
        return
    for arg in term.args:
        parts = arg.args if arg.op == "+" else (arg, terms.ZERO)
        shifted = len(parts) == 2 and parts[0] is index and parts[1].op == "number"
        if term.op == "entry" and shifted and parts[1].value.denominator == 1:
            yield int(parts[1].value)
        else:
            yield from _offsets(arg, index)


def _long_sum(f: Term, k: str, low: int, high: int, at: Callable[[Term, Value], Value]) -> arb:
    """Sum over blocks that grow in length, each by Taylor's theorem at its centre, with the remainder."""
    second = derivative(derivative(f, k), k)
    fourth = derivative(derivative(second, k), k)
    result, start = arb(0), low
    while start <= high:
        m = min(1 + 8 * (start - low) // ctx.prec, high - start + 1)
        centre = arb(fmpq(2 * start + m - 1, 2))
        result += m * at(f, centre)
        if m > 1:
            block = arb(start).union(arb(start + m - 1))
            at(f, block)  # raises unless f is defined on all of the block
            result += at(second, centre) * fmpq(m * (m * m - 1), 12 * 2)
            result += at(fourth, block) * fmpq(m * (m * m - 1) * (3 * m * m - 7), 240 * 24)
        start += m
    return result


def holds(statement: Term, point: Point, work: int = MAX_WORK) -> bool:
    """Whether the statement is true at the point, raising the precision until that is certain."""
    for precision in PRECISIONS:
        with suppress(Unsure), ctx.workprec(precision):
            return Evaluator(point, work)(statement)
    raise Unsure("its two sides are too close to tell apart")


@lru_cache(maxsize=4096)
def _exact(term: Term) -> fmpq:
    return fmpq(term.value.numerator, term.value.denominator)


def compare(op: str, left: Value, right: Value) -> bool:
    gap = left - right
    for candidate in (op, OPPOSITE[op]):
        if (gap < 0 or gap > 0) if candidate == "Ne" else _COMPARISONS[candidate](gap, 0):
            return candidate == op
    raise Unsure("its two sides are too close to tell apart")


def _demand(value: Value, op: str, complaint: str) -> None:
    if not compare(op, value, 0):
        raise Undefined(complaint)


def _integer(value: Value) -> int:
    if type(value) is fmpq and value.q == 1:
        return int(value.p)
    if type(value) is fmpq or not value.contains_integer():
        raise Undefined("needs an integer")
    raise Unsure("cannot tell whether a value is an integer")


def _count(value: Value) -> int:
    _demand(value, ">=", "needs an integer that is not negative")
    return _integer(value)


def _small(bits: Value) -> bool:
    return bits <= EXACT_BITS_PER_BIT * ctx.prec


def _divide(top: Value, bottom: Value) -> Value:
    _demand(bottom, "Ne", "divides by zero")
    return top / bottom


def _power(base: Value, exponent: Value) -> Value:
    if type(exponent) is fmpq and exponent.q == 1:
        if exponent < 0:
            _demand(base, "Ne", "divides by zero")
        if type(base) is fmpq and base in (-1, 0, 1) and exponent:
            return base ** (2 - int(exponent.p % 2))
        if not exponent or (type(base) is fmpq and _small(base.height_bits() * abs(exponent))):
            return base ** int(exponent.p) if exponent else fmpq(1)
        return arb(base) ** arb(exponent)
    if base < 0:
        with suppress(Undefined):
            _integer(exponent)
        raise Undefined("takes a fractional power of a negative number")
    if compare("Eq", base, 0):
        _demand(exponent, ">=", "divides by zero")
        return fmpq(0) if compare(">", exponent, 0) else fmpq(1)
    if type(base) is fmpq and type(exponent) is fmpq and exponent.q <= 1000:
        root = fmpq(base.p.root(int(exponent.q)), base.q.root(int(exponent.q)))
        if root ** int(exponent.q) == base:
            return _power(root, fmpq(exponent.p))
    return _exp(exponent * _log(base))


def _sqrt(value: Value) -> Value:
    return value.sqrt() if type(value) is arb and value > 0 else _power(value, fmpq(1, 2))


def _exp(value: Value) -> Value:
    return fmpq(1) if value == 0 else arb(value).exp()


def _log(value: Value, base: Value = None) -> Value:
    _demand(value, ">", "takes the log of a number that is not positive")
    if base is None:
        return fmpq(0) if value == 1 else arb(value).log()
    ratio = _divide(_log(value), _log(base))
    guess = ratio.unique_fmpz() if type(ratio) is arb and abs(ratio) < 2**40 else None
    return fmpq(guess) if guess is not None and _power(base, fmpq(guess)) - value == 0 else ratio


def _floor(value: Value) -> Value:
    if type(value) is fmpq:
        return fmpq(value.floor())
    whole = value.floor().unique_fmpz() if abs(value) < arb(2) ** ctx.prec else None
    return value.floor() if whole is None else fmpq(whole)


def _factorial(value: Value) -> Value:
    n = _count(value)
    if _small(n * n.bit_length()):
        return fmpq(fmpz.fac_ui(n))  # type: ignore[arg-type]  # the stub misses that it is static
    return arb(n + 1).gamma()


def _inverse_factorial(value: Value) -> Value:
    return fmpq(0) if _integer(value) < 0 else 1 / _factorial(value)


def _binomial(top: Value, bottom: Value) -> Value:
    n, k = _count(top), _integer(bottom)
    if not 0 <= k <= n:
        return fmpq(0)
    if _small(min(n, min(k, n - k) * n.bit_length())):
        return fmpq(math.comb(n, k))
    return (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()


def _harmonic(value: Value, order: Value = 1) -> Value:
    n = _count(value)
    if n <= ctx.prec:
        return _FUNCTIONS["+"](*(_power(fmpq(k), -order * fmpq(1)) for k in range(1, n + 1)))
    if order == 1:
        return arb(n + 1).digamma() + arb.const_euler()
    return arb(order).zeta() - arb(order).zeta(arb(n + 1))


def _times(left: Value, right: Value) -> Value:
    """Keeps an exact zero exact, and a long product short."""
    if type(left) is fmpq and not _small(left.height_bits()):
        left = arb(left)
    return fmpq(0) if left == 0 or right == 0 else left * right


def _extreme(exact: Callable[..., Value], ball: Callable[[arb, arb], arb]) -> Callable[..., Value]:
    return lambda *xs: exact(xs) if all(type(x) is fmpq for x in xs) else reduce(ball, map(arb, xs))


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    "+": lambda *parts: sum(parts, fmpq(0)),
    "*": lambda *parts: reduce(_times, parts, fmpq(1)),
    "/": _divide,
    "**": _power,
    "neg": operator.neg,
    "sqrt": _sqrt,
    "exp": _exp,
    "log": _log,
    "Abs": abs,
    "Min": _extreme(min, arb.min),
    "Max": _extreme(max, arb.max),
    "floor": _floor,
    "factorial": _factorial,
    "inverse_factorial": _inverse_factorial,
    "binomial": _binomial,
    "harmonic": _harmonic,
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "Implies": lambda *parts: parts[1] or not parts[0],
}
