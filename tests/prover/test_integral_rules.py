"""The rules for integrals: what they leave, what they refuse, and their values against quadrature."""

import itertools
import random
import re
from contextlib import suppress

import mpmath
import pytest
import sympy

from boundkit.kernel import rules
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected
from boundkit.kernel.fields import as_expression, as_statement
from boundkit.kernel.goals import Goal
from boundkit.kernel.limits import limit
from tests.prover import reference

WHOLE = "Integral(f(t), (t, 0, 2))"
HALVES = "Integral(f(t), (t, 0, 1)) + Integral(f(t), (t, 1, 2))"


def start(facts):
    return Goal.start(
        as_statement("y > 0"), [as_statement(fact) for fact in facts.split(" | ") if fact], ["n"]
    )


def left_by(facts, step):
    """Each subgoal, with the facts that it gains."""
    known = (goal := start(facts)).context.facts
    return [
        " | ".join(part.text for part in (left.claim, *(f for f in left.context.facts if f not in known)))
        for left in rules.apply(goal, step)
    ]


def by_primitive(integrand, ends, primitive, variable="x"):
    term = f"Integral({integrand}, (t, {ends}))"
    return {"rule": "antiderivative", "term": term, "variable": variable, "primitive": primitive}


def cut(at, term=WHOLE):
    return {"rule": "cut_integral", "term": term, "at": at}


def compared(compare, parts, term="Integral(g(t), (t, 0, 2))"):
    return {"rule": "pointwise", "term": term, "variable": "x", "compare": compare, "parts": parts}


@pytest.mark.parametrize(
    ("facts", "step", "expected"),
    [
        ("a <= b", by_primitive("exp(t)", "a, b", "exp(x)"),
         ["Eq(exp(x), exp(x)) | a < x | x < b", "y > 0 | Eq(Integral(exp(t), (t, a, b)), exp(b) - exp(a))"]),
        ("", by_primitive("exp(t)", "-oo, b", "exp(x)"),
         ["Eq(exp(x), exp(x)) | x < b", "y > 0 | Eq(Integral(exp(t), (t, -oo, b)), exp(b))"]),
        (f"{WHOLE} > 0", cut("1"), [f"y > 0 | Eq({WHOLE}, {HALVES})"]),
        (f"{HALVES} > 0", cut("1"), [f"y > 0 | Eq({WHOLE}, {HALVES})"]),
        (f"{WHOLE} > 0", compared("Eq", [["c", "f(x)"]]),
         ["Eq(g(x), c*f(x)) | 0 < x | x < 2",
          "y > 0 | Eq(Integral(g(t), (t, 0, 2)), c*Integral(f(x), (x, 0, 2)))"]),
        (f"{WHOLE} > 0", compared(">=", [], WHOLE), ["f(x) >= 0 | 0 < x | x < 2", f"y > 0 | {WHOLE} >= 0"]),
    ],
)  # fmt: skip
def test_a_rule_leaves_the_documented_goals(facts, step, expected):
    assert left_by(facts, step) == expected
    assert not any(side.defined for side in rules.apply(start(facts), step)[:-1])


