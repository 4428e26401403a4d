"""Testing a bound that depends on training, on finite populations, where the true error is known exactly."""

from collections.abc import Callable
from fractions import Fraction
from itertools import accumulate
from math import comb, isnan
from typing import Any

import numpy as np
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from numpy.typing import ArrayLike
from sklearn.base import clone

from boundkit.arguments import check_whole
from boundkit.arrays import Array, Rows
from boundkit.errors import InputError
from boundkit.learn.learners import Learner
from boundkit.learn.rows import as_rows, take
from boundkit.testing import strategies
from boundkit.testing.assertions import SEEDED
from boundkit.testing.coverage import as_chance, first_missed, name_of

Population = tuple[Rows, ArrayLike]


def error_rate(model: Learner, X: Rows, y: Array) -> Fraction:
    return Fraction(int(np.count_nonzero(np.reshape(model.predict(X), y.shape) != y)), len(y))


def assert_training_coverage(
    limit: Callable[[Learner, Rows, Array, Any], Any],
    learner: Learner,
    populations: st.SearchStrategy[Population] | Population | None = None,
    *,
    m: int = 100,
    delta: float | Fraction = 0.05,
    runs: int = 100,
    false_alarm: float | Fraction = 0.001,
    max_examples: int = 5,
    risk: Callable[[Learner, Rows, Array], Any] = error_rate,
    seed: int = 0,
) -> None:
    """Assert that a limit from the training rows misses the true error no more often than `delta`.

    Samples are drawn with replacement from a finite population, and a model is fitted on each. Its error on
    the whole population is its true error, exactly. An exact binomial test judges the misses: at the
    defaults, 15 in 100 fail. So to pass is evidence, and no proof. Populations are not shrunk.

    Parameters
    ----------
    limit
        A function `limit(model, X, y, delta)` of a fitted model and its training rows.
    learner
        A scikit-learn classifier. A clone of it is fitted on each sample. A sample of one class that it
        refuses counts as no miss; if all are such, that is an `InputError`.
    populations
        A strategy that draws `(X, y)`, or one such pair. The default is `datasets(min_class_rows=100)`.
    m
        The number of rows in a sample. Samples repeat rows, which `boundkit.vote_bound` takes for copies
        unless the features are coarse.
    delta
        The chance of a miss that the limit allows.
    runs
        The number of samples from each population. More of them find a smaller excess.
    false_alarm
        The most that the chance can be, over all populations together, that a valid limit fails.
    max_examples
        The most populations that are drawn.
    risk
        A function `risk(model, X, y)` that gives, on the population, what the limit is for. The default is
        the error rate.
    seed
        Seeds the samples, and a learner that has no seed of its own.

    Examples
    --------
    A tree fits its training rows, so its training error is no limit:

    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from boundkit import testing
    >>> def training_error(model, X, y, delta):
    ...     return 1 - model.score(X, y)
    >>> iris = load_iris(return_X_y=True)
    >>> testing.assert_training_coverage(training_error, DecisionTreeClassifier(), iris, m=30)
    Traceback (most recent call last):
        ...
    AssertionError: the limit training_error missed the true error on ...
    """
    __tracebackhide__ = True
    for name, value, least in (
        ("m", m, 1),
        ("runs", runs, 1),
        ("max_examples", max_examples, 1),
        ("seed", seed, 0),
    ):
        check_whole(name, value, least)
    if not callable(limit) or not hasattr(learner, "fit"):
        raise InputError("pass a function of (model, X, y, delta), and then a scikit-learn classifier")
    if isinstance(populations, tuple) and len(populations) == 2:
        populations, max_examples = st.just(populations), 1
    elif populations is None:
        populations = strategies.datasets(min_class_rows=100)
    elif not isinstance(populations, st.SearchStrategy):
        raise InputError("populations must be a strategy, such as testing.datasets(), or one (X, y)")
    too_many = _too_many(
        runs, as_chance("delta", delta), as_chance("false_alarm", false_alarm) / max_examples
    )

    def holds(population: Population) -> None:
        __tracebackhide__ = True
        X, y = as_rows(population[0]), np.asarray(population[1])
        if y.shape != X.shape[:1] or not len(y):
            raise InputError(f"a population has {X.shape[0]:,} rows, and labels of shape {y.shape}")
        # Hypothesis seeks out rare cases, so it must not draw the samples: the bound may fail on rare ones.
        rng, misses, trained = np.random.default_rng(seed), 0, False
        for run in range(1, runs + 1):
            rows = rng.integers(len(y), size=m)
            if (model := _fitted(learner, take(X, rows), y[rows], rng)) is None:
                continue
            claimed, true = limit(model, take(X, rows), y[rows], delta), risk(model, X, y)
            if isnan(true):
                raise InputError("risk gave NaN for the true error, so no limit can be judged")
            trained = True
            misses += (start := first_missed(claimed)) is None or true >= start
            if misses == too_many:
                raise AssertionError(
                    f"{name_of(limit)} missed the true error on {misses} of the first {run} samples of {m:,} "
                    f"rows, from a population of {len(y):,}; the last time it was {float(claimed):.4g} "
                    f"against {float(true):.4g}\n  with delta = {delta}, a valid limit fails this test with "
                    f"probability at most {false_alarm}"
                )
        if not trained:
            raise InputError(
                f"the learner refused all {runs} samples, each of one class, so nothing was tested"
            )

    # Shrinking would train thousands of models, to find a population that only just fails.
    settings(SEEDED, max_examples=max_examples, phases=[Phase.generate])(given(populations)(holds))()


def _too_many(runs: int, delta: Fraction, level: Fraction) -> int:
    """The least number of misses that a valid limit reaches with probability at most `level`."""
    miss, whole = delta.numerator, delta.denominator
    ways = (comb(runs, held) * miss ** (runs - held) * (whole - miss) ** held for held in range(runs + 1))
    allowed = level * whole**runs
    rare = sum(tail <= allowed for tail in accumulate(ways))
    if not rare:
        raise InputError(f"{runs} runs are too few: even if all of them missed, it could be a false alarm")
    return runs + 1 - rare


def _fitted(learner: Learner, X: Rows, y: Array, rng: np.random.Generator) -> Learner | None:
    """None for a sample of one class that the learner refuses. With no model there is no miss."""
    model = clone(learner)
    unseeded = [key for key, x in model.get_params().items() if key.endswith("random_state") and x is None]
    model.set_params(**{key: int(rng.integers(2**31)) for key in unseeded})
    try:
        model.fit(X, y)
    except ValueError:
        if (y != y[0]).any():
            raise
        return None
    return model
