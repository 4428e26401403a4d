"""What `verify` says of the papers, and that the proved statements are about something."""

import math
from fractions import Fraction

import pytest

import boundkit as bk
from boundkit.proofs import fact_1, fact_2, fact_3, normal_gap, perceptron_ddag, uniform_gap
from boundkit.reductions import Law, make_scheme
from boundkit.theorems import load, pairing, pairwise
from boundkit.theorems.logic import Model, N, Theorem, exp, log, p, sqrt

FALSE_AS_PRINTED = """ddag adag randomized-ddag perceptron-ddag ternary-ecoc game-reduction pairing-upper
fact-5 normal-gap"""


@pytest.fixture(scope="module")
def report():
    return bk.verify()


def test_every_claim_is_as_expected(report):
    assert [(result.id, claim.statement, claim.reason) for result, claim in report.surprises] == []


def test_each_result_has_a_proof_with_an_outline_and_its_trust(report):
    for result in (result for result in report if result.id != "one-vs-all"):
        proved = [claim for claim in result.claims if claim.verdict == "proved"]
        assert any(claim.role != "lemma" and claim.outline for claim in proved), result.id
        assert all(claim.formula and claim.trusted and claim.scope for claim in proved), result.id


def test_what_is_false_as_printed(report):
    refuted = {
        r.id for r in report for claim in r.claims if (claim.role, claim.verdict) == ("printed", "refuted")
    }
    assert refuted == set(FALSE_AS_PRINTED.split())


def test_independence_is_named_wherever_a_proof_assumes_it(report):
    for result in report:
        for claim in result.claims:
            formally = "independence" in [hypothesis.name for hypothesis in claim.hypotheses]
            assert formally == (claim.verdict == "proved" and "independence" in claim.assumptions)


@pytest.mark.parametrize(
    ("name", "error", "bound"),
    [("ddag", "1/5", "1/10"), ("adag", "3/10", "1/5"), ("randomized-ddag", "1/5", "1/6")],
)
def test_a_counterexample_can_be_run_from_its_json(report, name, error, bound):
    found = report[name].to_dict()["claims"][0]["counterexample"]
    law = Law.of(found["class"], [(Fraction(atom["probability"]), atom["wins"]) for atom in found["law"]])
    assert law.error(make_scheme(name.replace("-", "_"), law.k)) == Fraction(error)
    assert (found["value"], found["bound"], law.is_independent()) == (error, bound, False)


def theorems_of(name):
    for claim in load(name)[0].claims:
        if claim.expected == "proved":
            found = claim.argument()
            yield from (
                x for x in ([found] if not hasattr(found, "__iter__") else found) if isinstance(x, Theorem)
            )


def test_the_hypotheses_on_the_pairing_game_can_be_met():
    values = {pairing.ell: 2, pairing.n: 4, pairing.w: lambda j: j, pairing.t: 1, pairing.c: 2, fact_3.k: 2}
    values |= {
        N: 2,
        p: lambda _: Fraction(1, 2),
        fact_3.weight: lambda ω, j: Fraction(j, 4) + Fraction(2 * ω - 1, 16) * (0 <= ω < 2),
    }
    model = Model(values, 4)
    for theorem in (
        fact_1.ratio_at_most(),
        fact_2.ratio_at_most(),
        *theorems_of("fact-3"),
        *theorems_of("uniform-gap"),
    ):
        assert model.satisfies(theorem)
    assert model(uniform_gap.mean_upper) == bk.bounds.expected_upper(n=4)


REAL_FUNCTIONS = {log: math.log, exp: math.exp, sqrt: math.sqrt}


def test_the_hypotheses_on_normal_weights_can_be_met():
    values = {pairing.ell: 2, pairing.n: 4, N: 1, p: lambda _: 1, normal_gap.μ: 10, normal_gap.σ: 1}
    values |= {
        fact_3.weight: lambda _, j: 8 + j,
        normal_gap.drawn: lambda _, j: 12 - j,
        normal_gap.source: lambda _, j: 4 - j,
    }
    [theorem] = theorems_of("normal-gap")
    model = Model(values | REAL_FUNCTIONS, 4)
    assert model.satisfies(theorem)
    assert model(theorem.conclusion.args[1]) == pytest.approx(
        float(bk.bounds.normal_ratio(n=4, mu=10, sigma=1))
    )


def test_the_hypotheses_on_perceptrons_can_be_met():
    own = perceptron_ddag
    values = {
        pairwise.k: 3,
        pairwise.i: 0,
        pairwise.r: lambda t: t,
        pairwise.rank: lambda j: j,
        N: 1,
        p: lambda _: 1,
    }
    # All ten test examples are of class 0, and the node against class 1 is wrong on the first.
    values |= {
        own.examples: 10,
        own.q: lambda _: Fraction(1, 10),
        own.y: lambda _: 0,
        own.game: lambda _, x: x,
    }
    values |= {
        pairwise.W: lambda x, a, b: (x, a, b) != (0, 0, 1),
        own.pooled: lambda _, t: Fraction(t == 1, 10),
    }
    values |= {
        own.m: 10**6,
        own.R: 1,
        own.δ: Fraction(1, 20),
        own.base: 2,
        own.γ: lambda _, t: Fraction(1, 2),
    }
    [theorem] = theorems_of("perceptron-ddag")
    assert Model(values | REAL_FUNCTIONS, 4).satisfies(theorem)
    # With so few examples the cited formula is negative. It is not assumed there, and the claim says so.
    few = Model(values | {own.m: 10} | REAL_FUNCTIONS, 4)
    assert [str(hypothesis) for hypothesis in theorem.hypotheses if not few(hypothesis)] == [
        str(own.wide_margins.hypotheses[0])
    ]


def test_the_perceptron_claims_say_what_is_proved(report):
    *_, repaired, against_platt = report["perceptron-ddag"].claims
    assert "577R²/γ² ≤ 8m" in " ".join(repaired.assumptions)
    assert "577/65 <= " in against_platt.formula.text


def test_the_ratio_to_platts_bound_is_that_of_the_bounds(monkeypatch):
    bound = bk.bounds.perceptron_ddag
    monkeypatch.setattr(bound, "definition", bound.definition / 2)
    assert "refuted" in [verdict.status for verdict in perceptron_ddag.against_platt()]


def test_a_title_names_independence_where_the_result_needs_it(report):
    for result in report:
        if any(claim.verdict == "proved" and "independence" in claim.assumptions for claim in result.claims):
            assert "independence" in result.title
