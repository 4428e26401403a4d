"""No false step is proved and no true one refuted. Each test stays right when more is decided."""

import pytest

import boundkit as bk

SHOWN = ("proved", "follows")


def displayed(paper, **options):
    return [step.label for step in bk.check_latex(paper, **{"timeout": 20} | options) if not step.inline]


def last(paper, **options):
    """The label of the last step. A paper must have one, since a claim may not pass for a definition."""
    return displayed(paper, **options)[-1]


def lemma(statement, proof, environment="lemma"):
    return rf"\begin{{{environment}}} {statement} \end{{{environment}}} \begin{{proof}} {proof} \end{{proof}}"


@pytest.mark.parametrize("environment", ["lemma", "mytheorem", "hilfssatz"])
@pytest.mark.parametrize(
    "statement",
    [
        r"For any $t > 0$, $u \le t$.",
        r"For $t > 0$ and $s > 0$, $u \le t$ holds.",
        r"For $t > 0$, $s > 0$, $u \le t$, where $s$ is the size.",
        r"If $t > 0$, $u \le t$ and $v \le t$.",
        r"Let $t > 0$. Then there is a rule with $u \le t$.",
        r"Let $t > 0$. The output is stable with $u \le t$.",
        r"Let $t > 0$. There exists a rule such that \[ u \le t. \]",
        r"Let $t > 0$. Then $v \le 1$ for $s > 0$ and $u \le t$.",
        r"Let $t > 0$. Then \[ u = t. \]",
        r"For all $t > 0$, \[ u = t. \]",
        r"Given $t > 0$, $u = t$.",
        r"Assuming $t > 0$, $u \le t$.",
        r"Let $t > 0$; $u \le t$ holds.",
        r"One can choose $u \le t$.",
    ],
)
def test_a_lemma_is_not_assumed_in_its_own_proof(statement, environment):
    paper = lemma(statement, r"We have \[ 2u + t \le 3t. \]", environment)
    assert last(r"\newtheorem{hilfssatz}{Lemma}" + paper) not in SHOWN


@pytest.mark.parametrize(
    "statement",
    [
        r"If $t > 0$, $u \le t$, then all is well.",
        r"Let $t > 0$, $u \le t$. Then all is well.",
        r"Let $t$ be such that $u \le t$. Then all is well.",
        r"For $t > 0$ and $u \le t$, $v \le 1$.",
        r"Suppose that \[ u \le t. \] Then all is well.",
    ],
)
def test_the_hypotheses_of_a_lemma_hold_in_its_proof(statement):
    assert last(lemma(statement, r"We have \[ 2u + t \le 3t. \]")) == "proved"


