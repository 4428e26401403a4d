"""Generated claims, held against an independent evaluator.

A claim that runs out of its short time limit is `unknown`, which every property here allows.
"""

import random
from contextlib import suppress
from fractions import Fraction

import pytest

import boundkit as bk
from boundkit.kernel.language.claims import read_claim
from tests.prover import reference

REAL = ["exp({})", "log(1 + {})", "sqrt({})", "({})**2", "({} + {})", "({} - {})", "{}*{}", "{}/(1 + {})"]
WHOLE = ["2**{}", "factorial({})", "harmonic({})", "floor({}/2)", "({} + {})", "{}*{}", "Sum(k, (k, 1, {}))"]
REALS = [Fraction(k, 8) for k in range(40)] + [Fraction(1, 1000), Fraction(20)]
FAMILIES = {"x": (REAL, [], REALS), "n": (WHOLE, ["n"], [Fraction(k) for k in range(25)])}


def expression(rng, shapes, name, depth):
    if not depth:
        return rng.choice([name, name, "1", "2"])
    return rng.choice(shapes).format(
        *(f"({expression(rng, shapes, name, rng.randrange(depth))})" for _ in "ab")
    )


def truth(claim, point):
    """None where the reference cannot tell. Raises where the claim is undefined."""
    with suppress(reference.DelicateError):
        return reference.value(read_claim(claim), point)
    return None


@pytest.mark.parametrize("name", FAMILIES)
def test_a_verdict_on_a_generated_claim_survives_a_numeric_search(name):
    shapes, integers, values = FAMILIES[name]
    rng, proved = random.Random(0), 0
    for _ in range(30):
        left, right = (expression(rng, shapes, name, 2) for _ in "ab")
        claim = f"{left} {rng.choice(['<=', '<'])} {right} + {rng.randrange(2)}"
        verdict = bk.prove(claim, f"{name} >= 0", integers, timeout=2)
        if verdict.status == "proved":
            proved += 1
            assert all(truth(claim, {name: value}) is not False for value in values), claim
        elif verdict.status == "refuted":
            assert truth(claim, reference.as_point(verdict.counterexample_text)) is not True, claim
    assert proved


# Each is true with no slack and tight at the point, so any slack makes it false there.
TIGHT = [
    ("log(1 + x) + {slack} <= x", ["x > -1"], {"x": 0}),
    ("p*(1 - p)**2 + {slack} <= 4/27", ["0 <= p <= 1"], {"p": Fraction(1, 3)}),
    ("log(x) + {slack} <= x/1000 + log(1000) - 1", ["x > 0"], {"x": 1000}),
    ("harmonic(n) + {slack} <= 1 + log(n)", ["n >= 1"], {"n": 1}),
    ("Sum(2*k - 1, (k, 1, n)) + {slack} <= n**2 + (n - 777)**2", ["n >= 0"], {"n": 777}),
    ("64*ceiling(n/64) >= n + {slack}", ["n >= 1000"], {"n": 1024}),
]


@pytest.mark.parametrize(("claim", "assuming", "point"), TIGHT)
@pytest.mark.parametrize("digits", [3, 40])
def test_a_true_claim_made_false_is_never_proved(claim, assuming, point, digits):
    claim = claim.format(slack=f"1/10**{digits}")
    assert truth(claim, {name: Fraction(value) for name, value in point.items()}) is False
    assert bk.prove(claim, assuming, "n", timeout=1.5).status != "proved"
