"""An author's formula in the few commands that the converter to MathML knows."""

from boundkit.notation.latex.macros import DEFINING_COMMANDS, specified
from boundkit.notation.latex.tokens import LatexError, Stream, Token, at_dollars, tokenize


def _commands(names: str) -> list[str]:
    return [f"\\{name}" for name in names.split()]


# Each is left out with these arguments, which are as xparse specifies them.
_DROPPED = {
    **dict.fromkeys(
        _commands(
            "nonumber notag qedhere allowbreak nobreak displaybreak allowdisplaybreaks footnotemark "
            "small tiny footnotesize scriptsize normalsize large Large huge normalfont sffamily "
            "displaystyle textstyle "
            "mathclap mathllap mathrlap lefteqn smash shoveleft shoveright hl ensuremath hfill hline strut /"
        ),
        "",
    ),
    **dict.fromkeys(_commands("label tag color textcolor hspace vspace vphantom hphantom phantom"), "s o m"),
    **{f"\\{size}{side}": "t." for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")},
    **dict.fromkeys(DEFINING_COMMANDS, ""),
}
_RENAMED = {
    r"\mathds": r"\mathbb", r"\mathbbm": r"\mathbb", r"\bm": r"\boldsymbol", r"\pmb": r"\boldsymbol",
    r"\mleft": r"\left", r"\mright": r"\right", r"\nicefrac": r"\frac", r"\sfrac": r"\frac", r"\Vec": r"\vec",
    r"\arrowvert": "|", r"\hdots": r"\ldots", r"\coloneqq": ":=", r"\eqqcolon": "=:", r"\frak": r"\mathfrak",
    r"\arg": r"\operatorname{arg}", r"\vrule": "|",
    r"\eqref": r"\text", r"\ref": r"\text", r"\autoref": r"\text", r"\cref": r"\text", r"\Cref": r"\text",
}  # fmt: skip
_SWITCHES = {
    r"\rm": r"\mathrm",
    r"\bf": r"\mathbf",
    r"\cal": r"\mathcal",
    r"\sf": r"\mathsf",
    r"\it": r"\mathit",
}
_WITH_LIMITS = _commands("sum prod sup inf max min lim bigcup bigcap")
_WORDS = {
    **dict.fromkeys(_commands("text textrm textup textnormal textsc mbox hbox makebox intertext"), r"\text"),
    **dict.fromkeys(_commands("textit emph"), r"\textit"),
    **{command: command for command in _commands("textbf textsf texttt")},
}


def plain_tex(tex: str) -> str:
    try:
        return _plain(tokenize(tex))
    except LatexError, RecursionError:
        return tex


def _plain(tokens: list[Token]) -> str:
    stream, written, tables = Stream(tokens), list[str](), 0
    while stream:
        token = stream.pop()
        text = _RENAMED.get(token.text, token.text)
        tables += (text == r"\begin") - (text == r"\end")
        if text in _DROPPED:
            _skip(token, stream)
        elif text in ("&", r"\\") and tables <= 0:  # the page breaks lines where it has to
            continue
        elif text == r"\mid" and stream.skip(text):
            written.append(r"\,\|\,")
        elif text in _WITH_LIMITS and stream.peek().text == "_":
            written.append(rf"{text}\limits")
        elif text == "{":
            stream.push([token])
            written.append(f"{{{_plain(stream.argument(token))}}}")
        elif text in _SWITCHES:
            written.append(f"{_SWITCHES[text]}{{{_plain([stream.pop() for _ in range(len(stream))])}}}")
        elif text in _WORDS:
            parts = at_dollars(stream.argument(token))
            inside = (_plain(part) if i % 2 else _words(_WORDS[text], part) for i, part in enumerate(parts))
            written.append(f"{{{''.join(inside)}}}")
        elif text == r"\substack":
            written.append(rf"\substack{{{_rows(stream.argument(token))}}}")
        elif text == r"\operatorname":
            stream.skip("*")
            written.append(_operator(stream.argument(token)))
        else:
            written.append(" " * token.spaced + text + " " * text[1:].isalpha())
    return "".join(written)


def _skip(command: Token, stream: Stream) -> None:
    for parameter in specified(_DROPPED[command.text]):
        parameter.take(command, stream)


def _rows(tokens: list[Token]) -> str:
    ends = [place for place, token in enumerate(tokens) if token.text == r"\\"]
    return r"\\".join(
        _plain(tokens[a + 1 : b]) for a, b in zip([-1, *ends], [*ends, len(tokens)], strict=True)
    )


def _operator(name: list[Token]) -> str:
    is_word = all(token.text.isalnum() for token in name)
    return rf"\operatorname{{{_plain(name)}}}" if is_word else rf"{{\mathrm{{{_plain(name)}}}}}"


def _words(font: str, tokens: list[Token]) -> str:
    """The converter takes nothing but characters as text."""
    stream, words = Stream(tokens), ""
    while stream:
        token = stream.pop()
        if token.text in _DROPPED:
            _skip(token, stream)
        is_command = token.text[0] == "\\"
        shown = (
            token.text[1:]
            if is_command and token.text[1:] in "%&#_"
            else ""
            if is_command or token.text in "{}"
            else token.text
        )
        words += " " * (token.spaced or token.text in ("~", r"\ ")) + shown.replace("~", "")
    return f"{font}{{{words}}}" if words else ""
