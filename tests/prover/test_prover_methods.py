"""One claim for each method of search, and what a user can add to it."""

import pytest

import boundkit as bk
from boundkit.kernel.language.claims import read_claim
from tests.prover import reference

# claim | assumptions | integers
TRUE = {
    "squaring": "sqrt(a + b) <= sqrt(a) + sqrt(b) | a >= 0; b >= 0",
    "an equation put in": "Eq(2*exp(-2*m*e**2), d) | m > 0; 0 < d < 1; Eq(e, sqrt(log(2/d)/(2*m)))",
    "derivatives": "(1 + x)*log(1 + x) - x >= x**2/(2 + 2*x/3) | x >= 0",
    "exp of logs": "log(cosh(x)) >= Abs(x) - log(2)",
    "an assumption inverted": "2*exp(-2*m*e**2) <= d | e > 0; 0 < d < 1; m >= log(2/d)/(2*e**2)",
    "balls": "exp(x) <= 1 + x + x**2 | x <= 1.79",
    "floors": "ceiling(n/k) <= (n + k - 1)/k | n >= 0; k >= 1 | n k",
    "rounded logs": "2**ceiling(log(n, 2)) < 2*n | n >= 1 | n",
    "induction from a late base": "2**n >= n**10 | n >= 59 | n",
    "induction on a ratio": "binomial(2*n, n) >= 4**n/(2*sqrt(n)) | n >= 1 | n",
    "a limit": "factorial(n) >= sqrt(2*pi*n)*(n/E)**n | n >= 1 | n",
    "a standard bound, late": "harmonic(2**k) >= 1 + k/2 | k >= 0 | k",
    "Gosper": "Eq(Sum(k*2**k, (k, 1, n)), (n - 1)*2**(n + 1) + 2) | n >= 0 | n",
    "Zeilberger": "Eq(Sum(binomial(m, k)*binomial(n, r - k), (k, 0, r)), binomial(m + n, r)) "
    "| m >= 0; n >= 0; r >= 0 | m n r",
    "a nested sum": "Eq(Sum(Sum(j - i, (j, i + 1, n)), (i, 1, n)), binomial(n + 1, 3)) | n >= 2 | n",
    "a standard series": "Eq(Sum(binomial(k + r - 1, k)*x**k, (k, 0, oo)), (1 - x)**(-r)) "
    "| r >= 1; 0 < x < 1 | r",
    "the integral test": "Sum(t**(-a), (t, 1, T)) <= T**(1 - a)/(1 - a) | T >= 1; 0 < a < 1 | T",
    "a tail estimate": "Sum(exp(-k**2), (k, 1, n)) <= 0.4 | n >= 1 | n",
    "a binomial tail": "Sum(binomial(m, i), (i, 0, d)) <= (E*m/d)**d | 1 <= d <= m | m d",
    "a Poisson tail": "Sum(m**i/factorial(i), (i, k, oo)) <= (E*m/k)**k | 0 < m <= k | k",
    "a mean of roots": "Sum(binomial(n, k)*sqrt(k), (k, 0, n))/2**n <= sqrt(n/2) | n >= 1 | n",
    "bounded entries": "Sum(e[j], (j, 1, n)) <= n*M | e[j] <= M; n >= 0 | n",
    "entries at their bounds": "log(Sum(exp(x[j]), (j, 1, n))) <= M + log(n) | x[j] <= M; n >= 1 | n",
    "a tangent": "Sum(a[j], (j, 1, n))**2 <= n*Sum(a[j]**2, (j, 1, n)) | n >= 1 | n",
    "a recurrence": "a[n] <= r**n*a[0] | ForAll(a[t + 1] <= r*a[t], (t, 0, oo)); r > 0; n >= 0 | n",
}
FALSE = {
    "a thin interval": "1 - x >= exp(-2*x) | 0 < x < 0.797",
    "a rounded maximum": "p*(1 - p)**2 <= 0.148148148 | 0 <= p <= 1",
    "a huge value": "log(x) <= 1/10000*x**(1/10) + 100 | x >= 1",
    "a power of two": "ceiling(log(log(n, 2), 2)) <= 5 | n >= 2 | n",
    "two variables": "x >= a*log(x) | a >= 3; x >= a*log(a)",
}


