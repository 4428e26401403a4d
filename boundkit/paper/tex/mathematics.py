"""One formula of a paper, from its opening to its end, with the author's macros written out."""

import re

from boundkit.notation.latex.macros import Macros
from boundkit.notation.latex.syntax.vocabulary import ROW_ENVIRONMENTS
from boundkit.notation.latex.tokens import LatexError, Token, tokenize
from boundkit.paper.tex.expansion import Expander
from boundkit.paper.tex.pieces import Math

_ENDS = {r"\begin{math}": r"\end{math}", r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_INLINE = ("$", r"\(", r"\begin{math}")
_OPENS_DISPLAY = re.compile(r"\\\[|\\begin\{(equation|align|eqnarray|gather)\*?\}")
_LIKE_A_DISPLAY = re.compile(
    r"\\begin\{(?!subeq)\w*(?:equation|eqn|align|gather|multline|math(?!review)|cases)\w*\W?\}", re.IGNORECASE
)
_TEXT = re.compile(r"\\(?:text(?!color|style)\w*|[mh]box|emph|tag|(?:short)?intertext)")
_ONE_ARGUMENT = re.compile(
    r"\\(?:(?:wide)?(?:hat|tilde|bar|check)|vec|d?dot|(?:over|under)line|sqrt|boldsymbol|bm"
    r"|math(?:bf|bb|cal|rm|sf|it|scr|frak)|text)"
)
_TWO_ARGUMENTS = re.compile(r"\\(?:[dtc]?frac|[dt]?binom|stackrel|overset|underset)")


def environment_of(text: str) -> str:
    return text.partition("{")[2][:-1] if text.startswith((r"\begin{", r"\end{")) else ""


def is_known_opening(text: str) -> bool:
    return text in _ENDS or (
        text.startswith(r"\begin") and environment_of(text).rstrip("*") in ROW_ENVIRONMENTS
    )


def may_open_formula(text: str) -> bool:
    return is_known_opening(text) or bool(_LIKE_A_DISPLAY.fullmatch(text))


def written_out(latex: str, macros: Macros) -> list[Token]:
    """The tokens of a formula that stands outside the paper's text, as in a `% boundkit:` comment."""
    tex = Expander(macros)
    with tex.reading([*tokenize(latex), Token(r"\)", len(latex))]):
        math = read_formula(Token(r"\(", 0), tex)
    if math.error:
        raise math.error
    return math.tokens


def read_formula(opening: Token, tex: Expander) -> Math:
    stream = tex.stream
    # Two dollars of which a macro gave one are an empty formula.
    if opening.text == "$" and stream.peek().start - opening.start in (0, 1) and stream.skip("$"):
        opening = opening.retyped("$$")
    level, formula = tex.open_group(), _Formula(opening, tex)
    closed = formula.read()
    tex.in_math = False
    tex.close_group(level)
    stream.push(formula.footnotes)
    error = formula.error
    if not closed:  # it may have swallowed displays, so it is listed as they are
        error = error or LatexError(f"this {opening.text} is never closed", opening.start)
    elif not is_known_opening(opening.text):
        error = LatexError(f"the {environment_of(opening.text)} environment is not read", opening.start)
    return Math(
        opening.start, opening.text not in _INLINE or not closed, [] if error else formula.tokens, error
    )


class _Formula:
    def __init__(self, opening: Token, tex: Expander) -> None:
        self.tokens: list[Token] = []
        self.footnotes: list[Token] = []
        self.error: LatexError | None = None
        self._tex, self._opening = tex, opening
        self._closing = _ENDS.get(opening.text) or opening.text.replace(r"\begin", r"\end", 1)
        self._modes: list[bool] = []  # outside each brace that is open, whether it is mathematics
        self._text_follows = False

    def read(self) -> bool:
        """Whether the formula has an end."""
        tex, closing, framed = self._tex, self._closing, self._opening.text not in _ENDS
        tex.in_math = True
        if framed:
            self._add(self._opening)
        while token := self._next():
            text = token.text
            if text[0] not in "\\{}$*" and not token.kind:
                self.tokens.append(token)
                self._text_follows = False
                continue
            if (text == closing[0] == "$" and not self._modes) or text == closing != "$":
                if closing == "$$":
                    tex.stream.skip("$")
                if framed:
                    self._add(token)
                return True
            # Markdown wraps a display in $$. TeX ends an inline formula with its paragraph.
            if (
                text == r"\end{document}"
                or (text == r"\par" and self._opening.text in _INLINE)
                or (text[0] == "\\" and _OPENS_DISPLAY.match(text) and (self.tokens or closing != "$$"))
            ):
                tex.stream.push([token])
                break
            try:
                self._add(token)
            except LatexError as error:
                self.error = self.error or error
        return False

    def _next(self) -> Token | None:
        while True:
            try:
                return self._tex.next()
            except LatexError as error:
                self.error = self.error or error

    def _add(self, token: Token) -> None:
        tex, text = self._tex, token.text
        if text == "{":
            self._modes.append(tex.in_math)
            tex.in_math &= not self._text_follows
            tex.open_group()
        elif text == "}" and self._modes:
            tex.in_math = self._modes.pop()
            tex.close_group()
        elif text in ("$", r"\(", r"\)"):
            tex.in_math = not tex.in_math
        if text != "*":
            self._text_follows = text[0] == "\\" and bool(_TEXT.fullmatch(text))
        if text[0] != "\\":
            self.tokens.append(token._replace(kind="") if token.kind else token)
        elif text == r"\ensuremath":
            fence = [] if tex.in_math else [token.retyped("$")]
            tex.push(token, [*fence, *tex.stream.argument(token), *fence])
        elif text == r"\begin{footnote}":
            inside = tex.stream.delimited(token, tuple(part.text for part in tokenize(r"\end{footnote}")))
            self.footnotes += [token, *inside, token.retyped(r"\end{footnote}")]
        elif environment_of(text):
            self.tokens += [part._replace(start=token.start) for part in tokenize(text)]
        elif text not in (r"\par", r"\relax"):
            self.tokens.append(Token(text, token.start, token.spaced))
            self._brace_macros(
                token, 2 if _TWO_ARGUMENTS.fullmatch(text) else bool(_ONE_ARGUMENT.fullmatch(text))
            )

    def _brace_macros(self, command: Token, count: int) -> None:
        r"""In \frac\a\b each argument is the whole of a macro, and not its first token."""
        stream, macros, taken = self._tex.stream, self._tex.macros, list[Token]()
        for _ in range(count):
            text = stream.peek().text
            if text == "{" or (text in macros and not macros[text].parameters):
                place = stream.peek()
                taken += [place.retyped("{"), *stream.argument(command), Token("}", place.start)]
            elif text.isalnum():
                taken.append(stream.pop())
        stream.push(taken)
