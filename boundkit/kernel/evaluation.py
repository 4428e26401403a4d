"""The value of a term at a point. With `values`, this is what terms mean, and where they are undefined."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from flint import arb, ctx, fmpq

from boundkit.kernel.calculus import derivative, differentiated, smooth
from boundkit.kernel.faults import Rejected, Undefined, Unsure, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, elementary, integer_arguments
from boundkit.kernel.language.terms import Term
from boundkit.kernel.quadrature import enclosure
from boundkit.kernel.values import EXACT, Value, as_fraction, as_integer, in_balls, is_small
lazy from boundkit.kernel import limits
lazy from boundkit.kernel.context import Context

PRECISIONS = (128, 256, 1024, 16384)
MAX_WORK = 3_000_000

# A variable's key is its name. An entry's is (family, indices), and (family, None) gives all the others.
Point = Mapping[Any, Value]
_WITHOUT_VALUES = {op for op, r in OPERATORS.items() if not (op in EXACT or r.ball or r.definition)}
_COMBINATIONS = {
    "Sum": "+", "Product": "*", "ForAll": "And", "Exists": "Or", "Supremum": "Max", "Infimum": "Min"
}  # fmt: skip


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
            too_long = type(found) is fmpq and not is_small(found.height_bits())
            known[term] = arb(found) if too_long else found
        return known[term]

    def apply(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op == "/" and all(arg.op == "log" and len(arg.args) == 1 for arg in term.args):
            return self.value(Term("log", *(arg.args[0] for arg in term.args)), bound, known)
        if term.op in terms.CHOICES:
            return self.value(term.args[1 if self.value(term.args[0], bound, known) else 2], bound, known)
        if term.op in terms.OF_FUNCTIONS:
            methods = {"DerivativeAt": self.slope, "Integral": self.integral, "Limit": self.limit}
            try:
                return methods[term.op](term, bound, known)
            except Undefined:  # a formula may fail where the term itself has a value
                if term.op == "DerivativeAt":
                    self.value(terms.instance(*term.args), bound, known)
                raise Rejected(f"cannot tell whether {term} exists") from None
        if term.op != "entry" and (term.op not in OPERATORS or term.op in _WITHOUT_VALUES):
            raise Rejected(f"no value is given for {term.name or term.op}")
        args = [self.value(arg, bound, known) for arg in term.args]
        try:
            if term.op == "entry":
                return self.entry(term.name, tuple(map(as_integer, args)))
            if term.op in EXACT:
                return EXACT[term.op](*args)
            for arg in integer_arguments(term):
                as_integer(self.value(arg, bound, known))
        except Undefined as error:
            raise Undefined(f"{term} {error}") from None
        method = OPERATORS[term.op].ball
        return in_balls(method, *args) if method else self.value(elementary(term), bound, known)

    def rationals(self, term: Term, bound: dict[str, Value]) -> dict[str, fmpq]:
        values = {name: bound.get(name, self.point.get(name)) for name in term.free}
        return {name: value for name, value in values.items() if type(value) is fmpq}

    def slope(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        integers = frozenset(name for name, value in self.rationals(term, bound).items() if value.q == 1)
        return self.value(differentiated(term, integers), bound, known)

    def integral(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        (body, x), ends = term.args[0].args, term.args[1:]
        require(not any(map(terms.is_infinite, ends)), "an improper integral cannot be evaluated directly")
        require("Integral" not in body.ops, "a double integral takes too long to evaluate")
        low, high = (self.value(end, bound, known) for end in ends)
        return enclosure(body, x.name, low, high, lambda part, at: self.value(part, bound | {x.name: at}, {}))

    def limit(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        given = {x: terms.number(as_fraction(v)) for x, v in self.rationals(term, bound).items()}
        require(given.keys() == term.free, "a limit is evaluated only at rational numbers")
        return self.value(limits.value(Context(), terms.substitute(term, given)), bound, known)

    def entry(self, family: str, indices: tuple[int, ...]) -> Value:
        key = (family, indices) if (family, indices) in self.point else (family, None)
        require(key in self.point, f"no value is given for {family}{list(indices)}")
        return self.point[key]

    def binder(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        body, index, *ends = term.args
        require(bool(ends), "a statement about all real numbers cannot be evaluated")
        require(term.op in _COMBINATIONS, f"no value is given for {term.op}")
        combine, (low, high) = EXACT[_COMBINATIONS[term.op]], self.limits(term, bound, known)

        def at(part: Term, k: Value) -> Value:
            self.work -= 1
            return self.value(part, bound | {index.name: k}, {})

        if low is None or high is None:
            require(term.is_statement, "an infinite sum cannot be evaluated directly")
            return combine(*[at(body, fmpq(k)) for k in self.representatives(term, low, high)])
        if term.op in terms.EXTREMES and high < low:
            raise Undefined(f"{term} has an empty range")
        if term.op in ("Sum", "Product") and high - low > 2 * ctx.prec:
            with suppress(Rejected):
                summand = body if term.op == "Sum" else Term("log", body)
                long = _long_sum(smooth(summand, index.name), index.name, low, high, at)
                return long if term.op == "Sum" else long.exp()
        require(high - low < self.work, "it takes too long to evaluate")
        return combine(*[at(body, fmpq(k)) for k in range(low, high + 1)])

    def limits(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> list[int | None]:
        try:
            return [
                None if terms.is_infinite(t) else as_integer(self.value(t, bound, known))
                for t in term.args[2:]
            ]
        except Undefined as error:
            raise Undefined(f"a limit of {term}: {error}") from None

    def listed_indices(self) -> set[int]:
        return {i for key in self.point if isinstance(key, tuple) for i in key[1] or ()}

    def representatives(self, term: Term, low: int | None, high: int | None) -> list[int]:
        """Values of an unbounded index that stand for all: those near a listed entry, and one far away."""
        offsets = set(_offsets(term.args[0], term.args[1]))
        near = sorted({i - offset for i in self.listed_indices() for offset in offsets})
        far = 1 + max(map(abs, [*near, low or 0, high or 0]))
        return [k for k in (-far, *near, far) if (low is None or low <= k) and (high is None or k <= high)]


def _offsets(term: Term, index: Term) -> Iterable[int]:
    """Each c with which `index + c` is an entry's index. The index may be used in no other way."""
    require(term is not index, "an unbounded ForAll cannot be evaluated")
    if index.name not in term.free:
        return
    for place, arg in enumerate(term.args):
        if place < term.indices and (offset := shift(arg, index)) is not None:
            yield offset
        else:
            yield from _offsets(arg, index)


def shift(term: Term, index: Term) -> int | None:
    """The whole number c, if the term is written `index + c`."""
    parts = term.args if term.op == "+" else (term, terms.ZERO)
    is_shifted = len(parts) == 2 and parts[0] is index and parts[1].op == "number"
    return int(parts[1].value) if is_shifted and parts[1].value.denominator == 1 else None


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


def holds(
    statement: Term, point: Point, work: int = MAX_WORK, kind: Callable[[Point, int], Evaluator] = Evaluator
) -> bool:
    """Whether the statement is true at the point, raising the precision until that is certain."""
    for precision in PRECISIONS:
        with suppress(Unsure), ctx.workprec(precision):
            return kind(point, work)(statement)
    raise Unsure("its two sides are too close to tell apart")


@lru_cache(maxsize=4096)
def _exact(term: Term) -> fmpq:
    return fmpq(term.value.numerator, term.value.denominator)
