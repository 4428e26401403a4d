"""A theorem can be valid and still say nothing. These checks refuse the usual cases, but not all."""

import operator
from collections.abc import Iterable, Iterator
from functools import cache

from boundkit.kernel.language import operators
from boundkit.kernel.language import terms as kernel
from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.logic.numbers import binomial, ceil_log2, power, power2
from boundkit.theorems.logic.rules import Theorem, require_satisfiable, satisfiable
from boundkit.theorems.logic.terms import (
    TRUE,
    And,
    Function,
    Term,
    log,
    sqrt,
    substitute,
    subterms,
    view,
    within,
)

# The kernel's operator whose domain each function's first argument has.
_USUAL = {log: "log", ceil_log2: "log", sqrt: "sqrt", power: "sqrt", power2: "sqrt", binomial: "binomial"}
_RELATIONS = {">": operator.gt, ">=": operator.ge, "Ne": operator.ne}


def require_content(theorem: Theorem) -> None:
    """Refuse a conclusion that is only assumed, that is vacuous, or that is undefined somewhere."""
    bodies = [_opened(hypothesis)[1] for hypothesis in theorem.hypotheses]
    if theorem.conclusion in set(bodies):
        raise NotEstablished(f"`{theorem.conclusion}` is assumed, not proved")
    for hypothesis in theorem.hypotheses:
        if hypothesis.op == "forall" and _refutes_itself(hypothesis):
            raise NotEstablished(
                f"the hypothesis `{hypothesis}` cannot hold: give its range as Implies(range, ...)"
            )
    conditions, formula = [], theorem.conclusion
    while formula.op == "=>":
        conditions.append(formula.left)
        formula = formula.right
    require_satisfiable([*bodies, *conditions], theorem.conclusion)
    for part, known in _parts_in_context(theorem.conclusion, theorem.hypotheses):
        if _can_fail(domain(part), known):
            remedy = f" unless `{domain(part)}`: add that condition" if part.free else ""
            raise NotEstablished(f"`{part}` is undefined{remedy}")


def domain(term: Term) -> Term:
    """Where the term's outermost operation has its usual meaning."""
    usual = "/" if term.op in ("/", "div", "mod") else _USUAL.get(term.value) if term.op == "call" else None
    conditions = operators.domain(kernel.Term(usual, *(arg.inner for arg in term.args))) if usual else ()
    return And(*(_RELATIONS[condition.op](*map(view, condition.args)) for condition in conditions))


def _opened(hypothesis: Term) -> tuple[list[Term], Term]:
    bound = []
    while hypothesis.op == "forall":
        variable, hypothesis = hypothesis.args
        bound.append(variable)
    return bound, hypothesis


@cache
def _refutes_itself(hypothesis: Term) -> bool:
    """Tries the usual ends of a range, which is where a forgotten guard shows."""
    bound, body = _opened(hypothesis)
    ends = [part for part in hypothesis.free if isinstance(part, Term) and part.sort == "int"]
    values: list[Term | int] = [-1, 0, *sorted(ends, key=repr)]
    return satisfiable([substitute(body, dict.fromkeys(bound, value)) for value in values]) is False


def _parts_in_context(term: Term, known: tuple[Term, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
    """Each part that is not always defined, with what is known wherever its value matters."""
    if not _is_partial(term):
        return
    if domain(term) is not TRUE:
        yield term, known
    if term.op == "=>":
        branches = [(term.right, (*known, term.left))]
    elif term.op == "if":
        test, then, otherwise = term.args
        branches = [(test, known), (then, (*known, test)), (otherwise, (*known, ~test))]
    elif term.op == "sum":
        index, start, stop, body = term.args
        outer = [fact for fact in _conjuncts(known) if index not in fact.free]
        branches = [(start, known), (stop, known), (body, (*outer, within(index, start, stop)))]
    elif term.op == "or":
        branches = [(arg, (*known, *(~x for x in term.args[:n]))) for n, arg in enumerate(term.args)]
    else:
        branches = [(arg, known + term.args[:n] * (term.op == "and")) for n, arg in enumerate(term.args)]
    for branch, context in branches:
        yield from _parts_in_context(branch, context)


@cache
def _is_partial(term: Term) -> bool:
    return domain(term) is not TRUE or any(map(_is_partial, term.args))


def _can_fail(condition: Term, known: Iterable[Term]) -> bool:
    """True only where z3 understands all that is known of the condition's variables."""
    facts = list(_conjuncts(known))
    opaque = [fact for fact in facts if not _is_transparent(fact)]
    if not _is_transparent(condition) or any(fact.free & condition.free for fact in opaque):
        return False
    return satisfiable([*filter(_is_transparent, facts), ~condition]) is True


def _conjuncts(formulas: Iterable[Term]) -> Iterator[Term]:
    for formula in formulas:
        yield from _conjuncts(formula.args) if formula.op == "and" else [formula]


@cache
def _is_transparent(term: Term) -> bool:
    """It has no sum, no quantifier, and no function but those that stand for any."""
    return not any(
        part.op in ("sum", "forall") or (isinstance(part.value, Function) and part.value not in part.free)
        for part in subterms(term)
    )
