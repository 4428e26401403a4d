"""Which tactics to try on a goal about random variables."""

from dataclasses import dataclass

from boundkit.prover.tactics.strategy import Search


@dataclass(frozen=True)
class RandomSearch(Search):
    pass
