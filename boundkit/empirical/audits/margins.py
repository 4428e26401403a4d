"""Margins of linear pairwise classifiers, and the bounds that they give."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from boundkit import bounds
from boundkit.arrays import Floats, Integers, Rows
from boundkit.empirical.audits.report import ClassMargins, Label, MarginAudit
from boundkit.reductions.outcomes import pair_columns, pairs

# Where the side condition 577 R² / γ² <= 8m fails the formula is above 16, so it is still true, and vacuous.
_PERCEPTRON_DDAG = bounds.perceptron_ddag.replace(conditions=bounds.platt_ddag_class.conditions)


def audit_margins(
    weights: Floats,
    biases: Floats,
    training: Iterable[tuple[Rows, Integers]],
    classes: list[Label],
    delta: float,
) -> MarginAudit:
    """From hyperplanes that are positive for each pair's first class, and blocks of labelled rows.

    The bounds are for hyperplanes through the origin, so each row gets a last feature of 1 and the bias is
    its weight. That enters both the radius and the margins.
    """
    k = len(classes)
    least, radius, class_rows = _measure(weights, biases, training, k)
    norms = np.sqrt(np.square(weights).sum(axis=1) + np.square(biases))[pair_columns(k)]
    least = np.minimum(least, least.T)
    np.fill_diagonal(least, 0)
    # Rounding may put a margin a hair above the radius, which it cannot pass.
    margins = np.minimum(np.divide(least, norms, out=np.zeros((k, k)), where=least > 0), radius)
    at_nodes, rows = margins[pairs(k)], int(class_rows.sum())
    given = {"R": radius, "delta": delta}
    # Platt's bounds ask that the DDAG be right on every training row.
    separated = bool(at_nodes.all())

    def of_class(i: int) -> ClassMargins:
        own = np.delete(margins[i], i)
        # The bound falls as m grows, so the smallest node's m is safe for them all.
        fewest = int(class_rows[i] + np.delete(class_rows, i).min())
        ours = float(_PERCEPTRON_DDAG(m=fewest, margins=own, **given))
        platt = float(bounds.platt_ddag_class(m=rows, margins=own, **given)) if separated else None
        vacuous = ours > 1 and (platt is None or platt > 1)
        return ClassMargins(classes[i], fewest, float(own.min()), ours, platt, vacuous)

    return MarginAudit(
        rows=rows,
        radius=radius,
        delta=delta,
        pairs=len(at_nodes),
        separated_pairs=int(np.count_nonzero(at_nodes)),
        margins=margins.tolist(),
        platt_ddag=float(bounds.platt_ddag(m=rows, margins=at_nodes, **given)) if separated else None,
        classes=[of_class(i) for i in range(k) if np.count_nonzero(margins[i]) == k - 1],
    )


def _measure(
    weights: Floats, biases: Floats, training: Iterable[tuple[Rows, Integers]], k: int
) -> tuple[Floats, float, Integers]:
    """Each class's least score against each opponent, the radius, and the classes' sizes."""
    least, longest, class_rows = np.full((k, k), np.inf), 0.0, np.zeros(k, dtype=int)
    for block, truth in training:
        X = sparse.csr_array(block, dtype=float) if sparse.issparse(block) else np.asarray(block, dtype=float)
        longest = max(longest, float((X * X).sum(axis=1).max()))
        class_rows += np.bincount(truth, minlength=k)
        for i in np.unique(truth):
            own, towards = pair_columns(k)[i], np.where(np.arange(k) > i, 1, -1)
            scores = (X[np.flatnonzero(truth == i)] @ weights[own].T + biases[own]) * towards
            least[i] = np.minimum(least[i], scores.min(axis=0))
    return least, float(np.sqrt(longest + 1)), class_rows
