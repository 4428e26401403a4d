"""Paper B's two games: their rules, and a referee that plays one strategy against another.

Alice picks matches among the nodes that are left: one in the elimination game, and a perfect matching in the
pairing game. Bob picks the winners, and winner i adds `weights[i][j]` to its score for beating j. Bob is paid
the score of the last node.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

import numpy as np

from boundkit.arguments import check_choice
from boundkit.errors import InputError
from boundkit.notation.numbers import Table
from boundkit.reductions.schemes import Seed
from boundkit.worstcase.inputs import as_game_weights, rationals

Game = Literal["pairing", "elimination"]
Matches = Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Position:
    """`weights` includes any dummy nodes, and `scores` has an entry for every node, alive or not."""

    game: Game
    weights: Sequence[Sequence[Fraction]]
    alive: tuple[int, ...]
    scores: tuple[Fraction, ...]

    def after(self, matches: Matches, winners: Sequence[int]) -> Position:
        scores, alive = list(self.scores), set(self.alive)
        for match, winner in zip(matches, winners, strict=True):
            loser = sum(match) - winner
            scores[winner] += self.weights[winner][loser]
            alive.remove(loser)
        return replace(self, alive=tuple(sorted(alive)), scores=tuple(scores))


Alice = Callable[[Position, np.random.Generator], Matches]
Bob = Callable[[Position, Matches], Sequence[int]]


@dataclass(frozen=True)
class Play:
    """One game as it went: for each move, its (winner, loser) pairs."""

    payoff: Fraction | float
    survivor: int
    moves: tuple[tuple[tuple[int, int], ...], ...]


def opening(weights: Table, game: Game) -> tuple[Position, bool]:
    """The first position, dummy nodes included, and whether the weights were floats."""
    check_choice("game", game, ("pairing", "elimination"))
    matrix = as_game_weights(weights)
    dummies = (1 << (len(matrix) - 1).bit_length()) - len(matrix) if game == "pairing" else 0
    padded = np.full((len(matrix) + dummies,) * 2, Fraction(0))
    padded[: len(matrix), : len(matrix)] = rationals(matrix, "weights")
    table = padded.tolist()
    position = Position(game, table, tuple(range(len(table))), (Fraction(0),) * len(table))
    return position, matrix.dtype != object


def legal_moves(game: Game, alive: tuple[int, ...]) -> Iterator[Matches]:
    if game == "elimination":
        yield from ((match,) for match in itertools.combinations(alive, 2))
    elif not alive:
        yield ()
    else:
        for place in range(1, len(alive)):
            for rest in legal_moves(game, alive[1:place] + alive[place + 1 :]):
                yield ((alive[0], alive[place]), *rest)


def play(weights: Table, alice: Alice, bob: Bob, game: Game = "pairing", random_state: Seed = None) -> Play:
    """Play one game. `alice(position, rng)` returns matches, and `bob(position, matches)` their winners."""
    position, floats = opening(weights, game)
    rng, moves = np.random.default_rng(random_state), []
    while len(position.alive) > 1:
        matches = list(alice(position, rng))
        _check_matches(position, matches)
        winners = list(bob(position, matches))
        if len(winners) != len(matches) or any(
            w not in match for w, match in zip(winners, matches, strict=True)
        ):
            raise InputError(
                f"Bob must name one winner for each of the matches {matches}, but named {winners}"
            )
        moves.append(tuple((w, sum(match) - w) for w, match in zip(winners, matches, strict=True)))
        position = position.after(matches, winners)
    survivor = position.alive[0]
    payoff = position.scores[survivor]
    return Play(float(payoff) if floats else payoff, survivor, tuple(moves))


def _check_matches(position: Position, matches: Matches) -> None:
    wanted = len(position.alive) // 2 if position.game == "pairing" else 1
    players = {node for match in matches for node in match}.intersection(position.alive)
    if len(players) != 2 * wanted or [len(match) for match in matches] != [2] * wanted:
        raise InputError(
            f"Alice must pick {wanted} disjoint pair(s) of the nodes {position.alive}, but picked {matches}"
        )
