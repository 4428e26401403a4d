"""Going on with less: fewer facts, or a variable in place of an atom."""

import itertools
import math
from contextlib import suppress

from boundkit.kernel.context import Context, is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.shapes import DISCRETE

MAX_MONOMIALS, HIGH_DEGREE = 150, 10


def essential_facts(draft: Draft, names: frozenset[str]) -> list[Term]:
    """The elementary assumptions, with other variables than `names` eliminated where that is easy."""
    goal, context = draft.goal, draft.goal.context
    families = not goal.claim.ops.isdisjoint({"entry", "call"})
    facts = [
        f
        for f in context.facts
        if is_simple(f) or (f not in draft.search.spent and (f in goal.assumed or not f.ops & DISCRETE))
    ]
    facts = [f for f in facts if families or not f.ops & {"entry", "call", *terms.QUANTIFIERS}]
    for x in shapes.variables(terms.conjunction(*facts)):
        about = [fact for fact in facts if x.name in fact.free]
        limits = [shapes.limit_from(context, fact, x) for fact in about]
        if x.name not in names and all(
            found or fact.op == "Ne" for found, fact in zip(limits, about, strict=True)
        ):
            lows, highs = ([found[1] for found in limits if found and found[0] == side] for side in (-1, 1))
            facts = [fact for fact in facts if fact not in about]
            facts += [
                relation(a.value, "<" if a.strict or b.strict else "<=", b.value) for a in lows for b in highs
            ]
    linked = set(names)
    for _ in facts:
        linked = linked.union(*(fact.free for fact in facts if fact.free & linked))
    return _independent([fact for fact in facts if fact.free & linked])


def _independent(facts: list[Term]) -> list[Term]:
    """Drop the facts that follow from simple ones. A strict one on an integer stays for the real case."""
    kept = list(dict.fromkeys(facts))
    for fact in sorted(
        (f for f in kept if f.op not in terms.QUANTIFIERS), key=lambda found: -len(found.text)
    ):
        others = Context(tuple(f for f in kept if f is not fact and is_simple(f)), frozenset())
        with suppress(Rejected):
            others.require_defined(fact)
            if others.entails(fact):
                kept.remove(fact)
    return kept


def is_cluttered(draft: Draft) -> bool:
    """Whether some facts are of no more use. They would mislead the samples, and burden an induction."""
    names = draft.algebra.reduced(draft.gap).term.free
    facts = essential_facts(draft, names)
    return any(not is_simple(f) or not f.free <= names for f in draft.goal.context.facts if f not in facts)


def focus(draft: Draft) -> Proof:
    """Go on with only the facts that bear on the claim, and its gap without the factors of fixed sign."""
    core = draft.algebra.reduced(draft.gap)
    facts = essential_facts(draft, core.term.free)
    if core.term.free != draft.goal.claim.free:
        draft.restate(relation(core.term, draft.op, 0), draft.gap / core)
    return draft.restart(draft.goal.claim, facts, {}, draft.search.focused)


def apart(tactic: Tactic, draft: Draft) -> Proof:
    """Use a tactic with only the simple facts, which is quicker, and keep its proof for a later attempt."""
    facts = list(filter(is_simple, draft.goal.context.facts))
    return draft.restart(draft.goal.claim, facts, {}, draft.search.remembering(draft.by(tactic)))


def plain_limits(draft: Draft) -> Proof:
    """Go on with -c <= x <= c for Abs(x) <= c, since limits are read only from facts of that kind."""
    facts = essential_facts(draft, draft.goal.claim.free)
    plain = [part for fact in facts for part in _both_limits(fact)]
    require(plain != facts, "no absolute value is bounded")
    return draft.restart(draft.goal.claim, plain, {}, draft.search)


def _both_limits(fact: Term) -> list[Term]:
    if fact.op in terms.INEQUALITIES:
        small, large = terms.ordered(fact)
        if small.op == "Abs":
            op = fact.op.replace(">", "<")
            return [relation(-large, op, small.args[0]), relation(small.args[0], op, large)]
    return [fact]


