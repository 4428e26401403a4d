"""Means as totals, and what independence and the tower rule say of random vectors."""

import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import ALL_MEANS, mean, vector_mean
from boundkit.kernel.language.spaces import ORIGIN, difference
from boundkit.kernel.language.terms import ONE, ZERO, Term, relation
from boundkit.kernel.outcomes import facts_at
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Draft, Proof, Tactic
from boundkit.prover.tactics.probability import forms as random_forms
from boundkit.prover.tactics.probability import independence
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.reduction import Reduction
from boundkit.prover.tactics.vectors import forms, geometry
from boundkit.prover.tactics.vectors.rows import Row
from boundkit.prover.tactics.vectors.totals import Total
lazy from boundkit.prover.tactics.vectors import strategy
lazy from boundkit.prover.tactics.vectors.offers import Offer


class Mean(Total):
    """With a group that is `given`, its rows hold almost surely, and are shown before an outcome is fixed."""

    size = ONE

    def __init__(self, outside: Draft, given: Term | None = None) -> None:
        outcome = outside.fresh("ω")
        inside = outside.goal.assuming(*facts_at(outside.goal.context.facts, outcome))
        super().__init__(outside, Draft(inside, outside.search), outcome)
        self.given = given
        self.known = random_forms.draws_of_group(given, outcome) if given else frozenset()
        self.values: dict[Term, Term | None] = {}

    def varies(self, term: Term) -> bool:
        return super().varies(term) and not random_forms.draws(term, self.place) <= self.known

    def owns(self, term: Term) -> bool:
        return term.op in ALL_MEANS and (term.args[2] if term.args[1:] else None) is self.given

    def body(self, whole: Term) -> Term:
        return terms.instance(whole.args[0], self.place)

    def of(self, body: Term) -> Term:
        return mean(body, self.place, self.given)

    def row(self, statement: Term, show: Tactic) -> Row:
        return Row(statement, show, outcome=self.place if self.given else None)

    def step(self, draft: Draft, rule: str, *solvers: Tactic, **fields: object) -> Draft:
        given = fields.pop("given", self.given)
        return draft.step(rule, *map(draft.by_undefined, solvers), outcome=self.place, given=given, **fields)

    def surely(self, show: Tactic, draft: Draft) -> Proof:
        return show(
            draft.step("outcome", variable=self.place) if draft.goal.claim.op == "AlmostAll" else draft
        )

    def closed(self, draft: Draft) -> Proof:
        return self.surely(Draft.arithmetic, draft)

    def value(self, term: Term) -> Term:
        """Its mean, worked out if a law gives that. Raises unless the mean plainly exists."""
        if term not in self.values:
            self.values[term] = None
            self.outside.goal.context.require_defined(mean(term, self.place))
            self.values[term] = self.of(term)
            if any(fact.op == "HasLaw" for fact in self.outside.goal.context.facts) and term.ops.isdisjoint(
                forms.OPS
            ):
                self.values[term] = self.reduced(self.outside.copy(), term).value(self.of(term))
        if (found := self.values[term]) is None:
            raise Rejected("it may have no mean")
        return found

    def reduced(self, draft: Draft, term: Term) -> Reduction:
        return Reduction(Scope(draft, self.given)).reduce([self.of(term)])

    def lifted(self, gap: Rational, op: str, show: Tactic, whole: Term | None = None) -> Row:
        parts = self.parts(gap)
        constant = parts.pop(ONE, Rational(0)).term
        pairs = [(c.term, term) for term, c in parts.items()]
        first = [] if whole is None else [self.of(whole)]
        statement = relation(terms.add(*first, *(c * self.value(term) for c, term in pairs), constant), op, 0)

        def averaged(draft: Draft) -> Proof:
            every = [(ONE, whole), *pairs] if whole else pairs
            self.step(
                draft, "average", partial(self.surely, show), parts=every, constant=constant, compare=op
            )
            for term in (term for term in parts if self.value(term) is not self.of(term)):
                draft = self.reduced(draft, term).scope.draft
            return self.closed(draft)

        return self.row(statement, averaged)

    def link(self, vector: Term, whole: Term) -> Row:
        term = self.body(whole)
        statement = relation(Term("Inner", vector, whole), "Eq", self.of(Term("Inner", vector, term)))
        self.inside.goal.context.require_defined(statement)
        return self.row(
            statement, lambda d: self.closed(self.step(d, "inner_mean", vector=vector, term=term))
        )

    def brings(self, inner: Offer) -> Iterator[Term]:
        """The means of independent vectors."""
        for atom in filter(self.varies, inner.atoms) if is_anything_independent(self.outside) else ():
            with suppress(Rejected):
                self.outside.goal.context.require_defined(centre := vector_mean(atom, self.place))
                yield Term("Inner", centre, centre)

    def at_the_centre(self, bodies: Sequence[Term]) -> Iterator[Term]:
        names = forms.vector_names([*bodies, *self.inside.goal.context.facts])
        for call in (p for p in shapes.visible(*bodies) if p.op == "call" and not random_forms.is_draw(p)):
            *indices, point = call.args
            centre = (vector_mean if point.op in forms.VECTORS or point.name in names else mean)(
                point, self.place
            )
            with suppress(Rejected):
                self.outside.goal.context.require_defined(
                    value := Term(call.op, *indices, centre, name=call.name, indices=call.indices)
                )
                yield from [value] * (self.varies(point) and self.place.name not in value.free)

    def more(self, inner: Offer) -> Iterator[Row]:
        parts = inner.parts
        ways = [partial(self.tower, whole, None, None) for whole in parts if whole.op == "MeanGiven"]
        written = dict.fromkeys([*inner.atoms, *forms.written_vectors(inner.given)])
        for whole in (atom for atom in inner.atoms if atom.op == "VectorMeanGiven"):
            normal = self.inside.normal(whole).term
            equations = (
                row for row in inner.equations if self.inside.normal(row.statement.args[0]).term is normal
            )
            equation = next(equations, None)
            ways += [partial(self.tower, whole, vector, equation) for vector in written]
        for u, v in itertools.permutations(inner.atoms if is_anything_independent(self.outside) else (), 2):
            if self.varies(u) and (self.given or (self.varies(v) and u.text < v.text)):
                ways.append(partial(self.independent, u, v))
        for way in ways:
            with suppress(*DEAD_ENDS):
                yield way()

    def independent(self, left: Term, right: Term) -> Row:
        apart = Term("Inner", vector_mean(left, self.place), vector_mean(right, self.place, self.given))
        statement = relation(self.of(Term("Inner", left, right)), "Eq", apart)

        def by_the_rule(draft: Draft) -> Proof:
            instantiate(draft, statement)
            return self.closed(self.step(draft, "inner_product", independence.show, left=left, right=right))

        return self.tried(self.row(statement, by_the_rule))

    def tower(self, conditional: Term, vector: Term | None, equation: Row | None) -> Row:
        """The mean of a conditional mean, or of its inner product with a vector that is known.

        The equation, if any, says what the conditional mean is.
        """
        term, group = self.body(conditional), conditional.args[2]
        known = random_forms.draws_of_group(group, self.place)
        require(
            group is not self.given and random_forms.draws(vector or ZERO, self.place) <= known, "not known"
        )
        value = equation.statement.args[1] if equation else conditional
        inner, outer = (part if vector is None else Term("Inner", vector, part) for part in (term, value))

        def at_an_outcome(draft: Draft) -> Proof:
            for row in geometry.projections(equation, [vector]) if equation and vector else ():
                row.add(draft)
            return draft.arithmetic()

        def by_the_rule(draft: Draft) -> Proof:
            self.step(draft, "tower", factor=1, term=inner, inner=group)
            if vector is not None:
                self.step(draft, "inner_mean", vector=vector, term=term, given=group)
                parts = [(ONE, outer), (-ONE, mean(inner, self.place, group))]
                solver = partial(self.surely, at_an_outcome)
                self.step(draft, "average", solver, parts=parts, constant=0, compare="Eq")
            return self.closed(draft)

        statement = relation(self.of(inner), "Eq", self.of(outer))
        self.inside.goal.context.require_defined(statement)
        return self.tried(self.row(statement, by_the_rule))

    def tried(self, row: Row) -> Row:
        row.add(self.outside.copy())
        return row


