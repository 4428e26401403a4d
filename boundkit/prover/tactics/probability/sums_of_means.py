"""Claims with sums or products of means, and the bounds on a probability that lead to them."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from boundkit.kernel import rules
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.terms import ONE, Lambda, Term, indicator, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import logic, shapes, termwise
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.probability import abstraction, forms
from boundkit.prover.tactics.probability.averaging import Average, Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.instances import with_instance
from boundkit.prover.tactics.probability.reduction import Reduction


def by_values(reduction: Reduction, draft: Draft) -> Proof:
    """Put the values of the means into the claim, within its sums too, and leave the rest to other tactics."""
    require(draft.goal.claim.op in (*shapes.INEQUALITIES, "Eq"), "it is no relation")
    before = draft.gap.term
    _put_in(draft, reduction.values)
    for whole in _bigs(draft):
        with suppress(Rejected):
            draft = _with_simpler_terms(draft.copy(), whole)
    tactics = [partial(Draft.arithmetic, effort=0)]
    tactics += [partial(_with_assumed_bound, whole) for whole in _bigs(draft)[:1]]
    tactics += [partial(termwise.term_by_term)] * any(whole.op == "Sum" for whole in _bigs(draft))
    require(draft.gap.term is not before or bool(_bigs(draft)), "nothing has changed")
    return draft.first([*tactics, abstraction.as_numbers])


def _bigs(draft: Draft) -> list[Term]:
    return forms.bigs_with_means(draft.gap.term)


def _put_in(draft: Draft, values: dict[Term, Term]) -> None:
    for _ in range(2 * len(values)):
        old = next((atom for atom in forms.means_in(draft.gap.term) if atom in values), None)
        if old is None:
            return
        _rewrite(draft, old, values[old])


def _rewrite(draft: Draft, old: Term, new: Term) -> Draft:
    return draft.restate(relation(draft.gap.term, draft.op, 0)).step("rewrite", old=old, new=new)


def _with_simpler_terms(draft: Draft, whole: Term) -> Draft:
    """The terms' values, by the laws and by the hypotheses that are equations."""
    k, (low, high) = draft.fresh("k", whole), whole.args[2:]
    term = terms.instance(whole, k)
    each = draft.goal.with_integer(k, low, high).showing(relation(term, ">=", 0))
    reduction = Reduction(Scope(instantiate(Draft(each, draft.search))))
    equations = [
        f for f in forms.hypotheses(reduction.scope.context, term) if f.op == "Eq" and k.name in f.free
    ]
    reduction.reduce([term, *equations])
    for fact in equations:
        gap = draft.normal(reduction.value(rules.gap(fact)[0]))
        for atom in sorted(forms.means_in(gap.term), key=lambda found: -len(found.text)):
            if (line := shapes.linear_in(gap, atom)) and not line[0].factors:
                reduction.values[atom] = (-line[1] / line[0]).term
                break
    value = reduction.value(term)
    require(value is not draft.normal(term).term, "it is no simpler")
    return _rewrite(draft, whole, _compared(draft, whole, "Eq", value, k))


def _compared(draft: Draft, whole: Term, op: str, other: Term, k: Term) -> Term:
    """The same sum or product with other terms, in k. That the first is `op` it becomes the latest fact."""
    term, (low, high) = terms.instance(whole, k), whole.args[2:]
    if whole.op == "Sum":
        fields = {"index": k, "low": low, "high": high, "compare": op, "potential": 0}
        draft.step("termwise", draft.search.deeper, sums=[[1, term], [-1, other]], **fields)
    else:
        small, large = (other, term) if op == ">=" else (term, other)
        values = {
            name: Lambda(Term("entry", k, name=name), body) for name, body in (("u", small), ("v", large))
        }
        with_instance(
            draft, _products(op == "Eq"), draft.search.afresh(6), values | {"low": low, "high": high}
        )
    return Term(whole.op, other, k, low, high)


@cache
def _products(are_equal: bool) -> Goal:
    compare, each = ("==", "u[i] == v[i]") if are_equal else ("<=", "0 <= u[i] <= v[i]")
    claim = read_claim(f"Product(u[i], (i, low, high)) {compare} Product(v[i], (i, low, high))")
    return Goal.start(claim, [read_claim(f"ForAll({each}, (i, low, high))")], ["low", "high"])


