"""Each way to write a claim about random variables gets its meant reading, or no verdict."""

import pytest

import boundkit as bk
from boundkit.errors import InputError
from boundkit.kernel.reading.problem import Givens

NAMES = {"random": "X Y", "events": "A B"}
TOTAL = "Sum(X[i], (i, 1, n))"


def prove(claim, *assuming, **names):
    return bk.prove(claim, assuming, timeout=120, **(NAMES | names))


def read(claim, *assuming):
    return Givens(assuming, "n", **NAMES).problem(claim).assuming


@pytest.mark.parametrize(
    ("claim", "cause"),
    [
        ("E[X] <= 1", r"write Expectation\("),
        ("E(X) <= 1", r"write Expectation\("),
        ("𝔼[X] <= 1", r"write Expectation\("),
        ("Expectation[X] <= 1", r"write Expectation\("),
        ("P(A) <= 1", r"mean Probability\("),
        ("P[A] <= 1", r"write Probability\("),
        ("Pr[X > 0] <= 1", r"write Probability\("),
        ("Var(X) >= 0", r"mean Variance\("),
        ("Var[X] >= 0", r"write Variance\("),
        ("Cov[X, Y] <= 1", r"write Covariance\("),
        ("Probability(A | B) >= Probability(A)", r"\| is ambiguous"),
        ("Probability((X > 0) | (Y > 0)) <= 1", r"\| is ambiguous"),
        ("Probability(|X| > 1) <= 1", r"Abs\(X\)"),
        ("Expectation(X | Y) <= 1", r"Expectation\(\.\.\., Y\) for given Y"),
        ("Expectation(X, A | B) <= 1", r"\| is ambiguous"),
        ("Independent(A, B | A)", r"\| is ambiguous"),
        ("X ~ Normal(0, 1)", "Distributed"),
        ("Probability(C) <= 1", "if C is an event, declare it"),
        ("Probability(And(A, C[1])) <= 1", "if C is an event, declare it"),
        ("Expectation(A) <= 1", r"Indicator\(A\)"),
        ("Eq(Variance(W), 0)", "nothing in W is declared random"),
        ("Eq(Variance(X + Z), Variance(X))", "Z stands in Variance.* not declared random"),
        ("Eq(Covariance(X, W), 0)", "W stands in Covariance.* not declared random"),
        ("Independent(X) and X > 0", "names one variable"),
    ],
)
def test_a_slip_is_refused_with_its_cause(claim, cause):
    with pytest.raises(InputError, match=cause):
        prove(claim)


@pytest.mark.parametrize(
    ("claim", "names"), [("Expectation(E) > 0", {"random": "E"}), ("Probability(E) > 0", {"events": "E"})]
)
def test_a_declared_name_is_never_taken_for_the_constant(claim, names):
    with pytest.raises(InputError, match="E is a constant; write `E`"):
        prove(claim, **names)
    assert prove(claim.replace("(E)", "(`E`)"), **names).status == "refuted"


@pytest.mark.parametrize(
    "claim",
    [
        "Probability((A | B)) >= Probability(A)",
        "Probability(A & (A | B)) >= Probability(A)",
        "Probability(A) <= 1 | Probability(B) <= 1",
        "Eq(Covariance(X, c), 0)",
    ],
)
def test_what_has_one_reading_is_read(claim):
    assert prove(claim).status == "proved"


def test_p_and_n_may_be_random():
    assert prove("Expectation(P*N) >= 0", "P >= 0", "N >= 0", random="P N").status == "proved"


@pytest.mark.parametrize(
    ("assuming", "meant"),
    [
        (["Distributed(X[i], Bernoulli(p))"], "ForAll(Distributed(X[i], Bernoulli(p)), (i, -oo, oo))"),
        (["1 <= i <= n", "Eq(Expectation(X[i]), 0)"], "ForAll(Eq(Expectation(X[i]), 0), (i, 1, n))"),
        (["i >= 1", "Probability(A[i]) <= p"], "ForAll(Probability(A[i]) <= p, (i, 1, oo))"),
        (["i >= 1", "Probability(Y > i) <= 1/i"], "ForAll(Probability(Y > i) <= 1/i, (i, 1, oo))"),
        (["Independent(X[i], (i, 1, n))"], "Independent(X[i], (i, 1, n))"),
    ],
)
def test_an_index_of_the_claim_stands_for_all_that_its_guards_allow(assuming, meant):
    [found] = read(f"Expectation({TOTAL}) <= 1", *assuming)
    assert found == meant


