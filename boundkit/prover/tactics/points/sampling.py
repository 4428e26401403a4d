"""Points that satisfy a set of assumptions, drawn to favour edges and simple values."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from flint import arb, ctx, fmpq

from boundkit.kernel.calculus import derivative
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.writing import write_name
from boundkit.kernel.values import Value, as_fraction
from boundkit.prover.tactics.points.estimates import Estimator

PRECISION = 192
Sample = dict[str, fmpq]
Range = tuple[fmpq | None, fmpq | None]
_SCAN = [*range(40), *range(40, 130, 6), 160, 200, 250, 320]
_SIMPLE = [
    fmpq(*pair) for pair in [(0, 1), (1, 1), (2, 1), (1, 2), (3, 1), (1, 3), (5, 1), (1, 10), (10, 1), (3, 2)]
]
_SHARES = [fmpq(*pair) for pair in [(0, 1), (1, 1), (1, 2), (1, 4), (3, 4), (1, 3), (2, 3), (1, 10), (9, 10)]]


def value_at(term: Term, point: Sample, work: int = 20_000) -> Value | None:
    """The value or truth value of a term, or None if it has none or is too costly or too close to call."""
    with suppress(Rejected, KeyError), ctx.workprec(PRECISION):
        return Estimator(point, work)(term)
    return None


def rational(value: Value | None) -> fmpq | None:
    """A rational that is close to the value."""
    if type(value) is not arb:
        return value
    if not (value.is_finite() and abs(value) < arb(2) ** 5000):
        return None
    return fmpq(0) if abs(value) < arb(2) ** -5000 else (+value).mid().fmpq()


@lru_cache(maxsize=8192)
def solved_for(fact: Term, x: str) -> tuple[Term, Term] | None:
    """(slope, root) if the two sides of a relation differ by slope * (x - root)."""
    if fact.op not in terms.RELATIONS or x not in fact.free:
        return None
    gap = fact.args[0] - fact.args[1]
    with suppress(Rejected):
        if x not in (slope := derivative(gap, x)).free:
            return slope, -terms.substitute(gap, {x: terms.ZERO}) / slope
    return None


class Space:
    """The points at which some facts hold."""

    def __init__(self, facts: Sequence[Term], names: Sequence[str], integers: frozenset[str]) -> None:
        self.facts, self.names, self.integers = facts, list(names), integers
        self.linear: dict[str, list[tuple[Term, Term, Term]]] = {x: [] for x in names}
        for fact in (fact for fact in facts if fact.op != "Ne"):
            for x in filter(self.linear.__contains__, fact.free):
                self.linear[x] += [(fact, *line)] if (line := solved_for(fact, x)) else []

    def contains(self, point: Sample) -> bool:
        return all(value_at(fact, point) for fact in self.facts)

    def range(self, x: str, point: Sample) -> Range:
        """The limits that the linear facts put on x, given the values in `point` of the other variables."""
        lows, highs = [], []
        for fact, slope_term, root_term in self.linear[x]:
            if fact.free - {x} <= point.keys():
                slope, root = value_at(slope_term, point), rational(value_at(root_term, point))
                if slope is None or root is None:
                    continue
                strict = x in self.integers and len(fact.op) == 1
                if fact.op == "Eq" or (fact.op[0] == ">") == (slope > 0):
                    lows.append(
                        fmpq(root.floor() + 1 if strict else root.ceil()) if x in self.integers else root
                    )
                if fact.op == "Eq" or (fact.op[0] == ">") != (slope > 0):
                    highs.append(
                        fmpq(root.ceil() - 1 if strict else root.floor()) if x in self.integers else root
                    )
        return max(lows, default=None), min(highs, default=None)

    def draw(self, chance: random.Random, wildness: int) -> Sample | None:
        """Wildness 0 gives simple values, 1 ordinary ones, and each level above reaches further out."""
        point: Sample = {}
        for x in chance.sample(self.names, len(self.names)):
            point[x] = self._pick(x, *self.range(x, point), chance, wildness)
        return point if self.contains(point) else None

    def _pick(
        self, x: str, low: fmpq | None, high: fmpq | None, chance: random.Random, wildness: int
    ) -> fmpq:
        whole = x in self.integers
        if low is not None and high is not None and (wildness < 2 or chance.random() < 0.4):
            share = chance.choice(_SHARES) if not wildness else fmpq(chance.randint(0, 997), 997)
            value = low + (high - low) * share
        else:
            distance = _distance(chance, wildness, whole)
            starts = [(end, side) for end, side in ((low, 1), (high, -1)) if end is not None]
            if len(starts) < 2 and (not starts or chance.random() < 0.3):
                starts = [(fmpq(0), 1), (fmpq(0), -1)]
            start, side = chance.choice(starts)
            if low is not None and high is not None and not whole and distance > high - low:
                distance = (high - low) / (1 + distance)
            value = start + side * distance
            value = value if low is None else max(value, low)
            value = value if high is None else min(value, high)
        return fmpq(value.floor()) if whole else value

    def points(self, count: int, wildness: int, seed: int = 0) -> Iterator[Sample]:
        chance, seen = random.Random(seed), set()
        for _ in range(4 * count if self.names else 1):
            point = self.draw(chance, wildness)
            if point is not None and (key := tuple(point[x] for x in self.names)) not in seen:
                seen.add(key)
                yield point
                if len(seen) == count:
                    return


def _distance(chance: random.Random, wildness: int, whole: bool) -> fmpq:
    if whole and wildness < 2:
        return fmpq(chance.randint(0, (4, 24)[wildness]))
    if not wildness:
        return chance.choice(_SIMPLE)
    reach = (0, 4, 11, 45, 400)[wildness]
    power = fmpq(2) ** chance.randint(0 if whole else -reach, reach)
    if whole and chance.random() < 0.5:
        return power + chance.randint(-2, 1)
    return power * fmpq(chance.randint(50, 101), 101)


def space_of(goal: Goal) -> Space:
    """The points of a goal's context, as far as its facts are cheap to evaluate."""
    simple = goal.context.algebra.context.facts
    facts = (*simple, *(f for f in goal.assumed if f not in simple and not f.ops & {"Sum", "Product", "Eq"}))
    names = goal.claim.free.union(*(fact.free for fact in goal.context.facts))
    return _space(facts, names, goal.context.integers & names)


