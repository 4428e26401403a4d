"""A budget for searching, counted in steps and not in seconds, so that answers do not depend on speed."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from boundkit.arguments import check_whole

# A step is meant to take about a microsecond.
QUICK = 600_000
"""A small budget for `worst_case`'s `work`: the one that `boundkit bound` and `boundkit audit` use."""


@dataclass
class Budget:
    left: float = math.inf

    @classmethod
    def of(cls, work: int | None, default: float = math.inf) -> Budget:
        if work is not None:
            check_whole("work", work, 0)
        return cls(default if work is None else int(work))

    @property
    def spent(self) -> bool:
        return self.left <= 0

    def charge(self, steps: int) -> None:
        self.left -= steps

    def shares(self, count: int) -> Iterator[Budget]:
        """Equal shares, one after another. What one leaves or overdraws passes to the later ones."""
        for remaining in range(count, 0, -1):
            granted = self.left / remaining
            share = Budget(granted)
            yield share
            if math.isfinite(granted):
                self.left -= granted - share.left
