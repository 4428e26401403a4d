"""The kernel's derivatives, limits and quadrature, against mpmath and at the classic traps."""

import random
from contextlib import suppress

import mpmath
import pytest
import sympy
from flint import arb, ctx, fmpq

from boundkit.kernel import limits, rules
from boundkit.kernel.context import Context
from boundkit.kernel.evaluation import Evaluator
from boundkit.kernel.faults import Rejected, Undefined
from boundkit.kernel.fields import as_expression, as_statement
from boundkit.kernel.goals import Goal
from boundkit.prover.tactics.points.estimates import Estimator

LEAVES = ["x", "x", "x", "1/x", "1 + x", "1 - x", "2", "1/2"]
SMOOTH = ["exp({})", "log({})", "sqrt({})", "atan({})", "erf({})", "tanh({})", "({})**2", "({})**(3/2)",
          "({}) + ({})", "({}) - ({})", "({})*({})", "({})/({})", "({})**({})",
          "sin({})", "cos({})"]  # fmt: skip
KINKED = [*SMOOTH, "Abs({})", "Max({}, {})", "Piecewise(({}, x < 1), ({}, True))"]


def generated(choose, forms, depth):
    if not depth:
        return choose.choice(LEAVES)
    form = choose.choice(forms)
    return form.format(*(generated(choose, forms, choose.randrange(depth)) for _ in range(form.count("{}"))))


def real(text):
    """The term as a function for mpmath, which raises ValueError where it has no real value."""

    def checked(function):
        def value(*args):
            if not isinstance(found := function(*args), mpmath.mpf) or not mpmath.isfinite(found):
                raise ValueError(text)
            return found

        return value

    def walk(term, x):
        if term.op in ("number", "variable"):
            return x if term.name else mpmath.mpf(term.value.numerator) / term.value.denominator
        if term.op == "Piecewise":
            return walk(term.args[1 if x < 1 else 2], x)
        args = [walk(arg, x) for arg in term.args]
        if term.op in ("exp", "**") and abs(args[-1]) > 1e200:
            raise OverflowError
        plain = {"+": lambda *a: mpmath.fsum(a), "*": lambda *a: mpmath.fprod(a), "neg": mpmath.fneg,
                 "/": mpmath.fdiv, "**": mpmath.power, "Abs": abs, "Max": max}  # fmt: skip
        try:
            return checked(plain.get(term.op) or getattr(mpmath, term.op))(*args)
        except ZeroDivisionError:
            raise ValueError(text) from None

    return lambda x: walk(as_expression(text), mpmath.mpf(x))


def value(text, kind=Evaluator, **point):
    with ctx.workprec(128):
        return arb(kind({x: fmpq(v) for x, v in point.items()})(as_expression(text)))


def test_each_derivative_agrees_with_differences_on_both_sides():
    choose, compared = random.Random(0), 0
    for _ in range(300):
        text, x, order = generated(choose, KINKED, 3), choose.choice([-1, 0, 1, 2]), choose.choice([1, 1, 2])
        with suppress(Rejected), mpmath.workdps(60):
            found = float(value(f"Derivative({text}, x, {order})", x=x))
            for side in (1, -1):
                slope = mpmath.diff(real(text), x, order, h=side * mpmath.mpf(10) ** -15, direction=1)
                assert found == pytest.approx(float(slope), rel=1e-8, abs=1e-8), (text, x, order)
            compared += 1
    assert compared > 120


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("kl(x/4, 1/3)", "x/4*log(3*x/4) + (1 - x/4)*log(3*(1 - x/4)/2)"),
        ("kl(0, x/4)", "-log(1 - x/4)"),
        ("kl(x/4, x**2/8)", "x/4*log(2/x) + (1 - x/4)*log((1 - x/4)/(1 - x**2/8))"),
        ("Product(x + k, (k, 1, 3))", "(x + 1)*(x + 2)*(x + 3)"),
        ("Sum((-x)**k, (k, 0, 2))", "1 - x + x**2"),
        ("Integral(exp(t), (t, x, x**2))", "exp(x**2) - exp(x)"),
    ],
)
def test_a_derivative_of_a_special_form_is_that_of_its_formula(text, same):
    expected = sympy.sympify(same).diff("x", 2).subs("x", 2)
    assert float(value(f"Derivative({text}, x, 2)", x=2)) == pytest.approx(float(expected))


