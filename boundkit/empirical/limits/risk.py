"""The exact limit on any classifier's error, from its predictions on held-out rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field

lazy import pandas as pd

from boundkit.arrays import Rows
from boundkit.bounds.sources import TEST_SET_BOUND
from boundkit.empirical import outlines
from boundkit.empirical.audits import sections
from boundkit.empirical.limits.confidence import class_limits, risk_of, upper_limit
from boundkit.empirical.limits.error_limits import ErrorLimit, Grounds
from boundkit.empirical.numerals import counted
from boundkit.empirical.predictions import Predictions, read_predictions
from boundkit.learn.labels import Label
from boundkit.notebooks import ShownAsHtml


@dataclass(frozen=True, kw_only=True, repr=False)
class RiskBound(ErrorLimit, ShownAsHtml):
    """The exact upper limits on a classifier's error, as `risk_bound` returns them.

    They make two statements, each at `confidence_level`: `upper`, and all of `class_errors_upper` at once. At
    95% each, both hold with at least 90%. Lists follow `classes`. Print it to read it, or pass it to
    `boundkit.latex` or `boundkit.write_page`.

    Attributes
    ----------
    upper : float
        The one-sided Clopper-Pearson limit on the error on new rows, rounded up.
    confidence_level : float
        The confidence of each statement.
    error
        The error on the held-out rows.
    mistakes
        The number of rows that were misclassified.
    rows
        The number of held-out rows.
    classes
        The labels: the model's own, and then any that only the rows have.
    class_rows
        How many rows each class has.
    class_mistakes
        How many of them were misclassified.
    class_errors
        Each class's held-out error; `None` for a class with no row.
    class_errors_upper
        Each class's limit. The classes that have rows share the risk evenly, and any other gets 1.
    notes
        How the input was read, and what is odd in it, such as tied scores.

    Examples
    --------
    >>> import boundkit as bk
    >>> risk = bk.risk_bound(["cat", "dog", "dog"], ["cat", "cat", "dog"])
    >>> risk.classes, risk.class_errors
    (['cat', 'dog'], [0.0, 0.5])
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
        """Work out the limits from predictions that have been read. `risk_bound` is the usual way in."""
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
        """The evidence, the assumptions and the source of the limit, in words."""
        counts = f"{counted(self.mistakes, 'mistake')} on {counted(self.rows, 'held-out row')}"
        evidence = f"the exact binomial, or Clopper-Pearson, limit for {counts}"
        return Grounds(evidence, sections.ASSUMPTIONS, TEST_SET_BOUND)

    @property
    def measured(self) -> sections.Measured:
        """The mistakes and limits, in the form that `AuditReport` also gives to tables and figures."""
        return sections.Measured(
            self.classes,
            self.class_rows,
            self.class_mistakes,
            self.confidence_level,
            self.upper,
            self.class_errors_upper,
        )

    def outline(self, all_classes: bool = False) -> outlines.Outline:
        """The heading, summary, table and notes from which text, pages and LaTeX are made."""
        k = len(self.classes)
        return outlines.Outline(
            f"{k:,} class{'es' * (k > 1)}, {counted(self.rows, 'held-out row')}",
            sections.statements(self.measured, "The model"),
            [sections.class_limits(self.measured, all_classes)],
            self.notes,
        )

    def to_text(self, *, all_classes: bool = False) -> str:
        """The report as the terminal shows it. A long table keeps its worst rows unless `all_classes`."""
        return outlines.as_text(*self.outline(all_classes))

    def to_frame(self) -> pd.DataFrame:
        """A data frame with a row for each class."""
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
    """Give the exact upper limit on any classifier's error on new rows, from its held-out predictions.

    It also gives limits for all the classes at once. The rows must be independent draws that played no part
    in training or choosing the model. Predictions cannot show whether they are; `audit` sees the rows, and
    checks what it can.

    Lists, numpy and sparse arrays, pandas and polars objects, and tensors are all read.

    Parameters
    ----------
    y_true
        A label for each row, or one-hot rows. A label that the model never saw is a mistake on each of its
        rows.
    y_pred
        The predictions, in one of three forms.

        - A label for each row. It equals the true label or is wrong: 1 equals 1.0, and `Cat` is not `cat`.
        - Rows × classes of scores. The largest wins, or the first of equals; `-inf` is a score.
        - For two classes, one score for each row. It stands for the second class where it is above
          `threshold`.
    confidence_level
        The confidence of the overall limit, and separately of the classes' limits together.
    classes
        The class of each column of scores, such as `model.classes_`. Columns that are named after classes,
        also after a common prefix such as `p_`, follow their names. Without either they are 0, 1, 2 and so
        on; no order is inferred from the labels. Where `classes` are words, whole-number labels are places in
        that list, counted from 0.
    threshold
        What a single score must pass. It is 0 by default for scores of both signs, and must be given for any
        others, such as 0.5 for probabilities.

    Raises
    ------
    InputError
        For a NaN or a missing label, text against numbers, a `y_true` of fractions or with several labels in
        a row, and pandas objects that have one index in two orders.

    Examples
    --------
    >>> import boundkit as bk
    >>> risk = bk.risk_bound([0] * 1797, [1] * 52 + [0] * 1745)
    >>> round(risk.error, 4), round(risk.upper, 4)
    (0.0289, 0.0363)
    """
    risk_of(confidence_level)
    return RiskBound.of(read_predictions(y_true, y_pred, classes, threshold), confidence_level)
