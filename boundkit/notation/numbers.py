"""Numbers as users give them: exact, floating or symbolic. Importing this module does not import sympy."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any, SupportsIndex, TypeGuard

import numpy as np
lazy import pandas
lazy import sympy

from boundkit.arrays import Array, Booleans, Floats
from boundkit.errors import InputError
from boundkit.rounding import spelled

type ExactNumber = int | Fraction | sympy.Expr  # the expression may hold symbols
type Number = ExactNumber | float
type Labelled = pandas.Series | pandas.DataFrame
type Table = Array | Sequence[Given] | Labelled | sympy.MatrixBase
type Given = Number | Table  # a variable's value, or a bound's: one number or many
Describe = Callable[[Iterable[SupportsIndex]], str]  # the name in a message of a place in an array


def is_sympy(value: object) -> TypeGuard[sympy.Basic]:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def is_pandas(value: object) -> TypeGuard[Labelled]:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame | pandas.Series)


def is_rational(value: object) -> TypeGuard[int | Fraction]:
    """True of the exact numbers that `as_number` returns and that arithmetic on them gives."""
    return type(value) is int or type(value) is Fraction


def is_symbolic(value: object) -> bool:
    return is_sympy(value) and bool(value.free_symbols)


def is_sequence(value: object) -> TypeGuard[Table]:
    return hasattr(value, "__len__") and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def entry_name(name: str, place: Iterable[object]) -> str:
    return name + "".join(f"[{index}]" for index in place)


def as_number(value: object, name: str) -> Number:
    """A Fraction, a finite float, or a sympy expression that is neither."""
    if type(value) is Fraction:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool | np.bool_):
        raise InputError(f"{name} is {value}, which is not a number")
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if isinstance(value, Decimal) and value.is_finite():
        return Fraction(value)
    if isinstance(value, Real | Decimal) or (is_sympy(value) and getattr(value, "is_Number", False)):
        if not math.isfinite(value):
            raise InputError(f"{name} is {'NaN' if math.isnan(value) else value}; it must be a finite number")
        return float(value)
    if is_sympy(value) and getattr(value, "is_scalar", False) and (value.free_symbols or value.is_real):
        return value
    raise InputError(f"{name} is {value!r}, which is not a real number")


def unmasked(values: Table) -> Table:
    """A masked entry is missing, and so becomes NaN. numpy would take whatever lies under the mask."""
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan, values.data) if np.ma.is_masked(values) else values.data
    if isinstance(values, list | tuple) and any(isinstance(row, np.ma.MaskedArray) for row in values):
        return list(map(unmasked, values))
    return values


def as_table(values: Table, name: str) -> Array:
    """The entries as they were given, in a rectangular array."""
    values = unmasked(values)
    if isinstance(values, np.ndarray) or is_pandas(values):
        return np.asarray(values)
    if is_sympy(values) and hasattr(values, "shape"):
        values = (values.as_explicit() if hasattr(values, "as_explicit") else values).tolist()
    if isinstance(values, dict | set) or not is_sequence(values):
        raise InputError(f"{name} must be a list or an array, not {values!r}")
    rows = list(values)
    if rows and is_sequence(rows[0]):
        for number, row in enumerate(rows):
            if not is_sequence(row) or len(row) != len(rows[0]):
                found = f"has {len(row)} entries" if is_sequence(row) else f"is {row!r}"
                raise InputError(f"{name}[{number}] {found}, but {name}[0] has {len(rows[0])} entries")
    return np.array(rows, dtype=object)


def as_numbers(values: Table, name: str, describe: Describe | None = None) -> Array:
    """A checked copy: float64 if there is a float and no symbol, or else objects as from `as_number`."""
    table = as_table(values, name)
    describe = describe or (lambda place: entry_name(name, place))
    types = set(map(type, table.flat)) if table.dtype == object else set()
    if table.dtype.kind == "f" or (types & {float, np.float64} and types <= {float, np.float64, int}):
        floats = _as_floats(table, name)
        if not np.isfinite(floats).all():
            place = np.argwhere(~np.isfinite(floats))[0]
            as_number(floats[tuple(place)], describe(place))  # raises, naming the entry
        return floats
    if types == {Fraction}:
        return table.copy()
    numbers = np.empty(table.size, dtype=object)
    for position, value in enumerate(table.flat):
        try:
            numbers[position] = as_number(value, name)
        except InputError:
            as_number(value, describe(np.unravel_index(position, table.shape)))
    if any(type(value) is float for value in numbers) and not any(map(is_symbolic, numbers)):
        numbers = _as_floats(numbers, name)
    return numbers.reshape(table.shape)


def _as_floats(numbers: Array, name: str) -> Floats:
    try:
        return numbers.astype(float)
    except OverflowError:
        raise InputError(
            f"{name} has a float beside a number too large for one; give them all exactly"
        ) from None


def as_fractions(numbers: Number | Array) -> Any:
    """Checked numbers with each float replaced by the decimal that it prints as."""
    return np.frompyfunc(lambda x: spelled(x) if isinstance(x, float) else x, 1, 1)(numbers)


def holds_sympy(values: object) -> bool:
    """Whether the caller works in sympy, and so expects its numbers back."""
    if is_sympy(values):
        return True
    if "sympy" not in sys.modules or not is_sequence(values):
        return False
    entries = as_table(values, "the values")
    return entries.dtype == object and any(map(is_sympy, {type(x): x for x in entries.flat}.values()))


def outside(numbers: Array, low: int, high: int | None) -> Booleans:
    """Which checked numbers are known to lie outside [low, high]."""
    if numbers.dtype != object:
        return (numbers < low) | (numbers > (np.inf if high is None else high))

    def is_outside(x: Number) -> bool:
        if type(x) is Fraction:  # comparing integers is several times faster
            return x.numerator < low * x.denominator or (
                high is not None and x.numerator > high * x.denominator
            )
        if is_sympy(x):
            return bool((x - low).is_negative or (high is not None and (x - high).is_positive))
        return bool(x < low or (high is not None and x > high))

    return np.asarray(np.frompyfunc(is_outside, 1, 1)(numbers), dtype=bool)
