"""Terms and substitution. A term stays as it was written, unless `folded` is asked for."""

import itertools
import operator
import weakref
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache, partial, reduce
from typing import NamedTuple

from boundkit.kernel.language.writing import write

INEQUALITIES = ("<", "<=", ">", ">=")
RELATIONS = frozenset({*INEQUALITIES, "Eq", "Ne"})
CONNECTIVES = frozenset({"And", "Or", "Not", "Implies"})
# A binder's arguments are (body, index, low, high) over the integers, and (body, variable) over the reals.
OVER_REALS = frozenset({"ForAllReal", "ExistsReal"})
QUANTIFIERS = OVER_REALS | {"ForAll", "Exists"}
# Over the reals, the body of one of these is Where(condition, value).
REAL_EXTREMES = frozenset({"SupremumReal", "InfimumReal"})
EXTREMES = REAL_EXTREMES | {"Supremum", "Infimum"}
# AsFunction(t, x) is no number, but an argument for a mean or an integral. Entries is a group of those.
BINDERS = QUANTIFIERS | EXTREMES | {"Sum", "Product", "VectorSum", "AsFunction", "Entries"}
# Their first argument is a function of a real number, where that of a mean is a function of the outcome.
OF_FUNCTIONS = frozenset({"Integral", "DerivativeAt", "Limit"})
# (condition, then, otherwise), between numbers or statements. Only the branch that is taken needs a value.
CHOICES = frozenset({"Piecewise", "ITE"})
# What has a name: x; e[i, j], whose indices are integers; f(x) or f[i](x); and the last as a statement.
# "whole" names a set, a function or all the entries of a family: Size(S), Convex(f[t]), Independent(X).
SYMBOLS = frozenset({"variable", "entry", "call", "predicate", "whole"})
STATEMENTS = (RELATIONS | CONNECTIVES | QUANTIFIERS).union(
    ("Equivalent", "ITE", "predicate", "Occurs", "Independent", "Distributed"),
    ("AlmostAll", "AreIndependent", "IndependentEntries", "HasLaw"),
    ("In", "Convex", "Concave", "Lipschitz", "Smooth"),
)

_COMPARISONS = {"<=": operator.le, "<": operator.lt, "Eq": operator.eq}
_made: dict[tuple, weakref.ref[Term]] = {}  # a WeakValueDictionary takes twice as long
_recent: deque[Term] = deque(maxlen=20_000)  # kept alive, since most are soon made again
_NOUGHT = Fraction(0)


def _forget(made: dict[tuple, weakref.ref[Term]], key: tuple, dead: weakref.ref[Term]) -> None:
    if made.get(key) is dead:  # else it has been made again
        del made[key]


class Term:
    """An expression or a statement. Equal terms are the same object, so `is` compares them.

    `op` is "number" (see `value`), one of the SYMBOLS (see `name`), a binder, or an operator of the table.
    The first `indices` arguments of a symbol are integers, and the others real.
    """

    op: str
    args: tuple[Term, ...]
    name: str
    value: Fraction
    indices: int
    depth: int

    def __new__(
        cls, op: str, *args: Term, name: str = "", value: Fraction | None = None, indices: int = 0
    ) -> Term:
        indices = len(args) if op == "entry" else indices
        key = (op, args, name, None if value is None else value.as_integer_ratio(), indices)
        if (known := _made.get(key)) is None or (term := known()) is None:
            term = object.__new__(cls)
            term.op, term.args, term.name = op, args, name
            term.value, term.indices = value or _NOUGHT, indices
            term.depth = 1 + max([arg.depth for arg in args]) if args else 1
            _made[key] = weakref.ref(term, partial(_forget, _made, key))
            _recent.append(term)
        return term

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[str | Term, ...]]:
        """A copy or an unpickled term is made anew, so that equal terms stay the same object."""
        value = self.value if self.op == "number" else None
        return partial(Term, name=self.name, value=value, indices=self.indices), (self.op, *self.args)

    @property
    def is_statement(self) -> bool:
        return self.op in STATEMENTS

    @property
    def signature(self) -> tuple[str, int, int]:
        """How a symbol's name is used."""
        return self.op, self.indices, len(self.args)

    @cached_property
    def free(self) -> frozenset[str]:
        """The names of the free symbols."""
        if self.op in BINDERS:
            body, index, *limits = self.args
            return (body.free - index.free).union(*(limit.free for limit in limits))
        return frozenset([self.name] if self.name else []).union(*(arg.free for arg in self.args))

    @cached_property
    def symbols(self) -> frozenset[tuple[str, tuple[str, int, int]]]:
        """Each name in it, bound ones too, with how it is used."""
        return frozenset([(self.name, self.signature)] if self.name else []).union(
            *[a.symbols for a in self.args]
        )

    @cached_property
    def ops(self) -> frozenset[str]:
        return frozenset([self.op]).union(*(arg.ops for arg in self.args))

    @cached_property
    def text(self) -> str:
        """Claim text that reads back as a term with the same value and the same domain."""
        return write(self, exact=False)

    @cached_property
    def source(self) -> str:
        """With the brackets that make a term that was read, or `folded`, read back as this very term."""
        return write(self, exact=True)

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


