"""Showing that a mean exists, where the kernel does not see it by itself."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from boundkit.kernel.faults import require
from boundkit.kernel.language import terms
from boundkit.kernel.language.claims import read_claim
from boundkit.kernel.language.terms import ONE, Term, relation
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.probability import abstraction, forms
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.laws import named_laws
from boundkit.prover.tactics.probability.reduction import Reduction

_TRIANGLE = read_claim("Abs(u - v) <= Abs(u) + Abs(v)")


def show(draft: Draft) -> Proof:
    """By a law, or by a bound: its values at the ends of a range, or a multiple of what has a mean."""
    scope, wanted = Scope(draft), draft.goal.claim.args[0]
    require(draft.search.depth >= 0, "it is too deep")
    body = scope.body(wanted)

    def by_bound(bound: Term, rest: Draft) -> Proof:
        require(
            abstraction.seems_true(scope.inside, relation(Term("Abs", body), "<=", bound)), "it is too low"
        )
        rest.search = replace(rest.search, depth=min(rest.search.depth, 2))
        solver = rest.by_undefined(logic.almost_surely)
        return rest.step("dominated", solver, outcome=scope.outcome, term=body, bound=bound).arithmetic(0)

    def as_it_stands(rest: Draft) -> Proof:
        rest.goal.context.require_defined(wanted)
        return rest.arithmetic(0)

    def by_law(rest: Draft) -> Proof:
        return named_laws.with_value(rest, wanted).arithmetic(0)

    def by_value(way: Callable[[Reduction, Term], Term], rest: Draft) -> Proof:
        way(reduction := Reduction(Scope(rest)), scope.normal(body).term)
        return as_it_stands(reduction.scope.draft)

    def by_equal(rest: Draft) -> Proof:
        return by_bound(Term("Abs", Reduction(scope).by_equations(body)), rest)

    def as_a_part(whole: Term, rest: Draft) -> Proof:
        """The other parts of something that has a mean have theirs."""
        weight = scope.monomials(scope.normal(whole)).get(scope.normal(body).term)
        require(weight is not None and not weight.factors, "it is no part of it")
        values = {"u": whole / weight.term, "v": whole / weight.term - body} if weight else {}
        bound = terms.substitute(_TRIANGLE.args[1], values)
        rest.goal.context.require_defined(scope.mean(bound))

        def solver(inner: Draft) -> Proof:
            inner.step("outcome", variable=scope.outcome).defined()
            return inner.restart(_TRIANGLE, [], values, inner.by(Draft.arithmetic))

        return rest.step(
            "dominated", rest.by_undefined(solver), outcome=scope.outcome, term=body, bound=bound
        ).arithmetic(0)

    parts = (
        partial(as_a_part, scope.body(mean))
        for mean in draft.goal.context.means
        if not forms.is_at_outcome(mean)
    )
    values = (partial(by_value, way) for way in (Reduction.by_independence, Reduction.by_sums))
    bounds = (partial(by_bound, bound) for bound in _bounds(scope, body))
    return draft.first(itertools.chain([as_it_stands, by_equal, by_law], parts, values, bounds))


def _bounds(scope: Scope, body: Term) -> Iterator[Term]:
    varying = sorted(forms.draws(body, scope.outcome), key=lambda draw: draw.text)
    if len(varying) == 1 and varying[0].free <= scope.inside.names:
        ends = [
            end.value for side in (-1, 1) for end in abstraction.limits_of(scope.inside, varying[0], side)[:1]
        ]
        sizes = [Term("Abs", shapes.replaced(body, {varying[0]: end})) for end in ends]
        yield from [*sizes, *[terms.add(*sizes)] * (len(sizes) > 1)]
    names, draft_names = forms.random_names(body), scope.draft.goal.names
    known = (scope.body(mean) for mean in scope.draft.goal.context.means if not forms.is_at_outcome(mean))
    near = [
        scope.normal(term).term
        for term in known
        if forms.random_names(term) & names and not terms.is_indicator(term)
    ]
    whole = terms.add(ONE, *(Term("Abs", term) for term in list(dict.fromkeys(near))[:4]))
    parts = terms.subterms(terms.add(body, *near), under_binders=False)
    inner = (arg for part in parts if scope.varies(part) and not forms.is_draw(part) for arg in part.args)
    constants = dict.fromkeys(
        x
        for x in inner
        if x.free
        and x.free <= draft_names
        and not scope.varies(x)
        and not x.is_statement
        and x.op != "AsFunction"
    )
    yield whole
    yield 8 * terms.add(ONE, *(x**2 for x in list(constants)[:3])) * whole
