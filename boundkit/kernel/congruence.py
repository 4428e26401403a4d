"""Statements with their structure kept, as z3 sees them: equal arguments give equal values.

Numbers are multiplied out. A finite sum is split by linearity, and each piece, like any other binder, becomes
an unknown function of its parts that do not depend on the index. Every other operator is an unknown function
too, but for `Piecewise`, and a/b, which is a times the inverse of b. Where a term is undefined it gets some
value. That is sound, since a statement that is defined does not depend on it.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence, Set
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, integer_arguments
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import BINDERS, ZERO, Term, relation
from boundkit.kernel.rational import MAX_MONOMIALS
from boundkit.kernel.smt import decide, numeral

# Each attempt has a new seed and twice the work of the one before.
FIRST_WORK, ATTEMPTS = 200_000, 6
MOST_MILLISECONDS = 120_000  # a backstop: z3 does not count its work on huge numbers
MOST_EXPONENT = 64
_CACHED = 1 << 17
_LOGIC = {"And": "and", "Or": "or", "Not": "not", "Implies": "=>", "Equivalent": "=", "ITE": "ite"}
_RELATIONS = {"<=": "<=", "<": "<", ">=": ">=", ">": ">", "Eq": "=", "Ne": "distinct"}
_REAL_ALGEBRA = {
    *_LOGIC,
    *_RELATIONS,
    *["number", "variable", "predicate", "+", "*", "neg", "/", "**", "Piecewise", "inverse_or_0"],
}

Polynomial = dict[tuple[Term, ...], int | Fraction]


def _plus(*parts: Polynomial) -> Polynomial:
    total: Polynomial = defaultdict(int)
    for part in parts:
        for monomial, coefficient in part.items():
            total[monomial] += coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def _times(left: Polynomial, right: Polynomial) -> Polynomial:
    require(len(left) * len(right) <= MAX_MONOMIALS, "a polynomial is too large to work with")
    return _plus(
        *({tuple(sorted(m + n, key=_spelling)): c * d for n, d in right.items()} for m, c in left.items())
    )


def _spelling(term: Term) -> str:
    return term.source


@lru_cache(maxsize=_CACHED)
def expanded(term: Term) -> Polynomial:
    match term.op, term.args:
        case "number", _:
            return _plus({(): term.value if term.value.denominator > 1 else term.value.numerator})
        case "+", parts:
            return _plus(*map(expanded, parts))
        case "*", parts:
            return reduce(_times, map(expanded, parts))
        case "neg", (part,):
            return _times({(): -1}, expanded(part))
        case "/", (top, bottom):
            return _times(expanded(top), expanded(Term("inverse_or_0", bottom)))
        case "inverse_or_0", (bottom,) if list(constant := expanded(bottom)) == [()]:
            return {(): 1 / Fraction(constant[()])}
        case "**", (base, power) if power.op == "number" and power.value in range(1, MOST_EXPONENT + 1):
            return reduce(_times, [expanded(base)] * int(power.value))
        case "Sum", (body, index, low, high) if high is not terms.INFINITY:
            return _split_sum(body, index, low, high)
    return {(term,): 1}


def _split_sum(body: Term, index: Term, low: Term, high: Term) -> Polynomial:
    count, pieces = Term("Piecewise", relation(low, "<=", high), high - low + 1, ZERO), []
    for monomial, coefficient in expanded(body).items():
        varying = [atom for atom in monomial if index.name in atom.free]
        fixed = tuple(atom for atom in monomial if index.name not in atom.free)
        piece = Term("Sum", terms.multiply(*varying), index, low, high) if varying else count
        pieces.append(_times({fixed: coefficient}, {(piece,): 1}))
    return _plus(*pieces)


class _Shape(NamedTuple):
    """A term with holes in place of the parts that depend on no bound variable."""

    form: str
    holes: tuple[Term, ...] = ()


def _shape(term: Term, scope: tuple[str, ...]) -> _Shape:
    if terms.is_infinite(term):
        return _Shape(term.text)
    return _Shape("_", (term,)) if term.free.isdisjoint(scope) else _opened(term, scope)


@lru_cache(maxsize=_CACHED)
def _opened(term: Term, scope: tuple[str, ...]) -> _Shape:
    if term.op == "variable":
        return _Shape(str(max(place for place, name in enumerate(scope) if name == term.name)))
    if term.op in BINDERS:
        body, index, *limits = term.args
        parts = [*(_shape(limit, scope) for limit in limits), _shape(body, (*scope, index.name))]
    elif term.op in ("+", "*"):
        operands = _operands(term.op, term)
        fixed = [operand for operand in operands if operand.free.isdisjoint(scope)]
        parts = [_shape(operand, scope) for operand in operands if operand not in fixed]
        parts.sort(key=lambda part: part.form)
        parts += [_Shape("_", (Term(term.op, *fixed) if fixed[1:] else fixed[0],))] if fixed else []
    else:
        parts = [_shape(arg, scope) for arg in term.args]
    form = f"({_operation(term)!r} {' '.join(part.form for part in parts)})"
    return _Shape(form, tuple(hole for part in parts for hole in part.holes))


def _operands(op: str, term: Term) -> list[Term]:
    return [operand for arg in term.args for operand in _operands(op, arg)] if term.op == op else [term]


def _operation(term: Term) -> tuple[str, str, int]:
    """An operator and its extension to every number are one function."""
    return (term.op in OPERATORS and OPERATORS[term.op].extends) or term.op, term.name, term.indices


class Script:
    def __init__(self, statements: Sequence[Term], integers: Set[str]) -> None:
        self.integers = integers
        self.only_reals = all(s.ops <= _REAL_ALGEBRA and s.free.isdisjoint(integers) for s in statements)
        self.lines: dict[str, None] = {}
        self._names: dict[Hashable, str] = {}
        self._texts: dict[tuple[Term, str], str] = {}
        self._divisors: set[str] = set()

    def sort(self, term: Term) -> str:
        return "Bool" if term.is_statement else "Int" if is_plainly_integer(term, self.integers) else "Real"

    def text(self, term: Term, sort: str = "Bool") -> str:
        if (term, sort) not in self._texts:
            self._texts[term, sort] = self._formula(term) if sort == "Bool" else self._polynomial(term, sort)
        return self._texts[term, sort]

    def _formula(self, term: Term) -> str:
        if term.op in _LOGIC:
            return f"({_LOGIC[term.op]} {' '.join(map(self.text, term.args))})"
        if term.op not in _RELATIONS:
            return self._atom(term)
        sort = max(map(self.sort, term.args))  # Real, if either side is
        return f"({_RELATIONS[term.op]} {' '.join(self.text(arg, sort) for arg in term.args)})"

    def _polynomial(self, term: Term, sort: str) -> str:
        monomials = sorted(expanded(term).items(), key=lambda pair: list(map(_spelling, pair[0])))
        parts = [self._monomial(atoms, coefficient, sort) for atoms, coefficient in monomials]
        return parts[0] if len(parts) == 1 else f"(+ {numeral(0, sort == 'Real')} {' '.join(parts)})"

    def _monomial(self, atoms: tuple[Term, ...], coefficient: int | Fraction, sort: str) -> str:
        for place, atom in enumerate(atoms):
            if atom.op == "Piecewise" and len(atoms) > 1:  # a case split is easier for z3 than a product
                rest = terms.multiply(terms.number(coefficient), *atoms[:place], *atoms[place + 1 :])
                branches = " ".join(self.text(Term("*", rest, branch), sort) for branch in atom.args[1:])
                return f"(ite {self.text(atom.args[0])} {branches})"
        factors = [self._atom(a) if self.sort(a) == sort else f"(to_real {self._atom(a)})" for a in atoms]
        if coefficient != 1 or not factors:
            factors.insert(0, numeral(coefficient, sort == "Real"))
        return factors[0] if len(factors) == 1 else f"(* {' '.join(factors)})"

    def _atom(self, term: Term) -> str:
        if (term, "atom") not in self._texts:
            self._texts[term, "atom"] = self._application(term, self.sort(term))
        return self._texts[term, "atom"]

    def _application(self, term: Term, sort: str) -> str:
        if term.op == "Piecewise":
            return (
                f"(ite {self.text(term.args[0])} {' '.join(self.text(arg, sort) for arg in term.args[1:])})"
            )
        if term.op in BINDERS:
            form, holes = _opened(term, ())
            text = self._apply(form, [(hole, self.sort(hole)) for hole in holes], sort)
            if term.op == "Sum" and term.args[3] is not terms.INFINITY:
                self.require(
                    f"(or {self.text(relation(holes[0], '<=', holes[1]))} (= {text} {self.text(ZERO, sort)}))"
                )
            return text
        if term.op == "inverse_or_0":
            return self._inverse(term)
        whole = integer_arguments(term)
        arguments = [
            (arg, self.sort(arg) if place < len(whole) else "Real") for place, arg in enumerate(term.args)
        ]
        if term.op in ("div", "mod") and term.args[1].value > 0 and self.sort(terms.add(*term.args)) == "Int":
            return f"({term.op} {self.text(term.args[0], 'Int')} {term.args[1].value})"
        return self._apply(_operation(term), arguments, sort)

    def _inverse(self, term: Term) -> str:
        [divisor] = term.args
        key = self.text(divisor, "Real")
        # With no function left, z3 uses its complete procedure.
        text = (
            self._apply(key, [], "Real") if self.only_reals else self._apply("/", [(divisor, "Real")], "Real")
        )
        self._texts[term, "atom"] = text
        if key not in self._divisors:
            self._divisors.add(key)
            self.require(self.text(Term("Or", relation(divisor, "Eq", 0), relation(divisor * term, "Eq", 1))))
        return text

    def _apply(self, function: Hashable, arguments: list[tuple[Term, str]], gives: str) -> str:
        takes = " ".join(sort for _, sort in arguments)
        name = self._names.setdefault((function, takes, gives), f"f{len(self._names)}")
        self.lines[f"(declare-fun {name} ({takes}) {gives})"] = None
        return f"({name} {' '.join(self.text(*argument) for argument in arguments)})" if arguments else name

    def require(self, text: str) -> None:
        self.lines[f"(assert {text})"] = None

    def is_satisfiable(self, attempts: int = ATTEMPTS) -> bool | None:
        """None if z3 cannot tell within its work."""
        for seed in range(attempts):
            method = (
                "qfnra" if self.only_reals and seed % 2 == 0 else f"(using-params smt :random_seed {seed})"
            )
            answer = decide("".join(self.lines), method, FIRST_WORK << seed, MOST_MILLISECONDS)
            if answer in ("sat", "unsat"):
                return answer == "sat"
        return None


def satisfiable(statements: Sequence[Term], integers: Set[str]) -> bool | None:
    script = Script(statements, integers)
    for statement in statements:
        script.require(script.text(statement))
    return script.is_satisfiable()


def follows(
    claims: Sequence[Term], facts: Sequence[Term], integers: Set[str], attempts: int = ATTEMPTS
) -> bool | None:
    """Whether the facts give the claims, for what z3 is told of them. None if it cannot tell."""
    script = Script([*facts, *claims], integers)
    known, wanted = list(map(script.text, facts)), list(map(script.text, claims))
    if all(text in known for text in wanted):
        return True
    for text in (*known, f"(not (and {' '.join(wanted)}))"):
        script.require(text)
    return {True: False, False: True, None: None}[script.is_satisfiable(attempts)]
