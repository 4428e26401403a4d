"""A point for a certificate: a counterexample, or an example of the assumptions."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache, cached_property
from typing import Any, NamedTuple

from boundkit.kernel import certificate, examples
from boundkit.kernel.faults import Rejected
from boundkit.kernel.finite_laws import Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, Term
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, OutOfTime
from boundkit.prover.tactics.points import proofs
from boundkit.prover.tactics.points.completion import points
from boundkit.prover.tactics.strategy import Search
lazy from boundkit.prover.tactics.probability.examples import counterexamples

type Found = dict[str, Any]
type Candidate = tuple[dict[str, str], list[Found]]
DIMENSIONS = (1, 2, 3)
_NOT_SCALAR = terms.OVER_REALS | terms.EXTREMES | {"call"}


def _in_dimension(dimension: int) -> Found:
    return {"dimension": dimension} if dimension > 1 else {}


class Reach(IntEnum):
    GLANCE = 0  # cheap enough to come before any proof
    QUICK = 1
    THOROUGH = 2


class _Stage(NamedTuple):
    """One round of the descent, or else a hunt by drawn points and z3's models."""

    reach: Reach
    dimension: int
    round: counterexamples.Round | None = None
    is_wide: bool = False


class PointSearch:
    def __init__(self, problem: Found, search: Callable[[int], Search], is_example: bool) -> None:
        self.problem, self.search, self.is_example = problem, search, is_example
        self.events = frozenset(problem.get("events", ()))
        self.is_random = bool(self.events or problem.get("random"))
        self.dimensions = DIMENSIONS if problem.get("vectors") else (1,)
        self.is_unfolded = certificate.unfolding(problem).is_needed
        self.goal, self.hunt = cache(self._goal), cache(self._hunt)
        self.unsettled: list[tuple[int, Candidate]] = []  # time ran out in their proofs
        self.finished: set[_Stage] = set()

    def _goal(self, dimension: int) -> Goal:
        goal = certificate.first_goal(self.problem, dimension=dimension)
        return Goal.start(FALSE, goal.assumed, goal.context.integers) if self.is_example else goal

    def _hunt(self, dimension: int) -> counterexamples.Hunt:
        goal, names = self.goal(dimension), certificate.unfolding(self.problem, dimension).names
        return counterexamples.Hunt(goal, self.events | names.random, self.events)

    @cached_property
    def ops(self) -> frozenset[str]:
        return terms.conjunction(self.goal(1).claim, *self.goal(1).assumed).ops

    @property
    def has_glance(self) -> bool:
        """A hunt in a claim about numbers alone, or about chance alone, is quick or sure enough as it is."""
        return self.is_unfolded or not (self.is_random or self.ops.isdisjoint(_NOT_SCALAR))

    def stages(self) -> list[_Stage]:
        descents, has_entries = list(self.descents()), "entry" in self.ops
        drawn = [_Stage(Reach.THOROUGH, 1, is_wide=is_wide) for is_wide in (False, True)]
        if not (self.is_random or self.has_glance):
            later = (stage._replace(reach=Reach.THOROUGH) for stage in descents if has_entries)
            return [_Stage(Reach.GLANCE, 1), drawn[1], *later]
        # z3 knows no laws, and overruns its limits on the many variables of vectors in families.
        if self.is_random or (self.is_unfolded and (has_entries or "call" in self.ops)):
            return descents
        soon = sum(stage.reach < Reach.THOROUGH for stage in descents) + 1
        return [*descents[:soon], *drawn, *descents[soon:]]

    def descents(self) -> Iterator[_Stage]:
        """A higher dimension is some rounds behind."""
        table = counterexamples.FOR_EXAMPLES if self.is_example else counterexamples.ROUNDS
        ladder = [(reach, own) for reach in Reach for own in table[reach]]
        ladder = ladder[not (self.is_example or self.has_glance) :]
        lags = (0, 0, 0) if self.is_example else (0, 1, 2) if "entry" in self.ops else (0, 0, 1)
        lags = (0, 2 - self.is_example, 5) if "call" in self.ops else lags
        for place, (reach, _) in enumerate(ladder):
            for dimension, lag in zip(self.dimensions, lags, strict=False):
                yield from [_Stage(reach, dimension, ladder[place - lag][1])] * (place >= lag)

    def find(self, reach: Reach) -> Found:
        """The dimensions take turns with the time. A stage that runs out is tried again at the next call."""
        for dimension, candidate in self.unsettled[:1]:
            with suppress(OutOfTime, Rejected), Clock.share(0.6):
                return self.checked(dimension, candidate)
        stages = [stage for stage in self.stages() if stage.reach <= reach and stage not in self.finished]
        for place, stage in enumerate(stages):
            rivals = {(later.dimension, later.round is None) for later in stages[place:]}
            with suppress(OutOfTime), Clock.share(min(1, 1.2 / len(rivals))):
                with suppress(*DEAD_ENDS):
                    return self.first_checked(stage)
                self.finished.add(stage)
        raise Rejected("no point was found") if self.finished.issuperset(stages) else OutOfTime

    def by_z3(self) -> Found | None:
        """No point, but the dimension in which z3 knows of one, which may be irrational."""
        for dimension in self.dimensions:
            with suppress(Rejected):
                if examples.is_satisfiable(self.goal(dimension)):
                    return {"point": None, "point_steps": []} | _in_dimension(dimension)
        return None

    def first_checked(self, stage: _Stage) -> Found:
        if stage.round:
            candidates = self.hunt(stage.dimension).run(stage.round)
        else:
            drawn = points(self.goal(stage.dimension), stage.is_wide)
            candidates = ((point, []) for point in drawn)
        for candidate in candidates:
            self.unsettled.append((stage.dimension, candidate))
            with suppress(Rejected):
                return self.checked(stage.dimension, candidate)
        raise Rejected("no point was found")

    def checked(self, dimension: int, candidate: Candidate) -> Found:
        """Where the assumptions hold and the claim fails, with steps if evaluation cannot tell."""
        goal, (point, tables) = self.goal(dimension), candidate
        wanted = terms.conjunction(*goal.assumed, *[Term("Not", goal.claim)] * (goal.claim is not FALSE))
        found = {"point": point} | ({"law": tables} if tables else {}) | _in_dimension(dimension)
        try:
            law = Law.read(tables, goal.context.integers, self.events)
            with suppress(Rejected):
                certificate.check_point(goal, wanted, point, [], law=law)
                return found | {"point_steps": []}
            left = law.goal(*examples.closed_at(goal, wanted, point, drawn=law.names))
            return found | {"point_steps": proofs.solve(Draft(left, self.search(5)))}
        except Rejected:
            self.unsettled = [pair for pair in self.unsettled if pair != (dimension, candidate)]
            raise
