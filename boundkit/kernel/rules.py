"""The rules of inference. Each takes a goal and one step's fields, and returns the goals that replace it.

docs/certificates.md states each rule. Certificates depend on them: add rules, and never change one.
"""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from flint import fmpq

from boundkit.kernel import limits
from boundkit.kernel.boxes import check_box
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context, require_terms
from boundkit.kernel.faults import require
from boundkit.kernel.goals import (
    Goal,
    as_expression,
    as_names,
    as_statement,
    as_values,
    as_variable,
    instantiate,
    of_type,
    one_of,
)
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.solver import EFFORTS

# Each classical lemma: its claim, its assumptions and its integers.
CLASSICAL: dict[str, tuple[str, list[str], list[str]]] = {
    "exp lies above its tangents": ("And(exp(x) >= 1 + x, Or(Eq(x, 0), exp(x) > 1 + x))", [], []),
    "log lies below its tangents": ("And(log(x) <= x - 1, Or(Eq(x, 1), log(x) < x - 1))", ["x > 0"], []),
    "exp is increasing": ("Or(And(x < y, exp(x) < exp(y)), And(x > y, exp(x) > exp(y)), "
                          "And(Eq(x, y), Eq(exp(x), exp(y))))", [], []),
    "harmonic numbers are sums": ("Eq(harmonic(n, p), Sum(1/k**p, (k, 1, n)))", ["n >= 0"], ["n"]),
    "the binomial theorem": ("Eq(Sum(binomial(n, k)*x**k*y**(n - k), (k, 0, n)), (x + y)**n)",
                             ["n >= 0"], ["n"]),
    "the exponential series": ("Eq(Sum(x**k/factorial(k), (k, 0, oo)), exp(x))", [], []),
    "the series of cosh": ("Eq(Sum(x**(2*k)/factorial(2*k), (k, 0, oo)), cosh(x))", [], []),
    "the series of sinh": ("Eq(Sum(x**(2*k + 1)/factorial(2*k + 1), (k, 0, oo)), sinh(x))", [], []),
    "the binomial series": ("Eq(Sum(binomial(n + k, k)*x**k, (k, 0, oo)), 1/(1 - x)**(n + 1))",
                            ["n >= 0", "x > -1", "x < 1"], ["n"]),
    "the logarithmic series": ("Eq(Sum(x**k/k, (k, 1, oo)), -log(1 - x))", ["x >= -1", "x < 1"], []),
}  # fmt: skip

Rule = Callable[..., list[Goal]]
RULES: dict[str, Rule] = {}
_FIELDS: dict[str, set[str]] = {}
_NEED_DEFINED_CLAIM = ("arithmetic", "boxes", "split", "induction", "combine", "logs", "rewrite")


def rule(function: Rule) -> Rule:
    name = function.__name__.rstrip("_")
    RULES[name], _FIELDS[name] = function, set(list(inspect.signature(function).parameters)[1:])
    return function


def apply(goal: Goal, step: Any) -> list[Goal]:
    fields = dict(of_type(step, dict))
    name = one_of(fields.pop("rule", None), RULES)
    require(fields.keys() == _FIELDS[name], f"the fields of {name} are {sorted(_FIELDS[name])}")
    require(goal.defined or name not in _NEED_DEFINED_CLAIM, "the claim was not yet shown to be defined")
    return RULES[name](goal, **fields)


@rule
def defined(goal: Goal) -> list[Goal]:
    return [goal.showing(goal.claim)]


@rule
def arithmetic(goal: Goal) -> list[Goal]:
    require(goal.context.entails(goal.claim, len(EFFORTS) - 1), f"{goal.claim} does not follow by arithmetic")
    return []


@rule
def boxes(goal: Goal, ranges: Any) -> list[Goal]:
    box = {}
    for name, ends in of_type(ranges, dict).items():
        x, limits = as_variable(name), [as_expression(end) for end in of_type(ends, list)]
        require(len(limits) == 2 and all(end.op == "number" for end in limits), "a range is two numbers")
        if x.name in goal.context.integers:
            for end in limits:
                goal.context.require_integer(end, "the range of an integer")
        goal.context.require(terms.conjunction(*terms.within(x, *limits)), "the box")
        low, high = (fmpq(end.value.numerator, end.value.denominator) for end in limits)
        require(low <= high, "the range is empty")
        box[x.name] = (low, high)
    require(goal.claim.free <= box.keys(), "each variable of the claim needs a range")
    check_box(goal.context, goal.claim, box)
    return []


