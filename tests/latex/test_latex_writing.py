import re
import subprocess
from fractions import Fraction

import numpy as np
import pytest
import sympy
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import boundkit as bk
from boundkit.formats.latex.tables import table

k, m, x, w, b, epsilon = sympy.symbols("k m x w b epsilon")
HOSTILE = ["<b>x</b>", "R&D $5_a$", "é ü ñ Łódź", "中文 класс", "[a]", "*\\input{x}%#~^", "W" * 60]


@pytest.mark.parametrize(
    ("expression", "latex"),
    [
        ((k - 1) * epsilon, r"(k - 1) \epsilon"),
        (2 * (sympy.harmonic(k) - 1) * epsilon, r"2 (\mathrm H_{k} - 1) \epsilon"),
        (k * (k - 1) / 2, r"\frac{k (k - 1)}{2}"),
        (w * (k - 1), r"w \cdot (k - 1)"),
        (k ** sympy.Symbol("T") * x, r"k^{T} \cdot x"),
        (1 - x, "1 - x"),
        (sympy.log(m, b) * sympy.log(k, b), r"\log_{b}(k) \log_{b}(m)"),
        (sympy.sqrt(x / 2), r"\sqrt{\frac{x}{2}}"),
        (sympy.Float(3e-20) ** k, r"(3 \cdot 10^{-20})^{k}"),
        (sympy.Symbol("(w_1)^a"), "(w_1)^a"),
        (sympy.Symbol("(w_1)^a") ** 2, "((w_1)^a)^{2}"),
        (sympy.Symbol(r"\input{x}&"), r"\textit{\textbackslash{}input\{x\}\&}"),
        (sympy.Symbol("Dprime") + sympy.Symbol("epsilonbar"), r"D' + \bar{\epsilon}"),
        (sympy.And(x <= k, sympy.Eq(k, m)), r"x \le k = m"),
        (1e-7, "10^{-7}"),
        ([[0, x], [1, 0]], r"\left[\begin{matrix}0 & x\\1 & 0\end{matrix}\right]"),
        ("1 + x + b - (k - m)", "1 + x + b - (k - m)"),
        ("2/m*log(8*m/delta)", r"\frac{2}{m} \log\left( \frac{8 m}{\delta} \right)"),
        (Fraction(-1, 3), r"-\frac{1}{3}"),
    ],
    ids=str,
)
def test_expressions(expression, latex):
    assert bk.latex(expression) == latex


def test_the_authors_notation_and_order():
    written = bk.parse_latex(r"z y + \epsilon", evaluate=False)
    assert bk.latex(written, names={"epsilon": r"\varepsilon"}) == r"z y + \varepsilon"


def test_a_bound_keeps_its_form_and_its_ranges():
    assert r"$0 < \delta < 1$; $m \ge 1$" in bk.latex(
        bk.Bound("b", "delta/m", conditions=["0 < delta < 1", "m >= 1"])
    )
    assert r"\log_{b}(32 m)" in bk.latex(bk.Derivation(bk.bounds.perceptron))


def test_what_cannot_be_written_is_refused():
    with pytest.raises(bk.InputError, match="cannot write a dict"):
        bk.latex({})


NAMES = sympy.symbols("k m x w f e E T O epsilon Delta Dprime epsilonbar mustar UB x_max")
ENTRY = sympy.IndexedBase("gamma")[sympy.Symbol("n")]
LEAVES = st.sampled_from([*NAMES, ENTRY, sympy.E, sympy.pi]) | st.fractions(-9, 9, max_denominator=4).map(
    sympy.S
)
UNARY = [
    sympy.sqrt,
    sympy.log,
    sympy.exp,
    sympy.Abs,
    sympy.floor,
    sympy.factorial,
    sympy.harmonic,
    sympy.cosh,
]


def _total(kind, term):
    i = sympy.Symbol("i")
    return kind(term + i, (i, 1, 2))


def _larger(parts):
    symbolic = parts.filter(lambda part: part.free_symbols)
    return st.one_of(
        st.builds(sympy.Add, parts, parts),
        st.builds(sympy.Mul, parts, parts, parts),
        st.builds(lambda top, bottom: top / bottom, parts, symbolic),
        st.builds(sympy.Pow, symbolic, LEAVES),
        st.builds(sympy.binomial, symbolic, symbolic),
        st.builds(lambda function, part: function(part), st.sampled_from(UNARY), symbolic),
        st.builds(_total, st.sampled_from([sympy.Sum, sympy.Product]), symbolic),
    )


