"""The prover's terms. A term stays as it was written: nothing here cancels, reorders or evaluates."""

from __future__ import annotations

import itertools
import re
import weakref
from collections.abc import Callable, Collection, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, partial

RELATIONS = frozenset({"<=", "<", ">=", ">", "Eq", "Ne"})
CONNECTIVES = frozenset({"And", "Or", "Not", "Implies"})
# A binder's arguments are (body, index, low, high). The index runs over the integers from low to high.
BINDERS = frozenset({"Sum", "Product", "ForAll"})
CONSTANTS = frozenset({"E", "pi", "oo", "EulerGamma"})
PLAIN_NAME = re.compile(r"[^\W\d]\w*'*")
# Each function with its least and greatest number of arguments.
FUNCTIONS: dict[str, tuple[int, int | None]] = {
    **dict.fromkeys(["exp", "sqrt", "Abs", "floor", "ceiling", "cosh", "sinh", "tanh"], (1, 1)),
    **dict.fromkeys(["factorial", "inverse_factorial", "Not"], (1, 1)),
    **dict.fromkeys(["log", "harmonic"], (1, 2)),
    **dict.fromkeys(["binomial", "Eq", "Ne", "Implies"], (2, 2)),
    **dict.fromkeys(["Min", "Max", "And", "Or"], (1, None)),
}
RESERVED = frozenset({*FUNCTIONS, *BINDERS, *CONSTANTS, "Rational", "π", "and", "or", "not", "True", "False"})

_made: weakref.WeakValueDictionary[tuple, Term] = weakref.WeakValueDictionary()


class Term:
    """An expression or a statement. Equal terms are the same object, so `is` compares them.

    `op` is "number" (see `value`), "variable" or "entry" (see `name`; an entry is `e[i, j]`), one of
    `+ * / ** neg`, or the name of a function, constant, relation, connective or binder.
    """

    op: str
    args: tuple[Term, ...]
    name: str
    value: Fraction
    depth: int

    def __new__(cls, op: str, *args: Term, name: str = "", value: Fraction | None = None) -> Term:
        key = (op, args, name, value)
        term = _made.get(key)
        if term is None:
            term = super().__new__(cls)
            term.op, term.args, term.name, term.value = op, args, name, value or Fraction(0)
            term.depth = 1 + max((arg.depth for arg in args), default=0)
            _made[key] = term
        return term

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[str | Term, ...]]:
        """A copy or an unpickled term is made anew, so that equal terms stay the same object."""
        value = self.value if self.op == "number" else None
        return partial(Term, name=self.name, value=value), (self.op, *self.args)

    @property
    def is_statement(self) -> bool:
        return self.op in RELATIONS or self.op in CONNECTIVES or self.op == "ForAll"

    @cached_property
    def free(self) -> frozenset[str]:
        """The names of the free variables and of the families."""
        if self.op in BINDERS:
            body, index, low, high = self.args
            return (body.free - index.free) | low.free | high.free
        return frozenset([self.name] if self.name else []).union(*(arg.free for arg in self.args))

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset([self.op]).union(*(arg.ops for arg in self.args))

    @cached_property
    def text(self) -> str:
        """Claim text that reads back as a term with the same value and the same domain."""
        return _write(self)

    def __repr__(self) -> str:
        return self.text

    def __add__(self, other: Operand) -> Term:
        return add(self, as_term(other))

    def __radd__(self, other: Operand) -> Term:
        return add(as_term(other), self)

    def __sub__(self, other: Operand) -> Term:
        return add(self, -as_term(other))

    def __rsub__(self, other: Operand) -> Term:
        return add(as_term(other), -self)

    def __mul__(self, other: Operand) -> Term:
        return multiply(self, as_term(other))

    def __rmul__(self, other: Operand) -> Term:
        return multiply(as_term(other), self)

    def __truediv__(self, other: Operand) -> Term:
        return self if as_term(other) is ONE else Term("/", self, as_term(other))

    def __rtruediv__(self, other: Operand) -> Term:
        return as_term(other) / self

    def __pow__(self, other: Operand) -> Term:
        return self if as_term(other) is ONE else Term("**", self, as_term(other))

    def __neg__(self) -> Term:
        if self.op == "number":
            return number(-self.value)
        return self.args[0] if self.op == "neg" else Term("neg", self)


Operand = Term | int | Fraction


def number(value: int | Fraction) -> Term:
    return Term("number", value=Fraction(value))


def variable(name: str) -> Term:
    return Term("variable", name=name)


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else number(operand)


ZERO, ONE, INFINITY = number(0), number(1), Term("oo")


def relation(left: Operand, op: str, right: Operand) -> Term:
    return Term(op, as_term(left), as_term(right))


