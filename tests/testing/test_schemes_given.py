from fractions import Fraction

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.tree import DecisionTreeClassifier

from boundkit import PairwiseClassifier, audit, bounds, testing
from boundkit.errors import InputError
from boundkit.reductions import Law, Outcomes, Scheme
from boundkit.reductions.schemes import ADAG, SCHEMES, RandomizedDDAG


class AlwaysFirst(Scheme):
    def play(self, judge, rows, draws):
        return np.zeros(rows, dtype=int)


class NeedsMore(AlwaysFirst):
    def __init__(self, k, depth):
        super().__init__(k)


@pytest.mark.parametrize("scheme", [*SCHEMES.values(), ADAG(5)])
def test_a_class_or_an_instance_is_searched(scheme):
    testing.assert_no_counterexample(bounds.max_win, scheme, max_examples=15)
    with pytest.raises(AssertionError, match=f"fails for {scheme.title}"):
        testing.assert_no_counterexample(lambda errors: 0, scheme, max_examples=15)


def test_a_class_of_ones_own_needs_only_play():
    with pytest.raises(AssertionError, match="fails for AlwaysFirst on class 1 of 2"):
        testing.assert_no_counterexample(bounds.max_win, AlwaysFirst)


@pytest.mark.parametrize(
    ("scheme", "laws", "message"),
    [
        (Scheme, None, "defines play"),
        (3, None, "must be a name"),
        (dict, None, "must be a name"),
        ("adagg", None, "unknown scheme"),
        (NeedsMore, None, "depth"),
        (ADAG(5), testing.laws(max_classes=3), "is for 5 classes"),
        (ADAG, testing.laws, "laws must be a strategy"),
    ],
)
def test_anything_else_is_refused(scheme, laws, message):
    with pytest.raises(InputError, match=message):
        testing.assert_no_counterexample(bounds.max_win, scheme, laws)


class RandomLadder(Scheme):
    """A drawn class leads, and meets the others in turn."""

    @property
    def draw_sizes(self):
        return (self.k,)

    def play(self, judge, rows, draws):
        leader = draws[:, :1]
        for step in range(1, self.k):
            rival = (draws[:, :1] + step) % self.k
            leader = np.where(judge(leader, rival), leader, rival)
        return leader[:, 0]


class Lottery(RandomizedDDAG):
    def play(self, judge, rows, draws):
        return draws[:, 0] % self.k


def test_an_own_randomized_scheme_is_averaged_over_all_its_draws():
    cycle = Law.of(0, [(Fraction(1), np.roll(np.eye(3, dtype=bool), 1, axis=1))])
    assert cycle.error(RandomLadder(3)) == cycle.error(Lottery(3)) == Fraction(2, 3)
    assert RandomLadder(3).meeting_chances(cycle.outcomes, 0).counts.tolist() == [[0, 3, 2]]
    testing.assert_no_counterexample(bounds.max_win, RandomLadder, max_examples=25)
    with pytest.raises(AssertionError, match="fails for Lottery on class 1 of 2"):
        testing.assert_no_counterexample(bounds.max_win, Lottery)
    with pytest.raises(InputError, match="ways to draw"):
        Lottery(9).chances(Outcomes(np.ones((1, 36), dtype=bool)))


@pytest.mark.parametrize("crossed", [False, True])
def test_a_model_with_an_own_scheme_is_held_to_a_bound(crossed):
    X, y = make_blobs(300, centers=4, cluster_std=3, random_state=0)
    model = PairwiseClassifier(DecisionTreeClassifier(), RandomLadder, random_state=0).fit(X[::2], y[::2])
    held_out = X[1::2], y[1::2]
    testing.assert_bound_holds(bounds.max_win, model, *held_out, crossed=crossed)
    testing.assert_between_floor_and_ceiling(model, *held_out)
    assert model.predict_proba(X).argmax(axis=1).tolist() == model.predict(X).tolist()
    assert audit(model, *held_out, exact_worst_cases=True).model_error == 1 - model.score(*held_out)
    with pytest.raises(AssertionError, match="fails on 4 of 4 classes"):
        testing.assert_bound_holds(lambda errors: 0.1, model.with_scheme(Lottery), *held_out, crossed=crossed)
