r"""Dots, as in 1 + 2 + \dots + n. Where no one pattern fits, they are an unknown function of the terms shown."""

from collections.abc import Iterator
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
    values = [x for factor in factors for x in _unapplied(factor.value)]
    if len(ops) > 1 or "/" in ops:
        return Term(r"\dots" + " ".join(factor.op for factor in factors), *(x.value for x in factors))
    return filled(reader, ops.pop() if ops else "*", values, factors[0].node)


def _unapplied(value: Term) -> tuple[Term, ...]:
    """n(n - 1) is two factors."""
    is_product = value.op == "apply" and len(value.args) == 2 and value.args[0].name in value.args[1].free
    return value.args if is_product else (value,)


def filled(reader: Reader, op: str, parts: list[Term], node: Node) -> Term:
    """The operation on these parts, of which some may be dots."""
    gaps = [place for place, part in enumerate(parts) if part is DOTS or part is -DOTS]
    if not gaps:
        return Term(op, *parts) if parts[1:] else parts[0]
    before, after = parts[: gaps[0]], parts[gaps[0] + 1 :]
    ahead = after[: gaps[1] - gaps[0] - 1] if gaps[1:] else after
    found = _best(before, ahead, is_list=op == "list") if before and op in _BINDERS else None
    if found is None:
        return Term(op, *parts) if op == "list" else Term(rf"{op} \dots", *parts)
    pattern, back, on = found
    if op != "list":
        reader.guess(node, "dots leave terms to be guessed") if back + on < 3 and not _is_indexed(
            pattern
        ) else None
    index = terms.fresh_variable(
        next((x for x in "ijkl" if all(x not in p.free for p in parts)), "i"), Term("list", *parts).free
    )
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
        # 1 + 3 + ... + n does not go on with 4.
        if (
            back == len(before)
            or _shape(before[-back - 1]) is not _shape(before[-back])
            or _is_apart(before[-back - 1], pattern)
        ):
            found.append((pattern, back, on))
    most = max((back + on for _, back, on in found), default=0)
    first, *others = [each for each in found if each[1] + each[2] == most] or [None]
    if first is None or is_list or _is_indexed(first[0]):
        return first
    following = terms.substitute(first[0].body, {"#": _shifted(first[0].low, 1)})
    return first if all(x.fits(following, _shifted(x.low, 1)) for x, _, _ in others) else None


def _is_apart(term: Term, pattern: _Pattern) -> bool:
    r"""As x_{i-1} is in x_1, \dots, x_{i-1}, x_{i+1}, \dots, x_n."""
    return term.op in phrases.BINDERS and term.op != pattern.body.op


def _patterns(before: list[Term], after: list[Term]) -> Iterator[_Pattern]:
    if not after:
        if (
            before[1:]
            and (pattern := _generalised(before[-2], before[-1]))
            and pattern.high is _shifted(pattern.low, 1)
        ):
            if (
                _is_indexed(pattern)
                or (before[2:] and pattern.fits(before[-3], _shifted(pattern.low, -1)))
                or pattern.body is _INDEX
            ):
                yield _Pattern(pattern.body, pattern.high, INFINITY)
        return
    first, last = before[-1], after[0]
    if pattern := _generalised(first, last):
        yield pattern
    for name in sorted(last.free - first.free):
        body = terms.substitute(last, {name: _INDEX})
        for low in map(terms.number, range(6)):
            if (pattern := _Pattern(body, low, terms.variable(name))).fits(first, low):
                yield pattern


def _generalised(first: Term, last: Term) -> _Pattern | None:
    """By anti-unification: the places where the two differ must move in step."""
    holes: list[tuple[Term, Term]] = []

    def common(a: Term, b: Term) -> Term:
        if a is b:
            return a
        if (
            a.op == b.op
            and len(a.args) == len(b.args) > 0
            and not (_is_count(a) and _is_count(b) and a.op == "+" and not _differ_once(a, b))
        ):
            return Term(a.op, *map(common, a.args, b.args))
        holes.append((a, b))
        return (
            _shifted(_INDEX, int(_value(a) - _value(holes[0][0])))
            if _is_count(a) and _is_count(holes[0][0])
            else a
        )

    body = common(first, last)
    if not holes or not all(_is_count(a) and _is_count(b) for a, b in holes):
        return None
    low, high = holes[0]
    if any((a.free, _value(b) - _value(a)) != (low.free, _value(high) - _value(low)) for a, b in holes):
        return None
    if _size(high, low.free) >= _size(low, low.free):
        return _Pattern(body, low, high)
    falling = terms.substitute(body, {"#": low - _INDEX})
    return _Pattern(falling, terms.ZERO, low - high)


def _differ_once(a: Term, b: Term) -> bool:
    return sum(x is not y for x, y in zip(a.args, b.args, strict=True)) == 1


def _is_count(term: Term) -> bool:
    return term.ops <= {
        "number",
        "variable",
        "+",
        "neg",
        "*",
        "**",
        "subscript",
        "Abs",
        "apply",
        "floor",
        "/",
    } and (term.op != "/" and (term.op != "apply" or not term.args[1:] or True))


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
