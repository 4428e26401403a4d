"""The number K of mistakes is binomial. If the true error p is above the limit, then the lower tail F(K) at p
is below δ. The counts k with F(k) < δ are the first few, and their chances add up to one such F(k).
"""

from functools import cache

import boundkit as bk
from boundkit.proofs.hoeffding import EXAMPLES, SAMPLE
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import formula, theorem

result = Result(
    "binomial-test-set",
    "The exact binomial test-set bound, under independence",
    bk.bounds.binomial_test_set.source,
    __doc__,
)

COUNTS, MISTAKES = "(k, 0, m)", f"Sum(L[i], {EXAMPLES})"
TRIALS = [
    "0 <= p <= 1",
    f"Independent(L[i], {EXAMPLES})",
    f"ForAll(Distributed(L[i], Bernoulli(p)), {EXAMPLES})",
]
COUNT = ["0 <= p <= 1", "Distributed(K, Binomial(m, p))"]
FACTOR = "(1 - p + p*exp(s))"
TRANSFORM = f"Eq(Expectation(exp(s*{MISTAKES})), {FACTOR}**m)"


def mass(k: str) -> str:
    return f"binomial(m, {k})*p**{k}*(1 - p)**(m - {k})"


def is_rare(k: str) -> str:
    return f"Sum({mass('j')}, (j, 0, {k})) < delta"


def fails(count: str) -> str:
    return f"p > {formula(bk.bounds.binomial_test_set, c=count)}"


def transform() -> Verdict:
    each = "Expectation(exp(s*L[i]))"
    return theorem(
        TRANSFORM,
        ["m >= 1", *TRIALS],
        "m",
        random="L",
        steps=[
            f"Eq(Expectation(exp(s*{MISTAKES})), Product({each}, {EXAMPLES}))",
            f"ForAll(Eq({each}, {FACTOR}), {EXAMPLES})",
            f"Eq(Product({each}, {EXAMPLES}), {FACTOR}**m)",
        ],
    )


@result.claim("The number of mistakes in m trials is binomial", role="lemma", assuming="independence")
@cache
def count_is_binomial() -> Verdict:
    return theorem(
        f"Distributed({MISTAKES}, Binomial(m, p))",
        ["m >= 1", *TRIALS],
        "m",
        random="L",
        steps=[(f"ForAll({TRANSFORM}, s)", transform, {})],
        stored="binomial-count",
    )


def above_the_limit() -> Verdict:
    ranges = [*SAMPLE, "0 <= p <= 1", "0 <= c <= m"]
    return theorem(f"Or(p <= BinomialLimit(c, m, delta), {is_rare('c')})", ranges, "m c")


def first_few() -> Verdict:
    return theorem(
        f"Sum(w[k]*Indicator(Sum(w[j], (j, 0, k)) < delta), {COUNTS}) <= Min(delta, Sum(w[j], (j, 0, m)))",
        ["m >= 0", "delta >= 0", f"ForAll(w[k] >= 0, {COUNTS})"],
        "m",
    )


def for_a_count() -> Verdict:
    return theorem(
        f"Probability({fails('K')}) <= delta",
        [*SAMPLE, *COUNT],
        "m K",
        random="K",
        steps=[
            (above_the_limit, {"c": "K"}),
            f"Probability({fails('K')}) <= Probability({is_rare('K')})",
            f"Eq(Probability({is_rare('K')}), Sum({mass('k')}*Indicator({is_rare('k')}), {COUNTS}))",
            (first_few, {"w[k]": mass("k")}),
        ],
    )


@result.claim(
    "The true error exceeds the bound `binomial_test_set` with probability at most δ",
    role="printed",
    assuming="independence",
)
def on_a_test_set() -> Verdict:
    return theorem(
        f"Probability({fails(MISTAKES)}) <= delta",
        [*SAMPLE, *TRIALS],
        "m L",
        random="L",
        steps=[(count_is_binomial, {}), (for_a_count, {"K": MISTAKES})],
        stored="binomial-test-set",
    )
