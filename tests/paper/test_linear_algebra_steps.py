"""Steps about vectors, matrices and norms, from LaTeX to a verdict."""

import pytest

from boundkit.errors import InputError
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.inference import inferred
from boundkit.notation.meaning.lowering import question_of
from boundkit.notation.meaning.settling import settled
from boundkit.notation.meaning.symbols import Context, Customs
from boundkit.paper.asking import Asker


def question(step, *, any_norm=False):
    """The last of the formulas is the claim."""
    written = [phrase_of(latex) for latex in step.split(" ; ")]
    context = inferred(written, Context(customs=Customs(any_norm=any_norm)))
    *premises, claim = (settled(phrase, context) for phrase in written)
    return question_of(claim, premises, context)


def status(step, timeout, **options):
    return Asker().ask(question(step, **options), timeout).status


TRUE_STEPS = [
    r"(u + v)^\top (u - v) = \|u\|^2 - \|v\|_2^2",
    r"\|A u - b\|^2 = u^\top A^\top A u - 2 b^\top A u + \|b\|^2",
    r"\langle A u, v \rangle \le \|A u\| \|v\|",
    r"\langle u, A v \rangle \le \|A^\top u\| \|v\|",
    r"\|A u\|_2 \le \|A\|_2 \|u\|_2",
    r"\|A u - A v\|_2 \le \|A\|_{\mathrm{op}} \|u - v\|_2",
    r"\|(I - \eta A) u\|_2 \le \|I - \eta A\|_2 \|u\|_2",
    r"\|A B\|_F \le \|A\|_2 \|B\|_F",
    r"u^\top A v \le \|u\| \|A\|_2 \|v\|",
    r"u \in \mathbb{R}^d ; d \ge 1 ; \|u\|_1 \le \sqrt{d} \|u\|_2",
    r"(I - \eta A^\top A) u = u - \eta A^\top (A u)",
    r"(X^\top X)^{-1} X^\top (X u + v) = u + (X^\top X)^{-1} X^\top v",
    r"A^\top = A ; u^\top A v = v^\top A u",
    r"A \succeq 0 ; (u + v)^\top A (u + v) = u^\top A u + 2 u^\top A v + v^\top A v",
    r"A \preceq L I ; (u - v)^\top A (u - v) \le L \|u - v\|^2",
    r"\mathrm{tr}(A^\top A) = \|A\|_F^2",
    r"\mathrm{tr}(A B - B A) = 0",
    r"u^\top \left(\sum_{i=1}^n v_i v_i^\top\right) u = \sum_{i=1}^n \langle u, v_i \rangle^2",
    r"\|u - w\|_1 \le \|u - v\|_1 + \|w - v\|_1",
    r"\|-2 u\|_\infty = 2 \|u\|_\infty",
    r"\left\|\sum_{i=1}^n u_i\right\|_1 \le \sum_{i=1}^n \|u_i\|_1",
    r"\langle u, v - w \rangle \le \|u\|_\infty \|v - w\|_1",
    r"\langle u, v \rangle \le \|u\|_* \|v\|",
    r"\|u\|_2 \le \|u\|_1",
    r"\langle f, g \rangle_{\mathcal{H}} \le \|f\|_{\mathcal{H}} \|g\|_{\mathcal{H}}",
    r"\|u - v\|^2 = \sum_{j=1}^d (u_j - v_j)^2",
    r"\|u\|_1 = \sum_j |u_j|",
    r"\nabla (f + g)(u) = \nabla f(u) + \nabla g(u)",
    r"\nabla_w \|X w - y\|^2 = 2 X^\top (X w - y)",
    r"\nabla_w \exp(-c \langle w, u \rangle) = -c \exp(-c \langle w, u \rangle) u",
]
FALSE_STEPS = [
    r"A^\top B = B^\top A",
    r"u^\top A v = v^\top A u",
    r"\langle A u, v \rangle = \langle u, A v \rangle",
    r"A \succeq 0 ; (A + B)^2 = A^2 + 2 A B + B^2",
    r"\mathrm{tr}(A B C) = \mathrm{tr}(B A C)",
    r"\mathrm{tr}(A B) = \mathrm{tr}(A) \mathrm{tr}(B)",
    r"X (X^\top X)^{-1} X^\top = I",
    r"u v^\top = v u^\top",
    r"\|u + v\|_1^2 + \|u - v\|_1^2 = 2 \|u\|_1^2 + 2 \|v\|_1^2",
    r"\|A + B\|^2 + \|A - B\|^2 = 2 \|A\|^2 + 2 \|B\|^2",
    r"\|A B\|_F \le \|A\|_2 \|B\|_2",
    r"\|W^2 W^1 u\| = \|W^1 W^2 u\|",
    r"\langle f, g \rangle_{\mathcal{H}} = \langle f, g \rangle",
    r"\|A\|_2 = \|A\|_F",
    r"\|u + v\|_p \le \|u\|_p + \|v\|_p",
    r"\|2 u\|_0 = 2 \|u\|_0",
    r"\langle u, v \rangle \le \|u\|_\infty \|v\|_\infty",
    r"\|u\|^2 = \sum_{j=1}^k u_j^2",
    r"u \in \mathbb{R}^d ; \|u\|^2 = \sum_{j=1}^n u_j^2",
    r"A \succeq 0 ; u^\top A v \ge 0",
    r"A \succeq 0 ; u^\top B v = v^\top B u",
    r"A \preceq B ; A^2 \preceq B^2",
]


@pytest.mark.parametrize("step", TRUE_STEPS)
def test_a_true_step_is_proved(step):
    assert status(step, 120) == "proved"


@pytest.mark.parametrize("step", FALSE_STEPS)
def test_a_false_step_is_not_proved(step):
    assert status(step, 5) != "proved"


def test_any_norm_has_no_inner_product():
    assert status(r"\|u + v\| \le \|u\| + \|v\|", 120, any_norm=True) == "proved"
    assert status(r"\langle u, u \rangle = \|u\|^2", 5, any_norm=True) != "proved"


def test_a_sum_of_a_number_and_a_matrix_is_refused():
    with pytest.raises(InputError, match="mixes"):
        question(r"\|(1 - A^\top) u\| = 0")
