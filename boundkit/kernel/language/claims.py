"""Claim text, in sympy's syntax, read into terms. The text is parsed and never run."""

from __future__ import annotations

import itertools
import re
from fractions import Fraction
from typing import TYPE_CHECKING, Any, NamedTuple

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import BINDERS, CONNECTIVES, CONSTANTS, FUNCTIONS, RESERVED, Term

if TYPE_CHECKING:
    import sympy

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_DIGITS = 2000

_TOKEN = re.compile(
    rf"""\s*(?: (?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
              | (?P<name>{terms.PLAIN_NAME.pattern})
              | `(?P<quoted>[^`\x00-\x1f\x7f-\x9f]+)`
              | (?P<sign>\*\*|<=|>=|==|!=|\S) )""",
    re.VERBOSE,
)
_SPELLINGS = {
    "^": "**",
    "≤": "<=",
    "≥": ">=",
    "⩽": "<=",
    "⩾": ">=",
    "−": "-",
    "·": "*",
    "×": "*",
    "∞": "oo",
    "==": "Eq",
    "=": "Eq",
    "!=": "Ne",
    "≠": "Ne",
    "&": "and",
    "|": "or",
    "~": "not",
    "π": "pi",
}
_ALIASES = {"ln": "log", "abs": "Abs", "min": "Min", "max": "Max", "ceil": "ceiling"}
_RELATION_CALLS = {"Le": "<=", "Lt": "<", "Ge": ">=", "Gt": ">"}
_STRENGTH = {"or": 1, "and": 2, **dict.fromkeys(terms.RELATIONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "**": 8}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


def read_claim(text: str) -> Term:
    """Read a statement, such as `0 <= log(1 + x) <= x`."""
    return _Parser(text).whole(statement=True)


def read_expression(text: str) -> Term:
    """Read something that has a number as its value."""
    return _Parser(text).whole(statement=False)


def to_sympy(text: str) -> sympy.Basic:
    """A claim or an expression as sympy, with nothing cancelled or evaluated."""
    from boundkit.kernel.language.sympy_terms import term_to_sympy

    return term_to_sympy(_Parser(text).whole(statement=None))


def to_text(expression: Any) -> str:
    """A sympy claim or expression as claim text."""
    from boundkit.kernel.language.sympy_terms import sympy_to_term

    return sympy_to_term(expression).text


def index_counts(wholes: list[Term]) -> dict[str, int]:
    """How many indices each name takes. Refuses a name that is used with different numbers of them."""
    counts: dict[str, int] = {}
    for term in (part for whole in wholes for part in terms.subterms(whole) if part.name):
        if counts.setdefault(term.name, len(term.args)) != len(term.args):
            low, high = sorted((counts[term.name], len(term.args)))
            raise InputError(
                f"{term.name} is used both with {low} and with {high} indices; rename one of them"
            )
    return counts


class _Parser:
    def __init__(self, text: str) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"a claim may have {MAX_LENGTH:,} characters, and this one has {len(text):,}")
        self.text = text.removeprefix("\ufeff").rstrip()
        self.tokens = [_Token("end", "", len(self.text))]
        for found in reversed(list(_TOKEN.finditer(self.text))):
            kind = str(found.lastgroup)
            word = found[kind] if kind == "quoted" else _SPELLINGS.get(found[kind], found[kind])
            self.tokens.append(_Token(kind, word, found.start(kind)))
        self.depth = 0

    def error(self, problem: str, token: _Token | None = None) -> InputError:
        start = max(0, token.position - 40) if token else 0
        shown = "..." * (start > 0) + self.text[start : start + 80] + "..." * (len(self.text) > start + 80)
        where = f" at character {token.position + 1}" if token else ""
        return InputError(f"cannot read {shown!r}{where}: {problem}")

    def peek(self) -> str:
        token = self.tokens[-1]
        return "" if token.kind == "quoted" else token.text

    def accept(self, sign: str) -> bool:
        return self.peek() == sign and bool(self.tokens.pop())

    def unexpected(self, wanted: str) -> InputError:
        token = self.tokens[-1]
        if token.kind == "end":
            return self.error(f"it ends where {wanted} should follow")
        hints = {"!": "; write factorial(n)", "\\": "; LaTeX is read by parse_latex", "%": "; use floor"}
        hint = "; write * for a product" if token.kind != "sign" or token.text == "(" else ""
        return self.error(f"expected {wanted}, not {token.text[:20]!r}{hints.get(token.text, hint)}", token)

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(repr(sign))

    def whole(self, statement: bool | None) -> Term:
        term = self.parse(0)
        if self.tokens[-1].kind != "end":
            raise self.unexpected("an operator")
        if statement is not None:
            self.check_kind(term, statement)
        self.check_infinity(term)
        index_counts([term])
        return term

    def check_kind(self, term: Term, statement: bool) -> None:
        if term.is_statement != statement:
            wanted = "a statement, with a relation such as <= or Eq" if statement else "a number"
            raise self.error(f"{term.text[:60]} stands where there should be {wanted}")

    def check_infinity(self, whole: Term) -> None:
        for term in terms.subterms(Term("And", whole)):
            limits = {"Sum": {3: terms.INFINITY}, "ForAll": {2: -terms.INFINITY, 3: terms.INFINITY}}
            for place, arg in enumerate(term.args):
                allowed = term.op == "neg" and arg is terms.INFINITY
                if terms.is_infinite(arg) and not allowed and limits.get(term.op, {}).get(place) is not arg:
                    raise self.error("oo may only be the upper limit of a Sum, or a limit of ForAll")

    def make(self, op: str, *args: Term, name: str = "") -> Term:
        for place, arg in enumerate(args):
            self.check_kind(arg, op in CONNECTIVES or (op == "ForAll" and place == 0))
        term = Term(op, *args, name=name)
        self.check_depth(term.depth)
        return term

    def check_depth(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self.error(f"it is nested more than {MAX_DEPTH} deep")

    def parse(self, least: int) -> Term:
        """Read operators that bind more tightly than `least`."""
        self.depth += 1
        self.check_depth(self.depth)
        left = self.prefix()
        while (strength := _STRENGTH.get(self.peek(), 0)) > least:
            if self.accept("**"):
                left = self.make("**", left, self.parse(6))
            elif self.accept("/"):
                left = self.quotient(left, self.parse(6))
            else:
                left = self.run(left, strength)
        self.depth -= 1
        return left

    def quotient(self, top: Term, bottom: Term) -> Term:
        whole = all(part.op == "number" and part.value.denominator == 1 for part in (top, bottom))
        return (
            terms.number(top.value / bottom.value) if whole and bottom.value else self.make("/", top, bottom)
        )

    def run(self, first: Term, strength: int) -> Term:
        """A run of operators of one strength: a sum, a product, a chain of relations, and so on."""
        signs, parts = [], [first]
        while _STRENGTH.get(self.peek()) == strength and self.peek() != "/":
            signs.append(self.tokens.pop().text)
            part = self.parse(strength)
            parts.append(self.negative(part) if signs[-1] == "-" else part)
        if signs[0] not in terms.RELATIONS:
            return self.make({"or": "Or", "and": "And", "-": "+"}.get(signs[0], signs[0]), *parts)
        links = [self.make(sign, *pair) for sign, pair in zip(signs, itertools.pairwise(parts), strict=True)]
        return self.make("And", *links) if len(links) > 1 else links[0]

    def negative(self, term: Term) -> Term:
        return -term if term.op in ("number", "neg") else self.make("neg", term)

    def prefix(self) -> Term:
        if self.accept("-"):
            return self.negative(self.parse(7))
        if self.accept("+"):
            return self.parse(7)
        if self.accept("not"):
            return self.make("Not", self.parse(3))
        if self.accept("("):
            inner = self.parse(0)
            self.expect(")")
            return inner
        if self.peek() in CONSTANTS:
            return Term(self.tokens.pop().text)
        if self.tokens[-1].kind not in ("number", "name", "quoted"):
            raise self.unexpected("a number, a name or '('")
        token = self.tokens.pop()
        return self.number(token) if token.kind == "number" else self.named(token)

    def number(self, token: _Token) -> Term:
        digits, _, exponent = token.text.lower().partition("e")
        if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
            raise self.error(f"a number may have {MAX_DIGITS} digits; write a power instead", token)
        return terms.number(Fraction(token.text))

    def named(self, token: _Token) -> Term:
        if token.kind == "name" and self.accept("("):
            return self.call(token)
        if token.kind == "name" and token.text in RESERVED:
            raise self.error(f"{token.text} cannot be the name of a variable", token)
        if token.kind == "name" and not token.text.rstrip("'").isidentifier():
            raise self.error(f"{token.text} is not a name; write ** for a power", token)
        if not token.text.isprintable():
            raise self.error(f"the name {token.text!r} has a character that cannot be shown", token)
        if self.accept("["):
            return self.make("entry", *self.arguments("]"), name=token.text)
        return terms.variable(token.text)

    def arguments(self, closing: str) -> list[Term]:
        found = [self.parse(0)]
        while self.accept(","):
            found.append(self.parse(0))
        self.expect(closing)
        return found

    def call(self, token: _Token) -> Term:
        name = _ALIASES.get(token.text, token.text)
        if name in BINDERS:
            return self.binder(token)
        counts = FUNCTIONS.get(name, (2, 2) if name == "Rational" or name in _RELATION_CALLS else None)
        if counts is None:
            advice = f"write {name}*(...) for a product, or {name}[...] for an entry of a family"
            raise self.error(f"{name} is not a known function; {advice}", token)
        args = self.arguments(")")
        if name == "Rational" and len(args) == 1 and args[0].op == "number":
            return args[0]
        if not counts[0] <= len(args) <= (counts[1] or len(args)):
            raise self.error(f"{name} cannot take {len(args)} argument{'s' * (len(args) > 1)}", token)
        return (
            self.quotient(*args) if name == "Rational" else self.make(_RELATION_CALLS.get(name, name), *args)
        )

    def binder(self, token: _Token) -> Term:
        """As in sympy, the first of several ranges is the innermost."""
        term = self.parse(0)
        while self.accept(",") and self.accept("("):
            limits = self.arguments(")")
            if len(limits) != 3 or limits[0].op != "variable":
                break
            term = self.make(token.text, term, *limits)
            if self.accept(")"):
                return term
        raise self.error(f"write {token.text}(term, (index, low, high))", token)
