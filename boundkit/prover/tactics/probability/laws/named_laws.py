"""Means of functions of variables that have named laws, and proofs that a variable has such a law."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations
from typing import NamedTuple

from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.fields import as_expression
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import LAWS, exists
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rational import Rational
from boundkit.kernel.rules import laws
from boundkit.prover.tactics import shapes
from boundkit.prover.tactics.calculus.kinks import Undecided, follows
from boundkit.prover.tactics.draft import Draft, Proof, Solver, negation
from boundkit.prover.tactics.probability.laws import integration, law_sums
from boundkit.prover.tactics.probability.laws.equations import Equations, claiming, remainder
from boundkit.prover.tactics.probability.laws.polynomials import NoClosedForm

MAX_SPLITS = 3


class _Value(NamedTuple):
    """A mean's value, and how to prove that it is that. In a case, a Piecewise stands for the value."""

    term: Term
    prove: Callable[[Term, tuple[bool, ...]], Proof]  # takes the claim, and the branches that lead here


class _Composed(NamedTuple):
    """The function whose mean is wanted is `term`, with the variable of the HasLaw `fact` for `variable`."""

    fact: Term
    outcome: Term
    variable: Term
    term: Term


def with_value(draft: Draft, mean: Term) -> Draft:
    """Add the fact `Eq(mean, value)` as the latest, which shows that the mean exists.

    The value has no mean that the function lacks. It is a Piecewise if it depends on the order of parameters.
    """
    require(mean.op == "MeanOf", "it is no plain mean")
    mean = as_expression(mean.text)
    taken = {name for name, _ in mean.symbols} | draft.goal.names
    x, y = (terms.fresh_variable(stem, taken) for stem in "xy")
    outcome = draft.fresh(mean.args[0].args[1].name, mean)
    body = terms.instance(mean.args[0], outcome)
    parts = set(terms.subterms(body))
    known = (fact for fact in draft.goal.context.facts if fact.op == "HasLaw")
    used = {at: fact for fact in known if (at := terms.instance(fact.args[0], outcome)) in parts}
    for at, fact in used.items():
        if outcome.name not in (term := shapes.replaced(body, {at: x})).free:
            return _add(draft, mean, [fact], partial(_of_one, _Composed(fact, outcome, x, term)))
    for first, second in permutations(used, 2):
        if outcome.name not in (term := shapes.replaced(body, {first: x, second: y})).free:
            derive = partial(_of_two, _Composed(used[first], outcome, x, term), y, second, draft.search.aside)
            return _add(draft, mean, [used[first], used[second]], derive)
    raise Rejected("no law gives it a value")


def _add(draft: Draft, mean: Term, facts: list[Term], derive: Callable[[Draft], Equations]) -> Draft:
    """The working stays within one `have`, and the draft is left as it was if that fails."""
    start = draft.copy()
    for fact in facts:
        if not follows(start.goal.context, terms.conjunction(*domain(fact.args[1]))):
            start.step("law_domain", fact=fact)
    goal = replace(start.goal, claim=exists(mean), defined=False)
    value = _by_cases(Draft(goal, draft.search.afresh(0)), mean, derive, MAX_SPLITS)
    start.have(fact := relation(mean, "Eq", value.term), lambda goal: value.prove(goal.claim, ()))
    draft.goal, draft.steps = start.goal, start.steps
    return draft.have(fact)


def _by_cases(start: Draft, mean: Term, derive: Callable[[Draft], Equations], splits: int) -> _Value:
    try:
        equations = derive(draft := start.copy())
    except Undecided as undecided:
        require(splits > 0, "the value has too many cases")
        condition = undecided.condition
        steps, goals = start.apply("cases", {"condition": condition, "otherwise": negation(condition)})
        then, otherwise = (_by_cases(Draft(goal, start.search), mean, derive, splits - 1) for goal in goals)
        return _joined(steps, condition, then, otherwise)

    def prove(claim: Term, path: tuple[bool, ...]) -> Proof:
        case = claiming(draft, claim)
        choice, branches = claim.args[1], []
        for taken in path:
            branches.append((-1, case.step("branch", choice=choice, taken=taken).latest))
            choice = choice.args[1 if taken else 2]
        return case.use(*equations, *branches).arithmetic()

    return _Value(remainder(draft, mean, equations).term, prove)


def _joined(split: Proof, condition: Term, then: _Value, otherwise: _Value) -> _Value:
    differ = then.term is not otherwise.term

    def prove(claim: Term, path: tuple[bool, ...]) -> Proof:
        return (
            split
            + then.prove(claim, path + (True,) * differ)
            + otherwise.prove(claim, path + (False,) * differ)
        )

    return _Value(Term("Piecewise", condition, then.term, otherwise.term) if differ else then.term, prove)


