"""What is left to prove, and the reading of one step's fields."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

from boundkit.errors import InputError
from boundkit.kernel.context import Context, domain
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.language.terms import Term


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
        parts = (part for fact in goal.assumed for part in terms.subterms(fact, under_binders=False))
        return goal.knowing(*(condition for part in parts for condition in domain(part) if condition.free))

    @property
    def names(self) -> frozenset[str]:
        return self.context.names | self.claim.free

    def assuming(self, *statements: Term) -> Goal:
        parts = (part for statement in statements for part in terms.conjuncts(statement))
        return replace(self.knowing(*statements), assumed=tuple(dict.fromkeys((*self.assumed, *parts))))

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


_read_claim = lru_cache(maxsize=4096)(read_claim)
_read_expression = lru_cache(maxsize=4096)(read_expression)


def as_statement(data: Any) -> Term:
    return _read(_read_claim, data)


def as_expression(data: Any) -> Term:
    return _read(_read_expression, data)


def _read(reader: Callable[[str], Term], data: Any) -> Term:
    try:
        return reader(of_type(data, str))
    except InputError as error:
        raise Rejected(str(error)) from None


def as_variable(data: Any) -> Term:
    term = as_expression(data)
    require(term.op == "variable", f"{term} is not a variable")
    return term


def as_values(data: Any) -> dict[str, Term]:
    return {as_variable(name).name: as_expression(value) for name, value in of_type(data, dict).items()}


def as_names(data: Any) -> list[str]:
    names = [of_type(name, str) for name in of_type(data, list)]
    require(all(name.isprintable() for name in names), "a name has a character that cannot be printed")
    return names


def of_type(data: Any, kind: type) -> Any:
    require(type(data) is kind, f"expected {kind.__name__}, found {type(data).__name__}")
    return data


def one_of(data: Any, choices: Iterable[str]) -> str:
    require(of_type(data, str) in choices, f"{data[:40]!r} is not one of {', '.join(choices)}")
    return data


def instantiate(context: Context, integers: Iterable[str], values: Mapping[str, Term]) -> None:
    """Require that the values are defined, and that each of the integers gets an integer."""
    context.require_defined(*values.values())
    for name in sorted(integers):
        context.require_integer(values.get(name, terms.variable(name)), f"the value of {name}")
