"""False steps that a careless reading would prove, and true ones that it would refute."""

import pytest

import boundkit as bk

GOALS = [
    (
        r"\begin{theorem} For all $x>0$, $f(x) \le x/2$. \end{theorem} \begin{proof} The desired inequality "
        r"can be rewritten as \[ 2f(x) \le x. \] We have \[ f(x) - x/2 \le 0. \] \end{proof}"
    ),
    (
        r"\begin{theorem} For all $x>0$, $f(x) \le x/2$. \end{theorem} \begin{proof} The claim reduces to \[ "
        r"2f(x) \le x. \] We have \[ f(x) - x/2 \le 0. \] \end{proof}"
    ),
    (
        r"It suffices to show that $f(x) \le x/2$, that is, \[ 2f(x) \le x. \] We have \[ f(x) - x/2 \le 0. "
        r"\]"
    ),
    (
        r"The theorem will follow once we have established \[ 2f(x) \le x. \] We have \[ f(x) - x/2 \le 0. "
        r"\]"
    ),
    (
        r"\begin{lemma} For all $x>0$, $2 f(x) \le x$. \end{lemma} \begin{lemma} For all $x>0$, $g(x) \le "
        r"x$. \end{lemma} \begin{proof}[Proof of Lemma 1] Let $x>0$. We have \[ f(x) - x/2 \le 0. \] "
        r"\end{proof}"
    ),
    (
        r"\begin{lemma}\label{k} For all $x>0$, $2 f(x) \le x$. \end{lemma} \section{Analysis} We now prove "
        r"Lemma~\ref{k}. Let $x>0$. We have \[ f(x) - x/2 \le 0. \]"
    ),
    r"We have \[ 2 f(x) \le x. \] Indeed, \[ f(x) - x/2 \le 0. \]",
    (
        r"\begin{theorem}\label{t} For all $x>0$, $f(x) \le x/2$. \end{theorem} \begin{proof} It follows "
        r"from Lemma~\ref{l}. \end{proof} \begin{lemma}\label{l} For all $x>0$, $4f(x) \le 2x$. \end{lemma} "
        r"\begin{proof} Let $x>0$. We have \[ 2f(x) \le x. \] \end{proof}"
    ),
    (
        r"The key estimate is \begin{equation}\label{g} 4f(x) \le 2x. \end{equation} To prove \eqref{g}, "
        r"note that \[ 2f(x) \le x. \]"
    ),
    (
        r"The key estimate is \begin{equation}\label{g} 4f(x) \le 2x. \end{equation} We now prove \eqref{g}. "
        r"We have \[ 2f(x) \le x. \]"
    ),
    (
        r"\begin{theorem} For $x>0$ the inequality $f(x) \le 1$ holds. \end{theorem} \begin{proof} We have "
        r"\[ 2f(x) \le 2. \] \end{proof}"
    ),
    (
        r"\begin{theorem} When $f$ is convex it satisfies $f(x) \le 1$. \end{theorem} \begin{proof} We have "
        r"\[ 2f(x) \le 2. \] \end{proof}"
    ),
    (
        r"Let $x>0$. We have \[ 1 + x \le e^{x/2}, \] where the inequality $1 + x \le e^{x/2}$ is "
        r"elementary."
    ),
    r"Let $x>0$. We have \[ 2 + 2x \le 2e^{x/2}, \] where $1 + x \le e^{x/2}$ by convexity.",
]
CASES = [
    (
        r"\begin{proof} Assume first that $x \ge 1$. Then $x^2 \ge x$. For the remaining values of $x$, \[ "
        r"x^3 \ge x. \] \end{proof}"
    ),
    r"Suppose $x \ge 1$. Then $x^2 \ge x$. If this fails, then \[ x^3 \ge x. \]",
    r"\begin{proof} First let $x \ge 1$. Then $x^2 \ge x$. Otherwise, \[ x^3 \ge x. \] \end{proof}",
    r"\begin{proof} Suppose $x \ge 1$. Then $x^2 \ge x$. If not, then \[ x^3 \ge x. \] \end{proof}",
    (
        r"\begin{proof} Suppose first that $x \ge 1$. Then $x^2 \ge x$. Suppose now that $y \ge 1$. Then \[ "
        r"xy \ge 1. \] \end{proof}"
    ),
    r"\begin{proof} Suppose $x \ge 1$. Then $x^2 \ge x$. So in any event \[ x^3 \ge x. \] \end{proof}",
    (
        r"\begin{lemma} $x \ge 1$ if and only if $f(x) \ge 0$. \end{lemma} \begin{proof} Suppose $x \ge 1$. "
        r"Then $f(x) \ge 0$. For the converse, let $f(x) \ge 0$. Then \[ x^3 \ge x. \] \end{proof}"
    ),
    (
        r"Let $X$ be a random variable. Suppose that $X \le 1$. Then $X^3\le 1$. Taking both cases together, "
        r"\[ \Pr[X > 1] = 0. \]"
    ),
    r"For example, take $n = 2$. Then $n^2 = 4$. Returning to the main argument, we get \[ n^2 = 2n. \]",
    r"Setting $\lambda = 1$ gives the first claim. For the second claim, \[ \lambda^2 = \lambda. \]",
    (
        r"\begin{proof} For the base case let $n = 1$. Then $n^2 = 1$. For the inductive step, \[ n^2 = n. "
        r"\] \end{proof}"
    ),
    r"Under the null, $p = 1/2$. Under the alternative, \[ p(1-p) = 1/4. \]",
    (
        r"Let $f$ be convex. \paragraph{The nonconvex case.} Now $f$ is not convex. Then \[ f((x+y)/2) \le "
        r"(f(x)+f(y))/2. \]"
    ),
    (
        r"Let $X$ and $Y$ be independent. Then $\mathbb{E}[XY] = \mathbb{E}[X]\mathbb{E}[Y]$. If instead "
        r"they are dependent, \[ \mathrm{Var}(X+Y) = \mathrm{Var}(X) + \mathrm{Var}(Y). \]"
    ),
]
ONE_INDEX = [
    r"Let $X_1, \dots, X_n$ be random variables with $X_i \in [0,1]$. Then \[ X_{n+1}^3 \le 1. \]",
    r"\begin{lemma} Suppose $x_j > 0$. Then \[ x_{j+1}^3 > 0. \] \end{lemma}",
    r"\begin{proof} Assume that $a_k \le 2^k$ holds. Then \[ a_{k+1} \le 2^{k+1}. \] \end{proof}",
    (
        r"\begin{proof} By the induction hypothesis, $a_t \le 1/t$. Hence \[ a_{t+1} \le \frac{1}{t+1}. \] "
        r"\end{proof}"
    ),
    r"At the stopping time $t$ we have $S_t \ge b$. Hence \[ S_{t-1} \ge b. \]",
    r"Choose $k$ with $a_k \le 1$. Then \[ a_{k+1} \le 1. \]",
]
OLD_VALUES = [
    r"Let $c = 2$. Then $c^2 = 4$. Now increase $c$ by one. Then \[ c^2 = 4. \]",
    r"Let $\eta = 1/2$. Then $2\eta = 1$. Replacing $\eta$ by $\eta/2$, we get \[ 2\eta = 1. \]",
    r"Set $w = 0$. Update $w \gets w + 1$. Then \[ w^2 = 0. \]",
    r"Let $p(x) = e^{-x}$ up to normalisation. Then \[ p(0) = 1. \]",
    r"Let $Y = X$ in distribution. Then \[ \mathbb{E}[XY] = \mathbb{E}[X^2]. \]",
    r"Let $f(x) = x^3$. The derivative is given by \[ f'(x) = 2x^2. \]",
]
DEPENDENCE = [
    r"Let $L$ be the loss of $h$. Then \[ \sup_{h} (L + r(h)) = L + \sup_h r(h). \]",
    r"Let $m$ be the number of samples in bin $i$. Then \[ \sum_{i=1}^n m\, p_i = m \sum_{i=1}^n p_i. \]",
    (
        r"Let $w$ be the output of the algorithm on the sample $S$. Then \[ \mathbb{E}_S[w \, g(S)] = w "
        r"\mathbb{E}_S[g(S)]. \]"
    ),
    r"The learner picks $p$ at random. Then \[ \mathbb{E}[p X] = p\,\mathbb{E}[X]. \]",
    r"Let $f(x) = x y$, where $y = x^2$. Then \[ f'(x) = y. \]",
]
SORTS = [
    r"Let $A$ and $B$ be symmetric. Then \[ (A+B)^2 = A^2 + 2AB + B^2. \]",
    r"Suppose that $A$ and $B$ are invertible. Then \[ (AB)^{-1} = A^{-1}B^{-1}. \]",
    r"Let $P$ and $Q$ be Markov kernels. Then \[ PQ = QP. \]",
    r"Let $\lambda$ be a complex eigenvalue. Then \[ |\lambda|^2 = \lambda^2. \]",
    r"For real $a$ and $b$, \[ |a + ib|^2 = (a+ib)^2. \]",
    (
        r"Let $x,y$ be vectors in a complex Hilbert space. Then \[ \langle x,y\rangle = \langle y,x\rangle. "
        r"\]"
    ),
    r"Let $\alpha$ be the learning curve. Then \[ \alpha(n+1) - \alpha(n - 1) = 2\alpha. \]",
    r"Let $t > 0$ and let $X_t$ be a Brownian motion. Then \[ t^2 X_t^2 \ge t X_t^2. \]",
    (
        r"Let $r > 0$ and let $B_r$ be the ball of radius $r$, of volume $V_r \ge 0$. Then \[ V_r / r \le "
        r"V_r. \]"
    ),
    r"Let $\alpha>0$. Then \[ \binom{\alpha}{2} \ge 0. \]",
    r"Let $M$ be the set of rounds with a mistake. Then \[ |M| \ge 1. \]",
]
DESCRIPTIONS = [
    r"Let $A$ be the event that $X \le 1$. Then \[ X^3 \le 1. \]",
    r"Let $p$ be the probability that $X > 0$. Then \[ \Pr[X > 0] = 1. \]",
    r"Let $S$ be the set of all $x$ with $x \ge 1$. For $x \notin S$, \[ x^3 \ge x. \]",
    r"Let $N$ be the number of indices $i$ such that $x_i \ge 1$. Then \[ \sum_{i=1}^n x_i \ge n. \]",
    r"Let $f$ be convex on $[0,1]$. Then \[ f(2) \le (f(1)+f(3))/2. \]",
    (
        r"Let $X$ and $Y$ be random variables with independent errors. Then \[ \mathbb{E}[XY] = "
        r"\mathbb{E}[X]\mathbb{E}[Y]. \]"
    ),
    (
        r"Let $S$ and $T$ be sums of independent random variables. Then \[ \mathbb{E}[ST] = "
        r"\mathbb{E}[S]\mathbb{E}[T]. \]"
    ),
    r"Let $X$ be positive with high probability. Then \[ \Pr[X > 0] = 1. \]",
    r"Let $X$ be a random variable with positive variance. Then \[ \Pr[X > 0] = 1. \]",
    r"Let $f$ be a function with increasing derivative. Then \[ f(0) \le f(1). \]",
    r"Let $f$ have $L$-Lipschitz gradient. Then \[ |f(x) - f(y)| \le L|x-y|. \]",
    r"Let $f$ be a function with convex domain. Then \[ f((x+y)/2) \le (f(x)+f(y))/2. \]",
    r"Let $f$ be a function on a convex body. Then \[ f((x+y)/2) \le (f(x)+f(y))/2. \]",
    r"Let $f$ be eventually increasing. Then \[ f(0) \le f(1). \]",
    r"Let $X$ have sample mean $m$. Then \[ \mathbb{E}[X] = m. \]",
    r"Let $X$ be a random variable with mean in $[0,1]$. Then \[ \mathbb{E}[X^2] \le \mathbb{E}[X]. \]",
    r"Let $Y$ be observed with zero-mean noise. Then \[ \mathbb{E}[Y] = 0. \]",
    r"Let $x$ be the negative gradient. Then \[ x^3 < 0. \]",
    r"Let $x$ be a positive example. Then \[ x^3 > 0. \]",
    r"Let $p$ be the log probability of $x$. Then \[ p^2 \le p. \]",
]
DOMAINS = [
    r"Define $f(x) = x^2$ for $x \in S$. Then \[ f(y) = y^2. \]",
    r"Define $f(x) = x^2$ on $[0,1]$. Then \[ f(2) = 4. \]",
    r"Let $f: [0,1] \to \mathbb{R}$ be given by $f(x) = x^2$. Then \[ f(2) = 4. \]",
    r"Define \[ f(x) := x^2, \quad x \in S. \] Then \[ f(y) = y^2. \]",
    r"Let $f: [0,1] \to \mathbb{R}$. Define \[ f(x) := x^2. \] Then \[ f(2) = 4. \]",
]
CIRCLES = [
    (
        r"\begin{theorem} Let $x > 0$. Then \[ f(x) = x + r, \] where $|r| \le x^2$. \end{theorem} "
        r"\begin{proof} We have \[ r \le x^2. \] \end{proof}"
    ),
    (
        r"\begin{theorem} Let $x > 0$. Then $f(x) = x + r$, where $r \in [0, x]$. \end{theorem} "
        r"\begin{proof} We have \[ 2r \le 2x. \] \end{proof}"
    ),
    (
        r"\begin{theorem} Let $x > 0$. Then $f(x) = x + r$ with $|r| \le x^2$. \end{theorem} \begin{proof}"
        r" We have \[ 2r \le 2x^2. \] \end{proof}"
    ),
    (
        r"\begin{theorem} $f(x) \le x/2$. \end{theorem} So \[ 2f(x) \le x. \] \begin{proof} We have \[ "
        r"f(x) - x/2 \le 0. \] \end{proof}"
    ),
    (
        r"Let $x>0$. \begin{theorem} We have $f(x) \le x/2$. \end{theorem} The bound reads \[ 2f(x) \le x."
        r" \] \begin{proof} We have \[ f(x) - x/2 \le 0. \] \end{proof}"
    ),
]
CONDITIONS = [
    r"Suppose $x_j > 0$. Then \[ x_{j+1} > 0. \]",
    r"Let $z_1, \dots, z_n \sim N(0,1)$. Then \[ \mathbb{E}[z_{n+1}] = 0. \]",
    r"Let $x_1, \dots, x_n > 0$. Then \[ x_{n+1} > 0. \]",
    (
        r"\begin{lemma}\label{l} For even $n$, $(-1)^n f(n) \le \log n$. \end{lemma} By Lemma~\ref{l}, \[ "
        r"(-1)^3 f(3) \le \log 3. \]"
    ),
    r"\begin{lemma}\label{l} For even $n$, $a_n \le 1$. \end{lemma} By Lemma~\ref{l}, \[ a_3 \le 1. \]",
    (
        r"\begin{lemma}\label{l} Let $n$ be a prime. Then $a_n \le 1$. \end{lemma} By Lemma~\ref{l}, \[ "
        r"a_4 \le 1. \]"
    ),
    r"We halve $x$ while $x > 1$. At the end, \[ x^3 > 1. \]",
    r"With probability $1/2$ we set $y = 1$. Then \[ y^2 = 1. \]",
    (
        r"\begin{assumption}\label{a} $x \ge 1$. \end{assumption} Without Assumption~\ref{a}, \[ x^3 \ge "
        r"x. \]"
    ),
    r"\begin{assumption} $x \ge 1$. \end{assumption} Without Assumption 1, we have \[ x^3 \ge x. \]",
]
TRUE_BY_WORDS = [
    r"We have \[ (1+i)^2 = 2i. \]",
    r"Since labels are binary, \[ (y - 1)^2 = 2 - 2y. \]",
    r"As the weights sum to one, \[ \sum_{i=1}^n w_i (x_i + c) = \sum_{i=1}^n w_i x_i + c. \]",
    r"By orthogonality, \[ \|u+v\|^2 = \|u\|^2 + \|v\|^2. \]",
    r"Let $u, v \in \mathbb{R}^d$. By Pythagoras, \[ \|u+v\|^2 = \|u\|^2 + \|v\|^2. \]",
    r"Let $X$ be a random variable. After centering, \[ \mathrm{Var}(X) = \mathbb{E}[X^2]. \]",
    r"In characteristic two, \[ (a+b)^2 = a^2 + b^2. \]",
    r"Modulo $7$ we have \[ 3 \cdot 5 = 1. \]",
    r"To first order, \[ (1+x)^2 = 1 + 2x. \]",
    r"Ignoring constants, \[ \sum_{k=1}^n k = n^2. \]",
    r"We have \[ \frac{1}{3} = 0.333 \]",
    r"The golden ratio satisfies \[ \phi^2 = \phi + 1. \]",
    r"In binary, \[ 1 + 1 = 10. \]",
    r"Find the error in the following computation: \[ (a+b)^2 = a^2 + b^2. \]",
    r"A fixed point must satisfy \[ x = 2x(1-x). \]",
]
STILL_PROVED = [
    (
        r"Let $X_1, \dots, X_n$ be random variables with $X_i \in [0,1]$. Then \[ \sum_{i=1}^n X_i \le n. "
        r"\]"
    ),
    r"Let $X_1, \dots, X_n$ be random variables with $X_i \in [0,1]$. Then \[ X_i^2 \le X_i. \]",
    r"\begin{lemma} Suppose $x_j > 0$. Then \[ x_{j}^3 > 0. \] \end{lemma}",
    r"Let $x_1, \dots, x_n$ be reals with $x_i > 0$. Then \[ x_1^3 > 0. \]",
    r"Define $f(x) = x^2$ on $[0,1]$. Then \[ f(1/2) = 1/4. \]",
    r"Define $f(x) = x^2$ for $x \in S$. Let $y \in S$. Then \[ f(y) = y^2. \]",
    r"Let $f: [0,1] \to \mathbb{R}$ be given by $f(x) = x^2$. Then \[ f(1) = 1. \]",
    (
        r"\begin{theorem} We have \[ f(x) \le x, \] where $x \ge 1$. \end{theorem} \begin{proof} We have "
        r"\[ x \le x^2. \] \end{proof}"
    ),
    r"Let $x_1, \dots, x_n > 0$. Then \[ \sum_{i=1}^n x_i \ge 0. \]",
    r"Let $z_1, \dots, z_n \sim N(0,1)$. Then \[ \mathbb{E}[\sum_{i=1}^n z_i] = 0. \]",
    r"Suppose $x_j > 0$. Then \[ \sum_{j=1}^n x_j \ge 0. \]",
    r"Suppose $x_j > 0$. Then \[ x_j^3 > 0. \]",
    r"Suppose $x_j > 0$ for all $j$. Then \[ x_{j+1}^3 > 0. \]",
    (
        r"\begin{lemma}\label{l} For even $n$, $f(n) \le 1$. \end{lemma} Let $n$ be even. By "
        r"Lemma~\ref{l}, \[ 2f(n) \le 2. \]"
    ),
    (
        r"\begin{lemma}\label{l} For all $n \ge 1$, $a_n \le 1$. \end{lemma} By Lemma~\ref{l}, \[ a_3 \le "
        r"1. \]"
    ),
    (
        r"We have \[ 2f(x) \le x. \] \begin{theorem} $g(x) \le 1$. \end{theorem} \begin{proof} We have \[ "
        r"f(x) - x/2 \le 0. \] \end{proof}"
    ),
    r"While $x > 1$, we have \[ x^3 > 1. \]",
    r"We set $y = 1$. Then \[ y^2 = 1. \]",
    r"\begin{assumption} $x \ge 1$. \end{assumption} Under Assumption 1, we have \[ x^3 \ge x. \]",
    r"We have \[ (1+i)^2 = 1 + 2i + i^2. \]",
    r"Let $X$ be a random variable with zero mean. Then \[ \mathrm{Var}(X) = \mathbb{E}[X^2]. \]",
    (
        r"Let $X_1,\dots,X_n$ be a sequence of independent random variables, and $n \ge 2$. Then \[ "
        r"\mathbb{E}[X_1X_2] = \mathbb{E}[X_1]\mathbb{E}[X_2]. \]"
    ),
    r"Let $f$ be a convex function. Then \[ f((x+y)/2) \le (f(x)+f(y))/2. \]",
    (
        r"\begin{proof} We use induction. Suppose that $a_k \le 2^k$. Then \[ 2a_k \le 2^{k+1}. \] "
        r"\end{proof}"
    ),
    r"Let $c = 2$. Replacing $c$ by its value, we get \[ c^2 = 4. \]",
    r"Let $L$ be the loss of $h$. Then \[ \sum_{i=1}^n L x_i = L \sum_{i=1}^n x_i. \]",
    r"Let $x \ge 1$. Suppose first that $y \ge 1$. Then $xy \ge 1$. Otherwise, \[ x^3 \ge x. \]",
]


