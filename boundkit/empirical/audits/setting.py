"""What the parts of one audit share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import TypedDict, Unpack

import numpy as np

from boundkit import worstcase
from boundkit.arrays import Integers
from boundkit.empirical.audits.report import Label, SchemeAudit, WorstCase
from boundkit.empirical.limits.confidence import FLOAT_ERROR, Limits
from boundkit.reductions import Scheme
from boundkit.reductions.codes import Zeros
from boundkit.rounding import Rounding, to_float
from boundkit.worstcase.api import MOST_CLASSES, MOST_COLUMNS_FOR_A_CLASS

Rates = Sequence[Fraction | float]


class _Assuming(TypedDict, total=False):
    independent: bool
    zeros: Zeros


def rounded(values: Iterable[Fraction | float], rounding: Rounding = Rounding.UP) -> list[float]:
    """Exact values as floats, on the safe side. A float has been rounded already."""
    return [float(v) if isinstance(v, float) else to_float(Fraction(v), rounding) for v in values]


def raised(values: Rates) -> list[float]:
    """Bounds that were computed in floats."""
    return (np.asarray(values, dtype=float) * (1 + FLOAT_ERROR)).tolist()


@dataclass(frozen=True)
class Setting:
    classes: list[Label]
    limits: Limits
    rng: np.random.Generator
    exact_worst_cases: bool
    independent: bool  # whether the rows are draws that a test can count on

    @property
    def class_rows(self) -> Integers:
        return self.limits.class_rows

    def rates(self, counts: Integers) -> list[Fraction]:
        return list(map(Fraction, counts.tolist(), self.class_rows.clip(1).tolist(), strict=True))

    def overall(self, per_class: Rates, rounding: Rounding) -> float:
        """The mean over the rows. Exact values are rounded once, so that their order is kept."""
        rows = self.class_rows.tolist()
        total = sum(Fraction(value) * count for value, count in zip(per_class, rows, strict=True))
        return to_float(Fraction(total, sum(rows)), rounding)

    def scheme_audit(
        self, name: str, title: str, errors: Rates, counts: Integers, bounds: Rates
    ) -> SchemeAudit:
        """The figures that every scheme has. `counts` are binomial at the true errors, or larger."""
        return SchemeAudit(
            name=name,
            title=title,
            error=self.overall(errors, Rounding.NEAREST),
            error_upper=self.limits.overall(counts),
            class_errors=list(map(float, errors)),
            class_errors_upper=self.limits.per_class(counts).tolist(),
            bound=max(rounded(bounds)),
            overall_bound=self.overall(bounds, Rounding.UP),
            class_bounds=rounded(bounds),
        )

    def worst_case(
        self, scheme_or_code: Scheme | Integers, errors: list[list[Fraction]], **options: Unpack[_Assuming]
    ) -> WorstCase | None:
        """None past the sizes that `worst_case` takes."""
        columns = 0 if isinstance(scheme_or_code, Scheme) else np.count_nonzero(scheme_or_code, axis=1).max()
        if len(errors) > MOST_CLASSES or columns > MOST_COLUMNS_FOR_A_CLASS:
            return None
        work = None if self.exact_worst_cases else worstcase.QUICK
        found = worstcase.worst_case(scheme_or_code, errors, work=work, **options)
        upper = rounded(case.upper for case in found.cases)
        lower = upper if found.exact else rounded((case.lower for case in found.cases), Rounding.DOWN)
        return WorstCase(list(lower), upper, found.exact)
