"""Routine steps of whole passages, each beside the slips that must not be proved in its place."""

import pytest

from boundkit.paper.api import check_latex, read_source
from boundkit.paper.argument.search import argue
from boundkit.paper.asking import Asker
from boundkit.paper.document.options import Options
from boundkit.paper.document.reading import read_document

ARRAYS = r"Let $A \in \mathbb{R}^{d \times d}$ and $u, v, y \in \mathbb{R}^d$. "
RANDOM = (
    r"Let $x, z \in \mathbb{R}^d$ be random vectors, and let $v \in \mathbb{R}^d$ be a fixed vector. "
    r"Let $A \in \mathbb{R}^{d \times d}$ be a fixed matrix. "
)
# The text before the step, the step, and its slips.
CASES = [
    (
        ARRAYS + r"Let $f(w) = \frac12 \|Aw - y\|_2^2$.",
        r"\nabla f(u) = A^\top (Au - y)",
        r"\nabla f(u) = A (Au - y)",
        r"\nabla f(u) = 2 A^\top (Au - y)",
        r"\nabla f(u) = A^\top (Av - y)",
    ),
    (
        ARRAYS + r"Let $F(w) = \frac1n \sum_{i=1}^n f_i(w) + \lambda \|w\|_2^2$.",
        r"\nabla F(u) = \frac1n \sum_{i=1}^n \nabla f_i(u) + 2 \lambda u",
        r"\nabla F(u) = \frac1n \sum_{i=1}^n \nabla f_i(u) + \lambda u",
    ),
    (
        ARRAYS + r"Let $f(w) = \langle w, y \rangle$. Let $g(w) = \langle w, r \rangle$, where $r = A w$.",
        r"\nabla f(u) = y",
        r"\nabla g(w) = r",
    ),
    (
        ARRAYS + r"Let $B > 0$.",
        r"\sup_{\|w\|_1 \le B} \langle w, u \rangle = B \|u\|_\infty",
        r"\sup_{\|w\|_1 \le B} \langle w, u \rangle = B \|u\|_1",
        r"\inf_{\|w\|_1 \le B} \langle w, u \rangle = B \|u\|_\infty",
        r"\inf_{\|w\|_2 \le B} |\langle w, u \rangle| = -B \|u\|_2",
        r"\sup_{\|w\|_2 \le B} \langle w, u \rangle = \|u\|_2",
    ),
    (
        RANDOM,
        r"v^\top \mathbb{E}[x x^\top] v = \mathbb{E}[\langle v, x \rangle^2]",
        r"x^\top \mathbb{E}[x x^\top] x = \mathbb{E}[\langle x, x \rangle^2]",
        r"\mathbb{E}[x] \mathbb{E}[z]^\top = \mathbb{E}[x z^\top]",
    ),
    (
        RANDOM,
        r"\mathbb{E}[A x x^\top A^\top] = A \mathbb{E}[x x^\top] A^\top",
        r"\mathbb{E}[A x x^\top A^\top] = A^\top \mathbb{E}[x x^\top] A",
        r"\mathbb{E}[z z^\top x] = z z^\top \mathbb{E}[x]",
    ),
    (
        ARRAYS,
        r"\|A u - y\|_2 \le \|A u - v\|_2 + \|v - y\|_2",
        r"\|A u - y\|_2 \le \|A u - v\|_2 + \|v + y\|_2",
    ),
    (
        ARRAYS + r"Let $\eta > 0$.",
        r"\arg\min_w (\langle u, w \rangle + \frac{1}{2\eta} \|w - v\|^2)"
        r" = \arg\min_w \|w - v + \eta u\|^2",
        r"\arg\min_w (\langle u, w \rangle + \frac{1}{\eta} \|w - v\|^2)"
        r" = \arg\min_w \|w - v + \eta u\|^2",
    ),
    (
        r"Let $r = w^2$.",
        r"\arg\max_w (3 - 2 f(w)) = \arg\min_w f(w)",
        r"\arg\min_w (3 - 2 f(w)) = \arg\min_w f(w)",
        r"\arg\min_w c f(w) = \arg\min_w f(w)",
        r"\arg\min_w (f(w) + r) = \arg\min_w f(w)",
        r"\arg\min_{w > 0} f(w) = \arg\min_w f(w)",
    ),
    (
        ARRAYS + r"Let $H = \{x \mapsto \langle w, x \rangle : \|w\|_2 \le 1\}$.",
        r"\sup_{h \in H} f(h(u)) = \sup_{\|w\|_2 \le 1} f(\langle w, u \rangle)",
        r"\sup_{h \in H} f(h(u)) = \sup_{\|w\|_2 \le 1} f(\langle w, v \rangle)",
    ),
    (
        r"Best fit: $\hat h \in \arg\min_{h \in H} f(h)$. Let $h^* \in \arg\min_{h \in H} g(h)$. \section{B}",
        r"f(\hat h) \le f(h^*)",
        r"g(\hat h) \le g(h^*)",
        r"f(\hat h) = f(h^*)",
    ),
    (
        r"Let $w_t, g_t \in \mathbb{R}^d$.",
        r"\mathbb{E}[\langle w_t, g_t \rangle] = \mathbb{E}[\mathbb{E}[\langle w_t, g_t \rangle \mid w_t]]",
        r"\mathbb{E}[\langle w_t, g_t \rangle] = \mathbb{E}[\langle w_t, g_t \rangle \mid w_t]",
        r"\mathbb{E}[\langle w_t, g_t \rangle \mid w_k] = \langle w_t, \mathbb{E}[g_t \mid w_k] \rangle",
    ),
    (
        r"Let $y \in \mathbb{R}^d$.",
        r"\sup_{\|w\| = 1} f(\langle w, y \rangle) \le \sup_{\|w\| \le 1} f(\langle w, y \rangle)",
        r"\sup_{\|w\| \le 1} f(\langle w, y \rangle) \le \sup_{\|w\| = 1} f(\langle w, y \rangle)",
    ),
    (
        r"\begin{theorem} For some $B > 0$, let $g(x) = B x$. If $y > 1$, then $g(y) > B$. \end{theorem}"
        r"\begin{proof}",
        r"B / 3 \le B",
        r"B \le B / 3",
    ),
    (
        r"Let $g_t \in \mathbb{R}^d$ satisfy $\mathbb{E}[g_t \mid w_t] = \nabla f(w_t)$.",
        r"\mathbb{E}[\langle g_t, w_t \rangle] = \mathbb{E}[\langle \nabla f(w_t), w_t \rangle]",
        r"\mathbb{E}[\|g_t\|^2] = \mathbb{E}[\|\nabla f(w_t)\|^2]",
        r"\mathbb{E}[\nabla f_t(w_t) \mid w_t] = \nabla f_t(w_t)",
    ),
    (
        r"Let $w_t, g_t \in \mathbb{R}^d$.",
        r"\mathbb{E}[\|w_t - g_t\|^2 | w_t] = \|w_t\|^2"
        r" - 2 \langle w_t, \mathbb{E}[g_t | w_t] \rangle + \mathbb{E}[\|g_t\|^2 | w_t]",
        r"\mathbb{E}[\|w_t - g_t\|^2 | w_t] = \|w_t\|^2"
        r" - 2 \langle w_t, \mathbb{E}[g_t | w_t] \rangle + \|\mathbb{E}[g_t | w_t]\|^2",
    ),
    (r"Let $d_i > 0$.", r"d_i / \sqrt{d}_i = \sqrt{d_i}", r"d_i / \sqrt{d}_j = \sqrt{d_i}"),
    (r"For some constant $B > 0$ consider the class $H$.", r"B / 2 \le B", r"B \le B / 2"),
    (ARRAYS + r"We have \[ A u + 2 v - y = 0. \]", r"A u + 2 v = y", r"A u - 2 v = y"),
    (
        r"Let $w, x_n \in \mathbb{R}^d$.",
        r"\nabla_w \sum_n \exp(-y_n (w^\top x_n + b)) = -\sum_n y_n x_n \exp(-y_n (w^\top x_n + b))",
        r"\nabla_w \sum_n \exp(-y_n (w^\top x_n + b)) = \sum_n y_n x_n \exp(-y_n (w^\top x_n + b))",
    ),
    (
        r"Let $w \in \mathbb{R}^d$, and let $\mathcal{L}$ be the loss.",
        r"\frac{\partial}{\partial b} (b c + \lambda b^2) = c + 2 \lambda b",
        r"\frac{\partial}{\partial b} (\mathcal{L} + \lambda b^2) = 2 \lambda b",
        r"\frac{\partial}{\partial b} (y - h)^2 = 0",
    ),
    (
        "",
        r"\sum |a_j| |b_j| \le (\sum a_j^2)^{1/2} (\sum b_j^2)^{1/2}",
        r"\sum |a_j| |b_j| \le (\sum a_j^2) (\sum b_j^2)",
    ),
    (r"Let $f$ be $L$-Lipschitz.", r"|f(a) - f(b)| \le 2 L |a - b|", r"|f(a) - f(b)| \le L |a - b| / 2"),
    (
        "",
        r"1 + \sum_{k=1}^\infty \frac{(x^2)^k}{2^k k!} = \exp(x^2 / 2)",
        r"\sum_{k=1}^\infty \frac{(x^2)^k}{2^k k!} = \exp(x^2 / 2)",
    ),
    (
        "",
        r"(\sum_{i=1}^n a_i)^2 = \sum_{i=1}^n a_i^2 + \sum_{i=1}^n \sum_{j \ne i} a_i a_j",
        r"(\sum_{i=1}^n a_i)^2 = \sum_{i=1}^n a_i^2 + 2 \sum_{i=1}^n \sum_{j \ne i} a_i a_j",
        r"\sum_{i=0}^n \sum_{j=1, j \ne i}^n a_j = \sum_{i=0}^n (\sum_{j=1}^n a_j - a_i)",
    ),
    (
        ARRAYS + r"Let $p, q > 1$ and $r > 1$ with $1/p + 1/q = 1$.",
        r"\langle u, v \rangle \le \|u\|_p \|v\|_q",
        r"\langle u, v \rangle \le \|u\|_p \|v\|_p",
        r"\langle u, v \rangle \le \|u\|_p \|v\|_r",
    ),
    (
        ARRAYS + r"Let $B \in \mathbb{R}^{d \times d}$.",
        r"(2 u + v) \odot y = y \odot v + 2 (u \odot y)",
        r"A \odot B = B \odot A",
        r"u \otimes v = v \otimes u",
    ),
    (
        ARRAYS,
        r"\|u \odot u\|_1 = \|u\|_2^2",
        r"\|u \odot v\|_1 = \|u\|_2 \|v\|_2",
        r"\|u \odot u\|_2 = \|u\|_2^2",
    ),
    (
        r"Let $U \in \mathbb{R}^{n \times d}$ with $U^\top U = I$. "
        r"Let $x \in \mathbb{R}^d$ and $y \in \mathbb{R}^n$.",
        r"\|U x\|_2^2 = \|x\|_2^2",
        r"\|U^\top y\|_2^2 = \|y\|_2^2",
    ),
    (
        ARRAYS + r"Suppose that $A u = 3 u$.",
        r"u^\top A^\top A u = 9 \|u\|_2^2",
        r"v^\top A^\top u = 3 v^\top u",
        r"\nabla_u (v^\top A u) = 3 v",
    ),
    (
        r"We have \[ a(x) \le b(x) + c(x), \] \[ b(x) \le d(x) + g(x), \] \[ c(x) \le 2 h(x), \]"
        r" \[ d(x) \le h(x), \] \[ g(x) \le k(x), \] \[ k(x) \le h(x). \]",
        r"a(x) \le 4 h(x)",
        r"a(x) \le 3 h(x)",
    ),
    (
        r"Let $0 < \rho < 1$. For all $k$, \[ f(x_{k+1}) \le \rho f(x_k). \]",
        r"f(x_T) \le \rho^T f(x_0)",
        r"f(x_T) \le \rho^{T+1} f(x_0)",
        r"f(x_T) \le \rho^T f(x_1)",
    ),
    (
        r"Let $w_t, u_t, u \in \mathbb{R}^d$. For all $w \in \mathbb{R}^d$, \[ g(w_t) - g(w) \le c. \]",
        r"g(w_t) - g(u) \le c",
        r"g(u_t) - g(u) \le c",
    ),
    (
        r"Let $n \ge 1$.",
        r"3 n^2 + 5 n = O(n^2)",
        r"3 n^2 + 5 n = O(n)",
        r"3 n = o(n)",
        r"\sqrt{n} \ge O(n)",
        r"\tilde{O}(n) = O(n)",
    ),
    (
        r"Let $0 < \epsilon < 1$.",
        r"(1 - O(\epsilon))^2 - \epsilon = 1 - O(\epsilon)",
        r"O(\epsilon) - O(\epsilon) = O(\epsilon^2)",
        r"O(\epsilon) \le 10^9 \epsilon",
    ),
    (r"Let $T \ge 1$.", r"2 + 3 \sqrt{T} \lesssim \sqrt{T}", r"2 + 3 T \lesssim \sqrt{T}", r"1 \gtrsim T"),
    (r"Let $x_{t+1} = x_t - \eta g_t$.", r"(x_t - x_{t+1}) g_t \ge 0", r"x_t - x_{t+1} \ge 0"),
    (
        r"Let $\eta \in \mathbb{R}$ and $x_{t+1} = x_t - \eta g_t$.",
        r"(x_t - x_{t+1}) \eta g_t \ge 0",
        r"(x_t - x_{t+1}) g_t \ge 0",
    ),
    (
        r"Let $\sigma_1, \dots, \sigma_n$ be independent Rademacher variables.",
        r"\mathbb{E}|\sum_{i=1}^n \sigma_i| \le \sqrt{\mathbb{E}[(\sum_{i=1}^n \sigma_i)^2]}",
        r"\mathbb{E}|\sum_{i=1}^n \sigma_i| \ge \sqrt{\mathbb{E}[(\sum_{i=1}^n \sigma_i)^2]}",
    ),
    (
        r"Define $q(i) = 2 a_i$ for $i \in [k]$. Fix any $S \subseteq [k]$.",
        r"\sum_{i \in S} q(i) = 2 \sum_{i \in S} a_i",
        r"\sum_{i \in T} q(i) = 2 \sum_{i \in T} a_i",
    ),
    (
        "",
        r"a + \int f(x_1) dx_1 \ldots \int f(x_1) dx_n - a = \int f(x_1) dx_1 \ldots \int f(x_1) dx_n",
        r"\int f(x_1) dx_1 \ldots \int f(x_1) dx_n = 1",
    ),
    (
        r"Let $x_{t+1} = x_t - \eta \nabla f(x_t)$.",
        r"x_{t+1} = x_0 - \sum_{k=0}^t \eta \nabla f(x_k)",
        r"x_{t+1} = x_0 - \sum_{k=1}^t \eta \nabla f(x_k)",
    ),
    (
        "Let $E_i$ be events.",
        r"\Pr[\bigcap \overline{E}_i] = 1 - \Pr[\bigcup E_i]",
        r"\Pr[\bigcap \overline{E}_{i+1}] = 1 - \Pr[\bigcup E_i]",
        r"\Pr[\bigcup_i E_{i-1}] \le \Pr[\bigcup_i E_i]",
    ),
    (
        "Take weights $a$ and $c$, where $c = 0$. Think of them as importances, where $a = 0$ means unused.",
        "c (b - 1) = 0",
        "a (b - 1) = 0",
    ),
    ("Thus $y = x + e_i$.", "2 y = 2 (x + e_i)", "f(x + e_i) = f(x + e_{i+1})"),
]


