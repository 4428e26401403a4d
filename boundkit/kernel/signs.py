"""Sign conditions on polynomials, as z3 sees them: each atom is a fresh unknown."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache

from flint import fmpq

from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Polynomial, Rational, atoms_of
from boundkit.kernel.smt import decide, numeral, run

Signs = frozenset[int]
type Number = int | fmpq
_ALLOWED = {"<": {-1}, "Eq": {0}, ">": {1}, "<=": {-1, 0}, ">=": {0, 1}, "Ne": {-1, 1}}
SIGNS: dict[str, Signs] = {op: frozenset(signs) for op, signs in _ALLOWED.items()}
ANY_SIGN = frozenset({-1, 0, 1})
# For each effort: z3's own repeatable count of work, and CPU milliseconds in case it stops counting.
EFFORTS = ((150_000, 1000), (2_000_000, 2000), (20_000_000, 6000))
_CACHED = 1 << 15
_SMALL_INTEGERS, _MOST_TRIES = (1, 0, 2, -1, 4), 60
_SMALL = (1, 0, 2, -1, fmpq(1, 2), 4)
_OPERATORS = {signs: {"Eq": "=", "Ne": "distinct"}.get(op, op) for op, signs in SIGNS.items()}


@dataclass(frozen=True, eq=False)
class Literal:
    """The sign of `value` is one of `signs`. Its denominator is not zero, since every term is defined."""

    value: Rational
    signs: Signs

    @property
    def literals(self) -> list[Literal]:
        return [self]

    @cached_property
    def of_unit(self) -> tuple[Rational, Signs]:
        """The value without its scale, which must not be 0, and the signs that this may have."""
        side = 1 if self.value.scale > 0 else -1
        return Rational(1, self.value.factors), frozenset(side * sign for sign in self.signs)


@dataclass(frozen=True, eq=False)
class Junction:
    op: str  # "and" or "or"
    parts: tuple[Formula, ...]

    @cached_property
    def literals(self) -> list[Literal]:
        return [literal for part in self.parts for literal in part.literals]


Formula = Literal | Junction


# A formula that was made lately is given out again, so that what has been found about it is remembered.
literal = lru_cache(maxsize=_CACHED)(Literal)
_junction = lru_cache(maxsize=_CACHED)(Junction)


def sign_is(value: Rational, op: str) -> Literal:
    return literal(value, SIGNS[op])


def all_of(*parts: Formula) -> Junction:
    return _junction("and", parts)


def any_of(*parts: Formula) -> Formula:
    return _junction("or", parts)


@lru_cache(maxsize=_CACHED)
def atoms_in(formula: Formula) -> tuple[Term, ...]:
    """Each of them once."""
    if isinstance(formula, Literal):
        return tuple(formula.value.atoms)
    return tuple(dict.fromkeys([atom for part in formula.parts for atom in atoms_in(part)]))


def impossible(formulas: Iterable[Formula], is_integer: Callable[[Term], bool], effort: int) -> bool:
    """True only when no values of the atoms satisfy all the formulas: two of them clash, or z3 shows it."""
    whole = all_of(*formulas)
    if _has_clash(whole):
        return True
    integers = frozenset(filter(is_integer, atoms_in(whole)))
    return not _has_small_solution(whole, integers) and _is_refuted(whole, integers, effort)


def _has_clash(whole: Junction) -> bool:
    """Whether no sign is left for one value, as with x > 0 and -2*x >= 0."""
    left: dict[Rational, Signs] = {}
    for part in whole.parts:
        if isinstance(part, Literal) and part.value.scale:
            unit, signs = part.of_unit
            left[unit] = left.get(unit, ANY_SIGN) & signs
    return not all(left.values())


@lru_cache(maxsize=_CACHED)
def _is_refuted(whole: Junction, integers: frozenset[Term], effort: int) -> bool:
    questions = Encoder(whole, integers.__contains__).questions(effort)
    return any(decide(problem, method, *EFFORTS[effort]) == "unsat" for problem, method in questions)


@lru_cache(maxsize=_CACHED)
def _has_small_solution(whole: Junction, integers: frozenset[Term]) -> bool:
    """Only for speed: most questions have one, which is found sooner than z3 is asked."""
    atoms = atoms_in(whole)
    places = {atom: place for place, atom in enumerate(atoms, 1)}
    due: list[list[Formula]] = [
        [] for _ in range(len(atoms) + 1)
    ]  # by the number of atoms that they wait for
    for part in whole.parts:
        due[max(map(places.__getitem__, atoms_in(part)), default=0)].append(part)
    values: dict[Term, Number] = {}
    untried: list[Iterator[Number]] = []
    for _ in range(_MOST_TRIES):
        if all(_holds(formula, values) for formula in due[len(untried)]):
            if len(untried) == len(atoms):
                return True
            untried.append(iter(_SMALL_INTEGERS if atoms[len(untried)] in integers else _SMALL))
        value = None
        while untried and (value := next(untried[-1], None)) is None:
            untried.pop()
        if value is None:
            break
        values[atoms[len(untried) - 1]] = value
    return False


def _holds(formula: Formula, values: Mapping[Term, Number]) -> bool:
    if isinstance(formula, Junction):
        return (all if formula.op == "and" else any)(_holds(part, values) for part in formula.parts)
    sign: Number = formula.value.scale.numerator
    for p, power in formula.value.factors.items():
        value: Number = 0
        for monomial, coefficient in p:
            part: Number = coefficient
            for atom, exponent in monomial:
                part *= values[atom] ** exponent
            value += part
        if power < 0 and not value:
            return False
        sign *= value if power % 2 else value * value
    return (sign > 0) - (sign < 0) in formula.signs


def possible(formulas: Iterable[Formula]) -> bool:
    """True only when z3 finds real values of the atoms that satisfy all the formulas."""
    return run(next(Encoder(all_of(*formulas), lambda atom: False).scripts(1)), *EFFORTS[1]) == "sat"


class Encoder:
    def __init__(self, formula: Formula, is_integer: Callable[[Term], bool]) -> None:
        self.formula = formula
        self.names = {atom: f"x{place}" for place, atom in enumerate(atoms_in(formula))}
        self.integers = {atom for atom in self.names if is_integer(atom)}
        self.polynomials = {p: self.polynomial(p) for lit in formula.literals for p in lit.value.factors}

    def scripts(self, effort: int) -> Iterator[str]:
        return (f"{problem}(check-sat-using {method})" for problem, method in self.questions(effort))

    def questions(self, effort: int) -> Iterator[tuple[str, str]]:
        """Nonlinear problems go to the procedure for the reals, which knows of integers only by `gap`."""
        gaps = "".join(self.gap(p) for p in self.polynomials if self.integers.issuperset(atoms_of(p)))
        problem = f"(assert {self.write(self.formula)}){gaps}"
        linear = all(_is_linear(literal.value) for literal in self.formula.literals)
        if not linear:
            method = f"(using-params qfnra-nlsat :variable_ordering_strategy {effort % 2})"
            yield self.declarations(set()) + problem, method
        if linear or (effort == 1 and len(self.integers) == len(self.names)):
            yield self.declarations(self.integers) + problem, "smt"

    def declarations(self, integers: set[Term]) -> str:
        return "".join(
            f"(declare-const {x} {'Int' if a in integers else 'Real'})" for a, x in self.names.items()
        )

    def gap(self, p: Polynomial) -> str:
        """A polynomial in integers steps over the values between two multiples of its coefficients' gcd."""
        step = math.gcd(*(c for monomial, c in p if monomial))
        rest = sum(c for monomial, c in p if not monomial) % step
        text = self.polynomials[p]
        return f"(assert (or (<= {text} {numeral(rest - step)}) (= {text} {rest}) (>= {text} {rest + step})))"

    def polynomial(self, p: Polynomial) -> str:
        products = ([numeral(c), *(self.names[a] for a, power in m for _ in range(power))] for m, c in p)
        return "(+ 0 " + " ".join(f"(* 1 {' '.join(parts)})" for parts in products) + ")"

    def write(self, formula: Formula) -> str:
        if isinstance(formula, Junction):
            neutral = "true" if formula.op == "and" else "false"
            return f"({formula.op} {neutral} {' '.join(map(self.write, formula.parts))})"
        value = formula.value
        if len(formula.signs) in (0, 3):
            return "true" if formula.signs else "false"
        # Only the parity of a power bears on the sign.
        factors = [self.polynomials[p] for p, power in value.factors.items() for _ in range(2 - power % 2)]
        sign = numeral((value.scale > 0) - (value.scale < 0))
        poles = "".join(f" (distinct {self.polynomials[p]} 0)" for p in value.denominator.factors)
        return f"(and ({_OPERATORS[formula.signs]} (* 1 {sign} {' '.join(factors)}) 0){poles})"


def _is_linear(value: Rational) -> bool:
    degrees = (abs(k) * max(sum(power for _, power in m) for m, _ in p) for p, k in value.factors.items())
    return sum(degrees) <= 1
