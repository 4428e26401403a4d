"""What every command shares: exit statuses, JSON, and tables in which users' text stays text."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from enum import IntEnum
from typing import Annotated, Any

import typer
lazy from rich.console import Console

from boundkit.status import Status
lazy from boundkit.text_tables import text_table

JsonFlag = Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")]

PIPED_WIDTH = 120
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_VERDICT_STYLES = {"proved": "green", "checked": "cyan", "refuted": "red", "unknown": "yellow"}


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    FAULT = 70  # EX_SOFTWARE; Python's own 1 would read as "refuted"
    CLOSED_PIPE = 141  # as a shell reports SIGPIPE

    @classmethod
    def of(cls, verdict: Status) -> Exit:
        return {Status.PROVED: cls.OK, Status.REFUTED: cls.FAILED}.get(verdict, cls.UNDECIDED)


def plain(text: str) -> str:
    """Spell out control characters, which a terminal would otherwise obey."""
    return _CONTROL_CHARACTERS.sub(lambda found: repr(found.group())[1:-1], text)


def print_json(data: Any) -> None:
    print(json.dumps(data, indent=2, allow_nan=False))


def print_text(text: str = "") -> None:
    print(plain(text))


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, right: Iterable[int] = ()
) -> None:
    """Print rows under a header; `right` lists the columns that hold numbers."""
    cells = ([plain(str(cell)) for cell in row] for row in rows)
    terminal = Console(width=None if sys.stdout.isatty() else PIPED_WIDTH)
    print(text_table(list(map(plain, header)), cells, set(right), terminal, _VERDICT_STYLES))
