"""An inner product goes inside a sum or a mean of vectors. The rest is in `gram` and in classical lemmas."""

from boundkit.kernel.faults import require
from boundkit.kernel.fields import Expression, Variable
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.probability import almost_all, mean, vector_mean
from boundkit.kernel.language.terms import Term, relation
from boundkit.kernel.rules.probability import Given, if_independent, require_known, require_new
from boundkit.kernel.rules.registry import rule


@rule
def inner_sum(goal: Goal, vector: Expression, term: Expression) -> list[Goal]:
    """An inner product goes inside a sum.

    - Needs: the term is a `VectorSum`.
    - Leaves: go on: the inner product with it is the sum of those with its terms.
    """
    require(term.op == "VectorSum", f"{term} is not a sum of vectors")
    goal.context.require_defined(whole := Term("Inner", vector, term))
    index = terms.fresh_variable(term.args[1].name, whole.free)
    inside = Term("Sum", Term("Inner", vector, terms.instance(term, index)), index, *term.args[2:])
    return [goal.knowing(relation(whole, "Eq", inside))]


@rule
def inner_mean(
    goal: Goal, outcome: Variable, vector: Expression, term: Expression, given: Given
) -> list[Goal]:
    """The vector must be a function of what is given. If it is fixed, the inner mean exists too.

    - Needs: the vector is a function of what is given; the means exist.
    - Leaves: go on: the inner product with the term's mean is the mean of that with the term.
    """
    require_new(goal, outcome, given)
    require_known(goal, vector, outcome, given)
    outside, inside = vector_mean(term, outcome, given), mean(Term("Inner", vector, term), outcome, given)
    needed = [outside, inside] if outcome.name in vector.free else [outside]
    goal.context.require_defined(*(Term("AsFunction", part, outcome) for part in needed))
    return [goal.knowing(almost_all(relation(Term("Inner", vector, outside), "Eq", inside), outcome))]


@rule
def inner_product(
    goal: Goal, outcome: Variable, left: Expression, right: Expression, given: Given
) -> list[Goal]:
    """A vector that is independent of the other, and of what is given, may be replaced by its mean.

    - Needs: the two means exist.
    - Leaves: `left` is independent of `right` and of what is given; go on: the mean of their inner product is
      that of their means.
    """
    apart = Term("Inner", vector_mean(left, outcome), vector_mean(right, outcome, given))
    return if_independent(goal, outcome, left, right, given, Term("Inner", left, right), apart)
