"""Integrals, in the sense that `kernel.integrals` gives."""

from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import Expression, Multiples, Variable, as_expression, choice
from boundkit.kernel.goals import Goal
from boundkit.kernel.integrals import between, integral, require_order
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.limits import limit
from boundkit.kernel.rules.registry import rule


def _parts(term: Term) -> tuple[Term, ...]:
    require(term.op == "Integral", f"{term} is not an integral")
    return term.args


def _inside(goal: Goal, term: Term, x: Term, *functions: Term) -> tuple[Goal, Term]:
    """The goal at a new x strictly between the ends, which must be in order, and the integrand there."""
    function, low, high = _parts(term)
    require(x.name not in goal.names | term.free, f"{x} is not a new variable")
    as_expression(terms.add(x, *functions))  # x is not also the name of a family
    require_order(goal.context, low, "<=", high)
    return replace(goal.assuming(*between(x, low, high)), defined=False), terms.instance(function, x)


@rule
def antiderivative(goal: Goal, term: Expression, variable: Variable, primitive: Expression) -> list[Goal]:
    """The fundamental theorem of calculus, with a limit at each end where the primitive has no value."""
    inside, integrand = _inside(goal, term, variable, primitive)
    x, (low, high), function = variable, term.args[1:], smooth(primitive, variable.name)
    slope = derivative(function, x.name)
    inside.context.require_defined(function)

    def value_at(end: Term, inwards: int) -> Term:
        with suppress(Rejected):  # being smooth, it is continuous where it is defined
            goal.context.require_defined(end, substitute(function, {x.name: end}))
            return substitute(function, {x.name: end})
        require_order(goal.context, low, "<", high)
        approach = -inwards * x if terms.is_infinite(end) else end + inwards / x
        return limit(goal.context, substitute(function, {x.name: approach}), x.name)

    return [
        replace(inside, claim=relation(integrand, "Eq", slope)),
        goal.knowing(relation(term, "Eq", value_at(high, -1) - value_at(low, 1))),
    ]


@rule
def cut_integral(goal: Goal, term: Expression, at: Expression) -> list[Goal]:
    """An integral exists if and only if its two parts do, and it is then their sum."""
    function, low, high = _parts(term)
    parts = Term("Integral", function, low, at) + Term("Integral", function, at, high)
    require_order(goal.context, low, "<=", at)
    require_order(goal.context, at, "<=", high)
    try:
        goal.context.require_defined(term)
    except Rejected:
        goal.context.require_defined(parts)
    return [goal.knowing(relation(term, "Eq", parts))]


@rule
def pointwise(
    goal: Goal,
    term: Expression,
    variable: Variable,
    compare: Annotated[str, choice("<=", "Eq", ">=")],
    parts: Multiples,
) -> list[Goal]:
    """Integrals are linear and monotone. An equation also shows that the integral exists."""
    inside, integrand = _inside(goal, term, variable, *(f for _, f in parts))
    require(all(variable.name not in c.free for c, _ in parts), "a part is [constant, integrand]")
    added = terms.add(*(c * integral(f, variable, *term.args[1:]) for c, f in parts))
    goal.context.require_defined(added, *[term] * (compare != "Eq"))
    each = relation(integrand, compare, terms.add(*(c * f for c, f in parts)))
    return [replace(inside, claim=each), goal.knowing(relation(term, compare, added))]
