"""Guesses at what has no value in the kernel: a supremum or a quantifier over infinitely many places."""

import itertools
import math
import random
from contextlib import suppress
from functools import lru_cache

from flint import arb, ctx, fmpq

from boundkit.kernel import suprema
from boundkit.kernel.faults import Rejected, Undefined, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.values import Value
from boundkit.prover.tactics import quantifiers
from boundkit.prover.tactics.points.estimates import Estimator
from boundkit.prover.tactics.points.sampling import PRECISION, Sample

_SIZES = [fmpq(text) for text in ("1", "1/2", "2", "1/5", "5", "1/30", "30", "1/1000", "1000")]
_FAR = fmpq(10) ** 12
_PLACES = [fmpq(0), *(sign * size for size in (*_SIZES, _FAR, 1 / _FAR) for sign in (1, -1))]
_HALVINGS = 16
_TUPLES = 60


def scanned(term: Term, point: Sample, work: int = 100_000) -> tuple[Value | None, int]:
    """About the term's value, or None, and the work that it took."""
    scanner = _Scanner(point, work)
    with suppress(Rejected, KeyError), ctx.workprec(PRECISION):
        return scanner(term), work - scanner.work
    return None, work - scanner.work


def is_endless(binder: Term) -> bool:
    return binder.op in terms.BINDERS and (
        not binder.args[2:] or any(map(terms.is_infinite, binder.args[2:]))
    )


class _Scanner(Estimator):
    def binder(self, term: Term, bound: dict[str, Value], known: dict[Term, Value]) -> Value:
        if term.op not in terms.EXTREMES or not is_endless(term):
            return super().binder(term, bound, known)
        x, sign = term.args[1], 1 if suprema.side(term) == "<=" else -1
        condition, value = suprema.value_at(term, x)

        def height(place: fmpq) -> float:
            here, seen = bound | {x.name: place}, dict[Term, Value]()
            return (
                sign * float(self.value(value, here, seen))
                if self.value(condition, here, seen)
                else -math.inf
            )

        near = (v for v in (*self.point.values(), *bound.values()) if type(v) is fmpq)
        snap = (lambda place: fmpq(place.floor())) if term.args[2:] else fmpq
        heights = {place: height(place) for place in {*map(snap, [*_PLACES, *near])}}
        places = sorted(heights)
        top = max(range(len(places)), key=lambda k: (heights[places[k]], -abs(places[k])))
        low, best, high = places[max(top - 1, 0)], places[top], places[min(top + 1, len(places) - 1)]
        require(abs(heights[best]) < 1e5, "it seems to have no bound")
        for _ in range(_HALVINGS):
            left, right = snap(_between(low, best)), snap(_between(best, high))
            heights |= {left: height(left), right: height(right)}
            options = [(low, left, best), (best, right, high), (left, best, right)]
            low, best, high = max(reversed(options), key=lambda option: heights[option[1]])
        return sign * arb(heights[best], 1e-3 * abs(heights[best]) + 1e-6)


def _between(low: fmpq, high: fmpq) -> fmpq:
    """Halfway, or on a scale of logarithms if their sizes are far apart."""
    if low * high > 0 and not 1 < 4 * low / high < 16:
        return fmpq(*math.copysign(math.sqrt(float(low * high)), float(low)).as_integer_ratio())
    return (low + high) / 2


def violation(fact: Term, point: Sample) -> tuple[fmpq, ...] | None:
    """Values of the variables of a fact about all reals at which it fails, if a scan finds any."""
    variables, body = quantifiers.prefix(fact)
    names = [x.name for x in variables]
    near = [value + step for value in point.values() for step in (0, fmpq(1, 64), fmpq(-1, 64))]
    for at in itertools.chain(_tuples(len(names)), ((place,) * len(names) for place in near)):
        try:
            with ctx.workprec(PRECISION):
                if not _Scanner(point | dict(zip(names, at, strict=True)), 20_000)(body):
                    return at
        except Undefined:
            return at
        except Rejected, KeyError:
            continue
    return None


@lru_cache
def _tuples(count: int) -> list[tuple[fmpq, ...]]:
    chance = random.Random(0)
    drawn = (tuple(chance.choices(_PLACES[: 9 if k % 2 else None], k=count)) for k in range(_TUPLES))
    return list(dict.fromkeys([*quantifiers.earliest([_PLACES] * count, 30), *drawn]))
