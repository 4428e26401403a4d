"""Normal forms: each term as a rational function of atoms such as x, exp(x), log(1 + x) and factorial(n).

A normal form equals its term, and its atoms and denominators are defined, at each point of the context where
the term is defined. Nothing is promised elsewhere, so the context checks definedness before it comes here.
"""

import math
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import ctx, fmpq, fmpz

from boundkit.kernel import gram, limits, special_forms, suprema
from boundkit.kernel.atoms import atom_facts, is_root, power_rule
from boundkit.kernel.evaluation import PRECISIONS, Evaluator
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_expression
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, elementary
from boundkit.kernel.language.probability import ALL_MEANS
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Polynomial, Rational, product, product_of, total
from boundkit.kernel.signs import (
    ANY_SIGN,
    SIGNS,
    Formula,
    Signs,
    all_of,
    any_of,
    atoms_in,
    impossible,
    literal,
)
from boundkit.kernel.values import as_fraction
lazy from boundkit.kernel.context import Context

MAX_POWER = 200
MAX_ROOT = 12
MAX_UNROLLED = 40
_DISCRETE = ("Sum", "Product", "factorial", "binomial", "harmonic", "floor", "ceiling")


class Algebra:
    """Normal forms and signs under the simple facts of a context."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self._normal: dict[Term, Rational] = {}
        self._signs: dict[Polynomial, Signs] = {}
        self._facts: dict[Term, list[Formula]] = {}
        self._bearing: dict[tuple[Term, ...], list[Formula]] = {}
        self._known_of: dict[Term, list[Formula]] = {}
        self.known = [self.formula(fact, reduced=False) for fact in context.facts]
        for fact in self.known:
            for atom in atoms_in(fact):
                self._known_of.setdefault(atom, []).append(fact)
        self._signs.clear()  # these were found without the facts
        self._bearing.clear()

    def formula(self, statement: Term, truth: bool = True, reduced: bool = True) -> Formula:
        """A formula that holds wherever the statement has the given truth value."""
        if statement.op in terms.RELATIONS:
            signs = SIGNS[statement.op] if truth else ANY_SIGN - SIGNS[statement.op]
            left, right = statement.args
            gap = Rational(0) if left is right else self.normal(left - right)  # as in "this mean exists"
            return literal(self.reduced(gap) if reduced else gap, signs)
        if statement.op == "Not":
            return self.formula(statement.args[0], not truth, reduced)
        if statement.op == "Implies":
            return self.formula(Term("Or", Term("Not", statement.args[0]), statement.args[1]), truth, reduced)
        if statement.op in ("ITE", "Equivalent") and is_plainly_defined(statement, self.context.integers):
            test, then, *other = statement.args
            sides = Term("And", test, then), Term("And", Term("Not", test), *other or [Term("Not", then)])
            return self.formula(Term("Or", *sides), truth, reduced)
        if statement.op not in ("And", "Or"):
            return all_of()
        join = all_of if (statement.op == "And") == truth else any_of
        return join(*(self.formula(part, truth, reduced) for part in statement.args))

    def impossible(self, formulas: list[Formula], effort: int = 0) -> bool:
        return impossible(self.completed(formulas), self.is_integer_atom, effort)

    def completed(self, formulas: list[Formula]) -> list[Formula]:
        """Add the simple facts that bear on the formulas, and what is known of each atom."""
        atoms = atoms_in(all_of(*formulas))
        if atoms not in self._bearing:
            self._bearing[atoms] = self._bearing_on(atoms)
        return formulas + self._bearing[atoms]

    def _bearing_on(self, atoms: tuple[Term, ...]) -> list[Formula]:
        found: dict[Formula, None] = {}
        queue, seen = list(atoms), set(atoms)
        for atom in queue:
            if atom not in self._facts:
                self._facts[atom] = atom_facts(self, atom)
            for fact in (*self._known_of.get(atom, ()), *self._facts[atom]):
                if fact not in found:
                    found[fact] = None
                    queue += [other for other in atoms_in(fact) if other not in seen]
                    seen.update(atoms_in(fact))
        return list(found)

    def sign(self, value: Rational) -> Signs:
        """The signs that the value may have."""
        signs = frozenset({(value.scale > 0) - (value.scale < 0)})
        for factor, power in value.factors.items():
            own = self.factor_sign(factor) - ({0} if power < 0 else set())
            signs = frozenset(a * b ** abs(power) for a in signs for b in own)
        return signs

    def factor_sign(self, factor: Polynomial) -> Signs:
        if factor not in self._signs:
            signs = frozenset(self._possible_signs(factor))
            self._signs[factor] = signs or SIGNS[">"]  # with contradictory facts any answer is right
        return self._signs[factor]

    def _possible_signs(self, factor: Polynomial) -> Iterator[int]:
        """With 0 first, if it is among them."""
        value, signs = Rational(1, {factor: 1}), self._termwise_sign(factor)
        is_asked = len(signs) > 1 and len(factor) <= 8 and not _has_free_call(factor)
        for sign in sorted(signs, key=abs):
            if not (is_asked and self.impossible([literal(value, frozenset({sign}))])):
                yield sign

    def _has_fixed_sign(self, factor: Polynomial) -> bool:
        if factor not in self._signs and next(self._possible_signs(factor), None) == 0:
            return False  # the other signs need not be asked about
        return self.factor_sign(factor) in (SIGNS[">"], SIGNS["<"])

    def _termwise_sign(self, factor: Polynomial) -> Signs:
        if len(factor) == 1:
            return SIGNS[">"] if factor[0][0][0][0].op in ("exp", "E", "pi", "factorial") else ANY_SIGN
        each = [self.sign(product_of(monomial, coefficient)) for monomial, coefficient in factor]
        seen = frozenset().union(*each)
        return ANY_SIGN if {-1, 1} <= seen else seen if all(0 in signs for signs in each) else seen - {0}

    def has_sign(self, value: Rational, op: str) -> bool:
        return self.sign(value) <= SIGNS[op]

    def reduced(self, value: Rational) -> Rational:
        """Something of the same sign, without the factors whose sign is fixed."""
        fixed = {p: k for p, k in value.factors.items() if self._has_fixed_sign(p)}
        (sign,) = self.sign(Rational(value.scale, fixed))
        return Rational(sign, {p: power for p, power in value.factors.items() if p not in fixed})

    def is_integer_atom(self, atom: Term) -> bool:
        if atom.name:
            return atom.name in self.context.integers
        if atom.op == "exp":  # 2**n is exp(n*log(2))
            exponent = self.normal(atom.args[0])
            logs = [a for a in exponent.atoms if a.op == "log" and a.args[0].op == "number"]
            count = exponent / Rational.atom(logs[0]) if logs else exponent
            return bool(logs) and self.is_integer(count) and self.has_sign(count, ">=")
        if atom.op == "Abs":
            return self.is_integer(self.normal(atom.args[0]))
        return atom.op in ("floor", "factorial")

    def is_integer(self, value: Rational) -> bool:
        return (
            value.scale.denominator == 1
            and not value.denominator.factors
            and all(map(self.is_integer_atom, value.atoms))
        )

    def normal(self, term: Term) -> Rational:
        if term not in self._normal:
            self._normal[term] = self._tidy(self._convert(term))
        return self._normal[term]

    def _tidy(self, value: Rational) -> Rational:
        """Lower the powers of roots, of Abs and of (-1)**n."""
        rules = {atom: rule for atom in value.atoms if (rule := power_rule(atom))}
        if not rules:
            return value
        for factor, power in value.factors.items():
            alone = len(factor) == 1
            monomials = [(((factor[0][0][0][0], power),), 1)] if alone else factor
            if any(a in rules and not 0 <= k < rules[a][0] for monomial, _ in monomials for a, k in monomial):
                parts = [Rational(c) * product(self._lower(a, k) for a, k in m) for m, c in monomials]
                return self._tidy(
                    value / Rational(1, {factor: power}) * total(parts) ** (1 if alone else power)
                )
        return value

    def _lower(self, atom: Term, power: int) -> Rational:
        if (rule := power_rule(atom)) is None:
            return Rational.atom(atom) ** power
        whole, rest = divmod(power, rule[0])
        return self.normal(rule[1]) ** whole * Rational.atom(atom) ** rest

    def _convert(self, term: Term) -> Rational:
        if not term.free and (term.op in _DISCRETE or (term.op in OPERATORS and OPERATORS[term.op].ball)):
            with suppress(Rejected), ctx.workprec(PRECISIONS[0]):
                if type(value := Evaluator({}, work=100_000)(term)) is fmpq:
                    return Rational(as_fraction(value))
        if term.op in ("Sum", "Product"):
            return self._binder(term)
        if term.op == "Piecewise":
            return self._choice(term)
        if term.op in (*ALL_MEANS, "Integral"):
            return self._over_reals(term)
        if term.op in terms.OF_FUNCTIONS:
            return limits.normal(self, term)
        if term.op in terms.EXTREMES:
            return Rational.atom(suprema.normal(self, term))
        if term.op in gram.OPERATIONS:
            return gram.normal(self, term)
        if term.op == "kl" and not self.normal(term.args[0] - term.args[1]).scale:
            return Rational(0)
        if elementary(term) is not term:
            return self.normal(elementary(term))
        args = [self.normal(arg) for arg in term.args]
        if term.op in special_forms.FORMS:
            return special_forms.FORMS[term.op](self, *args)
        match term.op:
            case "number":
                return Rational(term.value)
            case "+":
                return total(args)
            case "*":
                return product(args)
            case "neg":
                return -args[0]
            case "/":
                return args[0] / args[1]
            case "**":
                return self.power(*args)
            case "Abs":
                sizes = (self._size(p) ** k for p, k in args[0].factors.items())
                return Rational(abs(args[0].scale)) * product(sizes)
            case "binomial":
                inverses = map(self.inverse_factorial, (args[1], args[0] - args[1]))
                return self.factorial(args[0]) * product(inverses)
            case "exp" | "log" | "floor" | "factorial" | "inverse_factorial" | "harmonic":
                return getattr(self, term.op)(*args)
        return Rational.atom(Term(term.op, *(arg.term for arg in args), name=term.name, indices=term.indices))

    def _choice(self, term: Term) -> Rational:
        """The branches may be undefined here, so they stay as they are unless one is known to be taken."""
        test, then, otherwise = term.args
        for truth, branch in ((False, then), (True, otherwise)):
            if self.impossible([self.formula(test, truth)]):
                return self.normal(branch)
        # As a step would spell it: a substitution may have left 1/1 or a + (b + c) in it.
        return Rational.atom(term if "predicate" in term.ops else as_expression(term.text))

    def _over_reals(self, term: Term) -> Rational:
        """A mean or an integral depends only on its function's values where that has to be defined."""
        function, *others = term.args
        x = terms.fresh_variable("x" if term.op == "Integral" else "ω", self.context.names | function.free)
        body = self.normal(terms.instance(function, x))
        if term.op == "Integral":
            others = [limit if terms.is_infinite(limit) else self.normal(limit).term for limit in others]
        elif x.name not in body.term.free:
            return body
        return Rational.atom(Term(term.op, Term("AsFunction", body.term, x), *others))

    def _size(self, factor: Polynomial) -> Rational:
        value = Rational(1, {factor: 1})
        if self.has_sign(value, ">=") or self.has_sign(value, "<="):
            return value if self.has_sign(value, ">=") else -value
        return Rational.atom(Term("Abs", value.term))

    def _pieces(self, value: Rational) -> list[tuple[Rational, int]]:
        """The absolute value as a product of powers of primes and of irreducible factors."""
        ends = ((abs(value.scale.numerator), 1), (value.scale.denominator, -1))
        primes = [(int(p), k * side) for whole, side in ends for p, k in fmpz(whole).factor_smooth(12)]
        return [(Rational(p), k) for p, k in primes] + [(self._size(p), k) for p, k in value.factors.items()]

    def log(self, value: Rational) -> Rational:
        return total(Rational(power) * self._log_piece(piece) for piece, power in self._pieces(value))

    def _log_piece(self, piece: Rational) -> Rational:
        term = piece.term
        if term.op in ("exp", "E"):
            return self.normal(term.args[0]) if term.args else Rational(1)
        if is_root(term):
            return self.log(self.normal(term.args[0])) * Rational(term.args[1].value)
        return Rational.atom(Term("log", term))

    def exp(self, value: Rational) -> Rational:
        splits = all(len(factor) == 1 for factor in value.denominator.factors)
        return product(map(self._exp_piece, value.summands() if splits else [value]))

    def _exp_piece(self, value: Rational) -> Rational:
        unit, scale = Rational(1, value.factors).term, value.scale
        if not _modest(scale):
            whole = Rational.atom(Term("exp", Rational(abs(scale), value.factors).term))
            return whole if scale > 0 else whole**-1
        if unit.op == "log":
            return self.power(self.normal(unit.args[0]), Rational(scale))
        base = Term("E") if unit is terms.ONE else Term("exp", unit)
        return self.power(Rational.atom(base), Rational(scale))

    def power(self, base: Rational, exponent: Rational) -> Rational:
        if exponent.is_whole_number and (_modest(exponent.scale) or not base.factors):
            with suppress(Rejected):
                return base ** int(exponent.scale)
        if not base.scale and self.has_sign(exponent, ">"):
            return base
        if base.scale and not exponent.factors and exponent.scale.denominator > 1 and _modest(exponent.scale):
            return product(self._root(piece, k * exponent.scale) for piece, k in self._pieces(base))
        if base.scale and self.has_sign(base, ">="):
            return product(self._power_piece(piece, k, exponent) for piece, k in self._pieces(base))
        if base.scale and self.is_integer(exponent):
            signs = {p: -1 if self.has_sign(Rational(1, {p: 1}), "<=") else 1 for p in base.factors}
            pieces = [(Rational(signs[p], {p: 1}), k) for p, k in base.factors.items()]
            pieces.append((Rational(abs(base.scale)), 1))
            negative = math.prod(signs[p] ** (k % 2) for p, k in base.factors.items()) * base.scale < 0
            alternation = self.alternation(exponent) if negative else Rational(1)
            return alternation * product(self._power_piece(piece, k, exponent) for piece, k in pieces)
        return Rational.atom(Term("**", base.term, exponent.term))

    def _root(self, piece: Rational, exponent: Fraction) -> Rational:
        if exponent.denominator == 1:
            return piece ** int(exponent)
        return Rational.atom(piece.term ** Fraction(1, exponent.denominator)) ** exponent.numerator

    def alternation(self, exponent: Rational) -> Rational:
        """(-1)**exponent, for an integer exponent."""
        odd = [Rational(1, part.factors).term for part in exponent.summands() if part.scale % 2]
        return product(
            Rational(-1) if m is terms.ONE else Rational.atom(Term("**", -terms.ONE, m)) for m in odd
        )

    def _power_piece(self, piece: Rational, multiplicity: int, exponent: Rational) -> Rational:
        if self.has_sign(piece, ">"):
            return self.exp(Rational(multiplicity) * exponent * self.log(piece))
        # The piece may be zero, so whole powers are split off only while the exponent stays non-negative.
        anchor, shift = self._anchor(exponent, lowest=-2)
        if self.has_sign(piece, "Ne"):
            anchor, shift = _split_constant(exponent)
        return (Rational.atom(Term("**", piece.term, anchor.term)) * piece**shift) ** multiplicity

    def _anchor(self, value: Rational, lowest: int = 0) -> tuple[Rational, int]:
        """Write value as anchor + shift, where shift is 0 or else the anchor is known not to be negative."""
        rest, constant = _split_constant(value)
        for offset in range(lowest, constant):
            if self.has_sign(rest + offset, ">="):
                return rest + offset, constant - offset
        return value, 0

    def _steps(self, value: Rational) -> tuple[Rational, list[Rational], int]:
        """For an integer >= 0: a nearby one, the integers above the lower of the two, and the direction."""
        rest, constant = _split_constant(value)
        if constant < 0:
            return rest, [value + step for step in range(1, 1 - constant)], -1
        anchor, shift = self._anchor(value)
        return anchor, [anchor + step for step in range(1, shift + 1)], 1

    def factorial(self, value: Rational) -> Rational:
        anchor, between, direction = self._steps(value)
        start = Rational.atom(Term("factorial", anchor.term)) if anchor.scale else Rational(1)
        return start * product(between) ** direction

    def harmonic(self, value: Rational, order: Rational | None = None) -> Rational:
        order = order or Rational(1)
        anchor, between, direction = self._steps(value)
        written = [] if order.term is terms.ONE else [order.term]
        start = Rational.atom(Term("harmonic", anchor.term, *written)) if anchor.scale else Rational(0)
        return start + Rational(direction) * total(self.power(k, -order) for k in between)

    def inverse_factorial(self, value: Rational) -> Rational:
        """1/m! is (m + 1)/(m + 1)! for every integer m, once it is taken to be 0 for m < 0."""
        if self.has_sign(value, "<"):
            return Rational(0)
        shift = max(0, 2 - _split_constant(value)[1])
        top, between = value + shift, product(value + step for step in range(1, shift + 1))
        if self.has_sign(top, ">="):
            return between / self.factorial(top)
        return between * Rational.atom(Term("inverse_factorial", top.term))

    def floor(self, value: Rational) -> Rational:
        parts = value.summands() if not value.denominator.factors else [value]
        units = ((Rational(1, part.factors), part.scale) for part in parts)
        whole = total(Rational(math.floor(scale)) * unit for unit, scale in units if self.is_integer(unit))
        rest = value - whole
        return whole + Rational.atom(Term("floor", rest.term)) if rest.factors else whole

    def _binder(self, term: Term) -> Rational:
        low, high = term.args[2:]
        combine = total if term.op == "Sum" else product
        if high is not terms.INFINITY:
            count, high = self.normal(high - low + 1), self.normal(high).term
            if self.has_sign(count, "<="):
                return combine([])
            if count.is_whole_number and count.scale <= MAX_UNROLLED:
                return combine([self.normal(terms.instance(term, low + k)) for k in range(int(count.scale))])
        low = self.normal(low).term
        inside, index = self.context.enter(low, high, avoid=term.free)
        body = inside.algebra.normal(terms.instance(term, index))
        vanishes = "inverse_factorial" in body.term.ops and inside.entails(terms.relation(body.term, "Eq", 0))
        if body.term is combine([]).term or (vanishes and term.op == "Sum"):
            return combine([])
        return Rational.atom(Term(term.op, body.term, index, low, high))


def _has_free_call(factor: Polynomial) -> bool:
    """Whether a call stands alone in one of its terms, and nowhere else. No simple fact limits a call."""
    atoms = [atom for monomial, _ in factor for atom, _ in monomial]
    alone = (m[0][0] for m, _ in factor if len(m) == 1 and m[0][1] == 1 and m[0][0].op == "call")
    return any(sum(call.name in atom.free for atom in atoms) == 1 for call in alone)


def _modest(exponent: Fraction) -> bool:
    return abs(exponent.numerator) <= MAX_POWER and exponent.denominator <= MAX_ROOT


def _split_constant(value: Rational) -> tuple[Rational, int]:
    """Write value as rest + c, with c a small integer that is 0 when there is no such constant to take."""
    constant = 0 if value.denominator.factors else math.floor(dict(value.monomials()).get((), 0))
    return (value - constant, constant) if abs(constant) <= MAX_UNROLLED else (value, 0)
