"""Comparing a sum with an integral, as a telescoping sum of differences of an antiderivative."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.calculus import derivative, smooth
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation, substitute
from boundkit.prover.tactics import logic, ranges, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.sampling import samples, value_at

# Term k is set beside the integral from k + shift to k + shift + 1, after some first terms are set apart.
_SHIFTS = (Fraction(-1), Fraction(0), Fraction(-1, 2))
_SET_APART = (0, 1, 2, 4)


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
    for guess in guesses:
        with suppress(Rejected):
            ratio = algebra.normal(derivative(smooth(guess, k.name), k.name)) / value
            if ratio.scale and k.name not in ratio.term.free:
                return (algebra.normal(guess) / ratio).term
    raise Rejected("no antiderivative was found")


def integral_test(draft: Draft) -> Proof:
    require(draft.op != "Eq", "not an inequality")
    return draft.first(itertools.islice(_comparisons(draft), 2))


def _comparisons(draft: Draft) -> Iterator[Tactic]:
    for atom in ranges.finite_sums(draft):
        line, (low, high) = shapes.linear_in(draft.gap, atom), atom.args[2:]
        if line is None or not (draft.knows(line[0], ">") or draft.knows(line[0], "<")):
            continue
        algebra, k = ranges.inside(draft, low + 3, high, atom)
        f, op = terms.instance(atom, k), ">=" if draft.knows(line[0], ">") else "<="
        whole = antiderivative(algebra, f, k)
        for shift, apart in itertools.product(_SHIFTS, _SET_APART):
            first, potential = draft.normal(low + apart).term, substitute(whole, {k.name: k + shift})
            area = substitute(potential, {k.name: high + 1}) - substitute(potential, {k.name: first})
            estimate = Term("Sum", *atom.args[:3], first - 1) + area
            step = relation(f, op, substitute(potential, {k.name: k + 1}) - potential)
            checks = [relation(line[0].term * estimate + line[1].term, ">=", 0)]
            checks += [substitute(step, {k.name: at}) for at in (first, first + 1, first + 20)]
            points = [p for p in samples(draft.goal)[:30] if value_at(relation(first, "<=", high), p)]
            truths = [[value_at(check, point) for point in points] for check in checks]
            if all(any(column) and False not in column for column in truths):
                tactic = partial(_compare, atom, k, first, whole, shift, op)
                yield partial(ranges.when_long_enough, low=first, high=high, tactic=tactic)


def _compare(atom: Term, k: Term, first: Term, whole: Term, shift: Fraction, op: str, draft: Draft) -> Proof:
    kept = draft.normal(ranges.narrowed(draft, atom, first, atom.args[3])).term
    f, search = terms.instance(atom, k), draft.search.afresh(5)
    by_slopes = partial(_under_the_curve, f, whole, k, shift, op)

    def each(goal: Goal) -> Proof:
        return Draft(goal, search).first([partial(Draft.arithmetic, effort=0), by_slopes, Draft.close])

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
    return logic.cancel(draft.latest, kept, draft)


def _under_the_curve(f: Term, whole: Term, k: Term, shift: Fraction, op: str, draft: Draft) -> Proof:
    """Set f(k) beside the area from k + shift*h to k + (shift + 1)*h, as h grows from 0 to 1."""
    h = draft.fresh("h", f, whole)
    start, end = (substitute(whole, {k.name: k + side * h}) for side in (shift, shift + 1))
    excess = (end - start - h * f) * (1 if op == "<=" else -1)
    return _from_zero(excess, h, terms.ONE, 3 if shift.denominator > 1 else 2, draft)


def _from_zero(f: Term, h: Term, end: Term, order: int, draft: Draft) -> Proof:
    """The gap is f at `end`. It and its derivatives before the given order vanish at h = 0."""
    if not order:
        return draft.close()
    t = draft.fresh("t", f, end)
    slope = draft.by(partial(_from_zero, derivative(smooth(f, h.name), h.name), h, t, order - 1))
    draft.step(
        "monotone", slope, function=substitute(f, {h.name: t}), variable=t, start=0, end=end, slope=">="
    )
    return draft.use((1, draft.latest)).arithmetic()