@rule
def have(goal: Goal, fact: Any) -> list[Goal]:
    """The fact's own proof has to show that it is defined."""
    return [replace(goal, claim=as_statement(fact), defined=False), goal.knowing(as_statement(fact))]


@rule
def cases(goal: Goal, condition: Any, otherwise: Any) -> list[Goal]:
    first, second = as_statement(condition), as_statement(otherwise)
    goal.context.require_defined(first, second)
    goal.context.require(Term("Or", first, second), "a split into cases")
    return [goal.assuming(first), goal.assuming(second)]


@rule
def split(goal: Goal) -> list[Goal]:
    claim = goal.claim
    if claim.op == "ForAll":
        index = terms.fresh_variable(claim.args[1].name, goal.names)
        return [replace(goal.with_integer(index, *claim.args[2:]), claim=terms.instance(claim, index))]
    if claim.op == "Implies":
        return [replace(goal.assuming(claim.args[0]), claim=claim.args[1])]
    require(claim.op in ("And", "Eq"), f"{claim} has no parts")
    parts = claim.args if claim.op == "And" else [Term(op, *claim.args) for op in ("<=", ">=")]
    return [replace(goal, claim=part) for part in parts]


def gap(statement: Term) -> tuple[Term, str]:
    """Write a relation as `gap > 0`, `gap >= 0` or `Eq(gap, 0)`."""
    require(statement.op in terms.RELATIONS - {"Ne"}, f"{statement} is not an equation or an inequality")
    large, small = reversed(statement.args) if statement.op[0] == "<" else statement.args
    return large - small, statement.op.replace("<", ">")


@rule
def combine(goal: Goal, rest: Any, times: Any, facts: Any) -> list[Goal]:
    """The claim's gap is `times` the gap of `rest`, plus multiples of the gaps of known facts."""
    context, left = goal.context, goal.showing(as_statement(rest))
    parts = [(as_expression(times), left.claim)]
    for pair in of_type(facts, list):
        require(len(of_type(pair, list)) == 2, "each of the facts is [multiplier, statement]")
        parts.append((as_expression(pair[0]), as_statement(pair[1])))
        context.require_defined(parts[-1][1])
        context.require(parts[-1][1], "a combination")
    remainder, wanted = gap(goal.claim)
    for multiplier, statement in parts:
        value, op = gap(statement)
        context.require_defined(multiplier)
        if op != "Eq":
            require(wanted != "Eq", "an equation follows only from equations")
            context.require(relation(multiplier, ">=", 0), "a combination")
        remainder -= multiplier * value
    require(not context.algebra.normal(remainder).scale, "the combination does not add up to the claim")
    strict = (context.entails(relation(c, ">", 0), 1) for c, statement in parts if gap(statement)[1] == ">")
    require(
        wanted != ">" or any(strict), "a strict inequality needs a strict part with a positive multiplier"
    )
    return [left]


@rule
def logs(goal: Goal) -> list[Goal]:
    require(goal.claim.op in terms.RELATIONS, f"{goal.claim} has no sides")
    return [goal.showing(Term(goal.claim.op, *(Term("log", side) for side in goal.claim.args)))]


@rule
def rewrite(goal: Goal, old: Any, new: Any) -> list[Goal]:
    before, after = as_expression(old), as_expression(new)
    goal.context.require_defined(before, after)
    goal.context.require(relation(before, "Eq", after), "rewriting")

    def change(term: Term) -> Term:
        return after if term is before else term if term.op in terms.BINDERS else terms.rebuild(term, change)

    return [goal.showing(change(goal.claim))]


@rule
def substitute_(goal: Goal, variable: Any, value: Any) -> list[Goal]:
    x, new = as_variable(variable), as_expression(value)
    require(x.name not in new.free, f"{new} mentions {x}")
    goal.context.require_defined(new)
    goal.context.require(relation(x, "Eq", new), "a substitution")
    if x.name in goal.context.integers:
        anywhere = Context((), goal.context.integers)
        instantiate(anywhere, [x.name], {x.name: new})
    claim, *facts = (substitute(statement, {x.name: new}) for statement in (goal.claim, *goal.context.facts))
    assumed = tuple(substitute(statement, {x.name: new}) for statement in goal.assumed)
    changed = Goal(claim, assumed, Context((), goal.context.integers).given(*facts), goal.defined)
    total = new.ops <= {"number", "variable", "+", "*", "neg"}
    return [changed if total else changed.assuming(relation(new, "Eq", new))]  # this keeps it defined