PAIRS = "Eq(Sum(Sum(Variance(X[i]*X[j]), (j, 1, 2)), (i, 1, 2)), 0)"


@pytest.mark.parametrize(
    ("claim", "assuming", "cause"),
    [
        (PAIRS, ["Independent(X[i], X[j])"], "an entry and itself"),
        (PAIRS, ["ForAll(Independent(X[i], X[j]), (i, 1, 2), (j, 1, 2))"], "an entry and itself"),
        (f"Eq(Variance({TOTAL}), 0)", ["Eq(Covariance(X[i], X[j]), 0)"], "an entry and itself"),
        (f"Eq(Variance({TOTAL}), 0)", ["Eq(Expectation(X[i]*X[j]), 0)"], "an entry and itself"),
        ("Expectation(X[1]) <= 1", ["Distributed(X[i], Bernoulli(1/2))"], "one index or all"),
        ("Expectation(X) <= 1", ["t >= 0", "Probability(X > t) <= exp(-t)"], "one number or all"),
        ("Eq(Variance(X), s**2)", ["Distributed(X, Normal(0, s**2))"], "meant as the variance"),
        ("Implies(X >= 0, Expectation(X) >= 0)", [], "one outcome, or for all"),
        ("Equivalent(Eq(X, 0), Eq(Expectation(X**2), 0))", [], "one outcome, or for all"),
        ("X < 0", ["Implies(X >= 0, Expectation(X) > 1)", "Expectation(X) <= 1"], "one outcome, or for all"),
        ("Eq(Covariance(X[1], X[2]), 0)", ["Independent(X, Y)"], "entries of X too"),
    ],
)
def test_a_second_reading_raises_a_doubt(claim, assuming, cause):
    problem = Givens(assuming, **NAMES).problem(claim)
    assert any(cause in doubt.why for doubt in (*problem.conventions, *problem.unsaid))


@pytest.mark.parametrize(
    ("claim", "assumption", "condition"),
    [
        ("Expectation(X[1]) <= 1", "Distributed(X[i], Bernoulli(1/2))", "ForAll(Distributed("),
        ("Eq(Variance(X), s**2)", "Distributed(X, Normal(0, s**2))", "Eq(s**2, 1)"),
    ],
)
def test_a_doubt_makes_the_verdict_ambiguous(claim, assumption, condition):
    verdict = prove(claim, assumption)
    assert verdict.cause == "ambiguous"
    assert condition in verdict.reason


def test_the_index_of_a_union_stands_for_all():
    [found] = read("Probability(Exists(A[t], (t, 1, n))) <= n*d", "Probability(A[t]) <= d")
    assert found == "ForAll(Probability(A[t]) <= d, (t, -oo, oo))"


@pytest.mark.parametrize("guard", ["i != j", "i < j"])
def test_a_guard_settles_pairwise_independence(guard):
    assert prove(PAIRS, "Independent(X[i], X[j])", guard, "1 <= i <= 2", "1 <= j <= 2").status == "refuted"


@pytest.mark.parametrize(
    "inner",
    [
        "Independent(X[i], X[i + 1])",
        "ForAll(Independent(X[i], X[j]), (j, i + 1, n))",
        "ForAll(Independent(A[i], A[j]), (j, 1, i - 1))",
        "ForAll(Implies(j != i, Independent(X[i], X[j])), (j, 1, n))",
    ],
)
def test_plainly_distinct_entries_raise_no_doubt(inner):
    assert not Givens(f"ForAll({inner}, (i, 1, n))", "n", **NAMES).problem(PAIRS).conventions


@pytest.mark.parametrize(
    ("fact", "guarded"),
    [
        ("Independent(X[i], X[j])", "Implies(Ne(i, j), {})"),
        ("Eq(Covariance(X[i], X[j]), 0)", "ITE(Ne(i, j), {}, 0 <= 0)"),
    ],
)
def test_the_second_index_of_a_pair_stands_for_all_too(fact, guarded):
    [found] = read(f"Variance({TOTAL}) <= 1", fact, "i != j")
    assert found == f"ForAll(ForAll({guarded.format(fact)}, (i, -oo, oo)), (j, -oo, oo))"


def test_a_random_subscript_is_no_loose_index():
    assert not Givens(["X[N] >= 0"], random="X N").problem("X[1] >= 0").unsaid
