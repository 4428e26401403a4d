"""Hypothesis strategies. Each shrinks towards few classes, few outcomes and small, round numbers."""

from fractions import Fraction
from numbers import Real

import numpy as np
from hypothesis import strategies as st
from numpy.typing import NDArray

from boundkit.arguments import check_whole
from boundkit.errors import InputError
from boundkit.reductions import Law, Outcomes

Dataset = tuple[NDArray[np.float64], NDArray[np.int64]]

LARGEST_DENOMINATOR = 100
LARGEST_WEIGHT = 20  # of one outcome of a law, the least being 1


def error_matrices(
    *,
    min_classes: int = 2,
    max_classes: int | None = None,
    max_error: Fraction | float = 1,
    symmetric: bool = False,
    exact: bool = True,
) -> st.SearchStrategy[list[list[Fraction | float]]]:
    """Draw k × k lists of directed errors, with 0 on the diagonal.

    Parameters
    ----------
    min_classes, max_classes
        The range of k. By default the most is 4 more than the least.
    max_error
        The largest error, above 0 and at most 1.
    symmetric
        Whether `[i][j]` always equals `[j][i]`.
    exact
        Whether the errors are `Fraction`s. Otherwise they are floats.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> from boundkit import testing
    >>> @settings(max_examples=10, deadline=None, database=None)
    ... @given(testing.error_matrices(max_error=0.1))
    ... def test_rows_are_light(errors):
    ...     assert all(sum(row) <= 0.5 for row in errors)
    >>> test_rows_are_light()
    """
    if not isinstance(max_error, Real) or not 0 < float(max_error) <= 1:
        raise InputError(f"max_error must be above 0 and at most 1, not {max_error!r}")
    top = Fraction(str(max_error))
    # Small errors are the ones that tell bounds apart: with large ones every bound is above 1.
    shares = st.builds(
        lambda a, b: Fraction(min(a, b), max(a, b, 1)), st.integers(0, 5), st.integers(1, LARGEST_DENOMINATOR)
    )
    shares = st.just(Fraction(0)) | shares | st.fractions(0, 1, max_denominator=LARGEST_DENOMINATOR)
    entries: st.SearchStrategy[Fraction | float] = (
        shares.map(lambda share: share * top) if exact else st.floats(0, float(top))
    )
    zero = Fraction(0) if exact else 0.0

    @st.composite
    def matrices(draw: st.DrawFn, k: int) -> list[list[Fraction | float]]:
        matrix: list[list[Fraction | float]] = [[zero] * k for _ in range(k)]
        for i in range(k):
            for j in range(i):
                matrix[j][i] = draw(entries)
                matrix[i][j] = matrix[j][i] if symmetric else draw(entries)
        return matrix

    return _class_counts(min_classes, max_classes).flatmap(matrices)


def tournaments(
    *, min_classes: int = 2, max_classes: int | None = None
) -> st.SearchStrategy[NDArray[np.bool_]]:
    """Draw k × k arrays of wins, with `[i, j]` true where i beats j.

    Parameters
    ----------
    min_classes, max_classes
        The range of k. By default the most is 4 more than the least.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> from boundkit import testing
    >>> @settings(max_examples=10, deadline=None, database=None)
    ... @given(testing.tournaments(min_classes=4, max_classes=4))
    ... def test_each_match_has_a_winner(wins):
    ...     assert wins.sum() == 6
    >>> test_each_match_has_a_winner()
    """
    return _class_counts(min_classes, max_classes).flatmap(
        lambda k: _matches(k).map(lambda first_wins: Outcomes(np.array([first_wins])).wins()[0])
    )


def codes(
    *, min_classes: int = 2, max_classes: int | None = None, max_columns: int = 10, ternary: bool = False
) -> st.SearchStrategy[NDArray[np.int64]]:
    """Draw codes, classes × columns, in which any two rows have opposite signs in some column.

    Columns may be constant or repeated, as in a user's own code.

    Parameters
    ----------
    min_classes, max_classes
        The range of the number of classes. By default the most is 4 more than the least.
    max_columns
        The most columns.
    ternary
        Whether entries may be 0, as well as +1 and -1.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> import boundkit as bk
    >>> @settings(max_examples=10, deadline=None, database=None)
    ... @given(bk.testing.codes())
    ... def test_codewords_decode_to_their_classes(code):
    ...     assert bk.reductions.hamming_decode(code, code).tolist() == list(range(len(code)))
    >>> test_codewords_decode_to_their_classes()
    """
    counts = _class_counts(min_classes, max_classes)
    most = _most_classes(min_classes, max_classes)
    check_whole(f"to tell {most} classes apart, max_columns", max_columns, (most - 1).bit_length())

    @st.composite
    def matrices(draw: st.DrawFn, k: int) -> NDArray[np.int64]:
        columns = draw(st.integers((k - 1).bit_length(), int(max_columns)))
        words = draw(st.lists(st.integers(0, 2**columns - 1), min_size=k, max_size=k, unique=True))
        code = np.array([[1 - 2 * (word >> bit & 1) for bit in range(columns)] for word in words])
        if not ternary:
            return code
        for row, column in np.ndindex(code.shape):
            others = np.delete(code, row, axis=0) * code[row] < 0
            still_apart = bool(np.delete(others, column, axis=1).any(axis=1).all())
            if still_apart and draw(st.booleans()):
                code[row, column] = 0
        return code

    return counts.flatmap(matrices)


