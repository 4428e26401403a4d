"""Goals with integrals, limits or derivatives: put in their values, or else compare what has none."""

from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_statement
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import families, logic, shapes
from boundkit.prover.tactics.calculus import closed_forms
from boundkit.prover.tactics.calculus.closed_forms import Method, is_plain, operations_in
from boundkit.prover.tactics.calculus.kinks import Undecided
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof, in_half_the_time, negation
from boundkit.prover.tactics.points.sampling import plausible
lazy from boundkit.prover.tactics.calculus import comparison, existence

MAX_ASSUMED = 24  # each split into cases adds one


def solve(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if is_plain(claim):
        return _with_assumed_values(draft)
    if claim.op in logic.COMPOUND:
        return logic.in_parts(draft)
    # A step names a term by its text, and finds it in the claim only if that reads back as the same.
    plain = negation(claim.args[0]) if claim.op == "Not" else as_statement(claim.text)
    if plain is not claim:
        return draft.step("have", draft.search, fact=plain).arithmetic()
    families.instances(draft)
    if logic.substituted(draft):
        return draft.close(draft.search)
    try:
        return _with_values(draft.copy())
    except Undecided as doubt:
        return _by_cases(doubt.condition, draft)


def _by_cases(condition: Term, draft: Draft) -> Proof:
    require(draft.search.depth > 0 and len(draft.goal.assumed) < MAX_ASSUMED, "it is too deep")
    if condition.op in ("Eq", "Ne"):
        gap = draft.normal(condition.args[0] - condition.args[1])
        factors = [f.term for f in shapes.factors(gap) if not draft.knows(f, "Ne")] or [gap.term]
        sign = next((part.args[0] for part in terms.subterms(factors[0]) if part.op == "Abs"), factors[0])
        condition = relation(sign, "<" if draft.knows(sign, "<=") else ">", 0)
    edge = Term("Eq", *condition.args)
    is_edge = draft.goal.context.entails(Term("Or", condition, edge))
    return draft.cases(condition, draft.search, draft.search, otherwise=edge if is_edge else None)


def _values(draft: Draft, found: list[Term], method: Method | None = None) -> dict[Term, Term]:
    """Those that have closed forms. The others are not tried again."""
    values = {}
    for term in (term for term in found if term not in draft.search.spent):
        try:
            values[term] = closed_forms.value(draft, term, method)
        except Undecided:
            raise
        except DEAD_ENDS:
            draft.spend(term)
    return values


def _with_values(draft: Draft) -> Proof:
    claim = draft.goal.claim
    if claim.op == "Eq" and claim.args[0] is claim.args[1] and claim.args[0].op in terms.OF_FUNCTIONS:
        return _exists(claim.args[0], draft)
    rough, values = draft.copy(), _values(draft, operations_in(claim))
    is_special = any(value.ops & closed_forms.SPECIAL - claim.ops for value in values.values())
    if is_special and claim.free and claim.op in terms.INEQUALITIES:
        with suppress(*DEAD_ENDS):
            return in_half_the_time(
                partial(_put_in, _values(rough, operations_in(claim), closed_forms.if_elementary)), rough
            )
    return _put_in(values, draft)


def _put_in(values: dict[Term, Term], draft: Draft) -> Proof:
    draft.defined()
    for term, value in reversed(values.items()):
        draft.step("rewrite", old=term, new=value)
    if values:
        return draft.close(draft.search)
    require(draft.goal.claim.op in terms.RELATIONS - {"Ne"}, "it is no equation or inequality")
    return comparison.compare(draft)


def _exists(term: Term, draft: Draft) -> Proof:
    with suppress(Rejected):
        draft.goal.context.require_defined(term)
        return draft.arithmetic()
    if _values(draft, [term]):
        return draft.arithmetic()
    require(term.op == "Integral", "it has no closed form")
    return existence.show(term, draft)


def _with_assumed_values(draft: Draft) -> Proof:
    """Go on with assumptions in which closed forms have taken the place of their terms."""
    assumed = [fact for fact in draft.goal.assumed if fact.op in terms.RELATIONS]
    plain = [fact for fact in draft.goal.assumed if is_plain(fact)]
    require(bool(operations_in(*assumed)), "nothing is assumed of them")
    require(
        not plausible(Goal.start(draft.goal.claim, plain, draft.goal.context.integers)), "they are not needed"
    )
    values = {}
    for term in (
        term for term in operations_in(*assumed) if "call" not in term.ops and term not in draft.search.spent
    ):
        with suppress(*DEAD_ENDS):
            values[term] = closed_forms.worked_out(draft, term)
    require(bool(values), "no assumption has a closed form in it")
    draft.spend(*operations_in(*assumed))
    facts = [fact for fact in (shapes.replaced(f, values) for f in draft.goal.assumed) if is_plain(fact)]
    return draft.defined().restart(draft.goal.claim, facts, {}, draft.search)