@lru_cache(maxsize=2048)
def _space(facts: tuple[Term, ...], names: frozenset[str], integers: frozenset[str]) -> Space:
    return Space(facts, sorted(names), integers)


@lru_cache(maxsize=2048)
def _samples(space: Space) -> list[Sample]:
    far = (p for p in space.points(16, 2) if all(abs(p[x]) < 300 for x in space.integers))
    found = [*space.points(10, 0), *space.points(20, 1), *far]
    if len(space.names) == 1 and not space.integers:
        (x,) = space.names
        line = ({x: value} for value in grid(*space.range(x, {}), whole=False, fine=False)[::2])
        found += filter(space.contains, line)
    return found


def samples(goal: Goal) -> list[Sample]:
    """Some points of the goal's context. With families, which are not sampled, there are none."""
    return [] if _has_families(goal) else _samples(space_of(goal))


def default_key(entry: Term) -> str:
    return f"{write_name(entry.name)}[...]"


def with_equal_entries(term: Term) -> Term:
    """One variable in place of each family."""
    if term.op == "entry":
        return terms.variable(default_key(term))
    term = terms.rebuild(term, with_equal_entries)
    return term.args[0] if term.op == "ForAll" and term.args[1].name not in term.args[0].free else term


@lru_cache(maxsize=512)
def _level_samples(goal: Goal) -> list[Sample]:
    """Points at which all the entries of a family are equal."""
    facts = [part for fact in goal.assumed for part in terms.conjuncts(with_equal_entries(fact))]
    entries = (part for part in terms.subterms(goal.claim) if part.op == "entry")
    whole = {default_key(entry) for entry in entries if entry.name in goal.context.integers}
    names = with_equal_entries(terms.conjunction(goal.claim, *goal.assumed)).free
    return list(Space(facts, sorted(names), goal.context.integers | whole).points(10, 0))


def _has_families(goal: Goal) -> bool:
    return any("entry" in statement.ops for statement in (goal.claim, *goal.assumed))


def plausible(goal: Goal, statement: Term | None = None) -> bool:
    """False if a sample shows that the statement, by default the claim, does not hold."""
    statement, points = statement or goal.claim, samples(goal)
    if _has_families(goal):
        statement, points = with_equal_entries(statement), _level_samples(goal)
    return all(value_at(statement, point, work=4000) is not False for point in points)


def confirmed(goal: Goal, statement: Term) -> bool:
    """Plausible, and not just because it could seldom be evaluated."""
    truths = [value_at(statement, point, work=4000) for point in samples(goal)]
    return False not in truths and 4 * truths.count(True) >= len(truths)


def sign_at(term: Term, point: Sample) -> int | None:
    """0 also stands for a value that is too close to zero to tell."""
    value = value_at(term, point)
    return None if value is None else (value > 0) - (value < 0)


def signs_seen(goal: Goal, term: Term) -> set[int]:
    return {sign for point in samples(goal) if (sign := sign_at(term, point))}


def simplest_between(low: fmpq, high: fmpq) -> fmpq:
    """The rational with the least denominator in a closed interval."""
    if low <= 0 <= high:
        return fmpq(0)
    if high < 0:
        return -simplest_between(-high, -low)
    if low.ceil() <= high:
        return fmpq(low.ceil())
    return low.floor() + 1 / simplest_between(1 / (high - low.floor()), 1 / (low - low.floor()))


def grid(low: fmpq | None, high: fmpq | None, whole: bool, fine: bool) -> list[fmpq]:
    """Values that crowd towards each end and towards zero, and thin out to huge sizes."""
    exponents = (
        [*range(70), 80, 100, 128, 180, 256, 512, 1024, 2048] if fine else [*range(8), 10, 14, 20, 40, 128]
    )
    if whole:
        distances = [
            *range(130 if fine else 24),
            *(2**k + d for k in exponents for d in ((-1, 0, 1) if fine else (0,))),
        ]
    else:
        steps = (4, 5, 6, 7) if fine else (4, 6)
        distances = [
            0,
            *(
                fmpq(2) ** (s * k) * fmpq(m, 4)
                for k in exponents
                for s in (1, -1)
                for m in steps[: 4 if k < 12 else 1]
            ),
        ]
    ends = [
        (end, side) for end, side in ((low, 1), (high, -1), (fmpq(0), 1), (fmpq(0), -1)) if end is not None
    ]
    values = {end + side * distance for end, side in ends for distance in distances}
    if low is not None and high is not None:
        count = 128 if fine else 16
        shares = (low + (high - low) * fmpq(k, count) for k in range(count))
        values |= {fmpq(share.floor()) if whole else share for share in shares}
    return sorted(v for v in values if (low is None or v >= low) and (high is None or v <= high))


def as_number(value: fmpq) -> Term:
    return terms.number(as_fraction(value))


def first_of_tail(holds: Callable[[int], bool], start: int = 0) -> int | None:
    """The least integer from which, as far as a scan shows, a condition always holds."""
    tail = list(itertools.takewhile(holds, (start + step for step in reversed(_SCAN))))
    return tail[-1] if len(tail) > 1 else None
