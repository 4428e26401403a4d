"""Relations at each outcome, and their averages: plain, or given a group of random variables."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import NamedTuple

from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import exists, mean
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation
from boundkit.kernel.rational import Rational, product_of, total
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.abstraction import seems_true


class Average(NamedTuple):
    """The sum of `factor * term` over the parts, plus the constant, is `op` 0 at almost all outcomes."""

    parts: tuple[tuple[Term, Term], ...]
    constant: Term
    op: str

    @property
    def pointwise(self) -> Term:
        return relation(terms.add(*(c * t for c, t in self.parts), self.constant), self.op, 0)


class Scope:
    """A draft, with a name for the outcome and the group that its means are given, if any."""

    def __init__(self, draft: Draft, given: Term | None = None) -> None:
        self.draft, self.given, self.outcome = draft, given, draft.fresh("ω")
        self.known = forms.draws_of_group(given, self.outcome) if given else frozenset()
        self._exists: dict[Term, bool] = {}

    @property
    def inside(self) -> Context:
        """What is known at an outcome."""
        return self.draft.goal.context.enter_outcome(self.draft.goal.names)[0]

    @cached_property
    def target(self) -> Term:
        """The claim, at an outcome if it is about almost all of them."""
        claim = self.draft.goal.claim
        return terms.instance(claim.args[0], self.outcome) if claim.op == "AlmostAll" else claim

    @property
    def context(self) -> Context:
        return self.inside if self.draft.goal.claim.op == "AlmostAll" else self.draft.goal.context

    def normal(self, term: Term) -> Rational:
        return self.draft.normal(term)

    def mean(self, term: Term) -> Term:
        return mean(term, self.outcome, self.given)

    def owns(self, atom: Term) -> bool:
        """Whether it is a mean of this scope's kind."""
        return (
            atom.op == "MeanOf"
            if self.given is None
            else atom.op == "MeanGiven" and atom.args[2] is self.given
        )

    def body(self, atom: Term) -> Term:
        return terms.instance(atom.args[0], self.outcome)

    def varies(self, term: Term) -> bool:
        return not forms.draws(term, self.outcome) <= self.known

    def monomials(self, value: Rational) -> dict[Term, Rational]:
        return shapes.varying_parts(value, self.varies)

    def average(self, gap: dict[Term, Rational], op: str) -> Average:
        parts = tuple((c.term, t) for t, c in gap.items() if t is not ONE and c.scale)
        return Average(parts, gap[ONE].term if ONE in gap else ZERO, op)

    def equation(self, body: Term, parts: dict[Term, Rational]) -> Average:
        rest = self.average({t: -c for t, c in parts.items()}, "Eq")
        return rest._replace(parts=((ONE, body), *rest.parts))

    def conclusion(self, average: Average) -> Term:
        return average._replace(parts=tuple((c, self.mean(t)) for c, t in average.parts)).pointwise

    def plainly_has_mean(self, term: Term) -> bool:
        with suppress(Rejected):
            self.draft.goal.context.require_defined(mean(term, self.outcome))
            return True
        return False

    def has_mean(self, term: Term) -> bool:
        """Whether the mean exists. If that takes a proof, the draft gets it."""
        if term not in self._exists:
            self._exists[term] = False
            with suppress(Rejected):
                if not self.plainly_has_mean(term):
                    wanted = exists(mean(term, self.outcome))
                    self.adopt(self.draft.copy().have(wanted, self.draft.search.aside))
                self._exists[term] = True
        return self._exists[term]

    def adopt(self, draft: Draft) -> None:
        self.draft = draft

    def apply(self, rule: str, tactic: Tactic | None = None, **fields: object) -> Term:
        """Take a step with a rule of probability, or none if it fails. Returns the new fact."""
        draft = self.draft.copy()
        solvers = [draft.by_undefined(tactic or _surely)] * (rule in ("average", "product"))
        self.adopt(draft.step(rule, *solvers, outcome=self.outcome, given=self.given, **fields))
        return draft.latest

    def add(self, average: Average, tactic: Tactic | None = None) -> None:
        self.apply("average", tactic, parts=average.parts, constant=average.constant, compare=average.op)

    def seems_valid(self, average: Average) -> bool:
        return seems_true(self.inside, average.pointwise)

    def finish(self, effort: int = 1) -> Proof:
        draft = self.draft.copy()
        return logic.almost_surely(draft) if draft.goal.claim.op == "AlmostAll" else draft.arithmetic(effort)


