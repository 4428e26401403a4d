"""Ball arithmetic where the claim holds with room to spare, and cuts that set the tight places apart."""

from contextlib import suppress
from typing import Any

from flint import fmpq

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.analysis import Curve, Form
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import (
    as_number,
    grid,
    rational,
    sign_at,
    simplest_between,
    space_of,
    value_at,
)


def numeric_range(draft: Draft, x: Term, seen: frozenset[Term] = frozenset()) -> list[fmpq | None]:
    """Rational limits of x, found through those of the other variables."""
    ends: list[fmpq | None] = []
    for side in (-1, 1):
        found = []
        for limit in shapes.limits_of(draft.goal.context, x, side):
            others = shapes.variables(limit.value)
            corners: list[dict[str, Any]] = [{}] if not others else []
            if len(others) == 1 and others[0] not in seen:
                corners = [{others[0].name: end} for end in numeric_range(draft, others[0], seen | {x})]
            values = [value_at(limit.value, corner) for corner in corners if None not in corner.values()]
            found += [_outward(value, side) for value in values if value is not None]
        valid = [end for end in found if draft.knows(side * (as_number(end) - x), ">=")]
        best = min(valid, key=lambda end: side * end, default=None)
        ends.append(
            side * fmpq((side * best).floor())
            if best is not None and x.name in draft.goal.context.integers
            else best
        )
    return ends


def _outward(value: fmpq, side: int) -> fmpq:
    if type(value) is fmpq:
        return value
    near = rational(value) or fmpq(0)
    return simplest_between(*sorted(near + side * (1 + abs(near)) * fmpq(1, 10**k) for k in (9, 10)))


def boxes(draft: Draft) -> Proof:
    names = shapes.variables(draft.goal.claim)
    box = {x.name: [end for end in numeric_range(draft, x) if end is not None] for x in names}
    require(len(box) <= 4 and all(len(ends) == 2 for ends in box.values()), "the claim is not on a box")
    for side in () if box.keys() <= draft.goal.context.integers else (0, 1):
        corner = {x: ends[side] for x, ends in box.items()}
        roomy = sign_at(draft.gap.term, corner) == 1 or not space_of(draft.goal).contains(corner)
        require(roomy, "a corner is tight")
    return draft.finish("boxes", ranges={x: [as_number(end) for end in ends] for x, ends in box.items()})


def whole_numbers(draft: Draft) -> Proof:
    require(draft.goal.claim.free <= draft.goal.context.integers, "not all are integers")
    return boxes(draft)


def pieces(draft: Draft) -> Proof:
    """In one variable: cut at a zero of the gap, or cut off an end near which the gap is monotone."""
    require(draft.op != "Eq" and len(draft.gap.term.free) == 1, "not one variable")
    (x,), f = shapes.variables(draft.gap.term), draft.gap
    slope = draft.normal(derivative(smooth(f.term, x.name), x.name))
    search, (low, high) = draft.search, numeric_range(draft, x)
    for anchor in Curve(Form(f, f / f), x, slope).anchors(draft):
        inside = not terms.is_infinite(anchor) and not (
            draft.knows(x, ">=", anchor) or draft.knows(x, "<=", anchor)
        )
        with suppress(Rejected):
            if inside and not anchor.free and sign_at(terms.substitute(f.term, {x.name: anchor}), {}) != 1:
                return draft.cases(relation(x, ">=", anchor), search, search, relation(x, "<=", anchor))
    points = [p for p in grid(low, high, whole=False, fine=False) if p not in (low, high)]
    for side, end in ((-1, low), (1, high)):
        if end is None or sign_at(f.term, {x.name: end}) != 1 or _is_tiny(f.term, {x.name: end}):
            cut = _monotone_until(slope.term, x, points[::-side])
            if cut is not None and not draft.knows(side * (x - as_number(cut)), ">="):
                near, far = (relation(x, op, as_number(cut)) for op in ("<=", ">=")[::-side])
                return draft.cases(near, search.deeper, search, otherwise=far)
    return boxes(draft)


def _is_tiny(term: Term, point: dict[str, fmpq]) -> bool:
    return abs(value_at(term, point) or 0) < fmpq(1, 10**7)


def _monotone_until(slope: Term, x: Term, inwards: list[fmpq]) -> fmpq | None:
    """A simple point a little before the slope first changes sign, coming from one end."""
    signs = [(point, sign) for point in inwards if (sign := sign_at(slope, {x.name: point}))]
    change = next((i for i, (_, sign) in enumerate(signs) if sign != signs[0][1]), None)
    if change is None:
        change = len(signs) // 2
    if change < 3:
        return None
    return simplest_between(*sorted((signs[change - 3][0], signs[change - 2][0])))
