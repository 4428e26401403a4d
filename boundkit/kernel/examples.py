"""Points: a counterexample, or an example that shows that a proof's assumptions can hold."""

from collections.abc import Set

from flint import fmpq

from boundkit.kernel import congruence, signs
from boundkit.kernel.context import Context
from boundkit.kernel.evaluation import Point, holds
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_any, as_expression, as_function, of_type
from boundkit.kernel.goals import Goal, instantiate
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import ANY_FUNCTIONS, Vocabulary
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.sorts import is_plainly_defined
from boundkit.kernel.language.terms import Lambda, Term
from boundkit.kernel.library import Library

_GUARDING = {"Or", "Not", "Implies", "Equivalent"}
_POLYNOMIAL = {"number", "variable", "+", "*", "neg", "**", *terms.RELATIONS}


def closed_at(
    goal: Goal,
    statement: Term,
    point: object,
    words: Vocabulary = ANY_FUNCTIONS,
    drawn: Set[str] = frozenset(),
) -> tuple[Term, Point]:
    """The statement with the point's variables and functions put in, and the values of entries.

    The names that are `drawn` get their values from a law instead, and the functions may mention them.
    """
    given: dict[str, Term | Lambda] = {}
    entries: dict[tuple[str, tuple[int, ...] | None], fmpq] = {}
    for key, text in of_type(point, dict).items():
        place = as_any(of_type(key, str).replace("[...]", "[_]"), words)
        require(place.name not in drawn, f"{place.name} has both a value and a law")
        if place.op in ("call", "predicate") or (place.free - {place.name} and not key.endswith("[...]")):
            function = as_function(place, text, words)
            require(
                function.free <= drawn and place.name not in given,
                f"{key} = {function.body} is not its one value",
            )
            instantiate(Context(), goal.context.integers & {place.name}, {place.name: function})
            given[place.name] = function
            continue
        value = as_expression(text, words)
        require(place.op in ("variable", "entry") and not value.free, f"{key} = {value} is not a value")
        if place.name in goal.context.integers:
            require(holds(Term("Eq", Term("floor", value), value), {}), f"{key} must be an integer")
        else:
            holds(Term("<", value, value + 1), {})  # raises unless the value is defined
        if place.op == "variable":
            require(given.setdefault(place.name, value) is value, f"{key} has two values")
            continue
        listed = all(index.op == "number" and index.value.denominator == 1 for index in place.args)
        require(
            value.op == "number" and (listed or key.endswith("[...]")), f"{key} = {value} is not an entry"
        )
        indices = tuple(int(index.value) for index in place.args) if listed else None
        require((place.name, indices) not in entries, f"{key} has two values")
        entries[place.name, indices] = fmpq(value.value.numerator, value.value.denominator)
    functions = {name for name, value in given.items() if isinstance(value, Lambda)}
    closed = terms.substitute(keeping_arguments(statement, functions, goal.context.integers), given)
    require(given.keys().isdisjoint(name for name, _ in entries), "a family has two values")
    families = {part.name for part in terms.subterms(closed) if part.op == "entry"} | drawn
    require(
        closed.free <= families, f"the point gives no value to {', '.join(sorted(closed.free - families))}"
    )
    return closed, entries


def keeping_arguments(term: Term, functions: set[str], integers: frozenset[str]) -> Term:
    """The same term, which stays undefined where an argument is, though a formula may ignore arguments."""
    if term.free.isdisjoint(functions) or is_plainly_defined(term, integers):
        return term
    if term.op in terms.BINDERS:
        body, index, *limits = term.args
        inside = integers | index.free if limits else integers - index.free
        outside = (keeping_arguments(limit, functions, integers) for limit in limits)
        return Term(term.op, keeping_arguments(body, functions, inside), index, *outside)
    term = terms.rebuild(term, lambda arg: keeping_arguments(arg, functions, integers))
    if term.name not in functions:
        return term
    # This operator is defined at the integers alone.
    whole = (Term("inverse_factorial", index) for index in term.args[: term.indices])
    nothing = Term("*", terms.ZERO, *whole, *term.args[term.indices :])
    return Term("And", term, Term("Eq", nothing, terms.ZERO)) if term.is_statement else term + nothing