@pytest.mark.parametrize(
    "paper",
    [
        r"A fair coin has \[ H(Y) = 1. \] For any two variables, \[ H(U) + H(V) = 2 H(U) \]",
        r"Let $a$ be the fixed point. So \[ f(a) = a. \] Hence \[ f(b) + 1 = b + 1 \]",
        r"Let $a$ be such that $f(a) = a$. Then \[ f(b) + 1 = b + 1 \]",
        r"Suppose $f(a) = 2a$. Then \[ f(b) + 1 = 2b + 1 \]",
        r"Let $g(z) = 0$. Then \[ g(y) + y = y \]",
        r"The last weight is \[ w_n = 0. \] So \[ w_1 + w_2 = 0 \]",
        r"The last weight is \[ w_n = 0. \] So \[ \sum_{n=1}^{5} w_n = 0 \]",
        r"Let $f(x) = x$ for $x > 0$. Then \[ f(-1) + 1 = 0 \]",
        r"For $x > 0$ let \[ f(x) = x. \] For $x \le 0$ let \[ f(x) = -x. \] Then \[ f(1) + 1 = 0 \]",
        r"Define \[ f(x) := x \] for $x > 0$, and \[ g(y) := f(y - 1). \] Then \[ g(0) + 1 = 0 \]",
        r"Let $a_i = 0$ for $i > n$. Then \[ a_1 + 1 = 1 \]",
        r"Let $a_i = 0$ for $i \in S$. Then \[ a_1 + 1 = 1 \]",
        r"\[ f(\hat\theta) = 2\hat\theta. \] Then \[ f(y) + 1 = 2y + 1 \]",
        r"After the last round, \[ S_T = T. \] Then \[ S_1 + 1 = 2 \]",
        r"Let $p_j = 1/2$, where $j$ is the true class. \[ p_1 + p_2 = 1 \]",
        r"\[ q := p^2 \] \section{B} For any real $q$, \[ 2q \ge q \]",
        r"Let $q = p^2$. For all $q$, \[ 2q \ge q \]",
        r"We claim that \[ S = n^2. \] Indeed \[ S + 1 = n^2 + 1 \]",
        r"For $i = 1, \dots, n$, \[ i^2 = i \]",
        r"For $x = 0, 1$, \[ x + 1 = 1 \]",
        r"\[ X \overset{d}{=} Y \] \[ X - Y = 0 \]",
        r"\[ S_n = \sum_{i=1}^n i \] \[ S_{n+1} = S_n + n \]",
        r"\[ a = b + c \] \[ b = a + c \]",
        r"\[ f(x + y) = f(x) + f(y) \]",
    ],
)
def test_a_definition_reaches_no_further_than_it_is_stated(paper):
    assert last(paper) not in SHOWN


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $a_i > 0$ for $1 \le i \le n$. Then \[ \sum_{j=1}^{n+1} a_j \ge 0 \]",
        r"Let $a_i > 0$ for $1 \le i \le n$. Then \[ \sum_{i=0}^{n} a_i \ge 0 \]",
        r"Let $a_i > 0$ for $i = 1, \dots, n$. Then \[ 2a_{n+1} \ge a_{n+1} \]",
        r"Let $a_i > 0$ for $i \in S$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ for some $i$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ for odd $i$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ for all $i$ with $b_i > 0$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ for the first few rounds. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0 \ \forall i \ge 2$. Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ ($i = 2, \dots, n$). Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Let $a_i > 0$ for $1 \le i < j \le n$. Then \[ \sum_{j=1}^n a_j \ge 0 \]",
        r"Let $k$ be the best arm. Assume $\mu_k > 0$. Then \[ \sum_{k=1}^n \mu_k \ge 0 \]",
        r"Let $a_1, \dots, a_n > 0$. Then \[ 2a_0 \ge a_0 \]",
        r"Let $a_{\max} > 0$. Then \[ 2a_1 \ge a_1 \]",
        r"Suppose \[ a_i \ge 0 \quad \text{for } i \ge 2. \] Then \[ \sum_{i=1}^n a_i \ge 0 \]",
        r"Suppose \[ a \ge 0 \quad \text{if } b > 0. \] Then \[ 2a \ge a \]",
        r"\[ \sum_{i=1}^n a_i \ge 0 \quad \text{if } a_i \ge 0, \ i \in S \]",
        r"Suppose $a > 0$ whenever $b > 0$. Then \[ 2a \ge a \]",
        r"Suppose $a > 0 \text{ or } b > 0$. Then \[ 2a \ge a \]",
        r"If $a < -1$ or if $a > 1$, \[ 2a \ge a \]",
        r"Without assuming $a > 1$, \[ 2a \ge a \]",
        r"Suppose $a > 1$. Now drop this assumption. \[ 2a \ge a \]",
        r"Case 1: suppose $a > 1$. Case 2: the rest. \[ 2a \ge a \]",
        r"For non-positive $a$, \[ 2a \ge a \]",
        r"Let $a$ be positive or zero. Then \[ 2a > a \]",
    ],
)
def test_a_condition_keeps_its_range(paper):
    assert last(paper) not in SHOWN


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $a_i > 0$ for $1 \le i \le n$. Then \[ \sum_{j=1}^{n} a_j \ge 0 \]",
        r"Let $a_i > 0$ for $i = 1, \dots, n$. Then \[ \sum_{i=1}^{n} a_i \ge 0 \]",
        r"Let $a_i > 0$, $i \in \{1, 2, \ldots, n\}$. Then \[ \sum_{i=1}^{n} a_i \ge 0 \]",
        r"Let $a_i > 0$ for all $i \in [n]$. Then \[ \sum_{i=1}^{n} a_i \ge 0 \]",
        r"Let $a_i > 0$. Then \[ \sum_{i=1}^{n} a_i \ge 0 \]",
        r"Let $a_1, \dots, a_n > 0$. Then \[ \sum_{i=1}^{n} a_i \ge 0 \]",
        r"For $1 \le i \le n$, let $a_i > 0$. Then \[ a_1 + \sum_{i=1}^n a_i \ge 0 \]",
        r"\[ \sum_{i=1}^n a_i \ge 0 \quad \text{if } a_i \ge 0, \ 1 \le i \le n \]",
        r"Let $f(x) = 2x$ for $x > 0$. Then \[ f(1) + f(y^2 + 1) \ge 4 \]",
        r"Let $w_i = 1/n$. Then \[ \sum_{i=1}^n w_i = 1 \]",
        r"Let $x$ be a real number with $x > 0$. Then \[ x + 1/x \ge 2 \]",
        r"Let $M < \infty$ and $M > 1$. Then \[ M^2 > M \]",
        r"Let $v, w \in \mathbb{R}^d$. Then \[ 2(v - \eta w) = 2v - 2\eta w \]",
        r"Let $v \in \mathbb{R}^d$. Then \[ \sum_{i=1}^d v_i^2 \ge 0 \]",
        r"Let $A$ be a matrix. Then \[ A_{ij}^2 \ge 0 \]",
        r"Let $S$ be a finite set. Then \[ |S|^2 + 1 \ge 2|S| \]",
        r"Let $x$ be a vector. \section{B} Let $x > 1$. Then \[ x^2 > x \]",
        r"Suppose $x > 1$. Case 1: suppose $y > 0$. Case 2: the rest. \[ x^2 > x \]",
        r"Both $\log$ and $\exp$ are to base 2. \[ \exp(3) + \log 2 = 9 \]",
        r"Without loss of generality, assume $x > 1$. Then \[ x^2 > x \]",
        r"We set $x = 2$. Then \[ x^2 = 4 \]",
        r"Let $n$ be the size of the set. Then \[ n^2 \ge 0 \]",
        r"Logarithms are natural. For $x > 0$, \[ \log(1 + x) \le x \]",
        r"Here $\log$ is to base 2, and $\ln$ is the natural logarithm. \[ \log 8 + \ln e = 4 \]",
        r"Here $\log_2$ is the binary logarithm. \[ \log e = 1 \]",
        r"\[ \overline{x} + \overline{x} = 2\overline{x} \]",
        r"Let $x \ge 1$. \[ 2x > x \] Note that $x^2 + 1 \ge 2x$. So \[ x^3 \ge x \]",
        r"Let $x > 0$. \[ 2x > x \] For $y > 0$, \[ xy + y > y \]",
        r"Let $x > 0$. \[ 2x > x \] Then \[ x^2 \le x \quad \text{since } x \le 1 \]",
        r"Let $n \ge 1$ be an integer. \[ 2n > n \] For $n > 1$, \[ n^2 \ge 2n \]",
        r"Let $n$ be the size of the sample. Then \[ \sum_{i=1}^n 2i = n^2 + n \]",
        r"Let $w_i = 1/n$ for $i = 1, \dots, n$. Then \[ \sum_{i=1}^n w_i = 1 \]",
        r"Let $a > b$ and $b > c$ and $c > 0$. \[ a^2 > 0 \]",
        r"Let $k \ge 0$ and $m \ge 1$ be integers. \[ k^2 \ge k \]",
        r"\[ a \le b \implies a + 1 \le b + 1, \quad c \le d \implies 2c \le c + d \]",
        r"For integers $k \ge 0$ and $m \ge 0$, \[ m^2 \ge m \]",
        r"Let $k$ and $m \ge 0$ be integers. \[ k^2 \ge k \]",
        r"Let $0 \le k \le m$ be integers. \[ m^2 \ge m \]",
        r"Because $0 \le x \le 1$, \[ x^2 \le x \]",
        r"Let $x > 0$. \[ x^2 \le x \tag{since $x \le 1$} \]",
        r"Let $a > b$. Let $b > 1$. \[ a^2 + a > 2 \]",
        r"Fix $x \in (0, 1]$. Since $x \le 1$, \[ x^2 \le x \]",
        r"Let $x \in (0, 1)$. Suppose $x < 1/2$. \[ 2x^2 < x \]",
        r"Let $x \in [0, 1]$. If $x > 0$, \[ 1/x \ge 1 \]",
        r"For $x \ge 1$, \[ x^2 \ge x \] and for $0 \le x \le 1$, \[ x^2 \le x \]",
        r"\[ x \ge 1 \text{ and } y \ge 1 \implies xy \ge 1 \]",
        r"Let $X$ be an indicator. \[ X^2 + X = 2X \]",
        r"\[ \sum_{i=0}^n 1 = n + 1 \]",
        r"\[ \sum_{i=3}^n 1 = n - 2 \]",
    ],
)
def test_what_is_stated_is_still_used(paper):
    assert last(paper) == "proved"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (r"\mu^*", r"\mu_*"),
        (r"\mu^*", r"\mu^\star"),
        (r"\mu_*", r"\mu_\star"),
        (r"\bar{x}", r"\overline{x}"),
        (r"\hat{x}", r"\widehat{x}"),
        (r"\mathsf{X}", "X"),
        (r"\mathrm{x}", "x"),
        (r"\textbf{x}", "x"),
        (r"\mathtt{err}", r"\mathrm{err}"),
        (r"\mathrm{mu}", r"\mu"),
        ("e", r"\mathsf{e}"),
        (r"x_{\mathrm{i}}", "x_i"),
        ("x_{(1)}", "x_1"),
        ("x_{1:n}", "x_{1,n}"),
        ("f[x]", "f(x)"),
        (r"f\{x\}", "f[x]"),
        ("f_i(x)", "f(i, x)"),
        (r"\mathbb{P}(A)", r"\mathbf{P}(A)"),
        (r"{\bf E}[X]", r"\mathbb{E}[X]"),
        (r"\mathrm{d}", "d"),
        (r"\mathrm{o}", "o"),
    ],
)
def test_symbols_that_look_different_are_not_merged(one, other):
    assert last(rf"\[ {one} + 1 \le {other} + 1 \]") not in SHOWN
    assert last(rf"\[ {one} + 1 > {other} + 1 \]") != "refuted"
    assert last(rf"Let ${one} > 0$. Then \[ {other} + 1 > 1 \]") not in SHOWN


