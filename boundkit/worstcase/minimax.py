"""The value of the two games, and optimal play, when Bob sees each of Alice's moves before he answers."""

import itertools
import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from boundkit.errors import InputError
from boundkit.notation.numbers import Table, as_table
from boundkit.worstcase.games import Game, Matches, Position, legal_moves, opening
from boundkit.worstcase.inputs import over_common_denominator

MOST_NODES = {"pairing": 8, "elimination": 7}

# The nodes that are alive, in order, each with its score.
State = tuple[tuple[int, int], ...]


def game_value(weights: Table, game: Game = "pairing") -> Fraction | float:
    """Find Bob's payoff in the pairing or the elimination game, when both play as well as they can.

    Alice picks matches among the nodes that are left, and Bob picks the winners. Each winner adds the edge's
    weight to its score, and Bob is paid the last node's score.

    Parameters
    ----------
    weights
        An n × n matrix of numbers that are not negative. Node i gets `weights[i][j]` for beating j, so it
        need not be symmetric.
    game
        In `"pairing"` Alice picks a perfect matching, and dummy nodes fill n up to a power of two; it is
        solved for up to 8 nodes. In `"elimination"` she picks one match; it is solved for up to 7.

    Returns
    -------
    Fraction or float
        The payoff, which is a float if the weights were.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.game_value([[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]])
    Fraction(5, 1)
    """
    _refuse_large(str(game), max(as_table(weights, "weights").shape, default=0))
    position, floats = opening(weights, game)
    solver = _Solver(position)
    value = Fraction(int(solver.value(solver.start)), solver.unit)
    return float(value) if floats else value


def optimal_alice(position: Position, rng: np.random.Generator) -> Matches:
    """Pick Alice's move by minimax, so that she never pays more than the position's value.

    Pass it to `play`. It has the size limits of `game_value`.

    Parameters
    ----------
    position
        The state of the game.
    rng
        Not used, since this strategy draws nothing.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_alice, optimal_bob, play
    >>> weights = [[0, 0, 1, 2], [0, 0, 2, 3], [1, 2, 0, 3], [2, 3, 3, 0]]
    >>> play(weights, optimal_alice, optimal_bob).payoff
    Fraction(5, 1)
    """
    solver = _Solver(position)
    value = solver.value(solver.start)
    moves = legal_moves(position.game, position.alive)
    return next(move for move in moves if solver.reply(solver.start, move, value, value + 1) <= value)


def optimal_bob(position: Position, matches: Matches) -> Sequence[int]:
    """Pick the winners by minimax, so that Bob always gets at least the position's value.

    Pass it to `play`. It has the size limits of `game_value`.

    Parameters
    ----------
    position
        The state of the game.
    matches
        The pairs of nodes that Alice picked.

    Examples
    --------
    >>> from boundkit.worstcase import optimal_alice, optimal_bob, play
    >>> play([[0, 1], [2, 0]], optimal_alice, optimal_bob).survivor
    1
    """
    solver = _Solver(position)
    return max(
        itertools.product(*matches), key=lambda w: solver.value(solver.after(solver.start, matches, w))
    )


def _refuse_large(game: str, nodes: int) -> None:
    if nodes > MOST_NODES.get(game, nodes):
        raise InputError(
            f"the {game} game is solved for up to {MOST_NODES[game]} nodes, not {nodes}; "
            "for more, use bounds.pairing_lower and bounds.pairing_upper, or play strategies"
        )


class _Solver:
    """Alpha-beta search in integers, remembering the limits found for each state."""

    def __init__(self, position: Position) -> None:
        _refuse_large(position.game, len(position.alive))
        alive, self.game = position.alive, position.game
        edges = [(i, j) for i in alive for j in alive]
        exact = [*(position.scores[i] for i in alive), *(position.weights[i][j] for i, j in edges)]
        numbers, self.unit = over_common_denominator(exact)
        self.start: State = tuple(zip(alive, numbers, strict=False))
        self.weights = dict(zip(edges, numbers[len(alive) :], strict=True))
        self._limits: dict[State, tuple[float, float]] = {}

    def after(self, state: State, matches: Matches, winners: Sequence[int]) -> State:
        scores = dict(state)
        for (first, second), winner in zip(matches, winners, strict=True):
            loser = first + second - winner
            scores[winner] += self.weights[winner, loser]
            del scores[loser]
        return tuple(scores.items())

    def value(self, state: State, alpha: float = -1, beta: float = math.inf) -> float:
        """The value if it is between alpha and beta, and otherwise a limit on it from that side."""
        if len(state) == 1:
            return state[0][1]
        lower, upper = self._limits.get(state) or (self._assured(state), math.inf)
        if lower >= beta or lower == upper:
            return lower
        if upper <= alpha:
            return upper
        best = math.inf
        for move in legal_moves(self.game, tuple(node for node, _ in state)):
            best = min(best, self.reply(state, move, alpha, min(beta, best)))
            if best <= max(alpha, lower):
                break
        self._limits[state] = (
            max(lower, best) if best > alpha else lower,
            min(upper, best) if best < beta else upper,
        )
        return best

    def reply(self, state: State, matches: Matches, alpha: float, beta: float) -> float:
        """Like `value`, with Bob to answer `matches`."""
        best: float = -1
        for winners in itertools.product(*matches):
            best = max(best, self.value(self.after(state, matches, winners), max(alpha, best), beta))
            if best >= beta:
                break
        return best

    def _assured(self, state: State) -> int:
        """Bob can keep any node to the end, and it has to play at least once more."""
        return max(score + min(self.weights[i, j] for j, _ in state if j != i) for i, score in state)
