"""Figures of a comparison, among them the two of Masulli and Valentini's paper."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes

from boundkit.empirical.compare import CompareReport, Row
from boundkit.empirical.compare.entrants import ECOC_MLP, MLP, PLD, PND
from boundkit.errors import InputError
from boundkit.formats.figures import canvas
from boundkit.formats.figures.canvas import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, TEXT, short

_COLOURS = {PND: BLUE, PLD: GREEN, MLP: ORANGE, ECOC_MLP: PURPLE}
_LINES = {PND: "-", PLD: "--", MLP: ":", ECOC_MLP: ":"}


def classifier_errors(report: CompareReport, ax: Axes | None = None) -> Axes:
    """Draw every classifier's error with its interval, the lowest first.

    Parameters
    ----------
    report
        A comparison, from `boundkit.compare`.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> quick = dict(codes=["one_per_class"], folds=2, hidden=[2], network_hidden=[2])
    >>> report = bk.compare(X[::3], y[::3], training_shares=[1], **quick)
    >>> len(bk.figures.classifier_errors(report).get_yticklabels()) == len(report.rows)
    True
    """
    canvas.require(report, CompareReport, "compare")
    rows = sorted(report.rows, key=lambda row: row.error)
    ax = canvas.row_axes(ax, [row.title for row in rows], row_height=0.2)
    colours = [_COLOURS.get(row.model, GREY) for row in rows]
    low, high = zip(*(row.interval for row in rows), strict=True)
    ax.hlines(range(len(rows)), low, high, colors=colours, linewidth=2, alpha=0.6)
    ax.scatter([row.error for row in rows], range(len(rows)), c=colours, zorder=3)
    ax.set(xlabel="error", xlim=(0, None))
    return ax


def least_errors(reports: CompareReport | Iterable[CompareReport], ax: Axes | None = None) -> Axes:
    """Draw each model's least error over its codes, on each data set.

    This follows the caption of Figure 1 in Masulli and Valentini's paper.

    Parameters
    ----------
    reports
        A comparison from `boundkit.compare`, or a list of them with one for each data set.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> quick = dict(codes=["one_per_class"], folds=2, hidden=[2], network_hidden=[2])
    >>> report = bk.compare(X[::3], y[::3], training_shares=[1], **quick)
    >>> bk.figures.least_errors(report).get_ylabel()
    'least error'
    """
    studies = list(reports) if isinstance(reports, Iterable) else [reports]
    if not studies:
        raise InputError("least_errors needs at least one report from boundkit.compare")
    for study in studies:
        canvas.require(study, CompareReport, "compare")
    ax = canvas.axes(ax)
    best = {
        model: {place: row for place, study in enumerate(studies) if (row := _best(study, model))}
        for model in _COLOURS
    }
    models = [model for model in best if best[model]]
    width = 0.8 / len(models)
    for number, model in enumerate(models):
        places = np.array(list(best[model])) - 0.4 + (number + 0.5) * width
        rows = best[model].values()
        ax.bar(places, [row.error for row in rows], 0.88 * width, color=_COLOURS[model], label=model)
        low, high = zip(*(row.interval for row in rows), strict=True)
        ax.vlines(places, low, high, color=INK, linewidth=1)
    names = [short(study.data, max(10, 56 // len(studies))) for study in studies]
    ax.set_xticks(range(len(studies)), names, **TEXT)
    ax.set(ylabel="least error", ylim=(0, None))
    canvas.in_percent(ax.yaxis)
    canvas.legend(ax, columns=4)
    return ax


def _best(report: CompareReport, model: str) -> Row | None:
    return min((row for row in report.rows if row.model == model), key=lambda row: row.error, default=None)


def errors_by_hidden_units(report: CompareReport, ax: Axes | None = None) -> Axes:
    """Draw the networks' errors against their numbers of hidden units.

    Parallel nonlinear dichotomizers (PND) have solid lines, and single multilayer perceptrons (MLP) dotted
    ones. This follows the caption of Figure 2 in Masulli and Valentini's paper; the hidden units along the
    axis are our reading of it.

    Parameters
    ----------
    report
        A comparison, from `boundkit.compare`.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> quick = dict(codes=["one_per_class"], folds=2, hidden=[2], network_hidden=[2])
    >>> report = bk.compare(X[::3], y[::3], training_shares=[1], **quick)
    >>> bk.figures.errors_by_hidden_units(report).get_xlabel()
    'hidden units'
    """
    ax, sizes = _curves(report, ax, (PND, MLP, ECOC_MLP), lambda row: row.by_hidden_units)
    ax.set_xscale("symlog", base=2, linthresh=1)  # 0 hidden units is a linear network
    canvas.marked_at(ax.xaxis, sizes, [str(size) for size in sizes])
    ax.set_xlabel("hidden units")
    return ax


def errors_by_training_share(report: CompareReport, ax: Axes | None = None) -> Axes:
    """Draw how the errors grow as the training set shrinks.

    Parameters
    ----------
    report
        A comparison, from `boundkit.compare`.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> quick = dict(codes=["one_per_class"], folds=2, hidden=[2], network_hidden=[2])
    >>> report = bk.compare(X[::3], y[::3], training_shares=[0.5, 1], **quick)
    >>> bk.figures.errors_by_training_share(report).get_xlabel()
    'share of the training rows'
    """
    ax, shares = _curves(report, ax, tuple(_COLOURS), lambda row: row.by_training_share)
    ax.set_xscale("log")
    canvas.marked_at(ax.xaxis, shares, [f"{100 * share:g}%" for share in shares])
    ax.set_xlabel("share of the training rows")
    return ax


def _curves(
    report: CompareReport,
    ax: Axes | None,
    models: Sequence[str],
    points: Callable[[Row], Mapping[int, float] | Mapping[float, float]],
) -> tuple[Axes, list[float]]:
    """A line for each classifier: its colour is its model, and its marker its code."""
    canvas.require(report, CompareReport, "compare")
    ax = canvas.axes(ax, height=4)
    markers: dict[str, str] = defaultdict(itertools.cycle("osD^vPX*").__next__)
    rows = [row for model in models for row in report.rows if row.model == model]
    for row in rows:
        places, errors = zip(*sorted(points(row).items()), strict=True)
        style = markers[row.code] + _LINES[row.model]
        ax.plot(places, errors, style, color=_COLOURS[row.model], markersize=5, label=row.title)
    ax.set(ylabel="error", ylim=(0, None))
    canvas.in_percent(ax.yaxis)
    canvas.legend(ax)
    return ax, sorted({place for row in rows for place in points(row)})
