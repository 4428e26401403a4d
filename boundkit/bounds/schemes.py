"""Which theorem covers each of the six pairwise schemes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from boundkit.arguments import check_choice, check_whole
from boundkit.bounds.classwise import PerClass, like
from boundkit.bounds.inputs import Order, as_error_matrix
from boundkit.bounds.pairing import pairing_upper
from boundkit.bounds.pairwise_theorems import INDEPENDENCE, adag, ddag, max_win, randomized_ddag
from boundkit.errors import InputError
from boundkit.notation.numbers import Table
from boundkit.reductions import SCHEME_NAMES

_THEOREMS = {
    "max_win": (1, max_win),
    "ddag": (2, ddag),
    "adag": (3, adag),
    "randomized_ddag": (4, randomized_ddag),
    "randomized_adag": (3, adag),
    "reordering_adag": (3, adag),
}


class SchemeBound(NamedTuple):
    """The bound that covers a scheme.

    Attributes
    ----------
    theorem
        Its name, such as `"Theorem 3"`.
    assumptions
        What it assumes, in words.
    per_class
        A function from the directed errors to each class's bound, under those assumptions.
    """

    theorem: str
    assumptions: tuple[str, ...]
    per_class: Callable[[Table], PerClass]


def for_scheme(scheme: str, k: int, order: Order = None) -> SchemeBound:
    """Return the bound that covers a pairwise scheme.

    Randomized-ADAG gets `pairing_upper` if k is a power of two, and otherwise Theorem 3.

    Parameters
    ----------
    scheme
        `"max_win"`, `"ddag"`, `"adag"`, `"randomized_ddag"`, `"randomized_adag"` or `"reordering_adag"`.
    k
        The number of classes.
    order
        The classes from the first place to the last.

    Examples
    --------
    >>> import boundkit as bk
    >>> [bk.bounds.for_scheme("randomized_adag", k).theorem for k in (4, 5)]
    ['pairing UB', 'Theorem 3']
    """
    check_choice("scheme", scheme, SCHEME_NAMES)
    check_whole("k", k, 2)
    # Byes are not dummy classes: for other k, a class plays more matches than UB allows for.
    if scheme == "randomized_adag" and k & (k - 1) == 0:
        return SchemeBound("pairing UB", (INDEPENDENCE,), partial(_upper_of_each_row, k=k))
    number, bound = _THEOREMS[scheme]
    return SchemeBound(
        f"Theorem {number}", bound.assumptions, partial(bound.per_class, independent=True, order=order)
    )


def _upper_of_each_row(errors: Table, k: int) -> Table:
    matrix = as_error_matrix(errors)
    if len(matrix) != k:
        raise InputError(f"this bound is for {k} classes, but the errors are for {len(matrix)}")
    uppers = [pairing_upper(np.delete(row, i)) for i, row in enumerate(matrix)]
    return like(errors, np.array(uppers, matrix.dtype))
