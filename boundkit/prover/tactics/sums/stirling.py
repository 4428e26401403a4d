"""Sums whose terms are algebraic once Stirling's bounds stand in place of their factorials."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import generalisation, lemmas, shapes, starts
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.sums import integral_test, ranges


def estimate_terms(draft: Draft) -> Proof:
    require(draft.op != "Eq" and "factorial" in draft.gap.term.ops, "no factorial to bound")
    return draft.first(_estimates(draft))


def self_powers(draft: Draft) -> Proof:
    """No other method bounds terms that hold a power such as k**k, so this one goes first there."""
    parts = [(atom.args[1], part) for atom in ranges.finite_sums(draft) for part in terms.subterms(atom)]
    require(any(_is_self_power(part, k) for k, part in parts), "no such power")
    return estimate_terms(draft)


def _is_self_power(part: Term, k: Term) -> bool:
    if part.op == "exp":  # the normal form has exp(k*log(k))
        return any(inner.op == "log" and k.name in inner.free for inner in terms.subterms(part))
    return part.op == "**" and all(k.name in arg.free for arg in part.args)


def _estimates(draft: Draft) -> Iterator[Tactic]:
    for atom, op in ranges.signed_sums(draft):
        algebra, k, low, high = _inner_range(draft, atom)
        body = algebra.normal(terms.instance(atom, k))
        require(algebra.has_sign(body, ">"), "the terms may not be positive")
        for choice in dict.fromkeys(_bounds(body, k, op, sharp) for sharp in (False, True)):
            excess = terms.add(*(bound.excess for bound in choice))
            estimate = body * algebra.normal(Term("exp", excess))
            outside = shapes.fixed_part(estimate, k)
            outside = outside if algebra.has_sign(outside, ">") else -outside
            require(shapes.is_algebraic(estimate / outside), "the terms stay transcendental")
            plan = _Estimate(atom, k, low, high, op, choice, outside.term, (estimate / outside).term)
            if condition := starts.where_true(draft, plan.enough(draft)):
                tactic = partial(ranges.when_long_enough, low=low, high=high, tactic=plan.adopt)
                yield partial(starts.given, condition, tactic)


def _inner_range(draft: Draft, atom: Term) -> tuple[Algebra, Term, Term, Term]:
    """The range without the end terms that hold 0!, of which Stirling's bounds say nothing."""
    for left, right in itertools.product((0, 1), repeat=2):
        low, high = draft.normal(atom.args[2] + left).term, draft.normal(atom.args[3] - right).term
        algebra, k = ranges.inside(draft, low, high, atom)
        found = [a for a in algebra.normal(terms.instance(atom, k)).atoms if a.op == "factorial"]
        if found and all(algebra.has_sign(algebra.normal(a.args[0]), ">") for a in found):
            return algebra, k, low, high
    raise Rejected("a factorial may be 0!")


@dataclass(frozen=True)
class _Bound:
    """A lemma on log(m!), for a term that has m! to some power as a factor."""

    lemma: lemmas.Lemma
    m: Term
    power: int

    @property
    def excess(self) -> Term:
        """What the lemma adds to the log of the term."""
        exact, bound = substitute(self.lemma.goal.claim, {"n": self.m}).args
        return self.power * (bound - exact)


def _bounds(body: Rational, k: Term, op: str, sharp: bool) -> tuple[_Bound, ...]:
    """A sharp upper bound has the factor exp(1/(12*m)), so it is of use only where m is free of k."""
    found = []
    for factor, power in body.factors.items():
        if (atom := Rational(1, {factor: 1}).term).op == "factorial":
            above = (power > 0) == (op == "<=")
            lemma = lemmas.stirling_bound(above, sharp=sharp and k.name not in atom.free)
            found.append(_Bound(lemma, atom.args[0], power))
    return tuple(found)


@dataclass(frozen=True)
class _Estimate:
    """From low to high, each term of the sum is `op` weight * shape, and the weight is free of k."""

    atom: Term
    k: Term
    low: Term
    high: Term
    op: str
    bounds: tuple[_Bound, ...]
    weight: Term
    shape: Term

    def enough(self, draft: Draft) -> Term:
        """The claim with the estimate in place of the sum."""
        body, index, first, last = self.atom.args
        ends = Term("Sum", body, index, first, self.low - 1) + Term("Sum", body, index, self.high + 1, last)
        estimate = ends + self.weight * Term("Sum", self.shape, self.k, self.low, self.high)
        return relation(shapes.replaced(draft.gap.term, {self.atom: estimate}), draft.op, 0)

    def adopt(self, draft: Draft) -> Proof:
        kept = draft.normal(ranges.narrowed(draft, self.atom, self.low, self.high)).term
        pairs = [[1, terms.instance(self.atom, self.k)], [-self.weight, self.shape]]
        fields = {"index": self.k, "low": self.low, "high": self.high, "compare": self.op}
        each = draft.by(partial(generalisation.apart, self.each))
        draft.step("termwise", each, sums=pairs, potential=0, **fields)
        ranges.apply_equation(draft, kept)
        by_integral = partial(generalisation.apart, partial(integral_test.integral_test, late=True))
        return draft.first([by_integral, Draft.close])

    def each(self, draft: Draft) -> Proof:
        term = draft.normal(terms.instance(self.atom, self.k)).term
        draft.restate(relation(term, self.op, self.weight * self.shape)).step("logs")
        facts = [(abs(b.power), b.lemma.add(draft, {"n": b.m}).latest) for b in self.bounds]
        return draft.use(*facts).arithmetic()
