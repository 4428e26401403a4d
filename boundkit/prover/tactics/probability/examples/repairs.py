"""Changes to a trial that make a statement true: a new draw, or an equation solved for some unknowns."""

import itertools
import random
from collections.abc import Callable, Container, Iterator, Sequence

from flint import fmpq, fmpq_mat

from boundkit.kernel.finite_laws import BEYOND_VALUES
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.values import OPPOSITE
from boundkit.prover.tactics.points.sampling import Range, Space, rational, simplest_between
from boundkit.prover.tactics.probability.examples.grounding import FINITE_LAWS, values_of
from boundkit.prover.tactics.probability.examples.layouts import Layout, Unknown
from boundkit.prover.tactics.probability.examples.trials import Budget, Place, Trial

MAX_BITS = 90
_NUDGE = fmpq(1, 2**100)
TOLERANCE = fmpq(1, 100)  # of an equation, under a law that is only estimated
_SIZES = [
    [fmpq(text) for text in line.split()]
    for line in (
        "0 0 1 1 1 2 1/2",
        "0 0 1 1 2 3 4 5 1/2 1/3 1/4 3/2 10 1/10",
        "0 0 1 1 2 3 10 30 100 1000 1000000 1/2 1/10 1/30 1/100 1/1000 1/1000000",
    )
]
_SHARES = [
    [fmpq(text) for text in line.split()]
    for line in (
        "1/2 1/2 1/2 1/3 2/3 1/4 3/4",
        "1/2 1/3 2/3 1/4 3/4 1/5 4/5 2/5 3/5 1/10 9/10",
        "1/2 1/4 3/4 1/10 9/10 1/30 29/30 1/100 99/100 1/1000 999/1000 1/1000000",
    )
]
_LEVELS = [(-1, 1), (-1, 1), (0, 1), (0, 1), (1, 2), (0, 2)]
_STEPS = [fmpq(1, k) for k in (1, 2, 10, 100, 1000)]
type Kept = Container[Unknown]
type Path = Callable[[fmpq], dict[Unknown, fmpq]]


