"""A report as sections of plain text, for pages and LaTeX to lay out, and its layout in the terminal."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

lazy from boundkit.text_tables import text_table

WIDTH = 100


@dataclass(frozen=True)
class Section:
    """A titled table. `right` lists the columns of numbers, and a header may break its line."""

    title: str
    text: str
    header: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    right: Sequence[int] = ()


class Outline(NamedTuple):
    """A report in the order in which to read it."""

    heading: str
    summary: list[str]
    sections: list[Section]
    notes: Sequence[str] = ()


def as_text(heading: str, summary: list[str], sections: list[Section], notes: Sequence[str]) -> str:
    parts = [heading, _bullets(summary), *map(_section_text, sections)]
    return "\n\n".join([*parts, f"Notes\n{_bullets(notes)}"] if notes else parts)


def _section_text(section: Section) -> str:
    """The title, the wrapped text and the table."""
    lines = [section.title, *textwrap.wrap(section.text, WIDTH, initial_indent="  ", subsequent_indent="  ")]
    if section.rows:
        lines += ["", textwrap.indent(text_table(section.header, section.rows, section.right), "  ")]
    return "\n".join(lines)


def _bullets(sentences: Sequence[str]) -> str:
    return "\n".join(
        textwrap.fill(sentence, WIDTH, initial_indent="- ", subsequent_indent="  ", break_on_hyphens=False)
        for sentence in sentences
    )
