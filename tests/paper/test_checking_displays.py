import contextlib
from pathlib import Path

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.paper.document.options import Options
from boundkit.paper.document.reading import read_document
from boundkit.paper.tex.source import Source

PAPERS = Path(__file__).parent / "papers"


def labels(text, **options):
    """Those of the displayed steps."""
    report = bk.check_latex(text, **{"suggestions": False, "timeout": 60} | options)
    return " ".join(step.label for step in report if not step.inline)


def test_the_false_last_step_of_the_perceptron_chain_is_found(cli):
    run = cli("check", PAPERS / "perceptron.tex", "--json", "--no-suggestions", "--timeout", 60)
    *earlier, last = run.json["steps"]
    assert (run.status, last["line"], last["verdict"]) == (1, 10, "refuted")
    assert int(last["counterexample"]["k"]) >= 3
    assert [(step["label"], step["unread"]) for step in earlier] == [("unknown", False)] * 2


def test_the_true_steps_of_the_uniform_gap_pass():
    report = bk.check_latex(PAPERS / "uniform.tex", timeout=60)
    steps = [step for step in report if not step.inline]
    assert [step.line for step in steps] == [11, 12, 13, 14, 15, 15]
    assert [step.label for step in steps] == ["proved", "proved", "follows", "proved", "proved", "proved"]
    assert 7 in [used.line for used in steps[2].uses]  # the mean that "is known"
    assert steps[3].integers == ("ell",) and steps[3].assumptions == ("ell >= 1",)
    assert [bk.recheck(step.evidence.certificate).status for step in steps] == ["proved"] * 6


