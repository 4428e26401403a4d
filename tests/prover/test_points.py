"""Counterexamples and examples for claims about vectors, sets and functions."""

import json
import math

import pytest
from flint import fmpq

from boundkit.kernel import certificate, examples
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_expression, as_statement
from boundkit.kernel.finite_laws import NO_LAW, Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.reading.problem import Givens
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.points import scans, undefined
from boundkit.prover.tactics.points.finder import PointSearch, Reach
from boundkit.prover.tactics.probability.examples import probes
from boundkit.prover.tactics.strategy import Search

BY_ARITHMETIC = [{"rule": "defined"}, {"rule": "arithmetic"}]
UNITS = ["Eq(Norm(u), 1)", "Eq(Norm(v), 1)"]
WEIGHTS = ["ForAll(p(h) >= 0, (h, S))", "Eq(Sum(p(h), (h, S)), 1)"]
STRONG = "ForAll(ForAll(f(v) >= f(u) + Inner(Gradient(f, u), v - u) + mu*Norm(v - u)**2/2, v), u)"
ONLINE = [
    "T >= 1",
    "eta > 0",
    "ForAll(And(Convex(f[t]), Lipschitz(f[t], G)), (t, 1, T))",
    "ForAll(Eq(x[t + 1], x[t] - eta*Gradient(f[t], x[t])), (t, 1, T))",
]
REGRET = "Sum(f[t](x[t]) - f[t](u), (t, 1, T)) <= Norm(x[1] - u)**2/(2*eta) + eta*G**2*T/{}"

# Each has a claim, its assumptions, and the least dimension of a counterexample.
MISTAKES = {
    "parallel vectors": ("Eq(Inner(u, v)**2, Norm(u)**2*Norm(v)**2)", [], 2),
    "two vectors span": (
        "Eq(Inner(x, u)**2 + Inner(x, v)**2, Norm(x)**2)",
        [*UNITS, "Eq(Inner(u, v), 0)"],
        3,
    ),
    "a rhombus": ("Norm(u + v) <= Norm(u - v)", ["Eq(Norm(u), Norm(v))", "Norm(u - v) > 0"], 2),
    "irrational steps": (
        "Norm(x[T + 1] - x[1]) <= sqrt(T)",
        ["T >= 1", "ForAll(And(Norm(u[t]) <= 1, Eq(x[t + 1], x[t] - u[t]/sqrt(t))), (t, 1, T))"],
        1,
    ),
    "a recurrence without end": (
        "Norm(x[T]) <= q**(2*T)*Norm(x[0])",
        ["T >= 0", "0 < q < 1", "ForAll(Eq(x[k + 1], q*x[k]), (k, 0, oo))"],
        1,
    ),
    "half the regret": (REGRET.format(4), ONLINE, 1),
    "a gap too small": ("f(x) - f(y) <= Norm(Gradient(f, x))**2/(4*mu)", ["mu > 0", STRONG], 1),
    "a minimum is a zero": ("f(x) <= 0", ["Convex(f)", "ForAll(f(x) <= f(y), y)"], 1),
    "the least of two convex functions": (
        "Convex(p)",
        ["Convex(f)", "Convex(g)", "ForAll(Eq(p(t), Min(f(t), g(t))), t)"],
        1,
    ),
    "a sum as smooth as its terms": (
        "Smooth(g, L)",
        ["Smooth(f, L)", "ForAll(Eq(g(x), 2*f(x)), x)"],
        1,
    ),
    "one best element for all rounds": (
        "Infimum(Sum(f(t, h), (t, 1, T)), (h, S)) <= Sum(Infimum(f(t, h), (h, S)), (t, 1, T))",
        ["T >= 1"],
        1,
    ),
    "weights are equal": ("Sum(p(h)**2, (h, S)) <= 1/Size(S)", WEIGHTS, 1),
    "a constant for log |S|": ("log(Sum(exp(f(h)), (h, S))) <= Supremum(f(h), (h, S)) + 6", [], 1),
    "a tuned rate": ("Infimum(a/t + b*t, (t, t > 0)) <= sqrt(2*a*b)", ["a > 0", "b > 0"], 1),
    "a supremum at each outcome": (
        "Expectation(Supremum(t*X, (t, Abs(t) <= 1))) <= Abs(Expectation(X))",
        [],
        1,
    ),
    "Huber's function": (
        "Eq(Gradient(f, x), Gradient(f, y))",
        ["Convex(f)", "Smooth(f, 1)", "Lipschitz(f, 1)"],
        1,
    ),
    "Jensen backwards": ("Expectation(f(X)) <= f(Expectation(X))", ["Convex(f)"], 1),
}
# Assumptions, and the least dimension in which they can hold.
ASSUMPTIONS = {
    "online gradient descent": ([*ONLINE, "T >= 3"], 1),
    "a condition number": (["Eq(mu, 5)", STRONG, "Smooth(f, 6)", "f(x) > f(y) + 7"], 1),
    "three orthonormal vectors": (
        [
            "ForAll(Eq(Norm(x[i]), 1), (i, 1, 3))",
            "ForAll(ForAll(Eq(Inner(x[i], x[j]), 0), (j, 1, i - 1)), (i, 1, 3))",
        ],
        3,
    ),
    "steps without end": (["Norm(v) > 0", "ForAll(Eq(x[k + 1], x[k] + v), (k, 0, oo))"], 1),
    "many weights": ([*WEIGHTS, "Size(S) >= 10"], 1),
    "a bounded increase": (["Increasing(f)", "ForAll(Abs(f(t)) <= 1, t)", "f(0) < f(1)"], 1),
    "a noisy gradient": (["Smooth(f, 1)", "Eq(Expectation(X), Gradient(f, x))", "Norm(X) >= 1"], 1),
}


