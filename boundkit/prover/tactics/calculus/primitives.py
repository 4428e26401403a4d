"""Antiderivatives by undetermined coefficients, after Risch and Norman."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache

from boundkit.kernel.atoms import is_root
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, product_of
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus import kinks
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.sums import integral_test, telescoping

ROUNDS, MAX_GUESSES = 5, 20


def summands(value: Rational, x: Term) -> list[tuple[Rational, Rational]]:
    """Pairs of a constant and a shape in x, whose products add up to the value."""
    below = value.denominator / shapes.fixed_part(value.denominator, x)
    groups = shapes.grouped(value * below, lambda atom: x.name in atom.free)
    return [(constant, product_of(monomial) / below) for monomial, constant in groups.items()]


def slope(context: Context, term: Term, x: Term) -> Rational:
    return context.algebra.normal(derivative(smooth(term, x.name), x.name))


@lru_cache(maxsize=256)
def primitive(context: Context, integrand: Term, x: Term) -> Term | None:
    """The derivatives of one round's guesses suggest those of the next."""
    target = context.algebra.normal(integrand)
    slope(context, integrand, x)  # raises if it has an unknown function in it
    slopes: dict[Term, Rational] = {}
    seen: set[Term] = set()
    latest = [target]
    # A root of a log, say, has an antiderivative by the chain rule or not at all.
    inner = (part for atom in target.atoms if is_root(atom) for part in terms.subterms(atom))
    for _ in range(1 if any(part.op == "log" and x.name in part.free for part in inner) else ROUNDS):
        new = {m.term: m for value in latest for _, m in summands(value, x) if m.term not in seen}
        seen |= new.keys()
        latest = []
        for guess in (guess for shape in new.values() for guess in _guesses(context, shape, x)):
            Clock.check()
            if guess not in slopes and len(slopes) < MAX_GUESSES and _may_serve(context, guess, target, x):
                slopes[guess] = slope(context, guess, x)
                latest.append(slopes[guess])
        if not latest:
            break
        with suppress(Rejected):
            weights = _weights(context, [*slopes.values(), target], x)
            return terms.add(*(c.term * part for c, part in zip(weights, slopes, strict=True) if c.scale))
    return None


def _may_serve(context: Context, guess: Term, target: Rational, x: Term) -> bool:
    """Differentiating deepens each pole, and as a rule takes at most one from the degree."""

    def degree(value: Rational) -> int:
        return max((dict(monomial).get(x, 0) for monomial, _ in value.monomials()), default=0)

    value = context.algebra.normal(guess)
    poles = (
        p
        for p in value.denominator.factors
        if x.name in (f := Rational(1, {p: 1}).term).free and not kinks.is_exp(f)
    )
    is_shallow = all(value.factors[p] > target.factors.get(p, 0) for p in poles)
    return x.name in guess.free and is_shallow and degree(value) <= degree(target) + 2


def _weights(context: Context, values: Sequence[Rational], x: Term) -> list[Rational]:
    """The constants with which the others add up to the last."""
    powers = [value.denominator.factors for value in values]
    below = Rational(1, {p: max(each.get(p, 0) for each in powers) for own in powers for p in own})
    rows: dict[object, int] = {}
    cleared = (context.algebra.normal((value * below).term) for value in values)  # roots have multiplied
    groups = (shapes.grouped(value, lambda atom: x.name in atom.free) for value in cleared)
    return telescoping.solve([{rows.setdefault(m, len(rows)): c for m, c in each.items()} for each in groups])


def _guesses(context: Context, shape: Rational, x: Term) -> Iterator[Term]:
    normal = context.algebra.normal

    def signed(op: str, value: Term) -> Iterator[Term]:
        yield from (Term(op, u) for u in (value, -value) if kinks.follows(context, relation(u, ">", 0)))

    yield x
    below = shapes.factors(shape.denominator)
    multiples = [Rational(1), normal(x), *below]
    for atom in (atom for atom in shape.atoms if atom is not x and x.name in atom.free):
        growth = slope(context, atom, x) / normal(atom)
        multiples += [growth if atom.op in ("sin", "cos") else growth**-1]
        if atom.op in ("log", "atan", "erf"):
            yield atom
        if atom.op == "exp" and any(f.term.op == "+" for f in below):
            yield Term("atan", atom)
        if atom.op in ("sin", "cos"):
            yield from signed("log", atom)
    for multiple in multiples:
        guess = normal((shape * multiple).term)
        yield (guess / shapes.fixed_part(guess, x)).term
    for factor in below:
        yield from signed("log", factor.term)
    with suppress(Rejected):
        yield from integral_test.arcs(context.algebra, shape, x)
    for root in (atom for atom in shape.atoms if atom.op == "**" and atom.args[1].value * 2 == 1):
        rise = slope(context, root.args[0], x)
        bend = slope(context, rise.term, x)
        if bend.scale and x.name not in bend.term.free:  # the root of a quadratic
            falls = context.algebra.has_sign(bend, "<")
            line = rise.term / Term("sqrt", (bend * Rational(-2 if falls else 2)).term)
            yield from [Term("atan", line / root)] if falls else signed("log", line + root)
