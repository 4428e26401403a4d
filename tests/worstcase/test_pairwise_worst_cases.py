"""Each scheme's worst case against linear programs over every tournament."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy.optimize import linprog

import boundkit as bk
from boundkit.reductions import SCHEME_NAMES, all_tournaments, make_scheme
from boundkit.worstcase import QUICK, CheckError, InexactError
from boundkit.worstcase.scheme_checker import Argument, check_argument, check_law

RANDOMIZED = ["randomized_ddag", "randomized_adag"]


def random_errors(k, largest, seed, unit=100):
    counts = np.random.default_rng(seed).integers(0, largest + 1, (k, k)) * (1 - np.eye(k, dtype=int))
    return [[Fraction(int(count), unit) for count in row] for row in counts]


def uniform(k, error):
    return [[error * int(i != j) for j in range(k)] for i in range(k)]


def misses(scheme, outcomes, true):
    if scheme.name == "max_win":
        votes = outcomes.votes()
        return ((votes >= votes[:, [true]]).sum(axis=1) > 1).astype(float)
    counts, total = scheme.chances(outcomes)
    return 1 - counts[:, true] / total


def brute_force(scheme, errors, true, independent):
    outcomes = all_tournaments(scheme.k)
    wrong, losses = misses(scheme, outcomes, true), outcomes.losses(true)
    groups = np.unique(outcomes.forced(true).first_wins, axis=0, return_inverse=True)[1].ravel() * independent
    programs = {wrong[groups == group].tobytes(): groups == group for group in set(groups.tolist())}
    rates = [1, *map(float, errors[true])]
    return max(
        -linprog(-wrong[rows], A_eq=np.vstack([np.ones(rows.sum()), losses[rows].T]), b_eq=rates).fun
        for rows in programs.values()
    )


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("name", SCHEME_NAMES)
@pytest.mark.parametrize(("k", "largest"), [(2, 90), (3, 90), (4, 20), (4, 80), (5, 15), (5, 60)])
def test_agrees_with_brute_force(name, independent, k, largest):
    errors, order = random_errors(k, largest, k + largest), np.random.default_rng(k).permutation(k)
    found = bk.worst_case(name, errors, independent=independent, order=order)
    for true in range(k) if k < 5 else [3]:
        expected = brute_force(make_scheme(name, k, order, errors), errors, true, independent)
        assert float(found.per_class[true]) == pytest.approx(expected, abs=1e-9)
    for true, law in enumerate(found.witnesses):
        assert law.errors() == errors[true]
        assert law.error(found.scheme) == found.per_class[true]
        assert law.is_independent() or not independent


@pytest.mark.parametrize("name", ["ddag", "adag", "reordering_adag"])
def test_paths_agree_with_every_tournament_of_six(name):
    errors, outcomes = random_errors(6, 15, 1), all_tournaments(6)
    found = bk.worst_case(name, errors, independent=True, order=[4, 2, 0, 5, 1, 3]).check()
    for true, row in enumerate(errors):
        paths = np.unique(found.scheme.opponents(outcomes, true), axis=0)
        assert found.per_class[true] == max(sum(itertools.compress(row, path)) for path in paths)


@pytest.mark.parametrize("name", SCHEME_NAMES)
@pytest.mark.parametrize("k", [7, 10, 13])
def test_larger_witnesses_and_certificates_check(name, k):
    found = bk.worst_case(name, random_errors(k, 7, k), independent=True)
    assert found.exact
    assert found.witnesses[k // 2].errors() == random_errors(k, 7, k)[k // 2]


@pytest.mark.parametrize("independent", [False, True])
@pytest.mark.parametrize("name", SCHEME_NAMES)
def test_a_sampled_witness_reaches_the_value_in_the_real_scheme(name, independent):
    errors = random_errors(15, 6, 0)
    found = bk.worst_case(name, errors, independent=independent)
    sample = found.witnesses[0].sample(10_000, random_state=0)
    wrong = make_scheme(name, 15, errors=errors).predict(sample, random_state=1) != 0
    assert wrong.mean() == pytest.approx(float(found.per_class[0]), abs=0.02)


def test_known_values():
    tenth = Fraction(1, 10)
    values = {name: bk.worst_case(name, uniform(4, tenth), independent=True).value for name in SCHEME_NAMES}
    assert values == {
        "max_win": 3 * tenth,
        "ddag": 3 * tenth,
        "adag": 2 * tenth,
        "randomized_ddag": Fraction(13, 6) * tenth,
        "randomized_adag": 2 * tenth,
        "reordering_adag": 2 * tenth,
    }
    assert bk.worst_case("adag", uniform(4, tenth)).per_class == [3 * tenth] * 4
    assert bk.worst_case("adag", uniform(4, 0.1)).per_class == [0.3] * 4


@pytest.mark.parametrize("name", RANDOMIZED)
def test_overlapping_errors_give_limits_and_never_an_exact_value(name):
    found = bk.worst_case(name, uniform(8, Fraction(1, 5)), independent=True).check()
    assert found.lower < found.upper and not found.exact
    assert found.lower <= found.witnesses[0].error(found.scheme) <= found.upper
    assert found.to_dict()["per_class"] == [None] * 8 and found.to_dict()["value"] is None
    for attribute in ("per_class", "value"):
        with pytest.raises(InexactError, match="between"):
            getattr(found, attribute)


def test_six_classes_are_exact_even_when_errors_overlap():
    errors = random_errors(6, 70, 3)
    found = bk.worst_case("randomized_adag", errors, independent=True).check()
    assert max(map(sum, errors)) > 1 and found.exact


@pytest.mark.parametrize("work", [0, 2000, QUICK])
def test_a_budget_brackets_reordering_adag(work):
    errors = random_errors(14, 9, 5)
    exact = bk.worst_case("reordering_adag", errors, independent=True).per_class
    found = bk.worst_case("reordering_adag", errors, independent=True, work=work).check()
    assert all(
        a <= b <= c for a, b, c in zip(found.lower_per_class, exact, found.upper_per_class, strict=True)
    )
    assert found.exact == (work == QUICK)


@pytest.mark.parametrize("largest", [12, 45])
@pytest.mark.parametrize("name", SCHEME_NAMES)
def test_the_checker_refuses_a_value_that_is_a_little_off(name, largest):
    errors, nudge = random_errors(5, largest, 11), Fraction(1, 10**9)
    found = bk.worst_case(name, errors, independent=True)
    for true, value in enumerate(found.per_class):
        with pytest.raises(CheckError, match="does not show"):
            check_argument(found.scheme, true, errors[true], True, found.certificates[true], value - nudge)
        with pytest.raises(CheckError, match="does not reach"):
            check_law(found.scheme, found.witnesses[true], errors[true], True, value + nudge)


def test_the_checker_asks_for_independence_and_the_right_errors():
    errors = uniform(4, Fraction(1, 10))
    found = bk.worst_case("adag", errors)
    law = found.witnesses[0]
    with pytest.raises(CheckError, match="not independent"):
        check_law(found.scheme, law, errors[0], True, found.value)
    with pytest.raises(CheckError, match="other errors"):
        check_law(found.scheme, replace(law, true_class=1), errors[1], False, found.value)
    with pytest.raises(CheckError, match="needs independence"):
        check_argument(found.scheme, 0, errors[0], False, Argument("paths"), Fraction(1, 5))


@pytest.mark.parametrize(
    ("name", "errors", "options", "message"),
    [
        ("dag", uniform(3, 0.1), {}, "unknown scheme"),
        ("ddag", [[0, 2], [0, 0]], {}, r"errors\[0\]\[1\]"),
        ("ddag", uniform(3, 0.1), {"order": [0, 0, 1]}, "order"),
        ("ddag", uniform(3, 0.1), {"independent": "no"}, "True or False"),
        ("ddag", uniform(3, 0.1), {"zeros": "half"}, "for codes"),
        ("ddag", uniform(3, 0.1), {"work": -1}, "work"),
    ],
)
def test_bad_input(name, errors, options, message):
    with pytest.raises(ValueError, match=message):
        bk.worst_case(name, errors, **options)


def test_symbols_are_refused():
    with pytest.raises(ValueError, match=r"errors\[0\]\[1\] is epsilon"):
        bk.worst_case("ddag", uniform(3, sympy.Symbol("epsilon")))


def test_a_scheme_that_was_paired_by_other_errors():
    scheme, errors = make_scheme("reordering_adag", 5, errors=random_errors(5, 9, 1)), random_errors(5, 9, 2)
    found = bk.worst_case(scheme, errors, independent=True).check()
    assert found.per_class != bk.worst_case("reordering_adag", errors, independent=True).per_class
    assert float(found.per_class[0]) == pytest.approx(brute_force(scheme, errors, 0, True))
    with pytest.raises(ValueError, match="its 5 classes"):
        bk.worst_case(scheme, uniform(3, 0.1))


def test_a_stored_max_win_witness_keeps_the_scores_that_break_its_ties():
    errors = (1 - np.eye(3, dtype=int)) * Fraction(1, 10)
    worst = bk.worst_case("max_win", errors, independent=True)
    atoms = worst.witnesses[0].to_dict()["law"]
    chosen = worst.scheme.predict(bk.reductions.Outcomes.from_scores([atom["scores"] for atom in atoms]))
    wrong = [Fraction(atom["probability"]) for atom, winner in zip(atoms, chosen, strict=True) if winner]
    assert sum(wrong) == worst.per_class[0] == Fraction(1, 5)
