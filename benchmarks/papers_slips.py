"""Slips of the pen, made in a line of LaTeX. They know nothing of how the checker looks for a mend."""

import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

_NOT_MATHEMATICS = re.compile(
    r"(?<!\\)%.*|\\(?:label|tag|text\w*|mbox|\w*ref|cite\w*|begin|end|hspace)\*?\{[^}]*\}"
)
_TURNED = {"le": "ge", "leq": "geq", "leqslant": "geqslant", "ln": "exp", "max": "min", "sup": "inf"}
_TURNED |= {new: old for old, new in _TURNED.items() if old != "ln"}
_LETTER = (
    r"(?:\\(?:alpha|beta|gamma|delta|eta|lambda|sigma|(?:var)?epsilon)\b|(?<![\\A-Za-z])[a-zA-Z](?![A-Za-z]))"
)
_RELATIONS, _OPERATORS = r"\\([lg]eq?(?:slant)?)\b", r"\\(ln|max|min|sup|inf)(?![A-Za-z])"

type Change = Callable[[re.Match[str], Random], str]


def _other_number(found: re.Match[str], dice: Random) -> str:
    number = int(found[0])
    return str(dice.choice([x for x in (number + 1, number - 1, 2 * number) if x > 0]))


def _other_index(found: re.Match[str], dice: Random) -> str:
    return f"_{{{found[1] or found[2]}{dice.choice(('+1', '-1', ''))}}}"


_FOLLOWER = r"[A-Za-z]|\\(?![lg]eq?\b|right|mid|in\b|q?quad|sim)[a-z]"
_FACTOR = rf"(?<![_^])(?<![_^]\{{)(?:\d+|{_LETTER}|\\frac\{{1\}}\{{\w+\}})(?=\s*(?:{_FOLLOWER}))"
_KINDS: dict[str, tuple[str, Change]] = {
    "constant": (r"(?<![_\d.=])(?<!_\{)\d+", _other_number),
    "sign": (r"[-+]", lambda x, _: "+" if x[0] == "-" else "-"),
    "relation": (_RELATIONS, lambda x, _: "\\" + _TURNED[x[1]]),
    "square": (r"\^(?:2|\{2\})|\\sqrt(?=\{)", lambda *_: ""),
    "factor": (_FACTOR, lambda *_: " "),
    "term": (rf"(?<=[\w)}}])\s*[-+]\s*{_LETTER}(?=\s*[-+)=]|\s*$)", lambda *_: " "),
    "index": (r"_(?:([ijknt])|\{([ijknt])(?:[-+]1)?\})", _other_index),
    "limit": (r"(?<=[a-z]=)[01](?=\}\^)", lambda x, _: str(1 - int(x[0]))),
    "operator": (_OPERATORS, lambda x, _: "\\" + _TURNED[x[1]]),
}


class Slip(NamedTuple):
    kind: str
    line: str  # as it is after the slip
    column: int


def slip_in(line: str, dice: Random) -> Slip | None:
    """Each kind that the line allows is as likely as any other."""
    found = {kind: slips for kind in _KINDS if (slips := list(_slips(kind, line, dice)))}
    return dice.choice(found[dice.choice(sorted(found))]) if found else None


def _slips(kind: str, line: str, dice: Random) -> Iterator[Slip]:
    pattern, change = _KINDS[kind]
    for found in re.finditer(pattern, _NOT_MATHEMATICS.sub(lambda x: "\0" * len(x[0]), line)):
        if (new := change(found, dice)) != found[0]:
            yield Slip(kind, line[: found.start()] + new + line[found.end() :], found.start())
