"""Tables in plain text, drawn by rich. A cell stays text: it is never read as markup."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from rich.box import SIMPLE_HEAD, Box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

_ASCII_RULE = Box(str(SIMPLE_HEAD).replace("─", "-"), ascii=True)
_UNLIMITED = 10**6


def text_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    right: Collection[int],
    terminal: Console | None = None,
    styles: Mapping[str, str] = {},
) -> str:
    """`right` lists the columns of numbers, in which a space after one keeps it in line with a starred one.

    For a terminal it is wrapped to the width, and `styles` colours cells by their text. Else it is ASCII.
    """
    box = SIMPLE_HEAD if terminal else _ASCII_RULE
    table = Table(box=box, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, title in enumerate(header):
        table.add_column(Text(title), justify="right" if column in right else "left", overflow="fold")

    def cell(words: str) -> Text | Padding:
        return (
            Padding(Text(words[:-1]), (0, 1, 0, 0))
            if words.endswith(" ")
            else Text(words, styles.get(words, ""))
        )

    for row in rows:
        table.add_row(*map(cell, row))
    console = terminal or Console(width=_UNLIMITED, color_system=None, force_jupyter=False)
    with console.capture() as drawn:
        console.print(table)
    return re.sub(r" +$", "", drawn.get(), flags=re.MULTILINE).removesuffix("\n")
