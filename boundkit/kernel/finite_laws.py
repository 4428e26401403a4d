"""The law of a point's random variables, and the values of means and of statements about them under it.

It is a product of independent tables. A table for `X[...]` stands for one more copy at each entry not listed.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from flint import fmpq

from boundkit.kernel.calculus import differentiated
from boundkit.kernel.evaluation import MAX_WORK, Evaluator, Point, holds, shift
from boundkit.kernel.faults import Rejected, Undefined, require
from boundkit.kernel.fields import as_any, as_expression, of_type
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain, integer_arguments
from boundkit.kernel.language.probability import LAWS, support
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Term
from boundkit.kernel.tame_means import is_tame
from boundkit.kernel.values import Value, as_fraction, as_integer, compare

type Key = tuple[str, tuple[int, ...] | None]  # None for all the entries that are not listed
type Bound = dict[str, Value]
# A statement with one of these may need a proof at a point.
BEYOND_VALUES = terms.OVER_REALS | terms.REAL_EXTREMES | terms.OF_FUNCTIONS - {"DerivativeAt"}
_MOST_TERMS = 100


@dataclass(frozen=True, eq=False)
class Table:
    """A finite joint law; or one variable with an infinite named `law`, whose two rows only stand in."""

    chances: list[fmpq]
    values: dict[Key, list[fmpq]]
    law: Term | None = None


@dataclass(frozen=True)
class Law:
    tables: Mapping[Key, Table] = field(default_factory=dict)

    @staticmethod
    def read(data: object, integers: Set[str], events: Set[str]) -> Law:
        tables = [_table(of_type(entry, dict)) for entry in of_type(data, list)]
        law = Law({key: table for table in tables for key in table.values})
        require(len(law.tables) == sum(len(table.values) for table in tables), "a variable has two laws")
        require(events <= law.names or not tables, "each event needs a table")
        for (name, indices), table in law.tables.items():
            values, named = table.values[name, indices], table.law
            require(indices is not None or len(table.values) == 1, f"{name}[...] needs a table of its own")
            require(name not in events or (not named and set(values) <= {0, 1}), "an event is 0 or 1")
            is_whole = LAWS[named.op].is_discrete if named else all(value.q == 1 for value in values)
            require(is_whole or name not in integers, f"{name} must be an integer")
        return law

    @property
    def names(self) -> frozenset[str]:
        return frozenset(name for name, _ in self.tables)

    def holds(self, statement: Term, point: Point, work: int = MAX_WORK) -> bool:
        return holds(statement, point, work, partial(LawEvaluator, self))

    def goal(self, statement: Term, point: Point) -> Goal:
        """What is left to prove of a closed statement. Those parts that the tables show are assumed."""
        shown = []
        statement = _plainer(statement) if statement.ops & {"DerivativeAt", "ForAllReal"} else statement
        is_split = self.tables or not statement.ops.isdisjoint({"IndependentEntries", *BEYOND_VALUES})
        for part in terms.conjuncts(statement) if is_split else ():
            with suppress(Rejected):
                shown += [part] * self.holds(part, point)
        left = (
            terms.conjunction(*(p for p in terms.conjuncts(statement) if p not in shown))
            if shown
            else statement
        )
        if self.tables and not left.ops.isdisjoint(terms.REAL_EXTREMES):
            left = LawEvaluator(self, point).by_outcomes(left)
        return Goal.start(left, shown if self.tables else [], [])


NO_LAW = Law()


def _plainer(term: Term) -> Term:
    """With each derivative worked out, if its formula is defined everywhere."""
    term = terms.rebuild(term, _plainer)
    if term.op == "+" and len(term.args) == 1:  # an inner product in one dimension, which no step could name
        return term.args[0]
    with suppress(Rejected):
        if term.op == "DerivativeAt" and is_plainly_defined(
            slope := differentiated(term, frozenset()), set()
        ):
            return slope
    return term


def _table(data: dict[str, object]) -> Table:
    if data.keys() == {"of", "law"}:
        law = as_any(data["law"])
        is_infinite = law.op in LAWS and law.op not in ("Bernoulli", "Rademacher", "Binomial")
        require(is_infinite and not law.free, f"{law} is not an infinite law with numbers for its parameters")
        require(
            holds(terms.conjunction(*domain(law), *(Term("<", x, x + 1) for x in law.args)), {}),
            f"{law} is no law",
        )
        return Table([fmpq(1, 2)] * 2, {_key(data["of"]): [fmpq(0), fmpq(1)]}, law)
    require(data.keys() == {"chances", "values"}, "a table has chances and values, or else of and law")
    chances, columns = _rationals(data["chances"]), of_type(data["values"], dict)
    values = {_key(name): _rationals(column) for name, column in columns.items()}
    require(sum(chances) == 1 and min(chances) > 0, "the chances must be positive and add up to 1")
    require(len(values) == len(columns), "a variable has two laws")
    require(all(len(column) == len(chances) for column in values.values()), "each outcome needs one value")
    return Table(chances, values)


def _rationals(data: object) -> list[fmpq]:
    numbers = [as_expression(text) for text in of_type(data, list)]
    require(all(number.op == "number" for number in numbers), "a table holds only rational numbers")
    return [fmpq(*number.value.as_integer_ratio()) for number in numbers]


def _key(data: object) -> Key:
    symbol = as_expression((text := of_type(data, str)).removesuffix("[...]"))
    is_listed = all(index.op == "number" and index.value.denominator == 1 for index in symbol.args)
    is_rest = text.endswith("[...]")
    require(
        symbol.op == "variable" or (symbol.op == "entry" and is_listed and not is_rest), f"{text} has no law"
    )
    return symbol.name, None if is_rest else tuple(int(index.value) for index in symbol.args)


class _Outcome(dict[object, int]):
    """A row of each table that has been looked at so far."""


class _Undrawn(Exception):
    def __init__(self, outcome: _Outcome, draw: object, table: Table) -> None:
        self.outcome, self.draw, self.table = outcome, draw, table


class LawEvaluator(Evaluator):
    def __init__(self, law: Law, point: Point, work: int = MAX_WORK) -> None:
        super().__init__(point, work)
        self.law = law
        self.means: dict[Term, Value] = {}

    def value(self, term: Term, bound: Bound, known: dict[Term, Value]) -> Value:
        if term.op == "variable":
            require(not isinstance(bound.get(term.name), _Outcome), "an outcome is no number")
            require(term.name in bound or term.name in self.point, f"no value is given for {term.name}")
        return super().value(term, bound, known)

    def apply(self, term: Term, bound: Bound, known: dict[Term, Value]) -> Value:
        match term.op, term.args:
            case "call", _:
                table, value = self.drawn(term, bound)
                require(table.law is None, f"{term.name} has an infinite law")
                return value
            case "Eq", (mean, same) if mean is same and mean.op == "MeanOf":
                return self.has_value(mean, bound)
            case "MeanOf", (function,):
                means = self.means if term.free.isdisjoint(bound) else {}
                if term not in means:
                    means[term] = sum(chance * value for chance, value in self.values(function, bound))
                return means[term]
            case "MeanGiven", (function, outcome, group):
                return self.conditional_mean(function, _outcome(outcome, bound), group, bound)
            case "AlmostAll", (condition,):
                return all(truth for _, truth in self.values(condition, bound))
            case "HasLaw", (function, law):
                return self.has_law(function, law, bound)
            case (("AreIndependent" | "IndependentEntries"), _):
                return self.are_independent(term, bound)
        return super().apply(term, bound, known)

    def has_value(self, mean: Term, bound: Bound) -> bool:
        integers = {name for name, value in bound.items() if type(value) is fmpq}
        named = {name for (name, _), table in self.law.tables.items() if table.law}
        if is_tame(mean, integers, self.law.names - named, named):
            return True
        value = self.value(mean, bound, {})
        return compare("<", value, value + abs(value) + 1)  # raises unless it is finite

    def table_of(self, symbol: Term, bound: Bound) -> tuple[Table, Key, object]:
        """A random variable's table, its column, and what tells this copy of the table from others."""
        require(len(symbol.args) == symbol.indices + 1, f"no value is given for {symbol.name}")
        indices = tuple(as_integer(self.value(index, bound, {})) for index in symbol.args[:-1])
        key = (symbol.name, indices if (symbol.name, indices) in self.law.tables or not indices else None)
        require(key in self.law.tables, f"no law is given for {symbol.name}{list(indices) or ''}")
        return self.law.tables[key], key, (symbol.name, indices) if key[1] is None else self.law.tables[key]

    def drawn(self, symbol: Term, bound: Bound) -> tuple[Table, fmpq]:
        table, key, draw = self.table_of(symbol, bound)
        outcome = _outcome(symbol.args[-1], bound)
        if draw not in outcome and len(table.chances) > 1:
            raise _Undrawn(outcome, draw, table)
        return table, table.values[key][outcome.get(draw, 0)]

    def spread[T](self, look: Callable[[_Outcome], T]) -> list[tuple[fmpq, T]]:
        """What is seen at each outcome, with its chance. A table is drawn from only if it is looked at."""
        pending, found = [(fmpq(1), _Outcome())], []
        while pending:
            chance, outcome = pending.pop()
            self.work -= 1
            require(self.work > 0, "it takes too long to evaluate")
            try:
                found.append((chance, look(outcome)))
            except _Undrawn as need:
                if need.outcome is not outcome:
                    raise
                rows = enumerate(need.table.chances)
                pending += [(chance * own, _Outcome(outcome | {need.draw: row})) for row, own in rows]
        return found

    def at(self, function: Term, bound: Bound, outcome: _Outcome) -> Value:
        return self.value(function.args[0], bound | {function.args[1].name: outcome}, {})

    def values(self, function: Term, bound: Bound) -> list[tuple[fmpq, Value]]:
        return self.spread(partial(self.at, function, bound))

    def by_outcomes(self, term: Term) -> Term:
        """With each mean written out as a sum, as far as the tables allow."""
        term = terms.rebuild(term, self.by_outcomes)
        if term.op in ("MeanOf", "AlmostAll"):
            with suppress(Rejected):
                body, variable = term.args[0].args
                rows = self.spread(partial(self.written_at, body, variable))
                if term.op == "AlmostAll":
                    return Term("And", terms.TRUE, *(statement for _, statement in rows))
                return Term("+", terms.ZERO, *(Term("*", _number(chance), value) for chance, value in rows))
        return term

    def written_at(self, term: Term, variable: Term, outcome: _Outcome) -> Term:
        """The term with the values that its random variables have at an outcome."""
        if variable.name not in term.free:
            return term
        require(term is not variable, "an outcome is no number")
        if term.op == "call":
            return _number(self.apply(term, {variable.name: outcome}, {}))
        if term.op == "Sum":
            low, high = self.limits(term, {}, {})
            if low is None or high is None or high - low > _MOST_TERMS:
                raise Rejected("it is too long to write out")
            term = Term(
                "+", terms.ZERO, *(terms.instance(term, terms.number(k)) for k in range(low, high + 1))
            )
        return terms.rebuild(term, lambda arg: self.written_at(arg, variable, outcome))

    def seen(self, members: list[tuple[Term, Bound]], outcome: _Outcome) -> tuple[fmpq, ...]:
        """The members' exact values. Only who else looks at it matters of a variable with an infinite law."""
        found = tuple(
            self.drawn(f.args[0], bound | {f.args[1].name: outcome})[1]
            if _is_symbol(f)
            else self.at(f, bound, outcome)
            for f, bound in members
        )
        require(all(type(value) is fmpq for value in found), "the values cannot be told apart exactly")
        return found

    def conditional_mean(self, function: Term, here: _Outcome, group: Term, bound: Bound) -> Value:
        require("oo" not in group.ops, "a mean given a whole family cannot be evaluated")
        members = list(self.members(group, bound))
        wanted = self.seen(members, here)
        rows = self.spread(lambda outcome: (self.seen(members, outcome), self.at(function, bound, outcome)))
        alike = [(chance, value) for chance, (seen, value) in rows if seen == wanted]
        return sum(chance * value for chance, value in alike) / sum(chance for chance, _ in alike)

    def has_law(self, function: Term, law: Term, bound: Bound) -> bool:
        parameters = [self.value(parameter, bound, {}) for parameter in law.args]
        for count in integer_arguments(law):
            as_integer(self.value(count, bound, {}))
        if not all(self.value(condition, bound, {}) for condition in domain(law)):
            raise Undefined(f"{law} has a parameter out of its range")
        if _is_symbol(function) and (own := self.table_of(function.args[0], bound)[0].law):
            same = (compare("Eq", self(a), b) for a, b in zip(own.args, parameters, strict=True))
            return own.op == law.op and all(same)
        masses = _added(self.spread(partial(self.seen, [(function, bound)])))
        x = terms.fresh_variable("x", law.free)
        return LAWS[law.op].is_discrete and all(
            self.value(support(law, x), at := bound | {x.name: value}, {})
            and compare("Eq", self.value(LAWS[law.op].weight(x, *law.args), at, {}), mass)
            for (value,), mass in masses.items()
        )

    def are_independent(self, statement: Term, bound: Bound) -> bool:
        functions = [part for part in terms.subterms(statement) if part.op == "AsFunction"]
        if all(f.args[0].op == "number" for f in functions) and is_plainly_defined(statement, set()):
            return True  # constants are independent
        _require_plain_if_unbounded(statement)
        units = [(group, bound) for group in statement.args]
        if statement.op == "IndependentEntries":
            while any(group.op == "Entries" for group, _ in units):
                units = [unit for group, at in units for unit in self.entries(group, at)]
        groups = [list(self.members(*unit)) for unit in units]
        joint = _added(self.spread(lambda outcome: tuple(self.seen(group, outcome) for group in groups)))
        margins = [
            _added([(chance, row[place]) for row, chance in joint.items()]) for place in range(len(groups))
        ]
        # These chances add up to 1, so no other combination of values is left any.
        return all(
            chance == math.prod(margin[value] for margin, value in zip(margins, row, strict=True))
            for row, chance in joint.items()
        )

    def entries(self, family: Term, bound: Bound) -> list[tuple[Term, Bound]]:
        """Over an unbounded range, only the listed indices: each other entry has a table to itself."""
        low, high = self.limits(family, bound, {})
        if low is None or high is None:
            indices = [
                k
                for k in sorted(self.listed_indices())
                if (low is None or low <= k) and (high is None or k <= high)
            ]
        else:
            require(high - low < self.work, "it takes too long to evaluate")
            indices = list(range(low, high + 1))
        return [(family.args[0], bound | {family.args[1].name: fmpq(k)}) for k in indices]

    def members(self, group: Term, bound: Bound) -> Iterator[tuple[Term, Bound]]:
        if group.op == "AsFunction":
            yield group, bound
            return
        require(group.op in ("Entries", "Together"), f"{group} is no random variable")
        for part in (
            self.entries(group, bound) if group.op == "Entries" else [(arg, bound) for arg in group.args]
        ):
            yield from self.members(*part)

    def listed_indices(self) -> set[int]:
        return super().listed_indices().union(*(indices or () for _, indices in self.law.tables))

    def representatives(self, term: Term, low: int | None, high: int | None) -> list[int]:
        """Entries that are not listed are alike, but X[k] and X[5] are one entry if k is 5, and else two."""
        places = defaultdict(set)
        for part in (part for part in terms.subterms(term.args[0]) if part.op == "call"):
            places[part.name].add(tuple(shift(index, term.args[1]) is None for index in part.args))
        rebinds = any(
            part.op in terms.BINDERS and part.args[1] is term.args[1] for part in terms.subterms(term.args[0])
        )
        is_alike = not (places and rebinds) and all(len(uses) == 1 for uses in places.values())
        require(is_alike, "an unbounded ForAll cannot be evaluated")
        return super().representatives(term, low, high)


