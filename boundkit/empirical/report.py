"""What an audit found. Every per-class list follows `AuditReport.classes`.

Numbers are floats. Bounds and upper limits are rounded up, and lower ones down.
"""

from dataclasses import dataclass, field
from typing import Literal

lazy import pandas as pd

from boundkit.arguments import check_choice
from boundkit.empirical import sections
from boundkit.empirical.records import Json, json_fields
from boundkit.learn.labels import Label
from boundkit.notebooks import ShownAsHtml


@dataclass(frozen=True)
class PathError:
    """A match that the true class loses more often when the scheme leads it there."""

    opponent: Label
    error: float  # over all rows of the class
    path_error: float  # over the rows on which the class, had it won so far, meets this opponent
    meeting_rate: float
    p_value: float | None  # Fisher's exact test of independence, corrected for all the pairs and schemes
    significant: bool


@dataclass(frozen=True)
class Violation:
    """A class whose held-out error is above its bound."""

    label: Label
    error: float
    bound: float
    p_value: float | None  # of "the true error is within the true bound", corrected; None if not tested
    significant: bool
    pairs: list[PathError]  # the most responsible first


@dataclass(frozen=True)
class Confusion:
    """A pair that is responsible for mistakes: on `rows` rows of one class, the model chose another."""

    label: Label
    chosen: Label
    rows: int


@dataclass(frozen=True)
class WorstCase:
    """Per class, the most error that the measured binary errors allow under the scheme's assumptions."""

    lower: list[float]
    upper: list[float]
    exact: bool  # the two lists are equal


@dataclass(frozen=True)
class CodeFacts:
    """An output code and how its columns did."""

    matrix: list[list[int]]
    decoding: str
    distance: int  # least distance between two codewords, zeros ignored
    column_errors: list[list[float]]  # classes × columns; 0 where the codeword has a zero
    column_errors_upper: list[list[float]] | None
    sharp_class_bounds: list[float] | None  # the sharper form of Theorem 5 or 6


@dataclass(frozen=True, kw_only=True)
class SchemeAudit:
    """One pairwise scheme, or one code with one decoder, beside its bound.

    Bounds are not capped at 1. Where no theorem covers a class its bound is 1, and `note` says why.
    Each `..._upper` is a confidence limit on the true value, or None if the report has `why_no_limits`.
    """

    name: str
    title: str
    theorem: str | None = None
    assumptions: list[str] = field(default_factory=list)
    error: float
    error_upper: float | None
    class_errors: list[float]
    class_errors_upper: list[float] | None
    bound: float  # for the worst class
    overall_bound: float  # the class bounds weighted by the classes' shares of the rows
    class_bounds: list[float]
    class_bounds_upper: list[float] | None = None
    worst_case: WorstCase | None = None
    violations: list[Label] = field(default_factory=list)
    evidence: list[Violation] = field(default_factory=list)  # one for each of `violations`
    p_value: float | None = 1.0  # of "every class is truly within its bound"
    significant: bool = False
    undecided: list[Label] = field(default_factory=list)  # nearer their bounds than the draws can tell
    averaging: Literal["exact", "sampled"] | None = None  # over a randomized scheme's draws
    code: CodeFacts | None = None
    note: str | None = None


@dataclass(frozen=True)
class Guarantee:
    """A bound that needs no assumption, for the scheme or decoder in use."""

    theorem: str
    covers: list[str]  # names of schemes
    bound: float
    overall_bound: float
    class_bounds: list[float]


@dataclass(frozen=True)
class ClassMargins:
    """Margin bounds on Pr[y = label and wrong], for a class that each of its perceptrons separates."""

    label: Label
    rows: int  # training rows of its smallest pair
    least_margin: float
    perceptron_ddag: float
    platt: float | None  # None unless every pair is separated
    vacuous: bool  # neither is 1 or less


@dataclass(frozen=True)
class MarginAudit:
    """Margins of linear pairwise classifiers on their training rows, the bias counted as a weight."""

    rows: int
    radius: float
    delta: float
    pairs: int
    separated_pairs: int
    margins: list[list[float]]  # k × k; 0 on the diagonal and where a pair is not separated
    platt_ddag: float | None  # on DDAG's error; None unless every pair is separated
    classes: list[ClassMargins]


@dataclass(frozen=True, kw_only=True)
class AuditReport(ShownAsHtml):
    """Held-out errors beside their bounds. Print it, or take `to_dict()` for what `--json` prints.

    The pairwise fields, from `pairwise_errors` to `class_ceilings_upper`, are None for a code alone, and for
    a model with no scores. Where no one model is audited, the `model_...` fields are Max-Win's.

    There are three statements, each at `confidence_level`: `model_error_upper`; all of
    `model_class_errors_upper` at once; and all the other `..._upper` at once.
    """

    subject: str
    classes: list[Label]
    rows: int
    class_rows: list[int]
    training_rows: int | None = None
    confidence_level: float
    in_use: str | None = None  # the entry of `schemes` that the audited model predicts with
    model_error: float  # of the audited model's own predictions
    model_error_upper: float | None  # exact, at the full confidence
    model_class_mistakes: list[int]
    model_class_errors_upper: list[float] | None
    confusions: list[Confusion]  # the largest first
    guarantee: Guarantee | None
    pairwise_errors: list[list[float]] | None = None
    pairwise_errors_upper: list[list[float]] | None = None
    floor: float | None = None
    ceiling: float | None = None
    ceiling_upper: float | None = None
    class_floors: list[float] | None = None
    class_ceilings: list[float] | None = None
    class_ceilings_upper: list[float] | None = None
    schemes: dict[str, SchemeAudit]
    margins: MarginAudit | None = None
    why_no_limits: str | None = None  # if the rows cannot stand for new ones; every `..._upper` is then None
    notes: list[str] = field(default_factory=list)  # on the rows: copies, and cells that were filled

    @property
    def verdict(self) -> list[str]:
        """The findings in a few plain sentences, the most important first."""
        return sections.verdict(self)

    def to_dict(self) -> dict[str, Json]:
        return {"verdict": self.verdict, **json_fields(self)}

    @property
    def measured(self) -> sections.Measured:
        return sections.Measured(
            self.classes,
            self.class_rows,
            self.model_class_mistakes,
            self.confidence_level,
            self.model_error_upper,
            self.model_class_errors_upper,
        )

    def to_frame(self, by: Literal["scheme", "class", "pair"] = "scheme") -> pd.DataFrame:
        """A row for each scheme, for each class, or for each pair that is responsible for mistakes."""
        check_choice("by", by, ("scheme", "class", "pair"))
        if by == "pair":
            return pd.DataFrame(map(vars, self.confusions), columns=["label", "chosen", "rows"])
        if by == "class":
            bounds = {f"{name}_bound": one.class_bounds for name, one in self.schemes.items() if one.theorem}
            return self.measured.to_frame().assign(**bounds)
        shown = ["name", "title", "theorem", "error", "error_upper", "overall_bound", "bound", "assumptions"]
        shown += ["violations", "p_value", "significant"]
        return pd.DataFrame([{name: getattr(one, name) for name in shown} for one in self.schemes.values()])

    def to_text(self, *, all_classes: bool = False) -> str:
        """The report as the terminal shows it. Long tables keep their worst rows unless `all_classes`."""
        return sections.as_text(*self.outline(all_classes))

    def outline(self, all_classes: bool = False) -> sections.Outline:
        return sections.outline(self, all_classes)

    def __repr__(self) -> str:
        return self.to_text()
