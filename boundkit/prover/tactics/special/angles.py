"""Identities between sines and cosines, Taylor's bounds on them, and sums of atans."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, product_of, total
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic, negation
from boundkit.prover.tactics.points.sampling import plausible, signs_seen
from boundkit.prover.tactics.special.instances import Instance, atoms_of, by_bounds

MOST_EXPANSIONS, MOST_TAYLOR_TERMS = 24, 5
_QUARTER_TURN = Term("pi") / 2


def tactics(draft: Draft) -> Iterator[Tactic]:
    if atoms_of(draft, "sin", "cos"):
        yield from (of_atans, identities)
        if draft.search.depth > 0 and not any("Abs" in fact.ops for fact in draft.goal.assumed):
            yield from (taylor, by_induction) if draft.op != "Eq" else ()
    elif draft.op == "Eq" and len(atoms_of(draft, "atan")) > 1:
        yield added_atans


def identities(draft: Draft) -> Proof:
    """Write the claim in the sines and cosines of the least angles, where it is a matter of algebra."""
    is_pure = not any(atom.op == "variable" for atom in draft.algebra.reduced(draft.gap).atoms)
    has_counts = not draft.gap.term.free.isdisjoint(draft.goal.context.integers)
    require(draft.op == "Eq" or is_pure or has_counts, "the angles stand outside too")
    units = _least_angles(draft)
    for _ in range(MOST_EXPANSIONS):
        compound = [
            (atom, part) for atom in atoms_of(draft, "sin", "cos") if (part := _part(draft, atom, units))
        ]
        if not compound:
            return _without_squared_cosines(draft).arithmetic()
        atom, part = max(compound, key=lambda pair: _size(draft, pair[0], units))
        _split(atom, part.term).eliminate(atom, draft)
    return draft.arithmetic()


def _split(atom: Term, part: Term) -> Instance:
    """A sine or cosine by those of a part of its angle and of the rest."""
    rest = atom.args[0] - part
    return Instance("the sine of a sum", {"x": part, "y": rest + _QUARTER_TURN if atom.op == "cos" else rest})


def _pieces(draft: Draft, atom: Term) -> dict[Term, Fraction]:
    angle = draft.normal(atom.args[0])
    return {Rational(1, part.factors).term: part.scale for part in angle.summands()}


def _least_angles(draft: Draft) -> dict[Term, Fraction]:
    """For each term in the angles, the greatest multiple of it that divides all the others."""
    units: dict[Term, Fraction] = {}
    for term, c in (pair for atom in atoms_of(draft, "sin", "cos") for pair in _pieces(draft, atom).items()):
        unit = units.get(term, c)
        units[term] = Fraction(
            math.gcd(unit.numerator, c.numerator), math.lcm(unit.denominator, c.denominator)
        )
    return units


def _size(draft: Draft, atom: Term, units: dict[Term, Fraction]) -> Fraction:
    return sum((abs(c) / units.get(term, abs(c)) for term, c in _pieces(draft, atom).items()), Fraction(0))


def _part(draft: Draft, atom: Term, units: dict[Term, Fraction]) -> Rational | None:
    """What to take off an angle that is not one of the least."""
    (term, c), *others = _pieces(draft, atom).items()
    if not others:
        c = c / units[term] // 2 * units[term] if term.free and term in units else Fraction(0)
    return Rational(c) * draft.normal(term) if c else None


def _without_squared_cosines(draft: Draft) -> Draft:
    for angle in dict.fromkeys(atom.args[0] for atom in atoms_of(draft, "sin", "cos")):
        cosine, sine = (draft.normal(Term(op, angle)) for op in ("cos", "sin"))
        circle = _split(Term("cos", terms.ZERO), angle)
        lowered = total(
            coefficient * product_of(tuple((a, k % 2) for a, k in power)) * (-(sine**2) + 1) ** (k // 2)
            for power, coefficient in shapes.grouped(draft.gap, {cosine.term}.__contains__).items()
            for k in [dict(power).get(cosine.term, 0)]
        )
        if draft.op == "Eq" and (change := draft.gap - lowered).scale:
            draft.use((change / draft.gap_of(circle.fact), circle.add(draft)))
    return draft


def taylor(draft: Draft) -> Proof:
    """Put Taylor polynomials in place of the sines and cosines, as short as the claim allows."""
    atoms = [atom for atom in draft.gap.atoms if atom.op in ("sin", "cos") and atom.free]
    require(
        0 < len(atoms) <= 4 and atoms == [a for a in atoms_of(draft, "sin", "cos") if a.free], "not outside"
    )
    angles = {}
    for atom in atoms:
        signs = signs_seen(draft.goal, angle := atom.args[0])
        require(atom.op == "cos" or len(signs) == 1, "an angle changes its sign")
        angles[atom] = -angle if signs == {-1} else angle

    def bounds(atom: Term, n: int) -> list[Instance]:
        values = ({"x": angles[atom], "n": terms.number(k)} for k in (n, n + 1))
        return [Instance(f"Taylor's bounds on {atom.op}", each) for each in values]

    def attempt(case: Draft, n: int) -> Proof:
        return by_bounds({atom: bounds(atom, n) for atom in atoms}, case)

    return draft.first(partial(attempt, n=n) for n in range(MOST_TAYLOR_TERMS))


def by_induction(draft: Draft) -> Proof:
    """On a whole number of times an angle, as in sin(n*x)."""
    context = draft.goal.context
    angles = terms.add(*(atom.args[0] for atom in atoms_of(draft, "sin", "cos")))
    counts = [n for n in shapes.variables(angles) if n.name in context.integers]
    require(len(counts) == 1 and len(angles.free) > 1 and not draft.gap.term.ops & shapes.BIG, "no count")
    (n,) = counts
    require(bool(lows := shapes.limits_of(context, n, -1)), "the count has no least value")

    def step(case: Draft) -> Proof:
        for atom in (atom for atom in atoms_of(case, "sin", "cos") if n.name in atom.free):
            _split(atom, terms.substitute(atom.args[0], {n.name: n - 1})).add(case)
        return case.arithmetic()

    later, aside = relation(n, ">", lows[0].value), draft.search.aside
    return draft.finish(
        "induction", aside, aside, draft.by(step),
        measure=n - lows[0].value, when=later, otherwise=negation(later), smaller=[{n.name: n - 1}],
    )  # fmt: skip


def of_atans(draft: Draft) -> Proof:
    """The sine and the cosine of an atan are algebraic, and the atan of a tangent is its angle."""
    found = [atom.args[0] for atom in atoms_of(draft, "sin", "cos") if atom.args[0].op == "atan"]
    require(bool(found), "no angle is an atan")
    for atan in dict.fromkeys(found):
        draft.classical("tan undoes atan", x=atan.args[0])
    return draft.arithmetic()


def added_atans(draft: Draft) -> Proof:
    """Euclid's algorithm on the coefficients: each sum of two atans is one."""
    for _ in range(MOST_EXPANSIONS):
        lines = [(line[0], a) for a in atoms_of(draft, "atan") if (line := shapes.linear_in(draft.gap, a))]
        if len(lines) < 2:
            break
        (c, a), (d, b) = sorted(lines, key=lambda line: abs(line[0].scale))[:2]
        sign = 1 if (c / d).scale > 0 else -1
        added = Instance("a sum of two atans", {"x": a.args[0], "y": sign * b.args[0]})
        require(plausible(draft.goal, relation(sign * a.args[0] * b.args[0], "<", 1)), "the sum is too large")
        added.eliminate(a, draft)
    return draft.arithmetic()
