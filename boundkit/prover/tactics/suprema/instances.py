"""No value is beyond its supremum: that, and the other general facts, at the places that a goal mentions."""

from collections.abc import Callable, Iterator

from boundkit.kernel import suprema
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import quantifiers, shapes
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.quantifiers import Hint

_ROUNDS, _MOST_HINTS = 5, 200


def extremes_in(*wholes: Term) -> list[Term]:
    """Those outside all binders."""
    return shapes.visible(*wholes, ops=terms.EXTREMES)


def is_finite(extreme: Term) -> bool:
    return extreme.op not in terms.REAL_EXTREMES and not any(map(terms.is_infinite, extreme.args[2:]))


def with_attained(draft: Draft, extreme: Term) -> Term:
    """Name a place where it is attained, and give its value there."""
    fact = draft.step("supremum_is_attained", term=extreme).latest
    draft.step("obtain", fact=fact, variable=draft.fresh("j"))
    return draft.spend(extreme, fact, draft.latest).latest.args[0]


def with_instances(draft: Draft, wanted: Callable[[Term], bool] = bool) -> tuple[Draft, list[Hint]]:
    """One instance may bring new suprema and new places, so this takes a few rounds."""
    seen, added = set[Hint](), list[Hint]()
    for _ in range(_ROUNDS):
        hints = [h for h in dict.fromkeys(_hints(draft.goal)) if h not in seen and wanted(h[0])]
        seen.update(hints)
        draft, new = quantifiers.with_hints(hints[: _MOST_HINTS - len(added)], draft)
        if not new:
            break
        added += new
    return draft, added


def _hints(goal: Goal) -> Iterator[Hint]:
    facts, known = goal.context.facts, goal.context.texts
    for extreme in extremes_in(goal.claim, *facts):
        if suprema.bounded_by(extreme, extreme).text not in known:
            yield extreme, ()
    plain = Term("And", goal.claim, *(fact for fact in facts if fact.op not in terms.QUANTIFIERS))
    uses = [part for part in terms.subterms(plain) if part.op in ("call", "entry")]
    for fact in (fact for fact in facts if fact.op in ("ForAll", "ForAllReal")):
        for place in _places(goal, fact, uses):
            if any(part.text not in known for part in terms.conjuncts(terms.instance(fact, place))):
                yield fact, (place,)


def _places(goal: Goal, fact: Term, uses: list[Term]) -> list[Term]:
    """The arguments that the goal has where the fact has its variable. Failing those, any that will do."""
    body, x, *ends = fact.args
    guard = body.args[0] if body.op == "ITE" else terms.conjunction(*terms.within(x, *ends))
    own = (part for part in terms.subterms(body) if part.op in ("call", "entry"))
    slots = {(part.name, slot) for part in own for slot, arg in enumerate(part.args) if arg is x}
    found = [arg for use in uses for slot, arg in enumerate(use.args) if (use.name, slot) in slots]

    def fits(place: Term) -> bool:
        if not place.free <= goal.names or (ends and not goal.context.is_integer(place)):
            return False
        inside = terms.substitute(guard, {x.name: place})
        return not goal.context.lacking(inside) or goal.context.entails(inside)

    places = list(filter(fits, dict.fromkeys(found)))
    if not places and ends and body.ops & terms.EXTREMES:
        return [end for end in ends[:1] if not terms.is_infinite(end) and fits(end)]
    # Each set comes with an element that shows it not to be empty.
    return [place for place in places if not place.name.startswith("some ")] or places
