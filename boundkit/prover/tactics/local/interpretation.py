"""Values in floating point, with a cell for each value of a name that is looked at."""

import itertools
import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from typing import Any, NamedTuple

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import elementary
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.prover.floats import FOLDS, Code, integral, operation

type Bound = Mapping[str, Any]
type Slot = tuple[str, int]  # a name with the place of an argument
type Coin = tuple[str, tuple[int, ...] | None]
ROWS = (0, 1)  # of a fair coin
NEAR = range(4)  # the entries of a family with an endless range are alike outside these
_NEAR = frozenset(NEAR)
UNDEFINED = (ArithmeticError, ValueError)
FAR = 77.0  # stands for all the arguments that a table does not list
_PROBES = (0.5, -1.5, 2.0)
_ALL = (-terms.INFINITY, terms.INFINITY)
_MOST_PROBES, _MOST_TERMS, _MOST_COINS = 6, 200, 6
_STEP = 1e-3
_STEPS = (_STEP, 2 * _STEP)


class Cell(NamedTuple):
    name: str
    place: tuple[float, ...] | None = ()  # None for all the entries that are far away
    row: int = 0


class Shape(NamedTuple):
    """What is settled before any value is."""

    formulas: Mapping[str, Lambda]
    random: frozenset[str]
    endless: frozenset[str]
    apart: frozenset[str]  # each of these has a coin of its own
    entrywise: frozenset[str]  # and each entry of these
    rates: Mapping[str, Term]  # of the single variables with a Poisson law

    def coin(self, name: str, place: tuple[Any, ...] | None) -> Coin:
        return name * (name in self.apart or name in self.entrywise), place if name in self.entrywise else ()


class Interpretation:
    """A term with no value raises one of `UNDEFINED`, and one that cannot be evaluated `Rejected`."""

    def __init__(self, shape: Shape, draw: Callable[[Cell], float], work: int) -> None:
        self.shape, self.draw, self.work = shape, draw, work
        self.cells: dict[Cell, float] = {}
        self.read: dict[Cell, bool] = {}  # with whether it was ever more than an argument
        self.depth = 0  # in the arguments of tables
        self.closed: dict[Term, Any] = {}
        self.seen: dict[Slot, dict[float, None]] = defaultdict(dict)  # an endless range is probed at these
        self.is_rough = False  # whether a value rests on probes

    def forget(self) -> None:
        self.read, self.closed, self.depth = {}, {}, 0

    def value(self, term: Term, bound: Bound) -> Any:
        return _compiled(term)(self, bound)

    def symbol(self, term: Term, arguments: Sequence[Code], bound: Bound) -> float:
        name, shape = term.name, self.shape
        self.work -= 1
        if self.work <= 0:
            raise Rejected("it takes too long to evaluate")
        formula = shape.formulas.get(name)
        self.depth += formula is None
        args = [code(self, bound) for code in arguments]
        self.depth -= formula is None
        has_outcome = name in shape.random and bool(args)
        place = tuple(map(_rounded, args[:-1] if has_outcome else args))
        if is_endless := name in shape.endless:
            for slot, x in enumerate(place):
                self.seen[name, slot][x] = None
        if formula:
            return self.value(formula.body, dict(zip(_parameters(formula), args, strict=True)))
        is_far = is_endless and (FAR in place or not _NEAR.issuperset(place[: term.indices]))
        row = _row(args[-1], shape.coin(name, place)) if has_outcome else 0
        if name in shape.rates:
            return row
        cell = _cell(name, None if is_far else place, row)
        self.read[cell] = not self.depth or self.read.get(cell, False)
        if (found := self.cells.get(cell)) is None:
            found = self.cells[cell] = self.draw(cell)
        return found

    def places(self, binder: Term, bound: Bound) -> list[Bound]:
        """The values of its variable, or some that stand for them."""
        body, x, *ends = binder.args
        low, high = (None if terms.is_infinite(end) else self.value(end, bound) for end in ends or _ALL)
        if low is not None and high is not None:
            require(high - low < _MOST_TERMS, "it takes too long to evaluate")
            return [{**bound, x.name: k} for k in range(round(low), round(high) + 1)]
        require(binder.op not in ("Sum", "Product"), "a series has no value here")
        seen = dict.fromkeys(value for slot in _slots(x, body) for value in self.seen[slot] if value != FAR)
        self.is_rough |= (is_special := is_number(x, body)) or len(seen) > _MOST_PROBES
        if ends:
            first = round(min(NEAR.start - 1, math.inf if high is None else high) if low is None else low)
            *near, last = range(first, round(max(NEAR.stop, first + 1) if high is None else high) + 1)
            found: list[float] = [*(k for k in near if is_special or k in seen), last]
        else:
            found = [*[*seen][:_MOST_PROBES], *(_PROBES if is_special else [FAR])]
            if binder.op in terms.REAL_EXTREMES:  # it is often compared with its value at the free letter
                found += [v for cell, v in self.cells.items() if _stem(cell.name) == _stem(x.name)]
        return [{**bound, x.name: value} for value in dict.fromkeys(found)]

    def chances(self, coin: Coin) -> list[float]:
        """Those of its rows. A Poisson variable's value is its row."""
        if coin[0] not in self.shape.rates:
            return [1 / len(ROWS)] * len(ROWS)
        rate = self.value(self.shape.rates[coin[0]], {})
        require((count := round(rate + 12 * math.sqrt(rate) + 12)) < 2 * _MOST_TERMS, "it has too many rows")
        return [math.exp(k * math.log(rate) - rate - math.lgamma(k + 1)) for k in range(count)]

    def outcomes[T](self, look: Callable[[Mapping[Coin, int]], T]) -> list[tuple[float, T]]:
        """What is seen at each outcome of the coins that are looked at, with its chance."""
        coins: list[Coin] = []
        while True:
            found, chances = [], [self.chances(coin) for coin in coins]
            for rows in itertools.product(*(range(len(own)) for own in chances)):
                seen = look(outcome := defaultdict(int, zip(coins, rows, strict=True)))
                found.append((math.prod(own[row] for own, row in zip(chances, rows, strict=True)), seen))
                if len(outcome) > len(coins):
                    break
            else:
                return found
            coins = list(outcome)
            require(len(coins) <= _MOST_COINS, "there are too many outcomes")

    def at(self, function: Term, bound: Bound, x: object) -> Any:
        return self.value(function.args[0], {**bound, function.args[1].name: x})

    def members(self, group: Term, bound: Bound, outcome: object) -> Iterator[float]:
        if group.op == "AsFunction":
            yield self.at(group, bound, outcome)
        elif group.op == "Entries":
            for inside in self.places(group, bound):
                yield from self.members(group.args[0], inside, outcome)
        else:
            for member in group.args:
                yield from self.members(member, bound, outcome)

    def compound(self, term: Term, bound: Bound) -> Any:
        match term.op, term.args:
            case (("SupremumReal" | "InfimumReal"), (where, _)):
                allowed = (x for x in self.places(term, bound) if self.value(where.args[0], x))
                return FOLDS[term.op.removesuffix("Real")](self.value(where.args[1], x) for x in allowed)
            case op, (body, *_) if op.removesuffix("Real") in FOLDS:
                return FOLDS[op.removesuffix("Real")]([self.value(body, x) for x in self.places(term, bound)])
            case (("MeanOf" | "VectorMean" | "AlmostAll"), (function,)):
                values = self.outcomes(lambda outcome: self.at(function, bound, outcome))
                return all(x for _, x in values) if term.is_statement else sum(p * x for p, x in values)
            case (("MeanGiven" | "VectorMeanGiven"), (function, here, group)):
                wanted = [*self.members(group, bound, self.value(here, bound))]
                rows = self.outcomes(
                    lambda w: ([*self.members(group, bound, w)], self.at(function, bound, w))
                )
                alike = [(p, value) for p, (seen, value) in rows if seen == wanted]
                return sum(p * value for p, value in alike) / sum(p for p, _ in alike)
            case (("AreIndependent" | "IndependentEntries" | "HasLaw"), _):
                self.is_rough |= term.op == "HasLaw" and term.args[1].op != "Rademacher"
                return True  # the shape sees to these, and the kernel has the last word
            case "DerivativeAt", (function, at):
                x, self.is_rough = self.value(at, bound), True
                near, far = (
                    self.at(function, bound, x + h) - self.at(function, bound, x - h) for h in _STEPS
                )
                return round((8 * near - far) / (12 * _STEP), 10)
            case "Integral", (function, *ends) if not any(map(terms.is_infinite, ends)):
                (low, high), self.is_rough = (self.value(end, bound) for end in ends), True
                return integral(partial(self.at, function, bound), low, high)
        if elementary(term) is term:
            raise Rejected(f"{term.op} has no value here")
        return self.value(elementary(term), bound)


