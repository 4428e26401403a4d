"""Wrong class j has the share w(j) of the votes, and the right class 1 - s, where s = Σw. The vote can be
wrong only if some w(j) ≥ 1 - s. Cauchy-Schwarz turns s + w(j) ≥ 1 into a quadratic in the votes, which is a
mean over pairs of voters, and Markov's inequality does the rest. A voter may split its vote.

The last three claims are the steps by which `vote_bound` gets from out-of-bag rows to that mean. They hold
however the pairs depend on each other. That a pair's out-of-bag rows are new to it is a fact about the
training, which `vote_bound` checks and no proof here covers.
"""

from functools import cache

import boundkit as bk
from boundkit.proofs.chernoff import EACH, INDEPENDENT, factor_by_factor
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import formula, theorem

result = Result(
    "plurality-vote",
    "A vote among many classes; bets under independence",
    bk.bounds.plurality_vote.source,
    __doc__,
)

RIVALS, ANY_RIVAL, PAIRS = "(j, 1, k - 1)", "(c, 1, k - 1)", "(h, 1, N)"
WRONG, SAME = f"Sum(w[j], {RIVALS})", f"Sum(w[j]**2, {RIVALS})"
SHARES = ["k >= 2", f"ForAll(w[j] >= 0, {RIVALS})"]
SHAPE = ["0 < theta < 1", "0 <= mu < 1"]
WEIGHTS = ["N >= 1", f"ForAll(Q[h] >= 0, {PAIRS})", f"Eq(Sum(Q[h], {PAIRS}), 1)"]


def beats(rival: str) -> str:
    """A tie counts as a mistake."""
    return f"w[{rival}] >= 1 - {WRONG}"


def mean(term: str, voter: str) -> str:
    return f"(Sum({term}, ({voter}, 1, M))/M)"


def over_pairs(term: str) -> str:
    return f"Sum(Sum({term}, (b, 1, M)), (a, 1, M))/M**2"


MISTAKE = f"Exists({beats('c')}, {ANY_RIVAL})"


def loss(wrong: str, both: str, same: str) -> str:
    return formula(bk.bounds.plurality_vote, epsilon=wrong, B=both, S=same)


# The inequality.


def for_one_rival() -> Verdict:
    return theorem(f"{loss('s', 's**2', 'q')} >= 1", [*SHAPE, "x >= 1 - s", "q >= x**2"])


def never_negative() -> Verdict:
    return theorem(f"{loss('s', 's**2', 'q')} >= 0", [*SHAPE, "q >= 0"])


@result.claim(
    "If the vote is wrong or tied, then s ≥ 1/2 and s² + Σw² ≥ 1/2", scope="every number of classes"
)
def at_least_half() -> Verdict:
    return theorem(
        f"And({WRONG} >= 1/2, {WRONG}**2 + {SAME} >= 1/2)",
        [*SHARES, "1 <= c <= k - 1", beats("c")],
        "k c",
        steps=[f"w[c] <= {WRONG}", f"w[c]**2 <= {SAME}"],
        stored="vote-half",
    )


def square_of_mean() -> Verdict:
    return theorem(f"Eq({mean('v[a]', 'a')}**2, {over_pairs('v[a]*v[b]')})", ["M >= 1"], "M")


@result.claim("If w is the mean of M votes, then s² and Σw² are means over the pairs of voters", role="lemma")
def over_pairs_of_voters() -> Verdict:
    share, product = mean("v[a, j]", "a"), "v[a, j]*v[b, j]"
    both = over_pairs(f"Sum(v[a, j], {RIVALS})*Sum(v[b, j], {RIVALS})")
    return theorem(
        f"And(Eq(Sum({share}, {RIVALS})**2, {both}), "
        f"Eq(Sum({share}**2, {RIVALS}), {over_pairs(f'Sum({product}, {RIVALS})')}))",
        ["M >= 1", "k >= 2"],
        "M k",
        steps=[
            f"Eq(Sum({share}, {RIVALS}), {mean(f'Sum(v[a, j], {RIVALS})', 'a')})",
            (square_of_mean, {"v[a]": f"Sum(v[a, j], {RIVALS})"}),
            (f"ForAll(Eq({share}**2, {over_pairs(product)}), {RIVALS})", square_of_mean, {"v[a]": "v[a, j]"}),
            f"Eq(Sum({share}**2, {RIVALS}), Sum({over_pairs(product)}, {RIVALS}))",
            f"Eq(Sum({over_pairs(product)}, {RIVALS}), {over_pairs(f'Sum({product}, {RIVALS})')})",
        ],
        stored="vote-pairs",
    )


