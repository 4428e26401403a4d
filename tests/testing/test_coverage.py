"""`assert_coverage`, against closed forms and a brute-force search."""

import math
import re
from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import boundkit as bk
from boundkit import testing


def wald(mistakes, m, delta):
    return mistakes / m + stats.norm.isf(delta) * math.sqrt(mistakes / m * (1 - mistakes / m) / m)


def hoeffding(mistakes, m, delta):
    return mistakes / m + math.sqrt(math.log(1 / delta) / (2 * m))


def clopper_pearson(mistakes, m, delta):
    return 1.0 if mistakes == m else stats.beta.ppf(1 - delta, mistakes + 1, m - mistakes)


def by_binomtest(mistakes, m, delta):
    return stats.binomtest(mistakes, m, alternative="less").proportion_ci(1 - delta).high


def failure(limit, **options):
    with pytest.raises(AssertionError) as raised:
        testing.assert_coverage(limit, **options)
    return tuple(map(float, re.search(r"error of (\S+) with probability (\S+),", str(raised.value)).groups()))


def test_wald_fails_with_its_error_and_chance():
    error, chance = failure(wald)
    assert error == 1e-12 and chance == pytest.approx((1 - error) ** 100, rel=1e-14)


@pytest.mark.parametrize("limit", [hoeffding, clopper_pearson, by_binomtest])
@pytest.mark.parametrize(("m", "delta"), [(1, 0.5), (10, 1e-6), (100, 0.05)])
def test_valid_limits_pass(limit, m, delta):
    error, chance = testing.assert_coverage(limit, m, delta)
    below = [count for count in range(m + 1) if limit(count, m, delta) < error]
    assert chance == pytest.approx(stats.binom.pmf(below, m, error).sum(), rel=1e-9) and chance <= delta


def test_the_allowance_for_rounding_hides_no_real_shortfall():
    error, chance = failure(lambda count, m, delta: clopper_pearson(count, m, delta) - 1e-11 * (count == 37))
    assert error == pytest.approx(clopper_pearson(37, 100, 0.05)) and 0.05 < chance < 0.05 + 1e-10


def test_an_exact_limit_gets_no_allowance():
    testing.assert_coverage(lambda count, m, delta: 1 if count else 1 - delta, 1, F(1, 20))
    failure(lambda count, m, delta: 1 if count else 1 - delta - F(1, 10**20), m=1, delta=F(1, 20))


@pytest.mark.parametrize("delta", [0.05, 0.3, sympy.Rational(1, 3)])
def test_an_exact_limit_is_held_to_the_delta_that_it_was_given(delta):
    miss = testing.assert_coverage(lambda count, m, delta: 1 if count else 1 - F(delta), 1, delta)
    assert miss.chance == float(delta)


def test_a_peak_between_two_limits_is_found():
    def blind_at_30(count, m, delta):
        return 0 if count == 30 else 1

    assert failure(blind_at_30) == pytest.approx((0.3, stats.binom.pmf(30, 100, 0.3)), rel=1e-9)
    assert testing.assert_coverage(lambda count, m, delta: count != 1, 2, 0.5).chance == 0.5
    assert failure(lambda count, m, delta: 1 - count % 2)[1] == 0.5  # flat but for its ends


def test_limits_outside_the_unit_interval():
    assert testing.assert_coverage(lambda *_: math.inf).chance == 0
    assert failure(lambda count, m, delta: count - 1.0) == (0, 1)
    assert failure(lambda count, m, delta: min(hoeffding(count, m, delta), 0.999), m=3) == (0.999000000001, 1)
    with pytest.raises(AssertionError, match="NaN at 100 mistakes"):
        testing.assert_coverage(lambda count, m, delta: stats.beta.ppf(1 - delta, count + 1, m - count))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 11).map(lambda tenths: F(tenths, 10)), min_size=1, max_size=9))
def test_no_error_on_a_fine_grid_is_missed_more_often(some):
    limits = np.array([*some, 1])
    m, grid = len(some), np.linspace(0, 1, 2001)[:-1] + 1e-9
    chances = stats.binom.pmf(np.arange(m + 1), m, grid[:, None])
    searched = (chances * (limits.astype(float) < grid[:, None])).sum(axis=1).max()
    try:
        found = testing.assert_coverage(lambda count, *_: limits[count], m, 0.3).chance
        assert found <= 0.3
    except AssertionError:
        found = failure(lambda count, *_: limits[count], m=m, delta=0.3)[1]
        assert found > 0.3
    assert searched - 1e-12 <= found <= searched + m / 2000


def test_a_bound_is_a_limit():
    assert testing.assert_coverage(bk.bounds.hoeffding) == pytest.approx(testing.assert_coverage(hoeffding))
    assert testing.assert_coverage(bk.bounds.occam, prior=0.1).chance < 0.005
    failure(bk.Bound("hasty", "epsilon + sqrt(log(1/delta)/(8*m))"))


@pytest.mark.parametrize(
    ("limit", "options", "message"),
    [
        (wald, {"m": 0}, "m must be a whole number"),
        (wald, {"delta": 95}, "delta must be between"),
        (0.3, {}, "must be a function"),
        (lambda *_: (0, 1), {}, "must be one number"),
        (lambda *_: None, {}, "must be one number"),
        (lambda *_: "1", {}, "must be one number"),
        (lambda *_: np.complex128(1 + 1j), {}, "must be one number"),
        (bk.bounds.max_win, {}, "no upper limit in m"),
    ],
)
def test_bad_input_is_named(limit, options, message):
    with pytest.raises(bk.InputError, match=message):
        testing.assert_coverage(limit, **options)
