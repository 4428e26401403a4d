"""The context of each formula: what is stated of its letters, over what its section and its own uses show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.inference import inferred, outdated, overlaid
from boundkit.notation.meaning.symbols import Context, Customs, Sort, Symbol
from boundkit.paper.document.scopes import Scopes
from boundkit.paper.document.settings import Settings

_SUFFIXES = ("", "_", "__", "___")  # see `sorts.key`


class Contexts:
    def __init__(self, scopes: Scopes, settings: Settings) -> None:
        self.scopes, self.settings, self.customs = scopes, settings, Customs()
        self.guessed = Context()
        self.capitals_are_matrices = False
        self.counts: frozenset[str] = frozenset()
        self._last = Context()
        self._refined: set[str] = set()  # the letters for which the last context has a formula's own guesses

    def enter_section(self, phrases: Sequence[Term], counts: frozenset[str]) -> None:
        letters = _letters_in(phrases)
        self.counts, self.guessed = counts, Context()
        for name in outdated(phrases, self._stated(letters)):
            self.scopes.amend(name, self.scopes.block, sort=None, stated=False, indices=0, gives=None)
        self.guessed = inferred(phrases, self._stated(letters))
        self.scopes.changed |= letters

    def _stated(self, letters: Iterable[str]) -> Context:
        symbols = {name: self.settings.symbol(name, self.scopes.of(name).symbol) for name in letters}
        base = self.settings.log_base
        return Context(symbols, replace(self.customs, log_base=base) if base else self.customs)

    def _known(self, letters: set[str]) -> Context:
        stated, guesses = self._stated(letters), self.guessed.symbols
        keys = (name + suffix for name in letters for suffix in _SUFFIXES)
        # A sort that was stated at the section's start is only a guess once its scope has ended.
        own = {key: _as_guess(guesses[key]) for key in keys if key in guesses}
        symbols = dict(overlaid(Context(own), stated).symbols)
        for name, said in stated.symbols.items():
            symbol = symbols[name]
            if symbol.sort is None and said.sort:
                symbol = replace(symbol, sort=said.sort, indices=said.indices)
            if said.declared and said.sort is Sort.NUMBER:  # a comment may come after the section's guesses
                symbol = replace(symbol, iterate=said.iterate)
            if self.capitals_are_matrices and symbol.sort is None and _is_plain_capital(name):
                symbol = replace(symbol, sort=Sort.MATRIX)
            if name in self.counts and symbol.integer is None and not (said.stated or said.made_of):
                symbol = replace(symbol, integer=True)
            symbols[name] = symbol
        return replace(stated, symbols=symbols)

    def at(self, phrases: Sequence[Term] = ()) -> Context:
        """Here, with what these phrases show."""
        own = _letters_in(phrases)
        letters = self.scopes.changed | self._refined | own
        if not letters and self._stated(()).customs == self._last.customs:
            return self._last
        near = inferred(phrases, self._known(letters)) if phrases else self._known(letters)
        self.scopes.changed, self._refined = set(), own
        symbols = dict(self._last.symbols)
        for key in (name + suffix for name in letters for suffix in _SUFFIXES[1:]):
            symbols.pop(key, None)
        self._last = replace(near, symbols=symbols | dict(near.symbols))
        return self._last


def _is_plain_capital(name: str) -> bool:
    """N and T count things in any paper."""
    return name.isupper() and name not in "NT"


def _as_guess(symbol: Symbol) -> Symbol:
    return replace(symbol, stated=False, declared=False) if symbol.stated else symbol


def _letters_in(phrases: Iterable[Term]) -> set[str]:
    return {name for phrase in phrases for name, _ in phrase.symbols}
