"""Means of functions of one variable that has a named law."""

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics.draft import Draft, Proof


def with_value(draft: Draft, mean: Term) -> Draft:
    """Add the fact `Eq(mean, value)`, as the latest, where the value has no mean. This shows that it exists."""
    require(mean.op == "MeanOf", "it is no plain mean")
    x = draft.fresh("x", *terms.subterms(mean))
    outcome = draft.fresh("ω", mean)
    body = terms.instance(mean.args[0], outcome)
    for fact in (fact for fact in draft.goal.context.facts if fact.op == "HasLaw"):
        term = _replaced(body, terms.instance(fact.args[0], outcome), x)
        if outcome.name not in term.free:
            draft.step("law_mean", fact=fact, outcome=outcome, variable=x, term=term)
            return draft.have(
                relation(mean, "Eq", draft.normal(draft.latest.args[1]).term), draft.by(Draft.arithmetic)
            )
    raise Rejected("no law gives it a value")


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term is old else terms.rebuild(term, lambda arg: _replaced(arg, old, new))


def has_law(draft: Draft) -> Proof:
    return draft.finish(
        "law_by_masses", draft.search.deeper, outcome=draft.fresh("ω"), variable=draft.fresh("k")
    )
