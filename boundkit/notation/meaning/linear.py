"""Vectors and matrices."""

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context, Sort
lazy from boundkit.notation.meaning.lowering import Handler, Lowering


def prepared(phrase: Term, context: Context) -> Term:
    return phrase


def _product(lowering: Lowering, phrase: Term) -> Term:
    others = [part for part in phrase.args if lowering.sort(part) is not Sort.NUMBER]
    return Term("*", *map(lowering.term, phrase.args)) if len(others) == 1 else lowering.opaque(phrase)


def _inner(lowering: Lowering, phrase: Term) -> Term:
    return Term("Inner", *map(lowering.vector, phrase.args))


HANDLERS: dict[str, Handler] = {"*": _product, "inner": _inner}
