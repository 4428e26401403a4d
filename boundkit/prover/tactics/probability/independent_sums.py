"""Means of products, and of powers and exponentials of sums, of independent entries: lemmas by induction."""

import math
from functools import cache, partial

from boundkit.kernel.certificate import first_goal
from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all
from boundkit.kernel.language.terms import Lambda, Term, indicator, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.instantiation import with_instance
from boundkit.prover.tactics.probability import forms, pointwise
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
lazy from boundkit.prover.tactics.probability.reduction import Reduction  # each uses the other

HIGHEST_POWER = 4
_RANGE = "(i, low, high)"
_proofs: dict[Goal, Proof] = {}


def with_value(scope: Scope, body: Term) -> Term:
    """The mean of the body, in terms of the means of single entries. The equation becomes a fact."""
    k, value = scope.draft.fresh("i", body), scope.normal(body)
    if terms.is_indicator(body) and (test := body.args[0]).op in ("ForAll", "Exists"):
        each = terms.instance(test, k)
        whole = _instance(
            scope, _product(), indicator(each if test.op == "ForAll" else negation(each)), k, test
        )
        return _linked(scope, body, whole, is_complement=test.op == "Exists")
    if body.op == "Product":
        return _instance(scope, _product(), terms.instance(body, k), k, body).args[1]
    if (
        body.op == "**"
        and (base := body.args[0]).op == "Sum"
        and body.args[1].value in range(2, HIGHEST_POWER + 1)
    ):
        return _instance(scope, _powers(int(body.args[1].value)), terms.instance(base, k), k, base).args[1]
    exponent = scope.normal(Term("log", body))
    sums = [atom for atom in exponent.atoms if scope.varies(atom)]
    lines = [shapes.linear_in(exponent, atom) if atom.op == "Sum" else None for atom in sums]
    require(all(atom.op == "exp" for atom in value.atoms) and all(lines), "it is no exponential of sums")
    each = terms.add(
        *(line[0].term * terms.instance(atom, k) for atom, line in zip(sums, lines, strict=True) if line)
    )
    return _linked(scope, body, _instance(scope, _exponential(), each, k, sums[0]))


def by_diagonal(scope: Scope, factor: Term, whole: Term) -> Term:
    """The summed means of factor * term, if only the term at its own index is correlated with the factor."""
    draft, (low, high) = scope.draft.copy(), whole.args[2:]
    places = {index for draw in forms.draws(factor, scope.outcome) for index in draw.args[: draw.indices]}
    may_hold = any(
        fact.ops & forms.INDEPENDENCE or {"ForAll", "Ne"} <= fact.ops for fact in draft.goal.context.facts
    )
    require(may_hold and len(places) == 1 and not scope.given, "no diagonal")
    require(all(k.free <= draft.goal.context.integers for k in places), "the index is bound")
    [k], j = places, draft.fresh("j", whole, factor)
    term = terms.instance(whole, j)
    joint, own = scope.mean(factor * term), scope.mean(term)
    covariance = joint - scope.mean(factor) * own
    for first, last in ((low, k - 1), (k + 1, high)):
        fields = {"index": j, "low": first, "high": last, "compare": "Eq", "potential": 0}
        draft.step("termwise", draft.search.deeper, sums=[[1, covariance]], **fields)
    total, diagonal = Term("Sum", covariance, j, low, high), terms.substitute(covariance, {j.name: k})
    draft.have(
        relation(total, "Eq", diagonal), draft.by(lambda d: pointwise.cut_at(instantiate(d), k).arithmetic())
    )
    value = scope.mean(factor) * Term("Sum", own, j, low, high) + diagonal
    scope.adopt(
        draft.have(relation(Term("Sum", joint, j, low, high), "Eq", value), draft.by(pointwise.by_congruence))
    )
    return value


def _linked(scope: Scope, body: Term, equation: Term, is_complement: bool = False) -> Term:
    """The body equals the term under the equation's first mean, or 1 less that."""
    other, value = scope.body(equation.args[0]), equation.args[1]
    if scope.normal(other - body).scale:
        parts = {other: Rational(-1), terms.ONE: Rational(1)} if is_complement else {other: Rational(1)}
        scope.add(scope.equation(body, parts))
    value = 1 - value if is_complement else value
    scope.adopt(
        scope.draft.copy().have(relation(scope.mean(body), "Eq", value), scope.draft.by(Draft.arithmetic))
    )
    return value