def _value(expression):
    point = {symbol: sympy.Rational(7 + i, 11) for i, symbol in enumerate((*NAMES, ENTRY))}
    return complex(expression.xreplace(point).doit().evalf(30))


@settings(max_examples=150)
@given(st.recursive(LEAVES, _larger, max_leaves=6))
def test_an_exported_formula_reads_back_equal(expression):
    assume(not expression.has(sympy.re, sympy.im, sympy.I, sympy.zoo, sympy.nan))
    back = bk.parse_latex(bk.latex(expression))
    assert back.free_symbols == expression.free_symbols
    assert back == expression or _value(back) == pytest.approx(_value(expression), rel=1e-12)


def _plain(expression):
    """With symbols that have names alone, as the reader's do, and every symbol positive."""
    entries = expression.replace(sympy.Indexed, lambda base, *indices: sympy.Function(base.name)(*indices))
    return entries.xreplace({x: sympy.Symbol(x.name, positive=True) for x in entries.atoms(sympy.Symbol)})


def test_the_catalogue_reads_back_equal():
    for bound in bk.bounds.catalogue().values():
        own = {type(call).__name__ for call in bound.expression.atoms(sympy.Function)} & set(bound.legend)
        scalars = [name for name, x in bound.variables.items() if x.is_Symbol]
        back = bk.parse_latex(bk.latex(bound.expression), functions=own, variables=scalars)
        assert str(_plain(back).expand(log=False)) == str(_plain(bound.expression).expand(log=False))


@pytest.fixture
def compile_latex(program, tmp_path):
    def run(source):
        (tmp_path / "paper.tex").write_text(source, encoding="ascii")
        arguments = ["-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper.tex"]
        done = subprocess.run(
            [program("pdflatex"), *arguments], cwd=tmp_path, capture_output=True, timeout=300
        )
        log = (tmp_path / "paper.log").read_text(errors="replace")
        assert done.returncode == 0, log[-1500:]
        assert not re.findall(r"Overfull.*|Missing character.*", log)

    return run


def in_plain_article(body):
    packages = "amsmath,amssymb,booktabs,graphicx"
    return (
        rf"\documentclass{{article}}\usepackage{{{packages}}}\begin{{document}}{body}" + "\n\\end{document}"
    )


def test_the_whole_document_compiles(cli, compile_latex, tmp_path):
    run = cli("latex", "--standalone", "--output", tmp_path / "all.tex", "--json")
    source = (tmp_path / "all.tex").read_text()
    assert source == run.json["latex"]
    assert [result["id"] for result in run.json["results"]] == [
        *bk.theorems.result_ids(),
        "catalogue",
    ]
    compile_latex(source)


def test_hostile_text_and_long_formulas_fit_a_plain_article(compile_latex):
    rng = np.random.default_rng(0)
    audit = bk.audit_outputs(rng.normal(size=(210, 21)), np.tile(HOSTILE, 30))
    long_sum = "+".join(f"x**{i}*log(1 + {i}*x)" for i in range(30))
    chain = bk.Derivation("x", assuming="x > 0").le("2*x", " ".join(HOSTILE)).le("x/2")
    chain.le(f"log({long_sum})", cited=HOSTILE[1]).le(f"1/({long_sum})", cited="x")
    names = sum(map(sympy.Symbol, HOSTILE[:-1]))
    bound = bk.Bound(HOSTILE[1], names, assumptions=HOSTILE, source=HOSTILE[5])
    checked = bk.check_latex(r"\[ \|\input{x}_\#\| + f(x) \le x \le x^2 = \foo{#} \]", suggestions=False)
    verdicts = [bk.prove("x*y <= (x**2 + y**2)/2"), bk.prove("x <= x**2")]
    many = table(["class", "error"], [[f"class {i}", "1%"] for i in range(100)], [1])
    written = bk.latex([audit, chain, bound, checked, *verdicts, *bk.bounds.catalogue().values()])
    assert r"R\&D \$5\_a\$" in written and r"\textless{}b\textgreater{}" in written and r"\toprule" in written
    assert many.count(r"\toprule") == 3 and all(f"class {i} &" in many for i in range(100))
    compile_latex(in_plain_article(f"{written}\n\n{many}"))


