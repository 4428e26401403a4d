"""What the ForAll facts say of the entries that a goal mentions, inside its means too."""

from contextlib import suppress

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.probability import forms

_MOST_WRITTEN_OUT = 4
_GUARDED = ("ITE", "Implies")


def instantiate(draft: Draft, *wholes: Term) -> Draft:
    """Use the facts at the indices in the claim and in `wholes`, and open the guards that hold."""
    whole = Term("And", draft.goal.claim, *wholes)
    entries = [part for part in terms.subterms(whole) if part.indices]
    done: set[Term] = set()
    while pending := [
        f for f in draft.goal.context.facts if f.op in ("ForAll", "ForAllReal", *_GUARDED) and f not in done
    ]:
        for fact in pending:
            done.add(fact)
            if fact.op in _GUARDED:
                _open_guard(draft, fact)
                continue
            for at in (
                _indices_for(draft, fact, entries) if fact.op == "ForAll" else _reals_for(draft, fact, whole)
            ):
                new = terms.conjuncts(terms.instance(fact, at))
                inside = terms.conjunction(*terms.within(at, *fact.args[2:]))
                context = draft.goal.context
                if any(part.text not in context.texts for part in new) and (
                    not is_simple(inside) or context.entails(inside)
                ):
                    with suppress(Rejected):
                        draft.step("instance", fact=fact, at=at)
    return draft


def _open_guard(draft: Draft, fact: Term) -> None:
    context = draft.goal.context
    if context.lacking(fact.args[1]) and context.entails(fact.args[0]):
        with suppress(Rejected):
            if fact.op == "ITE":
                draft.step("branch", choice=fact, taken=True)
            else:
                draft.have(fact.args[1], draft.by(lambda rest: rest.finish("congruence")))


def _indices_for(draft: Draft, fact: Term, entries: list[Term]) -> list[Term]:
    index, found, marker = fact.args[1], list[Term](), terms.variable("_index")
    usable, (low, high) = draft.goal.context.integers, fact.args[2:]
    if low.op == high.op == "number" and high.value - low.value < _MOST_WRITTEN_OUT:
        found += map(terms.number, range(int(low.value), int(high.value) + 1))
    for pattern in (part for part in terms.subterms(fact.args[0]) if part.indices):
        for entry in (entry for entry in entries if entry.name == pattern.name):
            for general, given in zip(pattern.args[: pattern.indices], entry.args, strict=False):
                if index.name not in general.free or not given.free <= usable:
                    continue
                if general is index:
                    found.append(given)
                elif root := shapes.root_in(
                    draft.normal(terms.substitute(general, {index.name: marker}) - given), marker
                ):
                    found += [root.term] * (root.term.free <= usable)
    return list(dict.fromkeys(found))


def _reals_for(draft: Draft, fact: Term, whole: Term) -> list[Term]:
    """The numbers at which a mean of the fact becomes one that is wanted."""
    wanted = [part for part in terms.subterms(whole) if part.op == "MeanOf"]
    own = [part for part in terms.subterms(fact) if part.op == "MeanOf" and fact.args[1].name in part.free]
    if not (wanted and own):
        return []
    inner = (part for mean in wanted for part in terms.subterms(mean.args[0].args[0]))
    numbers = [
        x for x in inner if not x.is_statement and not forms.is_random(x) and x.free <= draft.goal.names
    ]
    normal, found = {draft.normal(mean).term for mean in wanted}, []
    for at in dict.fromkeys([*numbers[:12], *(-x for x in numbers[:12]), terms.ONE]):
        with suppress(Rejected):
            instances = (terms.substitute(mean, {fact.args[1].name: at}) for mean in own)
            found += [at] * any(draft.normal(mean).term in normal for mean in instances)
    return found
