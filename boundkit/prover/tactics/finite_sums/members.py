"""A sum of terms that are not negative is at least each of them, and at least any two."""

import itertools
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import families, logic, quantifiers, shapes, unknowns
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.sums import ranges


def is_of_sizes(draft: Draft, atom: Term) -> bool:
    algebra, k = ranges.inside(draft, *atom.args[2:], atom)
    return algebra.has_sign(algebra.normal(terms.instance(atom, k)), ">=")


def _cut_at(draft: Draft, atom: Term, places: tuple[Term, ...]) -> None:
    """The places are in ascending order."""
    for place in places:
        atom = draft.step("cut_range", term=atom, after=place - 1).latest.args[1].args[1]
        atom = draft.step("cut_range", term=atom, after=place).latest.args[1].args[1]


def _with_members(atom: Term, places: tuple[Term, ...], draft: Draft) -> Draft:
    def in_order(order: tuple[Term, ...], rest: Draft) -> Proof:
        _cut_at(rest, atom, order)
        return rest.arithmetic()

    def any_order(rest: Draft) -> Proof:
        ways = [rest.by(partial(in_order, order)) for order in itertools.permutations(places)]
        return rest.cases(Term("<", *places), ways[0], ways[1]) if places[1:] else rest.close(ways[0])

    some = terms.add(*(terms.instance(atom, place) for place in places))
    return draft.have(relation(some, "<=", atom), draft.by(any_order))


def _totals(draft: Draft, facts: list[Term], atom: Term) -> list[Term]:
    """What the facts say that the sum is, with no other sum in it."""
    roots = (shapes.root_in(draft.gap_of(fact), atom) for fact in facts)
    return [root.term for root in roots if root and "Sum" not in root.term.ops]


def with_all_members(draft: Draft, sums: list[Term], facts: list[Term]) -> Draft:
    def each(atom: Term, rest: Draft) -> Proof:
        k = rest.fresh("k", atom)
        _cut_at(rest.step("introduce", variable=k), atom, (k,))
        return rest.arithmetic()

    for atom in filter(partial(is_of_sizes, draft), sums):
        k = draft.fresh("k", atom)
        bound = next((c for c in _totals(draft, facts, atom) if draft.knows(atom, "<=", c)), atom)
        fact = Term("ForAll", relation(terms.instance(atom, k), "<=", bound), k, *atom.args[2:])
        draft.have(fact, draft.by(partial(each, atom)))
    return draft


def by_members(sums: list[Term], draft: Draft) -> Proof:
    """At the indices that the goal mentions."""
    visible = Term("And", draft.goal.claim, *(fact for fact in draft.goal.assumed if fact.op != "ForAll"))
    entries = [part for part in terms.subterms(visible, under_binders=False) if part.op == "entry"]
    before = draft.goal
    for atom in sums:
        own = dict.fromkeys(index for entry in entries if entry.name in atom.free for index in entry.args)
        places = [at for at in own if all(map(before.context.entails, terms.within(at, *atom.args[2:])))][:3]
        pairs = [pair for pair in itertools.combinations(places, 2) if draft.knows(pair[0], "Ne", pair[1])]
        for chosen in pairs or zip(places[::-1]) if places and is_of_sizes(draft, atom) else ():
            with suppress(Rejected):
                draft = _with_members(atom, chosen, draft.copy())
    require(draft.goal is not before, "no term stands out")
    last = draft.latest
    families.instances(draft)

    def in_its_place(rest: Draft) -> Proof:
        some, whole = last.args
        require(
            (line := shapes.linear_in(rest.gap, whole)) is not None and rest.knows(line[0], ">"), "no gain"
        )
        return unknowns.as_numbers(logic.rewrite(rest, whole, rest.normal(some), last))

    return draft.first([Draft.arithmetic, in_its_place, unknowns.as_numbers])


def by_heavy_member(sums: list[Term], facts: list[Term], draft: Draft) -> Proof:
    """For a strict claim: where weights add up to something positive, one of them is positive."""
    for atom in sums:
        for c in (
            c for c in _totals(draft, facts, atom) if draft.knows(atom, ">=", c) and draft.knows(c, ">")
        ):
            body, k, low, high = atom.args
            draft.have(Term("Exists", relation(body, ">=", c / (high - low + 1)), k, low, high))
            quantifiers.obtain_all(draft)
            return by_members(sums, draft)
    raise Rejected("no sum is known to be positive")
