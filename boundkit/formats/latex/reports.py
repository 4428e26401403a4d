"""The reports of verify, audit and compare in LaTeX."""

from collections.abc import Iterable, Iterator, Mapping

from boundkit.formats.latex.layout import heading, inline, items, joined, length, ragged, text
from boundkit.formats.latex.tables import table
from boundkit.status import Status
lazy from boundkit.empirical.audits.report import AuditReport
lazy from boundkit.empirical.compare.report import CompareReport
lazy from boundkit.theorems.report import ClaimReport, Formula, ResultReport, Step, VerifyReport, is_law

LONGEST_LEMMA = 330  # characters


def study_report(report: AuditReport | CompareReport) -> str:
    title, summary, sections, notes = report.outline(all_classes=True)
    parts = [heading(title), ragged(joined(map(text, summary)))]
    for section in sections:
        parts += [heading(section.title, "subsubsection"), section.text and ragged(text(section.text))]
        parts += [table(section.header, section.rows, section.right)] if section.rows else []
    return joined([*parts, items(map(text, notes))])


def verify_report(report: VerifyReport) -> str:
    return joined([*map(result_report, report), ragged(text(f"{report.summary}."))])


def result_report(result: ResultReport, bounds: str = "") -> str:
    told: set[str] = set()
    trusted = dict.fromkeys(item for claim in result.claims for item in claim.trusted)
    story = [result.source and rf"\emph{{{text(result.source)}}}", *map(text, result.story.split("\n\n"))]
    return joined(
        [
            heading(f"{result.id}: {result.title}" if result.title else result.id, "section"),
            ragged("\n\\smallskip\n\n".join(filter(None, story))) if any(story) else "",
            bounds,
            *(claim_report(claim, f" {number}", told) for number, claim in enumerate(result.claims, 1)),
            ragged(rf"\small These proofs trust: {text('; '.join(trusted))}.") if trusted else "",
        ]
    )


def claim_report(claim: ClaimReport, number: str = "", told: set[str] | None = None) -> str:
    """Definitions and steps that an earlier claim has shown, in `told`, are not repeated."""
    shown = set() if told is None else told

    def new(entries: Iterable[str]) -> list[str]:
        fresh = [entry for entry in entries if entry not in shown]
        shown.update(fresh)
        return fresh

    surprise = "" if claim.as_expected else f", where {claim.expected} was expected"
    fields = {
        "Assuming": text("; ".join(claim.assumptions)),
        "Source" if claim.verdict is Status.CITED else "Range": text(claim.scope),
        "Formally": inline(claim.formula.latex) if claim.formula else "",
        "Why": text(claim.reason),
        "Checked": text("; ".join(claim.checks)),
    }
    lists = {
        "Counterexample": list(_counterexample(claim.counterexample or {})),
        "Hypotheses": list(map(_labelled, claim.hypotheses)),
        "Definitions": new(map(_labelled, claim.definitions)),
        "Proof": new(map(_proof_step, claim.outline)),
    }
    return ragged(
        joined(
            [
                rf"\textbf{{Claim{number} ({claim.role}; {claim.verdict}{surprise}).}} "
                + text(claim.statement),
                *(rf"\emph{{{label}:}} {body}" for label, body in fields.items() if body),
                *(
                    f"\\emph{{{label}:}}\n{{\\small {items(entries)}}}"
                    for label, entries in lists.items()
                    if entries
                ),
            ]
        )
    )


def _proof_step(step: Step) -> str:
    """A lemma that would fill a page is named only; `boundkit verify ID` prints it."""
    long = length(step.formula.latex) > LONGEST_LEMMA
    return f"{text(step.name)} ({text(step.rule)})" + ("" if long else f": {inline(step.formula.latex)}")


def _labelled(formula: Formula) -> str:
    return f"{text(formula.name)}: " * bool(formula.name) + inline(formula.latex)


def _counterexample(values: Mapping[str, object]) -> Iterator[str]:
    for name, value in values.items():
        if isinstance(value, list) and is_law(name, value):
            for atom in value:
                yield f"with probability {text(atom['probability'])}, wins $=$ {_value(atom['wins'])}"
        else:
            yield f"{text(name)} $=$ {_value(value)}"


def _value(value: object) -> str:
    """A small matrix of numbers as a matrix, and anything else as text."""
    rows = value if isinstance(value, list) and value and all(isinstance(row, list) for row in value) else []
    cells = [str(cell) for row in rows for cell in row]
    if (
        cells
        and max(len(rows), *map(len, rows)) <= 8
        and all(len(c) < 6 and c.strip("-/0123456789") == "" for c in cells)
    ):
        body = r" \\ ".join(" & ".join(map(str, row)) for row in rows)
        return rf"$\left(\begin{{smallmatrix}} {body} \end{{smallmatrix}}\right)$"
    return text(str(value).replace("'", ""))
