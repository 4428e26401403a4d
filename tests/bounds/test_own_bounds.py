"""Users' own formulas, and the places where general tools go wrong on them."""

import itertools
import math
from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from boundkit import Bound, bounds
from boundkit.bounds.evaluation.inverses import BinomialLimit
from boundkit.kernel.language.operators import OPERATORS

TAIL = F(sum(math.comb(58, i) for i in range(30)), 2**58)


@pytest.mark.parametrize(
    ("formula", "x", "expected"),
    [
        ("Sum(binomial(58, i)/2**58, (i, 0, x))", 29, TAIL),
        ("2*(harmonic(x) - 1)", 4, F(13, 6)),
        ("harmonic(x, 2) + harmonic(x, -1)", 3, F(49, 36) + 6),
        ("binomial(x, 2)", 171, 14535),
        ("binomial(x, 3)", 1, 0),
        ("binomial(5, x)", -1, 0),
        ("binomial(2*x, x)/4**x", 2000, F(math.comb(4000, 2000), 4**2000)),
        ("factorial(x)/factorial(x - 2)", 500, 500 * 499),
        ("Sum(binomial(x, i)*(1/10)**i*(9/10)**(x - i), (i, 0, x))", 1100, 1),
        ("Product(i, (i, 1, x))/factorial(x)", 300, 1),
        ("ceiling(log(x, 2))", 2**31 + 1, 32),
        ("ceiling(log(x, 2))", 2**29, 29),
        ("ceiling(log(x)/log(2))", 2**52 + 1, 53),
        ("floor(log(x, 10))", 1000, 3),
        ("floor(x/49*49)", 1, 1),
        ("Sum(i, (i, 5, x))", 2, 0),
        ("Product(i, (i, 5, x))", 2, 1),
        ("Sum(i*j, (j, 1, i), (i, 1, x))", 3, 25),
        ("x**x", 0, 1),
        ("log((2*x)**500, 2*x)", 10**6, 500),
        ("Max(x, 3) - Min(x, 3) + Abs(1 - x)", 2, 2),
        ("2^x", 3, 8),
        ("Sum((-1)**i*binomial(x, i)/(i + 1), (i, 0, x))", 80, F(1, 81)),
        ("1 - (1 - 1/x**5)**2", 10**4, F(2, 10**20) - F(1, 10**40)),
        ("(x + 1)**2 - x**2", 10**12, 2 * 10**12 + 1),
    ],
)
def test_exact_float_grid_and_ball_agree_on_the_right_value(formula, x, expected):
    bound, close = Bound("mine", formula), pytest.approx(float(expected), rel=1e-10, abs=0)
    assert bound(x=x) == expected
    assert type(bound(x=x)) is F
    assert bound(x=float(x)) == close
    assert bound(x=np.array([x, x]))[1] == close
    assert expected in bound.enclose(x=x)


def test_an_index_declared_positive_still_starts_at_zero():
    k, n = sympy.Symbol("k", positive=True, integer=True), sympy.Symbol("n")
    bound = Bound("mine", sympy.Sum(k * sympy.binomial(2, k), (k, 0, n)))
    assert bound(n=5) == bound(n=5.0) == 4
    assert 4 in bound.enclose(n=5)


formulas = st.recursive(
    st.sampled_from(["x", "y", "3", "(1/7)"]),
    lambda parts: st.builds(
        str.format,
        st.sampled_from(
            [
                *("({} + {})", "({}*{})", "({}/{})", "Max({}, {})", "Min({}, {})", "sqrt({})", "log(1 + {})"),
                *("exp(1/(1 + {}))", "{}**2", "ceiling({})", "Sum({}/i, (i, 1, x))", "tanh({})"),
            ]
        ),
        parts.map("({})".format),
        parts.map("({})".format),
    ),
    max_leaves=6,
)


