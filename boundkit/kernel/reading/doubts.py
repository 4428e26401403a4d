"""Places where a caller may mean other than the kernel does, each with a statement that would settle it."""

from collections.abc import Collection, Iterator, Set
from dataclasses import dataclass

from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import MEANS
from boundkit.kernel.language.sorts import is_plainly_integer
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.reading.indices import bound_names, grouped_in_turn, quantified

# sympy has values for these between the integers, where the kernel has none.
_WIDER_IN_SYMPY = ("factorial", "binomial", "harmonic", "Sum", "Product")
_APPLIED = ("call", "Gradient")


@dataclass(frozen=True)
class Doubt:
    """Where `agreement` holds, both readings say the same."""

    agreement: Term
    why: str


def conventions(
    whole: Term, assumed: bool, from_sympy: Collection[str], integers: set[str]
) -> Iterator[Doubt]:
    """Where conventions differ. No verdict stands at a point that these leave out.

    `from_sympy` has the operations that came as sympy. A claim must be defined, so only what is `assumed`
    can leave out in silence the points where it is not.
    """
    if whole.op == "Implies":
        premise, conclusion = whole.args
        yield from conventions(premise, True, from_sympy, integers)
        for doubt in conventions(conclusion, assumed, from_sympy, integers):
            yield Doubt(Term("Implies", premise, doubt.agreement), doubt.why)
        return
    if whole.op in (*terms.CHOICES, "Where"):
        test, *branches = whole.args
        yield from conventions(test, assumed, from_sympy, integers)
        for condition, branch in zip((test, Term("Not", test)), branches, strict=False):
            for doubt in conventions(branch, assumed, from_sympy, integers):
                yield Doubt(Term("ITE", condition, doubt.agreement, terms.TRUE), doubt.why)
        return
    is_binder = whole.op in terms.BINDERS
    outer = whole.args[2:] if is_binder else whole.args
    for arg in outer:
        yield from conventions(arg, assumed, from_sympy, integers)
    is_sympys = whole.op in from_sympy and not (is_binder and terms.set_of(whole))
    if assumed and whole.op in _WIDER_IN_SYMPY and is_sympys:
        for arg in outer[:1] if whole.op == "harmonic" else outer:
            if not (terms.is_infinite(arg) or is_plainly_integer(arg, integers)):
                yield Doubt(relation(Term("floor", arg), "Eq", arg), f"sympy's {whole.op} takes any number")
    if assumed and whole.op == "binomial":
        yield Doubt(relation(outer[0], ">=", 0), "conventions differ on the binomial of a negative number")
    if whole.op in ("Sum", "Product") and is_sympys and not terms.is_infinite(outer[1]):
        low, high = outer
        before = terms.number(low.value - 1) if low.op == "number" else low - 1
        yield Doubt(
            relation(high, ">=", before), f"sympy's {whole.op} is not empty when its range is reversed"
        )
    if is_binder:
        body, index = whole.args[:2]
        for doubt in conventions(body, assumed, from_sympy, integers | index.free if outer else integers):
            everywhere = Term("ForAll" if outer else "ForAllReal", doubt.agreement, index, *outer)
            yield Doubt(everywhere, doubt.why) if index.name in doubt.agreement.free else doubt


def loose_indices(
    claim: Term, assumptions: list[Term], indices: set[str], integers: Collection[str], random: Set[str]
) -> Iterator[Doubt]:
    """A subscript that no sum of the claim runs over is one integer, but the caller may mean them all."""
    whole = terms.conjunction(*assumptions)
    subscripts = {name for p in terms.subterms(whole) for arg in p.args[: p.indices] for name in arg.free}
    free = whole.free & {name for name, (op, _, _) in whole.symbols if op == "variable"}
    declared_fixed = set(integers) - bound_names(assumptions)
    if loose := (subscripts & free) - declared_fixed - indices - claim.free - random:
        why = f"{' and '.join(sorted(loose))} may mean one index or all, being no index of the claim's sums"
        for statements in quantified(assumptions, indices | loose, integers):
            yield from (Doubt(part, why) for part in statements if bound_names([part]) & loose)