def laws(
    *, min_classes: int = 2, max_classes: int | None = None, max_outcomes: int = 4, independent: bool = False
) -> st.SearchStrategy[Law]:
    """Draw a `reductions.Law`: an exact joint distribution of all the matches, given a true class.

    Parameters
    ----------
    min_classes, max_classes
        The range of the number of classes. By default the most is 4 more than the least.
    max_outcomes
        The most tournaments that a law can give. With `independent`, it is the most outcomes of the true
        class's own matches, and also of the other matches.
    independent
        Whether the matches between other classes are independent of the true class's own. Without it nothing
        is assumed.

    Examples
    --------
    >>> import boundkit as bk
    >>> laws = bk.testing.laws(max_classes=4, independent=True)
    >>> bk.testing.assert_no_counterexample(bk.bounds.ddag, "ddag", laws, max_examples=10)
    """
    check_whole("max_outcomes", max_outcomes, 1)

    @st.composite
    def joint(draw: st.DrawFn, k: int) -> Law:
        true_class = draw(st.integers(0, k - 1))
        rivals = [other for other in range(k) if other != true_class]
        # Errors that never coincide, each to a class that wins all its matches, are what breaks most bounds.
        apart = st.permutations(rivals).map(lambda order: [[rival] for rival in order[:max_outcomes]])
        anyhow = st.lists(st.lists(st.sampled_from(rivals), unique=True), min_size=1, max_size=max_outcomes)
        lost_to, strong = draw(anyhow | apart), draw(st.booleans())
        atoms = [
            (draw(st.integers(1, LARGEST_WEIGHT)), draw(_losing(k, true_class, some, strong)))
            for some in lost_to
        ]
        total = sum(weight for weight, _ in atoms)
        law = Law.of(true_class, [(Fraction(weight, total), wins) for weight, wins in atoms])
        return law.crossed() if independent else law

    return _class_counts(min_classes, max_classes).flatmap(joint)


@st.composite
def _losing(draw: st.DrawFn, k: int, true_class: int, rivals: list[int], strong: bool) -> NDArray[np.bool_]:
    """A tournament in which the true class loses to `rivals` alone. Strong rivals beat the rest too."""
    wins = Outcomes(np.array([draw(_matches(k))])).forced(true_class).wins()[0]
    for rival in rivals:
        beaten = np.arange(k) != rival if strong else [true_class]
        wins[rival, beaten], wins[beaten, rival] = True, False
    return wins


def datasets(
    *,
    min_classes: int | None = None,
    max_classes: int | None = None,
    min_class_rows: int = 10,
    max_class_rows: int | None = None,
    max_features: int = 4,
) -> st.SearchStrategy[Dataset]:
    """Draw `(X, y)` from Gaussian clusters that may overlap, with labels from 0 and the rows shuffled.

    The first k rows have every class, and so do the even rows and the odd rows.

    Parameters
    ----------
    min_classes
        The fewest classes. The default is 3, or 2 if `max_classes` is 2.
    max_classes
        The most classes. The default is 4 more than the fewest.
    min_class_rows
        The fewest rows of each class, at least 3.
    max_class_rows
        The most rows of each class. The default is three times the fewest.
    max_features
        The most features.

    Examples
    --------
    >>> from hypothesis import given, settings
    >>> from sklearn.svm import SVC
    >>> import boundkit as bk
    >>> @settings(max_examples=3, deadline=None, database=None)
    ... @given(bk.testing.datasets())
    ... def test_svc_obeys_theorem_1(data):
    ...     X, y = data
    ...     model = SVC().fit(X[::2], y[::2])
    ...     bk.testing.assert_bound_holds(bk.bounds.max_win, model, X[1::2], y[1::2])
    >>> test_svc_obeys_theorem_1()
    """
    if min_classes is None:
        min_classes = 2 if max_classes == 2 else 3
    check_whole("min_class_rows", min_class_rows, 3)
    most_rows = 3 * min_class_rows if max_class_rows is None else max_class_rows
    check_whole("max_class_rows", most_rows, min_class_rows)
    check_whole("max_features", max_features, 1)

    @st.composite
    def clusters(draw: st.DrawFn, k: int) -> Dataset:
        features = draw(st.integers(1, max_features))
        place = st.lists(st.integers(-6, 6), min_size=features, max_size=features)
        centres = np.array([draw(place) for _ in range(k)], dtype=float)
        sizes = np.array([draw(st.integers(min_class_rows, most_rows)) for _ in range(k)])
        rng = np.random.default_rng(draw(st.integers(0, 2**16)))
        rest = rng.permutation(np.repeat(np.arange(k), sizes - 3))
        y = np.concatenate([np.arange(k), np.repeat(np.arange(k), 2), rest])
        return centres[y] + rng.normal(size=(len(y), features)), y

    return _class_counts(min_classes, max_classes).flatmap(clusters)


def _matches(k: int) -> st.SearchStrategy[list[bool]]:
    count = k * (k - 1) // 2
    return st.integers(0, 2**count - 1).map(lambda bits: [not bits >> match & 1 for match in range(count)])


def _most_classes(least: int, most: int | None) -> int:
    return int(least + 4 if most is None else most)


def _class_counts(least: int, most: int | None) -> st.SearchStrategy[int]:
    check_whole("min_classes", least, 2)
    check_whole("max_classes", least if most is None else most, least)
    return st.integers(int(least), _most_classes(least, most))
