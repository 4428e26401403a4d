"""From a paper's source to its pieces: macros, conditionals, structure and other files."""

# ruff: noqa: E501

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.errors import InputError
from boundkit.notation.latex.tokens import spelled
from boundkit.paper.tex.mathematics import written_out
from boundkit.paper.tex.pieces import Directive, Mark, Marking, Math, Text
from boundkit.paper.tex.source import Source, read_text


def formulas(source):
    source = Source(source) if isinstance(source, str) else source
    found = (piece for piece in source.pieces if isinstance(piece, Math))
    return [str(math.error) if math.error else "".join(token.text for token in math.tokens) for math in found]


def outline(text):
    def shown(piece):
        if isinstance(piece, Text):
            return piece.text.strip()
        if isinstance(piece, Math):
            return f"${spelled(piece.tokens)}$"
        return f"<{' '.join(filter(None, (piece.kind, piece.name, piece.title and f'[{piece.title}]')))}>"

    return " ".join(map(shown, Source(text).pieces))


@pytest.mark.parametrize(
    ("definitions", "typed", "expected"),
    [
        (r"\newcommand{\n}[2][2]{\|#2\|_{#1}}", r"\n{x} + \n[1]{y}", r"\|x\|_{2}+\|y\|_{1}"),
        (r"\def\ip<#1,#2>{\langle #1;#2\rangle}", r"\ip<{a,b},c>", r"\langlea,b;c\rangle"),
        (r"\let\t\phi \let\phi\varphi \let\varphi\t", r"\phi + \varphi", r"\varphi+\phi"),
        (r"\newcommand\eps{\ensuremath{\varepsilon}\xspace}", r"\eps \text{ for \eps}", r"\varepsilon\text{for$\varepsilon$}"),
        (r"\def\a{x+1} \def\b{2y}", r"\frac\a\b", r"\frac{x+1}{2y}"),
        (r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_{#2}}\IfBooleanTF{#1}{#3}{[#3]}}", r"\E[p]{X} \E*{Y}", "E_{p}[X]EY"),
        (r"\NewDocumentCommand\f{e{_^} D(){x}}{f\IfValueT{#1}{_#1}(#3)}", r"\f_i(g(y)) + \f", "f_i(g(y))+f(x)"),
        (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{x} \abs[\big]{y}", r"\left|x\right|\left|y\right|"),
        (r"\DeclarePairedDelimiterX\kl[2]{(}{)}{#1\delimsize\|#2}", r"\kl*{p}{q}", r"\left(p\middle\|q\right)"),
        (r"\DeclarePairedDelimiterXPP\P[1]{\Pr}{[}{]}{}{\renewcommand\given{\mid}#1}", r"\P{A \given B}", r"\Pr\left[A\midB\right]"),
        (r"\makeatletter\def\s{\@ifstar{a}{b}}\def\o{\@ifnextchar[{\o@}{c}}\def\o@[#1]{#1}\makeatother", r"\s* \s \o[d] \o", "abdc"),
        (r"\newcommand\m[1][]{\ifthenelse{\equal{#1}{}}{m}{m_{#1}}}", r"\m + \m[i]", "m+m_{i}"),
        (r"\newcommand\m[1]{\ifx&#1&a\else b\fi}", r"\m{} \m{xy}", "ab"),
        (r"\newcommand\m[1]{\if\relax\detokenize{#1}\relax a\else b\fi}", r"\m{} \m{xy}", "ab"),
        (r"\newcommand\m[1]{\def\t{#1}\ifx\t\empty a\else b\fi}", r"\m{} \m{xy}", "ab"),
        (r"\newif\iflong \longtrue \iflong\def\c{1}\else\def\c{2}\fi", r"\c", "1"),
        (r"\def\v{2} \ifnum\v>1 \def\c{a}\else\def\c{b}\fi", r"\c", "a"),
        (r"\def\h{\mathchoice{a}{b}{c}{d}}", r"\h", "a"),
        (r"\def\d#1{\expandafter\def\csname c#1\endcsname{\mathcal{#1}}}\def\l#1{\ifx\l#1\else\d{#1}\expandafter\l\fi}\l ABC\l", r"\cB", r"\mathcal{B}"),
        (r"\foreach \x in {A,...,Z}{\expandafter\xdef\csname b\x\endcsname{\noexpand\mathbf{\x}}}", r"\bQ", r"\mathbf{Q}"),
        (r"\def\x{a} {\def\x{b}} \begin{proof}\def\x{c}\end{proof}", r"\x", "a"),
        (r"\def\x{a} {\global\def\x{b}}", r"\x", "b"),
        (r"\def\ind{\mathpalette\draw\perp}", r"X \ind Y", r"X\indY"),
        (r"\usepackage{physics}", r"\norm{x} \dv[2]{f}{x}", r"\left\|x\right\|\frac{\mathrm{d}^{2}f}{\mathrm{d}x^{2}}"),
        (r"\def\abs#1{A(#1)}\usepackage{physics}", r"\abs{x}", "A(x)"),
        ("", r"\abs{x}", r"\abs{x}"),
        (r"\def\c{\ifnum\value{page}>1 1\else 2\fi}", r"\c", r"\undecided\value{page}>112"),
    ],
)  # fmt: skip
def test_macros_are_written_out(definitions, typed, expected):
    assert formulas(rf"{definitions} \[ {typed} \]") == [expected]


@pytest.mark.parametrize(
    ("paper", "expected"),
    [
        (r"H\"older's \emph{bound},~by \vspace{1em}\textcolor{red}{\cite[p.~2]{k}} and \Cref{a,b}",
         "Hölder's bound, by <citation k> and <reference a> <reference b>"),
        (r"\newcommand\s[2]{\section*{#2}\label{s:#1}} \s{a}{On $x$} Hi", "<section section [On $x$]> <label s:a> Hi"),
        (r"\newtheorem{key}{Key Lemma} \begin{key}[Name] A \end{key}", "<begin lemma [Name]> A <end lemma>"),
        (r"\declaretheorem[name=Corollary]{c} \begin{restatable}{c}{\it} A \end{restatable}", "<begin corollary> A <end corollary>"),
        (r"\begin{thm*} A \end{thm*} \begin{center} B \end{center}", "<begin theorem> A <end theorem> B"),
        (r"\newenvironment{pf}{\noindent{\bf Proof:}}{\hfill$\Box$} \begin{pf} A \end{pf} B", "<begin proof [Proof:]> A <end proof> B"),
        (r"\newenvironment{of}[1]{\begin{proof}[Proof of #1]}{\end{proof}} \begin{of}{L} A \end{of}", "<begin proof [Proof of L]> A <end proof>"),
        ("\\textbf{Lemma 2.} A.\n\n\\emph{Proof}. B\n\nC $\\blacksquare$ D",
         "<begin lemma [Lemma 2.]> A. <end lemma> <paragraph> <begin proof [Proof]> B <paragraph> C <end proof> D"),
        (r"\paragraph{Proof} A \section{B}", "<begin proof [Proof]> A <end proof> <section section [B]>"),
        (r"\textbf{Lemma 2} shows it", "Lemma 2 shows it"),
        (r"\paragraph{Case $x>0$} A", "<section paragraph [Case $x>0$]> Case $x>0$ . A"),
        (r"\[ a \footnote{if $b$} \] c", "$a$ <begin footnote> if $b$ <end footnote> c"),
        (r"\begin{table}[h]\caption{A}\begin{tabular}{>{$}c<{$}} B \end{tabular}\end{table}",
         "<begin table> <begin caption> A <end caption> <begin table> B <end table> <end table>"),
        ("A\n% a comment\nB\n \nC", "A B <paragraph> C"),
        (r"\begin{proof} \begin{itemize} \item A", "<begin proof> <begin itemize> <item> A <end itemize> <end proof>"),
        (r"\newcommand\e{\ensuremath{x}} \title{$y$} Hm \begin{document} If \e \end{document} No", "If $x$"),
        (r"\NewEnviron{e}{\[\BODY\]} \excludecomment{n} \begin{e} x \end{e} \begin{n} \[ y \] \end{n}", "$x$"),
    ],
)  # fmt: skip
def test_structure_is_marked_as_it_prints(paper, expected):
    assert outline(paper) == expected


def test_a_title_keeps_what_it_cites():
    first, *_ = Source(r"\begin{proof}[Proof of Lemma~\ref{key}] \end{proof}").pieces
    assert (first.name, first.references) == ("proof", ("key",))


@pytest.mark.parametrize(
    ("paper", "cause"),
    [
        (r"\beq x \le 2y \eeq", r"\beq is not known"),
        (r"\begin{myeqn} x \le y \end{myeqn}", "the myeqn environment is not read"),
        ("$x \\le y\n\nText", "this $ is never closed"),
        (r"\def\a{\a\a} \[ \a \]", "macros expand to more than 50,000 tokens"),
    ],
)
def test_no_display_is_dropped_in_silence(paper, cause):
    lost, kept = formulas(paper + r" \[ 1 < 2 \]")
    assert cause in lost and kept == "1<2"


def test_both_branches_of_an_undecided_conditional_are_read():
    assert formulas(r"\ifpdf \[ a \] \else \[ b \] \fi \iffalse \ifx ab\fi \[ c \] \else \[ d \] \fi") == [
        *"abd"
    ]


def test_a_comment_has_the_macros_of_its_place_unless_it_is_hidden():
    text = "\\def\\e{x}\n% boundkit: assume \\e > 0\n\\def\\e{y}\\iffalse\n% boundkit: skip\n\\fi"
    (comment,) = (piece for piece in Source(text).pieces if isinstance(piece, Directive))
    assert spelled(written_out(comment.text.removeprefix("assume"), comment.macros)) == "x > 0"


def test_local_styles_give_their_macros_and_nothing_else(tmp_path):
    (tmp_path / "own.cls").write_text(
        r"\def\two{2} \renewcommand\section{\@startsection{section}} \def\spin{\spin} \spin $ \newtheorem{t}{Fact}"
    )
    (tmp_path / "part.tex").write_text("\n\\section{A} \\begin{t} $\\two$ \\end{t}")
    main = tmp_path / "main.tex"
    main.write_text(
        r"\documentclass{own} \def\p{part} \begin{document} \input{\p} \input{gone} \end{document}"
    )
    source = Source(read_text(main), main)
    marks = [piece for piece in source.pieces if isinstance(piece, Mark)]
    assert [mark.name for mark in marks] == ["section", "fact", "fact"] and formulas(source) == ["2"]
    assert source.place(marks[0].start) == ("part.tex", 2)
    assert source.notes == ["line 1: gone was not read: there is no such file"]


_PARTS = [
    *"x{}[]$#&*", "#1", "\n\n", r"\[", r"\]", r"\def\a", r"\a", r"\newcommand", r"\let", r"\ifx", r"\else", r"\fi",
    r"\begin{proof}", r"\end{proof}", r"\begin", r"\textbf{Proof.}", r"\qed", r"\section", r"\item", r"\footnote",
    r"\csname", r"\endcsname", r"\expandafter", r"\ensuremath", r"\newenvironment{e}", r"\begin{e}", r"\end{e}",
    r"\NewDocumentCommand\b", r"\b", r"\ifnum", r"\newif", r"\foreach", r"\ref", r"\"", r"\input", r"\edef\a",
]  # fmt: skip


@settings(max_examples=500)
@given(st.lists(st.sampled_from(_PARTS), max_size=16).map(" ".join))
def test_any_source_is_refused_or_has_an_end_for_each_beginning(text):
    with contextlib.suppress(InputError):
        opened = []
        for mark in (piece for piece in Source(text).pieces if isinstance(piece, Mark)):
            if mark.kind is Marking.BEGIN:
                opened.append(mark.name)
            elif mark.kind is Marking.END:
                assert opened.pop() == mark.name
        assert not opened
