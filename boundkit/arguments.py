"""Checking a caller's arguments, and listing names in a message."""

import re
from collections.abc import Collection, Sequence
from numbers import Integral

import numpy as np

from boundkit.errors import InputError

DASHES = {"-", "--", "---", "–", "—", "−"}
_MISSING = {"", "?", "NaN", "nan", "NAN", "<NA>", "NaT", "N/A", "n/a", "NULL", "null", "\\N"}
_NO_NUMBER = {*DASHES, ".", "na", "n/a", "missing", "nan", "null", "none"}
_FAILED_FORMULA = re.compile(r"#(div/0!|value!|ref!|name\?|num!|null!|n/a|spill!|calc!)", re.IGNORECASE)


def is_missing(cell: str) -> bool:
    """Whether the text says that there is no value, even among words."""
    return cell in _MISSING or _FAILED_FORMULA.fullmatch(cell) is not None


def is_blank(cell: str) -> bool:
    """Whether the text says that there is no value, if it stands among numbers."""
    return is_missing(cell) or cell.casefold() in _NO_NUMBER


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    whole = int(value) if isinstance(value, Integral) and not isinstance(value, bool) else None
    if whole is None or whole < least or (most is not None and whole > most):
        span = f"of at least {least}" if most is None else f"from {least} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")


def check_flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")


def listed(items: Sequence[str], most: int = 6) -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    names = [*items[:most], f"{len(items) - most} more"] if len(items) > most else list(items)
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"
