"""Assertions that compare errors with bounds exactly. Under `@given`, Hypothesis shrinks what they find."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from numbers import Rational
from typing import SupportsFloat

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from numpy.typing import ArrayLike

from boundkit import bounds
from boundkit.arguments import check_flag, check_whole
from boundkit.arrays import Integers, Matrix, Rows
from boundkit.bounds.open_problems import LossBound
from boundkit.empirical.audits.report import Label
from boundkit.empirical.audits.scheme_errors import exact_mistakes, play
from boundkit.empirical.models import CodeModel, PairwiseModel, open_model
from boundkit.empirical.tournaments import Tournaments, exact_rates
from boundkit.errors import InputError
from boundkit.learn.learners import Learner
from boundkit.reductions import Law, Outcomes, Scheme
from boundkit.reductions.schemes import SchemeLike, as_scheme, is_shipped
from boundkit.rounding import Rounding, in_figures
from boundkit.testing import strategies
from boundkit.testing.coverage import exactly

BoundLike = bounds.Bound | Callable[..., object]
Options = dict[str, object]

# A bound that comes back as a float may be this much, relatively, under its exact value.
FLOAT_ROUNDING = Fraction(1, 10**12)
SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    phases=[Phase.generate, Phase.shrink],
    suppress_health_check=list(HealthCheck),
)


def assert_bound_holds(
    bound: BoundLike, model: Learner, X: Rows, y: ArrayLike, *, crossed: bool = False, **options: object
) -> None:
    """Assert that each class's error is within a bound, taken at the binary errors on the same rows.

    A failure names each class that is above its bound. `max_win` holds on every sample for any of the
    pairwise schemes, and so do `ecoc`, `ternary_ecoc`, `klautau` and `loss_decoding` for their decoders.
    Trained classifiers can break the bounds that assume independence, unless `crossed` is set.

    Parameters
    ----------
    bound
        One of `boundkit.bounds`, or a function from the errors, as `Fraction`s, to one number for each class
        or one for all. For a pairwise model it gets the k × k errors. For a code it gets the code, and then
        classes × columns of errors.
    model
        A fitted model whose binary classifiers `boundkit.audit` can read. It is judged by its own `predict`,
        but a randomized scheme is averaged over its draws.
    X, y
        The rows and their labels.
    crossed
        For a pairwise model: combine each row's own matches with the other matches of every row of its class.
        That keeps the errors and makes independence true. It is exact, so for the randomized schemes it takes
        up to 12 classes.
    **options
        Passed on to the bound, as in `sharp=True`. A bound that assumes independence is tested as printed,
        unless `independent=False` is among them.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> import boundkit as bk
    >>> X, y = load_iris(return_X_y=True)
    >>> model = bk.PairwiseClassifier(SVC(), scheme="ddag").fit(X[::2], y[::2])
    >>> bk.testing.assert_bound_holds(bk.bounds.max_win, model, X[1::2], y[1::2])
    >>> bk.testing.assert_bound_holds(bk.bounds.ddag, model, X[1::2], y[1::2], crossed=True)
    """
    __tracebackhide__ = True
    check_flag("crossed", crossed)
    opened = replace(open_model(model), strict=False)
    truth = opened.true_classes(X, y)
    if isinstance(opened, PairwiseModel):
        errors, limits = _of_pairs(bound, opened, X, truth, crossed, options)
    elif crossed:
        raise InputError("crossed=True is for pairwise models; the bounds for codes need no independence")
    else:
        errors, limits = _of_code(bound, opened, X, truth, options)
    above = [
        f"  class {label!r}: error {_exact(error)} > bound {_exact(limit)}"
        for label, error, limit in zip(opened.classes, errors, limits, strict=True)
        if error > limit
    ]
    if above:
        summary = f"{_name(bound)} fails on {len(above)} of {len(errors)} classes:"
        hint = [] if crossed else _hint(bound, options, "crossed=True makes it true")
        raise AssertionError("\n".join([summary, *above, *hint]))


def assert_between_floor_and_ceiling(model: Learner, X: Rows, y: ArrayLike) -> None:
    """Assert that a pairwise model's error lies between the floor and the ceiling, row by row.

    The model must be right where the true class wins all its matches, and wrong where another class does.

    Parameters
    ----------
    model
        A fitted pairwise model, such as a `PairwiseClassifier`, an `SVC` or a `OneVsOneClassifier`.
    X, y
        The rows and their labels.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from boundkit import testing
    >>> X, y = load_iris(return_X_y=True)
    >>> testing.assert_between_floor_and_ceiling(SVC().fit(X[::2], y[::2]), X[1::2], y[1::2])
    """
    __tracebackhide__ = True
    opened = _pairwise(model)
    truth = opened.true_classes(X, y)
    sample, wrong = opened.tournaments(X, truth), opened.predictions(X) != truth
    for rows, fault in (
        (wrong & ~sample.contested, "wrong although the true class wins all its matches"),
        (~wrong & sample.hopeless, "right although another class wins all its matches"),
    ):
        if rows.any():
            raise AssertionError(f"on rows {np.flatnonzero(rows)[:10].tolist()} the model is {fault}")


def empirical_laws(model: Learner, X: Rows, y: ArrayLike) -> dict[Label, Law]:
    """Give, for each class, the law of a pairwise model's matches on a uniformly drawn row of that class.

    Parameters
    ----------
    model
        A fitted pairwise model, such as a `PairwiseClassifier`, an `SVC` or a `OneVsOneClassifier`.
    X, y
        The rows and their labels.

    Returns
    -------
    dict
        A `reductions.Law` for each label in `y`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.svm import SVC
    >>> from boundkit import testing
    >>> X, y = load_iris(return_X_y=True)
    >>> laws = testing.empirical_laws(SVC().fit(X[::2], y[::2]), X[1::2], y[1::2])
    >>> laws[0].errors()
    [Fraction(0, 1), Fraction(0, 1), Fraction(0, 1)]
    """
    opened = _pairwise(model)
    laws = _laws(opened.tournaments(X, opened.true_classes(X, y)))
    return {opened.classes[law.true_class]: law for law in laws}


def assert_bound_holds_on_law(bound: BoundLike, scheme: SchemeLike, law: Law, **options: object) -> None:
    """Assert that a scheme's exact error under one law is within a bound, taken at the law's errors.

    Parameters
    ----------
    bound
        One of the pairwise bounds in `boundkit.bounds`, or a function from the k × k errors, as `Fraction`s,
        to one number for each class or one for all. All rows but the true class's are 0.
    scheme
        A scheme's name, a `reductions.Scheme`, or a subclass of it, which is made for the law's number of
        classes. A randomized scheme is averaged over all its draws.
    law
        The joint distribution of the matches, given the true class.
    **options
        Passed on to the bound, as for `assert_bound_holds`.

    Examples
    --------
    >>> import boundkit as bk
    >>> law = bk.reductions.Law.empirical(0, bk.reductions.all_tournaments(3))
    >>> bk.testing.assert_bound_holds_on_law(bk.bounds.adag, "adag", law)
    """
    __tracebackhide__ = True
    if not isinstance(law, Law):
        raise InputError(f"law must be a reductions.Law, not {law!r}")
    matrix = [[Fraction(0)] * law.k for _ in range(law.k)]
    matrix[law.true_class] = law.errors()
    played = as_scheme(scheme, law.k, None, matrix)
    error, limit = law.error(played), _pairwise_limits(bound, played, matrix, options)[law.true_class]
    if error > limit:
        title = vars(type(played)).get("title", type(played).__name__)  # a subclass is not its parent
        summary = (
            f"{_name(bound)} fails for {title} on class {law.true_class} of {law.k}: "
            f"error {_exact(error)} > bound {_exact(limit)}"
        )
        hint = [] if law.is_independent() else _hint(bound, options, "this law breaks it")
        raise AssertionError("\n".join([summary, *_described(law), *hint]))


def assert_no_counterexample(
    bound: BoundLike,
    scheme: SchemeLike,
    laws: st.SearchStrategy[Law] | None = None,
    *,
    max_examples: int = 500,
    **options: object,
) -> None:
    """Search for a law on which a scheme breaks a bound, and fail with the smallest that is found.

    The search is seeded. To pass it is evidence, and no proof; `boundkit.worst_case` gives the exact answer
    for one matrix of errors.

    Parameters
    ----------
    bound, scheme
        As for `assert_bound_holds_on_law`.
    laws
        A strategy, such as `laws(independent=True)`. By default the laws assume nothing, and have 2 classes,
        then 3, and so on to 6; or as many as a `Scheme` instance has.
    max_examples
        How many laws to try.
    **options
        Passed on to the bound, as for `assert_bound_holds`.

    Examples
    --------
    >>> from boundkit import testing
    >>> def row_sums(errors):
    ...     return [sum(row) for row in errors]
    >>> testing.assert_no_counterexample(row_sums, "adag", max_examples=20)
    """
    __tracebackhide__ = True
    check_whole("max_examples", max_examples, 1)
    if laws is not None and not isinstance(laws, st.SearchStrategy):
        raise InputError(f"laws must be a strategy, such as testing.laws(), not {laws!r}")

    def holds(law: Law) -> None:
        assert_bound_holds_on_law(bound, scheme, law, **options)

    # Hypothesis seldom shrinks the number of classes, which changes all its other choices.
    sizes = [scheme.k] if isinstance(scheme, Scheme) else range(2, 7)
    stages = [strategies.laws(min_classes=k, max_classes=k) for k in sizes] if laws is None else [laws]
    search = settings(SEEDED, max_examples=math.ceil(max_examples / len(stages)))
    for stage in stages:
        search(given(stage)(holds))()


def _of_pairs(
    bound: BoundLike, opened: PairwiseModel, X: Rows, truth: Integers, crossed: bool, options: Options
) -> tuple[list[Fraction], list[Fraction]]:
    measured = opened.sample(X, truth)
    sample, scheme = measured.tournaments, opened.scheme
    limits = _pairwise_limits(bound, scheme, sample.errors, options)
    # `play` takes shortcuts that hold for the shipped schemes alone.
    if crossed or (scheme.draw_sizes and not is_shipped(scheme)):
        laws = [law.crossed() if crossed else law for law in _laws(sample)]
        errors = {law.true_class: law.error(scheme) for law in laws}
        return [errors.get(label, Fraction(0)) for label in range(sample.k)], limits
    wrong = np.asarray(measured.predicted) != truth
    # A model that errs where its scheme cannot is judged by its own predictions, not by the scheme's average.
    if scheme.draw_sizes and sample.contested[wrong].all():
        return play(scheme, sample, limits, np.random.default_rng(0)).class_errors, limits
    return exact_mistakes(sample, wrong).class_errors, limits


def _of_code(
    bound: BoundLike, opened: CodeModel, X: Rows, truth: Integers, options: Options
) -> tuple[list[Fraction], list[Fraction]]:
    if isinstance(bound, bounds.PairwiseBound):
        raise InputError(
            f"{bound.name} is a bound for pairwise schemes, but the model decodes an output code"
        )
    if isinstance(bound, bounds.Bound) and not hasattr(bound, "per_class"):
        raise InputError(f"{bound.name} does not bound a code's error from its columns' errors")
    coding, rows = opened.coding, np.bincount(truth, minlength=len(opened.classes)).clip(1)
    sample = opened.sample(X, truth)
    if isinstance(bound, LossBound):
        values = bound.per_class(coding.code, sample.mean_losses(rows), **{"loss_at_zero": 1.0} | options)
    else:
        values = _per_class(bound)(coding.code, exact_rates(sample.wrong_bits, rows), **options)
    errors = list(map(Fraction, sample.mistakes.tolist(), rows.tolist(), strict=True))
    return errors, _limits(values, len(rows))


def _pairwise_limits(bound: BoundLike, scheme: Scheme, errors: Matrix, options: Options) -> list[Fraction]:
    if isinstance(bound, bounds.PairwiseBound):
        options = {"independent": True, "order": scheme.order} | options
    elif isinstance(bound, bounds.Bound):
        raise InputError(f"{bound.name} does not bound a pairwise scheme's error from a matrix of errors")
    return _limits(_per_class(bound)(errors, **options), scheme.k)


def _per_class(bound: BoundLike) -> Callable[..., object]:
    function = getattr(bound, "per_class", bound)
    if not callable(function):
        raise InputError(f"bound must be one of boundkit.bounds or a function of the errors, not {bound!r}")
    return function


def _limits(values: object, k: int) -> list[Fraction]:
    given = np.asarray(values, dtype=object)
    if given.shape not in ((), (k,)):
        raise InputError(
            f"the bound must give one number, or one for each of the {k} classes, not {values!r}"
        )
    return [_limit(value) for value in np.broadcast_to(given, k)]


def _limit(value: Rational | SupportsFloat | None) -> Fraction:
    if isinstance(value, Rational):
        return exactly(value)
    if value is None or np.isnan(float(value)):
        raise InputError(f"the bound is {'None' if value is None else 'NaN'}, not a number")
    rounded = Fraction(float(np.clip(float(value), -2, 2)))
    return rounded + abs(rounded) * FLOAT_ROUNDING


def _pairwise(model: Learner) -> PairwiseModel:
    opened = open_model(model)
    if not isinstance(opened, PairwiseModel):
        raise InputError(f"this {type(model).__name__} decodes an output code, and plays no pairwise matches")
    return opened


def _laws(sample: Tournaments) -> list[Law]:
    def law(label: int) -> Law:
        parts = sample.outcomes(np.flatnonzero(sample.truth == label))
        return Law.empirical(label, Outcomes(np.vstack([outcomes.first_wins for _, outcomes in parts])))

    return [law(label) for label in np.flatnonzero(sample.class_rows).tolist()]


def _name(bound: BoundLike) -> str:
    return f"the bound {getattr(bound, 'name', getattr(bound, '__name__', bound))}"


def _exact(number: Fraction) -> str:
    short = 1 < number.denominator < 10**6
    return f"{number} = {in_figures(number, 4, Rounding.UP)}" if short else in_figures(number, 6, Rounding.UP)


def _hint(bound: BoundLike, options: Options, remark: str) -> list[str]:
    assumed = (
        isinstance(bound, bounds.PairwiseBound) and bound.assumptions and options.get("independent", True)
    )
    return [f"It assumes independence; {remark}."] if assumed else []


def _described(law: Law) -> Sequence[str]:
    return [
        f"  with probability {probability}: "
        + ", ".join(f"{i} beats {j}" for i, j in np.argwhere(wins).tolist())
        for probability, wins in zip(law.probabilities, law.outcomes.wins(), strict=True)
    ]