@given(formulas, st.integers(1, 6), st.sampled_from([F(1, 4), F(3, 2), F(10)]))
def test_the_three_evaluators_agree_on_random_formulas(formula, x, y):
    bound = Bound("mine", f"x + y + {formula}")
    enclosure = bound.enclose(25, x=x, y=y)
    assert float(bound(x=x, y=y)) == pytest.approx(float(enclosure), rel=1e-13)
    assert bound(x=np.array([x, 2]), y=float(y))[0] == pytest.approx(float(enclosure), rel=1e-12)


def test_floats_neither_cancel_nor_overflow():
    assert Bound("any", "1 - (1 - p)**k")(p=1e-20, k=10) == pytest.approx(1e-19, rel=1e-15, abs=0)
    for formula, limit in (("(1 - 1/m)**m", 1 / math.e), ("m*log(1 + 1/m)", 1), ("m*(1 - exp(-1/m))", 1)):
        assert Bound("mine", formula)(m=np.array([1e12, 1e18])) == pytest.approx(limit, rel=1e-11)
    m = np.array([10.0, 1e3, 1e6])
    assert Bound("ratio", "exp(m)/(1 + exp(m))")(m=m) == pytest.approx(1 / (1 + np.exp(-m)))
    assert Bound("soft", "log(cosh(m) + 1)")(m=m)[1:] == pytest.approx(m[1:] - math.log(2))
    assert list(Bound("large", "exp(m)")(m=m)[1:]) == [math.inf, math.inf]
    assert list(Bound("small", "exp(-m)")(m=m)[1:]) == [math.ulp(0)] * 2


def test_grids_broadcast_and_keep_their_container():
    bound = Bound("mine", "Sum(i, (i, 1, k))/m")
    assert bound(k=np.array([[2], [4]]), m=np.array([1, 2])).tolist() == [[3, 1.5], [10, 5]]
    assert bound(k=[2, 4], m=4) == [F(3, 4), F(5, 2)]
    assert bound(k=pd.Series({"a": 2, "b": 4}), m=2).to_dict() == {"a": 1.5, "b": 5}
    with pytest.raises(ValueError, match=r"k \(2,\), m \(3,\)"):
        bound(k=np.ones(2), m=np.ones(3))


def test_cases():
    x = sympy.Symbol("x")
    bound = Bound("mine", sympy.Piecewise((1, x < 10), (10 / x, True)))
    assert bound(x=[5, 20]) == list(bound(x=np.array([5, 20]))) == [1, F(1, 2)]
    assert bound.least("x", 0.1).value == 100


def test_a_variable_that_cancels_inside_a_sum_is_still_one():
    assert 6 in Bound("mine", "Sum(i*a/a, (i, 1, m))").enclose(a=2, m=3)


def test_names_that_sympy_reserves_are_variables():
    bound = Bound("mine", "1/gamma**2 + beta + lambda + N + S")
    assert bound(**{"gamma": F(1, 2), "beta": 1, "lambda": 1, "N": 1, "S": 1}) == 8


def test_sequences_tell_their_length_and_are_checked_entry_by_entry():
    bound = Bound("mine", "Sum(e[i], (i, 1, k - 1))/k", conditions="0 <= e[i] <= 1")
    assert bound(e=[F(1, 2), 1]) == F(1, 2)
    with pytest.raises(bounds.SideConditionError, match=r"e\[1\] = 2"):
        bound(e=[0.5, 2])


def test_conditions_with_connectives():
    bound = Bound("mine", "1/m", conditions="Implies(m > 3, m > 20) and m != 21")
    assert bound.least("m", 0.1).value == 22
    for m in (10, 21.0, np.array([1, 10])):
        with pytest.raises(bounds.SideConditionError):
            bound(m=m)


