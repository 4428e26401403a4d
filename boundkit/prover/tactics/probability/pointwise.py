"""Statements about one outcome."""

from contextlib import suppress
from functools import partial

from boundkit.kernel.congruence import expanded
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, Tactic
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.abstraction import as_numbers
from boundkit.prover.tactics.probability.indices import instantiate

_RANGED = ("ForAll", "Exists")


def at_outcome(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if quantified := [part for part in forms.outside_binders(claim) if part.op in _RANGED]:
        return _by_truth_of(quantified[0], draft)
    return draft.first([partial(Draft.arithmetic, effort=0), _by_equations, by_linear_sums, as_numbers])


def _by_equations(draft: Draft) -> Proof:
    before = draft.goal
    for atom, value in forms.equations_at(draft.goal.context):
        for old in forms.outside_binders(draft.goal.claim):
            if old.op == atom.op and draft.normal(old).term is atom:
                draft.step("rewrite", old=old, new=value)
    require(draft.goal is not before, "no equation applies")
    return draft.arithmetic(0)


def by_linear_sums(draft: Draft) -> Proof:
    require("Sum" in draft.goal.claim.ops, "it has no sum")
    ways: list[Tactic] = [lambda rest: with_sums_split(rest).arithmetic(0)]
    return draft.first(ways + [by_congruence] * (draft.goal.claim.op == "Eq"))


def by_congruence(draft: Draft) -> Proof:
    return draft.defined().finish("congruence")


def _by_truth_of(statement: Term, draft: Draft) -> Proof:
    """The rule `congruence` takes a quantified statement for an unknown truth, once it is inside a Not."""
    denial = Term("Not", statement)

    def given(truth: bool, case: Draft) -> Proof:
        if truth:
            fact = case.have(statement, case.by(by_congruence)).latest
        else:
            fact = case.step("deny", fact=denial).latest
        if fact.op == "Exists":
            witness = case.fresh("j")
            case.step("obtain", fact=fact, variable=witness)
            cut_at(instantiate(case, case.latest), witness)
        simpler = shapes.replaced(case.goal.claim, {statement: terms.TRUE if truth else terms.FALSE})
        return by_congruence(case.have(simpler, case.by(_with_witnesses)))

    return draft.cases(
        denial, draft.by(partial(given, False)), draft.by(partial(given, True)), Term("Not", denial)
    )


def _with_witnesses(draft: Draft) -> Proof:
    obtained = [fact for fact in draft.goal.assumed if fact.op not in terms.QUANTIFIERS]
    return at_outcome(instantiate(draft, *obtained))


def cut_at(draft: Draft, index: Term) -> Draft:
    """Set the term at this index apart in each sum and product."""
    for part in forms.outside_binders(draft.goal.claim):
        if part.op in shapes.BIG and all(
            map(draft.goal.context.entails, terms.within(index, *part.args[2:]))
        ):
            draft.step("cut_range", term=part, after=index - 1)
            draft.step("cut_range", term=draft.latest.args[1].args[1], after=index)
    return draft


def split_sums(term: Term) -> Term:
    """The same, with each finite sum split by linearity and the factors without its index taken out."""
    if term.op != "Sum":
        return term if term.op in terms.BINDERS else terms.rebuild(term, split_sums)
    return terms.add(*(terms.multiply(terms.number(c), *atoms) for atoms, c in expanded(term).items()))


def with_sums_split(draft: Draft) -> Draft:
    before = draft.goal
    for part in terms.subterms(draft.goal.claim, under_binders=False):
        if part.op == "Sum" and (new := split_sums(part)) is not part:
            with suppress(Rejected):
                draft.have(relation(part, "Eq", new), draft.by(by_congruence)).step(
                    "rewrite", old=part, new=new
                )
    require(draft.goal is not before, "no sum splits")
    return draft
