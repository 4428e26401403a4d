"""What a premise about a matrix, such as that it is symmetric or orthogonal, says of the parts of a claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term
from boundkit.notation.meaning.linear.products import Products, Shortcut
from boundkit.notation.meaning.sorts import MATRIX, VECTOR, key, sort_of
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import DERIVATIVES

_ORDERS = {r"\preceq": "<=", r"\prec": "<=", r"\succeq": ">=", r"\succ": ">="}
_MOST_VECTORS = 4


def with_consequences(claim: Term, premises: Sequence[Term], context: Context) -> list[Term]:
    """They are joined to their premise, so that a proof which needs one is seen to use that premise."""
    found, earlier, symmetric, shortcuts = [], list[Term](), frozenset[Term](), list[Shortcut]()
    sides = claim.args if claim.op in terms.RELATIONS else ()
    for premise in premises:
        consequences = list[Term]()
        with suppress(InputError):
            consequences += _of_order(claim, premise, context)
            new = {x for x in _symmetric(premise, context) if x.free <= claim.free} - symmetric
            if (more := _shortcuts(claim, premise, context)) or new:
                symmetric, shortcuts = symmetric | new, shortcuts + more
                forms = tuple(map(Products(context, symmetric, shortcuts).normal, sides))
                same = [Term("Eq", *pair) for pair in zip(sides, forms, strict=True) if len({*pair}) > 1]
                consequences += [
                    Term("Implies", terms.conjunction(*earlier), x) if earlier else x for x in same
                ]
                earlier.append(premise)
                sides = forms
        found.append(terms.conjunction(premise, *consequences) if consequences else premise)
    return found


def _shortcuts(claim: Term, premise: Term, context: Context) -> list[Shortcut]:
    if claim.ops & DERIVATIVES:  # it may hold at one point only
        return []
    equations = (x for x in terms.conjuncts(premise) if x.op == "Eq" and "*" in (y.op for y in x.args))
    found = (x for equation in equations for x in Products(context).shortcuts_in(*equation.args))
    return [x for x in found if Term("list", *x[0]).free <= claim.free]


def _symmetric(premise: Term, context: Context) -> list[Term]:
    match premise.op, premise.args:
        case "symmetric", subjects:
            pass
        case "Eq", (one, other) if Term("transpose", one) is other or Term("transpose", other) is one:
            subjects = premise.args
        case op, sides if op in _ORDERS and ZERO in sides:
            subjects = sides
        case _:
            subjects = ()
    return [x for x in subjects if key(x) and sort_of(x, context) is MATRIX]


def _of_order(claim: Term, premise: Term, context: Context) -> Iterator[Term]:
    """The order of the quadratic forms, at the vectors that the claim gives to a matrix."""
    if premise.op not in _ORDERS or not all(x is ZERO or sort_of(x, context) is MATRIX for x in premise.args):
        return
    products = Products(context)
    vectors = dict.fromkeys(_multiplied(claim, context))
    for vector in list(vectors)[:_MOST_VECTORS]:
        forms = (x if x is ZERO else Term("inner", vector, x * vector) for x in premise.args)
        yield products.normal(Term(_ORDERS[premise.op], *forms))


def _multiplied(claim: Term, context: Context) -> Iterator[Term]:
    for part in terms.subterms(claim, under_binders=False):
        sorts = [sort_of(x, context) for x in part.args] if part.op == "*" else []
        if MATRIX in sorts and sorts[-1] is VECTOR:
            yield part.args[-1]
