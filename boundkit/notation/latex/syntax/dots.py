r"""Dots, as in 1 + 2 + \dots + n. Where no one pattern fits, they are an unknown function of the terms."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from math import factorial, prod
from typing import NamedTuple
from zlib import crc32

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import INFINITY, ONE, Term
from boundkit.notation import phrases
from boundkit.notation.latex.syntax.nodes import Node
lazy from boundkit.notation.latex.syntax.reader import Factor, Reader

DOTS = Term(r"\dots")
_LESS_DOTS = -DOTS
_BINDERS = {"+": "sum", "*": "prod", "list": "sequence", r"\cup": "union", r"\cap": "intersection"}
_INDEX = terms.variable("#")


class _Pattern(NamedTuple):
    """`body` at `low` is the term before the dots, and at `high` the one after."""

    body: Term
    low: Term
    high: Term

    def fits(self, term: Term, index: Term) -> bool:
        with suppress(ArithmeticError):
            return _value(terms.substitute(self.body, {"#": index})) == _value(term)
        return False


def product(reader: Reader, factors: list[Factor]) -> Term:
    ops = {factor.op for factor in factors} - {"", "*", "dot"}
    values: list[Term] = []
    for op, value, _ in factors:
        if not op and value.op == "variable" and values and values[-1].op == "number":  # 2 . 4 ... 2n
            values[-1] *= value
        else:
            values += _unapplied(value)
    if len(ops) > 1 or "/" in ops:
        return Term(r"\dots" + " ".join(factor.op for factor in factors), *(x.value for x in factors))
    return filled(reader, ops.pop() if ops else "*", values, factors[0].node)


def _unapplied(value: Term) -> tuple[Term, ...]:
    """n(n - 1) is two factors."""
    is_product = value.op == "apply" and len(value.args) == 2 and value.args[0].name in value.args[1].free
    return value.args if is_product else (value,)


def filled(reader: Reader, op: str, parts: list[Term], node: Node) -> Term:
    """The operation on these parts, of which some may be dots."""
    gaps = [place for place, part in enumerate(parts) if part is DOTS or part is _LESS_DOTS]
    if not gaps:
        return Term(op, *parts) if parts[1:] else parts[0]

    before, after = parts[: gaps[0]], parts[gaps[0] + 1 :]
    ahead = after[: max(1, gaps[1] - gaps[0] - 2)] if gaps[1:] else after
    found = _best(before, ahead, is_list=op == "list") if before and op in _BINDERS else None
    if found is None and op in ("+", "*") and before[-1:] == after[:1]:
        raise node.error("dots leave the number of terms to be guessed")
    if found is None:
        return Term(op if op == "list" else rf"{op} \dots", *parts)
    pattern, back, on = found
    if op != "list" and (not ahead or back + on < 3) and not _is_indexed(pattern):
        reader.guess(node, "dots leave terms to be guessed")
    taken = {name for name, _ in Term("list", *parts).symbols}.union(reader.bound)
    index = terms.fresh_variable(next((x for x in "ijkl" if x not in taken), "i"), taken)
    ends = _shifted(pattern.low, 1 - back), _shifted(pattern.high, on - 1)
    body = terms.substitute(pattern.body, {"#": index})
    whole = phrases.Binder(_BINDERS[op], (index,), Term("range", index, *ends), body).phrase
    return filled(reader, op, [*before[:-back], whole, *after[on:]], node)


def _is_indexed(pattern: _Pattern) -> bool:
    return pattern.high is not INFINITY and any(
        part.op in ("subscript", "superscript") and "#" in part.free for part in terms.subterms(pattern.body)
    )


def _best(before: list[Term], after: list[Term], *, is_list: bool) -> tuple[_Pattern, int, int] | None:
    """The pattern that fits most terms, with how many it takes on each side of the dots."""
    found = []
    for pattern in _patterns(before, after):
        back = on = 1
        while back < len(before) and pattern.fits(before[-back - 1], _shifted(pattern.low, -back)):
            back += 1
        while on < len(after) and pattern.fits(after[on], _shifted(pattern.high, on)):
            on += 1
        if back == len(before) or not _are_alike(before[-back - 1], before[-back]):  # 1 + 3 goes on with no 4
            found.append((pattern, back, on))
    most = max((back + on for _, back, on in found), default=0)
    best = [each for each in found if each[1] + each[2] == most]
    if not best:
        return None
    first = best[0][0]
    following = terms.substitute(first.body, {"#": _shifted(first.low, 1)})
    is_agreed = all(other.fits(following, _shifted(other.low, 1)) for other, _, _ in best[1:])
    return best[0] if is_list or _is_indexed(first) or is_agreed else None


def _are_alike(first: Term, second: Term) -> bool:
    pattern = _generalised(first, second)
    is_stepped = pattern is not None and (not _is_linear(pattern.body) or _is_linear(second))
    return is_stepped or _shape(first) is _shape(second)


def _patterns(before: list[Term], after: list[Term]) -> Iterator[_Pattern]:
    if not after:
        yield from _endless_patterns(before)
        return
    first, last = before[-1], after[0]
    if pattern := _generalised(first, last):
        yield pattern
    for name in sorted(last.free - first.free):
        body = terms.substitute(last, {name: _INDEX})
        for low in map(terms.number, range(6)):
            if (pattern := _Pattern(body, low, terms.variable(name))).fits(first, low):
                yield pattern


def _endless_patterns(before: list[Term]) -> Iterator[_Pattern]:
    """A number of the last term counts. It takes three terms to show that, or two with indices."""
    last = before[-1]
    for count in (part for part in terms.subterms(last) if part.op == "number"):
        pattern = _Pattern(phrases.replaced(last, count, _INDEX), count, INFINITY)
        needed = 1 if pattern.body is _INDEX or pattern.body.op in phrases.DRESSINGS else 2
        if len(before) > needed and all(
            pattern.fits(before[-1 - back], _shifted(count, -back)) for back in range(1, needed + 1)
        ):
            yield pattern


def _generalised(first: Term, last: Term) -> _Pattern | None:
    """By anti-unification: the places where the two differ must move in step."""
    holes: list[tuple[Term, Term]] = []

    def common(a: Term, b: Term, fill: Callable[[Term], Term]) -> Term:
        if a is b:
            return a
        is_other_letter = a.op in phrases.DRESSINGS and phrases.head_of(a) is not phrases.head_of(b)
        if (
            a.op != b.op
            or not len(a.args) == len(b.args) > 0
            or is_other_letter
            or (_is_linear(a) and _is_linear(b))
        ):
            holes.append((a, b))
            return fill(a)
        return Term(a.op, *(common(x, y, fill) for x, y in zip(a.args, b.args, strict=True)))

    is_whole = common(first, last, lambda _: _INDEX) is _INDEX
    if not holes or (is_whole and not (_is_linear(first) and (_is_linear(last) or not first.free))):
        return None
    bound = {x.args[1] for x in terms.subterms(Term("list", first, last)) if x.op == "AsFunction"}
    if any(x.op in ("AsFunction", "where") or x in bound for hole in holes for x in hole):
        return None  # they differ in what a binder binds
    low, high = holes[0]
    if any(_value(x).denominator > 1 or "decimal" in x.ops for hole in holes for x in hole):
        return None
    if any(_value(b) - _value(a) != _value(high) - _value(low) for a, b in holes):
        return None
    if _size(high, low.free) < _size(low, low.free):
        return _Pattern(common(first, last, lambda a: a - _INDEX), terms.ZERO, low - high)
    if any(a.free != low.free for a, _ in holes):
        return _Pattern(common(first, last, lambda a: a + _INDEX), terms.ZERO, high - low)
    return _Pattern(common(first, last, lambda a: _shifted(_INDEX, int(_value(a) - _value(low)))), low, high)


def _is_linear(term: Term) -> bool:
    """Such as n - k + 1, which is taken whole. In 2n and n - x_1 a part varies."""
    return term.op in ("number", "variable") or (term.op in ("+", "neg") and all(map(_is_linear, term.args)))


def _size(count: Term, old: frozenset[str]) -> Fraction:
    """Its value if letters are large, and those that the first term lacks larger still."""
    if count.op in ("+", "neg"):
        return sum((_size(x, old) for x in count.args), Fraction(0)) * (-1 if count.op == "neg" else 1)
    if count.op == "*":
        return prod((_size(x, old) for x in count.args), start=Fraction(1))
    return count.value if count.op == "number" else Fraction(10**3 if count.free <= old else 10**6)


def _shifted(limit: Term, step: int) -> Term:
    return limit if limit is INFINITY or not step else terms.folded("+", limit, terms.number(step))


def _shape(term: Term) -> Term:
    def blank(part: Term) -> Term:
        return part.args[0] if part.op == "neg" else ONE if part.op == "number" else part

    return phrases.rewritten(term, blank)


def _value(term: Term) -> Fraction:
    """At one arbitrary point, so that x^0 is seen to be 1."""
    values = [_value(arg) for arg in term.args]
    match term.op, values:
        case "number", _:
            return term.value
        case "+", _:
            return sum(values, Fraction(0))
        case "*" | "dot", _:
            return prod(values, start=Fraction(1))
        case "neg", [value]:
            return -value
        case "/", [top, bottom] if bottom:
            return top / bottom
        case "**", [base, power] if (
            power.denominator == 1 and abs(power) < 20 and base and len(str(base)) < 99
        ):
            return base ** int(power)
        case "factorial", [value] if value in range(20):
            return Fraction(factorial(int(value)))
    return Fraction(1000 + crc32(f"{term.op} {term.name} {list(map(hash, values))}".encode()))
