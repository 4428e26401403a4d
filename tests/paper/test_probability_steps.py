import pytest

import boundkit as bk
from boundkit.errors import InputError
from boundkit.notation.latex.reader import read_formula

RANDOM = "Let $X$ and $Y$ be random variables. "
UNPROVED = ("unknown", "conditional", "refuted")
PRODUCT = r"\[ \E[XY] = \E[X] \E[Y] \]"


def last(text, timeout=60, **options):
    return bk.check_latex(text, timeout=timeout, suggestions=False, **options).steps[-1]


@pytest.mark.parametrize(
    ("latex", "meaning"),
    [
        (r"\mathbb{E}\left[X + \mathbb{E}(Y)\right]", "Expectation(X + Expectation(Y))"),
        (r"\mathbf{E}[X \mid Y]", "Expectation(X, Y)"),
        (r"\operatorname{E}\left[X \;\middle|\; Y > 0\right]", "Expectation(X, Y > 0)"),
        (r"\E[|X|]^2", "Expectation(Abs(X))**2"),
        (r"\Pr\{0 < X \le 1\}", "Probability(And(0 < X, X <= 1))"),
        (r"\mathbb{P}(A \cup (B \cap C^c) | B)", "Probability(Or(A, And(B, Not(C))), B)"),
        (r"\Pr(X > 0, Y > 0)", "Probability(And(X > 0, Y > 0))"),
        (r"\Pr[\bigcap_{j=1}^k \{X_j > t\}]", "Probability(ForAll(X[j] > t, (j, 1, k)))"),
        (r"\mathrm{Var}(X)^2 + \text{Cov}[X, Y]", "Variance(X)**2 + Covariance(X, Y)"),
        (r"\mathbb{1}_{\{X > t\}} + \mathbb{1}_A", "Indicator(X > t) + Indicator(A)"),
        (r"\E[\bar{X} - \overline{X}]", r"Expectation(Xbar - `\overline{X}`)"),
    ],
)
def test_the_usual_spellings(latex, meaning):
    assert read_formula(latex).text == meaning


@pytest.mark.parametrize(
    "latex",
    [
        r"\E_{x \sim D}[X]",
        r"\mathbb{E}(X - 1)(Y - 1)",
        r"\mathbb{E}(X - 1)^2",
        r"\mathbb{P}(A) - \mathbf{P}(B)",
        r"\Pr[A \cup B \cap C]",
        r"\Pr[\bigcup_{j=1}^k A_j \cap B_j]",
        r"\Pr[X, Y > 0]",
        r"\Pr[X_i > 0, i \le N]",
        r"\mathbf{1}_n",
        r"\mathbb{1}_A(x)",
    ],
)
def test_what_has_two_readings_is_refused(latex):
    with pytest.raises(InputError):
        read_formula(latex)


def test_parse_latex_needs_to_know_what_is_random():
    assert str(bk.parse_latex(r"\E[aX]", random=["X"])) == "Expectation(X*a)"
    with pytest.raises(InputError, match="random"):
        bk.parse_latex(r"\E[aX]")
    with pytest.raises(InputError, match="event"):
        bk.parse_latex(r"\Pr(A)", random=["X"])


def test_a_derivation_reads_expectations():
    chain = bk.Derivation(r"\Pr[X \ge t]", ["X >= 0", "t > 0"], timeout=60, random="X")
    assert chain.le(r"\mathbb{E}[X]/t").status == "proved"


