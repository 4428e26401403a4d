"""The chance that a largest value is large is that of a union, which the prover can bound."""

from boundkit.kernel.language.terms import TRUE, Term, subterms
from boundkit.notation import phrases
from boundkit.notation.meaning.ranges import may_be_elided
from boundkit.notation.phrases import Binder, binder_of

_SOME = {">": ("sup", "max"), ">=": ("max",), "<": ("inf", "min"), "<=": ("min",)}
_TURNED = {">": "<", ">=": "<=", "<": ">", "<=": ">="}


def with_unions(claim: Term) -> Term:
    """Beside a sum of means over i from 1 to n, a bare i or an i <= n inside a mean has that range too."""
    sums = [binder_of(x) for x in subterms(claim) if x.op == "sum" and not x.ops.isdisjoint(phrases.MEANS)]

    def ranged(part: Term) -> Term:
        own = binder_of(part) if part.op in ("exists", "max", "sup") else None
        ranges = {x.condition for x in sums if own and x.letters == own.letters}
        if own and len(ranges) == 1 and _abridges(own, whole := ranges.pop()):
            return own._replace(condition=whole).phrase
        return part

    def union(part: Term) -> Term:
        return (
            Term(part.op, part.args[0], _as_union(part.args[1]), *part.args[2:])
            if part.op == "chance"
            else part
        )

    return phrases.rewritten(phrases.rewritten(claim, ranged), union) if sums else claim


def _abridges(binder: Binder, whole: Term) -> bool:
    if whole.op == "range":
        letter, low, high = whole.args
        is_bare = binder.condition is TRUE and may_be_elided(whole)
        return low.value == 1 and (is_bare or binder.condition is Term("<=", letter, high))
    is_class = whole.op == r"\in" and phrases.letter_of(whole.args[1].name).lower() == whole.args[0].name
    return is_class and binder.condition is TRUE and may_be_elided(whole)


def _as_union(event: Term) -> Term:
    if event.op not in _SOME:
        return event
    for op, (extreme, level) in ((event.op, event.args), (_TURNED[event.op], event.args[::-1])):
        if extreme.op in _SOME[op]:
            _, letters, condition, body = binder_of(extreme)
            if all(x.name in body.free - level.free for x in letters):
                return Binder("exists", letters, condition, Term(op, body, level)).phrase
    return event
