"""Suprema and infima over vectors that have a closed form: those of a quadratic, over all or over a ball."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from boundkit.kernel import gram, suprema
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.spaces import ORIGIN
from boundkit.kernel.language.terms import TRUE, Term, relation, substitute
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.vectors import forms
from boundkit.prover.tactics.vectors.rows import Row


def closed_forms(draft: Draft, statements: Iterable[Term]) -> Iterator[Row]:
    for extreme in (part for part in shapes.visible(*statements) if part.op in terms.REAL_EXTREMES):
        with suppress(Rejected):
            yield _closed_form(draft, extreme)


def _closed_form(draft: Draft, extreme: Term) -> Row:
    w = draft.fresh("w'", extreme)
    condition, value = suprema.value_at(extreme, w)
    inner = value.args[0] if value.op == "Abs" else value
    parts = shapes.grouped(draft.normal(inner), lambda atom: w.name in atom.free)
    parts.pop((), None)
    curvature = parts.pop(((Term("Inner", w, w), 1),), Rational(0))
    require(all(len(m) == 1 and m[0][1] == 1 and w in m[0][0].args for m in parts), "it is not quadratic")
    slope = gram.as_vector({next(u for u in m[0][0].args if u is not w): c for m, c in parts.items()})
    require(
        w.name not in slope.free and w.name in forms.vector_names([value]), "it is no function of a vector"
    )

    def at(place: Term) -> Term:
        return substitute(value, {w.name: place})

    if condition is TRUE:
        best = Term("Scaled", (Rational(-1) / (Rational(2) * curvature)).term, slope)
        draft.goal.context.require_defined(best)
        return Row(relation(extreme, "Eq", at(best)), partial(_attained_at, best))
    require(condition.op == "<=", "the range is no ball")
    size, radius = condition.args
    size, radius = (size.args[0], Term("sqrt", radius)) if size.op == "**" else (size, radius)
    require(size.op == "Norm" and w.name not in radius.free, "the range is no ball")
    centre = draft.normal(Term("Scaled", -terms.ONE, substitute(size.args[0], {w.name: ORIGIN}))).term
    length, sign = Term("Norm", slope), 1 if suprema.side(extreme) == "<=" else -1
    if curvature.scale:
        require(centre is ORIGIN and draft.knows(sign * curvature.term, "<"), "it is not best on a ray")
        radius = Term("Min", radius, length / draft.normal(-2 * sign * curvature.term).term)
    far = partial(_attained_at, forms.moved(centre, (sign * radius / length, slope)))
    most = at(centre) + sign * radius * length + (curvature.term * radius**2 if curvature.scale else 0)

    def by_cases(rest: Draft) -> Proof:
        anywhere = partial(_attained_at, centre)
        return rest.cases(relation(length, ">", 0), rest.by_undefined(far), rest.by_undefined(anywhere))

    return Row(relation(extreme, "Eq", most), by_cases, is_given=True)


def _attained_at(place: Term, draft: Draft) -> Proof:
    extreme, bound = draft.goal.claim.args
    condition, value = suprema.value_at(extreme, place)
    draft.have(relation(value, "Eq", bound), draft.search).have(condition, draft.search)
    draft.step("supremum_exists", draft.search, draft.search, term=extreme, at=place, bound=bound)
    fact = draft.step("supremum_bounds", term=extreme).latest
    if (fact := draft.step("instance", fact=fact, at=place).latest).op == "ITE":
        draft.step("branch", choice=fact, taken=True)
    return draft.arithmetic()