def is_anything_independent(draft: Draft) -> bool:
    return any(fact.op in random_forms.INDEPENDENCE for fact in draft.goal.context.facts)


def with_variances(draft: Draft) -> Draft:
    """For each random sum of independent vectors in the claim: their mean squared deviations add up."""
    outcome = draft.fresh("ω")
    centred = [True] * any(map(_speaks_of_zero_means, terms.subterms(Term("And", *draft.goal.assumed)))) + [
        False
    ]
    plain = (part for part in shapes.visible(draft.goal.claim) if part.op == "MeanOf")
    parts = (part for whole in plain for part in terms.subterms(terms.instance(whole.args[0], outcome)))
    for whole in (p for p in parts if p.op == "VectorSum" and p.free - draft.goal.names == outcome.free):
        if whole not in draft.search.spent and is_anything_independent(draft):
            ways = (partial(_with_variance, whole, outcome, is_centred) for is_centred in centred)
            with suppress(Rejected):
                draft = draft.spend(whole).first(ways)
    return draft


def _speaks_of_zero_means(part: Term) -> bool:
    is_zero = part.op == "Eq" and part.args[1] in (ZERO, ORIGIN) and not part.ops.isdisjoint(ALL_MEANS)
    return is_zero or part.op in ("Rademacher", "Normal")


