"""Means under named laws, held against sums and quadrature in floats."""

import math
import random
from dataclasses import replace
from fractions import Fraction
from statistics import NormalDist

import pytest
from scipy import integrate, stats

import boundkit as bk
from boundkit.kernel import certificate
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_expression, as_statement
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import exists
from boundkit.prover.tactics.draft import Draft
from boundkit.prover.tactics.probability.laws.named_laws import with_value
from boundkit.prover.tactics.probability.strategy import RandomSearch
from tests.prover import reference

# Of each law, the masses or else the density with the range that matters.
MASSES = {
    "Bernoulli": lambda p: {0: 1 - p, 1: p},
    "Rademacher": lambda: {-1: 0.5, 1: 0.5},
    "Binomial": lambda n, p: dict(enumerate(stats.binom.pmf(range(int(n) + 1), int(n), p))),
    "Poisson": lambda rate: dict(enumerate(stats.poisson.pmf(range(45), rate))),
}
DENSITIES = {
    "Uniform": lambda a, b: (lambda x: 1 / (b - a), a, b),
    "Exponential": lambda rate: (lambda x: rate * math.exp(-rate * x), 0, 55),
    "Normal": lambda mean, std: (NormalDist(mean, std).pdf, mean - 11 * std, mean + 11 * std),
}
# A law, its functions, and what is assumed beside.
CASES = [
    ("Bernoulli(p)", ["exp(s*X)", "Indicator(X > t)/(1 + X)"], []),
    ("Rademacher()", ["exp(s*X)/X", "Max(X, t)"], []),
    ("Binomial(n, p)", ["(X - t)**3", "X*exp(s*X)", "Indicator(X >= 2)", "Indicator(Eq(X, n))"], []),
    ("Binomial(50, p)", ["X**2", "Indicator(X < 2)"], []),
    ("Poisson(r)", ["X*(X - 1)*(X - 2)", "X**2*exp(s*X)", "Indicator(2*X > 3)"], []),
    ("Poisson(r)", ["Abs(X - 2)", "Min(X, 2)"], []),
    ("Uniform(a, b)", ["X**3", "exp(s*X)", "Abs(X - t)", "Indicator(Or(X < s, X > t))"], ["s <= t"]),
    ("Uniform(a, b)", ["1/X", "X*log(X)", "sqrt(X)"], ["a > 0"]),
    ("Uniform(0, 2)", ["log(X)", "1/sqrt(X)", "1/(1 + X**2)"], []),
    ("Uniform(0, 2)", ["Indicator(log(X) < t)", "Indicator(X**2 > t)"], []),
    ("Exponential(r)", ["X**3", "X*exp(s*X)", "Min(X, t)", "X*Indicator(X > t)"], ["s < r"]),
    ("Exponential(r)", ["Indicator(And(X > s + t, X > s))"], ["s >= 0", "t >= 0"]),
    ("Normal(a, b)", ["X**4", "exp(s*X)", "Max(X, t)", "Indicator(X > a)", "Indicator(Abs(X - a) >= t)"], []),
    ("Normal(1/2, 3)", ["exp(X/3)", "Indicator(exp(X) > 2)", "Abs(X)**3"], []),
    ("Normal(0, 1)", ["X*exp(s*X)", "exp(s*Abs(X))", "exp(t*X**2)"], ["t < 1/4"]),
]  # fmt: skip


def value_of(function, assuming, is_known_to_exist=False):
    """The value, once the kernel has checked the steps that give it."""
    problem = {"claim": f"Expectation({function}) > 0", "assuming": assuming, "integers": ["n"]}
    goal = certificate.first_goal(problem | {"random": ["X", "Y"]})
    mean = goal.claim.args[0]
    facts = [fact for fact in goal.context.facts if is_known_to_exist or fact is not exists(mean)]
    goal = replace(goal, claim=exists(mean), context=replace(goal.context, facts=tuple(facts)))
    draft = with_value(Draft(goal, RandomSearch(3)), mean)
    fact = draft.latest
    certificate.run(goal, draft.arithmetic())
    assert fact.args[0] is mean
    return fact.args[1]


def points(statements, count):
    choose = random.Random(0)
    while count:
        point = {name: Fraction(choose.randint(-4, 4), 2) for name in "abprst"}
        point["n"] = Fraction(choose.randint(0, 5))
        if all(reference.value(statement, point) for statement in statements):
            count -= 1
            yield point


