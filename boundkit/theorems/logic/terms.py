"""Builders of the kernel's terms, with Python's operators: `==` builds an equation, and `is` compares.

Each symbol's sort is part of its name there: the integer j is j_0, the real x is x_1, and a function has a
number of its own. Sums are half-open here and closed there, and a/b is a times `inverse_or_0(b)`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import count, repeat
from numbers import Rational
from typing import Any, Literal, get_args

from boundkit.errors import InputError
from boundkit.kernel.language import terms as kernel
from boundkit.theorems.evidence import NotEstablished

Sort = Literal["bool", "int", "real"]
BINDERS = ("sum", "forall")  # their first argument is the variable that they bind
MOST_EXPONENT = 64
_KERNEL_OPS = {"and": "And", "or": "Or", "not": "Not", "=>": "Implies", "=": "Eq"}
_OPS = {op: own for own, op in _KERNEL_OPS.items()} | {"Equivalent": "=", "Piecewise": "if", "ITE": "if"}
_NAME = re.compile(r"(.*)_(\d+)('*)", re.DOTALL)
_VARIABLE_SORTS: tuple[Sort, ...] = ("int", "real")

_functions: dict[str, Function] = {}  # by their names in the kernel, or by the operators that they stand for
_numbers = count(len(_VARIABLE_SORTS))


class Term:
    """A number or a statement of the logic. Get them from `integers`, `reals` and `Function`.

    Terms take Python's arithmetic and comparisons, `abs`, `&`, `|`, `~` and `np.where`, so a step that is
    written for arrays runs on them too. `==` builds an equation, and `is` compares. In arithmetic a statement
    counts as 1 or 0. An exponent must be a whole number from 1 to 64. Every term has a value: `1/0` and
    `log(0)` are numbers of which nothing is known.

    Attributes
    ----------
    op : str
        The outermost operation.
    args : tuple[Term, ...]
        Its arguments.
    sort : str
        `"bool"`, `"int"` or `"real"`.
    free : frozenset
        The variables and functions that it depends on.
    hidden : frozenset
        Those of them that are reached through a definition, and so cannot be replaced.
    inner : object
        The kernel's term, of which this is a view.

    Examples
    --------
    >>> from boundkit.theorems.logic import reals
    >>> x, y = reals("x y")
    >>> (x + y >= 1).right
    x + y
    """

    __slots__ = ("args", "free", "hidden", "inner", "op", "sort", "value")
    __array_ufunc__ = None
    __hash__ = object.__hash__

    def __init__(
        self, inner: kernel.Term, op: str, args: tuple[Term, ...], sort: Sort, value: Any = None
    ) -> None:
        self.inner, self.op, self.args, self.sort, self.value = inner, op, args, sort, value
        parts: list[Term | Function] = [*args, value] if op == "call" else list(args)
        self.hidden: frozenset[Symbol] = frozenset().union(*[part.hidden for part in parts])
        self.free: frozenset[Symbol] = frozenset([self] * (op == "variable")).union(*[p.free for p in parts])
        if op in BINDERS:
            self.free = self.free - {args[0]} | self.hidden

    @property
    def left(self) -> Term:
        """The left side of =, < or <=, or of an operation. `a >= b` is held as `b <= a`."""
        return self.args[0]

    @property
    def right(self) -> Term:
        """The right side of =, < or <=, or of an operation."""
        return self.args[1]

    @property
    def summand(self) -> Term:
        """The body of a sum."""
        return self.args[3]

    def __bool__(self) -> bool:
        raise InputError(f"`{self}` has no truth value yet: use If, &, | and ~, and `is` to compare terms")

    def __array_function__(
        self, function: Callable[..., object], types: object, args: tuple[Operand, ...], keywords: object
    ) -> Term:
        """Lets a step written for arrays, with `np.where`, run on terms."""
        rules: dict[str, Callable[..., Term]] = {"where": If, "minimum": Min, "maximum": Max}
        return rules[function.__name__](*args) if function.__name__ in rules else NotImplemented

    def __repr__(self) -> str:
        from boundkit.theorems.logic.printing import as_text

        return as_text(self)

    def __add__(self, other: Operand) -> Term:
        return build("+", self, other)

    def __radd__(self, other: Operand) -> Term:
        return build("+", other, self)

    def __sub__(self, other: Operand) -> Term:
        return build("-", self, other)

    def __rsub__(self, other: Operand) -> Term:
        return build("-", other, self)

    def __neg__(self) -> Term:
        return build("*", -1, self)

    def __mul__(self, other: Operand) -> Term:
        return build("*", self, other)

    def __rmul__(self, other: Operand) -> Term:
        return build("*", other, self)

    def __truediv__(self, other: Operand) -> Term:
        return build("/", self, other)

    def __rtruediv__(self, other: Operand) -> Term:
        return build("/", other, self)

    def __floordiv__(self, other: Operand) -> Term:
        return build("div", self, other)

    def __mod__(self, other: Operand) -> Term:
        return build("mod", self, other)

    def __le__(self, other: Operand) -> Term:
        return build("<=", self, other)

    def __lt__(self, other: Operand) -> Term:
        return build("<", self, other)

    def __ge__(self, other: Operand) -> Term:
        return build("<=", other, self)

    def __gt__(self, other: Operand) -> Term:
        return build("<", other, self)

    def __eq__(self, other: Operand) -> Term:  # type: ignore[override]
        return build("=", self, other)

    def __ne__(self, other: Operand) -> Term:  # type: ignore[override]
        return ~build("=", self, other)

    def __and__(self, other: Operand) -> Term:
        return And(self, other)

    def __or__(self, other: Operand) -> Term:
        return Or(self, other)

    def __rand__(self, other: Operand) -> Term:
        return And(other, self)

    def __ror__(self, other: Operand) -> Term:
        return Or(other, self)

    def __abs__(self) -> Term:
        return If(self < 0, -self, self)

    def __pow__(self, exponent: Operand) -> Term:
        if not isinstance(exponent, int) or not 1 <= exponent <= MOST_EXPONENT:
            raise InputError(
                f"an exponent must be one of 1 to {MOST_EXPONENT}, not {exponent}: use power or power2"
            )
        return self if exponent == 1 else self ** (exponent - 1) * self

    def __rpow__(self, base: Operand) -> Term:
        raise InputError(f"`{self}` cannot be an exponent: use power2({self}) or power({self}, base)")

    def __invert__(self) -> Term:
        return build("not", self)


class Function:
    """An unknown function. A theorem about it holds for every function of its kind.

    Parameters
    ----------
    name
        Its name in formulas.
    takes
        How many integers it takes, or else a list with `"int"` or `"real"` for each argument.
    gives
        `"real"`, `"int"` or `"bool"`.
    op
        For the logic's own functions, such as `log`: the kernel's operator that it stands for.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, integers
    >>> f, [j] = Function("f"), integers("j")
    >>> f(j + 1) <= f(j)
    f(j + 1) ≤ f(j)
    """

    def __init__(
        self, name: str, takes: int | Iterable[Sort] = 1, gives: Sort = "real", *, op: str = ""
    ) -> None:
        self.name, self.gives, self.op = name, gives, op
        self.takes: tuple[Sort, ...] = tuple(repeat("int", takes) if isinstance(takes, int) else takes)
        if gives not in get_args(Sort) or not set(self.takes) <= set(_VARIABLE_SORTS):
            raise InputError(f"{name} can take only int and real, and give only these and bool")
        # With `op` it is one of the kernel's operators, for which nothing can be substituted.
        self.free: frozenset[Symbol] = frozenset([] if op else [self])
        self.hidden: frozenset[Symbol] = frozenset()
        self.symbol = op or f"{name.replace('`', '_')}_{next(_numbers)}"
        self.order = sorted(
            range(len(self.takes)), key=self.takes.__getitem__
        )  # the kernel has the integers first
        _functions[self.symbol] = self

    def __call__(self, *arguments: Operand) -> Term:
        if len(arguments) != len(self.takes):
            raise InputError(f"{self.name} takes {len(self.takes)} arguments, not {len(arguments)}")
        args = [as_term(arguments[place], self.takes[place]).inner for place in self.order]
        if self.op:
            return view(kernel.Term(self.op, *args))
        indices = self.takes.count("int")
        op = "predicate" if self.gives == "bool" else "entry" if 0 < indices == len(args) else "call"
        return view(kernel.Term(op, *args, name=self.symbol, indices=indices))

    def __repr__(self) -> str:
        return self.name


Symbol = Term | Function
Operand = Term | int | Fraction  # True and False too
# What may stand for a variable, or for a function.
Meaning = Operand | Callable[..., Operand]
Replacements = Mapping[Any, Meaning]  # by symbol
log = Function("log", ["real"], op="log_or_0")
"""The natural logarithm. Only `certify` and `by_prover` know its laws, and those of `exp` and `sqrt`."""
exp = Function("exp", ["real"], op="exp")
"""The exponential function."""
sqrt = Function("sqrt", ["real"], op="sqrt_or_0")
"""The square root."""
floor = Function("floor", ["real"], "int", op="floor")
"""The largest integer that is not above a number. `unfold(floor(x))` says so."""


def shown_name(symbol: str) -> str:
    return found[1] + found[3] if (found := _NAME.fullmatch(symbol)) else symbol


@cache
def _sort_of(symbol: str) -> Sort | None:
    if symbol in _functions:
        return _functions[symbol].gives
    return _VARIABLE_SORTS[int(found[2])] if (found := _NAME.fullmatch(symbol)) else None


def integer_names(symbols: Iterable[str]) -> set[str]:
    return {symbol for symbol in symbols if _sort_of(symbol) == "int"}


@cache
def view(inner: kernel.Term) -> Term:
    op, parts = inner.op, inner.args
    if inner in (kernel.TRUE, kernel.FALSE):
        return Term(inner, "constant", (), "bool", inner is kernel.TRUE)
    if op == "number":
        return Term(inner, "constant", (), "int" if inner.value.denominator == 1 else "real", inner.value)
    if op == "variable":
        return Term(inner, op, (), _sort_of(inner.name) or "real", shown_name(inner.name))
    if function := _functions.get(inner.name or op):
        in_order = (parts[function.order.index(place)] for place in range(len(parts)))
        return Term(inner, "call", tuple(map(view, in_order)), function.gives, function)
    if op == "Sum":
        op, parts = "sum", (parts[1], parts[2], kernel.folded("+", parts[3], kernel.ONE), parts[0])
    elif op in kernel.QUANTIFIERS:
        op, parts = "forall", (parts[1], parts[0])
    elif op in ("+", "*"):
        left, right = kernel.Term(op, *parts[:-1]) if parts[2:] else parts[0], parts[-1]
        inverse = {"neg": "-", "inverse_or_0": "/"}.get(right.op)
        op, parts = inverse or op, (left, right.args[0] if inverse else right)
    args = tuple(map(view, parts))
    is_real = op == "/" or any(arg.sort == "real" for arg in args)
    return Term(inner, _OPS.get(op, op), args, "bool" if inner.is_statement else "real" if is_real else "int")


def _variable(name: str, sort: Sort) -> Term:
    stem = name.rstrip("'")
    return view(kernel.variable(f"{stem.replace('`', '_')}_{_VARIABLE_SORTS.index(sort)}{name[len(stem) :]}"))


def variables(names: str, sort: Sort) -> list[Term]:
    return [_variable(name, sort) for name in names.split()]


def fresh_variable(sort: Sort) -> Term:
    """A variable that no term has yet. `variables` cannot make it, since its name has a space."""
    return _variable(f"fresh {next(_numbers)}", sort)


def integers(names: str) -> list[Term]:
    """Make integer variables, as in `k, i = integers("k i")` or `[k] = integers("k")`."""
    return variables(names, "int")


def reals(names: str) -> list[Term]:
    """Make real variables, as in `x, y = reals("x y")` or `[x] = reals("x")`."""
    return variables(names, "real")


def as_term(value: object, sort: Sort | None = None) -> Term:
    """`value` as a term of that sort. Where a number is wanted, a truth value counts as 1 or 0."""
    if isinstance(value, Term):
        pass
    elif isinstance(value, bool):
        value = view(kernel.TRUE if value else kernel.FALSE)
    elif isinstance(value, Rational):
        value = view(kernel.number(Fraction(int(value.numerator), int(value.denominator))))
    else:
        raise InputError(f"{value!r} is no term: use terms, integers and Fractions")
    if sort is None or value.sort == sort or (value.sort, sort) == ("int", "real"):
        return value
    if value.sort == "bool":
        return If(value, 1, 0)
    raise InputError(f"`{value}` is {value.sort}, where {sort} is needed")


def build(op: str, *arguments: Operand, value: Any = None) -> Term:
    """Apply an operation, checking sorts and working out constants."""
    if op == "call":
        return value(*arguments)
    args = tuple(map(as_term, arguments))
    if op != "forall" and any(arg.op == "forall" for arg in args):
        raise InputError("a quantifier may stand only at the head of a hypothesis")
    if op in BINDERS:
        return _bind(op, args)
    tests = [as_term(args[0], "bool").inner] if op == "if" else []
    args = args[len(tests) :]
    is_logic = op in ("and", "or", "not", "=>") or (
        op in ("=", "if") and args[0].sort == args[1].sort == "bool"
    )
    sort: Sort = "bool" if is_logic else "int" if op in ("div", "mod") else "real"
    parts = [as_term(arg, sort).inner for arg in args]
    if op in ("-", "/"):
        op, parts[1] = ("+", -parts[1]) if op == "-" else ("*", kernel.Term("inverse_or_0", parts[1]))
    op = {"=": ("Eq", "Equivalent"), "if": ("Piecewise", "ITE")}[op][is_logic] if op in ("=", "if") else op
    return view(kernel.folded(_KERNEL_OPS.get(op, op), *tests, *parts))


def _bind(op: str, args: tuple[Term, ...]) -> Term:
    variable, *limits, body = args
    if variable.op != "variable" or (op == "sum" and variable.sort != "int"):
        raise InputError(f"`{variable}` cannot be bound: it must be a variable, and for a sum an integer")
    if variable in body.hidden or any(variable in limit.free for limit in limits):
        raise InputError(f"`{variable}` cannot be bound: a definition or a limit of the sum depends on it")
    if op == "sum":
        start, stop = (as_term(limit, "int") for limit in limits)
        return view(
            kernel.Term("Sum", as_term(body, "real").inner, variable.inner, start.inner, (stop - 1).inner)
        )
    everywhere = [-kernel.INFINITY, kernel.INFINITY] * (variable.sort == "int")
    op = "ForAll" if everywhere else "ForAllReal"
    return view(kernel.Term(op, as_term(body, "bool").inner, variable.inner, *everywhere))


def If(condition: Operand, then: Operand, otherwise: Operand) -> Term:
    """The term that is `then` where the condition holds, and `otherwise` elsewhere."""
    return build("if", condition, then, otherwise)


def And(*parts: Operand) -> Term:
    """The statement that all the parts hold."""
    return build("and", *parts) if len(parts) > 1 else as_term(parts[0] if parts else True, "bool")


def Or(*parts: Operand) -> Term:
    """The statement that at least one of the parts holds."""
    return build("or", *parts) if len(parts) > 1 else as_term(parts[0] if parts else False, "bool")


def Implies(premise: Operand, conclusion: Operand) -> Term:
    """The statement that the conclusion holds where the premise does."""
    return as_term(conclusion, "bool") if as_term(premise) is TRUE else build("=>", premise, conclusion)


def Max(first: Operand, second: Operand) -> Term:
    """The larger of two terms."""
    return If(as_term(first) <= second, second, first)


def Min(first: Operand, second: Operand) -> Term:
    """The smaller of two terms."""
    return If(as_term(first) <= second, first, second)


def Sum(index: Term, start: Operand, stop: Operand, body: Operand) -> Term:
    """The sum over `range(start, stop)`, which is 0 if that is empty.

    Parameters
    ----------
    index
        An integer variable.
    start, stop
        The first index, and the one after the last.
    body
        A term in the index. A statement is counted.

    Examples
    --------
    >>> from boundkit.theorems.logic import Sum, integers
    >>> j, n = integers("j n")
    >>> Sum(j, 0, n, 2 * j + 1)
    Σ(0 ≤ j < n) (2·j + 1)
    """
    return build("sum", index, start, stop, body)


def within(value: Operand, start: Operand, stop: Operand) -> Term:
    """The statement `start <= value < stop`."""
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
    """A function given by a term, to stand for an unknown function in `Theorem.at` or `substitute`.

    Parameters
    ----------
    parameters
        Distinct variables.
    body
        Its value, as a term in them.
    """

    def __init__(self, parameters: Iterable[Term], body: Operand) -> None:
        self.parameters, self.body = tuple(parameters), as_term(body)
        distinct = {p for p in self.parameters if isinstance(p, Term) and p.op == "variable"}
        if len(distinct) < len(self.parameters):
            raise InputError(f"the parameters {self.parameters} must be variables, each given once")
        if self.body.hidden.intersection(self.parameters):
            raise InputError(f"a definition in `{self.body}` depends on one of {self.parameters}")
        self.free = self.body.free.difference(self.parameters)

    def __call__(self, *arguments: Operand) -> Term:
        return substitute(self.body, dict(zip(self.parameters, arguments, strict=True)))


def kernel_values(replacements: Replacements, *wholes: Term) -> dict[str, kernel.Term | kernel.Lambda]:
    """The replacements that bear on the terms, as the kernel takes them."""
    values: dict[str, kernel.Term | kernel.Lambda] = {}
    for old, new in replacements.items():
        if new is old or not any(old in whole.free for whole in wholes):
            continue
        if any(old in whole.hidden for whole in wholes):
            raise InputError(f"`{old}` cannot be replaced: a definition depends on it")
        if not isinstance(old, Function):
            values[old.inner.name] = as_term(new, old.sort).inner
            continue
        if not callable(new):
            raise InputError(f"{old} is a function, so its value must be a Lambda or a Python function")
        if not isinstance(new, Lambda):
            parameters = list(map(fresh_variable, old.takes))
            new = Lambda(parameters, new(*parameters))
        if tuple(parameter.sort for parameter in new.parameters) != old.takes:
            raise NotEstablished(f"the function must take {old.takes}")
        values[old.symbol] = kernel.Lambda(old(*new.parameters).inner, as_term(new.body, old.gives).inner)
    return values


def substitute(term: Term, replacements: Replacements) -> Term:
    """Put terms for variables and Lambdas for unknown functions, all at once and without capture."""
    return view(kernel.substitute(term.inner, kernel_values(replacements, term), fold=True))
