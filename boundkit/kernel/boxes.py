"""Branch and bound: a statement holds on a box of rationals if balls show it on each part of the box."""

from contextlib import suppress

from flint import arb, ctx, fmpq

from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context
from boundkit.kernel.evaluation import Evaluator, Point, holds
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language.terms import Term
from boundkit.kernel.values import compare

MAX_BOXES = 6000
MAX_HALVINGS = 120
Box = dict[str, tuple[fmpq, fmpq]]


def check_box(context: Context, claim: Term, whole: Box) -> None:
    """Require the claim at each point of the box that the facts allow."""
    limits = [fact for fact in context.facts if fact.free <= whole.keys() and len(fact.free) > 1]
    limits += [fact for fact in context.facts if fact.op == "Ne" and fact.free <= whole.keys()]
    pending, budget = [(whole, 0)], MAX_BOXES
    while pending:
        box, halvings = pending.pop()
        budget -= 1
        require(budget > 0 and halvings < MAX_HALVINGS, "the box would have to be cut too finely")
        balls = {x: low if low == high else arb(low).union(arb(high)) for x, (low, high) in box.items()}
        if any(_truth(fact, balls) is False for fact in limits):
            continue
        wide = [x for x, (low, high) in box.items() if low < high]
        truth = _truth(claim, balls) if wide else holds(claim, balls)
        if truth or (truth is None and _holds_by_mean_value(claim, box, balls)):
            continue
        require(bool(wide) and (truth is None or bool(limits)), f"{claim} fails in the box")
        x = wide[halvings % len(wide)]
        low, high = box[x]
        middle = fmpq(((low + high) / 2).floor()) if x in context.integers else (low + high) / 2
        halves = [(middle + (x in context.integers), high), (low, middle)]
        pending += [(box | {x: half}, halvings + 1) for half in halves]


def _truth(statement: Term, balls: Point) -> bool | None:
    with suppress(Rejected), ctx.workprec(96):
        return Evaluator(balls)(statement)
    return None


def _holds_by_mean_value(claim: Term, box: Box, balls: Point) -> bool:
    """f(box) lies in f(centre) + the sum of f'(box) * (box - centre), which is tight on small boxes."""
    if claim.op not in ("<", "<=", ">", ">=", "Ne"):
        return False
    gap = claim.args[0] - claim.args[1]
    centre = {x: (low + high) / 2 for x, (low, high) in box.items()}
    with suppress(Rejected), ctx.workprec(96):
        on_box, enclosure = Evaluator(balls), Evaluator(centre)(gap)
        for x in (x for x, (low, high) in box.items() if low < high):
            on_box(smooth(gap, x))  # raises unless it is defined on all of the box
            enclosure += on_box(derivative(smooth(gap, x), x)) * (balls[x] - centre[x])
        return compare(claim.op, enclosure, 0)
    return False
