"""The exact limit on any classifier's error, from its predictions on held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

lazy import pandas as pd

from boundkit.arrays import Rows
from boundkit.bounds.sources import TEST_SET_BOUND
from boundkit.empirical import sections
from boundkit.empirical.confidence import class_limits, risk_of, upper_limit
from boundkit.empirical.error_limits import ErrorLimit, Grounds
from boundkit.empirical.numerals import counted
from boundkit.empirical.predictions import Predictions, read_predictions
from boundkit.learn.labels import Label
from boundkit.notebooks import ShownAsHtml


@dataclass(frozen=True, kw_only=True, repr=False)
class RiskBound(ErrorLimit, ShownAsHtml):
    """Two statements, each at `confidence_level`: `upper`, and all of `class_errors_upper` at once.

    Lists follow `classes`. A class with no row has the error None and the limit 1.
    """

    error: float
    mistakes: int
    rows: int
    classes: list[Label]
    class_rows: list[int]
    class_mistakes: list[int]
    class_errors: list[float | None]
    class_errors_upper: list[float]
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, found: Predictions, confidence_level: float) -> RiskBound:
        risk, rows, mistakes = risk_of(confidence_level), len(found.truth), int(found.class_mistakes.sum())
        class_rows, class_mistakes = found.class_rows.tolist(), found.class_mistakes.tolist()
        return cls(
            upper=float(upper_limit(mistakes, rows, risk)),
            confidence_level=float(confidence_level),
            error=mistakes / rows,
            mistakes=mistakes,
            rows=rows,
            classes=found.classes,
            class_rows=class_rows,
            class_mistakes=class_mistakes,
            class_errors=sections.shares(class_mistakes, class_rows),
            class_errors_upper=class_limits(found.class_mistakes, found.class_rows, risk).tolist(),
            notes=found.notes,
        )

    @property
    def grounds(self) -> Grounds:
        counts = f"{counted(self.mistakes, 'mistake')} on {counted(self.rows, 'held-out row')}"
        evidence = f"the exact binomial, or Clopper-Pearson, limit for {counts}"
        return Grounds(evidence, sections.ASSUMPTIONS, TEST_SET_BOUND)

    @property
    def measured(self) -> sections.Measured:
        return sections.Measured(
            self.classes,
            self.class_rows,
            self.class_mistakes,
            self.confidence_level,
            self.upper,
            self.class_errors_upper,
        )

    def outline(self, all_classes: bool = False) -> sections.Outline:
        k = len(self.classes)
        return sections.Outline(
            f"{k:,} class{'es' * (k > 1)}, {counted(self.rows, 'held-out row')}",
            sections.statements(self.measured, "The model"),
            [sections.class_limits(self.measured, all_classes)],
            self.notes,
        )

    def to_text(self, *, all_classes: bool = False) -> str:
        """As the terminal shows it. A long table keeps its worst rows unless `all_classes`."""
        return sections.as_text(*self.outline(all_classes))

    def to_frame(self) -> pd.DataFrame:
        """A row for each class."""
        return self.measured.to_frame()

    def __str__(self) -> str:
        return self.to_text()


def risk_bound(
    y_true: Rows,
    y_pred: Rows,
    confidence_level: float = 0.95,
    *,
    classes: Iterable[Label] | None = None,
    threshold: float | None = None,
) -> RiskBound:
    """The exact upper limit on a classifier's error on new rows, and limits for all classes at once.

    The rows must be independent draws that played no part in training or choosing the model. Labels cannot
    show whether they are; `audit` sees the rows, and checks what it can.

    >>> risk = risk_bound([0] * 1797, [1] * 52 + [0] * 1745)
    >>> round(risk.error, 4), round(risk.upper, 4)
    (0.0289, 0.0363)

    Args:
        y_true: A label for each row, or one-hot rows. Lists, arrays, tensors, series and frames all do.
        y_pred: A label for each row; or rows × classes of scores, of which the first largest wins; or, for
            two classes, one score a row, which stands for the second class where it passes `threshold`.
        confidence_level: Of the overall limit, and separately of the classes' limits together.
        classes: The class of each column of scores. Without it the columns are the classes that they are
            named after, or else 0, 1, 2 and so on.
        threshold: 0.5 for probabilities. For scores of both signs it is 0 by default.
    """
    risk_of(confidence_level)
    return RiskBound.of(read_predictions(y_true, y_pred, classes, threshold), confidence_level)
