"""Paper A treats Hamming decoding only, and asks for the same for loss-based decoding.

Each column gives a real score f. A class costs the sum of L(f) over its +1 columns and of L(-f) over its -1
columns, and the cheapest class is the answer. Let L be never negative, with L(z) + L(-z) ≥ 2L(0) > 0, as the
hinge, logistic, exponential and squared losses are, being convex.

In each of the Δ or more columns where a rival's row is opposite to the true one, the two pay 2L(0) between
them. So if the rival is no dearer, the true class pays at least ΔL(0), and Markov's inequality gives the
bound. It needs no independence, and ties may go any way. A zero of the code must cost nothing, or all rows
must have equally many.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

import boundkit as bk
from boundkit.proofs.ecoc import (
    Δ,
    Code,
    M,
    a,
    answer,
    as_bound,
    columns,
    distance,
    entries,
    i,
    is_column,
    k,
    s,
    zeros,
)
from boundkit.proofs.ternary_ecoc import CODES, UNEVEN
from boundkit.reductions.decoders import Decoder
from boundkit.theorems import Evidence, Result, confirm, refute
from boundkit.theorems.crosschecks import check_instance
from boundkit.theorems.logic import (
    FINITE_LAW,
    And,
    E,
    Function,
    If,
    Implies,
    Model,
    N,
    Or,
    Pr,
    Sum,
    Term,
    Theorem,
    algebra,
    assume,
    derive,
    expectation,
    markov,
    p,
    reals,
    restated,
    scaled,
    summed,
    within,
    ω,
)

result = Result(
    "loss-decoding",
    "With a convex loss and free zeros, loss-based decoding errs at most ΣE[L]/(ΔL(0))",
    "Paper A, open problem 3",
    __doc__,
)
STATEMENT = "On class i, loss-based decoding errs at most the sum of its columns' mean losses, over ΔL(0)"

score, L, mean_loss = Function("f", 2), Function("L", ["real"]), Function("loss")
[zero_cost] = reals("zero_cost")


def loss(row: Term) -> Term:
    return If(M(row, s) == 0, 0, If(M(row, s) > 0, L(score(ω, s)), L(-score(ω, s))))


def cost(row: Term) -> Term:
    return Sum(s, 0, columns, loss(row)) + zero_cost * zeros(row)


plus, minus = L(score(ω, s)), L(-score(ω, s))
setting = assume("Δ and L(0) are positive", And(Δ >= 1, L(0) > 0))
losses = assume("the loss", And(plus >= 0, minus >= 0, plus + minus >= 2 * L(0)), [ω, s])
apart = assume(
    "other rows are Δ from row i", Implies(And(within(a, 0, k), a != i), distance(i, M(a, s)) >= Δ), [a]
)
even = assume(
    "zeros are free, or even", Implies(within(a, 0, k), Or(zero_cost == 0, zeros(a) == zeros(i))), [a]
)
cheapest = assume(
    "the answer is a cheapest class", And(within(answer(ω), 0, k), cost(answer(ω)) <= cost(i)), [ω]
)
means = assume("mean losses", Implies(And(is_column, M(i, s) != 0), E(loss(i)) == mean_loss(s)), [s])


def theorem() -> Theorem:
    rival, own = answer(ω), Sum(s, 0, columns, loss(i))
    between = distance(i, M(rival, s))
    facts = [entries.at(a=i), entries.at(a=rival), losses]
    shared = summed(
        s,
        0,
        columns,
        2 * L(0) * between.summand <= loss(i) + loss(rival),
        facts,
        name="opposite columns cost the two rows 2L(0)",
    )
    facts = [shared, apart.at(a=rival), scaled(L(0), between >= Δ), even.at(a=rival), cheapest, setting]
    facts += [scaled(zero_cost, zeros(rival) == zeros(i)), scaled(zeros(rival) - zeros(i), zero_cost == 0)]
    dear = derive(own >= Δ * L(0), facts, rival != i, "a wrong answer costs the true class ΔL(0)")
    weighted = abs(M(i, s)) * mean_loss(s)
    unused = expectation(loss(i) == 0, when=M(i, s) == 0)
    each = summed(s, 0, columns, E(loss(i)) == weighted, [means, unused, entries.at(a=i)])
    total = Sum(s, 0, columns, weighted)
    product_form = derive(
        Δ * L(0) * Pr(rival != i) <= total, [markov(rival != i, own, Δ * L(0), [dear, losses]), each]
    )
    stated = as_bound(bk.bounds.loss_decoding.expression, L_0=L(0), L=lambda row, at: mean_loss(at - 1))
    return restated(algebra(Pr(rival != i) <= total / L(0) / Δ, [product_form, setting]), stated)


def hinge(margin: NDArray[Any]) -> NDArray[Any]:
    return np.maximum(1 - margin, 0)


def example() -> Model:
    """Class 0 of the all-pairs code with the hinge loss: one right and one wrong row of scores."""
    code, scores = CODES[0], [[2, 1, 0], [-1, 0, 1]]
    answers = Decoder(code, "loss", loss="hinge").decode(scores).tolist()
    values = {k: 3, i: 0, columns: 3, Δ: 1, N: 2, zero_cost: 0, L: lambda margin: max(1 - margin, 0)}
    values |= {
        p: lambda ω: Fraction(1, 2),
        M: lambda a, s: code[a % 3][s % 3],
        answer: lambda ω: answers[ω % 2],
    }
    return Model(
        values | {score: lambda ω, s: scores[ω % 2][s % 3], mean_loss: lambda s: Fraction(2 - s, 2)}, 3
    )


def holds_on_a_grid(code: Code) -> bool:
    """The least loss with which a class is misread, taken as certain, must give a bound of 1 or more."""
    scores = np.array(list(product([-2, -1, 0, 1, 2], repeat=len(code[0]))))
    costs = Decoder(code, "loss", loss="hinge").costs(scores)
    for true, row in enumerate(code):
        misread = (costs <= costs[:, [true]]).sum(axis=1) > 1
        paid = hinge(scores[misread][costs[misread, true].argmin()] * row)
        if bk.bounds.loss_decoding.per_class(code, paid.tolist(), 1)[true] < 1:
            return False
    return True


@result.claim(
    STATEMENT,
    assuming=["L ≥ 0 and L(z) + L(-z) ≥ 2L(0) > 0", "a zero costs nothing, or all rows have equally many"],
    scope="every code and every such loss",
)
def for_each_class() -> Iterator[Evidence]:
    proof = theorem()
    yield proof
    yield FINITE_LAW
    yield check_instance(proof, example(), "the real decoder with the hinge loss")
    yield confirm(
        "the real decoder with the hinge loss, on whole scores from -2 to 2", CODES, holds_on_a_grid
    )


@result.claim(STATEMENT, assuming="a zero costs L(0), and rows may have any number", expect="refuted")
def with_uneven_zeros() -> Evidence:
    scores = [-1, 1, 1, 1]
    [chosen] = Decoder(UNEVEN, "loss", loss="hinge", zeros="half").decode([scores]).tolist()
    bound = bk.bounds.loss_decoding.per_class(UNEVEN, hinge(np.multiply(scores, UNEVEN[2])).tolist(), 1)[2]
    what = "with the hinge loss, rows ++++, +---, -000 and scores -1, 1, 1, 1, class 2's error"
    return refute(int(chosen != 2), exceeds=bound, what=what, code=UNEVEN, scores=scores, **{"class": 2})
