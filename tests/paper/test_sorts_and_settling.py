"""What fonts and uses show of letters, and how doubtful notation is then read."""

import pytest

from boundkit.errors import InputError
from boundkit.kernel.language.terms import Term, number, subterms
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.inference import inferred, outdated, overlaid
from boundkit.notation.meaning.settling import doubts_about, settled
from boundkit.notation.meaning.sorts import FUNCTION, MATRIX, NUMBER, OTHER, SET, VECTOR, sort_of
from boundkit.notation.meaning.symbols import Context, Customs, Symbol

NOTHING = Context()


def context_of(*section, stated=NOTHING):
    return inferred(map(phrase_of, section), stated)


def read(latex, *section, stated=NOTHING):
    context = inferred([phrase_of(latex)], context_of(latex, *section, stated=stated))
    return settled(phrase_of(latex), context), context


@pytest.mark.parametrize(
    ("section", "expression", "sort"),
    [
        ("a + b", "a b", NUMBER),
        (r"\mathbf{v}_t + \mathbf{M} \mathbf{u}", r"\mathbf{v}_t", VECTOR),
        (r"\mathbf{M} + 0", r"\mathbf{M}", MATRIX),
        (r"\|u - \eta g\|", "g", VECTOR),
        (r"\|u - \eta g\|", r"\eta", NUMBER),
        (r"\|u\| = \sum_i u_i^2", "u_i", NUMBER),
        (r"\|u_t\| + u_{t,j}", "u_{t,j}", NUMBER),
        (r"\|u\|; u_{t+1} = u_t - r", "r", VECTOR),
        (r"\|u\|; \hat{u}", r"\hat{u}", VECTOR),
        (r"\langle K u, v \rangle", "K", MATRIX),
        (r"u^\top R v", "R", MATRIX),
        (r"u^\top R v", "v", VECTOR),
        (r"u^T v", "v", VECTOR),
        (r"\mathrm{tr}(R S)", "S", MATRIX),
        (r"\|R\|_F; R S", "S", MATRIX),
        (r"\|R\|_F; R z", "z", VECTOR),
        (r"\|R\|_F; R_{ij}", "R_{ij}", NUMBER),
        (r"R \succeq 0", "R", MATRIX),
        (r"\nabla h(z)", "z", VECTOR),
        (r"\langle \phi(z), u \rangle", r"\phi(z)", VECTOR),
        (r"z \in \mathbb{R}^d", "z", VECTOR),
        (r"R \in \mathbb{R}^{n \times d}", "R", MATRIX),
        (r"\|\eta \phi(z)\|", r"\eta", NUMBER),
        (r"\langle (1 - H(t)) u, v \rangle", "H(t)", MATRIX),
        (r"z \in S", "S", SET),
        ("h(z, 1)", "h", FUNCTION),
        ("e^{i t}", "i", OTHER),
        (r"\sum_{i=1}^n e^{i t}", "i", NUMBER),
    ],
)
def test_a_use_shows_a_sort(section, expression, sort):
    assert sort_of(phrase_of(expression), context_of(*section.split("; "))) is sort


def test_a_stated_sort_is_kept():
    stated = Context({"L": Symbol(NUMBER, stated=True)})
    assert context_of(r"\|L u\|", r"L^\top", stated=stated).of("L").sort is NUMBER
    assert overlaid(context_of(r"\|L u\|"), stated).of("L").sort is NUMBER


def test_a_new_section_outdates_only_what_it_uses_as_a_number():
    earlier = Context(dict.fromkeys("TAB", Symbol(MATRIX, stated=True)) | {"g": Symbol(VECTOR, stated=True)})
    section = [r"\sum_{t=1}^T \ln(1 + g)", r"A \ge 0", r"\ln B + \|B\|"]
    assert outdated(map(phrase_of, section), earlier) == {"T", "g"}


def test_nearer_evidence_overrides_a_vector_but_not_a_matrix():
    section = context_of(r"\|x\| + \|A\|_F")
    near = context_of(r"\ln(1 + x) + \sqrt{A}", stated=section)
    assert (near.of("x").sort, near.of("A").sort) == (NUMBER, MATRIX)


