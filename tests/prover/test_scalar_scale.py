"""Claims that are easy but large: high powers, long products, and many assumptions."""

import pytest

import boundkit as bk
from boundkit.kernel import signs
from boundkit.kernel.context import Context, clusters
from boundkit.kernel.language.claims import read_claim

POISSON = ["Distributed(X, Poisson(l))", "l > 0", "r >= 1"]


@pytest.mark.parametrize(
    ("claim", "assuming"),
    [
        ("(u + v + z)**33 < (u + v + w + 1)**55", ["0 < u < v", "0 < z < w - 1"]),
        ("(x + y + z)**40 + (x + y)**20 <= 2*(x + y + z + 1)**41", ["x > 0", "y > 0", "z > 0"]),
        ("(1 - a - b)**60 <= (1 - a)**50", ["a > 0", "b > 0", "a + b < 1"]),
        ("Eq(Product(exp(-x/r), (i, 1, r)), exp(-x))", ["r >= 1"]),
        ("Eq(Expectation(Product(X - i, (i, 0, r - 1))), l**r)", POISSON),
        ("Eq(Sum(binomial(k, r)*exp(-l)*l**k/factorial(k), (k, 0, oo)), l**r/factorial(r))", POISSON[1:]),
    ],
)
def test_claims(claim, assuming):
    declared = {"integers": ["r"] * ("r >= 1" in assuming), "random": ["X"] * ("X" in claim)}
    assert bk.prove(claim, assuming, timeout=120, **declared).status == "proved"


@pytest.mark.parametrize("idle", ["exp(a{0}) > b{0}", "a{0} < a{1}", "Eq(a{0} + b{0}, 1/3)", "a{0}**2 > 5"])
@pytest.mark.parametrize(("claim", "status"), [("x + 1/x >= 2", "proved"), ("x + 1/x >= 3", "refuted")])
def test_many_assumptions_that_have_nothing_to_do_with_the_claim(idle, claim, status):
    assert (
        bk.prove(claim, ["x > 0", *(idle.format(i, i + 1) for i in range(150))], timeout=120).status == status
    )


def test_they_are_set_aside_beside_random_variables_too():
    assuming = ["0 <= X <= 1", *(f"a{i} > {i}" for i in range(20))]
    assert bk.prove("Variance(X) <= Expectation(X)", assuming, random=["X"], timeout=120).status == "proved"


def test_a_contradiction_among_them_is_not_ignored():
    verdict = bk.prove("x**2 >= 0", [*(f"a{i} > 0" for i in range(10)), "a3 < 0"], timeout=120)
    assert verdict.status == "unknown"
    assert "contradictory" in verdict.reason


def test_facts_are_linked_through_their_names():
    facts = tuple(map(read_claim, ["a < b", "x > 0", "c < d", "1 < 2", "b < c"]))
    assert [(sorted(names), len(members)) for names, members in clusters(facts)] == [
        (["a", "b", "c", "d"], 3),
        (["x"], 1),
        ([], 1),
    ]


def test_z3_sees_no_more_unknowns_than_are_linked(monkeypatch):
    scripts, ask = [], signs.decide
    monkeypatch.setattr(signs, "decide", lambda script, *rest: scripts.append(script) or ask(script, *rest))
    facts = ["exp(x) > y + 3", "y > z", *(f"exp(a{i}) > b{i}" for i in range(20))]
    context = Context(tuple(map(read_claim, facts)))
    assert context.entails(read_claim("exp(x) > z"))
    assert not context.entails(read_claim("exp(x) > z + 4"))
    assert context.given(read_claim("u**2 < 0")).entails(read_claim("exp(x) > z + 4"))
    assert max(script.count("declare-const") for script in scripts) <= 4
