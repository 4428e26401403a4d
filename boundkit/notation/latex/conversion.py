"""Terms that were read from LaTeX, as ordinary sympy expressions."""

import math
import operator
from functools import reduce

import sympy

from boundkit.errors import InputError
from boundkit.kernel.language import statistics
from boundkit.kernel.language.claims import MAX_DIGITS
from boundkit.kernel.language.probability import AS_WRITTEN
from boundkit.kernel.language.spaces import USAGES
from boundkit.kernel.language.sympy_terms import term_to_sympy
from boundkit.kernel.language.terms import BINDERS, RELATIONS, Term, set_of
from boundkit.notation.functions import ceiling
from boundkit.notation.latex.translation import BEYOND_THE_PROVER

MAX_FACTORIAL = 5000
_STATISTICS = [record.name for record in statistics.RECORDS]
_ARITHMETIC = {"/": operator.truediv, "**": operator.pow, "neg": operator.neg, "+": sympy.Add}


def as_written(term: Term) -> sympy.Basic:
    """With nothing cancelled, evaluated or reordered."""
    if term.ops.isdisjoint(BEYOND_THE_PROVER):
        return term_to_sympy(term)
    with sympy.evaluate(False):
        return _apply(term, [as_written(arg) for arg in term.args])


def evaluated(term: Term) -> sympy.Basic:
    """As if it had been typed in Python, except that a relation is never folded to True or False."""
    # sympy would take what is random for fixed, and has nothing of vectors, sets or kl.
    is_ours = term.op in (*AS_WRITTEN, "Piecewise", "Inner", "Norm", *USAGES, *_STATISTICS)
    if not term.args or is_ours or (term.op in BINDERS and set_of(term)):
        return term_to_sympy(term)
    args = [evaluated(arg) for arg in term.args]
    _check_size(term, args)
    try:
        value = _apply(term, args)
    except (TypeError, ValueError, ArithmeticError) as error:
        raise InputError(f"{term.text[:60]} has no real value") from error
    if value is sympy.nan or value is sympy.zoo:
        raise InputError(f"{term.text[:60]} is undefined")
    return value


def _apply(term: Term, args: list[sympy.Expr]) -> sympy.Basic:
    match term.op:
        case "*":
            return reduce(operator.mul, args)
        case "entry":
            return sympy.Indexed(sympy.IndexedBase(term.name), *args)
        case "call":
            return sympy.Function(term.name)(*args)
        case "AsFunction":
            return sympy.Tuple(*args)
        case "Integral":
            return sympy.Integral(args[0][0], (args[0][1], *args[1:]))
        case "Limit":
            return sympy.Limit(*args[0], args[1], "+-")
        case "Sum" | "Product":
            return getattr(sympy, term.op)(args[0], tuple(args[1:]))
        case "ceiling" | "floor" if args[0].is_number:
            sign = 1 if term.op == "ceiling" else -1
            return sign * ceiling(sign * args[0])
        case op if op in RELATIONS:
            return sympy.Rel(*args, {"Eq": "==", "Ne": "!="}.get(op, op), evaluate=False)
    return (_ARITHMETIC.get(term.op) or getattr(sympy, term.op))(*args)


def _digits(value: sympy.Expr) -> float:
    """Roughly how many digits the numbers in `value` come to."""
    numbers = value.atoms(sympy.Rational)
    return max((math.log10(max(abs(number.p), number.q)) for number in numbers), default=0) + 0.1


def _check_size(term: Term, args: list[sympy.Expr]) -> None:
    """sympy computes powers and factorials of numbers at once, however long that takes."""
    if term.op in ("**", "exp"):
        rate = _digits(args[0].as_independent(*args[0].free_symbols, as_Add=False)[0]) if args[1:] else 0.5
        parts = [
            part.as_coeff_Mul()[0] if not part.is_number else part for part in sympy.Add.make_args(args[-1])
        ]
        too_large = any(_exceeds(part, 10 * MAX_DIGITS / rate) for part in parts)
    else:
        counted = args[-1:] if term.op == "binomial" else args
        too_large = term.op in ("factorial", "gamma", "binomial", "harmonic") and any(
            _exceeds(arg, MAX_FACTORIAL / max(1, _digits(args[0]) / 4)) for arg in counted if arg.is_number
        )
    if too_large:
        raise InputError(
            f"{term.text[:60]} is too large to evaluate; pass evaluate=False to keep it as written"
        )


def _exceeds(number: sympy.Expr, limit: float) -> bool:
    if number.has(sympy.Sum, sympy.Product, sympy.Integral, sympy.Limit, sympy.oo, -sympy.oo):
        return False
    size = abs(number.evalf(5))
    return bool(size.is_Number and size.is_finite and size > limit)
