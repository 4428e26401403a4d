"""Tactics that reshape a goal without mathematics of their own: connectives, equations and cases."""

import itertools
from collections.abc import Iterator, Set
from contextlib import suppress
from functools import partial

from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.points.sampling import plausible, signs_seen
from boundkit.prover.tactics.shapes import DISCRETE, limits_of

MAX_VALUES = 8
COMPOUND = ("And", "ForAll", "ITE", "ForAllReal")


def in_parts(draft: Draft) -> Proof:
    """Hand the parts of a compound claim, or its body at a new variable, back to the search."""
    claim = draft.goal.claim
    if claim.op == "ForAllReal":
        return draft.step("introduce", variable=draft.fresh(claim.args[1].name)).close(draft.search)
    return draft.finish("split", draft.search)


def almost_surely(draft: Draft) -> Proof:
    """Show the claim at any outcome at which all holds that is known to hold almost surely."""
    return draft.step("outcome", variable=draft.fresh("ω")).close(draft.search)


def connectives(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.op in ("And", "Implies", "ForAll", "ITE"):
        return draft.finish("split", draft.search)
    if claim.op == "Not":
        require(negation(claim.args[0]) is not claim, "no tactic denies that")
        return _through(negation(claim.args[0]), draft)
    require(claim.op in ("Or", "Ne"), "it has no alternatives")
    parts = list(claim.args) if claim.op == "Or" else [Term(op, *claim.args) for op in "<>"]
    exclusions = (partial(_by_exclusion, parts, part) for part in parts if claim.op == "Or")
    return draft.first([*(partial(_through, part) for part in parts), *exclusions])


def _through(fact: Term, draft: Draft) -> Proof:
    return draft.have(fact, draft.search).arithmetic()


def _by_exclusion(parts: list[Term], wanted: Term, draft: Draft) -> Proof:
    others = Term("Or", *(part for part in parts if part is not wanted))
    rest = draft.by(partial(_through, wanted))
    return draft.cases(others, draft.by(Draft.arithmetic), rest)


def equations(draft: Draft) -> Iterator[tuple[Term, Term]]:
    """Variables that the facts pin to a value, the integer ones last."""
    context = draft.goal.context
    known = (x for x in shapes.variables(draft.goal.claim) if x.name in context.names)
    for x in sorted(known, key=lambda x: x.name in context.integers):
        for fact in context.facts:
            if (
                fact.op == "Eq"
                and x.name in fact.free
                and not fact.ops & DISCRETE
                and fact in draft.goal.assumed
            ):
                yield from ((x, side) for side in fact.args if x in fact.args and x.name not in side.free)
                line = shapes.linear_in(draft.algebra.reduced(draft.gap_of(fact)), x)
                if line and draft.algebra.has_sign(line[0], "Ne"):
                    yield x, (-line[1] / line[0]).term
        for low, high in itertools.product(limits_of(context, x, -1), limits_of(context, x, 1)):
            if low.value is high.value:
                yield x, low.value


def substituted(draft: Draft) -> bool:
    """Eliminate one variable by an equation, if there is one."""
    for x, value in equations(draft):
        with suppress(Rejected):
            draft.step("substitute", variable=x, value=value)
            return True
        # The value, such as 2**k, is an integer only here. It can still go into the claim.
        if (
            x.name not in shapes.replaced(draft.goal.claim, {x: value}).free
            and not draft.goal.claim.ops & terms.BINDERS
        ):
            with suppress(Rejected):
                draft.step("rewrite", old=x, new=value)
                return True
    return False


def disjunctions(draft: Draft) -> Proof:
    for fact in draft.goal.assumed:
        if fact.op == "Or" and not any(map(draft.goal.context.entails, fact.args)):
            rest = Term("Or", *fact.args[1:]) if len(fact.args) > 2 else fact.args[1]
            return draft.cases(fact.args[0], draft.search, draft.search, otherwise=rest)
    raise Rejected("no assumption has alternatives")


def few_values(draft: Draft) -> Proof:
    """An integer with only a few values takes each in turn."""
    context = draft.goal.context
    for x in map(terms.variable, sorted(draft.goal.claim.free & context.integers)):
        for low, high in itertools.product(limits_of(context, x, -1), limits_of(context, x, 1)):
            width = draft.normal(high.value - low.value)
            if width.is_whole_number and 0 < width.scale < MAX_VALUES and context.is_integer(low.value):
                return draft.cases(relation(x, "<=", low.value), draft.search, draft.search)
    raise Rejected("no integer has few values")


def zero_bases(draft: Draft) -> Proof:
    return on_a_base(draft.gap.term, draft.goal.names, draft)


def on_a_base(whole: Term, names: Set[str], draft: Draft) -> Proof:
    """A power is simpler once its base, in these names, is known to be zero or not."""
    for part in terms.subterms(whole):
        if part.op == "**" and part.args[1].free and is_simple(base := part.args[0]):
            is_outside = base.free and base.free <= names
            if is_outside and not (draft.knows(base, "Ne") or draft.knows(base, "Eq")):
                return draft.cases(relation(base, "Eq", 0), draft.search, draft.search)
    raise Rejected("no base may be zero")


def absolute_values(draft: Draft) -> Proof:
    atoms = [atom for atom in shapes.all_atoms(draft.goal.context, draft.gap) if atom.op == "Abs"]
    require(bool(atoms), "no absolute value")
    atom = min(atoms, key=lambda found: found.depth)
    inner = atom.args[0]

    def resolve(sign: int, case: Draft) -> Proof:
        if atom in shapes.all_atoms(case.goal.context, case.gap):
            rewrite(case.have(relation(atom, "Eq", sign * inner)), atom, case.normal(sign * inner))
        return case.close(case.search)

    return draft.cases(
        relation(inner, ">=", 0), draft.by(partial(resolve, 1)), draft.by(partial(resolve, -1))
    )


def rewrite(draft: Draft, atom: Term, value: Rational, fact: Term | None = None) -> Draft:
    """Put a value in an atom's place in the claim, by a fact that relates the two: by default the latest."""
    fact = fact or draft.latest
    if atom not in draft.gap.atoms and atom not in shapes.all_atoms(draft.goal.context, draft.gap):
        return draft
    own, given = shapes.linear_in(draft.gap, atom), shapes.linear_in(draft.gap_of(fact), atom)
    if own and given:
        return draft.use((own[0] / given[0], fact))
    if fact.op == "Eq":
        draft.restate(relation(draft.gap.term, draft.op, 0))
        equal = relation(atom, "Eq", value.term)
        if given:
            draft.have(equal, draft.by(lambda d: rewrite(d, atom, value, fact).arithmetic()))
        return draft.step("rewrite", old=atom, new=value).spend(fact, equal, draft.latest)
    change = draft.gap - draft.normal(shapes.replaced(draft.gap.term, {atom: value.term}))
    return draft.use((change / draft.gap_of(fact), fact))


def factor_signs(draft: Draft) -> Proof:
    """Settle the sign of each factor of the gap apart."""
    unknown = [f for f in shapes.factors(draft.gap) if not draft.knows(f, ">") and not draft.knows(f, "<")]
    require(
        draft.op != "Eq" and (len(unknown) > 1 or max(draft.gap.factors.values(), default=0) > 1),
        "one factor",
    )
    for factor in sorted(unknown, key=lambda found: len(found.term.text)):
        power = draft.gap.factors[next(iter(factor.factors))]
        seen, weak = signs_seen(draft.goal, factor.term), "=" * (draft.op == ">=" and power > 0)
        if (power % 2 == 0 and weak) or draft.knows(factor, f">{weak}") or draft.knows(factor, f"<{weak}"):
            continue
        if len(seen) != 1:
            require(shapes.is_algebraic(factor) or len(seen) == 2, "the sign is not known")
            return draft.cases(relation(factor.term, ">" + weak, 0), draft.search, draft.search)
        draft.have(relation(factor.term, ("<" if -1 in seen else ">") + weak, 0), draft.search.deeper)
    return draft.arithmetic()


def edges(draft: Draft) -> Proof:
    """Take a closed end of a variable's range apart, so that functions may be singular there."""
    for x in shapes.variables(draft.gap.term):
        if x.name in draft.goal.context.integers:
            continue
        for side in (-1, 1):
            for limit in limits_of(draft.goal.context, x, side):
                if not limit.strict and not draft.knows(x, "Ne", limit.value):
                    inside = relation(x, "<" if side > 0 else ">", limit.value)
                    return draft.cases(inside, draft.search, draft.search)
    raise Rejected("no closed end")


def both_ways(draft: Draft) -> Proof:
    require(draft.op == "Eq", "not an equation")
    return draft.finish("split", draft.search.deeper)


def assumptions(draft: Draft) -> Proof:
    """Cancel an atom of the claim against an assumption that is linear in it."""
    return draft.first(
        partial(cancel, fact, atom)
        for fact in draft.goal.assumed
        if fact.op in (*terms.INEQUALITIES, "Eq") and not is_simple(fact) and fact not in draft.search.spent
        for atom in draft.gap.atoms
        if atom.free and atom.op != "variable" and atom in draft.gap_of(fact).atoms
    )


def multipliers(draft: Draft) -> Proof:
    """Take away a multiple of an awkward assumption, such that the claim no longer needs it."""
    require(draft.op != "Eq", "not an inequality")
    goal = draft.goal
    without = Goal.start(goal.claim, filter(is_simple, goal.context.facts), goal.context.integers)
    options = (
        partial(_less_multiple, c, fact)
        for fact in goal.assumed
        if fact.op in terms.INEQUALITIES and not is_simple(fact) and fact not in draft.search.spent
        for c in _multipliers(draft.gap, draft.gap_of(fact))
        if plausible(without, relation((draft.gap - c * draft.gap_of(fact)).term, ">=", 0))
        and plausible(without, relation(c.term, ">=", 0))
    )
    return draft.first(itertools.islice(options, 2))


def _multipliers(own: Rational, given: Rational) -> Iterator[Rational]:
    """Those that cancel all, half or a quarter of the part that is linear in one variable."""
    for x in shapes.variables(given.term):
        top, bottom = (_linear_part(gap, x) for gap in (own, given))
        yield from (top / bottom / Rational(k) for k in (1, 2, 4)) if top and bottom else ()


def _linear_part(value: Rational, x: Term) -> Rational | None:
    return shapes.grouped(value, lambda atom: x.name in atom.free).get(((x, 1),))


def _less_multiple(c: Rational, fact: Term, draft: Draft) -> Proof:
    return draft.use((c, fact)).close()


def cancel(fact: Term, atom: Term, draft: Draft) -> Proof:
    if (value := shapes.root_in(draft.gap_of(fact), atom)) is None:
        raise Rejected("the fact is not linear in the atom")
    rest = shapes.replaced(draft.gap.term, {atom: value.term})
    require(plausible(draft.goal, relation(rest, "Eq" if draft.op == "Eq" else ">=", 0)), "too weak")
    return rewrite(draft, atom, value, fact).close()