def test_pr_is_the_probability_that_a_letter_p_also_stands_for():
    assert last(r"\[ \mathbb{P}(A) + 1 \le \Pr(A) + 1 \]") == "proved"


def test_a_value_of_a_function_is_not_an_entry_beside_it():
    assert last(r"\[ x(1) + 1 \le x_1 + 1 \]") not in SHOWN


def test_an_option_is_about_the_symbol_as_it_is_written():
    report = bk.check_latex(r"\[ 2\mu^* > \mu^* \] \[ 2\mu_* > \mu_* \]", assuming=r"\mu_* > 0")
    assert [step.verdict == "proved" for step in report] == [False, True]


def test_parse_latex_keeps_such_symbols_apart():
    assert len(bk.parse_latex(r"\mu^* - \mu_* + \bar{x} - \overline{x} + X - \mathsf{X}").free_symbols) == 6
    assert str(bk.parse_latex(r"\overline{x}")) == "xbar"


@pytest.mark.parametrize(
    "words",
    [
        "All logarithms are to base 2.",
        "Logarithms are taken in base $2$.",
        "All logs are base two.",
        r"We write $\log$ for the base-2 logarithm.",
        r"Here $\log$ denotes the binary logarithm, and $\ln$ the natural one.",
        r"We write $\ln$ for the natural logarithm and $\log$ for the logarithm to the base~2.",
        r"We use $\log = \log_2$.",
        r"We write $\log x$ for $\log_2 x$.",
        "The base of the logarithm is 2.",
        r"\footnote{Unless stated otherwise, logarithms have \emph{base} 2.}",
        "Entropy is measured in bits.",
        "All logarithms (e.g. in entropies) are taken to the base of two.",
        "We use 2 as the base of logarithms.",
    ],
)
def test_a_base_that_is_stated_in_words_is_used(words):
    tangent = r"Let $x > 0$. Then \[ \log(1 + x) \le x. \]"
    assert last(f"{words} {tangent}") == last(f"{tangent} {words}") == "refuted"
    assert last(rf"{words} \[ \log 8 = 3 \]") == "proved"
    assert last(f"{words} {tangent}", log_base="e") == "proved"


