"""Hypothesis strategies and exact assertions, for testing a bound, a scheme or a trained classifier.

Errors and bounds are measured on the same rows and compared in rationals, so the tests need no tolerance.
Under `@given`, Hypothesis shrinks what an assertion finds. A strategy with options that nothing could satisfy
raises `InputError` at once.
"""

from boundkit.testing.assertions import (
    assert_between_floor_and_ceiling,
    assert_bound_holds,
    assert_bound_holds_on_law,
    assert_no_counterexample,
    empirical_laws,
)
from boundkit.testing.coverage import assert_coverage
from boundkit.testing.populations import assert_training_coverage
from boundkit.testing.strategies import codes, datasets, error_matrices, laws, tournaments

__all__ = [
    "assert_between_floor_and_ceiling",
    "assert_bound_holds",
    "assert_bound_holds_on_law",
    "assert_coverage",
    "assert_no_counterexample",
    "assert_training_coverage",
    "codes",
    "datasets",
    "empirical_laws",
    "error_matrices",
    "laws",
    "tournaments",
]
