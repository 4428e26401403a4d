"""ForAll and Exists, over a range of integers or over the reals."""

from dataclasses import replace

from boundkit.kernel.faults import require
from boundkit.kernel.fields import Expression, Statement, Variable
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rules.core import known, opening
from boundkit.kernel.rules.registry import rule


def _require_allowed(goal: Goal, binder: Term, value: Term) -> None:
    instantiate(goal.context, ["index"] * (binder.op not in terms.OVER_REALS), {"index": value})
    if limits := terms.within(value, *binder.args[2:]):
        goal.context.require(terms.conjunction(*limits), "an instance")


def _with_new(goal: Goal, binder: Term, variable: Term) -> Goal:
    """Go on with a variable, of which only its range is known."""
    context, over_reals = goal.context, binder.op in terms.OVER_REALS
    is_new = not goal.mentions(variable.name) and not (over_reals and variable.name in context.integers)
    require(is_new, f"{variable} is not a new variable")
    inside = context if over_reals else context.with_integers(variable.free)
    return replace(goal, context=inside).assuming(*terms.within(variable, *binder.args[2:]))


@rule
def instance(goal: Goal, fact: Statement, at: Expression) -> list[Goal]:
    """Use a `ForAll` at one place.

    - Needs: the fact is a known `ForAll`, and `at` is in its range.
    - Leaves: go on.
    """
    _require_allowed(goal, universal := known(goal, fact, "ForAll"), at)
    return [goal.knowing(terms.instance(universal, at))]


@rule
def introduce(goal: Goal, variable: Variable) -> list[Goal]:
    """Prove a `ForAll`.

    - Needs: the claim is a `ForAll`; nothing mentions the variable.
    - Leaves: the body at the variable.
    """
    require(opening(goal).op in ("ForAll", "ForAllReal"), "the claim is no ForAll")
    return [replace(_with_new(goal, goal.claim, variable), claim=terms.instance(goal.claim, variable))]


@rule
def witness(goal: Goal, value: Expression) -> list[Goal]:
    """Prove an `Exists`.

    - Needs: the claim is an `Exists`, and the value is in its range.
    - Leaves: the body at the value.
    """
    require(goal.claim.op in ("Exists", "ExistsReal"), "the claim is no Exists")
    _require_allowed(goal, goal.claim, value)
    return [replace(goal, claim=terms.instance(goal.claim, value))]


@rule
def obtain(goal: Goal, fact: Statement, variable: Variable) -> list[Goal]:
    """Use an `Exists`.

    - Needs: the fact is a known `Exists`; nothing mentions the variable.
    - Leaves: go on with its body at the variable.
    """
    existential = known(goal, fact, "Exists")
    return [_with_new(goal, existential, variable).assuming(terms.instance(existential, variable))]


@rule
def deny(goal: Goal, fact: Statement) -> list[Goal]:
    """Move Not past a quantifier.

    - Needs: the fact is `Not` of a quantifier.
    - Leaves: go on with the other quantifier of the body's denial.
    """
    [denied] = known(goal, fact, "Not").args
    require(denied.op in terms.QUANTIFIERS, f"{denied} has no quantifier")
    dual = ("Exists" if denied.op.startswith("ForAll") else "ForAll") + denied.op[6:]
    return [goal.knowing(Term(dual, Term("Not", denied.args[0]), *denied.args[1:]))]
