"""In the pairing game Alice matches the n = 2^ℓ nodes, and Bob drops one node of each pair, until one is
left. Bob gains the weights of the edges that the survivor played. He is greedy if he always keeps the
higher node, with the nodes numbered by the weight of their edge to node n.

Call the nodes 1..c light. A light node survives a round only by meeting another, so each round at least
halves the light nodes, after taking away the one that node n may have met. Node n therefore meets at most
log2(c + 1) of them, whatever Alice does, and summation by parts gives
LB = w(1) + w(3) + w(7) + ... + w(n - 1).

LB need not be the value of the game. It also fails in the elimination game, where Alice picks one edge at a
time.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations

import boundkit as bk
from boundkit.bounds import PairingBound
from boundkit.theorems import Evidence, Result, confirm, refute
from boundkit.theorems.crosschecks import check_instance
from boundkit.theorems.logic import (
    And,
    Function,
    If,
    Implies,
    Max,
    Model,
    Sum,
    Term,
    Theorem,
    as_term,
    assume,
    count_within,
    derive,
    exchange,
    induction,
    pick,
    power2,
    powers_exceed,
    powers_grow,
    recursive,
    scaled,
    substitute,
    summed,
    unfold,
    within,
)
from boundkit.theorems.pairing import (
    LB,
    as_bound,
    c,
    ell,
    is_bound,
    is_light,
    is_round,
    j,
    light_meetings_add_up,
    lighter_pays_less,
    meetings,
    n,
    over_nodes,
    place,
    s,
    sizes,
    t,
    w,
)

result = Result(
    "pairing-lower", "In the pairing game, greedy Bob gains at least LB", "Paper B, Theorem 1", __doc__
)

# Alice's play: match number `place` of round t. Bob is deterministic, so this covers all her strategies.
first_of, second_of = Function("first", 2, "int"), Function("second", 2, "int")
first, second, matches = first_of(t, place), second_of(t, place), power2(ell - t - 1)
kept = Max(first, second)


def over_matches(value: Term) -> Term:
    return Sum(place, 0, matches, value)


def seated(counted: Callable[[Term], Term]) -> Term:
    return as_term(counted(first), "int") + counted(second)


alive = recursive("alive", [t, j], within(j, 1, n + 1), lambda previous: over_matches(kept == j))
is_match = And(is_round, within(place, 0, matches))
nodes = assume(
    "Alice matches nodes", Implies(is_match, And(is_light(first, n), is_light(second, n))), [t, place]
)
perfect = assume(
    "each living node once", Implies(is_round, over_matches(seated(lambda x: x == j)) == alive(t, j)), [t, j]
)
times_met = Sum(t, 0, ell, meetings(first, second, matches, lambda x: x == j))
payoff = over_nodes(w(j) * times_met)
light_met = meetings(first, second, matches, is_light)


def next_round(term: Term) -> Term:
    return substitute(term, {t: t + 1})


@cache
def one_match_a_round() -> Theorem:
    own, both = seated(lambda x: x == n), And(first == n, second == n)
    facts = [
        summed(place, 0, matches, own == as_term(kept == n, "int") + both, [nodes], is_round),
        summed(place, 0, matches, 2 * both <= own),
        summed(place, 0, matches, as_term(both, "int") >= 0),
        perfect.at(j=n),
    ]
    once = induction(t, over_matches(own) == 1, [*facts, perfect.at(t=t + 1, j=n), sizes()], when=t < ell)
    any_other = substitute(light_met, {c: n - 1})
    facts += [once, summed(place, 0, matches, any_other.summand == own - 2 * both, [nodes], is_round)]
    facts.append(summed(place, 0, matches, light_met.summand <= own))
    facts.append(summed(place, 0, matches, light_met.summand >= 0))
    return derive(
        And(any_other == 1, within(light_met, 0, 2)), facts, is_round, "node n plays once in each round"
    )


@cache
def few_light_ones() -> Theorem:
    def counting(value: Callable[[Callable[[Term], Term]], Term]) -> list[Theorem]:
        """The count of the nodes 1..c grows by that of node c + 1."""
        one_more = value(lambda x: is_light(x, c + 1)) == value(is_light) + value(lambda x: x == c + 1)
        return [
            summed(place, 0, matches, one_more, when=c >= 0),
            summed(place, 0, matches, value(lambda x: is_light(x, 0)) == 0),
        ]

    light, survivors = over_matches(seated(is_light)), over_matches(is_light(kept))
    seats, winners = counting(seated), counting(lambda counted: as_term(counted(kept), "int"))
    facts = [*(fact.at(t=0) for fact in seats), perfect.at(t=0, j=c + 1), sizes()]
    at_start = induction(c, substitute(light, {t: 0}) == c, facts, when=c < n)
    facts = [*(fact.at(t=t + 1) for fact in seats), *winners, perfect.at(t=t + 1, j=c + 1)]
    carried = induction(c, next_round(light) == survivors, facts, when=within(t, 0, ell - 1))
    halving = 2 * is_light(kept) + light_met.summand <= seated(is_light)
    halves = summed(
        place, 0, matches, halving, [nodes], And(is_round, c < n), "a round halves the light nodes"
    )

    so_far = Sum(s, 0, t, substitute(light_met, {t: s}))
    left, doubling = If(t == 0, c, substitute(survivors, {t: t - 1})), power2(so_far)
    facts = [at_start, carried.at(t=t - 1), halves, one_match_a_round(), powers_exceed().at(n=so_far)]
    facts += [
        unfold(power2(0)),
        unfold(power2(so_far + 1)),
        summed(place, 0, matches, as_term(is_light(kept), "int") >= 0),
    ]
    facts += [scaled(doubling, factor * (survivors + 1) <= left + 1) for factor in (1, 2)]
    goal = And(within(so_far, 0, t + 1), left >= 0, (left + 1) * doubling <= c + 1)
    invariant = induction(t, goal, facts, when=And(t <= ell, within(c, 0, n))).at(t=ell)
    total = Sum(t, 0, ell, light_met)
    facts = [
        invariant,
        powers_exceed().at(n=total),
        scaled(power2(total), substitute(left, {t: ell}) >= 0),
        sizes(),
    ]
    goal = And(within(total, 0, ell + 1), power2(total) <= c + 1)
    return derive(goal, facts, within(c, 0, n), "node n meets at most log2(c + 1) of the nodes 1..c")


@cache
def theorem_1() -> Theorem:
    total, rank = Sum(t, 0, ell, light_met), power2(t + 1) - 1
    ideal = Sum(t, 0, ell, j == rank)
    each = meetings(first, second, matches, lambda x: x == j)
    by_round = summed(
        t, 0, ell, over_nodes(each, c) == light_met, [light_meetings_add_up(first, second, matches)], c >= 0
    )
    real = derive(over_nodes(times_met, c) == total, [by_round, exchange(over_nodes(times_met, c))], c >= 0)
    by_round = summed(t, 0, ell, over_nodes(j == rank, c) == is_light(rank), [pick(j, 1, c + 1, rank)])
    best = derive(
        over_nodes(ideal, c) == Sum(t, 0, ell, is_light(rank)), [by_round, exchange(over_nodes(ideal, c))]
    )
    facts = [few_light_ones(), powers_grow().at(r=t + 1, n=total), sizes()]
    reached = summed(t, 0, ell, as_term(within(t, 0, total), "int") <= is_light(rank), facts, within(c, 0, n))
    facts = [real, best, reached, count_within(0, ell, 0, total), few_light_ones()]
    behind = derive(over_nodes(times_met, c) <= over_nodes(ideal, c), facts, within(c, 0, n))

    facts = [real.at(c=n - 1), best.at(c=n - 1), sizes()]
    facts.append(
        summed(
            t,
            0,
            ell,
            substitute(light_met, {c: n - 1}) == is_light(rank, n - 1),
            [one_match_a_round(), sizes()],
        )
    )
    as_many = derive(over_nodes(times_met) == over_nodes(ideal), facts)
    picked = summed(
        t, 0, ell, over_nodes((j == rank) * w(j)) == w(rank), [pick(j, 1, n, rank, w(j)), sizes()]
    )
    facts = [lighter_pays_less(ideal, times_met, [behind, as_many]), picked]
    return derive(payoff >= LB, [*facts, exchange(over_nodes(Sum(t, 0, ell, (j == rank) * w(j))))])


Matching = list[tuple[int, int]]


def matchings(left: tuple[int, ...]) -> Iterator[Matching]:
    """Every perfect matching of a tuple of nodes."""
    if not left:
        yield []
    for at in range(1, len(left)):
        yield from ([(left[0], left[at]), *rest] for rest in matchings(left[1:at] + left[at + 1 :]))


def plays(left: tuple[int, ...]) -> Iterator[list[Matching]]:
    """Every game against greedy Bob, as a list of matchings."""
    if len(left) == 1:
        yield []
        return
    for matching in matchings(left):
        yield from ([matching, *rest] for rest in plays(tuple(map(max, matching))))


def least_payoff_is_lb(size: int) -> bool:
    weights = [node * node for node in range(1, size)]
    games = plays(tuple(range(1, size + 1)))
    payoffs = [
        sum(weights[min(pair) - 1] for round_ in play for pair in round_ if size in pair) for play in games
    ]
    return min(payoffs) == bk.bounds.pairing_lower(weights)


@result.claim(
    "In the pairing game greedy Bob gains at least LB, the sum of w(2^t - 1)",
    role="printed",
    scope="every n = 2^ℓ",
)
def as_printed() -> Iterator[Evidence]:
    yield derive(
        as_bound(bk.bounds.pairing_lower) <= payoff, [theorem_1(), is_bound(LB, bk.bounds.pairing_lower)]
    )
    play = [[(1, 4), (2, 3)], [(3, 4)]]
    values = {first_of: lambda t, at: play[t][at][0], second_of: lambda t, at: play[t][at][1]}
    yield check_instance(theorem_1(), Model(values | {ell: 2, n: 4, w: lambda j: j}, 4), "a game of 4 nodes")
    yield confirm("Alice's best play pays exactly LB, for n ≤ 8", [2, 4, 8], least_payoff_is_lb)


def graph(*weights: int) -> list[list[int]]:
    """Four nodes, with the weights of the edges 12, 13, 14, 23, 24, 34."""
    edges = dict(zip(combinations(range(4), 2), weights, strict=True))
    return [[edges.get((min(x, y), max(x, y)), 0) for y in range(4)] for x in range(4)]


def at_best_node(bound: PairingBound, table: list[list[int]]) -> Fraction:
    return max(Fraction(bound(row[:node] + row[node + 1 :])) for node, row in enumerate(table))


@result.claim("Bob can gain LB in the elimination game too", expect="refuted")
def in_the_elimination_game() -> Evidence:
    star = graph(0, 0, 1, 0, 1, 1)
    value, what = bk.game_value(star, game="elimination"), "for a star of ones on 4 nodes, LB"
    return refute(at_best_node(bk.bounds.pairing_lower, star), exceeds=value, what=what, weights=star)


@result.claim("LB is the value of the pairing game", expect="refuted")
def is_the_value() -> Evidence:
    table = graph(0, 0, 0, 1, 1, 1)
    lower, what = at_best_node(bk.bounds.pairing_lower, table), "for a triangle of ones on 4 nodes, the value"
    return refute(bk.game_value(table, game="pairing"), exceeds=lower, what=what, weights=table)
