"""When a step that is not proved is conditional, refuted, or left unknown."""

import pytest

import boundkit as bk


def steps(paper):
    return bk.check_latex(paper, timeout=60, jobs=1, cache=False).steps


@pytest.mark.parametrize(
    ("paper", "suggestion"),
    [
        (r"\[ a + b \ge a \]", ("b >= 0",)),
        (r"\[ x^2 \le x \]", ("x >= 0", "x <= 1")),
        (r"\[ \frac{x}{x} = 1 \]", ("x != 0",)),
        (r"\[ n^2 \ge 3n \]", ("n >= 3",)),
        (r"\[ \log 8 = 3 \]", ("logarithms are to base 2",)),
    ],
)
def test_a_missing_condition_is_given_in_its_weakest_form(paper, suggestion):
    (step,) = steps(paper)
    assert (step.label, step.suggestion) == ("conditional", suggestion)


def test_a_stated_range_that_is_too_wide_is_refuted_and_narrowed():
    (step,) = steps(r"Let $k \ge 2$ be an integer. Then \[ \frac{k(k-1)}{2} \ge 2k. \]")
    assert (step.label, step.suggestion) == ("refuted", ("k >= 5",))


@pytest.mark.parametrize(
    ("paper", "mend"),
    [
        (r"\[ (a + b)^2 = a^2 + 4ab + b^2 \]", "2 in place of 4"),
        (r"\[ (f(x) + g(x))^2 = f(x)^2 + 3 f(x) g(x) + g(x)^2 \]", "2 in place of 3"),
        (r"\[ f(x)^2 + g(x)^2 + 1 \le 2 f(x) g(x) \]", ">= in place of <="),
    ],
)
def test_a_near_miss_is_refuted_with_its_mend(paper, mend):
    (step,) = steps(paper)
    assert (step.label, step.mend) == ("refuted", f"holds with {mend}")


@pytest.mark.parametrize(
    "paper",
    [
        r"\[ \mathrm{err} \le 2 \sqrt{d/n} \]",
        r"Let $a > 0$ and $b > 0$. By the choice above, \[ a - b > 0. \]",
        r"Let $m \ge 1$, $g > 0$ and $D > 0$. We have shown \[ m g \le D \sqrt{m}. \]",
        r"\[ f(-x) = f(x) \]",
        r"\[ (f(x) + g(x))^2 = f(x)^2 + g(x)^2 \]",
        r"\[ f(x)^2 \le g(x)^2 \]",
        r"\[ f(x) - g(x) \ge 0 \]",
        r"Let $t > 0$. \[ \Pr[X > t] \le e^{-t^2} \]",
    ],
)
def test_a_step_that_may_rest_on_an_unread_fact_is_not_refuted(paper):
    assert [step.label for step in steps(paper)] == ["unknown"]


def test_a_step_follows_from_one_that_is_not_established():
    first, second = steps(r"\[ f(x) \le g(x) \] Hence \[ 2 f(x) + 1 \le 2 g(x) + 1. \]")
    assert (first.label, second.label) == ("unknown", "follows")


def test_nothing_follows_from_a_refuted_step():
    first, second = steps(r"\[ (a + b)^2 = a^2 + 4ab + b^2 \] So \[ 2(a + b)^2 = 2a^2 + 8ab + 2b^2. \]")
    assert first.label == "refuted"
    assert second.label not in ("proved", "follows")


def test_a_slip_between_two_signs_is_not_hidden_by_its_twin():
    labels = [step.label for step in steps(r"Let $n \ge 1$. \[ \frac{2n}{2} = n^2 = n + 0 \]")]
    assert labels == ["refuted", "refuted"]
