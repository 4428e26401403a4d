"""Rigorous balls, from the prover's kernel. Here are added only the parts that its terms cannot express."""

from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx, fmpq

from boundkit.bounds.evaluation.walker import NO_VALUES, Undefined, Values, outermost_range
from boundkit.kernel import faults
from boundkit.kernel.evaluation import Evaluator
from boundkit.kernel.language.sympy_terms import sympy_to_term
from boundkit.kernel.language.terms import Term
from boundkit.notation.numbers import is_rational

PRECISIONS = (96, 256, 1024, 4096)
MOST_TERMS_ADDED = 10**5  # a longer sum is estimated in blocks, to 10 digits or so
_LONG_NUMBER_BITS = 1024
_SHORT_SUM = 128  # terms that the kernel adds one by one at any precision
_LEAST_SUM_BITS = 256  # with fewer, the blocks of a long sum are too wide to be of use
_OF_INTEGERS = (sympy.harmonic, sympy.factorial, sympy.binomial)  # each rises with its first argument


def enclosure(expression: Any, values: Values = NO_VALUES, bits: int = 64, term_by_term: int = 0) -> Any:
    """An fmpq that is the value, or an arb that holds it wherever in their balls the values lie.

    The arb is NaN where the precision cannot tell whether there is a value; `Undefined` says there is none.
    A long sum is estimated in blocks, unless it has at most `term_by_term` terms.
    """
    with ctx.workprec(bits):
        point: dict[Any, Any] = {"term by term": term_by_term}
        for name, value in values.items():
            if isinstance(value, np.ndarray):
                entries = np.ndenumerate(value)
                point |= {(name, tuple(i + 1 for i in place)): in_flint(x) for place, x in entries}
            else:
                point[name] = in_flint(value)
        return _value(expression, point)


def signs_in(value: Any) -> frozenset[int]:
    """The signs that a number in this enclosure may have."""
    ruled_out = {-1: value >= 0, 0: value > 0 or value < 0, 1: value <= 0}
    return frozenset(sign for sign, out in ruled_out.items() if not out)


def as_fraction(point: Any) -> Fraction:
    """An fmpq, or the midpoint of an arb."""
    exact = point if isinstance(point, fmpq) else point.mid().fmpq()
    return Fraction(int(exact.p), int(exact.q))


def in_flint(value: Any) -> Any:
    if is_rational(value):
        return fmpq(value.numerator, value.denominator)
    return value if isinstance(value, arb | fmpq) else enclosure(value, bits=ctx.prec)


def _value(expression: Any, point: dict[Any, Any]) -> Any:
    term, parts = _as_term(expression)
    try:
        found = {name: _part(node, point) for name, node in parts.items()}
        # The kernel would take 0*NaN for 0, and so an undefined part for a value.
        faults.require(all(arb(value).is_finite() for value in found.values()), "a part is not known")
        return Evaluator(point | found)(term)
    except faults.Undefined as fault:
        raise Undefined(str(fault)) from None
    except faults.Rejected:
        return arb.nan()


@lru_cache(maxsize=1024)
def _as_term(expression: Any) -> tuple[Term, dict[str, Any]]:
    """The kernel's term, with a variable for each part that `_part` works out first."""
    parts: dict[Any, Any] = {}
    walk = sympy.preorder_traversal(expression)
    for node in walk:
        long_number = node.is_Rational and max(abs(node.p), node.q).bit_length() > _LONG_NUMBER_BITS
        if (
            long_number
            or hasattr(node, "in_balls")
            or isinstance(node, (*_OF_INTEGERS, sympy.Piecewise, sympy.Sum))
        ):
            parts.setdefault(node, sympy.Symbol(f"part {len(parts)}"))
            walk.skip()
        elif isinstance(node, sympy.Product):
            walk.skip()
    return sympy_to_term(_renamed(expression, parts)), {symbol.name: node for node, symbol in parts.items()}


def _renamed(node: Any, parts: dict[Any, Any]) -> Any:
    if node in parts or isinstance(node, sympy.Product | sympy.Indexed) or not node.has(*parts):
        return parts.get(node, node)
    return node.func(*(_renamed(argument, parts) for argument in node.args), evaluate=False)


def _part(node: Any, point: dict[Any, Any]) -> Any:
    if node.is_Rational:
        return fmpq(node.p, node.q)
    if isinstance(node, sympy.Piecewise):
        return _by_cases(node, point)
    if isinstance(node, sympy.Sum):
        return _sum(node, point)
    first, *others = (_value(argument, point) for argument in node.args)
    if hasattr(node, "in_balls"):
        return node.in_balls(first, *others)
    term = _on_variables(node.func, len(node.args))
    lowest, highest = _integer_ends(first)
    faults.require(lowest == highest or lowest >= 0, "it is defined on only part of the ball")
    ends = [Evaluator(dict(zip("xy", (end, *others), strict=False)))(term) for end in {lowest, highest}]
    return ends[0] if lowest == highest else arb(ends[0]).union(arb(ends[1]))


@lru_cache
def _on_variables(function: Any, count: int) -> Term:
    return sympy_to_term(function(*sympy.symbols("x y")[:count], evaluate=False))


def _integer_ends(value: Any) -> tuple[fmpq, fmpq]:
    """The least and the greatest integer in a ball, for a function that is defined only at integers."""
    if isinstance(value, fmpq):
        return value, value
    faults.require(value.is_finite(), "the ball is not finite")
    if not value.contains_integer():
        raise Undefined(f"it needs an integer, but has about {float(value):.6g}")
    return fmpq(value.lower().ceil().fmpq()), fmpq(value.upper().floor().fmpq())


def _sum(total: Any, point: dict[Any, Any]) -> Any:
    """Where the last index is a ball: the shortest sum, and any number of the later terms."""
    term, index, first, last = outermost_range(total)
    faults.require(last is not sympy.oo, "an infinite sum cannot be evaluated")
    start, (shortest, longest) = _value(first, point), _integer_ends(_value(last, point))
    pieces = [(start, shortest)]
    if isinstance(start, fmpq) and 0 <= shortest - start < point["term by term"]:
        starts = (start + skip for skip in range(0, int(shortest - start) + 1, _SHORT_SUM))
        pieces = [(low, min(low + _SHORT_SUM - 1, shortest)) for low in starts]
    piece = _between_indices(total)
    with ctx.workprec(max(ctx.prec, _LEAST_SUM_BITS)):
        head = sum(Evaluator(point | {"first index": low, "last index": high})(piece) for low, high in pieces)
    if shortest == longest:
        return head
    faults.require(start <= shortest + 1, "the sum may be empty")
    try:
        later = _value(term, point | {index.name: arb(shortest + 1).union(arb(longest))})
    except Undefined:  # the shortest sum does have a value
        return arb.nan()
    return head + arb(0).union((longest - shortest) * arb(later))


@lru_cache(maxsize=1024)
def _between_indices(total: Any) -> Term:
    term, index, _, _ = outermost_range(total)
    return sympy_to_term(sympy.Sum(term, (index, sympy.Symbol("first index"), sympy.Symbol("last index"))))


def _by_cases(cases: Any, point: dict[Any, Any]) -> Any:
    for branch, condition in cases.args:
        holds = condition is sympy.true or _value(condition, point)
        faults.require(isinstance(holds, bool), "the case is not known")
        if holds:
            return _value(branch, point)
    raise Undefined(f"no case of {cases} applies")
