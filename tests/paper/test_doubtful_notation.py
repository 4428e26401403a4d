"""Steps about vectors, sets and calculus whose notation has a second meaning get no verdict."""

import pytest

import boundkit as bk

DECLARED = {"functions": "f", "vectors": "x y", "sets": "S"}
PARALLELOGRAM = r"\[ \|x+y\|^2 + \|x-y\|^2 = 2\|x\|^2 + 2\|y\|^2 \]"


def last_label(paper):
    return list(bk.check_latex(paper, timeout=60, suggestions=False, **DECLARED))[-1].label


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $\Gamma(t)$ denote the number of mistakes. \[ \Gamma(3) \le 1 \]",
        r"Let $\Gamma(t)$ denote the number of mistakes. \[ \Gamma(1) = 1 \]",
        r"Let $\Gamma = 2$. \[ \Gamma(1 + 2) = 6 \]",
        r"Logarithms are to base 2. \[ \mathrm{kl}(1 \| 1/2) = 1 \]",
        r"Let $u = h^2$. \[ \sum_{h \in S} u = |S| u \]",
        r"\[ \lim_{n \to \infty} \frac{k}{n} = 1/2 \]",
        r"\[ \int_0^1 2 t p \, dt = \int_0^1 p \, dt \]",
        r"Let $p$ be a density. \[ \int_0^1 p \, dt = p \]",
        rf"Let $\|\cdot\|$ be any norm. {PARALLELOGRAM}",
        rf"Here $\|\cdot\|$ is the $\ell_1$ norm. {PARALLELOGRAM}",
        rf"Let $\|x\| := \max_i |x_i|$. {PARALLELOGRAM}",
        rf"We work in a Banach space. {PARALLELOGRAM}",
        r"Let $x, y \in \mathbb{C}^n$. \[ \langle x, y \rangle = \langle y, x \rangle \]",
        r"\[ \langle Ax, y \rangle = \langle x, Ay \rangle \]",
        r"\[ \langle (1 - H(t)) x, y \rangle = \langle x, (1 - H(t)) y \rangle \]",
        r"Suppose $\|x\|_1 \le 1$. \[ \langle x, y \rangle \le \|y\| \]",
        r"Suppose $\|x\|_1 = 1$. \[ \langle x, y \rangle \le \|y\| \]",
        r"Suppose $\max_i |x_i| \le 1/d$. \[ \langle x, y \rangle \le \|y\| \]",
        r"Assume \[ \|x\|_\infty \le 1/d \] Then \[ \langle x, y \rangle \le \|y\| \]",
        r"Assume \[ \max_i |x_i| \le 1/d \] Then \[ \langle x, y \rangle \le \|y\| \]",
        r"\[ \mathbb{E}\|x\|^2 - (\mathbb{E}\|x\|)^2 = 0 \]",
        r"Let $S = \{1, 2\}$. \[ \sum_{h \in S} h = |S| + 1 \]",
        r"Put \[ S = \{1, 2\} \] Then \[ \sum_{h \in S} h = |S| + 1 \]",
        r"Let $S \subseteq [0, 1]$. \[ \sum_{h \in S} h \le |S| \]",
        r"Let $S$ be the primes below ten. \[ \sum_{h \in S} h \ge |S| \]",
        r"Let $h \in S$ and suppose $f(h) = 0$. \[ \sum_{h \in S} f(h) = 0 \]",
        r"Let $h \in S$ and suppose $h \ge 1$. \[ \sum_{h \in S} h \ge |S| \]",
        r"Suppose $f(t) = 0$. \[ \int_0^1 f(t) \, dt + 1 = 1 + f(t) \]",
    ],
)
def test_a_doubtful_step_has_no_verdict(paper):
    assert last_label(paper) in ("unknown", "unread")


@pytest.mark.parametrize(
    ("paper", "label"),
    [
        (r"Here $\Gamma$ is the gamma function. \[ \Gamma(3) = 6 \]", "refuted"),
        (r"Suppose $\lim_{k \to \infty} r_k = c$ and $c > 0$. \[ c + 1/c \ge 2 \]", "proved"),
        (r"Since $\Gamma(1) = 1$, \[ \Gamma(3) = 2 \]", "proved"),
        (r"\[ \int_0^1 2 t p \, dt = p \]", "proved"),
        (r"Let $u = t^2$. \[ \int_0^1 u \, dt = 1/3 \]", "proved"),
        (r"Let $k = n/2$. \[ \lim_{n \to \infty} \frac{k}{n} = 1/2 \]", "proved"),
        (r"For $a > 0$, \[ \int_0^1 a t \, dt \ge 0 \]", "proved"),
        (rf"Here $\|\cdot\|$ is the Euclidean norm. {PARALLELOGRAM}", "proved"),
        (r"Let $\|\cdot\|$ be any norm. \[ \|x - y\|_2 = \|y - x\|_2 \]", "proved"),
        (r"For $L > 0$, \[ \|L x\| = L \|x\| \]", "proved"),
        (r"Suppose $\|x\| \le 1$. \[ \|x + y\|^2 \le \|x\|^2 + \|y\|^2 \]", "refuted"),
        (r"Let $h \in S$. \[ \sum_{h \in S} 2 = |S| \]", "refuted"),
    ],
)
def test_a_plain_step_keeps_its_verdict(paper, label):
    assert last_label(paper) == label


def test_a_property_is_of_the_function_whose_gradient_is_taken():
    step = r"\[ \langle \nabla f(x), x - y \rangle \ge \langle \nabla f(y), x - y \rangle \]"
    assert last_label(f"Let $f$ be convex. {step}") in ("proved", "unknown")
