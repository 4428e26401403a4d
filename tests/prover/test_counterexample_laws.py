"""The laws that break false claims about random variables, and those that meet assumptions."""

import math

import pytest

import boundkit as bk
from boundkit.kernel import certificate
from boundkit.kernel.finite_laws import Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.probability.examples.counterexamples import candidates


def each(statement, last="n"):
    return f"ForAll({statement}, (i, 1, {last}))"


TOTAL, STOPPED = "Sum(X[i], (i, 1, n))", "Sum(X[i], (i, 1, N))"
SIGNS = ["n >= 1", "Independent(X)", each("Distributed(X[i], Rademacher())")]
BOUNDED = ["n >= 1", "eps > 0", each("0 <= X[i] <= 1")]
HOEFFDING = "Probability(Sum(X[i] - Expectation(X[i]), (i, 1, n))/n >= eps) <= exp(-{}*n*eps**2)"
STANDARD = ["Eq(Expectation(X), 0)", "Eq(Variance(X), 1)"]

# Each has a claim, its assumptions, and the most outcomes that its counterexample may take.
MISTAKES = {
    "a random factor taken out": ("Eq(Expectation(X*Y), Y*Expectation(X))", [], 2),
    "a product of dependent variables": ("Eq(Expectation(X*Y), Expectation(X)*Expectation(Y))", [], 2),
    "a length that sees the terms": (
        f"Eq(Expectation({STOPPED}), mu*Expectation(N))",
        ["N >= 1", "Independent(X)", each("Eq(Expectation(X[i]), mu)", "oo")],
        8,
    ),
    "the variance of a sum of random length": (
        f"Eq(Variance({STOPPED}), v*Expectation(N))",
        ["N >= 1", "Independent(X)", "Independent(N, X)", each("Eq(Variance(X[i]), v)", "oo")],
        4,
    ),
    "an entry chosen by the data": (
        "Eq(Expectation(X[N]), 0)",
        ["1 <= N <= n", "Independent(X)", each("Eq(Expectation(X[i]), 0)")],
        4,
    ),
    "Jensen backwards": ("Expectation(1/X) <= 1/Expectation(X)", ["X > 0"], 2),
    "Jensen for any function": ("Expectation(f(X)) >= f(Expectation(X))", [], 2),
    "pairwise independent events": (
        "Eq(Probability(And(A, B, C)), Probability(A)*Probability(B)*Probability(C))",
        ["Independent(A, B)", "Independent(A, C)", "Independent(B, C)"],
        4,
    ),
    "a pairwise independent family": (
        f"Probability({each('Eq(X[i], 1)')}) <= 2**(-n)",
        [
            "n >= 1",
            each("Distributed(X[i], Bernoulli(1/2))"),
            each("ForAll(Independent(X[i], X[j]), (j, i + 1, n))"),
        ],
        4,
    ),
    "no correlation": ("Independent(X, Y)", ["Eq(Covariance(X, Y), 0)"], 3),
    "independence given an event": (
        "Eq(Probability(And(A, B), C), Probability(A, C)*Probability(B, C))",
        ["Independent(A, B)", "Probability(C) > 0"],
        4,
    ),
    "the tower upside down": ("Eq(Expectation(Expectation(X, Y), Z), Expectation(X, Z))", [], 2),
    "a rare large value": ("Expectation(X) <= 1000", ["X >= 0", "Probability(X > 1) <= 1/1000"], 2),
    "a third moment from the first two": ("Expectation(X**3) <= 10", STANDARD, 3),
    "Hoeffding without independence": (HOEFFDING.format(2), BOUNDED, 4),
    "Hoeffding's constant": (HOEFFDING.format(2.5), [*BOUNDED, "Independent(X)"], 2),
    "a constant that fails only for long sums": (f"Expectation({TOTAL}**4) <= 2.7*n**2", SIGNS, 2),
    "a coupling of two coins": (
        "Probability(Ne(X, Y)) <= 2*p*(1 - p)",
        ["0 <= p <= 1", "Distributed(X, Bernoulli(p))", "Distributed(Y, Bernoulli(p))"],
        3,
    ),
}


def declared(*statements):
    text = " ".join(statements)
    return {
        "integers": [name for name in "nN" if f"{name})" in text or f"{name} >=" in text],
        "random": [name for name in "XYZN" if name in text.replace("Ne(", "").replace("Normal", "")],
        "events": [name for name in "ABC" if f"{name})" in text or f"({name}," in text],
        "functions": ["f"] * ("f(" in text),
    }


