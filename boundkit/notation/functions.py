"""Functions that bounds need and that sympy lacks or gets wrong."""

from collections.abc import Sequence
from functools import cmp_to_key
from itertools import combinations, pairwise

import sympy

_MOST_VALUES_TO_SPELL_OUT = 4


class ceiling(sympy.ceiling):
    """sympy's ceiling, and equal to it, but right at numbers: sympy's own gives 31 at log2(2**31 + 1)."""

    @classmethod
    def eval(cls, argument: sympy.Expr) -> sympy.Expr | None:
        if not argument.is_number or not argument.has(sympy.log):
            return super().eval(argument)
        # A logarithm of rationals is an integer, or further from one than their length allows it to hide.
        digits = 30 + sum(x.p.bit_length() + x.q.bit_length() for x in argument.atoms(sympy.Rational))
        value = argument.evalf(2 * digits)
        if not value.is_Float or abs(value - round(value)) < sympy.Rational(1, 10**digits):
            return super().eval(argument)
        return sympy.Integer(int(value) + bool(value > 0))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, sympy.ceiling) and self.args == other.args

    __hash__ = sympy.ceiling.__hash__


class Smallest(sympy.Function):
    """`Smallest(t, *values)` is the t-th smallest of the values. It resolves once their order is known."""

    @classmethod
    def eval(cls, rank: sympy.Expr, *values: sympy.Expr) -> sympy.Expr | None:
        ordered = _in_known_order(values)
        return None if ordered is None else ordered[rank - 1]

    def _eval_rewrite_as_Max(self, rank: sympy.Expr, *values: sympy.Expr, **hints: object) -> sympy.Expr:
        return sympy.Min(*(sympy.Max(*subset) for subset in combinations(values, rank)))


def ascending(values: Sequence[sympy.Expr]) -> list[sympy.Expr]:
    """Expressions for the values in ascending order, whatever their symbols turn out to be."""
    values = list(map(sympy.S, values))
    ordered = _in_known_order(values)
    if ordered is not None:
        return ordered
    ranked = [Smallest(rank, *values, evaluate=False) for rank in range(1, len(values) + 1)]
    return [x.rewrite(sympy.Max) for x in ranked] if len(values) <= _MOST_VALUES_TO_SPELL_OUT else ranked


def _compare(x: sympy.Expr, y: sympy.Expr) -> int:
    return -1 if (y - x).is_nonnegative else 1


def _in_known_order(values: Sequence[sympy.Expr]) -> list[sympy.Expr] | None:
    ordered = sorted(values, key=cmp_to_key(_compare))
    known = all((y - x).is_nonnegative for x, y in pairwise(ordered))
    return ordered if known else None
