"""An integral of an unknown function is monotone only if it runs forwards, against a measure."""

import pytest

import boundkit as bk


def last_step(paper):
    return bk.check_latex(paper, timeout=30, jobs=1, cache=False).steps[-1]


@pytest.mark.parametrize(
    "paper",
    [
        r"We have \[ \int_0^1 e^{f(t)} \, dt > 0. \]",
        r"We have \[ \int_0^\infty f(t)^2 \, dt \ge 0. \]",
        r"Let $x \ge 0$. Then \[ \int_0^x f(t)^2 \, dt \ge 0. \]",
        r"Let $a < b$ and $f(t) \le 1$ for all $t \in [a, b]$. Then \[ \int_a^b f(t) \, dt \le b - a. \]",
        r"We have \[ \int_a^b (f(t) + 1) \, dt = \int_a^b f(t) \, dt + b - a. \]",
    ],
)
def test_an_order_that_is_stated_or_not_needed_is_no_condition(paper):
    assert last_step(paper).label == "proved"


@pytest.mark.parametrize(
    ("paper", "condition"),
    [
        (r"Let $x \in \mathbb{R}$. Then \[ \int_0^x f(t)^2 \, dt \ge 0. \]", "x >= 0"),
        (r"Let $x \in \mathbb{R}$. Then \[ \int_0^x f(t)^2 \, dt + x > 0. \]", "x > 0"),
        (r"Let $a, b \in \mathbb{R}$. Then \[ \int_a^b |f(t)| \, dt + b \ge a. \]", "b >= a"),
    ],
)
def test_an_order_that_is_not_stated_is_a_condition(paper, condition):
    step = last_step(paper)
    assert (step.label, step.suggestion) == ("conditional", (condition,))


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $x \ge 0$. Then \[ \int_0^x e^{f(t)} \, dt > 0. \]",
        r"Let $x < 0$. Then \[ \int_0^x f(t)^2 \, dt \ge 0. \]",
        r"We have \[ \int_\infty^0 f(t)^2 \, dt \ge 0. \]",
        r"We have \[ \int_0^1 f(t)^2 \, dW_t \ge 0. \]",
        r"We have \[ \int_0^t dW_s = t. \]",
        r"We have \[ \int_0^1 dF = 1. \]",
        r"We have \[ \int_A d\mu = \int_A d\nu. \]",
    ],
)
def test_a_false_step_is_not_proved(paper):
    assert last_step(paper).label == "unknown"
