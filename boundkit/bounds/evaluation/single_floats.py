"""The value at one point as a float, on a stated side of it, however much cancels or overflows."""

from contextlib import suppress
from fractions import Fraction

import sympy
from flint import arb, ctx, fmpq

from boundkit.bounds.evaluation.balls import MOST_TERMS_ADDED, PRECISIONS, as_fraction, enclosure
from boundkit.bounds.evaluation.exact import exactly
from boundkit.bounds.evaluation.intervals import TINY
from boundkit.bounds.evaluation.walking import Undefined, Values
from boundkit.bounds.limits import FLOAT_FIGURES, limit_as_float
from boundkit.errors import InputError
from boundkit.notation.numbers import is_rational
from boundkit.rounding import Rounding, to_figures

_FLOAT_BITS, _LEAST_FLOAT_BITS = 56, 30  # a long sum is estimated in blocks, and never reaches the first


def rounded_value(expression: sympy.Expr, values: Values, rounding: Rounding) -> float:
    for bits in PRECISIONS:
        ball = enclosure(expression, values, bits, term_by_term=MOST_TERMS_ADDED)
        if isinstance(ball, fmpq):
            return limit_as_float(as_fraction(ball), rounding)
        if not ball.is_finite():
            continue
        low, high = _ends(ball, bits)
        high = min(high, getattr(expression, "largest", high))
        if max(-low, high) < TINY and (0 not in ball or bits == PRECISIONS[-1]):
            break
        if ball.rel_accuracy_bits() > (_FLOAT_BITS if bits < PRECISIONS[-1] else _LEAST_FLOAT_BITS):
            break
    else:
        if not ball.is_finite():
            raise Undefined("no value could be found for it")
        ends = (to_figures(low, 12, Rounding.DOWN), to_figures(high, 12, Rounding.UP))
        raise InputError("{} could only be placed between {:g} and {:g}".format(expression, *ends))
    if rounding is Rounding.NEAREST:
        return limit_as_float((low + high) / 2, rounding)
    if to_figures(low, FLOAT_FIGURES, Rounding.UP) <= high and not expression.has(sympy.Sum, sympy.Product):
        with suppress(InputError):  # balls never show that sqrt(2)*sqrt(1/200) is just 1/10
            if is_rational(value := exactly(expression, values)):
                return limit_as_float(Fraction(value), rounding)
    return limit_as_float(high if rounding is Rounding.UP else low, rounding)


def _ends(ball: arb, bits: int) -> tuple[Fraction, Fraction]:
    """An end far outside the range of floats is brought nearer, where it rounds to the same float."""
    far = arb(2) ** 2000

    def end(point: arb) -> Fraction:
        size = abs(point)
        return as_fraction(point.sgn() * (far if size > far else 1 / far if size < 1 / far else size))

    with ctx.workprec(bits):
        return end(ball.lower()), end(ball.upper())
