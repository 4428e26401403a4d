"""Comparing a sum with an integral, as a telescoping sum of differences of an antiderivative."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from boundkit.kernel import rules
from boundkit.kernel.algebra import Algebra
from boundkit.kernel.atoms import is_root
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import TRUE, Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import generalisation, logic, shapes, starts
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.points.sampling import samples, sign_at, value_at
from boundkit.prover.tactics.sums import ranges

# Term k is set beside the integral from k + shift to k + shift + 1, after some first terms are set apart.
_SHIFTS = (Fraction(-1), Fraction(0), Fraction(-1, 2))
_SET_APART = (0, 1, 2, 4)
# Shows that a derivative is not negative at the given variable.
Slope = Callable[[Term, Draft], Proof]


def antiderivative(algebra: Algebra, f: Term, k: Term) -> Term:
    """Try a few shapes for one whose derivative is a constant multiple of f."""
    value = algebra.normal(f)
    inner = [
        atom.args[0] for atom in shapes.all_atoms(algebra.context, value) if atom.args and k.name in atom.free
    ]
    bases = [k, *(p.term for p in shapes.factors(value) if k in p.atoms), *(t for t in inner if t.op != "*")]
    guesses = [f]
    for u in dict.fromkeys(bases):
        log = Term("log", u)
        guesses += [f * u, log, f * u * log, Term("log", log), u * log - u]
    for guess in itertools.chain(guesses, arcs(algebra, value, k)):
        with suppress(Rejected):
            ratio = algebra.normal(derivative(smooth(guess, k.name), k.name)) / value
            if ratio.scale and k.name not in ratio.term.free:
                return (algebra.normal(guess) / ratio).term
    raise Rejected("no antiderivative was found")


def arcs(algebra: Algebra, value: Rational, k: Term) -> Iterator[Term]:
    """Shapes for one over a quadratic, and for one over the root of a product of two lines."""
    for q in (f.term for f in shapes.factors(value.denominator) if k in f.atoms):
        with suppress(Rejected):
            slope = derivative(q, k.name)
            square = algebra.normal(2 * q * derivative(slope, k.name) - slope**2)
            if k.name not in square.term.free and algebra.has_sign(square, ">"):
                yield Term("atan", slope / Term("sqrt", square.term))
    for u, v in itertools.combinations((a for a in value.atoms if is_root(a) and k.name in a.free), 2):
        yield from (Term("atan", u / v), Term("log", u + v))


def integral_test(draft: Draft, late: bool = False) -> Proof:
    """With `late`, the integral need be close enough only for large values of the claim's one integer."""
    require(draft.op != "Eq", "not an inequality")
    return draft.first(itertools.islice(_comparisons(draft, late), 2))


def _comparisons(draft: Draft, late: bool) -> Iterator[Tactic]:
    for atom, op in ranges.signed_sums(draft):
        low, high = atom.args[2:]
        algebra, k = ranges.inside(draft, low + 3, high, atom)
        f = terms.instance(atom, k)
        whole = antiderivative(algebra, f, k)
        for shift, apart in itertools.product(_SHIFTS, _SET_APART):
            first, potential = draft.normal(low + apart).term, substitute(whole, {k.name: k + shift})
            step = relation(f, op, substitute(potential, {k.name: k + 1}) - potential)
            seems_true = partial(_seems_true, draft, relation(first, "<=", high))
            if not all(seems_true(substitute(step, {k.name: at})) for at in (first, first + 1, high)):
                continue
            area = substitute(potential, {k.name: high + 1}) - substitute(potential, {k.name: first})
            gap = shapes.replaced(draft.gap.term, {atom: Term("Sum", *atom.args[:3], first - 1) + area})
            for rough in (True, False) if "atan" in whole.ops else (False,):
                enough = relation(_without_arcs(draft, gap) if rough else gap, ">=", 0)
                if condition := starts.where_true(draft, enough) if late else seems_true(enough) and TRUE:
                    compare = partial(_compare, atom, k, first, whole, shift, op, rough)
                    tactic = partial(ranges.when_long_enough, low=first, high=high, tactic=compare)
                    yield partial(starts.given, condition, tactic)
                    break


