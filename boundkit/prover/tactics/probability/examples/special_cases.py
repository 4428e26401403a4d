"""What is chosen before a law is looked for: lengths, and formulas for functions and for variables."""

import itertools
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import cached_property
from typing import NamedTuple

from flint import fmpq

from boundkit.kernel.calculus import differentiated
from boundkit.kernel.faults import require
from boundkit.kernel.finite_laws import BEYOND_VALUES
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.terms import FALSE, ONE, TRUE, ZERO, Lambda, Term, substitute
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import quantifiers, shapes
from boundkit.prover.tactics.draft import DEAD_ENDS
from boundkit.prover.tactics.points import completion, functions
from boundkit.prover.tactics.points.sampling import value_at, with_equal_entries
from boundkit.prover.tactics.probability.examples import probes
from boundkit.prover.tactics.probability.examples.grounding import (
    FINITE_LAWS,
    Ground,
    grounded,
    is_random,
    without_outcomes,
)
from boundkit.prover.tactics.probability.examples.trials import Budget

_LENGTHS = (1, 2, 3, 4, 0, 5, 6, 8, 12, 30, 100, 400, 1000, 10, 20, 50)
_REACHES = (2, 3, 6)
_SERIES_TERMS = 12


class Case(NamedTuple):
    lengths: tuple[tuple[str, int], ...] | None  # None for any, with the entries of a family all alike
    formulas: tuple[Lambda, ...] = ()
    reach: int = _REACHES[0]


