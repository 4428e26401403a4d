"""Which tactics to try on a goal whose claim or facts have sums of unknown families."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import shapes, unknowns
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.finite_sums import members, products, reshaping
from boundkit.prover.tactics.shapes import BIG
from boundkit.prover.tactics.sums import ranges, termwise
lazy from boundkit.prover.tactics.finite_sums import weights

_COMPARISONS = (*terms.INEQUALITIES, "Eq")


def solve(draft: Draft) -> Proof:
    require(draft.goal.claim.op in _COMPARISONS and draft.search.depth > 0, "it is no relation, or too deep")
    plain = (fact for fact in draft.goal.context.facts if fact.op in _COMPARISONS and "Sum" in fact.ops)
    usable = (fact for fact in plain if fact not in draft.search.spent and "Product" not in fact.ops)
    facts = [fact for fact in usable if _sums(draft, [fact])]
    multiplied = [atom for atom in ranges.big_atoms(draft) if atom.op == "Product"]
    if not multiplied:
        return draft.first(_tactics(draft, facts))
    require(bool(facts) or multiplied[0] not in draft.gap.atoms, "induction does better")
    return products.as_exponential(multiplied[0], members.with_all_members(draft, _sums(draft, facts), facts))


def _sums(draft: Draft, relations: Iterable[Term]) -> list[Term]:
    """Those whose index is only a subscript, as one that runs over a set is."""

    def is_number(k: Term, term: Term) -> bool:
        is_subscript = term.op == "entry" and k in term.args
        return term is k or (not is_subscript and any(is_number(k, arg) for arg in term.args))

    found = (atom for statement in relations for atom in ranges.finite_sums(draft, draft.gap_of(statement)))
    return [a for a in dict.fromkeys(found) if "entry" in a.ops and not is_number(a.args[1], a.args[0])]


def _tactics(draft: Draft, facts: list[Term]) -> Iterator[Tactic]:
    own, sums = _sums(draft, [draft.goal.claim]), _sums(draft, [draft.goal.claim, *facts])
    if not sums or len(own) < len(ranges.finite_sums(draft)):
        return
    if not own:
        names = draft.goal.claim.free
        require(
            "Sum" not in draft.goal.claim.ops and any(fact.free & names for fact in facts),
            "no sum bears on it",
        )
        yield Draft.arithmetic
    yield partial(unknowns.by_sizes, BIG)
    yield partial(members.by_members, sums)
    if draft.op == ">" and own:
        yield partial(members.by_heavy_member, sums, facts)
    if any(reshaping.inner_sums(atom) for atom in own):
        yield from reshaping.for_double_sums(own)
    if len({atom.args[2:] for atom in own}) > 1:
        return
    if draft.op == "Eq" or (own and _kinds(draft, own) <= _kinds(draft, _sums(draft, facts))):
        yield lambda rest: _split(rest, sums)[0].first([Draft.arithmetic, unknowns.as_numbers])
    if draft.op != "Eq" and _is_curved(draft, own):
        yield lambda rest: products.by_cauchy_schwarz(*_split(rest, sums))
    yield from (reshaping.squared, reshaping.out_of_logs, partial(reshaping.without_a_limit, facts))
    yield (by_weights := partial(weights.by_weights, sums[0], facts))
    if draft.op != "Eq":
        yield reshaping.by_tangent_at_one
        if (facts or draft.op == ">=") and any(members.is_of_sizes(draft, atom) for atom in sums[:3]):
            yield lambda rest: by_weights(members.with_all_members(rest, sums[:3], facts))


def _is_curved(draft: Draft, sums: list[Term]) -> bool:
    """Whether the gap is algebraic in the sums, but not linear."""
    lines = (shapes.linear_in(draft.gap, atom) for atom in sums)
    names = {atom: terms.variable(f"sum {place}") for place, atom in enumerate(sums)}
    plain = draft.normal(shapes.replaced(draft.gap.term, names))
    return any(line is None or line[0].term.ops & BIG for line in lines) and shapes.is_algebraic(plain)


def _kinds(draft: Draft, sums: list[Term]) -> set[Term]:
    """The unlike terms of which the sums are made."""
    inside = ((atom, *ranges.inside(draft, *atom.args[2:], atom)) for atom in sums)
    parts = (part for atom, algebra, k in inside for _, part in termwise.linear_parts(atom, k, algebra))
    return {part.term for part in parts if part.factors}


def _split(draft: Draft, sums: list[Term]) -> tuple[Draft, list[Term]]:
    """With the fact that each sum equals its parts. Gives the sums and their parts too."""
    parts = list(sums)
    for atom in sums:
        with suppress(Rejected):
            draft = termwise.with_parts(draft.copy(), atom)
            parts += ranges.finite_sums(draft, draft.gap_of(draft.latest))
    return draft, list(dict.fromkeys(parts))
