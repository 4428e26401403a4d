"""What an audit found. Every per-class list follows `AuditReport.classes`.

Numbers are floats. Bounds and upper limits are rounded up, and lower ones down.
"""

from dataclasses import dataclass, field
from typing import Literal

lazy import pandas as pd

from boundkit.arguments import check_choice
from boundkit.empirical import outlines
from boundkit.empirical.audits import sections
from boundkit.empirical.records import Json, json_fields
from boundkit.learn.labels import Label
from boundkit.notebooks import ShownAsHtml


@dataclass(frozen=True)
class PathError:
    """How often a class loses one match, overall and where the scheme leads it there.

    Attributes
    ----------
    opponent
        The other class of the match.
    error
        The match's error over all rows of the class.
    path_error
        Its error over the rows on which the class, had it won so far, meets this opponent.
    meeting_rate
        The share of the class's rows on which that happens.
    p_value
        From Fisher's exact test of independence, corrected for all the pairs and schemes; `None` if it was
        not tested.
    significant
        Whether the difference is beyond sampling noise.
    """

    opponent: Label
    error: float
    path_error: float
    meeting_rate: float
    p_value: float | None
    significant: bool


@dataclass(frozen=True)
class Violation:
    """A class whose held-out error is above its bound.

    Attributes
    ----------
    label
        The class.
    error
        Its error on the held-out rows.
    bound
        Its bound, from the binary errors on those rows.
    p_value
        Of the claim that the true error is within the true bound, corrected for all the classes and schemes;
        `None` if it was not tested.
    significant
        Whether the excess is beyond sampling noise.
    pairs
        The matches that are responsible, the most responsible first.
    """

    label: Label
    error: float
    bound: float
    p_value: float | None
    significant: bool
    pairs: list[PathError]


@dataclass(frozen=True)
class Confusion:
    """A pair of classes that is responsible for mistakes.

    Attributes
    ----------
    label
        The true class.
    chosen
        The class that the model chose instead.
    rows
        On how many held-out rows it did so.
    """

    label: Label
    chosen: Label
    rows: int


@dataclass(frozen=True)
class WorstCase:
    """For each class, the most error that the measured binary errors allow under the scheme's assumptions.

    Where independence is assumed and fails, the real error can be above it.

    Attributes
    ----------
    lower
        An error that each class can reach.
    upper
        An error that each class cannot exceed.
    exact
        Whether the two meet, before rounding.
    """

    lower: list[float]
    upper: list[float]
    exact: bool


@dataclass(frozen=True)
class CodeFacts:
    """An output code, and how its columns did.

    Attributes
    ----------
    matrix
        The code: classes × columns of +1, -1 and 0.
    decoding
        The decoder, in words.
    distance
        The least distance between two codewords, with zeros ignored.
    column_errors
        Classes × columns of held-out errors; 0 where the codeword has a zero.
    column_errors_upper
        Their upper confidence limits.
    sharp_class_bounds
        Each class's bound by the sharper form of Theorem 5 or 6; `None` where neither applies.
    """

    matrix: list[list[int]]
    decoding: str
    distance: int
    column_errors: list[list[float]]
    column_errors_upper: list[list[float]] | None
    sharp_class_bounds: list[float] | None


