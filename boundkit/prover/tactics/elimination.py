"""Fourier-Motzkin elimination of the unknowns that only link assumptions, as y does x <= y and y <= z.

An unknown goes only if that leaves no more facts than there were, so the work is in step with their number.
"""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import suppress
from itertools import count, product

from flint import fmpq

from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import ONE, Term
from boundkit.kernel.rational import Rational, total
from boundkit.kernel.signs import SIGNS, Signs
from boundkit.kernel.values import as_fraction
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.linear_facts import NOUGHT, UNIT, Row, combined, in_lowest_terms, row_of
from boundkit.prover.tactics.points.sampling import rational, simplest_between, value_at

# The numbers that are made of random variables and vectors, by how many arguments they take unconditionally.
_MEASURES = {"Expectation": 1, "Probability": 1, "Variance": 1, "Norm": 1, "Covariance": 2, "Inner": 2}
_MOST_PREMISES = 8  # a row that rests on so many gets a lemma
type Rows = dict[Row, None]  # a set that keeps its order


class _Bounds:
    """The rows of one unknown, by what they say of it."""

    def __init__(self) -> None:
        self.lower: Rows = {}
        self.upper: Rows = {}
        self.equations: Rows = {}
        self.others: Rows = {}
        self.level = 0  # short links are joined first, so that no derivation is deep

    def __iter__(self) -> Iterator[Rows]:
        return iter((self.equations, self.lower, self.upper, self.others))

    @property
    def growth(self) -> int:
        """How many more rows there would be without the unknown."""
        lower, upper = len(self.lower), len(self.upper)
        return -1 if self.equations else 1 if self.others else lower * upper - lower - upper


