"""What each operator means: an exact rational where that is cheap, and otherwise a rigorous ball."""

import math
import operator
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from types import SimpleNamespace
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from boundkit.kernel import inverses
from boundkit.kernel.faults import Undefined, Unsure, require

EXACT_BITS_PER_BIT = 32
MOST_ROOT_BITS, MOST_EVENTS = 320, 10**6  # beyond these, an inverse takes too long
Value = Any  # fmpq, arb or bool; the comparisons of an arb are true only when they are certain
_COMPARISONS = {"<=": operator.le, "<": operator.lt, ">=": operator.ge, ">": operator.gt, "Eq": operator.eq}
OPPOSITE = {"<=": ">", "<": ">=", ">=": "<", ">": "<=", "Eq": "Ne", "Ne": "Eq"}


def as_fraction(value: fmpq) -> Fraction:
    # Given in this way it is taken to be in lowest terms, which saves a slow gcd.
    return Fraction(SimpleNamespace(as_integer_ratio=lambda: (int(value.p), int(value.q))))


def in_balls(method: str, *args: Value) -> Value:
    """By a method of `arb`. Outside an operator's domain it gives no finite ball, which decides nothing."""
    ball = getattr(arb, method)(*map(arb, args))
    return ball.fmpq() if ball.is_zero() or ball == 1 else ball


def compare(op: str, left: Value, right: Value) -> bool:
    gap = left - right
    for candidate in (op, OPPOSITE[op]):
        if (gap < 0 or gap > 0) if candidate == "Ne" else _COMPARISONS[candidate](gap, 0):
            return candidate == op
    raise Unsure("its two sides are too close to tell apart")


def _demand(value: Value, op: str, complaint: str) -> None:
    if not compare(op, value, 0):
        raise Undefined(complaint)


def as_integer(value: Value) -> int:
    if type(value) is fmpq and value.q == 1:
        return int(value.p)
    if type(value) is fmpq or not value.contains_integer():
        raise Undefined("needs an integer")
    raise Unsure("cannot tell whether a value is an integer")


def _count(value: Value) -> int:
    _demand(value, ">=", "needs an integer that is not negative")
    return as_integer(value)


def is_small(bits: Value) -> bool:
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
        if not exponent or (type(base) is fmpq and is_small(base.height_bits() * abs(exponent))):
            return base ** int(exponent.p) if exponent else fmpq(1)
        return arb(base) ** arb(exponent)
    if base < 0:
        with suppress(Undefined):
            as_integer(exponent)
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
    if is_small(n * n.bit_length()):
        return fmpq(fmpz.fac_ui(n))  # type: ignore[arg-type]  # the stub misses that it is static
    return arb(n + 1).gamma()


def _off_the_poles(value: Value) -> arb:
    if not value > 0 and (value.q == 1 if type(value) is fmpq else value.contains_integer()):
        raise Undefined("is at a pole") if type(value) is fmpq else Unsure("it may be at a pole")
    return arb(value)


def _gamma(value: Value) -> Value:
    ball = _off_the_poles(value)
    return _factorial(value - 1) if type(value) is fmpq and value.q == 1 else ball.gamma()


def _inverse_factorial(value: Value) -> Value:
    return fmpq(0) if as_integer(value) < 0 else 1 / _factorial(value)


def _binomial(top: Value, bottom: Value) -> Value:
    n, k = _count(top), as_integer(bottom)
    if not 0 <= k <= n:
        return fmpq(0)
    if is_small(min(n, min(k, n - k) * n.bit_length())):
        return fmpq(math.comb(n, k))
    return (arb(n + 1).lgamma() - arb(k + 1).lgamma() - arb(n - k + 1).lgamma()).exp()


def _harmonic(value: Value, order: Value = 1) -> Value:
    n = _count(value)
    if n <= ctx.prec:
        return EXACT["+"](*(_power(fmpq(k), -order * fmpq(1)) for k in range(1, n + 1)))
    if order == 1:
        return arb(n + 1).digamma() + arb.const_euler()
    return arb(order).zeta() - arb(order).zeta(arb(n + 1))


def _chance(value: Value) -> arb:
    for gap in (value, 1 - value):
        _demand(gap, ">=", "needs a number from 0 to 1")
    return arb(value)


def _between(at_ends: Callable[..., arb], *balls: arb) -> arb:
    """A function that rises with all its arguments, or falls with all of them."""
    with ctx.workprec(min(ctx.prec, MOST_ROOT_BITS)):
        lows, highs = [ball.lower().max(0) for ball in balls], [ball.upper() for ball in balls]
        return at_ends(*lows) if lows == highs else at_ends(*lows).union(at_ends(*highs))


def _kl_inverse(q: Value, budget: Value) -> Value:
    _demand(budget, ">=", "needs a limit that is not negative")
    ball = _chance(q)
    if q == 1 or budget == 0:
        return q
    return _between(lambda q, budget: inverses.kl_inverse(q.min(1), budget), ball, arb(budget))


def _binomial_limit(events: Value, size: Value, delta: Value) -> Value:
    count, misses, ball = _count(events), _count(size - events), _chance(delta)
    if not misses or delta == 0 or delta == 1:
        return fmpq(int(not misses or delta == 0))
    require(min(count, misses) <= MOST_EVENTS and size < 2**64, "it takes too long to evaluate")
    return _between(partial(inverses.binomial_limit, count, count + misses), ball)


def _times(left: Value, right: Value) -> Value:
    """Keeps an exact zero exact, and a long product short."""
    if type(left) is fmpq and not is_small(left.height_bits()):
        left = arb(left)
    return fmpq(0) if left == 0 or right == 0 else left * right


def _extreme(exact: Callable[..., Value], ball: Callable[[arb, arb], arb]) -> Callable[..., Value]:
    return lambda *xs: exact(xs) if all(type(x) is fmpq for x in xs) else reduce(ball, map(arb, xs))


# Operators with exact values at rationals, or a domain to check. The rest are `in_balls` or shorthand.
EXACT: dict[str, Callable[..., Value]] = {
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
    "gamma": _gamma,
    "digamma": lambda value: _off_the_poles(value).digamma(),
    "binomial": _binomial,
    "harmonic": _harmonic,
    "KlInverse": _kl_inverse,
    "BinomialLimit": _binomial_limit,
    "And": lambda *parts: all(parts),
    "Or": lambda *parts: any(parts),
    "Not": operator.not_,
    "Implies": lambda *parts: parts[1] or not parts[0],
    "Equivalent": operator.eq,
    **{op: partial(compare, op) for op in OPPOSITE},
}
