"""Textbook tail bounds, which the prover gets from the catalogue's theorems, and false ones beside them."""

import pytest

import boundkit as bk


def each(statement):
    return f"ForAll({statement}, (i, 1, n))"


def total(term):
    return f"Sum({term}, (i, 1, n))"


S, SEEN, CLASS = total("X[i]"), f"{total('L[h, i]')}/n", "(h, 1, N)"
INDEPENDENT = ["n >= 1", "Independent(X[i], (i, 1, n))"]
UNIT = [*INDEPENDENT, each("0 <= X[i] <= 1")]
ALIKE = [*UNIT, each("Eq(Expectation(X[i]), mu)")]
TOTAL_MEAN = [*UNIT, f"Eq(mu, {total('Expectation(X[i])')})"]
COINS = [*INDEPENDENT, "0 <= p <= 1", each("Distributed(X[i], Bernoulli(p))")]
LOSSES = [
    "n >= 1",
    "N >= 1",
    f"ForAll(Independent(L[h, i], (i, 1, n)), {CLASS})",
    f"ForAll({each('And(0 <= L[h, i] <= 1, Eq(Expectation(L[h, i]), R[h]))')}, {CLASS})",
]
SUBGAUSSIAN = "Expectation(exp(s*X)) <= exp(s**2*v/2)"
COUNT = ["n >= 1", "0 <= p <= 1", "Distributed(X, Binomial(n, p))"]

TRUE = {
    "a lower tail": (f"Probability({S}/n <= mu - eps) <= exp(-2*n*eps**2)", [*ALIKE, "eps >= 0"]),
    "a confidence interval": (
        f"Probability(Abs({S}/n - mu) <= sqrt(log(2/delta)/(2*n))) >= 1 - delta", [*ALIKE, "0 < delta < 1"]),
    "a sample size": (
        f"Probability(({S}/n - mu)**2 >= eps**2) <= delta",
        [*ALIKE, "0 < delta < 1", "eps > 0", "n >= log(2/delta)/(2*eps**2)"]),
    "ranges of their own": (
        f"Probability({S} - Expectation({S}) >= t) <= exp(-2*t**2/{total('(b[i] - a[i])**2')})",
        [*INDEPENDENT, "t > 0", each("a[i] <= X[i] <= b[i]"), each("a[i] < b[i]")]),
    "weighted signs": (
        f"Probability({total('w[i]*X[i]')} > t) <= exp(-t**2/(2*{total('w[i]**2')}))",
        [*INDEPENDENT, "t > 0", f"{total('w[i]**2')} > 0", each("Distributed(X[i], Rademacher())")]),
    "multiplicative": (f"Probability({S} >= (1 + d)*mu) <= exp(-d**2*mu/3)", [*TOTAL_MEAN, "0 <= d <= 1"]),
    "multiplicative and sharp": (
        f"Probability({S} >= (1 + d)*n*p) <= (exp(d)/(1 + d)**(1 + d))**(n*p)", [*COINS, "d > 0"]),
    "kl": (f"Probability({S}/n <= q) <= exp(-n*kl(q, p))", [*COINS, "0 < q < p < 1"]),
    "Bernstein": (
        f"Probability({S}/n - mu >= eps) <= exp(-n*eps**2/(2*v + 2*c*eps/3))",
        [*INDEPENDENT, "eps > 0", "c > 0", "v > 0", each("Eq(Expectation(X[i]), mu)"),
         each("Abs(X[i] - mu) <= c"), each("Variance(X[i]) <= v")]),
    "a finite class": (
        f"Probability(ForAll(R[h] <= {SEEN} + sqrt(log(N/delta)/(2*n)), {CLASS})) >= 1 - delta",
        [*LOSSES, "0 < delta < 1"]),
    "a prior": (
        f"Probability(Exists(R[h] - {SEEN} > sqrt(log(1/(p[h]*delta))/(2*n)), {CLASS})) <= delta",
        [*LOSSES, "0 < delta < 1", f"ForAll(0 < p[h] <= 1, {CLASS})", f"Sum(p[h], {CLASS}) <= 1"]),
    "subgaussian": (
        "Probability(X >= t) <= exp(-t**2/(2*v))", ["t > 0", "v > 0", f"ForAll({SUBGAUSSIAN}, s)"]),
    "Poisson": ("Probability(X >= x) <= exp(-r)*(E*r/x)**x", ["0 < r < x", "Distributed(X, Poisson(r))"]),
    "a count": ("Probability(X/n - p >= eps) <= exp(-2*n*eps**2)", [*COUNT, "eps > 0"]),
    "a small count": ("Probability(X <= (1 - d)*n*p) <= exp(-d**2*n*p/2)", [*COUNT, "0 <= d <= 1"]),
}  # fmt: skip
FALSE = {
    "too sharp": (f"Probability({S}/n - mu >= eps) <= exp(-3*n*eps**2)", [*ALIKE, "eps > 0"]),
    "dependent": (f"Probability({S}/n - mu >= eps) <= exp(-2*n*eps**2)", ["n >= 1", *ALIKE[2:], "eps > 0"]),
    "any sign": (f"Probability({S}/n - mu >= eps) <= exp(-2*n*eps**2)", ALIKE),
    "two sides at the price of one": (
        f"Probability(Abs({S}/n - mu) >= eps) <= exp(-2*n*eps**2)", [*ALIKE, "eps > 0"]),
}  # fmt: skip


def prove(claim, assuming, timeout):
    integers = [name for name in "nN" if f"{name} >= 1" in assuming]
    return bk.prove(claim, assuming, integers, timeout, random="L" if "L[" in claim else "X")


@pytest.mark.parametrize("name", TRUE)
def test_a_tail_bound_is_proved(name):
    verdict = prove(*TRUE[name], timeout=120)
    assert verdict.status == "proved", verdict.reason


@pytest.mark.parametrize("name", FALSE)
def test_a_false_neighbour_is_refuted(name):
    assert prove(*FALSE[name], timeout=120).status == "refuted"
