"""Decoders: from one real score for each column of a code to a class."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.sparse import csr_array

from boundkit.arguments import check_choice
from boundkit.arrays import Array, Floats, Integers, row_products
from boundkit.errors import InputError
from boundkit.reductions.codes import ZEROS, Zeros, as_code, hamming_distances
from boundkit.reductions.designs import correcting_classifiers

# Past this margin the exponential loss goes on along its tangent, so that sums of losses stay finite.
_LARGEST_EXPONENT = 500.0


def _exponential(margins: Floats) -> Floats:
    if np.abs(margins).max(initial=0) <= _LARGEST_EXPONENT:
        return np.exp(-margins)
    capped = np.clip(-margins, -_LARGEST_EXPONENT, _LARGEST_EXPONENT)
    return np.exp(capped) * (1 + np.clip(-margins - _LARGEST_EXPONENT, 0, 1e50))


# Each is >= 0 and convex, so L(z) + L(-z) >= 2 L(0) > 0, as the bound for loss-based decoding asks.
LOSSES: dict[str, Callable[[Floats], Floats]] = {
    "exponential": _exponential,
    "logistic": lambda margins: np.logaddexp(0, -margins),
    "hinge": lambda margins: np.maximum(1 - margins, 0),
    "squared": lambda margins: np.square(1 - margins),
}
"""The losses that a `Decoder` can use, by name. Each maps an array of margins z to their losses.

- `exponential`: exp(-z), continued along its tangent below z = -500, so that sums stay finite.
- `logistic`: log(1 + exp(-z)).
- `hinge`: max(0, 1 - z).
- `squared`: (1 - z)².
"""
DECODING_NAMES = ("hamming", "l1", "loss", "loss_weighted", "correcting")
"""The names that `Decoder` takes for `decoding`."""


class _Sums:
    """Weighted sums of a row's entries, one for each class, that do not depend on the other rows."""

    def __init__(self, weights: Array) -> None:
        self._mostly_zeros = np.count_nonzero(weights) < weights.size / 10
        if self._mostly_zeros:
            self._weights = csr_array(weights).astype(float)
        else:
            self._weights = np.ascontiguousarray(weights.T, dtype=float)

    def __call__(self, values: Floats) -> Floats:
        return (self._weights @ values.T).T if self._mostly_zeros else row_products(values, self._weights)


