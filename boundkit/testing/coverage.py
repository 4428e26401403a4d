"""How often a limit from a test set misses the true error, at the worst true error. Nothing is sampled.

The counts of mistakes whose limits are below a true error p change only where p passes a limit. Between two
limits the chance of those counts is one polynomial, whose largest value is found in ball arithmetic.
"""

import math
from collections import defaultdict, deque
from collections.abc import Callable
from fractions import Fraction
from itertools import pairwise
from numbers import Rational, Real
from typing import Any, NamedTuple

import numpy as np
from flint import arb, arb_poly, ctx, fmpq

from boundkit.arguments import check_whole, listed
from boundkit.bounds import Bound
from boundkit.errors import InputError
from boundkit.notation.numbers import Given
from boundkit.rounding import Rounding, spelled, to_float

Limit = Bound | Callable[..., Any]

# A float limit is taken to cover this much more. Computing 1 - delta alone moves scipy's exact limit by up to
# 7e-13 at delta = 1e-6, and the exact limit has no room to spare.
FLOAT_ROUNDING = Fraction(1, 10**12)
_JUST_ABOVE = Fraction(1, 10**30)  # where an exact limit is first missed
_BITS, _PEAK_BITS = 160, 70  # of the arithmetic, and to which a peak between two limits is found


class Miss(NamedTuple):
    """Where a limit is at its worst.

    Attributes
    ----------
    error
        The true error that the limit misses most often.
    chance
        The probability that the limit is below that error.
    """

    error: float
    chance: float


def assert_coverage(limit: Limit, m: int = 100, delta: float | Fraction = 0.05, **values: Given) -> Miss:
    """Assert that a limit from a test set misses the true error with probability at most `delta`.

    The true error that is missed most often is found in ball arithmetic, with no sampling. To pass says
    nothing of other values of `m` and `delta`. A limit that does not rise with the mistakes takes far longer,
    since the peaks between its values are searched too.

    A float is taken to cover 10⁻¹² more than it says, for rounding; an integer or a `Fraction` is missed from
    10⁻³⁰ above it. NaN, as from scipy's `beta.ppf` at m mistakes, covers nothing. Below δ = 10⁻⁶ use
    `beta.isf(delta, ...)`, since computing `1 - delta` loses more than is allowed.

    Parameters
    ----------
    limit
        A function `limit(mistakes, m, delta)` that gives an upper limit on the error; or a `Bound` in `m`,
        `delta`, and either `mistakes` or the `empirical` error.
    m
        The number of independent test rows.
    delta
        The chance of a miss that the limit allows.
    **values
        Passed on to the limit, as in `assert_coverage(bk.bounds.occam, prior=0.1)`.

    Returns
    -------
    Miss
        A named pair: `error`, the worst true error, and `chance`, the probability of missing it.

    Examples
    --------
    >>> from math import log, sqrt
    >>> from boundkit import testing
    >>> def hoeffding(mistakes, m, delta):
    ...     return mistakes / m + sqrt(log(1 / delta) / (2 * m))
    >>> worst = testing.assert_coverage(hoeffding, m=100, delta=0.05)
    >>> round(worst.error, 3), round(worst.chance, 4)
    (0.532, 0.0093)
    """
    __tracebackhide__ = True
    limits = _limits(limit, m, delta, values)
    # A limit may take a float for its decimal or for its binary value.
    allowed = max(as_chance("delta", delta), Fraction(delta) if isinstance(delta, float) else Fraction())
    with ctx.workprec(_BITS):
        error, chance = _worst(limits)
        miss = Miss(to_float(error, Rounding.UP), float(chance))
        if not chance > _ball(allowed):
            return miss
    below = [str(count) for count, start in enumerate(limits) if start is not None and start <= error]
    undefined = [str(count) for count, start in enumerate(limits) if start is None]
    causes = {"too low": below, "NaN": undefined}
    raise AssertionError(
        f"{name_of(limit)} misses a true error of {miss.error!r} with probability {miss.chance!r}, which is "
        f"above delta = {delta}"
        + "".join(f"\n  it is {how} at {listed(at)} mistakes in {m:,}" for how, at in causes.items() if at)
    )


def as_chance(name: str, value: float | Fraction) -> Fraction:
    if not isinstance(value, Real) or not 0 < value < 1:
        raise InputError(f"{name} must be between 0 and 1, such as 0.05, not {value!r}")
    return exactly(value) if isinstance(value, Rational) else spelled(value)


