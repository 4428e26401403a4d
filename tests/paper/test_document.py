"""Roles, contexts and premises, read from snippets. No prover is asked."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.errors import InputError
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Sort
from boundkit.paper.document.formulas import ASSERTED
from boundkit.paper.document.options import Options
from boundkit.paper.document.reading import read_document
from boundkit.paper.tex.source import Source

STEP = r"\[ 2x + y \le 3y \]"


def read(paper, **options):
    return read_document(Source(paper), Options(**options))


def last_step(paper, **options):
    document = read(paper, **options)
    step = [x for x in document.formulas if x.role in ASSERTED and not x.inline][-1]
    return step, document.premises(step)


def premise(paper, latex, **options):
    """The premise of the last displayed step that says this, if it has one."""
    step, premises = last_step(paper, **options)
    wanted = settled(phrase_of(latex), step.context)
    return next((x for x in premises if x.phrase is wanted), None)


def is_given(paper, latex, **options):
    found = premise(paper, latex, **options)
    return bool(found and found.certain and not found.guards)


def lemma(statement, proof=STEP, label="l"):
    return (
        rf"\begin{{lemma}}\label{{{label}}} {statement} \end{{lemma}} \begin{{proof}} {proof} \end{{proof}}"
    )


@pytest.mark.parametrize(
    ("paper", "roles"),
    [
        (r"Let $x > 0$ and $y := 2x$. Then $y > x$.", "assumed definition step"),
        (r"If $x > 0$, $x^2 > 0$ and \[ x^3 > 0. \]", "assumed step step"),
        (r"For $x > 0$, $y > 0$, we have $xy > 0$.", "assumed assumed step"),
        (r"\[ x^2 \le x, \quad 0 < x < 1 \]", "step assumed assumed"),
        (r"\[ \forall x > 1: x^2 > x \]", "assumed step"),
        (r"\[ x > 1 \implies x^2 > x \implies x^3 > x \]", "assumed step step"),
        (r"We want to show that $x^2 < y$, and the bound $x^3 < y$ is no help.", "skipped skipped"),
        (r"\[ w \gets w - g \]", "skipped"),
        (r"\[ \min_w f(w) \quad \text{subject to} \quad w^2 \le 1 \]", "skipped"),
        (r"\[ S = a + b \] Hence \[ S = b + a \]", "definition step"),
        (r"\[ f(a + b) = f(a) + f(b) \] \[ \Gamma(5) = 24 \]", "step step"),
        (r"We have $2S > 1$. Thus \[ S = a + b. \]", "step step"),
        (r"Taking the square of both sides, \[ a^2 \le b^2. \]", "step"),
        (r"Fix $c > 0$, and note that for $x = c$ we have \[ x^2 = c^2. \]", "assumed assumed step"),
        (r"Suppose that $a = 0$, so that \[ ab = 0. \]", "assumed step"),
        (r"Then $a^2, b^2 \ge 0$.", "step step"),
        (r"It is well known that \[ e^x \ge 1 + x. \]", "cited"),
        (r"\begin{lemma} Let $x > 0$. Then \[ y = 2x. \] \end{lemma}", "assumed statement"),
        (r"\begin{lemma} Suppose that: \begin{itemize} \item $a^2 < b$ \end{itemize} \end{lemma}", "assumed"),
    ],
)
def test_roles(paper, roles):
    assert " ".join(x.role for x in read(paper).formulas) == roles


@pytest.mark.parametrize(
    "before",
    [
        r"Let $x \le y$. Then",
        r"Suppose that \[ x \le y. \] Then",
        r"Suppose $x \le y$. Case 1: $x > 0$. Case 2: the rest.",
        r"For $x \le y$,",
        r"For any $x \le y$, \[ 1 < 2. \] Hence",
        r"\begin{assumption} $x \le y$. \end{assumption} Then",
        "% boundkit: assume x <= y\n" + r"\section{B}",
    ],
)
def test_a_hypothesis_that_is_in_force(before):
    assert is_given(f"{before} {STEP}", r"x \le y")


@pytest.mark.parametrize(
    "before",
    [
        r"If $x \le y$, we are done. Also",
        r"Suppose $x \le y$. \[ 1 < 2 \] Otherwise",
        r"Let $x \le y$. \section{B}",
        r"Let $x \le y$. \[ 1 < 2 \] If $x \ge y$,",
        r"Let $x \le y$. \[ 1 < 2 \] For all $x$,",
        r"Case 1: $x \le y$. Case 2: the rest.",
        r"Case 1: the rest. Case 2: $x \le y$. In both cases,",
        r"Unlike \cite{a}, who assume $x \le y$, we have",
        r"Suppose $x \le y$. \[ 1 < 2 \] For the remaining values,",
        r"\begin{lemma} $x \le y$ if and only if $c > 0$. \end{lemma} \begin{proof} Clear. \end{proof}",
        r"\begin{conjecture} $x \le y$. \end{conjecture} \begin{proof} Open. \end{proof}",
        r"Show that \[ x \le y. \] Solution:",
        r"Without assuming $x \le y$,",
        r"If $x \le y$ or $x < 0$,",
        r"It suffices to show that \[ x \le y. \] Indeed",
        r"Suppose for a contradiction that $x > 1$. Then $x \le y$. This is absurd. So",
        r"\begin{example} Let $x \le y$. \end{example}",
        r"Let $x \le y$." + "\n% boundkit: forget x\n",
    ],
)
def test_a_hypothesis_that_is_not(before):
    assert not is_given(f"{before} {STEP}", r"x \le y")


@pytest.mark.parametrize(
    ("statement", "is_supposed"),
    [
        (r"If $y > 0$, $x \le y$, then all is well.", True),
        (r"Let $y$ be such that $x \le y$. Then all is well.", True),
        (r"We have $x^2 \le y$ for $x \le y$.", True),
        (r"For any $y > 0$, $x \le y$.", False),
        (r"Let $y > 0$. Then there is a rule with $x \le y$.", False),
        (r"If $x \le y$ then $x^2 < y$. If $x > 2y$ then $x^3 < y$.", False),
    ],
)
def test_a_proof_has_the_hypotheses_of_its_statement_and_not_its_conclusion(statement, is_supposed):
    assert is_given(lemma(statement), r"x \le y") == is_supposed


def test_a_proof_far_from_its_statement():
    paper = (
        r"\begin{theorem}\label{t} Let $y > 0$. Then $x^2 \le y$. \end{theorem} \section{B}"
        rf"\begin{{proof}}[Proof of Theorem \ref{{t}}] By Theorem \ref{{t}}, {STEP} \end{{proof}}"
    )
    assert is_given(paper, "y > 0")
    assert premise(paper, r"x^2 \le y") is None


def test_a_restated_theorem_is_not_used_in_its_proof():
    statement = r"\begin{lemma} We have $x^2 \le y$. \end{lemma}"
    assert (
        premise(rf"{statement} \section{{B}} {statement} \begin{{proof}} {STEP} \end{{proof}}", r"x^2 \le y")
        is None
    )


def test_a_statement_may_use_its_proof():
    document = read(lemma(r"We have \[ a^2 \le b. \]", r"\[ a^2 \le c \le b \]"))
    statement, *links = document.formulas
    assert any(
        x.phrase is statement.phrase and list(x.sources) == links for x in document.premises(statement)
    )


def test_an_earlier_lemma_is_general_under_its_hypotheses():
    found = premise(lemma(r"For $u > 1$, $u^2 > u$.", "Clear.") + rf"By Lemma \ref{{l}}, {STEP}", "u^2 > u")
    assert (found.general, found.guards, found.cited) == ({"u"}, (phrase_of("u > 1"),), True)


@pytest.mark.parametrize(("citation", "certain"), [(r"By Lemma \ref{l},", True), ("So", False)])
def test_a_lemma_with_unread_hypotheses_is_certain_only_where_it_is_cited(citation, certain):
    paper = lemma(r"Let $y$ be an admissible weight. Then $y^2 > y$.", "Clear.") + f"{citation} {STEP}"
    assert premise(paper, "y^2 > y").certain == certain


def test_a_step_keeps_the_condition_that_it_stood_under():
    assert premise(rf"If $y > 1$, \[ y^2 > y. \] Also {STEP}", "y^2 > y").guards == (phrase_of("y > 1"),)


def test_what_is_chosen_for_each_value_is_not_general():
    paper = rf"For every $x > 0$ there is a $y$ such that \[ y^2 < x^2 + y. \] So {STEP}"
    assert not premise(paper, "y^2 < x^2 + y").general


@pytest.mark.parametrize(
    "paper",
    [
        rf"Since $1 + u \le e^u$, {STEP}",
        rf"{STEP} where we used $1 + u \le e^u$.",
        r"\[ 2x + y \le 3y. \] The last step follows from $1 + u \le e^u$.",
    ],
)
def test_a_law_that_is_given_as_a_reason_is_cited_and_general(paper):
    found = premise(paper, r"1 + u \le e^u")
    assert found.cited and found.general == {"u"} and found.sources[0].role in ASSERTED


@pytest.mark.parametrize(
    ("before", "latex", "general"),
    [
        (r"Let $f(z) = z^2$.", "f(z) = z^2", "z"),
        (r"Let $f(z) = 0$.", "f(z) = 0", ""),
        (r"Let $z$ be such that $f(z) = z$.", "f(z) = z", ""),
        (r"Let $a_i > 0$.", "a_i > 0", "i"),
        (r"Let $a_i > 0$ for some $i$.", "a_i > 0", ""),
        (r"Fix $i$ with $a_i > 0$.", "a_i > 0", ""),
        (r"Let $i$ be the best arm. Assume $a_i > 0$.", "a_i > 0", ""),
        (r"For each $i$, if $a_i > 0$ then", "a_i > 0", ""),
        (r"Suppose that $f(z) \ge 0$ for all $z$.", r"f(z) \ge 0", "z"),
        (r"For any $z > 0$, suppose that $n \ge 1/z$.", r"n \ge 1/z", ""),
    ],
)
def test_which_letters_are_general(before, latex, general):
    assert premise(rf"{before} \[ f(1) + a_1 + n \ge 0 \]", latex).general == set(general)


def test_a_family_keeps_its_range():
    assert premise(r"Let $a_i > 0$ ($i \ge 2$). \[ a_1 + 1 \ge 0 \]", "a_i > 0").guards == (
        phrase_of(r"i \ge 2"),
    )


@pytest.mark.parametrize(
    ("between", "lasts"),
    [
        (r"\section{B}", True),
        (r"\section{B} Let $y$ be a real number.", False),
        (r"Now let $y = 3x$.", False),
    ],
)
def test_a_definition_lasts_until_its_name_is_brought_in_anew(between, lasts):
    assert is_given(rf"Define \[ y := 2x. \] {between} {STEP}", "y = 2x") == lasts


def test_a_formal_definition_outlasts_other_uses_of_its_letter():
    paper = (
        r"\begin{definition} \[ H(X) := X^2 \] \[ H(X \mid Y) := XY \] \end{definition}"
        r"\chapter{B} Let $H$ be a matrix. \chapter{C} \[ H(Z) \ge 0 \]"
    )
    assert is_given(paper, "H(X) = X^2")


@pytest.mark.parametrize(("between", "lasts"), [("Then", True), ("In general,", False), ("\n\nNext,", False)])
def test_a_value_that_is_taken_passes(between, lasts):
    assert is_given(f"Take $x = 1$. {between} {STEP}", "x = 1") == lasts


def test_a_range_that_is_stated_later_is_not_certain():
    assert premise(rf"{STEP} We may assume $y > 1$.", "y > 1").certain is False


@pytest.mark.parametrize(
    ("before", "counts"), [("", True), (r"Let $n \ge 0$.", False), ("For every integer $n$,", False)]
)
def test_a_count_is_at_least_one_unless_it_has_a_range(before, counts):
    assert is_given(rf"{before} \[ \sum_{{i=1}}^n 1 \ge 1 \]", r"n \ge 1") == counts


@pytest.mark.parametrize(
    ("words", "ops"),
    [
        ("Let $x$ and $y$ be positive.", {">"}),
        ("Let $x$ be positive or zero.", set()),
        ("Assume that $y$ is convex and $L$-smooth.", {"convex", "smooth", ">"}),
        ("Assume that $y$ is not convex.", set()),
        ("Since $x$ and $y$ are independent,", {"independent"}),
        ("Let $x$ and $y$ be conditionally independent.", set()),
        (
            r"Let $x_1, \dots, x_n$ be i.i.d. standard normal.",
            {"independent", "identically distributed", r"\sim"},
        ),
    ],
)
def test_what_words_say(words, ops):
    assert {
        x.phrase.op
        for x in last_step(f"{words} {STEP}")[1]
        if "n" not in x.phrase.free or "x" in x.phrase.free
    } == ops


@pytest.mark.parametrize(
    ("words", "fields"),
    [
        (r"Let $x \in \mathbb{R}^{d \times d}$.", {"sort": Sort.MATRIX, "stated": True}),
        (r"Let $S = \mathbb{R}^d$ and $x \in S$.", {"sort": Sort.VECTOR}),
        ("Let $x$ be the dimension of the vector space.", {"sort": Sort.NUMBER, "integer": True}),
        (
            "For every nonnegative random variable $x$,",
            {"random": True, "arbitrary": True, "described": False},
        ),
        ("Let $x$ be an even integer.", {"integer": True, "described": True}),
        (r"Let $x$ be an integer. \section{B}", {"integer": None}),
    ],
)
def test_declarations(words, fields):
    symbol = last_step(f"{words} {STEP}")[0].context.of("x")
    assert {name: getattr(symbol, name) for name in fields} == fields


@pytest.mark.parametrize(
    ("before", "doubted"),
    [
        ("Then", False),
        ("Suppose, for a contradiction, that $x > y$. Then", True),
        ("It remains to show that", True),
        ("With high probability,", True),
        ("For large $y$,", True),
        ("Setting the derivative to zero gives", True),
    ],
)
def test_doubts(before, doubted):
    assert bool(last_step(f"{before} {STEP}")[0].doubts) == doubted


def test_a_chain_goes_on_over_displays():
    first, second = read(r"\[ a^2 \le b \] \[ \le c \]").formulas
    assert second.phrase is phrase_of(r"b \le c") and second.previous is first


def test_options():
    assert is_given(r"\[ 2\hat\theta > 1 \]", r"\hat\theta > 1", assuming="thetahat > 1")
    assert not is_given(rf"Let $x \le y$. {STEP}", r"x \le y", prose=False)
    assert not is_given(rf"\[ y := 2x \] {STEP}", "y = 2x", definitions=False)
    assert last_step(r"Logarithms are to base 2. \[ \log 8 = 3 \]")[0].phrase is phrase_of(r"\log_2 8 = 3")
    with pytest.raises(InputError, match="line 2: 'asume' is not a boundkit comment"):
        read("\n% boundkit: asume x > 0\n")


PIECES = [
    *"Let If for all where since Suppose that then and such be , . ( ) Case~1: otherwise".split(),  # noqa: SIM905
    *("$x$", "$x > 0$", "$a_i = x$", "$f(x) := x$", r"$x_1, \dots, x_n$", r"$i \in [n]$", "$$", "\n\n"),
    *(r"\[ x = y \]", r"\[ \le 2 \]", r"\[ x \iff y < 1 \]", r"\[ x < y \quad \text{for } \]", r"\[ := \]"),
    *(r"\begin{lemma}", r"\end{lemma}", r"\begin{proof}", r"\end{proof}", r"\section{A}", r"\item"),
    *(r"\begin{itemize}", r"\begin{definition}", r"\footnote{Let $x$.}", "\n% boundkit: reset\n"),
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map(" ".join))
def test_any_paper_is_read_or_refused_and_no_step_is_its_own_premise(text):
    with contextlib.suppress(InputError):
        document = read(text + " $x$")
        for formula in document.formulas:
            assert all(formula not in x.sources for x in document.premises(formula))
