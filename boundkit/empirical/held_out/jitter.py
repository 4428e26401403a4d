"""Finding rows that were copied with noise: they lie in small clumps of one label, far from all others."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from boundkit.arrays import Integers, Rows
from boundkit.empirical.held_out.likeness import FALSE_ALARM, comparable, stacked, tail

_MOST_SEARCHED, _LARGEST_CLUMP, _OUTSIDERS = 2000, 64, 8  # rows
_FEWEST_CLUMPS = 10  # fewer may be clusters of the population
# A clump's radius over its distance to the next row. Independent draws, in one dimension or more, are below
# r at most r/_LOOSE times as often as they are below _LOOSE.
_LOOSE, _TIGHT = 0.6, (0.35, 0.1, 0.01)


def jittered_share(X: Rows, labels: Integers) -> float:
    """About what share of the rows are noisy copies of others, or 0 if chance explains their clumps."""
    if len(labels) < 2 * _FEWEST_CLUMPS:
        return 0.0
    points = comparable(stacked(X))
    rows = np.random.default_rng(0).permutation(len(labels))[:_MOST_SEARCHED]
    search = NearestNeighbors(n_neighbors=min(_LARGEST_CLUMP + 1, len(labels)), algorithm="brute")
    distances, nearest = search.fit(points).kneighbors(points[rows])
    # Column j is for the clump of the j + 1 nearest rows. Most of a class is a cluster, and no clump.
    possible = np.logical_and.accumulate(labels[nearest[:, :-1]] == labels[rows, None], axis=1)
    possible &= 2 * np.arange(1, nearest.shape[1]) <= np.bincount(labels)[labels[rows], None]
    gaps = possible * (_LOOSE * distances[:, 1:] - distances[:, :-1]).clip(0)
    gaps[:, 0] = 0
    copies, each = gaps.argmax(axis=1), np.arange(len(rows))
    is_first = np.minimum.accumulate(nearest, axis=1)[each, copies] == rows  # so a clump counts once
    places = np.minimum(copies + np.arange(_OUTSIDERS + 1)[:, None], nearest.shape[1] - 1)
    inside = points[nearest[each, copies]] - points[rows]
    # A gap in features that the clump shares exactly only parts one category from another.
    steps = ((points[others] - points[rows]) * (inside != 0) for others in nearest[each, places])
    radius, *beyond = (np.sqrt((step * step).sum(axis=1)) for step in steps)
    gap = np.min(beyond, axis=0)
    counted = is_first & (copies > 0) & (radius < _LOOSE * gap)
    for ratio in _TIGHT:
        tight = counted & (radius < ratio * gap)
        beyond_chance = tail(tight.sum(), counted.sum(), ratio / _LOOSE) < FALSE_ALARM / len(_TIGHT)
        if tight.sum() >= _FEWEST_CLUMPS and beyond_chance:
            return float(copies[tight].sum() / len(rows))
    return 0.0