@pytest.mark.parametrize(
    ("display", "expected"),
    [
        # Side text that is understood.
        (r"x^2 \le x \quad \text{for all } 0 \le x \le 1", "proved"),
        (r"x^2 \le x \quad \text{if $x \ge 0$ and $x \le 1$}", "proved"),
        (r"x^2 \le x \qquad \forall x \in [0, 1].", "proved"),
        (r"x^2 \le x \quad (0 < x < 1)", "proved"),
        (r"xy + x > 0, \quad x, y > 0", "proved"),
        (r"x + y \le x + 2y \quad \text{for } 0 < x, y < 1", "proved"),
        (r"\forall x > 1: x^2 > x", "proved"),
        (r"n^2 \ge n \quad \text{for } n \in \mathbb{Z}", "proved"),
        (r"l^2 = 4k^2, \text{ where } l = 2k", "proved"),
        (r"x > 1 \implies x^2 > x \implies x^2 > 2x", "proved refuted"),
        (r"x^2 \le x \quad \text{for } x > 0", "refuted"),
        (r"x^2 < x - 1 \quad \text{(by Jensen)}", "refuted"),
        (r"x^2 < x - 1 \quad (1)", "refuted"),
        (r"n^2 \le n, \quad n = 1, 2, \ldots", "refuted"),
        (r"(x+1)^2 > 2x, \qquad y^2 \ge y + y^3", "proved refuted"),
        (r"2x \le x \quad \text{expanding with the binomial theorem}", "refuted"),
        (r"2x &= x + x && \text{algebra} \\ &= 3x && \text{Jensen} \\ &= 3x", "proved refuted proved"),
        (r"2x = x + x \quad \text{(factor out } x \text{)}", "proved"),
        (r"2e^x \le 2 + 2x \quad \text{since } e^x \le 1 + x", "refuted"),
        (r"x^2 + x \le 2x \tag{since $0 \le x \le 1$}", "proved"),
        (r"x^2 + x \overset{x \in [0, 1]}{\le} 2x", "proved"),
        (r"x^2 &\le 1 && \text{if } x \le 1 \\ x^2 &\ge x && \text{if } x \ge 1", "refuted proved"),
        (r"x^2 &\ge x \\ x^3 &\ge x \quad \text{for } x \ge 1", "conditional proved"),
        (r"x^2 &= x \\ &= 2x \quad \text{if } x = 0 \\ &= 0", "unknown proved proved"),
        (r"x^2 + 1 &\ge 1 && x^2 \ge 0 \\ &\ge 2 + x^2", "proved refuted"),
        (r"x^2 > 1 \iff 2x > 2", "proved refuted"),
        (r"x^2 > 1 \Leftarrow 2x > 2", "proved"),
        (r"2x + 4 &= 10 \\ 2x &= 6 \\ x &= 3", "unknown follows follows"),
        # Side text that is not: never refuted, and never proved on the strength of a part of it.
        (r"n^2 \ge 5n \quad \text{for large } n", "conditional"),
        (r"x^2 \le x \quad \text{for some } x > 0", "conditional"),
        (r"x^2 \le x \quad \text{for } x \in S", "conditional"),
        (r"x^2 < 0 \quad \text{if } x < 0 \text{ or } x > 1", "unknown"),
        (r"x^2 \le x \quad \text{w.h.p.}", "conditional"),
        (r"\Rightarrow x^2 \le x", "conditional"),
        (r"2x &= x + x && \text{($x$ is counted twice)} \\ &= 3x", "proved refuted"),
        (r"2x &= x && \text{if } x = 0 \\ &\le |x| && \text{($|x|$ is its size)}", "proved proved"),
        # What may be part of the formula.
        (r"x \le x + 2\,\text{training error}", "conditional"),
        (r"x + 1 \le x \quad y", "unread"),
        (r"x^2 \le 1,500", "unknown"),
        (r"x \le (x + 1", "unread"),
        (r"x + 1 \equiv x \pmod 1", "unknown"),
        (r"x + 1 = \begin{cases} 1 & x = 0 \\ 2 & x = 1 \end{cases}", "unknown"),
        (r"x \le x + 2\,\text{training error} \le x + 2", "conditional conditional"),
        # Chains side by side, and the rows after a bracket that is never closed.
        (r"2x &= x + x & 3y &= 2y + y \\ &= 2x + 0 & &= 3y + 0", "proved proved proved proved"),
        (r"2x &= (x + x \\ &= 2x \\ &= 3x + 1", "unread unread refuted"),
        (r"(x &= x \\ (y &= y", "unread"),
        # Means, norms and functions, and the algebra round them.
        (r"{\bf E}[X] + \mathop{\mathbb{E}}\left[X\right] = \mathbf{E}[X] + \mathbb{E}[X]", "proved"),
        (r"\mathbb{E}[X + Y] = \mathbb{E}[X] + \mathbb{E}[Y]", "proved"),
        (r"\sum_{i=1}^n \mathbb{E}[X_i] = n \mathbb{E}[X_i]", "unknown"),
        (r"\|x\|_2^2 + \Pr(A) \le (\|x\|_2 + 1)^2 \le \|x\|_1^2", "proved unknown"),
        (r"E[\sum_{i=1}^n w(2^i - 1)] = \sum_{i=1}^n E[w(2^i - 1)]", "proved"),
        (r"E[X + Y] + P(A) = E[X] + E[Y] + P(A)", "proved"),
        (r"\Pr[X > t] + (a + b)^2 = \Pr[X > t] + a^2 + b^2", "refuted"),
        (r"f(x) + 2a = f(x) + a + a = f(x) + a", "proved refuted"),
        (r"f(x + y) + 1 = f(y + x) + 1", "proved"),
        (r"u(v + 2)^2 \ge 0", "unread"),
        (r"a\|g\|^2 + b\|g\|^2 = (a - b)\|g\|^2", "refuted"),
        (r"a + b\|g\|^2 = a", "unknown"),
        # Scripts that are no powers and no whole numbers.
        (r"C_\delta + \delta \le C_\delta + \delta^2 \quad (\delta > 0)", "refuted"),
        (r"C_\delta + \delta^2 \le C_\delta + \delta \quad (0 < \delta < 1)", "proved"),
        (r"\delta C_{2\delta} + C_{\delta + \delta} = (\delta + 1) C_{2\delta}", "proved"),
        (r"\sum_{t=1}^T (w^{(t+1)} - w^{(t)}) = w^{(T+1)} - w^{(1)}", "proved"),
        (r"q^{(n-1)} q + 1 = q^n + 1", "unknown"),
        (r"x^{k+1} - x^k = -\eta g^k", "unknown"),
        (r"x^{k+1} - x^k = x^k (x + 1)", "refuted"),
        # Letters that have a meaning by custom.
        (r"\sum_{t=2}^{k} \frac1t = H_k - 1", "proved"),
        (r"\sum_{i=1}^n (x_i - c) = n (\bar{x} - c)", "unknown"),
        (r"\sum_{i=1}^n (\bar{x} - c) = n \bar{x} - c", "refuted"),
        (r"H_{k+1} - H_k \le 1", "unknown"),
        (r"(a + bi)(a - bi) = a^2 + b^2", "unknown"),
        (r"(A + B)^T = A^T + B^T", "proved"),
        (r"\binom{k}{2} = \frac{k(k-1)}{2}", "proved"),
        # The rest goes on.
        (r"\Pr[X > t] \le t^2 \le t^2 + 1 \approx t^2 = O(t^2)", "conditional proved unknown proved"),
        # Statements about a quantity are no identities.
        (r"\mathrm{err} \le \frac{1}{m^2 + 1} \le 1", "unknown proved"),
        (r"\sum_{i=1}^n w_i = 1", "unknown"),
        (r"\sqrt{W_{t+1}^2} \le 2W_t^2", "unknown"),
        (r"\frac{\Delta}{2} \le n^2", "unknown"),
        # The formula reaches the kernel as written.
        (r"\frac{x}{x} = 1", "conditional"),
        (r"2 \le 1", "refuted"),
        (r"x^1 \le x^0 + x^2 - 1", "unknown"),
        (r"E^2 \ge 4", "refuted"),
        (r"\epsilon + \epsilon_1 \le \epsilon_1 + |\epsilon|", "proved"),
    ],
)
def test_a_display(display, expected):
    assert labels(rf"\[ {display} \]") == expected


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (r"\[ l := 2k \] \[ l^2 = 4k^2 \] \[ l = 3k \]", "proved refuted"),
        (r"\[ l \stackrel{def}{=} 2k = k + k \] \[ 2l = 4k \]", "proved proved"),
        (r"\[ l = 2k \] \[ l = 3k \] \[ 2l = 6k \]", "unknown follows"),
        (r"\[ a = 2b, \quad b = c + 1 \] \[ a - 2 = 2c \]", "proved"),
        (r"\[ f(x) = x^2 \] \[ f(a+1) - f(a) = 2a + 1 \] \[ f(a) < a - 1 \]", "proved refuted"),
        (r"\[ p_i = 2i \] \[ p_{j+1} - p_j = 2 \]", "proved"),
        (r"\[ w_{t+1} = w_t + 1 \] \[ w_2 - w_1 = 1 \]", "proved"),
        (r"\[ D = \sup_i w_i \] \[ 2D \ge D \] \[ D + x^2 < D + x - 1 \]", "conditional refuted"),
        ("\\[ x = 1 \\]\n% boundkit: forget x\n\\[ x^2 = x \\]", "refuted"),
        (r"\[ x_1 = a + b, \quad x_2 = a - b \] \[ x_1 + x_2 = 2a = x_1 - x_2 \]", "proved refuted"),
        (r"\[ w_{t+1} = w_t - g \] \[ w_{t+1} + g = w_t \]", "proved"),
        (r"\[ f(x) = \mathbb{E}[xY] \] \[ f(1) - f(2) = 0 \]", "unknown"),
        (r"Let \[ S = (a + b)^2. \] Then \[ S = a^2 + b^2 \]", "refuted"),
        (r"\[ x = 1 \] \section{Next} \[ x^2 = x \]", "unknown"),
        ("% boundkit: define l = 2k\n\\[ l^2 = 4k^2 \\]", "proved"),
    ],
)
def test_definitions_are_carried_forward_and_are_no_claims(paper, expected):
    assert labels(paper) == expected


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (r"Let $q = 1 - p$. \[ (p + q)^2 = 1 \] \[ p^2 + q^2 = 1 \]", "proved refuted"),
        (r"Let $a$ and $b$ be positive. \[ a + b \ge 2\sqrt{ab} \]", "proved"),
        (r"For every integer $n$, \[ n^2 \ge n \]", "proved"),
        (r"\[ (a + b)^2 = a^2 + b^2 \] where $ab = 0$.", "proved"),
        (r"\[ 2a + b \le 3b. \] The inequality holds because $a \le b$.", "proved"),
        (r"Suppose that \[ 2x \ge 2. \] Then \[ x^2 \ge x \]", "proved"),
        (r"Let $x > 0$. If $x < 1$ then \[ x^2 < x. \] For $x < 0$, \[ x^3 < 0 \]", "proved proved"),
        (
            r"\begin{lemma} Let $x > 1$. \end{lemma} \begin{proof} \[ x^2 > x \] \end{proof} \[ x^2 > x \]",
            "proved conditional",
        ),
        (r"For $x \ge 1$, \[ x^2 \ge x \] and \[ x^3 \ge x \]", "proved proved"),
        # A condition proves nothing once its sentence, its case or its section has ended.
        (
            r"For $x \ge 1$, \[ x^2 \ge x. \] Also \[ x^3 \ge x \] \section{B} For $x > 0$, \[ x^3 \ge x \]",
            "proved conditional refuted",
        ),
        (r"Suppose $x > 1$. \[ x^2 > x \] Otherwise \[ x^2 > x \]", "proved conditional"),
        (r"Suppose $x > 1$. \[ x^2 > x \] Suppose $x > 0$. \[ x^2 > x \]", "proved refuted"),
        (r"Let $x > 1$. For all real $x$, \[ x^2 > x \]", "conditional"),
        (r"For $n = 1$, \[ n^2 = n. \] In general \[ n^2 = n \]", "proved refuted"),
        # What is no condition of the display.
        (r"\[ (a + b)^2 = 4ab \] with equality if $a = b$.", "refuted"),
        (r"\[ (a + b)^2 = 4ab. \] If $a = b$ we are done.", "refuted"),
        (r"If $x > 0$, $x^2 > x$ and \[ 2x^2 > 2x \]", "refuted"),
        (r"Since $e^x \le 1 + x$, \[ 2e^x \le 2 + 2x \]", "refuted"),
        (r"We can write \[ (a + b)^2 = a^2 + b^2 \]", "refuted"),
        (r"\[ x^2 \le x \] if $x = 1$ or $x > 2$.", "conditional"),
        (r"\[ \eta T + \frac{1}{\eta} = 2\sqrt{T} \] by our choice of $\eta$.", "unknown"),
        (r"Fix some $c > 0$. There is a $c$-net, and \[ 2c \le c \]", "refuted"),
        (r"Let $e \in \mathbb{R}$. \[ e^2 \ge 4 \] \section{B} \[ e^2 \ge 4 \]", "refuted proved"),
        (r"Let $0 < \pi < 1$. \[ \pi^2 \le \pi, \qquad 1 + x \le e^x \]", "proved proved"),
        (r"For $e \in [m]$, \[ 1 + x \le e^x \]", "unknown"),
        (r"For some constant $c$, \[ x \le c x^2 + c \]", "conditional"),
    ],
)
def test_the_sentences_round_a_display(paper, expected):
    assert labels(paper) == expected