def _surely(draft: Draft) -> Proof:
    if draft.goal.claim.op == "AlmostAll":
        return logic.almost_surely(draft)
    return draft.close(draft.search.aside)


def linear_in_means(scope: Scope, statement: Term) -> dict[Term, Rational] | None:
    """The gap of a relation as multiples of the terms under its means, if it is linear in them."""
    if statement.op not in (*terms.INEQUALITIES, "Eq"):
        return None
    gap = scope.draft.gap_of(statement)
    groups = shapes.grouped(gap, lambda atom: scope.owns(atom) and atom not in gap.denominator.atoms)
    found: dict[Term, Rational] = {}
    for monomial, c in groups.items():
        # In a product of means, all but the most involved are only factors.
        chosen = max((atom for atom, _ in monomial), key=lambda atom: len(atom.text), default=None)
        rest = product_of(monomial) / Rational.atom(chosen) if chosen else Rational(1)
        body = scope.body(chosen) if chosen else ONE
        found[body] = total([found.get(body, Rational(0)), c * rest])
    return found


def directly(scope: Scope) -> Proof:
    """Drop the means, take away multiples of the hypotheses, and show what is left at each outcome."""
    target = scope.target
    gap = linear_in_means(scope, target)
    require(gap is not None and bool(gap.keys() - {ONE}), "it is no relation between means")
    op = "Eq" if target.op == "Eq" else target.op.replace("<", ">")

    def attempt(average: Average, _: Draft) -> Proof:
        scope.add(average)
        return scope.finish()

    candidates = (scope.average(rest, op) for rest in _less_hypotheses(scope, gap or {}, op))
    likely = itertools.islice(filter(scope.seems_valid, candidates), 3)
    return scope.draft.first(partial(attempt, average) for average in likely)


def _less_hypotheses(scope: Scope, gap: dict[Term, Rational], op: str) -> Iterator[dict[Term, Rational]]:
    """Each hypothesis gets the multiple that removes a mean, or a letter that only the two have; or 1."""
    yield gap
    options, facts = [], forms.hypotheses(scope.context, scope.target)[:4]
    for fact in facts:
        if (own := linear_in_means(scope, fact)) and own.keys() - {ONE} and (op != "Eq" or fact.op == "Eq"):
            weights = [gap[t] / own[t] for t in own if t is not ONE and t in gap]
            whole = list(_cancelling(gap.get(ONE), own.get(ONE)))
            sharing = sum(other.free == fact.free for other in facts)
            weights += [*(c / Rational(sharing) for c in whole), *whole, Rational(1), Rational(-1)]
            allowed = (c for c in weights if fact.op == "Eq" or scope.draft.knows(c, ">="))
            options.append([(c, own) for c in {c.term: c for c in allowed}.values()] + [(Rational(0), own)])
    for choice in itertools.islice(itertools.product(*options), 12):
        rest = dict(gap)
        for c, own in choice:
            for t, weight in own.items():
                rest[t] = rest.get(t, Rational(0)) - c * weight
        if any(c.scale for c, _ in choice):
            yield rest


def _cancelling(wanted: Rational | None, given: Rational | None) -> Iterator[Rational]:
    if wanted and given and wanted.scale and given.scale:
        for x in (atom for atom in given.atoms if atom.op == "variable"):
            top, bottom = shapes.linear_in(wanted, x), shapes.linear_in(given, x)
            yield from [top[0] / bottom[0]] if top and bottom else []
        yield from [wanted / given] * (not given.factors)
