"""Steps about masses, densities and entropies, each beside a false neighbour."""

import pytest

import boundkit as bk

ENTROPY = r"The entropy of $X$ is defined as \[ H(X) := -\sum_x P_X(x) \log P_X(x). \] Then"
DIFFERENTIAL = r"The entropy of $X$ is defined as \[ H(X) := -\int f(x) \log f(x) \, dx. \] Then"
RENYI = r"The entropy of $X$ is defined as \[ H(X) := -\log \sum_x P_X(x)^2. \] Then"
SIGNS = r"Let $\sigma_1,\dots,\sigma_n$ be independent Rademacher variables, and $y \in \{-1, 1\}$. Then"
RADEMACHER = r"\E_\sigma \sup_f \sum_{i=1}^n"
MARKOV = r"Suppose that $X \to Y \to Z$. Then"


def holds(step, before=""):
    """The step ends a chain, where no equation is taken for a definition."""
    report = bk.check_latex(rf"{before} \[ c = {step} \]", timeout=20, suggestions=False, jobs=1)
    assert report.steps[-1].tex.split() == step.split()
    return report.steps[-1].label in ("proved", "follows")


@pytest.mark.parametrize(
    ("before", "true", "false"),
    [
        ("", "I(X;Y|Z) = I(Y;X|Z)", "I(X;Y|Z) = I(X;Z|Y)"),
        ("", "H(X,Y|Z) = H(X|Z) + H(Y|X,Z)", "H(X,Y|Z) = H(X|Z) + H(Y|Z)"),
        ("", r"H(X|YZ) \le H(X|Z)", r"I(X;Y|Z) \le I(X;Y)"),
        (ENTROPY, "I(X;X) = H(X)", "I(X;Y) = H(X)"),
        (ENTROPY, r"H(XY) \ge H(Y)", r"H(X|Y) \ge H(Y)"),
        (ENTROPY, r"H(X|Y) = \sum_y P_Y(y) H(X|Y=y)", r"H(X|Y=y) \le H(X)"),
        (MARKOV, r"I(X;Z) \le I(X;Y)", r"I(X;Y) \le I(Y;Z)"),
        ("Let $X$ and $Y$ be independent. Then", "H(X|Y) + 1 = H(X) + 1", "H(X|Y,Z) + 1 = H(X|Z) + 1"),
        ("", "H(X^n|Y) = H(X^{n-1}|Y) + H(X_n|X^{n-1},Y)", "H(X^n|Y) = H(X^{n-1}|Y) + H(X_n|Y)"),
        (
            "",
            r"H(X_1,\dots,X_n) = \sum_{i=1}^n H(X_i|X_1,\dots,X_{i-1})",
            r"H(X_1,\dots,X_n) = \sum_{i=2}^n H(X_i|X_1,\dots,X_{i-1})",
        ),
        ("", r"H(X^n|Y) \le \sum_{i=1}^n H(X_i|Y)", r"H(X^n|Y) \ge \sum_{i=1}^n H(X_i|Y)"),
        (
            ENTROPY,
            r"I(X;Y) = \sum_{x,y} P_{XY}(x,y) \log \frac{P_{X|Y}(x|y)}{P_X(x)}",
            r"I(X;Y) = \sum_{x,y} P_{XY}(x,y) \log \frac{P_{X|Y}(x|y)}{P_Y(y)}",
        ),
        ("", r"\sum_x P_X(x) f(x) = \mathbb{E}[f(X)]", r"\sum_x P_X(x) f(X) = \mathbb{E}[f(X)]"),
        (
            "",
            r"\sum_y P_Y(y) \sum_x P_{X|Y}(x|y) f(x) = \sum_x P_X(x) f(x)",
            r"\sum_y P_Y(y) \sum_x P_{Y|X}(y|x) f(x) = \sum_x P_X(x) f(x)",
        ),
        ("", r"\sum_{x \in A} P_X(x) \le \sum_x P_X(x)", r"\sum_{x \in A} P_X(x) = \sum_x P_X(x)"),
        ("", r"P_{X|Y} \cdot P_Y = P_{Y|X} \cdot P_X", r"P_{X|Y} \cdot P_X = P_{Y|X} \cdot P_Y"),
        (MARKOV, r"P_{X|YZ} \cdot P_Y = P_{XY}", r"P_{Y|XZ} \cdot P_X = P_{XY}"),
        (
            "",
            r"1 - \Pr[\overline{A \cap C} \cup B] \le \Pr[A]",
            r"1 - \Pr[\overline{A \cap C} \cap B] \le \Pr[A]",
        ),
        ("", r"\E_{z \sim q}[f(z)] = \sum_z q(z) f(z)", r"\E_{z \sim q}[f(z)] = \sum_{z \in S} q(z) f(z)"),
        ("", r"\E_{z \sim q}[f(z)] = \int q(z) f(z) dz", r"\E_{z \sim q}[f(z)] = \int_0^1 q(z) f(z) dz"),
        (
            "",
            r"\E_{x \sim p}[f(x)] = \E_{x \sim q}[\frac{p(x)}{q(x)} f(x)]",
            r"\E_{x \sim p}[f(x)] = \E_{x \sim q}[\frac{q(x)}{p(x)} f(x)]",
        ),
        (
            "",
            r"\E_{a \sim \pi(\cdot|s)}[Q(s,a)] = \sum_a \pi(a|s) Q(s,a)",
            r"\E_{a \sim \pi(\cdot|s)}[Q(s,a)] = \sum_a \pi(s|a) Q(s,a)",
        ),
        (
            "",
            r"\E_{q(z|x)}[\log p(x,z) - \log q(z|x)] = \E_{q(z|x)}[\log p(x|z)] - D_{KL}(q(z|x) \| p(z))",
            r"\E_{q(z|x)}[\log p(x,z) - \log q(z|x)] = \E_{q(z|x)}[\log p(x|z)] - D_{KL}(p(z) \| q(z|x))",
        ),
        (
            "",
            r"\E_{z \sim q}[f(z) + 1] = \sum_z q(z) f(z) + 1",
            r"\E_{z \sim q}[f(z) + 1] = \sum_z (q(z) f(z) + 1)",
        ),
        ("", r"p(w|D) = p(D|w) p(w) / p(D)", r"p(w|D) = p(D|w) p(D) / p(w)"),
        ("", r"p(x|y) = \sum_z p(x|y,z) p(z|y)", r"p(x|y) = \sum_z p(x|y,z) p(z)"),
        ("", r"\E[f(X)] = \sum_x \Pr[X = x] f(x)", r"\E[f(X)] = \sum_x \Pr[X = x | Y = y] f(x)"),
        ("", r"\E[X] = \sum_y \Pr[Y = y] \E[X | Y = y]", r"\E[X] = \sum_{y > 0} \Pr[Y = y] \E[X | Y = y]"),
        (
            "",
            r"\E_S \E_\sigma f(S, \sigma) = \E_\sigma \E_S f(S, \sigma)",
            r"\E_S \E_{h \sim Q} f(S, h) = \E_{h \sim Q} \E_S f(S, h)",
        ),
        (
            "",
            r"\log \E_{z \sim q}[p(z) / q(z)] \ge \E_{z \sim q}[\log (p(z) / q(z))]",
            r"\log \E_{z \sim q}[p(z) / q(z)] \le \E_{z \sim q}[\log (p(z) / q(z))]",
        ),
        (
            SIGNS,
            rf"{RADEMACHER} -\sigma_i y_i f(x_i) = {RADEMACHER} \sigma_i f(x_i)",
            rf"{RADEMACHER} \sigma_i z_i f(x_i) = {RADEMACHER} \sigma_i f(x_i)",
        ),
        (
            SIGNS,
            r"\E \sum_{i=1}^n \sum_{j=1}^n \sigma_i \sigma_j = n",
            r"\E \sum_{i=1}^n \sum_{j=1}^n \sigma_i \sigma_j = n^2",
        ),
        (
            "",
            r"\Pr[\max_{i \le n} X_i > t] \le \sum_{i=1}^n \Pr[X_i > t]",
            r"\Pr[\max_{i \le m} X_i > t] \le \sum_{i=1}^n \Pr[X_i > t]",
        ),
        (
            "",
            r"\Pr[\sup_{h \in H} Z(h) > t] \le \sum_{h \in H} \Pr[Z(h) > t]",
            r"\Pr[\sup_{h \in H} Z(h) > t] \le \sum_{h \in G} \Pr[Z(h) > t]",
        ),
    ],
)
def test_a_step_holds_and_its_neighbour_does_not(before, true, false):
    assert holds(true, before)
    assert not holds(false, before)


