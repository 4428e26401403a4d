"""What the figures share: axes, colours, labels that stay text, and saving."""

import io
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from boundkit.empirical.audits.sections import shown
from boundkit.errors import InputError
from boundkit.files import write_whole
from boundkit.learn.labels import Label

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
INK, GREY, PALE = "#1F2933", "#66727F", "#E4E8EC"

WIDTH = 5.2  # inches: a page's text width, and still legible on a phone
LONGEST_LABEL = 28
Style = dict[str, Any]  # keywords for matplotlib, which types them so
TEXT: Style = {"parse_math": False, "usetex": False}

# Papers need PDF fonts that are not Type 3. In SVG the viewer draws the text, so every script has a font.
_SAVING: dict[Any, Any] = {"pdf.fonttype": 42, "svg.fonttype": "none", "svg.hashsalt": "boundkit"}
_UNDATED: dict[str, dict[str, None]] = {
    "pdf": {"CreationDate": None},
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "png": {},
}


class _ShownFigure(Figure):
    """A notebook draws figures only once pyplot has set it up, unless they can draw themselves."""

    def _repr_png_(self) -> bytes:
        return rendered(self, "png")


class _ShownAxes(Axes):
    def _repr_png_(self) -> bytes:
        return rendered(self, "png")


def axes(ax: Axes | None, height: float = 3.5) -> Axes:
    if ax is None:
        ax = _ShownFigure(figsize=(WIDTH, height), layout="constrained").add_subplot(axes_class=_ShownAxes)
    elif not isinstance(ax, Axes):
        raise InputError(f"ax must be a matplotlib Axes, not {type(ax).__name__}")
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(GREY)
    ax.tick_params(color=GREY, labelsize="small")
    ax.set_axisbelow(True)
    return ax


def row_axes(ax: Axes | None, names: Sequence[str], row_height: float = 0.27) -> Axes:
    """Axes with a named row for each entry, the first at the top, and percentages along the bottom."""
    ax = axes(ax, 1.4 + row_height * len(names))
    ax.set_yticks(range(len(names)), names, **TEXT)
    ax.set_ylim(max(len(names), 1) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    in_percent(ax.xaxis)
    return ax


def percent_tick(rate: float, _position: float | None = None) -> str:
    sign = r"\%" if matplotlib.rcParams["text.usetex"] else "%"
    return f"{100 * rate:g}{sign}"


def in_percent(axis: Axis) -> None:
    axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(percent_tick)
    axis.grid(True, color=PALE)


def marked_at(axis: Axis, places: Sequence[float], names: Sequence[str]) -> None:
    """Ticks at these places only, on a logarithmic axis too."""
    axis.set_ticks(places, names, **TEXT)
    axis.set_ticks([], minor=True)


def legend(ax: Axes, columns: int = 2) -> None:
    """Above the axes, where it hides no data."""
    ax.legend(
        loc="lower right",
        bbox_to_anchor=(1, 1),
        ncols=columns,
        frameon=False,
        fontsize="small",
        borderaxespad=0.2,
        columnspacing=1.2,
    )


def short(label: Label, longest: int = LONGEST_LABEL) -> str:
    """A label on one line. A long one loses its middle, since labels often differ only at one end."""
    text, half = shown(label), longest // 2
    return text if len(text) <= longest else f"{text[: half - 1]}…{text[-half:]}"


def require(report: object, kind: type, command: str) -> None:
    if not isinstance(report, kind):
        raise InputError(f"this figure needs a report from boundkit.{command}, not {type(report).__name__}")


def save(drawing: Axes | Figure, path: str | os.PathLike[str]) -> None:
    """Write a figure to a file, whole or not at all.

    The same figure gives the same bytes. A PDF embeds TrueType fonts, and no Type 3 ones.

    Parameters
    ----------
    drawing
        A matplotlib figure, or axes, whose whole figure is written.
    path
        Where to write. Its ending gives the format: .pdf, .svg or .png.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> import boundkit as bk
    >>> with TemporaryDirectory() as folder:
    ...     bk.figures.save(bk.figures.bounds_against_k(), Path(folder, "bounds.svg"))
    """
    kind = Path(path).suffix.lower().removeprefix(".")
    if kind not in _UNDATED:
        raise InputError(f"cannot tell the format of {path}: end its name in .pdf, .svg or .png")
    if not isinstance(drawing, Axes | Figure):
        raise InputError(f"save takes the axes that a figure function returns, not {type(drawing).__name__}")
    write_whole(path, rendered(drawing, kind))


def rendered(drawing: Axes | Figure, kind: str) -> bytes:
    figure = drawing.figure.figure  # axes may lie in a subfigure
    content = io.BytesIO()
    with matplotlib.rc_context(_SAVING):
        figure.savefig(content, format=kind, dpi=150, metadata=_UNDATED[kind])
    return content.getvalue()
