"""A formula as the page shows it: signs and letters with their scripts, and what brackets hold."""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from boundkit.notation.latex.tokens import LatexError, Token

LAYOUT = frozenset({"row", "tab", "gap"})
LETTERS = frozenset({"name", "word"})
_VALUES = LETTERS | {"number", "constant", "bracket", "group", "pair", "root", "accent", "table", "dots"}
ENDS_OPERAND = _VALUES | {"unknown", "unread", "close"}
STARTS_OPERAND = _VALUES | {
    "unknown",
    "unread",
    "open",
    "function",
    "big",
    "integral",
    "mean",
    "del",
    "prefix",
}
ENDS_SIDE = ENDS_OPERAND | {"at"}
TEXT = ("prose", "arrow")
PUNCTUATION = ("comma", "stop", "semicolon", "colon")
OPERATORS = frozenset({"relation", "sign", "times", "join"})

_COMMAND_AT_END = re.compile(r"\\[A-Za-z]+$")


@dataclass(slots=True, eq=False)
class Node:
    """A `word` is a name or text, as its neighbours decide. The text of an `unread` node is the reason."""

    kind: str
    text: str
    start: int
    spaced: bool = False
    tex: str = ""
    parts: Sequence[list[Node]] = ()
    scripts: tuple[Node, ...] = ()  # of the kinds _ ^ ! and %, in the written order
    side: str = ""  # of a bar: "open" or "close", if its size says. Of a bracket: what closes it
    guess: str = ""  # why its reading is only likely
    slip: str = ""  # why a strict reader refuses it, though what is meant is plain
    room: int = 0  # the width of the spaces that were asked for before it
    references: tuple[str, ...] = ()

    def error(self, reason: str) -> LatexError:
        return LatexError(reason, self.start)

    def script(self, kind: str) -> list[Node] | None:
        return next((script.parts[0] for script in self.scripts if script.kind == kind), None)

    def without(self, kind: str) -> Node:
        """Less its scripts of this kind."""
        return replace(self, scripts=tuple(script for script in self.scripts if script.kind != kind))

    def opens(self, *brackets: str) -> bool:
        return self.kind == "bracket" and self.text in brackets


END = Node("end", "", 0)


def _joined(pieces: Iterable[tuple[str, bool]]) -> str:
    """LaTeX from its pieces, each with whether a space stands before it."""
    out, last = [], ""
    for text, spaced in pieces:
        if text:
            is_apart = spaced or (last[-1:].isalpha() and text[0].isalpha() and _COMMAND_AT_END.search(last))
            out.append(" " + text if is_apart else text)
            last = text
    return "".join(out).lstrip()


def written(tokens: Iterable[Token]) -> str:
    return _joined((token.text, token.spaced) for token in tokens)


def typed(nodes: Iterable[Node]) -> str:
    return _joined((node.tex, node.spaced) for node in nodes if node.kind not in ("row", "tab"))


def split(nodes: list[Node], kinds: Container[str]) -> list[list[Node]]:
    pieces: list[list[Node]] = [[]]
    for node in nodes:
        if node.kind in kinds:
            pieces.append([])
        else:
            pieces[-1].append(node)
    return pieces


def without_layout(nodes: Iterable[Node]) -> list[Node]:
    return [node for node in nodes if node.kind not in LAYOUT]


def has(nodes: Iterable[Node], *kinds: str) -> bool:
    for node in nodes:  # noqa: SIM110  # it is called most of all, and `any` takes twice as long
        if node.kind in kinds:
            return True
    return False


def texts(nodes: Iterable[Node] | None) -> list[str]:
    return [node.text for node in nodes or ()]


def everything_in(nodes: Iterable[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        for part in (*node.parts, node.scripts):
            yield from everything_in(part)