def by_scipy(function, law, point):
    parameters, term = [float(reference.value(arg, point)) for arg in law.args], as_expression(function)

    def at(x):
        return float(reference.value(term, point | {"X": Fraction(x)}))

    if law.op in MASSES:
        return math.fsum(at(k) * mass for k, mass in MASSES[law.op](*parameters).items())
    density, low, high = DENSITIES[law.op](*parameters)
    halves = [k / 2 for k in range(-8, 9) if low < k / 2 < high]
    return integrate.quad(lambda x: at(x) * density(x), low, high, points=halves or None, limit=200)[0]


@pytest.mark.parametrize(
    ("law", "function", "assuming"),
    [(law, f, assuming) for law, functions, assuming in CASES for f in functions],
)
def test_a_value_agrees_with_scipy(law, function, assuming):
    distributed = f"Distributed(X, {law})"
    value = value_of(function, [distributed, *assuming])
    assert value.ops.isdisjoint(("Sum", "Integral"))
    named = as_statement(distributed).args[1]
    for point in points([*domain(named), *map(as_statement, assuming)], 4):
        expected = pytest.approx(by_scipy(function, named, point), rel=1e-6, abs=1e-7)
        assert float(reference.value(value, point)) == expected, point


@pytest.mark.parametrize(
    ("law", "function"),
    [
        ("Uniform(0, 1)", "1/X"),
        ("Uniform(-1, 1)", "1/X"),
        ("Uniform(-1, 1)", "1/X**2"),
        ("Exponential(r)", "exp(s*X)"),
        ("Exponential(1)", "exp(X)"),
        ("Normal(0, 1)", "exp(t*X**2)"),
        ("Bernoulli(1/2)", "1/X"),
        ("Normal(0, 1)", "X*Y"),
    ],
)
@pytest.mark.parametrize("is_known_to_exist", [False, True])
def test_no_value_without_its_side_condition(law, function, is_known_to_exist):
    with pytest.raises(Rejected):
        value_of(function, [f"Distributed(X, {law})"], is_known_to_exist)


@pytest.mark.parametrize(
    ("law", "function", "op"),
    [("Binomial(n, p)", "Indicator(X >= t)", "Sum"), ("Uniform(0, 3)", "floor(X)", "Integral")],
)
def test_without_a_closed_form_the_value_is_a_sum_or_an_integral(law, function, op):
    assert op in value_of(function, [f"Distributed(X, {law})"]).ops


def laws_of(first, second=None):
    pair = [f"Distributed(Y, {second})", "Independent(X, Y)"] if second else []
    return [f"Distributed(X, {first})", *pair]


@pytest.mark.parametrize(
    ("function", "assuming", "expected"),
    [
        ("Indicator(X > Y)", laws_of("Exponential(r)", "Exponential(s)"), "s/(r + s)"),
        ("Max(X, Y)", laws_of("Uniform(0, 1)", "Uniform(0, 1)"), "2/3"),
        ("Indicator(X + Y <= 1/2)", laws_of("Uniform(0, 1)", "Uniform(0, 1)"), "1/8"),
        ("Indicator(Eq(X, Y))", laws_of("Bernoulli(p)", "Poisson(1)"), "1/E"),
    ],
)
def test_a_mean_over_two_variables_needs_their_independence(function, assuming, expected):
    assert value_of(function, assuming).text == expected
    with pytest.raises(Rejected):
        value_of(function, assuming[:-1])


@pytest.mark.parametrize(
    ("claim", "assuming", "is_true"),
    [
        ("Distributed(1 - X, Bernoulli(1 - p))", laws_of("Bernoulli(p)"), True),
        ("Distributed(1 - X, Bernoulli(p))", laws_of("Bernoulli(p)"), False),
        ("Distributed(2*X - 1, Rademacher())", laws_of("Bernoulli(1/2)"), True),
        ("Distributed(X + Y, Poisson(a + b))", laws_of("Poisson(a)", "Poisson(b)"), True),
        ("Distributed(2*X, Poisson(2))", laws_of("Poisson(1)"), False),
        ("Distributed((X - a)/b, Normal(0, 1))", laws_of("Normal(a, b)"), True),
        ("Distributed(-log(X), Exponential(1))", laws_of("Uniform(0, 1)"), True),
        ("Probability(Abs(X) > t) <= 2*exp(-t**2/2)", [*laws_of("Normal(0, 1)"), "t >= 0"], True),
        ("Expectation(1/X) <= 0", laws_of("Uniform(0, 1)"), False),
    ],
)
def test_claims_about_laws(claim, assuming, is_true):
    names = [name for name in "XY" if name in claim]
    assert (bk.prove(claim, assuming, random=names, timeout=120).status == "proved") == is_true
