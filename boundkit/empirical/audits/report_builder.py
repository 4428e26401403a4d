"""From what was measured to the report."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from boundkit.arguments import check_whole
from boundkit.arrays import Integers
from boundkit.empirical.audits.code_audits import CodeAudit, CodeSample
from boundkit.empirical.audits.report import AuditReport, Confusion, Guarantee, Label
from boundkit.empirical.audits.scheme_audits import OWN_SCHEME, PairwiseAudit, PairwiseSample
from boundkit.empirical.audits.score_audits import ScoreAudit, ScoreSample
from boundkit.empirical.audits.setting import Setting
from boundkit.empirical.limits.confidence import Limits, risk_of
from boundkit.empirical.limits.risk import RiskBound
from boundkit.empirical.predictions import Predictions
from boundkit.reductions import SCHEME_NAMES


@dataclass(frozen=True)
class Options:
    """Checked when made, which is before any training."""

    confidence_level: float = 0.95
    seed: int = 0
    exact_worst_cases: bool = False

    def __post_init__(self) -> None:
        risk_of(self.confidence_level)
        check_whole("seed", self.seed, 0, 2**32 - 1)


def build_report(
    subject: str,
    classes: list[Label],
    truth: Integers,
    options: Options,
    samples: Sequence[PairwiseSample | CodeSample | ScoreSample],
    independent: bool = True,
) -> AuditReport:
    """Of scores alone, or of at most one pairwise sample and any codes. The first is the model.

    Nothing is tested unless the rows are `independent`.
    """
    lead = samples[0]
    scored = isinstance(lead, ScoreSample)
    pairwise = next((sample for sample in samples if isinstance(sample, PairwiseSample)), None)
    codes = [sample for sample in samples if isinstance(sample, CodeSample)]
    k, class_rows = len(classes), np.bincount(truth, minlength=len(classes))
    own = pairwise is not None and pairwise.in_use == OWN_SCHEME
    limits = Limits(
        risk_of(options.confidence_level),
        class_rows,
        error_rates=(len(SCHEME_NAMES) + 1 + own if pairwise else scored)
        + sum(code.entries for code in codes),
        binary_rates=(k * (k - 1) if pairwise or scored else 0)
        + sum(int(np.count_nonzero(one.coding.code)) for one in codes),
    )
    setting = Setting(
        classes, limits, np.random.default_rng(options.seed), options.exact_worst_cases, independent
    )
    played: PairwiseAudit | ScoreAudit | None = PairwiseAudit(pairwise, setting) if pairwise else None
    if isinstance(lead, ScoreSample):
        played = ScoreAudit(lead, setting)
    schemes = played.schemes() if played else {}
    schemes |= {scheme.name: scheme for code in codes for scheme in CodeAudit(code, setting).schemes()}
    first, guarantee = next(iter(schemes.values())), None
    if first.theorem and not own:
        # Theorem 1's proof holds for any rule that chooses a class that has won all its matches.
        covers = list(SCHEME_NAMES) if pairwise else [first.name]
        guarantee = Guarantee(first.theorem, covers, first.bound, first.overall_bound, first.class_bounds)
    chosen = pairwise.tournaments.max_win if pairwise and pairwise.predicted is None else lead.predicted
    risk = RiskBound.of(Predictions(classes, truth, np.asarray(chosen)), options.confidence_level)
    report = AuditReport(
        subject=subject,
        classes=classes,
        rows=len(truth),
        class_rows=class_rows.tolist(),
        confidence_level=float(options.confidence_level),
        in_use=first.name,
        model_error=risk.error,
        model_error_upper=risk.upper,
        model_class_mistakes=risk.class_mistakes,
        model_class_errors_upper=risk.class_errors_upper,
        confusions=_confusions(classes, truth, np.asarray(chosen)),
        guarantee=guarantee,
        schemes=schemes,
        notes=lead.found.notes if isinstance(lead, ScoreSample) else [],
    )
    return played.completed(report) if played else report


def _confusions(classes: list[Label], truth: Integers, chosen: Integers) -> list[Confusion]:
    k = len(classes)
    pairs, counts = np.unique((truth * k + chosen)[truth != chosen], return_counts=True)
    ranked = sorted(zip(pairs.tolist(), counts.tolist(), strict=True), key=lambda entry: -entry[1])
    return [Confusion(classes[pair // k], classes[pair % k], count) for pair, count in ranked]
