"""Claims with sums or products of means."""

from contextlib import suppress
from functools import cache, partial

from boundkit.kernel import rules
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim, read_expression
from boundkit.kernel.language.terms import Lambda, Term, relation
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.instantiation import with_instance
from boundkit.prover.tactics.probability import abstraction, forms, pointwise
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.reduction import Reduction
from boundkit.prover.tactics.sums import termwise


def by_values(reduction: Reduction, draft: Draft) -> Proof:
    """Put the values of the means into the claim, within its sums too, and go on with other tactics."""
    require(draft.goal.claim.op in (*terms.INEQUALITIES, "Eq"), "it is no relation")
    before = draft.gap.term
    _put_in(draft, reduction.values)
    for whole in _bigs(draft):
        with suppress(Rejected):
            draft = _with_simpler_terms(draft.copy(), whole)
    tactics = [partial(Draft.arithmetic, effort=0)]
    tactics += [partial(pointwise.by_linear_sums)]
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
    k = draft.fresh("k", whole)
    value = _simplest_term(draft, whole, k)
    require(value is not draft.normal(terms.instance(whole, k)).term, "it is no simpler")
    return _rewrite(draft, whole, _compared(draft, whole, "Eq", value, k))


def _at_index(draft: Draft, whole: Term, k: Term) -> Draft:
    """A scratch draft in which k is an index of the sum or product."""
    each = draft.goal.with_integer(k, *whole.args[2:]).showing(relation(terms.instance(whole, k), ">=", 0))
    return instantiate(Draft(each, draft.search))


def _simplest_term(draft: Draft, whole: Term, k: Term) -> Term:
    """The value of the term at k, by the laws and by the hypotheses that are equations."""
    term, reduction = (
        terms.instance(whole, k),
        Reduction(Scope(_at_index(draft, whole, k)), multiplies_out=True),
    )
    facts = forms.hypotheses(reduction.scope.context, term)
    equations = [fact for fact in facts if fact.op == "Eq" and k.name in fact.free]
    each = reduction.reduce([term, *equations]).scope.draft
    for fact in equations:
        gap = each.normal(reduction.value(rules.gap(fact)[0]))
        for atom in sorted(forms.means_in(gap.term), key=lambda found: -len(found.text)):
            if (line := shapes.linear_in(gap, atom)) and not line[0].factors:
                reduction.values[atom] = (-line[1] / line[0]).term
                break
    value = reduction.value(term)
    for inner in (inner for inner in forms.bigs_with_means(value) if k.name in inner.free):
        j = each.fresh("j", inner)
        value = shapes.replaced(
            value, {inner: Term(inner.op, _simplest_term(each, inner, j), j, *inner.args[2:])}
        )
    return each.normal(value).term


def _compared(draft: Draft, whole: Term, op: str, other: Term, k: Term) -> Term:
    """The same sum or product with other terms, in k. That the first is `op` it becomes the latest fact."""
    term, (low, high) = terms.instance(whole, k), whole.args[2:]
    is_level, count = (
        k.name not in other.free and draft.knows(high + 1, ">=", low),
        draft.normal(high - low + 1).term,
    )
    if whole.op == "Sum":
        sums, potential = ([[1, term]], other * k) if is_level else ([[1, term], [-1, other]], terms.ZERO)
        fields = {"index": k, "low": low, "high": high, "compare": op}
        draft.step("termwise", draft.search.deeper, sums=sums, potential=potential, **fields)
        return other * count if is_level else Term("Sum", other, k, low, high)
    entry = partial(Term, "entry", k)
    values: dict[str, Term | Lambda] = {"u": Lambda(entry(name="u"), term), "low": low, "high": high}
    exponent = draft.normal(Term("log", other)).term if "exp" in other.ops else other
    is_exponential = "exp" in other.ops and exponent.ops.isdisjoint({"log", "exp"})
    kind = "c" if is_level else "exp(v[i])" if is_exponential else "v[i]"
    values |= (
        {"c": other} if is_level else {"v": Lambda(entry(name="v"), exponent if is_exponential else other)}
    )
    return with_instance(draft, _products(op, kind), draft.search.afresh(6), values).latest.args[1]


@cache
def _products(op: str, other: str) -> Goal:
    each = {"Eq": f"u[i] == {other}", "<=": f"0 <= u[i] <= {other}", ">=": f"u[i] >= {other} >= 0"}[op]
    whole = {"c": "c**(high - low + 1)", "exp(v[i])": "exp(Sum(v[i], (i, low, high)))"}
    left, right = "Product(u[i], (i, low, high))", whole.get(other, "Product(v[i], (i, low, high))")
    assuming = [f"ForAll({each}, (i, low, high))", *["high >= low - 1"] * (other == "c")]
    return Goal.start(
        Term(op, *map(read_expression, (left, right))), map(read_claim, assuming), ["low", "high"]
    )


def _with_assumed_bound(whole: Term, draft: Draft) -> Proof:
    """Put in place of each term the bound that a hypothesis has for its mean."""
    k = draft.fresh("k", whole)
    term, line, each = (
        terms.instance(whole, k),
        shapes.linear_in(draft.gap, whole),
        _at_index(draft, whole, k),
    )
    means = list(forms.means_in(draft.normal(term).term))
    require(line is not None and len(means) == 1 and draft.op != "Eq", "no bound would help")
    op = ">=" if line and draft.knows(line[0], ">=") else "<="

    def attempt(bound: Term, rest: Draft) -> Proof:
        other = _compared(rest, whole, op, bound, k)
        return logic.rewrite(rest, whole, rest.normal(other)).close()

    gaps = (each.gap_of(f) for f in forms.hypotheses(each.goal.context, term) if f.op in terms.INEQUALITIES)
    roots = (shapes.root_in(gap, means[0]) for gap in gaps if list(forms.means_in(gap.term)) == means)
    bounds = [shapes.replaced(draft.normal(term).term, {means[0]: root.term}) for root in roots if root]
    return draft.first(partial(attempt, bound) for bound in bounds[:3])
