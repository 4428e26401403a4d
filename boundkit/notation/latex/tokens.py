"""TeX's tokens, each with its place in the source, and TeX's rules for taking arguments."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.notation.latex.names import MATH_CHARACTERS

MAX_EXPANDED_TOKENS = 50_000  # for one use of a macro
_TOKEN = re.compile(r"((?:\s|%[^\n]*)*+)(\\[A-Za-z@]+|\\.|.)?", re.DOTALL)


class LatexError(InputError):
    """A formula that cannot be read with certainty; `position` is the offset of the cause in the source."""

    def __init__(self, reason: str, position: int = 0) -> None:
        super().__init__(reason)
        self.position = position


class MissingArgumentError(LatexError):
    """A command is not followed by what it takes."""


class Token(NamedTuple):
    text: str
    start: int
    spaced: bool = False  # white space stands before it
    kind: str = ""  # a terminal of the grammar or a piece of layout, once it is known

    def retyped(self, text: str, kind: str = "") -> Token:
        return Token(text, self.start, self.spaced, kind)


def tokenize(source: str, start: int = 0, end: int | None = None) -> list[Token]:
    """The tokens of `source[start:end]`, without comments."""
    tokens, make = [], tuple.__new__  # a book has half a million, and Token() takes twice as long
    for gap, text in _TOKEN.findall(source, start, len(source) if end is None else end):
        if text:
            start += len(gap)
            tokens.append(make(Token, (MATH_CHARACTERS.get(text, text), start, gap != "", "")))
            start += len(text)
    return tokens


def spelled(tokens: Iterable[Token]) -> str:
    return "".join(" " * token.spaced + token.text for token in tokens).strip()


def at_dollars(text: list[Token]) -> list[list[Token]]:
    """Its words and its formulas in turn."""
    cuts = [place for place, token in enumerate(text) if token.text in ("$", r"\(", r"\)")]
    return [text[start + 1 : end] for start, end in pairwise([-1, *cuts, len(text)])]


class Stream:
    """Tokens to be read from the front, where more can be put back."""

    def __init__(self, tokens: list[Token]) -> None:
        self._stack = tokens[::-1]

    def __len__(self) -> int:
        return len(self._stack)

    def pop(self) -> Token:
        return self._stack.pop()

    def push(self, tokens: list[Token]) -> None:
        self._stack.extend(reversed(tokens))

    def peek(self, ahead: int = 0) -> Token:
        return self._stack[-1 - ahead] if ahead < len(self._stack) else Token("", 0)

    def drop_to(self, length: int) -> None:
        del self._stack[length:]

    def word(self, first: Token) -> Token:
        """`first` with the letters and digits that follow it closely, as one token."""
        stack, text = self._stack, first.text
        while stack and not stack[-1].spaced and stack[-1].text.isalnum():
            text += stack.pop().text
        return Token(text, first.start, first.spaced)

    def skip(self, text: str) -> bool:
        found = self.peek().text == text
        if found:
            self.pop()
        return found

    def argument(self, command: Token) -> list[Token]:
        """The next token, or what the next pair of braces holds."""
        if self.peek().text in ("", "}"):
            raise MissingArgumentError(f"{command.text} lacks an argument", command.start)
        first = self.pop()
        return self._until("}", first) if first.text == "{" else [first]

    def optional(self) -> list[Token] | None:
        """What the square brackets that come next hold, if any do."""
        return self._until("]", self.pop()) if self.peek().text == "[" else None

    def delimited(self, opening: Token, closing: tuple[str, ...], nesting: str = "") -> list[Token]:
        """All before `closing`, outside braces. Each `nesting` token takes a `closing` of its own."""
        inside: list[Token] = []
        depth = nested = 0
        while self and depth >= 0:
            if not depth and all(self.peek(ahead).text == text for ahead, text in enumerate(closing)):
                if not nested:
                    self.drop_to(len(self) - len(closing))
                    return inside
                nested -= 1
            inside.append(token := self.pop())
            depth += (token.text == "{") - (token.text == "}")
            nested += not depth and token.text == nesting
        self.push(inside)
        raise MissingArgumentError(f"{opening.text} lacks its {''.join(closing)}", opening.start)

    def _until(self, closing: str, opening: Token) -> list[Token]:
        inside: list[Token] = []
        depth = 0
        while self:
            token = self.pop()
            if token.text == closing and depth == 0:
                return inside
            depth += (token.text == "{") - (token.text == "}")
            inside.append(token)
        self.push(inside)  # the reader of a paper goes on after the fault
        raise LatexError(f"this {opening.text} is never closed", opening.start)
