"""Random variables that are taken together, as XY, (X, Y) and X_1, ..., X_n are."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, ZERO, Term
from boundkit.notation.meaning.symbols import Context, Sort
from boundkit.notation.phrases import binder_of, font_of, head_of, letter_of
from boundkit.paper.argument.matching import flattened

_RUN = "_{·..·}"
_SCRIPTS = {"subscript": "_{·}", "superscript": "^{(·)}", "**": "^{·}"}


class Piece(NamedTuple):
    """One variable, or a run of a family from one of its `indices` to the other."""

    letter: str
    shape: str = ""
    indices: tuple[Term, ...] = ()

    @property
    def spelling(self) -> str:
        return self.letter + self.shape


type Group = frozenset[Piece]
type Cut = tuple[Term, int]  # just after the index that is their sum


def pieces_in(phrase: Term, context: Context) -> list[Piece] | None:
    """None unless it lists variables and nothing else."""
    if phrase.op in ("list", "*", "(,)"):
        if phrase.op == "*" and any(_is_coefficient(x, context) for x in phrase.args):
            return None
        parts = [pieces_in(arg, context) for arg in phrase.args]
        return None if None in parts else [piece for part in parts for piece in part or ()]
    if phrase.op in ("sequence", "prod"):
        _, letters, condition, body = binder_of(phrase)
        is_run = condition.op == "range" and body.op == "subscript" and body.args[1:] == letters
        is_run = is_run and _is_variable(body.args[0], context)
        return [Piece(body.args[0].name, _RUN, condition.args[1:])] if is_run else None
    if phrase.op in _SCRIPTS and _is_variable(phrase.args[0], context):
        name, scripts = phrase.args[0].name, phrase.args[1:]
        if phrase.op == "subscript" and len(scripts) == 1:
            return [Piece(name, _RUN, scripts * 2)]
        return [Piece(name, _SCRIPTS[phrase.op] * len(scripts), scripts)]
    return [Piece(phrase.name)] if _is_variable(phrase, context) else None


def _is_coefficient(factor: Term, context: Context) -> bool:
    """As the A of a product AX is."""
    said = context.of(head_of(factor).name)
    return said.random is False or (said.stated and said.sort is Sort.MATRIX)


def _is_variable(letter: Term, context: Context) -> bool:
    """P and Q are laws, and a script letter is a set or an event."""
    name = letter_of(letter.name)
    is_capital = len(name) == 1 and name.isupper() and name not in "PQ"
    is_plain = font_of(letter.name) not in ("mathcal", "mathscr", "mathbb")
    return is_capital and is_plain and context.of(letter.name).sort is not Sort.EVENT


def in_order(group: Iterable[Piece]) -> list[Piece]:
    return sorted(group, key=lambda piece: (piece.spelling, repr(piece.indices)))


class Runs:
    """Cuts the runs of a question where others begin or end, so that groups can be compared as sets."""

    def __init__(self, pieces: Sequence[Piece]) -> None:
        self._families = {piece.letter for piece in pieces if piece.shape == _RUN}
        self._written: dict[str, list[tuple[Cut, Cut]]] = {name: [] for name in self._families}
        for piece in map(self._as_run, pieces):
            if piece.shape == _RUN:
                self._written[piece.letter].append(_cuts(piece))

    def _as_run(self, piece: Piece) -> Piece:
        """Beside X_i, the X^n is the first n of them."""
        is_prefix = piece.shape == _SCRIPTS["**"] and piece.letter in self._families and piece.indices[0].free
        return Piece(piece.letter, _RUN, (ONE, *piece.indices)) if is_prefix else piece

    def split(self, pieces: Iterable[Piece]) -> Group:
        return frozenset(part for piece in pieces for part in self._split(self._as_run(piece)))

    def _split(self, piece: Piece) -> Iterator[Piece]:
        written = self._written.get(piece.letter, []) if piece.shape == _RUN else []

        def is_ordered(one: Cut, other: Cut) -> bool:  # a run that is written does not go backwards
            return _precedes(one, other) or any(_precedes(one, a) and _precedes(b, other) for a, b in written)

        for cut in (cut for ends in written for cut in ends):
            low, high = _cuts(piece)
            is_inside = not (_precedes(cut, low) or _precedes(high, cut))
            if is_inside and is_ordered(low, cut) and is_ordered(cut, high):
                for ends in pairwise((low, cut, high)):
                    yield from self._split(_run(piece.letter, *ends))
                return
        yield piece


def joined(group: Group) -> list[Piece]:
    """In order, with runs that touch made one."""
    runs = [piece for piece in in_order(group) if piece.shape == _RUN]
    for one, other in ((a, b) for a in runs for b in runs if a.letter == b.letter and a != b):
        (low, end), (start, high) = _cuts(one), _cuts(other)
        if end == start:
            return joined(group - {one, other} | {_run(one.letter, low, high)})
    return in_order(group)


def is_long(piece: Piece) -> bool:
    return piece.shape == _RUN and piece.indices[0] is not piece.indices[1]


def _precedes(one: Cut, other: Cut) -> bool:
    return one[0] is other[0] and one[1] <= other[1]


def _cuts(run: Piece) -> tuple[Cut, Cut]:
    def cut(index: Term, step: int) -> Cut:
        parts = index.args if index.op == "+" else (index,)
        whole = [x for x in parts if x.op == "number" and x.value.denominator == 1]
        return terms.add(*(x for x in parts if x not in whole)), int(sum(x.value for x in whole)) + step

    return cut(run.indices[0], -1), cut(run.indices[1], 0)


def _run(letter: str, low: Cut, high: Cut) -> Piece:
    def index(base: Term, offset: int) -> Term:
        parts = (x for x in (base, terms.number(offset)) if x is not ZERO)
        return flattened(terms.add(*parts))

    return Piece(letter, _RUN, (index(low[0], low[1] + 1), index(*high)))