def _evaluate(draft: Draft, law: Term, x: Term, term: Term) -> Equations:
    if law.op in laws.TWO_VALUED:
        return []
    if LAWS[law.op].is_discrete:
        return law_sums.evaluate(draft, law, x, term)
    return integration.evaluate(draft, as_expression(laws.weighted(law, x, term).text))


def _of_one(composed: _Composed, draft: Draft) -> Equations:
    (fact, _, x, term), fields = composed, composed._asdict()
    law, equations = fact.args[1], None
    try:
        first = draft.step("law_mean", **fields).latest
    except Rejected:
        require(not laws.is_finite(law), "it is not defined at each value")
        inside = laws.on_support(draft.goal, law, x, term).context
        inside.require_defined(term)
        bound = term if follows(inside, relation(term, ">=", 0)) else Term("Abs", term)
        found = _evaluate(draft, law, x, bound)
        draft.step("law_dominated", draft.by(Draft.arithmetic), bound=bound, **fields)
        first, equations = draft.step("law_mean", **fields).latest, found if bound is term else None
    if equations is None:
        equations = []
        with suppress(NoClosedForm):
            equations = _evaluate(draft, law, x, term)
    return [(Rational(1), first), *equations]


def _of_two(composed: _Composed, y: Term, other: Term, independence: Solver, draft: Draft) -> Equations:
    """Take the mean over the other variable at each value of the first, and then over the first."""
    fact, outcome, x, term = composed
    inner = Term("MeanOf", Term("AsFunction", terms.substitute(term, {y.name: other}), outcome))
    independent = Term("AreIndependent", fact.args[0], Term("AsFunction", other, outcome))
    draft.have(independent, independence)
    frozen = with_value(
        Draft(laws.on_support(draft.goal, fact.args[1], x, exists(inner)), draft.search), inner
    )
    value = frozen.latest.args[1]
    require("Integral" not in value.ops, "the inner mean has no closed form")
    draft.step(
        "law_frozen",
        lambda goal: Draft(goal, draft.search).defined().finish("congruence"),
        lambda goal: claiming(frozen, goal.claim).arithmetic(),
        second=y, other=other, value=value, **composed._asdict(),
    )  # fmt: skip
    first = draft.latest
    return [(Rational(1), first), (Rational(1), with_value(draft, first.args[1]).latest)]


def has_law(draft: Draft) -> Proof:
    """Prove a claim `HasLaw`: by the probability of each value, or by the means of exp(s*X)."""
    require(draft.goal.claim.op == "HasLaw", "the claim is not about a law")
    law = draft.defined().goal.claim.args[1]
    ways = [_by_transform, _by_masses] if LAWS[law.op].is_discrete else [_by_transform]
    return draft.first(reversed(ways) if law.op in laws.TWO_VALUED else ways)


def _by_masses(draft: Draft) -> Proof:
    k, law = draft.fresh("k"), draft.goal.claim.args[1]

    def at_values(values: range, goal: Goal) -> Proof:
        if not values:
            return _by_value_or_search(Draft(goal, draft.search))
        fixed = partial(at_value, values[0])
        if len(values) == 1:
            return fixed(goal)
        return Draft(goal, draft.search).cases(
            relation(k, "<=", values[0]), fixed, partial(at_values, values[1:])
        )

    def at_value(value: int, goal: Goal) -> Proof:
        return _by_value_or_search(Draft(goal, draft.search).step("substitute", variable=k, value=value))

    low, high = LAWS[law.op].ends(*law.args)
    few = range(int(low.value), int(high.value) + 1) if law.op in laws.TWO_VALUED else range(0)
    return draft.finish("law_by_masses", partial(at_values, few), outcome=draft.fresh("ω"), variable=k)


def _by_transform(draft: Draft) -> Proof:
    law = draft.goal.claim.args[1]

    def same_means(goal: Goal) -> Proof:
        case, (mean, wanted) = Draft(goal, draft.search), goal.claim.args
        x = case.fresh("x")
        equations = _evaluate(case, law, x, Term("exp", s * x))
        closed = relation(mean, "Eq", remainder(case, wanted, equations).term)
        case.have(closed, lambda side: _by_value_or_search(Draft(side, draft.search)))
        return case.defined().use((1, closed), *((-c, fact) for c, fact in equations)).arithmetic()

    return draft.finish(
        "law_by_transform", same_means, outcome=draft.fresh("ω"), variable=(s := draft.fresh("s"))
    )


def _by_value_or_search(draft: Draft) -> Proof:
    """The claim is that a mean has some value."""

    def by_value(case: Draft) -> Proof:
        fact = with_value(case, case.goal.claim.args[0]).latest
        return case.defined().use((1, fact)).close()

    return draft.first([by_value, Draft.close])
