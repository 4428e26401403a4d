"""Finite sums and products."""

from dataclasses import replace
from typing import Annotated

from boundkit.kernel.faults import require
from boundkit.kernel.fields import (
    Comparison,
    Expression,
    Multiples,
    Variable,
    as_expression,
    plain,
)
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.rules.registry import rule


@rule
def termwise(
    goal: Goal,
    index: Variable,
    low: Expression,
    high: Expression,
    sums: Multiples,
    compare: Comparison,
    potential: Expression,
) -> list[Goal]:
    """Add up `c1*f1(k) + c2*f2(k) + ... <= potential(k + 1) - potential(k)` over k.

    - Needs: the range has no negative length, unless the potential G is 0; it is not empty, if `compare` is
      strict.
    - Leaves: Σ c·f(k) `compare` G(k+1) − G(k) for each k, over the pairs `[c, f]` in `sums`; go on with the
      total.
    """
    require(all(index.name not in c.free for c, _ in sums), "a sum is [constant, term]")
    added = terms.add(*(c * Term("Sum", f, index, low, high) for c, f in sums))
    # Read as one term, so that the index is not also the name of a family there.
    goal.context.require_defined(
        *as_expression(Term("+", added, Term("Sum", potential, index, low, high + 1))).args
    )
    if compare in ("<", ">"):
        goal.context.require(relation(low, "<=", high), "a strict comparison of sums")
    elif potential is not terms.ZERO:
        goal.context.require(relation(low, "<=", high + 1), "a telescoping sum")

    def change(start: Term, end: Term) -> Term:
        return substitute(potential, {index.name: end}) - substitute(potential, {index.name: start})

    each = relation(terms.add(*(c * f for c, f in sums)), compare, change(index, index + 1))
    return [
        replace(goal.with_integer(index, low, high), claim=each, defined=True),
        goal.knowing(relation(added, compare, change(low, high + 1))),
    ]


_JOINED_BY = {"Sum": "+", "Product": "*", "VectorSum": "VectorAdd"}


def _parts(goal: Goal, term: Term) -> tuple[Term, ...]:
    require(term.op in _JOINED_BY, f"{term} is not a sum or a product")
    goal.context.require_defined(term)
    return term.args


@rule
def cut_range(goal: Goal, term: Expression, after: Expression) -> list[Goal]:
    """Cut a sum or a product in two.

    - Needs: `low - 1 <= after <= high`.
    - Leaves: go on: the sum or product is that of its two parts.
    """
    body, index, low, high = _parts(goal, term)
    instantiate(goal.context, ["cut"], {"cut": after})
    goal.context.require(terms.conjunction(*terms.within(after, low - 1, high)), "cutting a range")
    parts = Term(term.op, body, index, low, after), Term(term.op, body, index, after + 1, high)
    return [goal.knowing(relation(term, "Eq", Term(_JOINED_BY[term.op], *parts)))]


@rule
def reindex(
    goal: Goal, term: Expression, offset: Expression, reverse: Annotated[bool, plain(bool)]
) -> list[Goal]:
    """Replace the index k by `offset + k`, or by `offset - k`.

    - Needs: a reversed range is finite.
    - Leaves: go on: it is the same with `offset + k`, or `offset - k`, for k.
    """
    _, index, low, high = _parts(goal, term)
    instantiate(goal.context, ["offset"], {"offset": offset})
    k = terms.fresh_variable(index.name, term.free | offset.free)
    if reverse:
        require(high is not INFINITY, "an infinite sum cannot be reversed")
        moved = Term(term.op, terms.instance(term, offset - k), k, offset - high, offset - low)
    else:
        last = high if high is INFINITY else high - offset
        moved = Term(term.op, terms.instance(term, k + offset), k, low - offset, last)
    return [goal.knowing(relation(term, "Eq", moved))]


@rule
def exchange(goal: Goal, term: Expression) -> list[Goal]:
    """Exchange two finite sums, where neither range depends on the other's index.

    - Needs: a finite double sum with independent ranges.
    - Leaves: go on: the order does not matter.
    """
    inner, i, *outer_limits = _parts(goal, term)
    require(term.op == inner.op == "Sum", f"{term} is not a double sum")
    body, j, *inner_limits = inner.args
    independent = all(
        t is not INFINITY and t.free.isdisjoint(i.free | j.free) for t in outer_limits + inner_limits
    )
    require(independent and i is not j, "the ranges must be finite and independent")
    exchanged = Term("Sum", Term("Sum", body, i, *outer_limits), j, *inner_limits)
    goal.context.require_defined(exchanged)
    return [goal.knowing(relation(term, "Eq", exchanged))]
