import pickle

import pytest
import sympy
from sympy import stats
from sympy.stats import Covariance, Expectation, Probability, Variance
from sympy.stats.rv import RandomSymbol

import boundkit as bk
from boundkit.errors import InputError
from boundkit.kernel.language.claims import ANY_FUNCTIONS, to_sympy
from boundkit.kernel.language.probability import LAWS
from boundkit.kernel.language.sympy_terms import sympy_to_term, term_to_sympy
from boundkit.kernel.language.terms import number
from boundkit.kernel.reading.problem import Givens

X, Y = RandomSymbol("X"), RandomSymbol("Y")
x, i, A = sympy.symbols("x i A")
s = sympy.Symbol("s", positive=True)
THIRD = sympy.Rational(1, 3)


def problem(claim, **names):
    givens = Givens(**names)
    return givens.problem(givens.text(claim))


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (Expectation(X**2), "Expectation(X**2)"),
        (Expectation(X, Y), "Expectation(X, Y)"),
        (Expectation(X, Y > 0), "Expectation(X, Y > 0)"),
        (Probability(X > 0, Y > 0), "Probability(X > 0, Y > 0)"),
        (Probability((X > 0) | (Y > 0)), "Probability(Or(X > 0, Y > 0))"),
        (Variance(X, Y), "Variance(X, Y)"),
        (Covariance(X, Y, X > 0), "Covariance(X, Y, X > 0)"),
        (sympy.Sum(Expectation(X**i), (i, 1, sympy.oo)), "Sum(Expectation(X**i), (i, 1, oo))"),
        (sympy.Integral(Probability(x < X), (x, 0, sympy.oo)), "Integral(Probability(x < X), (x, 0, oo))"),
        (sympy.Integral(x * i, (x, 0, i), (i, 0, 1)), "Integral(Integral(i*x, (x, 0, i)), (i, 0, 1))"),
    ],
)
def test_sympy_objects_are_read(given, meant):
    assert problem(given <= 1).claim == f"{meant} <= 1"


def test_variables_bring_their_laws_and_their_independence():
    first, second = stats.Normal("X", x, s), stats.Bernoulli("Y", THIRD)
    found = problem(Expectation(first * second) <= 1)
    assert found.random == ("X", "Y")
    laws = {"Distributed(X, Normal(x, s))", "Distributed(Y, Bernoulli(1/3))"}
    assert set(found.assuming) == {*laws, "s > 0", "Independent(X, Y)"}


def test_variables_without_laws_are_not_independent():
    assert bk.prove(sympy.Eq(Covariance(X, Y), 0), timeout=120).status == "refuted"
    mixed = bk.prove(sympy.Eq(Covariance(X, stats.Rademacher("R")), 0), timeout=120)
    assert mixed.cause == "ambiguous"


def test_a_sympy_variable_declared_for_text_brings_its_law():
    coin = stats.Bernoulli("X", THIRD)
    assert bk.prove("Eq(Variance(X), 2/9)", random=coin, timeout=120).status == "proved"


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("Normal", (3, 2)),
        ("Bernoulli", (THIRD,)),
        ("Binomial", (4, THIRD)),
        ("Poisson", (3,)),
        ("Uniform", (0, 5)),
        ("Exponential", (3,)),
        ("Rademacher", ()),
    ],
)
def test_each_law_has_the_weight_that_sympy_gives_it(name, parameters):
    drawn = getattr(stats, name)("X", *parameters)
    [stated] = problem(Expectation(drawn) <= 1).assuming
    law = to_sympy(stated).args[1]
    weight = LAWS[type(law).__name__].weight(number(1), *map(sympy_to_term, law.args))
    density = stats.density(drawn)
    expected = density[1] if isinstance(density, dict) else density(1)
    assert sympy.simplify(term_to_sympy(weight).doit() - expected) == 0


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (Expectation(stats.Bernoulli("B", THIRD, 1, -1)), "succ and fail"),
        (Expectation(stats.Binomial("B", 3, THIRD, 2, 0)), "succ and fail"),
        (Expectation(stats.Gamma("G", 1, 1)), "has the law Gamma"),
        (Expectation(stats.DiscreteUniform("U", [0, 1])), "has the law DiscreteUniform"),
        (Expectation(stats.Normal("N", stats.Normal("M", 0, 1), 1)), "depends on other random variables"),
        (Expectation(stats.Normal("N", 0, 1) - stats.Normal("N", 1, 1)), "both named N"),
        (Expectation(X * sympy.Symbol("X")), "both named X"),
        (Expectation(stats.BernoulliProcess("B", THIRD)[1]), "RandomIndexedSymbol"),
        (stats.Moment(X, 2), "Moment"),
        (sympy.Sum(Expectation(stats.Normal("N", i, 1)), (i, 1, 3)), "would change with the index i"),
        (sympy.Sum(Expectation(sympy.Piecewise((1, i < X), (0, True))), (i, 1, 3)), "out of any mean"),
        (sympy.Integral(Variance(sympy.Piecewise((X, x < X), (0, True))), (x, 0, 1)), "out of any mean"),
        (Expectation(sympy.Indexed("a", X)), "drops Expectation"),
        (sympy.Integral(x, x), "both of its limits"),
    ],
)
def test_what_means_something_else_is_refused(given, cause):
    with pytest.raises(InputError, match=cause):
        problem(sympy.Le(given, 1, evaluate=False))


@pytest.mark.parametrize("plain", [x, sympy.IndexedBase("x")[1], sympy.Piecewise((1, A), (0, True))])
def test_a_mean_that_sympy_has_dropped_is_not_read_as_its_variable(plain):
    with pytest.raises(InputError, match="drops Expectation"):
        problem(Expectation(plain) <= 1, random="x", events="A")


def test_a_symbol_may_be_an_event():
    assert problem(Probability(A) <= 1, events="A").claim == "Probability(A) <= 1"


@pytest.mark.parametrize(
    "text",
    [
        "Sum(Expectation(Indicator(X[i] > 0)*X[i]), (i, 1, n))",
        "Indicator(Expectation(Indicator(X > 0)*X) > 0)",
        "Integral(Expectation(Indicator(X > t)*X), (t, 0, oo))",
        "Probability(And(A, B), Not(A))",
        "Covariance(X, Y, Together(Z, W))",
        "Independent(Entries(X[i], (i, 1, n)), Y)",
        "Distributed(X, Rademacher())",
        "kl(p, KlInverse(p, c))",
    ],
)
def test_sympy_gives_it_back(text):
    assert sympy_to_term(to_sympy(text, ANY_FUNCTIONS)).text == text


def test_an_operation_can_be_pickled():
    mean = to_sympy("Expectation(X, Y)")
    assert pickle.loads(pickle.dumps(mean)) == mean
