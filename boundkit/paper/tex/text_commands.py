"""What the commands of running text put on the page."""

import re

from boundkit.notation.latex.macros import specified
from boundkit.notation.latex.tokens import Stream, Token, spelled


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


SECTIONS = _commands("part chapter section subsection subsubsection paragraph subparagraph")
EMPHASES = _commands("textbf textit emph textsc textsl underline")
FONT_SWITCHES = _commands("bf it em sc sl bfseries itshape scshape noindent") | EMPHASES
PROOF_ENDS = _commands("qed QED qedsymbol blacksquare square Box")
REFERENCE = re.compile(r"\\(?:eq|auto|[cCvV]|name|labelc|pretty|hyper|thm|zc)?ref")
CITATION = re.compile(r"\\(?:[cC]ite[a-z]*|(?:paren|text|auto|foot)cite)")

# The arguments that are not printed, as xparse specifies them.
_UNPRINTED = {
    command: arguments
    for arguments, names in {
        "s o m": "vspace hspace includegraphics includepdf color textcolor colorbox pageref hypersetup "
        "tikzset pgfplotsset stepcounter refstepcounter newcounter hyperlink hypertarget phantom vphantom "
        "hphantom scalebox parbox raisebox theoremstyle captionsetup nocite bibitem linespread "
        "graphicspath cline pagenumbering newlength setlist lstset",
        "s o m m": "setlength addtolength setcounter addtocounter rule resizebox fcolorbox multicolumn "
        "multirow numberwithin markboth fontsize",
        "m m m": "definecolor addcontentsline",
        "m t= o": "tikzstyle",
        "o o": "makebox framebox footnotemark linebreak pagebreak",
    }.items()
    for command in _commands(names)
}
_SHOWN = {
    **dict.fromkeys(("~", "&", *_commands(r", ; : quad qquad hfill space hspace enspace noindent")), " "),
    **dict.fromkeys(_commands("dots ldots textellipsis"), "…"),
    **dict.fromkeys(_commands("State STATE For FOR ForAll FORALL ForEach Return RETURN"), ". "),
    **dict.fromkeys(_commands("If IF eIf uIf lIf"), ". if "),  # pseudocode
    **{f"\\{sign}": sign for sign in "%&#_$"},
    r"\S": "§", r"\ss": "ß", r"\o": "ø", r"\l": "ł", r"\i": "i", r"\textendash": "–", r"\textemdash": "—",
}  # fmt: skip
_ACCENTS = {
    f"\\{sign}": mark
    for sign, mark in zip("`'^~\"Hvc", "\u0300\u0301\u0302\u0303\u0308\u030b\u030c\u0327", strict=True)
}


def shown(token: Token, stream: Stream) -> str:
    """What a sign or a command prints. The arguments of one that is not known are left as text."""
    text = token.text
    for parameter in specified(_UNPRINTED.get(text, "")):
        parameter.take(token, stream)
    if text in _ACCENTS and stream.peek().text != "}":
        return spelled(stream.argument(token)).lstrip("\\") + _ACCENTS[text]
    if text[0] != "\\":
        return _SHOWN.get(text, text)
    return " " if text[1:].isspace() else _SHOWN.get(text, "")
