"""What has no theory is an unknown term: the algebra round it is checked, and nothing more is proved."""

import pytest

import boundkit as bk
from boundkit.notation.meaning.names import public_name


def last_label(tex):
    return bk.check_latex(tex, timeout=10, jobs=1).steps[-1].label


@pytest.mark.parametrize(
    "tex",
    [
        r"\[ \mathrm{KL}(P \| Q) + \mathrm{KL}(P \| Q) = 2 \mathrm{KL}(P \| Q) \]",
        r"\[ H(X \mid Y, Z) - H(X) = -(H(X) - H(X \mid Y, Z)) \]",
        r"\[ \sum_{x \in S} (f(x) + g(x)) = \sum_{y \in S} f(y) + \sum_{z \in S} g(z) \]",
        r"\[ \sum_{(x, y) \in S} 2 \ell(x, y) = 2 \sum_{(u, v) \in S} \ell(u, v) \]",
        r"\[ \sum_{1 \le i \le n} a_i = \sum_{j \in [n]} a_j \]",
        r"\[ \sum_{i : a_i > 0} a_i + \sum_{i : a_i \le 0} a_i = \sum_i a_i \]",
        r"Let $g \in \mathcal{H}$. Then \[ g(x) \le \sup_{h \in \mathcal{H}} h(x) \]",
        r"\[ \int (p(x) + 2 q(x)) \, dx = \int p(x) \, dx + 2 \int q(x) \, dx \]",
        r"\[ \frac{d}{dx} (a x^2) = 2 a x \]",
        r"\[ \lim_{n \to \infty} \frac{n + 1}{n} = 1 \]",
        r"\[ a + a + O(1/n) = 2a + O(1/n) \]",
        r"\[ \ln 2 \approx 0.693 \]",
        r"\[ \Delta n + n \Delta = 2 \Delta n \]",
        r"\[ 2 \Delta x - \Delta x + 1 = \Delta x + 1 \]",
        r"\[ 2/3 \approx 0.66 \]",
        r"\[ e^{-10} \approx 4.5 \times 10^{-5} \]",
        r"\[ |x| = \begin{cases} x & x \ge 0 \\ -x & \text{otherwise} \end{cases} \]",
        r"Let $p \in [0, 1]$. Then \[ p^2 \le p \]",
        r"Let $s \in \{-1, 1\}$. Then \[ s^3 + 1 = s + 1 \]",
    ],
)
def test_true_steps_are_proved(tex):
    assert last_label(tex) == "proved"


@pytest.mark.parametrize(
    "tex",
    [
        r"\[ \mathrm{KL}(P \| Q) - \mathrm{KL}(Q \| P) = 0 \]",
        r"\[ p(x, y \mid z) + 1 = p(x \mid y, z) + 1 \]",
        r"\[ \sum_{i \in S} a_i + 1 = \sum_i a_i + 1 \]",
        r"\[ \sum_{(x, y) \in S} \ell(x, y) = \sum_{(x, y) \in S} \ell(y, x) \]",
        r"\[ \sum_{i < j} a_{ij} = \sum_{i \le j} a_{ij} \]",
        r"\[ |A \cap B| \ge 1 \]",
        r"\[ \sup_{h \in \mathcal{H}} h(x) \le h(x) \]",
        r"\[ g(x) \le \sup_{h \in \mathcal{H}} h(x) \]",
        r"\[ \sup_\theta (\langle w, x \rangle + b) \le \sup_\theta \langle w, x \rangle + \inf_\theta b \]",
        r"Fix $k$ with $a_k \ge 0$. Then \[ \sum_{k=1}^n a_k \ge 0 \]",
        r"\[ \int_0^1 y \, dx = \int_0^1 2 x y \, dx \]",
        r"\[ \int_a^b f(x) \, dx = \int_b^a f(x) \, dx \]",
        r"Suppose $f(x) = g(x)$ at one point. Then \[ \frac{d}{dx} f(x) - \frac{d}{dx} g(x) = 0 \]",
        r"\[ O(n) - O(n) \le 0 \]",
        r"We have \[ a = O(n) \] and \[ b = O(n). \] So \[ a - b \le 0 \]",
        r"\[ \ln 2 \approx 0.70 \]",
        r"For $t > 0$, \[ \frac{\Delta x}{\Delta t} + 1/\Delta t = \frac{x}{t} + 1/\Delta t \]",
        r"\[ \ln 2 \approx 0.692 \]",
        r"Let $x \in \mathbb{R}^d$. Then \[ 2x \in \mathbb{R}^{2d} \]",
        r"\[ \mathbb{E}[X^2] < \infty \]",
    ],
)
def test_steps_that_may_be_false_are_not(tex):
    assert last_label(tex) not in ("proved", "follows")


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        (r"\hat{\theta}^{*}", "thetahatstar"),
        ("D'", "Dprime"),
        (r"x_{\mathrm{max}}", "x_max"),
        (r"\mathcal{H}", "Hcal"),
        (r"\mathrm{err}", "err"),
    ],
)
def test_a_letter_has_the_name_that_users_declare(spelling, name):
    assert public_name(spelling) == name