@rule
def instance(goal: Goal, fact: Any, at: Any) -> list[Goal]:
    named, index = as_statement(fact), as_expression(at)
    # The text only picks a fact out. What is used is the fact itself, never a second reading of it.
    known = [
        f for f in goal.context.facts if f.op == "ForAll" and (f is named or as_statement(f.text) is named)
    ]
    require(bool(known), f"{named} is not a known ForAll")
    universal = known[0]
    instantiate(goal.context, ["index"], {"index": index})
    goal.context.require(terms.conjunction(*terms.within(index, *universal.args[2:])), "an instance")
    return [goal.knowing(terms.instance(universal, index))]


def _use(goal: Goal, general: Goal, values: Any) -> list[Goal]:
    """Show the assumptions of a general statement at some values; its claim is then a fact there."""
    at = as_values(values)
    whole = terms.conjunction(general.claim, *general.assumed)
    families = {part.name for part in terms.subterms(whole) if part.op == "entry"}
    require(families.isdisjoint(at), "a family cannot be given a value")
    instantiate(goal.context, general.context.integers & whole.free, at)
    premises = goal.showing(substitute(terms.conjunction(*general.assumed), at))
    return [premises, goal.knowing(substitute(general.claim, at))]


@rule
def lemma(goal: Goal, claim: Any, assuming: Any, integers: Any, values: Any) -> list[Goal]:
    general = Goal.start(as_statement(claim), map(as_statement, of_type(assuming, list)), as_names(integers))
    return [general, *_use(goal, general, values)]


@rule
def classical(goal: Goal, name: Any, values: Any) -> list[Goal]:
    return lemma(goal, *CLASSICAL[one_of(name, CLASSICAL)], values)[1:]


@rule
def induction(goal: Goal, measure: Any, when: Any, otherwise: Any, smaller: Any) -> list[Goal]:
    """If the claim failed where the assumptions hold, it would fail at a point of least measure."""
    size = as_expression(measure)
    instantiate(goal.context, ["measure"], {"measure": size})
    goal.context.require(relation(size, ">=", 0), "an induction")
    step, base = cases(goal, when, otherwise)
    premises, hypotheses = [], []
    for at in map(as_values, of_type(smaller, list)):
        instantiate(step.context, goal.context.integers & at.keys(), at)
        premises += [
            *(substitute(fact, at) for fact in goal.assumed),
            relation(substitute(size, at), "<", size),
        ]
        hypotheses.append(substitute(goal.claim, at))
    return [base, step.showing(terms.conjunction(*premises)), step.assuming(*hypotheses)]


@rule
def monotone(goal: Goal, function: Any, variable: Any, start: Any, end: Any, slope: Any) -> list[Goal]:
    """The mean value theorem."""
    t, f, a, b = as_variable(variable), as_expression(function), as_expression(start), as_expression(end)
    require(t.name not in goal.names | a.free | b.free, f"{t} is not a new variable")
    op = one_of(slope, ("<", "<=", ">=", ">"))
    goal.context.require_defined(a, b)
    goal.context.require(relation(a, "<" if op in ("<", ">") else "<=", b), "the mean value theorem")
    goal.context.given(relation(a, "<=", t), relation(t, "<=", b)).require_defined(smooth(f, t.name))
    between = goal.assuming(relation(a, "<", t), relation(t, "<", b))
    signed = replace(between, claim=relation(derivative(smooth(f, t.name), t.name), op, 0), defined=False)
    return [signed, goal.knowing(relation(substitute(f, {t.name: b}), op, substitute(f, {t.name: a})))]


@rule
def termwise(
    goal: Goal, index: Any, low: Any, high: Any, sums: Any, compare: Any, potential: Any
) -> list[Goal]:
    """Add up `c1*f1(k) + c2*f2(k) + ... <= potential(k + 1) - potential(k)` over k."""
    k, first, last, g = as_variable(index), as_expression(low), as_expression(high), as_expression(potential)
    op = one_of(compare, ("<", "<=", "Eq", ">=", ">"))
    pairs = [[as_expression(part) for part in of_type(pair, list)] for pair in of_type(sums, list)]
    require(all(len(pair) == 2 and k.name not in pair[0].free for pair in pairs), "a sum is [constant, term]")
    added = terms.add(*(c * Term("Sum", f, k, first, last) for c, f in pairs))
    goal.context.require_defined(added, Term("Sum", g, k, first, last + 1))
    if op in ("<", ">"):
        goal.context.require(relation(first, "<=", last), "a strict comparison of sums")
    elif g is not terms.ZERO:
        goal.context.require(relation(first, "<=", last + 1), "a telescoping sum")

    def change(start: Term, end: Term) -> Term:
        return substitute(g, {k.name: end}) - substitute(g, {k.name: start})

    each = relation(terms.add(*(c * f for c, f in pairs)), op, change(k, k + 1))
    return [
        replace(goal.with_integer(k, first, last), claim=each, defined=True),
        goal.knowing(relation(added, op, change(first, last + 1))),
    ]