def one_square() -> Verdict:
    return theorem(f"w[c]**2 <= {SAME}", ["1 <= c <= k - 1"], "k c")


def markov() -> Verdict:
    return theorem(
        "Probability(A) <= Expectation(G)", ["G >= 0", "Implies(A, G >= 1)"], random="G", events="A"
    )


def linearity() -> Verdict:
    whole = loss("Expectation(s)", "Expectation(b)", "Expectation(q)")
    return theorem(f"Eq(Expectation({loss('s', 'b', 'q')}), {whole})", SHAPE, random="s b q")


@result.claim(
    "The vote is wrong or tied with probability at most the bound `plurality_vote`",
    scope="every number of classes, balance and shift",
)
def bound() -> Verdict:
    each, shares = loss(WRONG, f"{WRONG}**2", SAME), {"s": WRONG, "q": SAME}
    means = (f"Expectation({term})" for term in (WRONG, f"{WRONG}**2", SAME))
    return theorem(
        f"Probability({MISTAKE}) <= {loss(*means)}",
        [*SHAPE, "k >= 2"],
        "k",
        random="w",
        steps=[
            f"{SAME} >= 0",
            (never_negative, shares),
            (f"ForAll(w[c]**2 <= {SAME}, {ANY_RIVAL})", one_square, {"w[j]": "w[j]"}),
            (
                f"ForAll(Implies({beats('c')}, {each} >= 1), {ANY_RIVAL})",
                for_one_rival,
                shares | {"x": "w[c]"},
            ),
            f"Implies({MISTAKE}, {each} >= 1)",
            (linearity, shares | {"b": f"{WRONG}**2"}),
            (markov, {"A": MISTAKE, "G": each}),
        ],
        stored="plurality-vote",
    )


# From out-of-bag rows to the mean over pairs.


@result.claim(
    "If E exp(X(i)) ≤ 1 on each of a pair's rows, its wealth exp(ΣX) has a mean of at most 1",
    role="lemma",
    assuming="independence",
)
def one_pair() -> Verdict:
    factor = "Expectation(exp(X[i]))"
    return theorem(
        f"Expectation(exp(Sum(X[i], {EACH}))) <= 1",
        [*INDEPENDENT, f"ForAll({factor} <= 1, {EACH})"],
        "n",
        random="X",
        steps=[
            f"Eq(Expectation(exp(Sum(X[i], {EACH}))), Product({factor}, {EACH}))",
            (factor_by_factor, {"w[i]": factor, "c[i]": 0}),
        ],
        stored="vote-one-pair",
    )


@result.claim("A weighted mean of logarithms is at most the logarithm of the mean", role="lemma")
@cache
def concavity() -> Verdict:
    return theorem(
        f"Sum(Q[h]*log(x[h]), {PAIRS}) <= log(Sum(Q[h]*x[h], {PAIRS}))",
        [*WEIGHTS, f"ForAll(x[h] > 0, {PAIRS})"],
        "N",
        stored="vote-concavity",
    )


@result.claim("A weighted geometric mean of wealths whose means are at most 1 is another", role="lemma")
def all_pairs() -> Verdict:
    logarithm, arithmetic = f"Sum(Q[h]*log(W[h]), {PAIRS})", f"Sum(Q[h]*W[h], {PAIRS})"
    return theorem(
        f"Expectation(exp({logarithm})) <= 1",
        [*WEIGHTS, f"ForAll(And(W[h] > 0, Expectation(W[h]) <= 1), {PAIRS})"],
        "N",
        random="W",
        steps=[
            (concavity, {"x[h]": "W[h]"}),
            f"exp({logarithm}) <= {arithmetic}",
            f"Expectation({arithmetic}) <= 1",
        ],
        stored="vote-all-pairs",
    )
