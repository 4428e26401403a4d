"""The inequality for one index, in which the entries and the sums are only numbers."""

import itertools
from collections.abc import Iterator
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational, total
from boundkit.prover.tactics import families, shapes, unknowns
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.sums import ranges

_DEPTH = 5


def at_one_index(k: Term, draft: Draft) -> Proof:
    families.instances(draft)
    if draft.goal.context.entails(draft.goal.claim):
        return draft.arithmetic(0)
    if any(k.name in atom.free for atom in ranges.big_atoms(draft)):
        return draft.close()
    draft.search = draft.search.afresh(_DEPTH)
    return unknowns.as_numbers(draft, draft.by(_scalar), is_narrow=True)


def _scalar(draft: Draft) -> Proof:
    require(plausible(draft.goal), "it is false")
    ways = [partial(_by_tangent_of_log, *pair) for pair in itertools.islice(_log_tangents(draft), 2)]
    return draft.first([*ways, _at_worst_value, lambda rest: rest.close(rest.search)])


def _log_tangents(draft: Draft) -> Iterator[tuple[Rational, Rational]]:
    """A weight w and an x such that no log is left once w*(x - 1 - log(x)) is taken away."""
    gap = draft.gap
    groups = shapes.grouped(gap, lambda atom: atom.op == "log" and bool(atom.free))
    logs = {monomial: c for monomial, c in groups.items() if monomial}
    if draft.op != ">=" or not logs or any(len(m) > 1 or m[0][1] > 1 for m in logs):
        return
    in_logs = gap - groups.get((), Rational(0))
    sizes = (Rational(abs(c.scale) * k, c.factors) for c in logs.values() for k in (1, 2))
    for weight in {size.term: size for size in sizes}.values():
        others = (part / weight for part in groups.get((), Rational(0)).summands() if part.scale > 0)
        for x in (*others, draft.algebra.exp(-in_logs / weight)):
            rest = gap - weight * total([x, Rational(-1), -draft.algebra.log(x)])
            is_simpler = not any(atom.op == "log" and atom.free for atom in rest.atoms)
            if is_simpler and draft.knows(x, ">") and plausible(draft.goal, relation(rest.term, ">=", 0)):
                yield weight, x


def _by_tangent_of_log(weight: Rational, x: Rational, draft: Draft) -> Proof:
    draft.classical("log lies below its tangents", x=x)
    return draft.use((weight, terms.conjuncts(draft.latest)[0])).close()


def _at_worst_value(draft: Draft) -> Proof:
    """Where z3 cannot see the rest, complete the square in a variable that stands in nothing else."""
    gap = draft.gap
    require(draft.op != "Eq" and not shapes.is_algebraic(gap), "z3 will do")
    for x in shapes.variables(gap.term):
        groups = shapes.grouped(gap, lambda atom: x.name in atom.free)  # noqa: B023
        if groups.keys() == {(), ((x, 1),), ((x, 2),)} and draft.knows(square := groups[((x, 2),)], ">"):
            least = draft.normal((groups[()] - groups[((x, 1),)] ** 2 / (Rational(4) * square)).term)
            if plausible(draft.goal, enough := relation(least.term, draft.op, 0)):
                return draft.have(enough, draft.search).arithmetic()
    raise Rejected("the gap is quadratic in no variable")
