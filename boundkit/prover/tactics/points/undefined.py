"""A point where the assumptions hold and the claim has no value, told in words."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress

from boundkit.kernel import examples
from boundkit.kernel.evaluation import holds
from boundkit.kernel.faults import NotInteger, Rejected, Undefined, Unmet
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.terms import FALSE, TRUE, Term
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.points.completion import points
from boundkit.prover.tactics.points.finder import PointSearch
from boundkit.prover.tactics.points.refutation import Hunt
lazy from boundkit.prover.tactics.probability.examples import counterexamples


def described(goal: Goal, search: PointSearch, error: Rejected) -> str:
    """Empty if there seems to be none. `goal` is that of a point, and `search` looks for examples."""
    is_scalar = not search.is_unfolded and "call" not in terms.conjunction(goal.claim, *goal.assumed).ops
    for point in _drawn(goal, error) if is_scalar else _descended(goal):
        with suppress(Rejected):
            try:
                holds(*examples.closed_at(goal, goal.claim, point), work=50_000)
            except Undefined as undefined:
                search.checked(1, (point, []))
                where = ", ".join(f"{_as_written(name)} = {value}" for name, value in point.items())
                space = " in one dimension" * bool(search.problem.get("vectors"))
                hint = f" ({error})" if is_scalar and isinstance(error, NotInteger) else ""
                return f"the claim is undefined{space}{' at ' * bool(where)}{where}: {undefined}{hint}"
    return ""


def _as_written(name: str) -> str:
    return re.sub(r"^`\|(.*)\|`$", r"Size(\1)", name)


def _drawn(goal: Goal, error: Rejected) -> Iterator[dict[str, str]]:
    found: Iterable[dict[str, str]] = ()
    if isinstance(error, Unmet):
        found = points(Goal.start(error.condition, goal.assumed, goal.context.integers), False)
    if "entry" not in terms.conjunction(goal.claim, *goal.assumed).ops:
        drawn = Hunt(goal).space.points(30, 0)
        found = itertools.chain(found, ({write_name(x): str(v) for x, v in sorted(p.items())} for p in drawn))
    unused = {write_name(x.name): "1" for x in shapes.variables(goal.claim)}
    return (unused | point for point in found)


def _descended(goal: Goal) -> Iterator[dict[str, str]]:
    has_value = _within_domain(goal.claim, Term("Equivalent", goal.claim, goal.claim))
    wanted = Goal.start(has_value, goal.assumed, goal.context.integers)
    return (point for point, _ in counterexamples.candidates(wanted, set(), set(), thorough=False))


def _within_domain(term: Term, then: Term = TRUE) -> Term:
    """False where an operation is out of its domain, and else as `then`."""
    for part in reversed([*terms.subterms(term, under_binders=False)]):
        conditions = [*domain(part)]
        if part.op in terms.BINDERS and part.args[2:]:
            conditions.append(Term("ForAll", _within_domain(part.args[0]), *part.args[1:]))
        then = Term("ITE", terms.conjunction(*conditions), then, FALSE) if conditions else then
    return then
