"""A goal about random variables with its lengths fixed, so that it has finitely many of them.

Here X(ω) is the variable X, each entry is a variable, and a mean is taken of a term and not of a function.
"""

from collections.abc import Set
from dataclasses import dataclass, replace
from functools import cached_property

from flint import fmpq

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import LAWS, support
from boundkit.kernel.language.terms import FALSE, ONE, TRUE, ZERO, Term, relation
from boundkit.prover.tactics.points.completion import Grounding
from boundkit.prover.tactics.points.sampling import as_number, value_at
from boundkit.prover.tactics.probability.examples import equations, probes

FINITE_LAWS = ("Bernoulli", "Rademacher", "Binomial")


@dataclass(frozen=True)
class Ground:
    claim: Term
    facts: tuple[Term, ...]
    laws: dict[
        str, Term
    ]  # the named laws that are assumed of single variables; these are not among the facts
    entries: dict[str, Term]  # the entry that a variable stands for
    random: frozenset[str]  # these three hold the names of families, and not those of their entries
    events: frozenset[str]
    integers: frozenset[str]
    roots: dict[str, Term]  # the values of the variables that equations have taken out
    universal: tuple[Term, ...]  # the facts about all reals, of which only instances are among the facts

    def family(self, name: str) -> str:
        return self.entries[name].name if name in self.entries else name

    @cached_property
    def whole(self) -> Term:
        return terms.conjunction(
            self.claim, *self.facts, *self.laws.values(), *self.roots.values(), *self.universal
        )

    @cached_property
    def drawn(self) -> list[str]:
        names = self.whole.free.union(self.laws)
        return sorted(name for name in names if self.family(name) in self.random)

    @cached_property
    def fixed(self) -> list[str]:
        return sorted(self.whole.free.difference(self.drawn))

    @cached_property
    def infinite(self) -> list[str]:
        return [name for name, law in self.laws.items() if law.op not in FINITE_LAWS]


def without_outcomes(term: Term, random: Set[str]) -> Term:
    if term.op in terms.OF_FUNCTIONS:
        function, *ends = term.args
        inside = Term("AsFunction", without_outcomes(function.args[0], random), function.args[1])
        return Term(term.op, inside, *(without_outcomes(end, random) for end in ends))
    if term.op == "AsFunction":
        return without_outcomes(term.args[0], random)
    if term.op == "MeanGiven":
        return Term(term.op, *(without_outcomes(arg, random) for arg in term.args[::2]))
    if term.op == "call" and term.name in random:
        indices = (without_outcomes(index, random) for index in term.args[:-1])
        return Term("entry" if term.indices else "variable", *indices, name=term.name)
    return terms.rebuild(term, lambda arg: without_outcomes(arg, random))


def grounded(
    statements: list[Term], random: Set[str], events: Set[str], integers: Set[str], reach: int
) -> Ground:
    """From a claim and its assumptions `without_outcomes`. A random index or limit stays within `reach`."""
    writer = _Writer(random, reach)
    for _ in range(2 if any("oo" in statement.ops for statement in statements) else 1):
        claim, *assumed = map(writer.written_out, statements)
        writer.defaults = True
    denied = [probes.denied(claim)] if claim.op == "ExistsReal" else []
    universal = [f for f in terms.conjuncts(terms.conjunction(*assumed, *denied)) if f.op == "ForAllReal"]
    witnesses: list[Term] = []
    claim = probes.without_reals(claim, False, witnesses)
    assumed = [probes.without_reals(fact, True, witnesses) for fact in assumed]
    laws: dict[str, Term] = {}
    facts = []
    for fact in terms.conjuncts(terms.conjunction(*assumed, *writer.conditions)):
        if fact.op == "HasLaw" and fact.args[0].op == "variable" and "MeanOf" not in fact.ops:
            law, first = fact.args[1], laws.setdefault(fact.args[0].name, fact.args[1])
            if law.op == first.op:
                same = (relation(a, "Eq", b) for a, b in zip(law.args, first.args, strict=True) if a is not b)
                facts += [*domain(law), *same]
                continue
        facts += terms.conjuncts(_with_masses(fact))
    kinds = (frozenset(random), frozenset(events), frozenset(integers))
    facts = [fact for fact in dict.fromkeys(facts) if fact is not TRUE]
    return _solved(Ground(_with_masses(claim), (*facts,), laws, writer.entries, *kinds, {}, (*universal,)))


def _solved(ground: Ground) -> Ground:
    def varies(term: Term) -> bool:
        return not term.free.isdisjoint(ground.drawn)

    def may_go(name: str, equation: Term) -> bool:
        if ground.family(name) in ground.integers | ground.events or name in kept:
            return False
        if not varies(equation):
            return True
        is_listed = not ground.infinite and not any(x.endswith("[...]") for x in equation.free)
        return name in ground.drawn and is_listed and "MeanOf" not in equation.ops

    kept = frozenset(ground.laws).union(*(law.free for law in ground.laws.values()))
    (claim, *facts), roots = equations.solved(
        [ground.claim, *equations.on_spheres(ground.facts, varies)], may_go
    )
    truths = {fact: None if fact.free else value_at(fact, {}) for fact in facts}
    require(False not in truths.values(), "an assumption is false")
    return replace(
        ground,
        claim=claim,
        facts=tuple(fact for fact, truth in truths.items() if not truth),
        roots=roots,
        universal=tuple(terms.substitute(fact, roots) for fact in ground.universal),
    )