def test_what_is_short_is_written_plainly():
    chain = bk.Derivation("(1 - x)**2", assuming="0 <= x <= 1").le("1 - x", "a square")
    assert r"(1 - x)^{2} &\le 1 - x \qquad \text{(a square)}" in bk.latex(chain)
    assert not re.search("allowbreak|resizebox|parbox", bk.latex([chain, bk.bounds.vc, bk.bounds.ddag]))


def test_what_is_long_fits_a_narrow_column(compile_latex):
    product = "*".join(f"log(m/{i})" for i in range(2, 25))
    inside = "+".join(f"m/{i}" for i in range(2, 40))
    long = [product, f"log({inside})", f"sqrt({inside})", f"m*floor(2*log({inside}))**2"]
    chain = bk.Derivation("m")
    for formula in long:
        chain.le(formula, "W" * 60, cited="a lemma")
    scores = np.random.default_rng(0).normal(size=(100, 50))
    audit = bk.audit_outputs(scores[:, :6], np.arange(100) % 4)
    written = bk.latex(
        [*long, chain, audit, bk.audit_outputs(scores, np.arange(100) % 50, columns="classes")]
    )
    compile_latex(in_plain_article(written).replace("{article}", "[twocolumn]{article}"))


def test_a_comparison_compiles(compile_latex):
    data = bk.gaussian_clusters(3, rows=12)
    report = bk.compare(*data, codes=["exhaustive"], folds=2, hidden=[2], network_hidden=[4], n_jobs=1)
    compile_latex(in_plain_article(bk.latex(report)))


def test_verdicts_show_their_evidence():
    assert r"x = \frac{1}{2}" in bk.latex(bk.prove("x <= x**2", assuming="x > 0"))
    assert "Proof" in bk.latex(bk.prove("x**2 >= 0"))
    assert "refuted" in bk.latex(bk.Derivation("x").le("x - 1"))


def test_notebooks_get_mathematics_alone():
    chain = bk.Derivation("x").le("x + 1", "R&D_1 <b>")
    for thing in (bk.bounds.platt_ddag, bk.prove("x <= x**2"), chain, bk.check_latex(r"\[ x \le \foo \]")):
        shown = thing._repr_latex_()
        assert re.fullmatch(r"\$\\displaystyle \\begin\{aligned\}.*\\end\{aligned\}\$", shown)
        assert not re.search(r"\\text\{[^}]*[\\&_<]", shown)


def test_the_command_takes_results_and_bounds(cli):
    run = cli("latex", "ddag", "hoeffding")
    assert run.status == 0
    assert "Counterexample" in run.out and "Hoeffding" in run.out and "documentclass" not in run.out
    assert cli("latex", "dag").status == 2


def numbers_in(sentence):
    return [Fraction(digits) for digits in re.findall(r"at (?:most|least) \$?([0-9.]*[0-9])", sentence)]


def test_a_test_set_bound_is_one_sentence_however_it_is_reached():
    bound, values = bk.bounds.binomial_test_set, {"mistakes": 52, "m": 1797, "delta": Fraction(1, 20)}
    sentence = bk.latex(bound, at=values)
    assert sentence == bk.latex(bound(**values)) == bk.latex(bound.substitute(**values))
    for written in (sentence, bk.latex(bk.risk_bound([0] * 1797, [1] * 52 + [0] * 1745))):
        assert written.startswith(r"With 95\% confidence") and r"3.64\%" in written  # of 3.6323%
        assert "independent draws" in written and "Langford" in written and "BinomialLimit" not in written


SOME_VALUES = {"delta": 0.01, "m": 10**6, "k": 4, "epsilon": 0.03, "c": 7, "d": 9, "D": 2, "R": 1, "p": 0.1}
SOME_VALUES |= {"rho": 2, "R_m": 0.001, "l": 9, "gamma": [0.5, 0.6, 0.7], "w": [0.1, 0.2, 0.4], "n": 4}


@pytest.mark.parametrize(
    "name", ["hoeffding", "occam", "vc", "vapnik", "rademacher_margin", "pac_bayes_kl", "platt_ddag_class"]
)
def test_a_bound_at_values_is_rounded_up_and_says_what_it_rests_on(name):
    bound = getattr(bk.bounds, name)
    values = {key: SOME_VALUES[key] for key in bound.variables if key in SOME_VALUES}
    sentence, true = bk.latex(bound.substitute(**values)), bound.enclose(**values).upper
    assert true <= numbers_in(sentence)[0] <= true * Fraction(1001, 1000)
    assert sentence.startswith(r"With 99\% confidence") and bound.source[:5] in sentence
    assert all(assumption in sentence for assumption in bound.assumptions)


