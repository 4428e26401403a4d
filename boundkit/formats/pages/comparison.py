"""The page of `compare`."""

from boundkit import bounds
from boundkit.empirical.compare import CompareReport
from boundkit.empirical.numerals import in_full
from boundkit.formats import figures
from boundkit.formats.pages.contents import Contents, picture


def contents(report: CompareReport) -> Contents:
    level = f"{in_full(report.confidence_level)} intervals"
    drawn = [
        (figures.classifier_errors, "Every classifier", f"Test errors with {level}."),
        (
            figures.least_errors,
            "Least error of each model",
            f"As in the paper's Figure 1, with {level}. Taking the best of several codes flatters a model.",
        ),
        (
            figures.errors_by_hidden_units,
            "Error against hidden units",
            "As in the paper's Figure 2. A PND has that many in each dichotomizer.",
        ),
    ]
    if len(report.rows[0].by_training_share) > 1:
        drawn.append((figures.errors_by_training_share, "Smaller training sets", "On the same test rows."))
    heading, summary, sections, _ = report.outline()
    pictures, details = (
        [picture(*figure, report) for figure in drawn],
        {"sections": sections, "bounds": [bounds.vapnik]},
    )
    return Contents("compare", report.data, heading, "plain", summary, pictures, details)
