"""Rules for finite sums and products. Each is proved from the kernel's rules, so none adds to the trust."""

from collections.abc import Iterable
from functools import cache

from boundkit.theorems.logic.rules import Theorem, assume, exchange, unfold
from boundkit.theorems.logic.tactics import Fact, apply, derive, induction, summed
from boundkit.theorems.logic.terms import (
    And,
    Function,
    If,
    Implies,
    Lambda,
    Max,
    Min,
    Operand,
    Sum,
    Term,
    as_term,
    integers,
    reals,
    substitute,
    within,
)

_f, _s = Function("f"), Function("s")
_j, _n, _a, _b, _start, _stop = integers("j n a b start stop")
_x, _y, _c = reals("x y c")


def _total(start: Operand, stop: Operand, body: Operand | None = None) -> Term:
    return Sum(_j, start, stop, _f(_j) if body is None else body)


@cache
def _scaling(op: str) -> Theorem:
    if op == "=":
        return derive(_c * _x == _c * _y, when=_x == _y)
    return derive(_c * _x <= _c * _y, when=And(_c >= 0, _x <= _y))


def scaled(factor: Operand, relation: Term) -> Theorem:
    """If `relation` (= or <=) holds, so does its multiple by `factor`, which for <= must not be negative."""
    left, right = relation.args
    return _scaling(relation.op).at(c=factor, x=left, y=right)


@cache
def _cancelling() -> Theorem:
    return derive(_x == _y, when=And(_c != 0, _c * _x == _c * _y))


def cancelled(factor: Operand, equation: Term) -> Theorem:
    """An equation holds if its multiple by a `factor` other than 0 does."""
    return _cancelling().at(c=factor, x=equation.args[0], y=equation.args[1])


def _by_length(claim: Term, start: Operand) -> Theorem:
    """A claim about the sums from `start` to `stop`, by induction on their length."""
    grown = induction(_n, substitute(claim, {_stop: start + _n})).at(n=_stop - start)
    return derive(claim, [grown])


@cache
def _picking() -> Theorem:
    picked = _total(_start, _stop, (_j == _a) * _f(_j))
    return _by_length(picked == If(within(_a, _start, _stop), _f(_a), 0), _start)


def pick(index: Term, start: Operand, stop: Operand, value: Operand, body: Operand = 1) -> Theorem:
    """The sum of `(index == value) * body` is the body at `value`, or 0 if that is out of range."""
    return _picking().at(f=Lambda([index], body), start=start, stop=stop, a=value)


@cache
def _splitting() -> Theorem:
    whole = _total(_start, _stop) == _total(_start, _a) + _total(_a, _stop)
    return _by_length(Implies(And(_start <= _a, _a <= _stop), whole), _a)


def split(total: Term, at: Operand) -> Theorem:
    """A sum is its part before `at` plus its part from `at` on, if `at` lies between the limits."""
    index, start, stop, body = total.args
    return _splitting().at(f=Lambda([index], body), start=start, stop=stop, a=at)


@cache
def _shifting() -> Theorem:
    return _by_length(_total(_start + _a, _stop + _a) == _total(_start, _stop, _f(_j + _a)), _start)


def shift(index: Term, start: Operand, stop: Operand, body: Operand, by: Operand) -> Theorem:
    """Moving both limits of a sum up by `by` is the same as putting `index + by` in its body."""
    return _shifting().at(f=Lambda([index], body), start=start, stop=stop, a=by)


@cache
def _counting() -> Theorem:
    overlap = Max(0, Min(_b, _stop) - Max(_a, _start))
    return _by_length(_total(_start, _stop, within(_j, _a, _b)) == overlap, _start)


def count_within(start: Operand, stop: Operand, low: Operand, high: Operand) -> Theorem:
    """The sum of `within(index, low, high)` from `start` to `stop` is the overlap of the two ranges."""
    return _counting().at(start=start, stop=stop, a=low, b=high)


