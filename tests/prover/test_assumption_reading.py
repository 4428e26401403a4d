"""Nothing that a caller says is dropped or guessed on the way to the kernel."""

import pickle

import pytest
import sympy
from sympy import Eq, Idx, IndexedBase, Ne, Product, Sum, Symbol
from sympy.utilities.lambdify import implemented_function

import boundkit as bk
from boundkit.kernel.reading.problem import Givens

x, k = Symbol("x"), Symbol("k", integer=True)
m, n = Symbol("m", integer=True), Symbol("n", integer=True, positive=True)
e = IndexedBase("e")
TOTAL = "Sum(e[j], (j, 1, n))"


def prove(claim, assuming=(), integers=(), **hints):
    return bk.prove(claim, assuming, integers, timeout=120, **hints)


def read(assuming, claim=f"Sum(e[i], (i, 1, n)) <= {TOTAL}"):
    return list(Givens(assuming, "n").problem(claim).assuming)


@pytest.mark.parametrize(
    ("assuming", "meaning"),
    [
        (["e[j] <= M", "j >= 1"], ["ForAll(e[j] <= M, (j, 1, oo))"]),
        (["1 <= i < j <= n", "e[i] >= 0"], ["ForAll(e[i] >= 0, (i, 1, n - 1))"]),
        (["1 <= i < j <= n", "e[j] >= 0"], ["ForAll(e[j] >= 0, (j, 2, n))"]),
        (["1 <= i < j <= n", "e[i] <= e[j]"], ["ForAll(ForAll(e[i] <= e[j], (i, 1, j - 1)), (j, 2, n))"]),
        (["i >= 0", "i + j <= n", "e[j] > 0"], ["ForAll(e[j] > 0, (j, -oo, n))"]),
        (["0 < j < n/2", "e[j] > 0"], ["ForAll(e[j] > 0, (j, 1, ceiling(n/2) - 1))"]),
        (["x < j <= 5/2", "e[j] > 0"], ["ForAll(e[j] > 0, (j, floor(x) + 1, floor(5/2)))"]),
        (["j != 3", "e[j] > 0"], ["ForAll(Implies(Ne(j, 3), e[j] > 0), (j, -oo, oo))"]),
        (["Implies(1 <= j <= n, e[j] > 0)"], ["ForAll(e[j] > 0, (j, 1, n))"]),
        (
            ["1 <= i <= 2", "e[j] > 0", "w[i] > 0"],
            ["ForAll(e[j] > 0, (j, -oo, oo))", "ForAll(w[i] > 0, (i, 1, 2))"],
        ),
        (["2 <= m <= j <= n", "e[j] > 0"], ["2 <= m", "ForAll(e[j] > 0, (j, ceiling(m), n))"]),
        (
            ["j >= 1", "j <= 3 and e[j] > 0", "w[j] > 0"],
            ["ForAll(e[j] > 0, (j, 1, 3))", "ForAll(w[j] > 0, (j, 1, oo))"],
        ),
    ],
)
def test_guards_limit_an_index(assuming, meaning):
    assert read(assuming) == meaning


def test_an_index_that_is_free_in_the_claim_is_one_integer():
    assert read(["e[j] >= 0"], f"{TOTAL} >= e[j]") == ["e[j] >= 0"]


def test_a_guard_on_two_indices_is_kept():
    claim = "Sum(a[i], (i, 1, n)) + Sum(b[j], (j, 1, n)) >= 0"
    assuming = ["1 <= i < j <= n", "a[i] >= 0", "b[j] >= 0", "n >= 2"]
    assert prove(claim, assuming, "n").status == "refuted"
    assert prove("Sum(a[i], (i, 1, n - 1)) + Sum(b[j], (j, 2, n)) >= 0", assuming, "n").status == "proved"


def test_a_guard_stays_in_its_own_assumption():
    assuming = ["And(1 <= j <= n, e[j] >= 0)", "And(0 <= j <= n - 1, w[j] <= 0)"]
    assert prove(f"{TOTAL} >= 0", assuming, "n").status == "proved"
    assert prove("Sum(w[j], (j, 1, n)) <= 0", assuming, "n").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        (f"{TOTAL} >= 0", ["e[k] >= 0"]),
        ("e[1] <= M", ["e[j] <= M"]),
        ("M >= 0", [f"Eq({TOTAL}, 1)", "e[j] <= M"]),
        ("Eq(e[1], e[2])", ["ForAll(e[k] <= 1, (k, 1, 2))", "Eq(x, e[k])"]),
        ("e**x >= 1 + x", []),
        (f"{TOTAL} + Sum(w[j], (j, 1, 3)) >= 0", ["1 <= j <= n", "e[j] >= 0", "1 <= j <= 3", "w[j] >= 0"]),
        (f"{TOTAL} + Sum(w[j], (j, 0, 3)) >= 0", ["e[j] >= 0", "1 <= j <= n", "w[j] >= 0", "0 <= j <= 3"]),
    ],
)
def test_a_claim_that_is_true_on_one_fair_reading_and_false_on_another_is_unknown(claim, assuming):
    verdict = prove(claim, assuming, "n")
    assert (verdict.status, verdict.cause) == ("unknown", "ambiguous")


