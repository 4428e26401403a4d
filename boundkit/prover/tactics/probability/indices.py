"""What the ForAll facts say of the entries that a goal mentions, inside its means too."""

from contextlib import suppress

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft


def instantiate(draft: Draft, *wholes: Term) -> Draft:
    """Use the facts at the indices in the claim and in `wholes`, and open the guards that hold."""
    parts = terms.subterms(Term("And", draft.goal.claim, *wholes))
    entries = [part for part in parts if part.indices]
    done: set[Term] = set()
    while pending := [f for f in draft.goal.context.facts if f.op in ("ForAll", "ITE") and f not in done]:
        for fact in pending:
            done.add(fact)
            if fact.op == "ITE":
                _open_guard(draft, fact)
            for at in _indices_for(draft, fact, entries) if fact.op == "ForAll" else ():
                new = terms.conjuncts(terms.instance(fact, at))
                inside = terms.conjunction(*terms.within(at, *fact.args[2:]))
                context = draft.goal.context
                if any(part.text not in context.texts for part in new) and context.entails(inside):
                    with suppress(Rejected):
                        draft.step("instance", fact=fact, at=at)
    return draft


def _open_guard(draft: Draft, fact: Term) -> None:
    context = draft.goal.context
    if context.lacking(fact.args[1]) and context.entails(fact.args[0]):
        with suppress(Rejected):
            draft.step("branch", choice=fact, taken=True)


def _indices_for(draft: Draft, fact: Term, entries: list[Term]) -> list[Term]:
    index, found, marker = fact.args[1], list[Term](), terms.variable("_index")
    usable = draft.goal.context.integers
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
