"""On [a, b], exp lies below its chord. So the worst variable takes only the values a and b, and for that one
the lemma is calculus. Chernoff's method at s = 4t/v then gives the inequality.
"""

from functools import cache

import boundkit as bk
from boundkit.proofs.chernoff import COUNT, EACH, INDEPENDENT, in_logs, increasing, method
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import formula, theorem

result = Result(
    "hoeffding", "Hoeffding's inequality, under independence", bk.bounds.hoeffding.source, __doc__
)

SAMPLE, EXAMPLES = ["m >= 1", "0 < delta < 1"], "(i, 1, m)"


@cache
def for_two_values() -> Verdict:
    return theorem("1 - p + p*exp(s) <= exp(p*s + s**2/8)", ["0 <= p <= 1"])


@result.claim("If a ≤ X ≤ b, then E exp(s(X - E X)) ≤ exp(s²(b - a)²/8)", role="lemma")
@cache
def lemma() -> Verdict:
    mean, bound = "Expectation(X)", "exp(s**2*(b - a)**2/8)"
    moment, scaled = f"exp(s*(X - {mean}))", {"p": f"({mean} - a)/(b - a)", "s": "s*(b - a)"}

    def chord(x: str) -> str:
        return f"(b - {x})/(b - a)*exp(s*(a - {mean})) + ({x} - a)/(b - a)*exp(s*(b - {mean}))"

    return theorem(
        f"Expectation({moment}) <= {bound}",
        ["a <= X <= b"],
        random="X",
        steps=[
            f"a <= {mean} <= b",
            f"Implies(a < b, {moment} <= {chord('X')})",
            f"Implies(a < b, Expectation({moment}) <= {chord(mean)})",
            (f"Implies(a < b, {chord(mean)} <= {bound})", for_two_values, scaled),
            f"Implies(a >= b, Eq({moment}, 1))",
            f"Implies(a >= b, Expectation({moment}) <= 1)",
        ],
        stored="hoeffding-lemma",
    )


@result.claim("For a binomial count K, E exp(sK) ≤ exp(m(ps + s²/8))", role="lemma")
def for_a_count() -> Verdict:
    each, bound = "log(1 - p + p*exp(s))", "p*s + s**2/8"
    return theorem(
        f"Expectation(exp(s*K)) <= exp(m*({bound}))",
        COUNT,
        "m",
        random="K",
        steps=[
            f"Eq(Expectation(exp(s*K)), exp(m*{each}))",
            (f"{each} <= {bound}", for_two_values, {}, in_logs, {"y": "1 - p + p*exp(s)", "x": bound}),
            (increasing, {"x": f"m*{each}", "y": f"m*({bound})"}),
        ],
        stored="hoeffding-count",
    )


@result.claim(
    "If a(i) ≤ X(i) ≤ b(i) and Σ(b - a)² ≤ v, then P(Σ(X - E X) ≥ t) ≤ exp(-2t²/v)",
    role="printed",
    assuming="independence",
)
@cache
def inequality() -> Verdict:
    centred, s = "X[i] - Expectation(X[i])", "(4*t/v)"
    exponent = f"{s}**2*(b[i] - a[i])**2/8"
    ranges = [f"ForAll(a[i] <= X[i] <= b[i], {EACH})", f"Sum((b[i] - a[i])**2, {EACH}) <= v"]
    each = f"ForAll(Expectation(exp({s}*({centred}))) <= exp({exponent}), {EACH})"
    return theorem(
        f"Probability(Sum({centred}, {EACH}) >= t) <= exp(-2*t**2/v)",
        [*INDEPENDENT, *ranges, "v > 0", "t >= 0"],
        "n",
        random="X",
        steps=[
            (each, lemma, {"X": "X[i]", "a": "a[i]", "b": "b[i]", "s": s}),
            (method, {"X[i]": centred, "c[i]": exponent, "C": "2*t**2/v", "s": s}),
        ],
        stored="hoeffding-inequality",
    )


@result.claim(
    "For losses in [0, 1], the true loss exceeds the bound `hoeffding` with probability at most δ",
    role="printed",
    assuming="independence",
)
def on_a_test_set() -> Verdict:
    total, t = f"Sum(L[i], {EXAMPLES})", "m*sqrt(log(1/delta)/(2*m))"
    losses = [f"ForAll(0 <= L[i] <= 1, {EXAMPLES})", f"ForAll(Eq(Expectation(L[i]), R), {EXAMPLES})"]
    return theorem(
        f"Probability(R > {formula(bk.bounds.hoeffding, epsilon=f'{total}/m')}) <= delta",
        [*SAMPLE, f"Independent(L[i], {EXAMPLES})", *losses],
        "m",
        random="L",
        steps=[
            f"ForAll(Eq(Expectation(-L[i]), -R), {EXAMPLES})",
            f"Eq(Sum(-L[i] - Expectation(-L[i]), {EXAMPLES}), m*R - {total})",
            (inequality, {"X[i]": "-L[i]", "a[i]": -1, "b[i]": 0, "n": "m", "v": "m", "t": t}),
        ],
        stored="hoeffding-test-set",
    )
