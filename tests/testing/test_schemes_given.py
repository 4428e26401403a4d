import numpy as np
import pytest

from boundkit import bounds, testing
from boundkit.errors import InputError
from boundkit.reductions import Scheme
from boundkit.reductions.schemes import ADAG, SCHEMES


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
