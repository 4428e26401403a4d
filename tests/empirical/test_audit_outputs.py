"""The audit of plain outputs, against brute force and against small worked cases."""

import json
from fractions import Fraction
from functools import partial
from itertools import combinations

import numpy as np
import pytest

import boundkit as bk
from boundkit.empirical import tournaments
from boundkit.empirical.audits import path_errors, scheme_errors
from boundkit.reductions import SCHEME_NAMES, Law, Outcomes, all_tournaments, make_scheme
from boundkit.rounding import Rounding, to_float

audit_pairs = partial(bk.audit_outputs, columns="pairs")


def noisy_scores(k, rows, noise, seed=0):
    """Classes' strengths, the true one's raised, and then noise on each match, which makes cycles."""
    rng = np.random.default_rng(seed)
    y = np.arange(rows) % k
    strength = rng.normal(size=(rows, k)) + 2.5 * np.eye(k)[y]
    first, second = np.triu_indices(k, 1)
    return strength[:, first] - strength[:, second] + noise * rng.normal(size=(rows, len(first))), y


def ranked(*orders):
    """Rows on which each class beats those after it."""
    return [[order.index(i) < order.index(j) for i, j in combinations(sorted(order), 2)] for order in orders]


def middle_class_sample(copies):
    """Class 1 of 3 loses a tenth of its rows to each neighbour, which then wins all its matches."""
    middle = ranked((0, 1, 2), (2, 1, 0), *[(1, 0, 2), (1, 2, 0)] * 4) * copies
    return np.array(middle + ranked((0, 1, 2), (2, 1, 0))), [1] * len(middle) + [0, 2]


@pytest.mark.parametrize("k", [2, 3, 4, 5, 7])
def test_every_figure_agrees_with_the_exact_law_of_each_class(k):
    scores, y = noisy_scores(k, 40 * k, noise=1.5)
    report = audit_pairs(scores > 0, y)
    laws = [Law.empirical(i, Outcomes(scores[y == i] > 0)) for i in range(k)]
    errors = [law.errors() for law in laws]
    assert report.pairwise_errors == np.array(errors, dtype=float).tolist()
    assert list(report.schemes) == list(SCHEME_NAMES)
    for name, scheme in report.schemes.items():
        exact = [law.error(make_scheme(name, k, errors=errors)) for law in laws]
        assert scheme.class_errors == [float(error) for error in exact]
        assert scheme.error == float(sum(exact) / k)
        assert report.floor <= scheme.error <= report.ceiling <= report.guarantee.overall_bound
    for name in ("max_win", "ddag", "adag", "randomized_ddag"):
        bounds = getattr(bk.bounds, name).per_class(errors, independent=True)
        assert report.schemes[name].class_bounds == [to_float(bound, Rounding.UP) for bound in bounds]


def test_floor_and_ceiling_count_what_they_say():
    scores, y = noisy_scores(6, 600, noise=2)
    votes = Outcomes.from_scores(scores).votes()
    own = votes[np.arange(600), y]
    report = bk.audit_outputs(scores, y)
    hopeless, contested = int(np.sum((votes.max(axis=1) == 5) & (own < 5))), int(np.sum(own < 5))
    assert report.floor == to_float(Fraction(hopeless, 600), Rounding.DOWN)
    assert report.ceiling == to_float(Fraction(contested, 600), Rounding.UP) > report.floor


@pytest.mark.parametrize("name", SCHEME_NAMES)
def test_every_scheme_chooses_from_the_top_cycle(name):
    outcomes = all_tournaments(5)
    chances = make_scheme(name, 5, errors=np.zeros((5, 5))).chances(outcomes).counts
    assert not chances[~tournaments.top_cycles(outcomes)].any()


def test_a_violation_names_its_class_and_pairs():
    ddag = audit_pairs(*middle_class_sample(100)).schemes["ddag"]
    (violation,) = ddag.evidence
    assert (ddag.violations, violation.error, violation.bound) == ([1], 0.2, 0.1)
    assert violation.significant and ddag.significant
    assert [(pair.opponent, pair.error, pair.path_error) for pair in violation.pairs] == [
        (0, 0.1, 0.2),
        (2, 0.1, 0.2),
    ]
    assert all(pair.significant and pair.meeting_rate == 0.5 for pair in violation.pairs)


