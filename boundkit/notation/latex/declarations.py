"""What the caller of `parse_latex` says of the names in a formula."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from boundkit.errors import InputError
from boundkit.kernel.language import claims
from boundkit.kernel.language.terms import Term
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.symbols import Sort, Symbol


@dataclass(frozen=True)
class Declarations:
    """By the names that symbols have in claims."""

    functions: frozenset[str] = frozenset()
    variables: frozenset[str] = frozenset()
    random: frozenset[str] = frozenset()
    events: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    sets: frozenset[str] = frozenset()
    log_base: Term | None = None

    @classmethod
    def of(cls, log_base: int | str | None = None, **names: Iterable[str]) -> Declarations:
        made = cls(log_base=_base(log_base), **{kind: _names(given) for kind, given in names.items()})
        if both := made.functions & made.variables:
            raise InputError(f"{min(both)} is declared both a function and a variable")
        if both := made.sets & (made.vectors | made.functions):
            raise InputError(f"{min(both)} is declared both a set and a vector or a function")
        return made

    @property
    def names(self) -> frozenset[str]:
        return self.functions.union(self.variables, self.random, self.events, self.vectors, self.sets)

    def symbol(self, name: str) -> Symbol:
        if name in self.functions:
            return Symbol(Sort.FUNCTION, stated=True, declared=True, called=True)
        kinds = {Sort.SET: self.sets, Sort.VECTOR: self.vectors, Sort.EVENT: self.events}
        for sort, names in (kinds | {Sort.NUMBER: self.variables}).items():
            if name in names:
                return Symbol(sort, stated=True, declared=True)
        return Symbol(described=name in self.random)


def _names(given: Iterable[str]) -> frozenset[str]:
    r"""As a caller gives them: `w`, `UB`, `phi`, `\phi`, `\hat{R}` or `D'`."""
    return frozenset(map(_name, [given] if isinstance(given, str) else map(str, given)))


def _name(given: str) -> str:
    if re.fullmatch(r"[A-Za-z]\w*", given, re.ASCII):
        return given
    try:
        spelling = phrase_of(given).name
    except InputError:
        spelling = ""
    if not spelling:
        raise InputError(f"{given!r} cannot be declared: it is not a name")
    return public_name(spelling)


def _base(base: int | str | None) -> Term | None:
    if base is None:
        return None
    term = Term("E") if base == "e" else claims.read_expression(str(base))
    if term.op == "number" and (term.value <= 0 or term.value == 1):
        raise InputError(f"{base} cannot be the base of logarithms")
    return term