@pytest.mark.parametrize(
    ("paper", "random"),
    [
        (r"\[ \E[2U + V] = 2\E[U] + \E[V] \]", "U V"),
        (r"\[ \E[f(X) + g(X)] = \E[f(X)] + \E[g(X)] \]", "X"),
        (r"\[ \E[aY] = a\E[Y] \]", "Y"),
        (r"Let $X$ be a random variable with mean zero. \[ \Var(X) = \E[X^2] \]", "X"),
        (
            r"Let $A$ and $B$ be events with $A \cap B = \varnothing$. \[ \Pr[A \cup B] = \Pr[A] + \Pr[B] \]",
            "",
        ),
        (r"Let $C$ be a constant. \[ \E[CY] = C\E[Y] \]", "Y"),
        (r"Let $X$ and $Y$ be independent. " + PRODUCT, "X Y"),
        (r"Let $s > 0$ and let $Z$ be bounded. \[ \Pr[Z \ge t] \le e^{-st} \E[e^{sZ}] \]", "Z"),
        (r"Let $X$ be a random variable with $\E[X] = 0$. \[ \Var(X) = \E[X^2] \]", "X"),
        (r"Let $G \sim \mathcal{N}(0, 1)$. \[ \E[e^{sG}] = e^{s^2/2} \]", "G"),
        (r"For events $B_1, \dots, B_k$, \[ \Pr[\bigcup_{j=1}^k B_j] \le \sum_{j=1}^k \Pr[B_j] \]", ""),
        ("% boundkit: random X\n" + r"\[ \E[MX] = M\E[X] \]", "X"),
    ],
)
def test_a_true_step_is_proved_and_says_what_is_random(paper, random):
    step = last(paper)
    assert (step.label, step.random) == ("proved", tuple(random.split()))


@pytest.mark.parametrize(
    "paper",
    [
        # It is not known what is random.
        PRODUCT,
        r"\[ \E[f(1) X] = f(1) \E[X] \]",
        r"Suppose $X \le Y$. Then \[ \E[X] \le Y \]",
        r"\[ \E[\E[X \mid A]] = \E[X] \]",
        r"Let $n$ be a stopping time. \[ \E[\sum_{i=1}^n X_i] = \sum_{i=1}^n \E[X_i] \]",
        "% boundkit: random X\n" + r"\[ M := \max_i X_i \] \[ \E[MX] = M\E[X] \]",
        RANDOM + r"Let $g(x) = \E[xY]$. Then \[ \E[g(X)] = \E[XY] \]",
        # A subscript averages over a part.
        RANDOM + r"\[ \E_S[X] + 1 = \E_T[X] + 1 \]",
        RANDOM + r"\[ \E_S[X] + 1 = \E[X] + 1 \]",
        # More is said than is read.
        RANDOM + "Assume that they are uncorrelated. " + PRODUCT,
        RANDOM + r"\[ \E[XY] = \E[X] \E[Y] \quad \text{(by independence)} \]",
        r"Given $Z$, let $X$ and $Y$ be independent. " + PRODUCT,
        RANDOM + r"Suppose $\E_S[X] = 0$. \[ \Var(X) = \E[X^2] \]",
        RANDOM + r"They are signs, so \[ \E[X^4] = \E[X^2] \]",
        RANDOM + r"\[ \E[(X - \mu)^2] = \E[X^2] - \mu^2 \]",
        RANDOM + r"\[ \Pr[X > t] \le e^{-t^2} \]",
        # What is said is of some outcomes only.
        RANDOM + r"On the event that $X \le 1$, \[ \E[X] \le 1 \]",
        RANDOM + r"If $X \ge t$, \[ X - \E[X] \le X - t \]",
        r"Let $X = 1$ with probability $p$. \[ \E[X] = 1 \]",
    ],
)
def test_a_guess_decides_nothing(paper):
    assert last(paper, timeout=20).label == "unknown"


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $X$ and $Y$ be independent. Now let $Y = 2X$. " + PRODUCT,
        r"Let $X$ and $Y$ be independent. \[ 1 < 2 \] Now let $X$ and $Y$ be random variables. " + PRODUCT,
        r"Let $X$ and $Y$ be independent. \[ 1 < 2 \] For integrable $X$ and $Y$, " + PRODUCT,
        r"Suppose $\E[X] = 0$. \[ 1 < 2 \] Now let $X$ be any random variable. \[ \Var(X) = \E[X^2] \]",
    ],
)
def test_a_letter_that_is_brought_in_anew_loses_its_law(paper):
    assert last(paper).label != "proved"