def _instance(scope: Scope, lemma: Goal, entry: Term, k: Term, binder: Term) -> Term:
    head = Term("call", k, scope.outcome, name="Z", indices=1)
    values: terms.Values = {"Z": Lambda(head, entry), "low": binder.args[2], "high": binder.args[3]}
    draft = with_instance(scope.draft.copy(), lemma, partial(_proof, scope.draft), values)
    scope.adopt(draft)
    return terms.conjuncts(draft.latest)[-1]


def _lemma(claim: str, having_means: str) -> Goal:
    assuming = [f"Independent(Z[i], {_RANGE})", f"ForAll(Eq({having_means}, {having_means}), {_RANGE})"]
    stated = first_goal({"claim": claim, "assuming": assuming, "integers": ["low", "high"], "random": ["Z"]})
    independent, existing = stated.assumed[:2]
    return Goal.start(stated.claim, [independent, existing], stated.context.integers)


@cache
def _product() -> Goal:
    return _lemma(
        f"Eq(Expectation(Product(Z[i], {_RANGE})), Product(Expectation(Z[i]), {_RANGE}))", "Expectation(Z[i])"
    )


@cache
def _exponential() -> Goal:
    each = "Expectation(exp(Z[i]))"
    return _lemma(f"Eq(Expectation(exp(Sum(Z[i], {_RANGE}))), Product({each}, {_RANGE}))", each)


@cache
def _powers(highest: int) -> Goal:
    """Cumulants add up, and a moment is a polynomial in the cumulants."""
    own = ["1", *(f"Expectation(Z[i]**{k})" if k > 1 else "Expectation(Z[i])" for k in range(1, highest + 1))]
    cumulants, moments = ["0"], ["1"]
    for k in range(1, highest + 1):
        lower = (f" - {math.comb(k - 1, j - 1)}*({cumulants[j]})*{own[k - j]}" for j in range(1, k))
        cumulants.append(own[k] + "".join(lower))
        parts = (
            f"{math.comb(k - 1, j - 1)}*Sum({cumulants[j]}, {_RANGE})*({moments[k - j]})"
            for j in range(1, k + 1)
        )
        moments.append(" + ".join(parts))
    claims = (f"Eq(Expectation(Sum(Z[i], {_RANGE})**{k}), {moments[k]})" for k in range(1, highest + 1))
    return _lemma(f"And({', '.join(claims)})", own[highest])


def _proof(outer: Draft, lemma: Goal) -> Proof:
    if lemma not in _proofs:
        _proofs[lemma] = _by_induction(Draft(lemma, type(outer.search)(6)))
    return list(_proofs[lemma])


def _by_induction(draft: Draft) -> Proof:
    """On the length of the range. The last entry is independent of the others."""
    low, high = terms.variable("low"), terms.variable("high")
    fields = {
        "when": relation(high, ">=", low),
        "otherwise": relation(high, "<", low),
        "smaller": [{"high": high - 1}],
    }
    base, step = draft.by_undefined(Draft.arithmetic), draft.by_undefined(partial(_step, high))
    measure = Term("Max", high - low + 1, terms.ZERO)
    return draft.finish("induction", base, draft.search, step, measure=measure, **fields)


def _step(high: Term, draft: Draft) -> Proof:
    earlier_means = forms.normal_means(draft.goal.context, [draft.latest])
    outcome, claim = draft.fresh("ω"), draft.goal.claim
    instantiate(draft, Term("call", high, outcome, name="Z", indices=1))
    means = [terms.instance(mean.args[0], outcome) for mean in forms.means_in(claim)]
    parts = terms.subterms(terms.add(*means, indicator(claim)))
    for whole in (part for part in parts if part.op in shapes.BIG and part.args[3] is high):
        earlier, last = Term(whole.op, *whole.args[:3], high - 1), terms.instance(whole, high)
        equation = relation(whole, "Eq", earlier + last if whole.op == "Sum" else earlier * last)
        cut = draft.by_undefined(partial(_cut, whole, high - 1))
        draft.have(almost_all(equation, outcome), cut)
    reduction = Reduction(Scope(draft))
    reduction.seen |= dict.fromkeys(earlier_means)
    reduction.reduce(part.args[0] for part in terms.conjuncts(claim))
    return reduction.scope.draft.arithmetic()


def _cut(whole: Term, after: Term, draft: Draft) -> Proof:
    if draft.goal.claim.op == "AlmostAll":
        draft.step("outcome", variable=draft.fresh("ω"))
    return draft.step("cut_range", term=whole, after=after).arithmetic(0)