@pytest.fixture(autouse=True)
def no_deadline(monkeypatch):
    monkeypatch.setattr(Clock, "deadline", math.inf)


def search_for(claim, assuming, is_example=False):
    text = " ".join([claim, *assuming])
    vectors = [*"uvxyX"] if any(word in text for word in ("Norm", "Gradient", "Smooth")) else []
    givens = Givens(assuming, ["T"], [*"fgp"], ["X"] * ("X" in text), [], vectors, ["S"] * ("S)" in text))
    return PointSearch(json.loads(json.dumps(givens.problem(claim).stated)), Search, is_example)


def check(search, found, verdict):
    head = {"format": certificate.FORMAT, "version": 2, "verdict": verdict}
    return certificate.check(json.loads(json.dumps(head | search.problem | found)))


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_gets_a_counterexample_that_the_kernel_accepts(name):
    claim, assuming, dimension = MISTAKES[name]
    found = (search := search_for(claim, assuming)).find(Reach.THOROUGH)
    assert check(search, found | {"steps": []}, "refuted").verdict == "refuted"
    assert found.get("dimension", 1) == dimension


@pytest.mark.parametrize("name", ASSUMPTIONS)
def test_assumptions_get_an_example_that_the_kernel_accepts(name):
    assuming, dimension = ASSUMPTIONS[name]
    found = (search := search_for("0 < 1", assuming, is_example=True)).find(Reach.QUICK)
    assert check(search, found | {"steps": BY_ARITHMETIC}, "proved").has_example
    assert found.get("dimension", 1) == dimension


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        (REGRET.format(2), ONLINE),
        ("Norm(Gradient(f, x))**2 <= 2*L*f(x)", ["L > 0", "Smooth(f, L)", "ForAll(f(y) >= 0, y)"]),
        ("Eq(Infimum(a/t + b*t, (t, t > 0)), 2*sqrt(a*b))", ["a > 0", "b > 0"]),
    ],
)
def test_a_true_claim_has_no_candidate_to_waste_a_proof_on(claim, assuming):
    search = search_for(claim, assuming)
    with pytest.raises(Rejected):
        search.find(Reach.QUICK)
    assert not search.hunt(1).seen


def test_z3_knows_of_vectors_that_are_not_rational():
    search = search_for("0 < 1", [*UNITS, "Eq(Inner(u, v), 1/2)"], is_example=True)
    found = search.by_z3()
    assert found["dimension"] == 2
    assert check(search, found | {"steps": BY_ARITHMETIC}, "proved").has_example


@pytest.mark.parametrize(
    ("assumption", "is_possible"),
    [
        ("Eq(sqrt(x**2 + 1), Abs(x) + 1/2)", True),
        ("Abs(x) < x", False),
        ("sqrt(x) < 0", False),
        ("And(x < 0, sqrt(x) >= 0)", False),
        ("And(Eq(Abs(x), 1), Eq(r0_, 2))", True),
        ("ForAll(Abs(x) > 1, x)", False),
    ],
)
def test_lengths_are_exact_for_z3(assumption, is_possible):
    assert examples.is_satisfiable(Goal.start(terms.FALSE, [as_statement(assumption)], [])) is is_possible


