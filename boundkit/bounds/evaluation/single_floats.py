"""The value at one point as a float, on a stated side of it, however much cancels or overflows."""

from contextlib import suppress
from fractions import Fraction

import sympy
from flint import arb, ctx, fmpq

from boundkit.bounds.evaluation.balls import MOST_TERMS_ADDED, PRECISIONS, as_fraction, enclosure
from boundkit.bounds.evaluation.exact import exactly
from boundkit.bounds.evaluation.walker import Undefined, Values
from boundkit.errors import InputError
from boundkit.notation.numbers import is_rational
from boundkit.rounding import FLOAT_FIGURES, Rounding, in_figures, to_figures, to_float

_FLOAT_BITS, _LEAST_FLOAT_BITS = 56, 30  # a long sum is estimated in blocks, and never reaches the first
_NEGLIGIBLE = 1e-300


def rounded_value(expression: sympy.Expr, values: Values, rounding: Rounding) -> float:
    is_plain = all(map(_is_plain, sympy.preorder_traversal(expression)))
    is_slow = any(hasattr(node, "in_balls") for node in expression.atoms(sympy.Function)) or expression.has(
        sympy.Sum, sympy.Product
    )
    for bits in PRECISIONS:
        ball = enclosure(expression, values, bits, term_by_term=MOST_TERMS_ADDED)
        if isinstance(ball, fmpq):
            return to_float(as_fraction(ball), rounding)
        if not ball.is_finite():
            continue
        low, high = _ends(ball, bits)
        high, is_last = min(high, getattr(expression, "largest", high)), bits == PRECISIONS[-1]
        if ball.rel_accuracy_bits() > (_LEAST_FLOAT_BITS if is_last else _FLOAT_BITS):
            may_be_short = to_figures(low, FLOAT_FIGURES, Rounding.UP) <= high
            if is_last or is_slow or not may_be_short:
                break
        elif is_last and max(-low, high) < _NEGLIGIBLE:
            break
    else:
        if not arb(ball).is_finite():
            raise Undefined("no value could be found for it")
        ends = (in_figures(low, 12, Rounding.DOWN), in_figures(high, 12, Rounding.UP))
        raise InputError("{} could only be placed between {} and {}".format(expression, *ends))
    if is_last and is_plain:
        with suppress(InputError):  # balls never show that sqrt(2)*sqrt(1/200) is just 1/10
            if is_rational(value := exactly(expression, values)):
                return to_float(Fraction(value), rounding)
    return to_float({Rounding.UP: high, Rounding.DOWN: low}.get(rounding, (low + high) / 2), rounding)


def _is_plain(node: sympy.Basic) -> bool:
    """Whether its exact value is sure to be quick to find."""
    if node.is_Pow:
        return bool(node.exp.is_number and abs(node.exp) <= 64)
    return isinstance(
        node, sympy.Atom | sympy.Add | sympy.Mul | sympy.log | sympy.Abs | sympy.Max | sympy.Min
    )


def _ends(ball: arb, bits: int) -> tuple[Fraction, Fraction]:
    """An end far outside the range of floats is brought nearer, where it rounds to the same float."""
    far = arb(2) ** 2000

    def end(point: arb) -> Fraction:
        size = abs(point)
        return as_fraction(point.sgn() * (far if size > far else 1 / far if size < 1 / far else size))

    with ctx.workprec(bits):
        return end(ball.lower()), end(ball.upper())
