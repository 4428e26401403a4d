"""The error of a code whose columns err independently, with don't-care outputs still at their worst."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np
lazy from flint import fmpz_poly

from boundkit.arrays import Array, distinct_rows
from boundkit.worstcase.result import ClassCase
from boundkit.worstcase.rivals import Rivals
from boundkit.worstcase.work import Budget

DEFAULT_WORK = 10_000_000
MOST_STATES = 2**20
_OUT_OF_REACH = 2**14


def independent_case(rivals: Rivals, budget: Budget) -> ClassCase:
    """Exact if the budget allows; otherwise the rivals are taken one and two at a time."""
    gains, needs = rivals.gains[rivals.in_reach], rivals.needs[rivals.in_reach]
    if not len(needs) or not needs.all():
        return ClassCase(Fraction(len(needs) > 0), Fraction(len(needs) > 0))
    errors = [rivals.errors[s] for s in rivals.columns]
    total = math.prod(error.denominator for error in errors)
    half = Budget(budget.left / 2)
    exact = _any_ties(gains, needs, errors, half)
    budget.left = budget.left / 2 + half.left
    lower, upper = (exact, exact) if exact is not None else _second_order_limits(gains, needs, errors, budget)
    return ClassCase(Fraction(lower, total), Fraction(min(upper, total), total))


def _any_ties(gains: Array, needs: Array, errors: Sequence[Fraction], budget: Budget) -> int | None:
    """The chance that some rival ties, times the errors' denominators; None if that takes too much work.

    Goes through the columns, keeping the weight of each vector of what the rivals still need.
    """
    states, weights = needs[None, :].astype(np.int16), np.array([1], dtype=object)
    tied, to_come = 0, gains.sum(axis=1)
    for gain, error in zip(gains.T.astype(np.int16), errors, strict=True):
        budget.charge(30 + len(states) * (2 + len(needs) // 16))
        if len(states) > 256 and (budget.spent or len(states) > MOST_STATES):
            return None
        to_come = to_come - gain
        after = states - gain
        ties = (after <= 0).any(axis=1)
        tied = tied * error.denominator + weights[ties].sum() * error.numerator
        states = np.vstack([states, after[~ties]])
        weights = np.concatenate(
            [weights * (error.denominator - error.numerator), weights[~ties] * error.numerator]
        )
        states[states > to_come] = _OUT_OF_REACH
        alive = (states < _OUT_OF_REACH).any(axis=1)
        states, weights = _merged(states[alive], weights[alive])
    return int(tied)


def _merged(states: Array, weights: Array) -> tuple[Array, Array]:
    first, group = distinct_rows(states)
    merged = np.zeros(len(first), dtype=object)
    np.add.at(merged, group, weights)
    return states[first], merged


def _second_order_limits(
    gains: Array, needs: Array, errors: Sequence[Fraction], budget: Budget
) -> tuple[int, int]:
    """Bonferroni's lower and Hunter's upper limit, over as many likely rivals as the budget allows."""
    limits = _first_moment_limits(gains, needs, errors)
    alone: dict[int, int] = {}
    for rival in sorted(range(len(needs)), key=lambda rival: -limits[rival]):
        limits[rival] = alone[rival] = _all_tie(gains[[rival]], needs[[rival]], errors)
        budget.charge(len(errors) * (2 + len(errors) ** 2 // 10_000))
        if budget.spent:
            break
    first, *others = sorted(alone, key=lambda rival: -alone[rival])
    lower, upper, counted = alone[first], sum(limits), [first]
    for rival in others:
        steps = len(counted) * len(errors) * (10 + int(needs[rival]) ** 2 * (50 + len(errors)) // 2000)
        if steps > budget.left:
            break
        budget.charge(steps)
        both = [_all_tie(gains[[rival, other]], needs[[rival, other]], errors) for other in counted]
        upper -= max(both)
        if alone[rival] > sum(both):
            lower += alone[rival] - sum(both)
            counted.append(rival)
    return lower, upper


def _first_moment_limits(gains: Array, needs: Array, errors: Sequence[Fraction]) -> list[int]:
    """For each rival: t of its columns are wrong with a chance of at most (sum of their errors)^t / t!."""
    total = math.prod(error.denominator for error in errors)
    sums = (gains > 0) @ np.array([math.ceil(error * 2**32) for error in errors])
    fewest = -(-needs // gains.max(axis=1))
    return [
        -(-total * mean**t // (math.factorial(t) << 32 * t))
        for mean, t in zip(sums.tolist(), fewest.tolist(), strict=True)
    ]


def _all_tie(gains: Array, needs: Array, errors: Sequence[Fraction]) -> int:
    """The chance that these one or two rivals all tie, times the errors' denominators."""
    # The coefficient of x^(a + width * b) is the weight of gains a for the first rival and b for the second.
    divisors = np.gcd.reduce(gains, axis=1)
    gains, needs = gains // divisors[:, None], -(-needs // divisors)
    sizes = gains.sum(axis=1) + 1
    shifts = gains[0] + (sizes[0] * gains[1] if len(needs) > 1 else 0)
    polynomial, unaffected = fmpz_poly([1]), 1
    for shift, error in zip(shifts.tolist(), errors, strict=True):
        if shift:
            wrong = polynomial.left_shift(shift) * error.numerator
            polynomial = polynomial * (error.denominator - error.numerator) + wrong
        else:
            unaffected *= error.denominator
    width, rows = int(sizes[0]), range(needs[1], sizes[1]) if len(needs) > 1 else range(1)
    tails = (polynomial.right_shift(width * row).truncate(width).right_shift(int(needs[0])) for row in rows)
    return unaffected * sum(int(tail(1)) for tail in tails)
