"""Claims about an integrand at one point. Most guesses at a bound are false, so these must fail fast."""

import itertools
from collections.abc import Iterator
from contextlib import suppress

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import generalisation, quantifiers, shapes
from boundkit.prover.tactics.calculus.closed_forms import is_plain, operations_in
from boundkit.prover.tactics.draft import Clock, Draft, Proof

MAX_PLACES = 4
# A fact about all reals, with values for its variables.
type Instance = tuple[Term, tuple[Term, ...]]


def instances(goal: Goal, places: list[Term]) -> Iterator[Instance]:
    """A fact with three variables is that of a chord, between two places and over a third."""
    for fact in (fact for fact in goal.context.facts if fact.op == "ForAllReal" and is_plain(fact)):
        if (count := len(quantifiers.prefix(fact)[0])) < 3:
            yield from ((fact, at) for at in itertools.permutations(places, count))
        elif count == 3:
            chords = (
                (a, b, x) for a, b, x in itertools.permutations(places, 3) if _is_between(goal, a, x, b)
            )
            yield from ((fact, (a, b, (b - x) / (b - a))) for a, b, x in chords)


def _is_between(goal: Goal, a: Term, x: Term, b: Term) -> bool:
    return goal.context.entails(terms.conjunction(*terms.within(x, a, b), Term("<", a, b)))


def statement(instance: Instance) -> Term:
    fact, values = instance
    for value in values:
        fact = terms.instance(fact, value)
    return fact


def needed(goal: Goal, claim: Term) -> list[Instance]:
    """Instances, at the arguments of the claim's calls, from which the claim follows. One is often enough."""
    calls = (part for part in terms.subterms(claim, under_binders=False) if part.op == "call")
    places = [*dict.fromkeys(call.args[-1] for call in calls)][:MAX_PLACES]
    near = Goal.start(claim, [], goal.context.integers).knowing(
        *(
            f
            for f in goal.context.facts
            if f.op not in terms.QUANTIFIERS and (f.op != "Eq" or f.args[0] is not f.args[1])
        )
    )

    def follows(chosen: list[Instance], effort: int = 0) -> bool:
        Clock.check()
        facts = (
            s.args[1] if s.op == "ITE" and near.context.entails(s.args[0]) else s
            for s in map(statement, chosen)
        )
        return near.context.given(*facts).entails(claim, effort)

    if follows([]):
        return []
    chosen = [*instances(goal, places)]
    require(bool(chosen) and follows(chosen), "the facts do not give it")
    for size in (len(chosen) // 2, len(chosen) // 4, 1):
        for part in [*itertools.batched(chosen, size or 1, strict=False)]:
            chosen = rest if follows(rest := [other for other in chosen if other not in part]) else chosen
    return chosen


def by_instances(draft: Draft) -> Proof:
    claim = draft.goal.claim
    for fact, values in needed(draft.goal, claim):
        for value in values:
            fact = draft.step("instance", fact=fact, at=value).latest
        if fact.op == "ITE" and draft.goal.context.entails(fact.args[0]):
            draft.step("branch", choice=fact, taken=True)
    return draft.arithmetic()


def show(draft: Draft) -> Proof:
    """An integral in this claim is only a number."""
    claim = draft.goal.claim
    if claim.op == "And":
        return draft.finish("split", draft.by(show))
    if "call" not in claim.ops and is_plain(claim):
        return draft.close()
    growths = [part for part in terms.subterms(claim, under_binders=False) if part.op == "exp"]
    with suppress(Rejected):
        case = draft.copy()
        if len(growths) == 2:
            case.classical("exp is increasing", x=growths[0].args[0], y=growths[1].args[0])
        return by_instances(case)
    require(shapes.is_transcendental(claim), "it is false, or needs more than algebra")
    atoms = [a for a in shapes.all_atoms(draft.goal.context, draft.gap) if a.op in ("Integral", "call")]
    return generalisation.generalise(draft.spend(*operations_in(claim)), atoms)
