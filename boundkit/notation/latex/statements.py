"""Splits a display into its statements, each a chain of sides and relations, and the text between them."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from boundkit.notation.latex.conventions import CLOSERS, ENDS_OPERAND, OPENERS, STARTS_OPERAND
from boundkit.notation.latex.tokens import Token

LAYOUT = ("row", "tab", "gap")
_TEXT = ("prose", "word", "arrow")
_PUNCTUATION = ("_COMMA", "stop")
_OPERATORS = ("RELATION", "SIGN", "TIMES", "OVER")
Row = list[list[Token]]


@dataclass
class Statement:
    """`sides[0] relations[0] sides[1] ...`; a first side that is empty continues an earlier chain."""

    before: list[Token]  # the text and punctuation between it and the statement before
    starts_row: bool
    apart: bool = True  # space or a column sets it off from the formula before
    sides: list[list[Token]] = field(default_factory=lambda: [[]])
    relations: list[Token] = field(default_factory=list)

    @property
    def is_empty(self) -> bool:
        return not self.relations and not self.sides[0]

    @property
    def start(self) -> int:
        return next(itertools.chain(self.sides[0], self.relations, self.before)).start

    def add(self, unit: list[Token]) -> None:
        if unit[0].kind == "RELATION":
            self.relations.append(unit[0])
            self.sides.append([])
        elif self.sides[-1] or unit[0].kind not in LAYOUT:
            self.sides[-1] += unit


def without_layout(tokens: list[Token]) -> list[Token]:
    return [token for token in tokens if token.kind not in LAYOUT]


def is_symbol(side: list[Token]) -> bool:
    """Whether it is one name, with or without marks and scripts."""
    kinds = " ".join(unit[0].kind for unit in units(without_layout(side)))
    return bool(re.fullmatch("(letter|NAME)( MARK| SUB _BEGIN| SUPER _BEGIN)*", kinds))


def units(tokens: list[Token]) -> Iterator[list[Token]]:
    """Tokens one by one, but whatever is in brackets as a whole. Brackets never hide a row's relation."""
    start = place = depth = braces = last_row = 0
    while place < len(tokens):
        token = tokens[place]
        if (
            token.kind == "RELATION"
            and not braces
            and start < last_row
            and tokens[place - 1].kind in ("row", "tab")
        ):
            yield tokens[start:last_row]
            start, place, depth = last_row, last_row, 0
            continue
        last_row = place if token.kind == "row" and not braces else last_row
        braces += (token.kind == "_BEGIN") - (token.kind == "_END")
        depth = max(0, depth + (token.kind in OPENERS) - (token.kind in CLOSERS))
        place += 1
        if not depth and not braces:
            yield tokens[start:place]
            start = place
    if start < place:
        yield tokens[start:]


def _unbraced(tokens: list[Token]) -> list[Token]:
    while tokens and tokens[0].kind == "_BEGIN" and len(next(units(tokens))) == len(tokens):
        tokens = tokens[1:-1]
    return tokens


def split_statements(tokens: list[Token]) -> list[Statement]:
    """The statements of cleaned tokens. The last may hold only the text that ends the display."""
    rows: list[Row] = [[]]
    for unit in units(_unbraced(tokens)):
        if unit[0].kind == "row":
            rows.append([])
        rows[-1].append(unit)
    splitter = _Splitter()
    for row in _by_columns(rows):
        splitter.add_row(row)
    return [statement for statement in splitter.statements if statement.before or not statement.is_empty]


def _by_columns(rows: list[Row]) -> list[Row]:
    """Where chains run down an align side by side, the rows of the first and then those of the others."""
    cuts = [[place for place, unit in enumerate(row) if unit[0].kind == "tab"][1:3] for row in rows]
    seconds = [
        row[cut[0] + 1 : cut[1]]
        for row, cut in zip(rows, cuts, strict=True)
        if len(cut) == 2 and [unit[0].kind for unit in row[cut[1] + 1 : cut[1] + 2]] == ["RELATION"]
    ]
    if not (seconds and seconds[0] and not all(seconds)):
        return rows
    first = [row[: cut[0]] if cut else row for row, cut in zip(rows, cuts, strict=True)]
    return first + _by_columns([row[cut[0] + 1 :] for row, cut in zip(rows, cuts, strict=True) if cut])


