"""Cauchy-Schwarz for sums, and products as exponentials of sums."""

import itertools
from collections.abc import Iterator
from functools import cache, partial

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.language.terms import ONE, Lambda, Term
from boundkit.prover.tactics import logic, shapes, unknowns
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.instantiation import with_instance
from boundkit.prover.tactics.sums import ranges, termwise

_EACH = "(i, low, high)"
_U, _V, _W = (f"Sum({name}[i], {_EACH})" for name in "uvw")
_MOST_SUMS, _MOST_TRIPLES = 8, 3


@cache
def _general(claim: str, each: str, *others: str) -> Goal:
    return Goal.start(
        read_claim(claim), map(read_claim, (*others, f"ForAll({each}, {_EACH})")), ["low", "high"]
    )


def _values(like: Term, k: Term, **bodies: Term) -> dict[str, Term | Lambda]:
    families = {name: Lambda(Term("entry", k, name=name), body) for name, body in bodies.items()}
    return {"low": like.args[2], "high": like.args[3], **families}


def _prove_cauchy_schwarz(draft: Draft) -> Proof:
    """The form V*x**2 - 2*U*x*y + W*y**2 is nowhere negative. Three places are enough."""
    u, v, w, c, k, low, high = map(read_expression, (_U, _V, _W, "c", "k", "low", "high"))
    each = draft.by(partial(unknowns.as_numbers, solver=draft.by(Draft.arithmetic), is_narrow=True))
    for x, y in ((u, c * v), (w, u), (u, ONE)):
        sums = [[a, terms.instance(whole, k)] for a, whole in ((c * x**2, v), (-2 * x * y, u), (y**2, w))]
        draft.step("termwise", each, index=k, low=low, high=high, sums=sums, compare=">=", potential=0)
    return draft.arithmetic()


def _triples(draft: Draft, sums: list[Term], k: Term) -> Iterator[tuple[Term, dict[str, Term]]]:
    """Terms with c*v*w = u**2, for a number c."""
    low, high = sums[0].args[2:]
    inside = draft.goal.context.enter(low, high, draft.goal.names, k.name)[0].algebra
    own = [ONE, *(terms.instance(atom, k) for atom in sums)]
    sizes = [term for term in own if inside.has_sign(inside.normal(term), ">=")]
    for u, (v, w) in itertools.product(own, itertools.combinations(sizes, 2)):
        factor = inside.normal(u**2 / (v * w))
        if u not in (v, w) and not factor.factors and factor.scale > 0:
            yield factor.term, {"u": u, "v": v, "w": w}


def by_cauchy_schwarz(draft: Draft, sums: list[Term]) -> Proof:
    k, sums = (
        draft.fresh("k", *sums),
        [atom for atom in sums if atom.args[2:] == sums[0].args[2:]][:_MOST_SUMS],
    )
    general = _general(
        f"{_U}**2 <= c*{_V}*{_W}", "And(u[i]**2 <= c*v[i]*w[i], v[i] >= 0, w[i] >= 0)", "c > 0"
    )
    proof = draft.search.remembering(draft.by(_prove_cauchy_schwarz))
    triples = list(itertools.islice(_triples(draft, sums, k), _MOST_TRIPLES))
    instances = [_values(sums[0], k, **bodies) | {"c": c} for c, bodies in triples]
    if any(ONE in bodies.values() for _, bodies in triples):
        termwise.with_parts(draft, Term("Sum", ONE, k, *sums[0].args[2:]))
    hoped = draft.goal.context.given(*(terms.substitute(general.claim, values) for values in instances))
    require(hoped.entails(draft.goal.claim, 1), "it would not be enough")
    for values in instances:
        with_instance(draft, general, proof, values)
    return draft.arithmetic()


def as_exponential(atom: Term, draft: Draft) -> Proof:
    """A product of positive factors is the exp of a sum. Any factor u >= 0 is at most exp(u - 1)."""
    atom = draft.normal(atom).term
    algebra, k = ranges.inside(draft, *atom.args[2:], atom)
    factor = terms.instance(atom, k)
    if algebra.has_sign(algebra.normal(factor), ">"):
        exponent, op, each = algebra.normal(Term("log", factor)).term, "Eq", "Eq(u[i], exp(v[i]))"
    else:
        line = shapes.linear_in(draft.gap, atom)
        require(line is not None and draft.op != "Eq" and draft.knows(line[0], "<="), "no bound would help")
        exponent, op, each = factor - 1, "<=", "0 <= u[i] <= exp(v[i])"
    sides = map(read_expression, (f"Product(u[i], {_EACH})", f"exp({_V})"))
    general = _general(Term(op, *sides).text, each)
    fact = with_instance(
        draft, general, draft.search.afresh(6), _values(atom, k, u=factor, v=exponent)
    ).latest
    return logic.rewrite(draft, atom, draft.normal(fact.args[1])).close(draft.search)