def test_a_violation_on_few_rows_is_listed_but_not_called_significant():
    report = audit_pairs(*middle_class_sample(1))
    assert report.schemes["ddag"].violations == report.schemes["randomized_ddag"].violations == [1]
    assert report.schemes["randomized_ddag"].class_bounds[1] == to_float(Fraction(1, 6), Rounding.UP)
    assert not any(scheme.significant for scheme in report.schemes.values())
    assert "could be sampling noise" in report.verdict[-1]


def test_path_errors_from_a_sample_of_rows_are_near_the_whole(monkeypatch):
    monkeypatch.setattr(path_errors, "MOST_WORK", 6 * 400)
    pairs = audit_pairs(*middle_class_sample(500)).schemes["ddag"].evidence[0].pairs
    assert [pair.path_error for pair in pairs] == pytest.approx([0.2, 0.2], abs=0.03)


def test_a_tight_bound_is_not_broken_by_rounding():
    # In floats 0.1 + 0.7 < 0.8.
    first = ranked((1, 0, 2), *[(2, 0, 1)] * 7, (0, 1, 2), (0, 1, 2))
    report = audit_pairs(first + ranked((1, 0, 2), (2, 0, 1)), [0] * 10 + [1, 2])
    for name in ("max_win", "ddag", "adag"):
        assert report.schemes[name].class_errors[0] == report.schemes[name].class_bounds[0] == 0.8
        assert report.schemes[name].violations == []


@pytest.mark.parametrize("seed", range(4))
def test_sampled_draws_make_no_false_violation(monkeypatch, seed):
    """Theorem 4 is attained on class 0 by rows with cycles, so a plain estimate is above it half the time."""
    monkeypatch.setattr(scheme_errors, "MOST_CLASSES_TO_AVERAGE", 0)
    monkeypatch.setattr(scheme_errors, "FURTHER_MATCHES", (2**12,))
    # Columns: 0-1, 0-2, 1-2. Class 1 always beats 2, and class 0 loses to each on different rows.
    rows = [[False, True, True], [True, False, True], *ranked((1, 0, 2), (2, 0, 1))]
    scheme = audit_pairs(rows, [0, 0, 1, 2], seed=seed).schemes["randomized_ddag"]
    assert (scheme.averaging, scheme.violations, scheme.undecided) == ("sampled", [], [0])
    assert 0.82 < scheme.class_errors[0] <= scheme.class_bounds[0] == 5 / 6


def test_sampled_draws_come_near_the_exact_average(monkeypatch):
    scores, y = noisy_scores(6, 300, noise=2)
    exact = bk.audit_outputs(scores, y).schemes
    monkeypatch.setattr(scheme_errors, "MOST_CLASSES_TO_AVERAGE", 0)
    sampled = bk.audit_outputs(scores, y).schemes
    for name in ("randomized_ddag", "randomized_adag"):
        assert (exact[name].averaging, sampled[name].averaging) == ("exact", "sampled")
        assert sampled[name].class_errors == pytest.approx(exact[name].class_errors, abs=0.01)


@pytest.mark.parametrize("k", [4, 5, 6])
def test_randomized_adag_gets_a_bound_that_its_worst_case_obeys(k):
    """The pairing game's bound, with dummy classes, would be too small for a bracket with byes."""
    orders = [(j, 0, *(c for c in range(1, k) if c != j)) for j in range(1, k)] + [tuple(range(k))] * 20
    others = [(i, *(c for c in range(k) if c != i)) for i in range(1, k)]
    scheme = bk.audit_outputs(ranked(*orders, *others), [0] * len(orders) + list(range(1, k))).schemes[
        "randomized_adag"
    ]
    assert scheme.theorem == ("pairing UB" if k == 4 else "Theorem 3")
    assert scheme.worst_case.upper[0] <= scheme.class_bounds[0]


