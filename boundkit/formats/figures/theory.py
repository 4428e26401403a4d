"""Figures of the bounds themselves. Every curve is a bound of `boundkit.bounds`, evaluated."""

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from boundkit import bounds
from boundkit.arguments import check_whole
from boundkit.errors import InputError
from boundkit.formats.figures import canvas
from boundkit.formats.figures.canvas import BLUE, GREEN, GREY, INK, ORANGE, PALE, SKY

MOST_CLASSES = 10_000
MOST_ROUNDS = 30


def bounds_against_k(ax: Axes | None = None, *, epsilon: float = 0.01, most_classes: int = 32) -> Axes:
    """Draw Theorems 1 to 4 against the number of classes, with every pairwise error equal.

    They are the bounds for Max-Win, the decision directed acyclic graph (DDAG), the adaptive directed acyclic
    graph (ADAG) and Randomized-DDAG.

    Parameters
    ----------
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    epsilon
        The error of every pair.
    most_classes
        Where the curves end, from 3 to 10,000. They start at 2 classes.

    Examples
    --------
    >>> import boundkit as bk
    >>> len(bk.figures.bounds_against_k(epsilon=0.02, most_classes=26).lines)
    3
    """
    check_whole("most_classes", most_classes, 3, MOST_CLASSES)
    classes = np.arange(2, most_classes + 1)
    curves = [
        (bounds.max_win, "Max-Win and DDAG", INK, "-"),
        (bounds.randomized_ddag, "Randomized-DDAG, if independent", BLUE, "--"),
        (bounds.adag, "ADAG, if independent", ORANGE, "-."),
    ]
    ax = canvas.axes(ax)
    for bound, label, colour, dashes in curves:
        uniform = bounds.Bound(bound.name, bound.uniform, conditions="epsilon <= 1")
        ax.plot(classes, uniform(k=classes, epsilon=epsilon), dashes, color=colour, label=label)
    ax.set(
        xlabel="classes, $k$", ylabel=rf"bound, at $\epsilon$ = {float(epsilon):g}", xlim=(2, most_classes)
    )
    ax.set_ylim(0, min(1, ax.get_ylim()[1]))
    canvas.in_percent(ax.yaxis)
    ax.legend(frameon=False, fontsize="small")
    return ax


def bounds_against_m(
    ax: Axes | None = None,
    *,
    k: int = 10,
    R: float = 1,
    margin: float = 0.5,
    delta: float = 0.05,
    m: ArrayLike | None = None,
) -> Axes:
    """Draw two margin bounds for one class against the size of the training set.

    They are `bounds.perceptron_ddag` and `bounds.platt_ddag_class`, for a decision directed acyclic graph
    (DDAG) of perceptrons.

    Parameters
    ----------
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    k
        The number of classes.
    R
        The radius of a ball that holds all the rows.
    margin
        The margin of every pair.
    delta
        The chance that a bound fails.
    m
        Two or more sample sizes. By default they span seven powers of ten, from where the bounds are vacuous.

    Examples
    --------
    >>> import boundkit as bk
    >>> len(bk.figures.bounds_against_m(k=5, m=[1e6, 1e8, 1e10]).lines)
    2
    """
    check_whole("k", k, 2, MOST_CLASSES)
    given = {"R": R, "margins": [margin] * (k - 1), "delta": delta}
    if m is None:
        # The bounds fall about as 1/m, so they reach 1 some way past Platt's value at m = 1.
        scale = float(bounds.platt_ddag_class(m=1, **given))
        m = np.geomspace(scale, 1e7 * scale, 60)
    if np.ndim(m) != 1 or np.size(m) < 2 or np.asarray(m).dtype.kind not in "iuf":
        raise InputError(f"m must list two or more sample sizes, not {m!r}")
    sizes = np.round(np.sort(np.asarray(m, float)))
    ax = canvas.axes(ax)
    for bound, label, colour, dashes in [
        (bounds.perceptron_ddag, "perceptron DDAG, repaired", BLUE, "-"),
        (bounds.platt_ddag_class, "Platt's, for one class", ORANGE, "--"),
    ]:
        ax.loglog(sizes, bound(m=sizes, **given), dashes, color=colour, label=label)
    ax.axhspan(1, max(1, ax.get_ylim()[1]), color=PALE, zorder=0, label="vacuous")
    ax.autoscale(axis="both", tight=True)
    ax.set(xlabel="training examples, $m$", ylabel=f"bound, at $k$ = {k}")
    ax.legend(frameon=False, fontsize="small", loc="lower left")
    return ax


def pairing_gap(ax: Axes | None = None, *, rounds: int = 10) -> Axes:
    """Draw the exact means of the pairing game's lower and upper bounds, with uniform weights.

    The gap between the two, which are called LB and UB, is shaded.

    Parameters
    ----------
    ax
        The matplotlib axes to draw on. By default a new figure is made.
    rounds
        The most rounds, from 2 to 30. A game of that many rounds has `2**rounds` nodes.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.figures.pairing_gap(rounds=3).lines[0].get_xdata().tolist()
    [2, 4, 8]
    """
    check_whole("rounds", rounds, 2, MOST_ROUNDS)
    played = np.arange(1, rounds + 1)
    nodes = 2**played
    lower, upper = (
        np.array([float(mean(n=n)) for n in nodes.tolist()])
        for mean in (bounds.expected_lower, bounds.expected_upper)
    )
    ax = canvas.axes(ax)
    ax.plot(nodes, upper, "o-", color=BLUE, markersize=4, label="E[UB]")
    ax.plot(nodes, lower, "s-", color=GREEN, markersize=4, label="E[LB]")
    ax.fill_between(nodes, lower, upper, color=SKY, alpha=0.25, linewidth=0, label="the gap")
    ax.plot(nodes, played / 2, ":", color=GREY, label=r"$\ell/2$, the printed lower bound on E[UB]")
    ax.set_xscale("log", base=2)
    ax.set(xlabel=r"nodes, $n = 2^\ell$", ylabel="Bob's payoff", ylim=(0, None))
    ax.legend(frameon=False, fontsize="small")
    return ax
