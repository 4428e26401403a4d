"""Norms, inner products and products in the kernel's terms, with the facts that hold at those that occur."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, product
from typing import NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term, relation
from boundkit.notation.meaning import binders, habits
from boundkit.notation.meaning.linear import coordinates
from boundkit.notation.meaning.linear.products import ENTRYWISE, Products, value_of
from boundkit.notation.meaning.sorts import ARRAYS, MATRIX, NUMBER, VECTOR, is_row, values_of
from boundkit.notation.meaning.symbols import Sort
from boundkit.notation.phrases import binder_of
lazy from boundkit.notation.meaning.lowering import Handler, Lowering

_MOST_PARTNERS = 8
_DUALS = {(VECTOR, "1", "oo"), (VECTOR, "", "*"), (MATRIX, "op", "*")}
_DUAL_INDICES = {"1": terms.INFINITY, "2": terms.number(2), "oo": ONE}
_AT_MOST = {(VECTOR, "oo", "2"), (VECTOR, "2", "1"), (VECTOR, "oo", "1"), (MATRIX, "op", "2")}


class Length(NamedTuple):
    """One norm of one vector. The `kind` is as `habits.norm_kind` gives it."""

    kind: str
    sort: Sort
    subscript: tuple[Term, ...]
    vector: Term
    value: Term
    phrase: Term  # of the vector
    exponent: bool  # whether its subscript is the p of a p-norm


def _kind(lowering: Lowering, array: Term, index: list[Term]) -> str:
    is_function = values_of(array, lowering.context) is NUMBER or any(
        values_of(part, lowering.context) is NUMBER for part in array.args if array.op == "+"
    )
    if not index and (is_function or any(map(_is_dual, terms.subterms(lowering.claim)))):
        return ""
    return habits.norm_kind(index, lowering.sort(array), lowering.context.customs)


def _norm(lowering: Lowering, phrase: Term) -> Term:
    array, *index = phrase.args
    sort, kind = lowering.sort(array), _kind(lowering, array, index)
    power = (habits.lebesgue_exponent(index[0]) or index[0]) if index else ONE
    size = value_of(power)
    if sort not in ARRAYS or (size is not None and size < 1):
        value = lowering.opaque(phrase)
        lowering.fact(relation(value, ">=", 0))
        return value
    if sort is VECTOR and (spelled := coordinates.of_norm(lowering, array, kind)):
        return lowering.term(spelled)
    codes = tuple(map(lowering.term, index)) if kind == "index" else ()
    is_exponent = kind == "index" and size is None and _may_be_exponent(lowering, power)
    guard = relation(lowering.term(power), ">=", 1) if is_exponent else None
    length = _length(lowering, Length(kind, sort, codes, lowering.vector(array), ONE, array, is_exponent))
    for fact in (
        *_of_one(lowering, length),
        *_with_others(lowering, length),
        *_of_entrywise(lowering, length),
    ):
        lowering.fact(Term("Implies", guard, fact) if guard else fact)
    return length.value


def _may_be_exponent(lowering: Lowering, index: Term) -> bool:
    """Any letter that is said to be a number may be, unless it counts the rounds."""
    said = (lowering.context.of(name) for name in index.free - lowering.survey.integers)
    is_number = any(x.stated and x.sort is NUMBER for x in said) and lowering.sort(index) is NUMBER
    return not terms.is_infinite(index) and (is_number or habits.is_exponent(index))


def _is_dual(part: Term) -> bool:
    return part.op == "norm" and len(part.args) == 2 and habits.is_star(part.args[1])


def _length(lowering: Lowering, like: Length, vector: Term | None = None) -> Length:
    """The same norm of another vector."""
    vector = vector or like.vector
    if like.kind == "2":
        return like._replace(vector=vector, value=Term("Norm", vector))
    subscript = "_·" if like.subscript else f"_{like.kind}" * bool(like.kind)
    value = lowering.unknown_of(
        f"‖{'·' if like.sort is VECTOR else 'matrix'}‖{subscript}", [vector, *like.subscript]
    )
    lowering.fact(relation(value, ">=", 0))
    return like._replace(vector=vector, value=value)


def _summands(lowering: Lowering, vector: Term, factor: Term = ONE) -> list[tuple[Term, Term]]:
    """Each vector that it is a combination of, after its coefficient."""
    op, args = vector.op, vector.args
    if op == "+":
        return [pair for arg in args for pair in _summands(lowering, arg, factor)]
    if op in ("neg", "/"):
        return _summands(lowering, args[0], -factor if op == "neg" else factor / args[1])
    if op == "*":
        *scalars, last = sorted(args, key=lowering.is_vector)
        return _summands(lowering, last, terms.multiply(factor, *scalars))
    return [(factor, vector)]


def _of_one(lowering: Lowering, length: Length) -> list[Term]:
    """Homogeneity, and the triangle inequality over its own summands. The kernel has these for `Norm`."""
    vector, value = length.vector, length.value
    if length.kind == "2":
        return []
    if vector is terms.ZERO:
        return [relation(value, "Eq", 0)]
    if vector.op == "Sum":
        body, index, *limits = vector.args
        with lowering.binding({index.name: index}, lambda x: Term("ForAll", x, index, *limits)):
            each = _length(lowering, length, body)
            for fact in _of_one(lowering, each):
                lowering.fact(fact)
        return [relation(value, "<=", Term("Sum", each.value, index, *limits))]
    parts = [_scaled(lowering, arg) for arg in (vector.args if vector.op == "+" else [vector])]
    if parts == [(ONE, vector)]:
        return []
    lengths = [(factor, _length(lowering, length, part)) for factor, part in parts]
    total = terms.add(*(x.value * (1 if c in (ONE, -ONE) else Term("Abs", c)) for c, x in lengths))
    deeper = [fact for _, part in lengths for fact in _of_one(lowering, part)]
    return [relation(value, "<=" if parts[1:] else "Eq", total), *deeper]


def _of_entrywise(lowering: Lowering, length: Length) -> Iterator[Term]:
    """A factor scales no entry by more than its largest."""
    if ENTRYWISE not in length.phrase.ops or length.kind not in _DUAL_INDICES:
        return
    largest = length._replace(kind="oo")
    for part in coordinates.summands(lowering, length.phrase):
        if part.op != ENTRYWISE or [*map(lowering.sort, part.args)] != [VECTOR, VECTOR]:
            continue
        u, v = map(lowering.vector, part.args)
        value = _length(lowering, length, lowering.vector(part)).value
        for one, other in ((u, v), (v, u)):
            most = _length(lowering, largest, one).value * _length(lowering, length, other).value
            yield relation(value, "Eq" if u is v and length.kind == "oo" else "<=", most)
        if length.kind == "1":
            yield relation(value, "Eq" if u is v else "<=", Term("Norm", u) * Term("Norm", v))


def _scaled(lowering: Lowering, vector: Term) -> tuple[Term, Term]:
    if vector.op in ("neg", "/"):
        factor, rest = _scaled(lowering, vector.args[0])
        return (-factor if vector.op == "neg" else factor / vector.args[1]), rest
    if vector.op == "*":
        *scalars, last = sorted(vector.args, key=lowering.is_vector)
        factor, rest = _scaled(lowering, last)
        return terms.multiply(*scalars, factor), rest
    return ONE, vector


def _cancel(lowering: Lowering, *vectors: Term) -> bool:
    """Whether they plainly add up to 0 with some choice of signs."""
    parts = [_summands(lowering, vector) for vector in vectors]
    for signs in product((1, -1), repeat=len(vectors) - 1):
        totals: dict[tuple[frozenset[tuple[Term, int]], Term], Fraction] = {}
        for sign, summands in zip((1, *signs), parts, strict=True):
            for factor, atom in summands:
                size, letters = _split(factor)
                place = (frozenset((x, letters.count(x)) for x in letters), atom)
                totals[place] = totals.get(place, Fraction(0)) + sign * size
        if not any(totals.values()):
            return True
    return False


def _split(factor: Term) -> tuple[Fraction, list[Term]]:
    if factor.op not in ("neg", "*"):
        return (Fraction(1), [factor]) if (value := value_of(factor)) is None else (value, [])
    size, letters = Fraction(-1 if factor.op == "neg" else 1), list[Term]()
    for own, others in map(_split, factor.args):
        size, letters = size * own, letters + others
    return size, letters


def _with_others(lowering: Lowering, new: Length) -> list[Term]:
    """The facts that tie it to the norms met so far, of those whose bound letters are bound here too."""
    here = Term("list", *lowering.bound.values()).free
    others = [old for old, bound in lowering.lengths.items() if bound <= here and old != new][:_MOST_PARTNERS]
    lowering.lengths[new] = here & new.value.free
    pairs = (pair for old in others for pair in ((old, new), (new, old)))
    facts = [fact for a, b in pairs for fact in (*_of_two(lowering, a, b), *_stretch(lowering, a, b))]
    alike = [old for old in others if old[:3] == new[:3] and new.kind != "2"]
    facts += [relation(new.value, "Eq", x.value) for x in alike if _cancel(lowering, new.vector, x.vector)]
    for a, b in combinations(alike, 2):
        if _cancel(lowering, new.vector, a.vector, b.vector):
            sides = ((new, a, b), (a, b, new), (b, new, a))
            facts += [relation(x.value, "<=", y.value + z.value) for x, y, z in sides]
    return facts


def _of_two(lowering: Lowering, a: Length, b: Length) -> Iterator[Term]:
    """Hölder's inequality, and the order of two norms of one vector."""
    if a.sort is not b.sort:
        return
    inner = Term("Inner", a.vector, b.vector)
    holder = [relation(side, "<=", a.value * b.value) for side in (inner, -inner)]
    if (a.sort, a.kind, b.kind) in _DUALS:
        yield from holder
    if (a.sort, a.kind, b.kind) == (VECTOR, "index", "index") and a.exponent and b.exponent:
        (p,), (q,) = a.subscript, b.subscript
        conjugate = terms.conjunction(relation(p, ">", 1), relation(p + q, "Eq", p * q))
        yield from (Term("Implies", conjugate, fact) for fact in holder)
    is_ordered = (a.sort, a.kind, b.kind) in _AT_MOST and _cancel(lowering, a.vector, b.vector)
    if is_ordered and not (a.sort is VECTOR and coordinates.may_be_function(lowering, a.phrase)):
        yield relation(a.value, "<=", b.value)
        if a.sort is VECTOR and (size := coordinates.dimension(lowering, a.phrase)):
            size = lowering.number(size)
            yield relation(b.value, "<=", (Term("sqrt", size) if "2" in (a.kind, b.kind) else size) * a.value)


