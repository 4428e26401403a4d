"""Checks, in rationals, the witness and the certificate of a scheme's worst case, without the search."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from boundkit.reductions import Law, Scheme, all_tournaments, make_scheme, steps
from boundkit.reductions.schemes import ADAG, DDAG, RandomizedDDAG, RandomizedScheme, ReorderingADAG
from boundkit.worstcase.code_checker import require

MOST_CLASSES_TO_RUN_ON_ALL_DRAWS = 10

Row = Sequence[Fraction]


@dataclass(frozen=True)
class Argument:
    """Why no law does worse than the upper value. All but the first need independence.

    union: a class that wins all its matches is chosen, so its error is at most the sum of its errors.
    paths: whatever the other matches do, the errors of the opponents that it meets sum to no more.
    ranks: of any t opponents it meets only so many on average; sum by parts, largest errors first.
    table: for each tournament of the others, one of the lists of `prices` for its losses bounds the error.
    """

    kind: Literal["union", "paths", "ranks", "table"]
    prices: tuple[tuple[Fraction, ...], ...] = ()


def check_law(scheme: Scheme, law: Law, errors: Row, independent: bool, lower: Fraction) -> None:
    """The law has these errors, is independent if need be, and makes the scheme err at least so often."""
    require(law.errors() == list(errors), "the witness has other errors")
    require(not independent or law.is_independent(), "the witness is not independent")
    if isinstance(scheme, RandomizedScheme) and scheme.k > MOST_CLASSES_TO_RUN_ON_ALL_DRAWS:
        error = _least_error(scheme, law)
    else:
        error = law.error(scheme)
    require(error >= lower, "the witness does not reach the lower value")


def _least_error(scheme: RandomizedScheme, law: Law) -> Fraction:
    """Where the others are ranked, the class errs at least when it meets the best of those that beat it."""
    true, met = law.true_class, _most_met(scheme.name, scheme.k)
    votes = law.outcomes.forced(true).votes()
    require(
        (np.sort(votes, axis=1) == np.arange(scheme.k)).all(), "the witness's other classes are not ranked"
    )
    # The first t of a ranking beat all the rest, so that exactly met[t] of them are met.
    best = np.where(law.outcomes.losses(true), scheme.k - 1 - votes, scheme.k).min(axis=1).tolist()
    chances = (met[t] - met[t - 1] if t < scheme.k else 0 for t in best)
    return sum((p * chance for p, chance in zip(law.probabilities, chances, strict=True)), Fraction(0))


def check_argument(
    scheme: Scheme, true_class: int, errors: Row, independent: bool, argument: Argument, upper: Fraction
) -> None:
    """No law with these errors makes the scheme err with a probability above `upper`."""
    require(independent or argument.kind == "union", f"an argument by {argument.kind} needs independence")
    if upper >= 1:
        return
    if argument.kind == "union":
        holds = sum(errors) <= upper
    elif argument.kind == "paths":
        unit = math.lcm(*(error.denominator for error in errors))
        holds = _paths_within(scheme, true_class, [int(e * unit) for e in errors], math.floor(upper * unit))
    elif argument.kind == "ranks":
        require(isinstance(scheme, RandomizedScheme), f"{scheme.title} does not draw its matches")
        met, ranked = _most_met(scheme.name, scheme.k), sorted(errors, reverse=True)
        holds = sum((met[t] - met[t - 1]) * ranked[t - 1] for t in range(1, scheme.k)) <= upper
    else:
        holds = _table_within(scheme, true_class, errors, argument.prices, upper)
    require(holds, f"the argument by {argument.kind} does not show the upper value")


def _paths_within(scheme: Scheme, true_class: int, weights: list[int], limit: int) -> bool:
    order = scheme.order.tolist()
    if isinstance(scheme, DDAG):
        return _heaviest_ddag_path([weights[j] for j in order], order.index(true_class)) <= limit
    if isinstance(scheme, ReorderingADAG):
        return _reordering_within(scheme, true_class, weights, order, limit)
    require(isinstance(scheme, ADAG), f"{scheme.title} has no fixed paths")
    places, total = [{j} for j in order], 0
    while (size := len(places)) > 1:
        met = [(places[p], places[steps.adag_partner(p, size)]) for p in range(steps.adag_survivors(size))]
        total += sum(max(weights[j] for j in b) for a, b in met if true_class in a and a != b)
        total += sum(max(weights[j] for j in a) for a, b in met if true_class in b and a != b)
        places = [a | b for a, b in met]
    return total <= limit


def _heaviest_ddag_path(weights: list[int], place: int) -> int:
    """Follow every state of the DDAG in which the class at `place` is alive."""
    states = {(0, len(weights) - 1): 0}
    for _ in range(len(weights) - 1):
        after: dict[tuple[int, int], int] = {}
        lows, highs = np.array(list(states)).T
        for low_wins in (True, False):
            moves = zip(*(side.tolist() for side in steps.ddag_step(lows, highs, low_wins)), strict=True)
            for ((low, high), gained), state in zip(states.items(), moves, strict=True):
                if state[0] <= place <= state[1]:
                    met = weights[low + high - place] if place in (low, high) else 0
                    after[state] = max(after.get(state, 0), gained + met)
        states = after
    return states[place, place]


def _reordering_within(
    scheme: ReorderingADAG, true: int, weights: list[int], alive: list[int], limit: int
) -> bool:
    def within(places: Sequence[Sequence[int]]) -> bool:
        """Even the heaviest that the other places can send, one to a round, fit."""
        heaviest = sorted((max(weights[j] for j in place) for place in places), reverse=True)
        return sum(heaviest[: len(places).bit_length()]) <= limit

    if within([[j] for j in alive if j != true]):
        return True
    if len(alive) == 1:
        return False
    matches = scheme.matches(alive)
    limit -= sum(weights[a + b - true] for a, b in matches if true in (a, b))
    places = [
        place for place in [*matches, *([j] for j in set(alive).difference(*matches))] if true not in place
    ]
    return within(places) or all(
        _reordering_within(scheme, true, weights, [true, *others], limit)
        for others in itertools.product(*places)
    )


@lru_cache(maxsize=8)
def _most_met(name: str, k: int) -> list[Fraction]:
    """For each t, the most of t marked opponents that a class which keeps winning can meet on average.

    By recursion on the number alive. More marked classes mean more meetings, so the marked ones win.
    """
    sizes = [k]
    while sizes[-1] > 2:
        sizes.append(sizes[-1] - 1 if name == RandomizedDDAG.name else steps.adag_survivors(sizes[-1]))
    met = [Fraction(0)]
    for size in reversed(sizes):
        require(met == sorted(met), "fewer marked opponents are met more often")
        one_round = _after_one_match if name == RandomizedDDAG.name else _after_one_matching
        met = [one_round(size, marked, met) for marked in range(size)]
    return met


def _after_one_match(size: int, marked: int, later: list[Fraction]) -> Fraction:
    matches, fewer = math.comb(size, 2), marked + math.comb(marked, 2)
    kept = (matches - fewer) * later[marked] if fewer < matches else 0
    return Fraction(marked + kept + (fewer * later[marked - 1] if fewer else 0), matches)


def _after_one_matching(size: int, marked: int, later: list[Fraction]) -> Fraction:
    """The true class is one more marked class. They fill `both` matches twice, and perhaps the bye."""
    matches, odd = divmod(size, 2)
    total = Fraction(0)
    for bye in range(odd + 1):
        playing = marked + 1 - bye
        for both in range(max(0, playing - matches), playing // 2 + 1):
            ways = (
                math.comb(matches, both) * math.comb(matches - both, playing - 2 * both) << playing - 2 * both
            )
            total += ways * (Fraction(2 * both, marked + 1) + later[marked - both])
    return total / math.comb(size, marked + 1)


def _table_within(
    scheme: Scheme, true: int, errors: Row, price_lists: Sequence[Row], upper: Fraction
) -> bool:
    """For fixed others, error <= prices · errors + the most that a set of losses exceeds its price."""
    require(isinstance(scheme, RandomizedScheme), f"{scheme.title} does not draw its matches")
    # The draws treat all classes alike, so the true class can be renamed 0.
    renamed = [j for j in range(scheme.k) if j != true]
    misses, total = _misses_of_class_0(scheme.name, scheme.k)
    for prices in price_lists:
        room = upper - sum(prices[j] * errors[j] for j in renamed)
        costs = (
            sum(prices[j] for bit, j in enumerate(renamed) if not won >> bit & 1)
            for won in range(misses.shape[1])
        )
        allowed = [min(total, max(-1, math.floor((room + cost) * total))) for cost in costs]
        misses = misses[(misses > allowed).any(axis=1)]
    return not len(misses)


@lru_cache(maxsize=8)
def _misses_of_class_0(name: str, k: int) -> tuple[NDArray[np.int64], int]:
    """Rows are the others' tournaments and columns class 0's wins: the low bits of a tournament's number."""
    counts, total = make_scheme(name, k).chances(all_tournaments(k))
    return (total - counts[:, 0]).astype(np.int64).reshape(-1, 2 ** (k - 1)), total
