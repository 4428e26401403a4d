"""From a problem to a certificate: look for a counterexample and for a proof, cheap attempts first."""

import importlib
import pkgutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any

from boundkit.kernel import certificate, examples
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, Term
from boundkit.prover import tactics
from boundkit.prover.effort import Effort
from boundkit.prover.tactics import families, relevance
from boundkit.prover.tactics.draft import Clock, Draft, OutOfTime
from boundkit.prover.tactics.guided import Guide
from boundkit.prover.tactics.points import undefined
from boundkit.prover.tactics.points.finder import PointSearch, Reach
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.tactics.sums import series
from boundkit.prover.undecided import Undecided
from boundkit.status import Cause
lazy from boundkit.prover.tactics.local import attempt as local
lazy from boundkit.prover.tactics.probability.strategy import RandomSearch
lazy from boundkit.prover.tactics.probability.tails import concentration

# The rest of the time limit is kept for the kernel's own check.
SEARCH_SHARE = 0.92
Found = dict[str, Any]


@cache
def load(effort: str) -> None:
    """A claim of its own loads only its theories. Many quick ones have no time to."""
    if effort != Effort.FULL:
        for module in pkgutil.walk_packages(tactics.__path__, f"{tactics.__name__}."):
            importlib.import_module(module.name)


def find_certificate(
    problem: Found,
    seconds: float,
    lemmas: Sequence[Found] = (),
    steps: Sequence[Found] = (),
    induction: str | None = None,
    effort: str = Effort.FULL,
) -> Found:
    """A certificate that has yet to be checked. Raises `Undecided` when none is found."""
    # What version 1 can say is said in it, so that earlier releases can check it too.
    stated = {key: value for key, value in problem.items() if value or key not in certificate.KEYS[2]}
    head = {"format": certificate.FORMAT, "version": 1 if certificate.KEYS[2].isdisjoint(stated) else 2}
    Clock.deadline = time.process_time() + seconds * SEARCH_SHARE

    def decide(part: Found) -> Found:
        return part | _Attempt(part, lemmas, steps, induction).run(seconds)

    try:
        if lemmas or steps:
            return head | decide(stated)
        if effort == Effort.FULL or induction:
            return head | relevance.solve(stated, decide)
        return head | relevance.solve(
            stated, partial(local.solve, effort=Effort(effort)), drops_needless=True
        )
    except OutOfTime:
        raise Undecided.out_of_time(seconds) from None


class _Hopeless(Undecided):
    """There can be no proof, though there may be a counterexample."""


