"""Instances of the facts about all values, at the places that the goal mentions."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import quantifiers, shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.vectors.forms import is_recurrence

UNIVERSAL = ("ForAll", "ForAllReal")
_MOST_INSTANCES, _ROUNDS = 24, 5


def top_down(term: Term) -> list[Term]:
    """Its parts outside binders and branches, outer ones first."""
    return [*terms.subterms(term, under_binders=False)][::-1]


def instantiate(draft: Draft) -> Draft:
    """Open the guards that hold too."""
    done, room = set[tuple[Term, Term | None]](), _MOST_INSTANCES
    for count in range(_ROUNDS):
        facts, before = draft.goal.context.facts, draft.goal
        if not any(fact.op in (*UNIVERSAL, "ITE", "Implies") for fact in facts):
            break
        if count < 2:  # later rounds only go on with facts about several variables
            symbols = _symbols([draft.goal.claim, *(fact for fact in facts if fact.op not in UNIVERSAL)])
        # Each instance of an endless recurrence would call for the next.
        own = _symbols([draft.goal.claim]) if any(map(is_endless, facts)) else symbols
        places = [(x, at) for x in facts for at in _places(draft, x, own if is_endless(x) else symbols)]
        for fact, at in places:
            if (fact, at) not in done and room:
                done.add((fact, at))
                with suppress(Rejected):
                    room -= _use(draft, fact, at)
        if draft.goal is before:
            break
    return draft


def is_endless(fact: Term) -> bool:
    return fact.args[-1:] == (terms.INFINITY,) and is_recurrence(fact)


def _use(draft: Draft, fact: Term, at: Term | None) -> bool:
    context = draft.goal.context
    said, guard = (
        fact.args[1::-1]
        if at is None
        else (terms.instance(fact, at), terms.conjunction(*terms.within(at, *fact.args[2:])))
    )
    known = (
        context.algebra.context if at is not None and is_simple(guard) else context
    )  # the other facts take long to ask
    if not context.lacking(said) or (context.lacking(guard) and not known.entails(guard)):
        return False
    if at is None:
        quantifiers.open_guard(draft, fact)
    elif fact.op == "ForAllReal" or context.is_integer(at):
        draft.step("instance", fact=fact.source, at=at)
    return True


def _symbols(wholes: list[Term]) -> dict[str, list[Term]]:
    found = defaultdict(list)
    for part in terms.subterms(Term("And", *wholes)):
        if part.name and part.args:
            found[part.name].append(part)
    return found


def _places(draft: Draft, fact: Term, symbols: dict[str, list[Term]]) -> Iterator[Term | None]:
    if fact.op == "ITE" or (fact.op == "Implies" and fact.args[1].ops & {"Eq", *UNIVERSAL}):
        yield None
    if fact.op not in UNIVERSAL:
        return
    body, x = fact.args[:2]
    names, inner = draft.goal.names, {name for name, _ in body.symbols} - fact.free
    patterns = [part for part in terms.subterms(body) if part.name and part.args and x.name in part.free]
    for pattern, symbol in ((p, symbol) for p in patterns for symbol in symbols.get(p.name, ())):
        pairs = list(zip(pattern.args, symbol.args, strict=True))
        if any(
            a is not b and a.free.isdisjoint(inner) and a.op == b.op == "variable" and b.free <= names
            for a, b in pairs
        ):
            continue
        for general, given in pairs:
            yield from (at for at in _solved(draft, x, general, given) if at.free <= names)
    if not patterns:
        yield from shapes.variables(draft.goal.claim)[:3] if x.name in body.free else [terms.ONE]


def _solved(draft: Draft, x: Term, general: Term, given: Term) -> Iterator[Term]:
    """The values of x that may make the two alike."""
    if general is x:
        yield given
    elif x.name not in general.free or general.name:
        return
    elif general.op == "+" and general.args[0] is x and general.args[1:] and general.free == x.free:
        yield terms.folded("+", given, *(-part for part in general.args[1:]))
    elif general.op == given.op and len(general.args) == len(given.args):
        for pair in zip(general.args, given.args, strict=True):
            yield from _solved(draft, x, *pair)
