"""Paper A asks whether anything really beats One-vs-All. A black-box analysis cannot say, and this file does
not: different reductions pose different binary problems, so their binary errors differ. `boundkit compare`
measures it.

What can be said is what each reduction guarantees from the same binary error ε, when outputs are +1 or -1 and
a tie counts as wrong. One wrong column makes One-vs-All tie, so its worst case is kε. A Hadamard code stays
under 4ε for every k that is a power of two, by Theorem 5.
"""

from fractions import Fraction

import numpy as np

import boundkit as bk
from boundkit.reductions.designs import make_code
from boundkit.theorems import Evidence, Result, check

result = Result("one-vs-all", "What One-vs-All guarantees, beside a code", "Paper A, open problem 5", __doc__)
DECODING = "Hamming decoding of outputs ±1, a tie counting as wrong"


@result.claim(
    "One-vs-All's worst case is the sum of its columns' errors, capped at 1",
    assuming=DECODING,
    expect="checked",
)
def one_error_is_enough() -> Evidence:
    def holds(k: int) -> bool:
        errors = [Fraction(column + 1, 40) for column in range(k)]
        return bk.worst_case(2 * np.eye(k, dtype=int) - 1, errors).per_class == [min(1, sum(errors))] * k

    return check("one list of unequal errors for each k ≤ 10", range(2, 11), holds)


@result.claim(
    "With every column erring ε, a Hadamard code's worst case is 4ε(k - 1)/k",
    assuming=[DECODING, "that is at most 1"],
    expect="checked",
)
def a_code_does_not_grow() -> Evidence:
    def holds(k: int) -> bool:
        code, error = make_code("hadamard", k), Fraction(1, 100)
        return bk.worst_case(code, [error] * code.shape[1]).value == 4 * error * (k - 1) / k

    return check("k = 4, 8 and 16, with ε = 1/100", [4, 8, 16], holds)
