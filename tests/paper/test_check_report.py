"""What a referee gets from `check`: the terminal, JSON, the page and LaTeX."""

import pickle
import re
import subprocess
from html.parser import HTMLParser

import pytest

import boundkit as bk
from boundkit.formats.pages import page
from boundkit.formats.pages.mathml import typeset
from boundkit.formats.pages.plain_tex import plain_tex
from boundkit.paper.report import CheckedStep, CheckReport
from boundkit.theorems.report import Formula

MAIN = r"""\newcommand{\sq}[1]{\left(#1\right)^2}
Let $x > 0$. Then \[ \sq{x + 1} \ge 4x. \]
\input{part}
"""
PART = r"""Clearly \[ \sqrt{a^2} = a \]
and \[ \sq{x + 2} = x^2 + 4x + 2. \]
\begin{lemma} We have \begin{equation} F \le 2G. \label{key} \end{equation} \end{lemma}
By \eqref{key}, \[ F + 1 \le 2G + 1. \]
Note that $(y - 1)^2 \ge 0$. Also \[ y \le \text{<b>} + ( \]
"""


@pytest.fixture(scope="module")
def paper(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    (folder / "part.tex").write_text(PART)
    (folder / "main.tex").write_text(MAIN)
    return folder / "main.tex"


@pytest.fixture(scope="module")
def report(paper):
    return bk.check_latex(paper, timeout=60)


def test_the_terminal_leads_with_findings_at_places_that_an_editor_opens(cli, paper, monkeypatch):
    monkeypatch.chdir(paper.parent.parent)
    folder = paper.parent.name
    run = cli("check", f"{folder}/main.tex", "--timeout", 60)
    places = re.findall(r"^(\S+):(\d+): (\w+):", run.out, re.MULTILINE)
    assert places[:2] == [(f"{folder}/part.tex", "2", "refuted"), (f"{folder}/part.tex", "1", "conditional")]
    assert run.status == 1 and "proved" not in {label for *_, label in places}
    assert (
        "\n5 steps: 1 proved, 1 follows, 1 conditional, 1 refuted, 1 unread\n1 statement: 1 unknown\n"
        in run.out
    )
    assert "\n1 inline step: 1 proved\n" in run.out and "provable if a >= 0" in run.out
    everything = cli("check", f"{folder}/main.tex", "--timeout", 60, "--all").out
    assert f"{folder}/main.tex:2: proved: (x + 1)**2 >= 4*x" in everything


def test_a_long_paper_shows_only_its_findings():
    steps = [CheckedStep("a.tex", line, None, "unread") for line in range(1, 30)]
    assert CheckReport(tuple(steps[:2])).text().count("a.tex") == 2
    assert CheckReport(tuple(steps)).text() == "29 steps: 29 unread"


def test_json_has_the_labels_and_keeps_the_verdicts(report):
    steps = {step["label"]: step for step in report.to_dict()["steps"]}
    assert {label: step["verdict"] for label, step in steps.items() if step["verdict"] != "unknown"} == {
        "proved": "proved",
        "refuted": "refuted",
    }
    assert steps["follows"]["uses"] == [{"file": "part.tex", "line": 3, "label": "unknown"}]
    assert (steps["unknown"]["role"], steps["proved"]["inline"]) == ("statement", True)
    assert "4" in steps["refuted"]["mend"] and steps["refuted"]["counterexample"].keys() == {"x"}
    assert (steps["unread"]["unread"], steps["unread"]["read_as"]) == (True, None)
    assert steps["conditional"]["suggestion"] == "a >= 0"


def test_a_report_is_a_sequence_that_pickles(report):
    assert (len(report), report[0].label, report[-1].label) == (7, "proved", "unread")
    assert pickle.loads(pickle.dumps(report)) == report
    assert bk.recheck(report[0].evidence.certificate).status == "proved"


@pytest.mark.parametrize(
    ("displayed", "inline", "status"),
    [
        (["proved"], ["unknown", "conditional"], "proved"),
        (["proved"], ["refuted"], "refuted"),
        (["proved", "follows"], [], "unknown"),
        (["conditional"], ["proved"], "unknown"),
        ([], ["proved"], "proved"),
        ([], ["proved", "unknown"], "unknown"),
        ([], [], "unknown"),
    ],
)
def test_an_undecided_inline_formula_does_not_spoil_proved_displays(displayed, inline, status):
    steps = [CheckedStep("", 1, None, label) for label in displayed]
    steps += [CheckedStep("", 1, None, label, inline=True) for label in inline]
    assert CheckReport(tuple(steps)).status == status


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes = [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def values(self, name):
        return {value for key, value in self.attributes if key == name}


def test_the_page_typesets_the_formulas_and_links_what_they_use(cli, paper, tmp_path):
    assert cli("check", paper, "--timeout", 60, "--html", tmp_path / "out.html").status == 1
    text = (tmp_path / "out.html").read_text()
    found = Page(text)
    links = found.values("href") - {"data:,"}
    assert len(links) >= 3 and links <= {f"#{name}" for name in found.values("id")}
    assert "msqrt" in found.tags and not {"script", "b", "img"} & set(found.tags)
    assert {"refuted", "follows", "unread", "in-text"} <= found.values("value")
    assert "False at" in text and "Mend" in text


def test_the_page_never_replaces_a_file_of_the_paper(cli, tmp_path):
    (tmp_path / "main.tex").write_text(r"\input{part.html}")
    (tmp_path / "part.html").write_text(r"\[ 1 < 2 \]")
    for name in ("main.tex", "part.html"):
        run = cli("check", tmp_path / "main.tex", "--html", tmp_path / name)
        assert run.status == 2 and "would overwrite" in run.err
    assert (tmp_path / "part.html").read_text() == r"\[ 1 < 2 \]"


def test_users_text_stays_text():
    markup = "<img src=x onerror=alert(1)>"
    tex = rf"\text{{{markup}}} + \href{{javascript:x}}{{y}} + \style{{color:red}}{{z}}"
    step = CheckedStep(markup, 1, None, "unread", markup, tex=tex, mend=markup, assumptions=(markup,))
    report = CheckReport((step,), (markup,), markup)
    for text in (page(report), report._repr_html_()):
        assert "img" not in Page(text).tags and Page(text).values("href") <= {"data:,"}


@pytest.mark.parametrize(
    "tex",
    [
        r"\arg\min_x \big\langle a, x \Big\rangle \label{l} \nonumber \\ &+ \textcolor{red}{\mathds{1}}",
        r"{\rm d}_{\text{if $x \le 1$}} + \operatorname*{d_{\rm H}} + \sum_{\substack{i \\ j}} \nicefrac12",
        r"\begin{cases} 1 & \mbox{if } x \\ 0 & \textsc{else} \end{cases}",
    ],
)
def test_an_authors_layout_does_not_stop_the_typesetting(tex):
    assert typeset(Formula(tex, plain_tex(tex))).startswith("<math")


def test_fonts_are_shown_by_their_own_letters():
    shown = typeset(Formula("", r"\mathbf{ p} \boldsymbol{\theta} \mathcal{ L} \mathbb{1}"))
    assert all(letter in shown for letter in "𝐩𝜽ℒ𝟙")


def test_an_option_is_an_assumption_and_no_formula_of_the_paper():
    (step,) = bk.check_latex(r"\[ x^2 \ge x \]", "x >= 1", timeout=60).entries
    assert (step.label, step.assumptions, step.uses) == ("proved", ("x >= 1",), ())


def test_the_latex_compiles_and_names_what_was_used(report, program, tmp_path):
    text = bk.latex(report, standalone=True)
    assert r"\textbf{follows}" in text and "(statement)" in text and "It uses part.tex, line 3." in text
    (tmp_path / "report.tex").write_text(text)
    command = [program("pdflatex"), "-halt-on-error", "-interaction=batchmode", "report.tex"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120).returncode == 0
    assert "conditional" in report._repr_latex_()
