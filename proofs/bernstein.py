"""Below b, exp lies under a parabola, whose mean needs only the second moment. Chernoff's method does the
rest. For centred variables v is the variance of the sum. With b = 0 it bounds the lower tail of variables
that are never negative.

The usual s = t/(v + bt/3) is not allowed where v = 0. The other s that gives the same bound is.
"""

from functools import cache

from boundkit.proofs.chernoff import EACH, INDEPENDENT, method, tangent
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import theorem

result = Result("bernstein", "Bernstein's inequality, under independence", "Classical", __doc__)

CENTRED = "X[i] - Expectation(X[i])"
TAIL = f"Probability(Sum({CENTRED}, {EACH}) >= t)"
BOUNDED = [*INDEPENDENT, f"ForAll(X[i] <= b, {EACH})", f"Sum(Expectation(X[i]**2), {EACH}) <= v", "b >= 0"]


def exponent(second_moment: str) -> str:
    return f"s**2*{second_moment}/(2 - 2*s*b/3)"


def parabola() -> Verdict:
    return theorem("exp(x) <= 1 + x + x**2/(2 - 2*c/3)", ["x <= c", "0 <= c < 3"])


def shifted() -> Verdict:
    return theorem("(1 + x + y)/exp(x) <= exp(y)", [], steps=[(tangent, {"x": "x + y", "M": 1})])


@result.claim("If X ≤ b and 0 ≤ sb < 3, then E exp(s(X - E X)) ≤ exp(s² E X²/(2 - 2sb/3))", role="lemma")
@cache
def lemma() -> Verdict:
    moment, x, y = "exp(s*(X - Expectation(X)))", "s*Expectation(X)", exponent("Expectation(X**2)")
    return theorem(
        f"Expectation({moment}) <= exp({y})",
        ["X <= b", "b >= 0", "s >= 0", "s*b < 3"],
        random="X",
        steps=[
            (f"{moment} <= (1 + s*X + {exponent('X**2')})/exp({x})", parabola, {"x": "s*X", "c": "s*b"}),
            f"Expectation({moment}) <= (1 + {x} + {y})/exp({x})",
            (shifted, {"x": x, "y": y}),
        ],
        stored="bernstein-lemma",
    )


def at_any_rate() -> Verdict:
    each = exponent("Expectation(X[i]**2)")
    return theorem(
        f"{TAIL} <= exp({exponent('v')} - s*t)",
        [*BOUNDED, "s >= 0", "s*b < 3"],
        "n",
        random="X",
        steps=[
            (f"ForAll(Expectation(exp(s*({CENTRED}))) <= exp({each}), {EACH})", lemma, {"X": "X[i]"}),
            (method, {"X[i]": CENTRED, "c[i]": each, "C": exponent("v")}),
        ],
    )


@result.claim(
    "If X(i) ≤ b and ΣE X² ≤ v, then P(Σ(X - E X) ≥ t) ≤ exp(-t²/(2v + 2bt/3))",
    role="printed",
    assuming="independence",
)
def inequality() -> Verdict:
    return theorem(
        f"{TAIL} <= exp(-t**2/(2*v + 2*b*t/3))",
        [*BOUNDED, "t >= 0", "v + b*t > 0"],
        "n",
        random="X",
        steps=["v >= 0", (at_any_rate, {"s": "t/(v + 2*b*t/3)"})],
        stored="bernstein-inequality",
    )
