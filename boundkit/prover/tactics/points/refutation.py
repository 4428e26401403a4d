"""Counterexamples: edges and simple values, z3's models, wide scans, descent, and then simplifying."""

import itertools
import math
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from flint import arb, fmpq

from boundkit.kernel import signs, smt
from boundkit.kernel.evaluation import holds
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.prover.tactics.draft import Clock, OutOfTime, negation
from boundkit.prover.tactics.points.sampling import Sample, Space, grid, simplest_between, value_at
from boundkit.prover.tactics.shapes import BIG, ROUNDING, is_transcendental

WORK, LONG_WORK = 20_000, 400_000
_MOST_SIMPLIFIED = 50  # variables; each trial evaluates all the assumptions
_HUGE = [fmpq(10) ** k for k in (*range(10, 100, 10), 150, 300)]
_LONG_SUMS = [2**k for k in (9, 12, 16, 24, 40, 64, 128)]


class Hunt:
    """Looks for a point, in scalar variables, where the assumptions hold and the claim is false."""

    def __init__(self, goal: Goal) -> None:
        self.goal, self.claim = goal, goal.claim
        self.names = sorted(goal.claim.free.union(*(fact.free for fact in goal.assumed)))
        self.space = Space(goal.context.facts, self.names, goal.context.integers)
        ends = (end for part in terms.subterms(self.claim) if part.op in BIG for end in part.args[2:])
        self.lengths = sorted(set(self.names) & frozenset[str]().union(*(end.free for end in ends)))

    def refutes(self, point: Sample, work: int = WORK) -> bool:
        Clock.check()
        truth = value_at(self.claim, point, work)
        retry = truth is None and self.claim.ops & ROUNDING
        return (self._fails_narrowly(point) if retry else truth is False) and self.space.contains(point)

    def quick(self) -> Sample | None:
        drawn = itertools.chain(self.space.points(40, 0), self.space.points(20, 1))
        blind = len(self.names) > 2 and is_transcendental(self.claim)
        return next(
            filter(self.refutes, itertools.chain(drawn, self._line(), () if blind else self.models(0))), None
        )

    def _line(self) -> Iterator[Sample]:
        """A coarse scan, where there is one variable and a value is cheap."""
        if len(self.names) == 1 and not self.claim.ops & BIG:
            (x,) = self.names
            values = grid(*self.space.range(x, {}), x in self.space.integers, fine=False)
            yield from ({x: value} for value in [*sorted(values, key=_complexity), *_HUGE])

    def thorough(self) -> Sample | None:
        close_call = next(filter(self._fails_narrowly, self.space.points(3, 0)), None)
        return close_call or next(filter(partial(self.refutes, work=LONG_WORK), self._suspects()), None)

    def _fails_narrowly(self, point: Sample) -> bool:
        """With all the digits that the kernel would use."""
        with suppress(Rejected):
            return not holds(self.claim, point, WORK)
        return False

    def _suspects(self) -> Iterator[Sample]:
        alone, starts = len(self.names) == 1, []
        if alone and self.lengths:  # a rounded constant fails far out, and a scan would be long in coming
            yield from ({self.names[0]: fmpq(2) ** k} for k in (12, 24, 64))
        for wildness, count in enumerate((20, 20) if alone else (150, 150, 150, 60, 30)):
            scored: list[tuple[float, int, Sample]] = []
            for point in self.space.points(count, wildness, seed=1):
                margin = self.margin(point)
                yield from [point] * (margin < 0)
                scored.append((margin, len(scored), point))
            starts += (
                [min(scored)[2], *(point for *_, point in scored[:2])] if scored and wildness < 3 else []
            )
        yield from self.models(1)
        for start in starts[: 1 if alone else None]:
            yield from self.descend(start)

    def models(self, effort: int) -> Iterator[Sample]:
        """z3's idea of a counterexample, which may be wrong when it cannot see inside an atom."""
        with suppress(Rejected, ValueError):
            algebra = self.goal.context.algebra
            parts = [algebra.formula(s) for s in (negation(self.claim), *self.goal.context.facts)]
            encoder = signs.Encoder(signs.all_of(*algebra.completed(parts)), algebra.is_integer_atom)
            names = {name: atom.name for atom, name in encoder.names.items() if atom.op == "variable"}
            asked = f"(get-value ({' '.join(names)}))"
            if not names:
                return
            for script in encoder.scripts(effort):
                for setting in ("false", "true"):
                    options = f"(set-option :pp.decimal {setting})(set-option :pp.decimal_precision 30)"
                    if smt.run(script, *signs.EFFORTS[effort]) == "sat":
                        reply = smt.run(options + script + asked, *signs.EFFORTS[effort])
                        yield from self._read_model(reply, names)

    def _read_model(self, reply: str, names: dict[str, str]) -> Iterator[Sample]:
        point = dict.fromkeys(self.names, fmpq(0))
        if "root-obj" not in reply:
            for name, text in re.findall(r"\((x\d+) ([^x]*)", reply):
                top, bottom = [*map(_decimal, re.findall(r"[\d.]+", text)), fmpq(1)][:2]
                point[names[name]] = top / bottom * (-1 if "-" in text else 1)
        yield {x: fmpq(value.floor()) if x in self.space.integers else value for x, value in point.items()}

    def margin(self, point: Sample) -> float:
        """How safely the claim holds, relative to the size of its sides; negative where it fails."""
        Clock.check()
        length = max((abs(point[x]) for x in self.lengths), default=0)
        if length > 300 and not (len(self.lengths) == 1 and length in _LONG_SUMS and len(self.names) < 3):
            return math.inf
        found, work = math.inf, LONG_WORK if length > 130 else WORK
        for part in terms.conjuncts(self.claim):
            left, right = (
                (value_at(s, point, work) for s in part.args)
                if part.op in terms.INEQUALITIES
                else (None, None)
            )
            if left is None or right is None or not (left < right or left > right):
                return -1 if self.refutes(point) else found
            size = max(float(abs(left - right) / (abs(arb(left)) + abs(arb(right)))), 1e-300)
            found = min(found, size if (left > right) == (">" in part.op) else -size)
        return found

    def descend(self, point: Sample) -> Iterator[Sample]:
        """Scan each variable over its whole range in turn, and close in on each dip of the margin."""
        alone = len(self.names) == 1
        for x in self.names * (1 if alone else 2):
            values = grid(*self.space.range(x, point), x in self.space.integers, fine=alone)
            margins = []
            for value in values:
                margins.append(self._try(point, x, value))
                yield from [point | {x: value}] * (margins[-1] < 0)
            dips = [
                i
                for i in range(1, len(values) - 1)
                if margins[i - 1] > margins[i] <= margins[i + 1] < math.inf
            ]
            bottoms = [
                self._close_in(point, x, values[i - 1], values[i + 1])
                for i in sorted(dips, key=margins.__getitem__)[:3]
            ]
            lowest, value = min([*zip(margins, values, strict=True), *bottoms], default=(math.inf, point[x]))
            point = point | {x: value} if lowest < math.inf else point
            yield from [point] * (lowest < 0)

    def _try(self, point: Sample, x: str, value: fmpq) -> float:
        return self.margin(moved) if self.space.contains(moved := point | {x: value}) else math.inf

    def _close_in(self, point: Sample, x: str, low: fmpq, high: fmpq) -> tuple[float, fmpq]:
        best = (math.inf, low)
        for _ in range(45 if len(self.names) == 1 else 16):
            thirds = [
                simplest_between(*(low + (high - low) * fmpq(k, 20) for k in pair))
                for pair in ((7, 9), (11, 13))
            ]
            thirds = [fmpq(value.floor()) for value in thirds] if x in self.space.integers else thirds
            scored = [(self._try(point, x, value), value) for value in thirds]
            best = min(best, *scored)
            if best[0] < 0 or thirds[0] == thirds[1]:
                break
            low, high = (low, thirds[1]) if scored[0][0] < scored[1][0] else (thirds[0], high)
        return best

    def simplified(self, point: Sample) -> Sample:
        """A counterexample with fewer digits, as far as time allows."""
        with suppress(OutOfTime), Clock.share(0.5):
            for x in self.names[:_MOST_SIMPLIFIED] * min(2, len(self.names)):
                simpler = (
                    point | {x: v} for v in self._simpler(x, point) if _complexity(v) < _complexity(point[x])
                )
                point = next((moved for moved in simpler if self.refutes(moved, LONG_WORK)), point)
                if x in self.space.integers:
                    point = self._smallest(x, point)
        return point

    def _simpler(self, x: str, point: Sample) -> Iterable[fmpq]:
        value = point[x]
        options = [fmpq(k) for k in (0, 1, -1, 2, -2, 3)]
        size = value.height_bits() * 3 // 10
        options += [
            fmpq(10) ** k * (1 if value > 0 else -1)
            for k in _spread(size)
            if size > 6 and not self.claim.ops & BIG
        ]
        if x not in self.space.integers:
            widths = (abs(value) / 2**k for k in (0, 1, 2, 3, 4, 6, 8, 11, 14, 18, 24, 32, 48))
            options += [simplest_between(value - width, value + width) for width in widths]
            options += [1 / option for option in options if option]
        return sorted(set(options), key=_complexity)

    def _smallest(self, x: str, point: Sample) -> Sample:
        """Bisect towards zero. A long sum is costly, the more so near the first failure: try powers of 10."""
        good, bad = point[x], fmpq(0)
        if self.claim.ops & BIG and good > 1000:
            rounded = (point | {x: fmpq(10**k)} for k in range(3, len(str(good))) if k < 10 or k % 5 == 0)
            point = next((moved for moved in rounded if self.refutes(moved, LONG_WORK)), point)
            if (good := point[x]) > 1000:
                return point
        for _ in range(200):
            lopsided = abs(good) > 16 * abs(bad) + 16
            geometric = (abs(good) * (abs(bad) + 1)).p.isqrt() * (1 if good > 0 else -1)
            middle = fmpq(geometric if lopsided else ((good + bad) / 2).floor())
            if not min(good, bad) < middle < max(good, bad):
                break
            good, bad = (middle, bad) if self.refutes(point | {x: middle}, LONG_WORK) else (good, middle)
        return point | {x: good}


def _spread(size: int) -> list[int]:
    return sorted({size * k // 12 for k in range(1, 14)})


def _decimal(text: str) -> fmpq:
    whole, _, decimals = text.partition(".")
    return fmpq(int(whole + decimals), 10 ** len(decimals))


def _complexity(value: fmpq) -> tuple[int, int, bool]:
    digits = len(str(abs(value.p)).rstrip("0")) + len(str(value.q).rstrip("0"))
    return digits, int(abs(value.p) + value.q), value < 0
