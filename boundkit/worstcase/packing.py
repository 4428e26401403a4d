"""Packing linear programs with too many columns to list: column generation on HiGHS, finished in rationals.

Maximise Σ gain(c) w(c) over weights w >= 0 with Σ usage(c) w(c) <= capacity. Row 0 is the total weight: every
column uses 1 of it, and its capacity is 1. Nothing here is trusted; callers have the answer checked.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
lazy from flint import fmpz_mat
lazy from highspy import Highs

from boundkit.arrays import Array
from boundkit.worstcase.inputs import over_common_denominator
from boundkit.worstcase.work import Budget

# offer(prices, unit) gives the gains and the usages (columns × rows) of some columns, among them one with the
# largest gain * unit - usage @ prices. Prices are floats with unit 1, or Python integers over `unit`.
Offer = Callable[[Array, int], tuple[Array, Array]]

_TOLERANCE = 1e-9
_MOST_EXACT_PIVOTS = 5000
_COLUMNS_KEPT_PER_ROW = 6
_COLUMNS_OFFERED = 50
_PRIMAL_SIMPLEX = 4  # which stays feasible when columns are added


@dataclass(frozen=True)
class Packing:
    """Feasible weights of some columns, and a price for each row if the weights are optimal."""

    usages: Array
    gains: list[int]
    weights: list[Fraction]
    prices: list[Fraction] | None

    @property
    def value(self) -> Fraction:
        return sum(
            (gain * weight for gain, weight in zip(self.gains, self.weights, strict=True)), Fraction(0)
        )


def table_offer(gains: Array, usages: Array) -> Offer:
    """The offer of a program whose columns are all listed."""
    float_gains, float_usages = gains.astype(float), usages.astype(float)

    def offer(prices: Array, unit: int) -> tuple[Array, Array]:
        profits = float_gains - float_usages @ (prices / unit).astype(float)
        best = np.argsort(-profits, kind="stable")[:_COLUMNS_OFFERED]
        if prices.dtype == object:
            # Floats cannot rank near ties, so all of those are offered.
            best = np.flatnonzero(profits >= profits.max() - 1e-7 * max(1, abs(float_gains).max()))
        return gains[best], usages[best]

    return offer


def pack(capacity: Sequence[Fraction], offer: Offer, budget: Budget | None = None) -> Packing:
    """The optimum or, if the budget runs out first, the best weights found."""
    budget = budget or Budget()
    master = _Master(capacity)
    while master.add(*offer(master.prices, 1)):
        budget.charge(master.solve())
        if budget.spent:
            # One more look lets the offer see the last prices, and tells whether they are optimal after all.
            if master.profitable(*offer(master.prices, 1)).any():
                return master.rounded()
            break
    budget.charge(len(capacity) ** 2 // 2)
    return _Simplex(capacity, master).optimum(offer) or master.rounded()


def new_highs() -> Highs:
    highs = Highs()
    highs.setOptionValue("output_flag", False)
    highs.setOptionValue("presolve", "off")
    for side in ("primal", "dual"):
        highs.setOptionValue(f"{side}_feasibility_tolerance", _TOLERANCE / 10)
    return highs


def add_rows(highs: Highs, limits: Sequence[Fraction], scale: Fraction) -> None:
    """Empty rows with these upper limits, in units of `scale`."""
    floats = np.array([float(min(limit / scale, Fraction(10**9))) if limit else 0.0 for limit in limits])
    none = np.zeros(0, dtype=np.int32)
    highs.addRows(len(floats), np.full(len(floats), -np.inf), floats, 0, none, none, np.zeros(0))


class _Master:
    """The program over the columns found so far, in floats."""

    def __init__(self, capacity: Sequence[Fraction]) -> None:
        self.capacity, self.rows = capacity, len(capacity)
        self.usages: Array = np.zeros((0, self.rows), dtype=np.int64)
        self.gains: Array = np.zeros(0, dtype=np.int64)
        self.prices, self.weights = np.zeros(self.rows), np.zeros(0)
        self._value_when_pruned = 0.0
        self._highs = new_highs()
        self._highs.setOptionValue("simplex_strategy", _PRIMAL_SIMPLEX)
        add_rows(self._highs, capacity, max(capacity[1:], default=Fraction(0)) or Fraction(1))

    def profitable(self, gains: Array, usages: Array) -> Array:
        profitable: Array = gains - usages @ self.prices > _TOLERANCE * np.maximum(1, gains)
        return profitable

    def add(self, gains: Array, usages: Array) -> bool:
        """Add the offered columns that are new and would pay; False if there are none."""
        known = {usage.tobytes() for usage in self.usages}
        usages = usages.astype(np.int64)
        paying = {usages[c].tobytes(): c for c in np.flatnonzero(self.profitable(gains, usages))}
        new = [c for key, c in paying.items() if key not in known]
        if not new:
            return False
        self._prune()
        gains, usages = gains[new], usages[new]
        column, row = np.nonzero(usages)
        starts = np.searchsorted(column, np.arange(len(new))).astype(np.int32)
        limits = np.zeros(len(new)), np.full(len(new), np.inf)
        entries = row.astype(np.int32), usages[column, row].astype(float)
        self._highs.addCols(len(new), -gains.astype(float), *limits, len(row), starts, *entries)
        self.gains, self.usages = np.concatenate([self.gains, gains]), np.vstack([self.usages, usages])
        return True

    def _prune(self) -> None:
        """Drop the least promising columns, but only after progress, so that the search cannot go round."""
        value = float(self.gains @ self.weights)
        if len(self.gains) <= _COLUMNS_KEPT_PER_ROW * self.rows or value <= self._value_when_pruned + 1e-7:
            return
        self._value_when_pruned = value
        losses = self.usages @ self.prices - self.gains
        dropped = losses > max(np.median(losses), 1e-6)
        self._highs.deleteCols(int(dropped.sum()), np.flatnonzero(dropped).astype(np.int32))
        self.gains, self.usages = self.gains[~dropped], self.usages[~dropped]

    def solve(self) -> int:
        """Returns the steps that it took."""
        self._highs.run()
        solution = self._highs.getSolution()
        self.weights, self.prices = np.array(solution.col_value), -np.array(solution.row_dual)
        return 200 + (20 + max(0, self._highs.getInfo().simplex_iteration_count)) * self.rows // 4

    def basis(self) -> list[int]:
        """The basic variables: row r's slack is r, and column c is rows + c."""
        if not len(self.gains):
            return list(range(self.rows))
        basis = self._highs.getBasis()
        statuses = [*basis.row_status, *basis.col_status]
        basic = [variable for variable, status in enumerate(statuses) if status.name == "kBasic"]
        return basic if len(basic) == self.rows else list(range(self.rows))

    def rounded(self) -> Packing:
        """The float weights, cut to 40 bits and shrunk until they fit exactly."""
        whole = np.floor(self.weights * 2.0**40).astype(np.int64)
        used = np.flatnonzero(whole > 0)
        loads = (whole[used] @ self.usages[used]).tolist()
        unit = min((room / load for room, load in zip(self.capacity, loads, strict=True) if load), default=0)
        weights = [Fraction(weight * unit) for weight in whole[used].tolist()]
        return Packing(self.usages[used], self.gains[used].tolist(), weights, None)


