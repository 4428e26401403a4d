"""Rational functions over atoms, kept as products of irreducible polynomials. FLINT does the arithmetic."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache

from flint import fmpz_mpoly, fmpz_mpoly_ctx

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term

MAX_MONOMIALS = 20_000
MAX_BITS = 6000
_CACHED = 1 << 15

# An atom is any term that is not taken apart further. Atoms are ordered by their text.
Monomial = tuple[tuple[Term, int], ...]
# Primitive and irreducible, with its leading coefficient first and positive.
Polynomial = tuple[tuple[Monomial, int], ...]


class Rational:
    """`scale` times the product of `factors`, each to its non-zero power. It is never changed.

    A value that was made lately is given out again, so that what has been worked out from it is remembered.
    """

    scale: Fraction
    factors: Mapping[Polynomial, int]

    def __new__(cls, scale: int | Fraction, factors: Mapping[Polynomial, int] | None = None) -> Rational:
        powers = tuple([pair for pair in factors.items() if pair[1]]) if factors and scale else ()
        return _made(scale.numerator, scale.denominator, powers)

    @staticmethod
    @lru_cache(maxsize=_CACHED)
    def atom(term: Term) -> Rational:
        return Rational(1, {((((term, 1),), 1),): 1})

    def __mul__(self, other: Rational) -> Rational:
        return _times(self, other)

    def __pow__(self, power: int) -> Rational:
        return _power(self, power)

    def __truediv__(self, other: Rational) -> Rational:
        return self * other**-1

    def __neg__(self) -> Rational:
        return Rational(-self.scale, self.factors)

    def __add__(self, other: Rational | int) -> Rational:
        return total([self, Rational(other) if isinstance(other, int) else other])

    def __sub__(self, other: Rational | int) -> Rational:
        return self + -other

    @property
    def is_whole_number(self) -> bool:
        return not self.factors and self.scale.denominator == 1

    @cached_property
    def atoms(self) -> list[Term]:
        return _ordered(atom for factor in self.factors for atom in atoms_of(factor))

    @cached_property
    def denominator(self) -> Rational:
        return Rational(1, {p: -power for p, power in self.factors.items() if power < 0})

    def monomials(self) -> Iterator[tuple[Monomial, Fraction]]:
        """The numerator multiplied out, with the scale."""
        numerator = {p: power for p, power in self.factors.items() if power > 0}
        atoms, expanded = _expand([(1, numerator)])
        if self.scale:
            for monomial, coefficient in _from_flint(expanded, atoms):
                yield monomial, coefficient * self.scale

    def summands(self) -> list[Rational]:
        """One rational function for each monomial of the numerator."""
        return [product_of(monomial, scale) / self.denominator for monomial, scale in self.monomials()]

    @cached_property
    def term(self) -> Term:
        powers = sorted(((_term_of(p), power) for p, power in self.factors.items()), key=_reading_order)
        above = [terms.number(abs(self.scale.numerator)), *(t**power for t, power in powers if power > 0)]
        below = [terms.number(self.scale.denominator), *(t**-power for t, power in powers if power < 0)]
        if not powers:
            return terms.number(self.scale)
        if self.scale == -1 and list(self.factors.values()) == [1]:
            return _term_of(*self.factors, sign=-1)
        whole = terms.multiply(*above) / terms.multiply(*below)
        return -whole if self.scale < 0 else whole


@lru_cache(maxsize=_CACHED)
def _made(numerator: int, denominator: int, factors: tuple[tuple[Polynomial, int], ...]) -> Rational:
    value = object.__new__(Rational)
    value.scale, value.factors = Fraction(numerator, denominator), dict(factors)
    return value


@lru_cache(maxsize=_CACHED)
def _times(left: Rational, right: Rational) -> Rational:
    added = {p: power + left.factors.get(p, 0) for p, power in right.factors.items()}
    return Rational(left.scale * right.scale, {**left.factors, **added})


@lru_cache(maxsize=_CACHED)
def _power(base: Rational, power: int) -> Rational:
    require(bool(base.scale) or power >= 0, "division by zero")
    size = max(abs(base.scale.numerator), base.scale.denominator).bit_length() - 1
    require(size * abs(power) <= MAX_BITS, "a number is too large to work with exactly")
    return Rational(base.scale**power, {p: own * power for p, own in base.factors.items()})


def product_of(monomial: Monomial, scale: int | Fraction = 1) -> Rational:
    return Rational(scale, {((((atom, 1),), 1),): power for atom, power in monomial})


def product(parts: Iterable[Rational]) -> Rational:
    return math.prod(parts, start=Rational(1))


def total(summands: Iterable[Rational]) -> Rational:
    parts = tuple([part for part in summands if part.scale])
    return _total(parts) if parts[1:] else parts[0] if parts else Rational(0)


@lru_cache(maxsize=_CACHED)
def _total(parts: tuple[Rational, ...]) -> Rational:
    if not any(part.factors for part in parts):
        return Rational(sum(part.scale for part in parts))
    shared = common_factor(parts)
    unit = math.lcm(*(part.scale.denominator for part in parts))
    atoms, expanded = _expand([(int(part.scale * unit), (part / shared).factors) for part in parts])
    content, factors = expanded.factor()
    found = Rational(int(content), {_from_flint(factor, atoms): int(power) for factor, power in factors})
    return found * Rational(Fraction(1, unit), shared.factors)


def common_factor(parts: Sequence[Rational]) -> Rational:
    """The most by which they all can be divided, so that none is left with a denominator."""
    below = (p for part in parts for p, power in part.factors.items() if power < 0)
    candidates = dict.fromkeys([*parts[0].factors, *below])
    return Rational(1, {p: min(part.factors.get(p, 0) for part in parts) for p in candidates})


def atoms_of(polynomial: Polynomial) -> Iterator[Term]:
    return (atom for monomial, _ in polynomial for atom, _ in monomial)


def _ordered(atoms: Iterable[Term]) -> list[Term]:
    return sorted(set(atoms), key=lambda atom: atom.text)


def _reading_order(power: tuple[Term, int]) -> tuple[int, str]:
    return power[0].depth, power[0].text


def _expand(products: list[tuple[int, Mapping[Polynomial, int]]]) -> tuple[tuple[Term, ...], fmpz_mpoly]:
    used = {p for _, factors in products for p, power in factors.items() if power}
    atoms = tuple(_ordered(atom for p in used for atom in atoms_of(p)))
    ring = _ring(len(atoms))
    result = ring.constant(0)
    for coefficient, factors in products:
        part = ring.constant(coefficient)
        for p, power in factors.items():
            require(power <= 1000, "a polynomial's degree is too large to work with")
            for _ in range(power):
                part *= _to_flint(p, atoms)
                require(len(part) <= MAX_MONOMIALS, "a polynomial is too large to work with")
        result += part
    return atoms, result


@lru_cache(maxsize=256)
def _ring(size: int) -> fmpz_mpoly_ctx:
    return fmpz_mpoly_ctx.get(("x", size or 1), "lex")


@lru_cache(maxsize=8192)
def _to_flint(polynomial: Polynomial, atoms: tuple[Term, ...]) -> fmpz_mpoly:
    powers = ((dict(monomial), coefficient) for monomial, coefficient in polynomial)
    return _ring(len(atoms)).from_dict({tuple(found.get(a, 0) for a in atoms): c for found, c in powers})


def _from_flint(polynomial: fmpz_mpoly, atoms: tuple[Term, ...]) -> Polynomial:
    return tuple(
        (tuple((atom, int(power)) for atom, power in zip(atoms, powers, strict=False) if power), int(c))
        for powers, c in polynomial.terms()
    )


@lru_cache(maxsize=8192)
def _term_of(polynomial: Polynomial, sign: int = 1) -> Term:
    above: list[Term] = []
    below: list[Term] = []
    for monomial, coefficient in polynomial:
        powers = (atom**power for atom, power in sorted(monomial, key=_reading_order))
        part = terms.multiply(terms.number(abs(coefficient)), *powers)
        (above if coefficient * sign > 0 else below).append(part)
    return terms.add(*above, *(-part for part in below))
