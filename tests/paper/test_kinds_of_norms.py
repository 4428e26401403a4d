"""What holds of a norm turns on its exponent, on the dimension, and on whether it sums or integrates."""

import pytest

import boundkit as bk

VECTORS = r"Let $x, y \in \mathbb{R}^d$. "


def last_label(paper):
    return bk.check_latex(paper, timeout=30, jobs=1, cache=False).steps[-1].label


def triangle(index):
    return rf"Then \[ \|x + y\|_{{{index}}} \le \|x\|_{{{index}}} + \|y\|_{{{index}}}. \]"


@pytest.mark.parametrize(
    "paper",
    [
        VECTORS + r"Then \[ \|f(x)\|_1 \le \sqrt{d} \|f(x)\|_2. \]",
        VECTORS + r"Then \[ \|\phi(x)\|_2 \le \sqrt{d} \|\phi(x)\|_\infty. \]",
        VECTORS + r"Then \[ \|x \otimes x\|_1 \le \sqrt{d} \|x \otimes x\|_2. \]",
        r"Let $x_t \in \mathbb{R}^d$. Then \[ \|x_{1:t}\|_1 \le \sqrt{d} \|x_{1:t}\|_2. \]",
        r"Let $x$ be a vector and $m < d$. Then \[ \|x\|_2^2 = \sum_{i=1}^m x_i^2. \]",
        VECTORS + r"Let $0 < \beta < 1$. " + triangle(r"\beta"),
        VECTORS + triangle("1/n"),
        VECTORS + triangle(r"\ell_{1/2}"),
        VECTORS + r"Then \[ \|2x\|_{\ell^0} = 2 \|x\|_{\ell^0}. \]",
        r"Let $X$ be a random variable. Then \[ \|X\|_2 \le \|X\|_1. \]",
        r"Let $f : [0,1] \to \mathbb{R}$. Then \[ \|f\|_\infty \le \|f\|_1. \]",
        r"Let $f, g \in L^2([0,1])$. Then \[ \|f - g\|_\infty \le \|f - g\|_2. \]",
        r"Let $u : [0,1] \to \mathbb{R}$. Then \[ \|u\|_2 \le \|u\|_1. \]",
        r"Let $p, q$ be densities. Then \[ \|p - q\|_2 \le \|p - q\|_1. \]",
    ],
)
def test_a_false_step_is_not_proved(paper):
    assert last_label(paper) not in ("proved", "follows")


@pytest.mark.parametrize(
    "paper",
    [
        VECTORS + r"Then \[ \|x - 2y\|_1 \le \sqrt{d} \|x - 2y\|_2. \]",
        VECTORS + r"Then \[ \|\nabla f(x)\|_1 \le \sqrt{d} \|\nabla f(x)\|_2. \]",
        VECTORS + r"Let $\beta \ge 1$. " + triangle(r"\beta"),
        VECTORS + r"Let $p \ge 1$. " + triangle(r"\ell_p"),
        VECTORS + triangle("t"),
        r"Let $p : [k] \to \mathbb{R}$. Then \[ \|p\|_2 \le \|p\|_1. \]",
        r"Let $x$ be a random vector in $\mathbb{R}^d$. Then \[ \|x\|_2 \le \|x\|_1. \]",
    ],
)
def test_a_true_step_in_like_words_is_proved(paper):
    assert last_label(paper) == "proved"
