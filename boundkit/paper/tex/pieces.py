"""What a paper's source is made of. Each piece has its position, which `Source.place` turns into a line."""

from dataclasses import dataclass
from enum import StrEnum

from boundkit.notation.latex.macros import Macros
from boundkit.notation.latex.tokens import LatexError, Token


@dataclass(frozen=True)
class Text:
    """Running words as the page shows them, without commands or braces."""

    start: int
    text: str


@dataclass(frozen=True)
class Math:
    r"""Its tokens have the author's macros written out. A display keeps its \begin and \end."""

    start: int
    displayed: bool
    tokens: list[Token]
    error: LatexError | None = None  # why it has no tokens


class Marking(StrEnum):
    SECTION = "section"  # named part, chapter, section, subsection, subsubsection or paragraph
    BEGIN = "begin"  # named as it prints: theorem, lemma, proof, definition, footnote, itemize, ...
    END = "end"
    ITEM = "item"
    PARAGRAPH = "paragraph"
    LABEL = "label"
    REFERENCE = "reference"  # named by the label that it cites
    CITATION = "citation"


@dataclass(frozen=True)
class Mark:
    start: int
    kind: Marking
    name: str = ""
    title: str = ""  # of a section, or in the square brackets of a theorem or a proof
    references: tuple[str, ...] = ()  # the labels that the title cites


@dataclass(frozen=True)
class Directive:
    """A `% boundkit:` comment."""

    start: int
    text: str
    macros: Macros  # for `mathematics.written_out`


type Piece = Text | Math | Mark | Directive
