"""The page of `audit`."""

from boundkit import bounds
from boundkit.empirical import sections
from boundkit.empirical.report import AuditReport
from boundkit.formats import figures
from boundkit.formats.pages.contents import Contents, definitions, picture

_BOUNDS = {
    "Theorem 1": bounds.max_win,
    "Theorem 2": bounds.ddag,
    "Theorem 3": bounds.adag,
    "Theorem 4": bounds.randomized_ddag,
    "Theorem 5": bounds.ecoc,
    "Theorem 6": bounds.ternary_ecoc,
    "half-zeros": bounds.klautau,
    "loss-decoding": bounds.loss_decoding,
    "pairing UB": bounds.pairing_upper,
}


def contents(report: AuditReport) -> Contents:
    pictures = [
        picture(
            figures.scheme_errors,
            report,
            title="Each scheme's error beside its bounds",
            caption="Bounds are for the worst class. Those off the scale are written at the right.",
        )
    ]
    if any(scheme.assumptions or scheme.violations for scheme in report.schemes.values()):
        pictures.append(
            picture(
                figures.violations,
                report,
                title="Classes against their bounds",
                caption="Each row is one class under one scheme.",
            )
        )
    if report.pairwise_errors is not None:
        pictures.append(
            picture(
                figures.pairwise_errors,
                report,
                title="Pairwise errors",
                caption="How often each class loses to each other, in percent, on a square-root scale.",
            )
        )
    used = {scheme.theorem for scheme in report.schemes.values()}
    return Contents(
        "audit",
        report.subject,
        sections.heading(report).removeprefix(f"{report.subject}: "),
        "bad"
        if report.why_no_limits or any(scheme.significant for scheme in report.schemes.values())
        else "plain",
        report.verdict,
        pictures,
        {
            "sections": zip(
                sections.sections(report), sections.sections(report, all_classes=True), strict=True
            ),
            "bounds": definitions([bound for name, bound in _BOUNDS.items() if name in used]),
            "notes": sections.notes(report),
        },
    )
