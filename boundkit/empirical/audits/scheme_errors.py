"""How often a scheme errs on held-out tournaments, averaged over its draws if it has any."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.empirical.tournaments import Tournaments, blocks, class_sums, top_cycles
from boundkit.reductions import Outcomes, Scheme, make_scheme, pairs
from boundkit.reductions.schemes import MOST_CLASSES_TO_AVERAGE
from boundkit.reductions.schemes.base import reading

EXACT_WORK = 10**7  # rows × size² × 2^size, for each size of tournament
FIRST_DRAWS, FIRST_MATCHES = 1024, 2**20  # draws a row, unless that takes more matches than this
FURTHER_MATCHES = (2**19, 2**21, 2**22)  # for the classes that are still too near their bounds to tell
SAMPLING_RISK = 1e-6  # that the draws put a class on the wrong side of its bound


@dataclass(frozen=True, eq=False)
class Mistakes:
    """A scheme's errors on the sample."""

    per_row: Floats  # unbiased, and given the tournaments independent from row to row
    class_errors: list[Fraction]
    undecided: list[int]  # classes whose error is within sampling error of the bound, and reported as no more
    sampled: bool


def exact_mistakes(sample: Tournaments, wrong: Booleans) -> Mistakes:
    counts, rows = sample.count(wrong).tolist(), np.maximum(sample.class_rows, 1).tolist()
    return Mistakes(wrong.astype(float), list(map(Fraction, counts, rows, strict=True)), [], False)


def play(scheme: Scheme, sample: Tournaments, bounds: list[Fraction], rng: np.random.Generator) -> Mistakes:
    """Run the scheme. If its draws must be sampled, `bounds` says where the estimate has to be sharp."""
    if scheme.name == "max_win":
        return exact_mistakes(sample, sample.max_win != sample.truth)
    if scheme.draw_sizes:
        return _Average(scheme, sample, rng).against(bounds)
    wrong = ~sample.in_cycle
    for rows, outcomes in sample.outcomes(sample.open_rows):
        wrong[rows] = scheme.predict(outcomes) != sample.truth[rows]
    return exact_mistakes(sample, wrong)


class _Average:
    """A randomized scheme errs on `wrong[row]` of `draws[row]` draws: all there are, or a sample of them."""

    def __init__(self, scheme: Scheme, sample: Tournaments, rng: np.random.Generator) -> None:
        self.scheme, self.sample, self.rng = scheme, sample, rng
        self.wrong, self.draws = (~sample.in_cycle).astype(np.int64), np.ones(len(sample.truth), np.int64)
        self.sampled = np.zeros(len(sample.truth), dtype=bool)
        self.sampled[sample.open_rows], self.draws[sample.open_rows] = True, 0
        # In Randomized-DDAG the other classes only delay the matches within the top cycle. And the members of
        # a cycle of three are alike to any scheme that treats all classes alike.
        reduces = (sample.cycle_size == 3) | (scheme.name == "randomized_ddag")
        self.size = np.where(reduces, sample.cycle_size, sample.k)

    def against(self, bounds: list[Fraction]) -> Mistakes:
        self._enumerate(self.sampled, EXACT_WORK)
        self._draw(self.sampled, FIRST_MATCHES, FIRST_DRAWS)
        per_row = self.wrong / self.draws  # taken now: drawing on where the result is close would bias it
        near = self._near(bounds)
        for matches in FURTHER_MATCHES:
            if near.any():
                self._enumerate(self.sampled & near[self.sample.truth], 4 * EXACT_WORK)
                self._draw(self.sampled & near[self.sample.truth], matches, matches)
                near = self._near(bounds)
        errors = self._class_errors()
        undecided = np.flatnonzero(near).tolist()
        for label in undecided:
            errors[label] = min(errors[label], bounds[label])
        return Mistakes(per_row, errors, undecided, bool(self.sampled.any()))

    def _enumerate(self, marked: Booleans, work: int) -> None:
        """Average exactly on the marked rows whose tournaments are small enough."""
        for size in np.unique(self.size[marked & (self.size <= MOST_CLASSES_TO_AVERAGE)]).tolist():
            group = np.flatnonzero(marked & (self.size == size))
            if len(group) * size**2 * 2**size > work and size > 5:
                continue
            small = make_scheme(self.scheme.name, size)
            for rows, outcomes in self.sample.outcomes(group):
                part, true = _within_cycle(outcomes, self.sample.truth[rows], size)
                distinct, place = np.unique(part.first_wins, axis=0, return_inverse=True)
                counts, total = small.chances(Outcomes(distinct))
                self.wrong[rows], self.draws[rows] = total - counts[place.ravel(), true], total
            self.sampled[group] = False

    def _draw(self, marked: Booleans, matches: int, most: int) -> None:
        """Play the marked rows on fresh draws, about `matches` matches in all."""
        k = self.sample.k
        repeats = min(most, math.ceil(matches / k / max(1, int(marked.sum()))))
        for rows, outcomes in self.sample.outcomes(np.flatnonzero(marked)):
            games = np.repeat(np.arange(len(rows)), repeats)
            for block in blocks(len(games), 8 * k):
                game = games[block]
                draws = self.scheme.draw(len(game), self.rng)
                chosen = self.scheme.play(reading(outcomes, game), len(game), draws)
                wrong = chosen != self.sample.truth[rows[game]]
                self.wrong[rows] += np.bincount(game[wrong], minlength=len(rows))
            self.draws[rows] += repeats

    def _near(self, bounds: list[Fraction]) -> Booleans:
        """The classes that, by Hoeffding's inequality, may still be on either side of their bounds."""
        sample, errs = self.sample, self.wrong / self.draws
        columns = np.column_stack([errs, errs * ~self.sampled, self.sampled / self.draws])
        estimate, known, spread = class_sums(columns, sample.truth, sample.k).T
        radius = np.sqrt(spread * math.log(2 / SAMPLING_RISK) / 2)
        allowed = np.array(bounds, dtype=float) * sample.class_rows
        possible = (known <= allowed) & (allowed < known + sample.count(self.sampled))
        return possible & (np.abs(estimate - allowed) <= radius)

    def _class_errors(self) -> list[Fraction]:
        errors = [Fraction(0)] * self.sample.k
        erring = self.wrong > 0
        kinds, counts = np.unique(
            np.column_stack([self.sample.truth, self.wrong, self.draws])[erring], axis=0, return_counts=True
        )
        for (label, wrong, draws), count in zip(kinds.tolist(), counts.tolist(), strict=True):
            errors[label] += Fraction(wrong * count, draws * int(self.sample.class_rows[label]))
        return errors


def _within_cycle(outcomes: Outcomes, truth: Integers, size: int) -> tuple[Outcomes, Integers]:
    """The tournament among the `size` classes of each row's top cycle, and the true class's place in it."""
    if size == outcomes.k:
        return outcomes, truth
    members = np.nonzero(top_cycles(outcomes))[1].reshape(-1, size)
    first, second = pairs(size)
    within = Outcomes(outcomes(members[:, first], members[:, second]))
    return within, (members == truth[:, None]).argmax(axis=1)
