"""What an integral means, and where it is defined.

It is the gauge (Henstock-Kurzweil) integral, whose integrand needs a value at almost all points between the
ends. That agrees with Lebesgue's integral and with improper integrals wherever they exist, and it is
Lebesgue's for an integrand that is never negative. Exchanging the ends changes its sign.
"""

from typing import TYPE_CHECKING

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

if TYPE_CHECKING:
    from boundkit.kernel.context import Context


def integral(integrand: Term, x: Term, low: Term, high: Term) -> Term:
    return Term("Integral", Term("AsFunction", integrand, x), low, high)


def between(x: Term, low: Term, high: Term) -> list[Term]:
    """The statements that put x strictly between two ends, either of which may be infinite."""
    return [Term("<", *statement.args) for statement in terms.within(x, low, high)]


def require_defined(context: Context, term: Term) -> None:
    """Facts are defined, so an integral that stands in one of them exists."""
    parts = (part for fact in context.facts for part in terms.subterms(fact, under_binders=False))
    texts = (part.text for part in parts if part.op == "Integral")
    require(term.text in texts, f"{term} was not shown to exist")
