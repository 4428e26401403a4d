"""Terms as text for the terminal, and as LaTeX."""

import re
import unicodedata
from collections.abc import Mapping
from fractions import Fraction
from functools import cache

from boundkit.theorems.logic.terms import Term, as_term, subterms

# For each operation: how tightly it binds, then its sign in text and in LaTeX.
_INFIX = {
    "=>": (1, " ⇒ ", r" \Rightarrow "),
    "or": (2, " or ", r" \lor "),
    "and": (3, " and ", r" \land "),
    "=": (5, " = ", " = "),
    "≠": (5, " ≠ ", r" \ne "),
    "<=": (5, " ≤ ", r" \le "),
    "<": (5, " < ", " < "),
    "+": (6, " + ", " + "),
    "-": (6, " - ", " - "),
    "*": (7, "·", r" \cdot "),
    "mod": (7, " mod ", r" \bmod "),
    "/": (7, "/", ""),
}
_ATOM = 9
# For each form: how tightly it binds, then its pattern in text and in LaTeX.
_FORMS = {
    "not": (4, "not {0}", r"\lnot {0}"),
    "minus": (6, "-{0}", "-{0}"),
    "div": (_ATOM, "⌊{0}/{1}⌋", r"\lfloor {0} / {1} \rfloor"),
    "range": (4, "{0} ≤ {1} < {2}", r"{0} \le {1} < {2}"),
    "indicator": (_ATOM, "[{0}]", r"[{0}]"),
    "abs": (_ATOM, "|{0}|", "|{0}|"),
    "max": (_ATOM, "max({0}, {1})", r"\max\left({0}, {1}\right)"),
    "min": (_ATOM, "min({0}, {1})", r"\min\left({0}, {1}\right)"),
    "if": (
        _ATOM,
        "(if {0} then {1} else {2})",
        r"(\text{{if }} {0} \text{{ then }} {1} \text{{ else }} {2})",
    ),
    "sum": (6.5, "Σ({1} ≤ {0} < {2}) {3}", r"\sum_{{{1} \le {0} < {2}}} {3}"),
    "E": (_ATOM, "E[{0}]", r"\mathbf{{E}}[{0}]"),
    "Pr": (_ATOM, "Pr[{0}]", r"\Pr[{0}]"),
    "forall": (0, "∀{0}. {1}", r"\forall {0}.\ {1}"),
    "sqrt": (_ATOM, "sqrt({0})", r"\sqrt{{{0}}}"),
    "power2": (8, "2^{0}", "2^{{{0}}}"),
    "binomial": (_ATOM, "C({0}, {1})", r"\binom{{{0}}}{{{1}}}"),
}
_GREEK = "alpha beta gamma delta epsilon theta lambda mu sigma tau omega Delta Sigma Omega ell"


_LONG_FORMULA, _LONG_PART = 130, 18
Names = Mapping[Term, str]


def as_text(term: Term) -> str:
    return _show(term, False, 0, {})


def abbreviated(term: Term, latex: bool) -> str:
    """The term, with names such as A1 for the long parts that repeat in a long formula."""
    names = _repeated_parts(term)
    if latex:
        names = {part: f"A_{{{name[1:]}}}" for part, name in names.items()}
    meanings = [f"{name} = {_parts(part, latex, names)[1]}" for part, name in names.items()]
    where, comma = (r",\quad \text{where } ", r",\quad ") if latex else (", where ", ", ")
    return _show(term, latex, 0, names) + (where + comma.join(meanings) if meanings else "")


@cache
def _repeated_parts(term: Term) -> Names:
    names: dict[Term, str] = {}
    while True:
        own = [_parts(part, False, names)[1] for part in names]
        text = " ".join([_show(term, False, 0, names), *own])
        if len(text) <= _LONG_FORMULA:
            return names
        parts = {
            p: _show(p, False, 0, names)
            for p in subterms(term)
            if p.op in ("sum", "call", "if", "div", "mod")
        }
        saved = {
            p: (text.count(shown) - 1) * (len(shown) - _LONG_PART)
            for p, shown in parts.items()
            if shown in text
        }
        best = max(saved, key=saved.__getitem__, default=None)
        if best is None or saved[best] < _LONG_PART // 2:
            return names
        names[best] = f"A{len(names) + 1}"


