"""A supremum is the least bound above its values. All is said of suprema, and holds of infima in reverse."""

from dataclasses import replace

from boundkit.kernel.context import require_terms
from boundkit.kernel.faults import require
from boundkit.kernel.fields import Expression
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rules.registry import rule
from boundkit.kernel.suprema import bounded_by, side, value_at


def _extreme(term: Term) -> Term:
    require(term.op in terms.EXTREMES, f"{term} is no supremum or infimum")
    return term


@rule
def supremum_bounds(goal: Goal, term: Expression) -> list[Goal]:
    """No value is above it.

    - To show: that it exists.
    - Gives: no value is above it.
    """
    goal.context.require_defined(_extreme(term))
    return [goal.knowing(bounded_by(term, term))]


@rule
def supremum_is_least(goal: Goal, term: Expression, bound: Expression) -> list[Goal]:
    """It is at most any bound on its values.

    - To show: that it exists, and that no value is above `bound`.
    - Gives: it is at most `bound`.
    """
    goal.context.require_defined(_extreme(term), bound)
    each = replace(goal, claim=bounded_by(term, bound), defined=True)
    return [each, goal.knowing(relation(term, side(term), bound))]


@rule
def supremum_exists(goal: Goal, term: Expression, at: Expression, bound: Expression) -> list[Goal]:
    """The reals are complete: values that have a bound, and of which there is one `at` a place, have one.

    - To show: that the place `at` is in its range, and that no value is above `bound`.
    - Gives: it exists, and is at most `bound`.
    """
    require_terms(goal.context, _extreme(term))
    instantiate(goal.context, ["place"] * (term.op not in terms.REAL_EXTREMES), {"place": at, "bound": bound})
    is_in_range = replace(goal, claim=value_at(term, at)[0], defined=False)
    each = replace(goal, claim=bounded_by(term, bound), defined=True)
    return [is_in_range, each, goal.knowing(relation(term, side(term), bound))]


@rule
def supremum_is_attained(goal: Goal, term: Expression) -> list[Goal]:
    """Over finitely many integers it is one of the values.

    - To show: that its range is of integers, finite and not empty.
    - Gives: it is one of the values.
    """
    goal.context.require_defined(_extreme(term))
    ends = term.args[2:]
    require(bool(ends) and not any(map(terms.is_infinite, ends)), f"{term} has no finite range")
    each, index = bounded_by(term, term).args[:2]
    return [goal.knowing(Term("Exists", Term("Eq", *each.args), index, *ends))]
