"""What every scheme can do, given its way of playing."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from boundkit.arrays import Booleans, Integers
from boundkit.errors import InputError
from boundkit.reductions.outcomes import Judge, Outcomes

Seed = int | np.random.Generator | None

MOST_DRAWS_TO_LIST = 10**6
_GAMES_AT_ONCE = 2**16


class Chances(NamedTuple):
    """Exact probabilities over a scheme's random draws, for each row and class.

    Attributes
    ----------
    counts
        Rows × classes: on how many of the ways to draw the event happens.
    total
        The number of ways to draw; 1 for a scheme that draws nothing.

    Examples
    --------
    >>> from boundkit.reductions import make_scheme
    >>> cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> make_scheme("randomized_ddag", 3).chances(cycle).at(0, 2)
    Fraction(1, 3)
    """

    counts: Integers
    total: int

    def at(self, row: int, column: int) -> Fraction:
        """The probability for one row and one class: `counts[row, column] / total`."""
        return Fraction(int(self.counts[row, column]), self.total)


class Scheme(ABC):
    """A rule that turns the outcomes of matches between k classes, numbered from 0, into one class.

    `make_scheme` builds the six that come with boundkit. For one of your own, subclass this and define
    `play`; if it is randomized, define `draw_sizes` too.

    Parameters
    ----------
    k
        The number of classes, at least 2.
    order
        The class numbers from the first place to the last. The default is 0, 1, ..., k - 1.

    Attributes
    ----------
    name : str
        What the scheme is called in arguments and in reports' keys, such as `"max_win"`.
    title : str
        What it is called in print, such as `"Max-Win"`.
    k : int
        The number of classes.
    order : ndarray
        The order, as an array.

    Examples
    --------
    >>> import numpy as np
    >>> from boundkit.reductions import Outcomes, Scheme
    >>> class Ladder(Scheme):
    ...     def play(self, judge, rows, draws):
    ...         leader = np.full((rows, 1), self.order[0])
    ...         for rival in self.order[1:]:
    ...             leader = np.where(judge(leader, np.full_like(leader, rival)), leader, rival)
    ...         return leader[:, 0]
    >>> Ladder(3).predict(Outcomes.from_scores([[2.1, 0.7, -0.3], [-1.5, 0.2, 0.9]])).tolist()
    [0, 1]
    """

    name: ClassVar[str]
    title: ClassVar[str]

    def __init__(self, k: int, order: Sequence[int] | Integers | None = None) -> None:
        if not isinstance(k, int | np.integer) or k < 2:
            raise InputError(f"a scheme needs at least 2 classes, but k is {k!r}")
        self.k = int(k)
        self.order: Integers = np.arange(k) if order is None else np.array(order)
        listed = self.order.ndim == 1 and self.order.dtype.kind in "iu"
        if not listed or sorted(self.order.tolist()) != list(range(k)):
            raise InputError(f"order must list each of the classes 0 to {k - 1} once, but is {order!r}")

    @abstractmethod
    def play(self, judge: Judge, rows: int, draws: Integers) -> Integers:
        """Choose a class for each row, asking `judge` only about the matches that are needed.

        Parameters
        ----------
        judge
            `judge(first, second)` takes two arrays of classes, rows × matches, and is true where `first`
            wins.
        rows
            The number of rows.
        draws
            Rows × `len(draw_sizes)` of random whole numbers. A scheme must use no other randomness.
        """

    @property
    def draw_sizes(self) -> tuple[int, ...]:
        """The scheme's randomness: draw d is uniform on `range(draw_sizes[d])`. Empty if it has none."""
        return ()

    def draw(self, rows: int, random_state: Seed = None) -> Integers:
        """Fresh draws for `play`: rows × len(draw_sizes)."""
        if not self.draw_sizes:
            return np.zeros((rows, 0), dtype=np.intp)
        return np.random.default_rng(random_state).integers(
            self.draw_sizes, size=(rows, len(self.draw_sizes))
        )

    def predict(self, outcomes: Outcomes | ArrayLike, random_state: Seed = None) -> Integers:
        """The class chosen for each row of `Outcomes`, or of a rows × k × k array of wins."""
        played = self._checked(outcomes)
        return self.play(played, len(played), self.draw(len(played), random_state))

    def opponents(
        self, outcomes: Outcomes | ArrayLike, true_class: int | Integers, random_state: Seed = None
    ) -> Booleans:
        """Whom the true class meets on one draw if it wins all its matches, as rows × k."""
        played = self._checked(outcomes)
        draws = self.draw(len(played), random_state)
        return self._met(played, np.broadcast_to(true_class, len(played)), draws)

    def chances(self, outcomes: Outcomes | ArrayLike) -> Chances:
        """For each row, the exact probability that each class is chosen.

        The two randomized schemes are averaged for up to 12 classes, and one of your own over up to a million
        ways to draw.
        """
        return self._average(self._checked(outcomes), None)

    def meeting_chances(self, outcomes: Outcomes | ArrayLike, true_class: int | Integers) -> Chances:
        """For each row, the exact probability that the true class, if it keeps winning, meets each class."""
        played = self._checked(outcomes)
        return self._average(played, np.broadcast_to(true_class, len(played)))

    def _average(self, outcomes: Outcomes, true_class: Integers | None) -> Chances:
        """Count the draws on which each class wins or, given a true class, on which it is met."""
        if (ways := math.prod(self.draw_sizes)) > MOST_DRAWS_TO_LIST:
            raise InputError(
                f"{type(self).__name__} has {ways:,} ways to draw on {self.k} classes, and is averaged "
                f"exactly over at most {MOST_DRAWS_TO_LIST:,}"
            )
        every_draw = np.indices(self.draw_sizes).reshape(len(self.draw_sizes), ways).T
        counts, games = np.zeros((len(outcomes), self.k), dtype=np.int64), len(outcomes) * ways
        for start in range(0, games, _GAMES_AT_ONCE):
            row, way = np.divmod(np.arange(start, min(start + _GAMES_AT_ONCE, games)), ways)
            if true_class is None:
                chosen = self.play(outcomes[row], len(row), every_draw[way])
                marked = chosen[:, None] == np.arange(self.k)
            else:
                marked = self._met(outcomes[row], true_class[row], every_draw[way])
            game, label = np.nonzero(marked)
            np.add.at(counts, (row[game], label), 1)
        return Chances(counts, ways)

    def _met(self, outcomes: Outcomes, true_class: Integers, draws: Integers) -> Booleans:
        met, rows = np.zeros((len(outcomes), self.k), dtype=np.int64), np.arange(len(outcomes))
        self.play(forcing(outcomes, rows, true_class, met, np.ones_like(rows)), len(rows), draws)
        return met > 0

    def _checked(self, outcomes: Outcomes | ArrayLike) -> Outcomes:
        played = Outcomes.of(outcomes)
        if played.k != self.k:
            raise InputError(f"the outcomes are for {played.k} classes, but this scheme is for {self.k}")
        return played

    def __getstate__(self) -> dict[str, object]:
        """Leave out what was only cached, so that playing does not change the pickle."""
        cached = {name for name in vars(self) if isinstance(getattr(type(self), name, None), cached_property)}
        return {name: value for name, value in vars(self).items() if name not in cached}

    def __repr__(self) -> str:
        return f"{type(self).__name__}(k={self.k}, order={self.order.tolist()})"


def reading(outcomes: Outcomes, row: Integers) -> Judge:
    """A judge for games of which game g is played on `outcomes[row[g]]`."""
    return lambda first, second: outcomes.beats(row[:, None], first, second)


def forcing(
    outcomes: Outcomes, row: Integers, true_class: Integers, met: Integers, weight: Integers
) -> Judge:
    """Like `reading`, but the true class always wins. Each game adds its weight to `met[row, opponent]`."""
    true = true_class[row][:, None]

    def judge(first: Integers, second: Integers) -> Booleans:
        game, match = np.nonzero((first == true) | (second == true))
        opponent = first[game, match] + second[game, match] - true[game, 0]
        np.add.at(met, (row[game], opponent), weight[game])
        return (outcomes.beats(row[:, None], first, second) | (first == true)) & (second != true)

    return judge
