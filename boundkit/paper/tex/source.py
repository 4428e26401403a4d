"""Walks a paper, with the files that it inputs, and gives its pieces in order."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from boundkit.errors import InputError
from boundkit.notation.latex.macros import Macros, specified
from boundkit.notation.latex.tokens import LatexError, Token, spelled
from boundkit.paper.tex import environments, text_commands
from boundkit.paper.tex.expansion import Expander, RunawayError, package_macros
from boundkit.paper.tex.files import Files, Place, has_preamble, read_text
from boundkit.paper.tex.inputs import INPUT_COMMANDS, LIBRARIES, find, may_input, read_inputs
from boundkit.paper.tex.mathematics import environment_of, is_known_opening, may_open_formula, read_formula
from boundkit.paper.tex.outline import Outline
from boundkit.paper.tex.pieces import Directive, Mark, Marking, Math, Piece, Text
from boundkit.paper.tex.strays import RunningText

__all__ = ["Place", "Source", "read_text"]

EXPANSION_PER_CHARACTER = 20


class Source:
    """The pieces of a paper in order. Their positions run on from one file to the next; see `place`."""

    def __init__(self, text: str, path: Path | None = None) -> None:
        self.notes: list[str] = []
        self.paths = [path.resolve()] if path else []  # of every file that was read
        self.folder = str(path.parent) if path else ""  # as the caller named it
        self._open = list(self.paths)
        self._folders = tuple(opened.parent for opened in self._open)
        self._files, self._tex, self._outline = Files(), Expander(), Outline()
        self._running = RunningText()
        self._tex.kept = self._is_kept
        self._theorems: dict[str, str] = {}  # what each declared environment prints as
        self._directives: list[tuple[int, str]] = []  # those to come in this file, the last one first
        self._in_preamble, self._in_package, self._reached = has_preamble(text), False, 0
        self._read_file(text, path.name if path else "")
        self._add_strays()
        self.pieces: list[Piece] = self._outline.finish(self._reached)
        self.macros: Macros = self._tex.macros  # as they are at the end

    @property
    def contents(self) -> list[object]:
        """All that the pieces and the notes were made from, as JSON."""
        return [*self._files.contents, self.notes]

    def place(self, position: int) -> Place:
        return self._files.place(position)

    def where(self, position: int) -> str:
        return self._files.where(position)

    def explained(self, error: LatexError) -> str:
        return f"{error} (at {self._files.excerpt(error.position)})"

    def _note(self, position: int, what: str, obstacle: str) -> None:
        self.notes.append(f"{self.where(position)}: {what} was not read: {obstacle}")

    # The walk

    def _read_file(self, text: str, name: str) -> None:
        tokens, directives = self._files.load(text, name, self._in_package)
        outer, self._directives = self._directives, directives[::-1]
        self._tex.allowance += EXPANSION_PER_CHARACTER * len(text)
        if not self._read(tokens):
            self._add_directives(sys.maxsize)
        self._tex.skipped.clear()
        self._directives = outer

    def _read(self, tokens: list[Token]) -> bool:
        """Whether a command ended the reading."""
        tex = self._tex
        with tex.reading(tokens):
            while True:
                try:
                    if not (token := tex.next()):
                        return False
                    self._reached = token.start
                    if self._directives:
                        self._add_directives(token.start)
                    if token.text == r"\end{document}" or (
                        token.text == r"\endinput" and tex.stream.peek().text != r"\fi"
                    ):
                        return True
                    self._typeset(token)
                except LatexError as error:
                    self._recover(error)

    def _recover(self, error: LatexError) -> None:
        if self._in_package:  # it may do what only TeX can follow
            return
        if isinstance(error, RunawayError):
            self._note(error.position, self._files.excerpt(error.position), str(error))
        elif str(error).startswith(r"\if") and not self._tex.stream:
            self._note(error.position, "the rest of the file", str(error))
        elif "lacks" not in str(error):
            raise InputError(f"{self.where(error.position)}: {error}") from None

    def _add_directives(self, reached: int) -> None:
        while self._directives and self._directives[-1][0] < reached:
            start, text = self._directives.pop()
            if not any(start in hidden for hidden in self._tex.skipped):
                self._outline.add(Directive(start, text, dict(self._tex.macros)))

    def _add_strays(self) -> None:
        for error in self._running.take_strays():
            self._outline.add(Math(error.position, True, [], error))

    def _typeset(self, token: Token) -> None:
        text = token.text
        if text in _EVERYWHERE:
            return _EVERYWHERE[text](self, token)
        if self._in_preamble or self._in_package:
            return self._note_unknown_input(token)
        if text.isalnum():
            token = self._tex.stream.word(token)
            if token.text == "Proof" and self._outline.at_line_start and self._tex.stream.peek().text in ".:":
                return self._run_in(token, [token])
            self._outline.write(token.text, token.start, token.spaced)
        elif may_open_formula(text):
            return self._formula(token)
        elif text in _IN_TEXT:
            _IN_TEXT[text](self, token)
        elif environment_of(text):
            (self._begin if text.startswith(r"\begin") else self._end)(token)
        elif text_commands.REFERENCE.fullmatch(text):
            self._reference(token)
        elif text_commands.CITATION.fullmatch(text):
            self._outline.add(Mark(token.start, Marking.CITATION, spelled(self._take(token, "s o o m")[-1])))
        else:
            self._note_unknown_input(token)
            self._outline.write(text_commands.shown(token, self._tex.stream), token.start, token.spaced)
        self._running.add(token)

    def _take(self, command: Token, arguments: str) -> list[list[Token]]:
        """Its arguments. One that is left out is empty."""
        return [
            parameter._replace(default=()).take(command, self._tex.stream)
            for parameter in specified(arguments)
        ]

    # Mathematics

    def _formula(self, opening: Token) -> None:
        self._add_strays()
        math = read_formula(opening, self._tex)
        if math.tokens and all(token.text in text_commands.PROOF_ENDS for token in math.tokens):
            return self._outline.end_proof(opening.start)
        if math.tokens:  # a directive inside a display counts for all of it
            self._add_directives(max(token.start for token in math.tokens))
        self._outline.write("", opening.start, opening.spaced)
        self._outline.add(math)

    def _ensure_math(self, command: Token) -> None:
        inside = self._tex.stream.argument(command)
        self._tex.push(command, [command.retyped(r"\("), *inside, command.retyped(r"\)")])

    # Structure

    def _titled(self, mark: Mark, title: list[Token]) -> tuple[Mark, list[Piece]]:
        """The mark with its title, and the title's own pieces."""
        outer = self._outline, self._running, self._directives
        self._outline, self._running, self._directives = Outline(), RunningText(), []
        self._outline.at_line_start = False
        try:
            self._read(title)
            pieces = self._outline.finish(mark.start)
        finally:
            self._outline, self._running, self._directives = outer
        words = (
            p.text if isinstance(p, Text) else f"${spelled(p.tokens)}$"
            for p in pieces
            if isinstance(p, Text | Math)
        )
        cited = tuple(p.name for p in pieces if isinstance(p, Mark) and p.kind is Marking.REFERENCE)
        return replace(mark, title=" ".join("".join(words).split()), references=cited), pieces

    def _add_from_title(self, mark: Mark, pieces: list[Piece]) -> None:
        """A heading such as "Case $x > 0$" is part of the argument. Others only give labels and sources."""
        argues = mark.kind is Marking.ITEM or mark.name == "paragraph" or "case" in mark.title.lower()
        whole = argues and any(isinstance(piece, Math) for piece in pieces)
        for piece in pieces:
            kind = piece.kind if isinstance(piece, Mark) else None
            if (
                whole
                or kind in (Marking.LABEL, Marking.CITATION)
                or (isinstance(piece, Math) and piece.displayed)
            ):
                self._outline.add(piece)
        if whole and not mark.title.endswith((".", ":")):
            self._outline.write(". ", mark.start)

    def _section(self, command: Token) -> None:
        self._add_strays()
        level = command.text[1:].replace("subparagraph", "paragraph")
        mark, pieces = self._titled(
            Mark(command.start, Marking.SECTION, level), self._take(command, "s o m")[-1]
        )
        name = environments.run_in_name(mark.title)
        if name and level == "paragraph":
            self._outline.begin_run_in(replace(mark, kind=Marking.BEGIN, name=name))
        else:
            self._outline.section(mark)
        self._add_from_title(mark, pieces)

    def _item(self, command: Token) -> None:
        mark, pieces = self._titled(Mark(command.start, Marking.ITEM), self._take(command, "o")[0])
        if name := environments.run_in_name(mark.title):
            self._outline.begin_run_in(replace(mark, kind=Marking.BEGIN, name=name))
        else:
            self._outline.add(mark)
        self._add_from_title(mark, pieces)

    def _emphasis(self, token: Token) -> None:
        r"""\textbf{...} or {\bf ...}, which may be a heading."""
        stream = self._tex.stream
        if token.text == "{":
            if not (self._outline.at_line_start and stream.peek().text in text_commands.FONT_SWITCHES):
                self._tex.open_group()
                return self._outline.write("", token.start, token.spaced)
            stream.push([token])
        self._outline.write("", token.start, token.spaced)
        if self._outline.at_line_start and stream.peek().text == "{":
            self._run_in(token, stream.argument(token))

    def _run_in(self, opening: Token, heading: list[Token]) -> None:
        stream, mark = self._tex.stream, Mark(opening.start, Marking.BEGIN)
        if len(heading) < text_commands.LONGEST_HEADING:
            mark, pieces = self._titled(mark, heading)
        name = environments.run_in_name(mark.title)
        if name and (
            mark.title[-1] in ".:" or not stream.peek().text.islower() or stream.peek().text[0] == "\\"
        ):
            _ = stream.skip(".") or stream.skip(":")
            self._outline.begin_run_in(replace(mark, name=name))
            self._add_from_title(mark, pieces)
        else:
            self._outline.at_line_start = False
            stream.push([Token("{", opening.start), *heading, Token("}", opening.start)])

    def _is_kept(self, text: str) -> bool:
        """An environment goes through `_begin` and `_end`, unless it is part of a formula."""
        if not (name := environment_of(text)):
            return False
        return is_known_opening(rf"\begin{{{name}}}") or (
            not self._tex.in_math and (name in self._theorems or not may_open_formula(text))
        )

    def _own_definition(self, token: Token) -> bool:
        """Whether the environment is to be read by what its author made of it."""
        name, tex = environment_of(token.text), self._tex
        opening = rf"\begin{{{name}}}"
        if opening not in tex.macros or name in self._theorems or tex.is_low_level(opening):
            return False
        body = spelled(tex.macros[opening].body)
        is_plain = environments.is_plain(name)
        return not is_plain or rf"\end{{{name}}}" not in tex.macros or bool(_OPENS_DISPLAY.search(body))

    def _begin(self, token: Token) -> None:
        typed, tex = environment_of(token.text), self._tex
        if self._own_definition(token):
            if token.text.replace(r"\begin", r"\end", 1) in tex.macros:
                self._outline.begin_own(typed, token.start)
            return tex.expand(token)
        tex.open_group()
        bare, title = typed.rstrip("*"), list[Token]()
        name = self._theorems.get(bare) or environments.printed_name(typed)
        if bare in environments.LAYOUT:
            name, _ = "", self._take(token, environments.LAYOUT[bare])
        elif bare == "restatable":
            title, kind, _ = self._take(token, "o m m")
            name = self._theorems.get(spelled(kind)) or environments.printed_name(spelled(kind))
        elif name in environments.UNTITLED:
            self._take(token, environments.ARGUMENTS.get(bare, "o"))
        elif token.text in tex.macros and tex.macros[token.text].parameters:
            title = tex.macros[token.text].arguments(token, tex.stream)[-1]
        elif name not in ("footnote", "caption"):
            (title,) = self._take(token, "o")
        mark, pieces = self._titled(Mark(token.start, Marking.BEGIN, name), title)
        self._outline.begin(typed, mark)
        self._add_from_title(mark, pieces)

    def _end(self, token: Token) -> None:
        if token.kind != "closed" and self._own_definition(token) and token.text in self._tex.macros:
            self._tex.stream.push([token._replace(kind="closed")])
            return self._tex.expand(token)
        if token.kind != "closed":
            self._tex.close_group()
        self._outline.end(environment_of(token.text), token.start)

    def _reference(self, command: Token) -> None:
        labels = self._take(command, "o" if command.text == r"\hyperref" else "s m")[-1]
        for label in spelled(self._tex.expanded(labels)).split(","):
            self._outline.write("", command.start, command.spaced)
            self._outline.add(Mark(command.start, Marking.REFERENCE, label.strip()))

    def _label(self, command: Token) -> None:
        name = spelled(self._tex.expanded(self._take(command, "o m")[-1]))
        self._outline.add(Mark(command.start, Marking.LABEL, name))

    def _line_break(self, command: Token) -> None:
        if not self._tex.stream.peek().spaced:
            self._take(command, "s o")
        self._outline.write(" ", command.start)
        self._outline.at_line_start = True

    # Preambles and other files

    def _begin_document(self, command: Token) -> None:
        self._in_preamble = False

    def _declare_theorem(self, command: Token) -> None:
        if command.text == r"\declaretheorem":
            before, name, after = self._take(command, "o m o")
            given = re.search(r"\b(?:name|title|heading) ?= ?([^,]*)", f"{spelled(before)},{spelled(after)}")
            title = given[1] if given else ""
        else:
            *_, name, _, heading = self._take(command, "o m o m" if "tcb" in command.text else "s m o m")
            title = spelled(self._tex.expanded(heading))
        bare = spelled(name).rstrip("*")
        self._theorems[bare] = environments.titled_name(
            re.sub(r"\\\w+", "", title)
        ) or environments.printed_name(bare)

    def _note_unknown_input(self, token: Token) -> None:
        if token.text[0] == "\\" and self._tex.stream.peek().text in ("{", "[") and not self._in_package:
            if may_input(token.text) and not environment_of(token.text):
                self._note(token.start, f"what {token.text} brings in", "the command is not known")

    def _input(self, command: Token) -> None:
        outer = self._folders, self._in_package
        for wanted in read_inputs(command, self._tex, self._folders):
            path, obstacle = find(wanted, self._open)
            if wanted.is_package:
                known = package_macros(wanted.name)
                self._tex.assign(
                    {name: macro for name, macro in known.items() if name not in self._tex.macros}
                )
                if known or path in self.paths:
                    continue
            if path is None:
                if not (wanted.is_package or self._in_package or wanted.name in LIBRARIES):
                    self._note(command.start, wanted.name, obstacle)
                continue
            self._open.append(path)
            self.paths.append(path)
            self._folders, self._in_package = wanted.folders, self._in_package or wanted.is_package
            text = read_text(path)
            self._in_preamble |= not self._in_package and has_preamble(text)
            self._read_file(text, path.relative_to(outer[0][-1]).as_posix())
            self._open.pop()
            self._folders, self._in_package = outer


