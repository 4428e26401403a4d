"""Large, sparse linear programs: solved by HiGHS, and its basis then solved again in rationals."""

import heapq
import operator
from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction

import numpy as np

from boundkit.arrays import Array
from boundkit.worstcase.packing import add_rows, new_highs

Vector = Mapping[int, int]


class SparseProgram:
    """Maximise Σ gain × variable over variables >= 0, with each row's sum at most its limit."""

    def __init__(self, scale: Fraction) -> None:
        self.limits: list[Fraction] = []
        self.columns: list[Vector] = []
        self.gains: list[int] = []
        self._scale, self._highs = scale, new_highs()

    def add_rows(self, limits: Sequence[Fraction]) -> range:
        add_rows(self._highs, limits, self._scale)
        self.limits += limits
        return range(len(self.limits) - len(limits), len(self.limits))

    def add_variable(self, gain: int, column: Vector) -> int:
        rows, entries = np.array(list(column), dtype=np.int32), np.array(list(column.values()), dtype=float)
        self._highs.addCol(-gain, 0, np.inf, len(rows), rows, entries)
        self.columns.append(column)
        self.gains.append(gain)
        return len(self.gains) - 1

    def solve(self) -> Array:
        """The rows' prices, in floats."""
        self._highs.run()
        return -np.array(self._highs.getSolution().row_dual)

    def exact(self) -> tuple[list[Fraction], list[Fraction]] | None:
        """The variables and the prices at HiGHS's basis; None unless the variables are exactly feasible."""
        basis = self._highs.getBasis()
        basic = [v for v, status in enumerate(basis.col_status) if status.name == "kBasic"]
        tight = {row for row, status in enumerate(basis.row_status) if status.name != "kBasic"}
        rows: list[dict[int, int]] = [{} for _ in self.limits]
        for variable in basic:
            for row, entry in self.columns[variable].items():
                rows[row][variable] = entry
        values = _solved([(rows[row], self.limits[row]) for row in sorted(tight)])
        columns = [{row: entry for row, entry in self.columns[v].items() if row in tight} for v in basic]
        prices = _solved([(column, self.gains[v]) for column, v in zip(columns, basic, strict=True)])
        loads = (sum(entry * values[v] for v, entry in row.items()) for row in rows)
        if any(map(operator.gt, loads, self.limits, strict=True)) or min(values.values(), default=0) < 0:
            return None
        return [values[v] for v in range(len(self.gains))], [prices[row] for row in range(len(rows))]


def _solved(equations: Sequence[tuple[Vector, int | Fraction]]) -> dict[int, Fraction]:
    """Gaussian elimination that takes the shortest equation first, which keeps the others short."""
    rows: dict[int, dict[int, int | Fraction]] = {n: dict(row) for n, (row, _) in enumerate(equations)}
    rights = [Fraction(right) for _, right in equations]
    rows_with: dict[int, set[int]] = defaultdict(set)
    for n, row in rows.items():
        for unknown in row:
            rows_with[unknown].add(n)
    queue, eliminated = sorted((len(row), n) for n, row in rows.items()), []
    while queue:
        length, n = heapq.heappop(queue)
        if n not in rows or length != len(rows[n]) or not length:
            continue
        row = rows.pop(n)
        pivot = min(row, key=lambda unknown: len(rows_with[unknown]))
        lead = Fraction(row.pop(pivot))
        eliminated.append((pivot, lead, row, rights[n]))
        for other in rows_with[pivot]:
            if other in rows and pivot in rows[other]:
                factor = rows[other].pop(pivot) / lead
                rights[other] -= factor * rights[n]
                for unknown, entry in row.items():
                    if changed := rows[other].pop(unknown, 0) - factor * entry:
                        rows[other][unknown] = changed
                        rows_with[unknown].add(other)
                heapq.heappush(queue, (len(rows[other]), other))
    values: dict[int, Fraction] = defaultdict(Fraction)
    for pivot, lead, row, right in reversed(eliminated):
        values[pivot] = (right - sum(entry * values[unknown] for unknown, entry in row.items())) / lead
    return values
