"""A normal form as polynomials in x times other functions of x, and their reduction by an operator."""

from collections.abc import Callable

from boundkit.kernel.faults import Rejected
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Rational, product_of
from boundkit.prover.tactics import shapes


class NoClosedForm(Rejected):
    """A sum or an integral has none of the shapes whose values are known."""


def coefficients(value: Rational, x: Term) -> list[Rational]:
    """Those of a polynomial in x, from the constant up."""
    if x.name in value.denominator.term.free or any(a is not x and x.name in a.free for a in value.atoms):
        raise NoClosedForm(f"{value.term} is no polynomial in {x}")
    groups = {dict(m).get(x, 0): c for m, c in shapes.grouped(value, lambda atom: atom is x).items()}
    return [groups.get(degree, Rational(0)) for degree in range(max(groups, default=0) + 1)]


def by_shape(value: Rational, x: Term) -> list[tuple[Rational, Rational]]:
    """Pairs of a polynomial in x and a shape, whose products add up to the value."""
    below = value.denominator / shapes.fixed_part(value.denominator, x)
    groups = shapes.grouped(value * below, lambda atom: atom is not x and x.name in atom.free)
    return [(polynomial, product_of(monomial) / below) for monomial, polynomial in groups.items()]


def reduced(
    polynomial: Rational, x: Term, operator: Callable[[Term], Rational], rise: int
) -> tuple[list[tuple[Rational, Term]], Rational]:
    """The terms of f, and the rest of a degree below `rise`, in polynomial = operator(f) + rest.

    The operator is linear, and raises the degree of each power of x by `rise`.
    """
    found = []
    while polynomial.scale and len(powers := coefficients(polynomial, x)) > rise:
        power = x ** (len(powers) - 1 - rise) if len(powers) > 1 + rise else Rational(1).term
        image = operator(power)
        found.append((powers[-1] / coefficients(image, x)[len(powers) - 1], power))
        polynomial -= found[-1][0] * image
    return found, polynomial