_OPENS_DISPLAY = re.compile(r"\\\[|\$\$|\\begin\{(?:equation|align|eqnarray|gather|multline)")

type _Handler = Callable[[Source, Token], object]

_EVERYWHERE: dict[str, _Handler] = {
    **dict.fromkeys(INPUT_COMMANDS, Source._input),
    **dict.fromkeys(
        (r"\newtheorem", r"\spnewtheorem", r"\newmdtheoremenv", r"\newtcbtheorem", r"\declaretheorem"),
        Source._declare_theorem,
    ),
    r"\begin{document}": Source._begin_document,
}
_IN_TEXT: dict[str, _Handler] = {
    **dict.fromkeys(text_commands.SECTIONS, Source._section),
    **dict.fromkeys(("{", *text_commands.EMPHASES), Source._emphasis),
    **dict.fromkeys(("}", r"\endgroup"), lambda source, token: source._tex.close_group()),
    **dict.fromkeys(
        text_commands.PROOF_ENDS - {r"\hfill"}, lambda source, token: source._outline.end_proof(token.start)
    ),
    **dict.fromkeys((r"\\", r"\newline"), Source._line_break),
    r"\begingroup": lambda source, token: source._tex.open_group(),
    r"\par": lambda source, token: source._outline.paragraph(token.start),
    r"\item": Source._item,
    r"\label": Source._label,
    r"\ensuremath": Source._ensure_math,
}
