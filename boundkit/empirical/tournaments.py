"""The outcomes of every match on every held-out row, kept as bits."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from boundkit.arrays import Array, Booleans, Integers
from boundkit.reductions import Outcomes, Scheme

CELLS_AT_ONCE = 2**23


def blocks(rows: int, width: int, most: int = CELLS_AT_ONCE) -> Iterator[slice]:
    """Slices of the rows, each small enough to hold `width` numbers a row in memory."""
    size = min(most, max(1, CELLS_AT_ONCE // width))
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def class_sums(values: Array, truth: Integers, k: int) -> Array:
    """Add up the rows of `values` class by class. Truth values are counted."""
    order = np.argsort(truth, kind="stable")
    present, starts = np.unique(truth[order], return_index=True)
    kind = np.result_type(values, np.int64)
    sums = np.zeros((k, *values.shape[1:]), dtype=kind)
    for label, part in zip(present, np.split(order, starts[1:]), strict=False):
        sums[label] = values[part].sum(axis=0, dtype=kind)
    return sums


def exact_rates(counts: Integers, class_rows: Integers) -> list[list[Fraction]]:
    """Each class's counts over its rows. A class with no rows has made no errors."""
    zero = Fraction(0)
    return [
        [Fraction(count, rows) if count else zero for count in line]
        for line, rows in zip(counts.tolist(), class_rows.tolist(), strict=True)
    ]


def top_cycles(outcomes: Outcomes) -> Booleans:
    """rows × k: the smallest set of classes that beat all the rest. Every scheme chooses from it."""
    votes = outcomes.votes()
    ranked = -np.sort(-votes, axis=1)
    size = np.arange(1, outcomes.k + 1)
    closed = ranked.cumsum(axis=1) == size * (size - 1) // 2 + size * (outcomes.k - size)
    return votes >= np.take_along_axis(ranked, closed.argmax(axis=1)[:, None], axis=1)


@dataclass(frozen=True, eq=False)
class Tournaments:
    """One tournament for each row. Only on the `open_rows` can two schemes differ in being right."""

    truth: Integers
    bits: NDArray[np.uint8]
    lost: Booleans  # rows × k: the opponents that beat the true class
    cycle_size: Integers  # of the top cycle
    in_cycle: Booleans  # whether the true class is in it
    max_win: Integers  # chosen while the scores, which break its ties, were at hand

    @classmethod
    def collect(cls, parts: Iterable[Outcomes], truth: Integers, max_win: Scheme) -> Tournaments:
        """From the outcomes of consecutive blocks of rows."""
        k, rows = max_win.k, len(truth)
        bits = np.empty((rows, (k * (k - 1) // 2 + 7) // 8), dtype=np.uint8)
        lost, chosen = np.empty((rows, k), dtype=bool), truth.copy()
        cycle_size, in_cycle = np.ones(rows, dtype=np.intp), np.ones(rows, dtype=bool)
        start = 0
        for outcomes in parts:
            block = slice(start, start + len(outcomes))
            bits[block] = np.packbits(outcomes.first_wins, axis=1)
            lost[block] = outcomes.losses(truth[block])
            inside = np.flatnonzero(lost[block].any(axis=1))
            contested, cycles = start + inside, top_cycles(Outcomes(outcomes.first_wins[inside]))
            cycle_size[contested] = cycles.sum(axis=1)
            in_cycle[contested] = cycles[np.arange(len(inside)), truth[contested]]
            chosen[contested] = cycles.argmax(axis=1)
            cyclic = inside[cycle_size[contested] > 1]
            chosen[start + cyclic] = max_win.predict(outcomes[cyclic])
            start = block.stop
        return cls(truth, bits, lost, cycle_size, in_cycle, chosen)

    @property
    def k(self) -> int:
        return int(self.lost.shape[1])

    @cached_property
    def class_rows(self) -> Integers:
        return np.bincount(self.truth, minlength=self.k)

    @cached_property
    def wrong(self) -> Integers:
        """k × k: on how many rows of class i the match against j is lost."""
        return class_sums(self.lost, self.truth, self.k)

    @cached_property
    def errors(self) -> list[list[Fraction]]:
        return exact_rates(self.wrong, self.class_rows)

    @cached_property
    def contested(self) -> Booleans:
        """The true class loses a match: the ceiling counts these rows."""
        return np.any(self.lost, axis=1)

    @property
    def hopeless(self) -> Booleans:
        """A wrong class wins all its matches: the floor counts these rows."""
        return self.contested & (self.cycle_size == 1)

    @property
    def open_rows(self) -> Integers:
        return np.flatnonzero(self.contested & self.in_cycle)

    def count(self, marked: Booleans) -> Integers:
        """How many rows of each class are marked."""
        return np.bincount(self.truth[marked], minlength=self.k)

    def outcomes(self, rows: Integers) -> Iterator[tuple[Integers, Outcomes]]:
        """The tournaments of the given rows, a block at a time."""
        width = self.k * (self.k - 1) // 2
        for block in blocks(len(rows), width + 8 * self.k):  # playing takes a few integers for each class
            part = rows[block]
            yield part, Outcomes(np.unpackbits(self.bits[part], axis=1, count=width).view(bool))
