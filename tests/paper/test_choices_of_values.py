"""A formula that gives a letter a value or a range is not refuted for the letter's other values."""

import pytest

import boundkit as bk


@pytest.mark.parametrize(
    "tex",
    [
        r"Let $r, s < 1$. Run the method with these. Usual values are \[ q = 3, \quad s = \frac{1}{50}. \]",
        r"Then there are polynomials $p_j$ of low degree, $j = 1, \dots, r$ such that all is well.",
        r"Let $M \ge 1$, $a > 0$ and $j \ge 1$. Then \[ a^j \le \binom{M}{j} a^j. \]",
    ],
)
def test_it_is_not_refuted(tex):
    assert "refuted" not in [step.label for step in bk.check_latex(tex)]


def test_a_wrong_value_of_a_defined_letter_is():
    assert bk.check_latex(r"Let $a := 2$ and $s := a + 1$. Then \[ s = 4. \]")[-1].label == "refuted"
