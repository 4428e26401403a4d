import itertools
import math
from fractions import Fraction as F

import mpmath
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

from boundkit import Bound, bounds, symbols
from boundkit.kernel.language.claims import to_sympy

PATIENT = {"timeout": 600}
PERCEPTRONS = {"m": 10**7, "R": 1, "delta": 0.05}


@pytest.mark.parametrize(("k", "expected"), [(3, 10_277_656), (26, 1_840_065_709)])
def test_least_sample_for_platts_bound(k, expected):
    margins = [0.5] * math.comb(k, 2)
    least = bounds.platt_ddag.least("m", 0.05, R=1, margins=margins, delta=0.05, base=sympy.E, **PATIENT)
    assert (least.value, least.certified, int(least)) == (expected, True, expected)


@pytest.mark.parametrize(
    ("formula", "conditions", "target", "expected"),
    [
        ("1/m", (), F(1, 10), 10),
        ("log(m)/m", (), 0.01, 1),  # under the target at once, and again from 648
        ("log(m)/m", "m > 1", 0.01, 648),
        ("Min(Abs(m - 123456789), 1 + 1/m)", (), 0.5, 123456789),
        ("1/(m - 5)**2", "m >= 5", 1, 6),
        ("sqrt(m - 7)**2", (), 3, 7),
        ("binomial(m - 6, 2)", (), 0, 6),
        ("1/log(m)", (), 0.01, 26881171418161354484126255515800135873611119),
        ("1/ceiling(log(m, 2))", (), F(1, 32), 2**31 + 1),
        ("-harmonic(m)", (), -20, 272400600),
        ("-Sum(1/i, (i, 1, m))", (), -8, 1674),
        ("Sum(binomial(m, i)/2**m, (i, 0, 29))", (), 0.05, 74),
        ("1/20 + 1/m", (), 0.05, None),
        ("(-1)**m/m + 1/m**2", "m > 1", -0.01, 3),  # undefined between the integers
        ("(m - 5)**(1/2)", (), 1, 5),
        ("1/harmonic(m/2)", (), 0.3, 32),  # undefined at every other integer
        ("0*factorial(m - 4) + 1/m", (), 5, 4),
        ("1/m", "Or(m > 50, log(m - 200) > 1)", 0.01, 100),
        ("1/(m - 0**(m/3))", (), 0.1, 10),
        ("0*harmonic(sqrt(m + 1)) + 1/m", (), 5, 3),
        ("sqrt(2/m)", (), 0.1, 200),  # exact ties
        (sympy.sqrt(2 / symbols.m), (), 0.1, 200),
        ("1/log(m, 10)", (), F(1, 3), 1000),
    ],
)
def test_least_is_the_least_and_not_just_a_crossing(formula, conditions, target, expected):
    least = Bound("mine", formula, conditions=conditions).least("m", target, **PATIENT)
    assert (least.value, least.certified) == (expected, True)
    from_below = Bound("mine", formula, conditions=conditions, side="lower")
    assert expected is None or from_below(m=float(expected)) <= float(target)


