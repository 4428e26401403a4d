"""Claims whose shape shows that they have no proof, so that the prover need not be asked for one."""

from collections import Counter
from collections.abc import Iterator, Sequence, Set

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ZERO, Term

_LINEAR_IN_THE_FIRST = frozenset({"/", "Sum", "Expectation"})
# These change with their first argument, which is enough to break an equation.
_CHANGING = terms.EXTREMES | {"**", "sqrt", "exp", "log", "Abs", "Norm"}
_CANCELLING = frozenset({"+", "Sum", "Piecewise", "Expectation", "Probability", "log", "Max", "Min"})


def is_hopeless(claim: Term, assumptions: Sequence[Term]) -> bool:
    """Whether it can be broken by a name that stands once in it, and in no assumption."""
    claim = terms.conjuncts(claim)[0]
    if claim.op not in terms.RELATIONS - {"Ne"}:
        return False
    free, counts = claim.free.difference(*(x.free for x in assumptions)), Counter(_names(claim))
    lone = {name for name in free if counts[name] == 1}
    parts = (x for whole in assumptions for x in terms.subterms(whole)) if lone else ()
    zeros = (x.free for x in parts if x.op == "Distributed" or (x.op == "Eq" and ZERO in x.args))
    vanishing = frozenset[str]().union(*zeros)

    def is_moved(term: Term) -> bool:
        if term.name in lone or term.free.isdisjoint(lone):
            return term.name in lone
        if term.op in ("*", "Inner"):
            risky = [x for x in term.args if _may_vanish(x, vanishing)]
            return len(risky) < 2 and any(map(is_moved, risky or term.args))
        if term.op in ("+", "neg") or (claim.op == "Eq" and term.name in free):
            return any(map(is_moved, term.args))
        is_changing = claim.op == "Eq" and term.op in _CHANGING
        return (is_changing or term.op in _LINEAR_IN_THE_FIRST) and _has_room(term) and is_moved(term.args[0])

    return any(map(is_moved, claim.args))


def _names(term: Term) -> Iterator[str]:
    yield term.name
    for arg in term.args:
        yield from _names(arg)


def _may_vanish(factor: Term, vanishing: Set[str]) -> bool:
    return factor is ZERO or factor.op in _CANCELLING or not factor.free.isdisjoint(vanishing)


def _has_room(term: Term) -> bool:
    """Not x**0, nor a sum from 1 to 0."""
    return term.args[-1] is not ZERO