@pytest.mark.parametrize(
    "words",
    ["Logarithms are to base $b$.", "Logs are to base 2. In the appendix, all logarithms are natural."],
)
def test_a_base_that_is_not_one_number_proves_nothing(words):
    assert last(rf"{words} \[ \log e = 1 \]") == last(rf"{words} \[ \log 2 = 1 \]") == "unread"


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $n$ be an integer with $n \ge 0$. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n \in \mathbb{N}_0$. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n \in \mathbb{N} \cup \{0\}$. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n \in \{0, 1, 2, \dots\}$. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n \in \{0, 5\}$. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n$ be the count, which may be zero. Then \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"There are $n \ge 0$ mistakes. So \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Throughout, $n \ge 0$. \section{B} \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Write $\mathbb{N} = \{0, 1, \dots\}$. For $n \in \mathbb{N}$, \[ 2n > n \]",
        r"Write $\mathbb{R}_+ = [0, \infty)$. For $x \in \mathbb{R}_+$, \[ 2x > x \]",
        r"For $t \in [0, 1]$, \[ B_t + t^2 = B_t + t \]",
        r"For real $t$, \[ B_t + t^2 \ge B_t + t \]",
        r"For every integer $n$, \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"Let $n$ be a non-negative integer. \section{B} \[ \sum_{i=1}^n 1 \ge 1 \]",
        r"\[ \sum_{i=1}^n 1 \ge 1 \] holds for all $n \ge 0$.",
        r"\[ \sum_{i=1}^n 1 \ge 1. \] Here $n \ge 0$.",
        r"Let $x > 0$ and $n \ge 1$ be an integer. \[ x^2 \ge x \]",
        r"Let $x > 0$ and $m, n \ge 1$ be integers. \[ x^2 \ge x \]",
        r"For integers $m, n \ge 1$ and $x > 0$, \[ x^2 \ge x \]",
        r"Let $n \ge 1$. \[ \sum_{i=3}^n 1 \ge 1 \]",
        r"Let $n \ge 0$ be real. \[ n^2 + \binom{n}{2} \ge n + \binom{n}{2} \]",
        r"Let $e$ be the error rate. Then \[ 2e > 5 \]",
    ],
)
def test_no_guess_overrides_a_stated_range(paper):
    assert last(paper) not in SHOWN


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $A, B \in \mathbb{R}^{n \times n}$. Then \[ AB = BA \]",
        r"Let $A$ and $B$ be symmetric $n \times n$ matrices. Then \[ (A + B)^2 = A^2 + 2AB + B^2 \]",
        r"For square matrices $A$, $B$, \[ AB = BA \]",
        r"\[ AB = BA \] where $A$ and $B$ are matrices.",
        r"\[ AB = BA. \] Here $A, B \in M_n$.",
        r"\[ AB = BA \quad \forall A, B \in \mathbb{R}^{n \times n} \]",
        r"For all square matrices, \[ AB = BA \]",
        r"Capital letters denote matrices. \section{B} \[ AB = BA \]",
        r"Let $A, B \succeq 0$. \section{B} If $A \ge 0$, \[ AB = BA \]",
        r"Let $A_1, \dots, A_k$ be matrices. Then \[ A_1 A_2 = A_2 A_1 \]",
        r"Let $A, B$ be matrices and $C = AB$. Then \[ C + A = BA + A \]",
        r"Let $A$ be a matrix. Then \[ |A| \ge 0 \]",
        r"Let $c$ be a scalar and $W$ a matrix. \[ W^2 \ge 0 \]",
        r"Let $A$ be $n \times n$. \[ A^2 \ge 0 \]",
        r"Let $(x, y) \in \mathbb{R}^d \times \mathbb{R}$. \[ |x|^2 = x^2 \]",
        r"Let $X = \mathbb{R}^d$ and $x, y \in X$. \[ (xy)^2 = x^2 y^2 \]",
        r"Let $G$ be a group and $g, h \in G$. Then \[ gh = hg \]",
        r"Let $u, v \in \mathbb{R}^d$. Then \[ |u + v|^2 \ge |u|^2 + |v|^2 + 2|u||v| - 2|uv| + 2uv \]",
        r"For vectors $u$ and $v$, \[ |u \cdot v| = |u| \cdot |v| \]",
        r"Let $u \in \{0, 1\}^d$. Then \[ \max(u, -u) = |u| \]",
        r"Let $z \in \mathbb{C}$. Then \[ z^2 \ge 0 \]",
        r"\newcommand{\C}{\mathbb{C}} For $z \in \C$, \[ |z|^2 = z^2 \]",
        r"Let $z$ be a complex number. Then \[ z^2 + 1 \ne 0 \]",
        r"For complex $z = a + ib$, \[ (a + ib)^2 \ge 0 \]",
        r"Let $A, B \subseteq X$. Then \[ (A - B) + B = A \]",
        r"For finite sets $A$ and $B$, \[ |A + B| \le |A| + |B| \]",
        r"Let $x \in \mathbb{F}_2$. Then \[ x + 2 \ne x \]",
        r"Let $x \in \mathbb{Z}_p$. Then \[ x + 2 \ne x \]",
        r"The iterates $x^k$ satisfy \[ x^{k+1} + x^{k+1} = 2 x^k x^1 \]",
    ],
)
def test_what_is_declared_no_real_number_is_not_taken_for_one(paper):
    assert last(paper) not in SHOWN


