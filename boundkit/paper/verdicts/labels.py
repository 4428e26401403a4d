"""The labels of all a paper's formulas, since whether one is proved depends on those that it uses."""

from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import replace

from boundkit.paper.document.formulas import ASSERTED, GIVEN, Formula
from boundkit.paper.document.reading import Document
from boundkit.paper.verdicts.judgement import Judgement, Label

# It judges formulas, each without the earlier ones that come with it.
type Run = Callable[[Sequence[tuple[Formula, Set[Formula]]]], Iterable[Judgement]]
type Judgements = dict[Formula, Judgement]


def label_all(document: Document, run: Run, only: Callable[[Formula], bool] = lambda _: True) -> Judgements:
    """For each asserted formula that is worth reporting, in the paper's order.

    A formula that `only` leaves out is not judged, so what uses it follows at best.
    """
    barred: dict[Formula, set[Formula]] = {}
    found: Judgements = {}
    waiting = [formula for formula in document.formulas if formula.role in ASSERTED and only(formula)]
    while waiting:
        found |= zip(waiting, run([(x, barred.get(x, set())) for x in waiting]), strict=True)
        refuted = {formula for formula in found if found[formula].label is Label.REFUTED}
        waiting = []
        for formula, judgement in found.items():
            if judgement.label is not Label.REFUTED and not refuted.isdisjoint(judgement.uses):
                barred[formula] = barred.get(formula, set()) | refuted
                waiting.append(formula)
    return _worth_reporting(_with_follows(found))


def _proved(found: Judgements) -> set[Formula]:
    """A theorem uses its proof, which comes later, so one pass may not be enough."""
    proved, count = set[Formula](), -1
    while count < len(proved):
        count = len(proved)
        for formula, judgement in found.items():
            if judgement.label is Label.PROVED and all(
                x.role in GIVEN or x in proved for x in judgement.uses
            ):
                proved.add(formula)
    return proved


def _with_follows(found: Judgements) -> Judgements:
    proved = _proved(found)
    return {
        formula: replace(x, label=Label.FOLLOWS) if x.label is Label.PROVED and formula not in proved else x
        for formula, x in found.items()
    }


def _worth_reporting(found: Judgements) -> Judgements:
    """Sentences are full of formulas that name or describe things, and those say nothing to a referee."""
    used = {source for judgement in found.values() for source in judgement.uses}
    return {
        formula: x
        for formula, x in found.items()
        if not formula.inline or formula in used or (x.label is not Label.UNREAD and x.is_claim)
    }
