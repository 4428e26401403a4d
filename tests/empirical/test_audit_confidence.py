"""The limits and tests, on simulations whose truth is known."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

import boundkit as bk
from boundkit.empirical.limits.confidence import excess_p_values, fisher_p_values, log_wealths, upper_limit
from boundkit.reductions import Law, Outcomes, all_tournaments, make_scheme


@pytest.mark.parametrize(("count", "rows"), [(0, 10), (3, 50), (49, 50), (50, 50), (700, 10**6)])
def test_the_limit_is_clopper_and_pearsons(count, rows):
    interval = stats.binomtest(count, rows, alternative="less").proportion_ci(0.99)
    assert upper_limit(count, rows, 0.01) == pytest.approx(interval.high, rel=1e-8)


def test_fishers_test_agrees_with_scipys():
    expected = stats.fisher_exact([[6, 2], [14, 78]], alternative="greater").pvalue
    assert fisher_p_values([6, 0], 8, 20, 100) == pytest.approx([expected, 1])


def test_all_limits_hold_together():
    """At a low level of confidence, so that limits with no correction would fail on nearly every run."""
    rng, outcomes, runs = np.random.default_rng(0), all_tournaments(3), 60
    weights = rng.integers(1, 9, size=(3, 8)).tolist()
    laws = [Law(i, tuple(Fraction(w, sum(row)) for w in row), outcomes) for i, row in enumerate(weights)]
    errors = np.array([law.errors() for law in laws], dtype=float)
    schemes = {name: make_scheme(name, 3, errors=errors) for name in bk.reductions.SCHEME_NAMES}
    truth = {
        name: np.array([law.error(scheme) for law in laws], dtype=float) for name, scheme in schemes.items()
    }
    misses = 0
    for run in range(runs):
        sample = np.vstack([law.sample(100, rng).first_wins for law in laws])
        report = bk.audit_outputs(
            sample,
            np.repeat(range(3), 100),
            columns="pairs",
            pairing_errors=errors,
            confidence_level=0.7,
            seed=run,
        )
        misses += (errors > report.pairwise_errors_upper).any() or any(
            (truth[name] > scheme.class_errors_upper).any() or truth[name].mean() > scheme.error_upper
            for name, scheme in report.schemes.items()
        )
    assert 0 < misses <= 0.3 * runs


def excess_p_value(name, law, rows, rng):
    bound, outcomes = getattr(bk.bounds, name), law.sample(rows, rng)
    lost = outcomes.losses(law.true_class)
    errs = make_scheme(name, law.k).predict(outcomes, rng) != law.true_class
    contested = lost.any(axis=1)
    truth = np.full(contested.sum(), law.true_class)
    wealths = log_wealths(
        errs[contested] * 1.0, lost[contested], truth, lambda e: bound.per_class(e, independent=True)
    )
    return excess_p_values(wealths, schemes=1)[0][law.true_class], wealths[:, law.true_class]


def test_a_bound_that_is_truly_attained_is_not_rejected():
    """Independence fails here, yet the true error is equal to the bound."""
    rows = np.array([[0, 1, 1, 1, 1, 1], [1, 0, 1, 0, 1, 1], [1, 1, 0, 1, 0, 0], [0, 0, 0, 1, 1, 1], [1] * 6])
    law = Law(0, tuple(Fraction(n, 20) for n in (2, 2, 2, 2, 12)), Outcomes(rows == 1))
    assert law.error(make_scheme("adag", 4)) == sum(sorted(law.errors())[-2:]) and not law.is_independent()
    rng = np.random.default_rng(0)
    runs = [excess_p_value("adag", law, 300, rng) for _ in range(200)]
    assert np.mean([p <= 0.05 for p, _ in runs]) <= 0.05
    assert np.exp([wealth for _, wealth in runs]).mean() <= 1


def test_independent_errors_are_seldom_called_dependent():
    rng, y, above, alarms = np.random.default_rng(0), np.repeat(range(3), 200), 0, 0
    first, second = np.triu_indices(3, 1)
    for _ in range(40):
        # Each true class loses to at most one opponent, which makes Theorem 4 tight.
        rival = (y + rng.choice(3, size=600, p=[0.6, 0.2, 0.2]))[:, None] % 3
        right = Outcomes(rng.random((600, 3)) < 0.5).forced(y).first_wins
        upset = (first + second == y[:, None] + rival) & (rival != y[:, None])
        report = bk.audit_outputs(right ^ upset, y, columns="pairs", pairing_errors=np.zeros((3, 3)))
        evidence = [violation for scheme in report.schemes.values() for violation in scheme.evidence]
        above += bool(evidence)
        alarms += any(s.significant for s in report.schemes.values()) or any(
            pair.significant for violation in evidence for pair in violation.pairs
        )
    assert above >= 20 and alarms <= 2
