"""A changed bound, a weakened hypothesis, a tightened constant or a broken step makes the proof fail."""

import re

import numpy as np
import pytest
import sympy

import boundkit as bk
from boundkit import proofs
from boundkit.reductions import steps
from boundkit.theorems import knockout, load, result_ids
from boundkit.theorems.logic import assume
from tests.theorems.test_classical_results import IDS as CLASSICAL

BOUNDS = {
    "max_win": "max-win",
    "directed_error": "max-win",
    "ddag": "ddag",
    "adag": "adag",
    "randomized_ddag": "randomized-ddag",
    "ecoc": "ecoc",
    "ecoc_sharp": "ecoc",
    "ternary_ecoc": "ternary-ecoc",
    "ternary_ecoc_sharp": "ternary-ecoc",
    "perceptron": "perceptron-ddag",
    "platt_ddag": "perceptron-ddag",
    "platt_ddag_class": "perceptron-ddag",
    "perceptron_ddag_printed": "perceptron-ddag",
    "perceptron_ddag": "perceptron-ddag",
    "pairing_lower": "pairing-lower",
    "pairing_upper": "pairing-upper",
    "survival_probability": "pairing-upper",
    "meeting_probability": "fact-4",
    "payoff_probability": "fact-4",
    "prefix_probability": "fact-4",
    "expected_lower": "uniform-gap",
    "expected_upper": "uniform-gap",
    "normal_ratio": "normal-gap",
}


def first_surprise(target, proofs_only=False):
    """Proofs come first, as most mutants fail there."""
    claims = [claim for claim in load(target)[0].claims if claim.expected == "proved" or not proofs_only]
    reports = (claim.establish() for claim in sorted(claims, key=lambda claim: claim.expected != "proved"))
    return next((report for report in reports if not report.as_expected), None)


def mutants(expression):
    """The expression a little looser, and with its largest constant changed."""
    yield expression * sympy.Rational(101, 100)
    if constants := [number for number in expression.atoms(sympy.Integer) if number > 0]:
        yield expression.xreplace({max(constants): max(constants) + 1})


@pytest.mark.parametrize("name", BOUNDS)
def test_a_changed_bound_fails(name, monkeypatch):
    bound = getattr(bk.bounds, name)
    changes = [("definition", changed) for changed in mutants(bound.definition)]
    if getattr(bound, "uniform", None) is not None:
        changes.append(("uniform", 2 * bound.uniform))
    for attribute, changed in changes:
        with monkeypatch.context() as patch:
            patch.setattr(bound, attribute, changed)
            assert first_surprise(BOUNDS[name]) is not None, changed


def test_a_changed_abbreviation_fails(monkeypatch, cli):
    [(level, meaning)] = bk.bounds.perceptron.where.items()
    monkeypatch.setattr(bk.bounds.perceptron, "where", {level: meaning.xreplace({577: 557})})
    run = cli("verify", "perceptron-ddag")
    assert run.status == 1
    assert "unknown (EXPECTED cited)" in run.out


