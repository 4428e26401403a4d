"""Which integers a range holds, and which letters may be taken for integers."""

import operator
from fractions import Fraction
from itertools import product

import pytest
import sympy

import boundkit as bk
from boundkit.kernel.language import terms
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.symbols import Context, Sort, Symbol

SIGNS = {"<": operator.lt, r"\le": operator.le}
ENDS = [(Fraction(1), Fraction(4)), (Fraction(3, 2), Fraction(9, 2)), (Fraction(-1, 2), Fraction(2))]


def last_step(paper):
    return bk.check_latex(paper, timeout=30, jobs=1, cache=False).steps[-1]


def within(low, above, below, high):
    return [k for k in range(-5, 10) if SIGNS[above](low, k) and SIGNS[below](k, high)]


@pytest.mark.parametrize("binder", [r"\sum", r"\prod", r"\max", r"\min"])
@pytest.mark.parametrize(("above", "below"), [*product(SIGNS, repeat=2)])
def test_real_limits_hold_the_integers_between_them(binder, above, below):
    real = Symbol(Sort.NUMBER, integer=False, stated=True)
    phrase = phrase_of(rf"{binder}_{{x {above} k {below} y}} a_k = 0")
    limits = question_of(phrase, [], Context({"x": real, "y": real})).claim.args[0].args[2:]
    for low, high in ENDS:
        point = {"x": terms.number(low), "y": terms.number(high)}
        first, *_, last = within(low, above, below, high)
        found = [sympy.sympify(terms.substitute(limit, point).text) for limit in limits]
        assert found == [first, last]


@pytest.mark.parametrize(("above", "below"), [*product(SIGNS, repeat=2)])
def test_parse_latex_rounds_limits_that_need_not_be_integers(above, below):
    total = bk.parse_latex(rf"\sum_{{m/2 {above} k {below} n/2}} k^2")
    for low, high in ENDS:
        point = {x: int(2 * (low if x.name == "m" else high)) for x in total.free_symbols}
        assert total.subs(point).doit() == sum(k**2 for k in within(low, above, below, high))


@pytest.mark.parametrize(
    ("paper", "label"),
    [
        (r"Let $x > 1$ be a real number. Then \[ \sum_{1 \le k < x} 1 \le x - 1. \]", "refuted"),
        (r"Let $x \in [1,2]$. Then \[ \sum_{x < k \le 5} 1 \le 5 - x. \]", "refuted"),
        (r"Let $x > 1$ be a real number. Then \[ \sum_{1 \le k < x} 1 = \lceil x \rceil - 1. \]", "proved"),
        (r"Let $n \ge 1$ be an integer. Then \[ \sum_{0 \le k < n} 1 = n. \]", "proved"),
        (r"Let $m, n \ge 1$. Then \[ \sum_{k=1}^{mn} 1 = mn. \]", "proved"),
    ],
)
def test_a_range_is_read_exactly(paper, label):
    assert last_step(paper).label == label


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $x > 1$ be real. We have \[ \prod_{1 \le k < x} 2 \le 2^{x-1}. \]",
        r"Let $\epsilon > 0$ and $n \ge 1$. Then \[ \sum_{k=1}^{\epsilon n} 1 \ge n. \]",
        r"Let $t > 0$ and $n \ge 1$. Then \[ \sum_{k=1}^{tn} 1 \ge n. \]",
        r"Let $\alpha > 0$ and $n \ge 1$. Then \[ \binom{n}{\alpha n} \le 1. \]",
        r"Let $\alpha > 0$ and $n \ge 2$. Then \[ \sum_{k=1}^{n^\alpha} 1 \ge n. \]",
        r"Let $\epsilon_n > 0$ and $n \ge 1$. Then \[ \sum_{k=1}^{\epsilon_n n} 1 \ge n. \]",
        r"Let $f(n) > 0$. Then \[ \sum_{1 \le k \le f(n)} 1 \ge 1. \]",
        r"Let $x_i \in (0, 1]$. Then \[ \sum_{k=1}^{x_i} 1 = 1. \]",
        r"Let $t \ge 0$. Then \[ t W_t^2 \le t^2 W_t^2. \]",
        r"Let $M > 0$. We have \[ M^2 f_M(x)^2 \ge M f_M(x)^2. \]",
        r"Let $r = \epsilon/2$. We have \[ r^2 V_r^2 \ge r V_r^2. \]",
        r"Let $0 \le t \le 1$ and $x_t = (1-t) x + t y$. We have \[ t(1-t) x_t = 0. \]",
        r"We have \[ \sup_{0 \le t \le 1} t(1-t) W_t^2 = 0. \]",
        r"We have \[ \Pr[\exists t \in (0,1): W_t > 1] = 0. \]",
        r"We have \[ \Pr[\bigcup_{t \in [0,1]} A_t] \le \Pr[A_0] + \Pr[A_1]. \]",
    ],
)
def test_a_share_a_radius_or_a_time_is_no_integer(paper):
    assert last_step(paper).label in ("refuted", "unknown")


@pytest.mark.parametrize(
    "paper",
    [
        r"Let $n \ge 1$. We have \[ \sum_{k=1}^{n/2} 1 = n/2. \]",
        r"Let $n \ge 1$. We have \[ \sum_{k=1}^{\sqrt{n}} 1 = \sqrt{n}. \]",
        r"Let $\epsilon \in (0,1)$ and $n \ge 1$. We have \[ \sum_{k=1}^{\epsilon n} 1 = \epsilon n. \]",
        r"Let $m \ge 1$. We have \[ \sum_{0 \le k < m} 2^k = 2^m - 1. \]",
    ],
)
def test_a_limit_that_may_be_meant_as_an_integer_refutes_nothing(paper):
    assert last_step(paper).label == "unknown"
