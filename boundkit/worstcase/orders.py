"""The DDAG order and the ADAG bracket whose worst case under independence is least."""

import itertools
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any

import numpy as np

from boundkit.arrays import Array
from boundkit.bounds.inputs import as_error_matrix, class_names, matched
from boundkit.errors import InputError
from boundkit.notation.numbers import Table
from boundkit.progress import track
from boundkit.reductions import steps
from boundkit.reductions.schemes import Seed
from boundkit.worstcase.inputs import over_common_denominator, rationals

EXACT_UP_TO = {"ddag": 16, "adag": 10}
MOST_CLASSES = 300

type Tree = int | tuple[Tree, Tree]  # a place, or the two halves of a bracket


def best_order(
    scheme: str, errors: Table, classes: Sequence[Hashable] | None = None, random_state: Seed = 0
) -> list[Any]:
    """Find the order of the classes that gives the worst class its least bound, and then the least mean.

    The bound is `worst_case(scheme, errors, independent=True, order=...)` before it is capped at 1. With no
    assumption the order makes no difference. The order is optimal up to 16 classes for `"ddag"` and 10 for
    `"adag"`. Beyond that, up to 300 classes, it is the best that annealing finds, and never worse than the
    given order.

    Parameters
    ----------
    scheme
        `"ddag"`, the decision directed acyclic graph, or `"adag"`, the adaptive directed acyclic graph.
    errors
        The k × k errors: `[i][j]` is how often the classifier of i against j is wrong on class i.
    classes
        The label of each row of `errors`. A data frame's own labels are used by default.
    random_state
        Seeds the annealing.

    Returns
    -------
    list
        The classes from the first place to the last. They are labels, as `PairwiseClassifier` takes them, if
        there are any; otherwise numbers, as `make_scheme` takes them.

    Examples
    --------
    Class b is confused with both of the others, so it belongs between them:

    >>> import boundkit as bk
    >>> errors = [[0, 0.1, 0.1], [0.1, 0, 0], [0.1, 0, 0]]
    >>> bk.best_order("ddag", errors, classes=["b", "a", "c"])[1]
    'b'
    """
    if not isinstance(scheme, str) or scheme not in EXACT_UP_TO:
        raise InputError(f"only 'ddag' and 'adag' have a worst case that the order decides, not {scheme!r}")
    matrix = as_error_matrix(errors)
    k = len(matrix)
    labels = list(classes) if classes is not None else class_names(errors) or list(range(k))
    if (names := class_names(errors)) and sorted(map(str, labels)) == sorted(map(str, names)):
        labels = [labels[place] for place in matched(labels, names, "classes", "the rows of errors")]
    if len(labels) != k:
        raise InputError(f"there are {len(labels)} classes for a {k} × {k} matrix of errors")
    if k > MOST_CLASSES:
        raise InputError(f"orders are searched for up to {MOST_CLASSES} classes, but there are {k}")
    whole, _ = over_common_denominator(rationals(matrix, "errors").ravel().tolist())
    weights = np.array(whole, dtype=np.int64 if sum(whole) < 2**61 else object).reshape(k, k)
    if k > EXACT_UP_TO[scheme]:
        orders = _searched(scheme, matrix.astype(float), np.random.default_rng(random_state))
    else:
        orders = np.array([_best_ddag(weights)] if scheme == "ddag" else list(_brackets(k)))
    orders = np.vstack([np.arange(k), orders])
    costs = _COSTS[scheme](weights, orders)
    keys = list(zip(costs.max(axis=1).tolist(), costs.sum(axis=1).tolist(), strict=True))
    return [labels[j] for j in orders[keys.index(min(keys))]]


def _ddag_costs(weights: Array, orders: Array) -> Array:
    """orders × places: the larger of the class's two sides."""
    left = np.tril(weights[orders[:, :, None], orders[:, None, :]]).sum(axis=2)
    costs: Array = np.maximum(left, weights.sum(axis=1)[orders] - left)
    return costs


def adag_costs(weights: Array, orders: Array) -> Array:
    """orders × classes: the sum over the rounds of the heaviest opponent that the class can meet."""
    largest, place = weights.T[orders], np.argsort(orders, axis=1)
    order, column = np.arange(len(orders))[:, None], np.arange(len(weights))
    costs: Array = np.zeros(orders.shape, dtype=weights.dtype)
    while (size := largest.shape[1]) > 1:
        partner, left = steps.adag_partner(place, size), steps.adag_survivors(size)
        costs += largest[order, partner, column] * (partner != place)
        largest, place = np.maximum(largest[:, :left], largest[:, ::-1][:, :left]), np.minimum(place, partner)
    return costs


