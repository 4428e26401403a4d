"""Terms: exact arithmetic, truth values, functions and finite sums. Trusted.

Equal terms are one object, so `is` compares them; `==` builds an equation.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from itertools import count, repeat
from numbers import Rational
from typing import Any, Literal, get_args

from boundkit.errors import InputError

Sort = Literal["bool", "int", "real"]
BINDERS = ("sum", "forall")  # their first argument is the variable that they bind
MOST_EXPONENT = 64

_terms: dict[tuple[Any, ...], Term] = {}
_fresh_numbers = count()


class Term:
    """`free` holds the variables and unknown functions that the value depends on.

    `hidden` is the part of `free` that is reached through a definition, and so cannot be replaced.
    """

    __slots__ = ("args", "free", "hidden", "op", "sort", "value")
    op: str
    args: tuple[Term, ...]
    sort: Sort
    value: Any
    free: frozenset[Any]
    hidden: frozenset[Any]
    __array_ufunc__ = None
    __hash__ = object.__hash__

    @property
    def left(self) -> Term:
        """The left side of =, < or <=, or of an operation. `a >= b` is held as `b <= a`."""
        return self.args[0]

    @property
    def right(self) -> Term:
        return self.args[1]

    @property
    def summand(self) -> Term:
        """The body of a sum."""
        return self.args[3]

    def __bool__(self) -> bool:
        raise InputError(f"`{self}` has no truth value yet: use If, &, | and ~, and `is` to compare terms")

    def __array_function__(self, function: Any, types: Any, args: Any, keywords: Any) -> Any:
        """Lets a step written for arrays, with `np.where`, run on terms."""
        rules: dict[str, Any] = {"where": If, "minimum": Min, "maximum": Max}
        return rules[function.__name__](*args) if function.__name__ in rules else NotImplemented

    def __repr__(self) -> str:
        from boundkit.theorems.logic.printing import as_text

        return as_text(self)

    def __add__(self, other: Any) -> Term:
        return build("+", self, other)

    def __radd__(self, other: Any) -> Term:
        return build("+", other, self)

    def __sub__(self, other: Any) -> Term:
        return build("-", self, other)

    def __rsub__(self, other: Any) -> Term:
        return build("-", other, self)

    def __neg__(self) -> Term:
        return build("*", -1, self)

    def __mul__(self, other: Any) -> Term:
        return build("*", self, other)

    def __rmul__(self, other: Any) -> Term:
        return build("*", other, self)

    def __truediv__(self, other: Any) -> Term:
        return build("/", self, other)

    def __rtruediv__(self, other: Any) -> Term:
        return build("/", other, self)

    def __floordiv__(self, other: Any) -> Term:
        return build("div", self, other)

    def __mod__(self, other: Any) -> Term:
        return build("mod", self, other)

    def __le__(self, other: Any) -> Term:
        return build("<=", self, other)

    def __lt__(self, other: Any) -> Term:
        return build("<", self, other)

    def __ge__(self, other: Any) -> Term:
        return build("<=", other, self)

    def __gt__(self, other: Any) -> Term:
        return build("<", other, self)

    def __eq__(self, other: Any) -> Term:  # type: ignore[override]
        return build("=", self, other)

    def __ne__(self, other: Any) -> Term:  # type: ignore[override]
        return ~build("=", self, other)

    def __and__(self, other: Any) -> Term:
        return And(self, other)

    def __or__(self, other: Any) -> Term:
        return Or(self, other)

    def __rand__(self, other: Any) -> Term:
        return And(other, self)

    def __ror__(self, other: Any) -> Term:
        return Or(other, self)

    def __abs__(self) -> Term:
        return If(self < 0, -self, self)

    def __pow__(self, exponent: Any) -> Term:
        if not isinstance(exponent, int) or not 1 <= exponent <= MOST_EXPONENT:
            raise InputError(
                f"an exponent must be one of 1 to {MOST_EXPONENT}, not {exponent}: use power or power2"
            )
        return self if exponent == 1 else self ** (exponent - 1) * self

    def __rpow__(self, base: Any) -> Term:
        raise InputError(f"`{self}` cannot be an exponent: use power2({self}) or power({self}, base)")

    def __invert__(self) -> Term:
        return build("not", self)


class Function:
    """Stands for every function of its kind. `takes` is a count of integers, or a list of sorts."""

    def __init__(self, name: str, takes: int | Iterable[Sort] = 1, gives: Sort = "real") -> None:
        self.name, self.gives = name, gives
        self.takes: tuple[Sort, ...] = tuple(repeat("int", takes) if isinstance(takes, int) else takes)
        if not {gives, *self.takes} <= set(get_args(Sort)):
            raise InputError(f"{name} can take and give only {', '.join(get_args(Sort))}")
        self.free: frozenset[Any] = frozenset([self])
        self.hidden: frozenset[Any] = frozenset()

    def __call__(self, *arguments: Any) -> Term:
        if len(arguments) != len(self.takes):
            raise InputError(f"{self.name} takes {len(self.takes)} arguments, not {len(arguments)}")
        return _node("call", tuple(map(as_term, arguments, self.takes)), self.gives, self)

    def __repr__(self) -> str:
        return self.name


def _node(op: str, args: tuple[Term, ...], sort: Sort, value: Any = None) -> Term:
    key = (op, sort, value, *map(id, args))
    term = _terms.get(key)
    if term is None:
        if op != "forall" and any(arg.op == "forall" for arg in args):
            raise InputError("a quantifier may stand only at the head of a hypothesis")
        term = _terms[key] = Term()
        term.op, term.args, term.sort, term.value = op, args, sort, value
        parts: list[Any] = [*args, value] if op == "call" else list(args)
        term.hidden = frozenset().union(*(part.hidden for part in parts))
        term.free = frozenset([term]) if op == "variable" else frozenset().union(*(p.free for p in parts))
        if op in BINDERS:
            term.free -= {args[0]}
    return term


def variables(names: str, sort: Sort) -> list[Term]:
    return [_node("variable", (), sort, name) for name in names.split()]


def fresh_variable(sort: Sort) -> Term:
    """A variable that no term has yet. `variables` cannot make it, since its name has a space."""
    return _node("variable", (), sort, f"fresh {next(_fresh_numbers)}")


def integers(names: str) -> list[Term]:
    """Integer variables, as in `k, i = integers("k i")` or `[k] = integers("k")`."""
    return variables(names, "int")


def reals(names: str) -> list[Term]:
    return variables(names, "real")


def as_term(value: Any, sort: Sort | None = None) -> Term:
    """`value` as a term of that sort. Where a number is wanted, a truth value counts as 1 or 0."""
    if isinstance(value, bool):
        value = _node("constant", (), "bool", value)
    elif isinstance(value, Rational):
        exact = Fraction(int(value.numerator), int(value.denominator))
        value = _node("constant", (), "int" if exact.denominator == 1 else "real", exact)
    elif not isinstance(value, Term):
        raise InputError(f"{value!r} is no term: use terms, integers and Fractions")
    if sort is None or value.sort == sort or (value.sort, sort) == ("int", "real"):
        return value
    if value.sort == "bool":
        return If(value, 1, 0)
    raise InputError(f"`{value}` is {value.sort}, where {sort} is needed")


OPERATIONS: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "<=": operator.le,
    "<": operator.lt,
    "=": operator.eq,
    "not": operator.not_,
}


def build(op: str, *arguments: Any, value: Any = None) -> Term:
    """Apply an operation, checking sorts and working out constants."""
    if op == "call":
        return value(*arguments)
    args = tuple(map(as_term, arguments))
    if op in BINDERS:
        return _bind(op, args, value)
    if op == "if":
        return If(*args)
    if op in ("and", "or", "not", "=>") or (op == "=" and args[0].sort == args[1].sort == "bool"):
        args, sort = tuple(as_term(arg, "bool") for arg in args), "bool"
    else:
        args = tuple(as_term(arg, "int" if op in ("div", "mod") else "real") for arg in args)
        sort = "bool" if op in ("<=", "<", "=") else "real" if op == "/" else _widest(args)
    if op in OPERATIONS and all(arg.op == "constant" for arg in args):
        return as_term(OPERATIONS[op](*(arg.value for arg in args)))
    if op in ("+", "-") and args[1].op == "constant":
        return _shifted(args[0], args[1].value if op == "+" else -args[1].value)
    return _node(op, args, sort)  # type: ignore[arg-type]


def _widest(args: Iterable[Term]) -> Sort:
    return "real" if any(arg.sort == "real" for arg in args) else "int"


def _shifted(term: Term, offset: Fraction) -> Term:
    """`term + offset` with constants gathered, so that (t + 1) - 1 is t."""
    if term.op == "+" and term.args[1].op == "constant":
        term, offset = term.args[0], offset + term.args[1].value
    args = (term, as_term(offset))
    return _node("+", args, _widest(args)) if offset else term


def _bind(op: str, args: tuple[Term, ...], notation: Any) -> Term:
    variable, *limits, body = args
    if variable.op != "variable" or (op == "sum" and variable.sort != "int"):
        raise InputError(f"`{variable}` cannot be bound: it must be a variable, and for a sum an integer")
    if variable in body.hidden or any(variable in limit.free for limit in limits):
        raise InputError(f"`{variable}` cannot be bound: a definition or a limit of the sum depends on it")
    body = as_term(body, "real" if op == "sum" else "bool")
    return _node(op, (variable, *(as_term(limit, "int") for limit in limits), body), body.sort, notation)


def If(condition: Any, then: Any, otherwise: Any) -> Term:
    condition, branches = as_term(condition, "bool"), (as_term(then), as_term(otherwise))
    if branches[0].sort == branches[1].sort == "bool":
        sort: Sort = "bool"
    else:
        branches = as_term(then, "real"), as_term(otherwise, "real")
        sort = _widest(branches)
    if condition.op == "constant":
        return branches[0 if condition.value else 1]
    return _node("if", (condition, *branches), sort)


def And(*parts: Any) -> Term:
    return build("and", *parts) if len(parts) > 1 else as_term(parts[0] if parts else True, "bool")


def Or(*parts: Any) -> Term:
    return build("or", *parts) if len(parts) > 1 else as_term(parts[0] if parts else False, "bool")


def Implies(premise: Any, conclusion: Any) -> Term:
    return as_term(conclusion, "bool") if as_term(premise) is TRUE else build("=>", premise, conclusion)


def Max(first: Any, second: Any) -> Term:
    return If(as_term(first) <= second, second, first)


def Min(first: Any, second: Any) -> Term:
    return If(as_term(first) <= second, first, second)


def Sum(index: Term, start: Any, stop: Any, body: Any) -> Term:
    """The sum over `range(start, stop)`, which is 0 if that is empty. Summing a condition counts."""
    return build("sum", index, start, stop, body)


def within(value: Any, start: Any, stop: Any) -> Term:
    """`start <= value < stop`."""
    return And(as_term(value) >= start, as_term(value) < stop)


TRUE = as_term(True)


def subterms(*terms: Term, bound: bool = True) -> Iterator[Term]:
    """Each distinct subterm once. Without `bound`, those that depend on a bound variable are left out."""
    seen: set[tuple[int, frozenset[Term]]] = set()
    stack: list[tuple[Term, frozenset[Term]]] = [(term, frozenset()) for term in reversed(terms)]
    while stack:
        term, scope = stack.pop()
        scope &= term.free
        if (id(term), scope) not in seen:
            seen.add((id(term), scope))
            if not scope:
                yield term
            if term.op in BINDERS and not bound:
                scope |= {term.args[0]}
            stack.extend((arg, scope) for arg in reversed(term.args))


class Lambda:
    """A function given by a term, to stand for an unknown function."""

    def __init__(self, parameters: Iterable[Term], body: Any) -> None:
        self.parameters, self.body = tuple(parameters), as_term(body)
        distinct = {p for p in self.parameters if isinstance(p, Term) and p.op == "variable"}
        if len(distinct) < len(self.parameters):
            raise InputError(f"the parameters {self.parameters} must be variables, each given once")
        if self.body.hidden.intersection(self.parameters):
            raise InputError(f"a definition in `{self.body}` depends on one of {self.parameters}")
        self.free = self.body.free.difference(self.parameters)

    def __call__(self, *arguments: Any) -> Term:
        return substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))


def substitute(term: Term, replacements: Mapping[Any, Any]) -> Term:
    """Put terms for variables and Lambdas for unknown functions, all at once and without capture."""
    values: dict[Any, Any] = {
        old: new if isinstance(old, Function) else as_term(new, old.sort)
        for old, new in replacements.items()
        if old in term.free and new is not old
    }
    if hidden := term.hidden.intersection(values):
        raise InputError(f"`{min(hidden, key=repr)}` cannot be replaced: a definition depends on it")
    done: dict[int, Term] = {}

    def visit(part: Term) -> Term:
        if part.free.isdisjoint(values):
            return part
        if id(part) not in done:
            done[id(part)] = rebuilt(part)
        return done[id(part)]

    def rebuilt(part: Term) -> Term:
        if part.op == "variable":
            return values[part]
        if part.op in BINDERS:
            variable, *limits, body = part.args
            taken = part.free.union(*(new.free for old, new in values.items() if old in part.free))
            renamed = variable
            while renamed in taken:
                [renamed] = variables(renamed.value + "'", variable.sort)
            body = substitute(body, {**values, variable: renamed})
            return build(part.op, renamed, *map(visit, limits), body, value=part.value)
        args = [visit(arg) for arg in part.args]
        if part.op == "call" and part.value in values:
            return as_term(values[part.value](*args), part.sort)
        return build(part.op, *args, value=part.value)

    return visit(term)
