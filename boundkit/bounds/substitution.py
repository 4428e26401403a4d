"""A new bound from an old one, with numbers, formulas or other bounds in place of its variables."""

from collections.abc import Iterable, Mapping

import sympy

from boundkit.bounds.bound import Bound
from boundkit.bounds.conditions import domain_of
from boundkit.bounds.evaluation import partly
from boundkit.bounds.points import Point
from boundkit.bounds.stated import Stated
from boundkit.bounds.user_formulas import Formula
from boundkit.errors import InputError
from boundkit.notation.numbers import Given, is_symbolic


def substitute(outer: Bound, replacements: Mapping[str, Bound | str | Given], each: Iterable[str]) -> Bound:
    formulas = {key: x for key, x in replacements.items() if isinstance(x, Bound | str) or is_symbolic(x)}
    numbers = {key: x for key, x in replacements.items() if key not in formulas}
    if formulas and numbers:
        return substitute(substitute(outer, formulas, each), numbers, ())
    point = Point(outer, numbers, list(formulas), partial=True)
    with point.defined():
        result = _with(outer, partly(point.expression, point.exact_values()), point.open_conditions())
    stated = Stated.of(point)
    result.values, result._failure = stated.values, stated.failure
    inner = {name: _as_bound(formula) for name, formula in zip(point.free, formulas.values(), strict=True)}
    varying = {bound.aliases.get(key, key) for key in each for bound in inner.values()}
    if len(varying & {name for bound in inner.values() for name in bound.variables}) < len(set(each)):
        raise InputError(f"each={list(each)} names a variable that none of the substituted formulas has")
    return _composed(result, inner, varying) if inner else result


def _as_bound(formula: Bound | Formula) -> Bound:
    if isinstance(formula, Bound):
        return formula.prepared({})[0]
    return Bound("", formula)


def _composed(outer: Bound, inner: dict[str, Bound], varying: set[str]) -> Bound:
    conditions = list(outer.conditions)
    for name, bound in inner.items():
        symbol = outer.variables.get(name)
        if symbol is not None and symbol.is_Symbol:
            conditions += domain_of(symbol, name in outer.integers and not _is_integer(bound))

    def replaced(formula: sympy.Basic) -> sympy.Basic:
        places = {x: x.base.name for x in formula.atoms(sympy.Indexed)}
        places |= {x: x.name for x in formula.free_symbols if x.is_Symbol and not x.is_Indexed}
        return formula.xreplace(
            {x: _at(inner[name].expression, x, varying) for x, name in places.items() if name in inner}
        )

    taken = {str(x) for total in outer.expression.atoms(sympy.Sum, sympy.Product) for x in total.variables}
    for bound in inner.values():
        if clashes := taken & set(bound.variables):
            raise InputError(
                f"{min(clashes)} is an index of {outer.name}, so it cannot be a variable of what is put in"
            )
    conditions = [replaced(condition) for condition in conditions]
    for name, bound in inner.items():
        entries = [x for x in outer.expression.atoms(sympy.Indexed) if x.base.name == name]
        every = (
            sympy.Indexed(name, *sympy.symbols("i j", integer=True)[: entries[0].rank]) if entries else None
        )
        domains = [c for key, x in bound.variables.items() if key in varying for c in domain_of(x, False)]
        conditions += [
            _at(bound.written_out(condition), every, varying)
            for condition in (*domains, *bound.conditions, *bound.implied)
        ]
    composed = _with(outer, replaced(outer.expression), conditions, inner)
    composed.values = tuple(value for part in (outer, *inner.values()) for value in part.values)
    # A union bound. One that stands for each entry of a sequence may fail any number of times.
    sequences = {x.base.name for x in outer.expression.atoms(sympy.Indexed)}
    composed._failure = replaced(outer.failure) + sum(
        sympy.nan if name in sequences and bound.failure != 0 else bound.failure
        for name, bound in inner.items()
    )
    return composed


def _is_integer(bound: Bound) -> bool:
    whole = {x: sympy.Dummy(integer=True) for name, x in bound.variables.items() if name in bound.integers}
    return bool(bound.expression.xreplace(whole).is_integer)


def _at(formula: sympy.Basic, place: sympy.Basic | None, varying: set[str]) -> sympy.Basic:
    """The formula for one entry of a sequence: its varying variables take that entry's indices."""
    if place is None or not place.is_Indexed:
        return formula
    entries = {x: sympy.IndexedBase(x.name)[place.indices] for x in formula.free_symbols if str(x) in varying}
    return formula.xreplace(entries)


def _with(
    outer: Bound, expression: sympy.Basic, conditions: list[sympy.Basic], inner: Mapping[str, Bound] = {}
) -> Bound:
    """A plain bound that keeps what its parts say of the variables that are left."""
    named = {name: bound for name, bound in inner.items() if bound.name}
    expression, *conditions = _one_symbol_for_each_name([expression, *conditions])
    if sympy.false in conditions:
        raise InputError(f"the side conditions of {outer.name} can never hold after this substitution")
    bound = Bound(
        outer.name, expression, conditions=[c for c in dict.fromkeys(conditions) if c is not sympy.true]
    )
    left = bound.variables
    for part, gone in ((outer, set(inner)), *((each, set()) for each in inner.values())):
        kept = left.keys() - gone
        bound.integers |= part.integers & kept
        bound.defaults |= {name: value for name, value in part.defaults.items() if name in kept}
        bound.aliases |= {alias: name for alias, name in part.aliases.items() if name in kept}
        bound.legend |= {
            name: words for name, words in part.legend.items() if name in kept or name not in part.variables
        }
    notes = [
        f"{name} is at most {part.title}, and {outer.title} does not fall as {name} rises"
        for name, part in named.items()
    ]
    parts = [outer, *named.values()]
    return bound.replace(
        name="_of_".join(part.name for part in parts),
        title=" of ".join(part.title for part in parts),
        quantity=outer.quantity,
        side=outer.side,
        ranges=(),  # those of its parts are among its conditions
        assumptions=tuple(dict.fromkeys([*(words for part in parts for words in part.assumptions), *notes])),
        source="; ".join(dict.fromkeys(part.source for part in parts if part.source)),
        cited=any(part.cited for part in parts),
    )


def _one_symbol_for_each_name(formulas: list[sympy.Basic]) -> list[sympy.Basic]:
    """Text gives `m` with no assumptions, and the catalogue `m` with some: the two are one variable."""
    labels = {base.label for formula in formulas for base in formula.atoms(sympy.IndexedBase)}
    symbols = {x for formula in formulas for x in formula.free_symbols if type(x) is sympy.Symbol} - labels
    chosen = {x.name: x for x in sorted(symbols, key=lambda x: (len(x.assumptions0), str(x.assumptions0)))}
    merged = {x: chosen[x.name] for x in symbols if x != chosen[x.name]}
    domains = [
        condition
        for x in merged
        for condition in domain_of(x, bool(x.is_integer and not merged[x].is_integer))
    ]
    return [formula.xreplace(merged) for formula in (*formulas, *domains)]
