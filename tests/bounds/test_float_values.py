"""Floats, at single points and on arrays, against rigorous enclosures at extreme inputs."""

import math
import random
from fractions import Fraction as F

import numpy as np
import pytest
import sympy

from boundkit import Bound, bounds
from boundkit.bounds.evaluation import floats
from boundkit.bounds.evaluation.binomial_tails import limit_in_floats
from boundkit.bounds.evaluation.inverses import KlInverse
from boundkit.bounds.points import Point
from boundkit.errors import InputError
from boundkit.rounding import spelled

POINTS = 24
CHANCES = [5e-324, 1e-310, 1e-300, 1e-200, 1e-17, 1e-9, 0.05, 1 / 3, 0.5, 0.9, 1 - 1e-6, 1 - 2**-53]
COUNTS = [1, 2, 3, 7, 30, 10**4, 2**31, 10**12, 2**53 + 1, 10**18, 2**63 - 1]
SIZES = [1e-300, 1e-150, 1e-5, 0.1, 1.0, 2.7, 1e6, 1e160, 1e300]
POOLS = {
    **dict.fromkeys(["m", "d", "l", "Delta", "t"], COUNTS),
    **dict.fromkeys(["delta", "p", "theta"], CHANCES),
    "epsilon": [0.0, 1.0, *CHANCES],
    **dict.fromkeys(["B", "S"], (0.0, *CHANCES)),
    "c": [0, 1, 2, 3, 7, 30, 10**4],
    "b": [2.0, math.e, 1 + 1e-9],
    "n": [2, 4, 16, 1024, 2**20, 2**40],
    "i": [1, 2, 3, 15, 1000, 1023, 2**20 - 1],
    "j": [0, 1, 3, 11, 1023, 2**20 - 2],
    "k": [1, 2, 3, 4, 9, 1000, 2**31 + 1],
}


def assert_on_its_side(bound, found, point):
    """In print, and also in binary unless it prints as the value itself."""
    try:
        enclosure = bound.enclose(25, **point)
    except InputError as fault:
        if "out of range" not in str(fault):
            raise
        assert abs(found) < 1e-300 or abs(found) > 1e308, point
        return
    low, high = enclosure.lower, enclosure.upper
    if abs(found) > 1e308:
        assert min(abs(low), abs(high)) > 1e308, point
        return
    assert abs(spelled(found) - low) <= max(abs(low) / 10**10, F(1, 10**317)), (point, found, enclosure)
    seen = [spelled(found)] if spelled(found) in enclosure else [spelled(found), F(found)]
    assert bound.side != "upper" or min(seen) >= low, (point, found, enclosure)
    assert bound.side != "lower" or max(seen) <= high, (point, found, enclosure)


def assert_floats_agree(bound, points, fixed=None):
    fixed = fixed or {}
    grid = bound(**{name: np.array([point[name] for point in points]) for name in points[0]}, **fixed)
    for point, on_array in zip(points, grid, strict=True):
        assert_on_its_side(bound, on_array, point | fixed)
        if any(isinstance(value, float) for value in point.values()):
            assert_on_its_side(bound, bound(**point, **fixed), point | fixed)


def allowed_points(bound, pools, rng, fixed):
    points = []
    for _ in range(100 * POINTS):
        point = {name: rng.choice(pool) for name, pool in pools.items()}
        try:
            Point(bound, point | fixed)
        except bounds.SideConditionError:
            continue
        points.append(point)
        if len(points) == POINTS:
            return points
    raise AssertionError(f"too few points meet the side conditions of {bound.name}")


@pytest.fixture(autouse=True)
def as_on_a_large_grid(monkeypatch):
    monkeypatch.setattr(floats, "_FEW_POINTS", 0)


ON_GRIDS = [name for name, bound in bounds.catalogue().items() if not isinstance(bound, bounds.PairingBound)]


@pytest.mark.parametrize("name", ON_GRIDS)
def test_every_bound_agrees_with_its_enclosure_at_extreme_inputs(name, seed=0):
    bound, rng = (
        bounds.named(name).prepared({"independent": True} if hasattr(bounds.named(name), "uniform") else {})[
            0
        ],
        random.Random(seed),
    )
    sequences = {key for key, variable in bound.variables.items() if not variable.is_Symbol}
    pools = {key: POOLS.get(key, SIZES) for key in bound.variables if key not in sequences}
    fixed = {}
    if sequences:
        fixed = {"gamma": [0.1, 1 / 3, 1e-3]}
        pools = {key: pool for key, pool in pools.items() if key not in "kK"}
    assert_floats_agree(bound, allowed_points(bound, pools, rng, fixed), fixed)


