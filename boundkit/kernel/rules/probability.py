"""Means, conditional means and independence. With `given` a group, a rule's means are given that.

What depends on the outcome is shown, and then known, almost surely.
"""

from dataclasses import replace
from typing import Annotated

from boundkit.kernel.context import Context
from boundkit.kernel.faults import require
from boundkit.kernel.fields import (
    Comparison,
    Expression,
    Multiples,
    Statement,
    Variable,
    as_any,
    as_variable,
    list_of,
)
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all, exists, mean
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.outcomes import Source, facts_at, require_determined
from boundkit.kernel.rules.core import known
from boundkit.kernel.rules.registry import rule

Group = Annotated[Term, as_any]
Given = Annotated[Term | None, lambda data, words: None if data is None else as_any(data, words)]


def require_new(goal: Goal, outcome: Term, *groups: Term | None) -> None:
    """Require that the outcome's name is unused, and that the groups are defined."""
    defined = [Term("Together", group) for group in groups if group is not None]
    require(
        outcome.name not in goal.names.union(*(g.free for g in defined)), f"{outcome} is not a new variable"
    )
    goal.context.require_defined(*map(as_any, defined))


def require_known(goal: Goal, term: Term, outcome: Term, given: Term | None) -> None:
    """Require that the term is defined, and a function of what is given."""
    if outcome.name not in term.free:
        return goal.context.require_defined(term)
    goal.context.require_defined(function := Term("AsFunction", term, outcome))
    return require_determined(goal.context, function, [] if given is None else [Source(given)])


def _showing_first(goal: Goal, claim: Term, consequence: Term, outcome: Term) -> list[Goal]:
    return [
        replace(goal, claim=almost_all(claim, outcome), defined=False),
        goal.knowing(almost_all(consequence, outcome)),
    ]


@rule
def outcome(goal: Goal, variable: Variable) -> list[Goal]:
    """What follows at each outcome from what holds almost surely, holds almost surely.

    - Needs: the claim is an `AlmostAll`.
    - Leaves: its body at the new outcome, given what is now known almost surely. No rule gives an instance at
      an older outcome.
    """
    require(goal.claim.op == "AlmostAll", "the claim is not about almost all outcomes")
    require_new(goal, variable)
    inside = goal.assuming(*facts_at(goal.context.facts, variable))
    return [replace(inside, claim=terms.instance(goal.claim.args[0], variable), defined=False)]


@rule
def average(
    goal: Goal, outcome: Variable, parts: Multiples, constant: Expression, compare: Comparison, given: Given
) -> list[Goal]:
    """Means are linear and monotone, and a factor that is known comes out.

    - Needs: for each pair `[c, t]`, t has a mean; each c, and the constant, is a function of what is given.
    - Leaves: Σ c·t + constant `compare` 0; go on with the same of the means.
    """
    require_new(goal, outcome, given)
    for factor in (constant, *(c for c, _ in parts)):
        require_known(goal, factor, outcome, given)
    goal.context.require_defined(*(Term("AsFunction", mean(t, outcome, given), outcome) for _, t in parts))
    each = relation(terms.add(*(c * t for c, t in parts), constant), compare, 0)
    whole = relation(terms.add(*(c * mean(t, outcome, given) for c, t in parts), constant), compare, 0)
    return _showing_first(goal, each, whole, outcome)


@rule
def average_sum(goal: Goal, outcome: Variable, term: Expression, given: Given) -> list[Goal]:
    """The same for a sum whose limits are finite and not random.

    - Needs: the term is a finite sum with a fixed range, whose terms have means.
    - Leaves: go on: its mean is their sum.
    """
    require_new(goal, outcome, given)
    require(term.op == "Sum" and term.args[3] is not terms.INFINITY, f"{term} is not a finite sum")
    body, index, *limits = term.args
    is_fixed = all(outcome.name not in part.free for part in (index, *limits))
    require(is_fixed and (given is None or index.name not in given.free), "the range must not be random")
    means = Term("Sum", mean(body, outcome, given), index, *limits)
    goal.context.require_defined(Term("AsFunction", means, outcome))
    return [goal.knowing(almost_all(relation(mean(term, outcome, given), "Eq", means), outcome))]


@rule
def dominated(goal: Goal, outcome: Variable, term: Expression, bound: Expression) -> list[Goal]:
    """A mean exists if the size of its term is at most something that has a mean.

    - Needs: the bound has a mean.
    - Leaves: Abs(term) <= bound; go on: the term has a mean.
    """
    require_new(goal, outcome)
    goal.context.require_defined(mean(bound, outcome))
    return _showing_first(
        goal, relation(Term("Abs", term), "<=", bound), exists(mean(term, outcome)), outcome
    )


