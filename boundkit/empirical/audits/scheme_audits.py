"""The pairwise schemes beside their theorems."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from boundkit import bounds
from boundkit.arrays import Floats, Integers, Matrix
from boundkit.bounds.schemes import SchemeBound
from boundkit.empirical.audits.path_errors import responsible_pairs
from boundkit.empirical.audits.report import AuditReport, SchemeAudit, Violation
from boundkit.empirical.audits.scheme_errors import Mistakes, exact_mistakes, play
from boundkit.empirical.audits.setting import Setting, raised, rounded
from boundkit.empirical.limits.confidence import excess_p_values, log_wealths
from boundkit.empirical.tournaments import Tournaments
from boundkit.progress import track
from boundkit.reductions import SCHEME_NAMES, Scheme, make_scheme
from boundkit.reductions.schemes import is_shipped
from boundkit.rounding import Rounding

TESTED_SCHEMES = len(SCHEME_NAMES) - 1  # Max-Win cannot be above its bound
OWN_SCHEME = "own"
_PAIRED_ON_SAMPLE = (
    "it pairs the classes by the held-out errors themselves, so its error is optimistic, its upper limits "
    "are the ceiling's, and an excess is not tested. Training rows (train=) or errors "
    "(pairing_errors=) avoid that."
)


@dataclass(frozen=True)
class PairwiseSample:
    """Held-out tournaments, and what is known of the model that played them."""

    tournaments: Tournaments
    order: Integers | None = None
    pairing_errors: Matrix | None = None  # for Reordering-ADAG, measured on other rows
    scheme: Scheme | None = None  # the model's own
    predicted: Integers | None = None  # by the model

    @property
    def in_use(self) -> str | None:
        """The model's entry in the report. A subclass of one of the six may play in any way."""
        if self.scheme is None:
            return None
        return self.scheme.name if is_shipped(self.scheme) else OWN_SCHEME


def _theorem(scheme: Scheme) -> SchemeBound:
    return bounds.for_scheme(scheme.name, scheme.k, scheme.order)


