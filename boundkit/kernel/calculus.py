"""Derivatives. Where a `smooth` term is defined it is continuous, and where its derivative is
defined as well, that is its derivative."""

from functools import lru_cache

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, elementary
from boundkit.kernel.language.terms import ONE, ZERO, Term


@lru_cache(maxsize=4096)
def smooth(term: Term, x: str) -> Term:
    """Rewrite each power whose exponent varies, so that being defined rules out the jump at 0**0."""
    if x not in term.free:
        return term
    term = terms.rebuild(term, lambda arg: smooth(arg, x))
    if term.op == "**" and x in term.args[1].free:
        return Term("exp", term.args[1] * Term("log", term.args[0]))
    return term


@lru_cache(maxsize=4096)
def derivative(term: Term, x: str) -> Term:
    if x not in term.free:
        return ZERO
    match term.op, term.args:
        case "variable", _:
            return ONE
        case "neg", (u,):
            return -derivative(u, x)
        case "+", parts:
            return terms.add(*(derivative(part, x) for part in parts))
        case "*", parts:
            varying = (place for place, part in enumerate(parts) if x in part.free)
            return terms.add(
                *(terms.multiply(*parts[:i], derivative(parts[i], x), *parts[i + 1 :]) for i in varying)
            )
        case "/", (u, v):
            # Without v**2, whose powers would double with each derivative and make balls too wide.
            return (derivative(u, x) - term * derivative(v, x) if x in v.free else derivative(u, x)) / v
        case "**", (u, c) if x not in c.free:
            lowered = terms.number(c.value - 1) if c.op == "number" else c - 1
            return ZERO if c is ZERO else c * u**lowered * derivative(u, x)
        case op, (u,) if op in OPERATORS and (rule := OPERATORS[op].derivative):
            return rule(term, u, derivative(u, x))
        case "Sum", (body, index, low, high):
            require(x not in low.free | high.free and high is not terms.INFINITY, f"{term} has no derivative")
            return Term("Sum", derivative(body, x), index, low, high)
    if elementary(term) is term:
        raise Rejected(f"{term} has no derivative in {x}")
    return derivative(elementary(term), x)
