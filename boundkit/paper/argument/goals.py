"""What is left to prove of a step, and what has been used to get there."""

from dataclasses import dataclass

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.paper.argument.places import Scope
from boundkit.paper.argument.rules import Instance


@dataclass(frozen=True)
class Goal:
    """The step holds if the `claim` does for all values of the scope's letters, and the `debts` hold."""

    claim: Term
    scope: Scope
    debts: tuple[Term, ...] = ()  # such as the guards of the rewrites; no letter of the scope is free in them
    rewrites: tuple[Instance, ...] = ()

    @property
    def phrase(self) -> Term:
        return terms.conjunction(self.claim, *self.debts)
