"""Where an integral is defined."""

from typing import TYPE_CHECKING

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

if TYPE_CHECKING:
    from boundkit.kernel.context import Context


def require_defined(context: Context, integral: Term) -> None:
    """Facts are defined, so an integral that stands in one of them exists."""
    parts = (part for fact in context.facts for part in terms.subterms(fact, under_binders=False))
    require(integral in parts, f"{integral} was not shown to exist")
