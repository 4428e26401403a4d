"""Lemma 1 turns a strategy for Alice in the elimination game into a classifier: she picks the next match,
and the pairwise classifier plays Bob. It claims that the error is at most Bob's payoff, and can equal it.

The weights there are errors pooled over two classes, and the error on one of them can be twice that. The
don't-care matches can also lead the true class to whichever classifier is about to be wrong. And no error
can equal a payoff above 1. With directed errors below the weights, and with independence, the first half
holds for each class, and for any Alice: she may adapt to all that she has seen, and may draw at random.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import numpy as np

import boundkit as bk
from boundkit.proofs.ddag import worst_law
from boundkit.reductions import all_tournaments, make_scheme
from boundkit.theorems import Evidence, Result, check, refute
from boundkit.theorems.crosschecks import check_instance, each_alone, law_model
from boundkit.theorems.knockout import Beats, Knockout, State, place, u
from boundkit.theorems.logic import (
    Function,
    If,
    Implies,
    Min,
    Sum,
    Term,
    Theorem,
    algebra,
    assume,
    derive,
    expectation,
    induction,
    reals,
    scaled,
    summed,
    total_one,
    unfold,
    ω,
)
from boundkit.theorems.pairwise import e, i, is_opponent, j, k, over_opponents, t, true_class

result = Result(
    "game-reduction",
    "Under independence, a strategy's payoff bounds its classifier's error",
    "Paper B, Lemma 1",
    __doc__,
)


@result.claim(
    "With pooled errors as the weights, the error is at most Bob's payoff", role="printed", expect="refuted"
)
def first_half() -> Evidence:
    # Classes 0 and 2 play first. The three classes are equally likely, and only class 1 is ever mistaken.
    laws = [
        each_alone(3, 0, {}),
        each_alone(3, 1, {0: Fraction(1, 5), 2: Fraction(1, 5)}),
        each_alone(3, 2, {}),
    ]
    scheme, errors = make_scheme("ddag", 3), [law.errors() for law in laws]
    weights = [[(errors[x][y] + errors[y][x]) / 2 for y in range(3)] for x in range(3)]
    payoff = max(
        max(scheme.opponents(all_tournaments(3), node) @ np.array(weights[node])) for node in range(3)
    )
    class_errors = [law.error(scheme) for law in laws]
    what = "for 3 equally likely classes and the weights 0, 1/10, 1/10, the error"
    point = {"weights": weights, "priors": [Fraction(1, 3)] * 3, "class_errors": class_errors}
    return refute(sum(class_errors) / 3, exceeds=payoff, what=what, **laws[1].to_dict(), **point)


@result.claim(
    "For any game there are classifiers whose error equals Bob's payoff", role="printed", expect="refuted"
)
def second_half() -> Evidence:
    weights = [[Fraction(3, 4) * (x != y) for y in range(4)] for x in range(4)]
    what = "no error exceeds 1, but for n = 4 and weights of 3/4 the game's value"
    return refute(bk.game_value(weights, game="elimination"), exceeds=1, what=what, weights=weights)


# Alice is any function of the round, and of one number that records all her draws and all the results so far.
picks, against, names = (
    Function("picks", 2, "int"),
    Function("against", 2, "int"),
    Function("names", 1, "int"),
)
options, w = Function("options", 1, "int"), Function("w")
[payoff] = reals("payoff")


def match(state: State, draw: Term) -> tuple[Term, Term, Term]:
    seen = state(1) * options(t) + draw
    return seen, picks(t, seen), against(t, seen)


def step(state: State, beats: Beats, draw: Term) -> Term:
    seen, one, other = match(state, draw)
    record = 2 * seen + beats(one, other)
    return If(place == 0, names(record), record)


def opponent(state: State, draw: Term) -> Term:
    _, one, other = match(state, draw)
    return If(one == i, other, If(other == i, one, i))


# Place 1 holds the record, and place 0 the class that she would name.
alice = Knockout("play", start=0, step=step, rounds=k - 1, places=2, opponent=opponent, draws=options(t))
can_draw = assume("she has a draw", options(t) >= 1, [t])
eliminates = assume("a class that loses no match is the one left", alice.state(0, k - 1) == i, [ω, u])
guarantee = assume(
    "her guarantee, against a Bob who keeps i", over_opponents(w(j) * alice.meets) <= payoff, [ω]
)
weights_cover = assume("the weights are at least the errors", Implies(is_opponent(j), e(j) <= w(j)), [j])


@cache
def lemma_1() -> Theorem:
    total = alice.sequences(k - 1)
    some = derive(total >= 1, [induction(t, alice.sequences(t) >= 1, [can_draw]).at(t=k - 1), true_class])
    counts = induction(t, alice.meetings() >= 0, for_all=[u]).at(t=k - 1)
    counts = summed(u, 0, total, alice.meetings(k - 1) >= 0, [counts, true_class])
    often = derive(Sum(u, 0, total, alice.meetings(k - 1)) >= 0, [counts])
    chance = algebra(alice.meets >= 0, [often, some, unfold(alice.meets)])
    lighter = (j != i) * (e(j) * alice.meets) <= (j != i) * (w(j) * alice.meets)
    facts = [summed(j, 0, k, lighter, [chance, weights_cover, scaled(alice.meets, e(j) <= w(j))]), guarantee]
    weight_met = derive(over_opponents(e(j) * alice.meets) <= payoff, facts)
    bound = alice.error_bound(weight_met, alice.coupling([eliminates, some]), alice.independent_errors)
    certain = expectation(alice.wrong <= 1, [alice.at_most_certain([some])])
    return derive(alice.error <= Min(1, payoff), [bound, certain, total_one])


@result.claim(
    "Each class's error is at most min(1, payoff), for any strategy of Alice",
    role="repaired",
    assuming=["independence", "directed errors at most the weights"],
    scope="every n, and every Alice who draws uniformly from finitely many options",
)
def repaired() -> Iterator[Evidence]:
    yield lemma_1()
    # Alice plays DDAG on three classes: 0 against 2, then the winner against 1.
    values = {options: lambda t: 1, w: lambda j: Fraction(1, 4), payoff: Fraction(1, 4)}
    values |= {
        picks: lambda t, seen: 0 if t == 0 or seen % 2 else 2,
        against: lambda t, seen: 2 if t == 0 else 1,
    }
    values[names] = lambda record: (0 if record // 2 % 2 else 2) if record % 2 else 1
    law = each_alone(3, 1, {0: Fraction(1, 4), 2: Fraction(1, 5)}).crossed()
    yield check_instance(lemma_1(), law_model(law, values=values), "DDAG's strategy on a law of 3 classes")


@result.claim(
    "If Alice is deterministic, the survivor's class can err exactly min(1, payoff)",
    role="repaired",
    assuming=["independence", "directed errors equal to the weights"],
    expect="checked",
)
def reached() -> Evidence:
    def attains(case: tuple[str, int, list[int]]) -> bool:
        name, survivor, twelfths = case
        scheme = make_scheme(name, 4)
        payoff = Fraction(int((scheme.opponents(all_tournaments(4), survivor) @ twelfths).max()), 12)
        return worst_law(scheme, survivor, twelfths).error(scheme) == min(1, payoff)

    rows = [[1, 2, 3, 4], [7, 1, 8, 6]]
    cases = [(name, node, row) for name in ("ddag", "adag") for node in range(4) for row in rows]
    return check("DDAG and ADAG on 4 classes, each survivor, two rows of weights", cases, attains)