def is_proved(text, step):
    document = read_document(read_source(rf"{text} Then \[ {step}. \]"), Options((), (), 20))
    formula = document.formulas[-1]
    return argue(formula, document.premises(formula), Asker(), 20).verdict.status == "proved"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1])
def test_a_routine_step_is_proved_and_its_slips_are_not(case):
    text, step, *slips = case
    assert [x for x in (step, *slips) if is_proved(text, x)] == [step]


def test_a_step_size_that_is_taken_to_be_positive_is_listed():
    text = r"Let $x_{t+1} = x_t - \eta g_t$. Then \[ x_{t+1} g_t \le x_t g_t. \]"
    step = check_latex(text).steps[-1]
    assert (step.label, "eta >= 0" in step.assumptions) == ("proved", True)


def test_a_step_that_cites_a_remark_in_words_is_not_refuted_for_a_factor():
    text = r"""\begin{remark}\label{size} A cover has few points. \end{remark}
    Let $k > 0$ and $b > 0$. Thus \[ c \le 6 b. \] Then%s \[ c - n \le 6 b k - n. \]"""
    plain, cited = (check_latex(text % x).steps[-1].label for x in ("", r" by Remark \ref{size},"))
    assert plain in ("refuted", "conditional")
    assert cited != "refuted"


def test_a_condition_that_is_cited_from_a_definition_is_among_what_a_step_uses():
    text = r"""\begin{definition} A number $x$ is small if \begin{equation}\label{small} x^2 \le s.
    \end{equation} \end{definition}
    Then by \eqref{small}, \[ 2 x^2 \le 2 s. \]"""
    step = check_latex(text).steps[-1]
    assert (step.label, [(use.line, use.label) for use in step.uses]) == ("follows", [(1, "cited")])
