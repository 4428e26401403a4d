"""Equations between means: by linearity, independence, named laws and the tower rule."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import LAWS, almost_all, mean
from boundkit.kernel.language.terms import ONE, Term, indicator
from boundkit.kernel.rational import Rational, product
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.draft import DEAD_ENDS, Clock
from boundkit.prover.tactics.probability import forms, independent_sums, pointwise
from boundkit.prover.tactics.probability.averaging import Scope
from boundkit.prover.tactics.probability.indices import instantiate
from boundkit.prover.tactics.probability.laws import named_laws

MOST_MEANS = 600


class Reduction:
    """`values` has each mean that was expressed by simpler ones. The scope has each equation as a fact."""

    def __init__(self, scope: Scope, multiplies_out: bool = False) -> None:
        self.scope, self.multiplies_out = scope, multiplies_out or scope.given is not None
        self.values: dict[Term, Term] = {}
        self.seen: dict[Term, None] = {}

    @property
    def basic(self) -> list[Term]:
        return [atom for atom in self.seen if atom not in self.values]

    def reduce(self, wholes: Iterable[Term]) -> Reduction:
        scope = self.scope
        for atom in forms.normal_means(scope.draft.goal.context, wholes):
            if scope.owns(atom) and atom not in self.seen and len(self.seen) < MOST_MEANS:
                self.seen[atom] = None
                scope.adopt(instantiate(scope.draft.copy(), atom))
                self.reduce([scope.body(atom)])
                if (value := self._simpler(atom)) is not None:
                    self.values[atom] = scope.normal(value).term
                    self.reduce([self.values[atom]])
                self.reduce(self._towers(scope.body(atom)))
        return self

    def value(self, term: Term) -> Term:
        """With the means put in, again and again."""
        for _ in range(12):
            normal = self.scope.normal(term).term
            if (term := shapes.replaced(normal, self.values)) is normal:
                break
        return term

    def _simpler(self, atom: Term) -> Term | None:
        ways: list[Callable[[Term], Term]] = [
            self._by_law,
            self._by_equations,
            self._by_known_event,
            self._by_linearity,
            self.by_independence,
            self.by_sums,
            self._by_two_values,
        ]
        for way in ways:
            Clock.check()
            with suppress(*DEAD_ENDS):
                return way(self.scope.body(atom))
        return None

    def _facts(self, *ops: str) -> list[Term]:
        return [fact for fact in self.scope.draft.goal.context.facts if not fact.ops.isdisjoint(ops)]

    def _as(self, body: Term, other: Term) -> Term:
        """The mean of the body, by that of the monomials of another term which equals it."""
        scope = self.scope
        parts = scope.monomials(scope.normal(other))
        is_same = list(parts) == [body] and parts[body].term is ONE
        require(not is_same and all(t is ONE or scope.has_mean(t) for t in parts), "it does not split")
        scope.add(scope.equation(body, parts))
        return terms.add(*(c.term * (t if t is ONE else scope.mean(t)) for t, c in parts.items()))

    def _by_law(self, body: Term) -> Term:
        scope = self.scope
        require(scope.given is None and bool(self._facts("HasLaw")), "no law is known")
        scope.adopt(named_laws.with_value(scope.draft.copy(), scope.mean(body)))
        return scope.draft.latest.args[1]

    def _by_equations(self, body: Term) -> Term:
        """Put in what a variable, a sum or a conditional mean almost surely equals."""
        return self._as(body, self.by_equations(body))

    def by_equations(self, body: Term) -> Term:
        value = self.scope.normal(body).term
        for atom, other in forms.equations_at(self.scope.inside):
            if atom in terms.subterms(value):
                return shapes.replaced(value, {atom: other})
        raise Rejected("no equation applies")

    def _by_known_event(self, body: Term) -> Term:
        """The same event as that of a hypothesis, written otherwise, or its complement."""
        scope = self.scope
        require(terms.is_indicator(body) and self.multiplies_out and scope.given is None, "it is no event")
        others = [
            scope.body(mean)
            for mean in forms.normal_means(scope.context, forms.hypotheses(scope.context, body))
        ]
        for other in others if body not in others else ():
            for value in (other, 1 - other) if terms.is_indicator(other) else ():
                if scope.inside.entails(terms.relation(body, "Eq", value)):
                    return self._as(body, value)
        raise Rejected("no hypothesis has that event")

    def _by_linearity(self, body: Term) -> Term:
        """Only where more may follow, since the inequalities do better with a square left as it is."""
        value = self.scope.normal(body)
        is_linear = all(t is ONE or forms.is_draw(t) for t in self.scope.monomials(value))
        others = body.ops & {"Sum", "MeanGiven"} or self._facts("HasLaw", "MeanGiven", *forms.INDEPENDENCE)
        require(is_linear or bool(others) or self.multiplies_out, "nothing more would follow")
        if self._facts(*forms.INDEPENDENCE):
            return self._as(body, self._with_events_apart(body))
        return self._as(body, body)

    def _with_events_apart(self, term: Term) -> Term:
        """An indicator of events about different variables, as a polynomial in theirs."""
        if not terms.is_indicator(term):
            return terms.rebuild(term, self._with_events_apart) if term.op in ("+", "*", "neg", "/") else term
        test = _without_extremes(term.args[0])
        if test.op not in ("And", "Or", "Not") or len(forms.draws(test, self.scope.outcome)) < 2:
            return term
        parts = [self._with_events_apart(indicator(part)) for part in test.args]
        whole = (
            terms.multiply(*parts) if test.op == "And" else 1 - terms.multiply(*(1 - part for part in parts))
        )
        monomials = self.scope.monomials(self.scope.normal(whole))
        # An indicator is its own square.
        return terms.add(
            *(c.term * terms.multiply(*self.scope.normal(t).atoms) for t, c in monomials.items())
        )

    def _groups(self, body: Term) -> list[Term]:
        """The factors of a product, gathered by the variables that they share."""
        value, outcome = self.scope.normal(body), self.scope.outcome
        factors = [Rational(1, {p: k}) for p, k in value.factors.items()]
        named = [(frozenset(draw.text for draw in forms.draws(f.term, outcome)), f) for f in factors]
        groups = (product(forms.linked(names, named)).term for names, _ in named if names)
        return list(dict.fromkeys(groups))

    def by_independence(self, body: Term) -> Term:
        scope = self.scope
        require(bool(self._facts(*forms.INDEPENDENCE)), "nothing is independent")
        groups = self._groups(body)
        for left in groups if len(groups) > 1 or scope.given is not None else ():
            right = (scope.normal(body) / scope.normal(left)).term
            with suppress(Rejected):
                require(scope.has_mean(left) and scope.has_mean(right), "a factor may have no mean")
                scope.apply("product", left=left, right=right)
                return mean(left, scope.outcome) * scope.mean(right)
        raise Rejected("no factor is independent of the rest")

    def by_sums(self, body: Term) -> Term:
        scope = self.scope
        require(not body.ops.isdisjoint({*shapes.BIG, "ForAll", "Exists"}), "it has no range")
        if body.op == "Sum":
            inner = (part for part in terms.subterms(body.args[0]) if part.op == "Sum" and scope.varies(part))
            index, draws = body.args[1].name, forms.draws(body.args[0], scope.outcome)
            has_diagonal = self._facts("IndependentEntries") and any(index not in x.free for x in draws)
            if any(index not in part.free for part in inner):
                return self._as(body, pointwise.split_sums(body))
            if has_diagonal and (split := pointwise.split_sums(body)).op == "*":
                with suppress(Rejected):
                    return self._as(body, split)
            scope.apply("average_sum", term=body)
            return Term("Sum", scope.mean(body.args[0]), *body.args[1:])
        if scope.given is None and self._facts("IndependentEntries"):
            with suppress(Rejected):
                return independent_sums.with_value(scope, body)
        value = scope.normal(body)
        sums = [
            a for a in value.atoms if a.op == "Sum" and (value / Rational.atom(a)).denominator.term is ONE
        ]
        require(bool(sums) and len(scope.monomials(value)) == 1, "it is no product with a sum")
        k = scope.draft.fresh("k", body)
        rest = (value / Rational.atom(sums[0])).term
        whole = Term("Sum", terms.instance(sums[0], k) * rest, k, *sums[0].args[2:])
        require(scope.has_mean(whole), "the terms may have no means")
        scope.add(scope.equation(body, {whole: Rational(1)}))
        scope.apply("average_sum", term=whole)
        means = Term("Sum", scope.mean(whole.args[0]), *whole.args[1:])
        with suppress(Rejected):
            means = independent_sums.by_diagonal(scope, rest, sums[0])
        equation = almost_all(terms.relation(scope.mean(body), "Eq", means), scope.outcome)
        scope.adopt(scope.draft.copy().have(equation, scope.draft.by(lambda d: Scope(d).finish())))
        return means

    def _by_two_values(self, body: Term) -> Term:
        """Any function of a variable with two values is linear in it."""
        scope = self.scope
        for fact in self._facts("HasLaw") if self._facts(*forms.INDEPENDENCE) else ():
            if fact.op == "HasLaw" and fact.args[1].op in ("Bernoulli", "Rademacher"):
                x, (low, high) = scope.body(fact), LAWS[fact.args[1].op].ends(*fact.args[1].args)
                if x in forms.draws(body, scope.outcome) and not shapes.linear_in(scope.normal(body), x):
                    ends = [shapes.replaced(body, {x: end}) for end in (low, high)]
                    return self._as(body, ((high - x) * ends[0] + (x - low) * ends[1]) / (high - low))
        raise Rejected("no variable has two values")

    def _towers(self, body: Term) -> Iterator[Term]:
        """The equations between the means of Z*t and Z*E[t | Y], for a Z that Y determines."""
        scope = self.scope
        if not (self._facts("MeanGiven") or "MeanGiven" in body.ops):
            return
        parts = terms.subterms(
            terms.conjunction(terms.relation(body, "Eq", 0), scope.target, *scope.inside.facts),
            under_binders=False,
        )
        normal = (scope.normal(part).term for part in parts if part.op == "MeanGiven")
        for conditional in dict.fromkeys(term for term in normal if term.op == "MeanGiven"):
            term, group = scope.body(conditional), conditional.args[2]
            known = forms.draws_of_group(group, scope.outcome)
            for old in (conditional, term) if group is not scope.given else ():
                rest = scope.normal(body) / scope.normal(old)
                is_product = (
                    not scope.varies(rest.denominator.term)
                    or rest.denominator.term is scope.normal(body).denominator.term
                )
                if is_product and forms.draws(rest.term, scope.outcome) <= known:
                    with suppress(Rejected):
                        require(scope.has_mean(rest.term * term), "it may have no mean")
                        scope.apply("tower", factor=rest.term, term=term, inner=group)
                        yield scope.mean(rest.term * term) + scope.mean(rest.term * conditional)
                    break


def _without_extremes(test: Term) -> Term:
    """Max(x, y) <= t is that both are, and so on."""
    for place, side in enumerate(test.args) if test.op in terms.INEQUALITIES else ():
        if side.op in ("Max", "Min"):
            are_all = (side.op == "Max") == ((place == 0) == (test.op[0] == "<"))
            return Term(
                "And" if are_all else "Or", *(shapes.replaced(test, {side: arg}) for arg in side.args)
            )
    return test
