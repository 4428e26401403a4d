"""A search that goes down through what two sides share, and leaves the rest to algebra."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from boundkit.kernel import rules, suprema
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import logic, quantifiers, shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock, Draft, OutOfTime, Proof, Solver, Tactic
from boundkit.prover.tactics.local import linear, parts
from boundkit.prover.tactics.local.closing import closed
from boundkit.prover.tactics.local.linear import COMPARISONS
from boundkit.prover.tactics.local.matching import instantiate, is_endless, top_down
from boundkit.prover.tactics.local.trials import Impression, impression
from boundkit.prover.tactics.probability import pointwise
from boundkit.prover.tactics.strategy import Search
from boundkit.prover.tactics.sums import ranges, termwise
from boundkit.prover.tactics.vectors import recurrences

DEPTH = 7


@dataclass(frozen=True)
class Descent(Search):
    """`thorough` gets the goals that it fails on, the innermost first."""

    thorough: Solver | None = None
    random: frozenset[str] = frozenset()  # with the events
    events: frozenset[str] = frozenset()

    def _by_theories(self, goal: Goal) -> Proof:
        draft, claim = Draft(goal, self), goal.claim
        if claim.text in goal.context.texts:
            return draft.arithmetic(0)
        if claim.op in logic.COMPOUND:
            return logic.in_parts(draft)
        if claim.op == "AlmostAll":
            return draft.first(itertools.chain([logic.almost_surely], _given(draft)))
        seems = impression(goal, self.random, self.events)
        require(seems not in (Impression.FALSE, Impression.UNDEFINED), "it is false")
        quantifiers.obtain_all(draft)
        require(seems is not Impression.ROUGHLY_FALSE or bool(self.thorough), "it seems false")
        instantiate(draft)
        if seems is not Impression.ROUGHLY_FALSE:
            with suppress(*DEAD_ENDS):
                return self.directly(draft.copy())
        if self.thorough:
            with suppress(OutOfTime), Clock.share(1 if self.depth == DEPTH else 0.5):
                return draft.close(self.thorough)
        raise Rejected("the sides do not differ in a plain way")

    def directly(self, draft: Draft) -> Proof:
        claim = draft.goal.claim
        if claim.op == "Eq" and is_existence(claim):  # showing it to be defined would ask for it again
            draft.goal.context.require_defined(claim)
        draft.defined()
        if claim.op == "Implies":
            return draft.finish("split", self)
        if not draft.goal.context.entails(claim):
            for extreme in _extremes(draft):
                draft.step("supremum_bounds", term=extreme)
            for x, y in _exponents(claim):
                draft.classical("exp is increasing", x=x, y=y)
            instantiate(draft)
        with suppress(Rejected):
            return closed(draft)
        require(self.depth > 0 and claim.op in COMPARISONS, "it is no relation, or too deep")
        return draft.first(_moves(draft))


def _given(draft: Draft) -> Iterator[Tactic]:
    """Conditional means have to be compared before an outcome is chosen."""
    body = terms.instance(draft.goal.claim.args[0], x := draft.fresh("ω"))
    if "MeanGiven" in body.ops and body.op in COMPARISONS and draft.search.depth > 0:
        found = dict.fromkeys(
            [body, *(relation(*p) for p in parts.pairs(draft, body) if p[0].op == "MeanGiven")]
        )
        for statement in itertools.islice(found, 3):
            yield lambda rest: logic.almost_surely(linear.with_average(rest, statement, x))  # noqa: B023


def _extremes(draft: Draft) -> list[Term]:
    return [part for part in top_down(draft.goal.claim) if part.op in terms.EXTREMES]


def _exponents(claim: Term) -> Iterator[Sequence[Term]]:
    """For each condition in it between two exps or two logs, the numbers whose exps compare as they do."""
    for part in top_down(claim)[1:]:
        if part.op in terms.RELATIONS and (ops := {side.op for side in part.args}) in ({"exp"}, {"log"}):
            yield [side.args[0] for side in part.args] if "exp" in ops else part.args


def _moves(draft: Draft) -> Iterator[Tactic]:
    claim = draft.goal.claim
    if any(part.op in ("Exists", "ForAll") for part in top_down(claim)):  # as in a union bound
        yield pointwise.at_outcome
    if any(map(is_endless, draft.goal.assumed)):
        yield recurrences.by_induction
    yield _taken_branches
    yield linear.aligned
    yield from linear.of_vectors(draft)
    rewritings = _rewritings(draft)
    yield from itertools.islice(rewritings, 1)
    for extreme in _extremes(draft) if draft.op != "Eq" else ():
        yield partial(_by_each_value, extreme)
    yield from linear.moves(draft)
    yield linear.split_means
    yield parts.by_parts
    yield from rewritings
    yield from linear.exchanges(draft)
    yield linear.means_of_sums
    if draft.op == "Eq" and _extremes(draft):
        yield lambda rest: rest.finish("split", rest.search.deeper)
    if any(part.op == "Piecewise" for part in top_down(claim)):
        yield quantifiers.choices
    if any(part.op == "Abs" and any(map(linear.range_of, top_down(part))) for part in top_down(claim)):
        yield logic.absolute_values
    if sums := [part for part in top_down(claim) if part.op in shapes.BIG]:
        yield from [ranges.overlaps] * (len({part.args[2:] for part in sums}) > 1)
        yield termwise.differences


def _taken_branches(draft: Draft) -> Proof:
    """A normal form takes a branch only by simple facts."""
    before = draft.goal
    for choice in (part for part in top_down(before.claim) if part.op == "Piecewise"):
        if "call" in choice.args[0].ops and before.context.entails(choice.args[0]):
            draft.step("branch", choice=choice, taken=True).step("rewrite", old=choice, new=choice.args[1])
    require(draft.goal is not before, "no branch is known to be taken")
    return draft.close()


def _by_each_value(extreme: Term, draft: Draft) -> Proof:
    line = shapes.linear_in(draft.gap, draft.normal(extreme).term)
    require(line is not None, "the claim is no bound on it")
    slope, rest = line  # type: ignore[misc]
    require(draft.knows(slope, "<" if suprema.side(extreme) == "<=" else ">"), "it is on the other side")
    gap = rules.gap(draft.goal.claim)[0]
    others = shapes.replaced(gap, {extreme: terms.ZERO})  # as written, so that each part is known to exist
    bound = others / (-slope).term if draft.normal(others).term is rest.term else (-rest / slope).term
    return draft.step("supremum_is_least", draft.search.deeper, term=extreme, bound=bound).arithmetic(0)


def _rewritings(draft: Draft) -> Iterator[Tactic]:
    """By the equations with a side in the claim: first all that define a name together, and then each."""
    own = {
        draft.normal(part).term: part for part in top_down(draft.goal.claim) if part.name or parts.head(part)
    }
    found = [
        (fact, own[key], new)
        for fact in draft.goal.context.facts
        if fact.op == "Eq" and fact not in draft.search.spent and fact.args[0] is not fact.args[1]
        for old, new in (fact.args, fact.args[::-1])
        if (key := draft.normal(old).term) in own
    ]
    defining = [(fact, old, new) for fact, old, new in found if old.name and new is fact.args[1]]
    yield partial(_rewritten, defining)
    yield from (partial(_rewritten, [one]) for one in found if [one] != defining)


def _rewritten(changes: list[tuple[Term, Term, Term]], draft: Draft) -> Proof:
    require(bool(changes), "no name is defined")
    for fact, old, new in changes:
        draft.spend(fact).step("rewrite", old=old, new=new)
    return draft.close()