def test_the_sentences_can_be_left_out_and_the_domain_taken_in():
    assert labels(r"For $x \ge 1$, \[ x^2 \ge x \]", prose=False, assuming="x > 0") == "refuted"
    paper = r"\[ \frac{x}{x} = 1 \]"
    assert labels(paper) == "conditional"
    assert labels(paper, where_defined=True) == "proved"


def test_what_is_no_claim_is_listed_too():
    report = bk.check_latex("\\[ l = 2k \\] \\[ x > 1 \\implies x^2 > x \\]\n% boundkit: skip\n\\[ 1 = 2 \\]")
    assert [entry.label for entry in report.entries] == ["definition", "assumed", "proved", "skipped"]
    assert [entry["line"] for entry in report.to_dict()["given"]] == [1, 1, 3]


def test_a_definition_that_is_not_carried_leaves_its_steps_open():
    assert labels(r"\[ l = 2k \] \[ l + k = 3k \]", definitions=False) == "unknown"


ENVIRONMENTS = r"""\newcommand{\sq}[1]{\left(#1\right)^2} \def\be{\begin{equation}} \def\ee{\end{equation}}
\DeclarePairedDelimiter\abs{\lvert}{\rvert} \newcommand\cut[1]{} \newenvironment{eq}{\[}{\]}
\begin{document} Costs 5\% or \$3, and $1 = 2$ is inline.
% \[ 1 = 2 \]
\begin{verbatim} \[ 1 = 2 \] \end{verbatim} \verb|\[ 1 = 2 \]| \iffalse \[ 1 = 2 \] \fi
\be \sq{a+b} = a^2 + 2ab + b^2 \ee
\begin{eqnarray*} \abs*{x} + 1 &>& x \\
  &\ge& x - 1 \end{eqnarray*}
\begin{align} 2x &= x + x && \text{by algebra} \\ % \[ 1 = 2 \]
  -y^2 &\le 1 \\
  &\quad + y^2 \end{align}
\begin{multline} x + y \\ + z
  \le x + y \end{multline}
\cut{\[ 1 = 2 \]} \begin{eq} 1 < 2 \end{eq}
\end{document}
\[ 1 = 2 \]
"""


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_environments_macros_and_hidden_text(saved, tmp_path):
    (tmp_path / "paper.tex").write_bytes(saved(ENVIRONMENTS))
    steps = bk.check_latex(tmp_path / "paper.tex", suggestions=False).steps
    assert [(step.line, step.read_as) for step in steps] == [
        (6, "Eq((a + b)**2, a**2 + 2*a*b + b**2)"),
        (7, "Abs(x) + 1 > x"),
        (8, "x >= x - 1"),
        (9, "Eq(2*x, x + x)"),
        (10, "-y**2 <= 1 + y**2"),
        (13, "x + y + z <= x + y"),
        (14, "1 < 2"),
    ]


