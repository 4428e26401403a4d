"""Textbook claims about suprema and sums over finite sets, and false ones beside them."""

import re

import pytest

import boundkit as bk
from boundkit.kernel import certificate
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.reading.problem import Givens
from boundkit.prover.tactics.points.roots import roots
from boundkit.prover.tactics.strategy import Search


def over_set(word):
    return lambda term: f"{word}({term}, (h, S))"


sup, inf, total, each, some = map(over_set, ("Supremum", "Infimum", "Sum", "ForAll", "Exists"))


def law(name, op=">"):
    return [each(f"{name}(h) {op} 0"), f"Eq({total(f'{name}(h)')}, 1)"]


P, Q, WEIGHTS = law("p"), law("q"), law("p", ">=")
KL, L1 = total("p(h)*log(p(h)/q(h))"), total("Abs(p(h) - q(h))")
MEAN, DEVIATION = total("p(h)*f(h)"), sup("Abs(f(h) - g(h))")
MAX_MIN = "Supremum(Infimum(f(x, y), (y, U)), (x, S))"
MIN_MAX = "Infimum(Supremum(f(x, y), (x, S)), (y, U))"
LARGEST = f"Expectation({sup('X[h]')})"
SUBGAUSSIAN = each("ForAll(Expectation(exp(s*X[h])) <= exp(s**2*v**2/2), s)")

SUPREMA = {
    "subadditive": (f"{sup('f(h) + g(h)')} <= {sup('f(h)')} + {sup('g(h)')}", []),
    "a factor that may be 0": (f"Eq({sup('c*f(h) + b')}, c*{sup('f(h)')} + b)", ["c >= 0"]),
    "a difference": (f"Abs({sup('f(h)')} - {sup('g(h)')}) <= {DEVIATION}", []),
    "of a Max": (f"Eq({sup('Max(f(h), g(h))')}, Max({sup('f(h)')}, {sup('g(h)')}))", []),
    "through a square": (f"Eq({sup('Abs(f(h))')}**2, {sup('f(h)**2')})", []),
    "through an inverse": (f"Eq({sup('1/f(h)')}, 1/{inf('f(h)')})", ["c > 0", each("f(h) >= c")]),
    "max-min": (f"{MAX_MIN} <= {MIN_MAX}", []),
    "two min-maxes": (
        f"{MIN_MAX} <= {MIN_MAX.replace('f(x', 'g(x')} + e",
        ["ForAll(ForAll(f(x, y) <= g(x, y) + e, (y, U)), (x, S))"]),
    "risk minimisation": (f"f(a) - {inf('f(h)')} <= 2*{DEVIATION}", ["In(a, S)", each("g(a) <= g(h)")]),
    "in an assumption": (f"{inf('g(h)')} <= c + e", [f"{inf('f(h)')} <= c", each("g(h) <= f(h) + e")]),
    "nearly attained": (some(f"f(h) > {sup('f(h)')} - e"), ["e > 0"]),
    "a contraction": (
        f"{sup('f(h)')} <= e/(1 - c)", ["0 <= c < 1", f"ForAll(f(x) <= e + c*{sup('f(h)')}, (x, S))"]),
    "below log-sum-exp": (f"{sup('f(h)')} <= log({total('exp(t*f(h))')})/t", ["t > 0"]),
    "above log-sum-exp": (f"log({total('exp(f(h))')}) <= {sup('f(h)')} + log(Size(S))", []),
    "a stationary point": ("Eq(Infimum(a/x + b*x, (x, x > 0)), 2*sqrt(a*b))", ["a > 0", "b > 0"]),
    "not attained": ("Infimum(a/x + b*x, (x, x > 0)) <= 2*sqrt(a*b)", ["a >= 0", "b >= 0"]),
    "a capped rate": ("Infimum(a/x + b*x, (x, And(x > 0, x <= 1))) <= 2*sqrt(a*b) + 2*a", ["a > 0", "b > 0"]),
    "two terms balanced": ("Infimum(x**4 + 1/(m*x), (x, x > 0)) <= 2*m**(-4/5)", ["m >= 1"]),
    "a whole number": ("Infimum(k + T/k, (k, 1, oo)) <= 2*sqrt(T) + 1", ["T >= 1"]),
    "no closed form": ("Supremum(x - x**2 - exp(x), x) < -1/2", []),
    "under a mean": (f"{sup('Expectation(X[h])')} <= {LARGEST}", []),
    "a union": (f"Probability({sup('X[h]')} > t) <= Size(S)*d", [each("Probability(X[h] > t) <= d")]),
    "below a sum of means": (f"Expectation({sup('Abs(X[h])')}) <= {total('Expectation(Abs(X[h]))')}", []),
    "a weighted union": (
        f"Probability({sup('X[h] + log(p(h))')} >= t) <= exp(-t)", [*P, each("Expectation(exp(X[h])) <= 1")]),
    "normal, perhaps only one": (
        f"{LARGEST} <= sqrt(2*log(Size(S)))", [each("Distributed(X[h], Normal(0, 1))")]),
    "sub-Gaussian": (f"{LARGEST} <= v*sqrt(2*log(Size(S)))", ["v > 0", "Size(S) >= 2", SUBGAUSSIAN]),
}  # fmt: skip
SUMS = {
    "entropy": (f"-{total('p(h)*log(p(h))')} <= log(Size(S))", P),
    "entropy is not negative": (f"{total('p(h)*log(p(h))')} <= 0", P),
    "change of measure": (f"{MEAN} <= {KL} + log({total('q(h)*exp(f(h))')})", P + Q),
    "Pinsker": (f"{L1} <= sqrt(2*e)", [*P, *Q, f"{KL} <= e"]),
    "Le Cam": (f"{total('Min(p(h), q(h))')} >= {total('sqrt(p(h)*q(h))')}**2/2", P + Q),
    "Cauchy-Schwarz": (f"{total('f(h)*g(h)')}**2 <= {total('f(h)**2')}*{total('g(h)**2')}", []),
    "Jensen with weights of 0": (f"{MEAN} <= log({total('p(h)*exp(f(h))')})", WEIGHTS),
    "Popoviciu": (f"{total('p(h)*f(h)**2')} - {MEAN}**2 <= (b - a)**2/4", [*WEIGHTS, each("a <= f(h) <= b")]),
    "Hedge": (
        f"log({total('p(h)*exp(s*f(h))')}) <= (exp(s) - 1)*{MEAN}", [*P, each("0 <= f(h) <= 1")]),
    "a geometric mean": (f"Product(f(h)**p(h), (h, S)) <= {MEAN}", [*WEIGHTS, each("f(h) > 0")]),
    "a power": (f"{total('p(h)**a')} <= Size(S)**(1 - a)", [*P, "0 < a < 1"]),
    "a difference of products": (
        f"Abs(Product(f(h), (h, S)) - Product(g(h), (h, S))) <= {total('Abs(f(h) - g(h))')}",
        [each("0 <= f(h) <= 1"), each("0 <= g(h) <= 1")]),
    "two terms": ("p(a) + p(b) <= 1", [*WEIGHTS, "In(a, S)", "In(b, S)", "Ne(a, b)"]),
    "the probabilistic method": (some("f(h) <= c"), [*WEIGHTS, f"{MEAN} <= c"]),
    "two sets": (
        f"Eq(Sum(Sum(f(x)*g(y), (y, U)), (x, S)), {total('f(h)')}*Sum(g(y), (y, U)))", []),
    "data processing": (
        f"Sum(Abs(Sum((p(x) - q(x))*w(x, y), (x, S))), (y, U)) <= {L1}",
        ["ForAll(ForAll(w(x, y) >= 0, (y, U)), (x, S))", "ForAll(Eq(Sum(w(x, y), (y, U)), 1), (x, S))"]),
}  # fmt: skip
FALSE = {
    "min-max": (f"{MIN_MAX} <= {MAX_MIN}", []),
    "a negative factor": (f"Eq({sup('c*f(h)')}, c*{sup('f(h)')})", []),
    "risk minimisation": (f"f(a) - {inf('f(h)')} <= {DEVIATION}", ["In(a, S)", each("g(a) <= g(h)")]),
    "a lost factor": ("Infimum(a/x + b*x, (x, x > 0)) <= sqrt(a*b)", ["a > 0", "b > 0"]),
    "a peak": ("Supremum(x*exp(-a*x), (x, x >= 0)) <= 1/(3*a)", ["a > 0"]),
    "Jensen reversed": (f"{MEAN}**2 >= {total('p(h)*f(h)**2')}", P),
}
TRUE = SUPREMA | SUMS


