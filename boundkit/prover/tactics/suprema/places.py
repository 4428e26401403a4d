"""Where a free parameter may be best, and which bounds its values may have."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property, partial

from flint import fmpq

from boundkit.kernel import suprema
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation, substitute
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft
from boundkit.prover.tactics.points import sampling
from boundkit.prover.tactics.points.roots import roots
from boundkit.prover.tactics.probability.pointwise import split_sums

_UNSAMPLED = terms.EXTREMES | {"AsFunction", "call"}
MOST_TRIES = 4
_ZOOMS, _STEPS = 6, 8


class Parameter:
    """The variable of a supremum or an infimum, under a new name. All that it offers are guesses."""

    def __init__(self, draft: Draft, extreme: Term) -> None:
        self.extreme, self.x = extreme, draft.fresh(extreme.args[1].name, extreme)
        self.condition, self.value = suprema.value_at(extreme, self.x)
        self.is_whole = extreme.op not in terms.REAL_EXTREMES
        self.facts = [fact for fact in draft.goal.assumed if fact.ops.isdisjoint(_UNSAMPLED)]
        self.integers = draft.goal.context.integers | (self.x.free if self.is_whole else set())
        self.algebra = self.goal(self.condition, self.condition).context.algebra

    def goal(self, claim: Term, *given: Term) -> Goal:
        return Goal.start(claim, [*self.facts, *given], self.integers)

    def seems_true(self, claim: Term, *given: Term) -> bool:
        """It may be tight, which no sample confirms. But its sides must have values."""
        goal = self.goal(claim, *given)
        sides = (side for part in terms.conjuncts(claim) if part.op in terms.RELATIONS for side in part.args)
        sizes = (Term("Abs", side) for side in sides if side.ops.isdisjoint({"call", *terms.BINDERS}))
        return sampling.plausible(goal) and sampling.confirmed(goal, relation(terms.add(*sizes), ">", -1))

    def at(self, term: Term, place: Term) -> Term:
        return substitute(term, {self.x.name: place})

    def roots(self, term: Term) -> list[Term]:
        return roots(self.algebra, split_sums(term), self.x)

    @cached_property
    def ends(self) -> list[Term]:
        parts = (part for part in terms.subterms(self.condition) if part.op in terms.RELATIONS)
        return [end for part in parts for end in self.roots(part.args[0] - part.args[1])]

    def stationary(self, term: Term) -> list[Term]:
        """Where the term is level, or has a corner. A function of one part is level where that is."""
        parts = [part for part in terms.subterms(term, under_binders=False) if self.x.name in part.free]
        found = []
        with suppress(*DEAD_ENDS):
            found += self.roots(derivative(smooth(term, self.x.name), self.x.name))
        for part in (part for part in parts if part.op in ("Abs", "Min", "Max")):
            pairs = itertools.combinations(part.args if part.args[1:] else (*part.args, ZERO), 2)
            found += [root for a, b in pairs for root in self.roots(a - b)]
        return found

    def balancing(self) -> list[Term]:
        parts = terms.subterms(self.value, under_binders=False)
        sums = ([arg for arg in part.args if self.x.name in arg.free] for part in parts if part.op == "+")
        pairs = (pair for args in sums for pair in itertools.combinations(args, 2))
        return [root for a, b in pairs for root in self.roots(a - b)]

    def plain_places(self) -> list[Term]:
        middles = ((a + b) / 2 for a, b in itertools.combinations(self.ends, 2))
        beside = (end + step for end in self.ends for step in (1, -1))
        return self.in_range([ONE, ZERO, *self.ends, *middles, *beside])

    def good_places(self, levels: list[Term]) -> list[Term]:
        """The levels are values that would do."""
        level = [root for value in levels for root in self.roots(self.value - value)]
        best = [*self.stationary(self.value), *self.balancing(), *level]
        pairs = [*itertools.product(best[:2], self.ends), *itertools.combinations(self.balancing()[:3], 2)]
        capped = [Term(op, *pair) for pair in pairs for op in ("Min", "Max")]
        return self.in_range([*sorted(best, key=lambda p: len(p.text)), *self.numerical, *self.ends, *capped])

    def that_suffice(self, claim_with: Callable[[Term], Term], levels: list[Term]) -> Iterator[Term]:
        """A few places at whose value the claim seems to hold. One that it mentions is the simplest."""
        mentioned = self.in_range(shapes.variables(claim_with(ZERO)))
        places = dict.fromkeys([*self.good_places(levels), *self.plain_places(), *mentioned])
        if sampling.samples(self.goal(claim_with(ZERO))):  # else nothing would rule the others out
            places = dict.fromkeys([*mentioned, *places])
        likely = (place for place in places if self.seems_true(claim_with(self.at(self.value, place))))
        return itertools.islice(likely, MOST_TRIES)

    def in_range(self, places: list[Term]) -> list[Term]:
        if self.is_whole:
            is_integer = self.algebra.context.is_integer
            places = [u for p in places for u in ([p] if is_integer(p) else _rounded(p))]
        return [place for place in dict.fromkeys(places) if self.seems_true(self.at(self.condition, place))]

    @cached_property
    def numerical(self) -> list[Term]:
        """With no other letter in it: a simple number near the best."""
        if self.extreme.free:
            return []
        space = sampling.Space(terms.conjuncts(self.condition), [self.x.name], self.integers)
        ends = space.range(self.x.name, {})
        line, sign = sampling.grid(*ends, self.is_whole, fine=False), self.sign
        for _ in range(1 if self.is_whole else _ZOOMS):
            heights = {x: sign * y for x in line if (y := self._height(x)) is not None}
            if not heights:
                return []
            place = line.index(best := max(heights, key=lambda x: (heights[x], -x.height_bits())))
            low, high = line[max(place - 1, 0)], line[min(place + 1, len(line) - 1)]
            cuts = itertools.pairwise(low + (high - low) * fmpq(k, _STEPS) for k in range(_STEPS + 1))
            line = sorted({low, best, high, *itertools.starmap(sampling.simplest_between, cuts)})
        return [sampling.as_number(best)]

    @property
    def sign(self) -> int:
        return 1 if suprema.side(self.extreme) == "<=" else -1

    def _height(self, x: fmpq) -> fmpq | None:
        value = partial(sampling.value_at, point={self.x.name: x})
        return sampling.rational(value(self.value)) if value(self.condition) else None

    def seems_a_bound(self, term: Term, bound: Term) -> bool:
        return self.seems_true(relation(term, suprema.side(self.extreme), bound), self.condition)

    def bounds(self, levels: list[Term]) -> Iterator[Term]:
        """First those that are easiest to prove. Numerical ones lie midway to a level, if there is one."""
        parts = self.value.args if self.value.op == "+" else [self.value]
        each = [next(self._bounds_on(part), None) for part in parts]
        if None not in each:
            yield terms.add(*filter(None, each))
        yield from self._bounds_on(self.value)
        for place in self.numerical:
            best = self.at(self.value, place)
            for level in (*levels, best + self.sign):
                thirds = (sampling.value_at((k * best + (3 - k) * level) / 3, {}) for k in (1, 2))
                if len(ends := sorted(filter(None, map(sampling.rational, thirds)))) == 2:
                    yield sampling.as_number(sampling.simplest_between(*ends))

    def _bounds_on(self, term: Term) -> Iterator[Term]:
        if self.x.name not in term.free:
            yield term
            return
        values = (self.at(term, place) for place in (*self.ends, *self.stationary(term)))
        yield from filter(partial(self.seems_a_bound, term), [ZERO, *values, terms.number(self.sign)])


def _rounded(place: Term) -> list[Term]:
    return [Term("ceiling", place), Term("floor", place), Term("floor", place) + 1]
