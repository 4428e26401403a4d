"""Settling most rows from quick estimates of their scores, where rounding cannot change the answer."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.learn.plain_scorer import Scorer
from boundkit.learn.rows import Rows, in_blocks, take, width
from boundkit.reductions.designs import Code
from boundkit.reductions.outcomes import pair_columns

UNDECIDED = -1
_ESTIMATES_AT_ONCE, _FEATURES_AT_ONCE = 2**23, 2**19


def screening_rows(scorer: Scorer, X: Rows) -> int:
    """How many rows to screen at a time."""
    return max(min(_ESTIMATES_AT_ONCE // scorer.columns, _FEATURES_AT_ONCE // width(X)), 1024)


def settle(winners: Integers, decide: Callable[[Rows], Integers], X: Rows, size: int) -> Integers:
    """Fill in the undecided rows, `size` at a time."""
    (undecided,) = (winners == UNDECIDED).nonzero()
    if len(undecided):
        winners[undecided] = in_blocks(lambda rows: decide(take(X, rows)), undecided, size)
    return winners


def _only_class(marked: Booleans) -> Integers:
    """From classes × rows: the marked class where there is just one."""
    numbers = np.arange(len(marked), dtype=np.min_scalar_type(len(marked)))
    flags = marked.view(np.uint8)
    last = (flags * numbers[:, None]).max(axis=0).astype(np.intp)
    return np.where(flags.sum(axis=0, dtype=numbers.dtype) == 1, last, UNDECIDED)


@lru_cache(maxsize=8)
def _own_matches(k: int) -> tuple[Integers, Floats]:
    """classes × rivals: the column of each match, and the sign of a win."""
    rivals = ~np.eye(k, dtype=bool)
    return pair_columns(k)[rivals].reshape(k, -1), (1 - 2 * np.tri(k))[rivals].reshape(k, -1)


def unbeaten_in_few(scorer: Scorer, k: int, X: Rows) -> Integers:
    """The class that clearly wins all its matches, where there is one. For a few rows, in few calls."""
    columns, signs = _own_matches(k)
    narrowest = (scorer.clear_scores(X).take(columns, axis=1) * signs).min(axis=2)
    return np.where(narrowest.max(axis=1) > 0, narrowest.argmax(axis=1), UNDECIDED)


class ClearMatches:
    """The matches whose winner is beyond doubt, as one bit for each row."""

    def __init__(self, scorer: Scorer, k: int, X: Rows) -> None:
        self.k, self.rows = k, X.shape[0]
        # Wins of the pairs' first classes, then of their second classes, then a line of ones.
        self.won = np.full((2 * scorer.columns + 1, (self.rows + 7) // 8), 255, dtype=np.uint8)
        self.first, self.second = np.split(self.won[:-1], 2)
        start = 0
        for values, _ in scorer.screen(X):
            stop = start + (values.shape[1] + 7) // 8
            self.first[:, start:stop] = np.packbits(values > 1, axis=1)
            self.second[:, start:stop] = np.packbits(values < -1, axis=1)
            start = stop

    def _unpacked(self, bits: NDArray[np.uint8]) -> Booleans:
        return np.unpackbits(bits, axis=-1, count=self.rows).view(bool)

    def unbeaten(self) -> Integers:
        """The class that clearly wins all its matches, where there is one."""
        matches = pair_columns(self.k) + len(self.first) * np.tri(self.k, dtype=np.intp)
        np.fill_diagonal(matches, -1)
        return _only_class(self._unpacked(np.bitwise_and.reduce(self.won[matches], axis=1)))

    def complete(self) -> Booleans:
        """The rows in which every match is clear."""
        return self._unpacked(np.bitwise_and.reduce(self.first | self.second, axis=0))

    def first_wins(self, rows: Integers) -> Booleans:
        """rows × pairs."""
        return self._unpacked(self.first).take(rows, axis=1).T


def least_hinge_classes(scorer: Scorer, code: Code, X: Rows) -> Integers:
    """For a code without zeros, the class whose hinge loss is clearly the least, where there is one.

    hinge(-f) - hinge(f) is f + clip(f, -1, 1), so that class has the largest sum of these, signed by its row.
    """
    signs, columns = code.astype(np.float32), code.shape[1]
    winners = []
    for values, units in scorer.screen(X):
        # An overflow makes the slack infinite or NaN, and leaves the rows undecided.
        with np.errstate(all="ignore"):
            gains = np.multiply(values, units.astype(values.dtype), out=values)
            largest = 1 + float(max(gains.max(), -gains.min()))
            gains += gains.clip(-1, 1)
            totals = signs @ gains
            rounding = (columns + 4) * np.finfo(totals.dtype).eps * columns * largest
            slack = (4 * units.sum(axis=0) + 4 * rounding).astype(totals.dtype)
            winners.append(_only_class(totals >= totals.max(axis=0) - slack))
    return np.concatenate(winners)
