"""When a counterexample would not show a step wrong, since it picks at will what the author has fixed."""

from collections.abc import Collection

from boundkit.derive.tex.definitions import NAMED
from boundkit.derive.tex.problems import Problem, domain, replaced
from boundkit.derive.tex.report import shown
from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.status import Status


def about_a_name(claim: Term, spoken_of: frozenset[str], linked: frozenset[str]) -> str:
    """`err <= bound` says something of err, and `Sum(w[i]) = 1` of w; neither is meant for all values.

    The user has assumed something of the names `spoken_of`; an assumption ties those `linked` to others.
    """
    for side, other in (claim.args, claim.args[::-1]):
        while side.op == "Abs":
            side = side.args[0]
        own = [side] if side.op in NAMED else _entries(side)
        summed = not (side.ops | other.ops).isdisjoint(terms.BINDERS)
        shared = any(
            x.name in other.free and ((summed and x.args) or x in terms.subterms(other)) for x in own
        )
        bounded = side.op not in NAMED and not other.free and not summed  # p[t]*(1 - p[t]) <= 1/8
        if own and not shared and not bounded and (spoken_of | linked).isdisjoint(x.name for x in own):
            return f"it is a statement about {shown(own[0])}, which is not defined"
    left, right = (side.free for side in claim.args)
    if left and right and left.isdisjoint(right) and linked.isdisjoint(left | right):
        return "its sides share no variable, so it is a condition or rests on one"
    return ""


def _entries(side: Term) -> list[Term]:
    return [part for part in terms.subterms(side) if part.op in ("entry", "call")]


def cancel(names: Collection[str], problem: Problem, timeout: float) -> bool:
    """Whether the difference of the two sides is the same whatever values the names have."""
    gap = problem.claim.args[0] - problem.claim.args[1]
    named = [part for part in terms.subterms(gap) if part.name in names]
    other = replaced(gap, {part: Term(part.op, *part.args, name=f"{part.name} again") for part in named})
    same = Term("Eq", gap, other)
    try:
        verdict = Problem(same, (*problem.assumptions, *domain(same)), problem.integers).solve(timeout)
    except InputError:
        return False
    return verdict.status is Status.PROVED
