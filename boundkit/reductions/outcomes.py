"""The outcomes of all pairwise matches on many rows: one tournament for each row."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundkit.arrays import Array, Booleans, Floats, Integers
from boundkit.errors import InputError

# judge(first, second) takes two arrays of classes, rows × matches, and says where `first` wins.
Judge = Callable[[Integers, Integers], Booleans]
"""What a scheme asks about its matches: a function `judge(first, second)`.

It takes two arrays of class numbers, each rows × matches, and returns an array that is true where `first`
wins. An `Outcomes` is a judge.
"""

MOST_CLASSES_TO_ENUMERATE = 7


@lru_cache(maxsize=256)
def pairs(k: int) -> tuple[Integers, Integers]:
    """List the pairs of k classes, in the order (0, 1), (0, 2), ..., (k - 2, k - 1).

    Every table with a column for each pair has this order.

    Parameters
    ----------
    k
        The number of classes.

    Returns
    -------
    first : ndarray
        The first class of each pair. It is read-only.
    second : ndarray
        The second, which has the higher number.

    Examples
    --------
    >>> from boundkit.reductions import pairs
    >>> pairs(3)
    (array([0, 0, 1]), array([1, 2, 2]))
    """
    first, second = np.triu_indices(k, 1)
    first.flags.writeable = second.flags.writeable = False
    return first, second


@lru_cache(maxsize=8)
def pair_columns(k: int) -> Integers:
    """`[i, j]` is the column of the pair {i, j}. The diagonal is 0 and means nothing."""
    first, second = pairs(k)
    columns = np.zeros((k, k), dtype=np.intp)
    columns[first, second] = columns[second, first] = np.arange(len(first))
    columns.flags.writeable = False
    return columns


def _classes_for(columns: int) -> int:
    k = (1 + math.isqrt(1 + 8 * columns)) // 2
    if columns == 0 or k * (k - 1) != 2 * columns:
        raise InputError(f"expected one column for each pair of classes, k(k-1)/2 in all, but got {columns}")
    return k


def _class_totals(to_first: Array, to_second: Array, k: int, dtype: type) -> Array:
    """Add up, for each class, what each of its pairs gives to it."""
    # Totals that are laid out as the table is are several times faster to add to.
    totals: Array = np.zeros_like(to_first, shape=(len(to_first), k), dtype=dtype)
    start = 0
    for first in range(k - 1):
        stop = start + k - 1 - first
        totals[:, first] += to_first[:, start:stop].sum(axis=1, dtype=dtype)
        totals[:, first + 1 :] += to_second[:, start:stop]
        start = stop
    return totals


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Who won each match, on each of many rows.

    Make one with `from_scores` or `from_wins`. It has a length, a slice or an array of rows selects from it,
    and it can be called as a `Judge`.

    Attributes
    ----------
    first_wins
        Rows × pairs, in the order of `pairs(k)`: true where the pair's first class wins.
    scores
        The signed scores behind `first_wins`, or `None`. Only Max-Win reads them, to break ties.

    Examples
    --------
    >>> from boundkit.reductions import Outcomes
    >>> outcomes = Outcomes.from_scores([[2.1, 0.7, -0.3], [-1.5, 0.2, 0.9]])
    >>> outcomes.k, len(outcomes)
    (3, 2)
    >>> outcomes.votes().tolist()
    [[2, 0, 1], [1, 2, 0]]
    """

    first_wins: Booleans
    scores: Floats | None = None

    @classmethod
    def from_scores(cls, scores: ArrayLike) -> Outcomes:
        """From rows × pairs of scores, positive where the first class of the pair wins."""
        table = np.asarray(scores)
        if table.ndim != 2 or table.dtype.kind not in "biuf":
            raise InputError(f"scores must be numbers, rows × pairs, but have shape {table.shape}")
        _classes_for(table.shape[1])
        if table.dtype.kind == "b":
            return cls(table)
        if np.isnan(table).any():
            row, column = np.argwhere(np.isnan(table))[0]
            raise InputError(f"scores[{row}][{column}] is NaN")
        return cls(table > 0, table if table.dtype.kind == "f" else table.astype(float))

    @classmethod
    def from_wins(cls, wins: ArrayLike) -> Outcomes:
        """From k × k, or rows × k × k, with `[i, j]` true where i beats j. The diagonal is ignored."""
        try:
            table = np.asarray(wins)
        except ValueError as error:
            raise InputError("wins is ragged: each tournament must be k × k") from error
        if table.ndim not in (2, 3) or table.shape[-1] != table.shape[-2] or table.shape[-1] < 2:
            raise InputError(f"wins must be k × k or rows × k × k with k >= 2, but has shape {table.shape}")
        k = table.shape[-1]
        table = table.reshape(-1, k, k)
        first, second = pairs(k)
        upper, lower = table[:, first, second], table[:, second, first]
        decided = ((upper == 1) & (lower == 0)) | ((upper == 0) & (lower == 1))
        if not decided.all():
            row, column = np.argwhere(~decided)[0]
            i, j = first[column], second[column]
            raise InputError(
                f"in row {row}, one of wins[{i}][{j}] and wins[{j}][{i}] must be 1 and the other 0"
            )
        return cls(upper == 1)

    @classmethod
    def of(cls, outcomes: Outcomes | ArrayLike) -> Outcomes:
        """The outcomes as they are, or else `from_wins` of them."""
        return outcomes if isinstance(outcomes, Outcomes) else cls.from_wins(outcomes)

    @property
    def k(self) -> int:
        """The number of classes."""
        return _classes_for(self.first_wins.shape[1])

    def __len__(self) -> int:
        return len(self.first_wins)

    def __getitem__(self, rows: slice | Integers | Booleans) -> Outcomes:
        return Outcomes(self.first_wins[rows], None if self.scores is None else self.scores[rows])

    def __call__(self, first: Integers, second: Integers) -> Booleans:
        return self.beats(np.arange(len(self))[:, None], first, second)

    def beats(self, row: Integers, first: Integers, second: Integers) -> Booleans:
        """Whether `first` beats `second` in `row`, element by element."""
        return self.first_wins[row, pair_columns(self.k)[first, second]] == (first < second)

    def wins(self) -> Booleans:
        """The tournaments as rows × k × k, with `[r, i, j]` true where i beats j."""
        first, second = pairs(self.k)
        table = np.zeros((len(self), self.k, self.k), dtype=bool)
        table[:, first, second] = self.first_wins
        table[:, second, first] = ~self.first_wins
        return table

    def votes(self) -> Integers:
        """The number of matches that each class wins, as rows × k."""
        to_first, to_second = self.first_wins.view(np.uint8), (~self.first_wins).view(np.uint8)
        narrowest = np.uint8 if self.k <= 256 else np.int16
        return _class_totals(to_first, to_second, self.k, narrowest).astype(np.int16)

    def strengths(self) -> NDArray[np.float64]:
        """The sum of each class's signed scores, as rows × k; 0 if the scores are not known."""
        if self.scores is None:
            return np.zeros((len(self), self.k))
        return _class_totals(self.scores, -self.scores, self.k, np.float64)

    def losses(self, true_class: int | Integers) -> Booleans:
        """Which classes beat the true class, as rows × k. The true class may differ from row to row."""
        true, opponents = np.reshape(true_class, (-1, 1)), np.arange(self.k)[None, :]
        return self(opponents, true) & (opponents != true)

    def forced(self, true_class: int | Integers) -> Outcomes:
        """The same tournaments with the true class made to win all its matches."""
        first, second = pairs(self.k)
        true = np.reshape(true_class, (-1, 1))
        return Outcomes((self.first_wins | (first == true)) & (second != true))


def all_tournaments(k: int) -> Outcomes:
    """List every tournament on k classes.

    Parameters
    ----------
    k
        The number of classes, from 2 to 7.

    Returns
    -------
    Outcomes
        In row r, the first class of pair p wins if bit p of r is set.

    Examples
    --------
    >>> from boundkit.reductions import all_tournaments
    >>> len(all_tournaments(4))
    64
    """
    if not 2 <= k <= MOST_CLASSES_TO_ENUMERATE:
        raise InputError(f"tournaments are listed for 2 to {MOST_CLASSES_TO_ENUMERATE} classes, not {k}")
    count = k * (k - 1) // 2
    rows = np.arange(2**count, dtype=np.uint32)[:, None]
    return Outcomes((rows >> np.arange(count, dtype=np.uint32)) & 1 == 1)
