"""The page of `check`."""

import zlib
from dataclasses import replace

from markupsafe import Markup

from boundkit.formats.pages.contents import Contents
from boundkit.formats.pages.mathml import typeset
from boundkit.formats.pages.plain_tex import plain_tex
from boundkit.paper.report import LABELS, CheckedStep, CheckReport, Entry, relation_text
from boundkit.status import Status
from boundkit.theorems.report import Formula

MOST_IN_A_NOTEBOOK = 100

_MEANINGS = {
    "proved": "from hypotheses, definitions and proved steps alone",
    "follows": "from the earlier formulas that it uses, at least one of which is not itself established",
    "conditional": "true under a plain condition that the paper does not state",
    "refuted": "false at a point that meets all that the paper says",
    "unknown": "read, and not decided",
    "unread": "not read, for the cause given",
    "given": "a definition, a hypothesis, or a display that asserts nothing",
}


def _shown(entry: Entry) -> Markup:
    """The paper's own formula. What it says in words is shown as it was read."""
    return (
        typeset(Formula(entry.tex, plain_tex(entry.tex)))
        if entry.tex
        else Markup("<code>{}</code>").format(_reading(entry))
    )


def _reading(entry: Entry) -> str:
    if isinstance(entry, CheckedStep):
        return relation_text(entry.claim) if entry.claim else ""
    return entry.read_as or ""


def _headline(report: CheckReport) -> str:
    if not report.steps:
        return "There is nothing to check."
    if report.status is Status.PROVED:
        return (
            "Every displayed step is proved."
            if report.counts.keys() & {"step", "statement"}
            else "Every step is proved."
        )
    refuted = sum(step.label == "refuted" for step in report)
    conditional = len(report.findings) - refuted
    found = f"{refuted} refuted" if refuted else "Nothing is refuted"
    return (
        found
        + f", and {conditional} true only under a condition that is not stated" * bool(conditional)
        + "."
    )


def _undecided(report: CheckReport) -> list[str]:
    count = sum(step.label in ("unknown", "unread") for step in report)
    return [f"Not decided either way: {count} of {len(report)}."] * bool(count)


def contents(report: CheckReport, *, in_notebook: bool) -> Contents:
    numbers = {id(entry): number for number, entry in enumerate(report.entries)}
    is_whole = not in_notebook or len(report.entries) <= MOST_IN_A_NOTEBOOK
    labels = [entry.label if isinstance(entry, CheckedStep) else "given" for entry in report.entries]
    details = {
        "findings": [numbers[id(step)] for step in report.findings],
        "is_whole": is_whole,
        "labels": labels,
        "columns": LABELS,
        "meanings": _MEANINGS,
        "place": replace(report, folder="").place,  # a page is passed on, and its reader has other folders
        "shown": _shown,
        "reading": _reading,
        "anchor": f"f{zlib.crc32(repr(report.entries).encode(errors='replace')):x}-"
        if in_notebook
        else "formula-",
    }
    return Contents(
        "check",
        report.file or "LaTeX text",
        "Each formula with its label, how it was read, and what it rests on",
        "good" if report.status is Status.PROVED else "bad" if report.status is Status.REFUTED else "plain",
        [_headline(report), *_undecided(report), *report.notes],
        [],
        details,
    )
