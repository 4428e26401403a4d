"""Telling copied rows, which are not independent draws, from rows that repeat by chance.

Repeats count as chance until one of these marks of independent draws is missing:

- The numbers of rows that occur once, twice, ... are those of a mixture of Poisson laws.
- Exact repeats come with near repeats, since a row is no likelier than all the rows beside it together.
- Rows repeat no more than their features explain, or else equal labels go with near rows too.
- Equal rows fall on the two sides of a split as any other rows do.
"""

import numpy as np
from scipy import sparse, special
from sklearn.neighbors import NearestNeighbors

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.empirical.held_out.likeness import (
    FALSE_ALARM,
    Table,
    comparable,
    contents,
    near_repeats,
    tail,
    unrounded,
)
from boundkit.learn.rows import Rows

# Near repeats are sought among a random part of a table that has more entries than this.
MOST_ENTRIES = 2**22
# Labels are compared around so many repeated rows. With fewer, one telling feature could explain them.
_FEWEST_REPEATED, _MOST_REPEATED = 30, 1000


class _Kinds:
    """The distinct labelled rows of a table, numbered."""

    def __init__(self, table: Table, labels: Integers) -> None:
        keys = contents(table)[1] * (labels.max() + 1) + labels
        _, self.first, self.of_row, self.counts = np.unique(
            keys, return_index=True, return_inverse=True, return_counts=True
        )
        self.labels = labels[self.first]

    def count(self, marked: Booleans) -> Integers:
        return np.bincount(self.of_row[marked], minlength=len(self.first))


def originals(X: Rows, labels: Integers) -> Integers:
    """For each row, the earliest row that it is a copy of, or else itself. Chance repeats are not copies."""
    table, rows = unrounded(X), np.arange(len(labels))
    kinds = _Kinds(table, labels)
    if len(kinds.first) == len(rows):
        return rows
    times = int(np.gcd.reduce(kinds.counts))
    # Whatever its chance, a row that is drawn at all comes a multiple of `times` times at most half the time.
    if times > 1 and 0.5 ** len(kinds.first) < FALSE_ALARM:
        # The whole table was copied. Undoing just that keeps the chance repeats of the table as it was.
        batches = np.argsort(kinds.of_row, kind="stable").reshape(-1, times)
        batches = batches[np.argsort(batches[:, 0])]
        heads = batches[:, 0]
        rows[batches] = heads[originals(table[heads], labels[heads])][:, None]
        return rows
    copied = _has_peak(kinds.counts, least_seen=1) or _lacks_near_repeats(table, labels)
    return kinds.first[kinds.of_row] if copied or _labels_are_copied(table, labels) else rows


def firsts(original: Integers) -> Integers:
    """The rows that are not copies, given each row's original."""
    return np.flatnonzero(original == np.arange(len(original)))


def equal_to_any(X: Rows, labels: Integers, known: Rows, known_labels: Integers) -> Booleans:
    """Which rows of X are among the known rows, with the same label."""
    kinds = _Kinds(unrounded(X, known), np.concatenate([labels, known_labels]))
    return np.isin(kinds.of_row[: len(labels)], kinds.of_row[len(labels) :])


def shares_rows(X: Rows, labels: Integers, known: Rows, known_labels: Integers, *, drawn_alike: bool) -> bool:
    """Whether more rows of X are among the known rows than chance explains.

    `drawn_alike` says that both sides are whole samples, with nothing copied or picked out.
    """
    table, all_labels = unrounded(X, known), np.concatenate([labels, known_labels])
    kinds, is_known = _Kinds(table, all_labels), np.arange(len(all_labels)) >= len(labels)
    here, there = kinds.count(~is_known), kinds.count(is_known)
    if not (here * there).any():
        return False
    if (here == there).all() or _has_peak(here[there > 0], least_seen=0):
        return True
    if drawn_alike:
        share = (np.bincount(all_labels, is_known) / np.bincount(all_labels).clip(1))[kinds.labels]
        once, twice = kinds.counts == 1, kinds.counts == 2
        parted = _too_many(here[twice] == 1, (2 * share * (1 - share))[twice])
        if parted or _too_many(there[once] == 1, share[once]):
            return True
    return _lacks_near_repeats(table, all_labels, is_known) or _labels_are_copied(table, all_labels)


def _too_many(happened: Booleans, chances: Floats) -> bool:
    count = int(happened.sum())
    return bool(count and tail(count, len(happened), float(chances.mean())) < FALSE_ALARM)


