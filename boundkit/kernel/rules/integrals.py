"""Integrals, in the sense that `kernel.integrals` gives."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

from boundkit.kernel.calculus import continuous, derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import (
    Comparison,
    Expression,
    Multiples,
    Name,
    Values,
    Variable,
    as_expression,
    as_statement,
    choice,
    one_of,
)
from boundkit.kernel.goals import Goal
from boundkit.kernel.integrals import between, integral, require_order, require_tame_ends
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS
from boundkit.kernel.language.probability import exists
from boundkit.kernel.language.records import INTEGER, REAL, STATEMENT, Classical
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.limits import approach, limit
from boundkit.kernel.rules.lemmas import lemma
from boundkit.kernel.rules.registry import rule

KNOWN = {
    "the gamma integral": Classical("Eq(Integral(x**(a - 1)*exp(-x), (x, 0, oo)), gamma(a))", ("a > 0",)),
    "Dirichlet's integral": Classical("Eq(Integral(sin(x)/x, (x, 0, oo)), pi/2)"),
    "the Fourier transform of a Gaussian": Classical(
        "Eq(Integral(exp(-x**2/2)*cos(a*x), (x, -oo, oo)), sqrt(2*pi)*exp(-a**2/2))"
    ),
    "the beta integral": Classical(
        "Eq(Integral(x**(a - 1)*(1 - x)**(b - 1), (x, 0, 1)), gamma(a)*gamma(b)/gamma(a + b))",
        ("a > 0", "b > 0"),
    ),
}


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


def _at_end(goal: Goal, function: Term, x: Term, ends: Sequence[Term], side: int) -> Term:
    """The limit of a smooth function at the lower end if `side` is 1, and at the upper if it is -1."""
    end = ends[side < 0]
    with suppress(Rejected):  # being smooth, it is continuous where it is defined
        goal.context.require_defined(end, substitute(function, {x.name: end}))
        return substitute(function, {x.name: end})
    require_order(goal.context, ends[0], "<", ends[1])
    return limit(goal.context, substitute(function, {x.name: approach(end, side, x)}), x.name)


def _equal(goal: Goal, term: Term, other: Term) -> Goal:
    """For two terms that are defined at the same points."""
    try:
        goal.context.require_defined(term)
    except Rejected:
        goal.context.require_defined(other)
    return goal.knowing(relation(term, "Eq", other))


@rule
def antiderivative(goal: Goal, term: Expression, variable: Variable, primitive: Expression) -> list[Goal]:
    """The fundamental theorem of calculus, with a limit at each end where the primitive has no value.

    - Needs: the ends are in order; the primitive is defined strictly between them, and varies as for
      `monotone`; at each end it is defined, or the kernel finds its finite limit and the ends differ.
    - Leaves: the integrand is its derivative strictly between the ends; go on: the integral is the difference
      at the ends.
    """
    inside, integrand = _inside(goal, term, variable, primitive)
    function = smooth(primitive, variable.name)
    slope = derivative(function, variable.name)
    inside.context.require_defined(function)
    last, first = (_at_end(goal, function, variable, term.args[1:], side) for side in (-1, 1))
    return [
        replace(inside, claim=relation(integrand, "Eq", slope)),
        goal.knowing(relation(term, "Eq", last - first)),
    ]


@rule
def cut_integral(goal: Goal, term: Expression, at: Expression) -> list[Goal]:
    """An integral exists if and only if its two parts do, and it is then their sum.

    - Needs: `at` is between the ends; the integral is defined, or both its parts are.
    - Leaves: go on: it is the sum of its parts.
    """
    function, low, high = _parts(term)
    parts = Term("Integral", function, low, at) + Term("Integral", function, at, high)
    require_order(goal.context, low, "<=", at)
    require_order(goal.context, at, "<=", high)
    return [_equal(goal, term, parts)]


@rule
def reverse_integral(goal: Goal, term: Expression) -> list[Goal]:
    """Exchanging two finite ends changes the sign.

    - Needs: finite ends; the integral exists in one order.
    - Gives: it is minus the integral with its ends exchanged.
    """
    function, low, high = _parts(term)
    goal.context.require_defined(low, high)
    return [_equal(goal, term, -Term("Integral", function, high, low))]


@rule
def change_variable(
    goal: Goal,
    term: Expression,
    other: Expression,
    variable: Variable,
    value: Expression,
    slope: Annotated[str, choice("<", ">")],
) -> list[Goal]:
    """Substitution. Between the ends of `other`, `value` rises or falls across the interval of `term`.

    - Needs: between the ends of `other`, `value` has a derivative of the sign `slope` and runs from one end
      of `term` to the other; the integrand of `other` is that of `term` at `value`, times the size of that
      derivative; one of the two exists.
    - Gives: they are equal.
    """
    (function, *ends), t, sign = _parts(term), variable, 1 if slope == ">" else -1
    inside, integrand = _inside(goal, other, t, value, term)
    require(t.name not in term.free, f"{t} is not a new variable")
    inside.context.require_defined(path := smooth(value, t.name))
    for end, side in zip(ends, (sign, -sign), strict=True):
        if terms.is_infinite(end):  # it is monotone, so its size alone tells which way it goes
            way = approach(other.args[1 + (side < 0)], side, t)
            reached, end = limit(goal.context, substitute(1 / path, {t.name: way}), t.name), terms.ZERO
        else:
            reached = _at_end(goal, path, t, other.args[1:], side)
        goal.context.require_defined(end, reached)
        goal.context.require(relation(reached, "Eq", end), "a substitution")
    require_order(goal.context, other.args[1], "<", other.args[2])
    speed = sign * derivative(path, t.name)
    claims = relation(speed, ">", 0), relation(terms.instance(function, value) * speed, "Eq", integrand)
    return [*(replace(inside, claim=claim) for claim in claims), _equal(goal, term, other)]


@rule
def known_integral(goal: Goal, name: Name, values: Values) -> list[Goal]:
    """An integral whose value is taken on trust.

    - Needs: the parameters are in range.
    - Gives: the value of the gamma integral, the beta integral, Dirichlet's integral or the Fourier transform
      of a Gaussian.
    """
    claim, assuming, _ = KNOWN[one_of(name, KNOWN)]
    return lemma(goal, as_statement(claim), list(map(as_statement, assuming)), [], {**values})[1:]


@rule
def continuous_integrand(goal: Goal, term: Expression, variable: Variable) -> list[Goal]:
    """An integral exists if its integrand is continuous between the ends, and small enough towards each.

    - Needs: the integrand is made of continuous operators and is defined between the ends; at each end it is
      defined too, or is O(1/(u log(u)²)) once that end is moved to u = oo.
    - Gives: the integral exists.
    """
    inside, integrand = _inside(goal, term, variable)
    require_tame_ends(goal.context, term, variable)
    return [replace(inside, claim=exists(continuous(integrand, variable.name))), goal.knowing(exists(term))]


@rule
def monotone_integrand(
    goal: Goal,
    term: Expression,
    variable: Variable,
    later: Variable,
    compare: Annotated[str, choice("<=", ">=")],
) -> list[Goal]:
    """A function that is monotone on a closed interval has an integral over it.

    - Needs: the integrand is monotone on the closed interval.
    - Gives: the integral exists.
    """
    (function, low, high), x, y = _parts(term), variable, later
    require(x is not y and (x.free | y.free).isdisjoint(goal.names | term.free), "the variables are not new")
    goal.context.require_defined(low, high)
    require_order(goal.context, low, "<=", high)
    inside = goal.assuming(relation(low, "<=", x), relation(x, "<=", y), relation(y, "<=", high))
    claim = relation(terms.instance(function, x), compare, terms.instance(function, y))
    return [replace(inside, claim=claim, defined=False), goal.knowing(exists(term))]


@rule
def bounded_integrand(goal: Goal, term: Expression, variable: Variable, bound: Expression) -> list[Goal]:
    """An integral exists if the integrand is measurable, and its size is at most something that has one.

    Each operator is measurable, and so is each unknown function that has an integral.

    - Needs: the integrand's size is at most `bound`; that has an integral, and so has each unknown function
      in the integrand.
    - Gives: the integral exists.
    """
    inside, integrand = _inside(goal, term, variable, bound)
    unknown = _unknown_parts(integrand, variable.name)
    goal.context.require_defined(*(integral(f, variable, *term.args[1:]) for f in (bound, *unknown)))
    within = Term("And", *terms.within(integrand, -bound, bound))
    return [replace(inside, claim=within), goal.knowing(exists(term))]


def _unknown_parts(term: Term, x: str) -> list[Term]:
    """The largest parts with x in them that are made by no operator of numbers."""
    if x not in term.free or term.op == "variable":
        return []
    if term.op in OPERATORS and set(OPERATORS[term.op].takes) <= {REAL, INTEGER, STATEMENT}:
        return [part for arg in term.args for part in _unknown_parts(arg, x)]
    require(not term.is_statement, f"{term} may not be measurable")
    return [term]


@rule
def pointwise(
    goal: Goal,
    term: Expression,
    variable: Variable,
    compare: Comparison,
    parts: Multiples,
) -> list[Goal]:
    """Integrals are linear and monotone. An equation also shows that the integral exists.

    - Needs: the ends are in order, and differ if `compare` is strict; for each pair `[c, f]`, c is constant
      and the integral of f is defined; so is `term`, unless `compare` is `Eq`.
    - Leaves: the integrand `compare` Σ c·f strictly between the ends; go on with the same of the integrals.
    """
    inside, integrand = _inside(goal, term, variable, *(f for _, f in parts))
    require(all(variable.name not in c.free for c, _ in parts), "a part is [constant, integrand]")
    if compare in ("<", ">"):
        require_order(goal.context, term.args[1], "<", term.args[2])
    added = terms.add(*(c * integral(f, variable, *term.args[1:]) for c, f in parts))
    goal.context.require_defined(added, *[term] * (compare != "Eq"))
    each = relation(integrand, compare, terms.add(*(c * f for c, f in parts)))
    return [replace(inside, claim=each), goal.knowing(relation(term, compare, added))]
