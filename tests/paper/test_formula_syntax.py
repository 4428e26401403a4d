"""From tokens to phrases. An expected value is a plainer spelling, or an outline of operators."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit.kernel.language import terms
from boundkit.notation import phrases
from boundkit.notation.latex.syntax import vocabulary
from boundkit.notation.latex.syntax.chains import Words
from boundkit.notation.latex.syntax.formula import phrase_of, read_math
from boundkit.notation.latex.syntax.lexicon import Lexicon
from boundkit.notation.latex.tokens import LatexError, tokenize


def read(latex):
    tokens = tokenize(latex)
    return read_math(tokens, Lexicon().having_seen([tokens]))


def outline(phrase):
    if phrase.name or phrase.op == "number":
        return phrase.name or str(phrase.value)
    if phrase.op in phrases.BINDERS:
        op, letters, condition, body = phrases.binder_of(phrase)
        said = "" if condition is terms.TRUE else f": {outline(condition)}"
        return f"{op}[{' '.join(map(outline, letters))}{said}]({outline(body)})"
    return f"{phrase.op}({', '.join(map(outline, phrase.args))})"


def layout(items):
    """Each chain as it was typed, with the reasons of its signs in angle brackets."""

    def step(sign, side):
        return f" {sign.op}{f'<{layout(sign.reason)}>' if sign.reason else ''} {side.tex}"

    return " | ".join(
        " ".join((item.text, *item.references)).strip()
        if isinstance(item, Words)
        else (item.sides[0].tex if item.sides[0] else "")
        + "".join(map(step, item.signs, item.sides[1:], strict=True))
        for item in items
    )


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"\mathbb{E}_S[X \mid Y]", r"mean(\mathbb{E}, given(X, Y), S)"),
        (r"\underset{x \sim p(x)}{\mathbb{E}} x", r"mean over[x: \sim(x, apply(p, \cdot()))](x)"),
        (r"\Pr\{X = 1, Y = 2\}", r"chance(\Pr, And(Eq(X, 1), Eq(Y, 2)))"),
        (r"\Pr(\exists i : X_i > t)", r"chance(\Pr, exists[i](>(subscript(X, i), t)))"),
        (r"\operatorname{Cov}(X, Y)", r"covariance(\mathrm{Cov}, list(X, Y))"),
        (r"E[X] + P(A)", "+(apply[](E, X), apply(P, A))"),
        (r"\mathbf{1}_A(x) + [y \ne z]", r"+(indicator(\in(x, A)), indicator(Ne(y, z)))"),
        (r"\mathbf{1}_n^\top x", r"*(transpose(subscript(\mathbf{1}, n)), x)"),
        (r"\mathbf{\hat w}^*_{t,i}", r"subscript(\hat{\mathbf{w}}^{*}, t, i)"),
        (r"x_{ij}^{(t)}", "superscript(subscript(x, i, j), t)"),
        (r"x_{\max} + x_{(1)}", r"+(x_{\mathrm{max}}, subscript(x, (,)(1)))"),
        (r"y^{(i),t}", "superscript(y, i, t)"),
        (r"e^{sZ}", "**(e, *(s, Z))"),
        (r"I(X; Y | Z)", "apply(I, given(semicolon(X, Y), Z))"),
        (r"D(P || Q)", "apply(D, versus(P, Q))"),
        (r"||x| - |y|| + ||z||_2", "+(Abs(+(Abs(x), neg(Abs(y)))), norm(z, 2))"),
        (r"\nabla f(x)^\top y", "*(transpose(apply(gradient(f), x)), y)"),
        (r"\frac{\partial^2 f}{\partial x \partial y}", "partial(partial(f, y), x)"),
        (r"\lim_{x \to 0^+} x", r"limit[x: \to^+(x, 0)](x)"),
        (r"\int_0^x a + x \, dx", "integral[x': between(x', 0, x)](+(a, x'))"),
        (r"\int f \, d\mu", r"integral[: measure(\mu)](f)"),
        (r"\sum_{i \ne j} a_{ij}", "sum[i j: Ne(i, j)](subscript(a, i, j))"),
        (r"\sum_{j \ne i} a_{ij}", "sum[j: Ne(j, i)](subscript(a, i, j))"),
        (r"\sum_{x_1} p(x_1, x_2)", "sum[x_{1}](apply(p, x_{1}, subscript(x, 2)))"),
        (r"\sum_{y_i = 1} x_i", "sum[i: Eq(subscript(y, i), 1)](subscript(x, i))"),
        (r"\min_w |w - w_t|", "min[w'](Abs(+(w', neg(subscript(w, t)))))"),
        (r"\{f(x) \mid x \in S\}", r"set of[x: \in(x, S)](apply(f, x))"),
        (r"f \colon X \to Y", r":(f, \to(X, Y))"),
        (r"x, y \in [0, 1)", r"\in(list(x, y), [,)(0, 1))"),
        (r"k = 1, \dots, n", r"\in(k, {,}(sequence[i: range(i, 1, n)](i)))"),
        (
            r"\begin{cases} 1 \text{ if } x > 0, \text{ and } y > 0 \\ 0 & \text{else} \end{cases}",
            "cases(1, And(>(x, 0), >(y, 0)), 0, <=(0, 0))",
        ),
        (r"(n(k - 1))^2", "**(*(apply(n, +(k, -1))), 2)"),
        (r"1.30", "decimal(13/10, 2)"),
    ],
)
def test_the_phrase_of_a_notation(latex, expected):
    assert outline(phrase_of(latex)) == expected


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"\sum_i a_i + b_i + c", r"\sum_i (a_i + b_i) + c"),
        (r"\sup_h A(h) - B(h)", r"\sup_h (A(h) - B(h))"),
        (r"\max_x f(x) - f(x)", r"(\max_x f(x)) - f(x)"),
        (r"\max_i a_i \max_j b_j", r"(\max_i a_i) (\max_j b_j)"),
        (r"\mathbb{E} X^2 - \mathbb{E} X \mathbb{E} Y", r"\mathbb{E}[X^2] - \mathbb{E}[X] \mathbb{E}[Y]"),
        (r"\mathbb{E}(X - m)^2", r"\mathbb{E}[(X - m)^2]"),
        (r"\log 1/\delta + \log p(x)", r"\log(1/\delta) + \log(p(x))"),
        (r"x^{(i)^\top} x^{(j)2}", r"{x^{(i)}}^\top {x^{(j)}}^2"),
        (r"f(x, \text{yes})", r"f(x, \mathrm{yes})"),
        (r"2<u, v>", r"2 \langle u, v \rangle"),
        (r"\big\| \textcolor{red}{x} \big\| + \underbrace{a b}_{c}", r"\lVert x \rVert + a b"),
        (r"\sum_{\substack{x \in S \\ x > 0}} x", r"\sum_{x \in S : x > 0} x"),
        (r"\left\{ \begin{array}{ll} 1, & x > 0 \end{array} \right.", r"\begin{cases} 1 & x > 0 \end{cases}"),
        (r"\mathbb{E}\left[\sqrt{Y})\right]", r"\mathbb{E}[\sqrt{Y}]"),
        (r"1 + 2 + \cdots + n", r"\sum_{i=1}^n i"),
        (r"1 + 3 + \dots + (2n - 1)", r"\sum_{i=1}^n (2i - 1)"),
        (r"1 + x + \dots + x^n", r"\sum_{i=0}^n x^i"),
        (r"1 - p_1 - \dots - p_n", r"1 + \sum_{i=1}^n (-p_i)"),
        (r"a_1 a_2 \cdots a_n", r"\prod_{i=1}^n a_i"),
        (r"2 \cdot 4 \cdots 2n", r"\prod_{i=1}^n (2i)"),
    ],
)
def test_a_formula_means_what_its_plain_spelling_does(latex, plain):
    assert phrase_of(latex) is phrase_of(plain)
    assert not read(latex)[0].sides[0].guess


@pytest.mark.parametrize(
    "latex",
    [
        r"1 + 3 + \dots + n",
        r"1 + 2 + 4 + \dots + n",
        r"1 + \dots + n^2",
        r"x_k + x_{k+2} + \dots + x_n",
        r"a_1 - a_2 + \dots - a_n",
        r"x_1 + \dots + y_n",
        r"0.1 + 0.2 + \dots + 0.9",
    ],
)
def test_dots_with_no_sure_pattern_are_no_sum(latex):
    assert phrase_of(latex).op == r"+ \dots"


def test_a_falling_product_keeps_its_order():
    assert phrase_of(r"W_r \cdots W_1") is not phrase_of(r"W_1 \cdots W_r")


@pytest.mark.parametrize(
    ("latex", "plain"),
    [
        (r"1/2n", r"1/(2n)"),
        (r"\log x \cdot y", r"\log(x) \cdot y"),
        (r"\log 2n", r"\log(2n)"),
        (r"c \sum_i a_i + b_i", r"c \sum_i (a_i + b_i)"),
        (r"\sum a_i", r"\sum_i a_i"),
    ],
)
def test_a_likely_reading_is_marked_as_a_guess(latex, plain):
    (side,) = read(latex)[0].sides
    assert side.phrase is phrase_of(plain)
    assert side.guess


@pytest.mark.parametrize(
    ("latex", "cause", "place"),
    [
        (r"\log 2/\delta", "inside or outside", 7),
        (r"\log(1 + x)^2", "inside or outside", 4),
        (r"\mathbb{E}(XY)^2", "inside or outside", 14),
        (r"3 \lea 2", "may be a relation", 2),
        (r"f(x = y + z", "never closed", 1),
        (r"1 + \dots + 1", "number of terms", 0),
        (r"a = b \quad c", "a factor or a remark", 6),
    ],
)
def test_what_has_no_usual_reading_is_unread(latex, cause, place):
    with pytest.raises(LatexError, match=cause) as caught:
        phrase_of(latex)
    assert caught.value.position == place


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"a &= b && \text{by \eqref{k}} \\ &\le c \\ &+ d.", "a Eq<by k> b <= c+ d | ."),
        (r"a \overset{(i)}{\le} b \stackrel{\text{def}}{=} c \overset{d}{=} e", "a <=<(i)> b := c Eq d e"),
        (r"a &= b \\ &< c, \quad \forall x", "a Eq b < c | , | for all | x"),
        (r"\forall x \in S \; f(x) > 0", r"for all | x \in S | f(x) > 0"),
        (r"\forall t, x \ge t", "for all | t | , | x >= t"),
        (r"a = 1 \;\; b = 2, x, y \ge 0", "a Eq 1 | b Eq 2 | , | x, y >= 0"),
        (r"R \le 2 \text{OPT} \quad (n \ge 1)", r"R <= 2 \text{OPT} | ( | n >= 1 | )"),
        (r"x = a \text{ (the bias)} + b", "x Eq<(the bias)> a + b"),
        (r"a &= b & c &= d \\ &= e & &= f", "a Eq b Eq e | c Eq d Eq f"),
        (r"\le b", " <= b"),
        (r"e = 2.718\dots", r"e \approx 2.718\dots"),
    ],
)
def test_chains_and_the_words_beside_them(latex, expected):
    assert layout(read(latex)) == expected


def test_a_sign_has_the_labels_of_its_row():
    (chain,) = read(r"\begin{align} a &= b \label{one} \\ &< c \\ &+ d \label{two} \end{align}")
    assert [sign.labels for sign in chain.signs] == [("one",), ("two",)]


def test_capitals_that_always_stand_together_are_one_name():
    paper = [tokenize(x) for x in ["U", "B", *[r"UB \le 2"] * 4, *["K + T", r"\sqrt{KT} \le T"] * 4]]
    lexicon = Lexicon().having_seen(paper)
    assert outline(phrase_of("UB + KT", lexicon)) == "+(UB, *(K, T))"


PIECES = [
    *"xyinEd012+-/^_{}()[]|!',.=<>&: ",
    *sorted(vocabulary.MEANINGS),
    *(
        r"\left",
        r"\right",
        r"\bar",
        r"\text{ if }",
        r"\text{err}",
        r"\mathbb{E}",
        r"\mathbb{1}",
        r"\frac",
        r"\\",
    ),
    *(r"\begin{cases}", r"\end{cases}", "_{i=1}^n", r"_{x \sim P}", "(x)", r"\overset", r"\label{a}"),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_tokens_are_read_and_none_after_them_is_dropped(text):
    assert r"\zeta" in layout(read(rf"{text} + 1 + 1 + \zeta"))
