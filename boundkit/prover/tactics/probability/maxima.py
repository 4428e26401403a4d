"""Means and probabilities of the largest of finitely many random variables."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.elaboration import is_existence
from boundkit.kernel.language.probability import mean as mean_of
from boundkit.kernel.language.terms import ONE, TRUE, ZERO, Term, indicator, relation, substitute
from boundkit.prover.tactics import shapes, unknowns
from boundkit.prover.tactics.draft import Draft, Proof
from boundkit.prover.tactics.points.roots import roots
from boundkit.prover.tactics.probability import convexity, forms, pointwise
from boundkit.prover.tactics.probability.averaging import Average, Scope
from boundkit.prover.tactics.probability.tails import tail_theorems
from boundkit.prover.tactics.suprema.instances import extremes_in, is_finite, with_attained
from boundkit.prover.tactics.suprema.places import Parameter


def by_the_largest(draft: Draft) -> Proof:
    scope = Scope(draft)
    means = forms.normal_means(draft.goal.context, [draft.goal.claim])
    found = [(mean, e) for mean in means for e in extremes_in(scope.body(mean)) if scope.varies(e)]
    require(len(found) == 1 and is_finite(found[0][1]), "not one maximum")
    largest = _Largest(draft, *found[0])
    if terms.is_indicator(largest.body):
        return largest.as_quantifier(draft)
    line = shapes.linear_in(draft.gap, largest.mean)
    is_small = draft.op != "Eq" and not (line and draft.knows(line[0], ">"))
    general = (
        fact for fact in draft.goal.context.facts if fact.op in terms.QUANTIFIERS and not is_existence(fact)
    )
    has_moments = "Sum" in draft.goal.claim.ops or any(fact.ops & {"MeanOf", "Normal"} for fact in general)
    require(is_small and has_moments and largest.extreme.op == "Supremum", "no bound would help")
    if largest.body is not largest.extreme:
        return largest.below_the_sum(draft)
    ways = [partial(largest.by_convex_function, *option) for option in largest.functions(scope)]
    return draft.first([*ways, largest.as_subgaussian, largest.below_the_sum])


class _Largest:
    """A mean of the claim, and the maximum in it."""

    def __init__(self, draft: Draft, mean: Term, extreme: Term) -> None:
        self.mean, self.extreme, self.body = mean, extreme, Scope(draft).body(mean)
        self.k, self.y = (draft.fresh(stem, mean, extreme) for stem in "ky")
        self.value = terms.instance(extreme, self.k)
        # A maximum of sizes is one of the values and their negatives.
        inner = self.value.args[0]
        self.signed = [inner, -inner] if self.value.op == "Abs" else [self.value]
        self.count = draft.normal(extreme.args[3] - extreme.args[2] + 1).term

    def over_range(self, op: str, each: Term) -> Term:
        return Term(op, each, self.k, *self.extreme.args[2:])

    def at_index(self, term: Term) -> Term:
        return shapes.replaced(term, {self.extreme: self.value})

    def as_quantifier(self, draft: Draft) -> Proof:
        """The largest is above t if some value is, and below t if all are."""
        scope, event = Scope(draft), self.body.args[0]
        line = shapes.linear_in(draft.gap_of(event), draft.normal(self.extreme).term)
        if line is None or event.op == "Eq" or not draft.knows(line[0], "Ne"):
            raise Rejected("the event is not monotone in it")
        is_union = draft.knows(line[0], ">") == (self.extreme.op == "Supremum")
        flag = indicator(self.over_range("Exists" if is_union else "ForAll", self.at_index(event)))

        def alike(rest: Draft) -> Proof:
            with_attained(rest.step("outcome", variable=scope.outcome).defined(), self.extreme)
            return pointwise.at_outcome(rest.step("supremum_bounds", term=self.extreme))

        draft.have(self.claim_with(draft, scope.mean(flag)), draft.search)
        scope.add(Average(((ONE, self.body), (-ONE, flag)), ZERO, "Eq"), alike)
        return scope.draft.first([Draft.arithmetic, unknowns.as_numbers])

    def claim_with(self, draft: Draft, value: Term) -> Term:
        """It is proved before the facts that lead back from it, which would distract the search."""
        return relation(shapes.replaced(draft.gap.term, {self.mean: value}), draft.op, 0)

    def below_the_sum(self, draft: Draft) -> Proof:
        """What is never negative at any index is at most its sum over them."""
        scope, each = Scope(draft), self.at_index(self.body)
        draft.have(self.claim_with(draft, self.over_range("Sum", scope.mean(each))))
        scope.add(Average(((ONE, self.over_range("Sum", each)), (-ONE, self.body)), ZERO, ">="))
        self.sum_of_means(scope, each)
        return scope.draft.first([Draft.arithmetic, unknowns.as_numbers])

    def sum_of_means(self, scope: Scope, each: Term) -> Term:
        scope.apply("average_sum", term=self.over_range("Sum", each))
        return self.over_range("Sum", scope.mean(each))

    def by_convex_function(self, function: Term, bound: Term | None, draft: Draft) -> Proof:
        """f(E max X) <= E f(max X) <= the sum of E f(X), for a convex f >= 0. `bound` is one on E f(X)."""
        at = partial(_at, function, self.y)
        images = list({draft.normal(at(value)).term: at(value) for value in self.signed[::-1]}.values())
        scope, each = Scope(draft), terms.add(*images)
        for image in images if bound is not None else ():
            fact = self.over_range("ForAll", relation(scope.mean(image), "<=", bound or ZERO))
            draft.have(fact, lambda goal: Draft(goal, draft.search).finish("split", draft.search.deeper))
        slope = _at(convexity.slope_of(function, self.y), self.y, self.mean)
        whole, level = self.over_range("Sum", each), at(self.mean) - slope * self.mean

        def by_tangent(rest: Draft) -> Proof:
            rest.step("outcome", variable=scope.outcome).defined()
            rest.have(relation(at(self.extreme), "<=", whole), rest.search.deeper)
            if function.op == "exp":
                rest.classical(
                    "exp lies above its tangents", x=at(self.extreme).args[0] - at(self.mean).args[0]
                )
            return rest.first([Draft.arithmetic, unknowns.as_numbers])

        scope.add(Average(((ONE, whole), (-slope, self.extreme)), -level, ">="), by_tangent)
        total = self.sum_of_means(scope, each)
        rest, most = scope.draft, total if bound is None else len(images) * self.count * bound
        rest.have(relation(total, "<=", most)).have(
            relation(at(self.mean), "<=", most), rest.by(Draft.arithmetic)
        )
        if function.op == "exp":
            rest.classical("exp is increasing", x=at(self.mean).args[0], y=Term("log", most))
        return rest.first([Draft.arithmetic, unknowns.as_numbers])

    def as_subgaussian(self, draft: Draft) -> Proof:
        """The proved maximal inequality holds for one variable too, where no rate is best."""
        scope, s = Scope(draft), draft.fresh("s", self.k, self.mean)
        bounds = (
            bound for fact in draft.goal.context.facts for _, bound, _ in _bounds_in(fact, self.k, s, TRUE)
        )
        spreads = (draft.normal(Term("sqrt", 2 * Term("log", bound) / s**2)).term for bound in bounds)
        spread = next((r for r in spreads if s.name not in r.free), None)
        if spread is None or self.extreme.args[2] is not ONE:
            raise Rejected("the variables are not sub-Gaussian")
        theorem = tail_theorems.theorem("massart-maximal")
        values = theorem.values({f"X[{self.k}]": self.value, "N": self.count, "r": spread}, scope.outcome)
        draft.have(self.claim_with(draft, substitute(theorem.goal.claim.args[1], values)))
        return theorem.add(draft, values).first([Draft.arithmetic, unknowns.as_numbers])

    def functions(self, scope: Scope) -> Iterator[tuple[Term, Term | None]]:
        """Those of y whose means the goal speaks of. A free parameter in them gets its best value."""
        draft, s = scope.draft, scope.draft.fresh("s", self.k, self.y, self.mean)
        sums = (part for part in terms.subterms(draft.goal.claim) if part.op == "Sum")
        claimed = forms.normal_means(draft.goal.context, [terms.instance(whole, self.k) for whole in sums])
        bounded = (found for fact in draft.goal.context.facts for found in _bounds_in(fact, self.k, s, TRUE))
        for mean, bound, condition in (*((mean, None, TRUE) for mean in claimed), *bounded):
            function = shapes.replaced(scope.body(mean), {self.value: self.y, self.signed[0]: self.y})
            if scope.varies(function) or self.y.name not in function.free or function is self.y:
                continue
            if bound is None or s.name not in function.free:
                yield function, bound
                continue
            inside = terms.conjunction(condition, relation(s, ">", 0))
            reached = function - len(self.signed) * self.count * bound
            for root in roots(draft.goal.context.given(inside).algebra, reached, self.y):
                parameter = Parameter(draft, Term("InfimumReal", Term("Where", inside, root), s))
                places = parameter.that_suffice(partial(self.claim_with, draft), [])
                yield from ((_at(function, s, place), _at(bound, s, place)) for place in places)


def _at(function: Term, y: Term, value: Term) -> Term:
    return substitute(function, {y.name: value})


def _bounds_in(fact: Term, k: Term, s: Term, condition: Term) -> Iterator[tuple[Term, Term, Term]]:
    """A mean at the index k and the number s, a bound on it, and where that holds."""
    if fact.op in ("ForAll", "ForAllReal"):
        yield from _bounds_in(terms.instance(fact, k if fact.op == "ForAll" else s), k, s, condition)
    elif fact.op == "ITE":
        yield from _bounds_in(fact.args[1], k, s, fact.args[0])
    elif fact.op == "HasLaw" and fact.args[1].op == "Normal" and k.name not in fact.args[1].free:
        (x, outcome), (centre, spread) = fact.args[0].args, fact.args[1].args
        yield mean_of(Term("exp", s * x), outcome), Term("exp", s * centre + s**2 * spread**2 / 2), condition
    elif fact.op in ("<=", ">=", "Eq"):
        mean, bound = fact.args[::-1] if fact.op == ">=" else fact.args
        if mean.op == "MeanOf" and k.name in mean.free - bound.free:
            yield mean, bound, condition
