"""What an integral means, and where it is defined.

It is the gauge (Henstock-Kurzweil) integral, whose integrand needs a value at almost all points between the
ends. That agrees with Lebesgue's integral and with improper integrals wherever they exist, and it is
Lebesgue's for an integrand that is never negative. Exchanging the ends changes its sign.
"""

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
lazy from boundkit.kernel.context import Context


def integral(integrand: Term, x: Term, low: Term, high: Term) -> Term:
    return Term("Integral", Term("AsFunction", integrand, x), low, high)


def between(x: Term, low: Term, high: Term) -> list[Term]:
    """The statements that put x strictly between two ends, either of which may be infinite."""
    return [Term("<", *statement.args) for statement in terms.within(x, low, high)]


def require_order(context: Context, low: Term, op: str, high: Term) -> None:
    """Require that the ends are defined and in order. Only `low` may be -oo, and only `high` oo."""
    finite = [end for end in (low, high) if not terms.is_infinite(end)]
    context.require_defined(*finite)
    if len(finite) == 2:
        context.require(Term(op, low, high), "an integral")


def require_defined(context: Context, term: Term) -> None:
    """Facts are defined, so an integral that stands in one of them exists, however it is written."""
    parts = (part for fact in context.facts for part in terms.subterms(fact, under_binders=False))
    known = [part for part in parts if part.op == "Integral"]
    if any(part.text == term.text for part in known):
        return
    complaint, (function, low, high) = f"{term} was not shown to exist", term.args
    require(bool(known), complaint)
    require_order(context, low, "<=", high)
    inside, x = context.enter_reals(term.free, "x")
    try:
        inside.given(*between(x, low, high)).require_defined(terms.instance(function, x))
    except Rejected:
        raise Rejected(complaint) from None
    require(
        context.algebra.normal(term).term in (context.algebra.normal(part).term for part in known), complaint
    )
