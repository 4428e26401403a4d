"""Signs and factors as a paper has them, from the forms in which sympy keeps them."""

from functools import cmp_to_key

import sympy as sp


def is_sorted(expression: sp.Expr) -> bool:
    """Whether the terms stand as sympy leaves them, so that their order is nobody's choice."""
    rest = list(expression.args[1:] if expression.args[0].is_Number else expression.args)
    return not any(term.is_Number or term.func is expression.func for term in rest) and rest == sorted(
        rest, key=cmp_to_key(sp.Basic.compare)
    )


def has_minus(term: sp.Expr) -> bool:
    return has_minus(term.args[0]) if term.is_Mul else bool(term.is_Number and term.is_extended_negative)


def without_minus(term: sp.Expr) -> sp.Expr:
    if term.is_Number:
        return -term
    first = without_minus(term.args[0])
    factors = term.args[1:] if first is sp.S.One else (first, *term.args[1:])
    return factors[0] if len(factors) == 1 else sp.Mul(*factors, evaluate=False)


def usual_factors(product: sp.Expr) -> list[sp.Expr]:
    factors = _with_one_root(_with_bases(product.as_ordered_factors()))
    return _with_content_out(sorted(factors, key=_place_in_product))


def _place_in_product(factor: sp.Expr) -> int:
    """Numbers, constants, letters, brackets, functions and sums, in that order, as in 8em (k - 1) log m."""
    base = factor.base if factor.is_Pow else factor
    if factor.is_Number:
        return 0
    if factor.is_Pow and factor.exp == sp.S.Half:
        return 5
    if getattr(base, "name", "") == "epsilon":  # an error rate follows its count: (k - 1) epsilon
        return 4
    kinds = {1: sp.NumberSymbol, 2: sp.Symbol | sp.Indexed | sp.Number, 3: sp.Add | sp.ceiling | sp.floor}
    return next(
        (place for place, kind in kinds.items() if isinstance(base, kind)), 5 if base.is_Function else 6
    )


def _with_bases(factors: list[sp.Expr]) -> list[sp.Expr]:
    """log(x) log(y) / log(b)**2, as sympy keeps logarithms to a base, is log_b(x) log_b(y)."""
    logs = [factor.as_base_exp() for factor in factors if isinstance(factor.as_base_exp()[0], sp.log)]
    below = [(log, power) for log, power in logs if power.is_negative]
    if not all(power.is_Integer and len(log.args) == 1 for log, power in logs):
        return factors
    if len(below) != 1 or not below[0][0].args[0].is_Atom or sum(power for _, power in logs) != 0:
        return factors
    based = [sp.log(log.args[0], below[0][0].args[0], evaluate=False) for log, _ in logs]
    powers = [
        log if power == 1 else sp.Pow(log, power, evaluate=False)
        for log, (_, power) in zip(based, logs, strict=True)
        if not power.is_negative
    ]
    return [factor for factor in factors if not isinstance(factor.as_base_exp()[0], sp.log)] + powers


def _with_one_root(factors: list[sp.Expr]) -> list[sp.Expr]:
    """sqrt(2) sqrt(x) / (2 sqrt(m)), as sympy keeps a root, is sqrt(x / (2m)) where the signs allow."""
    roots = [factor for factor in factors if factor.is_Pow and factor.exp in (sp.S.Half, -sp.S.Half)]
    doubtful = [root for root in roots if not root.base.is_nonnegative]
    if len(roots) < 2 or len(doubtful) > 1 or any(root.exp < 0 for root in doubtful):
        return factors
    rest = [factor for factor in factors if factor not in roots]
    inside = [root.base ** (2 * root.exp) for root in roots]
    if rest and rest[0].is_Rational and rest[0].p == 1 and rest[0].q in inside:
        inside.remove(rest[0].q)
        inside.append(rest.pop(0))
    return [*rest, sp.Pow(sp.Mul(*inside[::-1]), sp.S.Half, evaluate=False)]


def _with_content_out(factors: list[sp.Expr]) -> list[sp.Expr]:
    """x (2k - 2), as sympy keeps it, is 2 (k - 1) x."""
    if factors[0].is_Number:
        return factors
    for factor in factors:
        content, rest = factor.primitive() if factor.is_Add and is_sorted(factor) else (sp.S.One, factor)
        if content.is_Integer and content > 1:
            return [content, rest, *(other for other in factors if other is not factor)]
    return factors