@pytest.mark.parametrize(
    "paper",
    [
        r"With step size $\eta$ and $g \ge 1$, \[ 2 - \eta g \le 2 - \eta \]",
        r"The error rate is $p$, so \[ p^2 + p \le 2p \]",
        r"\[ x^3 + x \le 2x. \] We may assume $x \in (0, 1)$.",
        r"\[ \frac{1}{n^2} + \frac{1}{n} \le \frac{2}{n} \]",
        r"\[ (1 - p)^2 (1 - q) \le 1 - pq^2 + p^2 q^2 \]",
        r"Eight symbols carry \[ \log 8 = 3 \] bits.",
        r"Suppose, for a contradiction, that $a < b$. Let $c > 0$. Then \[ ca + 1 \ge cb + 1. \]",
        r"Then \[ 1 = 0, \] which is absurd.",
        r"Let $a < b$. So \[ 2a + 1 \ge a + b + 1, \] which gives $a \ge b$, a contradiction.",
        r"For $x > 0$ and $x > b$, \[ bx + x \ge x \]",
        r"Let $x \ge 2$. \section{B} \[ x^2 + x \ge 3x \]",
        r"\[ x^2 + x \ge 3x. \] This is where we need $x \in [2, 3]$.",
        r"Let $\eta > 0$ be sufficiently small. \[ \eta + \eta^2 \le 2\eta \]",
        r"Let $p > 0$ be the probability of heads. \[ p^2 + p \le 2p \]",
        r"Let $X$ be an indicator. \[ X^2 + X = 2X \]",
        r"At step $n$, \[ x^{n+1} + h x^n = x^n \]",
        r"Otherwise we would have \[ 1 < 0. \]",
        r"\[ S := a + b \] \section{B} The new sum is \[ S = a + b + c \]",
        r"It is tempting to write \[ (a + b)^2 = a^2 + b^2. \]",
        r"The identity \[ (a + b)^2 = a^2 + b^2 \] does not hold.",
        r"One model is \[ y_t = a u_t. \] Another is \[ y_t = y_{t-1} + u_t. \]",
        r"The coordinates obey \[ 2 - w_j^{t+1} = 2 - w_j^t + \eta w_j^t. \]",
        r"Put \[ g(r) := r^2, \] and at the ends let $g(r) = 0$. Then \[ g(1/2) + 1 = 5/4 \]",
        r"Put \[ \rho := \ln L. \] So \[ 2\rho = 2 \ln |\mathcal{V}| \]",
        r"Let $a_i > 0$ for $i = 1, \dots, n$. Then \[ 2a_1 + a_2 \ge a_1 \]",
        r"Let $x \in S$. Then \[ x^2 = x \]",
        r"Let $n \ge 2$ be an even integer. Then \[ \lfloor n/2 \rfloor = n/2 \]",
        r"Let $n \ge 3$ be an odd integer. Then \[ \lfloor n/2 \rfloor = (n - 1)/2 \]",
        r"Let $n \ge 2$ be a power of two. Suppose $n \ge 4$. Then \[ \lfloor n/4 \rfloor = n/4 \]",
        r"For every even integer $n \ge 2$, \[ \lfloor n/2 \rfloor = n/2 \]",
        r"For $n \ge 2$ even, \[ \lfloor n/2 \rfloor = n/2 \]",
        r"Let $n \ge 2$. \[ \lfloor n/2 \rfloor = n/2, \] since $n$ is even.",
        r"Let $n \ge 2$. \[ \lfloor n/2 \rfloor = n/2. \] This holds because $n$ is even.",
        r"Throughout, $n \ge 2$ is even. \section{B} \[ \lfloor n/2 \rfloor = n/2 \]",
        r"Let $a, b \ge 1$. Suppose $a$ divides $b$. Then \[ \lfloor b/a \rfloor = b/a \]",
        r"Let $n \ge 2$, which is even. \[ \lfloor n/2 \rfloor = n/2 \]",
        r"With an even $n \ge 2$, \[ \lfloor n/2 \rfloor = n/2 \]",
        r"Let $n \ge 2$ with $2 \mid n$. \[ \lfloor n/2 \rfloor = n/2 \]",
        r"Setting $f'(x) = 0$ gives \[ 2x = x + 4 \]",
        r"Setting the derivative in $x$ to zero gives \[ 2x = x + 4 \]",
        r"Let $k = n/2$ be an integer. Then \[ \lfloor k \rfloor + 1 = k + 1 \]",
        r"Let $S = 2n$. \section{B} Then \[ S = 3n. \] So \[ 2S + n = 7n \]",
        r"\[ F(x) := x \] \[ F_t(1) + F_t(2) = 2 F_t(1) \]",
        r"Let $c \ge 2$, $b > 0$ and $a + b = c$. \[ 2b > b \] For $a > 1$, \[ (a + b)^2 \ge 2(a + b) \]",
        r"Let $x$ be negative. Then \[ |x| = -x \]",
        r"Let $a$ and $b$ be distinct. Then \[ (a-b)^2 > 0 \]",
        r"Fix two distinct reals $a$ and $b$. Then \[ (a-b)^2 > 0 \]",
        r"Setting the derivative to zero gives \[ 2x - 4 = 0 \]",
        r"At the optimum, \[ \eta^2 T + \eta = 1 + \eta \]",
        r"The roots are given by \[ x^2 - 3x + 2 = 0 \]",
        r"Let $f(x) = x$ for $x > 0$. Then \[ f(-1) + 1 = 2 \]",
        r"\[ S_n = \sum_{i=1}^n i \] \[ S_{n+1} = S_n + n + 1 \]",
        r"\[ w_1 = w_1 + 1 \]",
    ],
)
def test_a_step_that_may_be_right_is_not_refuted(paper):
    assert last(paper, timeout=6) != "refuted"


