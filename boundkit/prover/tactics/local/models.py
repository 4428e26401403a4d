"""Models of a goal's assumptions. A failing instance of one is mended by changing a value that it reads."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics.draft import Clock, negation
from boundkit.prover.tactics.local.interpretation import UNDEFINED, Bound, Cell, Interpretation
from boundkit.prover.tactics.local.names import Names

_PASSES, _CELLS_TRIED, _SECANT_STEPS = 5, 5, 8
_SPARE = (10, 0, 1, -2, 0.1)
_SPARE_INTEGERS = (1, 2, 3, 0, 4)


class Style(NamedTuple):
    """Where the values start. With `is_level`, each function and family is a constant."""

    reals: Sequence[float]
    lengths: Sequence[int]
    degree: int = 0
    is_level: bool = False


PLAIN = [
    *(Style([x], [k], is_level=True) for x, k in ((1, 1), (0, 1), (0.5, 2))),
    Style([0, 1, 2], [1]),
]
GENERAL = [
    Style((0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9), [2], degree=1),
    Style((1.5, 2, 3, 4, 5), [2, 3], degree=2),
    Style((-2, -1, 0, 0.5, 1, 2, 3), [1, 2], degree=1),
    Style((0.01, 0.02, 0.1, 0.9, 0.99, 10, 20), [1, 3], degree=1),
]


# A wrong constant in a tail bound shows only far out. Round numbers keep the proof at the point short.
FAR_OUT = Style((10, 20, 30, 40, 60), [2])


class _Instance(NamedTuple):
    statement: Term
    bound: Bound


def as_fraction(value: float) -> Fraction | None:
    near = Fraction(value).limit_denominator(100_000)
    return near if abs(near - value) <= 1e-13 * max(1, abs(value)) else None


class Model(Interpretation):
    def __init__(self, names: Names, style: Style, seed: int, work: int) -> None:
        super().__init__(names.shape(style.degree, style.is_level), self.drawn, work)
        self.names, self.style, self.chance = names, style, random.Random(seed)
        # In turn, since values that are equal by chance make much seem true.
        self.reals = itertools.cycle(self.chance.sample(style.reals, len(style.reals)))
        self.integers = itertools.cycle((1, 2, 3))
        self.readers: dict[Cell, list[_Instance]] = defaultdict(list)

    def choices(self, cell: Cell) -> Sequence[float] | None:
        """All the values that it may have, if they are few."""
        if law := self.names.laws.get(cell.name):
            return [(-1, 1)[cell.row] if law.op in ("Rademacher", "Normal") else cell.row]
        if cell.name in self.names.outcomes:
            return [self.names.outcomes.index(cell.name)]
        return (1, 0) if cell.name.removesuffix(" 0") in self.names.events else None

    def is_integer(self, cell: Cell) -> bool:
        integers = self.names.goal.context.integers
        return cell.name in integers or cell.name.rpartition(" ")[0] in integers

    def drawn(self, cell: Cell) -> float:
        is_length = cell.name in self.names.lengths or (self.style.is_level and self.is_integer(cell))
        if few := self.choices(cell) or (is_length and self.style.lengths):
            return self.chance.choice(few)
        return next(self.integers if self.is_integer(cell) else self.reals)

    def instances(self, statement: Term, bound: Bound) -> Iterator[_Instance]:
        """Statements that say as much together, each of which is mended alone."""
        match statement.op, statement.args:
            case "And", parts:
                yield from (found for part in parts for found in self.instances(part, bound))
            case (("ForAll" | "ForAllReal"), (body, *_)):
                yield from (found for x in self.places(statement, bound) for found in self.instances(body, x))
            case (("ITE" | "Implies"), (test, *branches)):
                taken = (*branches, terms.TRUE)[not self.value(test, bound)]
                yield from self.instances(taken, bound)
            case "AlmostAll", (function,):
                body, x = function.args
                for _, outcome in self.outcomes(lambda w: (self.at(function, bound, w), w)[1]):
                    yield from self.instances(body, {**bound, x.name: outcome})
            case "HasLaw", (_, law) if law.op in ("Bernoulli", "Normal"):
                wanted = [terms.ONE / 2] if law.op == "Bernoulli" else [terms.ZERO, terms.ONE]
                self.is_rough |= law.op == "Normal"
                for parameter, value in zip(law.args, wanted, strict=True):
                    yield _Instance(terms.relation(parameter, "Eq", value), bound)
            case "Not", (denied,) if denied.op in (*terms.RELATIONS, "And", "Or", "Not"):
                yield from self.instances(negation(denied), bound)
            case _:
                yield _Instance(statement, bound)

    def holds(self, instance: _Instance) -> bool:
        self.forget()
        try:
            return self.value(*instance)
        except UNDEFINED:
            return False

    def satisfy(self, statements: Sequence[Term]) -> Model:
        """Raises `Rejected` if it does not come to meet them all."""
        require(self.approach(statements), "no model was found")
        return self

    def approach(self, statements: Sequence[Term]) -> bool:
        """Whether it comes to meet them all. If not, it meets as many as it could."""
        for _ in range(_PASSES):
            self.readers.clear()
            probes, mended, unmet = sum(map(len, self.seen.values())), 0, 0
            for statement in statements:
                Clock.check()
                for instance in self.parts_of(statement):
                    if not self.holds(instance):
                        self.mend(instance)
                        mended, unmet = (mended + 1, unmet) if self.holds(instance) else (mended, unmet + 1)
                    for cell in self.read:
                        self.readers[cell].append(instance)
            if unmet or (not mended and probes == sum(map(len, self.seen.values()))):
                return not unmet
        return False

    def can_turn(self, statement: Term) -> bool:
        """Whether a value that nothing else needs decides whether it holds."""
        wanted = Term("Not", statement) if self.holds(_Instance(statement, {})) else statement
        failing = [instance for instance in self.parts_of(wanted) if not self.holds(instance)]
        return all(not self.holds(instance) and self.mend(instance) for instance in failing[:1])

    def parts_of(self, statement: Term) -> list[_Instance]:
        self.forget()
        try:
            return list(self.instances(statement, {}))
        except UNDEFINED:
            return [_Instance(statement, {})]

    def mend(self, instance: _Instance) -> bool:
        """True if that breaks nothing. Otherwise it may break what the next pass is to mend."""
        # A changed argument only leads to another cell.
        latest = [cell for cell, counts in self.read.items() if counts][::-1] or list(self.read)
        cells = sorted(latest, key=lambda cell: (self.is_integer(cell), len(self.readers[cell])))
        harmful = []
        for cell in cells[:_CELLS_TRIED] + [c for c in cells[_CELLS_TRIED:] if not c.place][:_CELLS_TRIED]:
            before = self.cells[cell]
            for value in self.candidates(instance, cell):
                self.cells[cell] = value
                if self.holds(instance):
                    if all(map(self.holds, self.readers[cell])):
                        return True
                    harmful.append((cell, value))
            self.cells[cell] = before
        if harmful:
            cell, self.cells[cell] = self.chance.choice(harmful)
        return False

    def candidates(self, instance: _Instance, cell: Cell) -> Iterator[float]:
        if choices := self.choices(cell):
            yield from choices
            return
        op, start, is_whole = instance.statement.op, self.cells[cell], self.is_integer(cell)
        root = self.root(instance, cell) if op in terms.RELATIONS and op != "Ne" else None
        if root is not None and op == "Eq":
            yield round(root) if is_whole else root
        elif root is not None:
            away = math.copysign(1, root - start)
            steps = (0, 1, -1) if is_whole else (away / 2, away / 10, -away / 2)
            yield from (round(root + step, None if is_whole else 1) for step in steps)
            yield from [root / 2, root * 2, root] * (not is_whole)
        else:
            yield from _SPARE_INTEGERS if is_whole else _SPARE

    def root(self, instance: _Instance, cell: Cell) -> float | None:
        """By the secant method, where the two sides of a relation meet."""

        def gap(x: float) -> float:
            self.cells[cell] = x
            self.forget()
            left, right = (self.value(side, instance.bound) for side in instance.statement.args)
            return left - right

        with suppress(*UNDEFINED):
            before = self.cells[cell]
            x, last = before + (1 if self.is_integer(cell) else 0.125), gap(before)
            for count in range(_SECANT_STEPS):
                if abs(now := gap(x)) < 1e-13:
                    return x if (exact := as_fraction(x)) is None else float(exact)
                before, last, x = x, now, x - now * (x - before) / (now - last)
                if self.is_integer(cell) or (instance.statement.op != "Eq" and count):  # near enough
                    return x if abs(x) < 1e6 else None
        return None
