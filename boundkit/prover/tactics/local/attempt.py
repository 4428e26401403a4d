"""One question of a paper's: a trial in floating point, and then a short search for a proof or a point."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from typing import Any

from boundkit.kernel import certificate, examples
from boundkit.kernel.faults import Rejected, Unmet
from boundkit.kernel.goals import Goal
from boundkit.kernel.language.probability import LAWS
from boundkit.kernel.language.terms import FALSE, Term, subterms
from boundkit.kernel.language.vectors import gradient_name
from boundkit.prover.effort import Effort
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, OutOfTime, Proof
from boundkit.prover.tactics.local import needs
from boundkit.prover.tactics.local.descent import DEPTH, Descent
from boundkit.prover.tactics.local.matching import instantiate
from boundkit.prover.tactics.local.models import FAR_OUT, GENERAL, PLAIN, Model, Style
from boundkit.prover.tactics.local.names import Names
from boundkit.prover.tactics.local.trials import Impression, impression, is_calculus, is_equation
from boundkit.prover.tactics.local.written_models import written
from boundkit.prover.tactics.points.finder import PointSearch, Reach
from boundkit.prover.tactics.probability.strategy import RandomSearch
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.undecided import Undecided
from boundkit.status import Cause

type Found = dict[str, Any]
# Of CPU time: for the descent alone, for all searches together where no model shows the claim to be true, and
# for the hunt that follows the models.
GLANCE_SECONDS, DOUBTFUL_SECONDS, HUNT_SECONDS = 0.15, 0.4, 0.1
_SHARE = 0.8  # of the time that is left, for a long look
_WORK = 4000
_SHORT = 40  # parts of a claim


class Points(PointSearch):
    def constructed(self, styles: list[tuple[Style, int]]) -> Found:
        """From the first model that can be made exact. Each style has a dimension."""
        names = cache(self.names)
        for seed, (style, most) in enumerate(styles):
            own = names(dimension := min(most, self.dimensions[-1]))
            denial = [] if self.is_example else [Term("Not", own.goal.claim)]
            with suppress(*DEAD_ENDS):
                model = Model(own, style, seed, _WORK).satisfy([*own.goal.assumed, *denial])
                for as_formulas in (False, True)[: 1 + ("entry" in self.ops)]:
                    with suppress(OutOfTime, *DEAD_ENDS), Clock.share(0.7):
                        return self.checked(dimension, written(model, as_formulas))
        raise Rejected("no model could be made exact")

    def names(self, dimension: int) -> Names:
        random = certificate.unfolding(self.problem, dimension).names.random if self.is_random else set()
        return Names(self.goal(dimension), self.events | random, self.events)


def solve(problem: Found, effort: Effort) -> Found:
    """A certificate's keys. That of a proof states only the assumptions that it needs."""
    if effort is Effort.COUNTEREXAMPLE:
        found = _counterexample(_points(problem, is_example=False))
        return problem | {"verdict": "refuted", "steps": []} | found
    before, goal = Clock.left(), certificate.first_goal(problem)
    descent, thorough = _searches(problem, 5)
    stages = [(problem, steps := _proof(goal, descent, effort, thorough))]
    spent = before - Clock.left()
    with suppress(OutOfTime), Clock.share(0.5), Clock.at_most(GLANCE_SECONDS + spent / 2):
        stages.extend(needs.fewer(problem, steps, with_conditions=spent < GLANCE_SECONDS / 2))
    problem, steps = stages[-1]
    return problem | {"verdict": "proved", "steps": steps} | _example(_points(problem, is_example=True))


def example(problem: Found, dimension: int) -> Found:
    """A point in this dimension that meets the assumptions. Raises `Rejected` if none is found."""
    points = _points(problem, is_example=True)
    points.dimensions = (dimension,)
    with suppress(Rejected):
        return points.constructed([(style, dimension) for style in PLAIN + GENERAL])
    return points.find(Reach.QUICK)


def _searches(problem: Found, depth: int) -> tuple[Descent, Search]:
    """The quick one and the thorough one."""
    events = frozenset(problem.get("events", ()))
    random = events.union(problem.get("random", ()))
    return Descent(DEPTH, random=random, events=events), (RandomSearch if random else Search)(depth)


def _points(problem: Found, is_example: bool) -> Points:
    def at_point(depth: int) -> Descent:
        descent, thorough = _searches(problem, depth)
        return replace(descent, thorough=thorough)

    return Points(problem, at_point, is_example)


def _first[T](attempts: Sequence[tuple[Callable[[], T], float]]) -> T | None:
    for attempt, seconds in attempts:
        with suppress(OutOfTime, *DEAD_ENDS), Clock.at_most(seconds):
            return attempt()
    return None


