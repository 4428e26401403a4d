"""Bounds that users write with kl, its inverse, BinomialLimit, and the special functions."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest
import sympy

import boundkit as bk
from boundkit.bounds import Bound, KlInverse, SideConditionError
from boundkit.kernel.language.claims import read_expression
from tests.prover import reference

POINT = {"q": Fraction(1, 10), "m": 100}


@pytest.mark.parametrize(
    "text",
    [
        "KlInverse(q, log(20)/m)",
        "BinomialLimit(floor(q*m), m, 1/20)",
        "kl(q, 1/m) + kl(0, q)",
        "gamma(m/4 + q)/gamma(m/4 + 1)",
        "sin(q*m) + tan(q)*cos(m) + 3 - erf(q)",
    ],
)
def test_a_bound_evaluates_prints_and_reads_back(text):
    bound = Bound("mine", text)
    sizes = [10, 30, 100]
    expected = [float(reference.value(read_expression(text), POINT | {"m": Fraction(m)})) for m in sizes]
    assert bound(q=0.1, m=np.array(sizes)) == pytest.approx(expected, rel=1e-10)
    for same in (bound, Bound("again", str(bound.expression)), pickle.loads(pickle.dumps(bound))):
        assert float(same(**POINT)) == pytest.approx(expected[-1], rel=1e-13)
        assert float(same.enclose(**POINT)) == pytest.approx(expected[-1], rel=1e-13)


def test_a_function_with_no_code_for_floats_works_on_a_grid():
    x, sizes = sympy.Symbol("x"), np.array([1, 2, 3])
    assert Bound("mine", sympy.erfc(x))(x=sizes) == pytest.approx([math.erfc(n) for n in sizes], rel=1e-14)
    assert Bound("mine", "harmonic(x, 2)")(x=sizes) == pytest.approx([1, 5 / 4, 49 / 36], rel=1e-14)
    with pytest.raises(bk.InputError, match="zeta is not a function"):
        Bound("mine", sympy.zeta(x))(x=sizes + 1)


def test_a_quotient_of_long_binomials_is_exact():
    n, size = 2**20, 2**19 - 1
    expected = math.prod(Fraction(n - less - size, n - less) for less in range(1, 6))
    assert bk.bounds.survival_probability(n=n, i=n - 5, k=19) == expected


def test_sympy_and_text_give_the_same_bound_and_claims():
    q, c = sympy.symbols("q c")
    assert Bound("mine", KlInverse(q, c)).expression == Bound("mine", "KlInverse(q, c)").expression
    assert bk.prove(KlInverse(q, c) >= q, ["0 <= q <= 1", "c >= 0"], timeout=120).status == "proved"


def test_kl_in_a_side_condition():
    bound = Bound("mine", "p", conditions="kl(q, p) <= 1/10")
    assert bound(p=np.array([0.2, 0.3]), q=0.2) == pytest.approx([0.2, 0.3])
    with pytest.raises(SideConditionError, match=r"p = 0\.9"):
        bound(p=np.array([0.2, 0.9]), q=0.2)


def test_the_least_sample_size():
    assert int(Bound("mine", "BinomialLimit(0, m, 1/20)").least("m", Fraction(1, 10))) == 29


@pytest.mark.parametrize(
    ("text", "expected"),
    [("gamma(m + 1/2)/gamma(m)", "sqrt(m), times 1"), ("1 - cos(1/m)", "m**(-2), times 1/2")],
)
def test_growth(text, expected):
    assert str(Bound("mine", text).growth("m")) == expected
