"""Between sympy expressions and the prover's terms. Neither direction simplifies anything."""

from collections.abc import Collection
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction
from sympy.functions.elementary.piecewise import ExprCondPair

from boundkit.errors import InputError
from boundkit.kernel.language import statistics, terms
from boundkit.kernel.language.claims import MAX_DEPTH, MAX_DIGITS
from boundkit.kernel.language.operators import OPERATORS, elementary
from boundkit.kernel.language.sympy_operations import (
    Entries,
    Exists,
    ForAll,
    Operation,
    Quantifier,
    operation,
)
from boundkit.kernel.language.sympy_stats import is_from_stats, is_random_variable, law_of, operator_of
from boundkit.kernel.language.terms import Term

_CLASSES = {op: getattr(sympy, record.sympy or op) for op, record in OPERATORS.items() if record.sympy != ""}
_OPS = {kind: op for op, kind in _CLASSES.items() if OPERATORS[op].takes}
_KNOWN_BY_NAME = {record.name for record in statistics.RECORDS}  # their definitions would say less


def term_to_sympy(term: Term) -> sympy.Basic:
    args = [term_to_sympy(arg) for arg in term.args]
    match term.op:
        case "number":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case "variable" | "whole":
            return sympy.Symbol(term.name)
        case "entry":
            return sympy.Indexed(sympy.IndexedBase(term.name), *args)
        case "+":
            return sympy.Add(*args, evaluate=False)
        case "*":
            return _product(args)
        case "neg":
            return -sympy.oo if args[0] is sympy.oo else _product([sympy.S.NegativeOne, *args])
        case "/":
            return _product([args[0], sympy.Pow(args[1], -1, evaluate=False)])
        case "**":
            return sympy.Pow(*args, evaluate=False)
        case "sqrt":
            return sympy.Pow(args[0], sympy.S.Half, evaluate=False)
        case "inverse_factorial":
            return sympy.Pow(sympy.factorial(args[0], evaluate=False), -1, evaluate=False)
        case "call":
            return sympy.Function(term.name)(*args)
        case "predicate":
            return sympy.Gt(sympy.Function(term.name)(*args), 0, evaluate=False)
        case "Piecewise":
            rest = args[2].args if term.args[2].op == "Piecewise" else [ExprCondPair(args[2], True)]
            first = sympy.Basic.__new__(ExprCondPair, args[1], args[0])
            return sympy.Basic.__new__(sympy.Piecewise, first, *rest)  # see `_with_limits`
        case "ForAll" | "Exists" | "ForAllReal" | "ExistsReal":
            kind, otherwise = (ForAll, terms.TRUE) if term.op.startswith("ForAll") else (Exists, terms.FALSE)
            if term.op in terms.OVER_REALS and term.args[0].op == "ITE" and term.args[0].args[2] is otherwise:
                condition, body = map(term_to_sympy, term.args[0].args[:2])
                return kind(body, (args[1], condition))
            return kind(args[0], args[1:])
        case "Sum" | "Product":
            return _with_limits(getattr(sympy, term.op), *args)
        case "Integral":
            return _with_limits(sympy.Integral, *args[0].args, *args[1:])
        case "Entries":
            return Entries(args[0], sympy.Tuple(*args[1:]))
        case "ITE":
            return sympy.Basic.__new__(sympy.ITE, *args)  # its own constructor simplifies
    if term.op in _CLASSES:
        return _CLASSES[term.op](*args, evaluate=False) if args else _CLASSES[term.op]
    if term.op in _KNOWN_BY_NAME or elementary(term) is term:
        return operation(term.op, *args)
    return term_to_sympy(elementary(term))


def _with_limits(kind: type[sympy.Expr], body: sympy.Expr, *limits: sympy.Basic) -> sympy.Expr:
    """sympy's constructor would move the cases of a Piecewise to the top, even out of a mean."""
    if not body.has(sympy.Piecewise):
        return kind(body, limits)
    whole = sympy.Expr.__new__(kind, body, sympy.Tuple(*limits))
    whole.is_commutative = True
    return whole