@rule
def vanishing(goal: Goal, outcome: Variable, term: Expression) -> list[Goal]:
    """What is never negative and has no positive mean is 0.

    - Leaves: term >= 0, and its mean is at most 0; go on: it is 0.
    """
    require_new(goal, outcome)
    claim = terms.conjunction(relation(term, ">=", 0), relation(mean(term, outcome), "<=", 0))
    return _showing_first(goal, claim, relation(term, "Eq", 0), outcome)


@rule
def tower(
    goal: Goal, outcome: Variable, factor: Expression, term: Expression, inner: Group, given: Given
) -> list[Goal]:
    """Beside a factor that `inner` determines, the mean given `inner` may stand for the term.

    - Needs: the factor, and what is given, are functions of `inner`; term and factor·term have means.
    - Leaves: go on: in the mean of factor·term, the term's mean given `inner` may stand for it.
    """
    require_new(goal, outcome, inner, given)
    require_known(goal, factor, outcome, inner)
    if given is not None:
        require_determined(goal.context, given, [Source(inner)])
    conditional, whole = mean(term, outcome, inner), mean(factor * term, outcome, given)
    goal.context.require_defined(Term("AsFunction", conditional + whole, outcome))
    return [
        goal.knowing(almost_all(relation(mean(factor * conditional, outcome, given), "Eq", whole), outcome))
    ]


@rule
def product(goal: Goal, outcome: Variable, left: Expression, right: Expression, given: Given) -> list[Goal]:
    """A factor that is independent of the rest, and of what is given, comes out as its mean.

    - Needs: both have means.
    - Leaves: `left` is independent of `right` and what is given together; go on: its mean comes out of the
      product's.
    """
    apart = mean(left, outcome) * mean(right, outcome, given)
    return if_independent(goal, outcome, left, right, given, left * right, apart)


def if_independent(
    goal: Goal, outcome: Term, left: Term, right: Term, given: Term | None, both: Term, apart: Term
) -> list[Goal]:
    """`both` is bilinear in the two, and `apart` is the same form in their means."""
    require_new(goal, outcome, given)
    goal.context.require_defined(Term("AsFunction", apart, outcome))
    first, rest = (Term("AsFunction", term, outcome) for term in (left, right))
    independent = Term("AreIndependent", first, rest if given is None else Term("Together", rest, given))
    return _showing_first(goal, independent, relation(mean(both, outcome, given), "Eq", apart), outcome)


@rule
def grouping(
    goal: Goal, fact: Statement, indices: Annotated[list[Term], list_of(as_variable)], place: Expression
) -> list[Goal]:
    """Functions of disjoint groups of independent variables are independent.

    The fact's members are numbered from 0, or else indexed. `place` is a formula in those `indices`, and says
    which of the claim's members, numbered or indexed alike, may use each one.

    - Needs: the fact and the claim state independence; each member of the claim is a function of those of the
      fact that the formula `place` gives it.
    - Leaves: nothing.
    """
    fact, claim = known(goal, fact, fact.op), goal.claim
    require({fact.op, claim.op} <= {"AreIndependent", "IndependentEntries"}, "it is not about independence")
    require(place.free - {x.name for x in indices} <= goal.names, f"{place} has a name that the goal lacks")
    is_numbered = fact.op == "AreIndependent"
    depth = 1 if is_numbered else _depth(fact.args[0])
    require(len(set(indices)) == len(indices) == depth, "the indices do not fit the fact")

    def source(number: int, group: Term, label: Term) -> Source:
        def allows(context: Context, at: list[Term]) -> bool:
            own = [terms.number(number)] if is_numbered else at[:depth]
            placed = terms.substitute(place, {x.name: i for x, i in zip(indices, own, strict=True)})
            context.require_defined(placed)
            return context.entails(relation(placed, "Eq", label), 1)

        return Source(group, allows)

    context = goal.context.reserving(goal.names)
    members = [(context, terms.number(count), member) for count, member in enumerate(claim.args)]
    if claim.op == "IndependentEntries":
        require(_depth(family := claim.args[0]) == 1, "the claim must have one index")
        inside, index = context.enter_range(family)
        members = [(inside, index, terms.instance(family, index))]
    for inside, label, member in members:
        require_determined(inside, member, [source(n, group, label) for n, group in enumerate(fact.args)])
    return []


def _depth(group: Term) -> int:
    return 1 + _depth(group.args[0]) if group.op == "Entries" else 0
