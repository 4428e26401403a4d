"""Premises that bear on a step only together: a run of inequalities, or a recurrence at every index."""

from collections import Counter
from collections.abc import Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Term, relation
from boundkit.notation.meaning.sorts import SCRIPTS
from boundkit.notation.phrases import Binder
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.rules import Knowledge, Rule
from boundkit.paper.argument.selection import Offer, offers
from boundkit.paper.argument.shapes import atoms, exposed, shape

_HOPS = 2
_MOST_CANDIDATES = 16
_MOST_LINKS = 8


def linked(rules: Sequence[Rule], goal: Goal, known: Knowledge) -> list[Offer]:
    """Those within reach of the claim, less any with a term that nothing else could cancel."""
    rules = [x for x in rules if x.phrase.op in terms.RELATIONS and not (x.slope_in or x.points)]
    found: dict[Term, Offer] = {}
    reached = set(atoms(goal.claim))
    for hop in range(_HOPS):
        # An instance at each part of each instance would never end.
        near = [x for x in rules if not hop or x.general <= x.integers]
        for offer in offers(near, [goal.claim, *found], goal.scope, known):
            if len(found) < _MOST_CANDIDATES and not reached.isdisjoint(_terms_of(offer)):
                found.setdefault(offer.phrase, offer)
        reached.update(*map(_terms_of, found.values()))
    kept = list(found.values())
    while True:
        counts = Counter([*atoms(goal.claim), *(key for x in kept for key in atoms(x.instance.phrase))])
        useful = [x for x in kept if all(counts[key] > 1 for key in _terms_of(x))]
        if len(useful) == len(kept):
            return sorted(kept, key=lambda x: len(x.instance.guards))[:_MOST_LINKS]
        kept = useful


def _terms_of(offer: Offer) -> set[str]:
    stated = offer.instance.phrase
    return set(map(shape, exposed(stated, is_equation=False))) or set(atoms(stated))


def recurrences(rules: Sequence[Rule], goal: Goal, known: Knowledge) -> Iterator[tuple[Offer, Term]]:
    """If the claim has both x_0 and x_T: what ties x_{t+1} to x_t for all t >= 0, and what is presupposed."""
    for family, indices in _indices(goal.claim).items():
        starts = [x for x in indices if x.op == "number"]
        ends = [x for x in indices if x.free and x.free <= goal.claim.free]
        for rule in rules if len(starts) == 1 and ends and not goal.scope.binders else ():
            own = _indices(rule.phrase).get(family, [])
            steps = {_step(index, name) for index in own for name in rule.general}
            if len(rule.general) != 1 or len(own) != 2 or steps not in ({0, 1}, {-1, 0}):
                continue
            (name,), first = rule.general, starts[0] + (1 if -1 in steps else 0)
            index = terms.fresh_variable(name, goal.claim.free | rule.fixed)
            binder = Binder("for all", (index,), Term("range", index, first, INFINITY), terms.TRUE)
            if instance := known.instance(rule, {name: index}, goal.scope.under(binder)):
                yield Offer(instance, instance.seen_from(goal.scope)), _order(starts[0], ends[0], rules)


def _order(start: Term, end: Term, rules: Sequence[Rule]) -> Term:
    """No index is before a sequence's first, unless the text gives it a range, which then decides."""
    ranges = (x for x in rules if x.phrase.op in ("<", "<=", ">", ">=", r"\in") and not x.general)
    is_limited = any(x.phrase.free <= end.free and "number" in x.phrase.ops for x in ranges)
    return terms.TRUE if is_limited or start.value not in (0, 1) else relation(end, ">=", start)


def _indices(phrase: Term) -> dict[tuple[str, Term], list[Term]]:
    found: dict[tuple[str, Term], list[Term]] = {}
    for part in terms.subterms(phrase):
        if part.op in SCRIPTS and len(part.args) == 2:
            found.setdefault((part.op, part.args[0]), []).append(part.args[1])
    return found


def _step(index: Term, name: str) -> int | None:
    """The 1 of t + 1."""
    letter, *rest = index.args if index.op == "+" else (index, terms.ZERO)
    return int(rest[0].value) if letter.name == name and [x.op for x in rest] == ["number"] else None