# For each file: text of it, and what weakens a hypothesis or tightens a constant there.
EDITS = [
    ("max_win", "votes(ω, a) <= votes(ω, answer(ω))", "votes(ω, a) <= votes(ω, answer(ω)) + 1"),
    ("condorcet", "votes(ω, a) >= k - 1", "votes(ω, a) >= k"),
    ("condorcet", "Min(N, laid)", "laid"),
    ("ddag", "Max(below(i), above(i))", "Max(below(i), above(i)) * Fraction(99, 100)"),
    ("adag", "rounds = ceil_log2(k)", "rounds = ceil_log2(k) - 1"),
    ("randomized_ddag", "2 / (m + 2)", "2 / (m + 3)"),
    (
        "path_errors",
        "theorem(formal.path_errors)",
        "theorem(bk.theorems.pairwise.directed_errors)",
    ),
    ("ecoc", "M(a, s)) >= Δ", "M(a, s)) >= Δ - 1"),
    ("ecoc", "half = (Δ + 1) // 2", "half = (Δ + 2) // 2"),
    ("ternary_ecoc", "zeros(a) == zeros(i)", "zeros(a) <= zeros(i)"),
    ("perceptron_ddag", "Pr(fails) <= failure), [t]", "Pr(fails) <= δ), [t]"),
    ("learnability", "target / (k * k)", "2 * target / k"),
    ("vote_gap", "votes(ω, a) <= runner_up(ω)", "votes(ω, a) <= runner_up(ω) + 1"),
    ("reordering_adag", "0, clock(t, ROUND) + 1))", "0, clock(t, ROUND) + 2))"),
    ("loss_decoding", "plus + minus >= 2 * L(0)", "plus + minus >= L(0)"),
    ("klautau", "Max((lead + 1) // 2,", "Max((lead + 2) // 2,"),
    ("game_reduction", "Implies(is_opponent(j), e(j) <= w(j))", "Implies(is_opponent(j), e(j) <= 2 * w(j))"),
    ("pairing_lower", "kept = Max(first, second)", "kept = If(first == n, first, second)"),
    (
        "pairing_upper",
        "Or(one == n, And(other != n, prefers(t, u, one, other)))",
        "prefers(t, u, one, other)",
    ),
    ("fact_1", "smallest > 0", "smallest >= 0"),
    ("fact_2", "lower_at_least(), ends(), nonnegative]", "lower_at_least(), ends()]"),
    ("fact_2", "Fraction(17, 7)", "Fraction(16, 7)"),
    ("fact_3", "factor = (n - k - 1)", "factor = (n - k + 1)"),
    (
        "fact_4",
        "derive(shares_total().conclusion,",
        "derive(shares_total().conclusion.left < shares_total().conclusion.right,",
    ),
    ("fact_5", "c <= θ * (n - 1)", "c <= θ * n"),
    ("uniform_gap", "derive(mean_upper >= ell / 2,", "derive(mean_upper >= 2 * ell / 3,"),
    ("normal_gap", "And(σ > 0, μ > spread)", "And(σ > 0, μ > 0)"),
]


def copy_of(name, folder, old="", new=""):
    """A copy has its own lemmas, so nothing that was proved before is reused."""
    text = (proofs.FOLDER / f"{name}.py").read_text(encoding="utf-8")
    edited, count = re.subn(r"\s*".join(map(re.escape, old.split())), lambda _: new, text, count=1)
    assert count == 1
    path = folder / f"edited_{name}.py"
    path.write_text(edited, encoding="utf-8")
    return path


def assert_a_step_fails(path):
    report = first_surprise(path, proofs_only=True)
    assert report.verdict == "unknown"
    assert report.undecided or re.search("does not follow|prover's verdict", report.reason)


@pytest.mark.parametrize(("name", "old", "new"), EDITS, ids=[edit[0] for edit in EDITS])
def test_an_edited_proof_fails(name, old, new, tmp_path):
    assert_a_step_fails(copy_of(name, tmp_path, old, new))


def test_every_result_with_a_proof_is_edited():
    proved = {id for id in result_ids() if any(claim.expected == "proved" for claim in load(id)[0].claims)}
    assert proved - set(CLASSICAL) == {name.replace("_", "-") for name, _, _ in EDITS}


def test_an_unedited_copy_passes(tmp_path):
    assert first_surprise(copy_of("game_reduction", tmp_path)) is None


@pytest.mark.parametrize("name", ["ddag", "adag", "randomized_ddag", "reordering_adag", "game_reduction"])
def test_independence_cannot_be_dropped(name, tmp_path, monkeypatch):
    monkeypatch.setattr(
        knockout, "independence", assume("independence", knockout.j == knockout.j, [knockout.j])
    )
    assert_a_step_fails(copy_of(name, tmp_path))


@pytest.mark.parametrize(
    ("name", "step", "broken"),
    [
        (
            "ddag",
            "ddag_step",
            lambda low, high, wins: (np.where(wins, low + 1, low), np.where(wins, high, high - 1)),
        ),
        ("adag", "adag_survivors", lambda alive: alive // 2),
        ("randomized_ddag", "knockout_step", lambda first, second, last, wins: (first, last)),
        ("ecoc", "disagreement", lambda bit, other: np.where(bit * other > 0, 1, 0)),
    ],
)
def test_the_proofs_are_about_the_real_steps(name, step, broken, tmp_path, monkeypatch):
    monkeypatch.setattr(steps, step, broken)
    assert_a_step_fails(copy_of(name, tmp_path))
