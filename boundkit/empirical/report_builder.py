"""From what was measured to the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from boundkit.arguments import check_whole
from boundkit.arrays import Integers
from boundkit.empirical.code_audits import CodeAudit, CodeSample, code_guarantee
from boundkit.empirical.confidence import Limits, risk_of
from boundkit.empirical.report import AuditReport, Label, SchemeAudit
from boundkit.empirical.scheme_audits import OWN_SCHEME, PairwiseAudit, PairwiseSample, pairwise_guarantee
from boundkit.empirical.setting import Setting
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
    classes: list[Label],
    truth: Integers,
    options: Options,
    *,
    pairwise: PairwiseSample | None = None,
    codes: Sequence[CodeSample] = (),
    independent: bool = True,
    **details: Any,
) -> AuditReport:
    """Nothing is tested unless the rows are `independent`. `details` are further fields of the report."""
    k, class_rows = len(classes), np.bincount(truth, minlength=len(classes))
    own = pairwise is not None and pairwise.in_use == OWN_SCHEME
    limits = Limits(
        risk_of(options.confidence_level),
        class_rows,
        error_rates=(len(SCHEME_NAMES) + 1 + own if pairwise else 0) + sum(code.entries for code in codes),
        binary_rates=(k * (k - 1) if pairwise else 0)
        + sum(int(np.count_nonzero(one.coding.code)) for one in codes),
    )
    setting = Setting(
        classes, limits, np.random.default_rng(options.seed), options.exact_worst_cases, independent
    )
    schemes: dict[str, SchemeAudit] = {}
    if pairwise:
        played = PairwiseAudit(pairwise, setting)
        schemes |= played.schemes()
        details |= played.report_fields()
    for code in codes:
        schemes |= {scheme.name: scheme for scheme in CodeAudit(code, setting).schemes()}
    first = next(iter(schemes.values()))
    if not pairwise:
        details |= {"in_use": first.name, "model_error": first.error}
    elif pairwise.scheme:
        details |= {
            "in_use": pairwise.in_use,
            "model_error": float(np.mean(pairwise.predicted != truth)),
        }
    return AuditReport(
        classes=classes,
        rows=len(truth),
        class_rows=class_rows.tolist(),
        confidence_level=float(options.confidence_level),
        guarantee=None if own else pairwise_guarantee(first) if pairwise else code_guarantee(first),
        schemes=schemes,
        **details,
    )