def test_what_is_left_to_prove_at_a_point():
    def left(text):
        return NO_LAW.goal(as_statement(text), {}).claim

    slope = "ForAll(DerivativeAt(AsFunction({}, t), x) <= x**2 + 1, x)"
    assert "DerivativeAt" not in left(slope.format("t**2")).ops
    assert "DerivativeAt" in left(slope.format("Abs(t)")).ops
    assert left("And(1 < 2, 2 < 1, ForAll(x <= x, x))") is as_statement("And(2 < 1, ForAll(x <= x, x))")


def left_of(claim, tables):
    problem = Givens([], [], [], ["X"]).problem(claim).stated
    statement = certificate.first_goal(json.loads(json.dumps(problem)), dimension=1).claim
    return Law.read(tables, set(), set()).goal(statement, {}).claim


def test_means_round_a_supremum_are_written_out():
    coin = {"chances": ["1/3", "2/3"], "values": {"X[...]": ["-1", "2"]}}
    left = left_of("Expectation(Supremum(t*Sum(X[i], (i, 1, 2)), (t, Abs(t) <= 1))) > 0", [coin])
    assert "MeanOf" not in left.ops
    assert scans.scanned(left.args[0], {})[0].contains(fmpq(2 + 4 * 1 + 4 * 4, 9))
    surely = left_of("Supremum(t*X[1], (t, And(0 <= t, t <= 1))) > 1", [coin])
    assert "AlmostAll" not in surely.ops and scans.scanned(surely, {})[0] is False


@pytest.mark.parametrize(
    ("body", "table"),
    [
        ("X", {"of": "X", "law": "Normal(0, 1)"}),
        ("Sum(X, (i, 1, 1000))", {"chances": ["1"], "values": {"X": ["1"]}}),
        ("Expectation(X, X)", {"chances": ["1"], "values": {"X": ["1"]}}),
    ],
)
def test_a_mean_that_no_few_rows_give_stays(body, table):
    assert "MeanOf" in left_of(f"Expectation(Supremum(t*{body}, (t, Abs(t) <= 1))) > 0", [table]).ops


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Supremum(3*x - x**2, x)", 9 / 4),
        ("Infimum(1/x + x/4000000, (x, x > 0))", 1 / 1000),
        ("Supremum(x, (x, And(0 < x, x < 3/7)))", 3 / 7),
        ("Supremum(n/(n + 1), (n, 1, oo))", 1),
        ("Supremum(x, x)", None),
        ("Supremum(x, (x, x**2 < 0))", None),
    ],
)
def test_a_scan_comes_near_a_supremum(text, value):
    found, _ = scans.scanned(as_expression(text), {})
    assert found is None if value is None else found.contains(value)


def test_a_scan_finds_where_a_fact_fails():
    fact = as_statement("ForAll(ForAll(Abs(s**2 - t**2) <= L*Abs(s - t), s), t)")
    t, s = scans.violation(fact, {"L": fmpq(100)})
    assert abs(s + t) > 100
    assert scans.violation(as_statement("ForAll(2*t <= t**2 + a, t)"), {"a": fmpq(1)}) is None


def test_far_and_near_places_give_equations():
    def equations(text):
        return [fact.free for fact in probes.conditions(as_statement(text)) if fact.op == "Eq"]

    assert equations("ForAll(Abs(a*t**2 + b*t) <= L*Abs(t), t)") == [{"a"}]
    assert equations("ForAll(t**2 + b*t >= 0, t)") == [{"b"}]


@pytest.mark.parametrize(
    ("claim", "assuming", "words"),
    [
        ("Norm(x/Norm(x)) <= 1", [], "in one dimension at x = 0"),
        ("Sum(p(h)*log(p(h)), (h, S)) <= 0", WEIGHTS, "Size(S) = 2"),
    ],
)
def test_an_undefined_point_is_told_in_the_claims_own_names(claim, assuming, words):
    goal, search = search_for(claim, assuming).goal(1), search_for(claim, assuming, is_example=True)
    assert words in undefined.described(goal, search, Rejected())
