"""Statements about all reals, as far as a few places show: conditions on what is free in them."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from flint import arb, fmpq

from boundkit.kernel import rules
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, TRUE, ZERO, Term, relation, substitute
from boundkit.kernel.rational import product_of, total
from boundkit.prover.tactics import quantifiers
from boundkit.prover.tactics.draft import Clock, negation
from boundkit.prover.tactics.points.sampling import as_number, rational, value_at

_PLACES = [terms.number(Fraction(text)) for text in ("1", "-1", "1e9", "-1e9", "1e-6", "-1e-6")]
_PAIRS = [(terms.number(a), terms.number(b)) for a, b in ((1, -1), (3, -1), (1, 1 + Fraction("1e-6")))]
_NOTHING = Context((), frozenset())


def recentred(fact: Term) -> Iterator[Term]:
    """ForAll(f(z) <= f(y), y) as ForAll(f(z) <= f(z + y), y), since it says most near z."""
    if fact.op == "ForAll":
        yield from (Term("ForAll", body, *fact.args[1:]) for body in recentred(fact.args[0]))
    variables, body = quantifiers.prefix(fact)
    calls = [part for part in terms.subterms(body) if part.op == "call" and variables]
    for moving, still in itertools.product(calls, repeat=2):
        own, centre = moving.args[moving.indices :], still.args[still.indices :]
        if moving.name == still.name and [*own] == variables and still.free <= fact.free:
            moved = substitute(body, {x.name: at + x for x, at in zip(own, centre, strict=True)})
            for x in reversed(variables):
                moved = Term("ForAllReal", moved, x)
            yield moved


def without_reals(statement: Term, truth: bool, witnesses: list[Term]) -> Term:
    """For a statement that is to have this truth value. A number that has only to exist is a new witness."""

    def part(inner: Term, same: bool = True) -> Term:
        return without_reals(inner, truth == same, witnesses)

    if statement.ops.isdisjoint(terms.OVER_REALS):
        return statement
    match statement.op, statement.args:
        case (("And" | "Or" | "AlmostAll"), _):
            return terms.rebuild(statement, part)
        case (("Not" | "Implies"), (premise, *rest)):
            return Term(statement.op, part(premise, same=False), *map(part, rest))
        case "ITE", (test, *branches):
            return Term("ITE", test, *map(part, branches))
        case "ForAllReal", _ if truth:
            return terms.conjunction(*map(part, conditions(statement)))
        case "ExistsReal", (body, x) if not truth:
            return Term("Not", part(Term("ForAllReal", denied(body), x), same=False))
        case op, _ if op in terms.OVER_REALS:
            witnesses.append(terms.variable(f"witness {len(witnesses)}"))
            return part(terms.instance(statement, witnesses[-1]))
    raise Rejected("a quantifier cannot be taken out")


def denied(statement: Term) -> Term:
    if statement.op == "ITE":
        return Term("ITE", statement.args[0], *map(denied, statement.args[1:]))
    if statement.op == "ExistsReal":
        return Term("ForAllReal", denied(statement.args[0]), statement.args[1])
    return TRUE if statement is FALSE else negation(statement)


@lru_cache(maxsize=1024)
def conditions(fact: Term) -> list[Term]:
    """Its instances at the origin, with one variable moved from there, and with two."""
    variables, body = quantifiers.prefix(fact)
    guards = terms.conjuncts(body.args[0]) if body.op == "ITE" else []
    base = {x.name: quantifiers.HALF if any(g.free == x.free for g in guards) else ZERO for x in variables}
    moves = [{}, *({x: place} for x in base for place in _PLACES)]
    moves += [{x: a, y: b} for x, y in itertools.combinations(base, 2) for a, b in _PAIRS]
    found: dict[Term, None] = {}
    for move in moves:
        Clock.check()
        found |= dict.fromkeys(_limits(_instance(body, base | move, {})))
        if FALSE in found:
            return [FALSE]
    for condition in [*found]:  # two opposite limits are an equation, which can be solved
        if condition.op == ">=" and condition in found and condition.free and condition.args[1] is ZERO:
            with suppress(Rejected, KeyError):
                del found[_leading(-condition.args[0], ">=")], found[condition]
                found[Term("Eq", *condition.args)] = None
    return [condition for condition in found if condition is not TRUE]


def _instance(term: Term, values: dict[str, Term], done: dict[Term, Term]) -> Term:
    """With the constants worked out, or nearly."""
    if term.free.isdisjoint(values) or term.op in (*terms.BINDERS, "variable"):
        return substitute(term, values)
    if term in done:
        return done[term]
    if term.free <= values.keys():
        value = value_at(term, {x: fmpq(*values[x].value.as_integer_ratio()) for x in term.free})
        require(value is not None or term.op != "/", "it divides by zero")
        if type(value) is bool:
            return done.setdefault(term, TRUE if value else FALSE)
        if type(value) in (fmpq, arb) and (near := rational(value)) is not None:
            return done.setdefault(term, as_number(near))
    if term.op in (*terms.CHOICES, "Implies") and (test := _instance(term.args[0], values, done)) in (
        TRUE,
        FALSE,
    ):
        return _instance((*term.args, TRUE)[1 if test is TRUE else 2], values, done)
    return done.setdefault(term, terms.rebuild(term, lambda arg: _instance(arg, values, done)))


def _limits(statement: Term) -> Iterator[Term]:
    """Without what is tiny beside the rest, so that a far place tells of growth and a near one of slope."""
    for part in terms.conjuncts(statement):
        if part.op == "<=" and part.args[0].op == "Abs":
            inner = part.args[0].args[0]
            yield from _limits(terms.conjunction(*terms.within(inner, -part.args[1], part.args[1])))
            continue
        if part.op in terms.INEQUALITIES and part.free and part.ops.isdisjoint({"MeanOf", *terms.BINDERS}):
            with suppress(Rejected):
                part = _leading(*rules.gap(part))
        yield part


def _leading(gap: Term, op: str) -> Term:
    value = _NOTHING.algebra.normal(gap)
    if value.denominator.factors:
        return relation(gap, op, 0)
    parts = dict(value.monomials())
    largest = max(map(abs, parts.values()), default=1)
    scales = {
        monomial: Fraction(scale / largest).limit_denominator(10**4) for monomial, scale in parts.items()
    }
    rest = total(itertools.starmap(product_of, scales.items())).term
    op = op if all(scales.values()) else ">="
    return relation(rest, op, 0) if rest.free else TRUE if value_at(relation(rest, op, 0), {}) else FALSE
