"""The strategies of paper B, for `play`. They work at any size."""

import itertools
from collections.abc import Sequence
from functools import partial

import numpy as np

from boundkit.errors import InputError
from boundkit.reductions.matching import lightest_matching, pair_weights
from boundkit.worstcase.games import Bob, Matches, Position


def random_alice(position: Position, rng: np.random.Generator) -> Matches:
    """A random move: Randomized-ADAG in the pairing game, Randomized-DDAG in the elimination game."""
    shuffled = rng.permutation(position.alive).tolist()
    matches = list(zip(shuffled[::2], shuffled[1::2], strict=False))
    return matches if position.game == "pairing" else matches[:1]


def reordering_alice(position: Position, rng: np.random.Generator) -> Matches:
    """The move of least total weight, which in the pairing game is Reordering-ADAG's."""
    weights = pair_weights(position.weights, len(position.weights))
    if position.game == "pairing":
        return lightest_matching(weights, position.alive)
    return [min(itertools.combinations(position.alive, 2), key=lambda match: weights[match[0]][match[1]])]


def greedy_bob(survivor: int) -> Bob:
    """Keeps `survivor`, and of any other two nodes the one with the heavier edge to it."""
    return partial(_greedy_winners, survivor)


def _greedy_winners(survivor: int, position: Position, matches: Matches) -> Sequence[int]:
    if survivor not in position.alive:
        raise InputError(f"the survivor must be one of the nodes {position.alive}, but is {survivor!r}")
    edges = position.weights[survivor]
    return [max(match, key=lambda node: (node == survivor, edges[node], node)) for match in matches]