def test_a_lower_bound_is_rounded_down_and_a_sure_one_has_no_confidence():
    assert bk.latex(bk.Bound("low", "2*x/3", side="lower"), at={"x": 1}).startswith(
        "The bounded quantity is at least $0.6666$"
    )
    assert "confidence" not in bk.latex(bk.Bound("margin", "1/delta**2"), at={"delta": 0.5})
    assert "Max-Win" in bk.latex(bk.bounds.max_win.substitute(epsilon=[[0, 0.1], [0.2, 0]], i=1, k=2))


def test_a_bound_of_ones_own_has_a_confidence_only_where_it_shows_one():
    assert "confidence" not in bk.latex(bk.Bound("growth", "log(1 + delta)"), at={"delta": 0.05})
    assert bk.latex(bk.Bound("tail", "log(2*k/delta)"), at={"delta": 0.05, "k": 3}).startswith(r"With 95\%")
    chebyshev = bk.Bound("Chebyshev", "1/sqrt(4*m*eta)", legend={"eta": "the failure probability"})
    assert bk.latex(chebyshev, at={"m": 100, "eta": 0.1}).startswith(r"With 90\%")


def test_a_notebook_shows_the_number_of_a_bound_at_values():
    shown = bk.bounds.binomial_test_set.substitute(mistakes=52, m=1797, delta=0.05)._repr_latex_()
    assert r"\le 0.03633" in shown and r"95\%" in shown and "BinomialLimit" not in shown


def test_the_confidence_of_a_composed_bound_pays_for_each_part():
    bounds, values = bk.bounds, {"m": 5000, "delta": 0.05, "epsilon": 0.01}
    shared = bounds.max_win.substitute(epsilon=bounds.hoeffding)
    assert bk.latex(shared, at=values | {"k": 10}).startswith(r"With 95\%")
    twice = bounds.pac_bayes_kl.substitute(epsilon=bounds.hoeffding)
    assert bk.latex(twice, at=values | {"D": 1}).startswith(r"With 90\%")
    assert bk.latex(bounds.hoeffding.substitute(delta="delta/5"), at=values).startswith(r"With 99\%")
    each = bk.Bound("total", "Sum(a[j], (j, 1, 3))").substitute(a=bounds.hoeffding)
    assert "confidence" not in bk.latex(each, at=values)


def test_numbers_and_reports_of_risk_compile(compile_latex):
    hoeffding, values = bk.bounds.hoeffding, {"empirical": 0.1, "delta": 0.05}
    enclosure = hoeffding.enclose(5, m=1000, **values)
    least, errors = (
        hoeffding.least("m", 0.12, **values),
        np.full((3, 3), Fraction(1, 6)) * (1 - np.eye(3, dtype=int)),
    )
    assert "between $0.1387$ and $0.13871$" in bk.latex(enclosure)
    assert "at most $0.12$ at $m = 3745$" in bk.latex(least) and "is the least" in bk.latex(least)
    assert "at most $0.3334$" in bk.latex(bk.worst_case("max_win", errors))
    assert "are independent" in bk.latex(bk.worst_case("ddag", errors, independent=True))
    scores = np.random.default_rng(0).normal(size=(70, 7))
    things = [
        *(enclosure, least, hoeffding.least("m", 0.05, **values), hoeffding.enclose(300, m=1000, **values)),
        *(hoeffding.growth("m", empirical=0), hoeffding.crossings(bk.bounds.vc, "m", d=3, **values)),
        *(bk.worst_case("adag", errors), bk.worst_case(2 * np.eye(3, dtype=int) - 1, [0.1, 0.2, 1e-9])),
        bk.bounds.platt_ddag.substitute(m=10**12, R=1, margins=[0.5] * 20, delta=1e-30),
        bk.bounds.binomial_test_set(mistakes=0, m=10**9, delta=Fraction(1, 3)),
        bk.risk_bound(HOSTILE * 10, scores, classes=HOSTILE),
        bk.audit_outputs(scores, HOSTILE * 10, columns="classes"),
    ]
    compile_latex(in_plain_article(bk.latex(things)))
    compile_latex(bk.latex(hoeffding, at=values | {"m": 50}, standalone=True))


def test_a_chain_does_not_both_rise_and_fall():
    assert bk.latex("y <= m and m >= 1 and 0 < d and d < 1") == r"y \le m, \quad m \ge 1, \quad 0 < d < 1"
