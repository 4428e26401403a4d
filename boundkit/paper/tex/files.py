"""The text of a paper's files. Positions run on from one file to the next."""

import bisect
import re
from pathlib import Path
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.notation.latex.tokens import Token, tokenize

MAX_CHARACTERS = 5_000_000
MAX_FILES = 500
EXCERPT_LENGTH = 30

_HIDDEN = re.compile(
    r"""\\begin\s*\{(?P<environment>(?:[vV]erbatim|comment|lstlisting|minted|alltt|filecontents)\*?)\}
          .*?(?:\\end\s*\{(?P=environment)\}|\Z)
      | \\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z@\s{\[])[^\n]*?(?:(?P=mark)|$)
      | \\(?:url|href|lstinline)\{[^}\n]*\}?
      | %[^\n]*
      | (?P<escape>\\[%\\])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_COMMENT = re.compile(r"%[^\n]*|(?P<escape>\\[%\\])")
_DIRECTIVE = re.compile(
    r"%+\s*boundkit(?:\s*:|\s+(?=(?:assum|integer|function|variable)))(.*)", re.IGNORECASE
)
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n)++")


class Place(NamedTuple):
    file: str
    line: int


def read_text(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_CHARACTERS + 1)
    if "\0" in text:
        raise InputError(f"{path} is not LaTeX source in UTF-8")
    return text


def has_preamble(text: str) -> bool:
    return r"\begin{document}" in _HIDDEN.sub("", text)


class Files:
    def __init__(self) -> None:
        self._text = ""  # with spaces for what TeX does not typeset
        self._typed: list[str] = []
        self._files: list[tuple[int, str]] = []
        self._callers: list[tuple[int, ...]] = []  # the order of the command that inputs each
        self._line_starts: list[int] = []

    def load(
        self, text: str, name: str, caller: int, is_package: bool = False
    ) -> tuple[list[Token], list[tuple[int, str]]]:
        r"""A file's tokens, with \par for blank lines, and its `% boundkit:` comments."""
        start = len(self._text)
        if start + len(text) > MAX_CHARACTERS or len(self._files) == MAX_FILES:
            raise InputError(f"a paper may have {MAX_CHARACTERS:,} characters in {MAX_FILES} files")
        directives = []

        def hide(found: re.Match[str]) -> str:
            if directive := _DIRECTIVE.match(found[0]):
                directives.append((start + found.start(), directive[1].strip()))
            return found[0] if found["escape"] else " " * len(found[0])

        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")) + "\n"
        self._callers.append(self.order(caller) if self._files else ())
        self._files.append((start, name))
        self._typed.append(text)
        self._line_starts += [start, *(start + end.end() for end in re.finditer("\n", text[:-1]))]
        self._text += (_COMMENT if is_package else _HIDDEN).sub(hide, text)
        tokens, reached = [], start
        for gap in _BLANK_LINES.finditer(text):
            end = start + gap.start() + 1
            tokens += [*tokenize(self._text, reached, end), Token(r"\par", end, spaced=True)]
            reached = end
        return tokens + tokenize(self._text, reached), directives

    @property
    def contents(self) -> list[object]:
        """All that was loaded, as JSON."""
        return [self._files, self._typed]

    def _number(self, position: int) -> int:
        return max(0, bisect.bisect_right(self._files, position, key=lambda file: file[0]) - 1)

    def order(self, position: int) -> tuple[int, ...]:
        return *self._callers[self._number(position)], position

    def place(self, position: int) -> Place:
        start, name = self._files[self._number(position)]
        lines = self._line_starts
        return Place(name, bisect.bisect_right(lines, position) - bisect.bisect_left(lines, start))

    def where(self, position: int) -> str:
        file, line = self.place(position)
        return f"line {line}" if file == self._files[0][1] else f"{file}, line {line}"

    def excerpt(self, position: int) -> str:
        line = self._text[position : position + EXCERPT_LENGTH + 1].partition("\n")[0]
        return line[:EXCERPT_LENGTH].rstrip() + "..." * (len(line.rstrip()) > EXCERPT_LENGTH)
