"""Whether a goal seems false, by a model or two of its assumptions."""

from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language.terms import REAL_EXTREMES, Term, subterms
from boundkit.prover.tactics.draft import DEAD_ENDS
from boundkit.prover.tactics.local.models import GENERAL, Model
from boundkit.prover.tactics.local.names import Names, cores

_WORK, _WORK_TO_BREAK = 2400, 200


class Impression(Enum):
    TRUE = auto()
    FALSE = auto()
    ROUGHLY_FALSE = auto()  # unless it turns on a special instance, an integral's value or a law
    UNDEFINED = auto()
    NONE = auto()  # no model was found
    # These two are of a single style, in which no model was found.
    TOO_LARGE = auto()  # nor would one be in another
    LOOSE = auto()  # but the claim turns on a value that no assumption needs


def _truth(model: Model) -> bool | None:
    model.forget()
    try:
        return model.value(model.names.goal.claim, {})
    except ValueError, ZeroDivisionError:
        return None


def impression(
    goal: Goal, random: frozenset[str], events: frozenset[str], models: int = 1, patience: int = 1
) -> Impression:
    """From so many models, with more work for more patience. A style or two may give none."""
    if is_calculus(goal.claim):
        return Impression.NONE
    found: list[Impression] = []
    for seed in range(models + 2 * (models > 1)):
        found.append(seems := _from_one(goal, random, events, seed, patience))
        if seems in (Impression.FALSE, Impression.ROUGHLY_FALSE, Impression.UNDEFINED):
            return seems
        enough = patience if is_equation(goal) else models  # an equation would hardly hold by chance
        if seems is Impression.TOO_LARGE or found.count(Impression.TRUE) >= enough:
            break
    if Impression.TRUE in found:
        return Impression.TRUE
    return Impression.ROUGHLY_FALSE if found.count(Impression.LOOSE) > 1 else Impression.NONE


def is_calculus(claim: Term) -> bool:
    """Whether it equates an integral or an extreme of a formula, which a few probes never hit."""
    found = (x for x in subterms(claim) if x.op == "Integral" or x.op in REAL_EXTREMES)
    return claim.op == "Eq" and any(x.ops.isdisjoint(("call", "entry")) for x in found)


def is_equation(goal: Goal) -> bool:
    return all(core.op == "Eq" for core in cores(goal.claim))


@lru_cache(maxsize=1024)
def _from_one(
    goal: Goal, random: frozenset[str], events: frozenset[str], seed: int, patience: int
) -> Impression:
    names, found = Names(goal, random, events), Impression.NONE
    model = Model(names, GENERAL[seed % len(GENERAL)], seed, patience * _WORK)
    with suppress(*DEAD_ENDS):
        _truth(model)  # the assumptions are probed where the claim looks
        if not model.approach(names.facts):
            require(model.can_turn(goal.claim), "it may follow from what was not met")
            return Impression.LOOSE
        truth = _truth(model)
        if truth is None and (truth := _truth(model.satisfy(goal.assumed))) is None:
            return Impression.NONE if model.is_rough else Impression.UNDEFINED
        if truth:
            found, model.work = (
                Impression.TRUE,
                patience * (min(2 * (patience * _WORK - model.work), _WORK // 2) + _WORK_TO_BREAK),
            )
            require(not is_equation(goal), "no change would break it")
        model.satisfy([*names.facts, Term("Not", goal.claim)])
        return Impression.ROUGHLY_FALSE if model.is_rough else Impression.FALSE
    return Impression.TOO_LARGE if found is Impression.NONE and model.work <= 0 else found
