"""What goes on a page, for the templates to lay out."""

import base64
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

lazy import matplotlib.style
lazy import sympy
lazy from matplotlib.axes import Axes

from boundkit.theorems.report import Formula
lazy from boundkit.formats.figures.canvas import rendered
lazy from boundkit.notation.latex.printer import expression_to_latex


@dataclass(frozen=True)
class Picture:
    title: str
    caption: str
    source: str  # a data: address


@dataclass(frozen=True)
class Contents:
    command: str  # also names the template of the evidence
    title: str
    subtitle: str
    tone: Literal["good", "bad", "plain"]
    verdict: list[str]
    pictures: list[Picture]
    details: Mapping[str, object]


def picture(draw: Callable[..., Axes], title: str, caption: str, *arguments: object) -> Picture:
    """A figure as an image that the page carries inside it, the same whatever style the caller has set."""
    with matplotlib.style.context(["default", {"font.size": 11}]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # the browser has the fonts
        image = rendered(draw(*arguments), "svg")
    return Picture(title, caption, f"data:image/svg+xml;base64,{base64.b64encode(image).decode()}")


def as_formula(expression: sympy.Basic) -> Formula:
    return Formula(str(expression), expression_to_latex(expression))
