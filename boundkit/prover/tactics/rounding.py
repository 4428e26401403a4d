"""Floors, ceilings of logs, binomials that may vanish, and square roots."""

import itertools
from collections.abc import Iterator
from functools import partial

from boundkit.kernel.atoms import power_rule
from boundkit.kernel.context import is_simple
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, product_of
from boundkit.prover.tactics import generalisation, logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible


def _floors(draft: Draft) -> list[Term]:
    return [a for a in shapes.all_atoms(draft.goal.context, draft.gap) if a.op == "floor" and a.free]


def floors(draft: Draft) -> Proof:
    """A floor is an integer within one of its argument."""
    inner = [atom for atom in _floors(draft) if "floor" not in atom.args[0].ops]
    signs = [
        a for a in shapes.all_atoms(draft.goal.context, draft.gap) if a.op == "**" and a.args[0] is -terms.ONE
    ]
    if not inner and signs:
        even, odd = (draft.by(partial(_with_sign, signs[0], sign)) for sign in (1, -1))
        return draft.cases(relation(signs[0], "Eq", 1), even, odd)
    return draft.first(
        [
            partial(generalisation.generalise, atoms=inner[:1]),
            partial(generalisation.generalise, atoms=inner),
        ][: len(inner)]
    )


def _with_sign(atom: Term, sign: int, draft: Draft) -> Proof:
    return logic.rewrite(draft.have(relation(atom, "Eq", sign)), atom, Rational(sign)).close()


def unknown_binomials(draft: Draft) -> Proof:
    for atom in shapes.all_atoms(draft.goal.context, draft.gap):
        if atom.op == "inverse_factorial":
            least = 0 if draft.knows(atom.args[0], "<", 2) else 2
            return draft.cases(
                relation(draft.normal(atom.args[0] - least).term, ">=", 0), draft.search, draft.search
            )
    raise Rejected("every binomial is known to vanish or not")


def _rounded_logs(draft: Draft) -> Iterator[tuple[Term, Term, Term, int]]:
    """(atom, base, value, direction), where direction * atom is the floor (1) or ceiling (-1) of a log."""
    for atom in _floors(draft):
        inner = draft.normal(atom.args[0])
        if "log" in inner.denominator.term.ops:
            direction = 1 if plausible(draft.goal, relation(inner.term, ">=", -1)) else -1
            unit = inner.denominator * Rational(inner.scale.denominator)
            base, value = (
                draft.normal(Term("exp", part.term)) for part in (unit, inner * unit * Rational(direction))
            )
            if not draft.knows(base, ">", 1):
                base, value = base**-1, value**-1
            yield atom, base.term, value.term, direction


def logs_as_powers(draft: Draft) -> Proof:
    """The floor of log(x, b) is the integer m with b**m <= x < b**(m + 1), and b**m is an integer too."""
    found = list(_rounded_logs(draft))
    require(0 < len(found) <= 3, "no rounded log")
    names: dict[Term, Term] = {}
    values: dict[str, Term] = {}
    facts, pairs = list[Term](), list[tuple[Term, Term, Term]]()
    for atom, base, value, direction in found:
        m = draft.fresh("m", *map(terms.variable, values))
        power = draft.fresh("power", *map(terms.variable, values))
        # A spare factor keeps in sight that the base divides the power.
        spare = int(draft.knows(direction * atom, ">=", 1))
        values |= {m.name: direction * atom, power.name: base ** (direction * atom - spare)}
        power = base * power if spare else power
        names[atom] = direction * m
        if len((written := draft.normal(base**atom)).atoms) == 1 and written.term is written.atoms[0]:
            names[written.term] = power**direction
        low, high = (power, base * power) if direction > 0 else (power / base, power)
        facts += [
            relation(low, "<=" if direction > 0 else "<", value),
            relation(value, "<" if direction > 0 else "<=", high),
        ]
        facts += [relation(power, ">", 0), *_ordered(m, power, terms.ZERO, terms.ONE, base)]
        facts += [f for n, other, b in pairs if b is base for f in _ordered(m, power, n, other, base)]
        if "log" in shapes.replaced(draft.gap.term, names).ops:
            exact = direction * atom.args[0]
            facts += terms.within(m, exact - int(direction > 0), exact + int(direction < 0))
        pairs.append((m, power, base))
    facts += [fact for fact in draft.goal.context.facts if is_simple(fact)]
    facts = [shapes.replaced(fact, names) for fact in facts]
    integers = [name for name, value in values.items() if draft.goal.context.is_integer(value)]
    claim = relation(shapes.replaced(draft.gap.term, names), draft.op, 0)
    return draft.restart(
        claim, facts, values, draft.search.deeper, integers, premises=draft.by(_by_monotone_powers)
    )


def _ordered(m: Term, power: Term, n: Term, other: Term, base: Term) -> Iterator[Term]:
    """Two powers of one base are in the order of their exponents."""
    for shift in range(-2, 3):
        moved = other * base**shift if shift else other
        for op in ("<=", ">="):
            yield Term("Implies", relation(m, op, n + shift), relation(power, op, moved))


def _by_monotone_powers(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.op in ("And", "Implies"):
        return draft.finish("split", draft.by(_by_monotone_powers))

    def compare(case: Draft) -> Proof:
        return case.step("logs").arithmetic()

    return draft.first([partial(Draft.arithmetic, effort=0), compare, Draft.close])


def squares(draft: Draft) -> Proof:
    """To show y + z >= 0, where y >= 0 holds a square root, show y**2 >= z**2."""
    require(draft.op != "Eq", "not an inequality")
    core = draft.algebra.reduced(draft.gap)
    roots = [atom for atom in core.atoms if atom.free and (power_rule(atom) or [0])[0] == 2]
    groups = [product_of(m) * c for m, c in shapes.grouped(core, roots.__contains__).items()]
    large = [group for group in groups if plausible(draft.goal, relation(group.term, ">=", 0))]
    require(bool(roots) and 0 < len(large) < len(groups) <= 6, "no sides to square")
    y = sum(itertools.islice(large, 1, None), large[0])
    op, z = draft.op, y - core
    draft.restate(relation(y.term, op, z.term), draft.gap / core)
    assuming = [read_claim("y >= 0"), read_claim(f"y**2 {op} z**2")]
    return draft.restart(
        read_claim(f"y {op} z"),
        assuming,
        {"y": y.term, "z": z.term},
        draft.search.aside,
        premises=draft.search.deeper,
    )