def test_an_align_inside_dollars_is_one_display():
    assert labels(r"$$ \begin{align} 1 &< 2 \end{align} $$ and $$ 2 < 1 $$") == "proved refuted"


def test_comments_count_from_where_they_stand():
    paper = r"""\[ x^2 \ge x \]
        % boundkit: assume x \ge 1, y > 0
        \[ x^2 \ge x \]
        % boundkit: reset
        \[ x^2 \ge x \]
        % boundkit: integer x
        \[ x^2 \ge x \]
        % boundkit: skip
        \[ 1 = 2 \]
        % boundkit: function w
        % boundkit: variable UB
        % boundkit: log-base 2
        \[ w(x + 1) + UB + \log 1 = UB + w(1 + x) \]"""
    assert labels(paper, assuming="x > 0") == "refuted proved refuted proved proved"
    with pytest.raises(bk.InputError, match="line 2: 'asume' is not a boundkit comment"):
        bk.check_latex("\n% boundkit: asume x > 0\n")


def test_options():
    assert labels(r"\[ x_1 + \gamma_j > 0 \]", assuming=["x_1 > 0", r"\gamma_i > 0"]) == "proved"
    assert labels(r"\[ n^2 \ge n \]", assuming=sympy.Symbol("n", integer=True) < 5) == "proved"
    assert labels(r"\[ x^2 < 0 \]", assuming=["x > 1", "x < 0"]) == "unknown"


