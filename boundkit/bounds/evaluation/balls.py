"""Rigorous balls, from the prover's kernel. Here are added only the parts that its terms cannot express."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NoReturn

import numpy as np
import sympy
from flint import arb, ctx, fmpq

from boundkit.bounds.evaluation.walker import NO_VALUES, Undefined, Values
from boundkit.kernel import faults, values
from boundkit.kernel.evaluation import Evaluator, Point
from boundkit.kernel.language.sympy_terms import SympyReader
from boundkit.kernel.language.terms import Term, is_infinite, variable
from boundkit.kernel.values import EXACT, Value
from boundkit.notation.numbers import ExactNumber, is_rational

Ball = fmpq | arb

PRECISIONS = (96, 256, 1024, 4096)
MOST_TERMS_ADDED = 10**5  # a longer sum is estimated in blocks, to 10 digits or so
_LONG_NUMBER_BITS = 1024
_SHORT_SUM = 128  # terms that the kernel adds one by one at any precision
_LEAST_SUM_BITS = 256  # with fewer, the blocks of a long sum are too wide to be of use
_OF_INTEGERS = ("harmonic", "factorial", "binomial")  # each rises with its first argument
_ENDS = variable("first index"), variable("last index")


def enclosure(
    expression: sympy.Expr, values: Values = NO_VALUES, bits: int = 64, term_by_term: int = 0
) -> Ball:
    """An fmpq that is the value, or an arb that holds it wherever in their balls the values lie.

    The arb is NaN where the precision cannot tell whether there is a value; `Undefined` says there is none.
    A long sum is estimated in blocks, unless it has at most `term_by_term` terms.
    """
    term, parts = _as_term(expression)
    point = dict(parts)
    with ctx.workprec(bits):
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                entries = np.ndenumerate(value)
                point |= {(name, tuple(i + 1 for i in place)): in_flint(x) for place, x in entries}
            else:
                point[name] = in_flint(value)
        try:
            return _Balls(point, term_by_term)(term)
        except faults.Undefined as fault:
            raise Undefined(str(fault)) from None
        except faults.Rejected:
            return arb.nan()


def signs_in(value: Ball) -> frozenset[int]:
    """The signs that a number in this enclosure may have."""
    ruled_out = {-1: value >= 0, 0: value > 0 or value < 0, 1: value <= 0}
    return frozenset(sign for sign, out in ruled_out.items() if not out)


def as_fraction(point: Ball) -> Fraction:
    """An fmpq, or the midpoint of an arb."""
    return values.as_fraction(point if isinstance(point, fmpq) else point.mid().fmpq())


def in_flint(value: ExactNumber | Ball) -> Ball:
    if is_rational(value):
        return fmpq(value.numerator, value.denominator)
    return value if isinstance(value, arb | fmpq) else enclosure(value, bits=ctx.prec)


@lru_cache(maxsize=1024)
def _as_term(expression: sympy.Expr) -> tuple[Term, Point]:
    reader = _WithParts()
    return reader.read(expression, 0), reader.parts


class _WithParts(SympyReader):
    """Gives a name to each number and function that the kernel's terms lack."""

    def __init__(self) -> None:
        super().__init__(())
        self.parts: dict[str, fmpq | Callable[..., arb]] = {}

    def named(self, part: fmpq | Callable[..., arb], *args: Term) -> Term:
        name = f"part {len(self.parts)}"
        self.parts[name] = part
        return Term("call" if callable(part) else "variable", *args, name=name)

    def read(self, node: sympy.Basic, depth: int) -> Term:
        if node.is_Rational and max(abs(node.p), node.q).bit_length() > _LONG_NUMBER_BITS:
            return self.named(fmpq(node.p, node.q))
        if hasattr(node, "in_balls"):
            return self.named(node.in_balls, *(self.read(argument, depth + 1) for argument in node.args))
        return super().read(node, depth)

    def piecewise(self, pieces: tuple[sympy.Tuple, ...], depth: int) -> Term:
        return super().piecewise(pieces, depth) if pieces else self.named(_no_case)


def _no_case() -> NoReturn:
    raise Undefined("no case of its Piecewise applies")


class _Balls(Evaluator):
    """Where the kernel needs one integer, this also takes a ball that holds several."""

    def __init__(self, point: Point, term_by_term: int = 0) -> None:
        super().__init__(point)
        self.term_by_term = term_by_term

    def apply(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op == "call":
            return _finite(self.point[term.name](*(self.value(arg, bound, known) for arg in term.args)))
        if term.op not in _OF_INTEGERS or bound:
            return super().apply(term, bound, known)
        first, *others = (self.value(arg, bound, known) for arg in term.args)
        if isinstance(first, fmpq):
            return _finite(super().apply(term, bound, known))
        lowest, highest = _integer_ends(first)
        faults.require(lowest == highest or lowest >= 0, "it is defined on only part of the ball")
        ends = [EXACT[term.op](end, *others) for end in {lowest, highest}]
        return _finite(ends[0] if lowest == highest else arb(ends[0]).union(arb(ends[1])))

    def binder(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        """Where a sum's last index is a ball: the shortest sum, and any number of the later terms."""
        body, index, first, last = term.args
        if term.op != "Sum" or bound or is_infinite(last):
            return super().binder(term, bound, known)
        start, (shortest, longest) = self(first), _integer_ends(self(last))
        pieces = [(start, shortest)]
        if isinstance(start, fmpq) and 0 <= shortest - start < self.term_by_term:
            starts = (start + skip for skip in range(0, int(shortest - start) + 1, _SHORT_SUM))
            pieces = [(low, min(low + _SHORT_SUM - 1, shortest)) for low in starts]
        piece, names = Term("Sum", body, index, *_ENDS), [end.name for end in _ENDS]
        adder = _Balls if "call" in body.ops else Evaluator
        with ctx.workprec(max(ctx.prec, _LEAST_SUM_BITS)):
            limits = (dict(zip(names, ends, strict=True)) for ends in pieces)
            head = sum((adder(self.point).value(piece, ends, {}) for ends in limits), fmpq())
        if shortest == longest:
            return _finite(head)
        faults.require(start <= shortest + 1, "the sum may be empty")
        try:
            later = _Balls({**self.point, index.name: arb(shortest + 1).union(arb(longest))})(body)
        except Undefined, faults.Undefined:
            raise faults.Unsure("the shortest sum does have a value") from None
        return _finite(head + arb(0).union((longest - shortest) * arb(later)))


def _finite(value: Ball) -> Ball:
    """The kernel would take 0*NaN for 0, and so an undefined part for a value."""
    faults.require(arb(value).is_finite(), "a part is not known")
    return value


def _integer_ends(value: Ball) -> tuple[fmpq, fmpq]:
    """The least and the greatest integer in a ball, for a function that is defined only at integers."""
    if isinstance(value, fmpq):
        return value, value
    _finite(value)
    if not value.contains_integer():
        raise Undefined(f"it needs an integer, but has about {float(value):.6g}")
    return fmpq(value.lower().ceil().fmpq()), fmpq(value.upper().floor().fmpq())