def _seems_true(draft: Draft, where: Term, statement: Term) -> bool:
    points = (point for point in samples(draft.goal)[:30] if value_at(where, point))
    signs = (sign for point in points if (sign := sign_at(rules.gap(statement)[0], point)) is not None)
    return next(signs, -1) >= 0 and -1 not in signs


def _arc_limits(draft: Draft, gap: Rational) -> Iterator[tuple[Term, Term, Term]]:
    """Each atan, the end of its range at which the gap is least, and the fact that says so."""
    for atom in (atom for atom in gap.atoms if atom.op == "atan"):
        line = shapes.linear_in(gap, atom)
        for side, op in ((-1, ">="), (1, "<=")):
            if line and draft.knows(line[0], op):
                end = terms.ZERO if draft.knows(atom.args[0], op) else side * Term("pi") / 2
                yield atom, end, relation(atom, op, end)


def _without_arcs(draft: Draft, gap: Term) -> Term:
    value = draft.normal(gap)
    ends = {atom: end for atom, end, _ in _arc_limits(draft, value)}
    return draft.normal(shapes.replaced(value.term, ends)).term


def _compare(
    atom: Term, k: Term, first: Term, whole: Term, shift: Fraction, op: str, rough: bool, draft: Draft
) -> Proof:
    kept = draft.normal(ranges.narrowed(draft, atom, first, atom.args[3])).term
    f, search = terms.instance(atom, k), draft.search.afresh(5)
    by_slopes = partial(_under_the_curve, f, whole, k, shift, op)
    ways: list[Tactic] = [partial(Draft.arithmetic, effort=0), by_slopes, Draft.close]
    if "atan" in whole.ops:  # z3 knows too little of it
        ways = [partial(generalisation.apart, by_slopes)]

    def each(goal: Goal) -> Proof:
        return Draft(goal, search).first(ways)

    potential = substitute(whole, {k.name: k + shift})
    draft.step(
        "termwise",
        each,
        index=k,
        low=first,
        high=atom.args[3],
        sums=[[1, f]],
        compare=op,
        potential=potential,
    )
    if "atan" in whole.ops and not rough:  # a normal form evaluates atan(0), but not atan(0/n)
        draft.have(shapes.tidied(draft.goal.context, draft.latest), draft.by(Draft.arithmetic))
    if not rough:
        return logic.cancel(draft.latest, kept, draft)
    ranges.apply_equation(draft, kept)
    for arc, end, fact in _arc_limits(draft, draft.gap):
        logic.rewrite(draft, arc, draft.normal(end), fact)
    return draft.close()


def _under_the_curve(f: Term, whole: Term, k: Term, shift: Fraction, op: str, draft: Draft) -> Proof:
    """Set f(k) beside the area from k + shift*h to k + (shift + 1)*h, as h grows from 0 to 1."""
    sign = 1 if op == "<=" else -1

    def at(function: Term, side: Fraction, h: Term) -> Term:
        return substitute(function, {k.name: k + side * h})

    def excess(h: Term) -> Term:
        return sign * (at(whole, shift + 1, h) - at(whole, shift, h) - h * f)

    def growth(h: Term) -> Term:
        return sign * ((shift + 1) * at(f, shift + 1, h) - shift * at(f, shift, h) - f)

    def by_convexity(h: Term, case: Draft) -> Proof:
        slope = case.normal(sign * derivative(smooth(f, k.name), k.name)).term
        _rises(partial(at, slope, Fraction(1)), -h / 2, h / 2, _by_search, case)
        return case.use((Rational(Fraction(1, 4)), case.latest)).arithmetic()

    def from_zero(function: Callable[[Term], Term], slope: Slope, end: Term, case: Draft) -> Proof:
        return _rises(function, terms.ZERO, end, slope, case).use((1, case.latest)).arithmetic()

    bend = by_convexity if shift.denominator > 1 else _by_search
    return from_zero(excess, partial(from_zero, growth, bend), terms.ONE, draft)


def _rises(function: Callable[[Term], Term], start: Term, end: Term, slope: Slope, draft: Draft) -> Draft:
    t = draft.fresh("t")
    solver = draft.by(partial(slope, t))
    return draft.step("monotone", solver, function=function(t), variable=t, start=start, end=end, slope=">=")


def _by_search(_: Term, draft: Draft) -> Proof:
    return draft.close()
