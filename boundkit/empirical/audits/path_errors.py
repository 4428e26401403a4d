"""Which pairs break independence.

Under independence, whether the true class meets an opponent says nothing of whether it would lose to it. So
the path error, the error among the rows where they meet, equals the plain error. A class can be above its
bound only if it meets some opponents just when it loses to them.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundkit.arrays import Floats, Integers
from boundkit.empirical.audits.report import Label, PathError
from boundkit.empirical.limits.confidence import fisher_p_values
from boundkit.empirical.tournaments import Tournaments, class_sums
from boundkit.reductions import Scheme

GAMES_PER_CLASS = 256  # the rows of a small class are played again on fresh draws
# Past this much work for one scheme, paths are followed on a sample of the rows.
MOST_WORK, LEAST_ROWS = 2**21, 20


class _Meetings(NamedTuple):
    """k × k, each summed over the rows of class i."""

    met: Floats  # i, had it won so far, meets j
    lost: Floats  # it loses to j
    both: Floats


def responsible_pairs(
    scheme: Scheme,
    sample: Tournaments,
    suspects: Sequence[int],
    labels: Sequence[Label],
    *,
    schemes: int,
    risk: float,
    rng: np.random.Generator,
) -> list[list[PathError]]:
    """For each suspect class, the opponents with a raised path error, those that add the most error first."""
    rows, weights = _rows_to_follow(scheme, sample, suspects, rng)
    followed = np.bincount(sample.truth[rows], minlength=sample.k)
    # The test must see each row once, and on one draw.
    counts, totals = _meetings(scheme, sample, rows, weights, rng)
    chance = fisher_p_values(counts.both, counts.lost, counts.met, followed[:, None])
    p_values = np.minimum(1.0, chance * schemes * sample.k * (sample.k - 1))
    repeats = 1 + GAMES_PER_CLASS // followed.clip(1) * bool(scheme.draw_sizes)
    again = np.repeat(rows, repeats[sample.truth[rows]] - 1)
    met, lost, both = np.add(totals, _meetings(scheme, sample, again, weights, rng)[1])

    def pairs_of(i: int) -> list[PathError]:
        games = sample.class_rows[i] * repeats[i]
        added = both[i] - met[i] * lost[i] / games
        return [
            PathError(
                opponent=labels[j],
                error=float(sample.errors[i][j]),
                path_error=float(both[i, j] / met[i, j]),
                meeting_rate=float(met[i, j] / games),
                p_value=float(p_values[i, j]),
                significant=bool(p_values[i, j] <= risk),
            )
            for j in np.argsort(-added, kind="stable")[: (added > 1e-9).sum()]
        ]

    return [pairs_of(i) for i in suspects]


def _rows_to_follow(
    scheme: Scheme, sample: Tournaments, suspects: Sequence[int], rng: np.random.Generator
) -> tuple[Integers, Floats]:
    """The suspects' rows or a sample of them, and for every row the number of rows that it stands for.

    Rows that lose a match are sampled apart from the rest, as they may be few. The test stays valid: under
    independence, choosing rows by their own matches says nothing of the other matches.
    """
    work_per_row = 2 * sample.k**2 if scheme.name == "reordering_adag" else sample.k
    most = max(LEAST_ROWS, MOST_WORK // (work_per_row * 2 * len(suspects)))
    chosen, weights = [], np.zeros(len(sample.truth))
    for label in suspects:
        own = np.flatnonzero(sample.truth == label)
        for group in (own[sample.contested[own]], own[~sample.contested[own]]):
            chosen.append(rng.permutation(group)[:most])
            weights[chosen[-1]] = max(1, len(group) / most)
    return np.concatenate(chosen), weights


def _meetings(
    scheme: Scheme, sample: Tournaments, rows: Integers, weights: Floats, rng: np.random.Generator
) -> tuple[_Meetings, _Meetings]:
    """Counted, and weighted."""
    counts, totals = np.zeros((2, 3, sample.k, sample.k))
    for part, outcomes in sample.outcomes(rows):
        truth, lost = sample.truth[part], sample.lost[part]
        met = scheme.opponents(outcomes, truth, rng)
        for place, marked in enumerate((met, lost, met & lost)):
            counts[place] += class_sums(marked, truth, sample.k)
            totals[place] += class_sums(marked * weights[part, None], truth, sample.k)
    return _Meetings(*counts), _Meetings(*totals)
