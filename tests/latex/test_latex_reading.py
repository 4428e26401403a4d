import contextlib
import re

import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st

from boundkit import InputError, parse_latex
from boundkit.notation.latex.reader import read_formula
from boundkit.notation.latex.syntax import vocabulary


def meaning(text):
    """Our own expected values, in Python's syntax."""
    names = {name: sympy.Symbol(name) for name in ("gamma", "beta", "N", "S")}
    families = {name: sympy.IndexedBase(name) for name in re.findall(r"(\w+)\[", text)}
    return sympy.sympify(text, locals=names | families)


CLEAR = [
    (r"\frac{k(k-1)}{2}", "k*(k-1)/2"),
    (r"\frac{130R^2}{m} \left(D' \log(4em) + \log \frac{2(2m)^K}{\delta} \right),",
     "130*R**2/m*(Dprime*log(4*E*m) + log(2*(2*m)**K/delta))"),
    (r"l = \lfloor 577R^2/\gamma^2 \rfloor", "Eq(l, floor(577*R**2/gamma**2))"),
    (r"(k-1)\bar{\epsilon}", "(k-1)*epsilonbar"),
    (r"\sum_{l=1}^{k-1} \frac{2\epsilon_{i, c_l}}{k-l+1}", "Sum(2*epsilon[i,c[l]]/(k-l+1), (l,1,k-1))"),
    (r"\frac{2}{\Delta}(\sum_{s=1}^{l} \epsilon_s)", "2/Delta*Sum(epsilon[s], (s,1,l))"),
    (r"\frac12 x + \tfrac{1}{2}y - \dfrac ab", "x/2 + y/2 - a/b"),
    (r"{n \choose k} p^k (1-p)^{n-k}", "binomial(n,k)*p**k*(1-p)**(n-k)"),
    (r"\frac{a \over b}{c} + {a+b \over 2}", "a/b/c + (a+b)/2"),
    (r"\ln^2 n + \log_2 k + \log_{10}(x)", "log(n)**2 + log(k,2) + log(x,10)"),
    (r"\log\log n \cdot \log m", "log(log(n))*log(m)"),
    (r"\ln 1/\delta + \log n/n + \log n! + \log n^2",
     "log(1/delta) + log(n)/n + log(factorial(n)) + log(n**2)"),
    (r"\log{\left(x \right)}^{2}", "log(x)**2"),
    (r"e^{-2m\varepsilon^2} + \mathrm{e}^x + \exp\{-x\}", "exp(-2*m*varepsilon**2) + exp(x) + exp(-x)"),
    (r"||x|-|y|| + 2|x||y| + \bigl| z \bigr|", "Abs(Abs(x)-Abs(y)) + 2*Abs(x)*Abs(y) + Abs(z)"),
    (r"\Bigl(1+\frac1n\Bigr)^{n+1}", "(1+1/n)**(n+1)"),
    (r"\sqrt[3]{x}\sqrt2 + x^\frac12", "x**Rational(1,3)*sqrt(2) + sqrt(x)"),
    (r"\frac{n!}{k!(n-k)!}", "factorial(n)/(factorial(k)*factorial(n-k))"),
    (r"\prod_{i=1}^n x_i \prod_{j=1}^n y_j", "Product(x[i],(i,1,n))*Product(y[j],(j,1,n))"),
    (r"\sum_{i=1}^n\sum_{j=1}^{i} a_{ij} + 1", "Sum(a[i,j],(j,1,i),(i,1,n)) + 1"),
    (r"\sum_{1\le i<j\le n} x_i x_j", "Sum(x[i]*x[j],(j,i+1,n),(i,1,n))"),
    (r"\sum_{k\ge0} x^k + \sum\limits_{i \in [n]} i", "Sum(x**k,(k,0,oo)) + Sum(i,(i,1,n))"),
    (r"\sum_{e=1}^n e", "Sum(e,(e,1,n))"),
    (r"\max\{a, b\} + \min(x,1) + (x-1)_+", "Max(a,b) + Min(x,1) + Max(x-1,0)"),
    (r"x'' + x^\prime + \hat\theta_n + \mu_* + H_{\max} + N_{val}",
     "xprimeprime + xprime + thetahat[n] + mustar + H_max + N_val"),
    (r"1{,}000 + 1\,000 x + 0.05 + 3 \times 10^{-3} + 5\%", "1000 + 1000*x + Rational(103,1000)"),
    (r"a \cdot -b - -c", "-a*b + c"),
    (r"np(1-p) + m(k-1) + 2\sigma^2(a+b) + \sqrt{KT}", "n*p*(1-p) + m*(k-1) + 2*sigma**2*(a+b) + sqrt(K*T)"),
    (r"\sin 2x + \cos^2 x", "sin(2*x) + cos(x)**2"),
    (r"\underbrace{a+b}_{\text{both}} + \textcolor{red}{d}", "a + b + d"),
    (r"\mathrm{err} + \text{VC} + \mathrm H_k", "err + VC + harmonic(k)"),
    (r"\int_0^1 x^2\,dx + \lim_{n\to\infty} 1/n", "Integral(x**2,(x,0,1)) + Limit(1/n,n,oo)"),
    ("\\[ a \\overset{(a)}{\\leqslant} b % why\n \\label{eq:x} \\nonumber. \\]", "Le(a,b)"),
    (r"a \le b = c", "And(Le(a,b), Eq(b,c))"),
    (r"\begin{align} a &= b \\ &\quad + d \\[2pt] &< c \\ x &\ne y \end{align}",
     "And(Eq(a,b+d), Lt(b+d,c), Ne(x,y))"),
    (r"\left( a \right.\\ \left. + b \right)", "a + b"),
    (r"\newcommand{\half}[1]{\frac{#1}{2}} \def\s{a+b} \half{x} + \frac\s c", "x/2 + (a+b)/c"),
    (r"x_{\rm max} + {\rm err}", "x_max + err"),
    (r"\begin{array}{rcl} a &=& b \\ &<& c \end{array}", "And(Eq(a,b), Lt(b,c))"),
    (r"2^{(n-1)} + e^{(x)} + (1-p)^{(n-k)}", "2**(n-1) + exp(x) + (1-p)**(n-k)"),
    (r"c' (a + b) + \mathfrak{R}", "cprime*(a+b) + Rfrak"),
    ("α ≤ β²", "Le(alpha, beta**2)"),
    (r"\lceil \log_2(2^{31}+1) \rceil + \lfloor \log_2 2^{29} \rfloor", "32 + 29"),
]  # fmt: skip


