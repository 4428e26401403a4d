"""Claims that are easy but large: high powers, long products, and many assumptions."""

import random
from itertools import pairwise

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


LINKS = 40
LETTERS = [f"x{i}" for i in range(LINKS + 1)]


def chain(*spellings, missing=None):
    """Shuffled, with `i` and `j` for the two ends of each link, and the spellings in turn."""
    links = [spellings[i % len(spellings)].format(i=i, j=i + 1) for i in range(LINKS) if i != missing]
    return random.Random(0).sample(links, len(links))


CHAINS = {
    "weak": ("x0 <= x40", "x0 < x40", chain("x{i} <= x{j}"), {}),
    "mixed": ("x0 < x40", "x0 + 1 <= x40", chain("x{i} <= x{j}", "x{j} > x{i}", "Eq(x{i}, x{j})"), {}),
    "equations": ("Eq(x40, x0 + 40)", "Eq(x40, x0 + 41)", chain("Eq(x{j}, x{i} + 1)"), {}),
    "offsets": ("x40 <= x0 + 40*c", "x40 <= x0 + 39*c", chain("x{j} <= x{i} + c"), {}),
    "fractions": ("x40 <= x0 + 40/n", "x40 <= x0 + 39/n", chain("x{j} <= x{i} + 1/n"), {}),
    "factors": ("x40 <= x0/2**40", "x40 <= x0/2**41", chain("2*x{j} <= x{i}"), {}),
    "a rate": ("x40 <= r**40*x0", "x40 <= r**41*x0", ["r > 0", *chain("x{j} <= r*x{i}")], {}),
    "integers": ("x0 + 40 <= x40", "x0 + 40 < x40", chain("x{i} < x{j}"), {"integers": LETTERS}),
    "entries": ("x[0] <= x[40]", "x[0] < x[40]", chain("x[{i}] <= x[{j}]"), {}),
    "exp": ("exp(x0) <= exp(x40)", "exp(x0) >= exp(x40)", chain("x{i} <= x{j}"), {}),
    "log": ("log(x0) < x40", "log(x0) < x40 - 1", ["x0 > 0", *chain("x{i} <= x{j}")], {}),
    "one text": ("x0 < x40", "x0 > x40", [" < ".join(LETTERS)], {}),
    "branches": ("x0 <= x40", "y3 <= x3", chain("x{i} <= y{i} <= x{j}") + chain("x{i} <= x{j} + 1"), {}),
    "means": (
        "Expectation(x0) <= Expectation(x40)",
        "Expectation(x0) < Expectation(x40)",
        chain("Expectation(x{i}) <= Expectation(x{j})"),
        {"random": LETTERS},
    ),
    "almost sure": (
        "Expectation(x0) <= Expectation(x40)",
        "Expectation(x0) < Expectation(x40)",
        chain("x{i} <= x{j}"),
        {"random": LETTERS},
    ),
    "norms": (
        "Norm(x0) < Norm(x40)",
        "Norm(x0) + 1 < Norm(x40)",
        chain("Norm(x{i}) < Norm(x{j})"),
        {"vectors": LETTERS},
    ),
}


@pytest.mark.parametrize(("true", "false", "assuming", "declared"), CHAINS.values(), ids=CHAINS)
def test_chains(true, false, assuming, declared):
    for claim, status in ((true, "proved"), (false, "refuted")):
        verdict = bk.prove(claim, assuming, timeout=60, **declared)
        assert (verdict.status, verdict.claim, verdict.assumptions) == (status, claim, tuple(assuming))
        assert bk.recheck(verdict.certificate).status == status


@pytest.mark.parametrize("instead", [[], ["x20 > x21"]])
def test_a_broken_chain_is_refuted(instead):
    verdict = bk.prove("x0 <= x40", chain("x{i} < x{j}", missing=20) + instead)
    values = [verdict.counterexample[name] for name in LETTERS]
    assert values[0] > values[-1]
    assert [i for i, (a, b) in enumerate(pairwise(values)) if not a < b] == [20]


def test_a_chain_that_closes_on_itself_is_contradictory():
    assert bk.prove("x0 <= x40", [*chain("x{i} < x{j}"), "x40 <= x0"]).cause == "contradictory"


def test_a_factor_of_either_sign_links_nothing():
    assert bk.prove("x6 <= r**6*x0", [f"x{i + 1} <= r*x{i}" for i in range(6)]).status == "refuted"


def test_what_a_dropped_link_needs_for_its_value_still_holds():
    assert bk.prove("log(x) < x", [f"y{i} > log(x) + {i}" for i in range(10)]).status == "proved"


def test_what_is_known_of_a_link_beside_its_rows_is_not_lost():
    assuming = ["Norm(v) <= x0", *(f"x{i} <= x{i + 1}" for i in range(5))]
    assert bk.prove("x5 >= 0", assuming, vectors="v").status == "proved"
    halves = ["Eq(2*k, x0)", *(f"Eq(x{i}, x{i + 1})" for i in range(5))]
    assert bk.prove("Ne(x5, 1)", halves, integers="k").status == "proved"


def test_each_step_for_a_chain_has_a_few_assumptions():
    steps = bk.prove("x0 < x40", chain("x{i} < x{j}")).certificate["steps"]
    assert max(len(step.get("assuming", ())) for step in steps) in range(2, 16)


@pytest.mark.parametrize(
    ("sides", "idle", "kind"),
    [
        (("Expectation(u)**2", "Expectation(u**2)"), "Expectation(x{i}) > {i}", "random"),
        (("Expectation(u)**2", "Expectation(u**2)"), "0 <= x{i} <= {j}", "random"),
        (("Norm(u + v)", "Norm(u) + Norm(v)"), "Norm(x{i}) > {i}", "vectors"),
        (("Inner(u, v)**2", "Norm(u)**2*Norm(v)**2"), "Inner(x{i}, x{i}) < {j}", "vectors"),
    ],
)
@pytest.mark.parametrize(("sign", "status"), [(" <= ", "proved"), (" >= ", "refuted")])
def test_idle_random_variables_and_vectors(sides, idle, kind, sign, status):
    assert (
        bk.prove(sign.join(sides), chain(idle), timeout=60, **{kind: ["u", "v", *LETTERS]}).status == status
    )