_COSTS = {"ddag": _ddag_costs, "adag": adag_costs}


def _best_ddag(weights: Array) -> list[int]:
    """A class's cost depends only on the set to its left, so the best order is a path through the subsets."""
    k = len(weights)
    left = np.zeros((1, k), dtype=weights.dtype)
    for column in weights.T:
        left = np.vstack([left, left + column])
    costs, never = np.maximum(left, left[-1] - left), weights.sum() + 1
    worst, _ = _through_subsets(costs, np.maximum, never)
    _, last = _through_subsets(np.where(costs <= worst, costs, np.full_like(costs, never)), np.add, never)
    order, placed = [], 2**k - 1
    while placed:
        order.append(int(last[placed]))
        placed ^= 1 << order[-1]
    return order[::-1]


def _through_subsets(costs: Array, combine: Callable[[Array, Array], Array], never: int) -> tuple[int, Array]:
    """The least combined cost of placing all classes, and for each subset which of it to place last."""
    subsets = np.arange(len(costs))
    best, last = np.full(len(costs), never, dtype=costs.dtype), np.zeros(len(costs), dtype=np.intp)
    best[0] = 0
    for size in range(1, costs.shape[1] + 1):
        layer = subsets[np.bitwise_count(subsets) == size]
        for j in range(costs.shape[1]):
            holding = layer[layer >> j & 1 == 1]
            cost = combine(best[holding ^ 1 << j], costs[holding ^ 1 << j, j])
            better = cost < best[holding]
            best[holding[better]], last[holding[better]] = cost[better], j
    return best[-1], last


def _brackets(k: int) -> Iterator[list[int]]:
    """One order for each different bracket: swapping two parts of the same shape changes nothing."""
    trees: list[Tree] = list(range(k))
    while (size := len(trees)) > 1:
        met = ((place, steps.adag_partner(place, size)) for place in range(steps.adag_survivors(size)))
        trees = [(trees[a], trees[b]) if a != b else trees[a] for a, b in met]
    for seated in _seatings(trees[0], tuple(range(k))):
        yield [j for _, j in sorted(seated)]


def _seatings(tree: Tree, classes: tuple[int, ...]) -> list[list[tuple[int, int]]]:
    if isinstance(tree, int):
        return [[(tree, classes[0])]]
    shapes = [_shape(side) for side in tree]
    seatings = []
    for chosen in itertools.combinations(classes, shapes[0].count("x")):
        if shapes[0] != shapes[1] or chosen[0] == classes[0]:
            rest = tuple(j for j in classes if j not in chosen)
            seatings += [
                a + b for a, b in itertools.product(_seatings(tree[0], chosen), _seatings(tree[1], rest))
            ]
    return seatings


def _shape(tree: Tree) -> str:
    return "x" if isinstance(tree, int) else "({}{})".format(*sorted(map(_shape, tree)))


def _searched(scheme: str, errors: Array, rng: np.random.Generator) -> Array:
    """Simulated annealing, in several chains at once. Returns the best order that each has seen."""
    k = len(errors)
    weights = (errors / (errors.max() or 1)).astype(np.float32)
    chains, rounds = max(1, 200 // k), 300 * min(k, 100)
    orders = np.array([rng.permutation(k) for _ in range(chains)])
    best, best_keys, energies = orders.copy(), np.full(chains, np.inf), np.full(chains, np.inf)
    temperatures = np.geomspace(0.3 / k, 0.005 / k, rounds)
    for step in track(range(rounds), "Searching for the best order", rounds):
        moved = _moved(orders, rng, relocate=scheme == "ddag" and step % 2 == 0)
        costs = _COSTS[scheme](weights, moved).astype(float) + 1e-9
        worst, mean = costs.max(axis=1), costs.mean(axis=1)
        # A high power stands in for the worst class, and leaves the search a slope to follow.
        energy = np.log((costs**30).sum(axis=1)) / 30 + 0.3 * np.log(mean)
        taken = energy <= energies + temperatures[step] * rng.exponential(size=chains)
        orders[taken], energies[taken] = moved[taken], energy[taken]
        better = (keys := worst + 1e-4 * mean) < best_keys
        best[better], best_keys[better] = moved[better], keys[better]
    return best


def _moved(orders: Array, rng: np.random.Generator, relocate: bool) -> Array:
    """In each order, move one class to another place or swap two."""
    chains, k = orders.shape
    source, target = rng.integers(k, size=(2, chains, 1))
    place = np.arange(k)
    if relocate:
        others = place + ((source <= place) & (place < target)) - ((target < place) & (place <= source))
    else:
        others = np.where(place == source, target, place)
    return np.take_along_axis(orders, np.where(place == target, source, others), axis=1)