@pytest.mark.parametrize(("latex", "means"), CLEAR)
def test_a_clear_formula_is_read(latex, means):
    assert parse_latex(latex) == meaning(means)


@pytest.mark.parametrize(
    ("latex", "cause", "place"),
    [
        (r"2m (k-1", "never closed", 4),
        (r"x + 1)", "closes nothing", 6),
        (r"x + \foo y", r"\foo is not known", 5),
        (r"a + b, c", "part of a list", 8),
        (r"x \le 1 \quad \text{if } y > 0", "the text 'if'", 21),
        (r"\frac{UB}{LB}", "UB may be one name", 7),
        (r"log(x)", r"write \log", 1),
        (r"O(\log k)", "asymptotic", 1),
        (r"w(n-1) + w(1)", "call or a product", 1),
        (r"a(n+1) - a(n)", "call or a product", 1),
        (r"\epsilon_{r_i(k-l)}", "call or a product", 11),
        (r"\log n \cdot w", r"inside or outside \log", 14),
        (r"\log 2m", r"inside or outside \log", 7),
        (r"\log(1+x)^2", r"inside or outside \log", 5),
        (r"\lg n", "base 2 or 10", 1),
        (r"1/2x", "above or below", 4),
        (r"2\frac12", "mixed number", 2),
        (r"2^10", "one digit", 2),
        (r"1e-5", "power of ten", 1),
        (r"2{a+b}", "braces", 3),
        (r"|2|x+1|-1|", "pair up", 7),
        (r"\|x\|", "norms", 1),
        (r"\sum_{i=1}^n a_i + b_i", "outside its range", 20),
        (r"\prod_{i=1}^n x_i c", r"inside or outside \prod", 19),
        (r"\sum_{j\neq i} \epsilon_{i,j}", "range", 1),
        (r"\max_i x_i", "over an index", 1),
        (r"1 + \cdots + n", "dots", 5),
        (r"x^{(i)}", "label", 4),
        (r"(f+g)^{(n)}", "derivative", 8),
        (r"d^+", "a sign as a script", 2),
        (r"\sum_{i: a_i > 0} a_i", "range is not given", 1),
        (r"V^\pi", "label", 1),
        (r"w^T x", "transpose", 1),
        (r"\frac{dy}{dx}", "derivative", 1),
        (r"\left(\begin{array}{c} a \\ -b \end{array}\right)", "array environment", 7),
        (r"\mathbb{E} X", "expectations", 1),
        (r"1 + \mathbb{E}_S[X]", "a part of the randomness", 5),
        (r"a \approx b", "not an equation", 3),
        (r"a = (b+c) \\ (d+f)", "next row", 11),
        (r"a = b - \\ - c", "both sides of a break", 12),
    ],
)
def test_a_doubtful_formula_is_refused_with_its_cause_and_place(latex, cause, place):
    with pytest.raises(InputError, match=rf"{re.escape(cause)}.*at character {place}:"):
        parse_latex(latex)


