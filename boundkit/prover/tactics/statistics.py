"""The divergence kl at the ends of its range, and what is known of KlInverse and BinomialLimit."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.probability.strategy import RandomSearch
from boundkit.prover.tactics.strategy import Search

_LETTERS = {"KlInverse": ("q", "c"), "BinomialLimit": ("c", "m", "delta")}


@dataclass(frozen=True)
class StatisticalSearch(Search):
    def _general(self, draft: Draft) -> Iterator[Tactic]:
        ops = draft.goal.claim.ops.union(*(fact.ops for fact in draft.goal.context.facts))
        yield from [inverses] * (not ops.isdisjoint(_LETTERS)) + [divergences] * ("kl" in ops)
        yield from super()._general(draft)


@dataclass(frozen=True)
class RandomStatisticalSearch(StatisticalSearch, RandomSearch):
    pass


def _visible(draft: Draft) -> list[Term]:
    return list(terms.subterms(Term("And", draft.goal.claim, *draft.goal.context.facts), under_binders=False))


def divergences(draft: Draft) -> Proof:
    """kl(p, q) is written in logs once it is known whether p is 0, or 1, or neither."""
    for p in (part.args[0] for part in _visible(draft) if part.op == "kl" and is_simple(part.args[0])):
        for end, inside in ((0, ">"), (1, "<")):
            if not (draft.knows(p, inside, end) or draft.knows(p, "Eq", end)):
                at_end = relation(p, "Eq", end)
                return draft.cases(relation(p, inside, end), draft.search, draft.search, otherwise=at_end)
    require("kl" in draft.goal.claim.ops and draft.goal.claim.op in terms.RELATIONS, "no divergence is left")
    require("kl" not in draft.gap.term.ops, "it stands within something else")
    return draft.restate(relation(draft.gap.term, draft.op, 0)).close(draft.search)


def inverses(draft: Draft) -> Proof:
    """Use the definition of an inverse, at each chance that the goal has beside it."""
    parts = _visible(draft)
    found = [part for part in parts if part.op in _LETTERS and part not in draft.search.spent]
    require(bool(found), "no inverse is left")
    for inverse in found:
        values = dict(zip(_LETTERS[inverse.op], inverse.args, strict=True))
        meets, is_largest = OPERATORS[inverse.op].lemmas
        compared = (
            side
            for part in parts
            if part.op in terms.RELATIONS and inverse in part.args
            for side in part.args
        )
        diverging = (part.args[1] for part in parts if part.op == "kl")
        for p in dict.fromkeys((*compared, *diverging)):
            with suppress(Rejected):
                require(p is not inverse, "that says nothing")
                draft = draft.copy().classical(is_largest, **values, p=p)
                with suppress(Rejected):
                    return draft.copy().arithmetic()
                with suppress(Rejected):
                    draft = draft.copy().have(draft.latest.args[0], draft.spend(*found).search.aside)
        draft.classical(meets, **values)
    return draft.spend(*found).first([Draft.arithmetic, Draft.close])
