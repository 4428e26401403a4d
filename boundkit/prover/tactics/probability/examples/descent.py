"""The search in one layout: draw a law, move it towards breaking the claim, and then make it plain."""

import itertools
import math
from collections.abc import Iterator

from flint import arb, fmpq

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, Term
from boundkit.prover.tactics.points import scans
from boundkit.prover.tactics.points.sampling import simplest_between
from boundkit.prover.tactics.probability.examples.law_rows import ENDS
from boundkit.prover.tactics.probability.examples.layouts import Layout, Unknown
from boundkit.prover.tactics.probability.examples.repairs import TOLERANCE, Kept, Repairer
from boundkit.prover.tactics.probability.examples.trials import Budget, Place, Trial

_PLAIN = [fmpq(text) for text in ("0", "1", "-1", "2", "1/2", "-2", "3", "1/3", "2/3", "1/4", "3/4", "4")]
_FACTORS = [fmpq(text) for text in ("4", "2", "2", "3/2", "5/4", "11/10")]
SCAN = 1500  # the work of looking for a place where a fact about all reals fails
TIE = 100.0  # worse than any margin: a law where the sides are equal is mostly a dead end


class Descent(Repairer):
    def __init__(self, layout: Layout, budget: Budget) -> None:
        super().__init__(layout, budget)
        self.claim, self.unknowns = self.ground.claim, list(layout.affected)
        self.scans: dict[tuple[Term, str], bool] = {}
        self.is_new = self.claim is FALSE and not self.ground.drawn
        self.steps = 4 + min(len(self.unknowns), 2 * len(layout.facts))
        whole = terms.conjunction(self.claim, *layout.facts)
        # A claim tends to fail where an assumption is tight, or a value is at the edge of an event.
        self.edges = [
            part
            for part in terms.subterms(whole)
            if part.op in terms.INEQUALITIES
            and part is not self.claim
            and part.free <= layout.unknowns.keys()
            and not part.free <= {self.layout.named.get(place) for place in range(len(layout.plan.blocks))}
            and not (len(part.free) == 1 and part.depth == 2)
        ]
        self.of_law = {unknown for unknown in self.unknowns if unknown.kind != "fixed"}
        # A fixed variable that only bounds something is best as tight as it can be.
        bounds = (
            (unknown, [edge for edge in self.edges if unknown.owner in edge.free])
            for unknown in self.unknowns
            if unknown.kind == "fixed" and layout.affected[unknown] == {unknown.owner}
        )
        self.limits = [fact for fact in layout.facts if fact.op in ("<=", ">=") and "MeanOf" in fact.ops]
        self.bounds = {unknown: edges for unknown, edges in bounds if edges}

    def attempt(self, wildness: int, patience: int) -> Trial | None:
        """From one new start, until so many moves in a row have gained nothing."""
        self.wildness = min(wildness, 1) if self.ground.infinite else wildness
        start, self.is_new = self.plain() if self.is_new else self.fresh(), False
        if len(self.limits) > 1 and self.chance.random() < 0.4:
            start = self.extreme(start)
        trial, failures = self.repaired(start, self.steps), 0
        if trial is None or self.refutes(trial):
            return trial
        best = self.margin(trial, self.claim)
        leap = None  # the last change of one unknown by a factor, while repeating it pays
        for count in range(8 * patience if self.unknowns else 0):
            if leap is None and self.chance.random() < 0.35:
                factor = self.chance.choice(_FACTORS) ** self.chance.choice((1, -1))
                leap = self.chance.choice(self.unknowns), factor
            if not count and self.bounds:
                moved, kept = trial, list[Unknown]()
            else:
                moved, kept = (self.scaled(trial, *leap), [leap[0]]) if leap else self.moved(trial)
            margin, found = math.inf, trial
            for option in self.settled(moved, kept) if moved is not trial or not count else ():
                if self.refutes(option):
                    return option
                if (own := self.margin(option, self.claim)) <= margin:
                    found, margin = option, own
            failures, leap = 0 if margin < 0.95 * best else failures + 1, leap if margin < best else None
            if margin <= best:
                trial, best = found, margin
            if failures >= patience:
                break
        return None

    def plain(self) -> Trial:
        """With each value at 0, or else at 1, where its range allows."""
        start = self.fresh()
        options = {u: [value for value in _PLAIN[:2] if self.fits(u, value)] for u in self.unknowns}
        return start.changed({unknown: values[0] for unknown, values in options.items() if values})

    def settled(self, moved: Trial, kept: Kept) -> Iterator[Trial]:
        """A changed trial, repaired; and then with some of its bounds made tight."""
        if not moved.is_law() or not (trial := self.repaired(moved, 2 + self.steps // 3, kept)):
            return
        yield (moved := trial)
        for unknown in self.chance.sample([*self.bounds], min(2, len(self.bounds))):
            if unknown not in kept and self.chance.random() < 0.75:
                edge = self.chance.choice(self.bounds[unknown])
                moved = self.solved(moved, edge, edge.op, self.near(moved, edge), unknown) or moved
        if moved is not trial and (found := self.repaired(moved, 4, self.of_law)):
            yield found

    def refutes(self, trial: Trial) -> bool:
        if trial.at(self.claim) is not False:
            return False
        is_steady = not self.ground.infinite or self.claim is FALSE or self.is_steady(trial)
        return is_steady and all(self.holds_everywhere(trial, fact) for fact in self.ground.universal)

    def holds_everywhere(self, trial: Trial, fact: Term) -> bool:
        if not fact.free.isdisjoint(self.ground.drawn):
            return True
        point = {name: trial.at(terms.variable(name)) for name in sorted(fact.free)}
        if (key := (fact, str(point))) not in self.scans:
            self.scans[key] = scans.violation(fact, point) is None
            self.budget.spent += SCAN
        return self.scans[key]

    def is_steady(self, trial: Trial) -> bool:
        """Whether a failure on a grid is plain, and about the same on a finer one."""
        coarse = self.margin(trial, self.claim)
        if coarse > -float(TOLERANCE) or any(value.height_bits() > 5 for value in trial.values.values()):
            return False
        fine = Trial(self.layout, trial.values, self.budget, 6 if len(self.ground.infinite) == 1 else 2)
        ends = Trial(self.layout, trial.values, self.budget, ENDS)
        chances = (
            p for p in terms.subterms(self.claim) if p.op == "MeanOf" and terms.is_indicator(p.args[0])
        )
        if any(trial.at(p) in (0, 1) and not trial.at(p) == fine.at(p) == ends.at(p) for p in chances):
            return False  # an event lies between the grid's points, or beyond them
        gaps = [
            [t.at(part.args[0] - part.args[1]) for t in (trial, fine)]
            for part in terms.subterms(self.claim)
            if part.op in terms.RELATIONS and not trial.column(part).sources
        ]
        return (
            fine.at(self.claim) is False
            and all(b is not None and 4 * abs(a - b) <= abs(b) for a, b in gaps if a is not None)
            and all(self.holds(fine, fact) for fact in self.layout.facts)
        )

    def margin(self, trial: Trial, claim: Term) -> float:
        """How safely a claim holds, about as the log of the ratio of its sides; negative where it fails."""
        if (truth := trial.at(claim)) is None:
            return math.inf
        if claim.op in ("And", "Or"):
            return (min if claim.op == "And" else max)(self.margin(trial, part) for part in claim.args)
        if claim.op not in terms.RELATIONS:
            return TIE if truth else -TIE
        left, right = (trial.at(side) for side in claim.args)
        if not (left < right or left > right):
            return TIE
        share = float(abs(arb(left - right)) / (abs(left) + abs(right)))
        return -math.log(max(1 - share, 1e-15)) * (1 if truth else -1)

    def moved(self, trial: Trial) -> tuple[Trial, list[Unknown]]:
        """One change, and what a repair should leave alone."""
        kind = self.chance.random()
        if kind < 0.15:
            return self.turned(trial, self.claim, False), []
        if kind < 0.25 and len(self.limits) > 1:
            return self.extreme(trial), []
        if kind < 0.5 and self.edges:
            return self.at_edge(trial, self.chance.choice(self.edges)), []
        kept = [self.chance.choice(self.unknowns)]
        return self.redrawn(trial, kept), kept

    def extreme(self, trial: Trial) -> Trial:
        """With a law at which all the assumed bounds on means are tight."""
        fixed = [unknown for unknown in self.unknowns if unknown not in self.of_law]
        return self.solved_together(trial, [*self.equations, *self.limits], fixed) or trial

    def scaled(self, trial: Trial, unknown: Unknown, factor: fmpq) -> Trial:
        """By a factor in its distance from 0, or from the top of its range."""
        if not (value := trial.values[unknown]) or self.owners.get(unknown) in self.options:
            return self.redrawn(trial, [unknown])
        top = fmpq(1) if unknown.kind == "chance" else self.ranges[self.owners[unknown]][1]
        origin = top if top is not None and 2 * value > top else 0
        target = origin + (value - origin) * factor
        width = abs(target - value) / 3
        target = simplest_between(target - width, target + width)
        if self.owners.get(unknown) in self.integers:
            target = fmpq(target.ceil() if target > value else target.floor())
        return trial.changed({unknown: target}) if self.fits(unknown, target) else trial

    def near(self, trial: Trial, edge: Term) -> Place:
        """An outcome, which is more often than not the one where the two sides are closest."""
        column = trial.column(edge.args[0] - edge.args[1])
        rows = range(len(column.values))
        if column.has_gaps or self.chance.random() < 0.4:
            return trial.place_of(column, self.chance.choice(rows))
        return trial.place_of(column, min(rows, key=lambda row: abs(column.values[row])))

    def at_edge(self, trial: Trial, edge: Term) -> Trial:
        place = self.near(trial, edge)
        op = edge.op if self.chance.random() < 0.8 else self.chance.choice(("<", ">"))
        unknowns = self.shuffled(self.unknowns_at(trial, edge, place))
        return (self.solved(trial, edge, op, place, unknowns[0]) if unknowns else None) or trial

    def plainer(self, trial: Trial) -> Iterator[Trial]:
        """Counterexamples with ever fewer outcomes and digits."""
        self.wildness, last = 0, None
        while last is not trial:
            last = trial
            for changes in self.simplifications(trial):
                if all(trial.values[unknown] == value for unknown, value in changes.items()):
                    continue
                for found in self.settled(trial.changed(changes), changes):
                    if size_of(found) < size_of(trial) and self.refutes(found):
                        yield (trial := found)

    def simplifications(self, trial: Trial) -> Iterator[dict[Unknown, fmpq]]:
        for unknowns in filter(None, self.layout.chances.values()):
            chances = [trial.values[unknown] for unknown in unknowns]
            for simpler in _simpler_chances([fmpq(1) - sum(chances), *chances]):
                yield dict(zip(unknowns, simpler[1:], strict=True))
        reals = {u: trial.values[u] for u, name in self.owners.items() if name not in self.integers}
        for scale in sorted({abs(value) for value in reals.values()} - {0, 1}):
            for kinds in (("value", "fixed"), ("value",)):
                changes = {u: value / scale for u, value in reals.items() if u.kind in kinds}
                yield from [changes] * (bool(changes) and self.allows(changes))
        for unknown, value in trial.values.items():
            near = [simplest_between(value - abs(value) / k, value + abs(value) / k) for k in (2, 4, 16, 256)]
            tens = [digit * fmpq(10) ** k for k in range(-7, 8) for digit in (1, 2, 5, -1, -2, -5)]
            near += sorted(tens, key=lambda x: abs(x - value))[:3]
            for option in sorted({*_PLAIN, *near}, key=lambda x: (_digits(x), x)):
                if _digits(option) < _digits(value) and self.fits(unknown, option):
                    yield {unknown: option}


def _simpler_chances(chances: list[fmpq]) -> Iterator[list[fmpq]]:
    """With two rows merged, or with one small denominator."""
    live = [row for row, chance in enumerate(chances) if chance]
    for gone, other in itertools.permutations(live, 2):
        merged = {gone: fmpq(0), other: chances[gone] + chances[other]}
        yield [merged.get(row, chance) for row, chance in enumerate(chances)]
    for bottom in (len(live), 3, 4, 5, 6, 8, 10, 12, 20, 100, 1000):
        tops = [max(1, int((chance * bottom + fmpq(1, 2)).floor())) if chance else 0 for chance in chances]
        tops[tops.index(max(tops))] += bottom - sum(tops)
        yield [fmpq(top, bottom) for top in tops]


def _digits(value: fmpq) -> float:
    """Zeros at the end of a number count for less than other digits."""
    top, bottom = int(abs(value.p)), int(value.q)
    short = sum(int(str(part).rstrip("0") or 0) for part in (top, bottom))
    return math.log(short) + math.log(top + bottom) + 0.1 * (value < 0)


def size_of(trial: Trial) -> tuple[int, float]:
    """The number of outcomes, and a measure of the digits."""
    sources = [trial.rows(source).chances for source in range(len(trial.layout.plan.blocks))]
    numbers = [*(chance for chances in sources for chance in chances[:8]), *trial.values.values()]
    return math.prod(map(len, sources)), round(sum(map(_digits, numbers)), 6)
