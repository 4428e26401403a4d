"""Where one bound passes another."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from boundkit.bounds.bound import Bound
from boundkit.bounds.calculus.curves import Curve, Position, Stretch, exact_number, is_narrow
from boundkit.bounds.points import Point
from boundkit.errors import InputError
from boundkit.notation.numbers import Given, Number, is_rational, is_sequence
from boundkit.progress import progress
from boundkit.rounding import Rounding, in_figures

INTEGERS = (1, 10**18)
_EDGE = 10**4  # an undecided stretch within this many of the narrowest steps is taken as one point


class Crossing(NamedTuple):
    """One bound is the smaller at `low`, and the other, named `smaller_after`, at `high`."""

    low: Position
    high: Position
    smaller_after: str


@dataclass(frozen=True, repr=False)
class Crossings:
    """Where two bounds change their order. It can be read as a sequence of its `points`.

    Attributes
    ----------
    variable
        The variable that runs.
    points
        The crossings in order, each as `(low, high, smaller_after)`.
    stretches
        `(low, high, what holds there)` across the range. A real range leaves a narrow gap at each crossing,
        and where the two meet at an end of the range or of their domain.
    certified
        Whether their order is known everywhere else. If not, a stretch is `"undecided"`.
    """

    variable: str
    points: tuple[Crossing, ...]
    stretches: tuple[tuple[Position, Position, str], ...]
    certified: bool

    def __iter__(self) -> Iterator[Crossing]:
        return iter(self.points)

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, place: int) -> Crossing:
        return self.points[place]

    def __repr__(self) -> str:
        def shown(low: Fraction | int, high: Fraction | int) -> str:
            """Rounded inwards, so that what is said of a stretch holds of all that is shown."""
            if isinstance(low, int) and isinstance(high, int):
                return f"{low} to {high}"
            return f"{in_figures(low, 12, Rounding.UP)} to {in_figures(high, 12, Rounding.DOWN)}"

        return "\n".join(f"{self.variable} from {shown(a, b)}: {what}" for a, b, what in self.stretches)


def crossings(
    bound: Bound,
    other: Bound,
    variable: str,
    values: Mapping[str, Given],
    *,
    between: Sequence[Number] | None,
    timeout: float,
) -> Crossings:
    left, right = _points(bound, other, variable, values)
    if right.free not in ([], left.free):
        raise InputError(f"{variable} is {left.free[0]} in {bound.name}, but {right.free[0]} in {other.name}")
    integer = any(left.free[0] in point.bound.integers for point in (left, right))
    curve = Curve(left, right, integer)
    with progress("Crossings"):
        stretches = _merged(curve.stretches(*_range(between, variable, integer), timeout))
    names = (
        {-1: bound.name, 1: other.name} if bound.name != other.name else {-1: "the first", 1: "the second"}
    )
    found, doubts = _changes(stretches, names, integer)
    shown = [part for part in stretches if len(part.signs) <= 1 or part in doubts]
    told = tuple((part.low, part.high, _words(part.signs, names)) for part in shown)
    return Crossings(variable, tuple(found), told, not doubts)


def _points(first: Bound, second: Bound, variable: str, values: Mapping[str, Given]) -> list[Point]:
    """Each bound takes those of the values that it has a name for. The second may be a constant."""
    points: list[Point] = []
    unused = set(values) - {"independent"}
    for given in (first, second):
        bound, own = given.prepared(values)
        own = {key: value for key, value in own.items() if key in bound.keywords}
        varies = not points or variable in bound.keywords
        points.append(Point(bound, own, free=[variable] if varies else []))
        unused -= set(own)
    if unused:
        raise InputError(f"neither bound has {min(unused)}")
    return points


def _range(between: Sequence[Number] | None, variable: str, integer: bool) -> tuple[Position, Position]:
    if between is None:
        if not integer:
            raise InputError(f"{variable} is real: give between=(low, high), or declare it an integer")
        return INTEGERS
    ends = [exact_number(end, "an end of the range") for end in between] if is_sequence(between) else []
    if len(ends) != 2 or not all(map(is_rational, ends)) or ends[0] > ends[1]:
        raise InputError(f"between must be two rationals or floats, the lower first, not {between!r}")
    if integer and math.ceil(ends[0]) > ends[1]:
        raise InputError(f"there is no integer between {between[0]} and {between[1]}")
    return (math.ceil(ends[0]), math.floor(ends[1])) if integer else (ends[0], ends[1])


def _merged(stretches: Iterable[Stretch]) -> list[Stretch]:
    merged: list[Stretch] = []
    for stretch in stretches:
        if merged and (
            merged[-1].signs == stretch.signs or min(len(merged[-1].signs), len(stretch.signs)) > 1
        ):
            stretch = Stretch(merged[-1].low, stretch.high, stretch.signs | merged.pop().signs)
        merged.append(stretch)
    return merged


def _changes(
    stretches: list[Stretch], names: dict[int, str], integer: bool
) -> tuple[list[Crossing], list[Stretch]]:
    """The crossings, and the undecided stretches that are more than a crossing or the edge of a domain."""
    found, last = [], None
    for stretch in stretches:
        if stretch.signs in ({-1}, {1}):
            if last is not None and last.signs != stretch.signs:
                found.append(Crossing(last.high, stretch.low, names[min(stretch.signs)]))
            last = stretch
    sides = [None, *(stretch.signs for stretch in stretches), None]
    doubts = [
        stretch
        for before, stretch, after in zip(sides, stretches, sides[2:], strict=False)
        if len(stretch.signs) > 1
        and (integer or before == after or not is_narrow(stretch.low, stretch.high, _EDGE))
    ]
    return found, doubts


def _words(signs: frozenset[int], names: dict[int, str]) -> str:
    if len(signs) != 1:
        return "undecided" if signs else "one of them does not apply"
    return "equal" if 0 in signs else f"{names[min(signs)]} is smaller"