@pytest.mark.parametrize("kinds", [("functions", "variables"), ("random", "events"), ("sets", "vectors")])
def test_options_that_clash_are_refused(kinds):
    with pytest.raises(bk.InputError, match="w is declared both"):
        bk.check_latex(r"\[ w \le 1 \]", **dict.fromkeys(kinds, "w"))


def test_what_sympy_declares_is_used_and_what_it_has_folded_is_refused():
    n, x = sympy.Symbol("n", positive=True), sympy.Symbol("x")
    assert labels(r"\[ n^3 \ge n \]", integers=[n]) == "proved"
    for lost in ([x != 0], [n > 0], [n > 0, sympy.Symbol("m", positive=True) < 2]):
        with pytest.raises(bk.InputError, match="arrived as True"):
            labels(r"\[ n^3 > 0 \]", assuming=lost)


def test_what_the_author_assumes_of_a_limit_overrides_what_goes_without_saying():
    paper = r"\[ \sum_{i=1}^n 1 > 0 \]"
    assert labels(paper, assuming="n >= 0") == "refuted"
    assert bk.check_latex(paper, timeout=60).steps[0].assumptions == ("n >= 1",)


@pytest.mark.parametrize(
    ("paper", "suggestion"),
    [
        (r"\[ \sqrt{a^2} = a \]", "a >= 0"),
        (r"\[ n^2 \ge 12n + 1 \]", "n >= 13"),
        (r"\[ \frac{x}{x} = 1 \]", "x != 0"),
        (r"\[ \frac{x^2 - 1}{x - 1} = x + 1 \]", "x - 1 != 0"),
        (r"\[ \log 2 = 1 \]", "logarithms are to base 2"),
    ],
)
def test_a_missing_side_condition_is_suggested(paper, suggestion):
    (step,) = bk.check_latex(paper, timeout=60)
    assert step.verdict != "proved" and step.suggestion == (suggestion,)


