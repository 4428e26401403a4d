"""Limits are rounded away from what they limit, and come with their assumption."""

from fractions import Fraction

import mpmath
import numpy as np
import pytest

import boundkit as bk
from boundkit.empirical.limits.confidence import risk_of, upper_limit
from boundkit.empirical.numerals import at_most, between, in_full, percent
from boundkit.formats.pages import fragment
from boundkit.rounding import Rounding, spelled


@pytest.fixture(scope="module")
def a_third():
    """Two classes, each wrong on one row in three."""
    return bk.audit_outputs(
        np.c_[[1, 1, -1, -1, -1, 1]], [0, 0, 0, 1, 1, 1], columns="pairs", confidence_level=0.99999999
    )


def test_percentages():
    rates = [1 / 3, 0.041943, 0.1, 0.07, 0.09999, 0.99901, 1e-7, 0.000101, 0, 12.341]
    expected = ["33.4%", "4.20%", "10.0%", "7.00%", "10.0%", "100%", "1e-05%", "0.02%", "0%", "1,235%"]
    assert list(map(at_most, rates)) == expected
    assert (between(2 / 3, 0.99991), between(0.99999, 1)) == ("66.6% to 100%", "99.9% to 100%")
    assert [in_full(level) for level in (0.95, 0.9, 0.99999999)] == ["95%", "90%", "99.999999%"]


def test_what_is_shown_is_on_the_safe_side_at_any_size():
    for rate in (10 ** np.random.default_rng(0).uniform(-9, 3, 500)).tolist():
        low, high = (
            Fraction(percent(rate, way).rstrip("%").replace(",", "")) for way in (Rounding.DOWN, Rounding.UP)
        )
        assert 0 < low <= 100 * spelled(rate) <= high


def test_the_reports_floats_are_on_the_safe_side(a_third):
    data, third = a_third.to_dict(), Fraction(1, 3)
    above = [data["ceiling"], *data["class_ceilings"]]
    for part in (data["guarantee"], *data["schemes"].values()):
        above += [part["bound"], part["overall_bound"], *part["class_bounds"]]
    above += data["schemes"]["ddag"]["worst_case"]["upper"]
    assert all(third < spelled(value) < third + 1e-15 for value in above)
    assert all(spelled(value) < third for value in [data["floor"], *data["class_floors"]])


@pytest.mark.parametrize("show", [str, fragment, bk.latex])
def test_every_format_rounds_up_and_states_the_assumption(a_third, show):
    text = " ".join(show(a_third).replace("\\%", "%").split())
    assert "at most 33.4% overall and 33.4% on any class" in text and "33.3/33.4" in text
    assert "floor, 33.3%" in text and "ceiling, 33.4%" in text and "With 99.999999% confidence" in text
    assert "Clopper-Pearson" in text and "independent draws" in text and "training or choosing" in text


def test_a_figure_rounds_a_bound_up():
    # One wrong bit in six misleads no row, so the bound of 1/3 is off the scale and written out.
    code = np.repeat([[1], [-1]], 6, axis=1)
    report = bk.audit_outputs([[1] * 5 + [-1], [-1] * 6] * 50 + [[1] * 6], [0, 1] * 50 + [1], code=code)
    assert [label.get_text() for label in bk.figures.scheme_errors(report).texts] == ["❙ 33.4%"]


@pytest.mark.parametrize("level", [1e-9, 0.5, 0.95, 1 - 1e-9, 1 - 2**-53])
def test_no_limit_is_below_the_exact_one(level):
    assert spelled(risk_of(level)) <= 1 - spelled(level)
    for risk in (risk_of(level), risk_of(level) / 3e6):
        for count, rows in [(0, 1), (0, 10**7), (1, 3), (7, 90), (30, 10**4), (200, 10**6), (199, 200)]:
            with mpmath.workdps(60):
                p = mpmath.mpf(float(upper_limit(count, rows, risk)))
                tail = sum(mpmath.binomial(rows, i) * p**i * (1 - p) ** (rows - i) for i in range(count + 1))
                assert tail <= risk
