"""The margin bounds and the cited ones, against their sources' formulas and against what they promise."""

import itertools
import math
from fractions import Fraction as F
from math import e, log, log2, sqrt

import numpy as np
import pytest
import sympy
from scipy.special import rel_entr
from scipy.stats import binom

import boundkit as bk
from boundkit import bounds

M, DELTA = 10**6, 0.05
NODES = {"R": 2, "margins": [0.5, 0.25]}
SAMPLE = {"empirical": 0.125}
PLATT = 130 * 4 / M * (20 * log2(4 * e * M) * log2(4 * M) + log2(2 * (2 * M) ** 2 / DELTA))
LEADING = 1154 * 4 / M * 20 * log2(8 * e * M) * log2(32 * M)
DEVIATION = sqrt(log(20) / (2 * M))
CAPACITY = 4 * (10 * (log(2 * M / 10) + 1) - log(DELTA / 4)) / M
CASES = {
    "perceptron": (
        {"R": 1, "margin": 0.3},
        2 / M * (6411 * log2(8 * e * M / 6411) * log2(32 * M) + log2(160 * M)),
    ),
    "platt_ddag": (NODES, PLATT),
    "platt_ddag_class": (NODES, PLATT),
    "perceptron_ddag_printed": (NODES, LEADING + 2 / M * log2((8 * M) ** 2 / DELTA)),
    "perceptron_ddag": (NODES, LEADING + 4 / M * log2(16 * M / DELTA)),
    "hoeffding": (SAMPLE, 0.125 + DEVIATION),
    "occam": (SAMPLE | {"prior": 0.25}, 0.125 + sqrt(log(80) / (2 * M))),
    "vc": (SAMPLE | {"d": 10}, 0.125 + sqrt(20 * log(e * M / 10) / M) + DEVIATION),
    "vapnik": (SAMPLE | {"d": 10}, 0.125 + CAPACITY / 2 * (1 + sqrt(1 + 0.5 / CAPACITY))),
    "rademacher_margin": (SAMPLE | {"k": 3, "margin": 0.5, "complexity": 0.01}, 0.365 + DEVIATION),
}


def exact(value):
    return [exact(x) for x in value] if isinstance(value, list) else F(str(value))


@pytest.mark.parametrize("name", CASES)
def test_every_kind_of_number_gives_the_sources_value(name):
    bound, (values, expected) = bounds.named(name), CASES[name]
    close = pytest.approx(expected, rel=1e-13)
    assert type(bound(m=M, delta=DELTA, **values)) is float
    assert bound(m=M, delta=DELTA, **values) == close
    assert bound(m=np.array([M, 2 * M]), delta=DELTA, **values)[0] == close
    assert float(bound.enclose(m=M, delta=DELTA, **values)) == close
    rationals = {key: exact(value) for key, value in values.items()} | {"delta": F(1, 20)}
    in_logs = bound(m=M, **rationals)
    assert not in_logs.atoms(sympy.Float)
    assert float(in_logs) == close
    assert float(bound(m=bk.symbols.m, **rationals).subs(bk.symbols.m, M)) == close


def test_the_base_of_logarithms():
    natural = 130 * 4 / M * (20 * log(4 * e * M) * log(4 * M) + log(2 * (2 * M) ** 2 / DELTA))
    for base in (e, sympy.E):
        assert bounds.platt_ddag(m=M, delta=DELTA, base=base, **NODES) == pytest.approx(natural)
    assert natural < PLATT


def test_the_floor_is_that_of_the_decimals_given():
    at_edge = {"m": M, "R": 1, "delta": F(1, 20)}  # 577/0.1**2 is 57699.99... in floats
    expected = float(bounds.perceptron(margin=F(1, 10), **at_edge))
    assert bounds.perceptron(margin=0.1, **at_edge) == pytest.approx(expected, rel=1e-14)
    assert bounds.perceptron(margin=np.array([0.1]), **at_edge)[0] == pytest.approx(expected, rel=1e-14)


def test_platts_bound_is_finite_on_integer_grids_and_for_many_nodes():
    m = np.array([10**3, 10**9, 10**18], dtype=np.int64)
    for nodes in (45, 499_500):
        found = bounds.platt_ddag(m=m, R=1, margins=np.full(nodes, 0.5), delta=DELTA)
        size = m.astype(float)
        expected = (
            130
            / size
            * (4 * nodes * np.log2(4 * e * size) * np.log2(4 * size) + nodes * np.log2(2 * size) + log2(40))
        )
        assert found == pytest.approx(expected, rel=1e-12)
    assert bounds.platt_ddag(m=10**400, R=1, margins=[0.5], delta=DELTA) == math.ulp(0)


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("perceptron_ddag", {"m": 4000}, r"577.*margins\[1\] = 0.25, m = 4000"),
        (
            "perceptron_ddag",
            {"m": 4000, "margins": [F(1, 2), F(1, 4)], "delta": F(1, 20)},
            r"margins\[1\] = 1/4",
        ),
        ("perceptron_ddag", {"m": np.array([M, 4000])}, r"margins\[1\] = 0.25, m = 4000"),
        ("perceptron_ddag", {"margins": [0.5, 3]}, r"margins\[1\] = 3"),
        ("perceptron_ddag", {"margins": [0.5, 0]}, r"margins\[1\] = 0"),
        ("perceptron_ddag", {"margins": [0.5, math.nan]}, r"margins\[1\] is NaN"),
        ("perceptron_ddag", {"margins": []}, "one or more"),
        ("perceptron_ddag", {"k": 5}, "k is 3, not 5"),
        ("perceptron_ddag_printed", {"R": 0.01, "margins": [0.01]}, "1154"),
        ("platt_ddag", {"delta": 1}, "delta = 1"),
        ("platt_ddag", {"delta": 0}, "delta to be positive"),
        ("platt_ddag", {"base": 1}, "base = 1"),
        ("platt_ddag", {"base": 10}, "base = 10"),
        ("platt_ddag", {"m": 10.5}, "m to be an integer"),
        ("platt_ddag", {"m": [10, -1]}, r"m\[1\] to be positive"),
        ("platt_ddag", {"radius": 1}, "has no radius"),
        ("hoeffding", {"empirical": 1.5}, "empirical = 1.5"),
        ("vc", {"m": 9}, "d <= m"),
        ("occam", {"prior": 2}, "prior = 2"),
    ],
)
def test_side_conditions_are_enforced(name, changes, message):
    with pytest.raises(ValueError, match=message):
        bounds.named(name)(**{"m": M, "delta": DELTA} | CASES[name][0] | changes)


