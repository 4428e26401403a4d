"""The general tactics of probability. Each claim comes first, and its assumptions follow."""

import re

import pytest

import boundkit as bk

PATIENCE = 120
TRUE = [
    (
        "Probability(A, B) >= 1/2",
        "1/2 <= Probability(A) < 1",
        "Probability(B, A) >= 1/2",
        "Probability(B, Not(A)) <= 1/2",
    ),
    ("Probability(Abs(X) >= t) <= 2*c*exp(-t)", "Expectation(exp(X)) <= c", "Expectation(exp(-X)) <= c"),
    ("Variance(X*Y) <= Expectation(X**2)", "0 <= Y <= 1"),
    ("Expectation(exp(s*X)) <= exp(s**2*(b - a)**2/8)", "a <= X <= b", "Eq(Expectation(X), 0)"),
    (
        "Probability(Sum(X[i], (i, 1, n)) >= t) <= exp(-t**2/(2*n))",
        "n >= 1",
        "t > 0",
        "Independent(X)",
        "ForAll(Expectation(exp(s*X[i])) <= exp(s**2/2), s)",
    ),
    ("Expectation(X) >= -1", "Implies(c > 2, Expectation(X) > 0)", "Implies(c <= 2, Expectation(X + 1) > 0)"),
    (
        "Eq(Variance(Sum(X[i], (i, 1, n))), Sum(Variance(X[i]), (i, 1, n)))",
        "n >= 1",
        "ForAll(Implies(Ne(i, j), Eq(Covariance(X[i], X[j]), 0)), (i, 1, n), (j, 1, n))",
    ),
    ("Eq(Expectation(Sum(X[i]**2, (i, 1, n))), n)", "n >= 10", "Distributed(X[i], Normal(0, 1))"),
    (
        "Eq(Variance(Sum(X[i], (i, 1, n))), n)",
        "n >= 100",
        "Independent(X)",
        "Distributed(X[i], Rademacher())",
    ),
    ("Eq(Expectation(X + Y), Expectation(Y + X))",),
    ("Abs(Expectation(X)) <= Expectation(Abs(X))",),
    ("Expectation(X*Y)**2 <= Expectation(X**2)*Expectation(Y**2)",),
    ("Expectation(1/X) >= 1/Expectation(X)", "X > 0"),
    ("Expectation(Max(X, Y)) >= Max(Expectation(X), Expectation(Y))",),
    ("Expectation(X**2)**3 <= Expectation(Abs(X)**3)**2",),
    ("Probability(X <= 0) <= Expectation(exp(-X))",),
    ("Eq(Expectation(X*Y, Y), Y*Expectation(X, Y))",),
    ("Expectation(X, Y) >= 0", "X >= 0"),
    ("Expectation(X, Y)**2 <= Expectation(X**2, Y)",),
    ("Expectation(exp(Expectation(X, Y))) <= Expectation(exp(X))",),
    ("Eq(Expectation(X, Y), Expectation(X))", "Independent(X, Y)"),
    ("Eq(Variance(X), Expectation(Variance(X, Y)) + Variance(Expectation(X, Y)))",),
    ("Eq(Expectation(Expectation(X, Together(Y, Z)), Y), Expectation(X, Y))",),
    ("Eq(Covariance(X, Y), Covariance(Expectation(X, Y), Y))",),
    (
        "Eq(Expectation(X), Expectation(X, A)*Probability(A) + Expectation(X, Not(A))*Probability(Not(A)))",
        "0 < Probability(A) < 1",
    ),
    ("Eq(X, Expectation(X))", "Eq(Variance(X), 0)"),
    ("Probability(X > 0) > 0", "Expectation(X) > 0"),
    (
        "Eq(Probability(Or(A, B, C)), 1 - (1 - Probability(A))*(1 - Probability(B))*(1 - Probability(C)))",
        "Independent(A, B, C)",
    ),
    ("Independent(X + Y, exp(Z))", "Independent(X, Y, Z)"),
    (
        "Eq(Variance(X*Y), Variance(X)*Variance(Y)"
        " + Variance(X)*Expectation(Y)**2 + Variance(Y)*Expectation(X)**2)",
        "Independent(X, Y)",
    ),
    ("Abs(Covariance(X, Y)) <= 1/4", "0 <= X <= 1", "0 <= Y <= 1"),
    ("Covariance(X, X**3) >= 0",),
    (
        "Eq(Expectation(Sum((X[i] - Sum(X[j], (j, 1, n))/n)**2, (i, 1, n))/(n - 1)), v)",
        "n >= 2",
        "Independent(X)",
        "ForAll(Eq(Expectation(X[i]), mu), (i, 1, n))",
        "ForAll(Eq(Variance(X[i]), v), (i, 1, n))",
    ),
    ("Eq(Expectation(Sum(X[i], (i, 1, n))/n), mu)", "n >= 1", "Eq(Expectation(X[i]), mu)"),
    (
        "Eq(Variance(Sum(X[i], (i, 1, n))), n*p*(1 - p))",
        "n >= 0",
        "Independent(X)",
        "Distributed(X[i], Bernoulli(p))",
    ),
    ("Eq(Variance(Sum(X[i], (i, 1, n))), Sum(Sum(Covariance(X[i], X[j]), (j, 1, n)), (i, 1, n)))", "n >= 1"),
    (
        "Eq(Probability(Exists(A[i], (i, 1, n))), 1 - (1 - p)**n)",
        "n >= 1",
        "Independent(A)",
        "ForAll(Eq(Probability(A[i]), p), (i, 1, n))",
    ),
    ("Probability(Exists(A[i], (i, 1, n))) <= Sum(Probability(A[i]), (i, 1, n))",),
    ("Probability(A[1]) <= Probability(Exists(A[i], (i, 1, n)))", "n >= 1"),
    (
        "Expectation(exp(s*Sum(X[i], (i, 1, n)))) <= exp(n*s**2/2)",
        "n >= 1",
        "Independent(X)",
        "ForAll(Distributed(X[i], Rademacher()), (i, 1, n))",
    ),
    (
        "Expectation(Abs(Sum(X[i], (i, 1, n))/n - mu)) <= sqrt(v/n)",
        "n >= 1",
        "Independent(X)",
        "ForAll(Eq(Expectation(X[i]), mu), (i, 1, n))",
        "ForAll(Variance(X[i]) <= v, (i, 1, n))",
    ),
    (
        "Eq(Expectation(Sum(X[i]*Indicator(i <= N), (i, 1, n))), mu*Sum(Probability(i <= N), (i, 1, n)))",
        "Independent(X, N)",
        "ForAll(Eq(Expectation(X[i]), mu), (i, 1, n))",
    ),
    ("Eq(Expectation(Sum(X[i], (i, 1, n))), 0)", "ForAll(Eq(Expectation(X[i], Y[i]), 0), (i, 1, n))"),
    ("Probability(Abs(X - Expectation(X)) < k*sqrt(Variance(X))) >= 1 - 1/k**2", "k > 0", "Variance(X) > 0"),
    ("Implies(Probability(A) > 1/2 and Probability(B) > 1/2, Probability(A and B) > 0)",),
    ("Probability(X >= t) <= Expectation(X)/t", "X >= 0", "t > 0"),
    ("Probability(X - Expectation(X) >= t) <= Variance(X)/(Variance(X) + t**2)", "t > 0"),
    (
        "Expectation(exp(s*X)) <= exp(s**2*Expectation(X**2))",
        "Eq(Expectation(X), 0)",
        "Abs(X) <= 1",
        "0 <= s <= 1",
    ),
    ("Variance(Abs(X)) <= Variance(X)",),
    ("Expectation(Abs(X - Expectation(Y))) <= Expectation(Abs(X - Y))", "Independent(X, Y)"),
    ("Eq(Probability(Max(X, Y) <= t), Probability(X <= t)*Probability(Y <= t))", "Independent(X, Y)"),
    ("Probability(X > 0) <= 2*Probability(X > Y)", "Independent(X, Y)", "Probability(Y <= 0) >= 1/2"),
    ("Expectation(exp(X)) <= exp(1/2)", "ForAll(Expectation(exp(s*X)) <= exp(s**2/2), s)"),
    (
        "Eq(Expectation(Sum(X[i], (i, 1, n))**3), 0)",
        "n >= 1",
        "Independent(X)",
        "Distributed(X[i], Rademacher())",
    ),
]
# Each has a mean, or a probability to divide by, that the assumptions do not make exist.
NOT_SHOWN = [
    ("Expectation(1/X) <= 5", "Distributed(X, Uniform(0, 1))"),
    ("Probability(A, B) <= 1",),
    ("Eq(Probability(A, Eq(X, 0)), 1)", "Distributed(X, Normal(0, 1))"),
]


