"""This is Markov's inequality for (X - E X + u)², at the best shift u = Var(X)/t."""

from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import theorem

result = Result("cantelli", "Cantelli's one-sided inequality", "Classical", __doc__)


@result.claim("If t > 0, then P(X - E X ≥ t) ≤ Var(X)/(Var(X) + t²)", role="printed")
def inequality() -> Verdict:
    centred, u = "X - Expectation(X)", "Variance(X)/t"
    return theorem(
        f"Probability({centred} >= t) <= Variance(X)/(Variance(X) + t**2)",
        ["t > 0"],
        random="X",
        steps=[
            f"Eq(Expectation(({centred} + {u})**2), Variance(X) + ({u})**2)",
            f"Probability({centred} >= t) <= Expectation(({centred} + {u})**2)/(t + {u})**2",
        ],
        stored="cantelli",
    )
