"""Using a general statement with formulas for its random variables and families."""

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.prover.tactics.draft import Draft, Solver


def with_instance(draft: Draft, general: Goal, proof: Solver, values: terms.Values) -> Draft:
    """Show the general goal's assumptions at the values. Its claim there becomes the latest fact."""
    require(draft.search.depth >= 0, "it is too deep")
    # The later ones may be defined only because of the earlier, and the claim because of them all.
    for assumption in sorted(
        general.assumed, key=lambda fact: ("MeanOf" in fact.ops, not is_existence(fact))
    ):
        draft.have(terms.substitute(assumption, values), draft.search.deeper)
    fields = {"claim": general.claim, "assuming": general.assumed, "values": values}
    return draft.step("lemma", proof, draft.search.aside, integers=sorted(general.context.integers), **fields)
