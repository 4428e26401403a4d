"""The schemes that draw nothing."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from boundkit.arrays import Integers, Matrix, distinct_rows
from boundkit.reductions import steps
from boundkit.reductions.matching import lightest_matching, pair_weights
from boundkit.reductions.outcomes import Judge, Outcomes, pairs
from boundkit.reductions.schemes.base import Scheme

_REMEMBERED_PAIRINGS = 2**16


class MaxWin(Scheme):
    """The class with the most wins. Ties go to the larger sum of scores, then to the first place."""

    name, title = "max_win", "Max-Win"

    def play(self, judge: Judge, rows: int, draws: Integers) -> Integers:
        if isinstance(judge, Outcomes):
            outcomes = judge
        else:
            first, second = (np.broadcast_to(side, (rows, len(side))) for side in pairs(self.k))
            outcomes = Outcomes(judge(first, second))
        votes = outcomes.votes()[:, self.order]
        leaders = votes == votes.max(axis=1, keepdims=True)
        place = leaders.argmax(axis=1)
        tied = np.flatnonzero(leaders.sum(axis=1) > 1)
        if len(tied) and outcomes.scores is not None:
            strengths = np.nan_to_num(outcomes[tied].strengths())[:, self.order]
            place[tied] = np.where(leaders[tied], strengths, -np.inf).argmax(axis=1)
        return self.order[place]


class DDAG(Scheme):
    """The first remaining class plays the last, and the loser is out."""

    name, title = "ddag", "DDAG"

    def play(self, judge: Judge, rows: int, draws: Integers) -> Integers:
        low, high = np.zeros((rows, 1), dtype=np.intp), np.full((rows, 1), self.k - 1)
        for _ in range(self.k - 1):
            low, high = steps.ddag_step(low, high, judge(self.order[low], self.order[high]))
        return self.order[low[:, 0]]


def adag_round(judge: Judge, alive: Integers) -> Integers:
    size = alive.shape[1]
    matches = size // 2
    first, second = alive[:, :matches], alive[:, steps.adag_partner(np.arange(matches), size)]
    survivors = alive[:, : steps.adag_survivors(size)].copy()
    survivors[:, :matches] = steps.match_winner(first, second, judge(first, second))
    return survivors


class ADAG(Scheme):
    """A knockout bracket: each round pairs first with last, second with last but one, and so on."""

    name, title = "adag", "ADAG"

    def play(self, judge: Judge, rows: int, draws: Integers) -> Integers:
        alive: Integers = np.broadcast_to(self.order, (rows, self.k))
        while alive.shape[1] > 1:
            alive = adag_round(judge, self._seated(alive))
        return alive[:, 0]

    def _seated(self, alive: Integers) -> Integers:
        return alive


class ReorderingADAG(ADAG):
    """ADAG that pairs each round for the least total error, `errors[i][j] + errors[j][i]` a match."""

    name, title = "reordering_adag", "Reordering-ADAG"

    def __init__(self, k: int, order: Sequence[int] | Integers | None = None, *, errors: Matrix) -> None:
        super().__init__(k, order)
        self._weights = pair_weights(errors, self.k)

    def matches(self, classes: Sequence[int]) -> list[tuple[int, int]]:
        """The pairs that play when `classes` are alive."""
        return lightest_matching(
            self._weights, sorted(classes, key=np.argsort(self.order).tolist().__getitem__)
        )

    @cached_property
    def _seatings(self) -> dict[tuple[int, ...], list[int]]:
        return {}

    def _seated(self, alive: Integers) -> Integers:
        if alive.shape[1] == 2:
            return alive
        if alive.shape[1] == self.k:
            return np.broadcast_to(self._seating(tuple(range(self.k))), alive.shape)
        ordered = np.sort(alive, axis=1)
        first, field_of = distinct_rows(ordered.astype(np.int32))
        fields = ordered[first]
        seatings = [self._seating(tuple(field)) for field in fields.tolist()]
        return np.array(seatings, dtype=np.intp).reshape(fields.shape)[field_of]

    def _seating(self, field: tuple[int, ...]) -> list[int]:
        seating = self._seatings.get(field)
        if seating is None:
            first, second = zip(*self.matches(field), strict=True)
            seating = [*first, *set(field).difference(first, second), *reversed(second)]
            if len(self._seatings) < _REMEMBERED_PAIRINGS:
                self._seatings[field] = seating
        return seating
