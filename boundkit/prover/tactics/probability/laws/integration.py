"""Values of integrals: cut at each kink, and find an antiderivative on each piece."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.integrals import between
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, product
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus import kinks
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.probability.laws.equations import Equations
from boundkit.prover.tactics.probability.laws.polynomials import NoClosedForm, by_shape, coefficients, reduced
from boundkit.prover.tactics.sums import integral_test


class Piece(NamedTuple):
    """An integral with its ends in order, and its integrand at a new x, of which `inside` knows."""

    integral: Term
    inside: Context
    x: Term
    integrand: Term

    @staticmethod
    def of(draft: Draft, integral: Term) -> Piece:
        function, low, high = integral.args
        x = draft.fresh(function.args[1].name, integral)
        inside = draft.goal.context.given(*between(x, low, high))
        return Piece(integral, inside, x, kinks.straightened(inside, terms.instance(function, x), x))


def by_primitive(draft: Draft, piece: Piece) -> Equations:
    """For polynomials times powers, logs, exponentials and Gaussians."""
    integral, inside, x, integrand = piece
    primitive = _Primitive(inside, x)
    for polynomial, shape in by_shape(inside.algebra.normal(integrand), x):
        primitive.add(polynomial, shape)
    whole = terms.add(*primitive.parts)
    draft.step("antiderivative", draft.by(primitive.check), term=integral, variable=x, primitive=whole)
    return [(Rational(1), draft.latest)]


def evaluate(
    draft: Draft,
    integral: Term,
    method: Callable[[Draft, Piece], Equations] = by_primitive,
    cuts: int = kinks.MAX_CUTS,
) -> Equations:
    """Add facts that give the integral's value, and so show that it exists. Its ends must be in order."""
    (function, low, high), piece = integral.args, Piece.of(draft, integral)
    if not (kink := kinks.first_kink(piece.integrand, piece.x)):
        return method(draft, piece)
    roots = (root.term for _, root in kinks.crossings(piece.inside, kink, piece.x))
    if not cuts or (at := next(filter(partial(_is_inside, draft, low, high), roots), None)) is None:
        raise NoClosedForm(f"it is not known where {kink} turns")
    parts = (Term("Integral", function, *ends) for ends in ((low, at), (at, high)))
    found = [equation for part in parts for equation in evaluate(draft, part, method, cuts - 1)]
    return [*found, (Rational(1), draft.step("cut_integral", term=integral, at=at).latest)]


def _is_inside(draft: Draft, low: Term, high: Term, at: Term) -> bool:
    """It may also be at an end, as long as it is not known to be."""
    context, sides = draft.goal.context, terms.within(at, low, high)
    if any(kinks.follows(context, Term(">=", *side.args)) for side in sides):
        return False
    return all(kinks.decide(context, side) for side in sides)


@dataclass
class _Primitive:
    """An antiderivative in the making. Each part is a product, so that the kernel finds its limits."""

    context: Context
    x: Term
    parts: list[Term] = field(default_factory=list)
    # Equal products of exponentials, which normal forms may split in two ways.
    identities: Equations = field(default_factory=list)

    def normal(self, term: Term) -> Rational:
        return self.context.algebra.normal(term)

    def slope(self, term: Term) -> Rational:
        try:
            return self.normal(derivative(smooth(term, self.x.name), self.x.name))
        except Rejected as error:
            raise NoClosedForm(str(error)) from None

    def is_zero(self, value: Rational) -> bool:
        return not value.scale or kinks.decide(self.context, relation(value.term, "Eq", 0))

    def add(self, polynomial: Rational, shape: Rational) -> None:
        x = self.x
        logarithm = self.normal(Term("log", Term("Abs", x)))
        logs = sum(shape.factors.get(p, 0) for p in logarithm.factors)
        power = self.slope((plain := shape / logarithm**logs).term) / plain * self.normal(x)
        if x.name not in power.term.free and logs >= 0:
            for degree, coefficient in enumerate(coefficients(polynomial, x)):
                lifted = plain * self.normal(x) ** (degree + 1)
                self.add_power(coefficient, lifted.term, power + degree + 1, logarithm.term, logs)
        elif not logs and x.name not in (growth := power / self.normal(x)).denominator.term.free:
            self.add_exponential(polynomial, shape.term, growth)
        else:
            self.add_other(polynomial, shape)

    def add_power(self, scale: Rational, power: Term, exponent: Rational, logarithm: Term, logs: int) -> None:
        """For power*logarithm**logs/x, where the power is x**exponent. By parts, again and again."""
        if not scale.scale:
            return
        if self.is_zero(exponent):
            self.parts.append((scale / Rational(logs + 1)).term * power * logarithm ** (logs + 1))
            return
        for count in range(logs, -1, -1):
            scale /= exponent
            self.parts.append(terms.multiply(scale.term, power, *[logarithm] * count))
            scale *= Rational(-count)

    def add_exponential(self, polynomial: Rational, shape: Term, growth: Rational) -> None:
        """The shape's derivative is `growth` times the shape."""
        x, (constant, *higher) = self.x, coefficients(growth, self.x)
        if not higher and self.is_zero(constant):
            for count, scale in enumerate(coefficients(polynomial, x), 1):
                self.parts.append((scale / Rational(count)).term * x**count * shape)
            return
        if len(higher) > 1:
            raise NoClosedForm(f"{shape} has no known antiderivative")
        found, rest = reduced(polynomial, x, lambda f: self.slope(f) + growth * self.normal(f), len(higher))
        self.parts += [scale.term * power * shape for scale, power in found]
        if rest.scale:
            self.add_gaussian(rest, shape, -constant / higher[0], -higher[0] / Rational(2))

    def add_gaussian(self, scale: Rational, shape: Term, centre: Rational, steepness: Rational) -> None:
        """The shape is a constant times exp(-steepness*(x - centre)**2)."""
        if kinks.follows(self.context, relation(steepness.term, "<=", 0)):
            raise NoClosedForm(f"{shape} has no known antiderivative")
        require(kinks.follows(self.context, relation(steepness.term, ">", 0)), f"{shape} may not fall off")
        # All exponentials go into one, so that its exponent is the one that a claim would have.
        outside = product(
            f**k
            for f, k in zip(shapes.factors(scale), scale.factors.values(), strict=True)
            if kinks.is_exp(f.term)
        )
        scale, shape = scale / outside, shape * outside.term
        root = self.normal(Term("sqrt", steepness.term))
        z = root.term * (self.x - centre.term)
        height = Term("exp", self.normal(Term("log", shape) + z**2).term)
        width = self.normal(Term("sqrt", Term("pi")) / 2) / root
        self.parts.append((scale * width).term * height * Term("erf", z))
        self.identities.append((scale, relation(shape, "Eq", height * Term("exp", -(z**2)))))

    def add_other(self, polynomial: Rational, shape: Rational) -> None:
        try:
            self.parts.append(
                integral_test.antiderivative(self.context.algebra, (polynomial * shape).term, self.x)
            )
        except Rejected as error:
            raise NoClosedForm(str(error)) from None

    def check(self, draft: Draft) -> Proof:
        """That the integrand is the derivative."""
        if draft.gap.scale:
            kinks.straighten(draft, self.x)
        if draft.gap.scale and self.identities:
            for _, identity in self.identities:
                draft.have(identity, draft.by(lambda case: case.step("logs").arithmetic(0)))
            draft.use(*self.identities)
        return draft.arithmetic()
