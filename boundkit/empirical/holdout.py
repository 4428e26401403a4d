"""Giving limits for new rows only from held-out rows that can stand for new rows."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import TypeVar

import numpy as np

from boundkit.arrays import Integers
from boundkit.empirical.report import AuditReport

T = TypeVar("T")

# Audits these of the held-out rows, or all. The flag says whether they are independent, and so can be tested.
Measure = Callable[[Integers | slice, bool], AuditReport]


@dataclass(frozen=True)
class Fresh:
    """The held-out rows that are neither training rows nor copies of each other, and what the rest are."""

    rows: Integers
    cause: str = ""


def report_on(measure: Measure, truth: Integers, fresh: Fresh) -> AuditReport:
    """The errors and guarantees are of all the held-out rows; the limits answer to the fresh ones too."""
    if len(fresh.rows) == len(truth):
        return measure(slice(None), True)
    whole = measure(slice(None), False)
    if len(np.unique(truth[fresh.rows])) < len(whole.classes):
        return replace(_with_limits(whole, None), why_no_limits=fresh.cause)
    # The larger of the two is valid whether the repeats are copies or, after all, chance.
    note = (
        f"{fresh.cause} Each upper limit is the larger of that from all the held-out rows and that from the "
        f"{len(fresh.rows):,} distinct, unseen ones. No excess over a bound is tested."
    )
    return replace(_with_limits(whole, measure(fresh.rows, False)), notes=[*whole.notes, note])


def _with_limits(part: T, other: T | None) -> T:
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
