"""What is known at one place in a proof. Each fact of a context is defined and true at each of its points."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from boundkit.kernel import integrability, integrals, limits, neighbours, outcomes, signs, suprema
from boundkit.kernel.algebra import Algebra
from boundkit.kernel.evaluation import holds
from boundkit.kernel.faults import NotInteger, Rejected, Unmet, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import OPERATORS, domain, integer_arguments
from boundkit.kernel.language.probability import (
    ALL_MEANS,
    AS_WRITTEN,
    CONDITIONAL_MEANS,
    almost_all,
    mean_size,
)
from boundkit.kernel.language.sorts import is_plainly_defined, is_plainly_integer
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.kernel.signs import Literal

_SIMPLE = {"number", "variable", "entry", "+", "*", "/", "**", "neg", "floor", "ceiling", "E", "pi"}


@dataclass(frozen=True)
class Context:
    facts: tuple[Term, ...] = ()
    integers: frozenset[str] = frozenset()
    reserved: frozenset[str] = frozenset()  # more names that no new variable may take

    def given(self, *statements: Term) -> Context:
        return Context(terms.with_conjuncts(self.facts, statements), self.integers, self.reserved)

    def narrowed(self, statement: Term) -> Iterator[Context]:
        """Smaller contexts to try first. What holds at all the points of one of them holds here."""
        chosen = neighbours.selections(self.facts, statement)
        return (Context(facts, self.integers, self.reserved) for facts in chosen)

    def reserving(self, names: Collection[str]) -> Context:
        return replace(self, reserved=self.reserved.union(names))

    def with_integers(self, names: Collection[str]) -> Context:
        return replace(self, integers=self.integers.union(names))

    @cached_property
    def names(self) -> frozenset[str]:
        return self.integers.union(self.reserved, *(fact.free for fact in self.facts))

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(fact.text for fact in self.facts)

    @cached_property
    def algebra(self) -> Algebra:
        return _algebra(Context(tuple(filter(is_simple, self.facts)), self.integers))

    def enter(self, low: Term, high: Term, avoid: Collection[str], stem: str = "k") -> tuple[Context, Term]:
        """Add a new integer between two limits, and the instances of ForAll facts that cover it."""
        index = terms.fresh_variable(stem, self.names.union(avoid, low.free, high.free))
        inside = self.with_integers(index.free).given(*terms.within(index, low, high))
        # A sum in a limit would have to be entered too, and so on for ever.
        universal = (
            fact
            for fact in self.facts
            if fact.op == "ForAll" and all(limit.ops.isdisjoint(terms.BINDERS) for limit in fact.args[2:])
        )
        covering = [f for f in universal if all(map(inside.entails, terms.within(index, *f.args[2:])))]
        return inside.given(*(terms.instance(fact, index) for fact in covering)), index

    def enter_range(self, binder: Term) -> tuple[Context, Term]:
        return self.enter(binder.args[2], binder.args[3], binder.free)

    def enter_reals(self, avoid: Collection[str], stem: str) -> tuple[Context, Term]:
        """Add a new real number, and the instances of the facts about all real numbers."""
        x = terms.fresh_variable(stem, self.names.union(avoid))
        return self.given(*(terms.instance(fact, x) for fact in self.facts if fact.op == "ForAllReal")), x

    def enter_outcome(self, avoid: Collection[str]) -> tuple[Context, Term]:
        """Add a new outcome, at which all that is known to hold almost surely holds."""
        outcome = terms.fresh_variable("ω", self.names.union(avoid))
        return self.given(*outcomes.facts_at(self.facts, outcome)), outcome

    @cached_property
    def means(self) -> tuple[Term, ...]:
        return tuple(self.standing("MeanOf"))

    def standing(self, op: str) -> list[Term]:
        """The terms of one kind that are defined because they stand in a fact."""
        facts = (fact for fact in self.facts if op in fact.ops)
        parts = (part for fact in facts for part in terms.subterms(fact, under_binders=False))
        return list(dict.fromkeys(part for part in parts if part.op == op))

    def enter_function(self, function: Lambda) -> tuple[Context, Term]:
        """The function's value at new arguments, of which only their sorts are known."""
        taken, arguments = {*self.names, *function.free}, {}
        for name in function.parameters:
            arguments[name] = x = terms.fresh_variable(name, taken)
            taken |= x.free
        indices = [x.name for x in arguments.values()][: function.head.indices]
        return self.with_integers(indices), terms.substitute(function.body, arguments)

    def branches(self, choice: Term) -> list[tuple[Context, Term]]:
        """Each branch, with what is known where it is taken. The condition must be defined here."""
        test, then, otherwise = choice.args
        return [(self.given(test), then), (self.given(Term("Not", test)), otherwise)]

    def with_branches(self) -> Context:
        """With what the facts say under guards that are facts too, such as that x is in its set."""
        taken = (fact.args[1] for fact in self.facts if fact.op == "ITE" and not self.lacking(fact.args[0]))
        wider = self.given(*taken)
        return self if wider == self else wider.with_branches()

    def lacking(self, statement: Term) -> list[Term]:
        """Its parts that are not facts as they stand."""
        return [
            part for part in terms.conjuncts(statement) if part not in self.facts and part is not terms.TRUE
        ]

    def entails(self, statement: Term, effort: int = 0) -> bool:
        """True only if the statement, which must be defined here, follows from the facts."""
        return (
            statement in self.facts
            or any(near.entails(statement) for near in self.narrowed(statement))
            or statement.text in self.texts
            or any(_entails(self, statement, level) for level in range(effort + 1))
        )

    def require(self, statement: Term, purpose: str) -> None:
        if not self.entails(statement, effort=1):
            raise Unmet(statement, purpose)

    def is_integer(self, term: Term) -> bool:
        """True only if the term, which must be defined here, is an integer."""
        if is_plainly_integer(term, self.integers):
            return True
        if term.op == "Piecewise":
            return all(inside.is_integer(branch) for inside, branch in self.branches(term))
        if (
            term.op in OPERATORS
            and OPERATORS[term.op].keeps_integers
            and all(map(self.is_integer, term.args))
        ):
            return True
        if term.op == "**" and all(map(self.is_integer, term.args)):
            return self.entails(relation(term.args[1], ">=", 0))
        if term.op in ("variable", "entry"):
            return False
        if self.algebra.is_integer(self.algebra.normal(term)):
            return True
        return bool(term.free & self.integers) and self.entails(relation(Term("floor", term), "Eq", term))

    def require_integer(self, term: Term, purpose: str) -> None:
        if not self.is_integer(term):
            raise NotInteger(f"{purpose} needs {term} to be an integer, which was not shown")

    def require_defined(self, *wholes: Term) -> None:
        for whole in wholes:
            _require_defined(self, whole)


