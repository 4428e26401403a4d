"""`worst_case`: from the user's input to the search that fits it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial

lazy from threadpoolctl import ThreadpoolController

from boundkit.arguments import check_choice, check_flag
from boundkit.bounds.inputs import as_column_errors, as_error_matrix, as_places, as_signs, class_names
from boundkit.errors import InputError
from boundkit.notation.numbers import Table
from boundkit.progress import track
from boundkit.reductions import CODE_NAMES, Scheme, make_scheme
from boundkit.reductions.codes import ZEROS, Zeros
from boundkit.reductions.schemes import SCHEMES
from boundkit.worstcase import independent_bits, reordering
from boundkit.worstcase.codes import code_case
from boundkit.worstcase.inputs import as_joint_errors, measured_rate, rationals
from boundkit.worstcase.joint import joint_case
from boundkit.worstcase.result import ClassCase, WorstCase
from boundkit.worstcase.rivals import Rivals
from boundkit.worstcase.schemes import pairwise_cases
from boundkit.worstcase.work import Budget

MOST_CLASSES = 1000
MOST_COLUMNS_FOR_A_CLASS = 1024


def worst_case(
    scheme_or_code: str | Scheme | type[Scheme] | Table,
    errors: Table,
    *,
    independent: bool = False,
    order: Sequence[Hashable] | None = None,
    zeros: Zeros = "ignore",
    joint: Table | None = None,
    work: int | None = None,
) -> WorstCase:
    """Find the largest error that each class can have, given the errors of the binary classifiers.

    The largest is taken over all distributions that have those errors. It comes with a witness, a
    distribution that reaches it, and a certificate that none exceeds it. With no assumption all six pairwise
    schemes have the same worst case: the sum of the class's row, capped at 1.

    Exact errors give `Fraction`s and floats give floats; the work is in rationals either way. A float is read
    as the decimal that it prints as or, for a code, as the ratio of two counts up to a million that rounds to
    it.

    Parameters
    ----------
    scheme_or_code
        One of the six pairwise schemes, by name, class or instance; or a code, classes × columns of +1, -1
        and 0, under Hamming decoding. A tie, in votes or in distance, counts as wrong. Where the true class
        has a zero, the column's output may be anything.
    errors
        For a scheme, k × k: `[i][j]` is how often the classifier of i against j is wrong on class i. For a
        code, one error for each column, or classes × columns.
    independent
        For a scheme, allow only laws in which the matches between other classes are independent of the true
        class's own. For a code, let the columns err independently of one another; there is then no witness or
        certificate.
    order
        For a scheme, the classes from the first place to the last: their numbers, or their labels if `errors`
        is a data frame. An instance brings its own order.
    zeros
        For a code, whether a zero costs nothing (`"ignore"`) or 1/2 (`"half"`) in decoding.
    joint
        For a code, how often each two columns are wrong together, with the errors on the diagonal: columns ×
        columns, or one such matrix for each class. Data frames are matched to the code's columns by name. The
        rates are matched exactly, so measure them all on the same rows and do not round them.
    work
        A budget, counted in steps and not in seconds, such as `worstcase.QUICK`. Past it a class gets a lower
        and an upper value. Without one, a code's linear programs are solved to the end, while
        `reordering_adag` and independent columns have budgets of their own.

    Examples
    --------
    >>> from fractions import Fraction
    >>> import numpy as np
    >>> import boundkit as bk
    >>> errors = np.array([[0, 1, 2, 1], [3, 0, 1, 0], [2, 2, 0, 4], [0, 1, 1, 0]]) * Fraction(1, 50)
    >>> bk.worst_case("adag", errors).value
    Fraction(4, 25)
    >>> bk.worst_case("adag", errors, independent=True).value
    Fraction(3, 25)
    """
    check_flag("independent", independent)
    check_choice("zeros", zeros, ZEROS)
    if isinstance(scheme_or_code, str) and scheme_or_code in CODE_NAMES:
        raise InputError(f"{scheme_or_code!r} names a code; pass its matrix, from reductions.make_code")
    if isinstance(scheme_or_code, str | Scheme | type):
        if joint is not None or zeros != "ignore":
            raise InputError(f"joint and zeros are for codes, not for the scheme {scheme_or_code!r}")
        return _of_scheme(scheme_or_code, errors, bool(independent), order, work)
    if order is not None:
        raise InputError("order is for pairwise schemes; a code's worst case does not depend on one")
    if independent and joint is not None:
        raise InputError("give joint error rates or independent=True, not both")
    return _of_code(scheme_or_code, errors, bool(independent), zeros, joint, work)


def _of_scheme(
    scheme: str | Scheme | type[Scheme],
    errors: Table,
    independent: bool,
    order: Sequence[Hashable] | None,
    work: int | None,
) -> WorstCase:
    matrix = as_error_matrix(errors)
    _refuse_above(len(matrix), MOST_CLASSES, "classes")
    rows = rationals(matrix, "errors").tolist()
    if isinstance(scheme, type) and scheme in SCHEMES.values():
        scheme = scheme.name
    if isinstance(scheme, str):
        scheme = make_scheme(scheme, len(matrix), as_places(order, class_names(errors), len(matrix)), matrix)
    elif isinstance(scheme, type) or type(scheme) not in SCHEMES.values():
        raise InputError(f"worst cases are known for {', '.join(SCHEMES)}, but not for {scheme!r}")
    elif order is not None or scheme.k != len(matrix):
        raise InputError(f"{scheme!r} brings its own order, and needs errors for its {scheme.k} classes")
    cases = pairwise_cases(scheme, rows, independent, Budget.of(work, reordering.DEFAULT_WORK))
    return WorstCase(scheme.title, cases, matrix.dtype != object, independent, scheme)


def _of_code(
    code: Table, errors: Table, independent: bool, zeros: Zeros, joint: Table | None, work: int | None
) -> WorstCase:
    signs = as_signs(code)
    _refuse_above(len(signs), MOST_CLASSES, "classes")
    _refuse_above(int((signs != 0).sum(axis=1).max()), MOST_COLUMNS_FOR_A_CLASS, "non-zero columns in a row")
    matrix = as_column_errors(errors, code)
    rates, floats = rationals(matrix, "errors", measured_rate), matrix.dtype != object
    title = "a {} × {} code".format(*signs.shape)
    classes = [Rivals(signs, i, row, zeros) for i, row in enumerate(rates.tolist())]
    with_independent_bits = partial(_with_independent_bits, title, classes, floats, work)
    if independent:
        return with_independent_bits()
    case = code_case if joint is None else partial(joint_case, as_joint_errors(joint, code, errors, rates))
    cases = _solved(title, classes, case, Budget.of(work))
    return WorstCase(title, cases, floats, _independent_bits=with_independent_bits)


def _with_independent_bits(title: str, classes: list[Rivals], floats: bool, work: int | None) -> WorstCase:
    cases = _solved(
        title, classes, independent_bits.independent_case, Budget.of(work, independent_bits.DEFAULT_WORK)
    )
    return WorstCase(f"{title} with independent bits", cases, floats, independent=True)


def _solved(
    title: str, classes: list[Rivals], case: Callable[[Rivals, Budget], ClassCase], budget: Budget
) -> tuple[ClassCase, ...]:
    shown = track(classes, f"Worst case of {title}", len(classes))
    shares = zip(shown, budget.shares(len(classes)), strict=True)
    # The matrix products are small and far apart, so further threads would only spin between them.
    with _thread_pools().limit(limits=1, user_api="blas"):
        # Each gets a copy, so that the tables that it works out are not kept for every class.
        return tuple(case(replace(rivals), share) for rivals, share in shares)


@cache
def _thread_pools() -> ThreadpoolController:
    """Finding the libraries takes longer than a small search does."""
    return ThreadpoolController()


def _refuse_above(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"worst cases are found for up to {limit} {what}, but there are {count}")
