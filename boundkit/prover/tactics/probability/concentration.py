"""Tail bounds, by Chernoff's method and by the proved inequalities."""

from boundkit.kernel.faults import Rejected
from boundkit.prover.tactics.draft import Draft, Proof


def tail_bounds(draft: Draft) -> Proof:
    raise Rejected("it is no tail bound")
