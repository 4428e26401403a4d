"""Vectors, sets and calculus in LaTeX: read, checked, derived and written."""

import pytest

import boundkit as bk
from boundkit.kernel.language.claims import ANY_FUNCTIONS, to_sympy
from tests.latex.test_latex_writing import compile_latex, in_plain_article  # noqa: F401

DECLARED = {"functions": ["f"], "vectors": ["x", "y"], "sets": ["S"]}
WRITTEN_AND_READ = {
    "Norm(x - eta*y)**2": r"\|x - \eta y\|^{2}",
    "Norm(x/Norm(x))": r"\left\| \frac{x}{\|x\|} \right\|",
    "Inner(Gradient(f, x), y)": r"\langle \nabla f(x), y \rangle",
    "Sum(p[h], (h, S)) <= Size(S)": r"\sum_{h \in S} p_{h} \le |S|",
    "Supremum(Infimum(f(g, h), (g, S)), (h, S))": r"\sup_{h \in S} \inf_{g \in S} f(g, h)",
    "Limit(sin(t)/t, t, 0)": r"\lim_{t \to 0} \frac{\sin(t)}{t}",
    "gamma(t + 1)": r"\Gamma(t + 1)",
    "erf(t)": r"\operatorname{erf}(t)",
    "kl(p, KlInverse(p, c)) <= kl(p/2, q)": (
        r"\operatorname{kl}(p \,\|\, \operatorname{KlInverse}(p, c)) \le "
        r"\operatorname{kl}\left( \frac{p}{2} \,\|\, q \right)"
    ),
    "BinomialLimit(k, m, delta)": r"\operatorname{BinomialLimit}(k, m, \delta)",
}
WRITTEN = WRITTEN_AND_READ | {
    "Gradient(f[t], x[t])": r"\nabla f_{t}(x_{t})",
    "In(h, S)": r"h \in S",
    "Convex(f)": r"f \text{ is convex}",
    "Decreasing(f)": r"f \text{ is decreasing}",
    "Smooth(f, 2*L)": r"f \text{ is } (2 L)\text{-smooth}",
    "ForAll(f(h) > 0, (h, S))": r"f(h) > 0 \text{ for all } h \in S",
    "Supremum(a[i], (i, 1, n))**2": r"\left( \max_{1 \le i \le n} a_{i} \right)^{2}",
    "Infimum(m + c, (m, m > 0))": r"\inf_{m > 0} (m + c)",
    "Supremum(s, (s, c*s < 1))": r"\sup_{s \,:\, c s < 1} s",
    "Derivative(f(t), t, 2)": r"\frac{d^{2}}{dt^{2}} f(t)",
    "Limit(1/t + 0*sqrt(a - t), t, a)": r"\lim_{t \to a^{-}} \frac{1}{t}",
}
READ = {latex: text for text, latex in WRITTEN_AND_READ.items()} | {
    r"\lVert x \rVert_2": "Norm(x)",
    r"2 x_t^\top (x_t - y)": "2*Inner(x[t], x[t] - y)",
    r"\nabla f(x)^{\mathsf T} y + x^T y": "Inner(Gradient(f, x), y) + Inner(x, y)",
    r"\max_{h \in S} f(h) - \min_{h \in S} f(h)": "Supremum(f(h), (h, S)) - Infimum(f(h), (h, S))",
    r"\int_0^\infty \cos t \, dt": "Integral(cos(t), (t, 0, oo))",
}


@pytest.mark.parametrize(("text", "latex"), WRITTEN.items())
def test_a_word_is_written_as_papers_write_it(text, latex):
    assert bk.latex(text) == latex


@pytest.mark.parametrize(("latex", "text"), READ.items())
def test_the_plain_spellings_are_read(latex, text):
    assert bk.parse_latex(latex, evaluate=False, **DECLARED) == to_sympy(text, ANY_FUNCTIONS)
    assert bk.parse_latex(latex, **DECLARED).free_symbols == to_sympy(text, ANY_FUNCTIONS).free_symbols


@pytest.mark.parametrize(
    ("latex", "message"),
    [
        (r"\|x\|_1", "Euclidean"),
        (r"\|z\|", "declared vectors"),
        (r"\langle x, y \rangle_A", "inner products"),
        (r"x y", "Inner"),
        (r"x \le y", "is a vector"),
        (r"x^\top A y", "not declared"),
        (r"a^\top b", "transposes"),
        (r"x^\top", "before another vector"),
        (r"\nabla g(x)", "declared function"),
        (r"\nabla f(t)", "declared vector"),
        (r"S + 1", "is a set"),
        (r"\Gamma(10^{9})", "too large"),
        (r"\sup_{h \in T} f(h)", "declared set"),
        (r"\sup_{h \in S} f(h) c", "inside or outside"),
    ],
)
def test_the_rest_is_refused(latex, message):
    with pytest.raises(bk.InputError, match=message):
        bk.parse_latex(latex, **DECLARED)


