"""Which questions are kept from the prover."""

import pytest

from boundkit.kernel.language.claims import ANY_FUNCTIONS, read_claim
from boundkit.paper.hopeless import is_hopeless


def hopeless(claim, *assumptions):
    return is_hopeless(read_claim(claim, ANY_FUNCTIONS), [read_claim(x, ANY_FUNCTIONS) for x in assumptions])


@pytest.mark.parametrize(
    "question",
    [
        ("x + y <= 2*x", "x > 0"),
        ("1/n*Sum(a[i], (i, 1, n)) <= n", "n >= 1"),
        ("Eq(f(x + y), f(x))",),
        ("Eq(exp(y), x*x)",),
    ],
)
def test_a_name_that_nothing_limits_breaks_a_claim(question):
    assert hopeless(*question)


@pytest.mark.parametrize(
    "question",
    [
        ("x + y <= x", "y < 0"),
        ("0 <= exp(y) + z**2",),
        ("Eq(y - y, 0)",),
        ("Eq(0*y, 0)",),
        ("Eq((x - x)*y, 0)",),
        ("Eq(x*y, 0)", "Eq(x, 0)"),
        ("Eq(y**0, 1)",),
        ("Eq(Sum(a[i], (i, 1, 0)), 0)",),
        ("Eq(Expectation(c*X), 0)", "Distributed(X, Normal(0, 1))"),
        ("Eq(f(y), 1)", "ForAll(Eq(f(x), 1), x)"),
    ],
)
def test_a_true_claim_goes_to_the_prover(question):
    assert not hopeless(*question)
