"""When a step that is not proved is conditional, refuted, or left unknown."""

import pytest

import boundkit as bk


def steps(paper, timeout=60):
    return bk.check_latex(paper, timeout=timeout, jobs=1, cache=False).steps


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


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $c > 0$. \[ \arg\min_{u \in U} (f(u) + g(u)/c) = \arg\min_{u \in U} (c f(u) + g(u)) \]",
        r"Let $c > 0$. \[ \operatorname{sign}(c x - c y) = \operatorname{sign}(x - y) \]",
        r"We have \[ K(a) + K(b) = J(a b). \] By the lemma, \[ K(a) + K(b) = J(a). \]",
        r"Let $x \in S$. Then \[ x^2 = x. \]",
        r"Let $X$ be an indicator. Then \[ X^2 + X = 2X. \]",
        r"\[ H_{k+1} - H_k \le 1 \]",
        r"Let $C$ be a set, $u, v \in C$ and $a \in [0, 1]$. Then \[ a u + (1 - a) v \in C. \]",
        r"Let $a_i > 0$ for $i \le n$. Then \[ 2a_1 + a_2 \ge a_1. \]",
        r"Let $X \sim N(0, 1)$ and $Y \sim N(0, 1)$ be drawn apart. \[ \mathbb{E}[XY] = 0 \]",
    ],
)
def test_a_step_that_is_true_on_a_fair_reading_is_not_refuted(paper):
    assert steps(paper)[-1].label != "refuted"


@pytest.mark.parametrize(
    ("paper", "mend"),
    [
        (r"By symmetry, \[ \mathbb{E}[2X + Y] = 3\mathbb{E}[X] + \mathbb{E}[Y]. \]", "with 2 in place of 3"),
        (r"It remains to show that \[ e^{f(x)} e^{f(x)} = e^{3 f(x)}. \]", "with 2 in place of 3"),
        (r"\[ f(x) (a + b) + g(x) (a + b) = (f(x) + g(x)) a \]", "if b is added to a"),
        (
            r"We know that \[ |f(x) - g(x)| \le h(x). \] Hence \[ 2|f(x) + g(x)| \le 2h(x). \]",
            "with a minus sign before g(x)",
        ),
    ],
)
def test_a_slip_among_unknown_parts_or_unread_words_is_refuted(paper, mend):
    step = steps(paper)[-1]
    assert (step.label, step.mend) == ("refuted", f"holds {mend}")


@pytest.mark.parametrize(
    "paper",
    [
        r"\[ f(\|u + v\|^2) + 2 \langle u, v \rangle = f(\|v + u\|^2) \]",
        r"Since $c$ is a codeword, \[ H(c) + H(e) = H(e). \]",
        r"\[ 2x + \mathrm{const} = x + x \]",
        r"\[ 2 O(n) = O(n) \]",
        r"Define $J(v) = \|v \odot v - y\|^2$. Note that $J(v) = J(-v)$.",
        r"The sequence repeats, so $Y_{j+3} = Y_{j+6}$.",
        r"Let $g(s) = 0$ for $s > 1$. Then \[ g(u) + c = c + \log(1/u). \]",
        r"The totals agree, so \[ \sum_{j=1}^n (r_j + p(j) - q(j)) = \sum_{j=1}^n r_j. \]",
        r"This is roughly \[ \frac{f(n)}{2} = f(n). \]",
        r"Let $s$ be a random sign. \[ \mathbb{E}[\max(s a, b)] = \mathbb{E}[\max(-s a, b)] \]",
    ],
)
def test_an_edit_that_may_make_no_difference_refutes_nothing(paper):
    assert "refuted" not in [step.label for step in steps(paper)]


def test_an_index_left_loose_is_mended_by_its_sum():
    step = steps(r"Let $n \ge 1$. Then \[ 2 f(i) + 1 = \sum_{i \in S} (f(i) + f(i) + 1). \]")[-1]
    assert step.label == "refuted"
    assert step.mend.startswith("holds with Sum(")


def test_a_tail_bound_for_a_named_law_is_refuted_far_out():
    paper = r"""Let $N \sim \mathrm{Poisson}(r)$ with $r > 0$. Then for any $u > 0$,
    \[ \Pr[N \ge r + u] \le e^{-u^2/(r + u)}. \]"""
    assert steps(paper, timeout=10)[-1].label == "refuted"  # the search for a proof uses its time first


def test_a_mean_that_no_table_has_is_replaced_by_its_value():
    paper = r"""Let $s > 0$. We know that \[ \mathbb{E}[e^{sZ}] = e^{s^2/2}. \]
    Hence \[ \ln \mathbb{E}[e^{sZ}] = s^2/4. \]"""
    step = steps(paper)[-1]
    assert (step.label, step.mend) == ("refuted", "holds with 2 in place of 4")


@pytest.mark.parametrize(
    "paper",
    [
        r"\[ \int_1^3 u^2 + \frac{2}{u} \, du = \frac{26}{3} + 2 \ln 3 \]",
        r"Let $a > 0$ and $b > 0$. Then \[ \inf_{u > 0} (a u^2 - b u) = -\frac{b^2}{4a}. \]",
    ],
)
def test_the_value_of_an_integral_or_an_extreme_is_not_given_up_for_rough_probes(paper):
    assert steps(paper)[-1].label == "proved"


def test_a_tangent_on_the_wrong_side_is_refuted_for_members_of_a_set():
    paper = r"""Let $g : \mathbb{R}^d \to \mathbb{R}$ be convex, and let $u, v \in K$. Then
    \[ g(v) \ge g(u) + \langle \nabla g(u), v - u \rangle, \] and so
    \[ g(u) - g(v) \ge \langle \nabla g(u), u - v \rangle. \]"""
    step = steps(paper, timeout=10)[-1]
    assert (step.label, step.mend) == ("refuted", "holds with <= in place of >=")


@pytest.mark.parametrize(
    "text",
    [
        r"Let $X$ be random. Then \[ \Pr[|X - \mathbb{E}[X]| \ge t s] \le 1/t^2, \] where $t > 1$.",
        r"Let $Y \ge 0$ be the largest load. Therefore $\Pr[Y^2 \ge n] \le 1/2$.",
        r"Let $X$ be the number of hits. Thus we have $\mathrm{Var}[X] \le \mathbb{E}[X]$.",
        r"This implies \[ a \ge 1 - 2b, \text{ which is violated for all } a < 1 - 2b. \]",
        r"For this kernel the offset vanishes, and so $e = 0$.",
    ],
)
def test_what_is_not_meant_for_all_values_is_not_refuted(text):
    assert "refuted" not in [step.label for step in bk.check_latex(text, timeout=20, jobs=1).steps]