@pytest.mark.parametrize(
    ("formula", "x"),
    [
        ("1/(x - 2)", 2),
        ("log(x)", 0),
        ("sqrt(x)", -1),
        ("Sum(i, (i, 1, x/2))", 3),
        ("Sum(1/(i - 2), (i, 1, x))", 4),
        ("factorial(x)", -1),
    ],
)
def test_an_undefined_point_is_refused_and_not_given_a_number(formula, x):
    bound = Bound("mine", formula)
    for ask in (
        lambda: bound(x=x),
        lambda: bound(x=float(x)),
        lambda: bound(x=np.array([x])),
        lambda: bound.enclose(x=x),
    ):
        with pytest.raises(ValueError, match="undefined"):
            ask()


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: Bound("mine", "__import__('os').getcwd()"), "cannot read"),
        (lambda: Bound("mine", "x <= 1"), "an expression"),
        (lambda: Bound("mine", "x", conditions="x + 1"), "a relation"),
        (lambda: Bound("mine", "x", conditions=[sympy.Symbol("x", positive=True) > 0]), "already decided"),
        (lambda: Bound("mine", "x", integers="m"), "m is not a variable"),
        (lambda: Bound("mine", abs(sympy.Symbol("x", negative=True)))(x=3), "x to be negative"),
        (lambda: Bound("mine", sympy.Symbol("x", even=True)), "as a condition"),
        (lambda: Bound("mine", "floor(log(6) - log(2) - log(3) + x)")(x=1.0), "only be placed between"),
        (lambda: bounds.binomial_test_set(mistakes=1e13, m=1e14, delta=0.05), "only be placed between"),
        (lambda: Bound("mine", "x + y")(x=1), "needs a value for y"),
        (lambda: Bound("mine", "x")(x="1"), "not a real number"),
        (lambda: Bound("mine", sympy.Function("f")(sympy.Symbol("x")))(x=np.ones(2)), "not a known function"),
        (lambda: Bound("mine", "Sum(i, (i, 1, x))")(x=10**12), "the limit is"),
        (lambda: Bound("mine", "Sum(i, (i, 1, x))")(x=1e12), "the limit is"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(ValueError, match=message):
        ask()


FUNCTIONS = [record for record in OPERATORS.values() if record.sympy != "" and record.takes]


@pytest.mark.parametrize("record", [r for r in FUNCTIONS if r.gives != "statement"], ids=lambda r: r.name)
def test_each_function_of_the_table_has_the_kernels_domain_and_value(record):
    names = "xy"[: len(record.takes) + record.repeats]
    bound = Bound("mine", f"{record.name}({', '.join(names)})")
    for numbers in itertools.product([-2, 0, F(1, 2), 1, 3, sympy.sqrt(2)], repeat=len(names)):
        point = dict(zip(names, numbers, strict=True))
        on_grid = {name: np.array([float(value)]) for name, value in point.items()}
        try:
            expected = pytest.approx(float(bound.enclose(**point)), rel=1e-10)
        except ValueError:
            for values in (point, on_grid):
                with pytest.raises(ValueError, match="undefined"):
                    bound(**values)
        else:
            assert float(bound(**point)) == expected
            assert bound(**on_grid)[0] == expected


def test_a_domain_is_enforced_beside_a_symbol():
    for formula in ("binomial(x, y)", "harmonic(x, y)", "log(x)*y"):
        with pytest.raises(ValueError, match=r"needs x1 >=? 0"):
            Bound("mine", formula)(x=-1, y=sympy.Symbol("z"))


def test_cases_and_limits_inside_a_sum_are_enclosed():
    i, n = sympy.symbols("i n")
    assert 3 in Bound("mine", sympy.Sum(sympy.Piecewise((i, i < 3)), (i, 1, n))).enclose(n=2)
    with pytest.raises(ValueError, match="no case"):
        Bound("mine", sympy.Sum(sympy.Piecewise((i, i < 3)), (i, 1, n))).enclose(n=3)
    limits = Bound("mine", sympy.Sum(BinomialLimit(0, i, sympy.Rational(1, 4)), (i, 1, n)))
    assert F(3, 4) + F(1, 2) in limits.enclose(n=2)