@dataclass(frozen=True, kw_only=True)
class SchemeAudit:
    """One pairwise scheme, or one code with one decoder, beside its bound.

    Lists follow the report's `classes`. Bounds are not capped at 1. Each `..._upper` is a confidence limit on
    the true value, and is `None` if the report has `why_no_limits`.

    Attributes
    ----------
    name
        Its key in the report's `schemes`.
    title
        What it is called in print.
    theorem
        The theorem that gives its bound, or `None`.
    assumptions
        What that theorem assumes; empty if nothing.
    error
        The error on the held-out rows. A randomized scheme is averaged over its draws.
    error_upper
        The upper limit on the error on new rows.
    class_errors
        Each class's held-out error.
    class_errors_upper
        Their upper limits.
    bound
        The largest of `class_bounds`.
    overall_bound
        The class bounds, weighted by the classes' shares of the rows.
    class_bounds
        Each class's bound, at the held-out binary errors. It is 1 where no theorem covers the class, and
        `note` says why.
    class_bounds_upper
        The same bounds at the upper limits of the binary errors; `None` where there are none, as under
        loss-based decoding.
    worst_case
        The most that each class could err with these binary errors; `None` where it is not known.
    violations
        Every class whose error is above its bound, compared in rationals.
    evidence
        For each of `violations`, its test and the pairs responsible.
    p_value
        Of the claim that every class is truly within its bound. It is 1 with no violation, and `None` if an
        excess was not tested.
    significant
        Whether that claim is rejected. It can be so when no single class's excess is significant.
    undecided
        The classes that are nearer to their bounds than sampled draws can tell. Their errors are reported as
        no more than their bounds.
    averaging
        For a randomized scheme, whether its draws were averaged exactly or sampled.
    code
        For an output code, its matrix and its columns' errors.
    note
        What else to know, such as why there is no theorem.
    """

    name: str
    title: str
    theorem: str | None = None
    assumptions: list[str] = field(default_factory=list)
    error: float
    error_upper: float | None
    class_errors: list[float]
    class_errors_upper: list[float] | None
    bound: float
    overall_bound: float
    class_bounds: list[float]
    class_bounds_upper: list[float] | None = None
    worst_case: WorstCase | None = None
    violations: list[Label] = field(default_factory=list)
    evidence: list[Violation] = field(default_factory=list)
    p_value: float | None = 1.0
    significant: bool = False
    undecided: list[Label] = field(default_factory=list)
    averaging: Literal["exact", "sampled"] | None = None
    code: CodeFacts | None = None
    note: str | None = None


@dataclass(frozen=True)
class Guarantee:
    """A bound that needs no assumption, for the scheme or decoder in use.

    It holds exactly on the held-out rows, and is not capped at 1.

    Attributes
    ----------
    theorem
        The theorem that gives it.
    covers
        The names of the schemes that it holds for.
    bound
        The bound on the worst class's error.
    overall_bound
        The bound on the error over all the rows.
    class_bounds
        The bound for each class.
    """

    theorem: str
    covers: list[str]
    bound: float
    overall_bound: float
    class_bounds: list[float]


@dataclass(frozen=True)
class ClassMargins:
    """Margin bounds for a class that each of its perceptrons separates on the training rows.

    They bound the probability that a row is of this class and is misclassified.

    Attributes
    ----------
    label
        The class.
    rows
        The training rows of its smallest pair, less any copies.
    least_margin
        The least margin of its pairs.
    perceptron_ddag
        The repaired bound for a decision directed acyclic graph (DDAG) of perceptrons.
    platt
        Platt's bound for one class; `None` unless every pair is separated.
    vacuous
        Whether neither bound is 1 or less.
    """

    label: Label
    rows: int
    least_margin: float
    perceptron_ddag: float
    platt: float | None
    vacuous: bool


@dataclass(frozen=True)
class MarginAudit:
    """The margins of linear pairwise classifiers on their training rows.

    Each row gets a last feature of 1, whose weight is the bias.

    Attributes
    ----------
    rows
        The number of training rows, less any copies.
    radius
        The length of the longest training row.
    delta
        One minus the confidence level. It is for each bound alone.
    pairs
        The number of pairs of classes.
    separated_pairs
        How many pairs' classifiers are right on all their training rows.
    margins
        The k × k margins; 0 on the diagonal, and where a pair is not separated.
    platt_ddag
        Platt's bound on the error of the scheme `ddag`; `None` unless every pair is separated.
    classes
        The bounds of each class whose pairs are all separated.
    """

    rows: int
    radius: float
    delta: float
    pairs: int
    separated_pairs: int
    margins: list[list[float]]
    platt_ddag: float | None
    classes: list[ClassMargins]


