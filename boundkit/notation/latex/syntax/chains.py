"""What a formula holds, in order: chains of relations, and the words between them."""

from dataclasses import dataclass

from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.tokens import LatexError


@dataclass(frozen=True)
class Words:
    r"""Text or punctuation. `\forall` is "for all", `\exists` "there is", and an arrow its command."""

    text: str
    start: int
    references: tuple[str, ...] = ()  # the labels that it cites


@dataclass(frozen=True)
class Side:
    phrase: Term | LatexError  # the error says why it could not be read
    tex: str  # as it was typed, with the author's macros written out
    guess: str = ""  # why the reading is likely but not certain; nothing may be refuted on it


@dataclass(frozen=True)
class Sign:
    r"""`op` is the phrase's operator, or := or =: for a definition, or a spelling that is not known."""

    op: str
    start: int
    tex: str
    labels: tuple[str, ...] = ()  # of its row
    reason: tuple[Item, ...] = ()  # what is said of this step alone: over the sign, in \tag or beside its row


@dataclass(frozen=True)
class Chain:
    """`sides[0] signs[0] sides[1] ...`. A lone expression has no signs. In `a, b > 0` one side is a list."""

    sides: tuple[Side | None, ...]  # the first is None where it continues an earlier display
    signs: tuple[Sign, ...]
    start: int
    starts_row: bool = True


type Item = Chain | Words
