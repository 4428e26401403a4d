"""Norms and inner products as sums over coordinates, for a claim that has both a vector and its entries."""

from collections.abc import Iterator

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term
from boundkit.notation import phrases
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.sorts import NUMBER, VECTOR, inside, key, sort_of
from boundkit.notation.phrases import Binder, binder_of
lazy from boundkit.notation.meaning.lowering import Lowering


def of_norm(lowering: Lowering, vector: Term, kind: str) -> Term | None:
    if kind not in ("1", "2", "oo") or not (found := _axes(lowering, vector)):
        return None
    axes, (entry,) = found
    if kind == "2":
        return Term("sqrt", axes._replace(op="sum", body=entry**2).phrase)
    return axes._replace(op="sum" if kind == "1" else "max", body=Term("Abs", entry)).phrase


def of_inner(lowering: Lowering, left: Term, right: Term) -> Term | None:
    found = _axes(lowering, left, right)
    return found and found[0]._replace(op="sum", body=Term("*", *found[1])).phrase


def summands(lowering: Lowering, vector: Term) -> Iterator[Term]:
    """The vectors that it is a combination of, which all have its dimension."""
    arrays = [arg for arg in vector.args if lowering.sort(arg) is not NUMBER]
    if vector.op in ("+", "neg", "/") or (vector.op == "*" and len(arrays) == 1):
        for part in arrays:
            yield from summands(lowering, part)
    else:
        yield vector


def dimension(lowering: Lowering, vector: Term) -> Term | None:
    """The one that the text gives it. That of f(x) or of x_{1:t} is not that of x, but a gradient's is."""
    sizes = set()
    for part in summands(lowering, vector):
        if part.op == "apply" and part.args[0].op == "gradient" and len(part.args) == 2:
            sizes.add(None if part.args[0].args[1:] else dimension(lowering, part.args[1]))
        elif ":" not in part.ops:
            sizes.add(lowering.context.of(key(part)).size)
    sizes.discard(None)
    return sizes.pop() if len(sizes) == 1 else None


def may_be_function(lowering: Lowering, vector: Term) -> bool:
    """Then its norms may be integrals, which are not in the order that sums over coordinates are in."""
    for name in (phrases.head_of(x).name for x in summands(lowering, vector) if key(x)):
        said = lowering.context.of(name)
        is_usual = habits.is_function_letter(name) or habits.is_often_applied(name)  # p(i) may be an entry
        if (said.functional or (is_usual and said.gives is NUMBER)) and not (
            said.stated and said.sort is VECTOR
        ):
            return True
    return False


def _axes(lowering: Lowering, *vectors: Term) -> tuple[Binder, list[Term]] | None:
    """The one way in which the claim runs over the coordinates of any of them, and their entries there."""
    whole = {part for vector in vectors for part in summands(lowering, vector)}
    ways: dict[Term, Binder] = {}
    spelled: dict[Term, Term] = {}
    for part in terms.subterms(lowering.claim):
        if part.op not in ("sum", "max", "sup") or len((binder := binder_of(part)).letters) != 1:
            continue
        context, (index,) = inside(binder, lowering.context), binder.letters
        for entry in terms.subterms(binder.body):
            if entry.op in ("subscript", "apply") and entry.args[-1] is index:
                owners = [x for x in whole if _is_entry(entry, x) and sort_of(entry, context) is NUMBER]
                for owner in owners:
                    spelled[owner] = Term(entry.op, *entry.args[:-1])
                    ways[terms.substitute(binder.condition, {index.name: terms.ZERO})] = binder
    if len(ways) != 1:
        return None
    (axes,) = ways.values()
    (index,) = axes.letters
    sizes = {lowering.context.of(key(x)).size for x in spelled} - {None}
    if index.name in Term("list", *vectors).free or not _covers(lowering, axes, sizes):
        return None
    entries = [_entry(lowering, vector, index, spelled) for vector in vectors]
    return (axes, [*filter(None, entries)]) if all(entries) else None


def _is_entry(entry: Term, vector: Term) -> bool:
    """x_i is one of x and of a bold x, and x_{t,i} one of x_t."""
    owner = Term(entry.op, *entry.args[:-1]) if entry.args[2:] else entry.args[0]
    head = phrases.head_of(vector)
    plain = terms.substitute(vector, {head.name: terms.variable(habits.without_bold(head.name))})
    return bool(key(vector)) and owner in (vector, plain)


def _covers(lowering: Lowering, axes: Binder, sizes: set[Term | None]) -> bool:
    """Whether it runs over all coordinates, and not just the first few."""
    condition = axes.condition
    if condition is TRUE:
        return True
    if condition.op == "range" and condition.args[1] is terms.ONE:
        last = condition.args[2]
    elif condition.op == r"\in" and condition.args[1].op == "[,]" and len(condition.args[1].args) == 1:
        last = condition.args[1].args[0]
    else:
        return False
    if sizes:
        return sizes == {last}
    return habits.is_dimension(last.name) and last.name not in lowering.survey.exceeded


def _entry(lowering: Lowering, vector: Term, index: Term, spelled: dict[Term, Term]) -> Term | None:
    if lowering.sort(vector) is NUMBER:
        return vector
    if vector.op in ("+", "neg", "/", "*"):
        entries = [_entry(lowering, arg, index, spelled) for arg in vector.args]
        arrays = [arg for arg in vector.args if lowering.sort(arg) is not NUMBER]
        is_linear = len(arrays) == (len(entries) if vector.op == "+" else 1)
        return Term(vector.op, *filter(None, entries)) if is_linear and all(entries) else None
    if lowering.sort(vector) is not VECTOR:
        return None
    if vector in spelled:
        return Term(spelled[vector].op, *spelled[vector].args, index)
    return Term("coordinate", vector, index)
