"""The numbers between which the text puts single letters, anywhere in the paper. They prove nothing."""

import bisect
from collections.abc import Iterable
from dataclasses import dataclass, field

from boundkit.kernel.language.terms import Term

_ORDERS = ("<", "<=", ">", ">=")


def smaller_first(inequality: Term) -> tuple[Term, ...]:
    """Its two sides, or none if it is no inequality."""
    return inequality.args[:: 1 if inequality.op[0] == "<" else -1] if inequality.op in _ORDERS else ()


@dataclass
class Limits:
    """It fills as the paper is read, so a step that is judged afterwards sees what follows it too."""

    count: int = 0
    _by_letter: dict[str, list[tuple[int, list[Term]]]] = field(default_factory=dict)

    def add(self, conditions: Iterable[Term]) -> None:
        found: dict[str, list[Term]] = {}
        for condition in conditions:
            sides = smaller_first(condition)
            if (
                len(condition.free) == 1
                and any(side.op == "variable" for side in sides)
                and not all(side.free for side in sides)
            ):
                found.setdefault(min(condition.free), []).append(condition)
        for letter, limits in found.items():
            self._by_letter.setdefault(letter, []).append((self.count, limits))
        self.count += 1

    def nearest(self, letters: Iterable[str], count: int, *, later: bool = False) -> list[Term]:
        """What was last said of each letter when there were `count` formulas, or else what is said next."""
        found = []
        for letter in sorted(letters):
            said = self._by_letter.get(letter, [])
            place = bisect.bisect_left(said, count, key=lambda entry: entry[0]) - (not later)
            found += said[place][1] if 0 <= place < len(said) else []
        return found