@lru_cache(maxsize=512)
def _algebra(context: Context) -> Algebra:
    return Algebra(context)


@lru_cache(maxsize=8192)
def is_simple(fact: Term) -> bool:
    """Normal forms may depend only on simple facts, whose own normal forms need no signs."""
    if fact.op in terms.QUANTIFIERS:
        return True
    exponents = (term.args[1] for term in terms.subterms(fact) if term.op == "**")
    whole = all(exponent.op == "number" and exponent.value.denominator == 1 for exponent in exponents)
    return whole and fact.ops - terms.RELATIONS - terms.CONNECTIVES <= _SIMPLE


@lru_cache(maxsize=20_000)
def _entails(context: Context, statement: Term, effort: int) -> bool:
    if statement.op == "And":
        return all(context.entails(part, effort) for part in statement.args)
    if not statement.free and not effort:
        with suppress(Rejected):
            if holds(statement, {}, work=300_000):
                return True
    algebra = context.algebra
    denial = algebra.formula(statement, truth=False)
    if isinstance(denial, Literal) and not denial.signs & algebra.sign(denial.value):
        return True
    apart = [
        facts
        for names, facts in clusters(context.facts)
        # A sum or an integral with no variable is an unknown too, which facts may share.
        if names and names.isdisjoint(statement.free) and all(f.ops.isdisjoint(terms.BINDERS) for f in facts)
    ]
    idle = {fact for facts in apart for fact in facts} if effort < len(signs.EFFORTS) - 1 else set()
    others = [algebra.formula(fact) for fact in context.facts if not (is_simple(fact) or fact in idle)]
    simple = [f for fact, f in zip(algebra.context.facts, algebra.known, strict=True) if fact not in idle]
    # Facts about atoms that the statement does not mention often slow z3 down, so try without them first.
    mentioned = {part for atom in signs.atoms_in(denial) for part in terms.subterms(atom)}
    near = [f for f in others if all(a in mentioned or a.op == "variable" for a in signs.atoms_in(f))]
    attempts = [near, others + simple] if denial.literals else [others + simple]
    return any(algebra.impossible([denial, *facts], effort) for facts in attempts) or any(
        _are_contradictory(Context(facts, context.integers), effort) for facts in apart
    )


