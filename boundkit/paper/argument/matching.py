"""Values for a pattern's general letters that make it look like a phrase. A match is only a proposal."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation import phrases
from boundkit.notation.phrases import DRESSINGS, Binder, binder_of

type Values = Mapping[str, Term]

_MOST_MATCHES = 4
_MOST_SHUFFLED = 5
# A binder, as the value of a letter with subscripts or arguments. Its condition says which, in capitals.
_STANDS_FOR = "stands for"


def matches(pattern: Term, target: Term, general: frozenset[str], found: Values) -> Iterator[Values]:
    known = tuple([(name, found[name]) for name in pattern.free if name in found]) if found else ()
    return ({**found, **more} for more in _first_matches(pattern, target, general, known))


@lru_cache(maxsize=1 << 15)
def _first_matches(
    pattern: Term, target: Term, general: frozenset[str], known: tuple[tuple[str, Term], ...]
) -> list[Values]:
    return list(islice(_matches(pattern, target, general, dict(known), {}), _MOST_MATCHES))


def _matches(
    pattern: Term, target: Term, general: frozenset[str], found: Values, bound: Values
) -> Iterator[Values]:
    """`bound` has the target's letter for each letter that the pattern has bound so far."""
    if pattern.name in bound:
        if bound[pattern.name] is target:
            yield found
    elif pattern.name in general:
        yield from _with(found, pattern.name, target, bound)
    elif not pattern.args:
        if pattern is target and target not in bound.values():
            yield found
    else:
        alike = False
        for more in _by_parts(pattern, target, general, found, bound):
            alike = True
            yield more
        if not alike and pattern.op in DRESSINGS:
            yield from _as_expression(pattern, target, general, found, bound)
        elif not alike and pattern.op == "+" and len(pattern.args) == 2:
            letter, step = pattern.args
            if (
                letter.name in general and letter.name not in bound and step.op == "number"
            ):  # w_{t+1} is any w_s
                yield from _with(found, letter.name, flattened(Term("+", target, -step)), bound)


def _with(found: Values, name: str, value: Term, bound: Values) -> Iterator[Values]:
    is_whole = value.op not in ("list", "given", "sequence", "semicolon", "versus")
    if is_whole and found.get(name, value) is value and value.free.isdisjoint(x.name for x in bound.values()):
        yield {**found, name: value}


def _by_parts(
    pattern: Term, target: Term, general: frozenset[str], found: Values, bound: Values
) -> Iterator[Values]:
    if pattern.op == "neg" and target.op == "number" and target.value < 0:
        target = Term("neg", -target)
    if pattern.op != target.op:
        return
    if pattern.op == "AsFunction":
        inner = {**bound, pattern.args[1].name: target.args[1]}
        yield from _matches(pattern.args[0], target.args[0], general, found, inner)
    elif pattern.op in ("+", "*", "inner") and len(pattern.args) <= len(target.args) <= _MOST_SHUFFLED:
        ordered = sorted(pattern.args, key=lambda part: part.name in general)
        yield from _shuffled(pattern.op, tuple(ordered), target.args, general, found, bound)
    elif len(pattern.args) == len(target.args):
        yield from _in_order(pattern.args, target.args, general, found, bound)


def _in_order(
    patterns: tuple[Term, ...],
    targets: tuple[Term, ...],
    general: frozenset[str],
    found: Values,
    bound: Values,
) -> Iterator[Values]:
    if not patterns:
        yield found
        return
    for more in _matches(patterns[0], targets[0], general, found, bound):
        yield from _in_order(patterns[1:], targets[1:], general, more, bound)


def _shuffled(
    op: str,
    patterns: tuple[Term, ...],
    targets: tuple[Term, ...],
    general: frozenset[str],
    found: Values,
    bound: Values,
) -> Iterator[Values]:
    """The last pattern takes all that is left."""
    if len(patterns) == 1:
        if len(targets) == 1 or patterns[0].op != op:
            yield from _matches(
                patterns[0], Term(op, *targets) if targets[1:] else targets[0], general, found, bound
            )
        return
    for place, target in enumerate(targets):
        for more in _matches(patterns[0], target, general, found, bound):
            yield from _shuffled(
                op, patterns[1:], targets[:place] + targets[place + 1 :], general, more, bound
            )


def _as_expression(
    pattern: Term, target: Term, general: frozenset[str], found: Values, bound: Values
) -> Iterator[Values]:
    """a_i for p_i x_i, where i is bound."""
    head, *args = pattern.args
    if head.name in general and head.name not in bound and all(arg.name in bound for arg in args):
        letters = tuple(bound[arg.name] for arg in args)
        if len(set(letters)) == len(letters):
            value = Binder(_STANDS_FOR, letters, Term(pattern.op.upper()), target).phrase
            yield from _with(found, head.name, value, bound)


def is_expression(value: Term) -> bool:
    return value.op == _STANDS_FOR


def instantiated(phrase: Term, values: Values) -> Term | None:
    """None where a letter that stands for an expression is used in another way than it was matched."""
    changed = {name: value for name, value in values.items() if value.name != name and name in phrase.free}
    if not changed:
        return phrase
    whole = phrases.rewritten(terms.substitute(phrase, changed), _tidied)
    return None if _STANDS_FOR in whole.ops else whole


def _tidied(part: Term) -> Term:
    if part.op in DRESSINGS and is_expression(part.args[0]):
        _, letters, dressing, body = binder_of(part.args[0])
        if dressing.op == part.op.upper() and len(letters) == len(part.args) - 1:
            return terms.substitute(body, {x.name: y for x, y in zip(letters, part.args[1:], strict=True)})
    return flattened(part)


def flattened(part: Term) -> Term:
    """With (t - 1) + 1 as t, and a (b c) as a b c."""
    if part.op == "+":
        flat = terms.add(*part.args)
        numbers = [arg.value for arg in flat.args if arg.op == "number"] if flat.op == "+" else []
        if numbers[1:]:
            return terms.add(*(arg for arg in flat.args if arg.op != "number"), terms.number(sum(numbers)))
        return flat
    return terms.multiply(*part.args) if part.op == "*" else part
