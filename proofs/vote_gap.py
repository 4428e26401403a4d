"""Paper A asks whether the gap in votes between the winner and the runner-up can sharpen Max-Win's bound.

It can, with no assumption. Let T be k - 1 less the runner-up's votes; it is at least the winner's lead. If
the answer is wrong, the true class has no more votes than the runner-up, so it has lost at least T matches.
Markov's inequality then gives Pr[wrong and T ≥ t] ≤ (sum of the row) / t.

T can be read off the votes without the label. So a classifier that answers only when T ≥ t has t times the
guarantee, and one that always answers errs at most Pr[T < t] + (sum of the row) / t.
"""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

import boundkit as bk
from boundkit.proofs.max_win import answer
from boundkit.reductions import Law, Outcomes, all_tournaments, make_scheme
from boundkit.theorems import Evidence, Result, check, confirm
from boundkit.theorems.crosschecks import check_instance, independent_example, law_model, of_row
from boundkit.theorems.logic import (
    And,
    Function,
    Implies,
    Pr,
    Theorem,
    algebra,
    as_term,
    assume,
    derive,
    expectation,
    markov,
    restated,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    a,
    as_bound,
    e,
    i,
    j,
    k,
    losses,
    mean_losses,
    over_opponents,
    t,
    true_class,
    votes,
    votes_and_losses,
)

result = Result(
    "vote-gap",
    "Max-Win is wrong with a gap of t votes at most (sum of a row)/t of the time",
    "Paper A, open problem 1",
    __doc__,
)

runner_up = Function("runner_up", 1, "int")
behind = assume(
    "only the answer has more votes than the runner-up",
    Implies(And(within(a, 0, k), a != answer(ω)), votes(ω, a) <= runner_up(ω)),
    [ω, a],
)
some_gap = assume("the gap", t >= 1)
wrong, clear = answer(ω) != i, k - 1 - runner_up(ω) >= t


def theorem() -> Theorem:
    facts = [behind.at(a=i), true_class, votes_and_losses()]
    many = derive(
        losses >= t, facts, when=And(wrong, clear), name="a clear wrong answer needs t lost matches"
    )
    facts = [markov(And(wrong, clear), losses, t, [many]), mean_losses(), some_gap]
    divided = algebra(Pr(And(wrong, clear)) <= over_opponents(e(j)) / t, facts)
    return restated(divided, as_bound(bk.bounds.vote_gap.expression, diagonal=True, t=t))


def played(outcomes: Outcomes) -> tuple[NDArray[Any], NDArray[Any]]:
    """The real scheme's answers, and the second-highest counts of votes."""
    return make_scheme("max_win", outcomes.k).predict(outcomes), np.sort(outcomes.votes(), axis=1)[:, -2]


def losses_cover_the_gap(classes: int) -> bool:
    outcomes = all_tournaments(classes)
    answers, second = played(outcomes)
    return all(
        (outcomes.losses(true).sum(axis=1) >= (classes - 1 - second) * (answers != true)).all()
        for true in range(classes)
    )


@result.claim(
    "On class i, Pr[Max-Win is wrong and the runner-up has at most k - 1 - t votes] ≤ (sum of row i) / t",
    scope="every k and t ≥ 1",
)
def with_a_gap() -> Iterator[Evidence]:
    proof = theorem()
    yield proof
    yield confirm(
        "a wrong answer has as many losses as the gap, for k ≤ 6", range(2, 7), losses_cover_the_gap
    )
    law = independent_example()
    answers, second = (side.tolist() for side in played(law.outcomes))
    values = {
        answer: lambda at: answers[at % len(answers)],
        runner_up: lambda at: second[at % len(second)],
        t: 2,
    }
    yield check_instance(proof, law_model(law, values=values), "the real scheme on a law of 4 classes")


@result.claim(
    "On class i, Max-Win errs at most Pr[the gap is under t] + (sum of row i) / t", scope="every k and t ≥ 1"
)
def in_all() -> Evidence:
    cases = expectation(as_term(wrong, "int") <= as_term(~clear, "int") + And(wrong, clear))
    proof = theorem()
    return derive(Pr(wrong) <= Pr(~clear) + proof.conclusion.right, [cases, proof])


@result.claim("The bound is reached, for every gap that a tournament can have", expect="checked")
def tight() -> Evidence:
    def reached(case: tuple[int, int]) -> bool:
        classes, gap = case
        outcomes = all_tournaments(classes)
        answers, second = played(outcomes)
        # The last class loses the ties.
        true, lost = classes - 1, outcomes.losses(classes - 1).sum(axis=1)
        bad = np.flatnonzero((answers != true) & (classes - 1 - second >= gap))
        rows = np.array([bad[lost[bad].argmin()], lost.argmin()])
        law = Law(true, (Fraction(1, 10), Fraction(9, 10)), outcomes[rows])
        return law.error(make_scheme("max_win", classes)) == of_row(bk.bounds.vote_gap, gap=gap)(
            law.errors(), true
        )

    cases = [(classes, gap) for classes in range(2, 7) for gap in range(1, classes // 2 + 1)]
    return check("k ≤ 6 and t ≤ k/2", cases, reached)
