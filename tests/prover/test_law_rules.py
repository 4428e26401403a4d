"""The rules for named laws: what each leaves when it applies, and a refusal for each side condition."""

import re

import pytest

from boundkit.kernel import rules
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_statement
from boundkit.kernel.goals import Goal


def law(name):
    return f"HasLaw(AsFunction(X(w), w), {name})"


def mean(term):
    return f"MeanOf(AsFunction({term}, w))"


def left_by(claim, facts, step):
    """Each subgoal, with the facts that it gains. The facts come with no consequences."""
    goal = Goal.start(as_statement(claim), [], ["n"]).assuming(*map(as_statement, facts))
    known = goal.context.facts
    return [
        " | ".join(part.text for part in (left.claim, *(f for f in left.context.facts if f not in known)))
        for left in rules.apply(goal, step)
    ]


def on_fact(rule, name, *facts, **fields):
    step = {"rule": rule, "fact": law(name), "outcome": "w", "variable": "x"} | fields
    return "c > 0", [law(name), *facts], step


def on_claim(rule, claim, *facts, **fields):
    return claim, facts, {"rule": rule, "outcome": "w", "variable": "k"} | fields


def frozen(name="Uniform(0, 1)", **fields):
    usual = {"second": "y", "other": "Y(w)", "term": "Indicator(x < y)", "value": "h(x)"}
    return on_fact("law_frozen", name, **usual | fields)


UNIT, POISSON = "Uniform(0, 1)", "Poisson(1)"
BOUND = "Integral(1/(1 - 0)*g(x), (x, 0, 1)) > 0"
SERIES = "Sum(exp(-1)*1**x/factorial(x)*g(x), (x, 0, oo)) > 0"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        (("c > 0", [law("Poisson(r)")], {"rule": "law_domain", "fact": law("Poisson(r)")}),
         ["c > 0 | r > 0"]),
        (on_fact("law_mean", "Rademacher()", term="1/x"),
         [f"c > 0 | Eq({mean('1/X(w)')}, (-1)**2/2*(1/(-1)) + 1**2/2*(1/1))"]),
        (on_fact("law_mean", UNIT, term="x"),
         [f"c > 0 | Eq({mean('X(w)')}, Integral(x, (x, 0, 1)))"]),
        (on_fact("law_dominated", UNIT, BOUND, term="f(x)", bound="g(x)"),
         ["Abs(f(x)) <= g(x) | 0 < x | x < 1", f"c > 0 | Eq({mean('f(X(w))')}, {mean('f(X(w))')})"]),
        (on_fact("law_dominated", POISSON, SERIES, term="f(x)", bound="g(x)"),
         ["Abs(f(x)) <= g(x) | 0 <= x", f"c > 0 | Eq({mean('f(X(w))')}, {mean('f(X(w))')})"]),
        (frozen(),
         ["AreIndependent(AsFunction(X(w), w), AsFunction(Y(w), w))",
          f"Eq({mean('Indicator(x < Y(w))')}, h(x)) | 0 < x | x < 1",
          f"c > 0 | Eq({mean('Indicator(X(w) < Y(w))')}, {mean('h(X(w))')})"]),
        (on_claim("law_by_masses", law("Rademacher()")),
         [f"Eq({mean('Indicator(Eq(X(w), k))')}, k**2/2) | -1 <= k | k <= 1"]),
        (on_claim("law_by_transform", law(UNIT), variable="x"),
         [f"Eq({mean('exp(x*X(w))')}, Integral(exp(x*x1), (x1, 0, 1))) | x < 0"]),
    ],
)  # fmt: skip
def test_a_rule_leaves_the_documented_goals(case, expected):
    assert left_by(*case) == expected


@pytest.mark.parametrize(
    ("case", "complaint"),
    [
        (on_fact("law_mean", UNIT, term="x", fact=law("Uniform(0, 2)")), "not a known"),
        (on_fact("law_mean", UNIT, term="1/x"), "a mean needs"),
        (on_fact("law_mean", "Exponential(1)", term="exp(x)"), "a mean needs"),
        (on_fact("law_mean", POISSON, term="(-1)**x*exp(x**2)"), "not shown"),
        (on_fact("law_mean", "Bernoulli(1/2)", term="1/x"), "needs Ne(0, 0)"),
        (on_fact("law_mean", "Binomial(3, 1/2)", term="1/(x - 2)"), "not shown"),
        (on_fact("law_mean", "Bernoulli(1/2)", term="x*Y(w)"), "w is not a new variable"),
        (on_fact("law_mean", "Bernoulli(1/2)", term="x", outcome="x"), "x is not a new variable"),
        (on_fact("law_mean", "Bernoulli(w)", term="x"), "w is not a new variable"),
        (on_fact("law_mean", "Binomial(n, x)", term="x"), "x is not a new variable"),
        (on_fact("law_mean", "Bernoulli(1/2)", term="x[1]"), "x is used both"),
        (on_fact("law_dominated", UNIT, term="1/x", bound="1/x"), "not shown to exist"),
        (on_fact("law_dominated", POISSON, term="x", bound="factorial(x)"), "not shown to converge"),
        (on_fact("law_dominated", UNIT, BOUND, term="x", bound="Y(w)"), "w is not a new variable"),
        (frozen(term="x/y"), "not shown"),
        (frozen(term="Indicator(x < Z(w))"), "w is not a new variable"),
        (frozen(value="Y(w)"), "w is not a new variable"),
        (frozen(second="c"), "c is not a new variable"),
        (frozen(second="x"), "may stand only"),
        (frozen(other="x*Y(w)"), "may stand only"),
        (on_claim("law_by_masses", "c > 0"), "not about a law"),
        (on_claim("law_by_masses", law(UNIT)), "has no masses"),
        (on_claim("law_by_masses", law("Bernoulli(p)")), "needs p >= 0"),
        (on_claim("law_by_masses", law("Poisson(k)"), "k > 0"), "k is not a new variable"),
        (on_claim("law_by_transform", law("Normal(0, s)")), "needs s > 0"),
    ],
)
def test_a_rule_refuses_without_a_side_condition(case, complaint):
    with pytest.raises(Rejected, match=re.escape(complaint)):
        left_by(*case)