@pytest.mark.parametrize(
    "said",
    [
        r"The weight $a$ depends on $X$.",
        r"Let $a > 0$. It may depend on $X$.",
        r"We sample $a \in [0, 1]$.",
        r"Let $a$ be the number of mistakes.",
        r"Let $(s, a) \sim \pi$.",
        r"Let $a = a(X)$.",
        r"Let $a$ be constant, given $Y$.",
        r"Consider the data-dependent constant $a$.",
        r"Let $a$ be fixed. \[ 1 < 2 \] The learner now picks $a$ after seeing $X$.",
        r"\[ \E[a^2] \le 1 \] So",
    ],
)
def test_a_parameter_with_unread_words_may_be_random(said):
    assert last(rf"{RANDOM} {said} \[ \E[aX] = a\E[X] \]").label in UNPROVED


def test_a_step_shows_what_it_took_as_fixed():
    step = last(RANDOM + r"The weight $a$ depends on $X$. Now let $a > 0$. \[ \E[aX] = a\E[X] \]")
    assert (step.label, step.to_dict()["fixed"]) == ("proved", ["a"])
    assert step.details() == ["assuming a > 0, random X, fixed a"]


@pytest.mark.parametrize(
    ("said", "count", "label"),
    [
        ("We have $n$ training examples.", "n", "proved"),
        ("Let $T$ be the number of rounds.", "T", "proved"),
        ("Let $T$ be the number of rounds until the first success.", "T", "unknown"),
        ("The number $n$ of rounds is random.", "n", "unknown"),
        ("The algorithm stops after $T$ rounds, when it first sees a zero.", "T", "unknown"),
        ("", r"\tau", "unknown"),
    ],
)
def test_the_length_of_a_sum_may_be_random(said, count, label):
    assert last(rf"{said} \[ \E[\sum_{{i=1}}^{count} X_i] = \sum_{{i=1}}^{count} \E[X_i] \]").label == label


@pytest.mark.parametrize(
    "paper",
    [
        r"It is known that $\E[w(k)] = k/n$. Let $j$ be the index of the best. \[ \E[w(j)] = j/n \]",
        r"Let $\mu_i = \E[X_i]$ for all $i$. Let $j$ be a random index. \[ \E[X_j] = \mu_j \]",
        r"Suppose $\E[X_i] = 0$ for all $i$. The learner picks the best index $j$. \[ \E[X_j] = 0 \]",
        r"Let $g(x) = \E[xY]$. Let $a$ be a random variable. \[ \E[g(a)] = \E[aY] \]",
    ],
)
def test_what_holds_at_each_fixed_index_is_not_used_at_a_random_one(paper):
    assert last(paper).label == "unknown"


@pytest.mark.parametrize(
    "paper",
    [
        r"For non-independent $X$ and $Y$, " + PRODUCT,
        r"For asymptotically independent $X$ and $Y$, " + PRODUCT,
        r"Let $X$ and $Y$ be independent of $Z$. " + PRODUCT,
        r"Let $X$ and $Y$ be independent, once $Z$ is known. " + PRODUCT,
        r"Let $X, Y$ and $U, V$ be independent pairs. " + PRODUCT,
        r"Let $X$, $Y$, $Z$ be independent in pairs. \[ \E[XYZ] = \E[X] \E[Y] \E[Z] \]",
        r"Let $X$ and $Y$ be independent. \[ 1 < 2 \] We now drop the independence assumption. " + PRODUCT,
        r"Let $X$ and $Y$ be independent. \[ 1 < 2 \] Let $(X, Y)$ be a coupling. " + PRODUCT,
        r"Let $X$ and $Y$ be independent. \[ 1 < 2 \] Now draw $Y$ given $X$. " + PRODUCT,
        r"Let $X \sim N(0, 1)$ truncated to be positive. \[ \E[X] = 0 \]",
        r"Let $X \sim N(0, 1)$. Conditioned on $X > 0$, \[ \E[X] = 0 \]",
        r"Under $Q$, let $X \sim N(0, 1)$. \[ \E[X] = 0 \]",
        RANDOM + r"Suppose $X \le 1$ in expectation. \[ \E[X^3] \le \E[X^2] \]",
        RANDOM + r"In the rounds where $X \le 1$, \[ \E[X] \le 1 \]",
    ],
)
def test_what_words_take_back_is_not_assumed(paper):
    assert last(paper).label in UNPROVED


