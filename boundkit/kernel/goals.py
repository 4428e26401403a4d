"""What is left to prove."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from boundkit.kernel.context import Context
from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Lambda, Term


@dataclass(frozen=True)
class Goal:
    """Show that wherever all of `assumed` is true, `claim` is defined and true.

    At every such point the facts of `context` are true. `defined` records that the claim is defined there.
    """

    claim: Term
    assumed: tuple[Term, ...]
    context: Context
    defined: bool = True
    latest: Term = field(default=terms.TRUE, compare=False)  # the last fact gained, for reports

    @staticmethod
    def start(claim: Term, assumptions: Iterable[Term], integers: Iterable[str]) -> Goal:
        goal = Goal(claim, (), Context((), frozenset(integers)), defined=False).assuming(*assumptions)
        # What is true is defined, so `x <= sqrt(y)` brings `y >= 0` with it.
        partial = (fact for fact in goal.assumed if not is_plainly_defined(fact, goal.context.integers))
        parts = (part for fact in partial for part in terms.subterms(fact, under_binders=False))
        return goal.knowing(*(condition for part in parts for condition in domain(part) if condition.free))

    @property
    def names(self) -> frozenset[str]:
        return self.context.names | self.claim.free

    def mentions(self, name: str) -> bool:
        return any(name in statement.free for statement in (self.claim, *self.assumed, *self.context.facts))

    def assuming(self, *statements: Term) -> Goal:
        return replace(self.knowing(*statements), assumed=terms.with_conjuncts(self.assumed, statements))

    def knowing(self, *consequences: Term) -> Goal:
        return replace(
            self, context=self.context.given(*consequences), latest=terms.conjunction(*consequences)
        )

    def showing(self, claim: Term) -> Goal:
        self.context.require_defined(claim)
        return replace(self, claim=claim, defined=True)

    def with_integer(self, index: Term, low: Term, high: Term) -> Goal:
        """Go on with a new integer variable between two limits, which must be defined here."""
        inside, made = self.context.enter(low, high, avoid=self.names, stem=index.name)
        require(made is index, f"{index} is not a new variable")
        return replace(self, context=inside).assuming(*terms.within(index, low, high))


def instantiate(context: Context, integers: Iterable[str], values: terms.Values) -> None:
    """Require that the values are defined, functions everywhere, and that the integers get integers."""
    integers = set(integers)
    for name in sorted(integers - context.integers - values.keys()):
        context.require_integer(terms.variable(name), f"the value of {name}")
    for name, value in values.items():
        inside, body = context.enter_function(value) if isinstance(value, Lambda) else (context, value)
        inside.require_defined(body)
        if name in integers:
            inside.require_integer(body, f"the value of {name}")
