"""A model in floating point as a certificate's point and law, which only the kernel can vouch for."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from functools import cache
from typing import Any

from boundkit.kernel.context import Context
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics.draft import DEAD_ENDS
from boundkit.prover.tactics.local.interpretation import ROWS, Cell, Coin
from boundkit.prover.tactics.local.models import Model, as_fraction

_WINDOW = Fraction(1, 1000)  # round an argument that is no fraction


def _number(value: float) -> Term:
    exact = as_fraction(value)
    return terms.number(Fraction(value).limit_denominator(1000) if exact is None else exact)


def _key(name: str, place: tuple[float, ...] | None) -> str:
    listed = "[...]" if place is None else str([round(k) for k in place]) * bool(place)
    return write_name(name) + listed


def _is_at(x: Term, value: float) -> Term:
    if as_fraction(value) is None:
        return relation(Term("Abs", x - _number(value)), "<", _WINDOW)
    return relation(x, "Eq", _number(value))


def _plainer(body: Term, head: Term) -> Term:
    """Its normal form, if that is shorter."""
    indices = frozenset(index.name for index in head.args[: head.indices])
    with suppress(*DEAD_ENDS):
        return min(Context((), indices).algebra.normal(body).term, body, key=lambda term: len(term.text))
    return body


def written(model: Model, as_formulas: bool) -> tuple[dict[str, str], list[dict[str, Any]]]:
    """A proof at the point cannot see listed entries, so it needs families `as_formulas`."""
    names, shape = model.names, model.shape
    cells: dict[str, dict[tuple[float, ...] | None, float]] = defaultdict(dict)
    for cell, value in model.cells.items():
        cells[cell.name][cell.place] = value
    drawn = names.random - shape.formulas.keys()

    @cache
    def meaning(name: str) -> Term | Lambda:
        if name not in shape.formulas:
            return tabulated(name)
        head, body = formula = shape.formulas[name]
        if not head.args and (exact := as_fraction(model.value(body, {}))) is not None:
            return terms.number(exact)
        body = terms.substitute(body, {x: meaning(x) for x in formula.free - drawn}, fold=True)
        body = _plainer(body, head)
        return Lambda(head, body) if head.args else body

    def tabulated(name: str) -> Term | Lambda:
        own = cells[name]
        found = _number(own.get(None, next(iter(own.values()), 1)))
        if not names.signatures.get(name, ("", 0, 0))[2]:
            return found
        head, usual = names.head(name), found
        for place, value in own.items():
            if place is not None and _number(value) is not usual:
                found = Term(
                    "Piecewise",
                    terms.conjunction(*map(_is_at, head.args, place, strict=True)),
                    _number(value),
                    found,
                )
        return Lambda(head, found)

    point: dict[str, str] = {}
    for name in (name for name in names.signatures if name not in drawn):
        if names.signatures[name][0] == "entry" and name not in shape.formulas and not as_formulas:
            own = cells[name] if cells[name] and name not in shape.endless else {None: 1} | cells[name]
            point |= {_key(name, place): _number(value).text for place, value in own.items()}
        elif isinstance(meant := meaning(name), Lambda):
            point[meant.head.text] = meant.body.text
        else:
            point[write_name(name)] = meant.text
    return point, _tables(model, drawn)


def _tables(model: Model, drawn: frozenset[str]) -> list[dict[str, Any]]:
    """One for each coin."""
    columns: dict[Coin, dict[str, list[str]]] = defaultdict(dict)
    rates = {name: _number(model.value(rate, {})) for name, rate in model.shape.rates.items()}
    for name in sorted(drawn - rates.keys()):
        require(not model.names.has_arguments(name), "no table has a random function")
        places = dict.fromkeys(cell.place for cell in model.cells if cell.name == name)
        if not places or name in model.shape.endless:
            places[None if model.names.signatures[name][1] else ()] = None
        for place in places:
            rows = [Cell(name, place, row) for row in ROWS]
            column = [_number(model.cells[c] if c in model.cells else model.drawn(c)).text for c in rows]
            columns[(name, None) if place is None else model.shape.coin(name, place)][_key(name, place)] = (
                column
            )
    named = [{"of": write_name(name), "law": Term("Poisson", rate).text} for name, rate in rates.items()]
    return [*map(_table, columns.values()), *named]


def _table(columns: dict[str, list[str]]) -> dict[str, Any]:
    count = len(ROWS) if any(len(set(column)) > 1 for column in columns.values()) else 1
    values = {key: column[:count] for key, column in columns.items()}
    return {"chances": [str(Fraction(1, count))] * count, "values": values}