def values_of(law: Term) -> list[int]:
    """Those that a finite law may give."""
    low, high = (Grounding().whole(end) for end in LAWS[law.op].ends(*law.args))
    return [low, high] if law.op == "Rademacher" else list(range(low, high + 1))


def masses(term: Term, law: Term) -> list[Term]:
    """What it means for a term to have a finite law."""
    values = [terms.number(value) for value in values_of(law)]
    chances = (Term("MeanOf", terms.indicator(relation(term, "Eq", value))) for value in values[1:])
    weights = (LAWS[law.op].weight(value, *law.args) for value in values[1:])
    equations = (relation(chance, "Eq", weight) for chance, weight in zip(chances, weights, strict=True))
    return [*domain(law), Term("AlmostAll", support(law, term)), *equations]


def _with_masses(statement: Term) -> Term:
    if statement.op == "HasLaw":
        require(statement.args[1].op in FINITE_LAWS, "no table has this law")
        return terms.conjunction(*masses(*statement.args))
    return terms.rebuild(statement, _with_masses) if "HasLaw" in statement.ops else statement


def is_random(term: Term, random: Set[str]) -> bool:
    return not term.free.isdisjoint(random)


class _Writer(Grounding):
    def __init__(self, random: Set[str], reach: int) -> None:
        super().__init__()
        self.random, self.reach = random, terms.number(reach)
        self.conditions: list[Term] = []

    def written_out(self, term: Term, far: bool = False) -> Term:
        if not term.args and term.op != "entry":
            return term
        if term.op in (*terms.CHOICES, "Implies") and not term.args[0].free:
            truth = value_at(term.args[0], {})
            require(truth is not None, "a condition has no value")
            return self.written_out((*term.args, TRUE)[1 if truth else 2], far)
        if term.op in ("AreIndependent", "IndependentEntries"):
            groups = term.args if term.op == "AreIndependent" else self.units(term.args[0])
            return Term("AreIndependent", *(self.group(group, far) for group in groups))
        if term.op == "MeanGiven":
            return Term(term.op, self.written_out(term.args[0], far), self.group(term.args[1], far))
        if term.op == "entry" and any(is_random(index, self.random) for index in term.args):
            return self.written_out(self.chosen(term, far), far)
        if term.op in terms.BINDERS and any(is_random(limit, self.random) for limit in term.args[2:]):
            return self.written_out(self.guarded(term, far), far)
        require(term.op not in ("call", "predicate"), "it cannot be written out")
        found = super().written_out(term, far)
        value = None if found.free else value_at(found, {})
        if type(value) is bool:
            return TRUE if value else FALSE
        return as_number(value) if type(value) is fmpq else found

    def units(self, family: Term) -> list[Term]:
        """With no limit, those entries that something else mentions: each of the rest has its own table."""
        if family.op != "Entries":
            return [family]
        units = [unit for k in self.span(family) for unit in self.units(terms.instance(family, k))]
        if any(map(terms.is_infinite, family.args[2:])):
            return [unit for unit in units if unit.op != "entry" or unit.text in self.entries]
        return units

    def group(self, group: Term, far: bool) -> Term:
        if group.op not in ("Entries", "Together"):
            return Term("Together", self.written_out(group, far))
        parts = self.units(group) if group.op == "Entries" else group.args
        return Term("Together", *(member for part in parts for member in self.group(part, far).args))

    def demand(self, condition: Term, far: bool) -> None:
        self.conditions.append(Term("AlmostAll", self.written_out(condition, far)))

    def chosen(self, entry: Term, far: bool) -> Term:
        """X[N] by the cases of N."""
        index = next(index for index in entry.args if is_random(index, self.random))
        for condition in terms.within(index, ONE, self.reach):
            self.demand(condition, far)
        found = None
        for k in map(terms.number, range(1, self.whole(self.reach) + 1)):
            case = Term("entry", *(k if arg is index else arg for arg in entry.args), name=entry.name)
            found = Term("Piecewise", relation(index, "Eq", k), case, found) if found else case
        return found or entry

    def guarded(self, binder: Term, far: bool) -> Term:
        """The same over a fixed range, where the terms outside the random one count for nothing."""
        body, index, low, high = binder.args
        if is_random(low, self.random):
            self.demand(relation(low, ">=", 1), far)
        if is_random(high, self.random):
            self.demand(relation(high, "<=", self.reach), far)
        require(binder.op not in terms.EXTREMES, "it cannot be written out")
        nothing = {"Sum": ZERO, "Product": ONE, "ForAll": TRUE, "Exists": FALSE}[binder.op]
        inside = terms.conjunction(*terms.within(index, low, high))
        return Term(
            binder.op,
            Term("ITE" if binder.is_statement else "Piecewise", inside, body, nothing),
            index,
            ONE if is_random(low, self.random) else low,
            self.reach if is_random(high, self.random) else high,
        )