class Elimination:
    """`kinds` has the names that are declared. A row with a random variable holds at each outcome."""

    def __init__(self, claim: Term, assumptions: Sequence[Term], kinds: Mapping[str, frozenset[str]]) -> None:
        self.integers = kinds["integers"]
        self.declared = frozenset[str]().union(*(kinds[kind] for kind in kinds if kind != "integers"))
        self.random = kinds.get("random", frozenset()).difference(kinds.get("vectors", ()))
        self.rows: dict[object, Row] = {}  # those that are left, by all of them but a constant number
        self.eliminated: dict[Term, list[Row]] = {}  # in order, each with the rows that it then had
        self.is_exact = True  # whether each point of the rows that are left extends to all of them
        self.given = self._read(claim, assumptions)
        self._made = [row for rows in self.given.values() for row in rows]  # each after its parents
        self._about = defaultdict[str, list[Term]](list)
        for fact in (fact for whole in assumptions for fact in terms.conjuncts(whole)):
            if fact.free and fact.free.isdisjoint(self.declared):
                self._about[min(fact.free)].append(fact)
        self._contexts: dict[frozenset[str], Context] = {}
        unread = [claim, *(whole for whole in assumptions if whole not in self.given)]
        self._bounds = {x: _Bounds() for x in self._links(unread)}
        for row in self._made:
            self._add(row)
        self._run()

    def _read(self, claim: Term, assumptions: Sequence[Term]) -> dict[Term, list[Row]]:
        uses = Counter(name for whole in assumptions for fact in terms.conjuncts(whole) for name in fact.free)
        uses.update(dict.fromkeys(claim.free, 2))
        given, defined = dict[Term, list[Row]](), set[Term]()
        for whole in assumptions:
            with suppress(Rejected):
                rows = [row_of(fact, uses, self.integers) for fact in terms.conjuncts(whole)]
                require(all(self._is_number(x) for row in rows for x in row.unknowns), "it is not linear")
                # An assumption says that its parts are defined, so the first with such a part stays.
                partial = {x for x in _partial(whole, self.integers) if x.free.isdisjoint(self.declared)}
                given |= {whole: rows} if partial <= defined else {}
                defined |= partial
        return given

    def _is_number(self, term: Term) -> bool:
        if _MEASURES.get(term.op) == len(term.args) or (term.name in self.random and _is_listed(term)):
            return True
        return term.free.isdisjoint(self.declared) and term.ops.isdisjoint(terms.BINDERS)

    def _links(self, unread: list[Term]) -> list[Term]:
        """The unknowns whose symbols stand nowhere but in them."""
        places = defaultdict[Term, set[Term | None]](set)
        unknowns = dict.fromkeys(x for row in self._made for x in row.unknowns)
        parameters = [terms.variable(name) for row in self._made for name in row.parameters]
        for whole, place in (*((x, x) for x in unknowns), *((x, None) for x in (*unread, *parameters))):
            for symbol in _symbols(whole):
                places[symbol].add(place)
        unlisted = {symbol.name for symbol in places if not _is_listed(symbol)}
        return [
            x
            for x in unknowns
            if (_is_listed(x) or x.op in _MEASURES) and x.free and x.free.isdisjoint(unlisted)
            if all(places[symbol] == {x} for symbol in _symbols(x))
        ]

    def _context(self, names: frozenset[str]) -> Context:
        """What is assumed of these names alone."""
        if names not in self._contexts:
            facts = (fact for name in sorted(names) for fact in self._about[name] if fact.free <= names)
            self._contexts[names] = Context(tuple(facts), self.integers & names)
        return self._contexts[names]

    def _signs(self, multiple: Rational) -> Signs:
        if not multiple.factors:
            return SIGNS[">" if multiple.scale > 0 else "<"]
        return self._context(multiple.term.free).algebra.sign(multiple)

    def _add(self, row: Row) -> None:
        """Of two inequalities that differ only by a number, the weaker is dropped."""
        if not (row.unknowns or row.constant.factors) and _sign(row.constant) in SIGNS[row.op]:
            return
        key = _likeness(row)
        if rival := self.rows.get(key):
            if (rival.constant.scale, rival.op != ">") <= (row.constant.scale, row.op != ">"):
                return
            self._remove(rival)
        self.rows[key] = row
        for x in filter(self._bounds.__contains__, row.unknowns):
            bounds, slope = self._bounds[x], row.form[x]
            if row.op == "Eq":
                side = bounds.others if slope.factors else bounds.equations
            else:
                signs = self._signs(slope)
                side = bounds.upper if 1 not in signs else bounds.lower if -1 not in signs else bounds.others
            side[row] = None

    def _remove(self, row: Row) -> None:
        del self.rows[_likeness(row)]
        for side in (side for x in row.unknowns for side in self._bounds.get(x, ())):
            side.pop(row, None)

    def _run(self) -> None:
        order = count()
        waiting = sorted((bounds.growth, 0, next(order), x) for x, bounds in self._bounds.items())
        while waiting:
            Clock.check()
            growth, level, _, x = heapq.heappop(waiting)
            if growth > 0 or x not in self._bounds:
                continue
            if (growth, level) == (self._bounds[x].growth, self._bounds[x].level):
                for y in self._eliminate(x):
                    bounds = self._bounds[y]
                    bounds.level = max(bounds.level, level + 1)
                    heapq.heappush(waiting, (bounds.growth, bounds.level, next(order), y))

    def _eliminate(self, x: Term) -> list[Term]:
        """Returns the unknowns whose rows have changed."""
        bounds = self._bounds.pop(x)
        self.eliminated[x] = rows = [row for side in bounds for row in side]
        if x.name in self.integers and (bounds.equations or (bounds.lower and bounds.upper)):
            self.is_exact &= all(row.is_whole(self.integers) and abs(row.form[x].scale) == 1 for row in rows)
        self.is_exact &= _is_listed(x) and not any(
            y.name in self.random for row in rows for y in row.unknowns
        )
        for row in rows:
            self._remove(row)
        if bounds.equations:
            made = [self._substituted(row, x, rows[0]) for row in rows[1:]]
        else:
            made = [self._joined(lower, upper, x) for lower, upper in product(bounds.lower, bounds.upper)]
        for row in made:
            self._made.append(in_lowest_terms(row, self.integers))
            self._add(self._made[-1])
        return list(dict.fromkeys(y for row in rows for y in row.unknowns if y in self._bounds))

    def _substituted(self, row: Row, x: Term, equation: Row) -> Row:
        form = combined([(UNIT, row.form), (-row.form[x] / equation.form[x], equation.form)])
        return Row(form, row.op, (row, equation))

    def _joined(self, lower: Row, upper: Row, x: Term) -> Row:
        multiples = [(-upper.form[x], lower), (lower.form[x], upper)]
        is_strict = any(row.op == ">" and 0 not in self._signs(c) for c, row in multiples)
        self.is_exact &= all(0 not in self._signs(c) for c, _ in multiples)
        return Row(
            combined((c, row.form) for c, row in multiples), ">" if is_strict else ">=", (lower, upper)
        )

    def lemmas(self, goals: Sequence[Row]) -> Iterator[tuple[Term, list[Term]]]:
        """Short steps, each a statement and what it follows from, that lead from the assumptions to these."""
        needed, wanted = set(goals), set(goals)
        for row in reversed(self._made):
            needed.update(row.parents if row in needed else ())
        premises: dict[Row, list[Term]] = {}
        for row in filter(needed.__contains__, self._made):
            parameters = row.parameters.union(*(parent.parameters for parent in row.parents))
            own = list(dict.fromkeys(fact for parent in row.parents for fact in premises[parent]))
            # z3 is sure of a step that is not linear only if it has few unknowns.
            is_stated = bool(row.given or parameters) or row in wanted or len(own) >= _MOST_PREMISES
            premises[row] = [row.statement] if is_stated else own
            if is_stated and not row.given:
                yield row.statement, [*own, *self._context(parameters).facts]

    @property
    def fixed(self) -> list[Term]:
        """The terms whose values those of the eliminated unknowns depend on."""
        rows = [row for rows in self.eliminated.values() for row in rows]
        parts = (x for row in rows for x in (*row.unknowns, *map(terms.variable, sorted(row.parameters))))
        return [x for x in dict.fromkeys(parts) if x not in self.eliminated]

    def extended(self, fixed: Mapping[Term, Rational]) -> dict[Term, Rational]:
        """Values for the eliminated unknowns, the last one first."""
        values = {**fixed, ONE: UNIT}
        letters = {x.name: value.term for x, value in fixed.items() if x.op == "variable"}

        def there(c: Rational) -> Rational:
            return Context().algebra.normal(terms.substitute(c.term, letters)) if c.factors else c

        for x, rows in reversed(self.eliminated.items()):
            limits = []
            for row in rows:
                rest = total(there(c) * values[y] for y, c in row.form.items() if y is not x)
                if (slope := there(row.form[x])).scale:
                    limits.append((-rest / slope, _sign(slope), row.op))
            values[x] = _within(limits, x.name in self.integers)
        return {x: values[x] for x in self.eliminated}


