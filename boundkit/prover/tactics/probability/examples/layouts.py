"""Ways to make random variables out of independent sources, each of which has a few rows."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics.probability.examples.grounding import FINITE_LAWS, Ground, masses, values_of
from boundkit.prover.tactics.probability.examples.law_rows import CELLS

MAX_CELLS = 64
type Sources = dict[str, tuple[int, ...]]  # those that each variable is a function of


class Unknown(NamedTuple):
    kind: str  # "fixed", "value" or "chance"
    owner: str
    row: int = 0


class Plan(NamedTuple):
    blocks: tuple[tuple[str, ...], ...]  # for each source, the variables that depend on it
    rows: int
    is_tied: bool  # the entries of a family are alike
    parity: str = ""  # a variable that depends only on the sum of its sources' rows, modulo their number


class Layout:
    """The unknowns of a plan. A source's first row has the chance that the others leave."""

    def __init__(self, ground: Ground, plan: Plan) -> None:
        self.ground, self.plan = ground, plan
        self.sources: Sources = {
            name: tuple(place for place, block in enumerate(plan.blocks) if name in block)
            for name in ground.drawn
        }
        # A source whose rows are those of one variable's named law has no unknown chances.
        self.named = {
            place: name for place, block in enumerate(plan.blocks) if (name := self.named_in(block))
        }
        loose = (name for name in ground.laws if name not in self.named.values())
        meanings = (fact for name in loose for fact in masses(Term("variable", name=name), ground.laws[name]))
        self.facts = list(dict.fromkeys([*ground.facts, *meanings]))
        self.chances = {
            place: [Unknown("chance", ", ".join(map(self.kin, block)), row) for row in range(1, plan.rows)]
            for place, block in enumerate(plan.blocks)
            if place not in self.named
        }
        self.cells = {name: self.cells_of(name) for name in ground.drawn if name not in self.named.values()}
        # The unknowns that each source's chances depend on, and those that each variable does.
        self.weighing = self.chances | {
            place: [Unknown("fixed", x) for x in sorted(ground.laws[name].free)]
            for place, name in self.named.items()
        }
        self.unknowns = {name: [Unknown("fixed", name)] for name in ground.fixed}
        for name, sources in self.sources.items():
            own = (unknown for place in sources for unknown in self.weighing[place])
            self.unknowns[name] = list(dict.fromkeys([*self.cells.get(name, {}).values(), *own]))
        self.affected: dict[Unknown, set[str]] = {}
        for name, unknowns in self.unknowns.items():
            for unknown in unknowns:
                self.affected.setdefault(unknown, set()).add(name)

    @property
    def size(self) -> int:
        """About how many outcomes it has."""
        laws = [self.ground.laws[name] for name in self.named.values()]
        counts = (len(values_of(law)) if law.op in FINITE_LAWS else CELLS for law in laws)
        return min(math.prod(counts) * self.plan.rows ** len(self.chances), 4096)

    def kin(self, name: str) -> str:
        return self.ground.family(name) if self.plan.is_tied else name

    def named_in(self, block: tuple[str, ...]) -> str:
        names = [name for name in block if name in self.ground.laws and len(self.sources[name]) == 1]
        if len(names) != 1:
            return ""
        fits = len(block) == 1 or len(values_of(self.ground.laws[names[0]])) == self.plan.rows
        return names[0] if fits else ""

    def cells_of(self, name: str) -> dict[tuple[int, ...], Unknown]:
        places = itertools.product(range(self.plan.rows), repeat=len(self.sources[name]))
        if name == self.plan.parity:
            return {rows: Unknown("value", name, sum(rows) % self.plan.rows) for rows in places}
        return {rows: Unknown("value", self.kin(name), count) for count, rows in enumerate(places)}

    def sources_of(self, unknowns: Iterable[Unknown]) -> set[int]:
        return {place for unknown in unknowns for place, own in self.weighing.items() if unknown in own}

    def unknowns_in(self, term: Term) -> list[Unknown]:
        return list(dict.fromkeys(unknown for name in sorted(term.free) for unknown in self.unknowns[name]))


def plans(ground: Ground, most_rows: int, most_outcomes: int) -> Iterator[Plan]:
    """Small ones first. They have the independence that is assumed, and some have no more than that."""
    names, apart = ground.drawn, _apart(ground)
    alone = tuple((name,) for name in names)
    shapes = list(dict.fromkeys([_partition(names, apart), _cover(names, apart), alone]))
    has_entries = len({ground.family(name) for name in names}) < len(names)
    is_free = any(name not in ground.laws for name in names)
    yield Plan(alone, 1, has_entries)
    for rows in (rows for rows in (2, 3, 4, 6, 8) if rows <= most_rows):
        for is_tied, blocks in itertools.product((True, False), shapes):
            depth = max((sum(name in block for block in blocks) for name in names), default=0)
            is_new = (is_free or len(blocks) < len(names) or depth > 1) and (
                not is_tied or (has_entries and len(blocks) > 1)
            )
            if is_new and rows ** len(blocks) <= most_outcomes and rows**depth <= MAX_CELLS:
                yield Plan(blocks, rows, is_tied)
        # Any proper part of these variables is independent, if the chances are even, but the whole is not.
        loose = [name for name in names if not _stands_alone(name, ground)]
        if rows == 2 and len(loose) > 2 and rows ** (len(loose) - 1) <= MAX_CELLS:
            *others, last = loose
            if not any(sum(bool(g.free) for g in fact.args) >= len(loose) for fact in _independence(ground)):
                blocks = tuple((name, last) if name in others else (name,) for name in names if name != last)
                yield Plan(blocks, rows, False, last)


def _independence(ground: Ground) -> list[Term]:
    return [fact for fact in ground.facts if fact.op == "AreIndependent"]


def _stands_alone(name: str, ground: Ground) -> bool:
    """A certificate gives these a table to themselves."""
    return name in ground.infinite or (name in ground.entries and name.endswith("[...]"))


def _apart(ground: Ground) -> set[tuple[str, str]]:
    """The pairs that may share no source."""
    pairs = {(x, y) for x in ground.drawn if _stands_alone(x, ground) for y in ground.drawn}
    for fact in _independence(ground):
        for one, other in itertools.combinations(fact.args, 2):
            if one.free.isdisjoint(other.free.intersection(ground.drawn)):
                pairs.update(itertools.product(one.free, other.free))
    return pairs | {(y, x) for x, y in pairs}


def _grown(start: list[str], names: list[str], apart: set[tuple[str, str]]) -> tuple[str, ...]:
    for name in names:
        if name not in start and all((name, member) not in apart for member in start):
            start = [*start, name]
    return tuple(sorted(start))


def _partition(names: list[str], apart: set[tuple[str, str]]) -> tuple[tuple[str, ...], ...]:
    if not names:
        return ()
    block = _grown(names[:1], names, apart)
    return block, *_partition([name for name in names if name not in block], apart)


def _cover(names: list[str], apart: set[tuple[str, str]]) -> tuple[tuple[str, ...], ...]:
    """Each pair that may be dependent shares a source."""
    blocks: list[tuple[str, ...]] = []
    for pair in itertools.combinations_with_replacement(names, 2):
        if (pair not in apart or pair[0] == pair[1]) and not any({*pair} <= {*block} for block in blocks):
            blocks.append(_grown(sorted({*pair}), names, apart))
    return tuple(blocks)
