"""Nothing that a caller says is dropped or guessed on the way into a bound or a worst case."""

from fractions import Fraction as F

import numpy as np
import pandas as pd
import pytest
import sympy
from sympy import IndexedBase, Sum, Symbol

import boundkit as bk
from boundkit import Bound, bounds
from boundkit.errors import InputError
from boundkit.reductions.schemes import DDAG

NAMES = ["cat", "dog", "fox"]
ERRORS = np.array([[0, 0.1, 0.2], [0.3, 0, 0.05], [0.01, 0.02, 0]])
CODE = np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1]])
x, n, i, j = sympy.symbols("x n i j")


def masked(values, place):
    array = np.ma.array(values)
    array[place] = np.ma.masked
    return array


@pytest.mark.parametrize(
    "ask",
    [
        lambda: bounds.max_win(masked(ERRORS, (0, 1))),
        lambda: bounds.max_win(list(masked(ERRORS, (0, 1)))),
        lambda: bounds.max_win.overall(ERRORS, masked([1, 2, 3], 1)),
        lambda: bounds.ecoc(CODE, masked([0.1, 0.2, 0.3], 1)),
        lambda: bounds.ecoc(masked(CODE, (0, 1)), [0.1, 0.2, 0.3]),
        lambda: bounds.pairing_upper(masked([1.0, 2, 3], 1)),
        lambda: bounds.hoeffding(m=masked([10, 20], 1), empirical=0.1, delta=0.05),
        lambda: bounds.hoeffding(m=10, empirical=np.ma.masked, delta=0.05),
        lambda: bounds.platt_ddag(m=10, R=1, margins=masked([0.5, 0.5], 1), delta=0.05),
        lambda: bk.worst_case("ddag", masked(ERRORS, (0, 1))),
        lambda: bk.worst_case(masked(CODE, (0, 1)), [0.1, 0.2, 0.3]),
        lambda: bk.worst_case(CODE, [0.1] * 3, joint=masked(np.eye(3) / 10, (0, 1))),
        lambda: bk.game_value(masked(ERRORS, (0, 1))),
        lambda: bk.best_order("ddag", masked(ERRORS, (0, 1))),
    ],
)
def test_a_masked_entry_is_missing(ask):
    with pytest.raises(InputError, match=r"(?i)nan"):
        ask()


def test_a_masked_diagonal_is_blank():
    assert bounds.max_win(np.ma.array(ERRORS + np.eye(3), mask=np.eye(3))) == 0.35


def test_series_on_a_grid_are_matched_by_name():
    mistakes, rows = pd.Series({"a": 1, "b": 50}), pd.Series({"b": 1000, "a": 100})
    assert Bound("rate", "c/m")(c=mistakes, m=rows).to_dict() == {"a": 0.01, "b": 0.05}
    table = pd.DataFrame([[1, 50], [2, 10]], columns=["a", "b"])
    assert Bound("rate", "c/m")(m=rows, c=table).loc[1].to_dict() == {"a": 0.02, "b": 0.01}
    with pytest.raises(InputError, match="only one of them has 'b'"):
        Bound("rate", "c/m")(c=mistakes, m=pd.Series({"a": 100, "c": 1000}))
    with pytest.raises(InputError, match=r"not a real number|NaN"):
        Bound("rate", "1/m")(m=pd.Series([1, None], dtype="Int64"))


def test_sequences_are_matched_by_name():
    bound = Bound("mean", "Sum(w[i]*e[i], (i, 1, k))")
    assert bound(w=pd.Series({"a": 1, "b": 0}), e=pd.Series({"b": 0.5, "a": 0.25})) == 0.25
    shuffled = pd.DataFrame(ERRORS, NAMES, NAMES)[NAMES[::-1]]
    assert bounds.ddag.evaluate(i=2, k=3, epsilon=shuffled, independent=True) == 0.3
    assert Bound("one", "e[1, 2]")(e=shuffled) == 0.1


def test_priors_are_matched_or_refused():
    assert bounds.max_win.overall(ERRORS, pd.Series({2: 1, 0: 0, 1: 0})) == 0.03
    assert bounds.max_win.overall(ERRORS, pd.Series({"cat": 0, "dog": 0, "fox": 1})) == 0.03
    with pytest.raises(InputError, match="no sorted order"):
        bounds.max_win.overall(ERRORS, pd.Series(["fox", "fox", "cat", "dog"]).value_counts())


def test_joint_errors_are_matched_by_name():
    code, columns = pd.DataFrame(CODE, NAMES, list("abc")), ["c", "a", "b"]
    joint = pd.DataFrame([[0.1, 0.1, 0], [0.1, 0.1, 0], [0, 0, 0.1]], list("abc"), list("abc"))
    expected = bk.worst_case(CODE, [0.1] * 3, joint=joint.to_numpy()).per_class
    for shuffled in (joint.loc[columns, columns], joint[columns], [joint.loc[columns]] * 3):
        assert bk.worst_case(code, [0.1] * 3, joint=shuffled).per_class == expected
    code, errors = pd.DataFrame([[1, 1, 1], [-1, -1, 1]], columns=list("abc")), [0.1] * 3
    assert bk.worst_case(code, errors, joint=joint.loc[columns, columns]).value == 0.1


