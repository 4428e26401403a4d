"""The pages of `audit` and `risk`."""

from typing import Literal

from boundkit import bounds
from boundkit.empirical.audits.report import AuditReport
from boundkit.empirical.audits.sections import has_scheme_tables
from boundkit.empirical.limits.risk import RiskBound
from boundkit.formats import figures
from boundkit.formats.pages.contents import Contents, Picture, picture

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


def risk_contents(risk: RiskBound) -> Contents:
    heading, verdict, sections, notes = risk.outline()
    details = {
        "sections": zip(sections, risk.outline(all_classes=True).sections, strict=True),
        "figures": [],
        "bounds": [],
        "notes": [*notes, f"Source: {risk.grounds.source}."],
    }
    return Contents("risk", "Error on new rows", heading, "plain", verdict, [_limits(risk)], details)


def _limits(report: RiskBound | AuditReport) -> Picture:
    caption = "The limit for all rows is one statement, and those for the classes together are another."
    return picture(figures.class_limits, "Errors and their limits", caption, report)


def contents(report: AuditReport) -> Contents:
    leading, pictures = [_limits(report)], []
    if has_scheme_tables(report):
        caption = "Bounds are for the worst class. Those off the scale are written at the right."
        pictures.append(
            picture(figures.scheme_errors, "Each scheme's error beside its bounds", caption, report)
        )
    if any(scheme.assumptions or scheme.violations for scheme in report.schemes.values()):
        caption = "Each row is one class under one scheme."
        pictures.append(picture(figures.violations, "Classes against their bounds", caption, report))
    if report.pairwise_errors is not None:
        caption = "How often each class loses to each other, in percent, on a square-root scale."
        leading.append(picture(figures.pairwise_errors, "Pairwise errors", caption, report))
    used = {scheme.theorem for scheme in report.schemes.values()}
    heading, verdict, sections, notes = report.outline()
    broken = report.why_no_limits or any(scheme.significant for scheme in report.schemes.values())
    details = {
        "sections": zip(sections, report.outline(all_classes=True).sections, strict=True),
        "figures": pictures,
        "bounds": [bound for name, bound in _BOUNDS.items() if name in used],
        "notes": notes,
    }
    subtitle = heading.removeprefix(f"{report.subject}: ")
    tone: Literal["bad", "plain"] = "bad" if broken else "plain"
    return Contents("audit", report.subject, subtitle, tone, verdict, leading, details)