def verdict_on(claim, assuming):
    text = " ".join([claim, *assuming])
    patterns = {"functions": r"\b[a-z](?=\()", "sets": r"\b[SU]\b", "random": r"\bX\b", "integers": r"\bk\b"}
    names = {kind: sorted(set(re.findall(pattern, text))) for kind, pattern in patterns.items()}
    return bk.prove(claim, assuming, timeout=120, **names)


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_is_proved(name):
    verdict = verdict_on(*TRUE[name])
    assert verdict.status == "proved", verdict.reason


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_is_refuted(name):
    verdict = verdict_on(*FALSE[name])
    assert verdict.status == "refuted", verdict.reason


@pytest.mark.parametrize(
    "claim",
    ["Supremum(x, (x, x > 0)) >= 1", "Infimum(log(x), (x, x > 0)) <= 0", "Infimum(x, (x, x**2 < 0)) >= 0"],
)
def test_no_proof_takes_a_supremum_that_does_not_exist(claim):
    with pytest.raises(Rejected):
        Search(5)(certificate.first_goal(Givens([]).problem(claim).stated))


@pytest.mark.parametrize(
    ("term", "root"),
    [("a*x - 2", "2/a"), ("x**3 - a", "a**(1/3)"), ("exp(2*x) - a", "log(a)/2"),
     ("x - a/sqrt(x)", "a**(2/3)"), ("log(x) + 1 - a", "exp(a - 1)"), ("x**2 + 2*x - a", "sqrt(1 + a) - 1")],
)  # fmt: skip
def test_an_equation_is_solved(term, root):
    context = Context().given(read_claim("And(a > 0, x > 0)"))
    found = roots(context.algebra, read_expression(term), read_expression("x"))
    assert any(not context.algebra.normal(x - read_expression(root)).scale for x in found)


def test_a_mean_that_is_written_under_a_condition_exists_there():
    best = "Infimum(exp(-s*t)*Expectation(exp(s*X)), (s, s > 0))"
    assert bk.prove(f"Probability(X >= t) <= {best}", random="X", timeout=120).status == "proved"
