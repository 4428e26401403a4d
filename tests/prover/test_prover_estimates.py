"""Estimates of each term of a sum, and the scalar inequalities on which concentration bounds rest."""

import pytest

import boundkit as bk
from tests.prover.test_prover_methods import prove

MAURER = "Sum(binomial(n, k)*(k/n)**k*(1 - k/n)**(n - k), (k, 0, n))"
HOEFFDING = "(b - m)/(b - a)*exp(s*(a - m)) + (m - a)/(b - a)*exp(s*(b - m))"
CHORD = "exp(s*x) <= ((b - x)*exp(s*a) + (x - a)*exp(s*b))/(b - a)"
BERNSTEIN = "exp(s*x) <= 1 + s*x + (s*x)**2/(2*(1 - s*b/3))"
POWERS = "(u + v + z)**33 < (u + v + w + 1)**55"
PRODUCT = "Product(x[i], (i, 1, n))"

# claim | assumptions | integers
TRUE = {
    "Maurer": f"{MAURER} <= 2*sqrt(n) | n >= 1 | n",
    "Maurer, with no first values to set apart": f"{MAURER} <= 3*sqrt(n) | n >= 8 | n",
    "Maurer, in logs": f"log({MAURER}) <= log(2*sqrt(n)) | n >= 1 | n",
    "Maurer, in integers": "Sum(binomial(n, k)*k**k*(n - k)**(n - k), (k, 0, n)) <= 2*sqrt(n)*n**n "
    "| n >= 1 | n",
    "Stirling from above": "Sum(k**k/(factorial(k)*exp(k)), (k, 0, n)) <= 1 + sqrt(n) | n >= 0 | n",
    "Stirling from below": "Sum(factorial(k)*exp(k)/k**k, (k, 1, n)) >= n**(3/2) | n >= 1 | n",
    "an arc over roots": "Sum(1/sqrt(k*(n - k)), (k, 1, n - 1)) <= pi | n >= 1 | n",
    "an arc over a quadratic": "Sum(n/(n**2 + k**2), (k, 1, n)) <= pi/4 | n >= 1 | n",
    "Hoeffding": "1 - p + p*exp(s) <= exp(p*s + s**2/8) | 0 <= p <= 1",
    "Hoeffding on an interval": f"{HOEFFDING} <= exp(s**2*(b - a)**2/8) | a <= m <= b; a < b",
    "Hoeffding about the mean": "(b*exp(s*a) - a*exp(s*b))/(b - a) <= exp(s**2*(b - a)**2/8) | a < 0 < b",
    "a chord": f"{CHORD} | a <= x <= b; a < b",
    "Bernstein": f"{BERNSTEIN} | Abs(x) <= b; s >= 0; s*b < 3",
    "Bennett": "exp(s*x) <= 1 + s*x + x**2*(exp(s*b) - 1 - s*b)/b**2 | x <= b; s >= 0; b > 0",
    "exp of a sum": "Eq(exp(Sum(x[i], (i, 1, n))), Product(exp(x[i]), (i, 1, n))) | n >= 0 | n",
    "factor by factor": f"{PRODUCT} <= exp(Sum(z[i], (i, 1, n))) | 0 <= x[i] <= exp(z[i]); n >= 0 | n",
    "bounded factors": f"{PRODUCT} <= c**n | 0 <= x[i] <= c; n >= 0 | n",
    "one term": "x[j] <= Sum(x[i], (i, 1, n)) | ForAll(x[i] >= 0, (i, 1, n)); 1 <= j <= n | j n",
    "high powers": f"{POWERS} | 0 < u < v; 0 < z < w - 1",
}
FALSE = {
    "Maurer with too small a constant": f"{MAURER} <= 1.2*sqrt(n) | n >= 20 | n",
    "Maurer, false only at the first values": f"{MAURER} <= 1.9*sqrt(n) | n >= 1 | n",
    "Hoeffding with too small a constant": f"{HOEFFDING} <= exp(s**2*(b - a)**2/9) | a <= m <= b; a < b",
    "a chord beyond its ends": f"{CHORD} | a <= x; a < b",
    "Bernstein with a negative scale": f"{BERNSTEIN} | Abs(x) <= b; s*b < 3",
    "high powers of small bases": "(u + v + z)**33 < (u + v + w)**55 | 0 < u < v; 0 < z < w",
}


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    verdict = prove(TRUE[name])
    assert verdict.status == "proved", verdict.reason
    assert bk.recheck(verdict.certificate).status == "proved"


@pytest.mark.parametrize("name", FALSE)
def test_a_false_neighbour_is_refuted(name):
    assert prove(FALSE[name]).status == "refuted"
