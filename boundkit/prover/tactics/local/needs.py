"""Which assumptions a proof needs, found by running its steps without them."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from boundkit.kernel import certificate, examples, rules
from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, Proof
from boundkit.prover.tactics.local.closing import closed
from boundkit.prover.tactics.local.names import cores
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.written_point import statements_of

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


def _is_clear(goal: Goal) -> bool:
    with suppress(Rejected):
        examples.require_unguarded(goal)
        return True
    return False


def _is_condition(fact: Term, claim: Term) -> bool:
    """Whether it only limits a letter or a part of the claim, as a condition for having a value does."""
    if fact.op == "Or" or (is_simple(fact) and fact.op in terms.RELATIONS - {"Eq"}):
        return fact.free <= claim.free
    parts = set(terms.subterms(claim))
    return all(
        core.op != "Eq" and ZERO in core.args and parts.intersection(core.args) for core in cores(fact)
    )


def fewer(
    problem: dict[str, Any], steps: Proof, with_conditions: bool
) -> Iterator[tuple[dict[str, Any], Proof]]:
    """The problem with fewer and fewer assumptions, each with its proof.

    Conditions are mostly needed, and that takes longest to find out.
    """
    claim, *facts = statements_of(problem)
    texts = problem["assuming"]
    conditions = [text for text, fact in zip(texts, facts, strict=True) if _is_condition(fact, claim)]
    others = sorted((text for text in texts if text not in conditions), key=len, reverse=True)
    was_clear = _is_clear(certificate.first_goal(problem))
    for dropped in dict.fromkeys([tuple(others), *zip(others + conditions * with_conditions, strict=True)]):
        if (kept := [text for text in problem["assuming"] if text not in dropped]) != list(
            problem["assuming"]
        ):
            with suppress(*DEAD_ENDS):
                is_clear = _is_clear(goal := certificate.first_goal(shorter := problem | {"assuming": kept}))
                require(is_clear or not was_clear, "it gives another assumption its value")
                steps, was_clear = list(replayed(goal, steps)), is_clear
                yield (problem := shorter), steps