@dataclass(frozen=True, kw_only=True)
class AuditReport(ShownAsHtml):
    """What an audit found: held-out errors, their upper limits, and the bounds that the theory gives.

    Print it to read it; in a notebook it shows as tables and figures. Lists follow `classes`. Numbers are
    floats, with bounds and upper limits rounded up, and floors down.

    The upper limits make three statements, each at `confidence_level`: `model_error_upper`; all of
    `model_class_errors_upper` at once; and all the other `..._upper` at once. Where no one model is audited,
    the `model_...` fields are Max-Win's.

    The fields from `pairwise_errors` to `class_ceilings_upper` are `None` for a code alone, for a model with
    no scores, and for the scores of over 2,000 classes.

    Attributes
    ----------
    subject
        What was audited, in words.
    classes
        The labels.
    rows
        The number of held-out rows.
    class_rows
        How many of them each class has.
    training_rows
        The number of training rows, if it is known.
    confidence_level
        The confidence of each statement, and of the tests.
    in_use
        The entry of `schemes` that the audited model predicts with, if there is one.
    model_error
        The held-out error of the model's own predictions.
    model_error_upper
        The exact binomial (Clopper-Pearson) limit on its error on new rows, at the full confidence.
    model_class_mistakes
        The model's mistakes on each class.
    model_class_errors_upper
        Limits on its error on each class, which all hold at once.
    confusions
        The pairs of classes that are responsible for its mistakes, the largest first.
    guarantee
        The bound that needs no assumption; `None` if no theorem covers the model.
    pairwise_errors
        The k × k errors: `[i][j]` is how often the classifier of i against j is wrong on class i.
    pairwise_errors_upper
        Their upper limits.
    floor
        The share of rows on which a wrong class wins all its matches. None of the six schemes errs less.
    ceiling
        The share of rows on which the true class loses a match. None of the six schemes errs more.
    ceiling_upper
        The ceiling's upper limit.
    class_floors
        The floor of each class.
    class_ceilings
        The ceiling of each class.
    class_ceilings_upper
        Their upper limits.
    schemes
        Each scheme's or code's errors and bounds, by name. The names are those of `reductions.make_scheme`;
        `ecoc` and `ternary_ecoc` for codes under Hamming decoding, and such as `ecoc_loss` under another;
        `own` for a scheme of your own; and `model` for a model with no scores.
    margins
        Margin bounds, if the training rows are known and every pair's classifier is a hyperplane.
    why_no_limits
        Why the rows cannot stand for new ones, or `None`. If it is set, every `..._upper` is `None`.
    notes
        How the input was read, and what was done about copies and missing cells.

    Examples
    --------
    >>> import boundkit as bk
    >>> scores = [[3, 1, 0], [0, 2, 1], [0, 2, 1], [0, 1, 2]]
    >>> report = bk.audit_outputs(scores, ["cat", "dog", "fox", "fox"], columns="classes")
    >>> report.model_error, report.guarantee.class_bounds
    (0.25, [0.0, 0.0, 0.5])
    >>> report.confusions
    [Confusion(label='fox', chosen='dog', rows=1)]
    """

    subject: str
    classes: list[Label]
    rows: int
    class_rows: list[int]
    training_rows: int | None = None
    confidence_level: float
    in_use: str | None = None
    model_error: float
    model_error_upper: float | None
    model_class_mistakes: list[int]
    model_class_errors_upper: list[float] | None
    confusions: list[Confusion]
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
    why_no_limits: str | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def verdict(self) -> list[str]:
        """The findings in a few plain sentences, the most important first."""
        return sections.verdict(self)

    def to_dict(self) -> dict[str, Json]:
        """What `boundkit audit --json` prints: `verdict` and every attribute, as plain data."""
        return {"verdict": self.verdict, **json_fields(self)}

    @property
    def measured(self) -> sections.Measured:
        """The model's mistakes and limits, in the form that `RiskBound` also gives to tables and figures."""
        return sections.Measured(
            self.classes,
            self.class_rows,
            self.model_class_mistakes,
            self.confidence_level,
            self.model_error_upper,
            self.model_class_errors_upper,
        )

    def to_frame(self, by: Literal["scheme", "class", "pair"] = "scheme") -> pd.DataFrame:
        """A data frame with a row for each scheme, each class, or each pair that is confused."""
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
        return outlines.as_text(*self.outline(all_classes))

    def outline(self, all_classes: bool = False) -> outlines.Outline:
        """The heading, summary, tables and notes from which text, pages and LaTeX are made."""
        return sections.outline(self, all_classes)

    def __repr__(self) -> str:
        return self.to_text()