def _symbols(term: Term) -> list[Term]:
    return [part for part in terms.subterms(term) if part.name]


def _is_listed(symbol: Term) -> bool:
    """Whether it is a letter, or an entry at numbers, which a point can give a value of its own."""
    return symbol.op in ("variable", "entry") and all(index.op == "number" for index in symbol.args)


def _partial(term: Term, integers: Set[str]) -> Iterator[Term]:
    """The conditions for having a value: each divisor, and each other innermost part that may have none."""
    if not is_plainly_defined(term, integers):
        inner = [part for arg in term.args for part in _partial(arg, integers)]
        is_total = term.op in ("+", "*", "neg", "And", *terms.RELATIONS)
        yield from inner if is_total else [*inner, ONE / term.args[1] if term.op == "/" else term]


def _likeness(row: Row) -> object:
    has_own_constant = row.op == "Eq" or row.constant.factors
    return row.op == "Eq", frozenset(
        (x, c.scale, frozenset(c.factors.items()))
        for x, c in row.form.items()
        if x is not ONE or has_own_constant
    )


def _roughly(value: Rational) -> fmpq:
    found = rational(value_at(value.term, {})) if value.factors else fmpq(*value.scale.as_integer_ratio())
    if found is None:
        raise Rejected("it has no value there")
    return found


def _sign(value: Rational) -> int:
    return (_roughly(value) > 0) - (_roughly(value) < 0)


def _within(limits: list[tuple[Rational, int, str]], is_whole: bool) -> Rational:
    """A simple number x such that `sign * (x - limit) op 0` for each of them."""
    if equal := [limit for limit, _, op in limits if op == "Eq"]:
        return equal[0]
    sides = ([limit for limit, sign, _ in limits if sign == side] for side in (1, -1))
    low, high = (most(side, key=_roughly, default=None) for most, side in zip((max, min), sides, strict=True))
    ends = [_roughly(end) for end in (low, high) if end is not None]
    tried = [fmpq(0), *(fmpq(end.floor() + step) for end in ends for step in (0, 1, -1))]
    if len(ends) == 2 and ends[0] < ends[1] and not is_whole:
        tried.append(simplest_between((2 * ends[0] + ends[1]) / 3, (ends[0] + 2 * ends[1]) / 3))
    for x in tried:
        value = Rational(as_fraction(x))
        if all(sign * _sign(value - limit) in SIGNS[op] for limit, sign, op in limits):
            return value
    return low or high or NOUGHT