def generalise(draft: Draft, atoms: list[Term]) -> Proof:
    """Prove the claim for any numbers in place of some atoms, given their signs and the facts about them."""
    require(bool(atoms), "nothing to generalise")
    context, names, extra = draft.goal.context, dict[Term, Term](), list[Term]()
    for atom in atoms:
        names[atom] = draft.fresh("m" if atom.op == "floor" else "y", *names.values())
        signs = (relation(atom, op, 0) for op in (">", "<", ">=", "<="))
        extra += itertools.islice(filter(context.entails, signs), 1)
        if atom.op == "floor":
            extra += [relation(atom, "<=", atom.args[0]), relation(atom.args[0], "<", atom + 1)]
    known = [shapes.tidied(context, fact) for fact in context.facts if fact not in draft.search.spent]
    facts = [shapes.replaced(fact, names) for fact in dict.fromkeys(known + extra)]
    facts = [
        fact
        for fact in facts
        if fact.free and not fact.ops & (terms.QUANTIFIERS | {a.op for a in atoms} - {"exp"})
    ]
    claim = relation(shapes.replaced(draft.gap.term, names), draft.op, 0)
    integers = [name.name for atom, name in names.items() if context.is_integer(atom)]
    values = {name.name: atom for atom, name in names.items()}
    return draft.restart(claim, facts, values, draft.search, integers)


def opaque_atoms(draft: Draft) -> Proof:
    """Entries, and sums of them, as variables: then they can be sampled and differentiated."""
    atoms = shapes.all_atoms(draft.goal.context, draft.gap)
    chosen = [
        atom for atom in atoms if atom.op in ("entry", "Sum", "Product") and atom.ops & {"entry", "call"}
    ]
    require(
        not shapes.is_algebraic(
            draft.normal(
                shapes.replaced(draft.gap.term, {a: terms.variable(f"_{i}") for i, a in enumerate(chosen)})
            )
        ),
        "z3 has seen it",
    )
    return generalise(draft, chosen)


def calls_as_entries(draft: Draft) -> Proof:
    """The values of functions along a sum as a family's entries, which the tactics for sums know."""
    place, values = draft.fresh("k"), dict[str, Term | Lambda]()
    names: dict[Term, str] = {}

    def named(term: Term, bound: frozenset[str] = frozenset()) -> Term:
        if term.op in terms.BINDERS:
            is_counted = term.op in (*shapes.BIG, "ForAll") and "call" in term.ops
            return terms.rebuild(term, lambda x: named(x, bound | term.args[1].free)) if is_counted else term
        if term.op != "call" or len(indices := term.free & bound) != 1:
            return terms.rebuild(term, lambda x: named(x, bound))
        shape = terms.substitute(term, dict.fromkeys(indices, place))
        name = names.setdefault(shape, terms.fresh_variable(f"u{len(names)}", draft.goal.names).name)
        values[name] = Lambda(Term("entry", place, name=name), shape)
        return Term("entry", *map(terms.variable, indices), name=name)

    claim = named(draft.goal.claim)
    require(bool(names) and "call" not in claim.ops, "it has calls that are no entries")
    facts = (named(x) for x in draft.goal.context.facts if x not in draft.search.spent)
    plain = [fact for fact in facts if "call" not in fact.ops]
    used = {name for name, _ in terms.conjunction(claim, *plain).symbols}
    return draft.restart(claim, plain, {x: y for x, y in values.items() if x in used}, draft.search)


