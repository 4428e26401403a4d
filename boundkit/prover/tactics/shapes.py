"""Looking at normal forms and at contexts: coefficients, kinds of atoms, the limits of a variable."""

import math
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from boundkit.kernel import rules
from boundkit.kernel.atoms import is_root
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Monomial, Rational, product, product_of, total

BIG = frozenset({"Sum", "Product"})
DISCRETE = BIG | {"factorial", "inverse_factorial", "binomial", "harmonic"}
ROUNDING = frozenset({"floor", "ceiling"})


def is_transcendental(term: Term) -> bool:
    if (
        term.op == "**"
        and not is_root(term)
        and (term.args[1].op != "number" or term.args[1].value.denominator > 12)
    ):
        return True
    return (term.op in OPERATORS and OPERATORS[term.op].is_transcendental) or any(
        map(is_transcendental, term.args)
    )


def is_algebraic(value: Rational) -> bool:
    """Whether z3 is told all about the atoms, constants aside. On many high roots it overruns its limits."""
    varying = [atom for atom in value.atoms if atom.free]
    degrees = [atom.args[1].value.denominator for atom in varying if is_root(atom)]
    tame = math.prod(degree for degree in degrees if degree > 4) <= 12
    return tame and not any(is_transcendental(atom) or atom.ops & DISCRETE for atom in varying)


def all_atoms(context: Context, value: Rational) -> list[Term]:
    """The atoms, and those inside their arguments, outer ones first."""
    found = list(value.atoms)
    for atom in found:
        for arg in () if atom.op == "Piecewise" else terms.strict_arguments(atom):
            found += [
                a for a in context.algebra.normal(arg).atoms if a not in found and a is not terms.INFINITY
            ]
    return found


def grouped(value: Rational, chosen: Callable[[Term], bool]) -> dict[Monomial, Rational]:
    """The coefficient of each monomial in the chosen atoms. The denominator goes with the coefficients."""
    fixed = {
        p: k for p, k in value.factors.items() if k < 0 or not any(chosen(a) for m, _ in p for a, _ in m)
    }
    groups: dict[Monomial, list[Rational]] = {}
    for monomial, scale in (value / Rational(1, fixed)).monomials():
        rest = tuple(pair for pair in monomial if not chosen(pair[0]))
        groups.setdefault(tuple(pair for pair in monomial if chosen(pair[0])), []).append(
            product_of(rest, scale)
        )
    return {key: total(parts) * Rational(1, fixed) for key, parts in groups.items()}


def varying_parts(value: Rational, varies: Callable[[Term], bool]) -> dict[Term, Rational]:
    """The coefficient of each product of atoms that vary. A denominator that varies goes with those."""
    inverses = (Rational(1, {p: k}) for p, k in value.factors.items() if k < 0)
    below = product(inverse for inverse in inverses if varies(inverse.term))
    groups = grouped(value / below, varies)
    return {(product_of(monomial) * below).term: c for monomial, c in groups.items() if c.scale}


def linear_in(value: Rational, atom: Term) -> tuple[Rational, Rational] | None:
    """(a, b) if value is a * atom + b, where a is not zero and the atom stands in neither."""
    if atom not in value.atoms or atom in value.denominator.atoms:
        return None
    if any(other is not atom and atom in terms.subterms(other) for other in value.atoms):
        return None
    groups = grouped(value, lambda other: other is atom)
    return (
        (groups[((atom, 1),)], groups.get((), Rational(0))) if groups.keys() <= {(), ((atom, 1),)} else None
    )


def root_in(value: Rational, atom: Term) -> Rational | None:
    line = linear_in(value * value.denominator, atom)
    return -line[1] / line[0] if line else None


def factors(value: Rational) -> list[Rational]:
    return [Rational(1, {factor: 1}) for factor in value.factors]


def fixed_part(value: Rational, x: Term) -> Rational:
    """The product of the factors that are free of x."""
    fixed = {p: k for p, k in value.factors.items() if x.name not in Rational(1, {p: 1}).term.free}
    return Rational(value.scale, fixed)


def visible(*wholes: Term, ops: Collection[str] | None = None) -> list[Term]:
    """Their distinct parts outside binders and branches, inner ones first, and of the kinds in `ops`."""
    having = (whole for whole in wholes if ops is None or not whole.ops.isdisjoint(ops))
    parts = (part for whole in having for part in terms.subterms(whole, under_binders=False))
    return list(dict.fromkeys(part for part in parts if ops is None or part.op in ops))


def replaced(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace subterms, outermost first."""
    if term in values:
        return values[term]
    if term.op in terms.BINDERS:
        free = {old: new for old, new in values.items() if term.args[1].name not in old.free}
        return Term(
            term.op, replaced(term.args[0], free), term.args[1], *(replaced(t, values) for t in term.args[2:])
        )
    return terms.rebuild(term, lambda arg: replaced(arg, values))


def tidied(context: Context, statement: Term) -> Term:
    """The statement with each relation in normal form."""
    if statement.op in terms.CONNECTIVES:
        return terms.rebuild(statement, lambda part: tidied(context, part))
    if statement.op in terms.RELATIONS:
        return terms.rebuild(statement, lambda side: context.algebra.normal(side).term)
    return statement


class Limit(NamedTuple):
    value: Term
    strict: bool


def limit_from(context: Context, fact: Term, x: Term) -> tuple[int, Limit] | None:
    """(-1, lower limit) or (1, upper limit), if the fact is no more than that about x."""
    if fact.op not in terms.INEQUALITIES or x.name not in fact.free:
        return None
    algebra, strict = context.algebra, len(fact.op) == 1
    value = algebra.normal(rules.gap(fact)[0])
    if not (algebra.has_sign(value.denominator, ">") or algebra.has_sign(value.denominator, "<")):
        return None
    line = linear_in(value * value.denominator, x)
    signs = algebra.sign(line[0] / value.denominator) if line else {0}
    if line is None or signs not in ({1}, {-1}):
        return None
    side, root = -min(signs), -line[1] / line[0]
    if x.name in context.integers and not root.factors:
        whole = -side * ((-side * root.scale) // 1 + 1) if strict else side * ((side * root.scale) // 1)
        return side, Limit(terms.number(whole), False)
    if x.name in context.integers and strict and algebra.is_integer(root):
        return side, Limit((root - side).term, False)
    return side, Limit(root.term, strict)


@lru_cache(maxsize=4096)
def limits_of(context: Context, x: Term, side: int) -> list[Limit]:
    """The lower (side -1) or upper (side 1) limits of x that no other one makes needless."""
    found = []
    for fact in context.facts:
        with suppress(Rejected):
            pair = None if fact.ops & DISCRETE else limit_from(context, fact, x)
            found += [pair[1]] if pair and pair[0] == side else []
    found = sorted(set(found), key=lambda limit: (limit.strict, -len(limit.value.text), limit.value.text))
    for limit in list(found):
        gaps = (
            context.algebra.normal(side * (limit.value - other.value))
            for other in found
            if other is not limit
        )
        if any(context.algebra.has_sign(gap, ">=") for gap in gaps):
            found.remove(limit)
    return found[::-1]


def variables(term: Term) -> list[Term]:
    return [
        terms.variable(name)
        for name, (op, *_) in sorted(term.symbols)
        if op == "variable" and name in term.free
    ]