def test_blocks_do_not_change_the_report(monkeypatch):
    scores, y = noisy_scores(4, 200, noise=1)
    code = 2 * np.eye(4, 6, dtype=int) - 1
    whole = bk.audit_outputs(scores, y), bk.audit_outputs(scores, y, code=code)
    monkeypatch.setattr(tournaments, "CELLS_AT_ONCE", 300)
    assert bk.audit_outputs(scores, y, code=code) == whole[1]
    for name, scheme in bk.audit_outputs(scores, y).schemes.items():
        assert scheme.class_errors == whole[0].schemes[name].class_errors


def test_all_forms_of_outputs_give_one_report():
    scores, y = noisy_scores(4, 80, noise=1)
    wins = Outcomes.from_scores(scores).wins()
    forms = [
        (scores > 0, {}),
        ((scores > 0).astype(int).tolist(), {}),
        (np.sign(scores), {}),
        (wins, {}),
        (np.where(scores > 0, 0.9, 0.1), {"threshold": 0.5}),
    ]
    reports = [bk.audit_outputs(outputs, y, **options) for outputs, options in forms]
    assert (
        len({json.dumps([report.pairwise_errors, report.schemes["ddag"].class_errors]) for report in reports})
        == 1
    )


def test_classes_set_the_order_and_stay_as_given():
    outputs, y = middle_class_sample(1)
    names = ["hAd", "NA", "had"]
    report = audit_pairs(outputs, [names[i] for i in y], classes=names).to_dict()
    assert (report["classes"], report["schemes"]["ddag"]["violations"]) == (names, ["NA"])


def test_reordering_by_the_held_out_errors_is_not_trusted():
    scores, y = noisy_scores(6, 300, noise=2)
    report = bk.audit_outputs(scores, y)
    assert report.schemes["reordering_adag"].error_upper == report.ceiling_upper
    given = bk.audit_outputs(scores, y, pairing_errors=np.zeros((6, 6))).schemes["reordering_adag"]
    assert given.note is None and given.error_upper < report.ceiling_upper


@pytest.mark.parametrize("decoding", ["hamming", "l1", "loss"])
def test_a_one_per_class_code_is_decoded_and_bounded_as_any_other(decoding):
    y, code = np.arange(400) % 4, 2 * np.eye(4, dtype=int) - 1
    scores = np.random.default_rng(0).integers(-4, 5, size=(400, 4)) / 2
    report = bk.audit_outputs(scores, y, code=code, decoding=decoding, loss="hinge")
    chosen = bk.reductions.Decoder(code, decoding).decode(scores)
    assert report.model_class_mistakes == np.bincount(y[chosen != y]).tolist()
    hamming = report.schemes["ecoc"]
    assert hamming.class_bounds == pytest.approx(bk.bounds.ecoc.per_class(code, hamming.code.column_errors))


UNEVEN = [[1, 1, 1, 1], [1, -1, -1, -1], [-1, 0, 0, 0]]


def test_zeros_at_a_half_get_no_bound_where_none_is_true():
    outputs, y = [[-1, 1, 1, 1], [1, -1, -1, -1], [-1, 1, 1, 1]], [0, 1, 2]
    report = bk.audit_outputs(outputs, y, code=UNEVEN, zeros="half")
    half, ignored = report.schemes.values()
    assert report.guarantee is None and "class 2 can be misread with no column wrong" in report.verdict[-1]
    assert (half.theorem, half.class_errors[2], half.worst_case.upper[2], half.violations) == (None, 1, 1, [])
    assert (ignored.theorem, ignored.class_errors[2], ignored.class_bounds[2]) == ("Theorem 6", 0, 0)


def test_l1_decoding_can_lose_on_one_wrong_bit_and_gets_the_loss_bound():
    outputs = [[0.1, 0.1, 0.1, 0.1, -0.9], [-1] * 5]
    report = bk.audit_outputs(outputs, ["a", "b"], code=[[1] * 5, [-1] * 5], decoding="l1")
    l1, hamming = report.schemes.values()
    assert l1.class_errors[0] == 1 > hamming.class_bounds[0] == 0.4
    assert report.guarantee.theorem == "loss-decoding"
    assert report.guarantee.class_bounds == pytest.approx([1.1, 0])


