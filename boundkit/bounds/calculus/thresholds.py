"""The least integer at which a bound applies and is within a target."""

import time
from dataclasses import KW_ONLY, dataclass, field, replace
from numbers import Integral

from boundkit.arguments import check_flag
from boundkit.bounds.bound import Bound
from boundkit.bounds.calculus.curves import Curve, exact_number
from boundkit.bounds.points import Point
from boundkit.bounds.stated import Stated
from boundkit.errors import InputError
from boundkit.notation.numbers import Number
from boundkit.progress import progress

LARGEST = 10**100
_LEAST_SECONDS_TO_GUESS = 10


@dataclass(frozen=True, repr=False)
class Least:
    """The least integer at which a bound meets a target. `int` gives it, if it is certified.

    Attributes
    ----------
    value
        An integer at which the bound certainly meets the target, or `None` if none was found.
    certified
        Whether every smaller integer was ruled out; with no value, every one up to 10¹⁰⁰.
    reason
        The answer as a sentence.
    """

    value: int | None
    certified: bool
    reason: str
    _: KW_ONLY  # what was asked, and the bound at `value`
    variable: str = field(default="", compare=False)
    target: Number = field(default=0, compare=False)
    strict: bool = field(default=False, compare=False)
    start: int = field(default=1, compare=False)
    stated: Stated | None = field(default=None, compare=False)

    def __index__(self) -> int:
        if self.value is None or not self.certified:
            raise InputError(self.reason)
        return self.value

    def __repr__(self) -> str:
        return self.reason


def least(point: Point, variable: str, target: Number, strict: bool, start: int, timeout: float) -> Least:
    found = _search(point, variable, target, strict, start, timeout)
    if found.value is None:
        return found
    [name], goal = point.free, exact_number(target, "the target")
    stated = Stated.of(point, {name: found.value})
    return replace(found, variable=name, target=goal, strict=strict, start=start, stated=stated)


def _search(point: Point, variable: str, target: Number, strict: bool, start: int, timeout: float) -> Least:
    check_flag("strict", strict)
    if not isinstance(start, Integral) or not 0 <= start <= LARGEST:
        raise InputError(f"start must be a whole number from 0 to 10**100, not {start!r}")
    goal = Bound("the target", exact_number(target, "the target"))
    curve = Curve(point, Point(goal, {}), integer=True)
    missing = frozenset({0, 1} if strict else {1})
    with progress(f"Least {variable}"):
        stretches = curve.stretches(int(start), LARGEST, timeout, skipped=missing)
        first = next((stretch for stretch in stretches if not stretch.signs <= missing), None)
        meets = f"{point.bound.name} is {'below' if strict else 'at most'} {target}"
        if first is None:
            return Least(None, True, f"{meets} at no integer {variable} from {start} to 10**100")
        if not first.signs & missing:
            return Least(
                first.low, True, f"{variable} = {first.low} is the least at which {meets} (certified)"
            )
        found = _some_crossing(curve, first.low, missing, max(timeout, _LEAST_SECONDS_TO_GUESS))
    searched = (
        f"no {variable} from {start} to below {first.low} will do"
        if first.low > start
        else "none is ruled out"
    )
    if found is None:
        return Least(
            None, False, f"no {variable} was found at which {meets}; {searched}, and the rest is undecided"
        )
    return Least(found, False, f"{meets} at {variable} = {found}, not certified to be the least; {searched}")


def _some_crossing(curve: Curve, start: int, missing: frozenset[int], timeout: float) -> int | None:
    """An integer that meets the target just after one that is not known to, by doubling and halving."""
    deadline = time.monotonic() + timeout

    def meets(position: int) -> bool:
        signs = curve.at(position) if time.monotonic() < deadline else None
        return bool(signs and not signs & missing)

    low, high = start - 1, start
    while not meets(high):
        low, high = high, start + 2 * (high - start) + 1
        if high > LARGEST:
            return None
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if meets(middle) else (middle, high)
    return high
