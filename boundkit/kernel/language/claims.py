"""Claim text, in sympy's syntax, read into terms. The text is parsed and never run."""

import itertools
import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

lazy import sympy

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, WORDS
from boundkit.kernel.language.probability import AS_WRITTEN
from boundkit.kernel.language.records import GROUP, LAW, NAME, REAL, STATEMENT, Sort
from boundkit.kernel.language.sorts import check_form, check_sort
from boundkit.kernel.language.spaces import USAGES
from boundkit.kernel.language.terms import BINDERS, FALSE, QUANTIFIERS, TRUE, Term
from boundkit.kernel.language.writing import PLAIN_NAME, RESERVED
lazy from boundkit.kernel.language.sympy_terms import term_to_sympy

MAX_LENGTH = 100_000
MAX_DEPTH = 100
MAX_DIGITS = 2000
MAX_ORDER = 12

_TOKEN = re.compile(
    rf"""\s*(?: (?P<number>(?:[0-9]+(?:_[0-9]+)*\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)
              | (?P<name>{PLAIN_NAME.pattern})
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
_CONSTANTS = {op for op, record in OPERATORS.items() if not record.takes and record.gives is not LAW}
_CALLED = {
    word: op
    for op, record in OPERATORS.items()
    for word in (op, *record.aliases)
    if op not in (*_CONSTANTS, "neg", "Occurs", "Members", "Where")
}
_BINDER_WORDS = BINDERS - terms.OVER_REALS - terms.REAL_EXTREMES | {"Integral"}
_OVER_SETS = QUANTIFIERS | terms.EXTREMES | {"Sum", "Product", "Entries"}
# Shorthands for statements about a function f. Neither is strict.
_PROPERTIES = {"Increasing": "<=", "Decreasing": ">="}
_STRENGTH = {"or": 1, "and": 2, **dict.fromkeys(terms.RELATIONS, 4), "+": 5, "-": 5, "*": 6, "/": 6, "**": 8}

# Each with the number of its arguments, before what is given.
MEANS = {"Expectation": 1, "Variance": 1, "Covariance": 2, "Probability": 1}
# What papers call the operators of probability.
NICKNAMES = {
    nickname: op
    for op, nicknames in {
        "Expectation": "E EE Ex 𝔼 Expect Mean mean",
        "Probability": "P PP Pr ℙ Prob prob",
        "Variance": "V 𝕍 Var var",
        "Covariance": "Cov cov",
    }.items()
    for nickname in (op, *nicknames.split())
}


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


class Vocabulary(NamedTuple):
    """The names that may be applied, as in f(x)."""

    functions: frozenset[str] = frozenset()
    predicates: frozenset[str] = frozenset()  # their values are statements
    is_open: bool = False  # any other word that the table lacks is a function too
    events: frozenset[str] = frozenset()  # these are statements as they stand
    sets: frozenset[str] = frozenset()
    guesses_sets: bool = False  # for printing: a lone name is a set where one may stand


NO_FUNCTIONS, ANY_FUNCTIONS = Vocabulary(), Vocabulary(is_open=True)


def read_claim(text: str, vocabulary: Vocabulary = NO_FUNCTIONS) -> Term:
    """Read a statement, such as `0 <= log(1 + x) <= x`."""
    return _read(text, vocabulary, STATEMENT)


def read_expression(text: str, vocabulary: Vocabulary = NO_FUNCTIONS) -> Term:
    """Read something that has a number as its value."""
    return _read(text, vocabulary, REAL)


def read_term(text: str, vocabulary: Vocabulary = NO_FUNCTIONS) -> Term:
    return _read(text, vocabulary, None)


@lru_cache(maxsize=1 << 14)
def _read(text: str, vocabulary: Vocabulary, sort: Sort | None) -> Term:
    return _Parser(text, vocabulary).whole(sort)


def to_sympy(text: str, vocabulary: Vocabulary = NO_FUNCTIONS) -> sympy.Basic:
    """A claim or an expression as sympy, with nothing cancelled or evaluated.

    In an open vocabulary, a name that stands where a statement should is an event.
    """
    if vocabulary.is_open:
        vocabulary = vocabulary._replace(guesses_sets=True)
        events = _used_as_events(_Parser(text, vocabulary).parse(0))
        vocabulary = vocabulary._replace(events=vocabulary.events | events)
    return term_to_sympy(read_term(text, vocabulary))


class _Parser:
    def __init__(self, text: str, vocabulary: Vocabulary) -> None:
        if len(text) > MAX_LENGTH:
            raise InputError(f"a claim may have {MAX_LENGTH:,} characters, and this one has {len(text):,}")
        self.text = text.removeprefix("\ufeff").rstrip()
        self.tokens = [_Token("end", "", len(self.text))]
        for found in reversed(list(_TOKEN.finditer(self.text))):
            kind = str(found.lastgroup)
            word = found[kind] if kind == "quoted" else _SPELLINGS.get(found[kind], found[kind])
            self.tokens.append(_Token(kind, word, found.start(kind)))
        self.depth, self.vocabulary = 0, vocabulary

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
        hints = {
            "!": "; write factorial(n)",
            "\\": "; LaTeX is read by parse_latex",
            "%": "; use floor",
            ",": "; join statements with and, or give each by itself" * (wanted == "an operator"),
            "not": "; a law is stated as in Distributed(X, Normal(0, 1))"
            * (self.text[token.position] == "~"),
        }
        hint = "; write * for a product" if token.kind != "sign" or token.text == "(" else ""
        return self.error(f"expected {wanted}, not {token.text[:20]!r}{hints.get(token.text, hint)}", token)

    def expect(self, sign: str) -> None:
        if not self.accept(sign):
            raise self.unexpected(repr(sign))

    def whole(self, sort: Sort | None) -> Term:
        term = self.parse(0)
        if self.tokens[-1].kind != "end":
            raise self.unexpected("an operator")
        try:
            check_form(term)
            if sort:
                check_sort(term, sort)
        except InputError as error:
            names = sorted(_used_as_events(term))
            hint = f"; if {names[0]} is an event, declare it as one" if names else ""
            raise self.error(f"{error}{hint}") from None
        return term

    def make(self, op: str, *args: Term, name: str = "", indices: int = 0) -> Term:
        term = Term(op, *args, name=name, indices=indices)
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
        if self.peek() in _CONSTANTS:
            return self.constant(self.tokens.pop())
        if self.tokens[-1].kind not in ("number", "name", "quoted"):
            raise self.unexpected("a number, a name or '('")
        token = self.tokens.pop()
        return self.number(token) if token.kind == "number" else self.named(token)

    def constant(self, token: _Token) -> Term:
        name = token.text
        if name == "E" and self.peek() in ("(", "["):
            advice = "write Expectation(...) for a mean, or write * for a product"
            raise self.error(f"E is Euler's number; {advice}", token)
        if name in self.vocabulary.events:
            raise self.error(f"{name} is a constant; write `{name}` for your event, or rename it", token)
        return Term(name)

    def number(self, token: _Token) -> Term:
        digits, _, exponent = token.text.lower().partition("e")
        if len(exponent) > 6 or len(digits) + abs(int(exponent or 0)) > MAX_DIGITS:
            raise self.error(f"a number may have {MAX_DIGITS} digits; write a power instead", token)
        return terms.number(Fraction(token.text))

    def named(self, token: _Token) -> Term:
        name, known = token.text, self.vocabulary
        is_word = token.kind == "name" and name in WORDS
        applies = name in known.functions or name in known.predicates or (known.is_open and not is_word)
        if token.kind == "name" and not applies and self.accept("("):
            return self.call(token)
        if token.kind == "name" and name in RESERVED:
            raise self.error(f"{name} cannot be the name of a variable", token)
        if token.kind == "name" and not name.rstrip("'").isidentifier():
            raise self.error(f"{name} is not a name; write ** for a power", token)
        if not name.isprintable():
            raise self.error(f"the name {name!r} has a character that cannot be shown", token)
        indices = self.arguments("]") if self.accept("[") else []
        if name in NICKNAMES and any(index.is_statement for index in indices):
            raise self.error(f"{name}[...] is a family's entry; write {NICKNAMES[name]}(...)", token)
        if name in known.sets:
            raise self.error(
                f"{name} is a set; write Size({name}), In(h, {name}) or a range (h, {name})", token
            )
        is_applied = applies and self.accept("(")
        reals = self.arguments(")") if is_applied and not self.accept(")") else []
        if name in known.functions and not is_applied:
            raise self.error(f"{name} is declared a function, so write {name}(...)", token)
        op = (
            "predicate"
            if name in known.predicates
            else "call"
            if is_applied
            else "entry"
            if indices
            else "variable"
        )
        symbol = self.make(op, *indices, *reals, name=name, indices=len(indices))
        return self.make("Occurs", symbol) if name in known.events else symbol

    def arguments(self, closing: str) -> list[Term]:
        found = [self.parse(0)]
        while self.accept(","):
            found.append(self.parse(0))
        self.expect(closing)
        return found

    def call(self, token: _Token) -> Term:
        name = token.text
        if name in _BINDER_WORDS:
            return self.binder(token)
        if name in ("Derivative", "Limit"):
            return self.derivative(token) if name == "Derivative" else self.limit(token)
        if name == "Indicator":
            return self.make("Piecewise", *self.arguments(")"), terms.ONE, terms.ZERO)
        if name in _PROPERTIES or name == "Piecewise":
            return self.piecewise(token) if name == "Piecewise" else self.function_property(token)
        if name not in _CALLED and name != "Rational":
            advice = (
                f"declare it as one, or write {name}*(...) for a product or {name}[...] for a family's entry"
            )
            if name in NICKNAMES:
                advice = f"if you mean {NICKNAMES[name]}(...), write that; else {advice}"
            raise self.error(f"{name} is not a known function; {advice}", token)
        if name in AS_WRITTEN:
            self.refuse_bar(name)
        if name == "Independent":
            return self.independent()
        op = _CALLED.get(name, "/")
        if NAME in OPERATORS[op].takes:
            return self.with_name(token)
        args = [] if not OPERATORS[op].takes and self.accept(")") else self.arguments(")")
        if name == "Rational" and len(args) == 1 and args[0].op == "number":
            return args[0]
        if OPERATORS[op].sorts(len(args)) is None:
            raise self.error(f"{name} cannot take {len(args)} argument{'s' * (len(args) > 1)}", token)
        sorts = OPERATORS[op].sorts(len(args)) or ()
        args = [_as_group(arg) if sort is GROUP else arg for arg, sort in zip(args, sorts, strict=True)]
        return self.quotient(*args) if name == "Rational" else self.make(op, *args)

    def refuse_bar(self, name: str) -> None:
        """Directly within the brackets of Probability(A | B), a bar would be read as "or"."""
        depth = 0
        for token in reversed(self.tokens):
            sign = self.text[token.position] if token.kind == "sign" else ""
            depth += (sign in ("(", "[")) - (sign in (")", "]"))
            if depth < 0:
                return
            if sign in ("|", "∣") and not depth:
                given = "" if name in ("Independent", "Distributed") else f"{name}(..., Y) for given Y, "
                raise self.error(f"| is ambiguous here; write {given}Or(A, B) for either, or Abs(X)", token)

    def independent(self) -> Term:
        """Independent(X, Y, ...), or Independent(X[i], (i, low, high)) for entries."""
        members = [self.parse(0)]
        while self.accept(","):
            if len(members) == 1 and [token.text for token in self.tokens[-3:]][::2] == [",", "("]:
                self.expect("(")
                members = [self.make("Entries", *members, *self.range())]
                if self.peek() != ")":
                    raise self.unexpected("')' after the one range")
            else:
                members.append(self.parse(0))
        self.expect(")")
        return self.make("Independent", *map(_as_group, members))

    def piecewise(self, token: _Token) -> Term:
        pieces: list[tuple[Term, Term]] = []
        while self.accept("("):
            value = self.parse(0)
            self.expect(",")
            if self.accept("True") and self.accept(")") and self.accept(")"):
                for condition, earlier in reversed(pieces):
                    value = self.make("Piecewise", condition, earlier, value)
                return value
            pieces.append((self.parse(0), value))
            if not (self.accept(")") and self.accept(",")):
                break
        raise self.error("write Piecewise((value, condition), ..., (value, True))", token)

    def function_property(self, token: _Token) -> Term:
        name = self.tokens.pop().text if self.tokens[-1].kind in ("name", "quoted") else ""
        if not (name in self.vocabulary.functions or (self.vocabulary.is_open and name)) or not self.accept(
            ")"
        ):
            raise self.error(f"write {token.text}(f), where f is declared a function", token)
        s, t = terms.variable("s'"), terms.variable("t'")
        order = Term(_PROPERTIES[token.text], Term("call", s, name=name), Term("call", t, name=name))
        return Term("ForAllReal", Term("ForAllReal", Term("ITE", Term("<=", s, t), order, TRUE), s), t)

    def whole_name(self, names: frozenset[str], is_open: bool = False) -> Term | None:
        """One of these names, if it comes next."""
        token = self.tokens[-1]
        is_open |= self.vocabulary.guesses_sets and [t.text for t in self.tokens[-2:-1]] == [")"]
        if token.kind not in ("name", "quoted") or not (token.text in names or is_open):
            return None
        self.tokens.pop()
        indices = self.arguments("]") if token.text not in self.vocabulary.sets and self.accept("[") else []
        return self.make("whole", *indices, name=token.text, indices=len(indices))

    def with_name(self, token: _Token) -> Term:
        """An operator that takes the name of a set or of a function."""
        op, known, args = token.text, self.vocabulary, list[Term]()
        usage, is_of_set = USAGES[op], op in ("Size", "In")
        problem = f"write {usage}, where {'S is declared a set' if is_of_set else 'f is declared a function'}"
        for sort in OPERATORS[op].takes:
            if args and not self.accept(","):
                raise self.error(problem, token)
            if sort is not NAME:
                args.append(self.parse(0))
            elif name := self.whole_name(*[known.sets] if is_of_set else (known.functions, known.is_open)):
                args.append(name)
            else:
                raise self.error(problem, token)
        if not self.accept(")"):
            raise self.error(problem, token)
        return self.make(op, *args)

    def derivative(self, token: _Token) -> Term:
        """As in sympy: Derivative(t, x, y), and Derivative(t, x, 2) or Derivative(t, (x, 2)) for an order."""
        term, given = self.parse(0), list[Term]()
        while self.accept(","):
            x, *order = self.arguments(")") if self.accept("(") else [self.parse(0)]
            if any(part.op != "number" for part in order):
                raise self.error("the order of a derivative must be a number, as in (x, 2)", token)
            given += [x, *order]
        variables: list[Term] = []
        for before, x in itertools.pairwise([TRUE, *given]):
            is_order = x.op == "number" and x.value in range(1, MAX_ORDER + 1) and before.op == "variable"
            variables += [before] * (int(x.value) - 1) if is_order else [x]
        if not (self.accept(")") and variables and all(x.op == "variable" for x in variables)):
            raise self.error(f"write Derivative(term, x), or Derivative(term, x, 2) up to {MAX_ORDER}", token)
        for x in variables:
            term = self.make("DerivativeAt", self.make("AsFunction", term, x), x)
        return term

    def limit(self, token: _Token) -> Term:
        args = [self.parse(0)]
        while len(args) < 3 and self.accept(","):
            args.append(self.parse(0))
        if len(args) != 3 or args[1].op != "variable" or not self.accept(")"):
            one_side = "for one side, give the term values only there, as term + 0*sqrt(x - point) does"
            raise self.error(f"write Limit(term, x, point); {one_side}", token)
        return self.make("Limit", self.make("AsFunction", *args[:2]), args[2])

    def range(self) -> list[Term]:
        """What follows the bracket of (index, low, high), (x, condition) or (h, S)."""
        first = self.parse(0)
        if not self.accept(","):
            self.expect(")")
            return [first]
        if name := self.whole_name(self.vocabulary.sets):
            self.expect(")")
            return [first, *[self.make("Members", name)] * 2]
        return [first, *self.arguments(")")]

    def binder(self, token: _Token) -> Term:
        """As in sympy, the first of several ranges is the innermost. Conditions may mention them all."""
        word, body, ranges = token.text, self.parse(0), []
        while self.accept(","):
            ranges.append(self.range() if self.accept("(") else [self.parse(0)])
        is_any = word in QUANTIFIERS | terms.EXTREMES
        counts = (1, 2, 3) if is_any else (1,) if word == "AsFunction" else (3,)
        for _, *limits in ranges:
            if len(limits) == 1 and limits[0].op == "variable" and word in _OVER_SETS:
                raise self.error(
                    f"{limits[0]} is not declared a set; declare it, or give a range (index, low, high)",
                    token,
                )
        if not (
            self.accept(")") and ranges and all(len(r) in counts and r[0].op == "variable" for r in ranges)
        ):
            others = ", or (x, condition) or x alone for the reals" * is_any
            raise self.error(f"write {word}(term, (index, low, high)){others}", token)
        if word not in _OVER_SETS and any(limits[-1].op == "Members" for limits in ranges):
            raise self.error(f"{word} cannot run over a set", token)
        if word in terms.EXTREMES:
            return self.extreme(token, body, ranges)
        conditions = [limits[1] for limits in ranges if len(limits) == 2]
        if conditions:
            condition = self.make("And", *conditions) if conditions[1:] else conditions[0]
            body = self.make("ITE", condition, body, TRUE if word == "ForAll" else FALSE)
        for limits in ranges:
            if word == "Integral":
                body = self.make(word, self.make("AsFunction", body, limits[0]), *limits[1:])
            elif word in QUANTIFIERS and len(limits) < 3:
                body = self.make(f"{word}Real", body, limits[0])
            else:
                body = self.make(word, body, *limits)
        return body

    def extreme(self, token: _Token, body: Term, ranges: list[list[Term]]) -> Term:
        for place, (x, *limits) in enumerate(ranges):
            if any(inner[0].name in limit.free - x.free for inner in ranges[:place] for limit in limits):
                raise self.error(f"the range of {x} may not mention the variable of an earlier range", token)
            if len(limits) == 2:
                body = self.make(token.text, body, x, *limits)
            else:
                body = self.make(f"{token.text}Real", self.make("Where", *limits or [TRUE], body), x)
        return body


def _used_as_events(whole: Term) -> frozenset[str]:
    """The names that stand where there should be a statement."""
    places = (
        arg
        for part in terms.subterms(whole)
        for arg, sort in zip(part.args, _sorts_of(part), strict=False)
        if sort is STATEMENT
    )
    return frozenset(place.name for place in places if place.op in ("variable", "entry"))


def _sorts_of(term: Term) -> tuple[Sort, ...]:
    if term.op in OPERATORS:
        return OPERATORS[term.op].sorts(len(term.args)) or ()
    return (STATEMENT,) * (term.op in QUANTIFIERS)


def _as_group(term: Term) -> Term:
    """Where random variables are listed, a bare name may be that of a family."""
    symbol = term.args[0] if term.op == "Occurs" else term
    return Term("whole", name=symbol.name) if symbol.op == "variable" else term