def _show(term: Term, latex: bool, context: float, names: Names) -> str:
    if term in names:
        return names[term]
    level, shown = _parts(term, latex, names)
    return f"({shown})" if level < context else shown


def _parts(term: Term, latex: bool, names: Names) -> tuple[float, str]:
    if term.op == "constant":
        return (_ATOM if term.value >= 0 and Fraction(term.value).denominator == 1 else 6), (
            as_name(str(term.value).lower(), latex) if term.sort == "bool" else str(term.value)
        )
    if term.op == "variable":
        return _ATOM, as_name(term.value, latex)
    op, args = _reading(term)
    if op == "same":
        return _parts(args[0], latex, names)
    if op == "call":
        inside = ", ".join(_show(arg, latex, 0, names) for arg in args)
        return _ATOM, as_name(term.value.name, latex) + (f"({inside})" if args else "")
    if op == "/" and latex:
        return 8, r"\frac{{{}}}{{{}}}".format(*(_show(arg, latex, 0, names) for arg in args))
    if op in _FORMS:
        level, *patterns = _FORMS[op]
        context = {"not": 6, "div": 8, "minus": 7, "sum": 6.5, "power2": 0 if latex else _ATOM}.get(op, 0)
        shown = [
            _show(arg, latex, context if op != "sum" or n == 3 else 0, names) for n, arg in enumerate(args)
        ]
        return level, patterns[latex].format(*shown)
    level, *signs = _INFIX[op]
    left = level + (op in ("=>", "=", "≠"))
    right = level if op in ("+", "and", "or", "=>") else level + 0.25
    return level, signs[latex].join(
        _show(arg, latex, right if n else left, names) for n, arg in enumerate(args)
    )


def is_mean(term: Term) -> bool:
    """Whether it is E[...] still: an instance may have put something else for p or N."""
    if term.op != "sum" or term.summand.op != "*" or (weight := term.summand.left).op != "call":
        return False
    index, start, stop, _ = term.args
    shown = (weight.value.name, index.value.rstrip("'"), start.value, stop.value)
    return shown == ("p", "ω", 0, "N") and len(weight.args) == 1 and weight.left is index


def _reading(term: Term) -> tuple[str, tuple[Term, ...]]:
    """The notation that a reader would use for the term."""
    op, args = term.op, term.args
    if op == "call" and (term.value.name, len(args)) in (("sqrt", 1), ("power2", 1), ("binomial", 2)):
        return term.value.name, args
    if is_mean(term):
        inner, parts = _reading(args[3].args[1])
        return ("Pr", parts) if inner == "indicator" else ("E", args[3].args[1:])
    if op == "if" and args[1] is as_term(1) and args[2] is as_term(0):
        return "indicator", args[:1]
    if op == "if" and term.sort != "bool" and term is abs(args[2]):
        return "abs", args[2:]
    if op == "if" and args[0].op == "<=" and {*args[0].args} == {*args[1:]}:
        return "min" if args[1] is args[0].args[0] else "max", args[0].args
    if op == "*" and args[0].op == "constant" and abs(args[0].value) == 1:
        return "same" if args[0].value == 1 else "minus", args[1:]
    if op == "=>" and args[0].op == "<=" and args[0].args[0] is args[0].args[1]:
        return "same", args[1:]
    if op == "not" and args[0].op == "=":
        return "≠", args[0].args
    if op == "and" and [arg.op for arg in args] == ["<=", "<"] and args[0].args[1] is args[1].args[0]:
        return "range", (*args[0].args, args[1].args[1])
    if op == "and":
        return op, tuple(arg for arg in args if arg is not as_term(True)) or args
    if op == "+" and args[1].op == "constant" and args[1].value < 0:
        return "-", (args[0], -args[1])
    return op, args


def as_name(name: str, latex: bool) -> str:
    if not latex:
        return name
    stem = name.rstrip("'")
    primes = name[len(stem) :]
    if len(stem) == 1 and not stem.isascii():
        spelled = unicodedata.name(stem, "").lower().split()
        stem = (
            "ell" if stem == "ℓ" else spelled[-1].title() if "capital" in spelled else "".join(spelled[-1:])
        )
    if stem in _GREEK.split():
        return f"\\{stem}{primes}"
    safe = re.sub(r"[^A-Za-z0-9]", r"\\_", stem)
    return (safe if len(safe) == 1 else rf"\mathrm{{{safe}}}") + primes
