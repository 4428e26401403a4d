"""What can stand behind a claim, other than a proof: a finite check, a counterexample, a citation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Rational, Real
from typing import Any

import numpy as np

from boundkit.errors import InputError
from boundkit.notation.numbers import as_number, is_sympy


class NotEstablished(Exception):
    """A step of an argument did not go through. That says nothing about the claim itself.

    Raised in a claim's function, it leaves the claim `unknown`, with the message as its reason.

    Examples
    --------
    >>> from boundkit.theorems import NotEstablished
    >>> from boundkit.theorems.logic import derive, reals
    >>> [x] = reals("x")
    >>> try:
    ...     derive(x >= 0)
    ... except NotEstablished as error:
    ...     print(error)
    `0 ≤ x` does not follow from the facts given
    """


class Undecided(NotEstablished):
    """A solver ran out of effort on a step. If that is its only surprise, `boundkit verify` exits with 3.

    A step with many products may go through once it is split, or with `algebra` or `scaled`.
    """


@dataclass(frozen=True)
class Checked:
    """The claim was found true, exactly, in each of `cases` cases. Made by `check`."""

    scope: str
    cases: int

    def __post_init__(self) -> None:
        if self.cases < 1:
            raise NotEstablished(f"there is no case to check in: {self.scope}")


@dataclass(frozen=True)
class Counterexample:
    """An exact point at which the claim fails. Made by `refute`, `refute_with_law` and `check`."""

    explanation: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Cited:
    """Evidence that a claim is taken from a source, and not established here.

    Alone, it gives the verdict `cited`. Beside a proof or a check, it is listed among what is trusted.

    Parameters
    ----------
    source
        Where the claim is proved, in words.

    Examples
    --------
    >>> from boundkit.theorems import Cited
    >>> Cited("Hoeffding (1963), Theorem 2").source
    'Hoeffding (1963), Theorem 2'
    """

    source: str


@dataclass(frozen=True)
class InProse:
    """Evidence that one step is argued in words only.

    The claim is then at best `checked`, and its report shows the step.

    Parameters
    ----------
    step
        The step, in words.

    Examples
    --------
    >>> from boundkit.theorems import InProse
    >>> InProse("the other cases are alike").step
    'the other cases are alike'
    """

    step: str


def check[Case](
    scope: str, cases: Iterable[Case], holds: Callable[[Case], object]
) -> Checked | Counterexample:
    """Test a claim itself on each of finitely many cases.

    Parameters
    ----------
    scope
        The cases in words, for the report.
    cases
        The cases. Their numbers must be integers or `Fraction`s: floats are refused.
    holds
        Whether the claim holds in a case. It must give Python's or numpy's `True` or `False`. A comparison
        that sympy made is refused.

    Returns
    -------
    Checked | Counterexample
        Evidence for the verdict `checked`, or else for `refuted`, at the first case that fails.

    Examples
    --------
    >>> from boundkit.theorems import check
    >>> check("n < 5", range(5), lambda n: n * n >= n).cases
    5
    >>> check("n < 5", range(5), lambda n: 2**n > n * n).explanation
    'fails at 2'
    """
    count = 0
    for case in cases:
        data = as_data(case)
        if not _truth(holds(case)):
            return Counterexample(f"fails at {data}".replace("'", ""), {"case": data})
        count += 1
    return Checked(scope, count)


def confirm[Case](scope: str, cases: Iterable[Case], holds: Callable[[Case], object]) -> Checked:
    """Test a step of an argument, or a cross-check that is not the claim itself, on each case.

    Parameters
    ----------
    scope, cases, holds
        As for `check`.

    Returns
    -------
    Checked
        Evidence for the verdict `checked`.

    Raises
    ------
    NotEstablished
        If a case fails. That leaves the claim `unknown`, and refutes nothing.

    Examples
    --------
    >>> from boundkit.theorems import confirm
    >>> confirm("n < 5", range(5), lambda n: 2**n > n).cases
    5
    """
    found = check(scope, cases, holds)
    if isinstance(found, Counterexample):
        raise NotEstablished(f"a cross-check {found.explanation}: {scope}")
    return found


def refute(value: object, *, exceeds: object, what: str = "the left side", **point: object) -> Counterexample:
    """Refute `value <= exceeds` at one point, by comparing the two numbers exactly.

    Parameters
    ----------
    value
        The claim's left side there: an integer, a `Fraction` or an exact sympy number.
    exceeds
        The bound that it exceeds.
    what
        What the value is, in words, for the report.
    **point
        The values of the claim's variables, for the report.

    Returns
    -------
    Counterexample
        Evidence for the verdict `refuted`.

    Raises
    ------
    NotEstablished
        If the value is not found to be above the bound.

    Examples
    --------
    >>> from fractions import Fraction
    >>> from boundkit.theorems import refute
    >>> x = Fraction(1, 2)
    >>> refute(x, exceeds=x**2, what="x", x=x).explanation
    'x is 1/2, above 1/4'
    """
    import sympy

    from boundkit.bounds.evaluation import truth

    value, exceeds = as_number(value, "the value"), as_number(exceeds, "the bound")
    data = as_data({**point, "value": value, "bound": exceeds})
    if not truth(sympy.Gt(value, exceeds, evaluate=False)):
        raise NotEstablished(f"no counterexample: {what} is {value}, which was not found above {exceeds}")
    return Counterexample(f"{what} is {value}, above {exceeds}", data)


def _truth(answer: object) -> bool:
    if isinstance(answer, bool | np.bool_):
        return bool(answer)
    # sympy compares in floats, and can be wrong.
    hint = ": sympy decides nothing, so compare Fractions" if is_sympy(answer) else ""
    raise NotEstablished(f"a check must come out as Python's True or False, not {answer!r}{hint}")


def as_data(value: Any) -> Any:
    """JSON data in which exact numbers are strings such as "1/10". Floats are refused."""
    if value is None or isinstance(value, (str, int)):
        return value
    if isinstance(value, (list, tuple, range, set, frozenset)):
        return [as_data(item) for item in value]
    if isinstance(value, Mapping):
        return {str(name): as_data(item) for name, item in value.items()}
    if hasattr(value, "tolist"):
        return as_data(value.tolist())
    if hasattr(value, "to_dict"):
        return as_data(value.to_dict())
    is_float = isinstance(value, Real) and not isinstance(value, Rational)
    if is_float or (is_sympy(value) and any(atom.is_Float for atom in value.atoms())):
        raise InputError(f"{value} holds a float, and a float decides nothing: use Fraction or an integer")
    return str(value)