@pytest.mark.parametrize("bound", [bounds.pairing_lower, bounds.pairing_upper])
@pytest.mark.parametrize("nodes", [4, 32, 64, 1024])
@pytest.mark.parametrize("scale", [1e-320, 1, 1e300])
def test_the_pairing_bounds_are_on_their_sides(bound, nodes, scale):
    weights = scale * np.random.default_rng(nodes).random(nodes - 1)
    found, exact = spelled(bound(weights)), bound(list(map(spelled, weights)))
    assert 0 <= (found - exact if bound.side == "upper" else exact - found) <= exact / 10**12 + F(1, 10**317)


@pytest.mark.parametrize("name", [name for name in ON_GRIDS if hasattr(bounds.named(name), "per_class")])
@pytest.mark.parametrize("pool", [[0.0, 1.0, *CHANCES], [0.0, 0.1, 0.7, 0.03]])
def test_each_class_of_a_table_of_floats_is_at_or_above_its_exact_bound(name, pool):
    bound = bounds.named(name)
    table = np.random.default_rng(0).choice(pool, (5, 5)) * (1 - np.eye(5))
    code = 2 * np.eye(5, dtype=int) - 1
    if isinstance(bound, bounds.PairwiseBound):
        before, after, options = (), (), {"independent": True}
    else:
        before, after = {"vote_gap": ((), (3,)), "loss_decoding": ((code,), (3,))}.get(name, ((code,), ()))
        options = {}
    in_fractions = [list(map(spelled, row)) for row in table]
    found, exact = (bound.per_class(*before, errors, *after, **options) for errors in (table, in_fractions))
    for value, true in zip(map(spelled, found), exact, strict=True):
        assert 0 <= value - true <= true / 10**13 + F(1, 10**317)
        assert value == true or (true * 10**6).denominator > 1 or 1e-9 in pool


PARTS = [
    *("({} + {})", "({} - {})", "({}*{})", "({}/{})", "Max({}, {})", "Min({}, {})", "sqrt({})", "Abs({})"),
    *("log({})", "log(1 + {})", "exp(-{})", "{}**2", "{}**3", "{}**n", "{}**y", "(1 - {})**n", "floor({})"),
    *("ceiling({})", "tanh({})", "sinh(y)*{}", "log(cosh({}))", "Sum({}/i**2, (i, 1, s))", "harmonic(n)*{}"),
    *(
        "Product({} + i, (i, 1, s))",
        "binomial(n, s)*{}",
        "{}/factorial(s)",
        "log({}, 2)",
        "harmonic(n, 2)*{}",
    ),
]


def random_formula(rng, depth):
    if not depth:
        return rng.choice(["x", "x", "y", "n", "3", "(1/10)", "pi"])
    return rng.choice(PARTS).format(*(f"({random_formula(rng, rng.randrange(depth))})" for _ in range(2)))


@pytest.mark.parametrize("seed", range(60))
def test_random_formulas_agree_with_their_enclosures(seed):
    rng = random.Random(seed)
    bound = Bound("mine", random_formula(rng, 4), side=rng.choice(["upper", "lower"]))
    pools = {
        "x": [*SIZES, 0.0, -0.1, -3.0, 5e-324],
        "y": [*CHANCES, 0.0, 2.0],
        "n": COUNTS,
        "s": [0, 1, 5, 40],
    }
    for _ in range(8):
        point = {name: rng.choice(pools[name]) for name in bound.variables}
        on_array = {name: np.array([value]) for name, value in point.items()}
        try:
            bound.enclose(25, **point)
            (found,) = np.ravel(bound(**on_array))
        except InputError as fault:
            if "is undefined" in str(fault):
                with pytest.raises(InputError):
                    bound(**on_array)
        else:
            if on_array and bound.enclose(25, **point).tight:
                assert_on_its_side(bound, found, point)


def test_the_binomial_limit_at_a_tiny_delta():
    found = bounds.binomial_test_set(mistakes=30, m=10_000, delta=np.array([1e-300, 5e-324]))
    assert found == pytest.approx([0.0786, 0.0837], abs=1e-4)
    beside_a_grid = bounds.binomial_test_set(mistakes=np.array([30]), m=10_000, delta=F(1, 10**400))
    assert_on_its_side(
        bounds.binomial_test_set, beside_a_grid[0], {"c": 30, "m": 10**4, "delta": F(1, 10**400)}
    )


