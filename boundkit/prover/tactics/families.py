"""Indexed families: what the ForAll facts say of their entries."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import generalisation, shapes
from boundkit.prover.tactics.draft import Draft, Proof, Solver
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.sums import ranges, termwise


def instances(draft: Draft) -> None:
    """Instantiate the ForAll facts at the indices that the goal mentions."""
    before = draft.goal
    if all(fact.op != "ForAll" for fact in before.context.facts):
        return
    tried: set[tuple[Term, Term]] = set()
    for _ in range(3):
        statements = [draft.goal.claim, *(fact for fact in before.context.facts if fact.op != "ForAll")]
        entries = [e for s in statements for e in _visible(draft, s) if e.op in ("entry", "call")]
        for fact in [fact for fact in draft.goal.context.facts if fact.op == "ForAll"]:
            for at in _matches(draft, fact, entries):
                inside = terms.conjunction(*terms.within(at, *fact.args[2:]))
                if (fact, at) not in tried and draft.goal.context.entails(inside):
                    tried.add((fact, at))
                    with suppress(Rejected):
                        if not _has_instance(draft, terms.instance(fact, at)):
                            draft.step("instance", fact=fact, at=at)


def _has_instance(draft: Draft, statement: Term) -> bool:
    return all(part.text in draft.goal.context.texts for part in terms.conjuncts(statement))


def _visible(draft: Draft, statement: Term) -> Iterator[Term]:
    """Subterms outside binders, and those of sums so short that they are written out."""
    for part in terms.subterms(statement, under_binders=False):
        yield part
        if part.op in shapes.BIG and draft.goal.defined:
            yield from terms.subterms(draft.normal(part).term, under_binders=False)


def _matches(draft: Draft, fact: Term, entries: list[Term]) -> list[Term]:
    index, found = fact.args[1], []
    for pattern in (part for part in terms.subterms(fact.args[0]) if part.op in ("entry", "call")):
        for entry in (entry for entry in entries if entry.name == pattern.name):
            for general, given in zip(pattern.args, entry.args, strict=False):
                marker = terms.variable("_index")
                difference = terms.substitute(general, {index.name: marker}) - given
                root = shapes.root_in(draft.normal(difference), marker)
                found += [root.term] if root and root.term.free <= draft.goal.names else []
    return list(dict.fromkeys(found))


def extreme_entries(draft: Draft) -> Proof:
    """Reduce the claim to the case where each entry of its sums and products is at one of its bounds."""
    require(draft.op != "Eq", "not an inequality")
    atoms = [atom for atom in shapes.all_atoms(draft.goal.context, draft.gap) if atom.op in shapes.BIG]
    names = sorted({part.name for part in terms.subterms(draft.gap.term) if part.op == "entry"})
    others = [fact for fact in draft.goal.context.facts if "entry" not in fact.ops]
    options = []
    for choice in itertools.islice(itertools.product(*(_bounds(draft, name) for name in names)), 8):
        values = dict(zip(names, choice, strict=True))
        claim = relation(_with_entries(values, draft.gap.term), draft.op, 0)
        promising = len(atoms) == 1 or any(bound.free for bound in choice)
        if promising and plausible(Goal.start(claim, others, draft.goal.context.integers)):
            extremes = {atom: _with_entries(values, atom) for atom in atoms if "entry" in atom.ops}
            options.append(partial(_at_extremes, extremes))
    return draft.first(options[:3])


def _with_entries(values: dict[str, Term], term: Term) -> Term:
    return values[term.name] if term.op == "entry" else terms.rebuild(term, partial(_with_entries, values))


def _bounds(draft: Draft, family: str) -> list[Term]:
    """What the entries, or their sizes, are compared with. Variables first: 0 is seldom the worst."""
    found = []
    for fact in (fact for fact in draft.goal.assumed if fact.op == "ForAll" and family in fact.free):
        for part in (part for part in terms.subterms(fact) if part.op in terms.INEQUALITIES):
            for side, other in itertools.permutations(part.args):
                entry = side.args[0] if side.op == "Abs" else side
                if entry.name == family and "entry" not in other.ops and other.free <= fact.free:
                    found.append(other)
    return sorted(dict.fromkeys(found), key=lambda bound: not bound.free)


def _at_extremes(extremes: dict[Term, Term], draft: Draft) -> Proof:
    for atom, extreme in extremes.items():
        compare = draft.by(_in_parts)
        draft = draft.first(partial(_having, relation(atom, op, extreme), compare) for op in ("<=", ">="))
    worst = draft.normal(shapes.replaced(draft.gap.term, extremes))
    order = relation(draft.gap.term, ">=", worst.term)
    draft.have(order, draft.by(lambda d: d.first([Draft.arithmetic, _by_monotony])))
    return draft.use((1, draft.latest)).close()


def _having(fact: Term, solver: Solver, draft: Draft) -> Draft:
    return draft.have(fact, solver)


def _in_parts(draft: Draft) -> Proof:
    return termwise.term_by_term(draft) if draft.goal.claim.args[0].op == "Sum" else draft.close()


def _by_monotony(draft: Draft) -> Proof:
    return generalisation.generalise(draft, ranges.big_atoms(draft))
