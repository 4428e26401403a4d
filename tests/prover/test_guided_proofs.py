"""`steps` and `lemmas` of `bk.prove`."""

import pytest
import sympy

import boundkit as bk
from boundkit.prover import catalogue

HOEFFDING = catalogue.stored("hoeffding-lemma")


def prove(*arguments, **hints):
    return bk.prove(*arguments, timeout=120, **hints)


def assert_proved(verdict, using=None):
    assert verdict.status == "proved", verdict.reason
    assert bk.recheck(verdict.certificate).status == "proved"
    if using:
        assert any(
            step["rule"] == "lemma" and using in step["claim"] for step in verdict.certificate["steps"]
        )


def test_steps_give_one_certificate_of_the_claim_alone():
    verdict = prove("exp(2*y) >= 2*y", steps=["exp(2*y) >= 1 + 2*y", sympy.Symbol("y") ** 2 >= 0])
    assert_proved(verdict)
    assert (verdict.certificate["version"], verdict.certificate["assuming"]) == (1, [])
    assert {"rule": "have", "fact": "exp(2*y) >= 1 + 2*y"} in verdict.certificate["steps"]


def test_a_failed_step_is_named():
    verdict = prove("x**2 >= -1", steps=["x**2 >= 0", "x**2 >= x"])
    assert verdict.status == "unknown"
    assert verdict.reason.startswith("step 2, x**2 >= x, was not proved")


def test_steps_do_not_hide_a_counterexample():
    assert prove("x**2 >= x", steps=["x**2 >= 0"]).status == "refuted"


def test_the_means_of_a_step_are_not_assumed_to_exist():
    verdict = bk.prove("Probability(X > 0) <= 1", random="X", steps=["Expectation(X**2) >= 0"], timeout=10)
    assert verdict.status == "unknown"
    assert verdict.reason.startswith("step 1")


def test_cases_and_values_for_a_known_forall():
    steps = [("Implies(a > 0, b >= 2*a)", {"t": "2*a"}), ("Implies(a <= 0, b >= -2*a)", {"t": "-2*a"})]
    verdict = prove("b >= 2*Abs(a)", ["ForAll(t <= b, (t, t**2 <= 4*a**2))"], steps=steps)
    assert_proved(verdict)


def test_steps_within_an_induction():
    step = "Eq(Sum(k, (k, 1, n)), Sum(k, (k, 1, n - 1)) + n)"
    verdict = prove("Sum(k, (k, 1, n)) <= n**2", ["n >= 0"], "n", induction="n", steps=[step])
    assert_proved(verdict)
    assert verdict.certificate["steps"][0]["rule"] == "induction"


def test_a_lemma_with_formulas_for_its_random_variable():
    each = "ForAll(Expectation(exp(2*(X[j]**2 - Expectation(X[j]**2)))) <= exp(1/2), (j, 1, n))"
    values = {"X": "X[j]**2", "a": 0, "b": 1, "s": 2}
    verdict = prove(each, ["ForAll(0 <= X[j] <= 1, (j, 1, n))"], "n", random="X", lemmas=(HOEFFDING, values))
    assert_proved(verdict, using="(b - a)**2/8")


def test_a_lemma_about_events():
    union = prove("Probability(Or(A, B)) <= Probability(A) + Probability(B)", events="A B")
    claim = "Probability(Or(X > 1, Y > 2)) <= Probability(X > 1) + Probability(Y > 2)"
    assert_proved(prove(claim, random="X Y", steps=[(union, {"A": "X > 1", "B": "Y > 2"})]), using="A(ω)")


def test_a_lemma_about_numbers_holds_at_each_outcome():
    scalar = prove("1 - p + p*exp(s) <= exp(p*s + s**2/8)", ["0 <= p <= 1"])
    claim = "Expectation(1 - X + X*exp(s)) <= Expectation(exp(X*s + s**2/8))"
    assert_proved(prove(claim, ["0 <= X <= 1"], random="X", steps=[(scalar, {"p": "X"})]), using="s**2/8")


def test_a_plain_lemma_is_matched():
    claim = "Expectation(exp(u*(Y*Z - Expectation(Y*Z)))) <= exp(u**2/2)"
    assert_proved(prove(claim, ["-1 <= Y*Z <= 1"], random="Y Z", lemmas=[HOEFFDING]), using="(b - a)**2/8")


def test_a_lemmas_assumptions_must_hold():
    claim = "Expectation(exp(X - Expectation(X))) <= exp(1/8)"
    lemma = (HOEFFDING, {"a": 0, "b": 1, "s": 1})
    assert bk.prove(claim, ["0 <= X <= 3"], random="X", lemmas=lemma, timeout=10).status != "proved"


def test_a_forged_lemma_is_refused():
    forged = HOEFFDING | {"claim": HOEFFDING["claim"].replace("/8", "/9")}
    verdict = prove("Expectation(X) <= 1", ["X <= 1"], random="X", steps=[(forged, {"a": 0, "b": 1, "s": 1})])
    assert (verdict.status, verdict.cause) == ("unknown", "rejected")


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        (["x +"], "cannot read"),
        (["x + 1"], "should be a statement"),
        (["y >= 0"], "y, which is in neither"),
        (["x[1] >= 0"], "rename one of them"),
        ([("x >= 0", "a lemma")], "must be a proved verdict"),
        ([("x >= 0", {"t": 1})], "follows no lemma"),
        ([("x >= 0", HOEFFDING, {"Z": "x"})], "letters, which are X, a, b, s"),
        ([("x >= 0", HOEFFDING, {"X[i]": "x"})], "not one of the lemma's letters"),
        ([("x >= 0", HOEFFDING, {"a": "z"})], "z, which is in neither"),
        ([("x >= 0", HOEFFDING, {"a": None})], "expected text"),
        ([()], "a step is empty"),
    ],
)
def test_bad_steps(steps, message):
    with pytest.raises(bk.InputError, match=message):
        prove("x**2 >= 0", steps=steps)
