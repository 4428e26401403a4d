"""Running a scheme on trained pairs, scoring as few matches as will decide each row.

The six schemes return a class that wins all its matches. Most rows have one, and it is cheap to find.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.errors import InputError
from boundkit.learn.plain_scorer import GRID, SCORES_AT_ONCE, Scorer
from boundkit.learn.rows import Rows, in_blocks, row_draws, take, width
from boundkit.learn.screening import UNDECIDED, ClearMatches, screening_rows, settle, unbeaten_in_few
from boundkit.reductions.outcomes import Judge, Outcomes, pair_columns, pairs
from boundkit.reductions.schemes import Scheme, is_shipped, make_scheme

# Smaller than any other score from probabilities, and still exact in their sums.
_DRAW_SCORE = GRID / 2
_ENTRIES_PLAYED_AT_ONCE = 2**22
# Between these numbers of rows, calling each learner once costs less than calling it thrice on fewer rows.
_FEW_ROWS, _MANY_ROWS = 4, 2000
_ROWS_WORTH_NO_SCREEN = 8


@dataclass(frozen=True)
class Tournament:
    """`scorer` has one column for each pair. A drawn match goes to the class with the lower `rank`."""

    scorer: Scorer
    scheme: Scheme
    rank: Integers
    seed: int

    def scores(self, X: Rows) -> Floats:
        """rows × pairs, positive where the first class wins and never 0."""
        scores = self.scorer.scores(X)
        if not scores.all():
            row, column = np.nonzero(scores == 0)
            first, second = pairs(self.scheme.k)
            scores[row, column] = np.where(self.rank[first] < self.rank[second], 1, -1)[column] * _DRAW_SCORE
        return scores

    def outcomes(self, X: Rows) -> Outcomes:
        # With rows contiguous, numpy adds up a row's scores in the same order in any batch.
        scores = np.ascontiguousarray(self.scores(X))
        return Outcomes(scores > 0, scores)

    def play(self, judge: Judge, X: Rows) -> Integers:
        count, k = X.shape[0], self.scheme.k
        chosen = np.asarray(self.scheme.play(judge, count, row_draws(X, self.scheme.draw_sizes, self.seed)))
        if (
            chosen.shape != (count,)
            or chosen.dtype.kind not in "iu"
            or not 0 <= chosen.min() <= chosen.max() < k
        ):
            raise InputError(
                f"{type(self.scheme).__name__}.play must give each row a class from 0 to {k - 1}"
            )
        return chosen

    def winners(self, X: Rows) -> Integers:
        """The class that the scheme chooses for each row."""
        k, size = self.scheme.k, SCORES_AT_ONCE // max(self.scorer.columns, width(X))
        if not is_shipped(self.scheme):
            winners = np.full(X.shape[0], UNDECIDED)
        elif self.scorer.shares_work and X.shape[0] <= _ROWS_WORTH_NO_SCREEN:
            winners = unbeaten_in_few(self.scorer, k, X)
        elif self.scorer.shares_work:
            winners = in_blocks(self._screened, X, screening_rows(self.scorer, X))
            size //= 8
        else:
            at_once = min(_ENTRIES_PLAYED_AT_ONCE // k, SCORES_AT_ONCE // width(X))
            winners = in_blocks(self._on_demand, X, max(at_once, _MANY_ROWS))
        return settle(winners, lambda rows: self.play(self.outcomes(rows), rows), X, size)

    def _screened(self, X: Rows) -> Integers:
        """The winners that quick estimates leave in no doubt."""
        matches = ClearMatches(self.scorer, self.scheme.k, X)
        winners = matches.unbeaten()
        rows = np.flatnonzero((winners == UNDECIDED) & matches.complete())
        if len(rows):
            winners[rows] = self._play_clear(matches.first_wins(rows), take(X, rows))
        return winners

    def _play_clear(self, first_wins: Booleans, X: Rows) -> Integers:
        if self.scheme.name != "max_win":
            return self.play(Outcomes(first_wins), X)
        sums, error = self.scorer.quick_sums(X, lambda scores: Outcomes(scores > 0, scores).strengths())
        winners = self.play(_Summed(first_wins, sums), X)
        gaps = np.abs(sums - sums[np.arange(len(sums)), winners][:, None])
        gaps[np.arange(len(sums)), winners] = np.inf
        clear = gaps > 2 * error
        return winners if clear.all() else np.where(clear.all(axis=1), winners, UNDECIDED)

    def _on_demand(self, X: Rows) -> Integers:
        """Play only the matches that are asked for."""
        k, count = self.scheme.k, X.shape[0]
        judge = _OnDemand(self.scorer, self.rank, self.scorer.prepare(X))
        if self.scheme.name != "max_win" and not self.scheme.draw_sizes:
            return self.play(judge, X)
        if k < 6 or _FEW_ROWS < count < _MANY_ROWS:
            return np.full(count, UNDECIDED)
        # Max-Win asks for every match, and a randomized scheme asks each learner again in every round.
        leaders = make_scheme("ddag", k).play(judge, count, np.zeros((count, 0), dtype=np.intp))[:, None]
        others = np.arange(k - 1) + (np.arange(k - 1) >= leaders)
        unbeaten = judge(np.broadcast_to(leaders, others.shape), others).all(axis=1)
        return np.where(unbeaten, leaders[:, 0], UNDECIDED)


class _Summed(Outcomes):
    """Outcomes whose `scores` are already summed for each class."""

    def __getitem__(self, rows: slice | Integers | Booleans) -> _Summed:
        return _Summed(self.first_wins[rows], self.strengths()[rows])

    def strengths(self) -> NDArray[np.float64]:
        return np.asarray(self.scores)


class _OnDemand:
    """A judge that gathers the rows in which the same pair meets, and asks that pair's learner about them."""

    def __init__(self, scorer: Scorer, rank: Integers, X: Rows) -> None:
        self.scorer, self.rank, self.X = scorer, rank, X

    def __call__(self, first: Integers, second: Integers) -> Booleans:
        columns = pair_columns(len(self.rank))[first, second].ravel()
        # Sixteen-bit keys are sorted in linear time.
        order = columns.astype(np.min_scalar_type(self.scorer.columns)).argsort(kind="stable")
        rows, counts = order // first.shape[1], np.bincount(columns)
        ends = counts.cumsum()
        scores = np.empty(len(columns))
        for column in np.flatnonzero(counts).tolist():
            span = slice(ends[column] - counts[column], ends[column])
            scores[order[span]] = self.scorer.signs(column, take(self.X, rows[span]))
        table = scores.reshape(first.shape)
        won: Booleans = (table > 0) == (first < second)
        if not table.all():
            won = np.where(table == 0, self.rank[first] < self.rank[second], won)
        return won