def prove(claim, assuming, timeout=120):
    return bk.prove(claim, assuming, timeout=timeout, **declared(claim, *assuming))


def goal_of(claim, assuming):
    names = declared(claim, *assuming)
    goal = certificate.first_goal({"claim": claim, "assuming": assuming} | names)
    return goal, {*names["random"], *names["events"]}, {*names["events"]}


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    monkeypatch.setattr(Clock, "deadline", math.inf)


@pytest.mark.parametrize(("claim", "assuming", "most"), MISTAKES.values(), ids=MISTAKES)
def test_a_classic_mistake_is_refuted_by_a_small_law(claim, assuming, most):
    verdict = prove(claim, assuming)
    assert verdict.status == bk.recheck(verdict.certificate).status == "refuted"
    assert math.prod(len(table["chances"]) for table in verdict.certificate["law"]) <= most


@pytest.mark.parametrize(
    ("claim", "assuming", "law"),
    [
        ("Eq(Expectation(X**2), 1/r**2)", ["r > 0", "Distributed(X, Exponential(r))"], "Exponential(1)"),
        (
            "Eq(Variance(X + Y), 2)",
            ["Distributed(X, Normal(0, 1))", "Distributed(Y, Normal(0, 1))"],
            "Normal(0, 1)",
        ),
    ],
)
def test_an_infinite_law_can_be_the_counterexample(claim, assuming, law):
    verdict = prove(claim, assuming)
    assert verdict.status == "refuted"
    assert verdict.certificate["law"] == [{"of": "X", "law": law}]


@pytest.mark.parametrize("assuming", [[], ["Eq(Probability(B), 0)"]])
def test_conditioning_on_a_null_event_decides_nothing(assuming):
    claim = "Eq(Probability(A, B)*Probability(B), Probability(And(A, B)))"
    assert prove(claim, assuming, timeout=5).status == "unknown"


@pytest.mark.parametrize(
    "assuming",
    [
        STANDARD,
        SIGNS,
        ["Eq(Probability(A), 0.3)", "Eq(Probability(B), 0.25)", "Eq(Probability(And(A, B)), 0.05)"],
        ["s > 0", "Eq(Variance(X), s**2)", "Eq(Variance(Y), s**2)", "Eq(Covariance(X, Y), 0)"],
        ["Eq(Expectation(X), 7)", "Eq(Variance(X), 9)", "X > 0"],
        ["n >= 30", "0 < p < 1", "Distributed(X, Binomial(n, p))"],
        ["n >= 70", "Independent(X)", each("0 <= X[i] <= 1"), each("Eq(Expectation(X[i]), 1/3)")],
        ["N >= 1", "Independent(N, X)", each("Eq(Variance(X[i]), 1)", "oo")],
        ["X > 1", "Y > X", "Eq(Z, X*Y + 1)", "Eq(Expectation(Y, X), 2*X)"],
    ],
)
def test_the_first_example_meets_the_assumptions(assuming):
    goal, random, events = goal_of("1 > 0", assuming)
    absurd = Goal.start(terms.FALSE, goal.assumed, goal.context.integers)
    point, tables = next(candidates(absurd, random, events, thorough=False))
    law = Law.read(tables, goal.context.integers, events)
    assert certificate.check_point(goal, terms.conjunction(*goal.assumed), point, [], law=law) == []


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        (HOEFFDING.format(2), [*BOUNDED, "Independent(X)"]),
        ("Probability(X >= t) <= 1/(1 + t**2)", [*STANDARD, "t > 0"]),
        (
            "Eq(Probability(X > s + t, X > s), exp(-t))",
            ["s >= 0", "t >= 0", "Distributed(X, Exponential(1))"],
        ),
        ("Probability(X >= t) <= exp(-t**2/2)/2", ["t >= 0", "Distributed(X, Normal(0, 1))"]),
        ("Probability(X <= t) <= t", ["t >= 0", "Distributed(X, Uniform(0, 1))"]),
    ],
)
def test_a_sharp_true_claim_has_no_candidate(claim, assuming):
    assert list(candidates(*goal_of(claim, assuming), thorough=False)) == []
