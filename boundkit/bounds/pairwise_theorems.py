"""Theorems 1 to 4: a scheme's error on each class, from the errors of its pairwise classifiers."""

from functools import partial

import numpy as np
from sympy import Max, Min, Sum, Symbol, harmonic, log

from boundkit.arguments import check_flag
from boundkit.arrays import Array, first_place
from boundkit.bounds.bound import Bound
from boundkit.bounds.classwise import ClasswiseBound, PerClass, averaged, like
from boundkit.bounds.inputs import Order, as_error_matrix, as_places, as_priors, class_names
from boundkit.bounds.sources import PAPER_A
from boundkit.errors import InputError
from boundkit.notation.functions import ascending, ceiling
from boundkit.notation.numbers import Given, Number, Table, is_pandas, is_sympy
from boundkit.notation.symbols import epsilon, i, j, k, r, t
from boundkit.notation.symbols import errors as e

INDEPENDENCE = (
    "independence: given the class, the outcomes of the matches that do not involve it are independent of "
    "the errors in its own matches"
)


class PairwiseBound(ClasswiseBound):
    """A bound on the error of a pairwise scheme, such as `max_win` or `ddag`. It is not capped at 1.

    Calling it with what `per_class` takes gives the bound for the worst class. `uniform` is its formula when
    all errors are `epsilon`, and is what `evaluate`, `least` and the other methods of a `Bound` work on;
    they take `independent` too.

    Examples
    --------
    >>> import boundkit as bk
    >>> errors = [[0, 0.1, 0.02], [0.1, 0, 0.1], [0.03, 0.1, 0]]
    >>> bk.bounds.max_win(errors)
    0.2
    >>> bk.bounds.ddag.per_class(errors, independent=True)
    [0.12, 0.1, 0.13]
    >>> bk.bounds.adag.evaluate(k=8, epsilon=0.01, independent=True)
    0.03
    """

    def per_class(self, errors: Table, *, independent: bool | None = None, order: Order = None) -> PerClass:
        """Return the bound for each class: a list, an array, or for a DataFrame a Series.

        Parameters
        ----------
        errors
            `errors[i][j]` is the chance that the classifier of i against j is wrong on an example of class
            i, and the diagonal is 0. A DataFrame's columns are matched to its rows by name. For errors
            measured on both classes together, see `directed_from_pooled`.
        independent
            Whether, given the class, the matches that do not involve it are independent of the errors in
            its own. Trained classifiers often break this, so a bound that assumes it has no default: `True`
            gives its theorem, and `False` gives `max_win`.
        order
            The classes from the first place to the last, by number or by a DataFrame's names.
        """
        bound = self.given(independent)
        matrix = as_error_matrix(errors)
        size, places = len(matrix), as_places(order, class_names(errors), len(matrix))
        if order is not None:
            matrix = matrix[np.ix_(places, places)]
        if "r" in bound.variables:  # each row's opponents are renumbered by rank, so that r[i, t] is t
            matrix = _largest_first(matrix)
        ranks = np.broadcast_to(np.arange(1, size), (size, size - 1))
        return like(errors, bound.for_classes(size, k=size, epsilon=matrix, r=ranks)[np.argsort(places)])

    def overall(
        self, errors: Table, priors: Table, *, independent: bool | None = None, order: Order = None
    ) -> Number:
        """Return the bound on the error over all classes.

        Parameters
        ----------
        errors, independent, order
            As for `per_class`.
        priors
            The classes' shares or counts. Priors with names need errors with names, or names in sorted order.
        """
        return averaged(self.per_class(errors, independent=independent, order=order), priors)

    def pair_error_needed(self, target: Given, k: Given, *, independent: bool | None = None) -> Given:
        """Return the largest error that every pair may have for the bound to meet a target, rounded down.

        Parameters
        ----------
        target
            What the bound must not exceed.
        k
            The number of classes.
        independent
            As for `per_class`.
        """
        goal = Symbol("target", nonnegative=True)
        needed = goal / self.given(independent).uniform.subs(epsilon, 1)
        bound = Bound(self.name, needed, conditions=["target <= 1", "k >= 2"], side="lower")
        return bound(target=target, k=k)

    def given(self, independent: object) -> PairwiseBound:
        """This bound if it applies, and otherwise the sum of the row, which holds for every scheme."""
        if independent is None and self.assumptions:
            raise InputError(
                f"{self.name} holds only under {'; '.join(self.assumptions)}. Trained classifiers "
                "often break this. Pass independent=True to assume it, or independent=False for what "
                "holds without it"
            )
        if independent is not None:
            check_flag("independent", independent)
        return self if independent or not self.assumptions else max_win


