"""The few premises that bear on a step, at the values of their letters that it calls for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from boundkit.kernel.language.terms import RELATIONS, Term, conjunction, variable
from boundkit.notation.phrases import BINDERS, Binder
from boundkit.paper.argument.matching import Values, matches
from boundkit.paper.argument.places import Scope, places
from boundkit.paper.argument.rules import Instance, Knowledge, Rule
from boundkit.paper.argument.shapes import atoms, differences, shape
from boundkit.paper.document.formulas import Formula, Premise
from boundkit.paper.document.shapes import indices, telling

_MOST_INSTANCES = 3  # of one rule
_MOST_LIMITS = 12
_MOST_TIES = 4  # in a row, as in a > b, b > c and c > 0
_MOST_BEARING = 40
_LAWS = frozenset({"independent", "identically distributed", "distribution", r"\sim"})


class Offer(NamedTuple):
    instance: Instance
    phrase: Term  # with its guards, and for all values of the letters that are bound where it fits


def offers(
    rules: Iterable[Rule],
    targets: Sequence[Term],
    scope: Scope,
    known: Knowledge,
    most: int = _MOST_INSTANCES,
) -> Iterator[Offer]:
    """Each rule that shares a part with the targets, as it is or at other values of its letters."""
    parts: dict[str, dict[Term, Scope]] = {}
    for part, where in (place for target in targets for place in places(target, scope)):
        parts.setdefault(part.op, {}).setdefault(part, where)
    letters = frozenset[str]().union(*(target.free for target in targets))
    for rule in rules:
        found: dict[Term, Instance] = {}
        for values, where in _fitting(rule, parts, letters, scope):
            if instance := known.instance(rule, values, where):
                found.setdefault(instance.seen_from(scope), instance)
            if len(found) == most:
                break
        yield from (Offer(instance, phrase) for phrase, instance in found.items())


def _fitting(
    rule: Rule, parts: dict[str, dict[Term, Scope]], letters: frozenset[str], scope: Scope
) -> Iterator[tuple[Values, Scope]]:
    if rule.general:
        patterns = [x for x in rule.patterns if x.free - rule.general <= letters]
        found = [
            (*_extended(rule, values, patterns, parts, where), where)
            for pattern in patterns
            for part, where in parts.get(pattern.op, {}).items()
            for values in matches(pattern, part, rule.general, {})
        ]
        found.sort(key=lambda match: -match[1])
        yield from ((values, where) for values, _, where in found)
    if not rule.phrase.free.isdisjoint(letters) and rule.written <= letters:
        yield {}, scope


def _extended(
    rule: Rule, values: Values, patterns: Sequence[Term], parts: dict[str, dict[Term, Scope]], scope: Scope
) -> tuple[Values, int]:
    """With values for more letters from the other patterns, and the number of patterns that fit."""
    count, bound = 0, scope.bound
    for pattern in patterns:
        near = (x for x, where in parts.get(pattern.op, {}).items() if where is scope or where.bound <= bound)
        if more := next((x for part in near for x in matches(pattern, part, rule.general, values)), None):
            values, count = more, count + 1
    return values, count


def limiting(rules: Sequence[Rule], targets: Sequence[Term], scope: Scope, known: Knowledge) -> list[Offer]:
    """The hypotheses that speak of nothing but the targets' letters, or that tie a part to other letters."""
    rules = [rule for rule in rules if not rule.is_asserted and not rule.is_definition]
    rules = [rule for rule in rules if rule.points is None or rule.phrase.op != "Eq"]
    found: dict[Term, Offer] = {}
    for _ in range(_MOST_TIES):
        count, wholes = len(found), [*targets, *found]
        present = {key for whole in wholes for key in atoms(whole)}
        letters = frozenset[str]().union(*(whole.free for whole in wholes))
        for offer in offers(rules, wholes, scope, known):
            stated, own = offer.instance.phrase, atoms(offer.instance.phrase).keys()
            is_tie = not own.isdisjoint(present) and all(key.startswith("`") for key in own - present)
            if (
                stated.op in _LAWS
                or offer.phrase.free <= letters
                or (is_tie and stated.op in RELATIONS)
                or _is_in(offer, present)
            ):
                found.setdefault(offer.phrase, offer)
        if len(found) == count:
            break
    return list(found.values())[:_MOST_LIMITS]


