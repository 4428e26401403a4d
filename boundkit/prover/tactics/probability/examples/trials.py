"""The values of grounded terms under one law, at all outcomes at once."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from typing import Any, NamedTuple

from flint import fmpq

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, elementary
from boundkit.kernel.language.terms import Term
from boundkit.kernel.values import EXACT, Value, in_balls
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.points import scans
from boundkit.prover.tactics.points.sampling import rational
from boundkit.prover.tactics.probability.examples.law_rows import rows_of
from boundkit.prover.tactics.probability.examples.layouts import Layout, Unknown

MAX_OUTCOMES = 25_000
OPERATION = 8  # the work of one operation, where each of its rows counts 1
INTEGRAL = 2000
type Place = dict[int, int]  # a row of each source
_PAIRWISE = {"+": operator.add, "*": operator.mul}


class Spent(Exception):
    pass


class Budget:
    """Work is counted and not timed, so that a busy machine finds the same laws."""

    def __init__(self) -> None:
        self.spent, self.limit = 0, math.inf

    def charge(self, work: int) -> None:
        self.spent += work
        Clock.check()
        if self.spent > self.limit:
            raise Spent


class Column(NamedTuple):
    """A value for each combination of the sources' rows, or None where there is none."""

    sources: tuple[int, ...]
    values: list[Any]
    has_gaps: bool = False


class _Rows(NamedTuple):
    """Those rows of a source whose chance is not zero."""

    places: list[int]
    chances: list[fmpq]
    values: list[fmpq]  # of the variable with a named law, if it has one


