"""Points at simple multiples of pi, where a claim about angles may fail though it holds at every rational."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, substitute
from boundkit.prover.tactics.draft import Clock
from boundkit.prover.tactics.points.sampling import value_at

MOST_VARIABLES, MOST_POINTS = 3, 4
_TWELFTHS = (6, 12, 3, 4, 2, 0, -6, -12, -3, 8, 9, 18, 24)


def points(goal: Goal) -> Iterator[dict[str, Term]]:
    """Those where balls do not rule out a counterexample. The kernel's normal forms can settle a tie."""
    whole = terms.conjunction(goal.claim, *goal.assumed)
    names = sorted(whole.free)
    if not 0 < len(names) <= MOST_VARIABLES:
        return iter(())
    angles = [Term("pi") * Fraction(k, 12) if k else terms.ZERO for k in _TWELFTHS]
    counts = [terms.number(k) for k in range(5)]
    choices = [counts if x in goal.context.integers else [*angles, terms.ONE] for x in names]

    def may_refute(values: dict[str, Term]) -> bool:
        Clock.check()
        wanted = [Term("Not", goal.claim), *goal.assumed]
        return all(value_at(substitute(part, values), {}) is not False for part in wanted) and all(
            _may_hold(substitute(part, values)) for part in wanted
        )

    grid = (dict(zip(names, values, strict=True)) for values in itertools.product(*choices))
    return itertools.islice(filter(may_refute, itertools.islice(grid, 400)), MOST_POINTS)


def _may_hold(statement: Term) -> bool:
    """Without this, the ties at which the claim is true would use up the points."""
    with suppress(Rejected):
        return not Context().entails(Term("Not", statement))
    return False
