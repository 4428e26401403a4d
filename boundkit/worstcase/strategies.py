"""The strategies of paper B, for `play`. They work at any size."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from boundkit.errors import InputError
from boundkit.reductions.matching import lightest_matching, pair_weights
from boundkit.worstcase.games import Bob, Matches, Position


def random_alice(position: Position, rng: np.random.Generator) -> Matches:
    """Draw Alice's move uniformly. Pass it to `play`.

    In the pairing game this plays as the scheme `randomized_adag` does, and in the elimination game as
    `randomized_ddag`.

    Parameters
    ----------
    position
        The state of the game.
    rng
        The generator to draw from.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_bob, play, random_alice
    >>> weights = [[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]]
    >>> len(play(weights, random_alice, optimal_bob, "elimination", random_state=0).moves)
    3
    """
    shuffled = rng.permutation(position.alive).tolist()
    matches = list(zip(shuffled[::2], shuffled[1::2], strict=False))
    return matches if position.game == "pairing" else matches[:1]


def reordering_alice(position: Position, rng: np.random.Generator) -> Matches:
    """Pick Alice's move of least total weight, as the scheme `reordering_adag` does. Pass it to `play`.

    Parameters
    ----------
    position
        The state of the game.
    rng
        Not used, since this strategy draws nothing.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_bob, play, reordering_alice
    >>> weights = [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    >>> play(weights, reordering_alice, optimal_bob, "elimination").moves[0]
    ((1, 0),)
    """
    weights = pair_weights(position.weights, len(position.weights))
    if position.game == "pairing":
        return lightest_matching(weights, position.alive)
    return [min(itertools.combinations(position.alive, 2), key=lambda match: weights[match[0]][match[1]])]


def greedy_bob(survivor: int) -> Bob:
    """Make a strategy for Bob that keeps one node to the end. Pass what it returns to `play`.

    Of any two other nodes, it keeps the one with the heavier edge to that node.

    Parameters
    ----------
    survivor
        The node to keep.

    Examples
    --------
    >>> from boundkit.worstcase import greedy_bob, play, reordering_alice
    >>> weights = [[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]]
    >>> play(weights, reordering_alice, greedy_bob(3)).survivor
    3
    """
    return partial(_greedy_winners, survivor)


def _greedy_winners(survivor: int, position: Position, matches: Matches) -> Sequence[int]:
    if survivor not in position.alive:
        raise InputError(f"the survivor must be one of the nodes {position.alive}, but is {survivor!r}")
    edges = position.weights[survivor]
    return [max(match, key=lambda node: (node == survivor, edges[node], node)) for match in matches]
