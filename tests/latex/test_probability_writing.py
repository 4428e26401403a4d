"""Claims, verdicts and derivations about random variables, as LaTeX."""

import pytest
import sympy
from sympy import stats

import boundkit as bk
from tests.latex.test_latex_writing import compile_latex, in_plain_article  # noqa: F401

FORMULAS = {
    "Expectation(X, Y)**2": r"\mathbb{E}[X \mid Y]^{2}",
    "Probability(And(A, B), Not(C))": r"\Pr(A \wedge B \mid \neg C)",
    "Probability(Exists(A[i], (i, 1, n)))": r"\Pr(A_{i} \text{ for some } 1 \le i \le n)",
    "Variance(X) + Covariance(X, Y, Z)": r"\operatorname{Var}(X) + \operatorname{Cov}(X, Y \mid Z)",
    "Expectation(X/2)": r"\mathbb{E}\left[ \frac{X}{2} \right]",
    "Sum(Expectation(Indicator(X[i] > 0)), (i, 1, n))": r"\sum_{i=1}^{n} \mathbb{E}[\mathbf{1}[X_{i} > 0]]",
    "Distributed(X, Normal(mu, sigma))": r"X \sim \mathcal{N}(\mu, \sigma^{2})",
    "Distributed(X, Normal(0, 2))": r"X \sim \mathcal{N}(0, 4)",
    "Distributed(X, Binomial(n, p))": r"X \sim \operatorname{Binomial}(n, p)",
    "Distributed(X, Rademacher())": r"X \sim \operatorname{Rademacher}",
    "Independent(X, Y)": r"X, Y \text{ independent}",
    "Independent(X)": r"X \text{ has independent entries}",
    "Independent(X[i], (i, 1, n))": r"(X_{i})_{i=1}^{n} \text{ independent}",
    "kl(p, KlInverse(p, c))": r"\operatorname{kl}(p \,\|\, \operatorname{KlInverse}(p, c))",
    "BinomialLimit(k, m, delta)": r"\operatorname{BinomialLimit}(k, m, \delta)",
    "erf(x)**2": r"(\operatorname{erf}(x))^{2}",
    "Integral(x + 1, (x, 0, oo))": r"\int\limits_{0}^{\infty} \left(x + 1\right)\, dx",
}
NAMES = {"random": "X Y", "events": "A", "timeout": 120}


@pytest.mark.parametrize(("text", "written"), FORMULAS.items())
def test_an_operator_is_written_as_papers_write_it(text, written):
    assert bk.latex(text) == written


def test_sympys_own_objects_are_written_alike():
    x, y = stats.Normal("X", 0, 1), stats.Poisson("Y", 1)
    given = sympy.Le(stats.Expectation(x**2, y), stats.Probability(x > 0))
    assert bk.latex(given) == r"\mathbb{E}[X^{2} \mid Y] \le \Pr(X > 0)"


@pytest.fixture(scope="module")
def things():
    wide = {f"X[{k}]": [str(row * k) for row in range(70)] for k in range(1, 21)}
    table = bk.prove("Expectation(X[1]) <= 1", **NAMES).certificate | {
        "law": [{"chances": ["1/70"] * 70, "values": wide}],
        "random": ["X"],
        "events": [],
    }
    return {
        "proof": bk.prove("Probability(And(A, X >= t)) <= Expectation(X)/t", ["X >= 0", "t > 0"], **NAMES),
        "tower": bk.prove("Variance(Expectation(X, Y)) <= Variance(X)", **NAMES),
        "event": bk.prove("Expectation(X*Indicator(A)) <= Expectation(X) + c", **NAMES),
        "named": bk.prove("Eq(Expectation(X), r)", "Distributed(X, Exponential(r))", **NAMES),
        "family": bk.prove("Variance(Sum(X[i], (i, 1, n))) <= 1", "Independent(X)", "n", **NAMES),
        "large": bk.recheck(table),
        "chain": bk.Derivation("Probability(And(A, X > 0))", "A", **NAMES)
        .le("Probability(A)")
        .le("Variance(X)"),
    }


def test_a_counterexample_shows_its_law(things):
    assert r"\begin{array}" in bk.latex(things["event"])
    assert r"\text{false}" in things["event"]._repr_latex_()
    assert r"X \sim \operatorname{Exponential}(" in bk.latex(things["named"])


def test_a_proof_is_mathematics_with_its_caveats(things):
    written = bk.latex(things["proof"])
    assert "taken to exist" in written
    assert r"\mathbb{E}[X]" in written
    assert "Expectation(" not in written


def test_it_all_compiles(things, compile_latex):  # noqa: F811
    compile_latex(in_plain_article(bk.latex([*FORMULAS, *things.values()])))


def test_what_a_notebook_shows_compiles(things, compile_latex):  # noqa: F811
    shown = [thing._repr_latex_() for name, thing in things.items() if name != "large"]
    compile_latex(in_plain_article("\n\n".join(rf"\resizebox{{5cm}}{{!}}{{{math}}}" for math in shown)))
