"""Answers to paper A's open problems 1 to 4."""

import numpy as np
from numpy.typing import NDArray
from sympy import Abs, IndexedBase, Sum, Symbol

from boundkit.bounds.classwise import ClasswiseBound, PerClass, like
from boundkit.bounds.conditions import SideConditionError
from boundkit.bounds.inputs import as_column_errors, as_error_matrix, as_signs, class_names
from boundkit.bounds.output_codes import nearest_rows
from boundkit.bounds.pairwise_theorems import adag
from boundkit.bounds.sources import PAPER_A
from boundkit.notation.numbers import Number, Table, as_number, outside
from boundkit.notation.symbols import Delta, M, distances, epsilon, i, j, k, l, s
from boundkit.notation.symbols import errors as e
from boundkit.reductions import row_distances


class VoteGapBound(ClasswiseBound):
    """Takes the pairwise errors and a gap in votes, a whole number from 1 up."""

    def per_class(self, errors: Table, gap: int) -> PerClass:
        """Return the bound for each class.

        Parameters
        ----------
        errors
            The directed errors, as for a `PairwiseBound`.
        gap
            The gap in votes, t: a whole number from 1 up.
        """
        if isinstance(gap, bool) or not isinstance(gap, int | np.integer) or gap < 1:
            raise SideConditionError(f"the gap must be a whole number of votes, 1 or more, not {gap!r}")
        matrix = as_error_matrix(errors)
        return like(errors, self.for_classes(len(matrix), k=len(matrix), epsilon=matrix, t=int(gap)))


class LossBound(ClasswiseBound):
    """Takes a code, the mean losses (one per column, or classes × columns), and the loss at margin 0."""

    def per_class(self, code: Table, losses: Table, loss_at_zero: Number) -> PerClass:
        """Return the bound for each class.

        Parameters
        ----------
        code
            Classes × columns of +1, -1 and 0.
        losses
            The mean losses: classes × columns, or one for each column.
        loss_at_zero
            The loss at margin 0, which must be positive.
        """
        signs, table = as_signs(code), as_column_errors(losses, code, "losses", most=None)
        at_zero = as_number(loss_at_zero, "loss_at_zero")
        if at_zero == 0 or outside(np.array([at_zero]), 0, None)[0]:
            raise SideConditionError(f"loss_at_zero must be positive, but is {loss_at_zero}")
        apart = nearest_rows(row_distances(signs))
        found = self.for_classes(len(signs), L=table, L_0=at_zero, M=signs, l=signs.shape[1], Delta=apart)
        return like(losses, found, class_names(code))


class HalfZerosBound(ClasswiseBound):
    """Takes a code and its errors: one per column, or classes × columns. A tie counts as wrong."""

    def per_class(self, code: Table, errors: Table) -> PerClass:
        """Return the bound for each class.

        Parameters
        ----------
        code
            Classes × columns of +1, -1 and 0, with no two rows alike.
        errors
            The chance that a column is wrong on a class: classes × columns, or one for each column that holds
            for every class.
        """
        signs, table = as_signs(code), as_column_errors(errors, code)
        fewest = nearest_rows(bits_to_tie(signs), "can tie with no bit wrong, when a zero costs 1/2")
        found = self.for_classes(len(signs), epsilon=table, M=signs, l=signs.shape[1], t=fewest)
        return like(errors, found, class_names(code))


def bits_to_tie(code: Table) -> NDArray[np.int64]:
    """Count the fewest wrong bits that let one row of a code tie with another, when a zero costs 1/2.

    Parameters
    ----------
    code
        Classes × columns of +1, -1 and 0.

    Returns
    -------
    NDArray
        Entry `[i, j]` is the fewest wrong bits on class i that let row j tie with row i or beat it, when the
        outputs at row i's zeros favour row j.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.bits_to_tie([[1, 1, 1], [-1, -1, -1]]).tolist()
    [[0, 2], [2, 0]]
    """
    opposite, zeros = row_distances(as_signs(code)), (as_signs(code) == 0).sum(axis=1)
    lead = opposite - (zeros[:, None] - zeros) // 2
    # A wrong bit takes 2 off row i's lead where the rows are opposite, and 1 where only row j has a zero.
    fewest: NDArray[np.int64] = np.maximum(-(-lead // 2), lead - opposite).clip(0)
    return fewest


_t, _at_zero = Symbol("t", integer=True, positive=True), Symbol("L_0", positive=True)
_CODE = {"l": "the number of columns; in the uniform form, those where a row is not 0", "M": "the code"}

vote_gap = VoteGapBound(
    "vote_gap",
    Sum(e[i, j], (j, 1, k)) / _t,
    uniform=(k - 1) * epsilon / _t,
    conditions=[k >= 2],
    title="Max-Win with a gap in votes",
    quantity="the chance, on class i, that Max-Win is wrong and the runner-up has at most k - 1 - t votes",
    legend={name: adag.legend[name] for name in ("k", "epsilon")}
    | {"t": "the gap; a winner that leads by t votes has one at least this large"},
    source=f"{PAPER_A}, open problem 1, answered here",
)
reordering_adag = adag.replace(
    name="reordering_adag", title="Reordering-ADAG", source=f"{PAPER_A}, open problem 2, answered here"
)
loss_decoding = LossBound(
    "loss_decoding",
    Sum(Abs(M[i, s]) * IndexedBase("L")[i, s], (s, 1, l)) / (distances[i] * _at_zero),
    uniform=l * epsilon / (Delta * _at_zero),
    title="Loss-based decoding",
    quantity="the error of loss-based decoding on class i",
    legend=_CODE
    | {
        "L": "entry [i, s] is the mean loss of column s on class i; in the uniform form all are epsilon",
        "L_0": "the loss at margin 0",
        "Delta": "entry [i] is the distance from row i to its nearest row, zeros ignored",
    },
    assumptions=[
        "the loss is never negative and L(z) + L(-z) >= 2 L(0), as for every convex loss",
        "a zero of the code costs nothing, or all rows have equally many",
    ],
    source=f"{PAPER_A}, open problem 3, answered here",
)
klautau = HalfZerosBound(
    "klautau",
    Sum(Abs(M[i, s]) * e[i, s], (s, 1, l)) / IndexedBase("t", integer=True)[i],
    uniform=l * epsilon / _t,
    title="Ternary output code, zeros costing a half",
    quantity="the error on class i of Hamming decoding in which a zero costs 1/2",
    legend=_CODE
    | {
        "epsilon": "entry [i, s] is the chance that column s is wrong on class i",
        "t": "entry [i] is the fewest wrong bits that let another row tie with row i, at best for it",
    },
    source=f"{PAPER_A}, open problem 4, answered here",
)
