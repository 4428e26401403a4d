"""What a certificate has before its own proof: names of functions, definitions, and proved lemmas."""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import NamedTuple

from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import ANY_FUNCTIONS, Vocabulary
from boundkit.kernel.language.terms import Lambda, Term, relation


class Definition(NamedTuple):
    """Wherever `integers` are integers, some function with the definition's name makes `statement` true."""

    statement: Term
    integers: frozenset[str]


@dataclass
class Library:
    vocabulary: Vocabulary = ANY_FUNCTIONS
    definitions: dict[str, Definition] = field(default_factory=dict)
    lemmas: list[Goal] = field(default_factory=list)  # only `certificate.add_lemma` adds to them
    _needed: set[str] = field(default_factory=set)  # the names in the definitions so far

    def define(self, function: Lambda, integers: frozenset[str]) -> None:
        """The body may mention earlier definitions, names that never get one, and the function itself."""
        head, body = function
        require(
            head.name not in self._needed, f"{head.name} is defined twice, or after its use in a definition"
        )
        instantiate(Context((), integers), integers & {head.name}, {head.name: function})
        if head.name in body.free:
            _require_descent(head, body)
        statement = function.for_all(Term("Equivalent" if head.is_statement else "Eq", head, body))
        self.definitions[head.name] = Definition(statement, integers & statement.free)
        self._needed |= statement.free

    def definition_among(self, name: str, integers: Set[str]) -> Term:
        """The definition, as a statement for a goal with these integers."""
        statement, needed = self.definitions[name]
        require(needed <= integers, f"the definition of {name} needs more names to be integers")
        require(name in needed or name not in integers, f"{name} was not shown to be an integer")
        return statement

    def definitions_for(self, statements: list[Term]) -> list[str]:
        """The defined names that the statements rest on, each after those that it needs."""
        found: dict[str, None] = {}

        def visit(statement: Term, own: str) -> None:
            for name in sorted(statement.free):
                if name in self.definitions and name != own and name not in found:
                    visit(self.definitions[name].statement, name)
                    found[name] = None

        for statement in statements:
            visit(statement, "")
        return list(found)

    def goal(self, claim: Term, assumptions: list[Term], integers: Set[str]) -> Goal:
        """A definition is one more assumption of each statement that mentions it."""
        names = self.definitions_for([claim, *assumptions])
        return Goal.start(
            claim, [*(self.definition_among(name, integers) for name in names), *assumptions], integers
        )


def _require_descent(head: Term, body: Term) -> None:
    """For its first index n, a recursion has its own value if n <= 0, and else recurs at n - 1 or below."""
    n = head.args[0] if head.indices else terms.ONE
    if (
        not (n.name and body.op in terms.CHOICES and body.args[0] is relation(n, "<=", 0))
        or head.name in body.args[1].free
    ):
        raise Rejected(f"{head} must be a choice on {n} <= 0, where its first index is no longer lowered")
    for part in terms.subterms(body.args[2]):
        rebinds = part.op in terms.BINDERS and part.args[1] is n and head.name in part.args[0].free
        require(not rebinds, f"{head.name} recurs where {n} is bound again")
        if part.name == head.name:
            lowered = part.args[0].args if part.args[0].op == "+" else ()
            descends = len(lowered) == 2 and lowered[0] is n and lowered[1].value <= -1
            require(descends, f"{head} must recur at a lower first index, such as {n} - 1")
