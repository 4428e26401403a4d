"""Give classifier h the share p(h) of δ in Hoeffding's test-set bound. The union bound adds the shares up.

Two classifiers' losses may depend on each other in any way, as they do when both see the same examples.
"""

import boundkit as bk
from boundkit.proofs.hoeffding import EXAMPLES, SAMPLE, on_a_test_set
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import formula, theorem

result = Result("occam", "Occam's razor, under independence", bk.bounds.occam.source, __doc__)

CLASS, SEEN = "(h, 1, N)", f"Sum(L[h, i], {EXAMPLES})/m"
SAMPLES = [*SAMPLE, "N >= 1", f"ForAll(Independent(L[h, i], {EXAMPLES}), {CLASS})"]
LOSSES = [
    f"ForAll(0 <= L[h, i] <= 1, {EXAMPLES}, {CLASS})",
    f"ForAll(Eq(Expectation(L[h, i]), R[h]), {EXAMPLES}, {CLASS})",
]
PRIOR = [f"ForAll(p[h] > 0, {CLASS})", f"Sum(p[h], {CLASS}) <= 1"]


def bound(prior: str) -> str:
    return formula(bk.bounds.occam, epsilon=SEEN, p=prior)


def fails(prior: str) -> str:
    return f"R[h] > {bound(prior)}"


def union_bound() -> Verdict:
    claim = f"Probability(Exists(R[h] > B[h], {CLASS})) <= Sum(Probability(R[h] > B[h]), {CLASS})"
    return theorem(claim, [], "N", random="B")


def one_share() -> Verdict:
    return theorem(f"p[j] <= Sum(p[h], {CLASS})", [PRIOR[0], "1 <= j <= N"], "j N")


@result.claim(
    "For losses in [0, 1], some classifier's true loss exceeds the bound `occam` with probability at most δ",
    role="printed",
    assuming="independence",
    scope="every sample size and finite class",
)
def razor() -> Verdict:
    chance, own = f"Probability({fails('p[h]')})", {"L[i]": "L[h, i]", "R": "R[h]", "delta": "p[h]*delta"}
    return theorem(
        f"Probability(Exists({fails('p[h]')}, {CLASS})) <= delta",
        [*SAMPLES, *LOSSES, *PRIOR],
        "m N",
        random="L",
        steps=[
            (f"ForAll(p[h] <= 1, {CLASS})", one_share, {"j": "h"}),
            (f"ForAll({chance} <= p[h]*delta, {CLASS})", on_a_test_set, own),
            f"Sum({chance}, {CLASS}) <= delta",
            (union_bound, {"B[h]": bound("p[h]")}),
        ],
        stored="occam",
    )


@result.claim(
    "The finite-class bound: the same for N classifiers, with p = 1/N",
    role="printed",
    assuming="independence",
)
def finite_class() -> Verdict:
    return theorem(
        f"Probability(Exists({fails('1/N')}, {CLASS})) <= delta",
        [*SAMPLES, *LOSSES],
        "m N",
        random="L",
        steps=[(razor, {"p[h]": "1/N"})],
        stored="finite-class",
    )
