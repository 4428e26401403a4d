"""Gosper's algorithm with parameters, which is also the heart of Zeilberger's. Its answers are guesses."""

from collections.abc import Sequence

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Rational, product, total
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Clock

MAX_DEGREE = 12
MAX_SHIFT = 20


def is_rational_in(value: Rational, k: Term) -> bool:
    return all(atom is k or k.name not in atom.free for atom in value.atoms)


def _part_with(value: Rational, k: Term, side: int) -> Rational:
    """The factors with k in the numerator (side 1) or the denominator (side -1)."""
    held = (f for f in value.factors.items() if f[1] * side > 0 and k in Rational(1, {f[0]: 1}).atoms)
    return Rational(1, {p: abs(power) for p, power in held})


def telescope(
    algebra: Algebra, k: Term, target: Term, helpers: Sequence[Term]
) -> tuple[list[Rational], Rational]:
    """Find c free of k, and r, such that target + sum(c * helpers) is G(k + 1) - G(k) for G = r * target."""

    def shift(value: Rational, by: int) -> Rational:
        return algebra.normal(terms.substitute(value.term, {k.name: k + by}))

    base = algebra.normal(target)
    require(bool(base.scale), "the term is zero")
    ratio = algebra.normal(terms.substitute(target, {k.name: k + 1})) / base
    require(bool(ratio.scale), "the next term is zero")
    multiples = [Rational(1), *(algebra.normal(helper) / base for helper in helpers)]
    require(
        all(is_rational_in(value, k) for value in (ratio, *multiples)), "the terms are not hypergeometric"
    )
    common = Rational(1)
    for multiple in multiples:
        common *= _part_with(multiple * common, k, -1)
    ratio = ratio * common / shift(common, 1)
    # Gosper's form: ratio = a(k)/b(k) * c(k + 1)/c(k), where no factor of a is a factor of b moved forward.
    b, c = _part_with(ratio, k, -1), Rational(1)
    a = ratio * b
    for distance in range(1, MAX_SHIFT):
        for factor in shapes.factors(_part_with(a, k, 1)):
            earlier = shift(factor, -distance)
            while factor.factors.keys() <= a.factors.keys() and earlier.factors.keys() <= b.factors.keys():
                a, b = a / factor, b / earlier
                c *= product(shift(factor, -step) for step in range(1, distance + 1))
    b = shift(b, -1)
    sides = [c * common * multiple for multiple in multiples]
    powers = [Rational.atom(k) ** degree for degree in range(1 + _degree_bound(a, b, sides, k))]
    columns = [a * shift(power, 1) - b * power for power in powers] + [-side for side in sides[1:]]
    solution = solve([_coefficients(column, k) for column in (*columns, sides[0])])
    polynomial = total(weight * power for weight, power in zip(solution, powers, strict=False))
    return solution[len(powers) :], b * polynomial / (c * common)


def _coefficients(value: Rational, k: Term) -> dict[int, Rational]:
    return {
        dict(monomial).get(k, 0): c for monomial, c in shapes.grouped(value, lambda atom: atom is k).items()
    }


def _degree_bound(a: Rational, b: Rational, sides: list[Rational], k: Term) -> int:
    top = max(max(_coefficients(side, k), default=0) for side in sides)
    first, second = _coefficients(a, k), _coefficients(b, k)
    degree = max([*first, *second])
    bound = top - degree
    if max(_coefficients(a - b, k), default=-1) < degree:
        special = (second.get(degree - 1, Rational(0)) - first.get(degree - 1, Rational(0))) / first[degree]
        bound = max(bound + 1, int(special.scale) if special.is_whole_number else 0)
    require(bound <= MAX_DEGREE, "the degree is too high")
    return bound


def solve(columns: list[dict[int, Rational]]) -> list[Rational]:
    """Weights with which the other columns add up to the last, by Gaussian elimination."""
    degrees = sorted({degree for column in columns for degree in column}, reverse=True)
    rows = [[column.get(degree, Rational(0)) for column in columns] for degree in degrees]
    pivots: dict[int, list[Rational]] = {}
    for place in range(len(columns) - 1):
        Clock.check()
        candidates = [row for row in rows if row[place].scale]
        if candidates:
            chosen = min(candidates, key=lambda row: len(row[place].factors))
            rows.remove(chosen)
            unit = [entry / chosen[place] for entry in chosen]
            for row in (row for row in (*rows, *pivots.values()) if row[place].scale):
                row[:] = [entry - row[place] * own for entry, own in zip(row, unit, strict=True)]
            pivots[place] = unit
    require(not any(row[-1].scale for row in rows), "the sum does not telescope")
    return [pivots[place][-1] if place in pivots else Rational(0) for place in range(len(columns) - 1)]
