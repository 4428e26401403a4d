"""Letters in fonts and under accents, operators that are spelled out, and text inside a formula."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.syntax.nodes import END, LETTERS, Node, written
from boundkit.notation.latex.tokens import Token
lazy from boundkit.notation.latex.syntax.cleaning import Cleaner

_SPELLING_FONTS = ("", r"\mathrm", r"\mathit", r"\mathsf", r"\mathtt", r"\textsc")
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[-_][A-Za-z0-9]+)*|[0-9]+-[0-9A-Za-z]+")
_ACCENTED = re.compile(rf"((?:(?:{'|'.join(map(re.escape, words.ACCENTS))})\{{)*)(.*)")
_SILENT = words.IGNORED | {*words.SPACES, r"\quad", r"\qquad", r"\hfill"}
_NO_TEXT = {*words.REFERENCES, *words.IGNORED_WITH_ARGUMENT, r"\textcolor", r"\hspace", r"\cite", r"\label"}


def named(name: str, font: str) -> Node:
    """What a name of any length stands for in this font."""
    squeezed, spelling = name.replace(" ", ""), f"{font}{{{name}}}" if font else name
    if squeezed in words.EXTREMES or squeezed in ("limsup", "liminf"):
        return Node("big", squeezed, 0)
    if name in words.FUNCTIONS:
        return Node("function", name, 0)
    if name == "mod":
        return Node("join", r"\bmod", 0)
    is_operator = font in (r"\mathbb", r"\mathbf", r"\mathsf", r"\mathrm", r"\boldsymbol")
    if name in words.MEANS or (name in ("E", "P") and is_operator) or spelling == r"\mathbb{V}":
        return Node("mean", spelling, 0)
    return Node("name", spelling, 0)


def _plain_text(tokens: list[Token]) -> str:
    kept = (" " * token.spaced + (" " if _is_space(token) else token.text) for token in tokens)
    return " ".join(re.sub(r"[{}]|\\(?=_)", "", "".join(kept)).split())


def _is_space(token: Token) -> bool:
    return token.text in _SILENT or token.text[1:].isspace()


def read_math_font(cleaner: Cleaner, token: Token) -> None:
    cleaner.skip("*")
    if token.text == r"\qopname":
        cleaner.argument(token)
    if token.text in words.FONT_SWITCHES:  # it lasts to the end of its group
        font, inside = (
            words.FONT_SWITCHES[token.text],
            cleaner.tokens[cleaner.place :],
        )
        cleaner.place += len(inside)
    else:
        font, inside = words.MATH_FONTS[token.text], cleaner.argument(token)
    text = _plain_text(inside)
    is_word = font in _SPELLING_FONTS or len(text) > 2 or text in words.WORDS
    if font in _SPELLING_FONTS and text in words.CONNECTIVES and not cleaner.subscript:
        cleaner.emit("prose", text)
    elif text == "0" and font != r"\mathbb":
        cleaner.emit("number", "0")
    elif (text == "1" and font not in _SPELLING_FONTS) or (
        _NAME.fullmatch(text) and (is_word or not text[1:])
    ):
        cleaner.adopt(named(text, font))
    elif font in _SPELLING_FONTS and re.fullmatch("[A-Za-z][A-Za-z. -]+", text):
        _word(cleaner, text, font, inside)
    else:
        cleaner.grouped([_in_font(node, font) for node in cleaner.inner(inside).flat()])


def _in_font(node: Node, font: str) -> Node:
    found = _ACCENTED.fullmatch(node.text)
    if node.kind != "name" or not found or (font in _SPELLING_FONTS and found[2].startswith("\\")):
        return node
    accents = found[1].count("{")
    letter = found[2][: len(found[2]) - accents]
    text = f"{found[1]}{font}{{{letter}}}{'}' * accents}"
    return node if letter.startswith(font) else replace(node, text=text, tex=f"{font}{{{node.tex}}}")


def read_text_font(cleaner: Cleaner, token: Token) -> None:
    font, inside = words.TEXT_FONTS[token.text], cleaner.argument(token)
    while len(inside) > 2 and inside[0].text in words.TEXT_FONTS and inside[-1].text == "}":
        if sum(part.text == "{" for part in inside) > 1:
            break
        font, inside = words.TEXT_FONTS[inside[0].text], inside[2:-1]
    if inside and inside[0].text in words.FONT_SWITCHES:
        font, inside = (
            words.FONT_SWITCHES[inside[0].text],
            [x._replace(spaced=False) for x in inside[1:2]] + inside[2:],
        )
    text = _plain_text(inside)
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", text):
        is_name = (text, font) == ("1", r"\mathbf") or (font == r"\mathtt" and len(text) > 1)  # bits
        cleaner.adopt(named(text, font) if is_name else Node("number", text, token.start))
    elif re.fullmatch(r"[A-Za-z0-9][\w .'/-]*", text) and "$" not in text:
        _word(cleaner, text, font, inside)
    else:
        cleaner.splice(read_prose(cleaner, inside))


def _word(cleaner: Cleaner, text: str, font: str, inside: list[Token]) -> None:
    node, is_padded = named(text, font), inside[0].spaced or _is_space(inside[0])
    if text.split()[0].lower() in words.CONNECTIVES:
        cleaner.emit("prose", text).start = inside[0].start
    elif node.kind != "name" or (len(text) == 1 and not is_padded):
        cleaner.adopt(node)
    else:
        cleaner.emit("word", node.text).side = "padded" * is_padded


def read_prose(cleaner: Cleaner, tokens: list[Token]) -> list[Node]:
    """Text, with the mathematics that it holds between dollar signs."""
    out: list[Node] = []
    for number, piece in enumerate(_at_outer_dollars(tokens)):
        if number % 2:
            out += cleaner.inner(piece).flat()
        elif said := _text_of(piece):
            out += said
        elif piece:
            cleaner.spaced = True
    return out


def _at_outer_dollars(text: list[Token]) -> list[list[Token]]:
    """Its words and its formulas in turn. A formula may hold text with formulas of its own."""
    pieces: list[list[Token]] = [[]]
    depth = 0
    for token in text:
        if token.text in ("$", r"\(", r"\)") and not depth:
            pieces.append([])
        else:
            pieces[-1].append(token)
            depth += ((token.text == "{") - (token.text == "}")) * (len(pieces) % 2 == 0)
    return pieces


def _text_of(tokens: list[Token]) -> list[Node]:
    """Running words, with the labels that they cite."""
    kept: list[Token] = []
    references: list[str] = []
    rest = iter(tokens)
    for token in rest:
        if token.text in _NO_TEXT:
            argument = _skipped(rest)
            references += argument.split(",") * (token.text in words.REFERENCES)
        elif not token.text[1:].isalpha() or token.text in words.MEANINGS or _is_space(token):
            kept.append(token)
    text, tex = _plain_text(kept), written(tokens)
    if not (text or references):
        return []
    kind, meaning = words.MEANINGS[text] if text in tuple(".,;:=+-") else ("prose", text)
    return [Node(kind, meaning, tokens[0].start, True, rf"\text{{{tex}}}", references=tuple(references))]


def _skipped(rest: Iterator[Token]) -> str:
    return "".join(token.text for token in takewhile(lambda token: token.text != "}", rest)).partition("{")[2]


def read_accent(cleaner: Cleaner, token: Token) -> None:
    inside, accent = cleaner.inner(cleaner.argument(token)).nested(), token.text.lower()
    only = inside[0] if len(inside) == 1 else END
    is_over_power = only.script("^") is not None and accent in (r"\overline", r"\bar")  # a mean of squares
    if only.text == "0":
        cleaner.adopt(only)
    elif only.kind in (*LETTERS, "mean", "number") and not is_over_power:
        cleaner.emit("name", f"{accent}{{{only.text}}}").scripts = only.scripts
    else:
        cleaner.emit("accent", accent, inside)
