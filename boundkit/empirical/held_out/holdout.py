"""Giving limits for new rows only from held-out rows that can stand for new rows."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from boundkit.arrays import Booleans, Integers
from boundkit.empirical.audits.report import AuditReport
from boundkit.empirical.held_out.copies import (
    equal_to_any,
    firsts,
    originals,
    repeats_unexplained,
    shares_rows,
)
from boundkit.empirical.held_out.likeness import FALSE_ALARM, contents, stacked, tail
from boundkit.learn.rows import Rows, as_rows, take

# Audits these of the held-out rows, or all. The flag says whether they are independent, and so can be tested.
Measure = Callable[[Integers | slice, bool], AuditReport]


class Fresh(NamedTuple):
    """The held-out rows that are neither training rows nor copies of each other, and what the rest are."""

    rows: Integers
    cause: str = ""
    in_doubt: bool = False  # the rest may be chance repeats, and count as such unless that matters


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

    def some(self, rows: Integers | slice) -> tuple[Rows, Integers]:
        """A list stays a list, as a model that reads texts may need."""
        if isinstance(self.X, list):
            return [self.X[row] for row in np.arange(len(self.X))[rows]], self.labels[rows]
        return take(as_rows(self.X), rows), self.labels[rows]

    def uncopied(self) -> tuple[Rows, Integers]:
        return self.some(self.draws) if self.has_copies else (self.X, self.labels)


def reused_rows(held_out: Labelled, training: Labelled) -> Booleans:
    """The held-out rows that equal training rows; none if chance explains them."""
    whole = not (held_out.has_copies or training.has_copies)
    if shares_rows(*held_out.uncopied(), *training.uncopied(), drawn_alike=whole):
        return equal_to_any(held_out.X, held_out.labels, training.X, training.labels)
    return np.zeros(len(held_out.labels), dtype=bool)


def fresh_rows(held_out: Labelled, training: Labelled | None) -> Fresh:
    """Of held-out rows in which no test has found training rows."""
    rows = len(held_out.labels)
    if copies := rows - len(held_out.draws):
        return Fresh(held_out.draws, f"{copies:,} of the {rows:,} held-out rows are copies of others.")
    return unseen_rows(held_out, training) if training else Fresh(held_out.draws)


def unseen_rows(held_out: Labelled, training: Labelled) -> Fresh:
    """Of held-out rows in which no test has found copies either."""
    rows = len(held_out.labels)
    first, of_row = contents(table := stacked(held_out.X, training.X))
    seen = np.isin(of_row[:rows], of_row[rows:])
    if seen.mean() < 0.1 or not repeats_unexplained(table):
        return Fresh(np.arange(rows))
    cause = (
        f"{seen.sum():,} of the {rows:,} held-out rows repeat training rows, and the others err far more. "
        "The data do not tell whether the repeats are copies or chance."
    )
    return Fresh(np.unique(first[of_row[:rows][~seen]]), cause, in_doubt=True)


def _breaks_a_limit(part: AuditReport, whole: AuditReport) -> bool:
    rates = [(scheme.error, whole.schemes[name].error_upper) for name, scheme in part.schemes.items()]
    return any(
        tail(round(error * part.rows), part.rows, limit or 1) < FALSE_ALARM
        for error, limit in [(part.model_error, whole.model_error_upper), *rates]
    )


def report_on(measure: Measure, truth: Integers, fresh: Fresh) -> AuditReport:
    """The errors and guarantees are of all the held-out rows; the limits answer to the fresh ones too."""
    if len(fresh.rows) == len(truth) or fresh.in_doubt:
        whole = measure(slice(None), True)
        with_every_class = np.union1d(fresh.rows, np.unique(truth, return_index=True)[1])
        if not (fresh.in_doubt and _breaks_a_limit(measure(with_every_class, False), whole)):
            return whole
    whole = measure(slice(None), False)
    if len(np.unique(truth[fresh.rows])) < len(np.unique(truth)):
        return replace(_with_limits(whole, None), why_no_limits=fresh.cause)
    # The larger of the two is valid whether the repeats are copies or, after all, chance.
    note = (
        f"{fresh.cause} Each upper limit is the larger of that from all the held-out rows and that from the "
        f"{len(fresh.rows):,} distinct, unseen ones. No excess over a bound is tested."
    )
    return replace(_with_limits(whole, measure(fresh.rows, False)), notes=[*whole.notes, note])


def _with_limits[T](part: T, other: T | None) -> T:
    """A part of a report with each `..._upper` raised to that of `other`, or removed if there is none."""
    if isinstance(part, dict):
        twins = other if isinstance(other, dict) else {}
        return type(part)({name: _with_limits(entry, twins.get(name)) for name, entry in part.items()})
    if not is_dataclass(part) or isinstance(part, type):
        return part
    changes = {}
    for name in (field.name for field in fields(part)):
        own, twin = getattr(part, name), getattr(other, name, None)
        if name.endswith("_upper"):
            changes[name] = None if own is None or twin is None else np.maximum(own, twin).tolist()
        else:
            changes[name] = _with_limits(own, twin)
    return replace(part, **changes)
