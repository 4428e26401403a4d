"""`worst_case`: from the user's input to the search that fits it."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial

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
    """The largest error that each class can have, with a witness that reaches it and a certificate.

    Args:
        scheme_or_code: A pairwise scheme, its class or its name, or a code (classes × columns) under Hamming
            decoding. A tie, in votes or in distance, counts as wrong.
        errors: For a scheme, k × k directed errors. For a code, one per column or classes × columns.
        independent: For a scheme, allow only laws in which the don't-care matches are independent of the true
            class's. For a code, let the columns err independently of one another.
        order: For a scheme, the classes from the first place to the last, as for `make_scheme`; by
            their labels if `errors` is a DataFrame.
        zeros: For a code, whether a zero costs nothing ("ignore") or 1/2 ("half") in decoding.
        joint: For a code, how often each two columns are wrong together, with the errors on the diagonal:
            columns × columns, or one such matrix for each class.
        work: A budget in steps, such as `QUICK`, past which a class gets a lower and an upper value.
            Without one a code's linear programs are solved to the end.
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
    # Each gets a copy, so that the tables that it works out are not kept for every class.
    return tuple(
        case(replace(rivals), share) for rivals, share in zip(shown, budget.shares(len(classes)), strict=True)
    )


def _refuse_above(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"worst cases are found for up to {limit} {what}, but there are {count}")
