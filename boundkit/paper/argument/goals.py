"""What is left to prove of a step, and what has been used to get there."""

from dataclasses import dataclass

from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term
from boundkit.notation.phrases import Binder
from boundkit.paper.argument.places import Scope
from boundkit.paper.argument.rules import Instance


@dataclass(frozen=True)
class Goal:
    """The step holds if the `claim` and the `debts` do, for all values that the scope gives its letters.

    The debts of `outer` goals hold too, and their scope is a smaller one: a range may be empty.
    """

    claim: Term
    scope: Scope
    debts: tuple[Term, ...] = ()  # such as the guards of the rewrites
    rewrites: tuple[Instance, ...] = ()
    outer: tuple[Goal, ...] = ()

    def entering(self, binder: Binder) -> Goal:
        owed = (Goal(terms.conjunction(*self.debts), self.scope),) if self.debts else ()
        return Goal(self.claim, self.scope.under(binder), (), self.rewrites, (*self.outer, *owed))

    @property
    def phrase(self) -> Term:
        return terms.conjunction(self.claim, *self.debts)