class _Attempt:
    def __init__(
        self, problem: Found, lemmas: Sequence[Found], steps: Sequence[Found], induction: str | None
    ) -> None:
        self.goal = certificate.first_goal(problem)
        self.problem = problem
        self.guide, self.induction = Guide(problem, steps, lemmas), induction
        self.random = bool(problem.get("events") or problem.get("random"))
        kind = RandomSearch if self.random else Search
        self.search = partial(kind, lemmas=self.guide.lemmas, induction=induction, proved={})
        self.counterexamples = PointSearch(problem, self.search, is_example=False)
        self.examples = PointSearch(problem, self.search, is_example=True)
        self.example: Found | None = None
        self.obstacle: Undecided | None = None  # why no proof can be had

    def run(self, seconds: float) -> Found:
        # Each phase may use a share of the time that is left. What one proves on the way, the next reuses.
        phases: list[tuple[Callable[[], Found], float]] = [
            (quick := partial(self.refute, Reach.QUICK), 0.3),
            (first := partial(self.prove, 5), 0.7 if self.random else 0.22),  # their hunt misses little
            (hunt := partial(self.refute, Reach.THOROUGH), 0.4),
            (partial(self.prove, 6, takes_turns=True), 0.65),
            (partial(self.prove, 9), 1),
            (hunt, 1),
        ]
        if self.guide.steps:
            phases = [(self.follow, 0.9), (quick, 0.5), (hunt, 1)]
        elif self.guide.last:
            phases.insert(1, (self.follow, 0.6))
        elif self.random and concentration.may_apply(self.goal):
            phases.insert(1, (self.bound_tail, 0.75))
        elif self.counterexamples.has_glance:  # most are proved in less time than a hunt takes
            glance = partial(self.refute, Reach.GLANCE)
            phases[:2] = [(glance, 0.1), (first, 0.2), (quick, 0.2), (first, 0.55)]
        elif not self.goal.claim.ops.isdisjoint({"Integral", "Limit"}):  # their values are dear
            phases[:2] = [(first, 0.25), phases[0]]
        finished: list[Callable[[], Found]] = []
        for phase, share in (pair for pair in phases if pair[0] not in finished):
            try:
                with Clock.share(share):
                    return phase()
            except OutOfTime:
                continue
            except _Hopeless as error:
                self.obstacle = error
                finished += [later for later, _ in phases if later is not hunt]
            except Undecided as error:  # a step failed
                self.obstacle = error if self.guide.steps else None
            except Rejected:
                finished.append(phase)
        if self.obstacle:
            raise self.obstacle
        doubt = "; a series in it may not converge" if series.infinite_sums(self.goal.claim) else ""
        if time.process_time() > Clock.deadline:
            raise Undecided.out_of_time(seconds, doubt)
        raise Undecided(Cause.NOT_FOUND, f"no proof or counterexample was found{doubt}")

    def refute(self, reach: Reach) -> Found:
        return {"verdict": "refuted"} | self.counterexamples.find(reach) | {"steps": []}

    def prove(self, depth: int, takes_turns: bool = False) -> Found:
        example = self.require_example(depth)
        # The search shows by itself that these exist, and often by way of the claim.
        is_late = not self.goal.claim.ops.isdisjoint(terms.EXTREMES | terms.OF_FUNCTIONS)
        if not is_late:
            self.require_defined(depth)
        try:
            steps = self.search(depth, takes_turns=takes_turns)(self.goal)
        except Rejected:
            if is_late:
                self.require_defined(depth)
            raise
        return {"verdict": "proved"} | example | {"steps": steps}

    def follow(self) -> Found:
        """The steps may be what shows that the claim is defined."""
        example = self.require_example(5)
        steps = self.guide.prove(self.goal, self.search, self.induction)
        return {"verdict": "proved"} | example | {"steps": steps}

    def bound_tail(self) -> Found:
        example = self.require_example(5)
        draft = Draft(self.goal, self.search(5))
        return {"verdict": "proved"} | example | {"steps": draft.first([concentration.tail_bounds])}

    def require_example(self, depth: int) -> Found:
        try:
            examples.require_unguarded(self.goal)
        except Rejected as error:
            raise _Hopeless(Cause.MAYBE_UNDEFINED, error) from None
        self.example = self.example or self.find_example(depth)
        self.obstacle = None
        return self.example

    def find_example(self, depth: int) -> Found:
        absurd = Goal.start(FALSE, self.goal.assumed, self.goal.context.integers)
        with suppress(Rejected):
            return self.examples.find(Reach.QUICK)
        if found := self.examples.by_z3():
            return found
        self.obstacle = Undecided(
            Cause.MAYBE_CONTRADICTORY,
            "no point that satisfies the assumptions was found, so they may be contradictory",
        )
        if self.contradictory(absurd, depth):
            raise _Hopeless(Cause.CONTRADICTORY, "the assumptions are contradictory: no point satisfies them")
        return self.examples.find(Reach.THOROUGH)

    def contradictory(self, absurd: Goal, depth: int) -> bool:
        """Whether one assumption can be disproved from the others."""
        others = (
            Goal.start(
                Term("Not", fact), [f for f in absurd.assumed if f is not fact], absurd.context.integers
            )
            for fact in absurd.assumed[::-1][:4]
        )
        for goal in (absurd, *others):
            with suppress(Rejected):
                return bool(self.search(min(depth, 3))(goal))
        return False

    def require_defined(self, depth: int) -> None:
        draft = Draft(self.goal, self.search(depth))
        families.instances(draft)
        if series.infinite_sums(self.goal.claim):  # the search itself shows that they converge
            return
        try:
            draft.defined()
        except Rejected as error:
            # A proof spells vectors and sets in words of its own.
            why = "" if self.problem.get("vectors") or self.problem.get("sets") else f": {error}"
            self.obstacle = Undecided(Cause.MAYBE_UNDEFINED, f"the claim may be undefined{why}")
            concrete = self.counterexamples.goal(1)
            if not self.random and (found := undefined.described(concrete, self.examples, error)):
                raise _Hopeless(Cause.UNDEFINED, found) from None
            raise
