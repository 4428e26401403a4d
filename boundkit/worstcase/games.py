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
    """The state of a game, as a strategy sees it.

    Attributes
    ----------
    game
        `"pairing"` or `"elimination"`.
    weights
        What node i gets for beating node j, with any dummy nodes included.
    alive
        The nodes that are left, in order.
    scores
        Every node's score so far, whether it is alive or not.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_bob, play
    >>> def first_two(position, rng):
    ...     return [position.alive[:2]]
    >>> play([[0, 1, 2], [1, 0, 3], [2, 3, 0]], first_two, optimal_bob, "elimination").moves
    (((1, 0),), ((1, 2),))
    """

    game: Game
    weights: Sequence[Sequence[Fraction]]
    alive: tuple[int, ...]
    scores: tuple[Fraction, ...]

    def after(self, matches: Matches, winners: Sequence[int]) -> Position:
        """The position after these matches, given the winner of each."""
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
    """One game as it went, as `play` returns it.

    Attributes
    ----------
    payoff
        The last node's score, which Bob is paid. It is a float if the weights were.
    survivor
        The last node.
    moves
        For each move, its (winner, loser) pairs.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_alice, optimal_bob, play
    >>> play([[0, 1], [2, 0]], optimal_alice, optimal_bob)
    Play(payoff=Fraction(2, 1), survivor=1, moves=(((1, 0),),))
    """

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
    """Play one game between a strategy for Alice and one for Bob.

    Parameters
    ----------
    weights
        An n × n matrix of numbers that are not negative. Node i gets `weights[i][j]` for beating j.
    alice
        A function `alice(position, rng)` that returns the matches to play, as pairs of nodes:
        `optimal_alice`, `random_alice`, `reordering_alice` or your own.
    bob
        A function `bob(position, matches)` that returns the winner of each match: `optimal_bob`,
        `greedy_bob(survivor)` or your own.
    game
        In `"pairing"` a move is a perfect matching, and dummy nodes of weight 0 fill n up to a power of two.
        In `"elimination"` a move is one match.
    random_state
        Seeds the generator that Alice is given.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_bob, play, reordering_alice
    >>> weights = [[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]]
    >>> play(weights, reordering_alice, optimal_bob).payoff
    Fraction(6, 1)
    """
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
