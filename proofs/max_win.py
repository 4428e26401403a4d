"""Every pair of classes plays, and the class with the most wins is the answer.

A true class that wins all its matches has k - 1 votes, and every other class at most k - 2. So a wrong
answer needs a lost match, and the union bound gives the sum of the class's row of errors. Nothing is
assumed of how the errors depend on each other, or of how ties are broken. The bound is tight, once capped
at 1: see condorcet.

The errors are directed: e[i][j] is the chance that the classifier of i against j is wrong on class i. With
errors pooled over both classes the bound still holds overall, but not for each class.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

import boundkit as bk
from boundkit.reductions import all_tournaments, make_scheme
from boundkit.theorems import Evidence, Result, confirm, refute
from boundkit.theorems.crosschecks import (
    check_instance,
    each_alone,
    independent_example,
    law_model,
)
from boundkit.theorems.logic import (
    And,
    E,
    Fact,
    Function,
    Implies,
    Min,
    Pr,
    Sum,
    Term,
    Theorem,
    algebra,
    as_term,
    assume,
    derive,
    exchange,
    from_sympy,
    is_outcome,
    pick,
    reals,
    regroup,
    restated,
    scaled,
    summed,
    total_one,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    a,
    as_bound,
    as_uniform,
    b,
    beats,
    e,
    each_loss,
    error_needs_a_loss,
    i,
    j,
    k,
    losses,
    over_opponents,
    true_class,
    uniform_errors,
    votes,
    votes_and_losses,
    ε,
)

result = Result("max-win", "Max-Win errs at most the sum of a row", "Paper A, Theorem 1", __doc__)

answer = Function("answer", 1, "int")
most_votes = assume(
    "the answer has the most votes",
    And(within(answer(ω), 0, k), Implies(within(a, 0, k), votes(ω, a) <= votes(ω, answer(ω)))),
    [ω, a],
)


@cache
def needs_a_loss() -> Theorem:
    rival = answer(ω)
    facts: list[Fact] = [true_class, most_votes.at(a=i), each_loss().at(j=rival), beats]
    can_win = beats(ω, rival, j) + (j == rival) + (j == i) <= 1
    at_most = summed(j, 0, k, can_win, facts, when=And(rival != i, losses < 1))
    facts += [at_most, pick(j, 0, k, rival), pick(j, 0, k, i), votes_and_losses(), votes]
    return derive(losses >= 1, facts, when=rival != i, name="a wrong answer needs a lost match")


def theorem_1() -> Theorem:
    row_sum = error_needs_a_loss(answer(ω) != i, [needs_a_loss()])
    return restated(row_sum, as_bound(bk.bounds.max_win.expression, diagonal=True))


@result.claim(
    "On class i, Max-Win errs at most the sum of row i of the errors", role="printed", scope="every k"
)
def for_each_class() -> Iterator[Evidence]:
    yield theorem_1()
    yield confirm(
        "the real scheme's answer has the most votes, on every tournament of k ≤ 6",
        range(2, 7),
        has_most_votes,
    )
    law = independent_example()
    answers = make_scheme("max_win", law.k).predict(law.outcomes).tolist()
    model = law_model(law, values={answer: lambda outcome: answers[outcome % len(answers)]})
    yield check_instance(theorem_1(), model, "the real scheme on a law of 4 classes")


def has_most_votes(classes: int) -> bool:
    outcomes = all_tournaments(classes)
    answers, votes = make_scheme("max_win", classes).predict(outcomes), outcomes.votes()
    return bool((votes[range(len(votes)), answers] == votes.max(axis=1)).all())


@cache
def uniform_row() -> Theorem:
    """If every error is ε, a row sums to (k - 1)ε."""
    each = summed(j, 0, k, (j != i) * e(j) == ε - (j == i) * ε, [uniform_errors])
    return derive(over_opponents(e(j)) == (k - 1) * ε, [each, pick(j, 0, k, i, ε), true_class])


@result.claim("If every error is ε, it errs at most (k - 1)ε", role="printed", scope="every k")
def uniformly() -> Evidence:
    return restated(theorem_1(), as_uniform(bk.bounds.max_win.uniform), [uniform_row()])


label = Function("y", 1, "int")
is_label = assume("y is the true class", Implies(is_outcome, within(label(ω), 0, k)), [ω])


@result.claim(
    "Any classifier's error over all classes is at most the bound for its worst class",
    role="printed",
    scope="every k and all priors",
)
def overall() -> Evidence:
    [worst] = reals("worst")
    wrong = answer(ω) != label(ω)
    # Pr[wrong | y = a] <= worst, multiplied out so that a class may have no examples.
    each = assume("each class's error", E((a == label(ω)) * wrong) <= worst * Pr(a == label(ω)), [a])
    facts = [
        summed(a, 0, k, each.conclusion, [each]),
        regroup(Pr(wrong), label(ω), a, (0, k), as_term(1), [is_label]),
        regroup(E(1), label(ω), a, (0, k), as_term(1), [is_label]),
        total_one,
    ]
    return derive(Pr(wrong) <= worst, facts)


@result.claim(
    "The bound for each class holds with errors pooled over the two classes",
    expect="refuted",
)
def pooled_for_each_class() -> Evidence:
    law, other = each_alone(2, 0, {1: Fraction(1, 5)}), each_alone(2, 1, {})
    pooled = (law.errors()[1] + other.errors()[0]) / 2
    error, bound = law.error(make_scheme("max_win", 2)), bk.bounds.max_win([[0, pooled], [pooled, 0]])
    what = "with 2 equally likely classes and all the mistakes on class 0, its error"
    return refute(error, exceeds=bound, what=what, **law.to_dict(), pooled=pooled)


@result.claim(
    "With pooled errors, the error over all classes is still at most the largest sum of a row",
    assuming="Theorem 1 for each class, as proved above",
    scope="every k and all priors",
)
def pooled_overall() -> Evidence:
    prior, error, pooled = Function("prior"), Function("e", 2), Function("pooled", 2)
    class_error, [worst] = Function("error"), reals("worst")

    def both(x: Term, y: Term) -> Term:
        return prior(x) * error(x, y) + prior(y) * error(y, x)

    def over_pairs(term: Term) -> Term:
        return Sum(a, 0, k, Sum(b, 0, k, term))

    priors = assume("priors", prior(a) >= 0, [a])
    whole = assume("their sum", Sum(a, 0, k, prior(a)) == 1)
    theorem = assume("Theorem 1, for each class", class_error(a) <= Sum(b, 0, k, error(a, b)), [a])
    pooling = assume("pooling", both(a, b) == prior(a) * pooled(a, b) + prior(b) * pooled(b, a), [a, b])
    rows = assume("rows", Sum(b, 0, k, pooled(a, b)) <= worst, [a])
    in_row = summed(b, 0, k, pooling.conclusion, [pooling])
    facts = [summed(a, 0, k, in_row.conclusion, [in_row]), whole]
    facts += [exchange(over_pairs(prior(b) * table(b, a))) for table in (error, pooled)]
    for bound in (theorem, rows):
        left, right = bound.conclusion.args
        weighted = [bound, priors, scaled(prior(a), bound.conclusion)]
        facts.append(summed(a, 0, k, prior(a) * left <= prior(a) * right, weighted))
    return derive(Sum(a, 0, k, prior(a) * class_error(a)) <= worst, facts)


@result.claim(
    "A directed error is at most (1 + prior of j / prior of i) times the pooled error, and at most 1",
    role="lemma",
    scope="all priors",
)
def directed_from_pooled() -> Evidence:
    own, other, directed, reverse, pooled = reals("prior other_prior directed reverse pooled")
    ranges = assume("ranges", And(own > 0, other >= 0, directed <= 1, reverse >= 0))
    pooling = assume("pooling", own * directed + other * reverse == (own + other) * pooled)
    bound = algebra(directed <= Min(1, (1 + other / own) * pooled), [ranges, pooling])
    return restated(
        bound, from_sympy(bk.bounds.directed_error.expression, p_i=own, p_j=other, epsilon=pooled)
    )
