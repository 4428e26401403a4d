"""The sorts that fonts and uses show. They are guesses, so they give way to what is stated or nearer."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from boundkit.kernel.language.terms import Term
from boundkit.notation.meaning import habits
from boundkit.notation.meaning.guesses import is_stated
from boundkit.notation.meaning.propagation import Propagation
from boundkit.notation.meaning.sorts import (
    ARRAYS,
    SET,
    known_sort,
)
from boundkit.notation.meaning.symbols import Context
from boundkit.notation.meaning.uses import Use, uses_in

_MOST_ROUNDS = 6


def inferred(phrases: Iterable[Term], context: Context) -> Context:
    """With what these unsettled phrases show. A context that holds earlier guesses is refined."""
    whole = list(dict.fromkeys(phrases))
    guesses = Propagation(whole, context)
    waiting = [phrase for phrase in whole if phrase.args]
    for _ in range(_MOST_ROUNDS):
        for phrase in waiting:
            guesses.propagate(phrase)
        guesses.pass_to_relatives()
        changed, guesses.changed = guesses.changed, set()
        waiting = [x for x in whole if x.args and not changed.isdisjoint(name for name, _ in x.symbols)]
    guesses.find_vector_iterates(whole)
    return guesses.context


def overlaid(guessed: Context, stated: Context) -> Context:
    """What is stated, and the guesses wherever that leaves room for them."""
    symbols = dict(stated.symbols)
    for name, guess in guessed.symbols.items():
        own = stated.of(name)
        if not is_stated(name, stated):
            symbols[name] = replace(own, sort=guess.sort, indices=guess.indices)
        if name in symbols:
            symbols[name] = replace(
                symbols[name],
                gives=own.gives or guess.gives,
                iterate=own.iterate or guess.iterate,
                harmonic=guess.harmonic,
                called=guess.called,
                size=own.size or guess.size,
            )
    return replace(stated, symbols=symbols)


def outdated(phrases: Iterable[Term], context: Context) -> set[str]:
    """The vectors, matrices and sets of earlier sections that a new one uses as numbers alone."""
    uses: dict[str, set[Use]] = defaultdict(set)
    for name, use in (pair for phrase in phrases for pair in uses_in(phrase)):
        if known_sort(name, context) in (*ARRAYS, SET) or use is Use.MEASURED:
            uses[name.rstrip("_")].add(use)
    return {
        name
        for name, found in uses.items()
        if Use.MEASURED not in found
        and not (context.of(name).declared or habits.is_bold(name) or habits.is_set_letter(name))
        and not found.isdisjoint((Use.COUNT, Use.SCALAR, *[Use.ORDERED] * (context.of(name).sort is SET)))
    }
