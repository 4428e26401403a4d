"""Means of functions of one variable that has a named law."""

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics.draft import Draft


def with_value(draft: Draft, mean: Term) -> Draft:
    """Add the fact `Eq(mean, value)`, as the latest, where the value has no mean. This shows that it exists."""
    raise Rejected("no law gives it a value")
