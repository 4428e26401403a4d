"""Where sympy may have dropped or moved a mean, in silence, before the expression got here."""

from collections.abc import Callable, Collection, Iterator

import sympy
from sympy.core.function import AppliedUndef

from boundkit.errors import InputError
from boundkit.kernel.language.sympy_operations import Operation
from boundkit.kernel.language.sympy_stats import is_from_stats, is_random_variable
from boundkit.kernel.language.sympy_terms import name_of, owner_of


def refuse_lost_means(expression: sympy.Basic, random: Collection[str], events: Collection[str]) -> None:
    """sympy's Expectation(t) is just t unless sympy sees that t is random."""
    for node in _nodes(expression, is_random_variable):
        cases = _nodes(node, is_random_variable) if isinstance(node, sympy.Piecewise) else ()
        for name in ({_name(node)} & {*random}) | ({*map(_name, cases)} & {*events}):
            raise InputError(
                f"sympy takes {name} for a constant, and drops Expectation(...) from around it; "
                "make it with sympy.stats.rv.RandomSymbol, or give the claim as text"
            )
        if isinstance(node, sympy.Indexed) and any(map(_varies, node.indices)):
            raise InputError(f"sympy drops Expectation(...) from around {node}; give the claim as text")
        if isinstance(node, sympy.Sum | sympy.Product | sympy.Integral) and _has_random_case(node.function):
            raise InputError(
                f"sympy's {type(node).__name__} moves a Piecewise out of any mean that it stood in; "
                "give the claim as text, with Indicator"
            )


def _nodes(node: sympy.Basic, is_closed: Callable[[object], bool]) -> Iterator[sympy.Basic]:
    """Outside our own operations, which were built with nothing lost."""
    if not isinstance(node, Operation):
        yield node
        for arg in () if is_closed(node) else node.args:
            yield from _nodes(arg, is_closed)


def _name(node: sympy.Basic) -> str:
    return name_of(owner_of(node)) if isinstance(node, sympy.Symbol | sympy.Indexed | AppliedUndef) else ""


def _varies(node: sympy.Basic) -> bool:
    return any(map(is_random_variable, _nodes(node, is_from_stats)))


def _has_random_case(body: sympy.Basic) -> bool:
    choices = (node for node in _nodes(body, is_from_stats) if isinstance(node, sympy.Piecewise))
    return any(_varies(piece.cond) for choice in choices for piece in choice.args)
