"""Nothing in a paper vanishes from its report, and a report behaves as data."""

import multiprocessing
import pickle

import pytest

import boundkit as bk

TRUE = "\\[ 1 < 2 \\]\n"


@pytest.mark.parametrize(
    "display",
    [
        r"\[ 1 \nless 2 \]",
        r"\[ 1 \not\le 2 \]",
        r"\[ 2 \ngeq 1 \]",
        r"\[ 1 \not\in S \]",
        r"\[ 3 \lea 2 \]",
        r"\[ 3 \mathrel{R} 2 \]",
        r"\[ 3 ≺ 2 \]",
        r"\[ \myclaim \]",
        r"\[ \fbox{$1 = 2$} \]",
        r"\[ \text{one is two} \]",
        r"\[ \left\{ \begin{array}{l} 1 = 2 \end{array} \right. \]",
        r"\[ 1 = 1 \quad \text{but} \quad 2 = 3 \]",
        r"\[ 1 = 1 \quad \text{nevertheless} \quad y^2 < 0 \]",
        r"\[ 1 = 1 \quad \text{nevertheless} \quad 3 \lea 2 \]",
        r"\begin{gather} 1 = 1 \\ 3 \lea 2 \end{gather}",
        r"\begin{empheq}[box=\fbox]{align} 1 + 1 &= 3 \end{empheq}",
        r"\begin{dmath}[label={a}] 1 + 1 = 3 \end{dmath}",
        r"\begin{dgroup} \begin{dmath*} 1 + 1 = 3 \end{dmath*} \end{dgroup}",
        r"\begin{IEEEeqnarray}{rCl} 1 + 1 & = & 3 \end{IEEEeqnarray}",
        r"\begin{subequations} \begin{align} 1 + 1 &= 3 \end{align} \end{subequations}",
        r"\begin{numcases}{1 =} 2 & always \end{numcases}",
        r"\begin{myequation} speed = distance \end{myequation}",
        r"\begin{fancy} 1 + 1 = 3 \end{fancy}",
        r"\begin{fancy}[left] \text{risk} \le 0 \end{fancy}",
        r"\begin{fancy} speed = distance \end{fancy}",
        r"\begin{fancy} 3 \lea 2 \end{fancy}",
        r"\beq \mathrm{err} = 1 \eeq",
        r"\[ 1 = 1 \quad \text{where} \quad 3 \lea 2 \]",
        r"\begin{align} x &= x \\ \forall y \quad y^2 &< y - 1 \end{align}",
        r"\ifx\a\b\endinput\fi \[ 1 = 2 \]",
        r"\beq 1 + 1 = 3 \eeq",
        r"\boxedeq{x^2 < 0}",
        r"\def\a{\[} \def\b{\a} \b 1 = 2 \]",
        r"\def\be#1\ee{\begin{align}#1\end{align}} \be 1 = 2 \ee",
        r"\newenvironment{eq}{\equation}{\endequation} \begin{eq} 1 = 2 \end{eq}",
        r"\NewDocumentCommand{\eq}{m}{\[ #1 \]} \eq{1 = 2}",
        "costs 5$\n\n$$ 1 = 2 $$",
    ],
)
def test_a_display_that_is_false_or_not_understood_is_listed(display):
    report = bk.check_latex(TRUE + display)
    assert report.status != "proved"
    assert any(step.line >= 2 and step.verdict != "proved" for step in report)


@pytest.mark.parametrize(
    "rest",
    [r"\[ x = 3 \lea 2 \]", r"\[ c := (2 \]", r"\iffalse \ifdraft{a} \fi \[ 1 = 2 \]", r"\myinput{part}"],
)
def test_a_paper_with_a_part_that_is_not_read_is_not_proved(rest):
    assert bk.check_latex(TRUE + rest).status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        r"\parindent=0pt \setlength{\parskip}{1em} \hypersetup{colorlinks=true, urlcolor=red}",
        r"\includegraphics[width=3cm, x=2]{plot} \label{k=3} \includeonly{a} \important{note}",
        r"\begin{tikzpicture}[x=1cm] \node at (0, 0) {$x$}; \addplot {2^x}; \end{tikzpicture}",
        r"\begin{tabular}{>{\bf}l} a \end{tabular} We ran it (n=100). \emph{k=3}",
        r"\ensuremath{a \le b} and $c = 2$ and \begin{math} d = 2 \end{math}",
        r"\[ x + y \] \[ 2 \nless 1 \]",
    ],
)
def test_text_is_not_taken_for_a_display(text):
    assert bk.check_latex(TRUE + text).status == "proved"


