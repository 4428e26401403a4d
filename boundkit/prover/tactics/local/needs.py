"""Which assumptions a proof needs, found by running its steps without them."""

from collections.abc import Iterator, Set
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


def _is_about_a_part(fact: Term, parts: Set[Term]) -> bool:
    """As a condition for having a value is. Those are mostly needed, which takes long to find out."""
    return all(
        core.op != "Eq" and not parts.isdisjoint(core.args) and ZERO in core.args for core in cores(fact)
    )


def fewer(problem: dict[str, Any], steps: Proof) -> Iterator[tuple[dict[str, Any], Proof]]:
    """The problem with fewer and fewer assumptions, each with its proof."""
    claim, *facts = statements_of(problem)
    parts, texts = set(terms.subterms(claim)), dict(zip(problem["assuming"], facts, strict=True))
    conditions = [text for text, fact in texts.items() if fact.op == "Or" or _is_about_a_part(fact, parts)]
    others = sorted(texts.keys() - conditions, key=lambda text: (-len(text), text))
    long = [text for text in others if not is_simple(texts[text]) or texts[text].op in terms.QUANTIFIERS]
    was_clear = _is_clear(certificate.first_goal(problem))
    for dropped in (long, *([text] for text in (*others, *conditions) if [text] != long)):
        if len(kept := [text for text in problem["assuming"] if text not in dropped]) < len(
            problem["assuming"]
        ):
            with suppress(*DEAD_ENDS):
                is_clear = _is_clear(goal := certificate.first_goal(shorter := problem | {"assuming": kept}))
                require(is_clear or not was_clear, "it gives another assumption its value")
                steps, was_clear = list(replayed(goal, steps)), is_clear
                yield (problem := shorter), steps
