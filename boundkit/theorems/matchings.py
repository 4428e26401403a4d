"""A uniformly random perfect matching in the logic, drawn as Randomized-ADAG draws it.

Of 2P places, place q = 0, 1, ... in turn takes a partner from those that are left, and seats it opposite.
The draws are one number v. The result, `inside_moments`, counts the matches that fall inside a given set.
"""

from functools import cache, reduce
from operator import add

from boundkit.reductions import steps
from boundkit.theorems.logic import (
    And,
    Function,
    If,
    Or,
    Sum,
    Term,
    Theorem,
    as_term,
    binomial,
    binomial_absorption,
    binomial_edges,
    binomial_ratio,
    binomial_signs,
    cancelled,
    derive,
    digits,
    in_blocks,
    induction,
    induction_hypothesis,
    integers,
    pick,
    recursive,
    scaled,
    shift,
    split,
    substitute,
    summed,
    unfold,
    within,
)
from boundkit.theorems.logic.terms import Operand

P, R, q, v, x, y, s, d, row, place = integers("P R q v x y s d row place")
Inside = Function("Inside", 1, "bool")


def opposite(at: Operand, matches: Operand = P) -> Term:
    return as_term(steps.adag_partner(at, 2 * matches))


_options = 2 * (P - q) - 1
_chosen = q + 1 + v % _options
_swapped = If(place == opposite(q), _chosen, If(place == _chosen, opposite(q), place))
#: Which of the original places sits at `place` after q draws, and how many sequences of q draws there are.
seat = recursive("seat", [q, P, v, place], place, lambda previous: previous(P, v // _options, _swapped))
seatings = recursive("seatings", [q, P], 1, lambda previous: previous(P) * _options)
#: 1·3·5···(2R - 1), the number of perfect matchings of 2R places.
odd = recursive("odd", [R], 1, lambda previous: previous() * (2 * R + 1))

_drawing = within(q, 0, P)


def _inside(at: Operand, done: Operand = q, draws: Operand = v) -> Term:
    return as_term(Inside(seat(done, P, draws, at)), "int")


def _both(done: Operand = q, draws: Operand = v) -> Term:
    return Sum(place, 0, done, _inside(place, done, draws) * _inside(opposite(place), done, draws))


def _matched(done: Operand = q, draws: Operand = v) -> Term:
    return Sum(place, 0, done, _inside(place, done, draws) + _inside(opposite(place), done, draws))


def _waiting(done: Operand = q, draws: Operand = v) -> Term:
    return Sum(place, done, 2 * P - done, _inside(place, done, draws))


_all_inside = Sum(place, 0, 2 * P, Inside(place))


@cache
def seats_are_places() -> Theorem:
    goal, when = within(seat(q, P, v, place), 0, 2 * P), And(q <= P, within(place, 0, 2 * P))
    return induction(q, goal, [unfold(v % _options)], when, [v, place]).at(q=P)


@cache
def _others_waiting() -> Theorem:
    """Of the places that q may choose, as many are inside as are waiting, less q itself."""
    others = Sum(place, q + 1, 2 * P - q, _inside(place))
    facts = [split(_waiting(), q + 1), unfold(Sum(place, q, q + 1, _inside(place)))]
    facts += [
        summed(place, q + 1, 2 * P - q, bounded) for bounded in (_inside(place) >= 0, _inside(place) <= 1)
    ]
    return derive(And(others == _waiting() - _inside(q), within(others, 0, _options + 1)), facts, _drawing)


@cache
def _one_draw() -> Theorem:
    before, valid = v // _options, unfold(v % _options)
    first, second, last = (_inside(at, q, before) for at in (q, _chosen, opposite(q)))
    moved = _inside(place, q + 1) == _inside(place, q, before) + (place == _chosen) * (last - second)
    facts = [valid, _others_waiting().at(v=before), pick(place, q + 1, opposite(q), _chosen)]
    facts.append(summed(place, q + 1, opposite(q), moved, [valid], _drawing))
    facts.append(unfold(Sum(place, q + 1, 2 * P - q, _inside(place, q, before))))
    for count in (_both, _matched):
        same = count(q + 1).summand == count(q, before).summand
        facts += [summed(place, 0, q, same, [valid], _drawing), unfold(count(q + 1))]
    goal = And(
        _both(q + 1) == _both(q, before) + first * second,
        _matched(q + 1) == _matched(q, before) + first + second,
        _waiting(q + 1) == _waiting(q, before) - first - second,
    )
    return derive(goal, facts, _drawing)


@cache
def _at_start() -> Theorem:
    return summed(place, 0, 2 * P, _inside(place, 0) == Inside(place))


@cache
def everyone_is_seated() -> Theorem:
    """The matches hold as many places of `Inside` as there are."""
    goal = _matched() + _waiting() == _all_inside
    earlier = induction_hypothesis(goal, q <= P, [v]).at(v=v // _options)
    kept = induction(q, goal, [_one_draw(), _at_start(), earlier], q <= P, [v]).at(q=P)
    return derive(_matched(P) == _all_inside, [kept], P >= 0, "a seating holds each place once")


def _ways(matches: Operand, inside: Operand, size: Operand) -> Term:
    """The matchings of 2·matches places, each counted once for every `size` of its matches inside."""
    return binomial(inside, 2 * size) * odd(size) * odd(matches - size)


# The same count when y matches that are already made lie inside too.
_count = recursive(
    "count", [y, R, x, s], _ways(R, x, s), lambda before: before(R, x, s) + before(R, x, s - 1)
)


def _odd_grows(size: Operand, factor: Term) -> Theorem:
    """factor·odd(size + 1) = factor·(2·size + 1)·odd(size), if size >= 0 or the factor is 0."""
    [f], step = integers("f"), odd(R + 1) == (2 * R + 1) * odd(R)
    lemma = derive(f * odd(R + 1) == f * (2 * R + 1) * odd(R), [scaled(f, step)], Or(R >= 0, f == 0))
    return lemma.at(f=factor, R=size)


def _absorbed(top: Term, bottom: Term, which: int, factor: Term) -> list[Theorem]:
    lemma = binomial_absorption().at(n=top, r=bottom)
    return [lemma, scaled(factor, lemma.consequent.args[which])]


def _by_made_matches(
    goal: Term, when: Term, base: list[Theorem], weights: list[tuple[Term, Term]]
) -> Theorem:
    """A recurrence of `count`, from that of `_ways`: each of its terms obeys Pascal's rule in y."""

    def unfolded(made: Operand) -> list[Theorem]:
        calls = [(weight, unfold(substitute(call, {y: made}))) for weight, call in weights]
        return [scaled(weight, rule.conclusion) for weight, rule in calls]

    first = derive(substitute(goal, {y: 0}), [*base, *unfolded(0)], when)
    earlier = induction_hypothesis(goal, when, [s]).at(s=s - 1)
    return induction(y, goal, [first, earlier, *unfolded(y + 1)], when, [s])


@cache
def _after_outsider() -> Theorem:
    weights = [(x, _count(y, R, x - 1, s)), (2 * R + 1 - x, _count(y, R, x, s))]
    facts = [*_absorbed(x, 2 * s, 1, odd(s) * odd(R - s)), binomial_signs().at(n=x, r=2 * s)]
    facts.append(_odd_grows(R - s, binomial(x, 2 * s) * odd(s)))
    when = within(x, 0, 2 * R + 2)
    ways = derive(
        x * _ways(R, x - 1, s) + (2 * R + 1 - x) * _ways(R, x, s) == _ways(R + 1, x, s), facts, when
    )
    goal = reduce(add, (weight * call for weight, call in weights)) == _count(y, R + 1, x, s)
    return _by_made_matches(goal, when, [ways], weights)


@cache
def _after_insider() -> Theorem:
    weights = [(x - 1, _count(y, R, x - 2, s)), (x - 1, _count(y, R, x - 2, s - 1))]
    weights.append((2 * R + 2 - x, _count(y, R, x - 1, s)))
    facts = [*_absorbed(x - 1, 2 * s, 1, odd(s) * odd(R - s))]
    facts += _absorbed(x - 1, 2 * s - 1, 0, odd(s - 1) * odd(R + 1 - s))
    facts += [binomial_signs().at(n=x - 1, r=bottom) for bottom in (2 * s, 2 * s - 1)]
    facts.append(_odd_grows(R - s, binomial(x - 1, 2 * s) * odd(s)))
    facts.append(_odd_grows(s - 1, binomial(x - 1, 2 * s - 1) * odd(R + 1 - s)))
    pascal = binomial(x, 2 * s) == binomial(x - 1, 2 * s) + binomial(x - 1, 2 * s - 1)
    facts += [unfold(binomial(x, 2 * s)), scaled(odd(s) * odd(R + 1 - s), pascal)]
    when = within(x, 1, 2 * R + 3)
    total = (x - 1) * (_ways(R, x - 2, s) + _ways(R, x - 2, s - 1)) + (2 * R + 2 - x) * _ways(R, x - 1, s)
    ways = derive(total == _ways(R + 1, x, s), facts, when)
    goal = reduce(add, (weight * call for weight, call in weights)) == _count(y, R + 1, x, s)
    return _by_made_matches(goal, when, [ways], weights)


def _potential(done: Operand = q, draws: Operand = v) -> Term:
    return _count(_both(done, draws), P - done, _waiting(done, draws), s)


@cache
def _draws_keep_the_count() -> Theorem:
    made, waiting, left, first = _both(), _waiting(), P - q - 1, Inside(seat(q, P, v, q))
    neither, one = _count(made, left, waiting, s), _count(made, left, waiting - 1, s)
    both = _count(made, left, waiting - 2, s) + _count(made, left, waiting - 2, s - 1)
    low, high, second = If(first, one, neither), If(first, both, one), _inside(d + (q + 1))
    code, counted = d + v * _options, summed(place, 0, q, made.summand >= 0)
    facts = [
        _one_draw().at(v=code),
        digits(v, d, _options),
        unfold(_count(made + 1, left, waiting - 2, s)),
        counted,
    ]
    each = summed(d, 0, _options, _potential(q + 1, code) == low + second * (high - low), facts, _drawing)
    insiders = Sum(d, 0, _options, second) == waiting - first
    facts = [
        derive(insiders, [_others_waiting(), shift(place, 0, _options, _inside(place), q + 1)], _drawing)
    ]
    facts += [each, counted, _others_waiting(), scaled(high - low, insiders)]
    facts += [lemma.at(y=made, R=left, x=waiting) for lemma in (_after_insider(), _after_outsider())]
    return derive(Sum(d, 0, _options, _potential(q + 1, code)) == _potential(), facts, _drawing)


@cache
def seatings_are_matchings() -> Theorem:
    goal = And(seatings(q, P) >= 1, seatings(q, P) * odd(P - q) == odd(P))
    facts = [
        _odd_grows(P - q - 1, seatings(q, P)),
        scaled(odd(P - q - 1), seatings(q + 1, P) == seatings(q, P) * _options),
    ]
    counted = induction(q, goal, [*facts, scaled(seatings(q, P), _options >= 1)], when=q <= P).at(q=P)
    return derive(And(seatings(P, P) == odd(P), odd(P) >= 1), [counted, unfold(odd(P - P))], P >= 0)


@cache
def inside_moments() -> Theorem:
    """Over all seatings, C(matches inside, s) adds up to C(places inside, 2s)·odd(s)·odd(P - s)."""
    some = induction(q, seatings(q, P) >= 1, [scaled(seatings(q, P), _options >= 1)], when=q <= P)
    each = Sum(d, 0, _options, _potential(q + 1, d + v * _options)) == _potential()
    facts = [summed(v, 0, seatings(q, P), each, [_draws_keep_the_count()], _drawing), some]
    facts.append(in_blocks(v, seatings(q, P), _options, _potential(q + 1)))
    facts.append(summed(v, 0, 1, _potential(0) == _count(0, P, _all_inside, s), [_at_start()]))
    goal = Sum(v, 0, seatings(q, P), _potential()) == _count(0, P, _all_inside, s)
    kept = induction(q, goal, facts, when=q <= P).at(q=P)
    done = induction(
        y, _count(y, 0, 0, s) == binomial(y, s), [unfold(odd(s)), unfold(odd(0 - s))], for_all=[s]
    )
    facts = [done.at(y=_both(P)), summed(place, 0, P, _both(P).summand >= 0)]
    at_end = summed(v, 0, seatings(P, P), _potential(P) == binomial(_both(P), s), facts)
    goal = Sum(v, 0, seatings(P, P), binomial(_both(P), s)) == _ways(P, _all_inside, s)
    return derive(goal, [kept, at_end], P >= 0, "the moments of the number of matches inside a set")


@cache
def odd_identity() -> Theorem:
    """odd(s)·odd(P - s)·C(2P - 1, 2s) = odd(P)·C(P - 1, s), for 0 <= s < P."""
    goal = odd(s) * odd(P - s) * binomial(2 * P - 1, 2 * s) == odd(P) * binomial(P - 1, s)
    rest, further = odd(s) * odd(P - s - 1), 2 * (P - 1 - s)
    facts = [_odd_grows(s, (2 * s + 2) * odd(P - s - 1) * binomial(2 * P - 1, 2 * s + 2))]
    facts += [_odd_grows(P - s - 1, further * odd(s) * binomial(2 * P - 1, 2 * s)), scaled(further, goal)]
    ratios = [
        (2 * P - 1, 2 * s + 1, rest * (2 * s + 1)),
        (2 * P - 1, 2 * s, rest * further),
        (P - 1, s, 2 * odd(P)),
    ]
    for top, bottom, factor in ratios:
        ratio = binomial_ratio().at(n=top, r=bottom)
        facts += [ratio, scaled(factor, ratio.consequent)]
    left, right = substitute(goal, {s: s + 1}).args
    step = derive((2 * s + 2) * left == (2 * s + 2) * right, facts, And(goal, within(s, 0, P - 1)))
    facts = [
        step,
        cancelled(2 * s + 2, left == right),
        binomial_edges().at(n=P - 1),
        binomial_edges().at(n=2 * P - 1),
    ]
    return induction(s, goal, facts, when=s < P)