def test_a_display_without_a_relation_is_listed_as_no_claim():
    assert [entry.tex for entry in bk.check_latex(r"\[ x + y \]").given] == ["x + y"]


@pytest.mark.parametrize(
    "command",
    [
        r"\import{parts/}{one}",
        r"\subimport*{parts}{one.tex}",
        r"\inputfrom{parts/}{one}",
        r"\includefrom{parts/}{one}",
        r"\subinputfrom{parts/}{one}",
        r"\subfile{parts/one}",
        r"\InputIfFileExists{parts/two}{}{}",
        r"\include{parts/two}",
        r"\newcommand{\chap}[1]{\input{parts/#1}} \chap{two}",
    ],
)
def test_each_way_to_input_a_file_is_followed_or_reported(command, tmp_path):
    (tmp_path / "main.tex").write_text(TRUE + command)
    missing = bk.check_latex(tmp_path / "main.tex")
    assert missing.status == "unknown" and "no such file" in missing.notes[0]
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "one.tex").write_text(r"\input{two}")
    (tmp_path / "parts" / "two.tex").write_text(r"\[ 1 = 2 \]")
    report = bk.check_latex(tmp_path / "main.tex")
    assert (report.steps[-1].file, report.status, report.notes) == ("parts/two.tex", "refuted", ())


def test_an_import_stays_inside_the_folder(tmp_path):
    (tmp_path / "paper").mkdir()
    (tmp_path / "outside.tex").write_text(r"\[ 1 = 2 \]")
    (tmp_path / "paper" / "loop.tex").symlink_to("loop.tex")
    (tmp_path / "paper" / "main.tex").write_text(TRUE + r"\import{../}{outside} \input{loop}")
    report = bk.check_latex(tmp_path / "paper" / "main.tex")
    assert (len(report.steps), len(report.notes), report.status) == (1, 2, "unknown")


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $c = \int_0^1 t \, dt$. Then \[ 2c + 1 = c + 1 \]",
        r"\[ G(x) := \int_0^\infty t^x \, dt \] \[ 2G(y) + 1 \le G(y) \]",
        r"Suppose $\lim_{k \to \infty} r_k \le c$. Then \[ c^2 + 1 \le c \]",
        r"Let $0 < M \le \infty$. Then \[ 2M \le M \]",
        r"\[ x^2 + 1 < \infty \]",
        r"\[ \sum_{i=1}^{\mathbb{E}[N]} 1 \ge 0 \]",
        r"\[ \sum_{i=-\infty}^{n} 2^i = 2^{n+1} \]",
        r"\[ \sin^2 x + 1 \le 2 \]",
    ],
)
def test_a_reason_is_about_the_paper_and_not_about_claim_text(paper):
    (step,) = bk.check_latex(paper, suggestions=False)
    assert "cannot read" not in step.reason and "expected" not in step.reason


def test_a_report_and_its_steps_are_not_true_or_false():
    report = bk.check_latex(r"\[ 1 = 2 \]")
    for thing in (report, report.steps[0]):
        with pytest.raises(TypeError, match="not true or false"):
            bool(thing)


def test_reports_and_errors_come_back_from_other_processes():
    papers = [r"\[ l := 2k \] \[ l + 1 > 2k \]", r"\[ 1 = 2 \] \[ 3 \lea 2 \]"]
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        reports = pool.map_async(bk.check_latex, papers).get(timeout=300)
        with pytest.raises(bk.InputError, match="never closed") as raised:
            pool.apply_async(bk.parse_latex, ["1 + (x"]).get(timeout=300)
    assert [str(report) for report in reports] == [str(bk.check_latex(paper)) for paper in papers]
    assert pickle.loads(pickle.dumps(reports[0])) == reports[0]
    assert raised.value.position == 4


def test_a_command_that_is_wrapped_round_its_old_meaning_does_not_loop():
    preamble = r"""\newtheorem{inner}{Theorem} \newenvironment{theorem}{\begin{inner}}{\end{inner}}
        \let\oldinput\input \renewcommand{\input}[1]{\oldinput{#1}}"""
    report = bk.check_latex(preamble + r"\begin{theorem} \[ 1 < 2 \] \end{theorem} \input{part}")
    assert (len(report.steps), len(report.notes)) == (1, 1)