class Repairer:
    """`wildness` runs from 0, for the plainest numbers, to 2, for rare and large values."""

    def __init__(self, layout: Layout, budget: Budget) -> None:
        self.layout, self.budget, self.ground = layout, budget, layout.ground
        self.chance, self.wildness = random.Random(0), 0
        self.equations = [f for f in layout.facts if f.op == "Eq" and f.args[0] is not f.args[1]]
        owners = {unknown: name for name, cells in layout.cells.items() for unknown in cells.values()}
        self.owners = owners | {Unknown("fixed", name): name for name in self.ground.fixed}
        bodies = [fact.args[0] if fact.op == "AlmostAll" else fact for fact in layout.facts]
        simple = [
            body for body in bodies if len(body.free) == 1 and body.depth < 4 and "MeanOf" not in body.ops
        ]
        names = sorted(set(self.owners.values()))
        self.integers = frozenset(filter(self.is_whole, names))
        space = Space(simple, names, self.integers)
        self.ranges: dict[str, Range] = {name: space.range(name, {}) for name in names}
        self.options = {name: found for name in names if (found := self.options_of(name))}
        self.ranges |= {name: (fmpq(own[0]), fmpq(own[-1])) for name, own in self.options.items()}

    def is_whole(self, name: str) -> bool:
        return (
            self.ground.family(name) in self.ground.integers | self.ground.events or name in self.ground.laws
        )

    def options_of(self, name: str) -> list[int]:
        law = self.ground.laws.get(name)
        if law and law.op in FINITE_LAWS:
            return values_of(law)
        return [0, 1] * (self.ground.family(name) in self.ground.events)

    def allows(self, changes: dict[Unknown, fmpq]) -> bool:
        return all(itertools.starmap(self.fits, changes.items()))

    def fits(self, unknown: Unknown, value: fmpq) -> bool:
        if value.height_bits() > MAX_BITS:
            return False
        if unknown.kind == "chance":
            return 0 <= value <= 1
        name = self.owners[unknown]
        if name in self.options:
            return value in self.options[name]
        low, high = self.ranges[name]
        is_inside = (low is None or low <= value) and (high is None or value <= high)
        return is_inside and (value.q == 1 or name not in self.integers)

    def drawn(self, name: str) -> fmpq:
        pick = self.chance.choice
        if name in self.options:
            return fmpq(pick(self.options[name]))
        low, high = self.ranges[name]
        if low is not None and high is not None:
            is_end = self.chance.random() < (0.6 if name in self.layout.cells else 0.15)
            value = pick((low, high)) if is_end else low + (high - low) * pick(_SHARES[self.wildness])
        else:
            size = pick(_SIZES[self.wildness])
            is_up = self.chance.random() < 0.65
            value = (
                low + size if low is not None else high - size if high is not None else size * (2 * is_up - 1)
            )
        return fmpq(value.ceil()) if name in self.integers else value

    def drawn_chances(self, unknowns: list[Unknown]) -> dict[Unknown, fmpq]:
        count = len(unknowns) + 1
        if self.chance.random() < (0.6, 0.2, 0.05)[self.wildness]:
            return dict.fromkeys(unknowns, fmpq(1, count))
        if count == 2:
            return {unknowns[0]: self.chance.choice(_SHARES[self.wildness])}
        options = ((1, 1, 2), (1, 1, 2, 3, 4, 8), (1, 1, 3, 10, 30, 100, 1000))[self.wildness]
        weights = self.chance.choices(options, k=count)
        return {
            unknown: fmpq(weight, sum(weights)) for unknown, weight in zip(unknowns, weights, strict=False)
        }

    def fresh(self) -> Trial:
        values = {unknown: self.drawn(name) for unknown, name in self.owners.items()}
        if self.chance.random() < (0.7, 0.4, 0.2)[self.wildness]:
            values |= self.patterned()
        if self.chance.random() < 0.3:  # the fixed entries of a family are equal
            first: dict[str, fmpq] = {}
            for unknown in (unknown for unknown in values if unknown.kind == "fixed"):
                value = first.setdefault(self.ground.family(unknown.owner), values[unknown])
                values[unknown] = value if self.fits(unknown, value) else values[unknown]
        for unknowns in self.layout.chances.values():
            values |= self.drawn_chances(unknowns)
        self.budget.charge(8 * len(values) + 40)
        return Trial(self.layout, values, self.budget)

    def patterned(self) -> dict[Unknown, fmpq]:
        """Values that chance would seldom give: a ladder, or two levels with a code of bits for each row."""
        rows, values = self.layout.plan.rows, dict[Unknown, fmpq]()
        kind = self.chance.choice(("distinct", "distinct", "distinct", "disjoint", "equal", "ladder"))
        levels = self.chance.choice(_LEVELS)
        for block in self.layout.plan.blocks:
            count = 2 ** len(block)
            codes = {
                "disjoint": [2**row for row in range(rows)],
                "equal": [0, count - 1],
            }.get(kind) or self.chance.sample(range(count), min(count, rows))
            for bit, name in enumerate(block):
                for cell in self.layout.cells.get(name, {}).values():
                    ends = self.ranges[self.owners[cell]]
                    side = -(codes[cell.row % len(codes)] >> bit & 1)
                    level = fmpq(cell.row - rows // 2 if kind == "ladder" else levels[side])
                    value = ends[side] if None not in ends else level
                    values |= {cell: value} if value is not None and self.fits(cell, value) else {}
        return values

    def redrawn(self, trial: Trial, unknowns: Sequence[Unknown]) -> Trial:
        if not unknowns:
            return trial
        unknown = self.chance.choice(unknowns)
        if unknown.kind != "chance":
            draws = (self.drawn(self.owners[unknown]) for _ in range(4))
            value = next((value for value in draws if value != trial.values[unknown]), None)
            return trial if value is None else trial.changed({unknown: value})
        return trial.changed(
            self.drawn_chances(next(u for u in self.layout.chances.values() if unknown in u))
        )

    def holds(self, trial: Trial, fact: Term) -> bool:
        if self.ground.infinite and fact in self.equations and "MeanOf" in fact.ops:
            left, right = (trial.at(side) for side in fact.args)
            return None not in (left, right) and abs(left - right) <= TOLERANCE * (abs(left) + abs(right))
        if (
            fact.op in ("Eq", "<=", ">=") and fact.ops & BEYOND_VALUES
        ):  # its estimate may be too close to call
            return trial.at(fact) is not False and all(trial.at(side) is not None for side in fact.args)
        return bool(trial.at(fact))

    def repaired(self, trial: Trial, steps: int, kept: Kept = ()) -> Trial | None:
        """A trial near this one where all the assumptions hold. Those `kept` are not solved for."""
        for _ in range(steps + 1):
            self.budget.charge(10 + 2 * len(self.layout.facts))
            broken = next((fact for fact in self.layout.facts if not self.holds(trial, fact)), None)
            if broken is None:
                return trial
            found = None
            if broken in self.equations and self.chance.random() < 0.4:
                found = self.shifted(trial, broken, kept)
            if (
                not found
                and broken in self.equations
                and len(self.equations) > 1
                and self.chance.random() < 0.6
            ):
                found = self.solved_together(trial, self.equations, kept)
            trial = found or self.turned(trial, broken, True, kept)
        return None

    def turned(self, trial: Trial, statement: Term, truth: bool, kept: Kept = ()) -> Trial:
        """A step towards giving the statement that truth value."""
        part, truth, place = self.culprit(trial, statement, truth, {})
        unknowns = [unknown for unknown in self.unknowns_at(trial, part, place) if unknown not in kept]
        if part.op in terms.RELATIONS and trial.at(part, place) is not None:
            op = part.op if truth else OPPOSITE[part.op]
            for unknown in self.shuffled(unknowns)[:3]:
                if found := self.solved(trial, part, op, place, unknown):
                    return found
        return self.redrawn(trial, unknowns)

    def shifted(self, trial: Trial, equation: Term, kept: Kept) -> Trial | None:
        """Solved by moving a variable, or stretching it about its mean. That keeps most other equations."""
        if not (names := sorted(equation.free & self.layout.cells.keys())):
            return None
        name = self.chance.choice(names)
        old = {cell: trial.values[cell] for cell in self.layout.cells[name].values()}
        centre = trial.at(Term("MeanOf", terms.variable(name)))
        if centre is None or any(cell in kept for cell in old):
            return None
        paths: list[Path] = [
            lambda x: {cell: value + x - 1 for cell, value in old.items()},
            lambda x: {cell: centre + (value - centre) * x for cell, value in old.items()},
        ]
        solutions = (self.along(trial, equation, "Eq", {}, path, fmpq(1)) for path in paths)
        return next(filter(None, solutions), None)

    def culprit(self, trial: Trial, statement: Term, truth: bool, place: Place) -> tuple[Term, bool, Place]:
        """A part whose truth value stands in the way, the one that it should have, and the outcome."""
        op, args = statement.op, statement.args
        if op == "AlmostAll":
            column = trial.column(args[0])
            rows = [row for row, value in enumerate(column.values) if value is not truth]
            return self.culprit(
                trial, args[0], truth, trial.place_of(column, self.chance.choice(rows or [0]))
            )
        if op in ("Equivalent", "ITE"):
            parts = [(arg, not trial.at(arg, place)) for arg in args]
        elif op in terms.CONNECTIVES:
            flips = [op == "Not" or (op == "Implies" and count == 0) for count in range(len(args))]
            parts = [(arg, truth != flip) for arg, flip in zip(args, flips, strict=True)]
        else:
            parts = []
        parts = [
            (part, wanted) for part, wanted in parts if part.free and trial.at(part, place) is not wanted
        ]
        return self.culprit(trial, *self.chance.choice(parts), place) if parts else (statement, truth, place)

    def unknowns_at(self, trial: Trial, term: Term, place: Place) -> list[Unknown]:
        """Those that a term depends on, at an outcome if it varies."""
        if not place or not trial.column(term).sources:
            return self.layout.unknowns_in(term)
        return [
            trial.cell(name, place) if name in self.layout.cells else Unknown("fixed", name)
            for name in sorted(term.free)
            if name not in self.layout.named.values()
        ]

    def shuffled(self, unknowns: Sequence[Unknown]) -> list[Unknown]:
        """Fixed variables tend to come first, since fewer facts mention them."""
        return sorted(unknowns, key=lambda u: self.chance.random() * (0.3 if u.kind == "fixed" else 1))

    def solved(self, trial: Trial, relation: Term, op: str, place: Place, unknown: Unknown) -> Trial | None:
        """With the unknown where the relation's sides are equal, or just beyond that if `op` asks for it."""
        start, is_whole = trial.values[unknown], self.owners.get(unknown) in self.integers
        return self.along(trial, relation, op, place, lambda value: {unknown: value}, start, is_whole)

    def along(
        self,
        trial: Trial,
        relation: Term,
        op: str,
        place: Place,
        path: Path,
        start: fmpq,
        is_whole: bool = False,
    ) -> Trial | None:
        """The same for a path of changes, which passes through the trial at `start`."""
        self.budget.charge(60)
        seen = {str(start): trial}

        def moved(value: fmpq) -> Trial:
            if (key := str(value)) not in seen:
                seen[key] = trial.changed(path(value))
            return seen[key]

        def gap(value: fmpq) -> fmpq | None:
            return _gap(moved(value), relation, place)

        for root in _roots(gap, start, is_whole):
            step = self.chance.choice(_STEPS[: 2 + 2 * self.wildness]) * (min(abs(root), fmpq(1)) or 1)
            near = [root, root + step, root - step]
            if is_whole:
                near = [fmpq(k) for k in (root.floor(), root.floor() + 1, root.ceil() - 1)]
            elif gap(root) != 0 or (op != "Eq" and root.height_bits() > 40) or self.ground.infinite:
                width = abs(root) * (TOLERANCE if self.ground.infinite else step / 16 / (abs(root) or 1))
                ends = ((-1, 1), (0, 2), (-2, 0))
                near = [simplest_between(root + low * width, root + high * width) for low, high in ends]
            for value in near[: 1 if op == "Eq" else None]:
                if self.allows(path(value)) and moved(value).is_law():
                    wanted = Term(op, *relation.args)
                    if moved(value).at(wanted, place) or (not place and self.holds(moved(value), wanted)):
                        return moved(value)
        return None

    def solved_together(self, trial: Trial, equations: list[Term], kept: Kept) -> Trial | None:
        """With each one's sides equal, if Newton's method soon comes to a rational root."""
        involved = self.layout.unknowns_in(terms.conjunction(*equations))
        free = [u for u in involved if u not in kept and self.owners.get(u) not in self.integers]
        last = self.chance.choice(("value", "value", "chance"))
        unknowns = sorted(self.shuffled(free), key=lambda u: u.kind == last)[: 2 * len(equations) + 2]
        for _ in range(3):
            self.budget.charge(20 * len(unknowns) * len(equations))
            nudged = [trial.changed({u: trial.values[u] + _NUDGE}) for u in unknowns]
            gaps = [[_gap(t, equation, {}) for t in (*nudged, trial)] for equation in equations]
            rows = [[gap for gap in row if gap is not None] for row in gaps]
            if any(len(row) <= len(nudged) for row in rows):
                return None
            system = [[*((gap - row[-1]) / _NUDGE for gap in row[:-1]), row[-1]] for row in rows]
            matrix, rank = fmpq_mat(system).rref()
            changes = {}
            for *slopes, gap in matrix.tolist()[:rank]:
                if (pivot := next(itertools.compress(unknowns, slopes), None)) is None:
                    return None
                changes[pivot] = _snapped(trial.values[pivot] - gap, 60)
            trial, unknowns = trial.changed(changes), list(changes)
            if all(_gap(trial, equation, {}) == 0 for equation in equations):
                return trial if trial.is_law() and self.allows(changes) else None
        return None


def _snapped(value: fmpq, bits: int) -> fmpq:
    """The simplest number that agrees with it to so many bits."""
    width = abs(value) / 2**bits + _NUDGE * 2**20
    return simplest_between(value - width, value + width)


def _gap(trial: Trial, relation: Term, place: Place) -> fmpq | None:
    left, right = (trial.at(side, place) for side in relation.args)
    gap = None if left is None or right is None else rational(left - right)
    return gap if gap is None or gap.height_bits() < 40 * MAX_BITS else None


def _roots(gap: Callable[[fmpq], fmpq | None], start: fmpq, is_whole: bool) -> Iterator[fmpq]:
    """Exact for a line, a ratio of lines or a parabola. The last is an estimate, by the secant method."""
    others = (start + 1, start + 2) if is_whole or not start else (start / 2, start * 3 / 4)
    (a, fa), (b, fb) = ((x, gap(x)) for x in (start, others[0]))
    if fa is None or fb is None or fa == fb:
        return
    root = a - fa * (b - a) / (fb - fa)
    if is_whole or gap(root) == 0:
        yield root
        return
    if (fc := gap(c := others[1])) is None:
        return
    first, second = (fb - fa) / (b - a), (fc - fa) / (c - a)
    guesses = []
    if bottom := fc * first - fb * second:
        guesses.append(a - fa * (fc - fb) / bottom)
    if bend := (second - first) / (c - b):
        slope = first - bend * (b - a)
        if (square := slope**2 - 4 * bend * fa) >= 0:
            size = fmpq((square.p * square.q << 40).isqrt(), square.q << 20)
            guesses += sorted((a + (sign * size - slope) / (2 * bend) for sign in (1, -1)), reverse=True)
    scored = [(abs(found), x) for x in guesses if (found := gap(x)) is not None]
    yield from (x for size, x in scored if size == 0)
    if scored and min(scored)[0] != 0:
        b = min(scored)[1]
        for _ in range(3):
            b = _snapped(b, 20)
            if (fb := gap(b)) is None or fb == fa:
                break
            a, fa, b = b, fb, b - fb * (b - a) / (fb - fa)
        yield b
