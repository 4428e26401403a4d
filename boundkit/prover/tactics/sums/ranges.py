"""The ranges of finite sums and products: finding, cutting and moving them."""

import itertools
from collections.abc import Iterator, Sequence
from functools import partial

from boundkit.kernel.algebra import Algebra
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.shapes import BIG

MAX_PEELED = 6


def big_atoms(draft: Draft, value: Rational | None = None, ops: frozenset[str] = BIG) -> list[Term]:
    atoms = shapes.all_atoms(draft.goal.context, value or draft.gap)
    return [atom for atom in atoms if atom.op in ops and atom.args[3] is not terms.INFINITY]


def finite_sums(draft: Draft, value: Rational | None = None) -> list[Term]:
    return big_atoms(draft, value, frozenset({"Sum"}))


def signed_sums(draft: Draft) -> Iterator[tuple[Term, str]]:
    """The sums in which the gap is linear, each with the kind of bound on it that the claim needs."""
    for atom in finite_sums(draft):
        line = shapes.linear_in(draft.gap, atom)
        if line and draft.knows(line[0], ">"):
            yield atom, ">="
        elif line and draft.knows(line[0], "<"):
            yield atom, "<="


def inside(draft: Draft, low: Term, high: Term, *beside: Term) -> tuple[Algebra, Term]:
    context, k = draft.goal.context.enter(low, high, draft.goal.names.union(*(term.free for term in beside)))
    return context.algebra, k


def apply_equation(draft: Draft, atom: Term) -> Draft:
    """Replace an atom by what the latest fact, which is linear in it, makes it."""
    value = shapes.root_in(draft.gap_of(draft.latest), atom)
    return draft if value is None else logic.rewrite(draft, atom, value)


def narrowed(draft: Draft, atom: Term, low: Term, high: Term) -> Term:
    """Cut an atom's range down to a part of it, in the claim. Returns the sum or product over that part."""
    for after, keep in _cuts(draft, atom, low, high):
        draft.step("cut_range", term=atom, after=after)
        fact, whole = draft.latest, draft.normal(atom).term
        if whole.op in BIG:
            logic.rewrite(draft, whole, draft.normal(fact.args[1]), fact)
        atom = fact.args[1].args[keep]
    return atom


def _cuts(draft: Draft, atom: Term, low: Term, high: Term) -> list[tuple[Rational, int]]:
    """Where to cut a range to leave the part from low to high, and which of the two pieces to keep."""
    ends = ((atom.args[2], low, low - 1, 1), (atom.args[3], high, high, 0))
    return [
        (draft.normal(after), keep)
        for old, new, after, keep in ends
        if old is terms.INFINITY or draft.normal(old - new).scale
    ]


def _distance(draft: Draft, a: Term, b: Term) -> int | None:
    difference = draft.normal(a - b)
    return (
        int(difference.scale) if difference.is_whole_number and abs(difference.scale) <= MAX_PEELED else None
    )


def nearby(draft: Draft, atom: Term, others: Sequence[Term]) -> list[Term]:
    ends = ([_distance(draft, a, b) for a, b in zip(atom.args[2:], o.args[2:], strict=True)] for o in others)
    return [
        o
        for o, gaps in zip(others, ends, strict=True)
        if o.op == atom.op and o is not atom and None not in gaps
    ]


def common_range(draft: Draft, atoms: Sequence[Term]) -> tuple[Term, Term]:
    first = atoms[0].args
    low = max((atom.args[2] for atom in atoms), key=lambda end: _distance(draft, end, first[2]) or 0)
    return low, min((atom.args[3] for atom in atoms), key=lambda end: _distance(draft, end, first[3]) or 0)


def when_long_enough(draft: Draft, low: Term, high: Term, tactic: Tactic) -> Proof:
    """Use the tactic where the range has no negative length, and the search in the few other cases."""
    if draft.knows(high + 1, ">=", low):
        return tactic(draft)
    return draft.cases(relation(high + 1, ">=", low), draft.by(tactic), draft.search.deeper)