@lru_cache(maxsize=1 << 14)
def _compiled(term: Term) -> Code:
    """A search for a model evaluates each term hundreds of times."""
    if term.name:
        return _symbol(term, [_compiled(arg) for arg in term.args])
    return operation(term, _compiled) or partial(_compound, term)


def _symbol(term: Term, arguments: list[Code]) -> Code:
    name, cell = term.name, Cell(term.name)

    def letter(model: Interpretation, bound: Bound) -> Any:
        if name in bound:
            return bound[name]
        if model.work <= 1 or (found := model.cells.get(cell)) is None:
            return model.symbol(term, (), bound)
        model.work -= 1
        model.read[cell] = not model.depth or model.read.get(cell, False)
        return found

    if arguments:
        return lambda model, bound: bound[name] if name in bound else model.symbol(term, arguments, bound)
    return letter


def _compound(term: Term, model: Interpretation, bound: Bound) -> Any:
    if not term.free.isdisjoint(bound):
        return model.compound(term, bound)
    if term not in model.closed:
        model.closed[term] = model.compound(term, {})
    return model.closed[term]


def _stem(name: str) -> str:
    return name.replace("'", "")


_cell = lru_cache(maxsize=4096)(Cell)
_rounded = lru_cache(maxsize=4096, typed=True)(partial(round, ndigits=9))
_parameters = lru_cache(maxsize=256)(operator.attrgetter("parameters"))


def _row(outcome: dict[Coin, int] | float, coin: Coin) -> int:
    """A subgoal may be about one outcome. That is a number: the row of every coin."""
    return outcome[coin] if isinstance(outcome, dict) else round(outcome) % len(ROWS)


@lru_cache(maxsize=4096)
def is_number(x: Term, term: Term) -> bool:
    """Whether x is more than an argument of unknown functions, so that some value may be a special one."""
    parts = term.args[:1] + term.args[2:] if term.op in terms.BINDERS else term.args
    inner = (part for part in parts if not (term.name and part is x))
    return term is x or (x.name in term.free and any(is_number(x, part) for part in inner))


@lru_cache(maxsize=4096)
def _slots(x: Term, term: Term) -> list[Slot]:
    symbols = (part for part in terms.subterms(term) if part.name)
    return [(part.name, slot) for part in symbols for slot, arg in enumerate(part.args) if arg is x]
