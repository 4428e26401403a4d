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
SchemeLike = str | Scheme | type[Scheme]


def make_scheme(
    name: str, k: int, order: Sequence[int] | Integers | None = None, errors: Matrix | None = None
) -> Scheme:
    """The scheme of that name on k classes. Only Reordering-ADAG reads `errors`, a k × k matrix."""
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