def _join(op: str, parts: tuple[Term, ...], neutral: Term) -> Term:
    flat = [arg for part in parts for arg in (part.args if part.op == op else [part]) if arg is not neutral]
    return Term(op, *flat) if len(flat) > 1 else flat[0] if flat else neutral


def add(*parts: Term) -> Term:
    return _join("+", parts, ZERO)


def multiply(*parts: Term) -> Term:
    return _join("*", parts, ONE)


TRUE = relation(0, "<=", 0)


def conjunction(*parts: Term) -> Term:
    return _join("And", parts, TRUE)


def conjuncts(statement: Term) -> list[Term]:
    if statement.op != "And":
        return [statement]
    return [part for arg in statement.args for part in conjuncts(arg)]


def is_infinite(limit: Term) -> bool:
    return limit is INFINITY or limit is -INFINITY


def within(index: Term, low: Term, high: Term) -> list[Term]:
    """The statements that put `index` between two limits, either of which may be infinite."""
    ends = [(low, relation(low, "<=", index)), (high, relation(index, "<=", high))]
    return [statement for limit, statement in ends if not is_infinite(limit)]


def subterms(term: Term, *, under_binders: bool = True) -> Iterator[Term]:
    """Each distinct subterm once, inner ones first."""
    seen: set[Term] = set()

    def visit(node: Term) -> Iterator[Term]:
        if node not in seen:
            seen.add(node)
            for arg in node.args if under_binders or node.op not in BINDERS else node.args[2:]:
                yield from visit(arg)
            yield node

    return visit(term)


def fresh_variable(stem: str, taken: Collection[str]) -> Term:
    names = itertools.chain([stem], (f"{stem}{count}" for count in itertools.count(1)))
    return variable(next(name for name in names if name not in taken))


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same operation on changed arguments."""
    return Term(term.op, *map(change, term.args), name=term.name) if term.args else term


def substitute(term: Term, values: Mapping[str, Term]) -> Term:
    """Replace free variables all at once, renaming any index that would capture a replacement."""
    done: dict[Term, Term] = {}

    def visit(node: Term) -> Term:
        if node.free.isdisjoint(values):
            return node
        if node.op == "variable":
            return values[node.name]
        if node not in done:
            done[node] = visit_binder(node) if node.op in BINDERS else rebuild(node, visit)
        return done[node]

    def visit_binder(node: Term) -> Term:
        body, index, low, high = node.args
        inner = {name: values[name] for name in body.free - index.free if name in values}
        taken = (body.free - index.free).union(*(value.free for value in inner.values()))
        renamed = fresh_variable(index.name, taken)
        body = substitute(body, inner | {index.name: renamed})
        return Term(node.op, body, renamed, visit(low), visit(high))

    return visit(term)


def instance(binder: Term, at: Term) -> Term:
    """The body of a sum, product or ForAll at one value of its index."""
    return substitute(binder.args[0], {binder.args[1].name: at})


def write_name(name: str) -> str:
    plain = PLAIN_NAME.fullmatch(name) and name.rstrip("'").isidentifier() and name not in RESERVED
    return name if plain else f"`{name}`"


def _tightness(term: Term) -> int:
    if term.op == "number":
        return 2 if term.value < 0 or term.value.denominator > 1 else 5
    return {"+": 1, "neg": 2, "*": 2, "/": 2, "**": 4}.get(term.op, 5)


def _bracket(term: Term, least: int) -> str:
    return term.text if _tightness(term) >= least else f"({term.text})"


def _write(term: Term) -> str:
    op, args = term.op, term.args
    match op:
        case "number":
            return str(term.value)
        case "variable":
            return write_name(term.name)
        case "entry":
            return f"{write_name(term.name)}[{', '.join(arg.text for arg in args)}]"
        case "+":
            rest = (_bracket(arg, 2) for arg in args[1:])
            return args[0].text + "".join(f" - {s[1:]}" if s[0] == "-" else f" + {s}" for s in rest)
        case "neg":
            return f"-({args[0].text})" if args[0].text[0] == "-" else f"-{_bracket(args[0], 2)}"
        case "*" | "/":
            return op.join([_bracket(args[0], 2), *(_bracket(arg, 3) for arg in args[1:])])
        case "**":
            return f"{_bracket(args[0], 5)}**{_bracket(args[1], 5)}"
        case "<=" | "<" | ">=" | ">":
            return f"{args[0].text} {op} {args[1].text}"
        case "Sum" | "Product" | "ForAll":
            return f"{op}({args[0].text}, ({', '.join(arg.text for arg in args[1:])}))"
    return f"{op}({', '.join(arg.text for arg in args)})" if args else op
