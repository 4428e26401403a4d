"""Any classifier beside Theorem 1: read as matches between classes, its choice wins all of its own."""

from dataclasses import dataclass, replace

import numpy as np

from boundkit.arrays import Array, Integers
from boundkit.empirical.audits.report import AuditReport, SchemeAudit
from boundkit.empirical.audits.setting import Setting, raised, rounded
from boundkit.empirical.predictions import Predictions
from boundkit.empirical.tournaments import blocks, class_sums
from boundkit.rounding import Rounding

MOST_CLASSES_FOR_A_TABLE = 2000  # past it the k × k errors are not kept


@dataclass(frozen=True)
class ScoreSample:
    """What a classifier chose on the held-out rows, and which matches the true class lost."""

    found: Predictions
    why_no_theory: str | None = None  # if there are no scores

    @property
    def predicted(self) -> Integers:
        return self.found.chosen

    @property
    def has_table(self) -> bool:
        return self.found.scores is not None and len(self.found.classes) <= MOST_CLASSES_FOR_A_TABLE

    def lost(self, scores: Array) -> Integers:
        """For each class, the matches that its rows lost: to each opponent if `has_table`, or else in all.

        The chosen class beats every other. Other matches go to the larger score, or to the first of equals.
        A class that the model does not know has no score, and loses to all that it does.
        """
        found, k, known = self.found, len(self.found.classes), scores.shape[1]
        totals = np.zeros((k, k if self.has_table else 1), dtype=np.int64)
        mistaken = np.flatnonzero(found.truth != found.chosen)
        for block in blocks(len(mistaken), k):
            rows = mistaken[block]
            part, truth = scores[rows], found.truth[rows, None]
            own, earlier = np.take_along_axis(part, truth.clip(max=known - 1), axis=1), np.arange(k) < truth
            lost = earlier & (truth >= known)
            lost[:, :known] |= (part > own) | ((part == own) & earlier[:, :known])
            lost[np.arange(len(rows)), found.chosen[rows]] = True
            totals += class_sums(lost if self.has_table else lost.sum(axis=1, keepdims=True), truth[:, 0], k)
        return totals


class ScoreAudit:
    def __init__(self, sample: ScoreSample, setting: Setting) -> None:
        self.sample, self.setting, self.mistakes = sample, setting, sample.found.class_mistakes
        self.errors, scores = setting.rates(self.mistakes), sample.found.scores
        self.lost = None if scores is None else sample.lost(scores)
        self.lost_upper = None
        if self.lost is not None and sample.has_table:
            self.lost_upper = setting.limits.binary(self.lost) * (1 - np.eye(len(self.lost)))

    def schemes(self) -> dict[str, SchemeAudit]:
        """One entry: with a class that wins all its matches, the six schemes all choose as Max-Win does."""
        setting, errors, mistakes = self.setting, self.errors, self.mistakes
        if self.lost is None:
            audit = setting.scheme_audit("model", "The model", errors, mistakes, [1] * len(errors))
            return {audit.name: replace(audit, note=self.sample.why_no_theory)}
        # Theorem 1 is the sum of a row of errors. Counts add up far faster than k × k fractions.
        bounds = setting.rates(self.lost.sum(axis=1))
        audit = setting.scheme_audit("max_win", "The model", errors, mistakes, bounds)
        upper = None if self.lost_upper is None else raised(self.lost_upper.sum(axis=1).tolist())
        return {audit.name: replace(audit, theorem="Theorem 1", class_bounds_upper=upper)}

    def completed(self, report: AuditReport) -> AuditReport:
        """The report with its pairwise fields. The floor and the ceiling are both the error."""
        if self.lost is None or self.lost_upper is None:
            return report
        setting, scheme = self.setting, report.schemes["max_win"]
        return replace(
            report,
            pairwise_errors=(self.lost / setting.class_rows.clip(1)[:, None]).tolist(),
            pairwise_errors_upper=self.lost_upper.tolist(),
            floor=setting.overall(self.errors, Rounding.DOWN),
            ceiling=setting.overall(self.errors, Rounding.UP),
            ceiling_upper=scheme.error_upper,
            class_floors=rounded(self.errors, Rounding.DOWN),
            class_ceilings=rounded(self.errors),
            class_ceilings_upper=scheme.class_errors_upper,
        )