def test_a_step_follows_from_an_inline_formula():
    known, step = bk.check_latex(r"We know that $2a \le b$. So \[ 2a + c \le b + c \]", timeout=60)
    assert (known.inline, step.label, step.verdict) == (True, "follows", "unknown")
    assert [used.label for used in step.uses] == ["unknown"]


def test_inputs_are_followed_inside_the_folder_only(tmp_path):
    folder = tmp_path / "paper"
    folder.mkdir()
    (tmp_path / "outside.tex").write_text(r"\[ 1 = 2 \]")
    (folder / "link.tex").symlink_to(tmp_path / "outside.tex")
    (folder / "macros.sty").write_text(r"\newcommand\two{2}")
    (folder / "part.tex").write_text("\n\\[ 1 < \\two \\] \\input{main}")
    (folder / "main.tex").write_text(
        "\\usepackage{amsmath,macros}\\input{part}\\input{../outside}\\input link\n\\[ 2 < 3 \\]"
    )
    report = bk.check_latex(folder / "main.tex")
    assert [(step.file, step.line, step.label) for step in report] == [
        ("part.tex", 2, "proved"),
        ("main.tex", 2, "proved"),
    ]
    assert ["outside the paper's folder" in note for note in report.notes] == [False, True, True]
    assert report.status == "unknown"


def test_exit_statuses(cli, tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(r"\[ x^2 \ge x \]")
    assert cli("check", paper, "--assume", "x >= 1").status == 0
    refuted = cli("check", paper, "--assume", "x > 0")
    assert refuted.status == 1 and "assuming x > 0" in refuted.out and "provable if x >= 1" in refuted.out
    assert cli("check", paper, "--assume", "x >").status == cli("check", tmp_path / "none.tex").status == 2
    paper.write_text(r"\[ x \le \foo \]")
    assert cli("check", paper).status == 3


def test_runaway_macros_and_definitions_are_stopped():
    with pytest.raises(bk.InputError, match="expands without end"):
        bk.check_latex(r"\def\a{\[ x \] \a} \a")
    doubling = "".join(rf"\[ x_{{\rm v{i + 1}}} = x_{{\rm v{i}}} + x_{{\rm v{i}}} \]" for i in range(30))
    report = bk.check_latex(doubling + r"\[ x_{\rm v30} + 1 > 0 \]")
    assert (report.status, len(report.given)) == ("unknown", 30)


PIECES = [
    *"xyn12+-=<,.:(){}[]|&^_$",
    *(
        r"\\",
        r"\quad",
        r"\le",
        r"\in",
        r"\text{for}",
        r"\text{and}",
        r"\text{x}",
        r"\forall",
        r"\implies",
        ":=",
    ),
    *(r"\sum_{i=1}^n", r"\mathbb{R}", r"\[", r"\]", r"\|", r"\Pr", r"\tag", r"\rm", r"\] Let $", r"$. \["),
    *(r"\begin{align}", r"\end{align}", r"\def", r"\input", "f(x)", "\n% boundkit: assume ", "\n"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join))
def test_any_paper_is_read_or_refused(text):
    with contextlib.suppress(bk.InputError):
        source = Source(rf"\[ {text} \]")
        for formula in read_document(source, Options()).formulas:
            assert source.place(formula.start).line >= 1
