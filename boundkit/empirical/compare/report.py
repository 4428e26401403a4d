"""What `compare` returns."""

from dataclasses import dataclass, field
from typing import Literal

lazy import pandas as pd

from boundkit.empirical.compare.sections import outline
from boundkit.empirical.outlines import Outline, as_text
from boundkit.empirical.records import Json, json_fields
from boundkit.empirical.report import Label
from boundkit.notebooks import ShownAsHtml

Outcome = Literal["holds", "reversed", "undecided"]


@dataclass(frozen=True)
class Row:
    """One classifier. Errors are means over the test rows of all splits."""

    model: str  # PND, PLD, MLP, ECOC-MLP, or a pairwise scheme's name
    code: str
    columns: int
    error: float
    interval: tuple[float, float]
    split_errors: tuple[float, ...]
    hidden_units: tuple[int, ...]  # chosen in each split, without its test rows; 0 is linear
    by_hidden_units: dict[int, float]  # of the networks fitted for that choice, on 4/5 of the training rows
    by_training_share: dict[float, float]
    bit_error: float
    bit_correlation: float | None  # for codes without zeros
    bias: float | None  # at the smallest training share, if that is below 1
    variance: float | None
    vapnik_bound: float | None  # for an average bit, with its weights counted as its VC dimension

    @property
    def title(self) -> str:
        return f"{self.model} ({self.code})"


@dataclass(frozen=True)
class Ordering:
    """One paired test of something that the paper reports."""

    claim: str
    comparison: str
    lead: float  # in error, positive in the paper's direction
    p_value: float  # adjusted for the other tests of the same claim
    outcome: Outcome


@dataclass(frozen=True)
class CompareReport(ShownAsHtml):
    data: str
    classes: tuple[Label, ...]
    examples: int
    method: str
    confidence_level: float
    rows: tuple[Row, ...]
    orderings: tuple[Ordering, ...]
    fits_made: int = field(compare=False)
    fits_reused: int = field(compare=False)
    notes: tuple[str, ...] = ()  # on the rows: copies, and cells that were filled
    replicated_splits: int = 0

    @property
    def assumption(self) -> str:
        several = len(self.rows[0].split_errors) > 1
        method = " over the tested rows, widened to a t interval over the splits" if several else ""
        return (
            f"Each interval is exact binomial (Clopper-Pearson){method}. It assumes that the rows are "
            "independent draws, and that the tested rows were not used in training or choosing the model; so "
            "it holds for each classifier alone, and not for the one picked here as the best."
        )

    @property
    def headline(self) -> str:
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
        """Its tables are always whole."""
        return outline(self)

    def __str__(self) -> str:
        heading, (headline, *remarks), sections, notes = self.outline()
        return as_text(f"{headline}\n\n{heading}", remarks, sections, notes)

    def __repr__(self) -> str:
        return f"<CompareReport: {self.headline}>"