def exactly(value: Rational) -> Fraction:
    """In Python's integers, since numpy's overflow."""
    return Fraction(int(value.numerator), int(value.denominator))


def name_of(limit: Limit) -> str:
    return f"the limit {getattr(limit, 'name', getattr(limit, '__name__', limit))}"


def first_missed(value: Any) -> Fraction | None:
    """The least true error that counts as above a limit, or None for NaN."""
    if isinstance(value, Rational):
        return exactly(value) + _JUST_ABOVE
    try:
        if isinstance(value, str | complex):  # float() would take a text, or drop numpy's imaginary part
            raise TypeError
        number = float(value)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"the limit must be one number, the upper limit on the error, not {value!r}"
        ) from error
    return None if math.isnan(number) else spelled(min(max(number, -1), 1)) + FLOAT_ROUNDING


def _limits(limit: Limit, m: int, delta: float | Fraction, values: dict[str, Given]) -> list[Fraction | None]:
    check_whole("m", m, 1)
    as_chance("delta", delta)
    if isinstance(limit, Bound):
        return list(map(first_missed, _of_bound(limit, int(m), delta, values)))
    if not callable(limit):
        raise InputError(f"limit must be a function of (mistakes, m, delta), or a Bound, not {limit!r}")
    return [first_missed(limit(count, int(m), delta, **values)) for count in range(m + 1)]


def _of_bound(bound: Bound, m: int, delta: float | Fraction, values: dict[str, Given]) -> Any:
    counts = np.arange(m + 1)
    seen = {"mistakes": counts, "empirical": counts / m, "c": counts, "epsilon": counts / m}
    name = next((name for name in seen if name in bound.keywords - values.keys()), None)
    if name is None or not {"m", "delta"} <= bound.keywords or bound.side == "lower":
        raise InputError(
            f"{bound.name} is no upper limit in m, delta and either mistakes or empirical; wrap it in a "
            "function of (mistakes, m, delta)"
        )
    return bound(m=m, delta=float(delta), **{name: seen[name]}, **values)


def _ball(number: Fraction) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def _worst(limits: list[Fraction | None]) -> tuple[Fraction, arb]:
    m, joining = len(limits) - 1, defaultdict(list)
    for count, start in enumerate(limits):
        joining[max(start or Fraction(0), Fraction(0))].append(count)
    # The chance of the missing counts at p is (1 - p)**m times this at the odds p/(1 - p). Nothing cancels.
    missing, size, worst = arb_poly(), 0, (Fraction(0), arb(0))
    for low, high in pairwise([*sorted(start for start in joining if start <= 1), Fraction(1)]):
        for count in joining[low]:
            missing[count] = arb.bin_uiui(m, count)
        size += len(joining[low])
        chance = missing[m] if low == 1 else missing(_ball(low / (1 - low))) * _ball(1 - low) ** m
        worst = (low, chance) if chance > worst[1] else worst
        # If they are the lowest counts, as for a limit that rises with the mistakes, their chance only falls.
        if low < high and size <= missing.degree():
            worst = _peak([missing[count] for count in range(m + 1)], low, high, worst)
    return worst


def _peak(
    terms: list[arb], low: Fraction, high: Fraction, worst: tuple[Fraction, arb]
) -> tuple[Fraction, arb]:
    """The worse of `worst` and the worst from `low` to `high`, by branch and bound.

    A polynomial is at most the largest of its Bernstein coefficients on a stretch, and the last is its value
    at the end.
    """
    ways, stretches = (
        [arb.bin_uiui(len(terms) - 1, count) for count in range(len(terms))],
        deque([(low, high)]),
    )
    while stretches:
        low, high = stretches.popleft()
        within = _from_start(_from_start(terms, high)[::-1], 1 - low / high)[::-1]
        coefficients = [term / way for term, way in zip(within, ways, strict=True)]
        worst = (high, coefficients[-1]) if coefficients[-1] > worst[1] else worst
        enough = worst[1] * (1 + arb(2) ** -_PEAK_BITS)
        if not all(coefficient <= enough for coefficient in coefficients):
            stretches += [(low, (low + high) / 2), ((low + high) / 2, high)]
    return worst


def _from_start(terms: list[arb], share: Fraction) -> list[arb]:
    """The same chance as a polynomial in the odds of p/share, so on that first share of its range."""
    kept = _ball(share)
    scaled = arb_poly([term * kept**count for count, term in enumerate(terms)][::-1])
    shifted = scaled(arb_poly([_ball(1 - share), 1]))
    return [shifted[count] for count in reversed(range(len(terms)))]
