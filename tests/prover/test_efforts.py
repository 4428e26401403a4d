"""The quick efforts, on the kinds of step that papers have."""

import pytest

import boundkit as bk
from boundkit.kernel.reading.problem import Givens
from boundkit.prover.api import decide
from boundkit.prover.effort import Effort

POSITIVE = "ForAll(q(y) > 0, (y, B))"
RISK = "ForAll(Eq(M(t), Sum(l(x[i], t), (i, 1, n))/n), t)"
# Each is true with {c} = 1 and false with {c} = 2.
STEPS = {
    "definition": (
        "Eq(M(a) - M(b), {c}*Sum(l(x[i], a) - l(x[i], b), (i, 1, n))/n)",
        ["n >= 1", RISK],
        {"functions": "M l", "integers": "n"},
    ),
    "marginal": (
        "Eq(Sum(Sum(P(x, y)*log(q(y)), (y, B)), (x, A)), {c}*Sum(q(y)*log(q(y)), (y, B)))",
        [POSITIVE, "ForAll(Eq(Sum(P(x, y), (x, A)), q(y)), (y, B))"],
        {"functions": "P q", "sets": "A B"},
    ),
    "weights": (
        "Eq(Sum(p(y)*log(3*q(y)), (y, B)), {c}*log(3) + Sum(p(y)*log(q(y)), (y, B)))",
        [POSITIVE, "Eq(Sum(p(y), (y, B)), 1)"],
        {"functions": "p q", "sets": "B"},
    ),
    "tangent inside a sum": (
        "Sum(log(q(y)), (y, B)) <= Sum(q(y) - {c}, (y, B))",
        [POSITIVE],
        {"functions": "q", "sets": "B"},
    ),
    "suprema inside means": (
        "{c}*Expectation(Supremum(f(h, X) + g(h, X), (h, H)))"
        " <= Expectation(Supremum(f(h, X), (h, H))) + Expectation(Supremum(g(h, X), (h, H)))",
        [],
        {"functions": "f g", "sets": "H", "random": "X"},
    ),
    "mean of a sum": (
        "Eq(Expectation(Sum(l(X[i]), (i, 1, n))/n), {c}*r)",
        ["n >= 1", "ForAll(Eq(Expectation(l(X[i])), r), (i, 1, n))"],
        {"functions": "l", "random": "X", "integers": "n"},
    ),
    "means within means": (
        "Eq(Expectation((X/Expectation(X) - 1)**2), {c}*Variance(X)/Expectation(X)**2)",
        ["Expectation(X) > 0"],
        {"random": "X"},
    ),
    "last term": (
        "Sum(exp(a[i]), (i, 1, n - 1)) <= 1 - {c}*exp(a[n])",
        ["n >= 1", "Sum(exp(a[i]), (i, 1, n)) <= 1"],
        {"integers": "n"},
    ),
    "update": (
        "Eq(Norm(v - u)**2, Norm(w - u)**2 - 2*{c}*s*Inner(g, w - u) + s**2*Norm(g)**2)",
        ["Eq(v, w - s*g)"],
        {"vectors": "u v w g"},
    ),
    "sums of vectors": (
        "Eq({c}*Sum(g[i], (i, 1, n)) + Sum(h[i], (i, 1, n)), Sum(h[i] + g[i], (i, 1, n)))",
        [],
        {"vectors": "g h", "integers": "n"},
    ),
    "monotone places": (
        "{c}*log(Sum(exp(a[i]), (i, 1, n))) <= log(Sum(exp(b[i]), (i, 1, n)))",
        ["n >= 1", "ForAll(a[i] <= b[i], (i, 1, n))"],
        {"integers": "n"},
    ),
    "inside an unknown function": (
        "Eq(F(Sum(log(a[i]**2), (i, 1, n))), F(2*{c}*Sum(log(a[i]), (i, 1, n))))",
        ["ForAll(a[i] > 0, (i, 1, n))"],
        {"functions": "F", "integers": "n"},
    ),
}


def ask(effort, claim, assuming=(), **declared):
    return decide(Givens(assuming, **declared).problem(claim), 120, effort=effort)


@pytest.mark.parametrize("name", STEPS)
def test_a_local_step_is_proved_and_its_slip_refuted(name):
    claim, assuming, declared = STEPS[name]
    true, false = claim.format(c=1), claim.format(c=2)
    proved, refuted = (
        ask(Effort.PROOF, true, assuming, **declared),
        ask(Effort.COUNTEREXAMPLE, false, assuming, **declared),
    )
    assert (proved.status, refuted.status) == ("proved", "refuted")
    assert [bk.recheck(v.certificate, 120).status for v in (proved, refuted)] == ["proved", "refuted"]
    assert ask(Effort.PROOF, false, assuming, **declared).status == "unknown"
    assert ask(Effort.COUNTEREXAMPLE, true, assuming, **declared).status == "unknown"


def test_a_tail_bound_is_refuted_at_a_large_rate():
    assuming = ["r > 0", "t > 0", "Distributed(X, Poisson(r))"]
    verdict = ask(
        Effort.COUNTEREXAMPLE, "Probability(X >= r + t) <= exp(-t**2/(r + t))", assuming, random="X"
    )
    assert verdict.status == "refuted"


def test_jensens_inequality_needs_no_model():
    claim = "f(Expectation(X)) <= Expectation(f(X))"
    assert ask(Effort.PROOF, claim, ["Convex(f)"], functions="f", random="X").status == "proved"


def test_a_proof_names_the_assumptions_that_it_needs():
    assuming = ("x > 0", "Eq(y, x + 1)", "Eq(z, f(y))", "z > 3")
    verdict = ask(Effort.PROOF, "y/x > 1", assuming, functions="f")
    assert (verdict.assumptions, verdict.used) == (assuming, assuming[:2])
    assert verdict.certificate["assuming"] == list(verdict.used)


def test_a_guarded_assumption_needs_a_value_only_under_its_guard():
    assuming = ("Implies(x > 0, f(x) > 1/x)", "Implies(y > 0, f(y) > 1/y)", "x > 0")
    assert ask(Effort.PROOF, "f(x) > 0", assuming, functions="f").used == assuming[::2]
    assert ask(Effort.PROOF, "Ne(y, 0)", assuming, functions="f").status == "unknown"
    assert ask(Effort.PROOF, "Ne(y, 0)", ["Implies(1/y > 1, x > 1/y)"]).status == "unknown"


@pytest.mark.parametrize("effort", [Effort.GLANCE, Effort.PROOF])
@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        ("x > 0", ["x > 1", "x < 0"]),
        ("f(x) > 5", ["ForAll(f(t) > 1, t)", "f(x) < 0"]),
        ("Eq(x/x, 1)", []),
    ],
)
def test_nothing_is_proved_from_a_contradiction_or_without_a_value(effort, claim, assuming):
    assert ask(effort, claim, assuming, functions="f").status == "unknown"