def _with_assumed_bound(whole: Term, draft: Draft) -> Proof:
    """Put in place of each term the bound that a hypothesis has for its mean, or for one like it."""
    k, (low, high) = draft.fresh("k", whole), whole.args[2:]
    term, line = terms.instance(whole, k), shapes.linear_in(draft.gap, whole)
    each = instantiate(
        Draft(draft.goal.with_integer(k, low, high).showing(relation(term, ">=", 0)), draft.search)
    )
    means = list(forms.means_in(draft.normal(term).term))
    require(line is not None and len(means) == 1 and draft.op != "Eq", "no bound would help")
    op = ">=" if line and draft.knows(line[0], ">=") else "<="

    def attempt(bound: Term, rest: Draft) -> Proof:
        other = _compared(rest, whole, op, bound, k)
        return logic.rewrite(rest, whole, rest.normal(other)).close()

    bounds = []
    for fact in (f for f in forms.hypotheses(each.goal.context, term) if f.op in shapes.INEQUALITIES):
        atoms = list(forms.means_in(each.gap_of(fact).term))
        if len(atoms) == 1 and (root := shapes.root_in(each.gap_of(fact), atoms[0])):
            is_alike = atoms[0] is means[0] or all(
                terms.is_indicator(m.args[0].args[0]) for m in (*atoms, *means)
            )
            values = (root.term, 1 - root.term)[: 1 + (atoms[0] is not means[0])] if is_alike else ()
            bounds += [shapes.replaced(draft.normal(term).term, {means[0]: value}) for value in values]
    return draft.first(partial(attempt, bound) for bound in bounds[:3])


def _unlikely_events(scope: Scope) -> Iterator[tuple[Term, Term, Rational]]:
    """Each probability of the claim with the event that must be unlikely, and the weight that it has."""
    draft = scope.draft
    require(draft.goal.claim.op in shapes.INEQUALITIES, "it is no inequality")
    for atom in (
        atom for atom in draft.gap.atoms if atom.op == "MeanOf" and terms.is_indicator(scope.body(atom))
    ):
        event = scope.body(atom).args[0]
        if line := shapes.linear_in(draft.gap, atom):
            for sign, unlikely in ((-1, event), (1, negation(event))):
                if draft.knows(line[0] * Rational(sign), ">="):
                    yield atom, unlikely, line[0] * Rational(sign)


def _with_bound(scope: Scope, atom: Term, event: Term, weight: Rational, bound: tuple[Term, Term]) -> Draft:
    """Go on with the mean of factor * term in place of the event's probability."""
    flag = scope.body(atom)
    own = ((-ONE, flag),) if flag.args[0] is event else ((ONE, flag),)
    average = Average((bound, *own), terms.ZERO if flag.args[0] is event else -ONE, ">=")
    scope.add(average)
    return scope.draft.use((weight, scope.draft.latest))


def union_bound(draft: Draft) -> Proof:
    scope = Scope(draft)
    for atom, event, weight in _unlikely_events(scope):
        if event.op == "Exists" or (event.op == "Not" and event.args[0].op == "ForAll"):
            ranged = event if event.op == "Exists" else event.args[0]
            each = ranged.args[0] if event.op == "Exists" else negation(ranged.args[0])
            return _with_bound(
                scope, atom, event, weight, (ONE, Term("Sum", indicator(each), *ranged.args[1:]))
            ).close()
    raise Rejected("no event is a union")


def chebyshev(draft: Draft) -> Proof:
    """Markov's inequality for a deviation or its square, where the claim has no such mean yet."""

    def attempt(atom: Term, event: Term, weight: Rational, power: int, rest: Draft) -> Proof:
        small, large = event.args if event.op[0] == "<" else event.args[::-1]
        scope = Scope(rest)
        require(
            scope.varies(large) and not scope.varies(small) and rest.knows(small, ">", effort=1), "no tail"
        )
        moment = scope.normal(large**power).term
        require(
            power > 1 or scope.inside.entails(relation(large, ">=", 0)) or large.op != "Abs",
            "it may be negative",
        )
        require(scope.has_mean(moment), "it may have no mean")
        return _with_bound(scope, atom, event, weight, (1 / small**power, moment)).close()

    tails = [found for found in _unlikely_events(Scope(draft)) if found[1].op in shapes.INEQUALITIES]
    return draft.first(partial(attempt, *found, power) for found in tails for power in (2, 1))
