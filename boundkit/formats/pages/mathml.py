"""Formulas as MathML, which browsers typeset with no script."""

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from boundkit.theorems.report import Formula

# The converter reads a group of text only up to its first brace, and does not undo escapes in it.
_ESCAPED_TEXT = re.compile(r"\\(?:text[a-z]*|operatorname)\s*\{[^}]*[\\{]")
# Attributes that set layout and nothing else. \href, \style and \class would give others.
_LAYOUT = re.compile(
    r"accent(under)?|column\w+|row\w+|depth|height|width|displaystyle|fence|form|largeop|linethickness"
    r"|[lr]space|mathvariant|m(ax|in)size|movablelimits|scriptlevel|separator|stretchy|symmetric"
)
_FUNCTION = re.compile(r"log|ln|lg|exp|(?:arc)?(?:sin|cos|tan)h?")
_BREAK_AFTER = frozenset("⇒∧∨=≠≤≥<>+−")


@lru_cache(maxsize=4096)
def typeset(formula: Formula) -> Markup:
    """MathML, or the formula's plain text if its LaTeX cannot be converted faithfully."""
    row = _converted(formula.latex)
    if row is None:
        return Markup("<code>{}</code>").format(formula.text)
    return Markup("<wbr>".join(tostring(piece, encoding="unicode", method="html") for piece in _pieces(row)))


def _converted(latex: str) -> Element | None:
    if _ESCAPED_TEXT.search(latex):
        return None
    try:
        # Not `convert`: it unescapes its whole output, so that text would become markup.
        (row,) = convert_to_element(latex, display="block")
    except Exception:  # the converter's errors have no common base
        return None
    for element in row.iter():
        element.text = html.unescape(element.text or "")
        element.attrib = {name: value for name, value in element.items() if _LAYOUT.fullmatch(name)}
        if element.text.startswith("\\"):  # a command that it does not know
            return None
        _restyle(element)
    return row


def _restyle(element: Element) -> None:
    """Browsers ignore `mathvariant`, and leave no room round the name of a function, or too much."""
    text, variant = element.text or "", element.get("mathvariant", "normal")
    if variant != "normal":
        element.text = "".join(_styled(letter, variant) for letter in text)
    elif _FUNCTION.fullmatch(text) or (element.tag == "mo" and text.isascii() and text.isalpha()):
        element.tag = "mo"
        element.attrib |= {"lspace": "0.17em", "rspace": "0.1em"}


def _styled(letter: str, variant: str) -> str:
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    style = variant.upper().replace("BOLD-", "BOLD ")
    for full in (
        f"MATHEMATICAL {style} {name}",
        f"{style} {name}",
        f"MATHEMATICAL {style.split()[0]} {name}",
    ):
        with suppress(KeyError):
            return unicodedata.lookup(full)
    return letter


def _pieces(row: Element) -> list[Element]:
    """Browsers do not break a <math> across lines, so a new one starts after each relation and sign."""
    pieces = [Element("math", displaystyle="true")]
    for element in row:
        after_operand = len(pieces[-1]) > 0 and pieces[-1][-1].text not in ("(", "[", ",")
        pieces[-1].append(element)
        if element.text in _BREAK_AFTER and after_operand and element is not row[-1]:
            element.tag = "mo"
            element.set("form", "infix")
            pieces.append(Element("math", displaystyle="true"))
    return pieces
