"""Quick values for the search. Those of long sums and of calculus are estimates, which the kernel checks."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction

from flint import arb, fmpq

from boundkit.kernel.evaluation import Evaluator
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.limits import approach
from boundkit.kernel.values import Value
from boundkit.prover.tactics.draft import Clock

LONG = 330
# A block of terms is this many times shorter than its distance from the nearer end of the range.
FINENESS = 16
_ROUGH = frozenset(
    {"floor", "ceiling", "Abs", "Min", "Max", "entry", "factorial", "binomial", "harmonic", "Sum"}
)


class Estimator(Evaluator):
    def apply(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op == "binomial":  # a long row of these can outlast a phase of the search
            Clock.check()
        return super().apply(term, bound, known)

    def integral(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        Clock.check()
        (body, x), ends = term.args[0].args, term.args[1:]
        low, high = (None if terms.is_infinite(end) else self.value(end, bound, known) for end in ends)
        return _area(lambda at: self.value(body, bound | {x.name: at}, {}), low, high)

    def slope(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if "Integral" not in term.ops:
            return super().slope(term, bound, known)
        (function, at), step = term.args, terms.number(Fraction(1, 64))
        quotients = (
            (terms.instance(function, at + h) - terms.instance(function, at - h)) / (2 * h)
            for h in (2 * step, step)
        )
        return _trend(*(self.value(quotient, bound, known) for quotient in quotients))

    def limit(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        Clock.check()
        if term.ops.isdisjoint({"Sum", "Product", "Integral", "DerivativeAt"}):
            return super().limit(term, bound, known)
        function, point = term.args
        places = (approach(point, -1 if point is terms.INFINITY else 1, terms.number(u)) for u in (100, 200))
        return _trend(*(self.value(terms.instance(function, x), bound, known) for x in places))

    def binder(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        body, index, *limits = term.args
        if term.op in ("Sum", "Product") and limits[1] is not terms.INFINITY and body.ops.isdisjoint(_ROUGH):
            low, high = (self.value(limit, bound, known) for limit in limits)
            if all(type(end) is fmpq and end.q == 1 for end in (low, high)) and high - low > LONG:
                summand = body if term.op == "Sum" else Term("log", body)
                with suppress(Rejected):
                    found = _long_sum(
                        lambda k: self.value(summand, bound | {index.name: k}, {}), int(low), int(high)
                    )
                    return found if term.op == "Sum" else found.exp()
        return super().binder(term, bound, known)


def _trend(earlier: Value, later: Value) -> arb:
    return arb(later, 6 * abs(arb(later - earlier)).upper() + 2.0**-30)


def _area(f: Callable[[arb], Value], low: Value | None, high: Value | None) -> arb:
    """The trapezium rule after a double-exponential substitution. The radius is a guess."""
    values = []
    for k in range(-32, 33):
        t = arb(k) / 8
        s, rate = t.sinh() * 3 / 2, t.cosh() * 3 / 2
        if low is not None and high is not None:
            x, rate = low + (high - low) / (1 + (2 * s).exp()), rate * (high - low) / (2 * s.cosh() ** 2)
        elif low is not None:
            x, rate = low + s.exp(), rate * s.exp()
        elif high is not None:
            x, rate = high - s.exp(), rate * s.exp()
        else:
            x, rate = s.sinh(), rate * s.cosh()
        values.append(rate * f(x))
    fine, coarse, coarser = (sum(values[::step], arb(0)) * step / 8 for step in (1, 2, 4))
    doubts = (4 * (fine - coarse), (coarse - coarser) / 50, 10 * values[0], 10 * values[-1], fine / 2**30)
    return fine + arb(0, sum((abs(doubt) for doubt in doubts), arb(0)).upper())


def _long_sum(f: Callable[[arb], Value], low: int, high: int) -> arb:
    """Gauss's rule: three points give the sum of a quintic over a block exactly. The radius is a guess."""
    total, start = arb(0), low
    while start <= high:
        m = 1 + min(start - low, high - start) // FINENESS
        centre, square = arb(fmpq(2 * start + m - 1, 2)), fmpq(3 * m * m - 7, 20)
        mean = arb(f(centre))
        if m > 1:
            spread = arb(square).sqrt()
            bend = (f(centre - spread) + f(centre + spread) - 2 * mean) * fmpq(m * m - 1, 24) / square
            size = (abs(mean) + abs(bend)).upper()
            mean += bend + arb(0, 10 * abs(bend).upper() ** 3 / size**2 if size > 0 else 0)
        total, start = total + m * mean, start + m
    return total
