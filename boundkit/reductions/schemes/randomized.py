"""The schemes that draw their matches, and exact averages over the draws."""

import math
from abc import abstractmethod
from functools import cached_property

import numpy as np

from boundkit.arrays import Integers
from boundkit.errors import InputError
from boundkit.reductions import steps
from boundkit.reductions.outcomes import Judge, Outcomes, pairs
from boundkit.reductions.schemes.base import Chances, Scheme, forcing, reading
from boundkit.reductions.schemes.deterministic import adag_round

MOST_CLASSES_TO_AVERAGE = 12
_STATES_AT_ONCE = 2**18


class RandomizedScheme(Scheme):
    """A scheme that draws each round's matches uniformly from the classes still alive."""

    @abstractmethod
    def round_draws(self, size: int) -> tuple[int, ...]:
        """The sizes of the draws of a round that starts with `size` classes."""

    @abstractmethod
    def survivors(self, size: int) -> int:
        """How many classes such a round leaves."""

    @abstractmethod
    def play_round(self, judge: Judge, alive: Integers, draws: Integers) -> Integers:
        """rows × survivors. May overwrite `alive`."""

    @cached_property
    def _rounds(self) -> list[tuple[int, tuple[int, ...]]]:
        rounds, size = [], self.k
        while size > 1:
            rounds.append((size, self.round_draws(size)))
            size = self.survivors(size)
        return rounds

    @cached_property
    def draw_sizes(self) -> tuple[int, ...]:
        return tuple(size for _, sizes in self._rounds for size in sizes)

    def play(self, judge: Judge, rows: int, draws: Integers) -> Integers:
        alive: Integers = np.tile(self.order, (rows, 1))
        for _, sizes in self._rounds:
            alive = self.play_round(judge, alive, draws[:, : len(sizes)])
            draws = draws[:, len(sizes) :]
        return alive[:, 0].copy()

    def _average(self, outcomes: Outcomes, true_class: Integers | None) -> Chances:
        """Round by round, which is far quicker, unless a subclass plays in another way."""
        if type(self).play is not RandomizedScheme.play:
            return super()._average(outcomes, true_class)
        if self.k > MOST_CLASSES_TO_AVERAGE:
            raise InputError(
                f"{self.title} is averaged exactly for up to {MOST_CLASSES_TO_AVERAGE} classes, not {self.k}"
            )
        widest = max(math.comb(self.k, size) * math.prod(sizes) for size, sizes in self._rounds)
        block = max(1, _STATES_AT_ONCE // widest)
        counts = np.zeros((len(outcomes), self.k), dtype=np.int64)
        for start in range(0, len(outcomes), block):
            self._count_draws(
                outcomes, np.arange(start, min(start + block, len(outcomes))), true_class, counts
            )
        return Chances(counts, math.prod(self.draw_sizes))

    def _count_draws(
        self, outcomes: Outcomes, row: Integers, true_class: Integers | None, counts: Integers
    ) -> None:
        alive: Integers = np.tile(self.order, (len(row), 1))
        # A game's weight is the number of whole sequences of draws that pass through it.
        weight: Integers = np.full(len(row), math.prod(self.draw_sizes), dtype=np.int64)
        for _, sizes in self._rounds:
            ways = math.prod(sizes)
            draws = np.tile(np.indices(sizes).reshape(len(sizes), ways).T, (len(row), 1))
            row, alive, weight = (np.repeat(part, ways, axis=0) for part in (row, alive, weight // ways))
            if true_class is None:
                judge = reading(outcomes, row)
            else:
                judge = forcing(outcomes, row, true_class, counts, weight)
            alive = self.play_round(judge, alive, draws)
            # Draws are uniform, so only the set of survivors matters: games with the same set merge.
            keys = (row << self.k) | (1 << alive).sum(axis=1)
            _, kept, merged_into = np.unique(keys, return_index=True, return_inverse=True)
            merged = np.zeros(len(kept), dtype=np.int64)
            np.add.at(merged, merged_into, weight)
            row, alive, weight = row[kept], alive[kept], merged
        if true_class is None:
            counts[row, alive[:, 0]] = weight


class RandomizedDDAG(RandomizedScheme):
    """A uniformly drawn pair of the remaining classes plays, and the loser is out."""

    name, title = "randomized_ddag", "Randomized-DDAG"

    def round_draws(self, size: int) -> tuple[int, ...]:
        return (size * (size - 1) // 2,)

    def survivors(self, size: int) -> int:
        return size - 1

    def play_round(self, judge: Judge, alive: Integers, draws: Integers) -> Integers:
        # Read backwards, the pairs of k places begin with those of any fewer: one table serves all rounds.
        lower, higher = (self.k - 1 - side[-1 - draws] for side in reversed(pairs(self.k)))
        row = np.arange(len(alive))[:, None]
        first, second = alive[row, lower], alive[row, higher]
        alive[row, lower], alive[row, higher] = steps.knockout_step(
            first, second, alive[:, -1:], judge(first, second)
        )
        return alive[:, :-1]


class RandomizedADAG(RandomizedScheme):
    """ADAG with a uniformly drawn matching, and bye, in each round."""

    name, title = "randomized_adag", "Randomized-ADAG"

    def round_draws(self, size: int) -> tuple[int, ...]:
        bye = (size,) if size % 2 else ()
        return (*bye, *range(size - len(bye) - 1, 0, -2))

    def survivors(self, size: int) -> int:
        return int(steps.adag_survivors(size))

    def play_round(self, judge: Judge, alive: Integers, draws: Integers) -> Integers:
        row = np.arange(len(alive))

        def seat(chosen: Integers, place: int) -> None:
            alive[row, chosen], alive[:, place] = alive[:, place].copy(), alive[row, chosen]

        byes = alive.shape[1] % 2
        playing = alive.shape[1] - byes
        if byes:
            seat(draws[:, 0], playing)
        for place in range(playing // 2):
            seat(place + 1 + draws[:, byes + place], steps.adag_partner(place, playing))
        return np.hstack([adag_round(judge, alive[:, :playing]), alive[:, playing:]])
