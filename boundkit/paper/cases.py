"""A step with all that its judgement may depend on, apart from the rest of its paper.

The judge sees only these copies, and the key covers each of their fields. So a kept judgement is never stale,
and an edit elsewhere in the paper changes no key.
"""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields, is_dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning.symbols import Context, Symbol
from boundkit.paper.document.formulas import Formula, Premise

# Subscripts are marked as in `sorts.key`. A prime may be added for a derivative.
_SUFFIXES = ("", "_", "__", "___", "'", "'_", "''")


class Case(NamedTuple):
    """Its formulas have no place in the paper, and their contexts only the letters that can matter."""

    formulas: tuple[Formula, ...]  # each comes after the link before it, so that no pickle is deep
    step: Formula
    premises: tuple[Premise, ...]


class Cases:
    def __init__(self) -> None:
        # Steps that are near each other have most of their formulas in common.
        self._copy = lru_cache(maxsize=4096)(_copy)

    def of(self, step: Formula, premises: Sequence[Premise]) -> tuple[Case, str, list[Formula]]:
        """The case, its key, and the formulas that it has copies of."""
        letters = defaultdict[Formula, frozenset[str]](frozenset)
        for premise in premises:
            for source in premise.sources:
                letters[source] |= _letters_in(Term("list", premise.phrase, *premise.guards))
        links = [*_unseen_links(step, {})]
        letters[step] = frozenset[str]().union(*letters.values(), *(_letters_in(x.phrase) for x in links))
        copies: dict[Formula, Formula] = {}
        places: dict[Formula | None, int] = {None: -1}
        described: list[object] = []
        for formula in (link for last in [*letters] for link in reversed([*_unseen_links(last, copies)])):
            previous = formula.previous and copies[formula.previous]
            copies[formula], digest = self._copy(formula, letters[formula], previous)
            places[formula] = len(described)
            described.append((digest, places[formula.previous]))
        described += [([places[x] for x in p.sources], _digest(p._replace(sources=()))) for p in premises]
        own = (p._replace(sources=tuple(copies[x] for x in p.sources)) for p in premises)
        case = Case(tuple(copies.values()), copies[step], tuple(own))
        return case, _hashed(repr((places[step], described))), list(copies)


def _unseen_links(last: Formula | None, seen: dict[Formula, Formula]) -> Iterator[Formula]:
    while last and last not in seen:
        yield last
        last = last.previous


def _copy(formula: Formula, letters: frozenset[str], previous: Formula | None) -> tuple[Formula, str]:
    context = _narrowed(formula.context, letters | _letters_in(formula.phrase))
    copy = replace(formula, start=0, context=context, previous=None, original=None)
    digest, copy.previous = _hashed(_described(copy)), previous
    return copy, digest


@lru_cache(maxsize=8192)
def _letters_in(phrase: Term | None) -> frozenset[str]:
    return frozenset(name for name, _ in phrase.symbols) if phrase else frozenset()


def _narrowed(context: Context, letters: frozenset[str]) -> Context:
    """To these letters, and those that they are made of or tied to."""
    symbols: dict[str, Symbol] = {}
    seen, known = set(letters), context.symbols
    for letter in (waiting := sorted(letters)):
        for suffix in _SUFFIXES:
            if symbol := known.get(letter + suffix):
                symbols[letter + suffix] = symbol
                if symbol.tied_to or symbol.size or not seen.issuperset(symbol.made_of or ()):
                    more = symbol.tied_to.union(symbol.made_of or (), _letters_in(symbol.size)) - seen
                    seen |= more
                    waiting += sorted(more)
    return replace(context, symbols=symbols)


def _described(thing: object) -> str:
    """Text that is the same in every run, and differs for things that do."""
    if isinstance(thing, str | int | float | None):
        return repr(thing)
    if isinstance(thing, Term):
        return _hashed(f"{thing.op!r} {thing.name!r} {thing.value} {thing.indices} {_described(thing.args)}")
    if isinstance(thing, tuple):
        return f"({' '.join(map(_digest, thing))})"
    if isinstance(thing, frozenset):
        return f"{{{' '.join(sorted(map(_digest, thing)))}}}"
    if isinstance(thing, dict):
        return f"[{' '.join([f'{name!r}:{_digest(value)}' for name, value in thing.items()])}]"
    if is_dataclass(thing):
        values = (getattr(thing, field.name) for field in fields(thing))
        return f"<{[_described(x) if isinstance(x, Context | dict) else _digest(x) for x in values]}>"
    raise TypeError(f"a {type(thing).__name__} can be no part of a key")


@lru_cache(maxsize=1 << 16, typed=True)
def _digest(thing: object) -> str:
    text = _described(thing)
    return text if len(text) < 64 else _hashed(text)


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]