@lru_cache(maxsize=4096)
def number(value: int | Fraction) -> Term:
    return Term("number", value=Fraction(value))


@lru_cache(maxsize=4096)
def variable(name: str) -> Term:
    return Term("variable", name=name)


def as_term(operand: Operand) -> Term:
    return operand if isinstance(operand, Term) else number(operand)


ZERO, ONE, INFINITY = number(0), number(1), Term("oo")
_BELOW_ALL = -INFINITY


def relation(left: Operand, op: str, right: Operand) -> Term:
    return Term(op, as_term(left), as_term(right))


def _join(op: str, parts: tuple[Term, ...], neutral: Term) -> Term:
    flat = [arg for part in parts for arg in (part.args if part.op == op else [part]) if arg is not neutral]
    return Term(op, *flat) if len(flat) > 1 else flat[0] if flat else neutral


def add(*parts: Term) -> Term:
    return _join("+", parts, ZERO)


def multiply(*parts: Term) -> Term:
    return _join("*", parts, ONE)


TRUE, FALSE = relation(0, "<=", 0), relation(0, "<", 0)


def indicator(statement: Term) -> Term:
    return Term("Piecewise", statement, ONE, ZERO)


def is_indicator(term: Term) -> bool:
    return term.op == "Piecewise" and term.args[1:] == (ONE, ZERO)


def ordered(inequality: Term) -> tuple[Term, ...]:
    """Its two sides, the smaller first."""
    return inequality.args if inequality.op[0] == "<" else inequality.args[::-1]


def conjunction(*parts: Term) -> Term:
    return _join("And", parts, TRUE)


def conjuncts(statement: Term) -> list[Term]:
    if statement.op != "And":
        return [statement]
    return [part for arg in statement.args for part in conjuncts(arg)]


def with_conjuncts(known: tuple[Term, ...], statements: Iterable[Term]) -> tuple[Term, ...]:
    """`known`, and after them those conjuncts of the statements that are new."""
    parts = dict.fromkeys([part for statement in statements for part in conjuncts(statement)])
    return known + tuple([part for part in parts if part not in known])


def is_infinite(limit: Term) -> bool:
    return limit is INFINITY or limit is _BELOW_ALL


def within(index: Term, low: Term = -INFINITY, high: Term = INFINITY) -> list[Term]:
    """The statements that put `index` between two limits, either of which may be infinite."""
    ends = [(low, relation(low, "<=", index)), (high, relation(index, "<=", high))]
    return [statement for limit, statement in ends if not is_infinite(limit)]


def set_of(binder: Term) -> str:
    """The name of the set that it runs over, if any. Both its limits are then Members(S)."""
    return binder.args[2].args[0].name if binder.args[2:] and binder.args[2].op == "Members" else ""


def is_subscript(x: Term, term: Term) -> bool:
    parts = term.args[2:] if term.op in BINDERS and term.args[1] is x else term.args
    is_here = term.op in ("entry", "call", "whole") and x in term.args[: term.indices]
    return is_here or any(is_subscript(x, part) for part in parts if x.name in part.free)


def strict_arguments(term: Term) -> tuple[Term, ...]:
    return term.args[2:] if term.op in BINDERS else term.args[:1] if term.op in CHOICES else term.args


def subterms(term: Term, *, under_binders: bool = True) -> Iterator[Term]:
    """Each distinct subterm once, inner ones first.

    Without `under_binders`, only those that have a value wherever the whole has: no bodies and no branches.
    """
    return iter(_subterms(term, under_binders))


@lru_cache(maxsize=2048)
def _subterms(term: Term, under_binders: bool) -> tuple[Term, ...]:
    seen: dict[Term, None] = {}
    _gather(term, under_binders, seen)
    return tuple(seen)


def _gather(term: Term, under_binders: bool, seen: dict[Term, None]) -> None:
    for arg in term.args if under_binders else strict_arguments(term):
        if not arg.args:
            seen[arg] = None
        elif arg not in seen:
            _gather(arg, under_binders, seen)
    seen[term] = None


