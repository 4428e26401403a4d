"""Adding up one relation for each index: linearity, telescoping differences, and tangents."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.context import Context
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.kernel.rational import Rational, product_of, total
from boundkit.prover.tactics import generalisation, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.shapes import BIG
from boundkit.prover.tactics.sums import ranges
from boundkit.prover.tactics.sums.telescoping import telescope


def linear_parts(atom: Term, k: Term, algebra: Algebra) -> list[tuple[Rational, Rational]]:
    """The terms as a combination, with weights free of k, of simpler terms of unlike kinds."""
    body = algebra.normal(terms.instance(atom, k))
    fixed = shapes.fixed_part(body, k)
    moving = body / fixed
    families = "entry" in atom.ops
    groups = shapes.grouped(moving, lambda a: k.name in a.free and (families or a is not k))
    if families or len(groups) > 1:
        below = moving.denominator
        parts = [
            (c * below, product_of(m) / below) if families else (Rational(1), c * product_of(m))
            for m, c in groups.items()
        ]
        return [(fixed * weight, part) for weight, part in parts]
    return [(fixed, moving)]


def linearity(draft: Draft) -> Proof:
    """Split each sum into sums of unlike terms, with the constants outside."""
    before = draft.goal
    for atom in ranges.finite_sums(draft):
        with suppress(Rejected):
            draft = split_sum(draft.copy(), atom)
    require(draft.goal is not before, "no sum splits")
    return draft.close(draft.search)


def split_sum(draft: Draft, atom: Term) -> Draft:
    return ranges.apply_equation(with_parts(draft, atom), atom)


def with_parts(draft: Draft, atom: Term) -> Draft:
    """The latest fact becomes that the sum equals its parts."""
    algebra, k = ranges.inside(draft, *atom.args[2:], atom)
    parts = linear_parts(atom, k, algebra)
    require(
        len(parts) > 1 or parts[0][0].term is not terms.ONE or not parts[0][1].factors, "nothing to take out"
    )
    constant = total(weight * part for weight, part in parts if not part.factors)
    pairs = [[1, terms.instance(atom, k)], *([-weight, part] for weight, part in parts if part.factors)]
    fields = {"index": k, "low": atom.args[2], "high": atom.args[3], "sums": pairs, "compare": "Eq"}
    return draft.step("termwise", draft.search.aside, potential=(constant * Rational.atom(k)), **fields)


def differences(draft: Draft) -> Proof:
    """Telescope terms such as d[k] - d[k + 1], where one part is another moved along."""
    for atom in ranges.finite_sums(draft):
        algebra, k = ranges.inside(draft, *atom.args[2:], atom)
        body = algebra.normal(terms.instance(atom, k))
        parts = [weight * part for weight, part in linear_parts(atom, k, algebra)]
        earlier = {part.term: algebra.normal(substitute(part.term, {k.name: k - 1})) for part in parts}
        moved = [
            p
            for p in parts
            if p.term.ops & {"entry", "call"}
            and any(
                q.atoms == earlier[p.term].atoms or set(earlier[p.term].atoms) - {k} == set(q.atoms) - {k}
                for q in parts
                if q is not p
            )
        ]
        if moved:
            potential = total(earlier[part.term] for part in moved)
            pairs = [[1, body], [-1, body - total(moved) + potential]]
            fields = {"index": k, "low": atom.args[2], "high": atom.args[3], "compare": "Eq"}
            draft.step("termwise", draft.search.aside, sums=pairs, potential=potential, **fields)
            return ranges.apply_equation(draft, atom).close()
    raise Rejected("nothing telescopes")


def term_by_term(draft: Draft) -> Proof:
    """Add up one inequality for each index. For a gap that is not linear in the sums, use its tangent."""
    atoms = ranges.big_atoms(draft)
    require(bool(atoms) and all(atom.op == "Sum" for atom in atoms), "not only sums")
    atoms = [atom for atom in atoms if atom.args[2:] == atoms[0].args[2:]]
    divisors = [Rational(1)]
    for line in (shapes.linear_in(draft.gap, atom) for atom in atoms):
        curved = line is None or bool(line[0].term.ops & BIG)
        if line and curved and (signs := draft.algebra.sign(line[0])) in ({1}, {-1}):
            divisors.insert(0, line[0] * Rational(min(signs)))
    facts = list(itertools.islice(_hypotheses(draft, atoms[0]), 2))
    plans = sorted(itertools.product(range(4), repeat=len(facts)), key=sum)[:10]
    return draft.first(
        partial(_add_up, atoms, d, list(zip(facts, plan, strict=True)))
        for d in divisors[:2]
        for plan in plans
    )


def _hypotheses(draft: Draft, like: Term) -> Iterator[Term]:
    """Assumptions that compare sums over the same range with something else."""
    for fact in draft.goal.assumed:
        if fact.op in (*terms.INEQUALITIES, "Eq") and "Sum" in fact.ops and fact not in draft.search.spent:
            atoms = ranges.finite_sums(draft, draft.gap_of(fact))
            if atoms and all(atom.args[2:] == like.args[2:] for atom in atoms):
                yield fact


def tangent(draft: Draft, value: Rational, atoms: list[Term]) -> tuple[list[tuple[Rational, Term]], Rational]:
    slopes = []
    for atom in atoms:
        y = draft.fresh("y", value.term)
        slope = derivative(smooth(shapes.replaced(value.term, {atom: y}), y.name), y.name)
        slopes.append((draft.normal(substitute(slope, {y.name: atom})), atom))
    return slopes, draft.normal((value - total(slope * Rational.atom(atom) for slope, atom in slopes)).term)


def _add_up(atoms: list[Term], divisor: Rational, plan: list[tuple[Term, int]], draft: Draft) -> Proof:
    """What is left beside the sums is spread evenly over the range.

    The plan gives each hypothesis a number: 0 to 2 for the weight that cancels what is left, or that weight
    plus or minus one, and 3 to leave it out.
    """
    if divisor.factors:
        draft.restate(relation((draft.gap / divisor).term, draft.op, 0), divisor)
    (low, high), k = atoms[0].args[2:], draft.fresh("k", *atoms)
    slopes, rest = tangent(draft, draft.gap, atoms)
    multiples = []
    for fact, choice in (pair for pair in plan if pair[1] < 3):
        own, spare = tangent(draft, draft.gap_of(fact), ranges.finite_sums(draft, draft.gap_of(fact)))
        weight = (rest / spare if spare.scale else Rational(0)) + (0, 1, -1)[choice]
        require(fact.op == "Eq" or draft.knows(weight, ">="), "the weight may be negative")
        multiples += [(weight, fact)] * bool(weight.scale)
        slopes, rest = slopes + [(-slope * weight, atom) for slope, atom in own], rest - weight * spare
    share = rest / draft.normal(high - low + 1)
    if not all(draft.knows(factor, "Ne") for factor in shapes.factors(share.denominator)):
        require(not draft.knows(high, ">=", low), "the share is not defined")
        again = draft.by(partial(_add_up, atoms, Rational(1), plan))
        return draft.cases(relation(high, ">=", low), again, draft.search.deeper)
    pairs = [[slope, terms.instance(atom, k)] for slope, atom in slopes if slope.scale]
    fields = {"index": k, "low": low, "high": high, "sums": pairs, "potential": -share * Rational.atom(k)}

    curved = any(part.term.ops & BIG for part in (share, *(slope for slope, _ in slopes)))

    def add(op: str, case: Draft) -> Proof:
        case.step("termwise", case.by(_pointwise) if curved else case.search.deeper, compare=op, **fields)
        return case.use((1, case.latest), *multiples).arithmetic()

    return draft.first(partial(add, op) for op in {">": (">", ">=")}.get(draft.op, (draft.op,)))


def _pointwise(draft: Draft) -> Proof:
    """In a tangent's inequality for one index, the sums are only numbers."""
    draft.search = draft.search.deeper
    require(plausible(draft.goal), "it is false")
    return draft.first([partial(Draft.arithmetic, effort=0), generalisation.opaque_atoms, Draft.arithmetic])


