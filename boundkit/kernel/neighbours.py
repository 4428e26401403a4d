"""Picking a few of many facts, so that a step of a long proof takes no longer than one of a short proof.

Any choice is sound, since what follows from some of the facts follows from all of them.
"""

from collections.abc import Iterator
from functools import lru_cache
from itertools import batched

from boundkit.kernel.language.terms import Term

MANY = 64
_BLOCK = 128


def selections(facts: tuple[Term, ...], statement: Term) -> Iterator[tuple[Term, ...]]:
    """A few of the facts that bear on the statement, and then more; none unless the facts are many."""
    size = MANY // 4
    while 4 * size <= len(facts):
        if 2 * len(chosen := _nearest(facts, statement, size)) <= len(facts):
            yield chosen
        size *= 4


def _nearest(facts: tuple[Term, ...], statement: Term, size: int) -> tuple[Term, ...]:
    """The last fact, and the first and last few with each name of the statement; then with their names."""
    indexes, few = _indexes(facts), size // 8
    found, names, seen = {facts[-1]: None}, sorted(statement.free), set(statement.free)
    for place, name in enumerate(names):
        if place >= len(statement.free) and len(found) >= size:
            break
        having = [index[name] for index in indexes if name in index]
        first = [fact for block in having[:few] for fact in block[:few]][:few]
        last = [fact for block in having[-few:] for fact in block[-few:]][-few:]
        for fact in first + last:
            found[fact] = None
            names += sorted(fact.free - seen)
            seen |= fact.free
    return tuple(found)


@lru_cache(maxsize=4)
def _indexes(facts: tuple[Term, ...]) -> list[dict[str, list[Term]]]:
    return list(map(_by_name, batched(facts, _BLOCK, strict=False)))


@lru_cache(maxsize=1024)
def _by_name(block: tuple[Term, ...]) -> dict[str, list[Term]]:
    """A proof adds facts at the end, so all its blocks but the last have been seen before."""
    index: dict[str, list[Term]] = {}
    for fact in block:
        for name in fact.free:
            index.setdefault(name, []).append(fact)
    return index