class Trial:
    """Chances may be negative, so that an equation can be solved for one; `is_law` tells."""

    def __init__(
        self, layout: Layout, values: dict[Unknown, fmpq], budget: Budget, fineness: int = 1
    ) -> None:
        self.layout, self.values, self.budget, self.fineness = layout, values, budget, fineness
        self.known: dict[Term, Column] = {}
        self.tables: dict[int, _Rows] = {}

    def changed(self, changes: dict[Unknown, fmpq]) -> Trial:
        self.budget.charge(3 * OPERATION + len(self.known) // 2)
        names = set[str]().union(*map(self.layout.affected.__getitem__, changes))
        trial = Trial(self.layout, self.values | changes, self.budget, self.fineness)
        trial.known = {term: column for term, column in self.known.items() if names.isdisjoint(term.free)}
        moved = self.layout.sources_of(changes)
        trial.tables = {source: rows for source, rows in self.tables.items() if source not in moved}
        return trial

    def is_law(self) -> bool:
        groups = ([self.values[unknown] for unknown in own] for own in self.layout.chances.values())
        return all(min(chances, default=0) >= 0 and sum(chances) <= 1 for chances in groups)

    def at(self, term: Term, place: Place | None = None) -> Value:
        column, index = self.column(term), 0
        for source in column.sources:
            size = len(self.rows(source).places)
            index = index * size + (place or {}).get(source, 0) % size
        return column.values[index]

    def place_of(self, column: Column, index: int) -> Place:
        place = {}
        for source in reversed(column.sources):
            index, place[source] = divmod(index, len(self.rows(source).places))
        return place

    def cell(self, name: str, place: Place) -> Unknown:
        live = [(self.rows(source).places, place.get(source, 0)) for source in self.layout.sources[name]]
        return self.layout.cells[name][tuple(rows[row % len(rows)] for rows, row in live)]

    def rows(self, source: int) -> _Rows:
        if source not in self.tables:
            if source in self.layout.named:
                law = self.layout.ground.laws[self.layout.named[source]]
                parameters = tuple(rational(self.at(parameter)) for parameter in law.args)
                require(None not in parameters, "a parameter has no value")
                values, chances = rows_of(law.op, parameters, self.fineness)
                self.budget.charge(len(values) * (4 + len(values) // 20))
            else:
                chances = [self.values[unknown] for unknown in self.layout.chances[source]]
                values, chances = [], [fmpq(1) - sum(chances), *chances]
            live = [row for row, chance in enumerate(chances) if chance]
            self.tables[source] = _Rows(
                live, [chances[row] for row in live], [values[row] for row in live if values]
            )
        return self.tables[source]

    def chances(self, sources: tuple[int, ...]) -> list[fmpq]:
        found = self.rows(sources[0]).chances if sources else [fmpq(1)]
        for source in sources[1:]:
            found = [chance * own for chance in found for own in self.rows(source).chances]
        return found

    def column(self, term: Term) -> Column:
        if (found := self.known.get(term)) is None:
            try:
                found = self.computed(term)
            except Rejected:
                found = Column((), [None], True)
            self.known[term] = found
            self.budget.charge(OPERATION + len(found.values))
        return found

    def computed(self, term: Term) -> Column:
        match term.op:
            case "number":
                return Column((), [fmpq(*term.value.as_integer_ratio())])
            case "variable":
                return self.variable(term.name)
            case "MeanOf":
                sources, [values] = self.joint(term.args)
                return Column((), [sum(map(operator.mul, self.chances(sources), values, strict=True))])
            case "AlmostAll":
                return Column((), [all(self.joint(term.args)[1][0])])
            case "MeanGiven":
                return self.conditional_mean(*term.args)
            case "AreIndependent":
                return Column((), [self.are_independent(term.args)])
            case "Eq" if term.args[0] is term.args[1]:
                return self.applied(lambda _: True, [self.column(term.args[0])])
        if term.op in terms.OF_FUNCTIONS or term.op in terms.BINDERS:
            names = sorted(term.free)
            return self.applied(partial(self.scanned, term, names), [self.variable(name) for name in names])
        require(term.op in OPERATORS, "it has no value")
        if not (function := _function(term.op)):
            require(elementary(term) is not term, "it has no value")
            return self.column(elementary(term))
        columns = [self.column(arg) for arg in term.args]
        if term.op in terms.CHOICES:
            sources, lists = self.aligned(columns)
            values = list(map(function, *lists, strict=True))
            return Column(
                sources, values, any(c.has_gaps for c in columns) and any(v is None for v in values)
            )
        while term.op in _PAIRWISE and len(columns) > 2:  # the first few depend on fewer sources
            columns[:2] = [self.applied(function, columns[:2])]
            self.budget.charge(OPERATION + len(columns[0].values))
        return (
            self.applied(function, columns) if len(columns) != 1 or term.op not in _PAIRWISE else columns[0]
        )

    def scanned(self, term: Term, names: list[str], *values: fmpq) -> Value:
        value, work = scans.scanned(term, dict(zip(names, values, strict=True)))
        self.budget.charge(OPERATION * work + (INTEGRAL if term.op in terms.OF_FUNCTIONS else 0))
        require(value is not None, "it has no value")
        return value

    def variable(self, name: str) -> Column:
        if name not in self.layout.sources:
            return Column((), [self.values[self.layout.unknowns[name][0]]])
        sources = self.layout.sources[name]
        if name not in self.layout.cells:
            return Column(sources, self.rows(sources[0]).values)
        cells, places = self.layout.cells[name], [self.rows(source).places for source in sources]
        return Column(sources, [self.values[cells[rows]] for rows in itertools.product(*places)])

    def applied(self, function: Callable[..., Value], columns: list[Column]) -> Column:
        sources, lists = self.aligned(columns)
        if not any(column.has_gaps for column in columns):
            try:
                return Column(sources, list(map(function, *lists, strict=True)) if lists else [function()])
            except Rejected:
                pass
        return Column(sources, list(map(partial(_or_none, function), *lists, strict=True)), True)

    def aligned(self, columns: list[Column]) -> tuple[tuple[int, ...], list[list[Any]]]:
        """The columns' values on the outcomes of all their sources."""
        distinct = {column.sources for column in columns}
        if len(distinct) == 1:
            return distinct.pop(), [column.values for column in columns]
        sources = tuple(sorted(set[int]().union(*distinct)))
        sizes = tuple([len(self.rows(source).places) for source in sources])
        require((count := math.prod(sizes)) <= MAX_OUTCOMES, "there are too many outcomes")
        return sources, [
            values * count
            if not own
            else values
            if own == sources
            else [values[index] for index in _projection(sources, sizes, own)]
            for own, values, _ in columns
        ]

    def joint(self, members: Sequence[Term]) -> tuple[tuple[int, ...], list[list[Any]]]:
        columns = [self.column(member) for member in members]
        if any(column.has_gaps and any(value is None for value in column.values) for column in columns):
            raise Rejected("it has no value at some outcome")
        self.budget.charge(sum(len(column.values) for column in columns))
        return self.aligned(columns)

    def conditional_mean(self, body: Term, group: Term) -> Column:
        sources, (values, *seen) = self.joint([body, *group.args])
        keys, chances = _keys(seen, len(values)), self.chances(sources)
        totals, masses = (
            _added(keys, list(map(operator.mul, chances, values, strict=True))),
            _added(keys, chances),
        )
        self.budget.charge(4 * len(keys))
        return Column(sources, [EXACT["/"](totals[key], masses[key]) for key in keys])

    def are_independent(self, groups: Sequence[Term]) -> bool:
        used = [{s for name in group.free for s in self.layout.sources.get(name, ())} for group in groups]
        if sum(map(len, used)) == len(set[int]().union(*used)):
            return True
        sources, lists = self.joint([member for group in groups for member in group.args])
        chances, members = self.chances(sources), iter(lists)
        self.budget.charge(4 * len(chances) * len(groups))
        keys = [_keys(list(itertools.islice(members, len(group.args))), len(chances)) for group in groups]
        margins = [_added(own, chances) for own in keys]
        return all(
            chance == math.prod(map(operator.getitem, margins, row, strict=True))
            for row, chance in _added(list(zip(*keys, strict=True)), chances).items()
        )


@cache
def _function(op: str) -> Callable[..., Value] | None:
    if op in terms.CHOICES:
        return _choice
    method = OPERATORS[op].ball
    return _PAIRWISE.get(op) or EXACT.get(op) or (partial(in_balls, method) if method else None)


def _choice(condition: bool | None, then: Value, otherwise: Value) -> Value:
    return None if condition is None else then if condition else otherwise


def _or_none(function: Callable[..., Value], *args: Value) -> Value:
    try:
        return None if any(arg is None for arg in args) else function(*args)
    except Rejected:
        return None


@lru_cache(maxsize=512)
def _projection(sources: tuple[int, ...], sizes: tuple[int, ...], own: tuple[int, ...]) -> list[int]:
    """For each outcome of the sources, the place of the outcome of some of them."""
    places = [0]
    for source, size in zip(sources, sizes, strict=True):
        places = [place * size + row if source in own else place for place in places for row in range(size)]
    return places


def _keys(lists: list[list[Value]], count: int) -> list[tuple[Any, ...]]:
    require(all(type(value) is fmpq for values in lists for value in values), "they cannot be told apart")
    # An fmpq is slow to hash.
    return list(zip(*(map(str, values) for values in lists), strict=True)) if lists else [()] * count


def _added[Key](keys: list[Key], amounts: list[Value]) -> dict[Key, Value]:
    totals: dict[Key, Value] = defaultdict(fmpq)
    for key, amount in zip(keys, amounts, strict=True):
        totals[key] += amount
    return totals
