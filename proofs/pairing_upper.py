"""Alice draws each round's matching uniformly at random, as Randomized-ADAG does.

Suppose that Bob fixes the survivor, node n, and call the nodes 1..c light. Two light nodes that meet leave
a light one, and against greedy Bob nothing else does. Counting sets of matches shows, round by round, that
node n then meets a light node in round t with chance C(c, 2^t)/C(n - 1, 2^t), and at least that against any
other Bob who keeps node n. Summation by parts turns this into the payoff: UB for greedy Bob, and at most UB
for the others.

A Bob who fixes the winner of each possible match in advance, but not the survivor, is also non-adaptive,
and he can gain more than UB at any node. So the theorem is false without the assumption that the survivor
is fixed.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

import boundkit as bk
from boundkit.proofs.pairing_lower import at_best_node, graph, plays
from boundkit.reductions import Outcomes, make_scheme, steps
from boundkit.reductions.schemes import RandomizedADAG
from boundkit.theorems import Evidence, Result, check, confirm, refute
from boundkit.theorems.crosschecks import check_instance
from boundkit.theorems.logic import (
    And,
    Function,
    Model,
    Or,
    Sum,
    Term,
    Theorem,
    algebra,
    as_term,
    assume,
    binomial,
    binomial_edges,
    binomial_grows,
    binomial_ratio,
    binomial_signs,
    cancelled,
    count_within,
    define,
    derive,
    digits,
    exchange,
    in_blocks,
    induction,
    induction_hypothesis,
    integers,
    pick,
    power2,
    powers_exceed,
    recursive,
    scaled,
    substitute,
    summed,
    term_at_most_sum,
    unfold,
    within,
)
from boundkit.theorems.matchings import (
    everyone_is_seated,
    inside_moments,
    odd,
    odd_identity,
    opposite,
    seat,
    seatings,
    seatings_are_matchings,
    seats_are_places,
)
from boundkit.theorems.pairing import (
    UB,
    as_bound,
    c,
    ell,
    game,
    is_bound,
    is_light,
    is_round,
    j,
    light_meeting,
    light_meeting_adds_up,
    light_meetings_add_up,
    lighter_pays_less,
    meeting,
    meetings,
    n,
    over_nodes,
    place,
    s,
    share,
    shares_add_up,
    shares_total,
    sizes,
    t,
    w,
)

result = Result(
    "pairing-upper",
    "If Bob fixes the survivor, random matchings cost at most UB",
    "Paper B, Theorem 2",
    __doc__,
)
STATEMENT = "If Alice draws each matching at random, Bob gains on average at most UB, the sum of p(i)·w(i)"
DRAWS = "that Randomized-ADAG draws its matchings as the definitions do; the two are compared at n = 8"

u, v, d, row, a, b = integers("u v d row a b")
size, matches = power2(ell - t), power2(ell - t - 1)
draws = seatings(matches, matches)
# Whether Bob keeps a against b. He may look at the round, and at all the draws u so far.
prefers = Function("prefers", 4, "bool")
greedy = assume("Bob is greedy", prefers(t, u, a, b) == (a > b), [t, u, a, b])
X = Function("X", 1, "bool")


def players(listed: Callable[[Term, Term], Term]) -> list[Term]:
    return [
        listed(u // draws, seat(matches, matches, u % draws, at)) for at in (place, opposite(place, matches))
    ]


def winner(previous: Function) -> Term:
    one, other = players(previous)
    return steps.match_winner(one, other, Or(one == n, And(other != n, prefers(t, u, one, other))))


alive = recursive("alive", [t, u, place], place + 1, winner)
sequences = recursive("sequences", [t], 1, lambda previous: previous() * draws)
first, second = players(lambda earlier, at: alive(t, earlier, at))


def over_draws(value: Term, round_: Term = t) -> Term:
    return Sum(u, 0, sequences(round_), value)


def mean_meetings(counted: Callable[[Term], Term]) -> Term:
    return over_draws(meetings(first, second, matches, counted), t + 1) / sequences(t + 1)


chance = define("chance", [t, j], mean_meetings(lambda x: x == j))
payoff = over_nodes(w(j) * Sum(t, 0, ell, chance(t, j)))


def left(counted: Callable[[Term], Term], round_: Term | int = t) -> Term:
    return Sum(place, 0, power2(ell - round_), counted(alive(round_, u, place)))


def inside(counted: Callable[[Term], Term]) -> Term:
    return Sum(place, 0, matches, counted(first) * counted(second))


def is_survivor(node: Term) -> Term:
    return node == n


def never_negative(total: Term) -> Theorem:
    """The term before the first is 0."""
    return term_at_most_sum(total, -1)


@cache
def round_facts() -> list[Theorem]:
    halves = And(matches >= 1, size == 2 * matches, draws == odd(matches), draws >= 1)
    facts = [unfold(size), powers_exceed().at(n=ell - t - 1), seatings_are_matchings().at(P=matches)]
    halving = derive(halves, facts, is_round)
    some = induction(t, sequences(t) >= 1, [halving, scaled(draws, sequences(t) >= 1)], when=t <= ell)
    return [halving, some, derive(sequences(t + 1) >= 1, [some.at(t=t + 1)], is_round)]


@cache
def players_are_nodes() -> Theorem:
    seats = [
        seats_are_places().at(P=matches, v=u % draws, place=at) for at in (place, opposite(place, matches))
    ]
    facts, in_use = [*seats, round_facts()[0], game], And(t <= ell, within(place, 0, size))
    nodes = induction(t, is_light(alive(t, u, place), n), facts, in_use, [u, place])
    goal = And(is_light(first, n), is_light(second, n))
    return derive(goal, [*facts, nodes.each(u, place)], And(is_round, within(place, 0, matches)))


@cache
def survivor_once() -> tuple[Theorem, Theorem]:
    def is_there(at: Term) -> Term:
        return alive(t, u // draws, at) == n

    goal, both = left(is_survivor) == 1, inside(is_survivor)
    own = as_term(first == n, "int") + (second == n)
    facts = [
        everyone_is_seated().at(Inside=is_there, P=matches, v=u % draws),
        summed(place, 0, matches, 2 * both.summand <= own),
        never_negative(both),
        round_facts()[0],
    ]
    stays = summed(
        place,
        0,
        matches,
        as_term(is_survivor(alive(t + 1, u, place)), "int") == own - both.summand,
        when=is_round,
    )
    start = [summed(place, 0, n, as_term(is_survivor(alive(0, u, place)), "int") == (place == n - 1))]
    start += [
        pick(place, 0, n, n - 1),
        game,
        sizes(),
        induction_hypothesis(goal, t <= ell, [u]).at(u=u // draws),
    ]
    once = induction(t, goal, [*facts, stays, *start], t <= ell, [u], "node n is in every round, once")
    any_other = meetings(first, second, matches, lambda x: is_light(x, n - 1))
    each = summed(
        place, 0, matches, any_other.summand == own - 2 * both.summand, [players_are_nodes()], is_round
    )
    return once, derive(any_other == 1, [*facts, each, once.at(u=u // draws)], is_round)


@cache
def moments() -> Theorem:
    """What one round does to the moments of the number of nodes in any set X."""
    code, moment = d + row * draws, binomial(inside(X), s)
    lemma = inside_moments().at(Inside=lambda at: X(alive(t, row, at)), P=matches)
    drawn = substitute(lemma.consequent.left.summand, {v: d})
    same = summed(d, 0, draws, substitute(moment, {u: code}) == drawn, [digits(row, d, draws)])
    before = odd(s) * odd(matches - s) * binomial(left(X), 2 * s)
    each = same.conclusion.left == substitute(before, {u: row})
    rows = summed(row, 0, sequences(t), each, [same, lemma, round_facts()[0]], is_round)
    facts = [rows, in_blocks(u, sequences(t), draws, moment), *round_facts()]
    return derive(over_draws(moment, t + 1) == over_draws(before), facts, is_round)


all_light = define("all_light", [c, s], binomial(c, s) / binomial(n - 1, s))


def at_least(small: Term, large: Term, exactly: bool) -> Term:
    """The proof runs twice: with ≤ for any Bob, and with = for the greedy one."""
    return small == large if exactly else small <= large


@cache
def light_moments(exactly: bool) -> Theorem:
    """Any s of the other nodes before round t are all light at least as often as s·2^t random nodes are."""
    count, then, both = left(is_light), left(is_light, t + 1), inside(is_light)
    facts = [players_are_nodes(), greedy.at(a=first, b=second)] if exactly else []
    kept = at_least(both.summand, as_term(is_light(alive(t + 1, u, place)), "int"), exactly)
    facts = [summed(place, 0, matches, kept, facts, And(is_round, c < n)), never_negative(both)]
    facts.append(binomial_grows().at(m=both, n=then, r=s))
    relation = at_least(binomial(both, s), binomial(then, s), exactly)
    grows = summed(u, 0, sequences(t + 1), relation, facts, And(is_round, c < n))

    starts = summed(place, 0, n, as_term(is_light(alive(0, u, place)), "int") == within(place, 0, c))
    facts = [starts, count_within(0, n, 0, c), game]
    starts = summed(u, 0, 1, binomial(left(is_light, 0), s) == binomial(c, s), facts, within(c, 0, n))
    facts = [unfold(all_light(c, s)), binomial_signs().at(n=n - 1, r=s)]
    undivided = algebra(binomial(n - 1, s) * all_light(c, s) == binomial(c, s), facts, within(s, 1, n))

    chance_of = all_light(c, s * power2(t))
    goal = at_least(sequences(t) * binomial(size - 1, s) * chance_of, over_draws(binomial(count, s)), exactly)
    when = And(t < ell, within(c, 0, n), within(s, 1, size))
    earlier, factor = substitute(goal, {s: 2 * s}), odd(s) * odd(matches - s)
    identity, further = odd_identity().at(P=matches), all_light(c, 2 * s * power2(t))
    positive = [seatings_are_matchings().at(P=value) for value in (s, matches - s)]
    facts = [grows, moments().at(X=is_light), *round_facts(), scaled(factor, earlier), *positive, identity]
    facts += [scaled(odd(s), odd(matches - s) >= 0), scaled(s, power2(t + 1) == 2 * power2(t))]
    facts.append(scaled(sequences(t) * further, identity.consequent))
    facts.append(scaled(binomial(matches - 1, s) * further, sequences(t + 1) == sequences(t) * odd(matches)))
    step = derive(substitute(goal, {t: t + 1}), facts, And(t >= 0, substitute(when, {t: t + 1}), earlier))
    facts = [
        step,
        induction_hypothesis(goal, when, [s]).at(s=2 * s),
        starts,
        undivided,
        game,
        round_facts()[0],
    ]
    return induction(t, goal, facts, when, [s], "the moments of the number of light nodes")


@cache
def light_meetings() -> Theorem:
    """Matches of node n with light nodes are those inside the two sets together, less those inside either."""

    def either(node: Term) -> Term:
        return Or(is_light(node), node == n)

    sets, met = (either, is_light, is_survivor), meetings(first, second, matches, is_light)
    whole, light, own = (inside(counted) for counted in sets)
    facts = [
        summed(place, 0, matches, met.summand == whole.summand - light.summand - own.summand, when=c < n)
    ]
    facts += [
        fact for both in (whole, light, own) for fact in (never_negative(both), binomial_edges().at(n=both))
    ]
    relation = met == binomial(whole, 1) - binomial(light, 1) - binomial(own, 1)
    after = summed(u, 0, sequences(t + 1), relation, facts, c < n)
    whole, light, own = (left(counted) for counted in sets)
    facts = [
        summed(place, 0, size, whole.summand == light.summand + own.summand, when=c < n),
        survivor_once()[0],
    ]
    facts += [never_negative(light), unfold(binomial(light + 1, 2)), binomial_signs().at(n=1, r=2)]
    relation = binomial(whole, 2) - binomial(light, 2) - binomial(own, 2) == binomial(light, 1)
    before = summed(u, 0, sequences(t), relation, facts, And(is_round, c < n))
    facts = [after, before, scaled(odd(matches - 1), before.consequent)]
    facts += [moments().at(X=counted, s=1) for counted in sets]
    goal = over_draws(met, t + 1) == odd(matches - 1) * over_draws(binomial(light, 1))
    return derive(goal, facts, And(is_round, c < n))


@cache
def chances_add_up() -> Theorem:
    each, met = (meetings(first, second, matches, counted) for counted in (lambda x: x == j, is_light))
    adds = light_meetings_add_up(first, second, matches)
    facts = [summed(u, 0, sequences(t + 1), over_nodes(each, c) == met, [adds], c >= 0)]
    facts.append(exchange(over_nodes(over_draws(each, t + 1), c)))
    facts.append(
        scaled(1 / sequences(t + 1), over_nodes(over_draws(each, t + 1), c) == over_draws(met, t + 1))
    )
    facts.append(summed(j, 1, c + 1, unfold(chance(t, j)).conclusion, [chance]))
    return derive(over_nodes(chance(t, j), c) == mean_meetings(is_light), facts, c >= 0)


@cache
def light_chance(exactly: bool) -> Theorem:
    when, factor = And(is_round, within(c, 0, n)), odd(matches - 1)
    lemma = light_moments(exactly).at(s=1)
    facts = [lemma, scaled(factor, lemma.consequent), light_meetings(), *round_facts()]
    facts += [
        binomial_edges().at(n=size - 1),
        unfold(odd(matches)),
        seatings_are_matchings().at(P=matches - 1),
    ]
    count = sequences(t) * binomial(size - 1, 1) * factor == sequences(t + 1)
    facts += [derive(count, facts[3:], is_round), scaled(all_light(c, power2(t)), count)]
    met = over_draws(meetings(first, second, matches, is_light), t + 1)
    total = derive(at_least(sequences(t + 1) * all_light(c, power2(t)), met, exactly), facts, when)
    facts = [total, chances_add_up(), round_facts()[2], unfold(all_light(c, power2(t)))]
    goal = at_least(light_meeting, over_nodes(chance(t, j), c), exactly)
    return algebra(goal, facts, when, "the chance of meeting a light node in round t")


@cache
def any_bob() -> Theorem:
    times_met, by_round = Sum(t, 0, ell, chance(t, j)), over_nodes(chance(t, j), c)
    facts = [
        summed(t, 0, ell, light_meeting <= by_round, [light_chance(False)], within(c, 0, n)),
        shares_add_up(),
    ]
    swapped = exchange(over_nodes(times_met, c))
    ahead = derive(over_nodes(share, c) <= over_nodes(times_met, c), [*facts, swapped], within(c, 0, n))
    once = survivor_once()[1]
    facts = [summed(u, 0, sequences(t + 1), once.consequent, [once], is_round), *round_facts()]
    certain = summed(
        t, 0, ell, over_nodes(chance(t, j)) == 1, [*facts, chances_add_up().at(c=n - 1), sizes()]
    )
    as_many = derive(
        over_nodes(times_met) == over_nodes(share), [certain, swapped.at(c=n - 1), shares_total(), sizes()]
    )
    return derive(payoff <= UB, [lighter_pays_less(times_met, share, [ahead, as_many])])


@cache
def greedy_chance() -> Theorem:
    facts = [
        lemma.at(c=last) for lemma in (light_chance(True), light_meeting_adds_up()) for last in (j - 1, j)
    ]
    facts += [unfold(over_nodes(value, c)).at(c=j) for value in (chance(t, j), meeting)]
    exact = derive(chance(t, j) == meeting, facts, And(is_round, within(j, 1, n)))
    return exact.named("the chance of meeting node j in round t", trusting=[DRAWS])


@result.claim(STATEMENT, role="printed", expect="refuted", assuming="Bob fixes only the winner of each match")
def as_printed() -> Evidence:
    table, scheme = graph(0, 0, 3, 4, 3, 3), make_scheme("randomized_adag", 4)
    outcomes = Outcomes(np.array([[True, False, False, True, True, False]]))
    payoffs = []
    for drawn in product(*map(range, scheme.draw_sizes)):
        played: list[tuple[int, int]] = []

        def judge(
            one: NDArray[Any], other: NDArray[Any], played: list[tuple[int, int]] = played
        ) -> NDArray[Any]:
            played.extend(zip(one[0].tolist(), other[0].tolist(), strict=True))
            return outcomes(one, other)

        [survivor] = scheme.play(judge, 1, np.array([drawn])).tolist()
        payoffs.append(sum(table[x][y] for x, y in played if survivor in (x, y)))
    upper, what = at_best_node(bk.bounds.pairing_upper, table), "on 4 nodes, Bob's mean payoff"
    mean, wins = Fraction(sum(payoffs), len(payoffs)), outcomes.wins()[0].astype(int)
    return refute(mean, exceeds=upper, what=what, weights=table, wins=wins)


def small_game(rounds: int) -> Model:
    return Model({ell: rounds, n: 2**rounds, w: lambda j: j * j, prefers: lambda t, u, a, b: a > b}, 4)


def same_first_round() -> Evidence:
    scheme, model = RandomizedADAG(8), small_game(3)
    drawn = np.array(list(product(*map(range, scheme.round_draws(8)))))
    winners = scheme.play_round(np.greater, np.tile(np.arange(1, 9), (len(drawn), 1)), drawn)
    return confirm(
        "the logic draws as Randomized-ADAG does, on every matching of 8 nodes",
        np.ndindex(winners.shape),
        lambda at: model(alive(1, u, place), {u: at[0], place: at[1]}) == winners[at],
    )


@result.claim(STATEMENT, role="repaired", assuming="Bob fixes the survivor first", scope="every n = 2^ℓ")
def when_the_survivor_is_fixed() -> Iterator[Evidence]:
    tied = is_bound(UB, bk.bounds.pairing_upper)
    theorem = any_bob().named("no such Bob gains more than UB", trusting=[DRAWS])
    yield derive(payoff <= as_bound(bk.bounds.pairing_upper), [theorem, tied])
    yield check_instance(any_bob(), small_game(2), "a game of 4 nodes")
    yield same_first_round()


def real_chances(nodes: int) -> bool:
    greedy_wins = Outcomes(np.zeros((1, nodes * (nodes - 1) // 2), dtype=bool))
    chances = make_scheme("randomized_adag", nodes).meeting_chances(greedy_wins, nodes - 1)
    return [chances.at(0, node) for node in range(nodes - 1)] == bk.bounds.payoff_probabilities(nodes)


@result.claim(
    "Against greedy Bob the chances Pr[B] and p(i) are as printed, and he gains exactly UB on average",
    role="printed",
    scope="every n = 2^ℓ",
)
def against_greedy_bob() -> Iterator[Evidence]:
    rounds = summed(t, 0, ell, chance(t, j) == meeting, [greedy_chance()], within(j, 1, n))
    each = w(j) * Sum(t, 0, ell, chance(t, j)) == w(j) * share
    total = summed(j, 1, n, each, [rounds, scaled(w(j), rounds.consequent)])
    printed = [
        (meeting, bk.bounds.meeting_probability),
        (share, bk.bounds.payoff_probability),
        (UB, bk.bounds.pairing_upper),
    ]
    facts = [greedy_chance(), total, *(is_bound(term, bound) for term, bound in printed)]
    yield derive(And(greedy_chance().conclusion, payoff == as_bound(bk.bounds.pairing_upper)), facts)
    yield check("p(i) against the real Randomized-ADAG, for n ≤ 8", [2, 4, 8], real_chances)
    for listed in ("1/3, 2/3, 1", "1/7, 4/21, 5/21, 11/35, 47/105, 2/3, 1"):
        chances = [Fraction(text) for text in listed.split(",")]
        yield confirm(f"p = {listed}", [bk.bounds.payoff_probabilities(len(chances) + 1)], chances.__eq__)


@cache
def survival_chance() -> Theorem:
    """Node j is left as often as the nodes 1..j outnumber the nodes 1..j - 1."""
    counts = [left(lambda x: is_light(x, j)), left(lambda x: is_light(x, j - 1))]
    here, when = left(lambda x: x == j), And(is_round, within(j, 1, n))
    facts = [summed(place, 0, size, here.summand == counts[0].summand - counts[1].summand, when=j >= 1)]
    facts += [fact for count in counts for fact in (never_negative(count), binomial_edges().at(n=count))]
    facts = [
        summed(u, 0, sequences(t), here == binomial(counts[0], 1) - binomial(counts[1], 1), facts, j >= 1)
    ]
    facts += [light_moments(True).at(s=1, c=last) for last in (j, j - 1)]
    block, gain = power2(t), all_light(j, power2(t)) - all_light(j - 1, power2(t))
    facts += [
        *round_facts(),
        binomial_edges().at(n=size - 1),
        scaled(sequences(t) * gain, binomial(size - 1, 1) == size - 1),
    ]
    total = derive(over_draws(here) == sequences(t) * (size - 1) * gain, facts, when)

    blocks = induction(
        t, size * block == n, [game, round_facts()[0], scaled(block, size == 2 * matches)], t < ell
    )
    own, whole, fewer = binomial(j - 1, block - 1), binomial(n - 1, block), binomial(n - 1, block - 1)
    facts = [blocks, binomial_ratio().at(n=n - 1, r=block - 1), scaled(fewer, size * block == n), sizes()]
    ratio = derive(whole == (size - 1) * fewer, [*facts, cancelled(block, whole == (size - 1) * fewer)], when)
    facts = [unfold(binomial(j, block)), sizes(), round_facts()[1]]
    known = derive(
        And(binomial(j, block) == binomial(j - 1, block) + own, whole >= 1, sequences(t) >= 1), facts, when
    )
    facts = [total, ratio, known, *(unfold(all_light(last, block)) for last in (j, j - 1))]
    return algebra(over_draws(here) / sequences(t) == own / fewer, facts, when, "the chance of being left")


@result.claim(
    "Against greedy Bob the chance Pr[A] that node i is left after round k is as printed",
    role="printed",
    scope="every n = 2^ℓ, i < n and k < ℓ",
)
def survival() -> Iterator[Evidence]:
    def agrees(nodes: int) -> bool:
        games = list(plays(tuple(range(1, nodes + 1))))
        kept = Counter(
            (max(pair), r) for play in games for r, matching in enumerate(play, 1) for pair in matching
        )
        return all(
            Fraction(kept[node, r], len(games)) == bk.bounds.survival_probability(n=nodes, i=node, k=r)
            for node, r in product(range(1, nodes + 1), range(1, nodes.bit_length()))
        )

    when, chance_left = survival_chance().conclusion.left, survival_chance().consequent.left
    printed = is_bound(survival_chance().consequent.right, bk.bounds.survival_probability, k=t)
    theorem = derive(chance_left == printed.conclusion.right, [survival_chance(), printed], when)
    yield theorem.named("", trusting=[DRAWS])
    yield check("every game of n ≤ 8", [2, 4, 8], agrees)
