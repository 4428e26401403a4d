"""Which names get a formula: those that an equation defines, and those that no table would do for."""

from collections.abc import Iterator, Set
from functools import cached_property

from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.prover.tactics.local.interpretation import Shape, is_number

_FRAMES = {"ForAll": 0, "ForAllReal": 0, "AlmostAll": 0, "AsFunction": 0, "ITE": 1, "Implies": 1}
_CONTINUOUS = terms.OVER_REALS | terms.REAL_EXTREMES


def cores(fact: Term) -> Iterator[Term]:
    """What it says, without its quantifiers and guards."""
    if fact.op == "And":
        yield from (core for part in fact.args for core in cores(part))
    else:
        yield from cores(fact.args[_FRAMES[fact.op]]) if fact.op in _FRAMES else [fact]


class Names:
    """The names of a goal, and how it uses them."""

    def __init__(self, goal: Goal, random: Set[str], events: Set[str]) -> None:
        self.goal, self.events = goal, events
        self.facts = [fact for fact in goal.assumed if not is_existence(fact)]
        self.whole = Term("And", goal.claim, *goal.assumed)
        self.parts = list(terms.subterms(self.whole))
        self.random = frozenset(random) & self.whole.free
        self.signatures = {name: use for name, use in sorted(self.whole.symbols) if name in self.whole.free}
        self.outcomes = sorted(
            self.whole.free & {x.args[-1].name for x in self.parts if x.name in random and x.args}
        )
        ends = (end for part in self.parts if part.op in terms.BINDERS for end in part.args[2:])
        self.lengths = frozenset[str]().union(*(end.free for end in ends))
        self.laws = {part.args[0].args[0].name: part.args[1] for part in self.parts if part.op == "HasLaw"}

    def head(self, name: str) -> Term:
        op, indices, count = self.signatures[name]
        stems = (
            f"{'i' if place < indices else 'x'}{place + 1 if count > 1 else ''}" for place in range(count)
        )
        return Term(
            op, *(terms.fresh_variable(x, self.whole.free) for x in stems), name=name, indices=indices
        )

    @cached_property
    def rates(self) -> dict[str, Term]:
        single = {name: law for name, law in self.laws.items() if self.signatures.get(name) == ("call", 0, 1)}
        return {name: law.args[0] for name, law in single.items() if law.op == "Poisson"}

    def within(self, *ops: str) -> frozenset[str]:
        return frozenset[str]().union(*(part.free for part in self.parts if part.op in ops))

    @cached_property
    def definitions(self) -> dict[str, Lambda]:
        """An equation for f(x) at one x may as well hold at all, if f stands nowhere else."""
        found: dict[str, Lambda] = {}

        def needs(term: Term) -> set[str]:
            return set(term.free).union(*(needs(found[name].body) for name in term.free if name in found))

        sure = (fact for fact in self.facts if fact.op not in ("ITE", "Implies"))
        equations = (c for fact in sure for c in cores(fact) if c.op == "Eq")
        fixed = self.goal.context.integers | self.events | self.laws.keys()
        for head, body in (sides for c in equations for sides in (c.args, c.args[::-1])):
            letters = {arg.name for arg in head.args if arg.op == "variable"}
            is_free = head.name in self.signatures and head.name not in fixed | found.keys() | needs(body)
            is_plain = len(letters) == len(head.args) and body.free <= self.whole.free | letters
            is_only = letters.isdisjoint(self.whole.free) or sum(x.name == head.name for x in self.parts) == 1
            if is_free and is_plain and is_only and (body.free or not head.args):
                found[head.name] = Lambda(head, body)
        return found

    @cached_property
    def continuous(self) -> list[str]:
        """The functions that no table would do for."""
        places = [part for part in self.parts if part.op in _CONTINUOUS and is_number(*part.args[::-1])]
        places += [part.args[0] for part in self.parts if part.op in terms.OF_FUNCTIONS]
        defining = {formula.body for formula in self.definitions.values()}
        found = {
            call.name
            for body, x in (place.args for place in places)
            if not any(core.op == "Eq" and defining.intersection(core.args) for core in cores(body))
            for call in terms.subterms(body)
            if call.op == "call" and x.name in call.free
        }
        return [name for name in sorted(self.with_parts(found)) if self.has_arguments(name)]

    def with_parts(self, names: Set[str]) -> frozenset[str]:
        """And those that they are defined by."""
        found = frozenset(names)
        for _ in self.definitions:
            found = found.union(*(self.definitions[name].free for name in found if name in self.definitions))
        return found

    def has_arguments(self, name: str) -> bool:
        _, indices, count = self.signatures.get(name, ("", 0, 0))
        return count > indices + (name in self.random)

    def shape(self, degree: int, is_level: bool) -> Shape:
        """A formula is a polynomial of this degree. If all is level, each name that may be is a constant."""
        chosen = [name for name, use in self.signatures.items() if use[2]] if is_level else self.continuous
        # A counterexample reads better with a law than with functions of the outcome.
        drawn = self.laws.keys() if self.goal.claim is terms.FALSE else self.random
        formulas = {x: self.polynomial(x, degree) for x in chosen if x not in drawn or self.has_arguments(x)}
        unbounded = (
            p
            for p in self.parts
            if p.op in _CONTINUOUS or (p.op in terms.BINDERS and any(map(terms.is_infinite, p.args[2:])))
        )
        endless = frozenset[str]().union(*(part.free for part in unbounded))
        return Shape(
            formulas | self.definitions,
            self.random,
            self.with_parts(endless),
            self.within("AreIndependent").union(self.rates),
            self.within("IndependentEntries"),
            self.rates,
        )

    def polynomial(self, name: str, degree: int) -> Lambda:
        head = self.head(name)
        arguments = head.args[: len(head.args) - (name in self.random)] if degree else ()
        powers = [terms.ONE, *(x**degree for x in arguments)]
        return Lambda(head, terms.add(*(terms.variable(f"{name} {k}") * x for k, x in enumerate(powers))))
