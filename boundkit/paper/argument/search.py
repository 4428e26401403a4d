"""Prove a step from as few of its premises as will do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.question import Question
from boundkit.paper.argument import rewriting
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.places import Scope
from boundkit.paper.argument.rules import Knowledge
from boundkit.paper.argument.selection import Offer, limiting, touching
from boundkit.paper.asking import Asker
from boundkit.paper.document.formulas import Formula, Premise
from boundkit.prover.effort import Effort
from boundkit.prover.verdict import Verdict
from boundkit.status import Status


@dataclass(frozen=True)
class Argument:
    """Unless the verdict is proved, it is that of the step under its hypotheses alone."""

    question: Question
    verdict: Verdict
    uses: tuple[Premise, ...] = ()
    instances: tuple[Term, ...] = ()  # the phrases of `uses`, as they were used
    presupposed: tuple[Term, ...] = ()  # in the kernel's terms; they are among the question's facts


class Attempt(NamedTuple):
    goal: Goal
    offers: tuple[Offer, ...]


def argue(
    formula: Formula,
    premises: Sequence[Premise],
    asker: Asker,
    timeout: float,
    *,
    claim: Term | None = None,
    extra: Sequence[Term] = (),
    where_defined: bool = False,
    effort: Effort = Effort.PROOF,
) -> Argument:
    """Raises InputError if the claim cannot be read."""
    claim = claim or formula.phrase
    if claim is None:
        raise InputError(formula.note)
    known = Knowledge([premise for premise in premises if premise.certain], premises)
    first = None
    for goal, offers in _attempts(Goal(claim, Scope(formula.context)), known):
        try:
            question = question_of(goal.phrase, [*(x.phrase for x in offers), *extra], formula.context)
        except InputError:
            if first is None:
                raise
            continue
        verdict = asker.ask(question, timeout, Effort.GLANCE)
        used = (*goal.rewrites, *(offer.instance for offer in offers))
        found = Argument(
            question, verdict, tuple(x.rule.premise for x in used), tuple(x.phrase for x in used)
        )
        if verdict.status is Status.PROVED:
            return found
        first = first or replace(found, uses=())
    assert first
    return first


def _attempts(goal: Goal, known: Knowledge) -> Iterator[Attempt]:
    equations = rewriting.equations_of(known.rules)
    goal = rewriting.with_dependence_shown(goal, equations, known) or goal
    for form in (goal, *rewriting.nearer(goal, equations, known)[:1]):
        limits = limiting(known.rules, [form.phrase], form.scope, known)
        yield Attempt(form, tuple(limits))
        yield Attempt(form, (*limits, *touching(known.rules, form.claim, form.scope, known)[:3]))