@pytest.mark.parametrize(
    "paper",
    [
        r"\[ (a + b)^2 \le a^2 + b^2 \]",
        r"\[ e^x \le 1 + x \]",
        r"\[ \ln 8 = 3 \]",
        r"For all real $x$ and $y$, \[ |x| + |y| \le 2|x| \]",
        r"\[ L(h) + \frac{2}{n} \le L(h) + \frac{1}{n} \]",
        r"Let $c, p \in (0, 1)$ and $m \ge \frac{1}{c} \ln \frac{1}{p}$. Then \[ e^{-cm} \le p/2 \]",
        r"Let $k \ge 2$ be the number of classes. Then \[ k(k - 1) \ge 4k \]",
        r"Let $n$ be even. Then \[ n + (a + b)^2 = n + a^2 + b^2 \]",
        r"Let $n$ be even. \section{B} Let $n \ge 2$ be an integer. Then \[ n^2 \le 2n \]",
        r"Let $p \in (0, 1)$ be a probability. Then \[ p + p \le p^2 + p \]",
        r"Logarithms are natural. \[ \log 8 = 3 \]",
        r"Let $p > 0$. Then \[ p^2 + p \le 2p \]",
        r"\[ \frac{1}{n} + 1 \le \frac{2}{n} \]",
        r"Assume for contradiction that $a < b$. This is a contradiction. Next, \[ 2 + 2 = 5 \]",
        r"Let $a_i > 0$ for $1 \le i \le n$. Then \[ \sum_{i=1}^n 2a_i \le \sum_{i=1}^n a_i \]",
    ],
)
def test_a_slip_is_still_refuted(paper):
    assert last(paper) == "refuted"