class Decoder:
    """Turns one score for each column of a code into a class: the class of least cost.

    With M the code and f a row of scores, equal costs go to the class c with the larger Σ `M[c, s] * f[s]`
    over the columns s, and then to the first. The bounds that count wrong bits are about `hamming`; under the
    other decodings one badly wrong column can decide a row.

    Parameters
    ----------
    code
        Classes × columns of +1, -1 and 0.
    decoding
        What class c costs.

        - `hamming`: the number of columns where `M[c, s]` is opposite to the sign of `f[s]`. A score of 0
          reads as -1.
        - `l1`: Σ `abs(f[s] - M[c, s])` over all columns.
        - `loss`: Σ `L(M[c, s] * f[s])` over the columns where `M[c, s]` is not 0.
        - `loss_weighted`: the same, with each term weighted in proportion to `accuracies[c, s]`. A class's
          weights sum to 1.
        - `correcting`, for the `cc` code alone: minus the votes that c wins. A pair's vote is worth (1 +
          g)/2, cut off at 0 and 1, where g is the score of that pair against the rest.
    loss
        The loss L of a margin z.

        - `hinge`: max(0, 1 - z).
        - `exponential`: exp(-z), continued along its tangent below z = -500.
        - `logistic`: log(1 + exp(-z)).
        - `squared`: (1 - z)².
    zeros
        With `"ignore"` a zero of the code costs nothing under `hamming` and `loss`. With `"half"` it costs
        1/2 under `hamming` and L(0) under `loss`.
    accuracies
        For `loss_weighted`: classes × columns, each column's accuracy on each class, from 0 to 1. Without it
        the weights are equal.

    Attributes
    ----------
    code : ndarray
        The checked code.
    weights : ndarray
        Classes × columns: how much each column counts for each class.

    Examples
    --------
    >>> from boundkit.reductions import Decoder, make_code
    >>> decoder = Decoder(make_code("one_per_class", 3), "loss", loss="hinge")
    >>> decoder.costs([[0.5, 0.25, -1.0]]).tolist()
    [[1.75, 2.25, 4.75]]
    >>> decoder.decode([[0.5, 0.25, -1.0]]).tolist()
    [0]
    """

    def __init__(
        self,
        code: ArrayLike,
        decoding: str = "hamming",
        *,
        loss: str = "hinge",
        zeros: Zeros = "ignore",
        accuracies: ArrayLike | None = None,
    ) -> None:
        self.code = as_code(code)
        check_choice("decoding", decoding, DECODING_NAMES)
        check_choice("loss", loss, LOSSES)
        check_choice("zeros", zeros, ZEROS)
        if decoding == "correcting" and not np.array_equal(self.code, correcting_classifiers(len(self.code))):
            raise InputError("decoding='correcting' needs the 'cc' code")
        self.decoding, self.loss, self.zeros = decoding, loss, zeros
        self.weights = self._weights(accuracies)
        self._margins = _Sums(self.code)
        self._totals = _Sums(np.hstack([self.weights * (self.code > 0), self.weights * (self.code < 0)]))

    def _weights(self, accuracies: ArrayLike | None) -> Array:
        used = self.code != 0
        if self.decoding == "correcting":
            return used & (np.arange(used.shape[1]) < len(used) * (len(used) - 1) // 2)
        if self.decoding != "loss_weighted":
            return used
        table = np.asarray(used if accuracies is None else accuracies, dtype=float)
        if table.shape != used.shape or not ((table >= 0) & (table <= 1)).all():
            raise InputError(f"accuracies must be {len(used)} × {used.shape[1]}, each between 0 and 1")
        # A class that no column ever got right keeps equal weights.
        weights = np.where((table * used).any(axis=1, keepdims=True), table * used, used)
        return weights / weights.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)

    def costs(self, scores: ArrayLike) -> Floats:
        """The costs, rows × classes, from rows × columns of finite scores that are positive for +1."""
        values = self._checked(scores)
        if self.decoding == "hamming":
            return hamming_distances(self.code, values, self.zeros)
        if self.decoding == "correcting":
            return -self._corrected_votes(values)
        if self.decoding == "l1":
            # What lies beyond ±1 costs every class the same, and is added last so that ties stay exact.
            near = np.clip(values, -1, 1)
            extra = np.hstack([1 - near - np.abs(near), 1 + near - np.abs(near)])
            return self._totals(extra) + np.abs(values).sum(axis=1, keepdims=True)
        loss = LOSSES[self.loss]
        costs = self._totals(loss(np.hstack([values, -values])))
        if self.decoding == "loss" and self.zeros == "half":
            costs += (self.code == 0).sum(axis=1) * loss(np.zeros(1))
        return costs

    def decode(self, scores: ArrayLike) -> Integers:
        """The class chosen for each row of scores."""
        values = self._checked(scores)
        costs = self.costs(values)
        chosen: Integers = costs.argmin(axis=1)
        cheapest = costs == costs[np.arange(len(costs)), chosen][:, None]
        if np.count_nonzero(cheapest) > len(costs):
            tied = np.flatnonzero(cheapest.sum(axis=1) > 1)
            chosen[tied] = np.where(cheapest[tied], self._margins(values[tied]), -np.inf).argmax(axis=1)
        return chosen

    def _corrected_votes(self, values: Floats) -> Floats:
        if len(self.code) == 2:
            return np.hstack([values > 0, values <= 0]).astype(float)
        matches, corrections = np.hsplit(values, 2)
        votes = (1 + np.clip(corrections, -1, 1)) / 2
        return self._totals(np.hstack([votes * (matches > 0), votes, votes * (matches <= 0), votes]))

    def _checked(self, scores: ArrayLike) -> Floats:
        values, columns = np.asarray(scores), self.code.shape[1]
        if values.ndim != 2 or values.shape[1] != columns or values.dtype.kind not in "iuf":
            raise InputError(f"scores must be numbers, rows × {columns}, but have shape {values.shape}")
        if not np.isfinite(values).all():
            row, column = np.argwhere(~np.isfinite(values))[0]
            raise InputError(f"scores[{row}][{column}] is {values[row, column]}, not a finite number")
        return np.ascontiguousarray(values, dtype=float)

    def __repr__(self) -> str:
        return f"Decoder({self.decoding!r}, loss={self.loss!r}, zeros={self.zeros!r})"