def _has_peak(counts: Integers, least_seen: int) -> bool:
    """If f(m) rows occur m times, then m! f(m) is log-convex in any mixture of Poisson laws.

    f(0) is seen only if the rows are listed beforehand.
    """
    occurring = np.bincount(counts, minlength=counts.max() + 2)
    times = np.flatnonzero(occurring[least_seen + 1 :]) + least_seen + 1
    # Three limits must fail at once, so each can be looser than the test.
    least = special.gammaincinv(occurring[times], 5 * FALSE_ALARM)
    before, after = (special.gammainccinv(occurring[times + side] + 1, 5 * FALSE_ALARM) for side in (-1, 1))
    return bool((times * least**2 > (times + 1) * before * after).any())


def repeats_unexplained(table: Table) -> bool:
    """Whether rows repeat more than they do with their right parts shuffled."""
    rng, (rows, width) = np.random.default_rng(0), table.shape

    def repeats(left: Integers, right: Integers) -> float:
        counts = np.unique(left * rows + right, return_counts=True)[1]
        return float(counts @ np.log(counts))

    def too_many(cut: int) -> bool:
        left, right = contents(table[:, :cut])[1], contents(table[:, cut:])[1]
        by_chance = [repeats(left, rng.permutation(right)) for _ in range(20)]
        return bool(repeats(left, right) > np.mean(by_chance) + 4 * np.std(by_chance) + 1)

    # Several cuts, since one may part the columns of a one-hot feature.
    cuts = [cut for cut in range(width // 2 - 2, width // 2 + 3) if width / 4 <= cut <= 3 * width / 4]
    return bool(cuts) and all(map(too_many, cuts))


def _labels_are_copied(table: Table, labels: Integers) -> bool:
    """Whether rows repeat unexplained, and agree on labels of which the nearest other rows know little."""
    first, of_row = contents(table)
    counts = np.bincount(of_row)
    repeated = np.flatnonzero(counts > 1)[:_MOST_REPEATED]  # in the order of their hashes
    if len(repeated) < _FEWEST_REPEATED:
        return False
    points = comparable(table[first])
    nearest = NearestNeighbors().fit(points).kneighbors(points[repeated], 4, return_distance=False)[:, 1:]
    shares = sparse.csr_array((1 / counts[of_row], (of_row, labels)))
    own, sizes = shares[repeated], counts[repeated]
    equal = ((own * own).sum(axis=1) * sizes - 1) / (sizes - 1)
    near = np.mean([(own * shares[others]).sum(axis=1) for others in nearest.T], axis=0)
    gain, by_chance = equal - near, (own @ shares.mean(axis=0)).mean()
    beyond_noise = gain.mean() > -special.ndtri(FALSE_ALARM) * gain.std() / np.sqrt(len(gain)) + 1e-9
    return bool(beyond_noise and gain.mean() > 2 * (near.mean() - by_chance) and repeats_unexplained(table))


def _lacks_near_repeats(table: Table, labels: Integers, side: Booleans | None = None) -> bool:
    """Whether too many repeated rows, in all or in one class, have no row beside them.

    With `side`, only rows that occur on both sides count as repeated.
    """
    if table.size > MOST_ENTRIES:
        some = np.random.default_rng(0).permutation(len(labels))[
            : len(labels) * MOST_ENTRIES // table.size + 2
        ]
        table, labels, side = table[some], labels[some], None if side is None else side[some]
    kinds = _Kinds(table, labels)
    surplus = kinds.counts - 1 if side is None else np.minimum(kinds.count(side), kinds.count(~side))
    if not surplus.any():
        return False
    near = near_repeats(table[kinds.first])
    if side is not None and not near.any():
        return bool(surplus.sum() > 1)  # nothing speaks for chance, but a table often holds one row twice

    def outweighs(suspect: Integers | Booleans, control: Integers | Booleans) -> bool:
        """Chance gives at most half as much of the first as of the second."""
        count, other = (np.bincount(kinds.labels, weights).astype(int) for weights in (suspect, control))
        in_all = tail(count.sum(), count.sum() + other.sum(), 1 / 3)
        in_a_class = len(count) * tail(count, count + other, 1 / 3).min()
        return bool(in_all < FALSE_ALARM or in_a_class < FALSE_ALARM)

    alone = surplus * (near == 0)
    # Many rows may be copied a few times, or a few rows many times.
    return outweighs(alone > 0, near == 1) or outweighs(alone, kinds.counts * (near > 0))
