"""Mathematics in what was taken for text. It shows a display that was opened in a way that is not known."""

import re
from collections.abc import Iterator

from boundkit.notation.latex import vocabulary as words
from boundkit.notation.latex.names import LETTER_COMMANDS
from boundkit.notation.latex.tokens import LatexError, Token

_ONLY_IN_MATH = frozenset(
    command
    for command, (kind, _) in words.MEANINGS.items()
    if kind in ("RELATION", "BIG", "ROOT") and command.startswith("\\")
) | {r"\frac", r"\dfrac", r"\binom"}
_OF_TEXT = re.compile(
    r"\\(?:text\w+|emph|item|caption|footnote|\w*section|paragraph|noindent|par|\w*ref|cite\w*|label|\W|end\{.*"
    r"|begin\{(?:document|abstract|proof|itemize|enumerate|description|center|quote|figure|table|tabular).*)"
)
_DRAWING = re.compile(r"\\begin\{(\w*(?:picture|tikz|axis|algorithm|bibliography)\w*\*?)\}")
_WORD = re.compile("[A-Za-z]{3}")


def strays_in(text: list[Token]) -> Iterator[LatexError]:
    r"""One for each command or environment that seems to have opened mathematics.

    A command such as \le is proof of it. A bare = is common in options and sentences, so it counts only
    between short operands, with no word since the command.
    """
    opener: Token | None = None
    reported, letters, options = False, "", 0
    tokens = _without_drawings(text)
    for place, token in enumerate(tokens):
        before, letters = letters, (letters * (not token.spaced) + token.text) * token.text.isalpha()
        options = max(0, options + (token.text == "[") - (token.text == "]"))
        if token.text.startswith(r"\end{") or (
            _WORD.match(letters) and not (options or _is_in_environment(opener, reported=reported))
        ):
            opener, reported = None, False
        elif token.text in _ONLY_IN_MATH or (
            opener and not options and token.text in "=<>" and _is_between_operands(tokens, place, before)
        ):
            if not reported:
                cause = f"{opener.text} is not known" if opener else "it is in no display that is known"
                yield LatexError(f"this mathematics is not read: {cause}", (opener or token).start)
            reported = True
        elif token.text.startswith("\\") and not _OF_TEXT.fullmatch(token.text):
            opener = token if token.text.startswith(r"\begin") else opener or token


def _is_in_environment(opener: Token | None, *, reported: bool) -> bool:
    return reported and opener is not None and opener.text.startswith(r"\begin")


def _is_between_operands(tokens: list[Token], place: int, letters: str) -> bool:
    r"""Not so in \parindent=0pt, in scale=2 or in a table's >{\bf}."""
    left, right = tokens[place - 1].text, "".join(token.text for token in tokens[place + 1 : place + 4])
    named = left[1:] in LETTER_COMMANDS
    return (
        len(letters) < 3
        and (named or left.isalnum() or left in ")]}&|!'")
        and not (_WORD.match(right) or right.startswith("{"))
    )


def _without_drawings(text: list[Token]) -> list[Token]:
    r"""Pictures, programs, labels and \ensuremath have signs that are no display."""
    kept, closing, depth = [], "", 0
    for token in text:
        if closing:
            depth += (token.text == "{") - (token.text == "}")
            closing *= not (depth <= 0 and closing in ("}", token.text))
        elif drawing := _DRAWING.fullmatch(token.text):
            closing, depth = rf"\end{{{drawing[1]}}}", 0
        elif token.text in (r"\ensuremath", r"\texorpdfstring", r"\index", r"\label"):
            closing, depth = "}", 0
        else:
            kept.append(token)
    return kept