def _with_terms(atom: Term, k: Term, op: str, body: Term, draft: Draft) -> Proof:
    """Go on with other terms in the sum, which the old ones are `op`."""
    pairs = [[1, terms.instance(atom, k)], [-1, body]]
    fields = {"index": k, "low": atom.args[2], "high": atom.args[3], "compare": op}
    draft.step("termwise", draft.search.deeper, sums=pairs, potential=0, **fields)
    return ranges.apply_equation(draft, draft.normal(atom).term).close()


def inner_sums(draft: Draft) -> Proof:
    """Put a closed form in the place of a sum within a sum."""
    for atom in ranges.finite_sums(draft):
        context, k = draft.goal.context.enter(atom.args[2], atom.args[3], draft.goal.names | atom.free)
        body = terms.instance(atom, k)
        for inner in (part for part in terms.subterms(body, under_binders=False) if part.op == "Sum"):
            closed = shapes.replaced(body, {inner: _guess_sum(context, inner)})
            return _with_terms(atom, k, "Eq", closed, draft)
    raise Rejected("no sum is nested")


def _guess_sum(context: Context, whole: Term) -> Term:
    low, high = whole.args[2:]
    inside, j = context.enter(low, high, whole.free)
    body = inside.algebra.normal(terms.instance(whole, j))
    if (line := shapes.linear_in(body**-1, j)) and context.algebra.is_integer(shift := line[1] / line[0]):
        return (Term("harmonic", high + shift.term) - Term("harmonic", low + shift.term - 1)) / line[0].term
    potential = (telescope(inside.algebra, j, body.term, [])[1] * body).term
    return substitute(potential, {j.name: high + 1}) - substitute(potential, {j.name: low})


def root_mean_square(draft: Draft) -> Proof:
    """To bound a mean of square roots or absolute values y by c, use y <= y**2/(2*c) + c/2."""
    claim = draft.goal.claim
    require(claim.op in terms.INEQUALITIES, "not an inequality")
    mean, c = terms.ordered(claim)
    require(not c.ops & BIG and draft.knows(c, ">"), "no bound on a mean")
    for atom in (part for part in terms.subterms(mean, under_binders=False) if part.op == "Sum"):
        k = draft.fresh("k", atom)
        body = terms.instance(atom, k)
        for y in (
            part for part in terms.subterms(body) if part.op in ("Abs", "sqrt") and k.name in part.free
        ):
            square = y.args[0] ** 2 if y.op == "Abs" else y.args[0]
            larger = shapes.replaced(body, {y: square / (2 * c) + c / 2})
            enough = shapes.replaced(claim, {atom: Term("Sum", larger, k, *atom.args[2:])})
            if "binomial" in body.ops and plausible(draft.goal, enough):
                return _with_terms(atom, k, "<=", larger, draft)
    raise Rejected("no mean of roots")
