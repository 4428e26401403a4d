"""Text and mathematics that TeX can fit to any line.

TeX does the measuring. What is long is given places to break, and a part that has none is put in a box that
shrinks if it must. What is short stays as an author would type it.
"""

import re
from collections.abc import Iterable, Sequence

from boundkit.notation.latex.names import escape_text

LINE = 60  # characters, as `length` counts them; an article's line holds about 75
LONGEST_WORD = 12

_TOKEN = re.compile(r"\\(?:left|right)\b\s*(?:\\[A-Za-z]+|\\.|.)|\\[A-Za-z]+|\\.|.", re.DOTALL)
_UNPRINTED = re.compile(r"\\(?:left|right|frac|math[a-z]+|text|operatorname|allowbreak)\b|[{}^_]")
_OPENS, _CLOSES = re.compile(r"\{|\\(begin|left)\b"), re.compile(r"\}|\\(end|right)\b")
_OPERATOR = re.compile(r"(\{\})?([-+=<>]|\\(leq?|geq?|ne|wedge|vee|cdot|mid|sim|in))")
_AWAITS_MORE = re.compile(  # a font, a bracket that is open, or a sign such as a sum's
    r"(\\(math[a-z]+|lfloor|lceil|langle|nabla)|\\Bigl\S+|\([^()\s]*|\(\S*\),"
    r"|^[(\[]?\\(sum|prod|int|sup|inf|max|min|lim)_.*\})$"
)
_ENDS_A_BRACKET = re.compile(r"\\(Bigr|rfloor|rceil|rangle)")


def text(words: object) -> str:
    """Users' text, escaped, with places to break inside long words."""

    def breakable(word: str) -> str:
        parts = [escape_text(word)]
        if len(word) > 2 * LONGEST_WORD or "U+" in parts[0]:
            size = 1 if "U+" in parts[0] else LONGEST_WORD // 2
            parts = [escape_text(word[start : start + size]) for start in range(0, len(word), size)]
        return r"\allowbreak{}".join(parts)

    spelled = " ".join(str(words).split()).replace("<=", "≤").replace(">=", "≥")
    return " ".join(map(breakable, spelled.split(" ")))


def notebook_text(words: object) -> str:
    """Text inside mathematics, for MathJax and KaTeX, which differ on the escapes that text may hold."""
    signs = {"\\": r"\backslash ", "^": r"{\wedge}", "~": r"{\sim}", "<": "{<}", ">": "{>}", "`": "'"}
    parts = re.split(r"([\\^~<>`&%$#_{}])", " ".join(str(words).split()))
    return "".join(
        signs.get(part, "\\" + part) if i % 2 else rf"\text{{{part}}}" for i, part in enumerate(parts) if part
    )


def math_text(words: object) -> str:
    return rf"\text{{{escape_text(words)}}}"


def ragged(body: str) -> str:
    return f"\\begin{{flushleft}}\n{body}\n\\end{{flushleft}}"


def heading(title: object, level: str = "subsection") -> str:
    return rf"\{level}*{{\raggedright {text(title)}}}"


def items(entries: Iterable[str]) -> str:
    lines = [rf"\item[--] {entry}" for entry in entries]
    return "\n".join(
        [r"\begin{itemize}\raggedright\setlength{\itemsep}{0pt}", *lines, r"\end{itemize}"]
    ) * bool(lines)


def joined(parts: Iterable[str]) -> str:
    return "\n\n".join(filter(None, parts))


def length(source: str) -> int:
    """How many characters it prints, with spaces. A command counts as two."""
    return len(re.sub(r"\\[A-Za-z]+", "..", _UNPRINTED.sub("", source)))


def fitted(box: str, room: str = r"\linewidth") -> str:
    """As it is, or shrunk if TeX finds it too wide."""
    return rf"\resizebox{{\ifdim\width>{room}{room}\else\width\fi}}{{!}}{{{box}}}"


def _words(math: str) -> list[str]:
    """The formula cut at the spaces outside all braces and stretched brackets."""
    words, depth = [""], 0
    for token in _TOKEN.findall(math):
        depth += bool(_OPENS.match(token)) - bool(_CLOSES.match(token))
        if token == " " and not depth:
            words.append("")
        else:
            words[-1] += token
    return list(filter(None, words))


def _breakable(math: str, style: str = "") -> str:
    """TeX breaks after an operator, but not in a product, a stretched bracket or a fraction."""
    words: list[str] = []
    run = 0  # characters since the last operator
    for word in _words(math):
        if length(word) > LINE:
            word = _opened(word, style)
        is_joined = not run or _AWAITS_MORE.search(words[-1]) or _ENDS_A_BRACKET.match(word)
        run = 0 if _OPERATOR.fullmatch(word) else run + length(word)
        words.append(word if is_joined or run <= LINE // 3 else rf"\allowbreak {word}")
    return " ".join(words)


def _opened(word: str, style: str) -> str:
    """Its outermost brackets get a fixed size, so that they may close on another line."""
    tokens, depth = [], 0
    for token in _TOKEN.findall(word):
        depth -= bool(_CLOSES.match(token))
        tokens.append(token if depth else re.sub(r"^\\(l)eft\b|^\\(r)ight\b", r"\\Big\1\2", token))
        depth += bool(_OPENS.match(token))
    if (opened := "".join(tokens)) != word:
        return _breakable(opened, style)
    return word if r"\allowbreak" in word else fitted(f"${style}{word}$", r".9\linewidth")


def inline(math: str, style: str = "") -> str:
    """Mathematics in a ragged paragraph."""
    return f"${style}{_breakable(math, style) if length(math) > LINE else math}$"


def in_lines(math: str) -> str:
    """A displayed formula as the text of a paragraph, which TeX breaks into lines."""
    return r"\lineskiplimit=4pt \lineskip=4pt " + inline(math, r"\displaystyle ")


def display(math: str) -> str:
    if length(math) <= LINE:
        return f"\\[\n  {math}\n\\]"
    return f"\\begin{{center}}\n  {in_lines(math)}\n\\end{{center}}"


def unbroken(math: str) -> str:
    """A display that has no place to break, and shrinks if it is too wide."""
    return f"\\[\n  {fitted(rf'$\displaystyle {math}$')}\n\\]"


def array(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table inside mathematics, with a rule after its first column."""
    body = r" \\ ".join(map(" & ".join, rows))
    columns = "r|" + "r" * (len(header) - 1)
    return rf"\begin{{array}}{{{columns}}} {' & '.join(header)} \\ \hline {body} \end{{array}}"


def align(rows: Sequence[str], environment: str = "align*") -> str:
    body = " \\\\\n".join(f"  {row}" for row in rows)
    return f"\\begin{{{environment}}}\n{body}\n\\end{{{environment}}}"


def document(body: str, title: str = "") -> str:
    packages = ["[margin=2.5cm]{geometry}", "{amsmath,amssymb,booktabs,graphicx}"]
    preamble = [
        r"\documentclass{article}",
        *(rf"\usepackage{package}" for package in packages),
        r"\allowdisplaybreaks",
    ]
    head = rf"\begin{{center}}\Large {text(title)}\end{{center}}" * bool(title)
    return joined(["\n".join([*preamble, r"\begin{document}"]), head, body, "\\end{document}\n"])
