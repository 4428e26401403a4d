"""Laying an audit out as plain text."""

import textwrap

from rich.cells import cell_len

from boundkit.empirical.report import AuditReport
from boundkit.empirical.sections import Section, heading, notes, sections

WIDTH = 100


def as_text(report: AuditReport, all_classes: bool = False) -> str:
    parts = [heading(report), bullets(report.verdict)]
    parts += map(section_text, sections(report, all_classes))
    if remarks := notes(report):
        parts.append(f"Notes\n{bullets(remarks)}")
    return "\n\n".join(parts)


def section_text(section: Section) -> str:
    """The title, the wrapped text and the table."""
    lines = [section.title, *textwrap.wrap(section.text, WIDTH, initial_indent="  ", subsequent_indent="  ")]
    return "\n".join([*lines, "", *_text_table(section)] if section.rows else lines)


def bullets(sentences: list[str]) -> str:
    return "\n".join(
        textwrap.fill(sentence, WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for sentence in sentences
    )


def _text_table(section: Section) -> list[str]:
    upper, _, lower = zip(*(title.rpartition("\n") for title in section.header), strict=True)
    header = [list(upper), list(lower)] if any(upper) else [list(lower)]
    widths = [max(map(cell_len, column)) for column in zip(*header, *section.rows, strict=True)]

    def line(cells: list[str]) -> str:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        padded = [
            gaps[column] + cell if column in section.right else cell + gaps[column]
            for column, cell in enumerate(cells)
        ]
        return f"  {'  '.join(padded)}".rstrip()

    return [line(cells) for cells in [*header, ["-" * width for width in widths], *section.rows]]
