"""Mathematics in what was taken for text. It shows a display that was opened in a way that is not known."""

import re
from collections.abc import Iterator

from boundkit.notation.latex.names import LETTER_COMMANDS
from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.tokens import LatexError, Token

_ONLY_IN_MATH = frozenset(
    command
    for command, (kind, _) in words.MEANINGS.items()
    if kind in ("relation", "big", "integral") and command.startswith("\\")
) | {r"\sqrt", r"\frac", r"\dfrac", r"\binom"}
_OF_TEXT = re.compile(
    r"\\(?:text\w+|emph|item|caption|footnote|\w*section|paragraph|noindent|par|\w*ref|cite\w*|\W|end\{.*"
    r"|begin\{(?:document|abstract|proof|itemize|enumerate|description|center|quote|figure|\w*tab).*)"
)
_DRAWING = re.compile(r"\\begin\{(\w*(?:picture|tikz|axis|algorithm|bibliography)\w*\*?)\}")
# Their arguments are names, or mathematics that is surely inline.
_OPAQUE = {*words.MATH_FONTS} | {r"\text", r"\ensuremath", r"\texorpdfstring", r"\index", r"\label"}
_LENGTH = re.compile(r"-?[\d.]*(?:pt|em|ex|cm|mm|in)")


def _strays_in(text: list[Token]) -> Iterator[LatexError]:
    r"""One for each command or environment that seems to have opened mathematics.

    A command such as \le is proof of it. A bare = is common in options and sentences, so it counts only
    outside square brackets, with no two words in a row since the command.
    """
    opener: Token | None = None
    reported, options = False, 0
    tokens = [Token("", 0), *text, Token("", 0)]
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        options = max(0, options + (token.text == "[") - (token.text == "]"))
        in_environment = opener is not None and opener.text.startswith(r"\begin")
        in_a_sentence = _is_word(before) and _is_word(token) and not options
        if token.text.startswith(r"\end{") or (in_a_sentence and not (reported and in_environment)):
            opener, reported = None, False
        elif token.text in _ONLY_IN_MATH or (
            opener and not options and _is_sign(before, token, after, commands=in_environment)
        ):
            if not reported:
                cause = f"{opener.text} is not known" if opener else "it is in no display that is known"
                yield LatexError(f"this mathematics is not read: {cause}", (opener or token).start)
            reported = True
        elif token.text.startswith("\\") and not _OF_TEXT.fullmatch(token.text):
            opener = token if token.text.startswith(r"\begin") else opener or token


def _is_word(token: Token) -> bool:
    return len(token.text) > 1 and token.text.isalpha()


def _is_sign(before: Token, token: Token, after: Token, *, commands: bool) -> bool:
    r"""Not so in \parindent=0pt or in scale=2. With `commands`, an unknown one may be a relation."""
    if token.text not in ("=", "<", ">", "^"):
        operands = all(len(side.text) == 1 and side.text.isalnum() for side in (before, after))
        return commands and operands and token.text[1:].isalpha() and token.text.startswith("\\")
    setting = _LENGTH.fullmatch(after.text) or _is_word(before) or _is_word(after) or after.text == "{"
    assignment = before.text.startswith("\\") and not commands and before.text[1:] not in LETTER_COMMANDS
    return token.text == "^" or not (assignment or (setting and not (token.spaced and after.spaced)))


class RunningText:
    """The text that is yet to be searched. The signs of pictures and programs are no display."""

    def __init__(self) -> None:
        self.tokens: list[Token] = []
        self._closing, self._depth = "", 0

    def add(self, token: Token) -> None:
        if self._closing:
            self._depth += (token.text == "{") - (token.text == "}")
            self._closing *= not (self._depth <= 0 and self._closing in ("}", token.text))
        elif drawing := _DRAWING.fullmatch(token.text):
            self._closing, self._depth = rf"\end{{{drawing[1]}}}", 0
        elif token.text in _OPAQUE:
            self._closing, self._depth = "}", 0
            self.tokens.append(Token("x", token.start, spaced=True))
        else:
            self.tokens.append(token)

    def take_strays(self) -> list[LatexError]:
        tokens, self.tokens = self.tokens, []
        return list(_strays_in(tokens))