def _product(factors: list[sympy.Basic]) -> sympy.Basic:
    flat = [part for factor in factors for part in sympy.Mul.make_args(factor) if part is not sympy.S.One]
    return sympy.Mul(*flat, evaluate=False)


def sympy_to_term(expression: Any, functions: Collection[str] = ()) -> Term:
    """An undefined function of sympy's is a family, unless it is named in `functions`."""
    if isinstance(expression, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(
            f"sympy had already reduced this to {expression}, and its answer is not a proof; "
            "give it as text, or build it with evaluate=False"
        )
    if not isinstance(expression, sympy.Basic):
        raise InputError(f"expected text or a sympy expression, not {type(expression).__name__}")
    return SympyReader(functions).read(expression, 0)


class SympyReader:
    def __init__(self, functions: Collection[str]) -> None:
        self.functions = functions
        self.indices: dict[sympy.Basic, Term] = {}

    def read(self, node: sympy.Basic, depth: int) -> Term:
        if depth > MAX_DEPTH:
            raise InputError(f"the claim is nested more than {MAX_DEPTH} deep")
        if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral | Quantifier | Entries):
            return self.binder(type(node).__name__, node.args[0], node.args[1:], depth)
        if isinstance(node, sympy.Symbol | sympy.Idx):
            return self.indices.get(node) or terms.variable(name_of(node))
        if is_random_variable(node):
            return self.random_variable(node)
        if isinstance(node, Operation) or is_from_stats(node):
            op = type(node).__name__ if isinstance(node, Operation) else operator_of(node)
            return Term(op, *(self.read(arg, depth + 1) for arg in node.args))
        if isinstance(node, sympy.Indexed | AppliedUndef):
            indices = node.indices if isinstance(node, sympy.Indexed) else node.args
            op = "call" if (name := name_of(owner_of(node))) in self.functions else "entry"
            return Term(op, *(self.read(index, depth + 1) for index in indices), name=name)
        if isinstance(node, sympy.Piecewise):
            return self.piecewise(node.args, depth)
        if not node.args:
            return _constant(node)
        return _combine(node, [self.read(arg, depth + 1) for arg in node.args])

    def random_variable(self, variable: Any) -> Term:
        _, parameters = law_of(variable) or ("", ())
        if bound := self.indices.keys() & sympy.Tuple(variable.symbol, *parameters).free_symbols:
            raise InputError(
                f"the random variable {variable} would change with the index {bound.pop()}; "
                f"give the claim as text, with a family {variable}[i]"
            )
        return terms.variable(name_of(variable))

    def piecewise(self, pieces: tuple[sympy.Tuple, ...], depth: int) -> Term:
        if not pieces:
            raise InputError("a Piecewise must end in (value, True), so that it has a value everywhere")
        (value, condition), *rest = pieces
        if condition is sympy.true:
            return self.read(value, depth + 1)
        parts = (
            self.read(condition, depth + 1),
            self.read(value, depth + 1),
            self.piecewise(tuple(rest), depth + 1),
        )
        return Term("Piecewise", *parts)

    def binder(self, op: str, body: sympy.Basic, ranges: tuple[sympy.Tuple, ...], depth: int) -> Term:
        if not ranges:
            return self.read(body, depth + 1)
        index, *limits = ranges[-1]
        if len(limits) != 2 and op not in terms.QUANTIFIERS:
            raise InputError(f"{'an' if op == 'Integral' else 'a'} {op} needs both of its limits")
        if is_from_stats(index):
            raise InputError(f"{index} is random, so {op} cannot run over it")
        if len(limits) != 2 and index.assumptions0 not in (
            sympy.Dummy().assumptions0,
            sympy.Dummy(real=True).assumptions0,
        ):
            raise InputError(f"{index} runs over the reals here, but declares more; put that in its range")
        # sympy tells apart symbols that share a name, and text does not.
        others = [s for part in (body, *ranges[:-1]) for s in part.free_symbols if s != index]
        taken = {self.read(s, 0).name for s in others if not isinstance(s, sympy.Indexed)}
        outer, name = self.indices, terms.fresh_variable(name_of(index), taken)
        ends = [self.read(limit, depth + 1) for limit in limits if limits[1:]]
        self.indices = outer | {index: name}
        inner = self.binder(op, body, ranges[:-1], depth + 1)
        if len(limits) == 1:
            inner = Term(
                "ITE", self.read(limits[0], depth + 1), inner, terms.TRUE if op == "ForAll" else terms.FALSE
            )
        self.indices = outer
        if op == "Integral":
            return Term(op, Term("AsFunction", inner, name), *ends)
        return Term(op, inner, name, *ends) if ends else Term(f"{op}Real", inner, name)