class _Simplex:
    """The simplex method in rationals, from the basis at which HiGHS stopped. It seldom needs a pivot."""

    def __init__(self, capacity: Sequence[Fraction], master: _Master) -> None:
        self.rows = len(capacity)
        self.capacity, self.unit = over_common_denominator(capacity)
        self.usages = np.vstack([np.eye(self.rows, dtype=np.int64), master.usages])
        self.gains = np.concatenate([np.zeros(self.rows, dtype=np.int64), master.gains]).astype(object)
        self.basis = master.basis()

    def optimum(self, offer: Offer) -> Packing | None:
        for _ in range(_MOST_EXACT_PIVOTS):
            columns = self.usages[self.basis]
            weights, weight_unit = _solve(columns.T, self.capacity)
            prices, unit = _solve(columns, self.gains[self.basis].tolist())
            if (weights < 0).any():
                self._dual_pivot(int(np.argmin(weights)), prices, unit)
            elif (entering := self._entering(offer, prices, unit)) is not None:
                self._primal_pivot(entering, weights)
            else:
                used = [place for place, c in enumerate(self.basis) if c >= self.rows and weights[place]]
                return Packing(
                    columns[used],
                    [self.gains[self.basis[place]] for place in used],
                    [Fraction(weights[place], weight_unit * self.unit) for place in used],
                    [Fraction(price, unit) for price in prices],
                )
        return None

    def _entering(self, offer: Offer, prices: Array, unit: int) -> int | None:
        if (prices < 0).any():
            return int(np.argmin(prices))
        gains, usages = offer(prices, unit)
        profits = gains.astype(object) * unit - usages.astype(object) @ prices
        if not (profits > 0).any():
            return None
        best = int(np.argmax(profits))
        self.usages = np.vstack([self.usages, usages[best]])
        self.gains = np.append(self.gains, int(gains[best]))
        return len(self.gains) - 1

    def _primal_pivot(self, entering: int, weights: Array) -> None:
        direction, _ = _solve(self.usages[self.basis].T, self.usages[entering].tolist())
        blocking = np.flatnonzero(direction > 0).tolist()
        ratios = ((Fraction(weights[p], direction[p]), self.basis[p], p) for p in blocking)
        self.basis[min(ratios)[2]] = entering

    def _dual_pivot(self, leaving: int, prices: Array, unit: int) -> None:
        row, _ = _solve(self.usages[self.basis], [int(place == leaving) for place in range(self.rows)])
        usages = self.usages.astype(object)
        slopes, losses = usages @ row, usages @ prices - self.gains * unit
        candidates = np.flatnonzero(slopes < 0).tolist()
        self.basis[leaving] = min(candidates, key=lambda c: Fraction(max(0, losses[c]), -slopes[c]))


def _solve(matrix: Array, right: Sequence[int]) -> tuple[Array, int]:
    """The solution of a square system, as integers over a positive denominator."""
    solution = fmpz_mat(matrix.tolist()).solve(fmpz_mat([[value] for value in right]))
    numerators, denominator = solution.numer_denom()  # type: ignore[attr-defined]  # the stub lacks fmpq_mat
    return np.array([int(value) for value in numerators.entries()], dtype=object), int(denominator)
