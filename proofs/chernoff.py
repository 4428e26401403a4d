"""Chernoff's method is Markov's inequality for exp(sS). By independence, the mean of that is a product.

On [0, 1], exp lies below its chord, so each factor is at most that of a Bernoulli variable. The best s then
gives the divergence kl(q, p). For q = 1 no s is best, and the bound is the limit of those for large s.
"""

from functools import cache

from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import theorem

result = Result("chernoff", "Chernoff's method and bound, under independence", "Classical", __doc__)

EACH = "(i, 1, n)"
S = f"Sum(X[i], {EACH})"
INDEPENDENT = ["n >= 0", f"Independent(X[i], {EACH})"]
COUNT = ["m >= 0", "0 <= p <= 1", "Distributed(K, Binomial(m, p))"]
IN_UNIT_INTERVAL = [
    *INDEPENDENT,
    f"ForAll(0 <= X[i] <= 1, {EACH})",
    f"Sum(Expectation(X[i]), {EACH}) <= n*p",
    "0 < p < 1",
]


@cache
def increasing() -> Verdict:
    return theorem("exp(x) <= exp(y)", ["x <= y"])


@cache
def tangent() -> Verdict:
    return theorem("M*(1 + x) <= exp(log(M) + x)", ["M > 0"])


@cache
def factor_by_factor() -> Verdict:
    factors = f"ForAll(0 <= w[i] <= exp(c[i]), {EACH})"
    return theorem(f"Product(w[i], {EACH}) <= exp(Sum(c[i], {EACH}))", ["n >= 0", factors], "n")


@result.claim("If E exp(sX) ≤ exp(C) and s ≥ 0, then P(X ≥ t) ≤ exp(C - st)", role="lemma")
@cache
def markov() -> Verdict:
    return theorem(
        "Probability(X >= t) <= exp(C - s*t)",
        ["s >= 0", "Expectation(exp(s*X)) <= exp(C)"],
        random="X",
        steps=["Probability(X >= t) <= exp(-s*t)*Expectation(exp(s*X))"],
        stored="chernoff-markov",
    )


@result.claim(
    "If E exp(sX(i)) ≤ exp(c(i)), Σc ≤ C and s ≥ 0, then P(ΣX ≥ t) ≤ exp(C - st)",
    role="lemma",
    assuming="independence",
)
@cache
def method() -> Verdict:
    factor = "Expectation(exp(s*X[i]))"
    return theorem(
        f"Probability({S} >= t) <= exp(C - s*t)",
        [*INDEPENDENT, "s >= 0", f"ForAll({factor} <= exp(c[i]), {EACH})", f"Sum(c[i], {EACH}) <= C"],
        "n",
        random="X",
        steps=[
            f"Eq(Expectation(exp(s*{S})), Product({factor}, {EACH}))",
            (factor_by_factor, {"w[i]": factor}),
            (increasing, {"x": f"Sum(c[i], {EACH})", "y": "C"}),
            (markov, {"X": S}),
        ],
        stored="chernoff-method",
    )


@cache
def chord() -> Verdict:
    return theorem(
        "Expectation(exp(s*X)) <= 1 + (exp(s) - 1)*Expectation(X)",
        ["0 <= X <= 1"],
        random="X",
        steps=["exp(s*X) <= 1 + (exp(s) - 1)*X"],
    )


@result.claim("If 0 ≤ X ≤ 1, then E exp(sX) ≤ exp((exp(s) - 1) E X), as for a Poisson variable", role="lemma")
def like_poisson() -> Verdict:
    exponent = "(exp(s) - 1)*Expectation(X)"
    return theorem(
        f"Expectation(exp(s*X)) <= exp({exponent})",
        ["0 <= X <= 1"],
        random="X",
        steps=[(chord, {}), (tangent, {"x": exponent, "M": 1})],
        stored="chernoff-poisson",
    )


@result.claim("For a binomial count K, E exp(sK) ≤ exp(mp(exp(s) - 1))", role="lemma")
def for_a_count() -> Verdict:
    factor, excess = "1 - p + p*exp(s)", "p*(exp(s) - 1)"
    return theorem(
        f"Expectation(exp(s*K)) <= exp(m*{excess})",
        COUNT,
        "m",
        random="K",
        steps=[
            f"Eq(Expectation(exp(s*K)), exp(m*log({factor})))",
            f"log({factor}) <= {excess}",
            (increasing, {"x": f"m*log({factor})", "y": f"m*{excess}"}),
        ],
        stored="chernoff-count",
    )


def at_any_rate() -> Verdict:
    factor = "(1 - p + p*exp(s))"
    excess = f"(exp(s) - 1)*(Expectation(X[i]) - p)/{factor}"
    each = f"ForAll(Expectation(exp(s*X[i])) <= exp(log{factor} + {excess}), {EACH})"
    return theorem(
        f"Probability({S} >= n*q) <= exp(n*log{factor} - s*n*q)",
        [*IN_UNIT_INTERVAL, "s >= 0"],
        "n",
        random="X",
        steps=[
            (each, chord, {"X": "X[i]"}, tangent, {"x": excess, "M": factor}),
            (method, {"c[i]": f"log{factor} + {excess}", "C": f"n*log{factor}", "t": "n*q"}),
        ],
    )


def best_rate() -> Verdict:
    at_the_end, small = "And(q >= 1, gap > 0)", "log(1 + gap*(1 - p)/(1 + gap))"
    return theorem(
        "gap <= 0",
        ["0 < p < 1", "p <= q <= 1", "ForAll(s*q - log(1 - p + p*exp(s)) <= kl(q, p) - gap, (s, s >= 0))"],
        steps=[
            ("Implies(q < 1, gap <= 0)", {"s": "log(q*(1 - p)/(p*(1 - q)))"}),
            (f"Implies({at_the_end}, gap <= {small})", {"s": "log((1 + gap)/(p*gap))"}),
            f"Implies({at_the_end}, {small} < gap)",
        ],
    )


@cache
def in_logs() -> Verdict:
    return theorem("log(y) <= x", ["0 < y <= exp(x)"])


@result.claim(
    "If 0 ≤ X(i) ≤ 1, ΣE X ≤ np and p ≤ q ≤ 1, then P(ΣX ≥ nq) ≤ exp(-n kl(q, p))",
    role="printed",
    assuming="independence",
)
def in_kl_form() -> Verdict:
    tail = f"Probability({S} >= n*q)"
    rate, best = "s*q - log(1 - p + p*exp(s))", f"-log({tail})/n"
    each = f"Implies({tail} > 0, ForAll({rate} <= {best}, (s, s >= 0)))"
    return theorem(
        f"{tail} <= exp(-n*kl(q, p))",
        [*IN_UNIT_INTERVAL, "n >= 1", "p <= q <= 1"],
        "n",
        random="X",
        steps=[
            (each, at_any_rate, {}, in_logs, {"y": tail, "x": f"-n*({rate})"}),
            (f"Implies({tail} > 0, kl(q, p) <= {best})", best_rate, {"gap": f"kl(q, p) + log({tail})/n"}),
            (
                f"Implies({tail} > 0, {tail} <= exp(-n*kl(q, p)))",
                increasing,
                {"x": f"log({tail})", "y": "-n*kl(q, p)"},
            ),
        ],
        stored="chernoff-kl",
    )
