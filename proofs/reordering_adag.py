"""Reordering-ADAG pairs each round by a matching of least total error. Paper A asks for a guarantee.

Theorem 3 is one, and it does not matter how the rounds are paired. The proof is for any rule that picks each
match from the results so far, among the classes that are still in and have not played in this round, and that
plays ⌊m/2⌋ matches in a round of m classes. There are then at most ⌈log2 k⌉ rounds, and no class is met
twice.

As for ADAG, the bound is false without independence. Nor is the least total error the best pairing for the
worst class: a fixed bracket can do better.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache

import numpy as np

import boundkit as bk
from boundkit.proofs.adag import as_largest_errors, enough_rounds, one_a_round, rounds
from boundkit.reductions import Law, all_tournaments, steps
from boundkit.reductions.schemes import ReorderingADAG
from boundkit.theorems import Evidence, Result, confirm, refute
from boundkit.theorems.crosschecks import (
    check_instance,
    check_weight_met,
    each_alone,
    independent_example,
    law_model,
    of_row,
    refute_with_law,
)
from boundkit.theorems.knockout import Beats, Knockout, State, place
from boundkit.theorems.logic import (
    And,
    Fact,
    Function,
    If,
    Implies,
    Sum,
    Term,
    Theorem,
    assume,
    derive,
    induction,
    integers,
    pick,
    power2,
    recursive,
    restated,
    summed,
    unfold,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    a,
    as_bound,
    forced_beats,
    i,
    j,
    k,
    t,
    true_class,
)

result = Result(
    "reordering-adag",
    "Under independence, Theorem 3 holds for Reordering-ADAG",
    "Paper A, open problem 2",
    __doc__,
)
STATEMENT = "On class i, Reordering-ADAG errs at most the sum of its ⌈log2 k⌉ largest errors"
bound = of_row(bk.bounds.reordering_adag, independent=True)

# Matches are numbered t = 0, ..., k - 2, and the binary digits of h are the results of those before match t.
h, what = integers("h what")
first, second = Function("first", 2, "int"), Function("second", 2, "int")
ROUND, SIZE, PLAYED = range(3)


def next_on_the_clock(now: Function) -> Term:
    more = If(what == PLAYED, now(PLAYED) + 1, now(what))
    new_round = If(what == ROUND, now(ROUND) + 1, If(what == SIZE, steps.adag_survivors(now(SIZE)), 0))
    return If(now(PLAYED) + 1 < now(SIZE) // 2, more, new_round)


# The round of match t, how many classes began that round, and how many of its matches are over.
clock = recursive("clock", [t, what], If(what == SIZE, k, 0), next_on_the_clock)


def next_ready(before: Function) -> Term:
    x, y, first_won = first(t, h // 2), second(t, h // 2), h % 2 == 1
    winner, loser = steps.match_winner(x, y, first_won), steps.match_winner(y, x, first_won)
    return If(a == winner, clock(t, ROUND) + 1, If(a == loser, -1, before(h // 2, a)))


# The first round in which class a may play again, or -1 once it is out.
ready = recursive("ready", [t, h, a], 0, next_ready)


def may_play(x: Term) -> Term:
    return And(within(x, 0, k), within(ready(t, h, x), 0, clock(t, ROUND) + 1))


legal = assume(
    "each match is between two classes that are still in and have not played in this round",
    Implies(
        within(t, 0, k - 1), And(first(t, h) != second(t, h), may_play(first(t, h)), may_play(second(t, h)))
    ),
    [t, h],
)


def step(state: State, beats: Beats, draw: Term) -> Term:
    """Place 0 holds the latest winner, and place 1 the results so far."""
    x, y = first(t, state(1)), second(t, state(1))
    return If(place == 0, steps.match_winner(x, y, beats(x, y)), 2 * state(1) + beats(x, y))


def opponent(state: State, draw: Term) -> Term:
    x, y = first(t, state(1)), second(t, state(1))
    return If(x == i, y, If(y == i, x, i))


scheme = Knockout("played", start=0, step=step, rounds=k - 1, places=2, opponent=opponent)


def standing(x: Term, match: Term | int = t) -> Term:
    """`ready` in the forced run."""
    return ready(match, scheme.state(1, match), x)


@cache
def one_match() -> Theorem:
    """What match t does to class a in the forced run."""
    x, y = first(t, scheme.state(1)), second(t, scheme.state(1))
    winner = scheme.state(0, t + 1)
    after = If(a == winner, clock(t, ROUND) + 1, If(a == x + y - winner, -1, standing(a)))
    goal = And(standing(a, t + 1) == after, winner == steps.match_winner(x, y, forced_beats(ω, x, y)))
    return derive(goal, when=t >= 0)


@cache
def in_time() -> Theorem:
    number, size, played = clock(t, ROUND), clock(t, SIZE), clock(t, PLAYED)
    halved = And(within(number, 0, rounds + 1), size <= power2(rounds - number))
    goal = And(halved, played >= 0, size - played == k - t, Implies(t < k - 1, played < size // 2))
    facts = [enough_rounds(), true_class, unfold(power2(rounds - number))]
    invariant = induction(t, goal, facts, when=t < k)
    name = "there are at most ⌈log2 k⌉ rounds"
    return derive(within(number, 0, rounds), [invariant, *facts], when=within(t, 0, k - 1), name=name)


def rules() -> list[Fact]:
    return [true_class, legal.at(h=scheme.state(1)), in_time(), forced_beats]


@cache
def once_a_round() -> Theorem:
    goal = And(standing(i) >= 0, scheme.met(1) <= standing(i), standing(i) <= rounds)
    facts = [*rules(), one_match().at(a=i), scheme.met_step(1), enough_rounds()]
    return induction(t, goal, facts, when=t < k, name="i stays in, and plays at most once in a round")


@cache
def survival() -> Theorem:
    def still_in(match: Term) -> Term:
        return Sum(a, 0, k, standing(a, match) >= 0)

    winner = scheme.state(0, t + 1)
    loser = first(t, scheme.state(1)) + second(t, scheme.state(1)) - winner
    one_out = (standing(a, t + 1) >= 0) + (a == loser) == (standing(a) >= 0) + 0
    facts: list[Fact] = [
        summed(a, 0, k, one_out, [*rules(), one_match()], when=within(t, 0, k - 1)),
        summed(a, 0, k, (standing(a, 0) >= 0) + 0 == 1),
        pick(a, 0, k, loser),
        one_match().at(a=i),
    ]
    counted = induction(
        t, still_in(t) == k - t, [*rules(), *facts], when=t < k, name="each match puts one class out"
    )
    last = within(t, k - 2, k - 1)
    facts = [*rules(), one_match().at(a=winner), once_a_round().at(t=t + 1)]
    both = summed(
        a, 0, k, (a == i) + (a == winner) <= (standing(a, t + 1) >= 0), facts, when=And(last, winner != i)
    )
    facts += [both, pick(a, 0, k, i), pick(a, 0, k, winner), counted.at(t=t + 1)]
    return derive(winner == i, facts, when=last, name="the forced run answers i").at(t=k - 2)


@cache
def coupling() -> Theorem:
    return scheme.coupling([survival(), legal.at(h=scheme.state(1))])


def theorem() -> Theorem:
    at_most_once = And(scheme.meetings() >= 0, Implies(j != i, scheme.meetings() <= (standing(j) < 0)))
    once = induction(
        t, at_most_once, [*rules(), one_match().at(a=j)], when=t < k, name="no class is met twice"
    )
    weight_met = one_a_round(scheme, [once.at(t=k - 1), once_a_round().at(t=k - 1), true_class])
    error = scheme.error_bound(weight_met, coupling(), scheme.independent_errors)
    return as_largest_errors(error, bk.bounds.reordering_adag)


def real_scheme(classes: int) -> ReorderingADAG:
    errors = [[(x + 2) * (y + 2) % 7 * (x != y) for y in range(classes)] for x in range(classes)]
    return ReorderingADAG(classes, errors=errors)


def real_rule(classes: int) -> dict[Function, Callable[..., int]]:
    """`first` and `second` as the real scheme picks them."""
    played = real_scheme(classes)

    def match(number: int, history: int) -> tuple[int, int]:
        alive = set(range(classes))
        waiting: list[tuple[int, int]] = []
        for earlier in reversed(range(number)):
            waiting = waiting or played.matches(list(alive))
            alive.remove(waiting.pop()[history >> earlier & 1])
        return (waiting or played.matches(list(alive)))[-1]

    return {first: lambda *at: match(*at)[0], second: lambda *at: match(*at)[1]}


def answers_alike(classes: int) -> bool:
    outcomes = all_tournaments(classes)[:: 1 if classes < 5 else 2 ** (3 * classes - 12) + 1]
    model = law_model(
        Law(0, (Fraction(1, len(outcomes)),) * len(outcomes), outcomes), values=real_rule(classes)
    )
    formal = [model(scheme.answer, {ω: row}) for row in range(len(outcomes))]
    return formal == real_scheme(classes).predict(outcomes).tolist()


@result.claim(STATEMENT, assuming="independence", scope="every k and every way of pairing the rounds")
def under_independence() -> Iterator[Evidence]:
    proof = theorem()
    yield proof
    yield check_instance(
        proof, law_model(independent_example(), values=real_rule(4)), "the real scheme on 4 classes"
    )
    scope = "the scheme in the logic answers as the real one on all tournaments of k ≤ 4, and some to k = 6"
    yield confirm(scope, range(2, 7), answers_alike)
    yield check_weight_met(real_scheme, bound)


@result.claim(f"{STATEMENT}, without assuming independence", expect="refuted")
def without_independence() -> Evidence:
    return refute_with_law(each_alone(4, 0, dict.fromkeys([1, 2, 3], Fraction(1, 10))), real_scheme, bound)


@result.claim("With no assumption, it errs at most the sum of the row", scope="every k")
def with_no_assumption() -> Evidence:
    stated = as_bound(bk.bounds.reordering_adag.given(independent=False).expression, diagonal=True)
    return restated(scheme.row_sum_bound(coupling()), stated)


@result.claim(
    "No bracket has a smaller worst case than Reordering-ADAG", expect="refuted", assuming="independence"
)
def is_minimax() -> Evidence:
    errors = np.array([[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]], dtype=object) * Fraction(
        1, 20
    )
    order = bk.best_order("adag", errors)
    reordering = bk.worst_case("reordering_adag", errors, independent=True).check()
    bracket = bk.worst_case("adag", errors, independent=True, order=order).check()
    witness = reordering.witnesses[reordering.worst_class]
    law = witness.to_dict() if witness else {}
    what = f"against ADAG in the order {order}, Reordering-ADAG's worst case"
    return refute(reordering.value, exceeds=bracket.value, what=what, errors=errors, order=order, **law)
