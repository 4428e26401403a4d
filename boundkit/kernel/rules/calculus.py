"""Derivatives, limits and boxes."""

from dataclasses import replace
from typing import Annotated

from flint import fmpq

from boundkit.kernel import limits
from boundkit.kernel.boxes import check_box
from boundkit.kernel.calculus import derivative, differentiated, smooth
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
from boundkit.kernel.integrals import between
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
    """The mean value theorem.

    - Needs: `start <= end` (`<` for a strict slope); the function is defined from one to the other, and
      varies only through arithmetic, `exp`, `log`, `Abs`, their shorthands and finite sums of fixed length; a
      power whose exponent varies has a positive base.
    - Leaves: the derivative is `slope` 0 strictly between them; go on with f(end) `slope` f(start).
    """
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
    """What holds of each term of a sequence, with <=, >= or Eq, holds of its limit.

    - Needs: `compare` is `<=`, `Eq` or `>=`; the kernel finds the term's finite limit from an expansion.
    - Leaves: term `compare` 0 for each integer index from `start`; go on with the limit `compare` 0.
    """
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
    """A series converges if its partial sums equal a convergent sequence, or rise and stay below one.

    - Needs: `compare` is `<=` or `Eq`; `partial` has a finite limit.
    - Leaves: for `<=`, that no term is negative; each partial sum `compare` `partial`; go on with the series
      `compare` the limit.
    """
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


def _near(goal: Goal, term: Term, op: str, x: Term, radius: Term, *formulas: Term) -> tuple[Term, Term]:
    """The function at a new x, and the point."""
    require(term.op == op, f"{term} is no {op}")
    require(x.name not in goal.names | term.free | radius.free, f"{x} is not a new variable")
    as_expression(terms.add(x, *formulas))  # x is not also the name of a family
    goal.context.require_defined(radius)
    goal.context.require(relation(radius, ">", 0), "a neighbourhood")
    return terms.instance(term.args[0], x), term.args[1]


@rule
def differentiate(goal: Goal, term: Expression) -> list[Goal]:
    """A derivative exists and has its formula, where that formula is defined.

    - Needs: the derivative's formula is defined.
    - Gives: the derivative equals it.
    """
    require(term.op == "DerivativeAt", f"{term} is no DerivativeAt")
    goal.context.require_defined(formula := differentiated(term, goal.context.integers))
    return [goal.knowing(relation(term, "Eq", formula))]


@rule
def difference_quotient(
    goal: Goal, term: Expression, variable: Variable, radius: Expression, formula: Expression
) -> list[Goal]:
    """If a function equals a formula all round a point, its derivative is the limit of their slopes.

    - Needs: the function equals `formula` within `radius` of the point.
    - Gives: the derivative is the limit of the formula's difference quotients.
    """
    x, (function, at) = variable, _near(goal, term, "DerivativeAt", variable, radius, formula)
    goal.context.require_defined(at)
    quotient = (formula - substitute(formula, {x.name: at})) / (x - at)
    slope = limits.value(goal.context, Term("Limit", Term("AsFunction", quotient, x), at))
    near = goal.assuming(relation(at - radius, "<", x), relation(x, "<", at + radius))
    same = replace(near, claim=relation(function, "Eq", formula), defined=False)
    return [same, goal.knowing(relation(term, "Eq", slope))]


@rule
def limit_value(goal: Goal, term: Expression) -> list[Goal]:
    """A limit exists and is the constant of its term's expansions, if they have the same on each side.

    - Needs: the term is defined near the point; on each side it has no value, or an expansion with the same
      constant.
    - Gives: the limit is that constant.
    """
    require(term.op == "Limit", f"{term} is no Limit")
    return [goal.knowing(relation(term, "Eq", limits.value(goal.context, term)))]


@rule
def squeeze(
    goal: Goal, term: Expression, variable: Variable, radius: Expression, low: Expression, high: Expression
) -> list[Goal]:
    """A term that lies between two others has their common limit.

    That is shown within the radius of the point, or beyond it for oo, on each side that may have values.

    - Needs: the term lies between `low` and `high` within `radius` of the point, or beyond it for `oo`; they
      have the same limit.
    - Gives: the term has that limit.
    """
    x, (function, point) = variable, _near(goal, term, "Limit", variable, radius, low, high)
    u = terms.fresh_variable("u", goal.names.union(x.free, term.free, low.free, high.free))
    ways = limits.sides(goal.context, term, u)
    bounds = [
        substitute(bound, {x.name: way}) for way in ways.values() for bound in dict.fromkeys((low, high))
    ]
    value = limits.common(goal.context, [limits.limit(goal.context, bound, u.name) for bound in bounds])
    claim = relation(function, "Eq", low) if low is high else Term("And", *terms.within(function, low, high))
    near = replace(goal, claim=claim, defined=False)
    if not terms.is_infinite(point):
        each = [near.assuming(*between(x, *(point, point + side * radius)[::side])) for side in ways]
    else:
        wholes = x.free if limits.is_of_a_sequence(goal.context, function, x) else ()
        far = relation(x, ">=", radius) if point is INFINITY else relation(x, "<=", -radius)
        each = [replace(near, context=goal.context.with_integers(wholes)).assuming(far)]
    return [*each, goal.knowing(relation(term, "Eq", value))]


@rule
def boxes(goal: Goal, ranges: Annotated[dict[str, object], plain(dict)]) -> list[Goal]:
    """Branch and bound over a box, in ball arithmetic.

    - Needs: the facts keep each variable in its range, and balls show the claim on each piece of that box.
    - Leaves: nothing.
    """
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
