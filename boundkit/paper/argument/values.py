"""The conditions for having a value that go without saying, as the step does not turn on them."""

from collections import Counter
from collections.abc import Iterable, Iterator

from boundkit.kernel.language import operators, terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.notation.meaning.question import Question

PARTIAL = frozenset({"/", "**", "log", "sqrt", "gamma", "factorial", "binomial"})
_STRICT = {">=": ">", "Ne": ">"}


def conditions(term: Term) -> list[Term]:
    """Those under which its fractions, roots, powers and logarithms have values."""
    return list(dict.fromkeys(_conditions(term)))


def _conditions(term: Term) -> Iterator[Term]:
    if term.ops.isdisjoint(PARTIAL):
        return
    if term.op in terms.BINDERS:
        body, index, *limits = term.args
        for condition in conditions(body):
            if index.name not in condition.free:
                yield condition
            elif limits and _is_about_family(condition):
                yield Term("ForAll", condition, index, *limits)
            elif _is_about_family(condition):
                yield Term("ForAllReal", condition, index)
    elif term.op in (*terms.CHOICES, "Where", "Implies"):
        guard, *branches = term.args
        yield from _conditions(guard)
        for case, branch in zip((guard, Term("Not", guard)), branches, strict=False):
            yield from (Term("Implies", case, x) for x in _conditions(branch) if _is_about_family(x))
    else:
        for arg in term.args:
            yield from _conditions(arg)
        for condition in _own(term):
            yield from (
                _simplest(condition.args[0], condition.op) if not condition.args[1].value else [condition]
            )


def _is_about_family(condition: Term) -> bool:
    """One on a bound letter alone is true or false, and is for the prover to settle."""
    return not condition.ops.isdisjoint({"entry", "call"})


def _own(term: Term) -> Iterable[Term]:
    if term.op == "gamma":  # a paper that goes left of 0 says so
        return [relation(term.args[0], ">", 0)]
    if term.op != "**":
        return [x for x in operators.domain(term) if x.free] if term.op in PARTIAL else []
    base, exponent = term.args
    if exponent.op == "number" and exponent.value.denominator == 1:
        return [relation(base, "Ne", 0)] if exponent.value < 0 else []
    if exponent.ops & {"/"} or exponent.op == "number":
        return [relation(base, ">" if "neg" in exponent.ops or exponent.value < 0 else ">=", 0)]
    return []


def _simplest(value: Term, sign: str) -> Iterator[Term]:
    """What `value` needs to compare so with 0, less constant factors, so that 1/n and 1/(2n) agree."""
    parts = [arg for arg in value.args if not _is_positive(arg)]
    if not value.free or _is_positive(value):
        return
    if value.op in ("*", "/") and (sign == "Ne" or len(parts) == 1):
        for part in parts:
            is_below = value.op == "/" and part is value.args[1] and sign != "Ne"
            yield from _simplest(part, _STRICT.get(sign, sign) if is_below else sign)
    elif value.op == "sqrt":
        yield from _simplest(value.args[0], ">") if sign != ">=" else ()
    elif value.op == "**" and sign == "Ne" and value.args[1].value:
        yield from _simplest(value.args[0], sign)
    else:
        yield relation(value, sign, 0)


def _is_positive(value: Term) -> bool:
    if value.op in ("**", "sqrt"):
        return _is_positive(value.args[0])
    if value.op in ("+", "*", "/"):
        return all(map(_is_positive, value.args))
    return value.value > 0 or value.op in ("exp", "E", "pi", "factorial", "gamma", "cosh")


def is_evident(condition: Term, stated: Iterable[Term]) -> bool:
    """Whether it holds because the ranges make its letters positive."""
    positive = {}
    for part in (x for whole in stated for x in terms.conjuncts(whole) if x.op in terms.INEQUALITIES):
        low, high = terms.ordered(part)
        if (
            high.op == "variable"
            and low.op == "number"
            and low.value >= 0
            and (low.value or "=" not in part.op)
        ):
            positive[high.name] = terms.ONE
    is_sign = condition.op in (">", *_STRICT) and condition.args[1] is terms.ZERO
    return is_sign and _is_positive(terms.substitute(condition.args[0], positive))


def presupposed(question: Question, *, where_defined: bool) -> tuple[list[Term], list[Term]]:
    """The claim's conditions that both sides need or that concern an unknown term; and its others."""
    granted, others = list[Term](), list[Term]()
    of_gamma = {x for part in terms.subterms(question.claim) if part.op == "gamma" for x in conditions(part)}
    for claim in terms.conjuncts(question.claim):
        sides = [conditions(side) for side in claim.args] if len(claim.args) == 2 else [[]]
        for condition in conditions(claim):
            is_shared = all(any(implies(own, condition) for own in side) for side in sides)
            is_unknown = "call" in condition.ops or not condition.free.isdisjoint(question.unknown)
            (granted if where_defined or is_shared or is_unknown or condition in of_gamma else others).append(
                condition
            )
    return granted, others


def implies(one: Term, other: Term) -> bool:
    if one is other or not (one.op == other.op == ">=" or (one.op == ">" and other.op in (">", *_STRICT))):
        return one is other
    return one.args[1] is other.args[1] is terms.ZERO and _factors(one.args[0]) == _factors(other.args[0])


def _factors(value: Term) -> Counter[Term]:
    """Those that decide its sign, above or below the line."""
    if value.op in ("*", "/"):
        return sum(map(_factors, value.args), Counter())
    return Counter() if _is_positive(value) else Counter([value])
