"""Which tactics to try on a goal about random variables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import almost_all
from boundkit.kernel.language.terms import Term
from boundkit.prover.tactics import logic, quantifiers
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.probability import (
    abstraction,
    averaging,
    convexity,
    existence,
    forms,
    independence,
    larger_means,
    moments,
    naming,
    pointwise,
    sums_of_means,
)
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.laws import named_laws
from boundkit.prover.tactics.probability.reduction import Reduction
from boundkit.prover.tactics.probability.tails import concentration
from boundkit.prover.tactics.strategy import Search
lazy from boundkit.prover.tactics.probability import maxima


@dataclass(frozen=True)
class RandomSearch(Search):
    def plainly(self, goal: Goal) -> Proof:
        claim = goal.claim
        if not any(map(forms.is_random, (claim, *goal.context.facts))):
            return super().plainly(goal)
        draft = Draft(goal, self)
        if claim.text in goal.context.texts:
            return draft.arithmetic(0)
        if claim.op in logic.COMPOUND:
            return logic.in_parts(draft)
        instantiate(draft)
        if claim.op == "Eq" and is_existence(claim):
            return existence.show(draft)
        if claim.op == "AlmostAll":
            return draft.first(self._almost_all(claim))
        if claim.op in forms.INDEPENDENCE:
            return independence.show(draft)
        if claim.op == "HasLaw":
            return named_laws.has_law(draft)
        if draft.defined().goal.context.entails(claim):
            return draft.arithmetic(0)
        require(self.depth >= 0, "it is too deep")
        if forms.is_at_outcome(claim):
            return pointwise.at_outcome(draft)
        return draft.first(self._about_means(goal))

    def _almost_all(self, claim: Term) -> Iterator[Tactic]:
        yield logic.almost_surely
        groups = dict.fromkeys(part.args[2] for part in terms.subterms(claim) if part.op == "MeanGiven")
        if self.depth > 0:
            yield partial(_by_means, [*groups] or [None])
            yield _by_vanishing

    def _about_means(self, goal: Goal) -> Iterator[Tactic]:
        claim, facts = goal.claim, goal.context.facts
        if not forms.is_random(claim):
            yield from (pointwise.by_linear_sums, abstraction.as_numbers)
        if claim.op not in terms.RELATIONS:
            yield from (logic.connectives, quantifiers.quantified_claim)
        if self.depth > 0 and naming.is_promising(goal):
            yield naming.with_parts_named
        if self.depth > 0 and claim.op in terms.RELATIONS and claim.ops & terms.EXTREMES:
            yield maxima.by_the_largest
        if self.depth > 0 and not concentration.may_apply(goal):
            yield concentration.by_shares
        yield lambda draft: averaging.directly(Scope(draft))
        yield from (larger_means.union_bound, concentration.tail_bounds) if self.depth > 0 else ()
        if self.depth > 0 and claim.op in terms.INEQUALITIES:
            yield concentration.by_hoeffdings_lemma
            yield partial(larger_means.about_another_centre, at_zero=True)
        yield partial(_by_means, [None])
        if any(fact.op == "ForAll" and "MeanOf" in fact.ops for fact in facts):
            yield (
                partial(abstraction.as_numbers, as_families=True)
                if forms.is_random(claim)
                else _at_first_index
            )
        if self.depth > 0:
            yield from (
                larger_means.chebyshev,
                larger_means.root_mean_square,
                larger_means.about_another_centre,
            )
            yield from (
                convexity.with_open_range,
                convexity.in_one_variable,
                _by_signs,
                _by_guards,
                _by_conditioning,
            )
        yield partial(_by_means, [None], is_stubborn=True)


def _by_means(groups: list[Term | None], draft: Draft, is_stubborn: bool = False) -> Proof:
    """First the equations between the means, given each group in turn, and then the inequalities."""
    reductions = []
    for group in (*groups, *groups[:-1]):
        scope = Scope(draft.defined(), group)
        facts = forms.hypotheses(scope.context, scope.target)
        reductions.append(reduction := Reduction(scope).reduce([scope.target, *facts]))
        draft = scope.draft
    means = reduction.basic

    def within(rest: Draft) -> Scope:
        return Scope(rest, scope.given)

    if is_stubborn:
        return moments.by_moments(scope, means, reduction.values, effort=1)
    tactics: list[Tactic] = [lambda rest: within(rest).finish(0)] * bool(
        reduction.values or len(reduction.seen) > 1
    )
    if scope.given is not None:
        tactics.append(lambda rest: averaging.directly(within(rest)))
    tactics += [
        partial(sums_of_means.by_values, reduction),
        lambda rest: moments.by_moments(within(rest), means, reduction.values, effort=0),
        lambda rest: convexity.by_convexity(within(rest), means),
        lambda rest: moments.with_joint_events(within(rest), means, reduction.values),
    ]
    tactics += [abstraction.as_numbers] * (draft.goal.claim.op != "AlmostAll")
    return draft.first(tactics)


def _at_first_index(draft: Draft) -> Proof:
    """What is assumed of every entry may bound a number that the claim has."""
    for fact in draft.goal.assumed:
        if fact.op == "ForAll" and not fact.free.isdisjoint(draft.goal.claim.free - fact.args[3].free):
            first = next((end for end in fact.args[2:] if not terms.is_infinite(end)), terms.ONE)
            instantiate(draft, terms.instance(fact, first))
    return _by_means([None], draft)


def _by_guards(draft: Draft) -> Proof:
    """An assumption about means may hold only under a condition."""
    context = draft.goal.context
    guards = (fact.args[0] for fact in context.facts if fact.op == "ITE" and "MeanOf" in fact.ops)
    undecided = [g for g in guards if not context.entails(g) and not context.entails(Term("Not", g))]
    require(bool(undecided), "no guard is left open")
    return draft.cases(undecided[0], draft.search.deeper, draft.search.deeper)


def _by_signs(draft: Draft) -> Proof:
    """The two sides of a bound on the size of a mean may need different proofs."""
    sizes = [
        part for part in forms.outside_binders(draft.goal.claim) if part.op == "Abs" and forms.is_random(part)
    ]
    require(bool(sizes), "there is no size of a mean")
    [inner] = sizes[0].args

    def opened(value: Term, case: Draft) -> Proof:
        return case.step("rewrite", old=sizes[0], new=value).close()

    above, below = (draft.by(partial(opened, value)) for value in (inner, -inner))
    return draft.cases(terms.relation(inner, ">=", 0), above, below)


def _by_vanishing(draft: Draft) -> Proof:
    """What fails with probability 0 holds almost surely."""
    scope = Scope(draft.defined())
    failure = terms.indicator(Term("Not", scope.target))
    means = forms.normal_means(draft.goal.context, forms.hypotheses(draft.goal.context, scope.target))
    others = [body for body in map(scope.body, means) if scope.inside.entails(terms.relation(body, ">=", 0))]

    def attempt(term: Term, rest: Draft) -> Proof:
        return logic.almost_surely(
            rest.step("vanishing", rest.search.deeper, outcome=scope.outcome, term=term)
        )

    return draft.first(partial(attempt, term) for term in (*others[:2], failure))


def _by_conditioning(draft: Draft) -> Proof:
    """Show the same relation between the means given a group, and average that."""
    scope = Scope(draft)
    whole = terms.conjunction(scope.target, *scope.inside.facts)
    groups = [part.args[2] for part in terms.subterms(whole) if part.op == "MeanGiven"]
    gap = averaging.linear_in_means(scope, scope.target)
    require(bool(groups) and gap is not None, "nothing is given")
    average = scope.average(gap or {}, draft.op)
    for _, term in average.parts:
        scope.apply("tower", factor=1, term=term, inner=groups[0])
    given = Scope(scope.draft, groups[0])
    conditional = average._replace(parts=tuple((c, given.mean(t)) for c, t in average.parts))
    scope.adopt(scope.draft.have(almost_all(conditional.pointwise, scope.outcome)))
    scope.add(conditional)
    return scope.finish()
