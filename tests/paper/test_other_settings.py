"""A field, a support or a subscript that gives the usual symbols another meaning."""

import pytest
import sympy

import boundkit as bk

SQUARE = r"Then \[ (x+y)^2 = x^2 + y^2. \]"


def last_label(paper):
    return bk.check_latex(paper, timeout=30, jobs=1, cache=False).steps[-1].label


@pytest.mark.parametrize(
    "setting",
    [r"We work in $\mathbb{F}_2$. ", "All arithmetic is mod 2. ", "Additions are done over a finite field. "],
)
def test_an_equation_of_a_finite_field_is_not_refuted(setting):
    assert last_label(setting + "\n\nLet $x$ and $y$ be given. " + SQUARE) == "unknown"


def test_another_section_keeps_the_reals():
    paper = r"\section{Codes} We work in $\mathbb{F}_2$. \section{Reals} Let $x, y \in \mathbb{R}$. "
    assert last_label(paper + SQUARE) == "refuted"


@pytest.mark.parametrize(("support", "is_whole"), [("$[n]$", True), ("the positive integers", False)])
def test_a_part_of_an_infinite_support_need_not_have_all_the_mass(support, is_whole):
    paper = rf"Let $p$ be a distribution on {support}. Then \[ \sum_{{i=1}}^n p_i = 1. \]"
    assert (last_label(paper) == "proved") == is_whole


@pytest.mark.parametrize(("subscript", "is_identity"), [("d", True), ("S", False)])
def test_i_on_a_set_is_no_identity(subscript, is_identity):
    paper = rf"Let $x \in \mathbb{{R}}^d$ and $S \subset [d]$. Then \[ I_{subscript} x = x. \]"
    assert (last_label(paper) == "proved") == is_identity


def test_a_strict_limit_that_may_be_no_integer_is_rounded():
    total = bk.parse_latex(r"\sum_{1 \le k < x} k")
    assert total.subs("x", sympy.Rational(5, 2)).doit() == 3
