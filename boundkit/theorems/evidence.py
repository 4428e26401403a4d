"""What can stand behind a claim, other than a proof: a finite check, a counterexample, a citation."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from numbers import Rational, Real
from typing import Any

import numpy as np

from boundkit.errors import InputError
from boundkit.notation.numbers import as_number, is_sympy


class NotEstablished(Exception):
    """A step of an argument did not go through. That says nothing about the claim itself."""


class Undecided(NotEstablished):
    """A solver ran out of effort on a step."""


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
    """The claim is taken from `source`, and not established here."""

    source: str


@dataclass(frozen=True)
class InProse:
    """A step that is argued in words only. A claim that has one is at best checked."""

    step: str


def check[Case](
    scope: str, cases: Iterable[Case], holds: Callable[[Case], object]
) -> Checked | Counterexample:
    """Test the claim itself, as `holds`, on every case; `scope` words the cases. Use exact numbers."""
    count = 0
    for case in cases:
        data = as_data(case)
        if not _truth(holds(case)):
            return Counterexample(f"fails at {data}".replace("'", ""), {"case": data})
        count += 1
    return Checked(scope, count)


def confirm[Case](scope: str, cases: Iterable[Case], holds: Callable[[Case], object]) -> Checked:
    """Like `check`, for a step of the argument: its failure leaves the claim unknown, and refutes nothing."""
    found = check(scope, cases, holds)
    if isinstance(found, Counterexample):
        raise NotEstablished(f"a cross-check {found.explanation}: {scope}")
    return found


def refute(value: object, *, exceeds: object, what: str = "the left side", **point: object) -> Counterexample:
    """Refute `value <= exceeds` at `point`, after comparing the two numbers exactly."""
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
