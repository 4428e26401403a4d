"""Sign conditions on polynomials, as z3 sees them: each atom is a fresh unknown."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Polynomial, Rational, atoms_of
from boundkit.kernel.smt import numeral, run

Signs = frozenset[int]
_ALLOWED = {"<": {-1}, "Eq": {0}, ">": {1}, "<=": {-1, 0}, ">=": {0, 1}, "Ne": {-1, 1}}
SIGNS: dict[str, Signs] = {op: frozenset(signs) for op, signs in _ALLOWED.items()}
ANY_SIGN = frozenset({-1, 0, 1})
# For each effort: z3's own repeatable count of work, and CPU milliseconds in case it stops counting.
EFFORTS = ((150_000, 1000), (2_000_000, 2000), (20_000_000, 6000))
_SMALL, _MOST_TRIES = (1, 0, 2, -1, 4), 120
_OPERATORS = {signs: {"Eq": "=", "Ne": "distinct"}.get(op, op) for op, signs in SIGNS.items()}


@dataclass(frozen=True, eq=False)
class Literal:
    """The sign of `value` is one of `signs`. Its denominator is not zero, since every term is defined."""

    value: Rational
    signs: Signs

    @property
    def literals(self) -> list[Literal]:
        return [self]


@dataclass(frozen=True, eq=False)
class Junction:
    op: str  # "and" or "or"
    parts: tuple[Formula, ...]

    @cached_property
    def literals(self) -> list[Literal]:
        return [literal for part in self.parts for literal in part.literals]


Formula = Literal | Junction


def sign_is(value: Rational, op: str) -> Literal:
    return Literal(value, SIGNS[op])


def all_of(*parts: Formula) -> Junction:
    return Junction("and", parts)


def any_of(*parts: Formula) -> Formula:
    return Junction("or", parts)


def atoms_in(formula: Formula) -> list[Term]:
    return [atom for literal in formula.literals for atom in literal.value.atoms]


def impossible(formulas: Iterable[Formula], is_integer: Callable[[Term], bool], effort: int) -> bool:
    """True only when z3 shows that no values of the atoms satisfy all the formulas."""
    whole = all_of(*formulas)
    return not _has_small_solution(whole) and any(
        run(script, *EFFORTS[effort]) == "unsat" for script in Encoder(whole, is_integer).scripts(effort)
    )


def _has_small_solution(whole: Junction) -> bool:
    """Only for speed: most questions have one in integers, which is found sooner than z3 is started."""
    places = {atom: place for place, atom in enumerate(dict.fromkeys(atoms_in(whole)))}
    due: list[list[Formula]] = [[] for _ in range(len(places) + 1)]
    for part in whole.parts:
        due[max((places[atom] + 1 for atom in atoms_in(part)), default=0)].append(part)
    values: list[int] = []
    tries = iter(range(_MOST_TRIES))

    def holds(formula: Formula) -> bool:
        if isinstance(formula, Junction):
            return (all if formula.op == "and" else any)(map(holds, formula.parts))
        sign = formula.value.scale.numerator
        for p, power in formula.value.factors.items():
            value = sum([c * math.prod([values[places[a]] ** k for a, k in m]) for m, c in p])
            if power < 0 and not value:
                return False
            sign *= value ** (2 - power % 2)
        return (sign > 0) - (sign < 0) in formula.signs

    def extends() -> bool:
        if next(tries, None) is None or not all(map(holds, due[len(values)])):
            return False
        for value in _SMALL if len(values) < len(places) else ():
            values.append(value)
            if extends():
                return True
            values.pop()
        return len(values) == len(places)

    return extends()


def possible(formulas: Iterable[Formula]) -> bool:
    """True only when z3 finds real values of the atoms that satisfy all the formulas."""
    return run(next(Encoder(all_of(*formulas), lambda atom: False).scripts(1)), *EFFORTS[1]) == "sat"


class Encoder:
    def __init__(self, formula: Formula, is_integer: Callable[[Term], bool]) -> None:
        self.formula = formula
        self.names = {atom: f"x{place}" for place, atom in enumerate(dict.fromkeys(atoms_in(formula)))}
        self.integers = {atom for atom in self.names if is_integer(atom)}
        self.polynomials = {p: self.polynomial(p) for lit in formula.literals for p in lit.value.factors}

    def scripts(self, effort: int) -> Iterator[str]:
        """Nonlinear problems go to the procedure for the reals, which knows of integers only by `gap`."""
        gaps = "".join(self.gap(p) for p in self.polynomials if self.integers.issuperset(atoms_of(p)))
        problem = f"(assert {self.write(self.formula)}){gaps}"
        linear = all(_is_linear(literal.value) for literal in self.formula.literals)
        if not linear:
            method = f"(using-params qfnra-nlsat :variable_ordering_strategy {effort % 2})"
            yield f"{self.declarations(set())}{problem}(check-sat-using {method})"
        if linear or (effort == 1 and len(self.integers) == len(self.names)):
            yield f"{self.declarations(self.integers)}{problem}(check-sat-using smt)"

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
