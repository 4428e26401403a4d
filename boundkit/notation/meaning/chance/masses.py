"""That p is a distribution, said of the values and the sums of it that a question has."""

from collections.abc import Iterator, Sequence

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, TRUE, Term, relation
from boundkit.notation.meaning.chance.spelling import places
from boundkit.notation.phrases import DRESSINGS, Binder, font_of, head_of, letter_of, members

type Place = tuple[Term, tuple[Binder, ...]]


def with_masses(wholes: list[Term]) -> list[Term]:
    def spelled_out(premise: Term) -> Term:
        if premise.op == "And":
            return terms.rebuild(premise, spelled_out)
        if premise.op != "distribution":
            return premise
        laws = (law for arg in premise.args for law in members(arg))
        return terms.conjunction(*dict.fromkeys(x for law in laws for x in _said_of(law, wholes)))

    return [wholes[0], *(spelled_out(x) if "distribution" in x.ops else x for x in wholes[1:])]


def _said_of(law: Term, wholes: Sequence[Term]) -> Iterator[Term]:
    values = [
        (part, binders)
        for whole in wholes
        for part, binders in places(whole)
        if part.op in DRESSINGS and part.args[0] is law
        if not any(head_of(law) in binder.letters for binder in binders)
    ]
    totals = {place: sums for place in values if (sums := _sums(place))}
    # Of two ranges, one may be a part of the other.
    is_whole = len({tuple(map(_range, sums)) for sums in totals.values()}) == 1
    for value, binders in values:
        yield _closed(relation(value, ">=", 0), binders)
        if totals:
            yield _closed(relation(value, "<=", 1), binders)
    for (value, binders), sums in totals.items() if is_whole else ():
        for binder in reversed(sums):
            value = binder._replace(body=value).phrase
        yield _closed(Term("Eq", value, ONE), [binder for binder in binders if binder not in sums])


def _sums(place: Place) -> list[Binder]:
    """The sums that run over all the outcomes of p(x, y) or p(x | y), if there are such."""
    value, binders = place
    args = [y for x in value.args[1:] for y in members(x.args[0] if x.op == "given" else x)]
    sums = [binder for binder in binders if not {*binder.letters}.isdisjoint(args)]
    letters = [x for binder in sums for x in binder.letters]
    is_exact = sorted(letters, key=repr) == sorted(args, key=repr)
    return sums if is_exact and all(x.op == "sum" and _runs_over_all(x) for x in sums) else []


def _runs_over_all(binder: Binder) -> bool:
    def is_whole(condition: Term) -> bool:
        if condition.op == "range":
            _, low, high = condition.args
            is_size = terms.is_infinite(high) or (high.op == "variable" and letter_of(high.name) not in "ijt")
            return low is ONE and is_size
        if condition.op != r"\in":
            return condition is TRUE
        element, group = condition.args
        is_own = letter_of(group.name).lower() == letter_of(element.name) and font_of(group.name) == "mathcal"
        return is_own or group.name == r"\Omega" or (group.op == "[,]" and len(group.args) == 1)

    return all(map(is_whole, terms.conjuncts(binder.condition)))


def _range(binder: Binder) -> tuple[tuple[Term, ...], ...]:
    return tuple(x.args[1:] for x in terms.conjuncts(binder.condition))


def _closed(statement: Term, binders: Sequence[Binder]) -> Term:
    for binder in reversed(binders):
        if not statement.free.isdisjoint(x.name for x in binder.letters):
            is_range = binder.op not in ("limit", "integral", "mean over", "chance over")
            statement = Binder(
                "for all", binder.letters, binder.condition if is_range else TRUE, statement
            ).phrase
    return statement
