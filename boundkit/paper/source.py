"""Walks a paper, with the files that it inputs, for its mathematics and its `% boundkit:` comments."""

import bisect
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.notation.latex.cleaning import clean
from boundkit.notation.latex.macros import DEFINING_COMMANDS, Macro, Macros, define, latex_definition
from boundkit.notation.latex.reader import excerpt
from boundkit.notation.latex.spellings import keepers_in, told_apart
from boundkit.notation.latex.tokens import LatexError, Stream, Token, at_dollars, spelled, tokenize
from boundkit.notation.latex.vocabulary import ROW_ENVIRONMENTS
from boundkit.paper.inputs import INPUT_COMMANDS, find, may_input, read_inputs
from boundkit.paper.strays import RunningText

MAX_CHARACTERS = 5_000_000
MAX_FILES = 500

_HIDDEN = re.compile(
    r"""\\begin\s*\{(?P<environment>(?:[vV]erbatim|comment|lstlisting|minted|alltt|filecontents)\*?)\}
          .*?(?:\\end\s*\{(?P=environment)\}|\Z)
      | \\(?:verb\*?|lstinline)(?P<mark>[^A-Za-z\s{\[])[^\n]*?(?:(?P=mark)|$)
      | \\(?:url|href|lstinline)\{[^}\n]*\}?
      | %[^\n]*
      | (?P<escape>\\[%\\])""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_DIRECTIVE = re.compile(
    r"%+\s*boundkit(?:\s*:|\s+(?=(?:assum|integer|function|variable)))(.*)", re.IGNORECASE
)
_MATH_ENDS = {r"\begin{math}": r"\end{math}", r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_OPENS_DISPLAY = re.compile(r"\\\[|\\begin\{(equation|align|eqnarray|gather)\*?\}")
_STRUCTURE = frozenset({r"\begin", r"\end", r"\[", r"\]", "$"})
_LIKE_A_DISPLAY = re.compile(
    r"(?!subeq)\w*(?:equation|eqn|align|gather|multline|math|cases)\w*\W?", re.IGNORECASE
)
_THEOREMS = ("theorem", "lemma", "proposition", "corollary", "claim", "fact", "conjecture")
_ASIDES = frozenset({r"\tag", r"\intertext", r"\shortintertext", r"\overset", r"\stackrel", r"\underset"})
_NOT_CONDITIONALS = (r"\iff", r"\ifthenelse", r"\iftoggle", r"\ifbool")


class Place(NamedTuple):
    file: str
    line: int


@dataclass(frozen=True)
class Math:
    """One piece of mathematics, cleaned. Where that failed, `error` says why and there are no tokens."""

    start: int
    displayed: bool
    tokens: list[Token]
    error: LatexError | None = None
    before: str = ""  # the words since the last formula
    aside: bool = False  # a reason given in the next display, for its steps from `start` on


@dataclass(frozen=True)
class Directive:
    start: int
    text: str
    macros: Macros


Piece = Math | Directive | LatexError  # the last is mathematics that is not even known to be a display


def read_text(path: Path) -> str:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(MAX_CHARACTERS + 1)
    if "\0" in text:
        raise InputError(f"{path} is not LaTeX source in UTF-8")
    return text


class Source:
    """The pieces of a paper in order. Their positions run on from one file to the next; see `place`."""

    def __init__(self, text: str, path: Path | None = None) -> None:
        self.notes: list[str] = []
        self._folders = (path.resolve().parent,) if path else tuple[Path, ...]()
        self._open = [path.resolve()] if path else []
        self._text = ""
        self._files: list[tuple[int, str]] = []
        self._line_starts: list[int] = []
        self._macros: Macros = {}
        self._titles: dict[str, str] = {}
        self._words: list[Token] = []
        self._running = RunningText()
        self._in_preamble = r"\begin{document}" in _HIDDEN.sub("", text)
        self._budget = 0  # of tokens from macros that open displays
        try:
            pieces = [*self._walk(text, path.name if path else ""), *self._strays()]
        except LatexError as error:
            raise InputError(f"{self.where(error.position)}: {error}") from None
        self.keepers = keepers_in(piece.tokens for piece in pieces if isinstance(piece, Math))
        self.pieces = [
            replace(piece, tokens=told_apart(piece.tokens, self.keepers))
            if isinstance(piece, Math)
            else piece
            for piece in pieces
        ]
        self.last_words = spelled(self._words)

    def place(self, position: int) -> Place:
        start, name = self._files[bisect.bisect_right(self._files, position, key=lambda file: file[0]) - 1]
        lines = self._line_starts
        return Place(name, bisect.bisect_right(lines, position) - bisect.bisect_left(lines, start))

    def where(self, position: int) -> str:
        file, line = self.place(position)
        return f"line {line}" if file == self._files[0][1] else f"{file}, line {line}"

    def explained(self, error: LatexError) -> str:
        return f"{error} (at {excerpt(self._text, error.position)})"

    def _load(self, text: str, name: str) -> tuple[Stream, list[tuple[int, str]]]:
        """A file's tokens, without what TeX does not typeset, and its directives, the last one first."""
        start = len(self._text)
        if start + len(text) > MAX_CHARACTERS or len(self._files) == MAX_FILES:
            raise InputError(f"a paper may have {MAX_CHARACTERS:,} characters in {MAX_FILES} files")
        self._budget += 1000 + 10 * len(text)
        directives = []

        def hide(found: re.Match[str]) -> str:
            if directive := _DIRECTIVE.match(found[0]):
                directives.append((start + found.start(), directive[1].strip()))
            return found[0] if found["escape"] else " " * len(found[0])

        text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")) + "\n"
        self._files.append((start, name))
        self._line_starts += [start, *(start + end.end() for end in re.finditer("\n", text[:-1]))]
        self._text += _HIDDEN.sub(hide, text)
        return Stream(tokenize(self._text, start)), directives[::-1]

    def _walk(self, text: str, name: str) -> Iterator[Piece]:
        stream, directives = self._load(text, name)
        while token := self._next(stream):
            found: list[Piece] = []
            reached = token.start
            if token.text in DEFINING_COMMANDS:
                define(token, stream, self._macros)
            elif token.text in (r"\newenvironment", r"\renewenvironment"):
                self._define_environment(token, stream)
            elif token.text == r"\newtheorem":
                self._define_theorem(token, stream)
            elif token.text == r"\iffalse":
                end = _skip_conditional(stream)
                directives = [item for item in directives if not token.start < item[0] < end]
                if end == sys.maxsize:
                    self._note(token, "the rest of the file", r"\iffalse is never closed")
            elif token.text == r"\end{document}" or (token.text == r"\endinput" and not stream.skip(r"\fi")):
                break
            elif token.text == r"\begin{document}":
                self._words.append(token)
                self._running, self._in_preamble = RunningText(), False
            elif token.text not in INPUT_COMMANDS:
                found = self._math(token, stream)
            if found and isinstance(found[-1], Math) and found[-1].tokens:
                reached = found[-1].tokens[-1].start  # a directive inside a display counts for all of it
            while directives and directives[-1][0] < reached:
                yield Directive(*directives.pop(), dict(self._macros))
            yield from found
            if token.text in INPUT_COMMANDS:
                yield from self._input(token, stream)
        yield from (Directive(*item, dict(self._macros)) for item in reversed(directives) if not token)

    def _note(self, command: Token, what: str, obstacle: str) -> None:
        self.notes.append(f"{self.where(command.start)}: {what} was not read: {obstacle}")

    def _strays(self) -> list[LatexError]:
        return [] if self._in_preamble else self._running.take_strays()

    def _define_environment(self, command: Token, stream: Stream) -> None:
        stream.skip("*")
        name = spelled(stream.argument(command))
        opening, closing = latex_definition(command, stream), Macro(tuple(stream.argument(command)))
        if name.rstrip("*") not in ROW_ENVIRONMENTS:
            self._macros |= {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": closing}

    def _define_theorem(self, command: Token, stream: Stream) -> None:
        """An environment that prints as a lemma counts as one, whatever its name."""
        stream.skip("*")
        name = spelled(stream.argument(command)) if stream.peek().text == "{" else ""
        stream.optional()
        title = spelled(stream.argument(command)).lower() if stream.peek().text == "{" else ""
        if title in _THEOREMS:
            self._titles |= {f"{side}{{{name}}}": f"{side}{{{title}}}" for side in (r"\begin", r"\end")}

    def _next(self, stream: Stream) -> Token | None:
        r"""The next token, where `\begin{name}` is one. Macros that open or hide displays are expanded."""
        while stream:
            token = stream.pop()
            if token.text in (r"\begin", r"\end") and stream.peek().text == "{":
                token = token.retyped(f"{token.text}{{{spelled(stream.argument(token))}}}")
            macro = self._macros.get(token.text)
            if not macro or token.kind == "built-in" or stream.peek().text == "}":
                return token
            hides = macro.parameters and not macro.body
            if not (hides or self._has_structure(macro)):
                return token
            expansion = macro.expand(token, stream)
            self._budget -= len(expansion)
            if self._budget < 0:
                raise InputError(f"{self.where(token.start)}: {token.text} expands without end")
            stream.push(expansion)
        return None

    def _has_structure(self, macro: Macro) -> bool:
        """Whether it opens or closes a formula or inputs a file, itself or through other macros."""
        seen, waiting = set[str](), [macro]
        while waiting:
            used = {part.text for part in waiting.pop().body} - seen
            if used & _STRUCTURE or used & INPUT_COMMANDS:
                return True
            seen |= used
            waiting += [self._macros[name] for name in used if name in self._macros]
        return False

    def _math(self, opening: Token, stream: Stream) -> list[Piece]:
        """The formula that `opening` starts, if any, after the reasons that are given inside it."""
        text = "$$" if opening.text == "$" and not stream.peek().spaced and stream.skip("$") else opening.text
        environment = text.removeprefix(r"\begin{").removesuffix("}") if text.startswith(r"\begin{") else ""
        known = environment.rstrip("*") in ROW_ENVIRONMENTS or text in _MATH_ENDS
        if not (known or _LIKE_A_DISPLAY.fullmatch(environment)):
            if stream.peek().text in ("{", "[") and text not in self._macros and may_input(text):
                self._note(opening, f"what {text} brings in", "the command is not known")
            self._words.append(opening.retyped(self._titles[text]) if text in self._titles else opening)
            self._running.add(opening)
            return []
        strays = self._strays()
        before, self._words = spelled(self._words), []
        math, tokens = self._formula(opening, text, environment, stream)
        if not known:
            error = LatexError(f"the {environment} environment is not read", opening.start)
            math = replace(math, tokens=[], error=error)
        asides = self._asides(tokens) if math.displayed and not math.error else ()
        return [*strays, *asides, replace(math, before=before)]

    def _formula(
        self, opening: Token, text: str, environment: str, stream: Stream
    ) -> tuple[Math, list[Token]]:
        """Reads to the end of the formula, and gives its tokens as they were typed too."""
        displayed = text not in ("$", r"\(", r"\begin{math}")
        closing = _MATH_ENDS.get(text, rf"\end{{{environment}}}")
        tokens, depth = _environment_tokens(opening) if environment and displayed else [], 0
        while (token := self._next(stream)) and token.text != r"\end{document}":
            if (token.text == closing[0] == "$" and depth <= 0) or token.text == closing != "$":
                if closing == "$$":
                    stream.skip("$")
                return self._cleaned(opening.start, displayed, tokens), tokens
            previous = tokens[-1].start if tokens else opening.start
            # Markdown wraps a display in $$. TeX ends an inline formula with its paragraph.
            if (_OPENS_DISPLAY.match(token.text) and (tokens or closing != "$$")) or (
                not displayed and self._text.find("\n\n", previous, token.start) >= 0
            ):
                stream.push([token])
                break
            depth += (token.text == "{") - (token.text == "}")
            tokens += _environment_tokens(token)
        # It may have swallowed displays, so it is listed as they are.
        return Math(opening.start, True, [], LatexError(f"this {text} is never closed", opening.start)), []

    def _cleaned(self, start: int, displayed: bool, tokens: list[Token]) -> Math:
        try:
            return Math(start, displayed, clean(tokens, self._macros, quantities=True))
        except LatexError as error:
            return Math(start, displayed, [], error)

    def _asides(self, display: list[Token]) -> Iterator[Math]:
        r"""The formulas in \tag, in \intertext and over a relation."""
        stream, row = Stream(display), display[0].start if display else 0
        while stream:
            token = stream.pop()
            row = token.start if token.text == r"\\" else row
            if token.text not in _ASIDES or not (stream.skip("*") or stream.peek().text == "{"):
                continue
            parts = at_dollars(stream.argument(token))
            if len(parts) == 1 and "text" not in token.text and "tag" not in token.text:
                parts.insert(0, [])  # over a relation, it is mathematics
            for words, formula in zip(parts[::2], parts[1::2], strict=False):
                math = self._cleaned(row if token.text == r"\tag" else token.start, False, formula)
                yield replace(math, before=spelled(words), aside=True)

    def _input(self, command: Token, stream: Stream) -> Iterator[Piece]:
        outer = self._folders
        for wanted in read_inputs(command, stream, outer):
            path, obstacle = find(wanted, self._open)
            if path is None:
                if not wanted.is_package:
                    self._note(command, wanted.name, obstacle)
                continue
            self._open.append(path)
            self._folders = wanted.folders
            pieces = list(self._walk(read_text(path), path.relative_to(outer[-1]).as_posix()))
            if wanted.is_package:  # it typesets nothing
                pieces = [piece for piece in pieces if isinstance(piece, Directive)]
                self._running = RunningText()
            yield from pieces
            self._open.pop()
            self._folders = outer


def _environment_tokens(token: Token) -> list[Token]:
    if not token.text.startswith((r"\begin{", r"\end{")):
        return [token]
    return [part._replace(start=token.start) for part in tokenize(token.text)]


def _skip_conditional(stream: Stream) -> int:
    r"""Skip what \iffalse hides, and give the position at which it ends."""
    depth, end = 1, 0
    while stream and depth:
        text, end, *_ = stream.pop()
        if text == r"\fi" or (text == r"\else" and depth == 1):
            depth -= 1
        elif text.startswith(r"\if") and text not in _NOT_CONDITIONALS:
            depth += 1
    return sys.maxsize if depth else end
