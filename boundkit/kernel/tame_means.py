"""Means that exist under a point's law by their form alone, so that no outcome has to be looked at."""

from collections.abc import Set
from contextlib import suppress

from flint import fmpq

from boundkit.kernel.evaluation import Evaluator
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Term
from boundkit.kernel.values import as_fraction

_POLYNOMIAL_GROWTH = terms.RELATIONS.union(
    terms.CONNECTIVES,
    ("number", "variable", "entry", "call", "+", "*", "neg", "/", "**", "Abs", "Min", "Max"),
    ("Sum", "Product", "Piecewise", "ForAll", "Exists"),
)
_OUTCOME = terms.variable("`outcome`")  # no claim can have this name


def is_tame(mean: Term, integers: Set[str], finite: Set[str], named: Set[str]) -> bool:
    """Its term is defined everywhere, and bounded or like a polynomial in variables that have all moments.

    The variables in `finite` have finitely many values, and the others in `named` a named law.
    """
    body = _without_means(mean)
    if not is_plainly_defined(body, integers) or not body.ops.isdisjoint({"oo", *terms.OVER_REALS}):
        return False
    parts = list(terms.subterms(body))
    draws = [part for part in parts if part.op == "call"]
    if not all(draw.args[draw.indices :] == (_OUTCOME,) and draw.name in finite | named for draw in draws):
        return False
    if any(_OUTCOME in (part.args[:-1] if part.op == "call" else part.args) for part in parts):
        return False
    places = (x for p in parts for x in (p.args[2:] if p.op in terms.BINDERS else p.args[: p.indices]))
    return all(draw.name not in named for draw in draws) or (
        body.ops <= _POLYNOMIAL_GROWTH and all("call" not in place.ops for place in places)
    )


def _without_means(term: Term) -> Term:
    """With each mean's term in its place, and rational constants worked out."""
    if term.op == "MeanOf":
        # Halved, since the mean of an integer need not be one.
        return Term("/", _without_means(terms.instance(term.args[0], _OUTCOME)), terms.number(2))
    if not term.free and term.args and not term.is_statement:
        with suppress(Rejected):
            if type(value := Evaluator({}, work=1000)(term)) is fmpq:
                return terms.number(as_fraction(value))
    return terms.rebuild(term, _without_means)