def require_unguarded(goal: Goal) -> None:
    """Refuse an assumption such as `Or(Eq(x, 0), 1/x > 1)`, unless the others make it defined.

    A reader takes it to allow x = 0. The kernel would not, since a true statement has no undefined part.
    """
    plain = dict.fromkeys(
        fact for fact in goal.assumed if not _has_guard(fact, goal.context.integers) or is_existence(fact)
    )
    known = Goal.start(terms.TRUE, plain, goal.context.integers)
    for fact in (fact for fact in goal.assumed if fact not in plain):
        try:
            known.context.require_defined(fact)
        except Rejected as error:
            raise Rejected(f"a part of the assumption {fact} may be undefined: {error}") from None
        known = known.assuming(fact)


def _has_guard(term: Term, integers: frozenset[str]) -> bool:
    """The Not of Probability(Not(A)) guards nothing, as that has a value everywhere."""
    if term.ops.isdisjoint(_GUARDING) or (term.op == "MeanOf" and is_plainly_defined(term, integers)):
        return False
    inside = integers | term.args[1].free if term.op == "ForAll" else integers
    return term.op in _GUARDING or any(_has_guard(arg, inside) for arg in term.args)


def is_satisfiable(goal: Goal) -> bool:
    """Whether z3 finds a real point for assumptions that are polynomial as they stand, but for lengths."""
    lengths: dict[Term, Term] = {}

    def named(term: Term) -> Term:
        term = terms.rebuild(term, named)
        if term.op not in ("sqrt", "Abs") or term in lengths:
            return lengths.get(term, term)
        return lengths.setdefault(term, terms.fresh_variable(f"r{len(lengths)}_", taken))

    taken = {name for fact in goal.assumed for name, _ in fact.symbols} | goal.context.integers
    whole = terms.conjunction(*map(named, goal.assumed))
    for length, r in lengths.items():
        square = length.args[0] if length.op == "sqrt" else length.args[0] ** 2
        whole = terms.conjunction(whole, Term("Eq", r**2, square), Term(">=", r, terms.ZERO))
    exponents = [part.args[1] for part in terms.subterms(whole) if part.op == "**"]
    natural = all(e.op == "number" and e.value.denominator == 1 and 0 <= e.value <= 100 for e in exponents)
    if not natural or not whole.ops - {"And"} <= _POLYNOMIAL or whole.free & goal.context.integers:
        return False
    formula = Goal.start(whole, [], []).context.algebra.formula(whole, reduced=False)
    return all(atom.op == "variable" for atom in signs.atoms_in(formula)) and signs.possible([formula])


def is_consistent(goal: Goal, library: Library) -> bool:
    """Less than an example: the assumptions are defined, and z3 finds no conflict in one instance of each."""
    definitions = {definition.statement for definition in library.definitions.values()}
    known, opened, integers = Context((), goal.context.integers), list[Term](), set(goal.context.integers)
    for fact in (fact for fact in goal.assumed if fact not in definitions):
        known.require_defined(fact)
        known = known.given(fact)
    known, outcome = known.enter_outcome(goal.names)
    for fact in known.facts:
        while fact.op in ("ForAll", "ForAllReal"):
            x = terms.fresh_variable(
                fact.args[1].name, goal.names.union(integers, *(f.free for f in (fact, outcome, *opened)))
            )
            integers |= x.free if fact.op == "ForAll" else set()
            inside, fact = terms.within(x, *fact.args[2:]), terms.instance(fact, x)
            fact = Term("Implies", terms.conjunction(*inside), fact) if inside else fact
        opened.append(fact)
    # If they can hold, so can the claim that follows from them.
    return bool(congruence.satisfiable(opened, integers)) and not congruence.follows(
        [Term("Not", goal.claim)], [], integers
    )
