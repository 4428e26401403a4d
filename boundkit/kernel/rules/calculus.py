"""Derivatives, limits and boxes."""

from dataclasses import replace
from typing import Annotated

from flint import fmpq

from boundkit.kernel import limits
from boundkit.kernel.boxes import check_box
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import require_terms
from boundkit.kernel.faults import require
from boundkit.kernel.fields import (
    Expression,
    Variable,
    as_expression,
    as_variable,
    choice,
    of_type,
    plain,
)
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.rules.registry import rule


@rule
def monotone(
    goal: Goal,
    function: Expression,
    variable: Variable,
    start: Expression,
    end: Expression,
    slope: Annotated[str, choice("<", "<=", ">=", ">")],
) -> list[Goal]:
    """The mean value theorem."""
    t, f, a, b = variable, function, start, end
    require(t.name not in goal.names | a.free | b.free, f"{t} is not a new variable")
    goal.context.require_defined(a, b)
    goal.context.require(relation(a, "<" if slope in ("<", ">") else "<=", b), "the mean value theorem")
    goal.context.given(relation(a, "<=", t), relation(t, "<=", b)).require_defined(smooth(f, t.name))
    between = goal.assuming(relation(a, "<", t), relation(t, "<", b))
    signed = replace(between, claim=relation(derivative(smooth(f, t.name), t.name), slope, 0), defined=False)
    return [signed, goal.knowing(relation(substitute(f, {t.name: b}), slope, substitute(f, {t.name: a})))]


@rule
def limit(
    goal: Goal,
    term: Expression,
    index: Variable,
    start: Expression,
    compare: Annotated[str, choice("<=", "Eq", ">=")],
) -> list[Goal]:
    """What holds of each term of a sequence, with <=, >= or Eq, holds of its limit."""
    goal.context.require_defined(start)
    each = goal.with_integer(index, start, INFINITY).showing(relation(term, compare, 0))
    return [each, goal.knowing(relation(limits.limit(goal.context, term, index.name), compare, 0))]


@rule
def series(
    goal: Goal,
    term: Expression,
    index: Variable,
    partial: Expression,
    compare: Annotated[str, choice("<=", "Eq")],
) -> list[Goal]:
    """A series converges if its partial sums equal a convergent sequence, or rise and stay below one."""
    require(term.op == "Sum" and term.args[3] is INFINITY, f"{term} is not an infinite sum")
    require(index.name not in term.free, f"{index} is not a new variable")
    require_terms(goal.context, term)
    tail = goal.with_integer(index, term.args[2], INFINITY)
    each = tail.showing(relation(Term("Sum", *term.args[:3], index), compare, partial))
    rising = [tail.showing(relation(terms.instance(term, index), ">=", 0))] if compare == "<=" else []
    return [
        *rising,
        each,
        goal.knowing(relation(term, compare, limits.limit(goal.context, partial, index.name))),
    ]


@rule
def boxes(goal: Goal, ranges: Annotated[dict[str, object], plain(dict)]) -> list[Goal]:
    box = {}
    for name, pair in ranges.items():
        x, ends = as_variable(name), [as_expression(end) for end in of_type(pair, list)]
        require(len(ends) == 2 and all(end.op == "number" for end in ends), "a range is two numbers")
        if x.name in goal.context.integers:
            for end in ends:
                goal.context.require_integer(end, "the range of an integer")
        goal.context.require(terms.conjunction(*terms.within(x, *ends)), "the box")
        low, high = (fmpq(end.value.numerator, end.value.denominator) for end in ends)
        require(low <= high, "the range is empty")
        box[x.name] = (low, high)
    require(goal.claim.free <= box.keys(), "each variable of the claim needs a range")
    check_box(goal.context, goal.claim, box)
    return []
