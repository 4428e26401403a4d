"""Classical lemmas at given values, looked at before any step is taken."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_statement
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational
from boundkit.kernel.rules.lemmas import CLASSICAL
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.sampling import confirmed, plausible


class Instance(NamedTuple):
    name: str
    values: dict[str, Term]
    part: int = 0  # which of the lemma's conjuncts

    @property
    def fact(self) -> Term:
        claim = as_statement(CLASSICAL[self.name].claim)
        return terms.substitute([*terms.conjuncts(claim)][self.part], self.values)

    def add(self, draft: Draft) -> Term:
        whole = draft.classical(self.name, **self.values).latest
        draft.spend(*terms.conjuncts(whole))
        return [*terms.conjuncts(whole)][self.part]

    def eliminate(self, atom: Term, draft: Draft) -> Draft:
        """Put in the atom's place what the lemma, an equation, makes it."""
        if (value := shapes.root_in(draft.gap_of(self.fact), atom)) is None:
            raise Rejected("the lemma does not give the atom")
        return logic.rewrite(draft, atom, value, self.add(draft))


def atoms_of(draft: Draft, *ops: str) -> list[Term]:
    return [atom for atom in shapes.all_atoms(draft.goal.context, draft.gap) if atom.op in ops]


def survives(draft: Draft, gap: Rational) -> bool:
    """Whether the samples say that a smaller gap is still not negative."""
    return confirmed(draft.goal, relation(gap.term, ">=", 0))


def by_bounds(options: Mapping[Term, Sequence[Instance]], draft: Draft) -> Proof:
    """Replace each atom by that one of its bounds which lowers the gap."""
    gap, multiples = draft.gap, []
    for atom, bounds in options.items():
        for bound in bounds:
            slack = draft.gap_of(bound.fact)
            if value := shapes.root_in(slack, atom):
                weaker = draft.normal(shapes.replaced(gap.term, {atom: value.term}))
                multiplier = (gap - weaker) / slack
                if atom not in weaker.atoms and plausible(draft.goal, relation(multiplier.term, ">=", 0)):
                    break
        else:
            raise Rejected("the gap is not monotone in an atom")
        gap = weaker
        multiples.append((multiplier, bound))
    require(bool(multiples) and survives(draft, gap), "the bounds are too weak")
    return draft.use(*[(multiplier, bound.add(draft)) for multiplier, bound in multiples]).close()
