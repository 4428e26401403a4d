"""Asymptotic series in x, log(x), log(log(x)) and exponentials, each with the size of what it leaves out."""

from collections.abc import Callable, Iterable
from functools import cmp_to_key

import sympy

from boundkit.bounds.evaluation import Exact
from boundkit.bounds.evaluation.walker import outermost_range
from boundkit.errors import InputError

TERMS = 6
# A monomial is a set of (base, exponent). Base 0 is x, base 1 is log(x), and so on; a base that is itself
# a monomial stands for its exponential.
type Base = int | Monomial
Monomial = frozenset[tuple[Base, sympy.Expr]]

ONE: Monomial = frozenset()
_DEEPEST = 99  # a logarithm so deep that dividing by it only says "smaller, by an unknown factor"
VANISHING: Monomial = frozenset({(_DEEPEST, -sympy.S.One)})


def level(depth: int, exponent: sympy.Expr = 1) -> Monomial:
    return frozenset({(depth, sympy.S(exponent))})


def sign_of(constant: sympy.Expr) -> int:
    """The sign of a constant. A symbolic one is taken to be 0 only if it always is."""
    signs = Exact.signs(constant) - {0}
    if len(signs) > 1:
        raise InputError(
            f"the order of growth depends on the sign of {constant}: give values for its variables"
        )
    return min(signs, default=0)


def times(left: Monomial, right: Monomial, power: sympy.Expr = 1) -> Monomial:
    exponents = dict(left)
    for base, exponent in right:
        exponents[base] = _tidy(exponents.get(base, 0) + power * exponent)
    return frozenset((base, exponent) for base, exponent in exponents.items() if exponent != 0)


def compare(left: Monomial, right: Monomial) -> int:
    """+1 if left/right tends to infinity, -1 if to 0, and 0 if they are the same."""
    ratio = dict(times(left, right, -1))
    if all(isinstance(base, int) for base in ratio):
        return sign_of(ratio[min(ratio)]) if ratio else 0
    return sign_of(ratio[max(ratio, key=lambda base: BY_SIZE(logarithm_of(base)))])


BY_SIZE = cmp_to_key(compare)


def logarithm_of(base: Base) -> Monomial:
    return level(base + 1) if isinstance(base, int) else base