@pytest.mark.parametrize(
    ("facts", "step", "complaint"),
    [
        ("", by_primitive("1/t", "0, 1", "log(x)"), "no finite limit"),
        ("", by_primitive("1/t", "1, oo", "log(x)"), "no finite limit"),
        ("", by_primitive("t", "-oo, oo", "x**2/2"), "no finite limit"),
        ("", by_primitive("1/t**2", "-1, 1", "-1/x"), "needs Ne(x, 0)"),
        ("", by_primitive("exp(a*t)", "0, oo", "exp(a*x)/a"), "needs Ne(a, 0)"),
        ("a != 0", by_primitive("exp(a*t)", "0, oo", "exp(a*x)/a"), "no expansion"),
        ("", by_primitive("0", "0, 3", "floor(x)"), "no derivative"),
        ("", by_primitive("0", "-1, 1", "Indicator(x > 0)"), "no derivative"),
        ("", by_primitive("0", "0, 1", "0**x"), "log(0) needs"),
        ("", by_primitive("1", "a, b", "x"), "needs a <= b"),
        ("", by_primitive("1", "0, 1/a", "x"), "needs Ne(a, 0)"),
        ("a >= 0", by_primitive("0", "0, a", "x/x"), "needs 0 < a"),
        ("x > 0", by_primitive("1", "0, 1", "x"), "not a new variable"),
        ("", by_primitive("x", "0, 1", "x**2/2"), "not a new variable"),
        ("", by_primitive("1", "0, 1", "x[1]"), "x is used both"),
        ("", cut("1", "Sum(k, (k, 0, 2))"), "is not an integral"),
        ("", cut("1"), "not shown to exist"),
        ("Integral(f(t), (t, 0, 1)) > 0", cut("1"), "not shown to exist"),
        (f"{WHOLE} > 0", cut("3"), "needs 3 <= 2"),
        (f"{WHOLE} > 0", cut("-1"), "needs 0 <= -1"),
        (f"{WHOLE} > 0", compared("<=", [["1", "f(x)"]]), "not shown to exist"),
        (f"{WHOLE} > 0", compared("Eq", [["1", "h(x)"]]), "not shown to exist"),
        (f"{WHOLE} > 0", compared("Eq", [["x", "f(x)"]]), "a part is [constant, integrand]"),
        (f"{WHOLE} > 0", compared("<", [], WHOLE), "is not one of"),
    ],
)
def test_a_rule_refuses_without_a_side_condition(facts, step, complaint):
    with pytest.raises(Rejected, match=re.escape(complaint)):
        left_by(facts, step)


@pytest.mark.parametrize(
    ("known", "other"),
    [
        ("Integral(t, (t, -1, 1))", "Integral(sqrt(t)**2, (t, -1, 1))"),
        ("Integral(t, (t, 1, -1))", "Integral(sqrt(t)**2, (t, 1, -1))"),
        ("Integral(t, (t, 0, a))", "Integral(t, (t, 0, a**2/a))"),
        (f"Piecewise(({WHOLE}, a > 0), (0, True))", WHOLE),
    ],
)
def test_an_integral_does_not_exist_for_looking_like_another(known, other):
    with pytest.raises(Rejected):
        start(f"{known} > 0").context.require_defined(as_expression(other))


@pytest.mark.parametrize("term", ["erf(a*u)", "erf(1/u)", "erf(log(u))*u"])
def test_erf_has_no_limit_unless_its_argument_runs_off(term):
    with pytest.raises(Rejected):
        limit(start("a != 0").context, as_expression(term), "u")


FACTORS = ["x", "x**2", "1/x", "sqrt(x)", "1/(1 + x**2)", "1/(1 - x)", "log(x)", "exp(-x)",
           "exp(x/2)", "exp(-x**2)", "erf(x)", "erf(1 - 2*x)", "1 - erf(x)", "sqrt(1 - x)",
           "x**x", "tanh(x)"]  # fmt: skip
ENDS = ["-oo", "-1", "0", "1", "2", "oo"]


def test_each_value_by_an_antiderivative_agrees_with_quadrature():
    choose, improper = random.Random(0), 0
    for _ in range(150):
        primitive = "*".join(f"({factor})" for factor in choose.sample(FACTORS, 2))
        ends = choose.choice(list(itertools.combinations(ENDS, 2)))
        slope = derivative(smooth(as_expression(primitive), "x"), "x").text
        step = by_primitive(re.sub(r"\bx\b", "t", slope), ", ".join(ends), primitive)
        with suppress(Rejected):
            side, rest = rules.apply(start(""), step)
            side.showing(side.claim)
            integrand = sympy.lambdify(sympy.Symbol("x"), sympy.sympify(slope), "mpmath")
            with mpmath.workdps(20):
                expected = mpmath.quad(integrand, [float(sympy.sympify(end)) for end in ends])
            assert float(reference.value(rest.latest.args[1], {})) == pytest.approx(
                float(expected), abs=1e-8
            ), step
            improper += "oo" in step["term"]
    assert improper > 10