def _proof(goal: Goal, descent: Descent, effort: Effort, thorough: Search) -> Proof:
    seems = impression(goal, descent.random, descent.events, 2)
    if seems is Impression.NONE:  # most of these are false too, and a larger model costs less than a descent
        seems = impression(goal, descent.random, descent.events, 2, patience=4)
    if seems is Impression.FALSE or (seems is Impression.ROUGHLY_FALSE and effort is Effort.GLANCE):
        raise Undecided.seems_false()
    if seems is not Impression.TRUE and goal.context.entails(FALSE):
        raise Undecided(Cause.CONTRADICTORY, "the assumptions are contradictory: no point satisfies them")
    # An equation that holds in a model is worth more time.
    seconds = GLANCE_SECONDS * (1 / 3 if seems is not Impression.TRUE else 3 if is_equation(goal) else 1)
    if steps := _first([(partial(descent, goal), seconds if effort is Effort.GLANCE else 3 * seconds)]):
        return steps
    with suppress(OutOfTime), Clock.at_most(seconds / 3):
        _require_maybe_defined(goal, descent, is_final=effort is Effort.GLANCE)
    if effort is Effort.PROOF:
        with suppress(OutOfTime), Clock.at_most(2 * GLANCE_SECONDS):
            seems = impression(goal, descent.random, descent.events, 6, patience=3)
        if seems is Impression.FALSE:
            raise Undecided.seems_false()
        is_special = seems is not Impression.TRUE and _is_beyond_models(goal)
        is_special |= seems is Impression.TRUE and "VectorMeanGiven" in goal.claim.ops  # no descent opens it
        seconds = Clock.left() * _SHARE if seems is Impression.TRUE or is_special else DOUBTFUL_SECONDS
        # With no model to cut it short, a descent would use up the time.
        deep = thorough if is_special else replace(descent, thorough=thorough, failed={})
        if steps := _first([(partial(deep, goal), seconds)]):
            return steps
        with suppress(OutOfTime), Clock.at_most(GLANCE_SECONDS / 3):
            _require_maybe_defined(goal, descent, is_final=True)
    raise Undecided(Cause.NOT_FOUND, "no proof was found")


def _is_beyond_models(goal: Goal) -> bool:
    """Whether it is short, and about convexity, a named law or an infinite range."""
    whole = Term("And", goal.claim, *goal.assumed)
    has_gradients = any(name.startswith(gradient_name("")) for name in whole.free)
    has_limits = not goal.claim.ops.isdisjoint({"oo", "Limit"}) or is_calculus(goal.claim)
    is_special = has_gradients or has_limits or not whole.ops.isdisjoint(LAWS.keys() - {"Rademacher"})
    return is_special and len(list(subterms(goal.claim))) <= _SHORT


def _require_maybe_defined(goal: Goal, descent: Descent, is_final: bool = False) -> None:
    """Unless this is the last word, a condition that is not shown must also seem false."""
    try:
        instantiate(Draft(goal, descent)).defined()
    except Rejected as error:
        if not is_final and isinstance(error, Unmet) and error.condition.free <= goal.names:
            needed = replace(goal, claim=error.condition)
            is_final = impression(needed, descent.random, descent.events, 2) is Impression.FALSE
        if is_final:
            raise Undecided(Cause.MAYBE_UNDEFINED, f"the claim may be undefined: {error}") from None


def _example(points: Points) -> Found:
    try:
        examples.require_unguarded(certificate.first_goal(points.problem))
    except Rejected as error:
        raise Undecided(Cause.MAYBE_UNDEFINED, error) from None
    seconds = Clock.left()
    attempts: list[Callable[[], Found | None]] = [
        partial(points.constructed, [(style, 1) for style in PLAIN + GENERAL]),
        points.by_z3,
        partial(points.find, Reach.QUICK),
    ]
    for attempt in attempts:
        if found := _first([(attempt, seconds / 2)]):
            return found
    raise Undecided(
        Cause.MAYBE_CONTRADICTORY,
        "no point that satisfies the assumptions was found, so they may be contradictory",
    )


def _counterexample(points: Points) -> Found:
    styles = [
        *((style, 1) for style in PLAIN[2:]),
        *((style, dimension) for dimension in (1, 2) for style in GENERAL[2::-1]),
    ]
    styles += [(FAR_OUT, 1)] * 6 * ("Poisson" in points.ops)
    attempts = [
        (partial(points.constructed, styles), Clock.left() * 0.9),
        (partial(points.find, Reach.QUICK), HUNT_SECONDS),
    ]
    if found := _first(attempts):
        return found
    raise Undecided(Cause.NOT_FOUND, "no counterexample was found")
