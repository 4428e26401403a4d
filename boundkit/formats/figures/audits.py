"""Figures of an audit."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.ticker import FuncFormatter

from boundkit.arguments import check_whole
from boundkit.arrays import Matrix
from boundkit.bounds.inputs import as_error_matrix, class_names
from boundkit.empirical.audits.report import AuditReport, Label, SchemeAudit
from boundkit.empirical.limits.risk import RiskBound
from boundkit.empirical.numerals import at_most, in_full
from boundkit.errors import InputError
from boundkit.formats.figures import canvas
from boundkit.formats.figures.canvas import BLUE, INK, ORANGE, PALE, RED, SKY, TEXT, short

FARTHEST_BOUND = 2.5  # times the worst error
MOST_NAMED_CLASSES = 30
MOST_CLASSES_WITH_NUMBERS = 12

_NO_ASSUMPTION: canvas.Style = {"marker": "|", "s": 170, "linewidths": 2.2, "color": INK, "zorder": 3}
_INDEPENDENT: canvas.Style = {"marker": "D", "s": 30, "color": ORANGE, "edgecolors": INK, "zorder": 4}


def scheme_errors(report: AuditReport, ax: Axes | None = None) -> Axes:
    """Draw each scheme's overall and worst class error, beside its bounds for the worst class.

    A bound that is off the scale is written at the right.

    Parameters
    ----------
    report
        An audit.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> import boundkit as bk
    >>> scores = [[2.1, 0.7, -0.3], [1.5, 0.2, 0.9], [0.4, -1.1, -0.6]]
    >>> report = bk.audit_outputs(scores, ["cat", "dog", "fox"], columns="pairs")
    >>> len(bk.figures.scheme_errors(report).get_yticklabels())
    6
    """
    canvas.require(report, AuditReport, "audit")
    schemes = list(report.schemes.values())
    ax = canvas.row_axes(ax, [_scheme_name(scheme) for scheme in schemes], row_height=0.3)
    rows = range(len(schemes))
    worst = [max(scheme.class_errors) for scheme in schemes]
    ax.barh(rows, worst, 0.62, color=SKY, label="worst class's error")
    ax.barh(rows, [scheme.error for scheme in schemes], 0.3, color=BLUE, label="overall error")
    _mark_bounds(ax, report, max(worst))
    for label, scheme in zip(ax.get_yticklabels(), schemes, strict=True):
        if scheme.violations:
            label.set_color(RED)
    canvas.legend(ax)
    return ax


def class_limits(report: RiskBound | AuditReport, ax: Axes | None = None, *, most: int = 12) -> Axes:
    """Draw the overall error and its upper limit, then those of the classes whose limits are highest.

    Parameters
    ----------
    report
        An audit, or the result of `boundkit.risk_bound`.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    most
        The most classes to show.

    Examples
    --------
    >>> import boundkit as bk
    >>> ax = bk.figures.class_limits(bk.risk_bound(["cat", "dog", "dog"], ["cat", "cat", "dog"]))
    >>> [label.get_text() for label in ax.get_yticklabels()]
    ['all rows', 'dog', 'cat']
    """
    if not isinstance(report, RiskBound):
        canvas.require(report, AuditReport, "audit or risk_bound")
    check_whole("most", most, 1)
    classes, rows, mistakes, level, upper, class_uppers = measured = report.measured
    places = [place for place in measured.worst_first() if rows[place]][:most]
    ax = canvas.row_axes(ax, ["all rows", *(short(classes[place]) for place in places)])
    errors = [sum(mistakes) / sum(rows), *(mistakes[place] / rows[place] for place in places)]
    ax.barh(range(len(errors)), errors, 0.62, color=[BLUE, *[SKY] * len(places)], label="held-out error")
    if upper is not None and class_uppers is not None:
        limits = [upper, *(class_uppers[place] for place in places)]
        ax.hlines(range(len(errors)), errors, limits, color=INK, linewidth=0.8)
        ax.scatter(limits, range(len(errors)), label=f"{in_full(level)} upper limit", **_NO_ASSUMPTION)
    if len(places) < len(classes):
        ax.set_xlabel(f"the {len(places)} worst of {len(classes):,} classes", loc="right")
    ax.set_xlim(left=0)
    canvas.legend(ax)
    return ax


def _mark_bounds(ax: Axes, report: AuditReport, worst_error: float) -> None:
    schemes = list(report.schemes.values())
    sure = [(bound, row) for row, s in enumerate(schemes) if (bound := _sure_bound(report, s)) is not None]
    assumed = [(s.bound, row) for row, s in enumerate(schemes) if s.theorem and s.assumptions]
    # One loose bound must not squeeze the errors into a corner.
    reach = min(1, FARTHEST_BOUND * worst_error or 1)
    edge = max([worst_error] + [bound for bound, _ in sure + assumed if bound <= reach]) or 0.01
    for marks, label, style in [
        (sure, "bound, no assumption", _NO_ASSUMPTION),
        (assumed, "bound, if independent", _INDEPENDENT),
    ]:
        within = [mark for mark in marks if mark[0] <= edge]
        if marks:
            ax.scatter([x for x, _ in within], [row for _, row in within], label=label, **style)
    for row in range(len(schemes)):
        beyond = [
            f"{sign} {at_most(bound)}"
            for sign, marks in [("◆", assumed), ("❙", sure)]
            for bound, marked_row in marks
            if marked_row == row and bound > edge
        ]
        if beyond:
            ax.text(1.06 * edge, row, "\n".join(beyond), va="center", fontsize="x-small", **TEXT)
    ax.set_xlim(0, 1.04 * edge)


def _scheme_name(scheme: SchemeAudit) -> str:
    """A class can be above its own bound while the worst class is within the largest, so the name says so."""
    count = len(scheme.violations)
    above = f"{count} {'class' if count == 1 else 'classes'} above bound"
    return short(scheme.title, 36) + (f"\n{above}" if count else "")


def _sure_bound(report: AuditReport, scheme: SchemeAudit) -> float | None:
    if not scheme.assumptions:
        return scheme.bound if scheme.theorem else None
    covered = report.guarantee is not None and scheme.name in report.guarantee.covers
    return report.guarantee.bound if report.guarantee and covered else None


def pairwise_errors(errors: AuditReport | Matrix, ax: Axes | None = None) -> Axes:
    """Draw the pairwise errors as a heat map on a square-root scale, with the true classes as rows.

    Up to 12 classes, the cells show their errors in per cent. Above 30, evenly spaced classes are named.

    Parameters
    ----------
    errors
        An audit that has pairwise errors, a k × k matrix, or a data frame labelled by class.
    ax
        The matplotlib axes to draw on. By default a new figure is made.

    Examples
    --------
    >>> import boundkit as bk
    >>> ax = bk.figures.pairwise_errors([[0, 0.1], [0.25, 0]])
    >>> [text.get_text() for text in ax.texts]
    ['10', '25']
    """
    names: Sequence[Label]
    if isinstance(errors, AuditReport):
        if errors.pairwise_errors is None:
            raise InputError(
                "this audit has no pairwise errors: it is of an output code alone, of a model with no "
                "scores, or of too many classes"
            )
        matrix, names = np.array(errors.pairwise_errors), errors.classes
    else:
        matrix = as_error_matrix(errors)
        try:
            matrix = matrix.astype(float)
        except TypeError as fault:
            raise InputError("a heat map needs numbers, but the errors hold symbols") from fault
        names = class_names(errors) or range(len(matrix))
    k, largest = len(matrix), matrix.max() or 0.01
    ax = canvas.axes(ax, height=4.4)
    image = ax.imshow(
        np.ma.masked_array(matrix, np.eye(k, dtype=bool)),
        cmap=colormaps["Blues"].with_extremes(bad=PALE),
        norm=PowerNorm(0.5, 0, largest),  # a few large errors would otherwise wash out the rest
        interpolation="none",
    )
    bar = ax.figure.colorbar(image, ax=ax, format=FuncFormatter(canvas.percent_tick), shrink=0.8)
    bar.ax.tick_params(labelsize="small")
    named = range(0, k, math.ceil(k / MOST_NAMED_CLASSES))
    labels = [short(names[place], 16) for place in named]
    size = "small" if len(labels) <= 20 else "x-small"
    crowded = len(labels) * max(map(len, labels)) > 36
    ax.set_xticks(named, labels, fontsize=size, rotation=90 if crowded else 0, **TEXT)
    ax.set_yticks(named, labels, fontsize=size, **TEXT)
    thinned = f" (one in {named.step} is named)" if named.step > 1 else ""
    ax.set(xlabel="loses to", ylabel=f"true class{thinned}")
    ax.spines[:].set_visible(False)
    ax.grid(False)
    if k <= MOST_CLASSES_WITH_NUMBERS:
        for row, column in np.argwhere(matrix > 0).tolist():
            error = matrix[row, column]
            colour = "white" if error > 0.4 * largest else INK
            number = f"{100 * error:.{0 if error >= 0.0995 else 1}f}" if error >= 0.0005 else "<0.1"
            ax.text(column, row, number, ha="center", va="center", color=colour, fontsize="x-small", **TEXT)
    return ax


def violations(report: AuditReport, ax: Axes | None = None, *, most: int = 12) -> Axes:
    """Draw the classes that are furthest above their bounds, with those beyond sampling noise first.

    If no class is above its bound, it draws those that come nearest.

    Parameters
    ----------
    report
        An audit.
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    most
        The most classes to show. A class counts once for each scheme.

    Examples
    --------
    >>> import boundkit as bk
    >>> scores = [[2.1, 0.7, -0.3], [1.5, 0.2, 0.9], [0.4, -1.1, -0.6]]
    >>> report = bk.audit_outputs(scores, ["cat", "dog", "fox"], columns="pairs")
    >>> len(bk.figures.violations(report, most=3).get_yticklabels())
    3
    """
    canvas.require(report, AuditReport, "audit")
    check_whole("most", most, 1)
    above = [
        (one.error, one.bound, scheme.title, one.label, one.significant)
        for scheme in report.schemes.values()
        for one in scheme.evidence
    ]
    within = [
        (error, bound, scheme.title, label, False)
        for scheme in report.schemes.values()
        for label, error, bound in zip(report.classes, scheme.class_errors, scheme.class_bounds, strict=True)
        if scheme.theorem and error > 0 and bound <= 1
    ]
    drawn = sorted(above or within, key=lambda entry: (not entry[4], entry[1] - entry[0]))[:most]
    ax = canvas.row_axes(ax, [f"{short(label, 16)} · {short(title, 20)}" for _, _, title, label, _ in drawn])
    if not above:
        ax.set_xlabel("no class is above its bound" + "; these come nearest" * bool(drawn), loc="right")
    elif len(drawn) < len(above):
        ax.set_xlabel(f"{len(drawn)} of the {len(above)} above their bounds", loc="right")
    if drawn:
        errors, bounds, _, _, significant = map(np.array, zip(*drawn, strict=True))
        rows = np.arange(len(drawn))
        ax.hlines(rows, bounds, errors, color=RED if above else SKY, alpha=0.5, linewidth=2)
        ax.scatter(bounds, rows, label="bound", **_NO_ASSUMPTION)
        ordinary = ("error, may be noise", "white", RED) if above else ("error", BLUE, BLUE)
        for chosen, (label, fill, edge) in [
            (significant, ("error, beyond noise", RED, RED)),
            (~significant, ordinary),
        ]:
            if chosen.any():
                ax.scatter(errors[chosen], rows[chosen], color=fill, edgecolors=edge, label=label, zorder=4)
        canvas.legend(ax, columns=3)
    ax.set_xlim(0, 1.05 * max((max(entry[:2]) for entry in drawn), default=0.01))
    return ax
