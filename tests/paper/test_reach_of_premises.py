"""What a careful reader has at hand reaches a step, and goes no further."""

import pytest

import boundkit as bk

SHOWN = ("proved", "follows")


def last(paper):
    return [step.label for step in bk.check_latex(paper, timeout=20, jobs=1) if not step.inline][-1]


def algorithm(body):
    return rf"\begin{{algorithm}} \For{{$t = 1, \dots, T$}} {body} \EndFor \end{{algorithm}}"


UPDATE = r"\State $x_{t+1} \gets x_t - h g_t$"
MOVED = r"Hence \[ x_{t+1} - x_t = -h g_t. \]"
NAMED_DOMAIN = r"Let $S = [0, 1]$, and let $f : S \to \mathbb{R}$ be given by $f(x) = x^2$. Then"
ANY_NORM = r"Let $\|\cdot\|$ be any norm."
EUCLIDEAN = r"For vectors $u, v$, \[ \|u + v\|^2 = \|u\|^2 + 2 \langle u, v \rangle + \|v\|^2. \]"
SIGNS = (
    r"\begin{definition} Let \[ R := \mathbb{E}_s[\max_i s_i], \] where $s_1, \dots, s_n$ are Rademacher"
    r" variables. \end{definition} \section{Later}"
)
SQUARES = r"\[ \mathbb{E}_s[\sum_{i=1}^n s_i^2] = n. \]"
OLD_F = r"\section{One} Define \[ f(x) = x^3. \] \section{Two}"


@pytest.mark.parametrize(
    "paper",
    [
        r"Then the objective function is: \[ J(w) = w^2 + w. \] So \[ J(2u) = 4u^2 + 2u. \]",
        OLD_F + r"Consider the loss $f(z) = z^2$. Then \[ f(-u) = f(u). \]",
        OLD_F + r"In this section, $f(z) = z^2$. Then \[ f(-u) = f(u). \]",
        r"Suppose the loss is $f(z) = z^2$. Then \[ f(-u) = f(u). \]",
        r"\begin{lemma} The function $F : \mathbb{R} \to \mathbb{R}$, \[ F(x) = x^4 \] is even. \end{lemma}"
        r"\begin{proof} We have \[ F(-u) = u^4. \] \end{proof}",
        algorithm(UPDATE) + MOVED,
        r"So the update rule is \[ x^{k+1} = x^k - h g^k. \] \section{Rate} So \[ x^{t+1} - x^t = -h g^t. \]",
        r"Define \[ Z_0 = a, \quad Z_i = a + i b, \quad Z_n = a + n b. \] Then \[ Z_{k+1} - Z_k = b. \]",
        r"We get \[ (a + b)^2 = s^2, \] where we have let $s = a + b$.",
        r"We use the step size $h$. Then \[ a^2 - h \le a^2. \]",
        r"\begin{lemma} If $f$ is $L$-smooth, then it descends. \end{lemma}"
        r"\begin{proof} We have \[ a - 1/L \le a. \] \end{proof}",
        r"Let $Q$ be an orthogonal matrix and $v$ a vector. Then \[ Q^\top Q v = v. \]",
        r"Let $A$ be a PSD matrix. Then \[ A^\top = A. \]",
        r"Assume that each entry of $x$ satisfies $x_i \in \{-1, 1\}$. Then \[ x_1^2 = x_2^2. \]",
        r"\begin{definition} Without loss of generality, assume $a > 0$. \end{definition} So \[ |a| = a. \]",
        r"It is known.\footnote{We have $K = a^2 + b$.} So \[ K - b \ge 0. \]",
        r"Case 1: $a > 0$. Then \[ u \le a. \] Consider the following two cases. Hence \[ u \le 2a. \]",
        r"\begin{lemma} \label{k} Let $a > 0$. Then $u \le a$. \end{lemma}"
        r"\begin{proof}[Proof of \hyperref[k]{Lemma~\ref{k}}] We have \[ |a| = a. \] \end{proof}",
        rf"\chapter{{A}} Words. \chapter{{B}} {EUCLIDEAN} \chapter{{C}} {ANY_NORM}",
        SIGNS + SQUARES,
        r"Let $i \in S$. For $i \in S$, the bound for $i$ is \[ a_i \le b_i. \] Hence \[ 2 a_i \le 2 b_i. \]",
        r"For a coordinate $i$, we get \[ a_i \le b_i. \] Hence \[ 2 a_i \le 2 b_i. \]",
        r"Consider a rotation $R \in \mathbb{R}^{k \times k}$. Then \[ R R^\top = I. \]",
        r"For $x \ge 0$, \[ x (g(x))^2 + x [g(x) - 1]^2 \ge 0. \]",
        NAMED_DOMAIN + r"\[ f(1/2) = 1/4. \]",
        NAMED_DOMAIN + r"for $u \in S$, \[ f(u) = u^2. \]",
        r"We assume $x_j > 0$. Then \[ \sum_{j=1}^n x_j > 0. \]",
        r"Define $f(q) = 1/q$ for $q > 0$, and define $f(q) = 0$ for $q = 0$. So \[ f(2) = 1/2. \]",
        r"Assume that $g$ can be written as $g(w) = 2w + b$. Then \[ g(u + v) = 2u + 2v + b. \]",
        r"We solve \[ \min_w J(w) = w^2 + c w. \] Then \[ J(1) - c = 1. \]",
        r"So \[ a + u \ge a, \] where we used the fact that optimality implies $u \ge 0$.",
        r"So \[ a + u = a + 1. \] We used the fact that $u = 1$.",
        r"Let $x^t$ be vectors, and let $J^t = x^t (x^t)^\top$. Then"
        r"\[ J^t v = \langle x^t, v \rangle x^t. \]",
        r"The covers are small, so \[ |\mathcal{C}_1| \le |\mathcal{C}_1|^2. \]",
        r"We assume $g_t > 0$. Then \[ g_t + g_{t+1} > 0. \]",
    ],
)
def test_a_premise_reaches_the_step(paper):
    assert last(paper) in SHOWN