@lru_cache(maxsize=1024)
def clusters(facts: tuple[Term, ...]) -> list[tuple[frozenset[str], tuple[Term, ...]]]:
    """The facts in groups that share no name, each with its names."""
    places: dict[str, list[int]] = defaultdict(list)
    for place, fact in enumerate(facts):
        for name in fact.free:
            places[name].append(place)
    found, seen = [], set[int]()
    for group in ([place] for place in range(len(facts)) if place not in seen):
        seen.update(group)
        for place in group:
            linked = {other for name in facts[place].free for other in places.pop(name, ())} - seen
            seen |= linked
            group.extend(linked)
        members = tuple(facts[place] for place in sorted(group))
        found.append((frozenset().union(*(fact.free for fact in members)), members))
    return found


@lru_cache(maxsize=20_000)
def _are_contradictory(context: Context, effort: int) -> bool:
    """Facts that have nothing to do with a statement can give it only in this way."""
    algebra = context.algebra
    others = [algebra.formula(fact) for fact in context.facts if not is_simple(fact)]
    return algebra.impossible(others + algebra.known, effort)


@lru_cache(maxsize=20_000)
def _require_defined(context: Context, term: Term) -> None:
    if is_plainly_defined(term, context.integers) or (term.is_statement and term in context.facts):
        return None
    if term.op == "MeanOf" and term in context.means:
        return None
    if term.op == "Integral":
        return integrals.require_defined(context, term)
    if term.op in terms.OF_FUNCTIONS:
        return limits.require_defined(context, term)
    if term.op in terms.BINDERS:
        return _require_binder(context, term)
    if term.op == "Where":
        return _require_defined(context, Term("Piecewise", *term.args, terms.ZERO))
    for arg in terms.strict_arguments(term):
        _require_defined(context, arg)
    if term.op in terms.CHOICES:
        return _require_branches(context, term)
    require(term is not terms.INFINITY, "oo is not a number")
    require(term.op not in AS_WRITTEN, f"{term.op} may stand only in a certificate's own statement")
    if term.op == "MeanOf":
        return integrability.require_integrable(context, term)
    if term.op in CONDITIONAL_MEANS:
        require(
            is_plainly_defined(term.args[2], context.integers), "what is given must be defined everywhere"
        )
    if term.op in ALL_MEANS:
        return _require_defined(context, mean_size(term))
    purpose = term.text if term.op not in ("+", "*", "neg") else ""
    for arg in integer_arguments(term):
        context.require_integer(arg, purpose)
    for condition in domain(term):
        context.require(condition, purpose)
    if term.op == "**":
        base, exponent = term.args
        if not context.is_integer(exponent):
            context.require(relation(base, ">=", 0), purpose)
        if not context.entails(relation(exponent, ">=", 0)):
            context.require(Term("Or", relation(base, "Ne", 0), relation(exponent, ">=", 0)), purpose)
    return None


def _require_branches(context: Context, choice: Term) -> None:
    for inside, branch in context.branches(choice):
        try:
            inside.with_branches().require_defined(branch)
        except Unmet as error:  # it is needed only there, so showing it everywhere is no way out
            raise Rejected(str(error)) from None


def require_terms(context: Context, term: Term) -> None:
    """Require that a binder's limits are integers and that its body is defined between them."""
    stem, ends = term.args[1].name, term.args[2:]
    if ends:
        low, high = ends
        require(
            low is not terms.INFINITY and high is not -terms.INFINITY, f"{term} has a limit at the wrong end"
        )
        for limit in ends:
            if not terms.is_infinite(limit):
                context.require_defined(limit)
                context.require_integer(limit, term.text)
    inside, index = (
        context.enter(low, high, term.free, stem) if ends else context.enter_reals(term.free, stem)
    )
    try:
        inside.require_defined(terms.instance(term, index))
    except Unmet as error:
        everywhere = Term("ForAll" if ends else "ForAllReal", error.condition, index, *ends)
        raise Unmet(everywhere, error.purpose) from None


def _require_binder(context: Context, term: Term) -> None:
    if term.op == "AsFunction":
        return _require_almost_everywhere(context, term)
    if term.op in terms.EXTREMES:
        return suprema.require_defined(context, term)
    require_terms(context, term)
    if term.op in ("Sum", "Product") and any(map(terms.is_infinite, term.args[2:])):
        # Facts are defined, so an infinite sum that stands in one of them converges.
        series = (part for part in context.standing("Sum") if part.args[3] is terms.INFINITY)
        known = any(context.algebra.normal(part).term is context.algebra.normal(term).term for part in series)
        require(known, f"{term} was not shown to converge")
    return None


def _require_almost_everywhere(context: Context, function: Term) -> None:
    inside, outcome = context.enter_outcome(function.free)
    try:
        inside.require_defined(terms.instance(function, outcome))
    except Unmet as error:
        raise Unmet(almost_all(error.condition, outcome), error.purpose) from None