def _is_in(offer: Offer, present: set[str]) -> bool:
    """Whether it puts one of those parts in a set."""
    stated = offer.instance.phrase
    return stated.op == r"\in" and shape(stated.args[0]) in present


def defining(rules: Sequence[Rule], guards: Sequence[Term], scope: Scope, known: Knowledge) -> list[Offer]:
    """The definitions of the plain letters that the guards compare."""
    letters = {side for guard in guards if guard.op in RELATIONS for side in guard.args if side.name}
    own = (rule for rule in rules if rule.is_definition and rule.phrase.args[0] in letters)
    return list(offers(own, guards, scope, known))


def touching(rules: Sequence[Rule], claim: Term, scope: Scope, known: Knowledge) -> list[Offer]:
    """Those that speak of what differs between the claim's sides, the most promising first."""
    wanted, present = differences(claim) or atoms(claim), atoms(claim)

    def promise(offer: Offer) -> float:
        own = atoms(offer.phrase)
        gain = sum(3 if named else 2 for key, named in wanted.items() if key in own)
        new = sum(named for key, named in own.items() if key not in present)
        return (
            gain and gain / (1 + new + len(offer.instance.guards) / 2) + 5 * offer.instance.rule.premise.cited
        )

    return sorted(filter(promise, offers(rules, [claim], scope, known)), key=promise, reverse=True)


def chained(rules: Sequence[Rule], claim: Term, scope: Scope, known: Knowledge) -> list[Offer]:
    """The definitions and hypotheses that a chain of any length, from part to part, ties to the claim."""
    links = defaultdict[str, list[Rule]](list)
    for rule in rules:
        if rule.phrase.op in RELATIONS and not (rule.general or rule.guards or rule.is_asserted):
            for key in [shape(rule.phrase.args[0])] if rule.is_definition else atoms(rule.phrase):
                links[key].append(rule)
    found: dict[Rule, Instance | None] = {}
    for key in (reached := list(atoms(claim))):
        for rule in (rule for rule in links.pop(key, ()) if rule not in found):
            found[rule] = known.instance(rule, {}, scope)
            reached += atoms(rule.phrase)
    return [Offer(instance, instance.seen_from(scope)) for instance in found.values() if instance]


def _laws_of_families(rules: Sequence[Rule], claim: Term) -> Iterator[Term]:
    """E[X_i] = 0 limits each term of a sum of the X_i, though no part of the claim looks like it."""
    for rule in rules if not BINDERS.isdisjoint(claim.ops) else ():
        is_of_family = rule.general and rule.general <= indices(rule.phrase) and not rule.is_asserted
        if is_of_family and rule.means and not telling(rule.phrase.free & rule.fixed).isdisjoint(claim.free):
            letters = tuple(map(variable, sorted(rule.general)))
            yield Binder("for all", letters, conjunction(*rule.guards), rule.phrase).phrase


def bearing_on(formula: Formula, premises: Sequence[Premise]) -> list[Term]:
    """The instances of all premises, certain or not, that a counterexample must meet."""
    if formula.phrase is None:
        return []
    known, scope = Knowledge(premises, premises, formula.phrase, formula.context), Scope(formula.context)
    found: dict[Term, None] = {}
    for most in (_MOST_BEARING, _MOST_INSTANCES, _MOST_INSTANCES):
        found |= dict.fromkeys(
            x.phrase for x in offers(known.rules, [formula.phrase, *found], scope, known, most)
        )
        if len(found) > _MOST_BEARING:
            break
    found |= dict.fromkeys(x.phrase for x in chained(known.rules, formula.phrase, scope, known))
    return list(found | dict.fromkeys(_laws_of_families(known.rules, formula.phrase)))