@pytest.mark.parametrize(
    "paper",
    [
        r"Since $X$ and $Y$ are independent, the expectation factorizes: " + PRODUCT,
        r"Let $X$ and $Y$ be independent sub-Gaussian random variables with mean zero. " + PRODUCT,
        RANDOM + r"Fix $a > 0$. It follows that \[ \E[aX] = a\E[X] \]",
        r"Let $X$ and $Y$ be i.i.d. random variables. \[ \E[X + Y] = 2\E[X] \]",
        r"Suppose $X \le Y$. Then \[ \E[X] \le \E[Y] \]",
        r"Let $X$ be a random variable with values in $\mathbb{N}$. \[ \E[X] \le \E[X^2] \]",
        r"Let $X \sim N(0, 1)$ be a standard Gaussian. \[ \E[X^2] = 1 \]",
        r"Let $X$ be a random variable with $0 \le X \le 1$ almost surely. \[ \E[X^2] \le \E[X] \]",
    ],
)
def test_words_that_take_nothing_back(paper):
    assert last(paper).label == "proved"


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $X, Y \overset{iid}{\sim} N(0, 1)$. " + PRODUCT,
        RANDOM + r"Suppose $I(X; Y) = 0$. Then " + PRODUCT,
        RANDOM + r"We have \[ \E[X] = 0 \] and so \[ \Var(X) = \E[X^2] \]",
    ],
)
def test_a_hypothesis_that_is_not_assumed_withholds_a_counterexample(paper):
    assert last(paper).label == "unknown"


def test_a_slip_is_refuted_with_a_law():
    step = last(r"For any square-integrable $Z$, \[ \E[(Z + 1)^2] = \E[Z^2] + \E[Z] + 1 \]")
    assert step.label == "refuted" and step.to_dict()["law"]
    assert "random Z" in step.details()[0] and "Z is" in step.details()[1]


def test_the_command_takes_random_variables_and_events(cli, tmp_path):
    (paper := tmp_path / "paper.tex").write_text(PRODUCT + r"\[ \Pr(A) + \Pr(B) \le \Pr(A \cup B) \]")
    options = ["--random", "X, Y", "--event", "A", "--event", "B", "--assume", "Independent(X, Y)"]
    steps = cli("check", paper, *options, "--json", "--no-suggestions", "--timeout", 60).json["steps"]
    assert [(step["verdict"], step["random"], step["events"]) for step in steps] == [
        ("proved", ["X", "Y"], []),
        ("refuted", [], ["A", "B"]),
    ]


def test_the_mean_of_the_lower_bound_from_options():
    report = bk.check_latex(
        r"\[ \mathbf{E}[LB] = \mathbf{E}[\sum_{i=1}^\ell w(2^i - 1)] = \sum_{i=1}^\ell \mathbf{E}[w(2^i - 1)]"
        r" = \sum_{i=1}^\ell (2^i - 1)/2^\ell \]",
        [r"LB = \sum_{i=1}^\ell w(2^i - 1)", r"\mathbf{E}[w(k)] = k/n", "n = 2**ell", "ell >= 1"],
        timeout=60,
        random="w, LB",
    )
    assert [step.label for step in report] == ["proved"] * 3