@pytest.mark.parametrize(
    ("display", "options"),
    [
        (r"x + y \le x^2", {"assuming": "x, y > 0"}),
        (r"\sum_{i=1}^n a_i \le n", {"assuming": "a_i > 0"}),
        (r"f(x) + f(y) = 2f(x)", {"functions": "f"}),
        (r"\|x + y\| \le \|x\|", {"vectors": "x y"}),
        (r"\mathbb{E}[XY] = \mathbb{E}[X] \mathbb{E}[Y]", {"random": "X Y"}),
    ],
)
def test_what_the_user_declares_is_enough_for_a_counterexample(display, options):
    assert last(rf"\[ {display} \]", **options) == "refuted"


def test_a_comment_settles_notation_from_its_line_on():
    assert last("% boundkit: log-base 10\n\\[ \\lg 100 = 2 \\]") == "proved"
    assert last("% boundkit: variable x\nFor $x > 0$, \\[ x^1 + x^0 = x + 1 \\]") == "proved"
    assert last(r"\[ \pi^2 \le \pi \]", assuming=r"0 < \pi < 1") == "proved"


def test_a_range_that_goes_without_saying_is_suggested():
    paper = r"\[ \ln(1 + u) \ge u - u^2/2 \]"
    (step,) = bk.check_latex(paper, timeout=60)
    assert (step.label, step.verdict, step.suggestion) == ("conditional", "unknown", ("u >= 0",))
    assert last(paper, timeout=60, suggestions=False) == "conditional"
    assert last(paper, assuming="u > -1") == "refuted"


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $x \ge 1$. \begin{lemma} For all $x > 0$, \[ x^3 \ge x. \] \end{lemma}",
        r"Let $x \ge 1$. \begin{lemma} If $x > 0$, then \[ x^3 \ge x. \] \end{lemma}",
        r"Let $p \le 1/2$. Then \[ p \le 1-p.\] For $p \ge 1/2$ we have \[ p^2 \le (1-p)^2. \]",
        r"Let $x \le y$. \[ 2x \le x + y \] If $x \ge y$, \[ 2x \le x + y \]",
        r"Let $n$ be an integer. \[ n^2 \ge n \] For real $n > 0$, \[ n^2 \ge n \]",
        r"Let $x = y^2 + 1$. \[ 2x \ge 2 \] For $x > 0$, \[ x^3 \ge x \]",
        r"If $x \ge 1$ then $x^2 \ge x$, and if $x > 0$ then \[ x^3 \ge x \]",
        r"For $x \ge 1$, \[ x^2 \ge x \] and \[ x^3 \ge x \] for $x > 0$.",
        r"Let $x \in (0, 1)$. \[ x^2 < x \] For $x > 1/2$, \[ x^2 < x \]",
        r"Let $x \in (0, 1)$. \[ x^2 < x \] Now suppose only that $x > 0$. \[ x^2 < x \]",
        r"Let $x \in (0, 1)$. \begin{lemma} If $x > 1/2$ then \[ x^2 < x \] \end{lemma}",
        r"\[ x := 2 \] For $x > 0$, \[ x^3 \ge x \]",
        r"\[ x := 2 \] \[ x^3 \ge x \quad \text{for all } x > 0 \]",
    ],
)
def test_an_earlier_range_is_not_joined_to_a_new_one(paper):
    assert last(paper) not in SHOWN