def _binder(goal: Goal, text: Any) -> Term:
    term = as_expression(text)
    require(term.op in ("Sum", "Product"), f"{term} is not a sum or a product")
    goal.context.require_defined(term)
    return term


@rule
def cut_range(goal: Goal, term: Any, after: Any) -> list[Goal]:
    whole, middle = _binder(goal, term), as_expression(after)
    body, index, low, high = whole.args
    instantiate(goal.context, ["cut"], {"cut": middle})
    goal.context.require(terms.conjunction(*terms.within(middle, low - 1, high)), "cutting a range")
    parts = Term(whole.op, body, index, low, middle), Term(whole.op, body, index, middle + 1, high)
    return [goal.knowing(relation(whole, "Eq", Term("+" if whole.op == "Sum" else "*", *parts)))]


@rule
def reindex(goal: Goal, term: Any, offset: Any, reverse: Any) -> list[Goal]:
    """Replace the index k by `offset + k`, or by `offset - k`."""
    whole, c = _binder(goal, term), as_expression(offset)
    low, high = whole.args[2:]
    instantiate(goal.context, ["offset"], {"offset": c})
    k = terms.fresh_variable(whole.args[1].name, whole.free | c.free)
    if of_type(reverse, bool):
        require(high is not INFINITY, "an infinite sum cannot be reversed")
        moved = Term(whole.op, terms.instance(whole, c - k), k, c - high, c - low)
    else:
        last = high if high is INFINITY else high - c
        moved = Term(whole.op, terms.instance(whole, k + c), k, low - c, last)
    return [goal.knowing(relation(whole, "Eq", moved))]


@rule
def exchange(goal: Goal, term: Any) -> list[Goal]:
    """Exchange two finite sums, where neither range depends on the other's index."""
    outer = _binder(goal, term)
    inner, i, *outer_limits = outer.args
    require(outer.op == inner.op == "Sum", f"{outer} is not a double sum")
    body, j, *inner_limits = inner.args
    independent = all(
        t is not INFINITY and t.free.isdisjoint(i.free | j.free) for t in outer_limits + inner_limits
    )
    require(independent and i is not j, "the ranges must be finite and independent")
    exchanged = Term("Sum", Term("Sum", body, i, *outer_limits), j, *inner_limits)
    goal.context.require_defined(exchanged)
    return [goal.knowing(relation(outer, "Eq", exchanged))]


@rule
def limit(goal: Goal, term: Any, index: Any, start: Any, compare: Any) -> list[Goal]:
    """What holds of each term of a sequence, with <=, >= or Eq, holds of its limit."""
    u, f, first = as_variable(index), as_expression(term), as_expression(start)
    op = one_of(compare, ("<=", "Eq", ">="))
    goal.context.require_defined(first)
    each = goal.with_integer(u, first, INFINITY).showing(relation(f, op, 0))
    return [each, goal.knowing(relation(limits.limit(goal.context, f, u.name), op, 0))]


@rule
def series(goal: Goal, term: Any, index: Any, partial: Any, compare: Any) -> list[Goal]:
    """A series converges if its partial sums equal a convergent sequence, or rise and stay below one."""
    whole, u, f = as_expression(term), as_variable(index), as_expression(partial)
    op = one_of(compare, ("<=", "Eq"))
    require(whole.op == "Sum" and whole.args[3] is INFINITY, f"{whole} is not an infinite sum")
    require(u.name not in whole.free, f"{u} is not a new variable")
    require_terms(goal.context, whole)
    tail = goal.with_integer(u, whole.args[2], INFINITY)
    each = tail.showing(relation(Term("Sum", *whole.args[:3], u), op, f))
    rising = [tail.showing(relation(terms.instance(whole, u), ">=", 0))] if op == "<=" else []
    return [*rising, each, goal.knowing(relation(whole, op, limits.limit(goal.context, f, u.name)))]
