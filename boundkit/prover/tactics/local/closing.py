"""The last step of a goal."""

from boundkit.kernel import congruence, smt
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics.draft import Draft, Proof

_WORK, _MILLISECONDS = 20_000, 100  # the rule itself would go on for far longer


def closed(draft: Draft) -> Proof:
    """By algebra, or because equal arguments give equal values."""
    claim, context = draft.goal.claim, draft.goal.context
    if context.entails(claim):
        return draft.arithmetic(0)
    facts = [fact for fact in context.facts if fact.op not in terms.QUANTIFIERS]
    has_equation = any("Eq" in fact.ops and not is_existence(fact) for fact in facts)
    require(has_equation or "Sum" in claim.ops, "algebra has seen all there is")
    script = congruence.Script([*facts, claim], context.integers)
    for statement in (*facts, Term("Not", claim)):
        script.require(script.text(statement))
    answer = smt.run(f"{''.join(script.lines)}(check-sat-using smt)", _WORK, _MILLISECONDS)
    require(answer == "unsat", "it does not follow by congruence")
    return draft.finish("congruence")