def high_powers(draft: Draft) -> Proof:
    """Name the bases of powers that would be long if multiplied out, and keep only their order."""
    claim = draft.goal.claim
    parts = dict.fromkeys(terms.subterms(claim, under_binders=False))
    powers = [part for part in parts if part.op == "**" and part.free and abs(part.args[1].value) > 2]
    long = [power for power in powers if _is_long(*power.args)]
    powers = [power for power in powers if power in long or (long and power.args[1].value >= HIGH_DEGREE)]
    bases = list(dict.fromkeys(power.args[0] for power in powers))
    require(0 < len(bases) <= 3, "no high power, or too many")
    if not set(claim.args) <= set(powers):
        with suppress(Rejected):
            return _by_order(powers, draft.copy())
    names: dict[Term, Term] = {}
    for base in bases:
        names[base] = draft.fresh("y", *names.values())
    general = shapes.replaced(claim, names)
    facts = essential_facts(draft, rest) if (rest := general.free & claim.free) else []
    for pair in [*itertools.product(bases, (terms.ZERO, terms.ONE)), *itertools.combinations(bases, 2)]:
        known = filter(draft.goal.context.entails, (Term(op, *pair) for op in (">", "<", ">=", "<=")))
        facts += [shapes.replaced(fact, names) for fact in itertools.islice(known, 1)]
    solver = draft.by(lambda case: case.first([_by_logs, lambda rest: rest.close(rest.search)]))
    return draft.restart(general, facts, {y.name: base for base, y in names.items()}, solver)


def _by_logs(draft: Draft) -> Proof:
    """Between two powers. z3 is slow at a high degree."""
    sides = draft.goal.claim.args
    require(all(side.op == "**" and draft.knows(side.args[0], ">") for side in sides), "not two powers")
    x, y = (Term("log", side.args[0]) for side in sides)
    return draft.step("logs").classical("exp is increasing", x=x, y=y).arithmetic()


def _by_order(powers: list[Term], draft: Draft) -> Proof:
    """Name the powers themselves, and keep the order that their bases and exponents give them."""
    positive = [power for power in powers if draft.knows(power.args[0], ">")]
    order = [relation(power, ">", 0) for power in positive]
    for small, large in itertools.permutations(positive, 2):
        (a, m), (b, n) = small.args, large.args
        if m is n or draft.knows(*((b, ">=", 1) if m.value < n.value else (a, "<=", 1))):
            known = (relation(small, op, large) for op in ("<", "<=") if draft.knows(a, op, b))
            order += itertools.islice(known, int(min(m.value, n.value) > 0))
    require(len(order) > len(positive), "no two powers are in order")
    names: dict[Term, Term] = {}
    for power in powers:
        names[power] = draft.fresh("y", *names.values())
    general = shapes.replaced(draft.goal.claim, names)
    facts = essential_facts(draft, rest) if (rest := general.free & draft.goal.claim.free) else []
    facts += [shapes.replaced(fact, names) for fact in order]
    premises = draft.by(lambda case: case.finish("split", draft.search))
    values = {y.name: power for power, y in names.items()}
    return draft.restart(general, facts, values, draft.by(Draft.arithmetic), premises=premises)


def _is_long(base: Term, exponent: Term) -> bool:
    if not (base.ops & {"+"} and exponent.op == "number" and exponent.value.denominator == 1):
        return False
    return math.comb(abs(int(exponent.value)) + len(base.free), len(base.free)) > MAX_MONOMIALS


def lone_power(draft: Draft) -> Proof:
    """Where an integer stands only in one power, such as 2**n, that power may as well be a real variable."""
    context = draft.goal.context
    for atom in shapes.all_atoms(context, draft.gap):
        if atom.op == "exp" and len(atom.free) == 1 and atom.free <= context.integers:
            (n,) = shapes.variables(atom)
            if n.name not in shapes.replaced(draft.gap.term, {atom: terms.ONE}).free:
                if limits := shapes.limits_of(context, n, -1):
                    first = draft.normal(terms.substitute(atom, {n.name: limits[0].value})).term
                    op = ">=" if plausible(draft.goal, relation(atom, ">=", first)) else "<="
                    draft.have(relation(atom, op, first), draft.by(lambda d: d.step("logs").arithmetic()))
                return generalise(draft, [atom])
    raise Rejected("no power stands alone")