def test_a_claim_that_is_false_on_both_readings_is_refuted():
    assert prove(f"{TOTAL} >= 1", ["e[k] >= 0"], "n").status == "refuted"
    assert prove("e**x >= 2 + x").status == "refuted"
    assert prove("e[1] <= M", ["e[m] <= M"], "m").status == "refuted"
    assert prove("e**n >= 1", ["0 < e < 1"], "n").status == "refuted"


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        (x**2 > 0, [x != 0]),
        (n * x**2 > 0, [x != 0]),
        (x**2 > 0, [x == 1]),
        ("x**3 > 0", [Symbol("x", positive=True) > 0]),
        (x**3 > 0, [Symbol("x", positive=True) > 0]),
        (n * x >= 0, [n > 0, "x >= z"]),
    ],
)
def test_an_assumption_that_python_or_sympy_has_decided_is_refused(claim, assuming):
    with pytest.raises(bk.InputError, match=r"arrived as (True|False)"):
        prove(claim, assuming)
    with pytest.raises(bk.InputError, match=r"arrived as (True|False)"):
        bk.Derivation(claim.lhs if hasattr(claim, "lhs") else "x**3", assuming).ge(0)


def test_what_symbols_declare_is_assumed():
    verdict = prove(Symbol("y", negative=False) * n + 1 >= Symbol("z", nonpositive=True), [n > 0])
    assert (verdict.assumptions, verdict.integers) == (("n > 0", "y >= 0", "z <= 0"), ("n",))


@pytest.mark.parametrize(
    ("claim", "assuming", "integers"),
    [
        ("n**3 >= n", [], [n]),
        ("n**3 >= n", [], n),
        ("w[1, 2] >= 1", [], [IndexedBase("w", positive=True)]),
        ("f[3] >= 1", [], [sympy.Function("f", positive=True)]),
        ("i >= 1", [], [Idx("i", (1, 5))]),
        (Idx("i", (n, 2 * n)) + x**2 >= 1, [], []),
        (Idx(n) + x**2 >= 1, [], []),
        (Sum(e[(d := sympy.Dummy("d", integer=True))], (d, 1, n)) >= 0, [e[d] >= 0], []),
    ],
)
def test_a_declaration_counts_wherever_its_symbol_is_given(claim, assuming, integers):
    assert prove(claim, assuming, integers).status == "proved"


@pytest.mark.parametrize(
    "declared", ["complex", "algebraic", "imaginary", "extended_real", "extended_positive"]
)
def test_what_may_not_be_real_is_refused(declared):
    for z in (Symbol("z", **{declared: True}), IndexedBase("z", **{declared: True})[1]):
        with pytest.raises(bk.InputError, match="not declared a real number"):
            prove(Ne(z**2 + 1, x**2 - x**4 - 1, evaluate=False))


def test_a_function_written_in_python_is_refused():
    with pytest.raises(bk.InputError, match="implemented in Python"):
        prove(implemented_function("f", abs)(n) >= 0)


@pytest.mark.parametrize("integers", ["e[j]", "n; k", "n >= 0", [e[k]], [n + 1], [3], {"n": True}])
def test_integers_are_names(integers):
    with pytest.raises(bk.InputError, match="expected"):
        prove("e[n] >= k", [], integers)


@pytest.mark.parametrize(
    ("claim", "assuming", "false_at"),
    [
        (Sum(k**2, (k, 1, m)) >= 0, [], {m: -3}),
        (Product(2, (k, 1, m)) >= 1, [], {m: -1}),
        (Eq(Sum(k, (k, 5, 2)), 0, evaluate=False), [], {}),
        (Sum(Sum(1, (k, m, 2)), (m, 1, n)) >= 0, [], {n: 9}),
        (m >= 0, [Ne(Sum(1, (k, 1, m)), 0)], {m: -1}),
        (m >= 0, [sympy.binomial(m, 2) >= 1], {m: -1}),
        (Symbol("y") >= 1, [Eq(Symbol("y"), sympy.factorial(x))], {Symbol("y"): 0.886}),
    ],
)
def test_what_is_false_in_sympys_meaning_is_not_proved(claim, assuming, false_at):
    assert not claim.func(*(side.subs(false_at).doit() for side in claim.args))
    verdict = prove(claim, assuming)
    assert (verdict.status, verdict.cause) == ("unknown", "ambiguous")


def test_a_sympy_sum_is_decided_where_its_range_runs_forward():
    squares = Sum(k**2, (k, 1, m))
    assert "it is proved if m >= 0" in prove(squares >= 0).reason
    assert prove(squares >= 0, [m >= 0]).status == "proved"
    assert prove(sympy.Implies(m >= 0, squares >= 0)).status == "proved"
    assert prove(squares >= m + 1).counterexample["m"] >= 0
    assert prove(squares <= Sum(k**4, (k, 1, m)) - m).counterexample["m"] >= 0


def test_the_binomial_of_a_negative_number_has_no_value_and_is_not_assumed_away():
    assert prove("Eq(binomial(-1, 2), 0)").cause == "undefined"
    assert prove("n >= 0", ["binomial(n, 2) >= 0"], "n").cause == "ambiguous"
    assert prove("Implies(binomial(n, 2) >= 0, n >= 0)", [], "n").cause == "ambiguous"
    assert prove("c >= 0", ["Eq(c, binomial(n, 2))", "n >= 2"], "n").status == "proved"


@pytest.mark.parametrize(
    ("claim", "assuming", "cause"),
    [
        ("x > 0", [], None),
        ("Eq(x/x, 1)", [], "undefined"),
        ("x > 0", ["x > 1", "x < 0"], "contradictory"),
        ("Eq(`are contradictory`/`are contradictory`, 1)", [], "undefined"),
    ],
)
def test_an_unknown_verdict_has_a_typed_cause_and_pickles(claim, assuming, cause):
    verdict = pickle.loads(pickle.dumps(prove(claim, assuming)))
    assert verdict.cause == verdict.to_dict()["cause"] == cause


def test_statements_with_a_comma_between_them_are_told_how_to_join():
    with pytest.raises(ValueError, match="join statements with and"):
        bk.prove("a*b >= 0", "a >= 0, b >= 0")
