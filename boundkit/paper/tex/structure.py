"""The commands that give a paper its parts: sections, environments, headings, labels and references."""

import re
from collections.abc import Callable
from dataclasses import replace

from boundkit.notation.latex.tokens import Token, spelled
from boundkit.paper.tex import environments, text_commands
from boundkit.paper.tex.expansion import DISPLAY, Expander
from boundkit.paper.tex.mathematics import environment_of, is_known_opening, may_open_formula
from boundkit.paper.tex.outline import Outline
from boundkit.paper.tex.pieces import Mark, Marking, Math, Piece, Text

THEOREM_DECLARATIONS = (
    r"\newtheorem",
    r"\spnewtheorem",
    r"\newmdtheoremenv",
    r"\newtcbtheorem",
    r"\declaretheorem",
)

_LONGEST_HEADING = 150  # tokens


def _is_display(piece: Piece) -> bool:
    return isinstance(piece, Math) and piece.displayed


class Structure:
    def __init__(self, tex: Expander, read_title: Callable[[list[Token]], list[Piece]]) -> None:
        self.outline = Outline()
        self._tex, self._read_title = tex, read_title
        self._theorems: dict[str, str] = {}  # what each declared environment prints as

    def follow(self, token: Token) -> bool:
        """Whether the token is one of these commands."""
        text = token.text
        if text in _HANDLERS:
            _HANDLERS[text](self, token)
        elif environment_of(text):
            (self._begin if text.startswith(r"\begin") else self._end)(token)
        elif text_commands.REFERENCE.fullmatch(text):
            self._reference(token)
        elif text_commands.CITATION.fullmatch(text):
            keys = spelled(self._tex.take(token, "s o o m")[-1])
            self.outline.add(Mark(token.start, Marking.CITATION, keys))
        elif text == "Proof" and self.outline.at_line_start and self._tex.stream.peek().text in (".", ":"):
            self._run_in(token, [token])
        else:
            return False
        return True

    # Headings

    def _titled(self, mark: Mark, title: list[Token]) -> tuple[Mark, list[Piece]]:
        """The mark with its title, and the title's own pieces."""
        pieces = self._read_title(title) if title else []
        shown = (piece for piece in pieces if isinstance(piece, Text | Math))
        words = "".join(x.text if isinstance(x, Text) else f"${spelled(x.tokens)}$" for x in shown)
        cited = tuple(x.name for x in pieces if isinstance(x, Mark) and x.kind is Marking.REFERENCE)
        return replace(mark, title=" ".join(words.split()), references=cited), pieces

    def _add_from_title(self, mark: Mark, pieces: list[Piece]) -> None:
        """A heading such as "Case $x > 0$" is part of the argument. Others only give labels and sources."""
        argues = mark.kind is Marking.ITEM or mark.name == "paragraph" or "case" in mark.title.lower()
        whole = argues and any(isinstance(piece, Math) for piece in pieces)
        for piece in pieces:
            is_tie = isinstance(piece, Mark) and piece.kind in (Marking.LABEL, Marking.CITATION)
            if whole or is_tie or _is_display(piece):
                self.outline.add(piece)
        if whole and not mark.title.endswith((".", ":")):
            self.outline.write(". ", mark.start)

    def _heading(self, command: Token) -> None:
        r"""A section or an item, which may stand for an environment, as \paragraph{Proof} does."""
        if command.text == r"\item":
            mark, arguments = Mark(command.start, Marking.ITEM), "o"
        else:
            level = command.text[1:].replace("subparagraph", "paragraph")
            mark, arguments = Mark(command.start, Marking.SECTION, level), "s o m"
        mark, pieces = self._titled(mark, self._tex.take(command, arguments)[-1])
        if mark.name in ("", "paragraph") and (name := environments.run_in_name(mark.title)):
            self.outline.begin_run_in(replace(mark, kind=Marking.BEGIN, name=name))
        else:
            (self.outline.section if mark.name else self.outline.add)(mark)
        self._add_from_title(mark, pieces)

    def _emphasis(self, token: Token) -> None:
        r"""\textbf{...} or {\bf ...}, which at the start of a line may be a heading."""
        stream, is_brace = self._tex.stream, token.text == "{"
        self.outline.write("", token.start, token.spaced)
        expected = text_commands.FONT_SWITCHES if is_brace else {"{"}
        if self.outline.at_line_start and stream.peek().text in expected:
            stream.push([token] * is_brace)
            self._run_in(token, stream.argument(token))
        elif is_brace:
            self._tex.open_group()

    def _run_in(self, opening: Token, heading: list[Token]) -> None:
        stream, mark = self._tex.stream, Mark(opening.start, Marking.BEGIN)
        mark, pieces = self._titled(mark, heading if len(heading) < _LONGEST_HEADING else [])
        name, following = environments.run_in_name(mark.title), stream.peek().text
        sentence_goes_on = following.isalpha() and following.islower() and not mark.title.endswith((".", ":"))
        if name and not sentence_goes_on:
            if following in (".", ":"):
                stream.pop()
            self.outline.begin_run_in(replace(mark, name=name))
            self._add_from_title(mark, pieces)
        else:
            self.outline.at_line_start = False
            stream.push([Token("{", opening.start), *heading, Token("}", opening.start)])

    # Environments

    def declare_theorem(self, command: Token) -> None:
        if command.text == r"\declaretheorem":
            before, name, after = self._tex.take(command, "o m o")
            given = re.search(r"\b(?:name|title|heading) ?= ?([^,]*)", f"{spelled(before)},{spelled(after)}")
            title = given[1] if given else ""
        else:
            _, name, _, heading = self._tex.take(command, "o m o m" if "tcb" in command.text else "s m o m")
            title = spelled(self._tex.expanded(heading))
        bare = spelled(name).rstrip("*")
        self._theorems[bare] = environments.titled_name(title) or environments.printed_name(bare)

    def expands_itself(self, macro: str) -> bool:
        """An author's environment goes through `_begin` and `_end`, unless it is part of a formula."""
        if not (name := environment_of(macro)):
            return False
        is_text = not self._tex.in_math and (name in self._theorems or not may_open_formula(macro))
        return is_text or is_known_opening(rf"\begin{{{name}}}")

    def _has_own_meaning(self, name: str) -> bool:
        """Whether the environment is to be read by what its author made of it."""
        opening, macros = rf"\begin{{{name}}}", self._tex.macros
        if opening not in macros or name in self._theorems or self._tex.is_low_level(opening):
            return False
        takes_its_body = rf"\end{{{name}}}" not in macros
        return (
            takes_its_body
            or not environments.is_plain(name)
            or bool(DISPLAY.search(spelled(macros[opening].body)))
        )

    def _printed(self, typed: str) -> str:
        return self._theorems.get(typed.rstrip("*")) or environments.printed_name(typed)

    def _begin(self, token: Token) -> None:
        typed, tex = environment_of(token.text), self._tex
        if self._has_own_meaning(typed):
            if rf"\end{{{typed}}}" in tex.macros:
                self.outline.begin_own(typed, token.start)
            tex.expand(token)
            return
        tex.open_group()
        bare, name, title = typed.rstrip("*"), self._printed(typed), list[Token]()
        if bare in environments.LAYOUT:
            name = ""
            tex.take(token, environments.LAYOUT[bare])
        elif bare == "restatable":
            title, kind, _ = tex.take(token, "o m m")
            name = self._printed(spelled(kind))
        elif name in environments.UNTITLED:
            tex.take(token, environments.ARGUMENTS.get(bare, "o"))
        elif token.text in tex.macros and tex.macros[token.text].parameters:
            title = tex.macros[token.text].arguments(token, tex.stream)[-1]
        elif name not in ("footnote", "caption"):
            (title,) = tex.take(token, "o")
        mark, pieces = self._titled(Mark(token.start, Marking.BEGIN, name), title)
        self.outline.begin(typed, mark)
        self._add_from_title(mark, pieces)

    def _end(self, token: Token) -> None:
        typed = environment_of(token.text)
        if token.kind == "closed":
            self.outline.end(typed, token.start)
        elif self._has_own_meaning(typed) and token.text in self._tex.macros:
            self._tex.stream.push([token._replace(kind="closed")])  # it comes back after the author's ending
            self._tex.expand(token)
        else:
            self._tex.close_group()
            self.outline.end(typed, token.start)

    # Within a paragraph

    def _reference(self, command: Token) -> None:
        labels = self._tex.take(command, "o" if command.text == r"\hyperref" else "s m")[-1]
        for label in spelled(self._tex.expanded(labels)).split(","):
            self.outline.write("", command.start, command.spaced)
            self.outline.add(Mark(command.start, Marking.REFERENCE, label.strip()))

    def _label(self, command: Token) -> None:
        name = spelled(self._tex.expanded(self._tex.take(command, "o m")[-1]))
        self.outline.add(Mark(command.start, Marking.LABEL, name))

    def _line_break(self, command: Token) -> None:
        if not self._tex.stream.peek().spaced:
            self._tex.take(command, "s o")
        self.outline.write(" ", command.start)
        self.outline.at_line_start = True

    def _ensure_math(self, command: Token) -> None:
        if self._tex.stream.peek().text != "$":
            inside = self._tex.stream.argument(command)
            self._tex.push(command, [command.retyped(r"\("), *inside, command.retyped(r"\)")])


_HANDLERS: dict[str, Callable[[Structure, Token], object]] = {
    **dict.fromkeys((*text_commands.SECTIONS, r"\item"), Structure._heading),
    **dict.fromkeys(("{", *text_commands.EMPHASES), Structure._emphasis),
    **dict.fromkeys(("}", r"\endgroup"), lambda self, token: self._tex.close_group()),
    **dict.fromkeys(text_commands.PROOF_ENDS, lambda self, token: self.outline.end_proof(token.start)),
    **dict.fromkeys((r"\\", r"\newline"), Structure._line_break),
    r"\begingroup": lambda self, token: self._tex.open_group(),
    r"\par": lambda self, token: self.outline.paragraph(token.start),
    r"\label": Structure._label,
    r"\ensuremath": Structure._ensure_math,
}
