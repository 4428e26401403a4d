"""Derivatives, properties of functions and distributions: a step is proved, and its slips are not."""

import pytest

from boundkit.paper.api import read_source
from boundkit.paper.argument.search import argue
from boundkit.paper.asking import Asker
from boundkit.paper.document.options import Options
from boundkit.paper.document.reading import read_document

SQUARES = r"\frac{\partial}{\partial b} \sum_{i=1}^m (a_i - b)^2"
TANGENT = r"f(u) \ge f(v) + \nabla f(v)^\top (u - v)"
POINTS = r"Let $u, v \in \mathbb{R}^d$."
STEP = r"\mathbb{E}[\langle g, w^* \rangle] = \langle \mathbb{E}[g], w^* \rangle"
NOISE = r"Let $g$ be a random vector."

# The text before it, a true step, and false ones.
CASES = [
    (
        "",
        rf"{SQUARES} = -2 \sum_{{i=1}}^m (a_i - b)",
        rf"{SQUARES} = 2 \sum_{{i=1}}^m (a_i - b)",
        rf"{SQUARES} = -\sum_{{i=1}}^m (a_i - b)",
    ),
    (
        "",
        r"\frac{d}{ds} \log h(2s) = \frac{2 h'(2s)}{h(2s)}",
        r"\frac{d}{ds} \log h(2s) = \frac{h'(2s)}{h(2s)}",
        r"\frac{d}{ds} \log h(2s) = \frac{2 h'(s)}{h(2s)}",
    ),
    (
        "",
        r"\frac{d}{ds} \frac{g(s)}{h(s)} = \frac{g'(s) h(s) - g(s) h'(s)}{h(s)^2}",
        r"\frac{d}{ds} \frac{g(s)}{h(s)} = \frac{g'(s) h(s) + g(s) h'(s)}{h(s)^2}",
    ),
    (
        POINTS,
        r"\nabla_u h(-u^\top v) = -h'(-u^\top v) v",
        r"\nabla_u h(-u^\top v) = h'(-u^\top v) v",
        r"\nabla_u h(-u^\top v) = -h'(-u^\top v) u",
    ),
    (POINTS, r"\nabla_u - \|u\|^2 = -2u", r"\nabla_u - \|u\|^2 = 2u"),
    (
        r"Let $L(r, s) = \sum_{i=1}^m (r x_i - s)^2$.",
        r"\frac{\partial L}{\partial r} = 2 \sum_{i=1}^m (r x_i - s) x_i",
        r"\frac{\partial L}{\partial s} = 2 \sum_{i=1}^m (r x_i - s) x_i",
    ),
    (
        "",
        r"\frac{\partial}{\partial \mathbf{w}} (\|\mathbf{w}\|^2 + \sum_i c_i) = 2 \mathbf{w}",
        r"\frac{\partial}{\partial \mathbf{w}} (\|\mathbf{w}\|^2 + \sum_i w_i) = 2 \mathbf{w}",
    ),
    (r"Let $k = r^2$ and $K(r) = r k$.", r"K(r) = r^3", r"\frac{dK}{dr} = k", r"\frac{d}{dr} K(r) = k"),
    (
        rf"Let $f : \mathbb{{R}}^d \to \mathbb{{R}}$ be $\mu$-strongly convex. {POINTS}",
        rf"{TANGENT} + \frac{{\mu}}{{2}} \|u - v\|^2",
        rf"{TANGENT} + \mu \|u - v\|^2",
        rf"{TANGENT} + \frac{{\mu}}{{2}} \|u + v\|^2",
    ),
    (
        rf"Let $f$ be $\mu$-strongly convex w.r.t. $\|\cdot\|_\infty$. {POINTS}",
        r"f(u) - f(u) = 0",
        rf"{TANGENT} + \frac{{\mu}}{{2}} \|u - v\|^2",
    ),
    (
        r"Let $f : \mathbb{R} \to \mathbb{R}$ and $g : [0, 1] \to \mathbb{R}$ be convex.",
        r"2 f(1) \le f(0) + f(2)",
        r"2 g(1) \le g(0) + g(2)",
    ),
    (
        r"Let $f$ be convex, and $x_1, \dots, x_T \in \mathbb{R}^d$.",
        r"f(\frac{1}{T} \sum_{t=1}^T x_t) \le \frac{1}{T} \sum_{t=1}^T f(x_t)",
        r"f(\frac{1}{T} \sum_{t=1}^T x_t) \ge \frac{1}{T} \sum_{t=1}^T f(x_t)",
    ),
    (
        r"Let $u$ be a minimizer of $f$. Let $v$ be a local minimizer of $f$. "
        r"Let $w$ be the minimizer of $f$ over $C$.",
        r"f(u) \le f(z)",
        r"f(u) < f(z)",
        r"f(v) \le f(z)",
        r"f(w) \le f(z)",
    ),
    (
        r"Let $p_t \in \Delta_K$.",
        r"\sum_{i=1}^K p_{t,i} (c + a_i) = c + \sum_{i=1}^K p_{t,i} a_i",
        r"\sum_{i=2}^K p_{t,i} = 1",
        r"\sum_{t=1}^K p_{t,i} = 1",
        r"p_{t,i} > 0",
    ),
    (
        "",
        r"\sum_{i=1}^n \sqrt{h(i)} \le \sqrt{n \sum_{i=1}^n h(i)}",
        r"\sum_{i=1}^n \sqrt{h(i)} \le \sqrt{\sum_{i=1}^n h(i)}",
        r"\sum_{i=1}^n \sqrt{h(i + 1)} \le \sqrt{n \sum_{i=1}^n h(i)}",
    ),
    (
        "",
        r"\sum_i \sum_j x_i x_j = (\sum_i x_i)^2",
        r"\sum_i (x_i + 1) - \sum_i x_i = \sum_j (y_j + 1) - \sum_j y_j",
    ),
    (
        r"The model is $Y = a + W$, where $W$ is a random variable with $\mathbb{E}[W] = 0$.",
        r"\mathbb{E}[2 W] = 0",
        r"\mathbb{E}[W^2] = 0",
    ),
]


def is_proved(text, step):
    document = read_document(read_source(rf"{text} Then \[ {step}. \]"), Options((), (), 20))
    formula = document.formulas[-1]
    return argue(formula, document.premises(formula), Asker(), 20).verdict.status == "proved"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1])
def test_a_step_is_proved_and_its_slips_are_not(case):
    text, step, *slips = case
    assert [x for x in (step, *slips) if is_proved(text, x)] == [step]


@pytest.mark.parametrize(
    ("text", "is_fixed"),
    [
        (r"Let $w^*$ be a minimizer of $f$.", True),
        (r"Let $w^* = \arg\min_w \sum_{t=1}^T f_t(w)$.", False),
        (r"Let $w^*$ be the best action in hindsight.", False),
        (r"Let $w^*$ be the minimizer of $\hat f$.", False),
    ],
)
def test_an_optimum_leaves_a_mean_only_if_nothing_random_goes_into_it(text, is_fixed):
    assert is_proved(f"{NOISE} {text}", STEP) == is_fixed


def test_a_simplex_that_has_a_formula_need_not_be_the_usual_one():
    text = r"Let $\Delta_K = \{p : \|p\|_1 \le 2\}$ and $q \in \Delta_K$."
    assert not is_proved(text, r"\sum_{i=1}^K q_i = 1")
