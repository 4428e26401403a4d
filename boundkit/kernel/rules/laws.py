"""What the named laws mean: the mean of g(X) is the sum or the integral of g against the law's weight.

That is the law's *total* of g. In each rule `fact` is a known `HasLaw` of X, and `term` is g, as a formula in
`variable`.
"""

from dataclasses import replace

from boundkit.kernel.faults import require
from boundkit.kernel.fields import Expression, Statement, Variable, as_expression
from boundkit.kernel.goals import Goal
from boundkit.kernel.integrals import between, integral
from boundkit.kernel.language import terms
from boundkit.kernel.language.operators import domain
from boundkit.kernel.language.probability import LAWS, exists, mean
from boundkit.kernel.language.terms import INFINITY, Term, relation, substitute
from boundkit.kernel.rules.core import known
from boundkit.kernel.rules.registry import rule

TWO_VALUED = ("Bernoulli", "Rademacher")


def weighted(law: Term, x: Term, term: Term) -> Term:
    """The sum or the integral over x of the law's weight times the term. The law must not mention x."""
    record = LAWS[law.op]
    ends, each = record.ends(*law.args), record.weight(x, *law.args) * term
    if law.op in TWO_VALUED:
        return terms.add(*(substitute(each, {x.name: end}) for end in ends))
    return Term("Sum", each, x, *ends) if record.is_discrete else integral(each, x, *ends)


def is_finite(law: Term) -> bool:
    return LAWS[law.op].is_discrete and LAWS[law.op].ends(*law.args)[1] is not INFINITY


def _require_new(goal: Goal, outcome: Term, x: Term, *functions: Term) -> None:
    """The functions may mention x, as a plain variable, but not the outcome."""
    require(x.name not in goal.names, f"{x} is not a new variable")
    whole = as_expression(terms.add(x, *functions))
    require(outcome.name not in goal.names | whole.free, f"{outcome} is not a new variable")


def _mean_of(goal: Goal, fact: Term, outcome: Term, x: Term, term: Term) -> tuple[Term, Term]:
    """The fact's law, and the mean of the term with the fact's variable for x."""
    function, law = known(goal, fact, "HasLaw").args
    _require_new(goal, outcome, x, term)
    composed = substitute(term, {x.name: terms.instance(function, outcome)})
    return law, mean(composed, outcome)


def on_support(goal: Goal, law: Term, x: Term, claim: Term) -> Goal:
    ends = LAWS[law.op].ends(*law.args)
    inside = goal.with_integer(x, *ends) if LAWS[law.op].is_discrete else goal.assuming(*between(x, *ends))
    return replace(inside, claim=claim, defined=False)


@rule
def law_domain(goal: Goal, fact: Statement) -> list[Goal]:
    """Facts are defined, so the parameters of a law that stands in one are allowed.

    - Leaves: go on with what the law needs of its parameters.
    """
    return [goal.knowing(*domain(known(goal, fact, "HasLaw").args[1]))]


@rule
def law_mean(
    goal: Goal, fact: Statement, outcome: Variable, variable: Variable, term: Expression
) -> list[Goal]:
    """Where a mean exists, its series or integral converges absolutely, since the weight is positive.

    - Needs: the total of g is defined if the law is finite, and otherwise the mean of g(X) is.
    - Leaves: go on: that mean is the total of g.
    """
    law, whole = _mean_of(goal, fact, outcome, variable, term)
    value = weighted(law, variable, term)
    goal.context.require_defined(value if is_finite(law) else whole)
    return [goal.knowing(relation(whole, "Eq", value))]


@rule
def law_dominated(
    goal: Goal, fact: Statement, outcome: Variable, variable: Variable, term: Expression, bound: Expression
) -> list[Goal]:
    """A mean exists if its series or integral converges absolutely.

    - Needs: the total of the bound is defined.
    - Leaves: Abs(g) <= bound on the support; go on: the mean of g(X) exists.
    """
    _require_new(goal, outcome, variable, bound)
    law, whole = _mean_of(goal, fact, outcome, variable, term)
    goal.context.require_defined(weighted(law, variable, bound))
    is_below = relation(Term("Abs", term), "<=", bound)
    return [on_support(goal, law, variable, is_below), goal.knowing(exists(whole))]


@rule
def law_frozen(
    goal: Goal,
    fact: Statement,
    outcome: Variable,
    variable: Variable,
    second: Variable,
    other: Expression,
    term: Expression,
    value: Expression,
) -> list[Goal]:
    """Fubini's theorem: in a mean over two independent variables, the fact's may be held fixed at first.

    The term has `variable` for the fact's variable, and `second` for the `other`.

    - Needs: the mean of g(X, other) is defined, where `second` stands for `other` in g.
    - Leaves: X and `other` are independent; for each x in the support, the mean of g(x, other) is value(x);
      go on: the mean of g(X, other) is that of value(X).
    """
    law, outer = _mean_of(goal, fact, outcome, variable, value)
    _require_new(goal, outcome, second, variable, term)
    apart = second is not variable and other.free.isdisjoint(variable.free)
    require(apart, f"{variable} may stand only for the fact's variable")
    function = known(goal, fact, "HasLaw").args[0]
    inner = substitute(term, {second.name: other})
    whole = mean(substitute(inner, {variable.name: terms.instance(function, outcome)}), outcome)
    goal.context.require_defined(whole)
    independent = Term("AreIndependent", function, Term("AsFunction", other, outcome))
    return [
        replace(goal, claim=independent, defined=False),
        on_support(goal, law, variable, relation(mean(inner, outcome), "Eq", value)),
        goal.knowing(relation(whole, "Eq", outer)),
    ]


def _claimed(goal: Goal, outcome: Term, variable: Term) -> tuple[Term, Term]:
    """The claim's variable at the outcome, and its law."""
    require(goal.claim.op == "HasLaw", "the claim is not about a law")
    goal.context.require_defined(goal.claim)
    _require_new(goal, outcome, variable)
    return terms.instance(goal.claim.args[0], outcome), goal.claim.args[1]


@rule
def law_by_masses(goal: Goal, outcome: Variable, variable: Variable) -> list[Goal]:
    """The weights add up to 1, so they leave no room for other values.

    - Needs: the claim is a defined `HasLaw`, of a discrete law.
    - Leaves: each integer between the law's ends has its mass as its probability.
    """
    value, law = _claimed(goal, outcome, variable)
    require(LAWS[law.op].is_discrete, f"{law} has no masses")
    mass = mean(terms.indicator(relation(value, "Eq", variable)), outcome)
    return [on_support(goal, law, variable, relation(mass, "Eq", LAWS[law.op].weight(variable, *law.args)))]


@rule
def law_by_transform(goal: Goal, outcome: Variable, variable: Variable) -> list[Goal]:
    """The means of exp(s*X) for s in an open interval determine the law of X. Here it is s < 0.

    - Needs: the claim is a defined `HasLaw`.
    - Leaves: for each s < 0, the mean of exp(s·X) is the total of exp(s·x).
    """
    value, law = _claimed(goal, outcome, variable)
    x = terms.fresh_variable("x", goal.names | variable.free)
    own, wanted = mean(Term("exp", variable * value), outcome), weighted(law, x, Term("exp", variable * x))
    negative = goal.assuming(relation(variable, "<", 0))
    return [replace(negative, claim=relation(own, "Eq", wanted), defined=False)]
