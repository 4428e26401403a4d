"""What sympy's symbols declare of themselves, as statements."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import sympy
from sympy.core.assumptions import assumptions as known_of
from sympy.core.function import AppliedUndef, UndefinedFunction

from boundkit.errors import InputError
from boundkit.kernel.language import terms
from boundkit.kernel.language.sympy_stats import is_random_variable, law_of
from boundkit.kernel.language.sympy_terms import name_of, owner_of, sympy_to_term
from boundkit.kernel.language.terms import Lambda, Term

_SIGNS = {
    "positive": ">",
    "negative": "<",
    "zero": "Eq",
    "nonnegative": ">=",
    "nonpositive": "<=",
    "nonzero": "Ne",
}
_WIDER_THAN_REAL = ("complex", "extended_real")


class Symbols:
    """The free symbols and the families met so far, by name."""

    def __init__(self) -> None:
        self.owners: dict[str, Any] = {}
        self._twins: dict[str, sympy.Symbol] = {}

    def add(self, expression: Any) -> None:
        for owner in _owners(expression):
            if (name := name_of(owner)) not in self.owners:
                self._twins[name], self.owners[name] = _real_twin(owner), owner
            elif self.owners[name] != owner:
                raise InputError(f"two different sympy symbols are both named {name}; use one, or rename one")

    @property
    def integers(self) -> list[str]:
        return sorted(name for name, twin in self._twins.items() if twin.is_integer)

    @property
    def random(self) -> list[str]:
        return [name for name, owner in self.owners.items() if is_random_variable(owner)]

    def laws(self) -> dict[str, tuple[str, tuple[Any, ...]]]:
        return {name: law for name in self.random if (law := law_of(self.owners[name]))}

    def independence(self, of_all: bool = False) -> list[Term]:
        """sympy's variables that have laws are mutually independent. Of the others it is not clear."""
        named = [Term("whole", name=name) for name in self.laws()]
        others = [Term("whole", name=name) for name in self.random if name not in self.laws()]
        members = named + [Term("Together", *others)] * (of_all and bool(others))
        return [Term("Independent", *members)] * (len(members) > 1)

    @property
    def declare_something(self) -> bool:
        return any(known_of(_sample(owner)).keys() - {"commutative"} for owner in self.owners.values())

    def statements(
        self, signatures: Mapping[str, tuple[str, int, int]], functions: Collection[str] = ()
    ) -> list[Term]:
        """Signs, parities, ranges and laws. `signatures` says how each family and function is applied."""
        declared = [
            statement
            for name, owner in self.owners.items()
            for statement in _declared(
                name, self._twins[name], _limits(owner), signatures.get(name, ("variable", 0, 0))
            )
        ]
        for name, (kind, parameters) in self.laws().items():
            law = Term(kind, *(sympy_to_term(parameter, functions) for parameter in parameters))
            declared.append(Term("Distributed", Term("whole", name=name), law))
        return declared + self.independence()


def _owners(expression: Any) -> Iterator[Any]:
    if isinstance(expression, sympy.IndexedBase | UndefinedFunction):
        yield expression
        return
    for variable in sorted(filter(is_random_variable, expression.free_symbols), key=str):
        yield variable
        for parameter in (law_of(variable) or ("", ()))[1]:
            yield from _owners(parameter)
    entries = expression.atoms(sympy.Indexed, AppliedUndef)
    labels = {entry.base.label for entry in entries if isinstance(entry, sympy.Indexed)}
    symbols = {s for s in expression.free_symbols if isinstance(s, sympy.Symbol | sympy.Idx)} - labels
    for node in sorted(symbols | entries, key=str):
        yield owner_of(node)
        for limit in _limits(node):
            yield from _owners(limit)


def _limits(owner: Any) -> tuple[sympy.Basic, ...]:
    return (owner.lower, owner.upper) if isinstance(owner, sympy.Idx) and owner.lower is not None else ()


def _sample(owner: Any) -> sympy.Basic:
    """What carries the owner's declarations: one entry of a family, or the label of an `Idx`."""
    if isinstance(owner, sympy.IndexedBase):
        return sympy.Indexed(owner, sympy.Dummy(integer=True))
    if isinstance(owner, UndefinedFunction):
        count = min(owner.nargs) if owner.nargs.is_FiniteSet else 1
        return owner(*[sympy.Dummy(integer=True)] * int(count))
    if is_random_variable(owner):
        return owner.symbol
    return owner.label if isinstance(owner, sympy.Idx) else owner


def _declared(
    name: str, twin: sympy.Symbol, limits: tuple[sympy.Basic, ...], signature: tuple[str, int, int]
) -> list[Term]:
    op, indices, count = signature
    arguments = [
        terms.fresh_variable(f"{'it'[place >= indices]}{place or ''}", [name]) for place in range(count)
    ]
    term = Term(op, *arguments, name=name, indices=indices)
    found = [terms.relation(term, op, 0) for kind, op in _SIGNS.items() if getattr(twin, f"is_{kind}")][:1]
    if twin.is_even or twin.is_odd:
        found.append(terms.relation(term - 2 * Term("floor", term / 2), "Eq", int(bool(twin.is_odd))))
    if limits:
        found += terms.within(term, *map(sympy_to_term, limits))
    return [Lambda(term, term).for_all(statement) for statement in found]


def _real_twin(owner: Any) -> sympy.Symbol:
    """A real symbol that is declared alike. Refuses more than sign, wholeness and parity can say."""
    declared = known_of(_sample(owner))
    wider = any(map(declared.get, _WIDER_THAN_REAL)) and not declared.get("real")
    if wider or any(declared.get(kind) is False for kind in ("real", "finite", "commutative")):
        raise InputError(f"{owner} is not declared a real number, and the prover knows no others")
    if hasattr(owner, "_imp_"):
        raise InputError(f"{owner} is implemented in Python, which the prover cannot look into")
    twin = sympy.Dummy(**declared | {"real": True})
    usable = {kind: True for kind in (*_SIGNS, "integer", "even", "odd") if getattr(twin, f"is_{kind}")}
    if lost := known_of(twin).items() - known_of(sympy.Dummy(real=True, **usable)).items():
        kind, truth = max(lost, key=lambda pair: pair[::-1])
        raise InputError(f"{owner} is declared {kind}={truth}, which the prover cannot use")
    return twin
