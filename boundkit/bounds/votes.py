"""The error of a vote among classifiers, from what pairs of its voters do."""

from sympy import Rational, Symbol

from boundkit.bounds.bound import Bound
from boundkit.notation.symbols import epsilon

both, same = Symbol("B", nonnegative=True), Symbol("S", nonnegative=True)
balance, shift = Symbol("theta", positive=True), Symbol("mu", nonnegative=True)

plurality_vote = Bound(
    "plurality_vote",
    ((both - 2 * shift * epsilon + shift**2) / balance + same / (1 - balance)) / (1 - shift) ** 2,
    conditions=[same <= both, both <= epsilon, epsilon <= 1, balance < 1, shift < 1],
    defaults={"theta": Rational(1, 2), "mu": 0},
    aliases={"wrong": "epsilon", "both_wrong": "B", "same_wrong": "S", "balance": "theta", "shift": "mu"},
    title="Second-order bound for a vote among many classes",
    quantity="the error of the class with the most votes, however ties are broken",
    legend={
        "epsilon": "the chance that a voter drawn at random is wrong",
        "B": "the chance that two voters, drawn with replacement, are both wrong",
        "S": "the chance that they both name the same wrong class",
        "theta": "any balance between the two",
        "mu": "any shift",
    },
    source="boundkit; for two classes it is the second-order bound of Masegosa, Lorenzen, Igel and Seldin "
    "(NeurIPS 2020)",
    proved_in="plurality-vote",
)