def _largest_first(matrix: Array) -> Array:
    rows = matrix[~np.eye(len(matrix), dtype=bool)].reshape(len(matrix), -1)
    return np.array([in_order(row) for row in rows], dtype=matrix.dtype)[:, ::-1]


def in_order(numbers: Array) -> Array | list[Number]:
    """Checked numbers, ascending."""
    if numbers.dtype != object:
        return np.sort(numbers)
    if any(map(is_sympy, numbers)):
        return ascending(list(numbers))
    return sorted(numbers, key=lambda x: (float(min(x, 2**1000)), x))  # floats settle most comparisons sooner


_LEGEND = {
    "k": "the number of classes",
    "epsilon": "entry [i, j] is the error on class i of the classifier of i against j, and 0 if i = j",
}
_RANKS = _LEGEND | {"r": "entry [i, t] is the opponent against which class i has its t-th largest error"}
_theorem = partial(PairwiseBound, quantity="the error on class i", conditions=[k >= 2], legend=_LEGEND)

max_win = _theorem(
    "max_win",
    Sum(e[i, j], (j, 1, k)),
    uniform=(k - 1) * epsilon,
    title="Max-Win",
    quantity="the error on class i under any pairwise scheme",
    source=f"{PAPER_A}, Theorem 1",
)
ddag = _theorem(
    "ddag",
    Max(Sum(e[i, j], (j, 1, i - 1)), Sum(e[i, j], (j, i + 1, k)), evaluate=False),
    uniform=(k - 1) * epsilon,
    title="DDAG",
    source=f"{PAPER_A}, Theorem 2",
    assumptions=INDEPENDENCE,
)
adag = _theorem(
    "adag",
    Sum(e[i, r[i, t]], (t, 1, ceiling(log(k, 2)))),
    uniform=ceiling(log(k, 2)) * epsilon,
    title="ADAG",
    source=f"{PAPER_A}, Theorem 3",
    assumptions=INDEPENDENCE,
    legend=_RANKS,
)
randomized_ddag = _theorem(
    "randomized_ddag",
    Sum(2 * e[i, r[i, t]] / (t + 1), (t, 1, k - 1)),
    # In this order sympy keeps the 2 outside the bracket, where `lambdify` reads it rightly.
    uniform=2 * epsilon * (harmonic(k) - 1),
    title="Randomized-DDAG",
    source=f"{PAPER_A}, Theorem 4",
    assumptions=INDEPENDENCE,
    legend=_RANKS,
)

_pooled = Symbol("epsilon", nonnegative=True)
_own, _other = Symbol("p_i", positive=True), Symbol("p_j", nonnegative=True)

directed_error = Bound(
    "directed_error",
    Min(1, (1 + _other / _own) * _pooled, evaluate=False),
    conditions=[_pooled <= 1],
    aliases={"pooled": "epsilon", "prior": "p_i", "other_prior": "p_j"},
    title="Directed error from pooled error",
    quantity="the chance that the classifier of i against j is wrong on class i",
    legend={
        "epsilon": "its error on the two classes together",
        "p_i": "the prior of i",
        "p_j": "the prior of j",
    },
    source="The law of total probability",
)


def directed_from_pooled(pooled: Table, priors: Table) -> Table:
    """Return the largest directed errors that errors measured on both classes together allow.

    The bounds for each class do not hold with the pooled errors themselves.

    Parameters
    ----------
    pooled
        A symmetric table: each pairwise classifier's error on its two classes together.
    priors
        The classes' shares or counts, none of them 0.

    Examples
    --------
    >>> import boundkit as bk
    >>> bk.bounds.directed_from_pooled([[0, 0.1], [0.1, 0]], [1, 4])
    [[0.0, 0.5], [0.125, 0.0]]
    """
    matrix, names = as_error_matrix(pooled, "pooled"), class_names(pooled)
    shares = as_priors(priors, len(matrix), names)
    if place := first_place(matrix != matrix.T):
        a, c = place
        raise InputError(f"pooled errors are symmetric, but pooled[{a}][{c}] differs from pooled[{c}][{a}]")
    if place := first_place(shares == 0):
        raise InputError(f"priors[{place[0]}] is 0, so the pooled errors say nothing of that class")
    result = np.array(directed_error(pooled=matrix, prior=shares[:, None], other_prior=shares))
    if is_pandas(pooled):
        return type(pooled)(result, index=names, columns=names)
    return result if isinstance(pooled, np.ndarray) else result.tolist()
