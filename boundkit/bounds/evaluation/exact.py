"""Exact values: rationals stay rational, and the rest becomes a sympy expression."""

import math
from collections.abc import Callable, Set
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import cast

import sympy
from flint import ctx, fmpq, fmpz

from boundkit.arrays import Array
from boundkit.bounds.evaluation.balls import PRECISIONS, as_fraction, enclosure, in_flint, signs_in
from boundkit.bounds.evaluation.walker import (
    NO_VALUES,
    SIGNS_OF,
    Undefined,
    Values,
    outermost_range,
    rule_for,
)
from boundkit.errors import InputError
from boundkit.kernel import faults
from boundkit.kernel.language.operators import OPERATORS, domain, integer_arguments
from boundkit.kernel.language.sympy_terms import term_to_sympy
from boundkit.kernel.language.terms import Term, relation, variable
from boundkit.kernel.values import EXACT, EXACT_BITS_PER_BIT
from boundkit.notation import functions
from boundkit.notation.numbers import ExactNumber, is_rational

type Truth = bool | sympy.Basic  # the condition itself, where it is not decided

MOST_TERMS = 1_000_000
MOST_IRRATIONAL_TERMS = 20_000
MOST_BITS = 2**22  # a power, factorial or binomial that would be longer is left as it is written
_LONG = 2**4096  # Python's gcd takes a time that grows with the square of the length, and FLINT's does not
# The bits in an exact value. They are asked first, since the kernel would give a longer one as a slow ball.
_LENGTHS: dict[str, Callable[..., int]] = {
    "factorial": lambda n: n * n.bit_length(),
    "binomial": lambda n, k: min(n, min(k, n - k) * n.bit_length()),
}


def exactly(expression: sympy.Expr, values: Values = NO_VALUES) -> ExactNumber:
    """An int or a Fraction where the value is seen to be rational, and otherwise a sympy expression."""
    return Exact(values).value(expression)


def truth(condition: sympy.Basic, values: Values = NO_VALUES) -> bool | None:
    """Whether a condition is defined and holds. None if it depends on a symbol, or is too close to call."""
    holds = Exact(values).holds(condition)
    return holds if isinstance(holds, bool) else None


def partly(formula: sympy.Basic, values: Values = NO_VALUES) -> sympy.Basic:
    """An expression or a condition with the values put in, always as sympy."""
    return _in_sympy(exactly(formula, values))


