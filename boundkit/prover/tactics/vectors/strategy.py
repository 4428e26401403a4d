"""Which rows to offer for a goal about vectors or functions, and in what order."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import CONDITIONAL_MEANS
from boundkit.kernel.language.terms import Term
from boundkit.kernel.language.vectors import gradient_name
from boundkit.prover.tactics import logic, quantifiers, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic, in_half_the_time
from boundkit.prover.tactics.vectors import extremes, forms, geometry, offers, recurrences
from boundkit.prover.tactics.vectors.elimination import Elimination
from boundkit.prover.tactics.vectors.rows import Row
lazy from boundkit.prover.tactics.vectors import means


def solve(draft: Draft) -> Proof:
    goal = draft.goal
    whole = Term("And", goal.claim, *goal.context.facts)
    has_gradients = any(name.startswith(gradient_name("")) for name in whole.free)
    require(has_gradients or not whole.ops.isdisjoint(forms.OPS), "the scalar tactics will do")
    if goal.claim.text in goal.context.texts:
        return draft.arithmetic(0)
    if goal.claim.op in logic.COMPOUND:
        return logic.in_parts(draft)
    quantifiers.obtain_all(draft)
    claim = goal.claim.args[0].args[0] if goal.claim.op == "AlmostAll" else goal.claim
    require(
        claim.op in terms.RELATIONS and not (is_existence(claim) and "MeanOf" in claim.ops),
        "it is no relation",
    )
    for row in extremes.closed_forms(draft, [claim]) if claim is goal.claim else ():
        if row.statement.args[0] not in draft.search.spent:
            draft = row.add(draft.spend(row.statement.args[0]))
    groups = [part.args[2] for part in shapes.visible(claim) if part.op in CONDITIONAL_MEANS]
    if claim is not goal.claim:
        require(bool(groups), "one outcome will do")
        return by_elimination(draft.defined(), list(dict.fromkeys(groups)))
    if draft.defined().goal.context.entails(claim):
        return draft.arithmetic(0)
    require(draft.search.depth >= 0, "it is too deep")
    if logic.substituted(draft):
        return draft.close(draft.search)
    if forms.is_equation(claim, forms.vector_names([whole])):
        return geometry.at_distance_0(draft)
    if "MeanOf" in claim.ops:
        draft = means.with_variances(draft)
    for extreme in (part for part in shapes.visible(claim) if part.op in terms.EXTREMES):
        draft.step("supremum_bounds", term=extreme)
    tactics: list[Tactic] = [partial(by_elimination, levels=range(1)), recurrences.by_induction]
    has_recurrence = any(map(forms.is_recurrence, goal.assumed))
    return recurrences.with_like_ranges(draft).first([*tactics * has_recurrence, by_elimination])


def by_elimination(draft: Draft, groups: Sequence[Term] = (), levels: range = range(offers.LEVELS)) -> Proof:
    """Offer more rows, and give more norms a name, until the claim follows.

    With groups, the claim holds almost surely, and has means that are given them.
    """
    conditional = [means.Mean(draft, group) for group in groups]

    def start(early: list[Row]) -> Draft:
        rest = draft.copy()
        for row in early:
            row.add(rest)
        return rest.step("outcome", variable=conditional[0].place).defined() if groups else rest

    norms = forms.written_vectors([draft.goal.claim], ("Norm",))
    is_one_number = len(norms) > offers.MOST_NORMS and draft.goal.claim.op in terms.INEQUALITIES
    elimination = Elimination(place := start([]), is_one_number)
    for level in levels[: max(1, draft.search.depth - 2)]:
        offer = offers.Offer(place, [place.goal.claim], level, conditional=conditional)
        for number in offer.numbers():
            elimination.as_numbers(number)
        elimination.add(offer.rows(elimination.norms))
        with suppress(Rejected):
            if elimination.succeeds():
                return elimination.finish(True, start)
            if shapes.is_transcendental(elimination.claim) and elimination.explore():
                return in_half_the_time(lambda _: elimination.finish(False, start), draft)
    raise Rejected("the rows do not give the claim")
