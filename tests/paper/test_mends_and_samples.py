"""The rough search for points and for small edits, which tells the prover what to try."""

import pytest

from boundkit.kernel.language.claims import Vocabulary, read_claim
from boundkit.notation.meaning.question import Question
from boundkit.paper.verdicts.mends import mends
from boundkit.paper.verdicts.samples import POINTS, Samples


def samples(claim, *premises, **declared):
    declared = {kind: tuple(names.split()) for kind, names in declared.items()}
    words = Vocabulary(frozenset(declared.get("functions", ())), sets=frozenset(declared.get("sets", ())))
    claim, *given = (read_claim(text, words) for text in (claim, *premises))
    return Samples(Question(claim, tuple(given), **declared))


@pytest.mark.parametrize(
    ("premises", "declared"),
    [
        (["0 < x", "x < 1/10", "Eq(y, x**2)", "Eq(z, y + x)"], {}),
        (["Eq(x, y/z)", "0 < x", "x < 1/2"], {}),
        (["n >= 7", "n <= m"], {"integers": "n m"}),
        (["ForAll(q[i] >= 0, (i, 1, n))", "Eq(Sum(q[i], (i, 1, n)), 1)"], {"integers": "n"}),
        (["Eq(Expectation(X), 0)", "X <= 2"], {"random": "X"}),
        (["Norm(u) <= 1", "Eq(v, u - t*w)"], {"vectors": "u v w"}),
    ],
)
def test_points_meet_the_premises(premises, declared):
    found = samples("x >= 0", *premises, **declared)
    assert len(list(found)) == POINTS
    assert all(point.holds(premise) for point in found for premise in found.assumptions)


def test_there_is_no_point_where_premises_contradict_each_other():
    assert list(samples("x >= 0", "x > 1", "x < 0")) == []


@pytest.mark.parametrize(
    ("claim", "declared"),
    [
        ("Eq(Variance(X), Expectation(X**2) - Expectation(X)**2)", {"random": "X"}),
        ("Eq(Expectation(Expectation(X, Y)), Expectation(X))", {"random": "X Y"}),
        ("Inner(u, v) <= Norm(u)*Norm(v)", {"vectors": "u v"}),
        ("Eq(Sum(f(h) + c, (h, S)), Sum(f(g), (g, S)) + c*Size(S))", {"functions": "f", "sets": "S"}),
        ("Eq(f((x + 1)/3), f(x/3 + 1/3))", {"functions": "f"}),
    ],
)
def test_a_true_claim_is_borne_out(claim, declared):
    found = samples(claim, **declared)
    assert found.bears_out(found.question.claim)


@pytest.mark.parametrize(
    ("claim", "mend"),
    [
        ("Eq((a + b)**2, a**2 + 4*a*b + b**2)", "with 2 in place of 4"),
        ("Eq((a + b)**2, a**2 + a*b + b**2)", "if a*b is multiplied by 2"),
        ("Eq((a - b)**2, a**2 - 2*a*b - b**2)", "with a plus sign before b**2"),
        ("Eq((a + b)**2, a**2 + 2*a*b + b)", "with b**2 in place of b"),
        ("Eq(c*(a + b), c*a + b)", "if b is multiplied by c"),
        ("a**2 + b**2 <= 2*a*b", "with >= in place of <="),
        ("Eq(Sum(k, (k, 1, n)), n*(n - 1)/2)", "with n - 1 in place of n"),
        ("Eq((a + b)/2 + c, a/2 + c)", "without the term b"),
        ("Eq(1/(a + b) + 1/b, (a + 2*b)/(a*b))", "if b is added to a"),
        ("Eq(a*a*a*b, a**4*b)", "with a**3 in place of a**4"),
        ("Eq(2*(a + b), a + b)", "without the factor 2"),
        ("Eq(Sum(2*w[k], (k, 1, oo)), 3*Sum(w[k], (k, 1, oo)))", "with 2 in place of 3"),
        ("Eq(Integral(c*f(u), (u, 0, 1)), Integral(f(u), (u, 0, 1)))", "without the factor c"),
    ],
)
def test_the_likeliest_mend_comes_early(claim, mend):
    assert f"holds {mend}" in [x.words for x in mends(samples(claim, integers="n", functions="f"))][:2]


@pytest.mark.parametrize(("shape", "true", "false"), [("Convex", ">=", "<="), ("Concave", "<=", ">=")])
def test_a_function_has_its_stated_shape(shape, true, false):
    tangent = "f(y) {} f(x) + Inner(Gradient(f, x), y - x)"
    found = [samples(tangent.format(x), f"{shape}(f)", functions="f", vectors="x y") for x in (true, false)]
    assert [x.seems_true for x in found] == [True, False]


def test_sides_with_nothing_in_common_have_no_mend():
    assert list(mends(samples("Eq(a*b + 2*c, exp(x) - y**2)"))) == []
