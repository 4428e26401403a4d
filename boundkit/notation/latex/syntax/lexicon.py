"""Whether a run of letters such as `UB` is one name or a product: by declaration, or else on evidence."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from boundkit.notation.latex.syntax import vocabulary as words
from boundkit.notation.latex.tokens import Token

_DIFFERENTIALS = re.compile("[a-z]?(d[r-z])+")


@dataclass(frozen=True)
class Lexicon:
    names: frozenset[str] = frozenset()  # declared
    apart: frozenset[str] = frozenset()  # the letters that have been seen with no other beside them
    acronyms: frozenset[str] = frozenset()  # capitals seen together more often than one of them alone

    def having_seen(self, token_lists: Iterable[list[Token]]) -> Lexicon:
        apart, together, mixed = Counter[str](), Counter[str](), set[str]()
        for tokens in token_lists:
            runs = "".join(" " * x.spaced + x.text if x.text.isalpha() else " " for x in tokens).split()
            letters = {run for run in runs if len(run) == 1}
            apart.update(letters)
            for run in (run for run in runs if len(run) > 1 and run.isupper()):
                together[run] += 1
                mixed.update([] if letters.isdisjoint(run) else [run])
        found = {
            x
            for x, count in together.items()
            if x not in mixed and count > 2 + min(map(apart.__getitem__, x))
        }
        return replace(self, apart=self.apart.union(apart), acronyms=self.acronyms | found)

    def names_in(self, run: str, *, subscript: bool) -> list[tuple[str, bool]]:
        """Each with whether it is only a guess that it is one name. A `subscript` is all of one."""
        found: list[tuple[str, bool]] = []
        for single, group in groupby(self._pattern.findall(run), key=lambda name: len(name) == 1):
            word = "".join(names := list(group))
            if single and len(word) > 1 and (self._is_label(word) if subscript else self._may_be_word(word)):
                found.append((word, not subscript))
            else:
                found += [(name, False) for name in names]
        return found

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join([*map(re.escape, sorted(self.names, key=len, reverse=True)), "."]))

    @cached_property
    def _known(self) -> frozenset[str]:
        return self.apart | self.names

    def _is_label(self, word: str) -> bool:
        """`max` is a label and `ij` is two indices."""
        return _is_spoken(word) or not (self._known.union("ijkl").issuperset(word) or word in ("mn", "st"))

    def _may_be_word(self, word: str) -> bool:
        if self.names.issuperset(word) or word in "abcdef ABCD PQ UVWXYZ" or _DIFFERENTIALS.fullmatch(word):
            return False
        if _is_spoken(word) or word in self.acronyms:
            return True
        if self._known.union("e").issuperset(word):
            return False
        capitals = any(
            self._known.isdisjoint(run) and run.strip("KMNT") for run in re.findall("[A-Z]{2,}", word)
        )
        return (
            capitals
            or len(set(word)) < len(word) > 2
            or len(word) > 3
            or (len(word) == 3 and re.search("[aeiou]", word[1:]) is not None)
        )


def _is_spoken(word: str) -> bool:
    if word in words.WORDS or word in words.FUNCTIONS:
        return True
    return len(word) > 3 and word[1:].islower() and re.search("[aeou]", word[1:-1]) is not None
