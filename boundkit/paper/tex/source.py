"""Walks a paper, with the files that it inputs, and gives its pieces in order."""

import sys
from pathlib import Path

from boundkit.errors import InputError
from boundkit.notation.latex.macros import Macros
from boundkit.notation.latex.tokens import LatexError, MissingArgumentError, Token
from boundkit.paper.tex import text_commands
from boundkit.paper.tex.expansion import Expander, RunawayError, UnclosedConditionalError, package_macros
from boundkit.paper.tex.files import Files, Place, has_preamble, read_text
from boundkit.paper.tex.inputs import INPUT_COMMANDS, LIBRARIES, find, may_input, read_inputs
from boundkit.paper.tex.mathematics import environment_of, may_open_formula, read_formula
from boundkit.paper.tex.outline import Outline
from boundkit.paper.tex.packages import PACKAGES
from boundkit.paper.tex.pieces import Directive, Math, Piece
from boundkit.paper.tex.strays import RunningText
from boundkit.paper.tex.structure import THEOREM_DECLARATIONS, Structure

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
        self._files, self._tex, self._running = Files(), Expander(), RunningText()
        self._structure = Structure(self._tex, self._read_title)
        self._tex.kept, self._tex.before_defining = self._structure.expands_itself, self._add_directives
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

    @property
    def _outline(self) -> Outline:
        return self._structure.outline

    def place(self, position: int) -> Place:
        return self._files.place(position)

    def order(self, position: int) -> tuple[int, ...]:
        """Sorts positions as the page shows them, where an input file is in the middle of another."""
        return self._files.order(position)

    def where(self, position: int) -> str:
        return self._files.where(position)

    def explained(self, error: LatexError) -> str:
        return f"{error} (at {self._files.excerpt(error.position)})"

    def _note(self, position: int, what: str, obstacle: str) -> None:
        self.notes.append(f"{self.where(position)}: {what} was not read: {obstacle}")

    # The walk

    def _read_file(self, text: str, name: str) -> None:
        tokens, directives = self._files.load(text, name, self._reached, self._in_package)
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

    def _read_title(self, tokens: list[Token]) -> list[Piece]:
        outer = self._outline, self._running, self._directives
        self._structure.outline, self._running, self._directives = Outline(), RunningText(), []
        self._outline.at_line_start = False
        try:
            self._read(tokens)
            return self._outline.finish(tokens[0].start)
        finally:
            self._structure.outline, self._running, self._directives = outer

    def _recover(self, error: LatexError) -> None:
        """A package may do what only TeX can follow, and an unknown command may take a macro as it is."""
        if self._in_package or isinstance(error, MissingArgumentError):
            return
        if isinstance(error, RunawayError):
            formulas = (piece for piece in self._outline.pieces if isinstance(piece, Math))
            if sum(math.start == error.position for math in formulas) > 1:  # too many to check
                raise InputError(f"{self.where(error.position)}: a macro expands without end") from None
            self._note(error.position, self._files.excerpt(error.position), str(error))
        elif isinstance(error, UnclosedConditionalError):
            self._note(error.position, "the rest of the file", str(error))
        else:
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
        if text in INPUT_COMMANDS:
            self._input(token)
        elif text in THEOREM_DECLARATIONS:
            self._structure.declare_theorem(token)
        elif text == r"\begin{document}":
            self._in_preamble = False
        elif self._in_preamble or self._in_package:
            self._note_unknown_input(token)
        elif text.isalnum():
            word = self._tex.stream.word(token)
            if word.text != "Proof" or not self._structure.follow(word):
                self._outline.write(word.text, word.start, word.spaced)
            self._running.add(word)
        elif may_open_formula(text):
            self._formula(token)
        else:
            if text in text_commands.SECTIONS:
                self._add_strays()
            if not self._structure.follow(token):
                self._note_unknown_input(token)
                self._outline.write(text_commands.shown(token, self._tex.stream), token.start, token.spaced)
            self._running.add(token)

    def _formula(self, opening: Token) -> None:
        self._add_strays()
        math = read_formula(opening, self._tex)
        if math.tokens and all(
            x.text in text_commands.PROOF_ENDS or x.text == r"\hfill" for x in math.tokens
        ):
            self._outline.end_proof(opening.start)
        elif math.tokens or math.displayed or math.error:
            if self._directives and math.tokens:  # one inside a display counts for all of it
                self._add_directives(max(token.start for token in math.tokens))
            self._outline.write("", opening.start, opening.spaced)
            self._outline.add(math)

    # Other files

    def _note_unknown_input(self, token: Token) -> None:
        is_command = token.text[0] == "\\" and not environment_of(token.text) and not self._in_package
        if is_command and self._tex.stream.peek().text in ("{", "[") and may_input(token.text):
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
                if wanted.name in PACKAGES or path in self.paths:
                    continue
            if path is None:
                if not (wanted.is_package or self._in_package or wanted.name in LIBRARIES):
                    self._note(command.start, wanted.name, obstacle)
                continue
            self._open.append(path)
            self.paths.append(path)
            self._folders, self._in_package = wanted.folders, self._in_package or wanted.is_package
            text, self._reached = read_text(path), command.start
            self._in_preamble |= not self._in_package and has_preamble(text)
            self._read_file(text, path.relative_to(outer[0][-1]).as_posix())
            self._open.pop()
            self._folders, self._in_package = outer