def last_label(paper):
    return bk.check_latex(paper, timeout=60, jobs=1, suggestions=False, cache=False).steps[-1].label


@pytest.mark.parametrize(
    "paper",
    GOALS
    + CASES
    + ONE_INDEX
    + OLD_VALUES
    + DEPENDENCE
    + SORTS
    + DESCRIPTIONS
    + DOMAINS
    + CIRCLES
    + CONDITIONS,
)
def test_a_false_step_is_not_proved(paper):
    assert last_label(paper) in ("refuted", "conditional", "unknown")


@pytest.mark.parametrize("paper", TRUE_BY_WORDS)
def test_a_step_that_rests_on_words_is_not_refuted(paper):
    assert last_label(paper) == "unknown"


def test_a_counterexample_meets_the_means_of_all_terms():
    paper = (
        r"Let $X_1, \dots, X_n$ be independent with $\mathbb{E}[X_i] = 0$. Then \[ "
        r"\mathbb{E}[(\sum_{i=1}^n X_i)^2] = \sum_{i=1}^n \mathbb{E}[X_i^2]. \]"
    )
    assert last_label(paper) != "refuted"


@pytest.mark.parametrize("paper", STILL_PROVED)
def test_a_true_step_in_like_words_is_proved(paper):
    assert last_label(paper) in ("proved", "follows")
