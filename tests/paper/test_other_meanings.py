"""A step that holds on the usual reading of its notation, and one like it that the text makes false."""

import pytest

import boundkit as bk

ENTROPY = r"The entropy of $X$ is defined as \[ H(X) := -\sum_x P_X(x) \log P_X(x). \]"
SIGNS = r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables."
FLIPPED = r"\E_{?} \sup_f \sum_{i=1}^n -\sigma_i f(x_i) = \E_{?} \sup_f \sum_{i=1}^n \sigma_i f(x_i)"
FALLING = r"For all $k$, \[ f(x_{k+1}) \le f(x_k). \]"

# Each is a text and a step with a ? in them, what makes the step true there, and what makes it false.
ENTROPIES = [
    ("Let $H$ denote the ?entropy.", "H(X,Y|Z) = H(X|Z) + H(Y|X,Z)", "Shannon ", "min-"),
    ("Here $H(X)$ is the ? entropy.", "H(X,Y) - H(X) = H(Y|X)", "usual", r"R\'enyi"),
    (r"Define \[ H(X) := -\E[\log ?_X(X)]. \]", r"H(X,Y) \ge H(X)", "P", "p"),
    (ENTROPY + r" Let $X \sim ?$.", r"H(X|Y) \ge 0", r"\mathrm{Ber}(1/2)", "N(0, 1)"),
    (
        r"Define \[ ?. \]",
        "H(Y,Z) - H(Z,Y) = 0",
        r"H(p) := -\sum_x p(x) \log p(x)",
        r"H(p,q) := -\sum_x p(x) \log q(x)",
    ),
    ("Let $A$ be a ?.", r"I(AX;Y) \ge I(X;Y)", "random variable", "matrix"),
]
MASSES = [
    ("Let $q(y|x)$ be the ?.", "q(y|x) q(x) = q(x|y) q(y)", "posterior", "proposal kernel"),
    ("", r"\sum_{x \in ?} P_X(x) f(x) = \E[f(X)]", r"\mathcal{X}", r"\mathcal{X}'"),
    ("", r"\sum_{k=1}^{?} p(k|x) + \sum_{k=1}^K p(k|x) = 2", "K", "m"),
    ("", r"\E_{i \sim p}[f(i)] + ? = \sum_{i=1}^k p(i) f(i) + ?", "1", r"\sum_{j=k+1}^n p(j)"),
    ("", r"\E_{x \sim p}[f(x)] = \int? p(x) f(x) dx", r"_{-\infty}^\infty", r"_\infty^{-\infty}"),
    ("", r"\sum_x ? - P(y) = \sum_x P(x,y) - P(y) + \sum_x P(x,y) - P(y)", "P(x,y)", "P(y,x)"),
    (SIGNS, FLIPPED, r"\sigma_1,\dots,\sigma_n", r"\sigma_n"),
    (SIGNS, FLIPPED, r"\sigma", r"\sigma_1,\dots,\sigma_{n-1}"),
]
RANGES = [
    (r"For every $k$?, \[ a_{k+1} \le a_k. \]", r"a_T \le a_0", "", " that is not a restart"),
    (r"For all $t$?, \[ a_{t+1} \le a_t. \]", r"a_T \le a_0", "", " for which the test passes"),
    ("", r"\Pr[\max_i X_i > t] \le \sum_{i=1}^{?} \Pr[X_i > t]", "n", "n-1"),
    ("", r"\Pr[\sup_h Z(h) > t] \le \sum_{h \in ?} \Pr[Z(h) > t]", r"\mathcal{H}", r"\mathcal{H}'"),
    ("", r"\sum_i a_i = \sum_{i=1}^{?} a_i", "n", "n-1"),
    ("", r"\sum_{j=?, j \ne i}^n a_j = \sum_{j=?}^n a_j - a_i", "1", "2"),
    ("", r"\sum_{j=1, j \ne i}^{?} a_j = \sum_{j=1}^{?} a_j - a_i", "n", "n-1"),
    (FALLING, r"f(x_t) \le f(x_{?})", "0", "10"),
    (FALLING + r" Let $t \ge ?$ be an integer.", r"f(x_t) \le f(x_1)", "1", "0"),
]
CALCULUS = [
    ("", r"\nabla_w ((y - ?)^2 + \|w\|^2) = 2 w", "b", r"\hat{y}"),
    (r"Let $a$ be chosen ? depending on $x$.", r"\frac{\partial}{\partial x} (a x) = a", "not", ""),
    ("", r"\frac{\partial}{\partial \theta} (\theta + \log ?) = 1", "c", "Z"),
    ("Here $z$ depends on $?$.", r"\frac{\partial}{\partial w} (w z) = z", "x", "w"),
    ("", r"\frac{\partial}{\partial w} ((y - ?)^2 + \lambda w^2) = 2 \lambda w", "b", r"\hat{y}"),
    (
        "",
        r"\frac{\partial (xu)}{\partial x}+\frac{\partial ?}{\partial t} = u+\frac{\partial ?}{\partial t}",
        "v",
        "u",
    ),
    ("", r"y + \frac{\partial ?}{\partial x} = y", "3", "y"),
    ("", r"y + \frac{d}{dx} ?^2 = y", "3", "y"),
    ("", r"\int_0^1 (f(t) + 1) d? = \int_0^1 f(t) d? + 1", "t", "W_t"),
]


def holds(text):
    return bk.check_latex(text, timeout=20, suggestions=False, jobs=1).steps[-1].label in (
        "proved",
        "follows",
    )


@pytest.mark.parametrize(("before", "step", "true", "false"), ENTROPIES + MASSES + RANGES + CALCULUS)
def test_only_the_true_one_holds(before, step, true, false):
    text = rf"{before} Then \[ c_0 = {step} \]"
    assert holds(text.replace("?", true))
    assert not holds(text.replace("?", false))


def test_equal_laws_are_equal_at_equal_values_only():
    assert holds(r"Suppose that $P_{X|Y} = P_X$. Then \[ c_0 = P_{Y|X} = P_Y \]")
    assert not holds(r"Suppose that $P_X = P_Y$. Then \[ c_0 = P_{X|Y} = P_{Y|X} \]")
