"""Compare two sides that are built alike by comparing the one part in which they differ.

The prover cannot look inside what it has no theory of, such as a limit of sums over a class of functions.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term, relation
from boundkit.notation import phrases
from boundkit.notation.meaning.chance.spelling import alike, context_with
from boundkit.notation.meaning.sorts import sort_of
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import DERIVATIVES, Binder, binder_of
from boundkit.paper.argument.gathering import gathered
from boundkit.paper.argument.goals import Goal
from boundkit.paper.argument.places import drawn_letters, may_be_mean
from boundkit.paper.argument.shapes import ARITHMETIC, may_run_apart, same

_REVERSED = {"<=": ">=", ">=": "<=", "Eq": "Eq"}
_BETTER = {"argmin": "<=", "argmax": ">="}
_RISING_BINDERS = frozenset({"sum", "sup", "inf", "max", "min", "limit", "limsup", "liminf", "mean over"})
_RISING = frozenset({"exp", "sqrt", "log", "Max", "Min", "floor", "ceiling"})
_OF_EVENTS = frozenset({"chance", "chance over", "indicator"})
_SEPARATORS = frozenset({"given", "list", "semicolon", "versus"})


def inner_goals(goal: Goal) -> Iterator[Goal]:
    """The goals that suffice for it, each inside one more part that is no arithmetic."""
    while goal.claim.op in _REVERSED and (inner := _inner(goal) or _gathered(goal) or _at_each_point(goal)):
        is_opened = inner.scope.binders != goal.scope.binders or (
            goal.claim.args[0].op == goal.claim.args[1].op not in (ARITHMETIC - {"**", "sqrt"}) | _SEPARATORS
        )
        goal = inner
        if is_opened and not (goal.claim.op == "Eq" and goal.claim.args[0].op in _SEPARATORS):
            yield goal


def ranking(goal: Goal) -> Goal | None:
    """Two functions have the same best points if they rank any two points alike."""
    if goal.claim.op != "Eq" or not all(side.op in _BETTER for side in goal.claim.args):
        return None
    left, right = map(binder_of, goal.claim.args)
    point, taken = left.letters[0], goal.claim.free | goal.scope.bound
    if left.letters != (point,) or left[1:3] != right[1:3] or not point.name or point.name in taken:
        return None
    if point.name not in left.body.free & right.body.free:
        return None
    rival = terms.fresh_variable(point.name + "_{other}", taken)
    context = context_with(goal.scope.context, alike(goal.scope.context, point.name, rival.name))
    other = partial(terms.substitute, values={point.name: rival})
    one, two = (Term(_BETTER[side.op], side.body, other(side.body)) for side in (left, right))
    goal = replace(goal, scope=goal.scope._replace(context=context)).entering(left)
    goal = goal.entering(left._replace(letters=(rival,), condition=other(left.condition)))
    return replace(goal, claim=terms.conjunction(Term("Implies", one, two), Term("Implies", two, one)))


def _gathered(goal: Goal) -> Goal | None:
    found = gathered(goal.claim, goal.scope)
    if found is None or found[0].args[0].op == goal.claim.args[0].op == goal.claim.args[1].op:
        return None
    return replace(goal, claim=found[0], debts=(*goal.debts, *found[1]))


def _at_each_point(goal: Goal) -> Goal | None:
    """A supremum is at most b if each value is."""
    if goal.claim.op == "Eq":
        return None
    small, large = goal.claim.args[:: 1 if goal.claim.op == "<=" else -1]
    for side, other, extremes in ((small, large, ("sup", "max")), (large, small, ("inf", "min"))):
        if side.op in extremes:
            binder = binder_of(side)
            names = {letter.name for letter in binder.letters}
            if names <= binder.body.free and names.isdisjoint(other.free | goal.scope.bound):
                ordered = (binder.body, other) if "sup" in extremes else (other, binder.body)
                return replace(goal.entering(binder), claim=Term("<=", *ordered))
    return None


def _inner(goal: Goal) -> Goal | None:
    left, right = goal.claim.args
    if "+" in (left.op, right.op):
        return _without_common(goal, "+")
    if "*" in (left.op, right.op):
        return _without_common(goal, "*")
    if left.op != right.op or len(left.args) != len(right.args) or left.op in DERIVATIVES or not left.args:
        return None
    if left.op in phrases.BINDERS:
        return _under_binder(goal, binder_of(left), binder_of(right))
    pairs = enumerate(zip(left.args, right.args, strict=True))
    differing = [place for place, pair in pairs if not same(*pair, goal.scope.context)]
    if len(differing) != 1:
        return None
    (place,), sign = differing, goal.claim.op
    a, b = left.args[place], right.args[place]
    if left.op in phrases.MEANS or may_be_mean(left):
        goal = replace(goal, scope=goal.scope.averaging(drawn_letters(left)))
    if left.op in _OF_EVENTS and a.op == b.op == "given":
        return _of_events(goal, a.args[0], b.args[0]) if a.args[1] is b.args[1] else None
    if left.op in _OF_EVENTS and a.op in phrases.STATEMENTS and b.op in phrases.STATEMENTS:
        return _of_events(goal, a, b) if place == (left.op == "chance") else None
    is_name = (left.op in phrases.MEANS and place != 1) or (left.op in phrases.DRESSINGS and not place)
    if is_name or {a.op, b.op} & phrases.STATEMENTS:
        return None
    if sign == "Eq" or (left.op in _RISING and (left.op != "log" or _has_large_base(left, place))):
        return replace(goal, claim=Term(sign, a, b))
    if left.op == "mean" and "given" not in (a.op, b.op):
        return replace(goal, claim=Term(sign, a, b))
    if left.op == "**" and place and (left.args[0].value > 1 or left.args[0].op == "E"):
        return replace(goal, claim=Term(sign, a, b))
    if left.op == "neg":
        return replace(goal, claim=Term(_REVERSED[sign], a, b))
    if left.op == "/" and not place:
        return replace(goal, claim=Term(sign, a, b), debts=(*goal.debts, relation(left.args[1], ">", 0)))
    return None


def _has_large_base(logarithm: Term, place: int) -> bool:
    return not place and all(base.value > 1 for base in logarithm.args[1:])


def _of_events(goal: Goal, a: Term, b: Term) -> Goal | None:
    if a.op not in phrases.STATEMENTS or b.op not in phrases.STATEMENTS:
        return None
    sign = goal.claim.op
    return replace(
        goal, claim=Term("Equivalent" if sign == "Eq" else "Implies", *((b, a) if sign == ">=" else (a, b)))
    )


def _without_common(goal: Goal, op: str) -> Goal | None:
    """Less the terms, or the factors that are numbers, which both sides have."""
    context = goal.scope.context
    left, right = (list(side.args) if side.op == op else [side] for side in goal.claim.args)
    common = []
    for part in list(left):
        twin = next((other for other in right if same(part, other, context)), None)
        if twin and (op == "+" or sort_of(part, context) is Sort.NUMBER):
            left.remove(part)
            right.remove(twin)
            common.append(part)
    if not common or not all(_is_arithmetic(side, context) for side in goal.claim.args):
        return None
    join = terms.add if op == "+" else terms.multiply
    debts = (relation(join(*common), ">=", 0),) if op == "*" and goal.claim.op != "Eq" else ()
    return replace(goal, claim=Term(goal.claim.op, join(*left), join(*right)), debts=(*goal.debts, *debts))


def _is_arithmetic(side: Term, context: Context) -> bool:
    return sort_of(side, context) in (Sort.NUMBER, Sort.VECTOR, Sort.MATRIX)


def _under_binder(goal: Goal, left: Binder, right: Binder) -> Goal | None:
    context, names = goal.scope.context, {letter.name for letter in left.letters}
    if may_run_apart(left, right):
        return None
    one, other = (binder._replace(body=ZERO).phrase for binder in (left, right))
    if not same(one, other, context) or not names.isdisjoint(right.phrase.free | goal.scope.bound):
        return None
    body = terms.substitute(right.body, {x.name: y for x, y in zip(right.letters, left.letters, strict=True)})
    inner = replace(goal.entering(left), claim=Term(goal.claim.op, left.body, body))
    if left.op in _OF_EVENTS:
        return _of_events(inner, left.body, body)
    if "given" in (body.op, left.body.op) or body.op in phrases.STATEMENTS:
        return None
    if left.op == "prod" and goal.claim.op != "Eq":
        return replace(inner, debts=(relation(left.body if goal.claim.op == "<=" else body, ">=", 0),))
    return inner if goal.claim.op == "Eq" or left.op in _RISING_BINDERS else None
