"""The page of `verify`."""

from collections.abc import Callable

from matplotlib.axes import Axes

from boundkit.formats import figures
from boundkit.formats.pages.contents import Contents, picture
from boundkit.theorems.report import VerifyReport

# The results that call for a figure, then the figure, its title and its caption.
_THEORY: list[tuple[set[str], Callable[[], Axes], str, str]] = [
    (
        {"max-win", "ddag", "adag", "randomized-ddag"},
        figures.bounds_against_k,
        "Bounds against the number of classes",
        "Paper A's Theorems 1 to 4 when every pair has the same error. The lower two need independence.",
    ),
    (
        {"perceptron-ddag"},
        figures.bounds_against_m,
        "Bounds against the sample size",
        "Radius 1, margins 1/2, δ = 0.05 and logarithms to base 2. The repaired bound counts each node's own "
        "examples, and Platt's all of them.",
    ),
    (
        {"pairing-lower", "pairing-upper", "uniform-gap"},
        figures.pairing_gap,
        "The gap between LB and UB",
        "Exact means in the pairing game, with weights uniform on (0, 1).",
    ),
]


def contents(report: VerifyReport) -> Contents:
    results, ids = report.results, {result.id for result in report}
    verdict = [f"{report.summary}."]
    verdict += [
        f"{result.id}: “{claim.statement}” is {claim.verdict}, not {claim.expected}."
        for result, claim in report.surprises
    ]
    if report.lean is not None:
        verdict.append(f"{report.lean.summary}.")
    return Contents(
        "verify",
        results[0].title or results[0].id if len(results) == 1 else f"{len(results)} results",
        "Each claim with its verdict, and the proof or the counterexample behind it",
        "good" if report.ok else "bad",
        verdict,
        [picture(draw, title, text) for about, draw, title, text in _THEORY if about & ids],
        {},
    )