class Exact:
    def __init__(self, values: Values = NO_VALUES) -> None:
        self.values = dict(values)

    def value(self, node: sympy.Basic) -> ExactNumber:
        return rule_for(Exact, node.__class__)(self, node)

    def arguments(self, node: sympy.Basic) -> list[ExactNumber]:
        return [self.value(argument) for argument in node.args]

    def holds(self, condition: sympy.Basic) -> Truth:
        try:
            return self.value(condition)
        except Undefined:
            return False

    @staticmethod
    def signs(value: ExactNumber) -> Set[int]:
        """The signs that a value may have."""
        if is_rational(value):
            return {(value > 0) - (value < 0)}
        value = _in_sympy(value)
        if value.free_symbols:
            ruled_out = {-1: value.is_nonnegative, 0: value.is_nonzero, 1: value.is_nonpositive}
            return {sign for sign, out in ruled_out.items() if not out}
        attempts = (signs_in(enclosure(value, bits=bits)) for bits in PRECISIONS)
        return next((signs for signs in attempts if len(signs) == 1), {-1, 0, 1})

    def on_rational(self, node: sympy.Rational) -> int | Fraction:
        return int(node.p) if node.q == 1 else Fraction(node.p, node.q)

    def on_numbersymbol(self, node: sympy.Basic) -> ExactNumber:
        return node

    on_float = on_infinity = on_numbersymbol

    def on_symbol(self, node: sympy.Basic) -> ExactNumber:
        return self.values.get(node.name, node)

    on_idx = on_symbol

    def on_add(self, node: sympy.Basic) -> ExactNumber:
        return _total(self.arguments(node))

    def on_mul(self, node: sympy.Basic) -> ExactNumber:
        return _product(self.arguments(node))

    def on_pow(self, node: sympy.Basic) -> ExactNumber:
        base, exponent = self.arguments(node)
        if is_rational(base) and _is_whole(exponent) and (base or exponent >= 0):
            size = max(base.numerator.bit_length(), base.denominator.bit_length()) - 1
            if size * abs(int(exponent)) > MOST_BITS:
                return _as_written(sympy.Pow, base, exponent)
            if exponent == -1:  # the commonest, and several times quicker so
                return Fraction(1, base)
            return (base if exponent > 0 else Fraction(base)) ** int(exponent)
        if not (_is_whole(exponent) and exponent >= 0):
            sign = self.signs(base)
            if sign == {0} and self.signs(exponent) == {-1}:
                raise Undefined(f"it divides by {node.base}, which is 0")
            if sign == {-1} and not _is_whole(exponent) and _in_sympy(exponent).is_number:
                raise Undefined(f"it takes a root of {node.base}, which is negative")
        return _applied(sympy.Pow, base, exponent)

    def on_log(self, node: sympy.Basic) -> ExactNumber:
        if len(node.args) == 2:
            top, bottom = (self.value(sympy.log(argument, evaluate=False)) for argument in node.args)
            if bottom == 0:
                raise Undefined(f"it takes a logarithm to the base {node.args[1]}, which is 1")
            return _product([top, _applied(sympy.Pow, bottom, -1)])
        # A power such as (2m)**K is taken out of the logarithm, so that it is never formed.
        terms, factors = [], []
        for factor in sympy.Mul.make_args(node.args[0]):
            base = self.value(factor.base) if factor.is_Pow and factor.exp != -1 else 0
            if self.signs(base) == {1}:
                terms.append(_product([self.value(factor.exp), _logarithm(base)]))
            else:
                factors.append(self.value(factor))
        rest = _product(factors)
        _check_domain(node, [rest])
        return _total([_logarithm(rest), *terms])

    def on_function(self, node: sympy.Basic) -> ExactNumber:
        name, arguments = type(node).__name__, self.arguments(node)
        if name in _LENGTHS and all(map(_is_whole, arguments)):
            with suppress(faults.Undefined), ctx.workprec(MOST_BITS // EXACT_BITS_PER_BIT):
                if _LENGTHS[name](*map(int, arguments)) <= MOST_BITS:
                    return as_fraction(EXACT[name](*map(in_flint, arguments)))
        _check_domain(node, arguments)
        return (_as_written if name in _LENGTHS else _applied)(node.func, *arguments)

    def on_binomial(self, node: sympy.Basic) -> ExactNumber:
        """By FLINT, which at a million is five hundred times as quick as the kernel's `math.comb`."""
        n, k = self.arguments(node)
        if _is_whole(n) and _is_whole(k) and 0 <= k <= n < 2**64:
            n, k = int(n), int(k)
            if _LENGTHS["binomial"](n, k) <= MOST_BITS:
                return Fraction(int(fmpz.bin_uiui(n, k)))
        return self.on_function(node)

    def on_gamma(self, node: sympy.Basic) -> ExactNumber:
        _check_domain(node, arguments := self.arguments(node))
        (value,) = arguments
        if _is_whole(value):
            return self.on_function(_as_written(sympy.factorial, value - 1))
        is_long = is_rational(value) and not -MOST_IRRATIONAL_TERMS < value < MOST_IRRATIONAL_TERMS
        return (_as_written if is_long else _applied)(sympy.gamma, value)

    def on_abs(self, node: sympy.Basic) -> ExactNumber:
        (value,) = self.arguments(node)
        signs = self.signs(value) - {0}
        return _product([*signs, value]) if len(signs) < 2 else _as_written(sympy.Abs, value)

    def on_minmaxbase(self, node: sympy.Basic) -> ExactNumber:
        better = 1 if node.func is sympy.Max else -1
        best, *others = self.arguments(node)
        undecided = []
        for value in others:
            signs = self.signs(_difference(value, best))
            if -better not in signs:
                best = value
            elif better in signs:
                undecided.append(value)
        undecided = [value for value in undecided if better in self.signs(_difference(value, best))]
        return _as_written(node.func, best, *undecided) if undecided else best

    def on_roundfunction(self, node: sympy.Basic) -> ExactNumber:
        (value,) = self.arguments(node)
        up = isinstance(node, sympy.ceiling)
        if is_rational(value):
            return math.ceil(value) if up else math.floor(value)
        rounded = _as_written(functions.ceiling if up else sympy.floor, value)
        if rounded.free_symbols:
            return value if _in_sympy(value).is_integer else rounded
        attempts = (enclosure(rounded, bits=bits) for bits in PRECISIONS)
        return next((int(whole.p) for whole in attempts if isinstance(whole, fmpq)), rounded)

    def on_harmonic(self, node: sympy.Basic) -> ExactNumber:
        """Added in pairs, which at 60,000 terms is ten times as quick as the kernel's running sum."""
        _check_domain(node, arguments := self.arguments(node))
        count, power, *_ = *arguments, 1
        if _is_whole(count) and _is_whole(power) and 64 * count * max(1, power, -power) <= MOST_BITS:
            return _long_total([fmpq(term) ** -int(power) for term in range(1, int(count) + 1)])
        return _as_written(sympy.harmonic, *arguments)

    def on_indexed(self, node: sympy.Basic) -> ExactNumber:
        base, *indices = node.args
        place, entry = (
            [self.value(index) for index in indices],
            cast("Array | None", self.values.get(base.name)),
        )
        if entry is None:
            return base[tuple(map(_in_sympy, place))]
        for index in place:
            if not is_rational(index):
                raise InputError(f"{base} is given, so the index of {node} must have a value too")
            if index.denominator != 1 or not 0 < index <= len(entry):
                raise Undefined(f"it reads entry {index} of {base}, whose entries are 1 to {len(entry)}")
            entry = entry[index.numerator - 1]
        return entry

    def on_exprwithintlimits(self, node: sympy.Basic) -> ExactNumber:
        term, index, first, last = outermost_range(node)
        low, high = self.value(first), self.value(last)
        if any(is_rational(end) and not _is_whole(end) for end in (low, high)):
            raise Undefined(f"{index} runs from {low} to {high}, which are not both integers")
        inner = Exact(self.values)
        if not (is_rational(low) and is_rational(high)):
            inner.values.pop(index.name, None)
            return node.func(_in_sympy(inner.value(term)), (index, _in_sympy(low), _in_sympy(high)))
        terms, count = [], int(high - low) + 1
        for position in range(int(low), int(high) + 1):
            inner.values[index.name] = position
            terms.append(inner.value(term))
            if count > (limit := MOST_TERMS if is_rational(terms[-1]) else MOST_IRRATIONAL_TERMS):
                raise InputError(
                    f"{index} runs over {count:,} values, and for an exact result the limit is {limit:,}: "
                    "give a float, or ask for an enclosure"
                )
        return _total(terms) if isinstance(node, sympy.Sum) else _product(terms)

    def on_piecewise(self, node: sympy.Basic) -> ExactNumber:
        cases: list[tuple[sympy.Expr, Truth]] = []
        for branch, condition in node.args:
            holds = self.value(condition)
            if holds is True and not cases:
                return self.value(branch)
            if holds is not False:
                cases.append((_in_sympy(self.value(branch)), holds))
        if not cases:
            raise Undefined(f"no case of {node} applies")
        return sympy.Piecewise(*cases, evaluate=False)

    def on_booleanatom(self, node: sympy.Basic) -> bool:
        return bool(node)

    def on_relational(self, node: sympy.Rel) -> Truth:
        left, right = self.arguments(node)
        signs, allowed = self.signs(_difference(left, right)), SIGNS_OF[node.rel_op]
        if signs <= allowed:
            return True
        return _as_written(node.func, left, right) if signs & allowed else False

    def on_booleanfunction(self, node: sympy.Basic) -> Truth:
        result = node.func(*map(self.holds, node.args))
        return bool(result) if result in (sympy.true, sympy.false) else result


def _is_whole(value: ExactNumber) -> bool:
    return is_rational(value) and value.denominator == 1


def _check_domain(node: sympy.Function, arguments: list[ExactNumber]) -> None:
    """With symbols it is enough that the function may have a value."""
    at = Exact({f"x{place}": argument for place, argument in enumerate(arguments, 1)})
    for condition, words in _domain(type(node).__name__, len(arguments)):
        if at.holds(condition) is False:
            raise Undefined(f"{node} is outside its domain: {words}")


@cache
def _domain(function: str, count: int) -> list[tuple[sympy.Basic, str]]:
    """What the table of operators asks of the arguments x1, x2, ... of one of sympy's functions."""
    op = next((op for op, record in OPERATORS.items() if (record.sympy or op) == function), "")
    term = Term(op, *(variable(f"x{place + 1}") for place in range(count)))
    needs = {relation(Term("floor", x), "Eq", x): f"an integer {x}" for x in integer_arguments(term)}
    needs |= {condition: condition.text for condition in domain(term)}
    return [(term_to_sympy(condition), f"{term} needs {words}") for condition, words in needs.items()]


def _in_sympy(value: ExactNumber) -> sympy.Basic:
    return sympy.Rational(value.numerator, value.denominator) if is_rational(value) else sympy.S(value)


def _as_written(function: type[sympy.Basic], *arguments: ExactNumber) -> sympy.Basic:
    return function(*map(_in_sympy, arguments), evaluate=False)


def _applied(function: type[sympy.Basic], *arguments: ExactNumber) -> ExactNumber:
    powers = (power for x in arguments if isinstance(x, sympy.Basic) for power in x.atoms(sympy.Pow))
    if any(power.base.is_Rational and power.exp.is_Integer for power in powers):
        return _as_written(function, *arguments)  # one was too long to work out, and sympy would try
    result = function(*map(_in_sympy, arguments))
    return Fraction(result.p, result.q) if result.is_Rational else result


def _total(terms: list[ExactNumber]) -> ExactNumber:
    rationals, others = list(filter(is_rational, terms)), [term for term in terms if not is_rational(term)]
    if len(rationals) > 8:
        rationals = [_long_total([fmpq(term.numerator, term.denominator) for term in rationals if term])]
    return _applied(sympy.Add, sum(rationals), *others) if others else sum(rationals)


def _long_total(terms: list[fmpq]) -> Fraction:
    """Added in pairs, so that few of the additions are of long fractions."""
    while len(terms) > 2:
        terms = [sum(terms[place : place + 2], fmpq()) for place in range(0, len(terms), 2)]
    return as_fraction(sum(terms, fmpq()))


def _product(factors: list[ExactNumber]) -> ExactNumber:
    if 0 in factors:
        return 0
    rationals, others = list(filter(is_rational, factors)), [x for x in factors if not is_rational(x)]
    if any(x.denominator > _LONG for x in rationals):
        rationals = [as_fraction(math.prod(map(in_flint, rationals), start=fmpq(1)))]
    rational = math.prod(rationals)
    return _applied(sympy.Mul, rational, *others) if others else rational


def _difference(left: ExactNumber, right: ExactNumber) -> ExactNumber:
    return _total([left, _product([-1, right])])


def _logarithm(value: ExactNumber) -> ExactNumber:
    """That of a rational is written over its least root, so that log(8)/log(2) cancels to 3."""
    if not is_rational(value) or value == 1:
        return _applied(sympy.log, value)
    if value < 1:
        return -_logarithm(1 / Fraction(value))
    number = _in_sympy(value)
    root, power = (number.p.bit_length() < 4096 and sympy.perfect_power(number)) or (number, 1)
    return power * sympy.log(root)