@pytest.mark.parametrize(
    ("step", "label"),
    [
        (r"(x + y)^\top (x - y) = \|x\|^2 - \|y\|_2^2", "proved"),
        (r"\|x + y\|^2 \le \|x\|^2 + \|y\|^2", "refuted"),
        (r"\|x + y\|_1 \le \|x\|_1 + \|y\|_1", "proved"),
        (r"\|x\|^2 \le 1", "unknown"),
        (r"d := x - y \] \[ \langle d, x \rangle = \|x\|^2 - \langle x, y \rangle", "proved"),
        (r"\|x^{(t)} + x_t + x\| \ge 0", "proved"),
        (r"\sum_{h \in S} (f(h) + 1) = |S| + \sum_{h \in S} f(h)", "proved"),
        (r"\sum_{h \in S} f(h) \le \max_{h \in S} f(h)", "refuted"),
        (r"\lim_{t \to 0} \frac{\sin t}{t} = 1", "proved"),
        (r"\Gamma(5) = 24", "proved"),
        # Each of these holds of numbers.
        (r"x y = y x", "unread"),
        (r"x^{(t)} x^{(t)} \ge 0", "unread"),
        (r"\mathbb{E}[x] \mathbb{E}[x] \ge 0", "unread"),
        (r"x := a + b \] \[ x x \ge 0", "unread"),
        (r"S + 1 > S", "unknown"),
    ],
)
def test_a_paper_never_takes_a_vector_or_a_set_for_a_number(step, label):
    report = bk.check_latex(rf"\[ {step} \]", timeout=120, suggestions=False, **DECLARED)
    assert [entry.label for entry in report] == [label]


def test_a_gradient_is_not_refuted_against_its_functions_definition():
    paper = r"\[ f(x) := \|x\|^2 \] \[ \langle \nabla f(x), y \rangle = 2 \langle x, y \rangle \]"
    (step,) = bk.check_latex(paper, timeout=120, **DECLARED)
    assert step.label in ("proved", "unknown")


def test_options_and_comments_declare(cli, tmp_path):
    paper = tmp_path / "paper.tex"
    paper.write_text(
        "% boundkit: vector y\n"
        r"\[ f(y) \ge f(x) + \nabla f(x)^\top (y - x) \] \[ |S| \ge 1 \]"
    )
    options = ["--vector", "x", "--set", "S", "--function", "f", "--assume", "Convex(f)", "--timeout", 120]
    run = cli("check", paper, *options, "--json")
    assert run.status == 0
    assert [(step["vectors"], step["sets"]) for step in run.json["steps"]] == [(["x", "y"], []), ([], ["S"])]


@pytest.fixture(scope="module")
def chain():
    return (
        bk.Derivation("Norm(d - g)**2", "Norm(g) <= G", where={"d": "x - u"}, vectors="x u g d", timeout=120)
        .eq(r"\|d\|^2 - 2 g^\top d + \|g\|^2", "expanding")
        .le("Norm(d)**2 - 2*Inner(g, d) + G**2")
        .le("Norm(d)**2")
    )


def test_a_derivation_keeps_its_vectors(chain):
    assert [step.status for step in chain] == ["proved", "proved", "refuted"]
    assert chain.to_dict()["vectors"] == ["x", "u", "g", "d"]
    assert "are vectors" in str(chain)
    assert bk.prove(chain.conclusion, vectors="d g", timeout=120).status == "refuted"


def test_a_derivation_over_a_set():
    chain = bk.Derivation("Sum(f(h), (h, S))", "f(h) <= c", functions="f", sets="S", timeout=120)
    assert chain.le(r"\sum_{h \in S} c").eq("c*Size(S)").status == "proved"


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: bk.Derivation("x*y", vectors="x y"),
        lambda: bk.Derivation("x", vectors="x y").le("y", cited="a book"),
        lambda: bk.Derivation("d*d", where={"d": "x - y"}, vectors="d"),
        lambda: bk.Derivation("1", where={"S": "2"}, sets="S"),
    ],
)
def test_a_derivation_refuses_a_wrong_sort(mistake):
    with pytest.raises(bk.InputError, match=r"vector|set"):
        mistake()


def test_it_all_compiles(chain, compile_latex):  # noqa: F811
    claims = [
        "Supremum(f(h) + 1, (h, S)) <= Supremum(f(h), (h, S)) + 1",
        "Sum(f(x[h]), (h, S)) <= 0",
        "Inner(x, y) <= Norm(x)*Norm(y)",
    ]
    things = [chain, *(bk.prove(claim, timeout=120, **DECLARED) for claim in claims)]
    shown = [rf"\resizebox{{5cm}}{{!}}{{{thing._repr_latex_()}}}" for thing in things]
    compile_latex(in_plain_article("\n\n".join([bk.latex([*WRITTEN, *things]), *shown])))
