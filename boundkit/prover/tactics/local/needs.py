"""Which assumptions a proof needs, found by running its steps without them."""

from collections.abc import Iterator
from typing import Any

from boundkit.kernel import certificate, rules
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, Proof
from boundkit.prover.tactics.local.closing import closed
from boundkit.prover.tactics.strategy import Search

_ONLY_ADD = ("instance", "branch", "supremum_bounds")


def replayed(goal: Goal, steps: Proof) -> Iterator[dict[str, Any]]:
    """The steps that still apply. Raises `Rejected` unless they are a proof that is quick to check."""
    pending = [goal]
    for step in steps:
        Clock.check()
        require(bool(pending), "nothing is left to prove")
        current = pending.pop()
        if step["rule"] == "arithmetic":
            require(current.context.entails(current.claim, 1), "it no longer follows")
        elif step["rule"] == "congruence":
            closed(Draft(current, Search(0)))
        try:
            pending += reversed(rules.apply(current, step))
            yield step
        except Rejected:
            require(step["rule"] in _ONLY_ADD, "it no longer applies")
            pending.append(current)
    require(not pending, "a goal is left")


def fewer(problem: dict[str, Any], steps: Proof) -> Iterator[tuple[dict[str, Any], Proof]]:
    """The problem with fewer and fewer assumptions, each with its proof. Long ones are dropped first."""
    for text in sorted(problem["assuming"], key=len, reverse=True):
        shorter = problem | {"assuming": [other for other in problem["assuming"] if other != text]}
        try:
            steps = list(replayed(certificate.first_goal(shorter), steps))
        except DEAD_ENDS:
            continue
        yield (problem := shorter), steps