class Series:
    """A sum of coefficient × monomial, largest first, plus O(error) unless `error` is None."""

    def __init__(self, terms: Iterable[tuple[Monomial, sympy.Expr]] = (), *errors: Monomial | None) -> None:
        collected: dict[Monomial, sympy.Expr] = {}
        for monomial, coefficient in terms:
            collected[monomial] = collected.get(monomial, 0) + coefficient
        self.error = max((error for error in errors if error is not None), key=BY_SIZE, default=None)
        kept = [x for x in collected if self.error is None or compare(x, self.error) > 0]
        tidied = [(x, _tidy(collected[x])) for x in sorted(kept, key=BY_SIZE, reverse=True)]
        self.terms = [(monomial, coefficient) for monomial, coefficient in tidied if coefficient != 0]
        if len(self.terms) > TERMS:
            self.terms, self.error = self.terms[:TERMS], self.terms[TERMS][0]

    @classmethod
    def constant(cls, value: sympy.Expr) -> Series:
        return cls([(ONE, sympy.S(value))])

    @property
    def size(self) -> Monomial | None:
        return self.terms[0][0] if self.terms else self.error

    @property
    def leading(self) -> tuple[Monomial, sympy.Expr]:
        if not self.terms and self.error is not None:
            raise InputError("the order of growth was not found: the leading terms cancel")
        if self.terms and _may_vanish(self.terms[0][1]):
            raise InputError(f"the order of growth was not found: {self.terms[0][1]} may be 0")
        return self.terms[0] if self.terms else (ONE, sympy.S.Zero)

    @property
    def direction(self) -> int:
        """+1 if it diverges, 0 if it tends to a constant that is not 0, and -1 if to 0."""
        return compare(self.leading[0], ONE) if self.size is not None else -1

    def __add__(self, other: Series) -> Series:
        return Series([*self.terms, *other.terms], self.error, other.error)

    def __sub__(self, other: Series) -> Series:
        return self + other * Series.constant(-1)

    def __mul__(self, other: Series) -> Series:
        pairs = ((self.error, other.size), (other.error, self.size))
        errors = [times(error, size) for error, size in pairs if error is not None and size is not None]
        return Series(((times(x, y), a * b) for x, a in self.terms for y, b in other.terms), *errors)

    def power(self, exponent: sympy.Expr) -> Series:
        if self.size is None and exponent.is_positive:
            return self
        monomial, coefficient = self.leading
        if coefficient.is_negative and not exponent.is_integer:
            raise InputError("the bound is undefined for large values: it takes a root of a negative number")
        rest = self._past_leading().taylor(lambda n: sympy.expand_func(sympy.binomial(exponent, n)))
        return Series([(times(ONE, monomial, exponent), coefficient**exponent)]) * rest

    def log(self) -> Series:
        monomial, coefficient = self.leading
        if coefficient.is_negative:
            raise InputError("the bound is undefined for large values: it takes the log of a negative number")
        head = [(ONE, sympy.log(coefficient)), *((logarithm_of(base), power) for base, power in monomial)]
        return Series(head) + self._past_leading().taylor(lambda n: -sympy.Rational((-1) ** n, n) if n else 0)

    def exp(self) -> Series:
        if self.error is not None and compare(self.error, ONE) >= 0:
            raise InputError("the order of growth was not found: an exponent is not known closely enough")
        shallower = {level(depth + 1): depth for depth in range(_DEEPEST)}
        head = frozenset((shallower.get(x, x), c) for x, c in self.terms if compare(x, ONE) > 0)
        small = Series([(x, c) for x, c in self.terms if compare(x, ONE) < 0], self.error)
        factor = sympy.exp(dict(self.terms).get(ONE, 0))
        return Series([(head, factor)]) * small.taylor(lambda n: 1 / sympy.factorial(n))

    def taylor(self, coefficient: Callable[[int], sympy.Expr]) -> Series:
        """A power series at this one, which tends to 0."""
        total, power = Series(), Series.constant(1)
        for n in range(TERMS):
            total, power = total + Series.constant(coefficient(n)) * power, power * self
        ends = all(coefficient(n) == 0 for n in (TERMS, TERMS + 1))
        return total if ends else total + Series([], power.size)

    def _past_leading(self) -> Series:
        """The series over its leading term, less 1."""
        monomial, coefficient = self.leading
        if coefficient == 0:
            raise InputError("the order of growth was not found: it divides by 0, or takes its logarithm")
        return Series(self.terms[1:], self.error) * Series([(times(ONE, monomial, -1), 1 / coefficient)])


def _may_vanish(constant: sympy.Expr) -> bool:
    """Whether an infinite sum in it may be 0 or cancel another term, as in 1 - Sum(1/2**i, (i, 1, oo))."""
    stand_ins = {}
    for total in constant.atoms(sympy.Sum):
        term, index, first, last = outermost_range(total)
        if last is sympy.oo:
            terms = term.subs(index, first + sympy.Dummy(integer=True, nonnegative=True))
            sign = 1 if terms.is_nonnegative else -1 if terms.is_nonpositive else sympy.Dummy(real=True)
            stand_ins[total] = sign * sympy.Dummy(positive=True)
    parts = [part for part in (*stand_ins, *constant.atoms(sympy.Add)) if part.has(*stand_ins)]
    return any({-1, 1} <= Exact.signs(part.xreplace(stand_ins)) for part in parts)


def _tidy(constant: sympy.Expr) -> sympy.Expr:
    """0 for a constant that is 0 in disguise, such as log(6) - log(2) - log(3)."""
    constant = sympy.S(constant)
    if not constant.is_Add:
        return constant
    if constant.is_number and not constant.has(sympy.Sum, sympy.Limit):
        return constant if 0 not in Exact.signs(constant) else sympy.simplify(constant)
    return sympy.S.Zero if sympy.expand(constant) == 0 else constant