def guards_in_turn(assumptions: list[Term], indices: set[str], integers: Collection[str]) -> Iterator[Doubt]:
    """A guard that stands alone limits every assumption, but the caller may mean only the one beside it."""
    as_read = {part for statements in quantified(assumptions, indices, integers) for part in statements}
    for statements in quantified(grouped_in_turn(assumptions, indices), indices, integers):
        why = "a range may be meant for every assumption, or only for the one beside it"
        yield from (Doubt(part, why) for part in statements if part.op == "ForAll" and part not in as_read)


def loose_arguments(
    claim: Term, assumptions: list[Term], fixed: set[str], random: Set[str], vectors: Set[str]
) -> Iterator[Doubt]:
    """An assumption's x, in f(x) or in a mean, is one number. If the claim lacks it, it may mean all."""
    parts = [part for whole in assumptions for part in terms.conjuncts(whole)]
    guards = {part for part in parts if part.ops.isdisjoint(_APPLIED) and part.free.isdisjoint(random)}
    others = [
        part for part in parts if part.ops.isdisjoint(MEANS) and (part not in guards or part.op == "Eq")
    ]
    described = {name for part in others for name in part.free}.union(random)  # as by X <= B, or by a law
    for statement in parts:
        named = _variables_in(statement, _APPLIED) - random | _variables_in(statement, MEANS) - described
        # A vector that stands in one inequality alone, as y does in Inner(g, y - x) >= 0, says little as one.
        if statement.op in ("<=", "<", ">=", ">") and len(statement.free & vectors) > 1:
            elsewhere = {*random}.union(
                *(part.free for part in parts if part is not statement and part.op != "In")
            )
            named |= _variables_in(statement, [statement.op]) & vectors - elsewhere
        if loose := sorted((named & statement.free) - (claim.free - _varied(statement, claim)) - fixed):
            own = [x for x in parts if x is not statement and x in guards and not x.free.isdisjoint(loose)]
            general = Term("ITE", terms.conjunction(*own), statement, terms.TRUE) if own else statement
            for name in loose:
                general = Term("ForAllReal", general, terms.variable(name))
            absent = ", not being in the claim" * claim.free.isdisjoint(loose)
            yield Doubt(general, f"{' and '.join(loose)} may mean one number or all{absent}")


def _varied(statement: Term, claim: Term) -> set[str]:
    """The x of f(x) = x**2, if the claim differentiates or integrates f, and so needs more than one value."""
    places = [part for part in terms.subterms(claim) if part.op in ("AsFunction", "Gradient")]
    functions = {name for place in places for name in place.args[0].free}
    names = {place.args[1].name for place in places if place.op == "AsFunction"}
    if statement.op == "Eq":
        names |= statement.args[0].free & statement.args[1].free
    calls = (part for part in terms.subterms(statement) if part.op == "call" and part.name in functions)
    return {x.name for call in calls for x in call.args if x.op == "variable"} & names


def _variables_in(statement: Term, ops: Collection[str]) -> set[str]:
    places = [part for part in terms.subterms(statement) if part.op in ops]
    return {part.name for place in places for part in terms.subterms(place) if part.op == "variable"}


def euler_number(claim: Term, described: Collection[str]) -> Iterator[Doubt]:
    """A variable e, of which nothing is said, in a logarithm or under a varying exponent."""
    e = terms.variable("e")
    if "e" in claim.free and "e" not in described:
        uses = (p for p in terms.subterms(claim) if p.op == "log" or (p.op == "**" and p.args[1].free))
        if any(e in terms.subterms(use.args[0]) for use in uses):
            yield Doubt(relation(e, "Eq", Term("E")), "e is a variable here, and Euler's number is written E")


def gamma_products(statements: list[Term], from_sympy: Collection[str]) -> Iterator[Doubt]:
    """Beside a variable gamma, the text gamma(1 - x) may be a product that lacks its star."""
    gamma, whole = terms.variable("gamma"), terms.conjunction(*statements)

    def starred(term: Term) -> Term:
        return gamma * starred(*term.args) if term.op == "gamma" else terms.rebuild(term, starred)

    if "gamma" not in from_sympy and ("gamma", gamma.signature) in whole.symbols:
        why = "gamma(...) is the gamma function, and a product is written gamma*(...)"
        yield from (Doubt(Term("Equivalent", s, starred(s)), why) for s in statements if "gamma" in s.ops)
