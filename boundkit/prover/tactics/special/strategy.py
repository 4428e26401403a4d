"""Which tactics a goal gets for the special functions in it."""

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.special import angles, gamma, slopes


def solve(draft: Draft) -> Proof:
    require(draft.goal.claim.op in (*terms.INEQUALITIES, "Eq"), "it has no gap")
    return draft.first([slopes.lipschitz, *gamma.tactics(draft), *angles.tactics(draft), contraposition])


def contraposition(draft: Draft) -> Proof:
    """From the size of a function's value to that of its argument, as from sin(x) >= 1/2 to x >= pi/6."""
    goal = draft.goal
    hard = [fact for fact in goal.assumed if shapes.is_transcendental(fact)]
    require(is_simple(goal.claim) and draft.op != "Eq" and draft.search.depth > 0, "the claim is not plain")
    require(len(hard) == 1 and hard[0].op in terms.INEQUALITIES, "not one such assumption")
    others = [*(fact for fact in goal.assumed if fact is not hard[0]), negation(goal.claim)]

    def absurd(case: Draft) -> Proof:
        return case.restart(negation(hard[0]), others, {}, case.search.deeper)

    return draft.cases(goal.claim, draft.by(Draft.arithmetic), draft.by(absurd))
