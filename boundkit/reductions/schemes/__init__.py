"""The six pairwise schemes, each defined once and vectorised over rows."""

import inspect
from collections.abc import Callable, Sequence

from boundkit.arguments import check_choice
from boundkit.arrays import Integers, Matrix
from boundkit.errors import InputError
from boundkit.reductions.schemes.base import Chances, Scheme, Seed
from boundkit.reductions.schemes.deterministic import ADAG, DDAG, MaxWin, ReorderingADAG
from boundkit.reductions.schemes.randomized import (
    MOST_CLASSES_TO_AVERAGE,
    RandomizedADAG,
    RandomizedDDAG,
    RandomizedScheme,
)

__all__ = [
    "ADAG",
    "DDAG",
    "MOST_CLASSES_TO_AVERAGE",
    "SCHEMES",
    "SCHEME_NAMES",
    "Chances",
    "MaxWin",
    "RandomizedADAG",
    "RandomizedDDAG",
    "RandomizedScheme",
    "ReorderingADAG",
    "Scheme",
    "Seed",
    "make_scheme",
]

SCHEMES: dict[str, type[Scheme]] = {
    scheme.name: scheme for scheme in (MaxWin, DDAG, ADAG, RandomizedDDAG, RandomizedADAG, ReorderingADAG)
}
SCHEME_NAMES = tuple(SCHEMES)
"""The names that `make_scheme` takes."""
SchemeLike = str | Scheme | type[Scheme]


def make_scheme(
    name: str, k: int, order: Sequence[int] | Integers | None = None, errors: Matrix | None = None
) -> Scheme:
    """Build a named pairwise scheme for k classes.

    Parameters
    ----------
    name
        Which scheme. `max_win` plays k(k - 1)/2 matches on each row, and the others play k - 1.

        - `max_win`: every pair plays, and the class with the most wins is chosen. A tie goes to the larger
          sum of scores, and then to the class that is earlier in `order`.
        - `ddag`, the decision directed acyclic graph (DDAG): the first remaining class plays the last, and
          the loser is out.
        - `adag`, the adaptive directed acyclic graph (ADAG): knockout rounds, in which the first class plays
          the last, the second the last but one, and so on. An odd one in the middle has a bye.
        - `randomized_ddag`: a uniformly drawn pair of the remaining classes plays, and the loser is out.
        - `randomized_adag`: knockout rounds, each with a uniformly drawn matching.
        - `reordering_adag`: knockout rounds, each paired for the least total error. A match of i and j weighs
          `errors[i][j] + errors[j][i]`.
    k
        The number of classes, at least 2.
    order
        The class numbers from the first place to the last. The default is 0, 1, ..., k - 1.
    errors
        A k × k matrix of errors. `reordering_adag` needs it, and the others ignore it.

    Examples
    --------
    Class 0 beats 1, 1 beats 2, and 2 beats 0, so the order decides:

    >>> from boundkit.reductions import make_scheme
    >>> cycle = [[0, 1, 0], [0, 0, 1], [1, 0, 0]]
    >>> make_scheme("ddag", 3).predict(cycle).tolist()
    [1]
    >>> make_scheme("ddag", 3, order=[1, 0, 2]).predict(cycle).tolist()
    [0]
    """
    check_choice("scheme", name, SCHEME_NAMES)
    if name != ReorderingADAG.name:
        return SCHEMES[name](k, order)
    if errors is None:
        raise InputError("reordering_adag pairs classes by their errors: pass errors=, a k × k matrix")
    return ReorderingADAG(k, order, errors=errors)


def as_scheme(scheme: SchemeLike, k: int, order: Integers | None, errors: Matrix | None) -> Scheme:
    """From a name or a class. An instance has its own order and errors."""
    if isinstance(scheme, str):
        return make_scheme(scheme, k, order, errors)
    if isinstance(scheme, Scheme):
        if scheme.k != k:
            raise InputError(
                f"the scheme is for {scheme.k} classes, but there are {k}; pass its class instead"
            )
        return scheme
    if not (isinstance(scheme, type) and issubclass(scheme, Scheme)) or inspect.isabstract(scheme):
        raise InputError(
            f"scheme must be a name, a Scheme, or a subclass of it that defines play, not {scheme!r}"
        )
    takes_errors = issubclass(scheme, ReorderingADAG) or "errors" in inspect.signature(scheme).parameters
    options = {"errors": errors} if takes_errors and errors is not None else {}
    try:
        make: Callable[..., Scheme] = scheme
        return make(k, **options) if order is None else make(k, order, **options)
    except TypeError as error:
        raise InputError(
            f"cannot make a {scheme.__name__} for {k} classes ({error}); pass an instance"
        ) from error


def is_shipped(scheme: Scheme) -> bool:
    """Whether it is one of the six. A subclass inherits a name, but may play in any way."""
    return type(scheme) in SCHEMES.values()
