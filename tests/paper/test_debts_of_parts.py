"""A part of a step stands for the step only if what was owed on the way there is proved."""

import pytest

import boundkit as bk

SCALED = r" Then \[ c \sup_{x \in S} f(x) = \sup_{x \in S} c f(x). \]"
INTEGRATED = r" Then \[ \int f(x) \, dx = \int g(x) \, dx. \]"


@pytest.mark.parametrize(
    ("paper", "holds"),
    [
        ("Let $c < 0$." + SCALED, False),
        (r"Let $c \in \mathbb{R}$." + SCALED, False),
        ("Let $c > 0$." + SCALED, True),
        (r"Let $f(x) = g(x)$ for all $x \in S$." + INTEGRATED, False),
        ("Let $f(x) = g(x)$ for all $x$." + INTEGRATED, True),
    ],
)
def test_a_debt_outside_a_binder_must_be_paid(paper, holds):
    step = bk.check_latex(paper, timeout=10, jobs=1, cache=False).steps[-1]
    assert (step.label == "proved") is holds
