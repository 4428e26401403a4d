"""Equations that chance would seldom meet: a vector's length is built in, and a recurrence is run."""

import itertools
from collections.abc import Callable, Iterable, Iterator

from flint import fmpq

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation, substitute
from boundkit.prover.tactics.points import completion
from boundkit.prover.tactics.points.sampling import as_number, value_at


def on_spheres(facts: Iterable[Term], random: Callable[[Term], bool]) -> Iterator[Term]:
    """Eq(Norm(v), r) as v = r * u, where u is a rational unit vector that depends on new variables."""
    count = itertools.count()
    for fact in facts:
        sides = fact.args if fact.op == "Eq" and fact.args[0] is not fact.args[1] and not random(fact) else ()
        vectors = {side: found for side in sides if (found := _coordinates(side))}
        others = [side for side in sides if side not in vectors]
        if not vectors or len({side.op in ("Abs", "sqrt") for side in vectors}) > 1:
            yield fact
            continue
        radius = others[0] if others else terms.variable(f"radius {next(count)}")
        if others and next(iter(vectors)).op not in ("Abs", "sqrt"):
            root = value_at(Term("sqrt", radius), {})
            if type(root) is not fmpq and not _is_square(radius):
                yield fact
                continue
            radius = as_number(root) if type(root) is fmpq else Term("Abs", radius.args[0])
        yield relation(radius, ">=", 0)
        for coordinates in vectors.values():
            unit = [ZERO] * len(coordinates) if radius is ZERO else _unit(len(coordinates), next(count))
            for x, share in zip(coordinates, unit, strict=True):
                yield relation(x, "Eq", ZERO if radius is ZERO else radius * share)


def _is_square(term: Term) -> bool:
    return term.op == "**" and term.args[1].value == 2


def _coordinates(length: Term) -> list[Term]:
    """Those of the vector, if this is its norm or the square of that."""
    if length.op == "Abs" or not length.free:
        return list(length.args) * bool(length.free)
    square = length.args[0] if length.op == "sqrt" else length
    parts = square.args if square.op == "+" else [square]
    return [part.args[0] for part in parts] if all(map(_is_square, parts)) else []


def _unit(dimension: int, count: int) -> list[Term]:
    """By stereographic projection. With all their variables at 0, successive ones are orthogonal."""
    slopes = [terms.variable(f"direction {count}.{axis}") for axis in range(max(dimension - 1, 1))]
    if dimension == 1:
        return [Term("Piecewise", relation(slopes[0], ">=", 0), ONE, -ONE)]
    size = terms.add(*(slope**2 for slope in slopes))
    unit = [(1 - size) / (1 + size), *(2 * slope / (1 + size) for slope in slopes)]
    return unit[-count % dimension :] + unit[: -count % dimension]


def solved(statements: list[Term], may_go: Callable[[str, Term], bool]) -> tuple[list[Term], dict[str, Term]]:
    """A claim and its facts, without the variables that an equation gives a value; and those values."""
    statements, roots = list(statements), dict[str, Term]()
    for place in range(1, len(statements)):
        fact = statements[place]
        equation = fact.args[0] if fact.op == "AlmostAll" else fact
        if found := completion.root_of(equation, (x for x in sorted(equation.free) if may_go(x, equation))):
            name, root = found
            statements[place] = Term("AlmostAll", relation(root, "Eq", root))
            if root.ops <= {"number", "variable", "+", "*", "neg"}:  # it has a value
                statements[place] = terms.TRUE
            statements = [substitute(statement, {name: root}) for statement in statements]
            roots = {x: substitute(value, {name: root}) for x, value in roots.items()} | {name: root}
    return statements, roots