def fresh_variable(stem: str, taken: Collection[str]) -> Term:
    names = itertools.chain([stem], (f"{stem}{count}" for count in itertools.count(1)))
    return variable(next(name for name in names if name not in taken))


def rebuild(term: Term, change: Callable[[Term], Term]) -> Term:
    """The same operation on changed arguments."""
    if not term.args:
        return term
    args = tuple([change(arg) for arg in term.args])
    return term if args == term.args else Term(term.op, *args, name=term.name, indices=term.indices)


def replaced(term: Term, parts: Mapping[Term, Term]) -> Term:
    """With these parts replaced as they are spelled, outermost first. Unlike `substitute`, it may capture."""
    return parts.get(term) or rebuild(term, lambda arg: replaced(arg, parts))


class Lambda(NamedTuple):
    """The function `head = body`. The head's arguments are distinct variables, as in f(x) or e[i, j]."""

    head: Term
    body: Term

    @property
    def parameters(self) -> list[str]:
        return [arg.name for arg in self.head.args]

    @property
    def free(self) -> frozenset[str]:
        return self.body.free.difference(self.parameters)

    def for_all(self, statement: Term) -> Term:
        """The statement at every value of the parameters."""
        for place, parameter in reversed(list(enumerate(self.head.args))):
            if place < self.head.indices:
                statement = Term("ForAll", statement, parameter, -INFINITY, INFINITY)
            else:
                statement = Term("ForAllReal", statement, parameter)
        return statement


Values = Mapping[str, Term | Lambda]


def substitute(term: Term, values: Values, *, fold: bool = False) -> Term:
    """Replace free symbols all at once, renaming any index that would capture a replacement.

    With `fold`, each part that changes is `folded`.
    """
    return _substituted(term, values, fold, {})


def _substituted(term: Term, values: Values, fold: bool, done: dict[Term, Term]) -> Term:
    if term.free.isdisjoint(values):
        return term
    if term not in done:
        done[term] = (_in_binder if term.op in BINDERS else _in_operation)(term, values, fold, done)
    return done[term]


def _in_operation(term: Term, values: Values, fold: bool, done: dict[Term, Term]) -> Term:
    value, args = values.get(term.name), [_substituted(arg, values, fold, done) for arg in term.args]
    if isinstance(value, Term) and term.op == "variable":
        return value
    if isinstance(value, Lambda) and value.head.signature == term.signature:
        return substitute(value.body, dict(zip(value.parameters, args, strict=True)), fold=fold)
    if fold and not term.name:
        return folded(term.op, *args)
    return Term(term.op, *args, name=term.name, indices=term.indices)


def _in_binder(term: Term, values: Values, fold: bool, done: dict[Term, Term]) -> Term:
    body, index, *limits = term.args
    inner = {name: values[name] for name in body.free - index.free if name in values}
    taken = (body.free - index.free).union(*(value.free for value in inner.values()))
    limits = [_substituted(limit, values, fold, done) for limit in limits]
    renamed = (
        _primed(index, taken.union(*(x.free for x in limits))) if fold else fresh_variable(index.name, taken)
    )
    if renamed is not index:
        inner[index.name] = renamed
    return Term(term.op, substitute(body, inner, fold=fold), renamed, *limits)


def _primed(index: Term, taken: frozenset[str]) -> Term:
    return _primed(variable(index.name + "'"), taken) if index.name in taken else index


@lru_cache(maxsize=1 << 14)
def instance(binder: Term, at: Term) -> Term:
    """The body of a binder at one value of its index."""
    return substitute(binder.args[0], {binder.args[1].name: at})


def folded(op: str, *args: Term) -> Term:
    """The operation with its constants worked out, so that (t + 1) - 1 is t."""
    if op in ("+", "*"):
        return reduce(_plus if op == "+" else _times, args)
    if op == "neg":
        return -args[0]
    if op in _COMPARISONS and args[0].op == args[1].op == "number":
        return TRUE if _COMPARISONS[op](args[0].value, args[1].value) else FALSE
    if op in (*CHOICES, "Not") and args[0] in (TRUE, FALSE):
        return (*args[1:], FALSE, TRUE)[args[0] is FALSE]
    return Term(op, *args)


def _plus(left: Term, right: Term) -> Term:
    *first, last = left.args if left.op == "+" else [left]
    if last.op == right.op == "number":
        parts = [*first, number(last.value + right.value)]
    else:
        parts = [*first, last, right]
    if parts[-1] is ZERO and len(parts) > 1:
        parts.pop()
    return Term("+", *parts) if len(parts) > 1 else parts[0]


def _times(left: Term, right: Term) -> Term:
    if left.op == right.op == "number":
        return number(left.value * right.value)
    return Term("*", *(left.args if left.op == "*" else [left]), right)
