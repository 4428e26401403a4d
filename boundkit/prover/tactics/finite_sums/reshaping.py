"""Claims that are enough, and that one inequality for each index is more likely to give."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.atoms import is_root
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.probability import pointwise
from boundkit.prover.tactics.sums import termwise


def squared(draft: Draft) -> Proof:
    """A root has no tangent at 0, so compare its radicand with a power of the rest."""
    gap, integers = draft.gap, draft.goal.context.integers
    lines = ((atom, shapes.linear_in(gap, atom)) for atom in gap.atoms if is_root(atom) and atom.free)
    found = [(atom, *line) for atom, line in lines if line and draft.knows(line[0], "Ne")]
    require(bool(found) and draft.op != "Eq" and "Sum" in gap.term.ops, "no root stands alone")
    root, slope, rest = max(found, key=lambda one: ("Sum" in one[0].ops, one[0].free.isdisjoint(integers)))
    other = (-rest / slope).term
    power = other ** root.args[1].value.denominator
    if draft.knows(slope, ">"):
        return draft.have(relation(root.args[0], draft.op, power)).arithmetic()
    return draft.have(relation(other, ">=", 0)).have(relation(power, draft.op, root.args[0])).arithmetic()


def without_a_limit(facts: list[Term], draft: Draft) -> Proof:
    """A letter that only limits a sum may as well be that sum."""
    for fact in (fact for fact in facts if fact.op != "Eq" and "Sum" in draft.gap.term.ops):
        others = [f for f in draft.goal.assumed if f is not fact and f.ops & terms.BINDERS]
        for x in shapes.variables(fact):
            own, given = shapes.linear_in(draft.gap, x), shapes.linear_in(draft.gap_of(fact), x)
            is_alone = all(x.name not in other.free for other in others)
            if own and given and is_alone and not own[0].factors and draft.knows(own[0] / given[0], ">"):
                return draft.use((own[0] / given[0], fact)).close(draft.search)
    raise Rejected("no letter only limits a sum")


def _small_log(draft: Draft) -> tuple[Term, Term]:
    """The log of a sum on the small side, and the bound that the claim puts on it."""
    for atom in (atom for atom in draft.gap.atoms if atom.op == "log" and "Sum" in atom.ops):
        if (line := shapes.linear_in(draft.gap, atom)) and draft.knows(line[0], "<") and draft.op != "Eq":
            return atom, (-line[1] / line[0]).term
    raise Rejected("no log of a sum is on the small side")


def out_of_logs(draft: Draft) -> Proof:
    require(all(atom.op != "Sum" for atom in draft.gap.atoms), "a sum would go into an exponent")
    atom, bound = _small_log(draft)
    draft.have(relation(draft.normal(Term("exp", bound)).term, draft.op, atom.args[0]))
    return draft.classical("exp is increasing", x=atom, y=bound).arithmetic()


def by_tangent_at_one(draft: Draft) -> Proof:
    """log(Z) is at most Z - 1."""
    atom = _small_log(draft)[0]
    fact = terms.conjuncts(draft.classical("log lies below its tangents", x=atom.args[0]).latest)[0]
    return logic.rewrite(draft, atom, draft.normal(fact.args[1]), fact).close()


def inner_sums(atom: Term) -> list[Term]:
    """Those that vary with its index."""
    return [
        part for part in terms.subterms(atom.args[0]) if part.op == "Sum" and atom.args[1].name in part.free
    ]


def for_double_sums(sums: list[Term]) -> Iterator[Tactic]:
    yield lambda draft: pointwise.with_sums_split(draft).arithmetic()
    outer = {atom.args[2:] for atom in sums}
    for atom in sums if len(outer) > 1 else ():
        if any(inner.args[2:] in outer - {atom.args[2:]} for inner in inner_sums(atom)):
            yield partial(_turned, atom)


def _turned(atom: Term, draft: Draft) -> Proof:
    """Take all else into the inner sum, a size by the triangle inequality, and exchange the two."""
    k, inner = atom.args[1], inner_sums(atom)[-1]
    j, size = draft.fresh("j", k, inner), Term("Abs", inner)
    whole = Term("Sum", shapes.replaced(atom.args[0], {inner: terms.instance(inner, j)}), j, *inner.args[2:])
    op = "<=" if size in terms.subterms(atom) else "Eq"
    double = Term("Sum", whole, k, *atom.args[2:])
    exchanged = Term("Sum", Term("Sum", whole.args[0], k, *atom.args[2:]), j, *inner.args[2:])
    draft.have(relation(shapes.replaced(draft.gap.term, {atom: exchanged}), draft.op, 0))
    draft.have(relation(atom, op, double), draft.by(termwise.term_by_term))
    return draft.step("exchange", term=double).arithmetic()
