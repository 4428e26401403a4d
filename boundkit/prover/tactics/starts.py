"""Estimates that are good enough only for large values of an integer. The first values are set apart."""

from functools import lru_cache, partial

from flint import fmpq

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import intervals, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import as_number, confirmed, first_of_tail, value_at


def where_true(draft: Draft, statement: Term) -> Term | None:
    """TRUE if the statement seems always to hold, or else `n >= start` if it does from there on."""
    names = shapes.variables(terms.conjunction(draft.goal.claim, statement))
    if len(names) == 1 and (n := names[0]).name in draft.goal.context.integers:
        low, high = intervals.numeric_range(draft, n)
        if low is not None and high is None:
            start = first_of_tail(partial(_holds_at, statement, n), int(low))
            return None if start is None else terms.TRUE if start == low else relation(n, ">=", start)
    return terms.TRUE if confirmed(draft.goal, statement) else None


@lru_cache(maxsize=4096)
def _holds_at(statement: Term, n: Term, at: int) -> bool:
    return bool(value_at(statement, {n.name: fmpq(at)}))


def given(condition: Term, tactic: Tactic, draft: Draft) -> Proof:
    """Use the tactic where the condition holds, and the search elsewhere."""
    if condition is terms.TRUE:
        return tactic(draft)
    return draft.cases(condition, draft.by(tactic), draft.by(partial(_first_values, condition.args[0])))


def _first_values(n: Term, draft: Draft) -> Proof:
    """Balls settle them, except that they cannot see an equality, which the least value often gives."""
    low, _ = intervals.numeric_range(draft, n)
    least = relation(n, "<=", as_number(low or fmpq(0)))
    rest = draft.by(intervals.boxes)
    return draft.first([intervals.boxes, lambda d: d.cases(least, d.search.deeper, rest), Draft.close])