def term_at_most_sum(total: Term, value: Operand, using: Iterable[Fact] = ()) -> Theorem:
    """No term of a sum exceeds it, nor is it negative; `using` must show that no term is negative."""
    index, start, stop, body = total.args
    facts = list(using)
    nonnegative = derive(body >= 0, facts, when=within(index, start, stop))
    [chosen] = integers("chosen")
    single = summed(index, start, stop, (index == chosen) * body <= body, [nonnegative])
    term = If(within(chosen, start, stop), substitute(body, {index: chosen}), 0)
    return derive(term <= total, [single, pick(index, start, stop, chosen, body)]).at(chosen=value)


@cache
def _blocks() -> Theorem:
    rows, d = integers("row d")
    nested = Sum(rows, 0, _n, Sum(d, 0, _b, _f(d + rows * _b)))
    facts = [
        split(_total(0, (_n + 1) * _b), _n * _b),
        shift(d, 0, _b, _f(d), _n * _b),
        scaled(_n, _b >= 0),
    ]
    return induction(_n, _total(0, _n * _b) == nested, facts, when=_b >= 0)


def in_blocks(index: Term, blocks: Operand, size: Operand, body: Operand) -> Theorem:
    """The sum below `blocks * size` is the sum over `row < blocks` and `d < size`, at `d + row * size`."""
    return _blocks().at(f=Lambda([index], body), n=blocks, b=size)


@cache
def _digits() -> Theorem:
    code = _a + _n * _b
    quotient = code // _b
    facts = [unfold(quotient), scaled(_b, quotient + 1 <= _n), scaled(_b, _n + 1 <= quotient)]
    return derive(And(quotient == _n, code % _b == _a), facts, when=within(_a, 0, _b))


def digits(high: Operand, low: Operand, size: Operand) -> Theorem:
    """Dividing `low + high * size` by `size` gives back `high` and `low`, if 0 <= low < size."""
    return _digits().at(n=high, a=low, b=size)


def regroup(
    total: Term,
    label: Term,
    group: Term,
    groups: tuple[Operand, Operand],
    factor: Term,
    using: Iterable[Fact],
) -> Theorem:
    """Σ body·factor(label) = Σ factor(group)·Σ [group = label]·body, if `using` keeps labels in `groups`."""
    index, start, stop, body = total.args
    spread = Sum(group, *groups, (group == label) * factor * body)
    relation = body * substitute(factor, {group: label}) == spread
    by_term = summed(index, start, stop, relation, [*using, pick(group, *groups, label, factor * body)])
    by_group = Sum(group, *groups, factor * Sum(index, start, stop, (group == label) * body))
    return derive(
        by_term.conclusion.args[0] == by_group, [by_term, exchange(Sum(index, start, stop, spread))]
    )


@cache
def _by_parts() -> Theorem:
    prefix = _total(1, _n + 1)
    falling = assume("falling", Implies(within(_n, 1, _stop), _s(_n + 1) <= _s(_n)), [_n])
    behind = assume("behind", Implies(within(_n, 1, _stop), prefix <= 0), [_n])
    goal = _total(1, _n + 1, _s(_j) * _f(_j)) <= _s(_n) * prefix
    facts = [falling, behind, scaled(-prefix, _s(_n + 1) <= _s(_n))]
    return induction(_n, goal, facts, when=_n <= _stop).at(n=_stop)


def by_parts(
    index: Term, last: Operand, weight: Operand, body: Operand, using: Iterable[Fact], n: Term
) -> Theorem:
    """Summation by parts over 1..last: Σ weight·body <= weight(last)·Σ body.

    For 1 <= n < last, `using` must show that the weight does not rise from n to n + 1, and that the
    body's sum over 1..n is at most 0.
    """
    lemma = _by_parts().at(s=Lambda([index], weight), f=Lambda([index], body), stop=as_term(last))
    return apply(lemma, using, [n]).named("summation by parts", "rule")