def _with_variance(whole: Term, outcome: Term, is_centred: bool, draft: Draft) -> Draft:
    k, (low, high) = draft.fresh("k"), whole.args[2:]
    term = terms.instance(whole, k)
    deviation = term if is_centred else difference(term, vector_mean(term, outcome))

    def up_to(last: Term) -> list[Term]:
        bodies = [term] if is_centred else [term, vector_mean(term, outcome)]
        return [Term("VectorSum", body, k, low, last) for body in bodies]

    def gathered(sums: list[Term]) -> Term:
        return sums[0] if is_centred else difference(*sums)

    before, after = gathered(up_to(k - 1)), gathered(up_to(k))

    def at_an_outcome(rest: Draft) -> Proof:
        rest.step("outcome", variable=outcome).defined()
        for each in up_to(k):
            rest.step("cut_range", term=each, after=k - 1).step("rewrite", old=each, new=rest.latest.args[1])
        return rest.arithmetic(0)

    def one_more(rest: Draft) -> Proof:
        fields, other = {"outcome": outcome, "given": None}, vector_mean(before, outcome)
        rest.step(
            "inner_product", rest.by_undefined(independence.show), left=deviation, right=before, **fields
        )
        if is_centred:
            rest.have(relation(rest.latest.args[1], "Eq", 0), rest.by(strategy.by_elimination))
        else:
            for vector in (deviation, term):
                rest.step("inner_mean", vector=other, term=vector, **fields)
            parts = [(1, Term("Inner", other, deviation)), (-1, Term("Inner", other, term))]
            constant = Term("Inner", other, vector_mean(term, outcome))
            surely = rest.by_undefined(lambda d: d.step("outcome", variable=outcome).arithmetic(0))
            rest.step("average", surely, parts=parts, constant=constant, compare="Eq", **fields)
        squares = zip((1, -1, -1), map(forms.square, (after, before, deviation)), strict=True)
        parts = [*squares, (-2, Term("Inner", deviation, before))]
        rest.step(
            "average", rest.by_undefined(at_an_outcome), parts=parts, constant=0, compare="Eq", **fields
        )
        return rest.arithmetic(0)

    sums, potential = [(1, mean(forms.square(deviation), outcome))], mean(forms.square(before), outcome)
    fields = {"index": k, "low": low, "high": high, "compare": "Eq"}
    return draft.step("termwise", draft.by(one_more), sums=sums, potential=potential, **fields)
