"""Induction for claims about the last of a sequence of vectors."""

from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof


def by_induction(draft: Draft) -> Proof:
    goal = draft.goal
    indices = (index for part in terms.subterms(goal.claim) for index in part.args[: part.indices])
    names = {name for index in indices for name in index.free} & goal.claim.free & goal.context.integers
    counters = (n for n in map(terms.variable, sorted(names)) if n not in draft.search.spent)
    return draft.first(
        partial(_from, n, low.value) for n in counters for low in shapes.limits_of(goal.context, n, -1)[:1]
    )


def _from(n: Term, least: Term, draft: Draft) -> Proof:
    draft.spend(n)
    fields = {"measure": n - least, "when": relation(n, ">", least), "otherwise": relation(n, "<=", least)}
    steps, (base, allowed, step) = draft.apply("induction", fields | {"smaller": [{n.name: n - 1}]})
    search = draft.search.deeper
    inductive = _last_terms_apart(Draft(step, search)).close(search)
    first = Draft(base, search)
    with suppress(Rejected):
        first.have(relation(n, "Eq", least), draft.by(Draft.arithmetic)).step("rewrite", old=n, new=least)
    return draft.steps + steps + first.close(search) + search(allowed) + inductive


def _last_terms_apart(draft: Draft) -> Draft:
    for whole in _ranged(draft):
        _cut_last(draft, whole)
    return draft


def with_like_ranges(draft: Draft) -> Draft:
    """Cut the last term off each sum of the claim that goes one further than another."""
    wholes = _ranged(draft)
    for whole in wholes:
        if any(draft.normal(whole.args[3] - other.args[3]).term is terms.ONE for other in wholes):
            _cut_last(draft, whole)
    return draft


def _ranged(draft: Draft) -> list[Term]:
    parts = shapes.visible(draft.goal.claim)
    return [p for p in parts if p.op in ("Sum", "Product", "VectorSum") and p.args[3] is not terms.INFINITY]


def _cut_last(draft: Draft, whole: Term) -> None:
    if draft.knows(whole.args[2], "<=", whole.args[3]):
        draft.step("cut_range", term=whole, after=whole.args[3] - 1)
        draft.step("rewrite", old=whole, new=draft.normal(draft.latest.args[1]))