def _number(value: fmpq) -> Term:
    return terms.number(as_fraction(value))


def _outcome(variable: Term, bound: Bound) -> _Outcome:
    if variable.op != "variable" or not isinstance(found := bound.get(variable.name), _Outcome):
        raise Rejected(f"{variable} is no outcome")
    return found


def _is_symbol(function: Term) -> bool:
    """Whether it is X or X[i] itself."""
    body, outcome = function.args
    return (
        body.op == "call"
        and body.args[-1:] == (outcome,)
        and all(outcome.name not in i.free for i in body.args[:-1])
    )


def _added[T](rows: list[tuple[fmpq, T]]) -> dict[T, fmpq]:
    masses: dict[T, fmpq] = defaultdict(fmpq)
    for chance, value in rows:
        masses[value] += chance
    return masses


def _require_plain_if_unbounded(statement: Term) -> None:
    """An unbounded range must run over the entries of families that stand nowhere else in the statement."""

    def leaves(group: Term, ranges: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
        if group.op == "Entries":
            yield from leaves(group.args[0], (*ranges, group))
        elif group.op == "Together":
            yield from (leaf for member in group.args for leaf in leaves(member, ranges))
        else:
            yield group, ranges

    found = [leaf for group in statement.args for leaf in leaves(group, ())]
    for function, ranges in found:
        limits = [limit for family in ranges for limit in family.args[2:]]
        if any(map(terms.is_infinite, limits)):
            require(function.op == "AsFunction", f"{function} is no random variable")
            indices, symbol = [family.args[1] for family in ranges], function.args[0]
            is_plain = (
                _is_symbol(function)
                and len(set(indices)) == len(indices)
                and set(indices) <= set(symbol.args[:-1])
                and all(
                    i.op == "variable" or (i.op == "number" and i.value.denominator == 1)
                    for i in symbol.args[:-1]
                )
                and all(limit.op == "number" or terms.is_infinite(limit) for limit in limits[2:])
                and sum(symbol.name in other.free for other, _ in found) == 1
            )
            require(is_plain, "independence over an unbounded range cannot be evaluated")
