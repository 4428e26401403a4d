"""Working out a value before the claim that states it is known."""

from dataclasses import replace

from boundkit.kernel.fields import as_statement
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Rational, total
from boundkit.prover.tactics.draft import Draft

# Equations, each with a multiplier. Taking those multiples of their gaps away from a term leaves its value.
type Equations = list[tuple[Rational, Term]]


def remainder(draft: Draft, term: Term, equations: Equations) -> Rational:
    """The equations are read from their text, as the kernel will read them."""
    return draft.normal(term) - total(c * draft.gap_of(as_statement(fact.text)) for c, fact in equations)


def claiming(draft: Draft, claim: Term) -> Draft:
    """The same steps for another claim with the same names. None of them may have worked on the claim."""
    return Draft(replace(draft.goal, claim=claim, defined=False), draft.search, draft.steps).defined()
