import pickle

import pytest
import sympy

import boundkit as bk


def test_each_step_has_its_verdict():
    chain = bk.Derivation("(1 - x)**2", assuming="0 <= x <= 1").le("1 - x", "a square").lt(r"\frac{4 - x}{2}")
    assert (chain.status, chain.claim) == ("proved", "(1 - x)**2 < (4 - x)/2")
    assert bk.recheck(chain.steps[0].verdict.certificate).status == "proved"
    chain.eq(2, "dropping a term")
    assert [step.status for step in chain] == ["proved", "proved", "refuted"]
    assert chain.status == chain.to_dict()["verdict"] == "refuted"
    assert chain.to_dict()["steps"][2]["counterexample"]["x"] != "0"
    assert "refuted: dropping a term; false at x" in str(chain)


def test_a_cited_step_is_never_shown_as_proved():
    chain = bk.Derivation("err").le("1/m", cited="Lemma 3").eq("1/m + 0", timeout=30)
    assert [step.status for step in chain] == ["cited", "unknown"]  # m may be 0
    assert bk.Derivation("err").le("x", cited="Lemma 3").le("x + 1").status == "cited"
    assert bk.Derivation("x").status == "unknown"


def test_symbols_bounds_and_abbreviations_bring_their_meaning():
    n = sympy.Symbol("n", integer=True, positive=True)
    assert bk.Derivation(n).le(n**2).status == "proved"
    assert bk.Derivation(bk.Bound("b", "p**2", conditions="0 < p < 1")).lt("p").status == "proved"
    assert bk.Derivation("l**2", assuming="l >= 1", where={"l": "2*k"}).ge("2*k").status == "proved"


def test_mistakes_are_refused():
    chain = bk.Derivation("x").le("x + 1")
    with pytest.raises(bk.InputError, match="turn the chain round"):
        chain.ge("x")
    with pytest.raises(bk.InputError, match="should be a number"):
        chain.le("x <= 2")
    with pytest.raises(bk.InputError, match="in terms of itself"):
        bk.Derivation("l", where={"l": "l + 1"})
    for undecidable in (chain, chain.steps[0]):
        with pytest.raises(TypeError):
            bool(undecidable)
    assert len(chain.steps) == 1


def test_the_exported_chain_checks_again():
    chain = bk.Derivation("(a + b)**2").eq("a**2 + 2*a*b + b**2", "expanding").le("2*a**2 + 2*b**2")
    written = bk.latex(chain)
    assert written.startswith(r"\begin{align*}")
    assert [step.read_as for step in bk.check_latex(written)] == [step.claim.text for step in chain]


def test_a_later_declaration_reaches_the_earlier_steps():
    chain = bk.Derivation("n").le("n**3")
    assert chain.status == "refuted"
    n = sympy.Symbol("n", integer=True, positive=True)
    assert [step.status for step in chain.le(n**3 + 1)] == ["proved", "proved"]
    with pytest.raises(bk.InputError, match="both named n"):
        chain.le(sympy.Symbol("n", negative=True))
    assert bk.Derivation("n", integers=[n]).le("n**3").status == "proved"


def test_every_step_reads_an_index_as_the_whole_chain_does():
    total = "Sum(e[j], (j, 1, 2))"
    assert bk.Derivation("2*e[1]", "Eq(e[j], M)", "j").eq("2*M").eq(total).status == "proved"
    # With j free in the conclusion, the assumption is about one entry.
    chain = bk.Derivation(total, "e[j] <= M", "j").le("2*M")
    assert chain.status == "proved"
    assert chain.le("3*M - e[j]").status == "refuted"


def test_sympys_sum_keeps_its_meaning_in_a_chain():
    k, m = sympy.symbols("k m", integer=True)
    assert bk.Derivation(sympy.Sum(k**2, (k, 1, m))).ge(0).status == "unknown"
    assert bk.Derivation(sympy.Sum(k**2, (k, 1, m)), "m >= 1").ge(0).status == "proved"


def test_an_abbreviation_loses_nothing():
    assert bk.Derivation("n**2", integers="n", where={"n": "2*x"}).ge("n").status != "refuted"
    with pytest.raises(bk.InputError, match="t depends on j"):
        bk.Derivation("Sum(t, (j, 1, 2))", integers="j", where={"t": "e[j]"}).eq("2*t")


@pytest.mark.parametrize("side", [float("nan"), float("inf"), True])
def test_a_side_is_a_finite_number(side):
    with pytest.raises(bk.InputError, match="a side of the chain"):
        bk.Derivation("x").le(side)


def test_a_chain_pickles_and_goes_on():
    chain = pickle.loads(
        pickle.dumps(bk.Derivation(sympy.Symbol("x", positive=True), where={"y": "2*x"}).le("y"))
    )
    assert (chain.le("y + 1").status, chain.claim) == ("proved", "x <= y + 1")