@pytest.mark.parametrize("m", [1, 2, 50, 10**4, 10**15])
def test_the_binomial_limit_at_its_edges(m):
    counts = {0, 1, min(m // 2, 300), m - 1 if m < 10**8 else 5, m}
    points = [{"c": c, "m": m, "delta": delta} for c in counts for delta in CHANCES]
    assert_floats_agree(bounds.binomial_test_set, points)
    for point in points:
        assert float(limit_in_floats(*point.values())) >= bounds.binomial_test_set.enclose(**point).lower


def test_the_inverse_of_the_divergence_at_its_edges():
    bound = Bound("mine", KlInverse(*sympy.symbols("q c")))
    budgets = [0.0, 5e-324, 1e-290, 1e-40, 1e-16, 1e-3, 1.0, 40.0, 1e300]
    assert_floats_agree(
        bound, [{"q": q, "c": c} for q in (0.0, 5e-324, 1e-20, 0.3, 1 - 1e-15, 1.0) for c in budgets]
    )
    for outside in ({"q": 1.5, "c": 1.0}, {"q": np.array([0.5]), "c": -1}):
        with pytest.raises(InputError, match="undefined"):
            bound(**outside)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int32, np.uint64, np.float16, np.float32])
def test_narrow_types_neither_wrap_nor_round(dtype):
    bound, m = Bound("mine", "(m**9 - 2*m)/(k - m)"), np.array([127], dtype=dtype)
    assert_on_its_side(bound, bound(m=m, k=np.array([3], dtype=dtype))[0], {"m": 127, "k": 3})


def test_integers_that_floats_cannot_hold_stay_themselves():
    large = np.array([2**60 + 1])
    assert Bound("mine", "m - k")(m=large, k=2**60).tolist() == [1]
    with pytest.raises(bounds.SideConditionError, match="d <= m"):
        bounds.vc(d=large, m=2**60, empirical=0, delta=0.05)
    assert bounds.hoeffding(m=10**400, empirical=np.array([0.0]), delta=0.05) == pytest.approx(
        1.2239e-200, rel=1e-4
    )


def test_short_decimals_stay_as_they_are():
    assert bounds.max_win([[0, 0.1, 0.2], [0, 0, 0], [0, 0, 0]]) == 0.3
    assert bounds.max_win.per_class([[0, 0.1, 0.7], [0, 0, 0], [0.1, 0.2, 0]]) == [0.8, 0, 0.3]
    assert bounds.max_win.overall([[0, 0.3], [0.3, 0]], [1, 2]) == 0.3
    assert bounds.max_win.evaluate(k=np.array([4, 8]), epsilon=0.1).tolist() == [0.3, 0.7]
    assert bounds.max_win(0.001 * (1 - np.eye(301))) == 0.3
    one_error = np.zeros((26, 26))
    one_error[0, 1] = 0.3
    assert bounds.randomized_ddag(one_error, independent=True) == 0.3
    assert bounds.randomized_ddag(0.001 * (1 - np.eye(6)), independent=True) == 0.0029
    assert Bound("mine", "sqrt(2)*sqrt(x)")(x=0.045) == 0.3
    assert Bound("mine", "1 - exp(-x)")(x=1000.0) == 1
    assert Bound("mine", "3/m")(m=np.array([10, 7, 10**9 + 7]))[0] == 0.3


def test_a_power_too_long_to_write_out_is_never_worked_out():
    assert Bound("mine", "floor(1/2 + x**n)")(x=F(1, 10), n=10**12) == 0


def test_a_third_goes_to_the_side_that_is_asked_for():
    thirds = [Bound("mine", "x/3", side=side)(x=1.0) for side in ("lower", "exact", "upper")]
    assert thirds == [1 / 3, 1 / 3, math.nextafter(1 / 3, 1)]
    assert spelled(bounds.max_win.pair_error_needed(0.5, 7)) <= F(1, 12)
    assert spelled(bounds.max_win.overall([[0, 1.0], [0, 0]], [1, 2])) >= F(1, 3)
    with pytest.raises(InputError, match="unknown side"):
        Bound("mine", "x", side="uper")