class Problem:
    def __init__(self, goal: Goal, random: Set[str], events: Set[str]) -> None:
        self.goal, self.random, self.events = goal, frozenset(random), frozenset(events)
        self.roots: list[tuple[str, Term]] = []
        while found := completion.eliminated(goal):
            self.roots.append(found[:2])
            goal = found[2]
        self.statements = [goal.claim, *goal.assumed, *(f for g in goal.assumed for f in probes.recentred(g))]
        self.whole = terms.conjunction(*self.statements)
        self.parts = list(terms.subterms(self.whole))
        self.signatures = {name: use for name, use in sorted(self.whole.symbols) if name in self.whole.free}
        self.laws = {
            part.args[0].args[0].name: part.args[1]
            for part in terms.subterms(terms.conjunction(*goal.assumed))
            if part.op == "HasLaw" and part.args[0].args[0].name in random
        }
        self.infinite = sorted(name for name, law in self.laws.items() if law.op not in FINITE_LAWS)
        endless = [p for p in self.parts if p.op in terms.BINDERS and any(map(terms.is_infinite, p.args[2:]))]
        self.endless = frozenset[str]().union(*(part.free for part in endless))
        hard = [
            p
            for p in self.parts
            if p.op in BEYOND_VALUES or (not p.is_statement and p in endless and p.op != "Entries")
        ]
        self.needs_proof, self.has_series = bool(hard), any(part in endless for part in hard)
        # A proof knows nothing of a table, so these take constants or named laws.
        self.is_opaque = any(is_random(p, random) for p in hard if p.is_statement or p in endless)
        self.grounds: dict[Case, Ground | None] = {}

    def head(self, name: str) -> Term:
        count = self.signatures[name][1] if name in self.signatures else 0
        stems = [*(f"i{place + 1}" for place in range(count)), "t"]
        return Term(
            "call", *(terms.fresh_variable(x, self.goal.names) for x in stems), name=name, indices=count
        )

    @cached_property
    def cases(self) -> list[Case]:
        is_stopped = any(is_random(term, self.random) for term in self.counts)
        choices: list[list] = [
            self.lengths(),
            list(self.formulas()),
            list(_REACHES[: 3 if is_stopped else 1]),
        ]
        cases = list(itertools.starmap(Case, quantifiers.earliest(choices, 200)))
        if self.counts and (self.goal.claim is FALSE or not self.random):
            place = 2 if self.goal.claim is FALSE else 6
            cases[place:place] = [Case(None, formulas) for formulas in choices[1][:2]]
        return cases

    @cached_property
    def counts(self) -> list[Term]:
        """The limits, the indices, and the numbers of trials."""
        found, whole = list[Term](), functions.whole_places(self.goal)
        for part in self.parts:
            found += part.args[2:] if part.op in terms.BINDERS else part.args[: part.indices]
            found += [arg for place, arg in enumerate(part.args) if place in whole.get(part.name, ())]
            found += part.args[:1] if part.op == "Binomial" else ()
        return found

    def lengths(self) -> list[tuple[tuple[str, int], ...]]:
        names = [x.name for x in shapes.variables(self.whole) if any(x.name in t.free for t in self.counts)]
        facts = [fact for fact in self.statements[1:] if fact.free and fact.free <= {*names}]
        stated = (int(p.value) for fact in facts for p in terms.subterms(fact) if p.op == "number")
        options = list(dict.fromkeys([*_LENGTHS, *(k + more for k in stated for more in (0, 1))]))

        def allowed(choice: tuple[tuple[str, int], ...]) -> bool:
            point = {name: fmpq(value) for name, value in choice}
            return all(value_at(fact, point) for fact in facts if fact.free <= point.keys())

        each = [[(name, k) for k in options if allowed(((name, k),))] for name in names]
        return list(itertools.islice(filter(allowed, quantifiers.earliest(each, 200)), 40))

    def formulas(self) -> Iterator[tuple[Lambda, ...]]:
        uses = [(name, use) for name, use in self.signatures.items() if name not in self.random]
        heads = [functions.head_of(name, use) for name, use in uses if use[0] == "call"]
        chosen = functions.familiar(heads, self.goal)
        endless = [
            functions.head_of(name, use) for name, use in uses if use[0] == "entry" and name in self.endless
        ]
        choices = [chosen, list(self.dependants()), [[], *functions.sequences(endless)]]
        return (tuple(itertools.chain(*parts)) for parts in quantifiers.earliest(choices, 60))

    def dependants(self) -> Iterator[list[Lambda]]:
        """Formulas for the variables that meet one with an infinite law: a proof cannot use their tables."""
        mixed = [
            part.free
            for statement in self.statements
            for part in terms.conjuncts(statement)
            if is_random(part, {*self.infinite})
            and part.ops.isdisjoint({"AreIndependent", "IndependentEntries"})
        ]
        loose = sorted(
            self.random.intersection(frozenset[str]().union(*mixed)) - self.events - self.laws.keys()
        )
        single = [name for name in self.infinite if not self.head(name).indices]

        def at(name: str, head: Term) -> Term:
            return Term("call", head.args[-1], name=name)

        def options(name: str) -> list[Lambda]:
            head = self.head(name)
            shift, scale = (terms.variable(f"{word} of {name}") for word in ("shift", "scale"))
            bases = [base for x in single[:2] for base in (at(x, head), at(x, head) ** 2)]
            return [Lambda(head, body) for body in (shift, *(shift + scale * base for base in bases))]

        for chosen in quantifiers.earliest([options(name) for name in loose], 12):
            yield list(chosen)
        for first, second in itertools.combinations(single, 2):
            if self.laws[first].op == self.laws[second].op and not loose:
                yield [Lambda(head := self.head(second), at(first, head))]

    def ground(self, case: Case, budget: Budget) -> Ground:
        if case not in self.grounds:
            found = None
            with suppress(*DEAD_ENDS):
                budget.charge(40 * len(self.parts))
                found = self.grounded(case)
                budget.charge(60 * sum(1 for _ in terms.subterms(found.whole)))
            self.grounds[case] = found
        require((ground := self.grounds[case]) is not None, "it cannot be written out")
        return ground  # type: ignore[return-value]

    def grounded(self, case: Case) -> Ground:
        given: dict[str, Term | Lambda] = {formula.head.name: formula for formula in case.formulas}
        lengths = {name: terms.number(value) for name, value in case.lengths or ()}
        claim, *facts = (_differentiated(substitute(substitute(s, given), lengths)) for s in self.statements)
        if self.infinite or case.lengths is None:  # no grid tells whether a mean exists
            facts = [fact for fact in facts if not is_existence(fact)]
        if self.goal.claim is FALSE:  # nor does a scan see into a mean
            facts = [
                f
                for f in facts
                if not (is_existence(f) and f.ops & terms.REAL_EXTREMES and "MeanOf" in f.ops)
            ]
        statements = [
            without_outcomes(completion.cut(s, _SERIES_TERMS), self.random) for s in (claim, *facts)
        ]
        if case.lengths is None:
            return self.levelled(statements)
        return grounded(statements, self.random, self.events, self.goal.context.integers, case.reach)

    def levelled(self, statements: list[Term]) -> Ground:
        """One entry stands for each family, so that a length may be too large to write out."""
        entries = {
            with_equal_entries(part).name: part
            for statement in statements
            for part in terms.subterms(statement)
            if part.op == "entry"
        }
        level = [_collapsed(with_equal_entries(statement)) for statement in statements]
        ground = grounded(level, self.random, self.events, self.goal.context.integers, _REACHES[0])
        ground.entries.update(entries)
        return ground

    def completed(self, case: Case, fixed: dict[str, Term]) -> tuple[dict[str, Term], list[Lambda]]:
        """A value for each fixed variable, and the formulas with those put in."""
        unused = {x.name: ZERO for x in shapes.variables(self.whole)}
        listed = (name for name, (op, *_) in self.signatures.items() if op == "entry")
        values = unused | fixed | {name: terms.number(value) for name, value in case.lengths or ()}
        for stem in (
            f"{write_name(name)}[" for name in listed if all(f.head.name != name for f in case.formulas)
        ):
            if not any(key.startswith(stem) for key in values):
                values[f"{stem}...]"] = ZERO
        bodies = terms.conjunction(*(formula.body for formula in case.formulas))
        coefficients = terms.conjunction(*(p for p in terms.subterms(bodies) if p.op == "entry"))
        families = {
            f.head.name: f for f in completion.with_families_as_functions(values, [], coefficients)[1]
        }
        inside = dict.fromkeys(bodies.free - self.random, ZERO) | values | families
        formulas = [
            Lambda(
                f.head, completion.tidied(substitute(f.body, {x: inside[x] for x in f.free - self.random}))
            )
            for f in case.formulas
        ]
        stems = tuple(f"{write_name(name)}[" for name in self.signatures)
        values = {x: value for x, value in values.items() if x in self.goal.names or x.startswith(stems)}
        for name, root in reversed(self.roots):
            values = completion.completed(values, name, root)
        return values, formulas


def _differentiated(term: Term) -> Term:
    if "DerivativeAt" not in term.ops:
        return term
    term = terms.rebuild(term, _differentiated)
    return differentiated(term, frozenset()) if term.op == "DerivativeAt" else term


def _collapsed(term: Term) -> Term:
    if term.op in ("AreIndependent", "IndependentEntries"):
        return TRUE
    term = terms.rebuild(term, _collapsed)
    if term.op in terms.BINDERS and term.args[2:] and term.args[1].name not in term.args[0].free:
        body, _, low, high = term.args
        count = Term("Max", high - low + ONE, ZERO)
        return {"Sum": body * count, "Product": body**count}.get(term.op, body)
    return term
