"""Solving an equation for one variable. The roots are guesses: they need not be defined, nor be all."""

from collections.abc import Iterator
from contextlib import suppress

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.atoms import is_root
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.rational import Rational, product_of
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS


def roots(algebra: Algebra, term: Term, x: Term, depth: int = 3) -> list[Term]:
    """The values of x at which the term vanishes."""
    found: list[Term] = []
    with suppress(*DEAD_ENDS):
        value = algebra.normal(term)
        for factor in shapes.factors(value * value.denominator):
            for atom, root in _solved(algebra, factor, x):
                with suppress(*DEAD_ENDS):
                    if atom is x:
                        found.append(algebra.normal(root).term)
                    elif depth:
                        found += roots(algebra, _unwrapped(atom, root), x, depth - 1)
    return list(dict.fromkeys(found))


def _solved(algebra: Algebra, factor: Rational, x: Term) -> Iterator[tuple[Term, Term]]:
    """Atoms with x in them, each with a value that is free of x."""
    groups = shapes.grouped(factor, lambda atom: x.name in atom.free)
    atoms = [atom for atom in factor.atoms if x.name in atom.free]
    powers = {sum(power for _, power in monomial): c.term for monomial, c in groups.items()}
    if len(atoms) == 1 and max(powers) == 1:
        yield atoms[0], -powers.get(0, terms.ZERO) / powers[1]
    elif len(groups) == 2:
        (first, above), (second, below) = groups.items()
        in_logs = algebra.log(product_of(first) * above / (product_of(second) * below))
        if len(logs := [atom for atom in in_logs.atoms if x.name in atom.free]) == 1:
            yield from ((logs[0], root.term) for root in [shapes.root_in(in_logs, logs[0])] if root)
    elif len(atoms) == 1 and max(powers) == 2:
        c, b, a = (powers[power] for power in range(3))
        spread = Term("sqrt", b**2 - 4 * a * c)
        # The first form has a value where a is 0, and the second where c is.
        yield from ((atoms[0], 2 * c / (side - b)) for side in (spread, -spread))
        yield from ((atoms[0], (side - b) / (2 * a)) for side in (spread, -spread))


def _unwrapped(atom: Term, value: Term) -> Term:
    """A simpler term that vanishes where the atom has the value."""
    if is_root(atom):
        return atom.args[0] - value ** atom.args[1].value.denominator
    if atom.op == "Abs":
        return (atom.args[0] - value) * (atom.args[0] + value)
    require(atom.op in ("exp", "log"), "it has no inverse")
    return atom.args[0] - Term("log" if atom.op == "exp" else "exp", value)