def problem(line):
    claim, assuming, integers = [*line.split(" | "), "", ""][:3]
    return claim, assuming.split("; ") if assuming else [], integers.split()


def prove(line, **hints):
    return bk.prove(*problem(line), timeout=300, **hints)


@pytest.mark.parametrize("method", TRUE)
def test_a_true_claim_is_proved(method):
    verdict = prove(TRUE[method])
    assert verdict.status == "proved", verdict.reason
    assert verdict.proof and verdict.counterexample is None


@pytest.mark.parametrize("method", FALSE)
def test_a_counterexample_is_one(method):
    claim, assuming, _ = problem(FALSE[method])
    point = reference.as_point(prove(FALSE[method]).counterexample_text)
    assert all(reference.value(read_claim(fact), point) for fact in assuming)
    assert not reference.value(read_claim(claim), point)


@pytest.mark.parametrize(
    ("line", "simplest"),
    [
        ("2**n >= n**10 | n >= 58 | n", {"n": "58"}),
        ("harmonic(n) <= 10 | n >= 1 | n", {"n": "12367"}),
        ("Sum(1/sqrt(t), (t, 1, T)) >= 2*sqrt(T) - 1.46 | T >= 1 | T", {"T": "10000000"}),
        ("Eq(Sum(1/factorial(k), (k, 0, n)), E) | n >= 100 | n", {"n": "100"}),
        ("Sum(e[j]/j, (j, 1, n)) <= 3 | Eq(e[j], 1); n >= 1 | n", {"e[...]": "1", "n": "11"}),
        ("Eq(`E[X]`, 1)", {"`E[X]`": "0"}),
    ],
)
def test_a_counterexample_is_simple(line, simplest):
    assert prove(line).counterexample_text == simplest


def test_a_proof_names_the_classical_lemma_that_it_trusts():
    assert "Stirling's limit" in prove(TRUE["a limit"]).trusted
    assert "the binomial theorem" in prove(TRUE["a binomial tail"]).trusted
    assert "Stirling's limit" not in prove(TRUE["induction on a ratio"]).trusted


def test_a_lemma_is_used_and_its_proof_goes_into_the_certificate():
    lemma = prove("log(1 + x) >= 2*x/(2 + x) | x >= 0")
    verdict = prove("c*log(1 + a**2) >= 2*c*a**2/(2 + a**2) | c > 0", lemmas=[lemma])
    (step,) = (step for step in verdict.certificate["steps"] if step["rule"] == "lemma")
    assert step["values"] == {"x": "a**2"}
    assert bk.recheck(verdict.certificate).status == "proved"


def test_a_lemma_must_have_been_proved():
    with pytest.raises(ValueError, match="must be a proved verdict"):
        prove("x > 0", lemmas=[prove("x > 0")])
    forged = prove("x**2 >= 0").certificate | {"claim": "x**2 >= 1"}
    assert "lemma's certificate does not check" in prove("x**2 >= 1", lemmas=[forged]).reason


@pytest.mark.parametrize("variable", ["m", "n"])
def test_induction_is_on_the_named_variable(variable):
    line = "factorial(m + n) >= factorial(m)*factorial(n) | m >= 0; n >= 0 | m n"
    steps = prove(line, induction=variable).certificate["steps"]
    assert next(step for step in steps if step["rule"] == "induction")["measure"] == variable
    with pytest.raises(ValueError, match="one of the claim's integers"):
        prove(line, induction="x")


def test_a_proof_reads_as_it_would_be_written():
    proof = prove(TRUE["a binomial tail"]).proof
    assert "m**d" in proof and "exp(d*log(m))" not in proof and "And(" not in proof
    assert prove("x > 0 | x > 0").proof == "x > 0 is given."