class PairwiseAudit:
    def __init__(self, sample: PairwiseSample, setting: Setting) -> None:
        self.sample, self.tournaments, self.setting = sample, sample.tournaments, setting
        self.errors_upper = setting.limits.binary(self.tournaments.wrong) * (1 - np.eye(self.tournaments.k))
        self.ceilings = self.tournaments.count(self.tournaments.contested)
        self._class_bounds: dict[str, list[Fraction]] = {}

    def completed(self, report: AuditReport) -> AuditReport:
        """The report with its pairwise fields."""
        setting, played, sample = self.setting, self.tournaments, self.sample
        floors, ceilings = setting.rates(played.count(played.hopeless)), setting.rates(self.ceilings)
        return replace(
            report,
            in_use=sample.in_use,
            pairwise_errors=(played.wrong / played.class_rows[:, None]).tolist(),
            pairwise_errors_upper=self.errors_upper.tolist(),
            floor=setting.overall(floors, Rounding.DOWN),
            ceiling=setting.overall(ceilings, Rounding.UP),
            ceiling_upper=setting.limits.overall(self.ceilings),
            class_floors=rounded(floors, Rounding.DOWN),
            class_ceilings=rounded(ceilings),
            class_ceilings_upper=setting.limits.per_class(self.ceilings).tolist(),
        )

    def schemes(self) -> dict[str, SchemeAudit]:
        names = track(SCHEME_NAMES, "Playing the schemes", len(SCHEME_NAMES))
        shipped = {name: self._audit(self._scheme(name)) for name in names}
        return shipped | {OWN_SCHEME: self._own()} if self.sample.in_use == OWN_SCHEME else shipped

    def _own(self) -> SchemeAudit:
        counts = self.tournaments.count(self.tournaments.truth != self.sample.predicted)
        title, trivial = f"{type(self.sample.scheme).__name__} (own)", [1] * self.tournaments.k
        audit = self.setting.scheme_audit(OWN_SCHEME, title, self.setting.rates(counts), counts, trivial)
        return replace(
            audit, note="no theorem covers a scheme of your own; the six are shown on the same pairs."
        )

    def _scheme(self, name: str) -> Scheme:
        if self.sample.scheme is not None and self.sample.in_use == name:
            return self.sample.scheme
        given = self.sample.pairing_errors
        errors = self.tournaments.errors if given is None else given
        return make_scheme(name, self.tournaments.k, self.sample.order, errors)

    def _audit(self, scheme: Scheme) -> SchemeAudit:
        theorem, labels = _theorem(scheme), self.setting.classes
        if theorem.theorem not in self._class_bounds:
            self._class_bounds[theorem.theorem] = theorem.per_class(self.tournaments.errors)
        class_bounds = self._class_bounds[theorem.theorem]
        if scheme is self.sample.scheme and not scheme.draw_sizes:
            mistakes = exact_mistakes(self.tournaments, self.tournaments.truth != self.sample.predicted)
        else:
            mistakes = play(scheme, self.tournaments, class_bounds, self.setting.rng)
        reorders = scheme.name == "reordering_adag" and scheme is not self.sample.scheme
        fitted_here = reorders and self.sample.pairing_errors is None
        counts = self.ceilings if fitted_here else self._binomial_counts(mistakes)
        audit = replace(
            self.setting.scheme_audit(scheme.name, scheme.title, mistakes.class_errors, counts, class_bounds),
            theorem=theorem.theorem,
            assumptions=list(theorem.assumptions),
            class_bounds_upper=raised(theorem.per_class(self.errors_upper)),
            worst_case=self.setting.worst_case(
                scheme, self.tournaments.errors, independent=bool(theorem.assumptions)
            ),
            undecided=[labels[place] for place in mistakes.undecided],
            averaging=("sampled" if mistakes.sampled else "exact") if scheme.draw_sizes else None,
            note=_PAIRED_ON_SAMPLE if fitted_here else None,
        )
        above = [i for i, error in enumerate(mistakes.class_errors) if error > class_bounds[i]]
        testable = self.setting.independent and not fitted_here
        return self._with_evidence(audit, scheme, mistakes, above, testable) if above else audit

    def _binomial_counts(self, mistakes: Mistakes) -> Integers:
        """The errors on one draw a row, which unlike an average are binomial; raised to the average."""
        rows = self.tournaments.class_rows.tolist()
        drawn = self.tournaments.count(self.setting.rng.random(len(mistakes.per_row)) < mistakes.per_row)
        mean = [math.ceil(error * size) for error, size in zip(mistakes.class_errors, rows, strict=True)]
        return np.maximum(drawn, mean)

    def _with_evidence(
        self, audit: SchemeAudit, scheme: Scheme, mistakes: Mistakes, above: list[int], testable: bool
    ) -> SchemeAudit:
        labels, risk, rng = self.setting.classes, self.setting.limits.risk, self.setting.rng
        p_values, pooled = self._test(scheme, mistakes.per_row) if testable else ([None] * len(labels), None)
        pairs = responsible_pairs(
            scheme, self.tournaments, above, labels, schemes=TESTED_SCHEMES, risk=risk, rng=rng
        )
        if not testable:
            pairs = [[replace(pair, p_value=None, significant=False) for pair in some] for some in pairs]
        evidence = [
            Violation(
                labels[i], audit.class_errors[i], audit.class_bounds[i], p, p is not None and p <= risk, some
            )
            for i, p, some in zip(above, (p_values[i] for i in above), pairs, strict=True)
        ]
        return replace(
            audit,
            violations=[labels[i] for i in above],
            evidence=evidence,
            p_value=pooled,
            significant=pooled is not None and pooled <= risk,
        )

    def _test(self, scheme: Scheme, errs: Floats) -> tuple[Sequence[float | None], float]:
        rows, per_class = self.tournaments.contested, _theorem(scheme).per_class
        lost, truth = self.tournaments.lost[rows], self.tournaments.truth[rows]
        wealths = log_wealths(
            errs[rows], lost, truth, lambda errors: np.asarray(per_class(errors), dtype=float)
        )
        each, pooled = excess_p_values(wealths, TESTED_SCHEMES)
        return each.tolist(), pooled
