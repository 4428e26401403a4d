"""Which means plainly exist. By Hölder's and Minkowski's inequalities, and nothing more.

The *weight* of a random variable is 1/p if its p-th absolute moment is finite, and 0 if it is bounded.
That of a sum is at most the largest of its terms', and that of a product at most the sum of its factors'.
"""

import math
from fractions import Fraction
from functools import cached_property

from boundkit.kernel.atoms import is_root
from boundkit.kernel.faults import Unmet
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import exists
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Polynomial, Rational, product_of
lazy from boundkit.kernel.context import Context

type Weight = Fraction | float  # infinite where nothing is known
type Powers = frozenset[tuple[Polynomial, Fraction]]
_ALL_MOMENTS = Fraction(1, 10**6)  # each named law has them


def require_integrable(context: Context, mean: Term) -> None:
    """The mean's function must be defined here."""
    inside, outcome = context.enter_outcome(mean.free)
    if _Weights(inside, outcome, mean.free).of_term(terms.instance(mean.args[0], outcome)) > 1:
        raise Unmet(exists(mean), "a mean")


class _Weights:
    def __init__(self, context: Context, outcome: Term, names: frozenset[str]) -> None:
        self.context, self.algebra, self.outcome = context, context.algebra, outcome
        self.known: dict[Powers, Weight] = {}
        self.found: dict[Polynomial, Weight] = {}
        laws = ((fact, _ALL_MOMENTS) for fact in context.facts if fact.op == "HasLaw")
        for source, weight in (*((mean, Fraction(1)) for mean in context.means), *laws):
            if not self.varies(source) and not names.isdisjoint(source.free):
                self.learn(self.algebra.normal(terms.instance(source.args[0], outcome)), weight)

    def varies(self, term: Term) -> bool:
        return self.outcome.name in term.free

    def powers(self, value: Rational) -> dict[Polynomial, Fraction]:
        """The size of the value is a constant times the product of these, with roots and Abs opened."""
        found: dict[Polynomial, Fraction] = {}
        for factor, power in value.factors.items():
            term, inner = _term(factor), {factor: Fraction(1)}
            if term.op == "Abs" or is_root(term):
                share = term.args[1].value if term.op == "**" else 1
                inner = {p: k * share for p, k in self.powers(self.algebra.normal(term.args[0])).items()}
            for p, k in inner.items() if self.varies(term) else ():
                found[p] = found.get(p, Fraction(0)) + k * power
        return {p: k for p, k in found.items() if k}

    def cannot_vanish(self, value: Rational) -> bool:
        """Whether no constant factor of the value, not even one within a root or Abs, may be 0."""
        return bool(value.scale) and all(
            self.cannot_vanish(self.algebra.normal(term.args[0]))
            if self.varies(term) and (term.op == "Abs" or is_root(term))
            else self.varies(term) or self.algebra.has_sign(Rational(1, {factor: 1}), "Ne")
            for factor, power in value.factors.items()
            if power > 0  # the value is defined
            for term in [_term(factor)]
        )

    def learn(self, value: Rational, weight: Weight) -> None:
        if not self.cannot_vanish(value):
            return
        powers = self.powers(value)
        if len(powers) == 1 and (power := min(powers.values())) > 0:
            [factor] = powers
            powers, weight = {factor: Fraction(1)}, weight / power
            varying = [part for part in Rational(1, {factor: 1}).summands() if self.varies(part.term)]
            if len(factor) > 1 and len(varying) == 1:
                self.learn(varying[0], weight)
        key = frozenset(powers.items())
        self.known[key] = min(weight, self.known.get(key, math.inf))

    def of_term(self, term: Term) -> Weight:
        return self.of(self.algebra.normal(term))

    def of(self, value: Rational) -> Weight:
        powers = self.powers(value)
        if (weight := self.known.get(frozenset(powers.items()), math.inf)) == 1 and len(powers) > 1:
            return weight
        each = {p: abs(k) * (self.of_factor(p) if k > 0 else self.of_inverse(p)) for p, k in powers.items()}
        unbounded = frozenset((p, k) for p, k in powers.items() if each[p])
        weight = min(weight, sum(each.values(), Fraction(0)), self.known.get(unbounded, math.inf))
        if (
            weight > 1
            and sum(abs(k) for k in value.factors.values()) > 1
            and len(parts := value.summands()) > 1
        ):
            weight = min(weight, max(map(self.of, parts)))
        return weight

    def of_factor(self, factor: Polynomial) -> Weight:
        if factor not in self.found:
            if len(factor) > 1:
                weight = max(self.of(product_of(monomial)) for monomial, _ in factor)
            else:
                weight = self.of_atom(_term(factor))
            is_bounded = not weight or self.is_bounded(_term(factor))
            known = self.known.get(frozenset({(factor, Fraction(1))}), math.inf)
            self.found[factor] = Fraction(0) if is_bounded else min(weight, known)
        return self.found[factor]

    def of_inverse(self, factor: Polynomial) -> Weight:
        term = _term(factor)
        is_bounded = (term.op == "exp" and not self.of_atom(term)) or self.is_bounded(1 / term)
        return Fraction(0) if is_bounded else math.inf

    def of_atom(self, atom: Term) -> Weight:
        match atom.op, atom.args:
            case "floor", (argument,):
                return self.of_term(argument)
            case "exp", (argument,):
                return math.inf if self.of_term(argument) else Fraction(0)
            case "Piecewise", (_, *branches) if all(
                is_plainly_defined(branch, self.context.integers) for branch in branches
            ):
                return max(map(self.of_term, branches))
            # With a group that varies too it could be a maximal function, which need have no mean.
            case "MeanGiven", (function, outcome, group) if outcome is self.outcome and not (
                self.varies(function) or self.varies(group)
            ):
                return min(Fraction(1), self.of_term(terms.instance(function, outcome)))
            case (("Sum" | "Product"), (_, _, low, high)) if high is not terms.INFINITY and not self.varies(
                low + high
            ):
                inside, index = self.context.enter_range(atom)
                weight = _Weights(inside, self.outcome, atom.free).of_term(terms.instance(atom, index))
                return weight if atom.op == "Sum" or not weight else math.inf
        return math.inf

    @cached_property
    def ceiling(self) -> Term | None:
        """More than the constants that stand in the facts about the outcome, added up."""
        facts = [fact for fact in self.context.facts if self.varies(fact) and fact.op != "ForAll"]
        parts = (part for fact in facts for part in terms.subterms(fact, under_binders=False))
        arithmetic = (part for part in parts if part.op in (*terms.RELATIONS, "+") and self.varies(part))
        constants = dict.fromkeys(arg for part in arithmetic for arg in part.args if not self.varies(arg))
        return terms.add(terms.ONE, *(Term("Abs", constant) for constant in constants)) if constants else None

    def is_bounded(self, term: Term) -> bool:
        return self.ceiling is not None and all(
            self.context.entails(terms.relation(side, "<=", self.ceiling)) for side in (term, -term)
        )


def _term(factor: Polynomial) -> Term:
    return Rational(1, {factor: 1}).term
