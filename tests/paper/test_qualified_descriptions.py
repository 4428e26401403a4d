"""Words that look like a hypothesis and say something else, and hypotheses that have no theory."""

import pytest

import boundkit as bk

CONVEX = r" Then \[ f(1) \le (f(0) + f(2))/2. \]"
RISING = r" Then \[ f(1) \le f(2). \]"
LIPSCHITZ = r" Let $x, y \in \mathbb{R}^d$. Then \[ |f(x) - f(y)| \le L \|x - y\|_2. \]"
SYMMETRIC = r" Then \[ A^\top = A. \]"
WHOLE = r" Then \[ m^2 \ge m. \]"
FIXED = r" Then \[ \mathbb{E}[Y^2] = \mathbb{E}[Y]^2. \]"
SIGNED = r" Then \[ \mathbb{E}[|X|] = \mathbb{E}[X]. \]"
TOTAL = r" Then \[ \sum_{i=1}^m p_i = 1. \]"
IDENTITY = r" Let $x \in \mathbb{R}^d$. Then \[ I x = x. \]"


def last_label(paper):
    return bk.check_latex(paper, timeout=30, jobs=1, suggestions=False, cache=False).steps[-1].label


@pytest.mark.parametrize(
    "paper",
    [
        "Let $f$ be geodesically convex." + CONVEX,
        "Let $f$ be pseudo convex." + CONVEX,
        "Suppose that $f$ is convex near $0$." + CONVEX,
        "Let $f(e^x)$ be convex." + CONVEX,
        r"Note that $f(x)$ is increasing for $x \le 0$." + RISING,
        "Suppose that $f$ is increasing for large $x$." + RISING,
        "The function $f$ is increasing on the negative reals." + RISING,
        "Let $f$ be first increasing and then decreasing." + RISING,
        r"Let $f_t$ be increasing in $t$. Then \[ f_t(1) \le f_t(2). \]",
        r"Let $f_n$ be an increasing sequence of functions. Then \[ f_n(1) \le f_n(2). \]",
        r"Let $f$ be $L$-Lipschitz w.r.t. $\|\cdot\|_1$." + LIPSCHITZ,
        r"Let $f$ be $L$-Lipschitz in the $\ell_1$ norm." + LIPSCHITZ,
        "Let $A$ be a skew-symmetric matrix." + SYMMETRIC,
        "Let $A$ be an asymmetric matrix." + SYMMETRIC,
        "Suppose that $m$ is not an integer." + WHOLE,
        "Let $m$ be a half-integer." + WHOLE,
        "Let $m$ be the expected number of samples." + WHOLE,
        "Let $m$ be a constant that depends on the dimension." + WHOLE,
        "Let $m$ be a dimension-free constant." + WHOLE,
        r"Let $m \in \mathbb{Z} \cup [0,1]$." + WHOLE,
        r"Let $m \in \mathbb{Z}[\sqrt{2}]$." + WHOLE,
        "Let $Y$ be the loss of a fixed hypothesis." + FIXED,
        "Suppose that $Y$ is not constant." + FIXED,
        "Suppose that $Y$ is non-deterministic." + FIXED,
        "Let $X$ be a random variable with nonnegative mean." + SIGNED,
        "Let $X$ be positive with probability $1/2$." + SIGNED,
        "Let $X, Y$ be positively correlated." + SIGNED,
        r"Let $X$ be an uncentered random variable. Then \[ \mathbb{E}[X] = 0. \]",
        r"Let $X$ be sub-Gaussian with variance $v$. Then \[ \mathrm{Var}(X) \ge v. \]",
        r"Let $y$ be the false negative rate. Then \[ 2y < y. \]",
        r"Let $p \in \Delta_K$." + TOTAL,
        r"Let $p$ be a distribution on $\{0, \dots, m\}$." + TOTAL,
        r"Let $I \in \mathbb{R}^{d \times d}$ be the Fisher information matrix." + IDENTITY,
        r"Let $x = \pm 1$ and $y = \pm 1$. Then \[ x = y. \]",
    ],
)
def test_a_false_step_is_not_proved(paper):
    assert last_label(paper) not in ("proved", "follows")


@pytest.mark.parametrize(
    "paper",
    [
        "Let $f$ be strictly convex." + CONVEX,
        "Let $f$ be a continuously differentiable convex function." + CONVEX,
        "Let $f(x)$ be increasing in $x$." + RISING,
        r"Let $f$ be $L$-Lipschitz w.r.t. $\|\cdot\|_2$." + LIPSCHITZ,
        "Let $f$ be $L$-Lipschitz for $L > 0$." + LIPSCHITZ,
        "Let $A$ be a real symmetric matrix." + SYMMETRIC,
        "Let $m$ be a non-negative integer." + WHOLE,
        "Let $m$ be the number of samples." + WHOLE,
        r"Let $m \in \mathbb{N} \cup \{0\}$." + WHOLE,
        "Let $Y$ be a fixed constant." + FIXED,
        r"Let $p \in \Delta_m$." + TOTAL,
        "Let $p$ be a distribution over $[m]$." + TOTAL,
        r"Let $I$ be the $d \times d$ identity matrix." + IDENTITY,
        r"Let $x = \pm 1$. Then \[ x^3 = x. \]",
    ],
)
def test_a_true_step_in_like_words_is_proved(paper):
    assert last_label(paper) == "proved"


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $x \in \{-1,1\}^n$. Then \[ \|x\|_2^2 = n. \]",
        r"Let $x, y \in \mathbb{R}^n$ with $x \perp y$. Then \[ \|x + y\|^2 = \|x\|^2 + \|y\|^2. \]",
        r"Let $x \in \{a, -a\}$. Then \[ x^2 = a^2. \]",
        r"Let $x \in 2\mathbb{Z}$. Then \[ \lfloor x/2 \rfloor = x/2. \]",
        r"Let $n \equiv 0 \pmod 2$. Then \[ 2 \lfloor n/2 \rfloor = n. \]",
        r"Let $x \ll 1$ and $x > 0$. Then \[ x^2 \le x. \]",
    ],
)
def test_no_point_passes_for_meeting_a_hypothesis_that_has_no_theory(paper):
    assert last_label(paper) == "unknown"