@pytest.mark.parametrize("first", ["Suppose", "Let"])
@pytest.mark.parametrize(
    "second",
    [
        r"Now suppose instead that $x > 0$. Then \[ x^3 \ge x. \]",
        r"Now suppose only that $x > 0$. Then \[ x^3 \ge x. \]",
        r"For general $x$, \[ x^3 \ge x. \]",
        r"For small $x$, \[ x^3 \ge x. \]",
        r"Now assume that $x$ is positive. \[ x^3 \ge x. \]",
        r"We turn to $x \in (0, 2)$. \[ x^3 \ge x. \]",
        r"For $x \in S$, \[ x^3 \ge x. \]",
        r"Suppose that \[ 2x > 0. \] Then \[ x^3 \ge x. \]",
        r"Also \[ x^3 \ge x \quad \text{for all } x > 0. \]",
        r"Also \[ x^3 \ge x \quad \forall x \in \mathbb{R}. \]",
        r"Also \[ x^3 \ge x \quad \text{for all } x. \]",
        r"Also \[ x^3 \ge x \] for all $x > 0$.",
        r"Also \[ x^3 \ge x \quad (x > 0) \]",
        r"Also \[ x^3 \ge x. \] This holds for all $x > 0$.",
        r"So on the range $x > 0$ we have \[ x^3 \ge x. \]",
        r"Now $x$ is any positive number. \[ x^3 \ge x. \]",
        r"Also \[ x > 0 \implies x^3 \ge x \]",
    ],
)
def test_a_new_range_replaces_the_one_before(first, second):
    before, after = displayed(rf"{first} $x \ge 1$. Then \[ x^2 \ge x. \] {second}")
    assert before == "proved" and after not in SHOWN


@pytest.mark.parametrize(
    ("definition", "name"),
    [
        (r"Define \[ f(x) := x^2, \quad x>0. \]", "f(2)"),
        (r"Define \[ f(x) := x^2, \quad x>0. \]", "f(y)"),
        (r"Define \[ S := \int_0^1 t \, dt. \]", "S"),
        (r"Define \[ w_{t+1} := w_t + 1. \]", "w_2"),
        (r"Let $S = \sup_i a_i$.", "S"),
        (r"For $x>0$, $f(x) = x^2$.", "f(x)"),
        (r"Let $f(x) = x^2$. \section{B}", "f(y)"),
    ],
)
@pytest.mark.parametrize("words", ["Then", "Consider the value", "On the set above,"])
def test_a_display_about_a_defined_name_is_a_step(definition, name, words):
    labels = displayed(rf"{definition} {words} \[ {name} = 5 \] and \[ 1 + 1 = 2 \]")
    assert [label in SHOWN for label in labels] == [False, True]


def test_the_text_may_say_that_it_defines_a_name_anew():
    report = bk.check_latex(r"\[ S := 2n \] Now let \[ S = 3n. \] Then \[ S + n = 4n \]")
    assert [entry.label for entry in report.entries] == ["definition", "definition", "proved"]


def test_a_differential_is_known_beside_a_letter_d():
    assert bk.parse_latex(r"d + \int_0^1 x \, \mathrm{d}x") == bk.parse_latex(r"d + \int_0^1 x \, dx")
    assert (
        last(r"\[ d + \frac{\mathrm{d}y}{\mathrm{d}x} = d + \frac{y}{x} \]", where_defined=True) not in SHOWN
    )