@pytest.mark.parametrize(
    "text",
    ["x*Abs(x)", "Abs(x)", "x**(3/2)", "sqrt(x)**0", "sqrt(x)**2", "kl(0, x)", "kl(x, 1/2)", "log_or_0(x)",
     "inverse_or_0(x)", "Piecewise((x, Eq(x, 0)), (0, True))", "Piecewise((1, x > 0), (0, True))",
     "Integral(Abs(t), (t, -1, x))", "Integral(sqrt(t), (t, x, 1))"],
)  # fmt: skip
def test_at_a_kink_or_an_edge_the_kernel_cannot_tell(text):
    with pytest.raises(Rejected) as refusal:
        value(f"Derivative({text}, x)", x=0)
    assert not isinstance(refusal.value, Undefined)


def test_a_function_has_no_derivative_where_it_has_no_value():
    with pytest.raises(Undefined):
        value("Derivative(x/x, x)", x=0)


def test_each_limit_is_approached_on_each_side_that_has_values():
    choose, compared = random.Random(1), 0
    for _ in range(300):
        text, point = generated(choose, KINKED, 3), choose.choice(["0", "1", "oo", "-oo"])
        with suppress(Rejected, OverflowError), mpmath.workdps(150):
            found, step = float(value(f"Limit({text}, x, {point})")), mpmath.mpf(10) ** -40
            places = {"oo": [1 / step], "-oo": [-1 / step]}.get(point) or [
                int(point) + step,
                int(point) - step,
            ]
            near = []
            for x in places:
                with suppress(ValueError):
                    near.append(float(real(text)(x)))
            # A limit may be approached as slowly as a root of a log.
            assert near == pytest.approx([found] * max(1, len(near)), abs=0.11 if "log" in text else 1e-6), (
                text
            )
            compared += 1
    assert compared > 100


def limit_of(text, facts=""):
    context = Context((), frozenset("n")).given(*(as_statement(fact) for fact in facts.split(";") if fact))
    return limits.value(context, as_expression(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Limit(x**x, x, 0)", "1"),
        ("Limit(exp(-1/x) + 0*sqrt(x), x, 0)", "0"),
        ("Limit((sin(x) - x + x**3/6)/x**5, x, 0)", "1/120"),
        ("Limit((gamma(1 + x) - 1)/x, x, 0)", "-EulerGamma"),
        ("Limit(x*(factorial(x)*exp(x)/(x**x*sqrt(2*pi*x)) - 1), x, oo)", "1/12"),
        ("Limit(gamma(x + 1/2)/(gamma(x)*sqrt(x)), x, oo)", "1"),
        ("Limit(binomial(x, 3)/x**3, x, oo)", "1/6"),
        ("Limit(log(2**x + 3**x - 1)/x, x, oo)", "log(3)"),
        ("Limit(log(log(x))/sqrt(log(x)), x, oo)", "0"),
        ("Limit(x*(pi/2 - atan(x)), x, oo)", "1"),
        ("Limit(floor(2*x)/x + (-1)**x/x + 0**x, x, oo)", "2"),
        ("Limit(Sum(k**2*log(k), (k, 1, x))/(x**3*log(x)), x, oo)", "1/3"),
        ("Limit(Sum(x/(x**2 + k**2), (k, 1, x)), x, oo)", "pi/4"),
        ("Limit((Sum(k**x, (k, 1, 50)) - 50)/x, x, 0)", "log(factorial(50))"),
    ],
)
def test_a_classical_limit(text, expected):
    assert float(value(text)) == pytest.approx(float(sympy.sympify(expected)))


@pytest.mark.parametrize(
    ("text", "facts"),
    [
        ("Limit(Abs(x)/x, x, 0)", ""),
        ("Limit(exp(1/x), x, 0)", ""),
        ("Limit(atan(1/x), x, 0)", ""),
        ("Limit(floor(x), x, 1)", ""),
        ("Limit(Piecewise((1, x > a), (0, True)), x, 0)", "a >= 0"),
        ("Limit(sin(x), x, oo)", ""),
        ("Limit(cos(2*pi*x), x, oo)", ""),
        ("Limit((-1)**x, x, oo)", ""),
        ("Limit((-1 - 1/x)**x, x, oo)", ""),
        ("Limit(x*sin(x)/(x + 1), x, oo)", ""),
        ("Limit(sqrt(-x**2), x, 0)", ""),
        ("Limit(sqrt(x), x, -1)", ""),
        ("Limit(log(a - x), x, oo)", ""),
        ("Limit(x + 0*log(a), x, 0)", ""),
        ("Limit(x + 0*Integral(f(t), (t, 0, 1)), x, 0)", ""),
        ("Limit((a*x + 1)/(a*x + 2), x, oo)", "a >= 0"),
        ("Limit(a**x, x, oo)", "0 < a; a <= 1"),
        ("Limit(x**a, x, 0)", "a >= 0"),
        ("Limit(0**x, x, -oo)", ""),
        ("Limit(Sum(1/k, (k, 1, x)), x, oo)", ""),
        ("Limit(Sum(x/k**2, (k, 1, x))/x**2*x, x, oo)", ""),
        ("Limit(e[x], x, oo)", "Limit(e[2*x], x, oo) < 1"),
        ("Limit(f(x), x, 0)", "Limit(f(x), x, 1) < 1"),
    ],
)
def test_a_limit_that_may_not_exist_or_may_be_another_has_no_value(text, facts):
    with pytest.raises(Rejected):
        limit_of(text, facts)


