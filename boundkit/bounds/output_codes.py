"""Theorems 5 and 6: the error of Hamming decoding on each class, from the errors of a code's columns."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from sympy import Abs, Sum, ceiling

from boundkit.arguments import check_flag
from boundkit.arrays import Array, first_place
from boundkit.bounds.classwise import ClasswiseBound, PerClass, averaged, like
from boundkit.bounds.conditions import SideConditionError
from boundkit.bounds.inputs import as_column_errors, as_signs, class_names
from boundkit.bounds.sources import PAPER_A
from boundkit.bounds.user_formulas import Formula
from boundkit.notation.numbers import Number, Table
from boundkit.notation.symbols import Delta, M, distances, epsilon, i, l, s
from boundkit.notation.symbols import errors as e
from boundkit.reductions import row_distances


class CodeBound(ClasswiseBound):
    """A bound on the error of Hamming decoding, such as `ecoc`. A tie counts as wrong.

    Calling it with what `per_class` takes gives the bound for the worst class. `uniform` is its formula when
    all errors are `epsilon`, and is what `evaluate`, `least` and the other methods of a `Bound` work on.

    Attributes
    ----------
    sharp
        The sharper form as a bound of its own, or `None` if this is that form.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.ecoc([[1, 1, 1], [1, -1, -1], [-1, 1, -1]], [0.01, 0.02, 0.03])
    0.06
    """

    def __init__(
        self, name: str, definition: Formula, *, sharp: CodeBound | None = None, **details: Any
    ) -> None:
        super().__init__(name, definition, **details)
        self.sharp = sharp

    def per_class(self, code: Table, errors: Table, *, sharp: bool = False) -> PerClass:
        """Return the bound for each class, in the kind of container that was given.

        Parameters
        ----------
        code
            Classes × columns of +1, -1 and 0, with no two rows alike.
        errors
            The chance that a column is wrong on a class: classes × columns, or one for each column that holds
            for every class.
        sharp
            Whether to use the sharper form.
        """
        check_flag("sharp", sharp)
        bound = self.sharp if sharp and self.sharp else self
        signs = as_signs(code)
        if "M" not in bound.variables and (place := first_place(signs == 0)):
            row, column = place
            raise SideConditionError(
                f"{self.name} needs a code of +1 and -1, but code[{row}][{column}] is 0; use ternary_ecoc"
            )
        found = bound._at(as_column_errors(errors, code), signs, nearest_rows(row_distances(signs)))
        return like(errors, found, class_names(code))

    def of_totals(self, totals: Sequence[Fraction], nearest: Array, *, sharp: bool = False) -> list[Fraction]:
        """Theorems 5 and 6 read only the sum of each class's errors, which is quicker to find from counts."""
        bound, column = self.sharp if sharp and self.sharp else self, np.array(totals, dtype=object)[:, None]
        return list(bound._at(column, np.ones(column.shape, dtype=int), nearest))

    def _at(self, errors: Array, signs: Array, nearest: Array) -> Array:
        apart = nearest if self.expression.has(distances) else int(min(nearest))
        return self.for_classes(len(signs), epsilon=errors, M=signs, l=signs.shape[1], Delta=apart)

    def overall(self, code: Table, errors: Table, priors: Table, *, sharp: bool = False) -> Number:
        """Return the bound on the error over all classes.

        Parameters
        ----------
        code, errors, sharp
            As for `per_class`.
        priors
            The classes' shares or counts.
        """
        return averaged(self.per_class(code, errors, sharp=sharp), priors)


def nearest_rows(apart: Array, if_zero: str = "have opposite signs in no column") -> Array:
    """From how far apart each two rows of a code are, how far each is from its nearest."""
    others = np.where(np.eye(len(apart), dtype=bool), apart.max() + 1, apart)
    if place := first_place(others == 0):
        row, other = place
        raise SideConditionError(f"rows {row} and {other} of the code {if_zero}, so class {row} has no bound")
    least: Array = others.min(axis=1)
    return least


_LEGEND = {
    "l": "the number of columns",
    "epsilon": "entry [i, s] is the chance that column s is wrong on class i",
    "Delta": "the least distance between two rows",
}
_CODE = _LEGEND | {"M": "the code; in the uniform form l counts the entries of a row that are not 0"}
_binary = partial(CodeBound, quantity="the error of Hamming decoding on class i", legend=_LEGEND)
_ternary = partial(
    CodeBound,
    quantity="the error on class i of Hamming decoding that ignores zeros",
    assumptions="decoding ignores zeros; if a zero costs 1/2, all rows must have equally many",
)
_all_columns = Sum(e[i, s], (s, 1, l))
_own_columns = Sum(Abs(M[i, s]) * e[i, s], (s, 1, l))

ecoc_sharp = _binary(
    "ecoc_sharp",
    _all_columns / ceiling(Delta / 2),
    uniform=l * epsilon / ceiling(Delta / 2),
    title="Binary output code, sharper form",
    source=f"{PAPER_A}, Theorem 5, sharpened",
)
ecoc = _binary(
    "ecoc",
    2 * _all_columns / Delta,
    uniform=2 * l * epsilon / Delta,
    sharp=ecoc_sharp,
    title="Binary output code",
    source=f"{PAPER_A}, Theorem 5",
)
ternary_ecoc_sharp = _ternary(
    "ternary_ecoc_sharp",
    _own_columns / ceiling(distances[i] / 2),
    uniform=ecoc_sharp.uniform,
    title="Ternary output code, sharper form",
    source=f"{PAPER_A}, Theorem 6, sharpened",
    legend=_CODE | {"Delta": "entry [i] is the distance from row i to its nearest row, zeros ignored"},
)
ternary_ecoc = _ternary(
    "ternary_ecoc",
    2 * _own_columns / Delta,
    uniform=ecoc.uniform,
    sharp=ternary_ecoc_sharp,
    title="Ternary output code",
    source=f"{PAPER_A}, Theorem 6",
    legend=_CODE | {"Delta": "the least distance between two rows, zeros ignored"},
)
