"""The numbers between which the text puts single letters, anywhere in the paper. They prove nothing."""

from collections.abc import Iterable

from boundkit.kernel.language.terms import ZERO, Term

_ORDERS = ("<", "<=", ">", ">=")


def smaller_first(inequality: Term) -> tuple[Term, ...]:
    """Its two sides, or none if it is no inequality."""
    return inequality.args[:: 1 if inequality.op[0] == "<" else -1] if inequality.op in _ORDERS else ()


Limits = dict[str, list[Term]]  # by letter


def limits_in(conditions: Iterable[Term]) -> Limits:
    found: Limits = {}
    for condition in conditions:
        match sorted(smaller_first(condition), key=lambda side: len(side.free)):
            case number, letter if letter.op == "variable" and not number.free:
                found.setdefault(letter.name, []).append(condition)
    return found


def admits_zero(limit: Term) -> bool:
    """Whether it is a lower limit that 0 meets."""
    low = smaller_first(limit)[0]
    return not low.free and (low.op != "number" or low.value < 0 or (low is ZERO and "=" in limit.op))