def test_a_limit_in_the_facts_serves_for_others():
    known = "Limit(e[x], x, oo)"
    assert limit_of("Limit(2*Sum(e[k], (k, 1, x))/x, x, oo)", f"{known} < 1").text == f"2*{known}"


@pytest.mark.parametrize(("term", "is_whole"), [("e[t + 1]", True), ("e[2*t]", False), ("g(t)", False)])
def test_only_a_sequence_is_squeezed_at_integers_alone(term, is_whole):
    fields = {"term": f"Limit({term}, t, oo)", "variable": "s", "radius": "1", "low": "1/s", "high": "1/s"}
    far, _ = rules.apply(Goal.start(as_statement("y > 0"), [], []), {"rule": "squeeze"} | fields)
    assert ("s" in far.context.integers) == is_whole


def test_each_ball_of_quadrature_holds_the_integral():
    choose, narrow = random.Random(2), 0
    for _ in range(40):
        text, (low, high) = generated(choose, KINKED[:-1], 2), choose.sample(["1/4", "1/2", "3/2", "2"], 2)
        with suppress(Rejected), mpmath.workdps(20):
            ball = value(f"Integral({text}, (x, {low}, {high}))")
            ends = sorted(ends := [float(sympy.sympify(end)) for end in (low, high)]), ends[0] < ends[1]
            cuts = [ends[0][0], *(x for x in (0.5, 1) if ends[0][0] < x < ends[0][1]), ends[0][1]]
            expected, error = mpmath.quad(real(text), cuts, error=True)
            assert ball.overlaps(arb(float(expected if ends[1] else -expected), float(error) + 1e-14)), text
            narrow += ball.rad() < 1e-8
    assert narrow > 20


@pytest.mark.parametrize(
    "text",
    ["Integral(1/x**2, (x, -1, 1))", "Integral(1/x, (x, 0, 1))", "Integral(sqrt(x), (x, -1, 1))",
     "Integral(tan(x), (x, 0, 2))", "Integral(exp(-x), (x, 0, oo))", "Integral(factorial(x), (x, 0, 2))",
     "Integral(Integral(t, (t, 0, x)), (x, 0, 1))", "Limit(x*y, x, 0)"],
)  # fmt: skip
def test_what_balls_cannot_reach_has_no_value(text):
    with pytest.raises(Rejected) as refusal, ctx.workprec(128):
        Evaluator({"y": arb.pi()})(as_expression(text))
    assert not isinstance(refusal.value, Undefined)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Integral(1/sqrt(x), (x, 1, 0))", -2),
        ("Integral(x*exp(x), (x, -oo, 0))", -1),
        ("Integral(1/(1 + x**2), (x, -oo, oo))", mpmath.pi),
        ("Derivative(Integral(exp(-t), (t, x, oo)), x)", -1 / mpmath.e),
        ("Limit(Sum(k, (k, 1, n))/n**2, n, oo)", 0.5),
    ],
)
def test_the_searchs_estimate_is_close(text, expected):
    ball = value(text, Estimator, x=1)
    assert ball.contains(float(expected))
    assert ball.rad() < 0.05


@pytest.mark.parametrize("term", ["Derivative(f(y)**2, y)", "Limit(f(x), x, 0)", "Derivative(sqrt(y), y)"])
def test_what_has_no_formula_is_defined_only_once_it_stands_in_a_fact(term):
    with pytest.raises(Rejected, match="not shown to exist"):
        Context().require_defined(as_expression(term))
    known = Context().given(as_statement(f"{term} > 0"))
    known.require_defined(as_expression(term))
    assert known.algebra.normal(as_expression(term)).term is as_expression(term)


def test_a_derivative_is_its_formula_where_that_is_defined():
    context, term = Context().given(as_statement("y > 0")), as_expression("Derivative(y*log(y), y, 2)")
    context.require_defined(term)
    assert context.algebra.normal(term).term.text == "1/y"
