"""What a caller says of the names in a formula."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from boundkit.errors import InputError
from boundkit.kernel.language import claims, terms
from boundkit.kernel.language.terms import Term
from boundkit.kernel.reading.problem import listed
from boundkit.notation.latex.syntax.formula import phrase_of
from boundkit.notation.meaning.names import public_name
from boundkit.notation.meaning.symbols import Sort, Symbol

_CLASHES = {
    ("function", "variable"): "a function and a variable",
    ("random", "event"): "a random variable and an event",
    ("set", "vector"): "a set and a vector",
    ("set", "function"): "a set and a function",
}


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
        declared = {kind: frozenset(names_in(given)) for kind, given in names.items()}
        refuse_clashes({kind.removesuffix("s"): found for kind, found in declared.items()})
        return cls(log_base=None if log_base is None else base_of(log_base), **declared)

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


def names_in(given: object) -> list[str]:
    r"""Names as a caller gives them: `w`, `UB`, `phi`, `\phi`, `\hat{R}` or `D'`."""
    return [name_of(word) for part in listed(given) for word in str(part).replace(",", " ").split()]


def name_of(word: str) -> str:
    if re.fullmatch(r"[A-Za-z]\w*", word, re.ASCII):
        return word
    try:
        phrase = phrase_of(word)
    except InputError:
        phrase = terms.ZERO
    if not phrase.name and not re.fullmatch(r"\\[A-Za-z]+", word):
        raise InputError(f"{word!r} cannot be declared: it is not a name")
    return public_name(phrase.name or word)


def refuse_clashes(declared: Mapping[str, Iterable[str]]) -> None:
    """`declared` has the names of each kind, such as `function`."""
    for (one, other), kinds in _CLASHES.items():
        if both := set(declared.get(one, ())).intersection(declared.get(other, ())):
            raise InputError(f"{min(both)} is declared both {kinds}")


def base_of(base: int | str) -> Term:
    term = Term("E") if base == "e" else claims.read_expression(str(base))
    if term.op == "number" and (term.value <= 0 or term.value == 1):
        raise InputError(f"{base} cannot be the base of logarithms")
    return term