def test_weights_and_classes_are_matched_by_name():
    weights = pd.DataFrame(ERRORS, [0, 1, 2], ["0", "1", "2"])[["2", "0", "1"]]
    assert bk.game_value(weights) == bk.game_value(ERRORS)
    with pytest.raises(InputError, match="same names"):
        bk.game_value(pd.DataFrame(ERRORS, NAMES, ["cat", "dog", "eel"]))
    frame = pd.DataFrame(ERRORS, NAMES, NAMES)
    assert bk.best_order("ddag", frame, classes=["dog", "fox", "cat"]) == bk.best_order("ddag", frame)


def test_a_worst_case_takes_a_schemes_class():
    assert bk.worst_case(DDAG, ERRORS, independent=True).value == 0.3


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda: bounds.ecoc(CODE, [0.1] * 3, sharp="no"), "sharp must be True or False"),
        (lambda: bounds.hoeffding.least("m", 0.1, strict="no", empirical=0, delta=0.5), "strict must be"),
        (lambda: bounds.ddag(ERRORS, independent=True, order={2, 0, 1}), "order must list"),
        (lambda: bk.worst_case("ddag", ERRORS, order=[[0], [1], [2]]), "order must list"),
        (lambda: bk.worstcase.simulate_gaps(4, mu=3), "mu and sigma are for"),
        (lambda: bounds.for_scheme("adag", 3.5), "k must be a whole number"),
        (lambda: bounds.pairing_lower.evaluate(weights=range(7), n=2), "8 nodes"),
        (lambda: bounds.prefix_probability(n=4, j=1, k=10**12), r"needs 2\*\*k <= n"),
        (lambda: Bound("mine", Symbol("x", nonzero=True))(x=0), "other than 0"),
        (lambda: Bound("mine", Symbol("x", zero=True))(x=1), "0 or less"),
        (lambda: Bound("mine", Symbol("x", integer=False)), "as a condition"),
        (lambda: Bound("mine", Symbol("x", imaginary=True)), "as a condition"),
        (lambda: Bound("mine", "x", conditions=Symbol("x", prime=True) < 9), "as a condition"),
        (lambda: Bound("mine", x, conditions=Symbol("x", positive=True) < 9)(x=-1), "x > 0|positive"),
        (lambda: Bound("mine", x, conditions=Symbol("x", integer=True) < 9)(x=0.5), "floor|integer"),
        (lambda: Bound("mine", sympy.Dummy("x") - sympy.Dummy("x")), "both named x"),
        (lambda: Bound("mine", Sum(i * Symbol("i", positive=True), (i, 1, n))), "both named i"),
        (lambda: Bound("mine", Sum(IndexedBase("e", integer=True)[i], (i, 1, n)))(e=[0.5]), "integer"),
        (lambda: Bound("mine", Sum(IndexedBase("e", positive=True)[i], (i, 1, n)))(e=[1, 0]), "positive"),
        (lambda: Bound("mine", 2 * sympy.Idx("q", (1, 5)))(q=6), "q <= 5"),
        (lambda: Bound("mine", "binomial(x, 2)")(x=-1), "undefined"),
        (lambda: Bound("mine", "binomial(x, 2)")(x=np.array([-1])), "undefined"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(InputError, match=message):
        ask()


def test_a_float_in_a_sympy_formula_keeps_its_digits():
    assert Bound("mine", sympy.Float("1e-400") * x)(x=10**400) == 1
    assert Bound("mine", sympy.Float("0.1000000000000000000001") * x)(x=10**22) == 10**21 + 1
    assert Bound("mine", 0.1 * x)(x=10) == 1


@pytest.mark.parametrize("kind", [int, float, lambda value: np.array([value])])
def test_a_range_that_sympy_would_reverse_is_refused_and_in_text_is_empty(kind):
    assert Bound("text", "Sum(i**2, (i, 1, n))")(n=kind(-3)) == 0
    squares = Bound("mine", Sum(i**2, (i, 1, n)))
    assert squares(n=kind(0)) == 0
    nested = Bound("mine", sympy.Product(2, (j, i, 2), (i, 1, n)))
    assert nested(n=kind(3)) == 8
    for bound, value in ((squares, -3), (nested, 4), (Bound("x", "2*x").substitute(x=squares), -3)):
        with pytest.raises(bounds.SideConditionError):
            bound(n=kind(value))
    guarded = Bound("mine", sympy.Piecewise((Sum(i, (i, 1, n)), n > 0), (F(7), True)))
    assert guarded(n=kind(-3)) == 7
    assert Bound("text", "x*Sum(i, (i, 1, n))").substitute(x=2)(n=kind(-3)) == 0


def test_an_expression_from_text_means_the_same_to_sympy():
    total = Bound("text", "Sum(i, (i, 5, x))")(x=n)
    assert [total.subs(n, last).doit() for last in (2, 6)] == [0, 11]


def test_latex_states_every_declared_sign():
    below, above = Symbol("u", negative=True), Symbol("v", positive=True)
    written = bk.latex(Bound("mine", below * above, conditions="v >= u"))
    assert "u < 0" in written
    assert "0 < v" in written or "v > 0" in written


def test_one_class_by_keywords_reads_its_whole_row():
    at = {"i": 2, "k": 3, "epsilon": ERRORS, "independent": True}
    assert bounds.adag.evaluate(r=[[1, 3]] * 3, **at) == 0.35
    for ranks in ([3, 1], [3, 3], [1, 2]):
        with pytest.raises(bounds.SideConditionError):
            bounds.adag.evaluate(r=[ranks] * 3, **at)
    with pytest.raises(InputError, match="the errors have 3 columns"):
        bounds.max_win.evaluate(**at | {"k": 2})