@pytest.mark.parametrize(
    ("before", "step"),
    [
        ("", "H(X,Y) - H(Y,X) = 0"),  # nothing says that H is an entropy
        ("", r"H(X|Y) \ge 0"),  # it may be a differential one
        (DIFFERENTIAL, r"H(XY) \ge H(X)"),
        (DIFFERENTIAL, "I(X;X) = H(X)"),
        (RENYI, r"H(X,Y) \le H(X) + H(Y)"),
        (ENTROPY, "H(XY) - H(X,Y) = 0"),
        (ENTROPY, "H(P,Q) - H(Q,P) = 0"),
        (ENTROPY, r"H(X^{t-1}) \le H(X^t)"),
        (ENTROPY, r"H(X_1|X_1,\dots,X_{i-1}) = 0"),
        (ENTROPY.replace(r"\log", r"\log_2"), r"H(X) + \sum_x P_X(x) \ln P_X(x) = 0"),
        ("", r"\sum_x P_X(x) \sum_y P_Y(y) f(x,y) = \mathbb{E}[f(X,Y)]"),
        ("", r"\sum_x P_X(x) f(x,Y) = \mathbb{E}[f(X,Y)]"),
        ("", r"P(s'|s) P(s) = P(s|s') P(s')"),  # only a reversible chain has it
        ("", r"\E_{x \sim D}[y f(x)] = y \sum_x D(x) f(x)"),
        ("", r"\E_{x \sim D}[f(x)] = \sum_x D'(x) f(x)"),
        ("", r"\E_{q(x)}[y f(x)] \E_{q(x)}[g(x)] = \E_{q(x)}[f(x)] \E_{q(x)}[y g(x)]"),
        ("", r"\E_{x \sim D}[f(x)] = \sum_{i=1}^n D(x_i) f(x_i)"),
        ("", r"\hat{\E}_{x \sim D}[f(x)] = \sum_x D(x) f(x)"),
        ("", r"\hat{\E}_{q(x)}[f(x)] = \sum_x q(x) f(x)"),
        ("", r"\sum_x \hat{\Pr}[X = x] f(x) = \E[f(X)]"),
        ("", r"\sum_x P_X(x) f(x) = \E_Q[f(X)]"),
        ("", r"\E_S \E_{\xi \sim Q(S)} f(S, \xi) = \E_{\xi \sim Q(S)} \E_S f(S, \xi)"),
        (SIGNS, r"\E_\sigma \sum_{i=1}^n -\sigma_i \hat{g}_i = \E_\sigma \sum_{i=1}^n \sigma_i \hat{g}_i"),
        (SIGNS, r"\E_\sigma \sum_{i=1}^n -\sigma_i f(\sigma) = \E_\sigma \sum_{i=1}^n \sigma_i f(\sigma)"),
    ],
)
def test_what_holds_only_on_some_readings_is_not_proved(before, step):
    assert not holds(step, before)