def name_of(symbol: Any) -> str:
    """The name of a symbol, or of a family."""
    symbol = symbol.symbol if is_random_variable(symbol) else symbol
    if not isinstance(symbol, sympy.Symbol | sympy.Idx | sympy.IndexedBase | UndefinedFunction):
        raise InputError(f"expected the name of a variable or of a family, not {symbol!r:.60}")
    name = f"{symbol.name}_{symbol.dummy_index}" if isinstance(symbol, sympy.Dummy) else symbol.name
    if "`" in name or not name.isprintable() or not name:
        raise InputError(f"{name!r} cannot be the name of a variable")
    return name


def owner_of(node: sympy.Basic) -> Any:
    """The family of an entry, or else the symbol itself."""
    return node.base if isinstance(node, sympy.Indexed) else node.func if node.is_Function else node


def _constant(node: sympy.Basic) -> Term:
    if node.is_Rational:
        if max(abs(node.p), node.q) >= 10**MAX_DIGITS:
            raise InputError(f"a number may have {MAX_DIGITS} digits; give the claim as text, with a power")
        return terms.number(Fraction(node.p, node.q))
    if node.is_Float:
        if node and not sympy.Float("1e-300") < abs(node) < sympy.Float("1e300"):
            raise InputError(f"give {node} as an exact number")
        return terms.number(Fraction(repr(float(node)) if node._prec == 53 else str(node)))
    if node is -sympy.oo:
        return -terms.INFINITY
    for name, constant in _CLASSES.items():
        if node is constant:
            return Term(name)
    raise InputError(f"{node} cannot be part of a claim; sympy may have evaluated a part of it already")


def _combine(node: sympy.Basic, args: list[Term]) -> Term:
    if node.is_Add:
        return terms.add(*sorted(args, key=lambda arg: (arg.text[0] == "-", arg.op == "number")))
    if node.is_Mul:
        return _fraction(args)
    if node.is_Pow:
        base, exponent = args
        size = abs(exponent.value) if exponent.op == "number" else None
        if size is None:
            return base**exponent
        power = Term("sqrt", base) if size == Fraction(1, 2) else base**size
        return 1 / power if exponent.value < 0 else power
    if isinstance(node, sympy.Mod):
        return args[0] - args[1] * Term("floor", args[0] / args[1])
    if isinstance(node, sympy.UnevaluatedExpr):
        return args[0]
    for kind in type(node).__mro__:
        if kind in _OPS:
            return Term(_OPS[kind], *args)
    if type(node).__name__ in _KNOWN_BY_NAME and type(node).__module__.startswith("boundkit."):
        return Term(type(node).__name__, *args)
    raise InputError(f"{type(node).__name__} is not a function that the prover knows")


def _fraction(factors: list[Term]) -> Term:
    above, below, negative = [], [], False
    for factor in factors:
        if factor.op == "number":
            negative ^= factor.value < 0
            above.append(terms.number(abs(factor.value.numerator)))
            below.append(terms.number(factor.value.denominator))
        elif factor.op == "/" and factor.args[0] is terms.ONE:
            below.append(factor.args[1])
        else:
            above.append(factor)
    whole = terms.multiply(*above) / terms.multiply(*below)
    return -whole if negative else whole
