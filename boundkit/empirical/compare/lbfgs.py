"""L-BFGS on many independent problems at once, so that they share the cost of each numpy call.

scipy's takes one problem at a time, and on a small network spends far more on calls than on arithmetic.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from boundkit.arrays import Array, Integers

# From some problems' numbers and a point for each (problems × variables), to their values and gradients.
Objective = Callable[[Integers, Array], tuple[Array, Array]]
# For each recent step: the moves, the changes in slope, and 1 over their products.
History = deque[tuple[Array, Array, Array]]

_MEMORY = 5  # steps; twice as many train networks no better
_LEAST_DECREASE = 1e-4  # Armijo's constant
_SHORTEST_STEP = 1e-4  # of a full one


def minimise(objective: Objective, start: Array, steps: int, tolerance: float) -> Array:
    """A point for each problem. One stops when no slope exceeds `tolerance`, or when it cannot descend.

    Each round tries one step for each problem. A step that fails is tried shorter in the next round.
    """
    found, live, taken = start.copy(), np.arange(len(start)), np.zeros(len(start), dtype=int)
    values, slopes = objective(live, found)
    scales = 1 / np.maximum(np.linalg.norm(slopes, axis=1), tolerance)
    lengths = np.ones_like(scales)
    history: History = deque(maxlen=_MEMORY)
    while len(live):
        moves = _direction(slopes * -lengths[:, None], scales, history)
        points = found[live] + moves
        tried, new_slopes = objective(live, points)
        lower = tried < values + _LEAST_DECREASE * np.minimum(np.vecdot(slopes, moves), 0)
        changes = new_slopes - slopes
        curvatures, squares = np.vecdot(moves, changes), np.vecdot(changes, changes)
        # A step along which the function is not convex is forgotten, so every direction leads downhill.
        kept = lower & (curvatures > 1e-7 * squares)
        history.append((moves, changes, np.divide(1, curvatures, out=np.zeros_like(scales), where=kept)))
        np.divide(curvatures, squares, out=scales, where=kept)
        found[live[lower]], values[lower], slopes[lower] = points[lower], tried[lower], new_slopes[lower]
        taken[live] += lower
        lengths = np.where(lower, 1, lengths / 3)
        going = (taken[live] < steps) & (lengths > _SHORTEST_STEP) & (np.abs(slopes).max(axis=1) > tolerance)
        if not going.all():
            live, values, slopes = live[going], values[going], slopes[going]
            scales, lengths = scales[going], lengths[going]
            history = deque(((s[going], y[going], r[going]) for s, y, r in history), maxlen=_MEMORY)
    return found


def _direction(direction: Array, scales: Array, history: History) -> Array:
    """Nocedal's two loops, which turn the steepest `direction` into Newton's, in place."""
    weights = []
    for move, change, inverse in reversed(history):
        weights.append(inverse * np.vecdot(move, direction))
        direction -= weights[-1][:, None] * change
    direction *= scales[:, None]
    for (move, change, inverse), weight in zip(history, reversed(weights), strict=True):
        direction += (weight - inverse * np.vecdot(change, direction))[:, None] * move
    return direction