@pytest.mark.parametrize(
    ("latex", "plain", "section"),
    [
        ("p(1 - p)", r"p \cdot (1 - p)", ["p(x)"]),
        ("n(b - a)^2", r"n \cdot (b - a)^2", []),
        ("(n(b - a))^2", r"(n \cdot (b - a))^2", []),
        ("n(n - 1)!", r"n \cdot (n - 1)!", []),
        ("s^2(b - a)", r"s^2 \cdot (b - a)", []),
        ("L(a - b)", r"L \cdot (a - b)", ["2L"]),
        ("L(a - b) + 2L", r"L \cdot (a - b) + 2L", [r"L(\theta)"]),
        ("y_i(a + b)", r"y_i \cdot (a + b)", []),
        (r"\eta(u - v)^T u", r"\eta \cdot (u - v)^\top u", [r"\|u - v\|"]),
        (r"\mathbf{u} \cdot \mathbf{v}", r"\langle \mathbf{u}, \mathbf{v} \rangle", []),
        ("u^T v", r"u^\top v", [r"\|u\|", r"\sum_{t=1}^T t"]),
        ("x^{k+1} - x^k", "x^{(k+1)} - x^{(k)}", []),
        ("a[b - c]_+", r"a \cdot \max(b - c, 0)", []),
        ("x_i^t + x_i^2", "x_i^{(t)} + x_i^2", [r"\|x^t\|", "x_i"]),
        ("e^{x}", r"\exp(x)", []),
    ],
)
def test_it_is_read_as_its_plain_spelling(latex, plain, section):
    phrase, context = read(latex, *section)
    assert phrase is settled(phrase_of(plain), context)


@pytest.mark.parametrize(
    ("latex", "section"),
    [
        ("f(a + b)", ["2f"]),
        ("w(n - 1)", []),
        ("y(t + 1)", []),
        (r"\phi(1 - x)", []),
        ("p(a + b)", ["p(a)"]),
        (r"L(\theta)", ["2L"]),
        ("n(a, b)", []),
    ],
)
def test_a_doubtful_bracket_is_a_call_that_refutes_nothing(latex, section):
    phrase, context = read(latex, *section)
    assert phrase.op == "apply"
    assert doubts_about(phrase, context)


@pytest.mark.parametrize(
    ("latex", "section", "op", "is_there"),
    [
        (r"\gamma^T c", [r"\sum_{t=1}^T \gamma^t"], "transpose", False),
        (r"(1 - \eta)^T u", [], "transpose", False),
        ("x^{k+1} = x^k x", [], "superscript", False),
        (r"2\pi", [], "pi", True),
        (r"\max_\pi \pi", [], "pi", False),
        (r"V^\pi", [], "superscript", True),
        ("e_i", [], "E", False),
        (r"\Gamma(t)", [], "gamma", True),
        (r"\Gamma(t)", [r"2\Gamma + 1"], "gamma", False),
        (r"|\mathcal{H}|", [], "Size", True),
        ("|A|", [r"\|A\|_F"], "Abs", False),
        (r"\mathrm{H}_n", [], "harmonic", True),
    ],
)
def test_a_spelling_has_its_operator_only_where_nothing_speaks_against_it(latex, section, op, is_there):
    phrase, _ = read(latex, *section)
    assert (op in {part.op for part in subterms(phrase)}) is is_there


def test_a_product_without_evidence_is_doubted():
    assert doubts_about(*read("q(a + b) = 1"))
    assert not doubts_about(*read("q(a + b) = q a"))


def test_logarithms_have_the_stated_base():
    phrase, _ = read(r"\log x", stated=Context(customs=Customs(log_base=number(2))))
    assert phrase is Term("log", phrase_of("x"), number(2))


@pytest.mark.parametrize(
    ("latex", "customs"),
    [(r"\lg x", Customs()), (r"\log x", Customs(doubtful_bases=("2", "e"))), ("w(n - 1)^2", Customs())],
)
def test_two_readings_that_differ_are_refused(latex, customs):
    with pytest.raises(InputError, match="declare"):
        read(latex, stated=Context(customs=customs))