def _stretch(lowering: Lowering, a: Length, b: Length) -> Iterator[Term]:
    """A matrix lengthens nothing by more than its operator norm, nor so by more than its Frobenius norm."""
    if a.sort is not MATRIX or not {a.kind, b.kind} <= {"op", "2"}:
        return
    products = (x for x in terms.subterms(lowering.claim) if x.op == "*" and lowering.sort(x) in ARRAYS)
    if not any(x.free & a.phrase.free and x.free & b.phrase.free for x in products):
        return
    normal = Products(lowering.context)
    with suppress(InputError):
        image = normal.normal(a.phrase * (normal.column(b.phrase) if b.sort is VECTOR else b.phrase))
        like = a if b.sort is MATRIX and a.kind == "2" else b
        yield relation(_length(lowering, like, lowering.vector(image)).value, "<=", a.value * b.value)


def _extreme(lowering: Lowering, phrase: Term) -> Term:
    """That of an inner product over a ball is the radius times the dual norm."""
    op, letters, ball, body = binder_of(phrase)
    is_largest = op in ("sup", "max")
    body = body.args[0] if body.op == "Abs" and is_largest else body
    if ball.op == "<=" and ball.args[0].op == "norm" and body.op == "inner" and len(body.args) == 2:
        (point, *index), radius = ball.args[0].args, ball.args[1]
        other = body.args[body.args[0] is point]
        dual = _DUAL_INDICES.get(_kind(lowering, point, index))
        is_linear = letters == (point,) and point in body.args and point.name not in other.free | radius.free
        if dual and is_linear and {*map(lowering.sort, body.args)} == {VECTOR}:
            most = radius * Term("norm", other, dual)
            return lowering.number(most if is_largest else -most)
    return binders.HANDLERS[op](lowering, phrase)