def decide(claim, *assuming, timeout=PATIENCE, **options):
    def names(pattern):
        return sorted(set(re.findall(pattern, " ".join([claim, *assuming]))))

    declared = {"integers": names(r"\bn\b"), "random": names(r"\b[XYZN]\b"), "events": names(r"\b[ABC]\b")}
    return bk.prove(claim, assuming, timeout=timeout, **declared, **options)


@pytest.mark.parametrize("case", TRUE, ids=lambda case: case[0][:60])
def test_it_is_proved_and_the_certificate_checks_by_itself(case):
    verdict = decide(*case)
    assert verdict.status == "proved", verdict.reason
    assert bk.recheck(verdict.certificate, PATIENCE).status == "proved"


@pytest.mark.parametrize("case", NOT_SHOWN, ids=lambda case: case[0][:60])
def test_what_need_not_exist_is_not_proved(case):
    assert decide(*case, timeout=3).status == "unknown"


def test_a_finite_mean_of_a_sum_does_not_give_the_terms_means():
    """With X = -Y, the mean of X + Y exists whatever X is."""
    step = "Eq(Expectation(X), Expectation(X))"
    assert decide("Expectation(X + Y) >= 0", "X + Y >= 0", steps=[step], timeout=3).status == "unknown"
    assert decide("Expectation(X + Y) >= 0", "X >= 0", "Y >= 0", steps=[step]).status == "proved"


def test_a_proof_does_not_survive_the_loss_of_its_independence():
    certificate = decide("Eq(Covariance(X, Y), 0)", "Independent(X, Y)").certificate
    with pytest.raises(ValueError, match="does not check"):
        bk.recheck(certificate | {"assuming": []}, PATIENCE)


@pytest.mark.parametrize("claim", ["Exists(X <= c, c)", "Exists(X <= k, (k, 1, oo))"])
def test_a_witness_that_may_or_may_not_depend_on_the_outcome_is_refused(claim):
    with pytest.raises(ValueError, match="one for each outcome"):
        decide(claim)