class _Splitter:
    def __init__(self) -> None:
        self.statements = [Statement([], starts_row=True)]
        self.current = self.main = self.statements[0]  # `main` is the last one that started a row
        self.main_indented = False

    def add_row(self, row: Row) -> None:
        content = [unit for unit in row if unit[0].kind not in LAYOUT]
        if not content:
            return
        leading = itertools.takewhile(lambda unit: unit[0].kind in LAYOUT, row)
        indented = any(unit[0].kind != "row" for unit in leading)
        if self._continues(row, content[0][0], indented):
            self._resume(row, content[0][0])
        else:
            self._start([], starts_row=True)
            self.main, self.main_indented = self.current, indented
        wide = False
        for place, unit in enumerate(row):
            kind = unit[0].kind
            if kind in _PUNCTUATION or (kind in _TEXT and self._is_text(unit[0], row[place + 1 : place + 3])):
                self._start(unit)
                continue
            if (
                wide
                and unit is not content[0]
                and self._ends_operand()
                and self._starts_anew(unit[0], row[place - 1][0])
            ):
                self._start([])
            wide = kind in LAYOUT
            self.current.add(unit)

    def _is_text(self, token: Token, following: list[list[Token]]) -> bool:
        """A single word is a name where an operator stands beside it."""
        if token.kind != "word":
            return True
        after = next((unit[0].kind for unit in following if unit[0].kind not in LAYOUT), "")
        return after not in _OPERATORS and (self._ends_operand() or self.current.is_empty)

    def _ends_operand(self) -> bool:
        last = next((token for token in reversed(self.current.sides[-1]) if token.kind not in LAYOUT), None)
        return last is not None and (last.kind in ENDS_OPERAND or last.kind in ("bar", "word"))

    @staticmethod
    def _starts_anew(token: Token, space: Token) -> bool:
        return (
            token.kind in STARTS_OPERAND or token.kind == "bar" or (token.text == "-" and space.kind == "gap")
        )

    def _continues(self, row: Row, first: Token, indented: bool) -> bool:
        """Whether a row carries on the main statement. In doubt it does, and the reader refuses the join."""
        if self.main.is_empty or first.kind in _TEXT:
            return False
        if first.kind in _OPERATORS and first.text != "-":
            return True
        if self.current is self.main and not self._ends_operand():
            return True
        claim = itertools.takewhile(lambda unit: unit[0].kind not in _TEXT + _PUNCTUATION, row)
        kinds = [unit[0].kind for unit in claim]
        if "RELATION" not in kinds or not self.main.relations:
            return self.current is self.main or first.text == "-"
        if self.current is not self.main and first.text != "-":
            return False
        if indented and not self.main_indented:
            return True
        if first.text == "-" and (indented or "tab" not in kinds) and self.current is self.main:
            row.insert(
                1, [first.retyped("this row may continue the one before or start a formula", "unread")]
            )
            return True
        return False

    def _resume(self, row: Row, first: Token) -> None:
        last = self.main.relations[-1].text if self.main.relations else ""
        if first.kind == "RELATION" and not self.main.sides[-1] and first.text == last:  # a = b = \\ = c
            del self.main.relations[-1], self.main.sides[-1]
        self.current = self.main

    def _start(self, before: list[Token], *, starts_row: bool = False) -> None:
        if self.current.is_empty and not (starts_row and self.current.before):
            self.current.before += before
            self.current.starts_row |= starts_row
        else:
            side = self.current.sides[-1]
            self.current = Statement(list(before), starts_row, not side or side[-1].kind in LAYOUT)
            self.statements.append(self.current)