def test_subscripts_as_papers_write_them():
    assert str(parse_latex(r"C_1 (\mu_{1:n} + b)")) == "(b + mu[1, n])*C[1]"


def test_declarations():
    assert parse_latex(r"\sum_{i=1}^{\ell} w(2^i - 1)", functions=["w"]) == meaning(
        "Sum(w(2**i-1),(i,1,ell))"
    )
    assert parse_latex(r"\phi^2(x) + err(h, k)", functions=[r"\phi", "err"]) == meaning(
        "phi(x)**2 + err(h,k)"
    )
    assert parse_latex(r"\frac{2UB}{LB} + w(e)", variables=["UB", "LB", "w", "e"]) == meaning("2*UB/LB + w*e")
    assert parse_latex(r"\log k + \lg m + \ln n", log_base=2) == meaning("log(k,2) + log(m,2) + log(n)")
    with pytest.raises(InputError, match="both a function and a variable"):
        parse_latex("w", functions="w", variables="w")


def test_the_formula_stays_as_written():
    assert read_formula(r"\frac{x}{x} + 0 \cdot \ln y \le 1").text == "x/x + 0*log(y) <= 1"
    assert str(parse_latex(r"\frac{x}{x}", evaluate=False)) == "x/x"
    assert parse_latex(r"2 \le 1").args == (2, 1)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        ("x+" * 50_001, "100,000 characters"),
        ("(" * 51 + "x" + ")" * 51, "nested more than 50"),
        ("{" * 5000 + "x" + "}" * 5000, "nested more than 50"),
        (r"\log" * 5000 + " x", "100 operations deep"),
        (r"\sum_{i=1}^n" * 500 + " x", "100 operations deep"),
        ("x" + "/y" * 5000, "100 operations deep"),
        (r"\def\a{\a\a}\a", "macros expand"),
        ("9" * 5000, "2000 digits"),
        ("9^{9^{9^9}}", "too large"),
        ("(2x)^{10^{12}}", "too large"),
        ("(10^9)!", "too large"),
        (r"\lfloor e^{e^{100}} \rfloor", "too large"),
        (r"\frac10", "undefined"),
    ],
    ids=lambda value: value[:20],
)
def test_limits(latex, cause):
    with pytest.raises(InputError, match=cause):
        parse_latex(latex)


PIECES = [
    *"xynkeEd0129+-/^_{}()[]|!',.=<& ",
    *sorted(vocabulary.MEANINGS),
    *(r"\left", r"\right", r"\bar", r"\text", r"\mathrm", r"\begin{align}", r"\def", "#1", "$", "_{i=1}^n"),
]


@settings(max_examples=600)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join) | st.text(max_size=12))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(InputError):
        assert isinstance(parse_latex(text), sympy.Basic)


@settings(max_examples=200)
@given(
    st.sampled_from([latex for latex, _ in CLEAR if not re.search(r"\\\]|\\def", latex)]),
    st.sampled_from(PIECES),
)
def test_no_tail_is_dropped(latex, piece):
    with contextlib.suppress(InputError):
        assert "zeta" in read_formula(rf"{latex} {piece} \zeta").text


def test_names_are_declared_as_for_a_paper():
    formula = "u(n - 1) + v(n - 1)"
    assert parse_latex(formula, functions="u, v") == parse_latex(formula, functions=["u", "v"])
    with pytest.raises(InputError, match="A is declared both a random variable and an event"):
        parse_latex(r"\Pr[A]", random="A", events="A")
