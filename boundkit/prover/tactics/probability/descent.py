"""The search in one layout: draw a law, move it towards breaking the claim, and then make it plain."""

import math
from collections.abc import Iterator

from flint import arb, fmpq

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, Term
from boundkit.prover.tactics.probability.layouts import Layout, Unknown
from boundkit.prover.tactics.probability.repairs import TOLERANCE, Repairer
from boundkit.prover.tactics.probability.trials import Budget, Trial
from boundkit.prover.tactics.sampling import simplest_between

_PLAIN = [fmpq(text) for text in ("0", "1", "-1", "2", "1/2", "-2", "3", "1/3", "2/3", "1/4", "3/4", "4")]
_FACTORS = [fmpq(text) for text in ("4", "2", "3/2", "5/4", "11/10", "33/32")]
TIE = 2.0  # worse than any margin: a law where the sides are equal is mostly a dead end


class Descent(Repairer):
    def __init__(self, layout: Layout, budget: Budget) -> None:
        super().__init__(layout, budget)
        self.claim, self.unknowns = self.ground.claim, list(layout.affected)
        self.steps = 4 + min(len(self.unknowns), 2 * len(layout.facts))
        whole = terms.conjunction(self.claim, *layout.facts)
        # A claim tends to fail where an assumption is tight, or a value is at the edge of an event.
        self.edges = [
            part
            for part in terms.subterms(whole)
            if part.op in ("<", "<=", ">", ">=")
            and part is not self.claim
            and not part.free <= {self.layout.named.get(place) for place in range(len(layout.plan.blocks))}
            and not (len(part.free) == 1 and part.depth == 2)
        ]

    def attempt(self, wildness: int, patience: int) -> Trial | None:
        """From one new start, until so many moves in a row have gained nothing."""
        self.wildness = min(wildness, 1) if self.ground.infinite else wildness
        trial, failures = self.repaired(self.fresh(), self.steps), 0
        if trial is None or self.refutes(trial):
            return trial
        best = self.margin(trial, self.claim)
        for _ in range(5 * patience if self.unknowns else 0):
            moved, kept = self.moved(trial)
            found = self.repaired(moved, 2 + self.steps // 3, kept) if moved.is_law() else None
            if found and self.refutes(found):
                return found
            margin = self.margin(found, self.claim) if found else math.inf
            failures = 0 if margin < 0.97 * best else failures + 1
            if found and margin <= best:
                trial, best = found, margin
            if failures >= patience:
                break
        return None

    def refutes(self, trial: Trial) -> bool:
        if trial.at(self.claim) is not False:
            return False
        return not self.ground.infinite or self.claim is FALSE or self.is_steady(trial)

    def is_steady(self, trial: Trial) -> bool:
        """Whether a failure on a grid is plain, and about the same on a finer one."""
        coarse = self.margin(trial, self.claim)
        if coarse > -float(TOLERANCE) or any(value.height_bits() > 5 for value in trial.values.values()):
            return False
        fine = Trial(self.layout, trial.values, self.budget, 6 if len(self.ground.infinite) == 1 else 2)
        for mean in (part for part in terms.subterms(self.claim) if part.op == "MeanOf"):
            if (
                terms.is_indicator(mean.args[0])
                and trial.at(mean) in (0, 1)
                and fine.at(mean) != trial.at(mean)
            ):
                return False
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
        """How safely a claim holds, relative to the size of its sides; negative where it fails."""
        if (truth := trial.at(claim)) is None:
            return math.inf
        if claim.op in ("And", "Or"):
            return (min if claim.op == "And" else max)(self.margin(trial, part) for part in claim.args)
        if claim.op not in terms.RELATIONS:
            return 1.0 if truth else -1.0
        left, right = (trial.at(side) for side in claim.args)
        if not (left < right or left > right):
            return TIE
        return float(abs(arb(left - right)) / (abs(left) + abs(right))) * (1 if truth else -1)

    def moved(self, trial: Trial) -> tuple[Trial, Unknown | None]:
        """One change, and the unknown that a repair should leave alone."""
        kind = self.chance.random()
        if kind < 0.1:
            return self.turned(trial, self.claim, False), None
        if kind < 0.35 and self.edges:
            return self.at_edge(trial, self.chance.choice(self.edges)), None
        unknown = self.chance.choice(self.unknowns)
        if kind < 0.6 or not trial.values[unknown] or self.owners.get(unknown) in self.options:
            moved = self.redrawn(trial, [unknown])
        else:
            moved = self.scaled(trial, unknown)
        if self.edges and self.chance.random() < 0.4:
            moved = self.at_edge(moved, self.chance.choice(self.edges), unknown)
        return moved, unknown

    def scaled(self, trial: Trial, unknown: Unknown) -> Trial:
        """By a factor in its distance from 0, or from the top of its range."""
        factor, value = self.chance.choice(_FACTORS), trial.values[unknown]
        top = fmpq(1) if unknown.kind == "chance" else self.ranges[self.owners[unknown]][1]
        origin = top if top is not None and 2 * value > top else 0
        target = origin + (value - origin) * factor ** self.chance.choice((1, -1))
        width = abs(target - value) / 3
        target = simplest_between(target - width, target + width)
        if self.owners.get(unknown) in self.integers:
            target = fmpq(target.ceil() if target > value else target.floor())
        return trial.changed({unknown: target}) if self.allows(unknown, target) else trial

    def at_edge(self, trial: Trial, edge: Term, kept: Unknown | None = None) -> Trial:
        column = trial.column(edge)
        place = trial.place_of(column, self.chance.randrange(len(column.values)))
        op = edge.op if self.chance.random() < 0.8 else self.chance.choice(("<", ">"))
        unknowns = self.shuffled([u for u in self.unknowns_at(trial, edge, place) if u != kept])
        return (self.solved(trial, edge, op, place, unknowns[0]) if unknowns else None) or trial

    def plainer(self, trial: Trial) -> Iterator[Trial]:
        """Counterexamples with ever fewer outcomes and digits."""
        self.wildness, last = 0, None
        while last is not trial:
            last = trial
            for changes in self.simplifications(trial):
                if all(trial.values[unknown] == value for unknown, value in changes.items()):
                    continue
                moved = trial.changed(changes)
                found = self.repaired(moved, 3, next(iter(changes))) if moved.is_law() else None
                if found and _size(found) < _size(trial) and self.refutes(found):
                    yield (trial := found)

    def simplifications(self, trial: Trial) -> Iterator[dict[Unknown, fmpq]]:
        for unknowns in filter(None, self.layout.chances.values()):
            yield from ({unknown: fmpq(0)} for unknown in unknowns)
            rest = 1 - sum(trial.values[unknown] for unknown in unknowns)
            yield from ({unknown: trial.values[unknown] + rest} for unknown in unknowns)
            yield dict.fromkeys(unknowns, fmpq(1, len(unknowns) + 1))
        reals = {u: trial.values[u] for u, name in self.owners.items() if name not in self.integers}
        for scale in sorted({abs(value) for value in reals.values()} - {0, 1}):
            for kinds in (("value", "fixed"), ("value",)):
                changes = {u: value / scale for u, value in reals.items() if u.kind in kinds}
                yield from [changes] * (bool(changes) and all(self.allows(*pair) for pair in changes.items()))
        for unknown, value in trial.values.items():
            near = [simplest_between(value - abs(value) / k, value + abs(value) / k) for k in (2, 4, 16, 256)]
            tens = [fmpq(10) ** (sign * k) for k in range(1, 5) for sign in (1, -1)]
            for option in sorted({*_PLAIN, *near, *tens}, key=lambda x: (_digits(x), x)):
                if _digits(option) < _digits(value) and self.allows(unknown, option):
                    yield {unknown: option}


def _digits(value: fmpq) -> float:
    return math.log(int(abs(value.p) + value.q)) + 0.1 * (value < 0)


def _size(trial: Trial) -> tuple[int, float]:
    chances = [chance for source in trial.layout.chances for chance in trial.rows(source).chances]
    return len(chances), round(sum(map(_digits, [*chances, *trial.values.values()])), 6)
