"""Proofs of what evaluation cannot tell at a point."""

from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.language.terms import FALSE
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.points import scans
from boundkit.prover.tactics.points.sampling import as_number


def solve(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.op == "And" and not draft.goal.assumed:
        return draft.finish("split", draft.by_undefined(solve))
    if claim.op == "Not" and "ForAllReal" in claim.ops:
        return draft.first([_by_violation, partial(Draft.close, solver=draft.search)])
    if claim.op == "Not" and negation(claim.args[0]) is not claim:  # the theories look for a relation
        return draft.have(negation(claim.args[0]), draft.search).arithmetic()
    return draft.close(draft.search)


def _by_violation(draft: Draft) -> Proof:
    claim = draft.goal.claim
    solvers = draft.by(_absurd), draft.by(Draft.arithmetic)
    return draft.defined().finish("cases", *solvers, condition=claim.args[0].source, otherwise=claim.source)


def _absurd(draft: Draft) -> Proof:
    facts = (part for part in draft.goal.assumed[::-1] if part.op == "ForAllReal")
    fact, places = next(
        ((fact, found) for fact in facts if (found := scans.violation(fact, {}))), (FALSE, ())
    )
    require(bool(places), "it seems to hold everywhere")
    for place in places:
        fact = draft.step("instance", fact=fact, at=as_number(place)).latest
    draft.have(negation(fact.args[1] if fact.op == "ITE" else fact), draft.search)
    return draft.have(FALSE, draft.by(Draft.arithmetic)).arithmetic(0)
