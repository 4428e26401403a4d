"""What `compare` returns."""

from dataclasses import dataclass, field
from typing import Literal

lazy import pandas as pd

from boundkit.empirical.audits.report import Label
from boundkit.empirical.compare.sections import outline
from boundkit.empirical.outlines import Outline, as_text
from boundkit.empirical.records import Json, json_fields
from boundkit.notebooks import ShownAsHtml

Outcome = Literal["holds", "reversed", "undecided"]


@dataclass(frozen=True)
class Row:
    """One classifier in a comparison. Its errors are shares of the test rows of all the splits.

    Attributes
    ----------
    model
        `"PND"`, `"PLD"`, `"MLP"`, `"ECOC-MLP"`, or the name of a pairwise scheme.
    code
        The name of its code.
    columns
        The length of that code.
    error
        Its test error.
    interval
        A confidence interval for that error. It holds for this classifier alone, not for the best of many.
    split_errors
        Its error in each split.
    hidden_units
        The size that each split chose, without its test rows. 0 is a linear network.
    by_hidden_units
        The error at each size, of the networks that were fitted for that choice on 4/5 of the training rows.
    by_training_share
        The error when it is trained on each share of the training rows.
    bit_error
        How often a column is wrong.
    bit_correlation
        Pearson's correlation between two columns' errors, averaged over the pairs of columns. It is `None`
        for a code with zeros.
    bias
        The error of the most common prediction from four training sets of the smallest share. It is `None` if
        there is no share below 1.
    variance
        How often one of those predictions differs from the most common, or `None` likewise.
    vapnik_bound
        Vapnik's bound for an average column, with its weights counted as its VC dimension, which is exact
        only for PLD. It is `None` unless there are more rows than weights.
    """

    model: str
    code: str
    columns: int
    error: float
    interval: tuple[float, float]
    split_errors: tuple[float, ...]
    hidden_units: tuple[int, ...]
    by_hidden_units: dict[int, float]
    by_training_share: dict[float, float]
    bit_error: float
    bit_correlation: float | None
    bias: float | None
    variance: float | None
    vapnik_bound: float | None

    @property
    def title(self) -> str:
        """The model and its code, such as `PND (bch)`."""
        return f"{self.model} ({self.code})"


@dataclass(frozen=True)
class Ordering:
    """One paired test of an ordering that the paper reports.

    Attributes
    ----------
    claim
        What the paper reports, such as `"PND beats PLD"`.
    comparison
        The code, and the rival or share of the rows, that it was tested with.
    lead
        The difference in test error. It is positive in the paper's direction.
    p_value
        The larger p-value of a sign test over the rows and a t-test over the splits, with Holm's adjustment
        for the other tests of the same claim.
    outcome
        `"holds"` or `"reversed"` if `p_value` is at most 1 - `confidence_level`, and else `"undecided"`.
    """

    claim: str
    comparison: str
    lead: float
    p_value: float
    outcome: Outcome


@dataclass(frozen=True)
class CompareReport(ShownAsHtml):
    """What `compare` returns. Print it for its tables, or show it in a notebook.

    Attributes
    ----------
    data
        The name of the data.
    classes
        The sorted labels.
    examples
        The number of rows, without their copies.
    method
        How the rows were split, in words.
    confidence_level
        The level of the intervals and of the tests.
    rows
        A `Row` for each classifier.
    orderings
        An `Ordering` for each test.
    fits_made
        How many networks this run fitted.
    fits_reused
        How many it took from a checkpoint or from an interrupted run.
    notes
        What was done about copies and missing cells.
    replicated_splits
        How many splits, from the first, measured bias and variance.

    Examples
    --------
    >>> import boundkit as bk
    >>> X, y = bk.gaussian_clusters(2, clusters=1, rows=10)
    >>> report = bk.compare(X, y, codes=["cc"], folds=2, hidden=[2], network_hidden=[2], training_shares=[])
    >>> report.method, [row.title for row in report.rows[:3]]
    ('2-fold cross-validation', ['MLP (one_per_class)', 'PND (cc)', 'PLD (cc)'])
    """

    data: str
    classes: tuple[Label, ...]
    examples: int
    method: str
    confidence_level: float
    rows: tuple[Row, ...]
    orderings: tuple[Ordering, ...]
    fits_made: int = field(compare=False)
    fits_reused: int = field(compare=False)
    notes: tuple[str, ...] = ()
    replicated_splits: int = 0

    @property
    def assumption(self) -> str:
        """How the intervals are made, and what they assume."""
        several = len(self.rows[0].split_errors) > 1
        method = " over the tested rows, widened to a t interval over the splits" if several else ""
        return (
            f"Each interval is exact binomial (Clopper-Pearson){method}. It assumes that the rows are "
            "independent draws, and that the tested rows were not used in training or choosing the model; so "
            "it holds for each classifier alone, and not for the one picked here as the best."
        )

    @property
    def headline(self) -> str:
        """The classifier with the lowest error, and a count of the outcomes of the tests."""
        best = min(self.rows, key=lambda row: row.error)
        outcomes = [ordering.outcome for ordering in self.orderings]
        return (
            f"Lowest error on {self.data}: {best.title}, {best.error:.2%}. "
            f"Masulli and Valentini's orderings, in {len(outcomes)} tests: "
            f"{outcomes.count('holds')} confirmed, {outcomes.count('reversed')} reversed and "
            f"{outcomes.count('undecided')} undecided."
        )

    def to_dict(self) -> dict[str, Json]:
        """What `boundkit compare --json` prints. It does not depend on how or where the fits were made."""
        data = json_fields(self)
        del data["fits_made"], data["fits_reused"]
        return data | {"assumption": self.assumption}

    def to_frame(self) -> pd.DataFrame:
        """A row for each classifier. Its interval is `lower` to `upper`, for that classifier alone."""
        return pd.DataFrame(
            {
                **{name: value for name, value in vars(row).items() if not isinstance(value, dict | tuple)},
                **dict(zip(("lower", "upper"), row.interval, strict=True)),
            }
            for row in self.rows
        )

    def outline(self, all_classes: bool = True) -> Outline:
        """The report's sentences and tables, from which its text, page and LaTeX are made. All are whole."""
        return outline(self)

    def __str__(self) -> str:
        heading, (headline, *remarks), sections, notes = self.outline()
        return as_text(f"{headline}\n\n{heading}", remarks, sections, notes)

    def __repr__(self) -> str:
        return f"<CompareReport: {self.headline}>"
