"""Whether a goal seems false, by a model or two of its assumptions."""

from contextlib import suppress
from enum import Enum, auto

from boundkit.kernel.faults import require
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics.draft import DEAD_ENDS
from boundkit.prover.tactics.local.models import GENERAL, Model
from boundkit.prover.tactics.local.names import Names, cores

_WORK, _WORK_TO_BREAK = 2000, 400


class Impression(Enum):
    TRUE = auto()
    FALSE = auto()
    ROUGHLY_FALSE = auto()  # unless it turns on a special instance, an integral's value or a law
    UNDEFINED = auto()
    NONE = auto()  # no model was found


def _truth(model: Model) -> bool | None:
    model.forget()
    try:
        return model.value(model.names.goal.claim, {})
    except ValueError, ZeroDivisionError:
        return None


def impression(names: Names, styles: int) -> Impression:
    found, claim = Impression.NONE, names.goal.claim
    for seed, style in enumerate(GENERAL[:styles]):
        with suppress(*DEAD_ENDS):
            model = Model(names, style, seed, _WORK).satisfy(names.facts)
            truth = _truth(model)
            if truth is None and (truth := _truth(model.satisfy(names.goal.assumed))) is None:
                require(not model.is_rough, "it may be the model's fault")
                return Impression.UNDEFINED
            if truth:
                found, model.work = Impression.TRUE, min(model.work, _WORK_TO_BREAK)
                if all(core.op == "Eq" for core in cores(claim)):
                    break  # it would hardly hold by chance
            model.satisfy([*names.facts, Term("Not", claim)])
            return Impression.ROUGHLY_FALSE if model.is_rough else Impression.FALSE
    return found