def test_the_bound_for_the_nearest_codeword_does_not_depend_on_the_scale_of_the_scores():
    code, y = np.array([[1, 1, 1], [-1, -1, 1], [1, -1, -1]]), np.arange(300) % 3
    scores = code[y] + 0.5 * np.random.default_rng(0).normal(size=(300, 3))
    plain, large = (
        bk.audit_outputs(scale * scores, y, code=code, decoding="loss", loss="squared").guarantee
        for scale in (1, 50)
    )
    as_stated = [np.square(scores - code[i])[y == i].mean(axis=0).sum() / 2 for i in range(3)]
    assert large.class_bounds == pytest.approx(plain.class_bounds)
    assert np.less(plain.class_bounds, as_stated).all()
    # With noise of variance v the best scale gives a loss of v / (1 + v) in each column.
    assert plain.overall_bound == pytest.approx(3 * 0.2 / 2, abs=0.03)


@pytest.mark.parametrize(
    ("code", "options", "theorem"),
    [
        ([[1, 1, 1], [-1, -1, 1], [1, -1, -1]], {}, "Theorem 5"),
        ([[1, 1, 0], [-1, 0, 1], [0, -1, -1]], {"zeros": "half"}, "Theorem 6"),
        ([[1, 1, 1, 1, 0], [-1, -1, -1, 1, 1], [1, -1, -1, -1, -1]], {"zeros": "half"}, "half-zeros"),
        (UNEVEN, {"decoding": "loss", "loss": "hinge"}, "loss-decoding"),
        ([[1, 1, 0], [-1, 0, 1], [0, -1, -1]], {"decoding": "loss", "zeros": "half"}, "loss-decoding"),
        (UNEVEN, {"decoding": "loss", "zeros": "half"}, None),
        (UNEVEN, {"decoding": "l1"}, None),
        (UNEVEN, {"decoding": "loss_weighted"}, None),
        ([[1, 0], [1, 1], [-1, 1]], {}, None),
    ],
)
def test_the_guarantee_fits_the_decoder_and_holds(code, options, theorem):
    rng, y = np.random.default_rng(0), np.arange(300) % 3
    report = bk.audit_outputs(
        np.array(code)[y] + 0.6 * rng.normal(size=(300, len(code[0]))), y, code=code, **options
    )
    assert (report.guarantee and report.guarantee.theorem) == theorem
    for scheme in report.schemes.values():
        assert scheme.error > 0 and scheme.violations == []
        if scheme.worst_case:
            assert np.less_equal(scheme.class_errors, scheme.worst_case.upper).all()
            assert np.less_equal(scheme.worst_case.lower, scheme.class_bounds).all()
    json.dumps(report.to_dict(), allow_nan=False)
    assert "None" not in str(report)


@pytest.mark.parametrize(
    ("outputs", "y", "options", "message"),
    [
        (np.ones((3, 2)), [0, 1, 2], {}, r"shape \(3, 3\) or \(3, 3, 3\), but has shape \(3, 2\)"),
        ([[1, 1, 1], [1]], [0, 1], {}, "ragged"),
        ([[0.2], [0.9]], [0, 1], {"columns": "pairs"}, "threshold=0.5"),
        ([[-1.0], [np.nan]], [0, 1], {"columns": "pairs"}, r"outputs\[1, 0\] is nan"),
        ([["a"], ["b"]], [0, 1], {}, "must be numbers"),
        (np.ones((2, 2, 2)), [0, 1], {}, "no winner"),
        ([[1], [1]], [0, 0], {}, "at least two classes"),
        ([[1], [1]], [0, np.nan], {}, "missing labels"),
        ([[1], [1]], ["a", None], {}, "missing labels"),
        ([[1], [1]], ["a", "a"], {"classes": ["a", "b"]}, "class 'b' is missing from y"),
        ([[1], [1]], ["a", "c"], {"classes": ["a", "b"]}, "y has class 'c'"),
        ([[1], [1]], [0, 1], {"confidence_level": 95}, "between 0 and 1"),
        ([[1], [1]], [0, 1], {"seed": -1}, "seed"),
        ([[1], [1]], [0, 1], {"code": UNEVEN}, "the code has 3 rows"),
        ([[1], [1]], [0, 1], {"decoding": "l1"}, "for a code"),
    ],
)
def test_bad_input_is_named(outputs, y, options, message):
    with pytest.raises(bk.InputError, match=message):
        bk.audit_outputs(outputs, y, **options)