@pytest.mark.parametrize(
    "paper",
    [
        OLD_F + r"Consider the loss $f(z) = z^2$. Then \[ f(u) = u^3. \]",
        r"Let $f(x) = x^2$. Thus the function is \[ f(x) = x^2 + 1. \]",
        r"Consider the equation $f(z) = z^2$. Then \[ f(u) = u^2. \]",
        r"Suppose $f(z) = z^2$. Then \[ f(u) = u^2. \]",
        r"Suppose the loss is $f(z) = z^2$. Otherwise, \[ f(u) = u^2. \]",
        algorithm(rf"\If{{$g_t > 0$}} {UPDATE} \EndIf") + MOVED,
        algorithm(UPDATE + r"\State $x_{t+1} \gets x_{t+1} / 2$") + MOVED,
        algorithm(r"\State $y_t \gets a$ \State $z_t \gets y_t$ \State $y_t \gets b$")
        + r"So \[ z_t - b = 0. \]",
        algorithm(UPDATE) + algorithm(r"\State $x_{t+1} \gets x_t + g_t$") + MOVED,
        algorithm(UPDATE) + r"\section{Another}" + MOVED,
        algorithm(r"\State $x \gets a$") + r"Hence \[ x - a = 0. \]",
        r"Define \[ x_t = x_{t-1} + a. \] \section{Two} The update rule is \[ x_{t+1} = x_t + b. \]"
        r"So \[ x_{t+1} - x_t = a. \]",
        r"We use the step size $h \ge 0$. Then \[ a - h < a. \]",
        r"We allow a negative step size $h$. Then \[ a - h \le a. \]",
        r"We use the step size $h$. Now let $h$ be a real number. Then \[ a - h \le a. \]",
        r"Let $Q$ be a matrix with orthonormal columns and $v$ a vector. Then \[ Q Q^\top v = v. \]",
        r"Let $Q$ be an orthogonal projection matrix and $v$ a vector. Then \[ Q^\top Q v = v. \]",
        r"\begin{definition} Assume $a > 0$. We call $a$ small if it is. \end{definition} So \[ |a| = a. \]",
        r"Words.\footnote{If $a > 0$, then $|a| + u = a + u$.} So \[ |a| = a. \]",
        r"Words.\footnote{Suppose that the noise is small. Then $K \le a^2$.}"
        r"So \[ K \le 2 a^2. \]",
        rf"\chapter{{A}} Words. \chapter{{B}} {EUCLIDEAN} {ANY_NORM}",
        rf"\chapter{{A}} {ANY_NORM} \chapter{{B}} {EUCLIDEAN}",
        rf"\section{{A}} Words. \section{{B}} {ANY_NORM} \section{{C}} {EUCLIDEAN}",
        SIGNS + r"\[ \sum_{i=1}^n s_i^2 = n. \]",
        SIGNS + r"Let $s_1, \dots, s_n \sim N(0, 2)$. Then" + SQUARES,
        SIGNS + r"Let $s_1, \dots, s_n$ be random variables. Then" + SQUARES,
        r"Let $p(x) := P[X = x]$, where $X = x$ denotes the event. Then \[ X - x = 0. \]",
        r"\begin{definition} It is flat if and only if \[ g(x) = 2x. \] \end{definition} So \[ g(1) = 2. \]",
        r"For a matrix $U$, \[ U \mathrm{diag}(d) U^\top = \mathrm{diag}(d) U U^\top. \]",
        r"For matrices $U$ and $V$, \[ U g(s) V = g(s) U V + 0. \]",
        OLD_F + r"Simplifying, the function is \[ f(x) = x^2. \]",
        r"The solution $y(t) = 3t$ is wrong. Then \[ y(1) = 3. \]",
        r"We do not use the rule $x_{t+1} = 2x_t$. Then \[ x_{t+2} = 4x_t. \]",
        r"Let $P \in \mathbb{R}^{n \times k}$ be an orthogonal matrix. Then \[ P P^\top = I. \]",
        r"Without loss of generality, assume $a > 0$. \begin{theorem} We have \[ |a| = a. \] \end{theorem}",
        NAMED_DOMAIN + r"\[ f(2) = 4. \]",
        r"Define $f(q) = 1/q$ for $q > 0$, and define $f(q) = 0$ for $q = 0$ or $q = -1$. So \[ f(q) = 0. \]",
        r"We find \[ \min_w J(w) = c^2. \] Then \[ J(w) = c^2. \]",
        r"So \[ a + u \ge a, \] where we used the fact that $a > 0$, and hence $u \ge 0$.",
        r"So \[ a + u \ge a, \] where we used the fact that $a > 0$, which implies $u \ge 0$.",
        r"We assume $x_j > 0$. Then \[ x_j + x_k > 0. \]",
        r"\begin{assumption} $x_j > 0$. \end{assumption} Then \[ x_j + x_k > 0. \]",
        r"Let $z_1, \dots, z_n$ be i.i.d. standard normal. Then \[ \mathbb{E}[z_{n+1}] = 0. \]",
        r"Let $z_1, \dots, z_n$ be independent. Then"
        r"\[ \mathbb{E}[z_{n+1} z_1] = \mathbb{E}[z_{n+1}] \mathbb{E}[z_1]. \]",
        r"We have \[ a + b = b + a \quad \text{(for odd $k$, $(-c)^k + c^k = 0$)} \] So \[ (-c)^k = -c^k. \]",
    ],
)
def test_a_premise_goes_no_further(paper):
    assert last(paper) not in SHOWN


def test_a_size_is_no_step():
    report = bk.check_latex(r"Let \[ M = u v^\top \in \mathbb{R}^{n \times p}. \]", jobs=1)
    assert not list(report)