def moved_to(draft: Draft, atom: Term, other: Term) -> Draft:
    """Replace an atom by one with the same terms over a nearby range."""
    low, high = common_range(draft, [atom, other])
    narrowed(draft, atom, low, high)
    for after, keep in _cuts(draft, other, low, high):
        other = draft.step("cut_range", term=other, after=after).latest.args[1].args[keep]
        apply_equation(draft, draft.normal(other).term)
    return draft


def kinks(draft: Draft) -> Proof:
    """Cut a range where an absolute value turns or the terms vanish, or beside an odd end term."""
    for atom in finite_sums(draft):
        low, high = atom.args[2:]
        algebra, k = inside(draft, low, high, atom)
        body = algebra.normal(terms.instance(atom, k))
        for kink in (a for a in body.atoms if a.op == "Abs"):
            if (root := shapes.root_in(algebra.normal(kink.args[0]), k)) is not None:
                return _cut_at(draft, atom, algebra.floor(root).term)
        for kink in (a for a in body.atoms if a.op == "inverse_factorial"):
            if line := shapes.linear_in(algebra.normal(kink.args[0] - 2), k):
                after = (-line[1] / line[0] - int(line[0].scale > 0)).term
                if draft.knows(after, "<=", high) and draft.knows(after, ">=", low - 1):
                    return _cut_at(draft, atom, after)
        if any(a.op == "**" and a.args[0] is terms.ZERO for a in body.atoms):
            return when_long_enough(draft, low + 1, high - 1, partial(_without_ends, atom))
    raise Rejected("no kink")


def _without_ends(atom: Term, draft: Draft) -> Proof:
    narrowed(draft, atom, atom.args[2] + 1, atom.args[3] - 1)
    return draft.close()


def _cut_at(draft: Draft, atom: Term, after: Term) -> Proof:
    return apply_equation(draft.step("cut_range", term=atom, after=after), atom).close()


def empty_ranges(draft: Draft) -> Proof:
    for atom in big_atoms(draft):
        low, high = atom.args[2:]
        if not draft.knows(high + 1, ">=", low):
            return draft.cases(relation(high, ">=", low), draft.search, draft.search)
    raise Rejected("no range may be negative")


def overlaps(draft: Draft) -> Proof:
    """Where one range holds another with the same terms, cut it there. Also reverse, shift and exchange."""
    atoms = big_atoms(draft)
    for atom, other in itertools.permutations(atoms, 2):
        if atom.op != other.op:
            continue
        low, high = other.args[2:]
        within = draft.knows(atom.args[2], "<=", low) and draft.knows(high, "<=", atom.args[3])
        if within and atom.args[2:] != other.args[2:] and draft.knows(low, "<=", high + 1):
            narrowed(draft, atom, low, high)
            return draft.close()
        for offset, reverse in ((atom.args[2] - low, False), (atom.args[3] + low, True)):
            k = draft.fresh("k", atom)
            moved = Term(atom.op, terms.instance(atom, offset - k if reverse else offset + k), k, low, high)
            same_length = not draft.normal(atom.args[3] - atom.args[2] - high + low).scale
            if same_length and draft.normal(moved).term is other:
                draft.step("reindex", term=atom, offset=draft.normal(offset), reverse=reverse)
                return apply_equation(draft, atom).close()
    for atom in (atom for atom in atoms if atom.op == atom.args[0].op == "Sum"):
        return apply_equation(draft.step("exchange", term=atom), atom).close()
    raise Rejected("no ranges overlap")


def single_terms(draft: Draft, then: Tactic | None = None) -> Proof:
    """Take out of a sum the term at an index that the claim or an assumption mentions."""
    require(len(big_atoms(draft)) < 3, "too many sums to take apart")
    visible = [draft.gap.term, *(fact for fact in draft.goal.assumed if fact.op != "ForAll")]
    entries = [e for whole in visible for e in terms.subterms(whole, under_binders=False) if e.op == "entry"]
    for atom, at in ((a, i) for a in big_atoms(draft) for e in entries if e.name in a.free for i in e.args):
        if draft.goal.context.entails(terms.conjunction(*terms.within(at, *atom.args[2:]))):
            narrowed(draft, atom, at, at)
            return then(draft) if then else draft.close(draft.search.aside)
    raise Rejected("no term stands out")