def _inner(lowering: Lowering, phrase: Term) -> Term:
    if len(phrase.args) > 2 or not all(x is terms.ZERO or lowering.sort(x) in ARRAYS for x in phrase.args):
        return lowering.opaque(phrase)
    if spelled := coordinates.of_inner(lowering, *phrase.args):
        return lowering.term(spelled)
    value = Term("Inner", *map(lowering.vector, phrase.args))
    for one, other in (phrase.args, phrase.args[::-1]):
        sorts = [lowering.sort(x) for x in one.args] if one.op == "*" else []
        is_longer = len(sorts) > (len(other.args) if other.op == "*" else 1)
        if is_longer and sorts[-1] is VECTOR and set(sorts[:-1]) == {MATRIX}:
            moved = terms.multiply(Products(lowering.context).transposed(one.args[0]), other)
            across = Term("Inner", lowering.vector(terms.multiply(*one.args[1:])), lowering.vector(moved))
            lowering.fact(relation(value, "Eq", across))
    return value


def _product(lowering: Lowering, phrase: Term) -> Term:
    scalars = [part for part in phrase.args if lowering.sort(part) is NUMBER]
    first, *rest = (part for part in phrase.args if part not in scalars)
    if not rest:
        return terms.rebuild(phrase, lowering.term)
    sort = lowering.sort(phrase)
    if sort not in ARRAYS and all(lowering.sort(part) in ARRAYS for part in (first, *rest)):
        raise InputError("two vectors are multiplied, and neither is transposed")
    if sort not in ARRAYS:
        return lowering.opaque(phrase)
    if sort is VECTOR and is_row(phrase, lowering.context):
        return lowering.term(Products(lowering.context).transposed(phrase))
    name = "matmul" if lowering.sort(first) is MATRIX else "outer"
    image = lowering.unknown(name, [first, terms.multiply(*rest)], sort)
    return terms.multiply(*map(lowering.term, scalars), image)


def _transpose(lowering: Lowering, phrase: Term) -> Term:
    """Once products are in normal form, a row can stand for its column."""
    return lowering.term(*phrase.args) if lowering.sort(phrase) is VECTOR else lowering.opaque(phrase)


def _symmetric(lowering: Lowering, phrase: Term) -> Term:
    if not all(lowering.sort(arg) is MATRIX for arg in phrase.args):
        return lowering.opaque(phrase)
    transposed = Products(lowering.context).transposed
    return terms.conjunction(*(lowering.statement(Term("Eq", transposed(x), x)) for x in phrase.args))


def _modulus(lowering: Lowering, phrase: Term) -> Term:
    """Single bars round a matrix may be its determinant, which has a sign."""
    value = lowering.opaque(phrase)
    if lowering.sort(*phrase.args) is not MATRIX:
        lowering.fact(relation(value, ">=", 0))
    return value


HANDLERS: dict[str, Handler] = {
    "*": _product,
    "inner": _inner,
    **dict.fromkeys(("sup", "max", "inf", "min"), _extreme),
    "norm": _norm,
    "transpose": _transpose,
    "symmetric": _symmetric,
    "modulus": _modulus,
}
