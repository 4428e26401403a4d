"""A code may have zeros, for classes that a column ignores. Distances between rows skip them.

The proof of Theorem 5 goes through if decoding skips them too. The paper does not say how its decoder
treats a zero. If a zero costs 1/2, as in the Hamming decoding of Allwein, Schapire and Singer, a row with
many zeros can lose with no error made, and the theorem is false; it is true again when all rows have
equally many zeros.

Only the distances from the true class's row matter, so Δ may be the distance from that row to its nearest.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

import boundkit as bk
from boundkit.bounds import CodeBound
from boundkit.proofs.ecoc import (
    Code,
    a,
    answer,
    as_bound,
    classes,
    distance,
    divided,
    example,
    i,
    k,
    nearest,
    on_every_output,
    output,
    row_errors,
    s,
    zeros,
)
from boundkit.reductions import hamming_decode
from boundkit.theorems import Evidence, Result, check, confirm, refute
from boundkit.theorems.crosschecks import check_instance
from boundkit.theorems.logic import (
    Implies,
    Term,
    Theorem,
    apply,
    assume,
    restated,
    within,
    ω,
)

result = Result(
    "ternary-ecoc",
    "If decoding ignores zeros, a code errs at most 2Σε/Δ over a row's columns",
    "Paper A, Theorem 6",
    __doc__,
)
STATEMENT = (
    "On class i, Hamming decoding errs at most 2/Δ times the sum of the errors of row i's non-zero columns"
)


def all_pairs(size: int) -> Code:
    return [[(row == x) - (row == y) for x, y in combinations(range(size), 2)] for row in range(size)]


UNEVEN = [[1, 1, 1, 1], [1, -1, -1, -1], [-1, 0, 0, 0]]
CODES = [all_pairs(3), all_pairs(4), UNEVEN, [[1, 1, 1, 0, 1], [-1, -1, -1, 1, 0], [0, -1, -1, -1, -1]]]


def theorem_6(bound: CodeBound, sharp: bool = False) -> Theorem:
    theorem = divided(i, row_errors().consequent.right, [row_errors()], sharp)
    return restated(theorem, as_bound(bound.expression))


@result.claim(STATEMENT, role="printed", expect="refuted", assuming="a zero costs 1/2")
def when_zeros_cost() -> Evidence:
    word = [-1, 1, 1, 1]
    [chosen] = hamming_decode(UNEVEN, [word], zeros="half").tolist()
    errors = [int(bit * read < 0) for bit, read in zip(UNEVEN[2], word, strict=True)]
    bound = bk.bounds.ternary_ecoc.per_class(UNEVEN, errors)[2]
    what = "with rows ++++, +---, -000 and the output -+++, class 2's error"
    return refute(int(chosen != 2), exceeds=bound, what=what, code=UNEVEN, output=word, **{"class": 2})


@result.claim(STATEMENT, role="repaired", assuming="decoding ignores zeros", scope="every code")
def when_zeros_are_ignored() -> Iterator[Evidence]:
    theorem = theorem_6(bk.bounds.ternary_ecoc)
    yield theorem
    yield check_instance(theorem, example(CODES[3], 3), "the real decoder on a code of 3 classes")
    yield on_every_output(bk.bounds.ternary_ecoc, CODES)


@result.claim(
    STATEMENT,
    role="repaired",
    assuming="a zero costs 1/2, and all rows have equally many",
    scope="every such code",
)
def when_zeros_are_even() -> Iterator[Evidence]:
    def cost(row: Term) -> Term:
        return distance(row, output(ω, s)) + zeros(row) / 2

    even = assume("equally many zeros", Implies(within(a, 0, k), zeros(a) == zeros(i)), [a])
    cheapest = assume("the answer is a cheapest row", cost(answer(ω)) <= cost(i), [ω])
    wanted = nearest.at(y=lambda _: i)
    facts = [even.at(a=answer(ω)), cheapest, classes.at(y=lambda _: i)]
    theorem = theorem_6(bk.bounds.ternary_ecoc)
    yield apply(theorem, facts, [ω], only=[wanted])
    yield on_every_output(bk.bounds.ternary_ecoc, [CODES[0], CODES[1], CODES[3]], zeros="half")


@result.claim(
    "It errs at most that sum divided by ⌈Δ/2⌉, where Δ is the distance from row i to its nearest row",
    assuming="decoding ignores zeros",
    scope="every code",
)
def sharper() -> Iterator[Evidence]:
    yield theorem_6(bk.bounds.ternary_ecoc_sharp, sharp=True)
    yield on_every_output(bk.bounds.ternary_ecoc, CODES, sharp=True)
    forms = [(bk.bounds.ternary_ecoc, bk.bounds.ecoc), (bk.bounds.ternary_ecoc_sharp, bk.bounds.ecoc_sharp)]
    yield confirm(
        "the uniform forms are Theorem 5's, for l non-zero columns",
        forms,
        lambda two: two[0].uniform == two[1].uniform,
    )


@result.claim(
    "For the code of all pairs the theorem gives twice Max-Win's bound, and its sharper form that bound",
    expect="checked",
)
def max_win_follows() -> Evidence:
    def agrees(size: int) -> bool:
        errors = [[Fraction((x != y) * (x + 2 * y), 50) for y in range(size)] for x in range(size)]
        pairs = list(combinations(range(size), 2))
        by_column = [
            [errors[row][x + y - row] if row in (x, y) else 0 for x, y in pairs] for row in range(size)
        ]
        printed, sharp = (
            bk.bounds.ternary_ecoc.per_class(all_pairs(size), by_column, sharp=s) for s in (False, True)
        )
        return sharp == bk.bounds.max_win.per_class(errors) and printed == [2 * value for value in sharp]

    return check("one matrix of errors for each k ≤ 6", range(2, 7), agrees)