@given(st.lists(st.integers(1, 60), min_size=1, max_size=4), st.integers(-50, 50), st.booleans())
def test_least_and_crossings_against_a_scan(roots, target, strict):
    bound = Bound("mine", "*".join(f"({root} - m)" for root in roots) + " + floor(m/7)", integers="m")
    gaps = {m: math.prod(root - m for root in roots) + m // 7 - target for m in range(1, 200)}
    expected = next((m for m, gap in gaps.items() if gap < 0 or (gap == 0 and not strict)), None)
    assert bound.least("m", target, strict=strict, **PATIENT).value == expected
    signed = [m for m in gaps if gaps[m]]
    changes = [(a, b) for a, b in itertools.pairwise(signed) if gaps[a] * gaps[b] < 0]
    found = bound.crossings(target, "m", between=(1, 199), **PATIENT)
    assert ([point[:2] for point in found], found.certified) == (changes, True)


def test_least_says_when_it_cannot_certify():
    hurried = Bound("mine", "1/m").least("m", 1e-4, timeout=0)
    assert (hurried.value, hurried.certified) == (10_000, False)
    with pytest.raises(ValueError, match="not certified"):
        int(hurried)
    tied = Bound("mine", "log(6)/m").least("m", sympy.log(2) + sympy.log(3), **PATIENT)
    assert (tied.value, tied.certified) == (2, False)


def test_least_for_limits_with_no_closed_form():
    assert bounds.binomial_test_set.least("m", 0.05, mistakes=0, delta=0.05, **PATIENT).value == 59
    values = {"empirical": 0.04, "divergence": 30, "delta": 0.05}
    m = int(bounds.pac_bayes_kl.least("m", 0.05, **values, **PATIENT))
    assert bounds.pac_bayes_kl(m=m, **values) <= 0.05 < bounds.pac_bayes_kl(m=m - 1, **values)


def test_least_keeps_to_the_side_conditions():
    assert bounds.vc.least("m", 100, empirical=0, d=5000, delta=0.05, **PATIENT).value == 5000


@pytest.mark.parametrize("digits", [5, 50, 1000])
def test_enclosures_hold_the_value_at_any_precision(digits):
    found = bounds.hoeffding.enclose(digits, empirical=0.1, m=1000, delta=0.05)
    with mpmath.workdps(3 * digits + 100):
        value = F(str(mpmath.mpf(1) / 10 + mpmath.sqrt(mpmath.log(20) / 2000)))
    assert value in found
    assert found.tight
    lower, upper = found.decimals()
    assert F(lower) <= value <= F(upper)


def test_enclosures_of_long_sums():
    bound = Bound("mine", "Sum(1/(i*(i + 1)), (i, 1, m))")
    for m, digits in ((3000, 50), (10**6, 8)):
        found = bound.enclose(digits, m=m)
        assert F(m, m + 1) in found
        assert found.tight


def test_enclosures_survive_cancellation():
    found = Bound("mine", "sqrt(m + 1) - sqrt(m)").enclose(20, m=10**80)
    assert found.tight
    assert float(found) == 5e-41


@pytest.mark.parametrize(
    ("formula", "order", "coefficient"),
    [
        ("(log(4*m)*log(4*E*m) + k*log(2*m))/m", "log(m)**2/m", "1"),
        ("sqrt(d*log(E*m/d)/m) + sqrt(log(1/delta)/m)", "sqrt(log(m))/sqrt(m)", "sqrt(d)"),
        ("sqrt(m + 1) - sqrt(m)", "1/sqrt(m)", "1/2"),
        ("log(6*m) - log(2*m + 2) - log(3)", "1/m", "-1"),
        ("(1 - a/m)**m", "1", "exp(-a)"),
        ("m**3*exp(-2*m) + 1/2**m", "1/2**m", "1"),
        ("binomial(2*m, m)/4**m", "1/sqrt(m)", "1/sqrt(pi)"),
        ("binomial(m, d)", "m**d", "1/factorial(d)"),
        ("harmonic(m) - log(m)", "1", "EulerGamma"),
        ("Sum(log(i), (i, 1, m))", "m*log(m)", "1"),
        ("Sum(1/(i*m), (i, 1, m**2))", "log(m)/m", "2"),
        ("Max(1/m, log(m)/m**2)", "1/m", "1"),
        ("ceiling(log(m, 2))/floor(m/2)", "log(m)/m", "2/log(2)"),
        ("floor(3 - 1/m)", "1", "2"),
        ("log(log(m))/m + 5/m", "log(log(m))/m", "1"),
        ("m*Sum(1/i**2, (i, 1, m)) + 1", "m", "pi**2/6"),
        ("1 - tanh(m)", "exp(-2*m)", "2"),
        ("sqrt(4**m + 1) - 2**m", "1/2**m", "1/2"),  # one rate, written in two ways
        ("log(1 + exp(-m))", "exp(-m)", "1"),
        ("m - 2**m", "2**m", "-1"),
        ("log((k - 1)*m)/m", "log(m)/m", "1"),
        ("Sum(1/sqrt(i), (i, 1, floor(m/4)))", "sqrt(m)", "1"),
        ("m*(harmonic(m) - log(m) - EulerGamma)", "1", "1/2"),
        ("1 + sin(m)/m", "1", "1"),
    ],
)
def test_growth(formula, order, coefficient):
    found = Bound("mine", formula).growth("m")
    for part, text in ((found.order, order), (found.coefficient, coefficient)):
        assert sympy.simplify(part.doit().rewrite(sympy.exp) / to_sympy(text).doit().rewrite(sympy.exp)) == 1


def test_growth_of_the_papers_bounds():
    m, k = symbols.m, symbols.k
    ours, platts = (bound.growth("m") for bound in (bounds.perceptron_ddag, bounds.platt_ddag_class))
    assert ours.order == platts.order == sympy.log(m) ** 2 / m
    assert ours.coefficient / platts.coefficient == F(1154, 130)
    assert bounds.randomized_ddag.growth(k, independent=True).leading_term == 2 * symbols.epsilon * sympy.log(
        k
    )
    assert bounds.randomized_ddag.growth(k, independent=False).order == k
    assert bounds.pac_bayes_kl.growth(m, empirical=0).leading_term == sympy.log(m) / (2 * m)
    assert bounds.binomial_test_set.growth(m, mistakes=0).leading_term == -sympy.log(symbols.delta) / m


@pytest.mark.parametrize(
    ("bound", "variable", "message"),
    [
        (Bound("mine", "m**a + m"), "m", "depends on the sign of"),
        (Bound("mine", "log((a - b)*m + 2)"), "m", "depends on the sign of"),
        (Bound("mine", "Sum(Max(m, i**2), (i, 1, m))"), "m", "not found"),
        (Bound("mine", "m - floor(m)"), "m", "cancel"),
        (Bound("mine", "(-1)**m"), "m", "not found"),
        (Bound("mine", "m**a + 1/m", conditions="a < 0"), "m", "depends on the sign of"),
        (Bound("mine", "1 - Sum(1/(i*(i + 1)), (i, 1, m))"), "m", "cancel"),
        (Bound("mine", "sqrt(1 - m)"), "m", "undefined"),
        (Bound("mine", "log(1 - m)"), "m", "undefined"),
        (bounds.normal_ratio, "n", "fails for large n"),
    ],
)
def test_growth_is_refused_rather_than_guessed(bound, variable, message):
    with pytest.raises(ValueError, match=message):
        bound.growth(variable)


def test_growth_names_the_signs_that_it_takes_for_granted():
    assert repr(bounds.hoeffding.growth("m")) == "1, times epsilon"
    assert repr(bounds.vapnik.growth("m")) == "1, times epsilon, for positive epsilon"
    assert repr(Bound("mine", "m**a + 1", conditions="a < 0").growth("m")) == "1, times 1"
    margins = [F(100 + n, 1000) for n in range(325)]
    found = bounds.platt_ddag.growth("m", margins=margins, R=1, base=sympy.E, delta=0.05)
    assert found.coefficient == 130 * sum(1 / margin**2 for margin in margins)


def test_crossings_of_the_uniform_bounds():
    found = bounds.randomized_ddag.crossings(bounds.adag, "k", epsilon=0.01, independent=True, **PATIENT)
    assert [point.high for point in found] == [4, 5, 7, 9, 11, 17, 19]
    assert found[-1].smaller_after == "adag"
    assert found.certified


def test_crossings_of_a_real_variable():
    found = Bound("square", "x**2").crossings(Bound("power", "2**x"), "x", between=(-5, 10), **PATIENT)
    assert [float(point.low) for point in found] == pytest.approx([-0.7666646959621231, 2, 4], rel=1e-13)
    assert found[1].low < 2 < found[1].high
    assert found.certified
    touching = Bound("square", "x**2").crossings(Bound("tangent", "2*x - 1"), "x", between=(0, 3), **PATIENT)
    assert (len(touching), touching.certified) == (0, False)


def test_a_pole_does_not_hide_the_rest_of_the_range():
    found = Bound("inverse", "1/x").crossings("x**3", "x", between=(-2, 2), **PATIENT)
    assert [round(point.low) for point in found] == [-1, 0, 1]


def test_crossings_keep_to_where_both_apply():
    values = {"R": 1, "margins": [0.5] * 3, "delta": 0.05}
    found = bounds.perceptron_ddag.crossings(bounds.perceptron_ddag_printed, "m", **values, **PATIENT)
    assert found.stretches == (
        (1, 288, "one of them does not apply"),
        (289, 10**18, "perceptron_ddag_printed is smaller"),
    )
    with pytest.raises(ValueError, match="neither bound has q"):
        bounds.vc.crossings(bounds.hoeffding, "m", empirical=0, d=3, delta=0.1, q=1)


def test_substituting_the_perceptron_bound_shares_out_delta():
    margins = [0.5, 0.3, 0.25]
    nodes = [bounds.perceptron(margin=margin, **PERCEPTRONS | {"delta": F(1, 60)}) for margin in margins]
    each = bounds.ddag.substitute(epsilon=bounds.perceptron, each="margin")
    assert each(margin=margins, **PERCEPTRONS) == pytest.approx(sum(nodes))
    assert sum(nodes) < bounds.perceptron_ddag(margins=margins, **PERCEPTRONS)
    shared = bounds.adag.substitute(epsilon=bounds.perceptron, independent=True)
    assert shared(k=4, margin=0.5, **PERCEPTRONS) == pytest.approx(2 * nodes[0])
    assert set(bounds.adag.assumptions + bounds.perceptron.assumptions) <= set(shared.assumptions)
    assert shared.cited
    for changes, message in (({"margin": [0.5, 2]}, r"margin\[1\] = 2"), ({"delta": 1.5}, "delta = 1.5")):
        with pytest.raises(bounds.SideConditionError, match=message):
            each(**PERCEPTRONS | {"margin": margins} | changes)


def test_numbers_reach_the_formulas_that_are_put_in_with_them():
    at_once = bounds.max_win.substitute(epsilon=bounds.hoeffding, k=26, delta=0.05, empirical=0)
    assert at_once(m=1000.0) == pytest.approx(25 * math.sqrt(math.log(500) / 2000))
    assert Bound("mine", "x + m").substitute(x="1/m", m=5)() == F(26, 5)


def test_symbols_in_a_sequence_keep_its_side_conditions():
    halved = bounds.platt_ddag.substitute(margins=[symbols.gamma, symbols.gamma / 2], R=1)
    with pytest.raises(bounds.SideConditionError, match="gamma = 3"):
        halved(gamma=3, m=100, delta=0.1)


def test_substituting_numbers_and_formulas():
    sure = bounds.hoeffding.substitute(delta="1/m", empirical=0)
    assert list(sure.variables) == ["m"]
    assert sure(m=100.0) == pytest.approx(math.sqrt(math.log(100) / 200))
    with pytest.raises(bounds.SideConditionError, match="m = 1"):
        sure(m=1)
    by_classes = bounds.platt_ddag.substitute(margins="g", K="k*(k - 1)/2", R=1, base=sympy.E, delta=0.05)
    assert by_classes.least("m", 0.05, k=3, g=0.5, **PATIENT).value == 10_277_656
    with pytest.raises(ValueError, match="delta = 2"):
        bounds.hoeffding.substitute(delta=2)
    with pytest.raises(ValueError, match="i is an index"):
        bounds.platt_ddag.substitute(R="i")


def test_symbols_of_one_name_vary_together():
    signed, plain = sympy.Symbol("m", positive=True), sympy.Symbol("m")
    assert Bound("mine", signed + plain).growth("m").coefficient == 2
    with pytest.raises(bounds.SideConditionError, match="fails for large m"):
        Bound("mine", 1 / signed, conditions="m < 100").growth("m")
    for first, second in ((plain, signed), (signed, plain)):
        found = Bound("mine", (first - 50) ** 2 + second / 1000).crossings(
            1, "m", between=(30, 90), **PATIENT
        )
        assert [round(point.low) for point in found] == [49, 51]
