"""A step that hides a constant holds if it does with one large constant, whichever limit is meant."""

from collections.abc import Callable
from dataclasses import replace

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term, relation
from boundkit.notation.meaning.letters import is_order_of_growth
from boundkit.notation.meaning.question import Question
from boundkit.notation.meaning.sorts import NUMBER, sort_of
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.phrases import head_of, letter_of
from boundkit.paper.argument.goals import Goal

_LARGE = terms.number(10**6)
_PLAIN = ("O", r"\mathcal{O}", r"\mathrm{O}")  # with a tilde it hides logarithms too
_LINEAR = ("+", "neg", "*", "/")


def with_constants(goal: Goal) -> Goal | None:
    """Each O(g) on the left is any multiple of g. Those on the right may be chosen to suit them."""
    claim, context = goal.claim, goal.scope.context
    if claim.op not in ("Eq", "<=", ">=", r"\lesssim", r"\gtrsim"):
        return None
    if claim.op in terms.RELATIONS and not _orders(claim.args[1], context):
        return None
    if any(sort_of(side, context) is not NUMBER for side in claim.args):
        return None
    given: list[Term] = []

    def any_multiple(order: Term) -> Term:
        if head_of(order).name not in _PLAIN:
            return order
        given.append(terms.variable(f"c_{{\\mathrm{{O{len(given) + 1}}}}}"))
        return given[-1] * order.args[1]

    left, right = _changed(claim.args[0], any_multiple, context, (*_LINEAR, "**", "sqrt")), claim.args[1]
    large = _LARGE * terms.add(terms.ONE, *(constant**2 for constant in given))
    least = _changed(right, lambda _: ZERO, context, _LINEAR)
    most = _changed(right, lambda order: large * Term("Abs", order.args[1]), context, _LINEAR)
    match claim.op:
        case "Eq" if _is_linear(right, context):
            found = relation(Term("Abs", left - least), "<=", Term("Abs", most - least))
        case "<=" | ">=":
            found = Term(claim.op, left, most)
        case r"\lesssim":
            found = relation(left, "<=", large * most)
        case r"\gtrsim":
            found = relation(large * left, ">=", most)
        case _:
            return None
    return None if _orders(found, context) else replace(goal, claim=found)


def has_constants(question: Question) -> bool:
    """Whether they were chosen here, so that a reader would not know them."""
    return _LARGE in terms.subterms(question.claim)


def _orders(phrase: Term, context: Context) -> list[Term]:
    return [part for part in terms.subterms(phrase) if is_order_of_growth(part, context)]


def _changed(side: Term, change: Callable[[Term], Term], context: Context, within: tuple[str, ...]) -> Term:
    """Each O(g) by itself, since two that look alike have different constants."""
    if is_order_of_growth(side, context):
        name = head_of(side).name
        is_bound = side.args[0].name and letter_of(name) == "O" and context.of(name).made_of is None
        return change(side) if is_bound and len(side.args) == 2 else side
    if side.op not in within:
        return side
    return Term(side.op, *(_changed(part, change, context, within) for part in side.args))


def _is_linear(side: Term, context: Context) -> bool:
    """In the constant, so that it takes each value between those at two constants."""
    holding = [part for part in side.args if _orders(part, context)]
    if side.op in ("*", "/") and holding and (holding[1:] or (side.op == "/" and holding[0] is side.args[1])):
        return False
    return side.op not in _LINEAR or all(_is_linear(part, context) for part in holding)
