"""Which letters of a question are random."""

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context


def prepared(phrases: list[Term], context: Context) -> tuple[list[Term], Context]:
    return phrases, context
