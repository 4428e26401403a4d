"""Numerals, with their decimal points and marks between thousands."""

import re

from boundkit.notation.latex.syntax.nodes import has
from boundkit.notation.latex.syntax.vocabulary import DIGITS
from boundkit.notation.latex.tokens import Token
lazy from boundkit.notation.latex.syntax.cleaning import Cleaner

_ADVICE = "write thousands as 1{,}000"


def is_digit(token: Token) -> bool:
    """One that goes on with the numeral before it."""
    return token.text in DIGITS and not token.spaced


def read_point(cleaner: Cleaner, token: Token) -> None:
    if is_digit(cleaner.peek()):
        read_numeral(cleaner, token)
        return
    while cleaner.skip("."):
        pass
    cleaner.emit(*("dots", r"\dots") if cleaner.place > cleaner.first + 1 else ("stop", "."))


def read_numeral(cleaner: Cleaner, token: Token) -> None:
    text, ahead = token.text, cleaner.peek
    while True:
        is_point = ahead().text == "." and "." not in text and not ahead().spaced and is_digit(ahead(1))
        if is_point or is_digit(ahead()):
            text += ahead().text
            cleaner.place += 1
        elif not _skip_thousands_mark(cleaner, text):
            break
    if (
        ahead().text in ("e", "E")
        and not ahead().spaced
        and is_digit(ahead(1 + (ahead(1).text in ("+", "-"))))
    ):
        cleaner.emit("unread", rf"{text}e... may be a power of ten or a product; write \cdot 10^{{...}}")
    elif text[0] == "0" and text[1:2].isdigit():  # a label, or a string of bits
        cleaner.emit("name", text).guess = (
            "" if cleaner.subscript else f"the number {text} starts with 0; {_ADVICE}"
        )
    elif "," in (number := cleaner.emit("number", text)).tex and (
        comma := re.search("[0-9],(.)", number.tex)
    ):
        number.slip = f"this may be one number or a list; {_ADVICE}"
        number.guess = "" if comma[1] == "0" else number.slip


def _skip_thousands_mark(cleaner: Cleaner, digits: str) -> bool:
    ahead = cleaner.peek
    if ahead().text not in (r"\,", "{", ","):
        return False
    found = re.match(r"(\\,|\{,\}|,)[0-9]{3}(?![0-9])", "".join(ahead(i).text for i in range(7)))
    if found and found[1] == ",":  # in brackets it parts a list
        is_open = sum((node.kind == "open") - (node.kind == "close") for node in cleaner.out) > 0
        is_listed = cleaner.subscript or digits == "0" or ahead(1).spaced or has(cleaner.out[-1:], "comma")
        if is_listed or (is_open and ahead(1).text != "0"):
            return False
    cleaner.place += 0 if not found else 3 if found[1] == "{,}" else 1
    return bool(found)
