"""The rows of a named law: exactly if it is finite, and else on a grid, for estimates."""

import math
from functools import lru_cache

from flint import fmpq

from boundkit.kernel.faults import require
from boundkit.kernel.language.probability import LAWS
from boundkit.kernel.language.terms import ONE, ZERO, Term, variable
from boundkit.prover.tactics.points.sampling import as_number, rational, value_at
from boundkit.prover.tactics.probability.examples.grounding import FINITE_LAWS, values_of

CELLS, ENDS, _FAR = 48, 0, fmpq(10**6)
MAX_RATE = 16  # a Poisson law with a larger one has much of its mass beyond the cells
# The parameters of a continuous law's standard form, and where nearly all of that lies.
_STANDARD = {"Uniform": ((ZERO, ONE), 0, 1), "Exponential": ((ONE,), 0, 12), "Normal": ((ZERO, ONE), -6, 6)}


@lru_cache(maxsize=512)
def rows_of(name: str, parameters: tuple[fmpq, ...], fineness: int) -> tuple[list[fmpq], list[fmpq]]:
    """The values and their chances. A finer grid reaches further out, and `ENDS` has only extremes."""
    if name in _STANDARD:
        values, chances = _standard_rows(name, fineness)
        first, last = parameters[0], parameters[-1]
        require(last > (first if name == "Uniform" else 0), "it is no law")
        if name == "Exponential":
            return [value / last for value in values], chances
        return [first + value * (last - first if name == "Uniform" else last) for value in values], chances
    law = Term(name, *map(as_number, parameters))
    if name in FINITE_LAWS:
        values = [fmpq(value) for value in values_of(law)]
        return values, _weights(law, values) if name != "Binomial" else _binomial_weights(*parameters)
    require(0 < parameters[0] <= MAX_RATE, "its rows are too many")
    if fineness == ENDS:
        return [fmpq(0), _FAR], [fmpq(1, 2)] * 2
    values = [fmpq(value) for value in range(CELLS * min(fineness, 2))]
    return values, _rounded(_weights(law, values))


@lru_cache
def _standard_rows(name: str, fineness: int) -> tuple[list[fmpq], list[fmpq]]:
    parameters, low, high = _STANDARD[name]
    if fineness == ENDS:
        return [-_FAR if low else 1 / _FAR, 1 - 1 / _FAR if name == "Uniform" else _FAR], [fmpq(1, 2)] * 2
    step, stretch = (
        fmpq(high - low, CELLS * fineness),
        fmpq(3, 2) if fineness > 1 and name != "Uniform" else 1,
    )
    values = [low * stretch + step * fmpq(2 * k + 1, 2) for k in range(int(CELLS * fineness * stretch))]
    return values, _rounded(_weights(Term(name, *parameters), values))


def _weights(law: Term, values: list[fmpq]) -> list[fmpq]:
    weight = LAWS[law.op].weight(variable("x"), *law.args)
    return [rational(value_at(weight, {"x": value})) or fmpq(0) for value in values]


def _binomial_weights(count: fmpq, chance: fmpq) -> list[fmpq]:
    """Exact however long the row is, where `value_at` would round."""
    n, top, bottom = int(count.p), chance.p, chance.q
    whole = bottom**n
    return [fmpq(math.comb(n, k) * top**k * (bottom - top) ** (n - k), whole) for k in range(n + 1)]


def _rounded(weights: list[fmpq]) -> list[fmpq]:
    """With few digits and one denominator, so that sums are quick."""
    total = sum(weights)
    counts = [math.ceil(float(weight / total) * 2**60) for weight in weights]
    whole = sum(counts)
    return [fmpq(count, whole) for count in counts]