def test_a_side_condition_met_with_equality_is_met():
    assert bounds.perceptron_ddag(m=28850, R=1, margins=[0.05], delta=DELTA) > 1


def test_the_binomial_limit_inverts_the_tail_and_covers():
    m, mistakes = 40, np.arange(41)
    limits = bounds.binomial_test_set(mistakes=mistakes, m=m, delta=DELTA)
    assert binom.cdf(mistakes[:-1], m, limits[:-1]) == pytest.approx(DELTA)
    assert limits[-1] == 1
    loose = bounds.hoeffding(empirical=mistakes / m, m=m, delta=DELTA)
    assert (limits <= loose).all()
    for p in np.linspace(0.01, 0.99, 25):
        assert binom.pmf(mistakes[limits < p], m, p).sum() <= DELTA
    found = bounds.binomial_test_set.enclose(40, mistakes=3, m=m, delta=DELTA)
    tails = [
        sum(math.comb(m, j) * p**j * (1 - p) ** (m - j) for j in range(4)) for p in (found.lower, found.upper)
    ]
    assert found.tight
    assert tails[0] >= F(1, 20) >= tails[1]


@pytest.mark.parametrize(("mistakes", "m"), [(0, 10), (500, 10**4), (5 * 10**4, 10**6), (3, 10**12)])
def test_the_binomial_limit_is_the_same_in_balls_and_on_arrays(mistakes, m):
    on_array = bounds.binomial_test_set(mistakes=np.array([mistakes]), m=m, delta=DELTA)[0]
    in_balls = bounds.binomial_test_set.enclose(16, mistakes=mistakes, m=m, delta=DELTA)
    for found in (on_array, bounds.binomial_test_set(mistakes=mistakes, m=m, delta=DELTA)):
        assert in_balls.lower <= found == pytest.approx(float(in_balls), rel=1e-12)


@pytest.mark.parametrize("delta", [0.999, 0.05, 1e-300])
@pytest.mark.parametrize(("mistakes", "m"), [(301, 302), (10**4, 10**5), (10**5, 10**12)])
def test_many_mistakes_are_not_added_up_in_balls(monkeypatch, mistakes, m, delta):
    true = bounds.binomial_test_set.enclose(18, mistakes=mistakes, m=m, delta=delta)
    monkeypatch.delattr("boundkit.bounds.evaluation.inverses.binomial_limit")
    found = bounds.binomial_test_set(mistakes=mistakes, m=m, delta=delta)
    assert true.upper <= found <= true.lower * (1 + 1e-12)


@pytest.mark.parametrize(("q", "divergence"), list(itertools.product([0, 0.001, 0.3, 1], [0, 50, 10**6])))
def test_pac_bayes_kl_inverts_the_divergence(q, divergence):
    values = {"empirical": q, "divergence": divergence, "delta": DELTA}
    p, budget = bounds.pac_bayes_kl(m=1000, **values), (divergence + log(2 * sqrt(1000) / DELTA)) / 1000
    assert bounds.pac_bayes_kl(m=np.array([1000]), **values)[0] == pytest.approx(p, rel=1e-12)
    if q == 1 or divergence == 10**6:
        assert p == 1
    else:
        assert p > q
        assert rel_entr(q, p) + rel_entr(1 - q, 1 - p) == pytest.approx(budget)


def test_allweins_bound_holds_for_every_output_and_is_reached():
    code = np.array([[1, 1, 0, -1], [-1, 1, 1, 0], [0, -1, -1, 1]])
    distance = min((1 - a * b).sum() / 2 for a, b in itertools.combinations(code, 2))
    outputs = np.array(list(itertools.product([-1, -0.5, 0, 0.5, 1], repeat=4)))
    losses = np.maximum(0, 1 - outputs[:, None] * code).sum(axis=2)
    wrong = losses[:, 0] >= losses[:, 1:].min(axis=1)
    assert bounds.allwein(loss=losses[wrong, 0] / 4, columns=4, distance=distance).min() == pytest.approx(1)


def test_the_catalogue_is_complete_and_described():
    catalogue = bounds.catalogue()
    assert {*CASES, "max_win", "ternary_ecoc_sharp", "pairing_upper", "allwein"} <= set(catalogue)
    for name, bound in catalogue.items():
        assert getattr(bounds, name) is bound
        assert bound.source
        assert bound.quantity
        assert set(bound.variables) - {"i"} <= set(bound.legend)
    assert catalogue["platt_ddag"].cited
    assert not catalogue["max_win"].cited
    assert bounds.named("Max-Win") is bounds.max_win
    with pytest.raises(ValueError, match="did you mean hoeffding"):
        bounds.named("hoefding")
