"""Replacing a mean by a larger one: the union bound, and Markov's and Chebyshev's inequalities."""

from collections.abc import Iterator
from functools import partial

from boundkit.kernel.atoms import is_root
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import ONE, Term, indicator, relation
from boundkit.kernel.rational import Rational
from boundkit.prover.tactics import logic, shapes
from boundkit.prover.tactics.draft import Draft, Proof, negation
from boundkit.prover.tactics.probability import forms
from boundkit.prover.tactics.probability.averaging import Average, Scope
from boundkit.prover.tactics.probability.examples import counterexamples


def _unlikely_events(scope: Scope) -> Iterator[tuple[Term, Term, Rational]]:
    """Each probability of the claim with the event that must be unlikely, and the weight that it has."""
    draft = scope.draft
    require(draft.goal.claim.op in terms.INEQUALITIES, "it is no inequality")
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
        small, large = terms.ordered(event)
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
        return _onward(_with_bound(scope, atom, event, weight, (1 / small**power, moment)))

    tails = [found for found in _unlikely_events(Scope(draft)) if found[1].op in terms.INEQUALITIES]
    return draft.first(partial(attempt, *found, power) for found in tails for power in (2, 1))


def root_mean_square(draft: Draft) -> Proof:
    """The mean of a size, or of a root, is at most the root of its square's mean."""
    scope = Scope(draft)
    for atom in (atom for atom in draft.gap.atoms if atom.op == "MeanOf"):
        body, line = scope.body(atom), shapes.linear_in(draft.gap, atom)
        square = scope.normal(body**2).term
        is_rough = [
            (part.op == "Abs" or is_root(part)) for part in scope.normal(body).atoms if scope.varies(part)
        ] == [True]
        if is_rough and line and draft.knows(line[0], "<=") and scope.has_mean(square):
            allowed, whole = (-line[1] / line[0]).term, scope.mean(square)
            rest = scope.draft.have(relation(allowed, ">=", 0), draft.search.aside)
            rest.have(relation(whole, "<=", allowed**2), rest.by(_onward))
            centre = scope.mean(body)
            scope.add(Average(((ONE, square), (-2 * centre, body)), centre**2, ">="))
            return scope.finish()
    raise Rejected("no mean is of a size")


def about_another_centre(draft: Draft, at_zero: bool = False) -> Proof:
    """In a variance or a covariance, centre a term at 0 or at its value at the mean. No variance falls."""
    scope = Scope(draft)
    for atom in (atom for atom in draft.gap.atoms if atom.op == "MeanOf"):
        body = scope.body(atom)
        draws = forms.draws(body, scope.outcome)
        centres = [centre for centre in forms.means_in(body) if not forms.is_draw(scope.body(centre))]
        if centres and shapes.linear_in(draft.gap, atom) and all(map(scope.has_mean, draws)):
            at_means = shapes.replaced(
                term := scope.body(centres[0]), {draw: scope.mean(draw) for draw in draws}
            )
            at_means = terms.ZERO if at_zero else at_means
            other = shapes.replaced(body, {centres[0]: at_means})
            is_variance = not scope.normal(body - (term - centres[0]) ** 2).scale
            is_product = any(
                len(forms.draws(t, scope.outcome)) > 1 for t in scope.monomials(scope.normal(term))
            )
            require(not at_zero or (is_variance and is_product and "Sum" not in term.ops), "it expands well")
            require(scope.has_mean(other), "it may have no mean")
            rest = (
                term - centres[0]
                if is_variance
                else (scope.normal(body) / scope.normal(term - centres[0])).term
            )
            weight = (at_means - centres[0]) * (2 if is_variance else 1)
            fixed = scope.monomials(scope.normal(rest)).get(ONE, Rational(0)).term
            scope.add(
                Average(
                    ((ONE, other), (-ONE, body), (weight, rest - fixed)),
                    weight * fixed,
                    ">=" if is_variance else "Eq",
                )
            )
            bound = relation(atom, "<=" if is_variance else "Eq", scope.mean(other))
            return _onward(logic.rewrite(scope.draft.have(bound), atom, scope.normal(scope.mean(other))))
    raise Rejected("no mean is a variance")


def _onward(draft: Draft) -> Proof:
    """Go on, unless a small law shows that the bound was too rough."""
    names = forms.random_names(terms.conjunction(draft.goal.claim, *draft.goal.assumed))
    require(
        not any(tables for _, tables in counterexamples.candidates(draft.goal, names, set(), False)),
        "too rough",
    )
    return draft.close()
