"""Which held-out rows are training rows, or copies of each other."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boundkit.arrays import Booleans, Integers
from boundkit.empirical.copies import equal_to_any, firsts, originals, shares_rows
from boundkit.empirical.holdout import Fresh
from boundkit.learn.rows import Rows, as_rows, take


@dataclass(frozen=True, eq=False)
class Labelled:
    X: Rows
    labels: Integers

    @cached_property
    def draws(self) -> Integers:
        """The rows that are not copies of others."""
        return firsts(originals(self.X, self.labels))

    @property
    def has_copies(self) -> bool:
        return len(self.draws) < len(self.labels)

    def uncopied(self) -> tuple[Rows, Integers]:
        return take(as_rows(self.X), self.draws) if self.has_copies else self.X, self.labels[self.draws]


def reused_rows(held_out: Labelled, training: Labelled) -> Booleans:
    """The held-out rows that equal training rows; none if chance explains them."""
    whole = not (held_out.has_copies or training.has_copies)
    if shares_rows(*held_out.uncopied(), *training.uncopied(), drawn_alike=whole):
        return equal_to_any(held_out.X, held_out.labels, training.X, training.labels)
    return np.zeros(len(held_out.labels), dtype=bool)


def fresh_rows(held_out: Labelled) -> Fresh:
    rows = len(held_out.labels)
    return Fresh(
        held_out.draws, f"{rows - len(held_out.draws):,} of the {rows:,} held-out rows are copies of others."
    )
