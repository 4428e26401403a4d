"""A classifier has the true error R, and the error r on the sample. The mean of exp(m kl(r, R)) is at most
2√m, by Maurer's bound on a sum. So with probability 1 - δ, its average under the prior p is at most 2√m/δ.
On that event, which does not mention the posterior, a change of measure bounds the posterior's average of
kl(r, R), and kl is convex.

The posterior Q is any random weights. They may depend on the sample in any way, and so be the worst for it.
A true error may be 0 or 1, and a weight 0.
"""

from functools import cache

import boundkit as bk
from boundkit.proofs.binomial_test_set import COUNT, COUNTS, count_is_binomial, mass
from boundkit.proofs.hoeffding import EXAMPLES
from boundkit.proofs.occam import CLASS, PRIOR, SAMPLES, SEEN
from boundkit.prover import Verdict
from boundkit.theorems import Result
from boundkit.theorems.guided_proofs import formula, theorem

result = Result("pac-bayes-kl", "PAC-Bayes-kl, under independence", bk.bounds.pac_bayes_kl.source, __doc__)


def average(term: str) -> str:
    return f"Sum(Q[h]*({term}), {CLASS})"


def has_kl(r: str, R: str) -> str:
    return f"And(0 <= {r} <= 1, 0 <= {R} <= 1, Or({R} > 0, {r} <= 0), Or({R} < 1, {r} >= 1))"


def plane(r: str, R: str) -> str:
    return f"{r}*log(u) + (1 - {r})*log(v) + 1 - {R}*u - (1 - {R})*v"


POSTERIOR = ["N >= 1", f"ForAll(Q[h] >= 0, {CLASS})", f"Eq(Sum(Q[h], {CLASS}), 1)"]
PAIRS = [*POSTERIOR, f"ForAll({has_kl('r[h]', 'R[h]')}, {CLASS})"]
SURPRISE = "Piecewise((Q[h]*log(Q[h]/p[h]), Q[h] > 0), (0, True))"
DIVERGENCE = f"Sum({SURPRISE}, {CLASS})"
EMPIRICAL, TRUE, AVERAGE_KL = average("r[h]"), average("R[h]"), average("kl(r[h], R[h])")
LIKELIEST = "binomial(m, k)*(k/m)**k*(1 - k/m)**(m - k)"
WEIGHTED = f"{mass('k')}*exp(m*kl(k/m, p))"
TOUCHING = {"u": "(1 - (1 - t)*(1 - q)/(1 - z))/t", "v": "(1 - q)/(1 - z)"}


# One classifier.


@cache
def kl_is_finite() -> Verdict:
    steps = ["Eq(Expectation(K), m*p)", "Implies(p <= 0, Eq(K, 0))", "Implies(p >= 1, Eq(m - K, 0))"]
    return theorem(has_kl("K/m", "p"), ["m >= 1", *COUNT], "m K", random="K", steps=steps)


def kl_is_bounded() -> Verdict:
    return theorem(
        "0 <= exp(m*kl(r, R)) <= exp(-m*log_or_0(R*(1 - R)))",
        [has_kl("r", "R"), "m >= 1"],
        steps=[
            "Implies(R <= 0, Eq(kl(r, R), 0))",
            "Implies(R >= 1, Eq(kl(r, R), 0))",
            "Implies(0 < R < 1, kl(r, R) <= -log(R*(1 - R)))",
        ],
    )


def each_count() -> Verdict:
    return theorem(f"Eq({WEIGHTED}, {LIKELIEST})", ["m >= 1", "0 <= k <= m", "0 < p < 1"], "m k")


def maurers_sum() -> Verdict:
    return theorem(f"Sum({LIKELIEST}, {COUNTS}) <= 2*sqrt(m)", ["m >= 1"], "m")


@result.claim("For a binomial count K, E exp(m kl(K/m, p)) ≤ 2√m", role="lemma")
@cache
def maurer() -> Verdict:
    moment = "exp(m*kl(K/m, p))"
    return theorem(
        f"Expectation({moment}) <= 2*sqrt(m)",
        ["m >= 1", *COUNT],
        "m K",
        random="K",
        steps=[
            (kl_is_finite, {}),
            f"Implies(Or(p <= 0, p >= 1), Eq({moment}, 1))",
            f"Implies(0 < p < 1, Eq(Expectation({moment}), Sum({WEIGHTED}, {COUNTS})))",
            (f"Implies(0 < p < 1, ForAll(Eq({WEIGHTED}, {LIKELIEST}), {COUNTS}))", each_count, {}),
            f"Implies(0 < p < 1, Eq(Sum({WEIGHTED}, {COUNTS}), Sum({LIKELIEST}, {COUNTS})))",
            (maurers_sum, {}),
        ],
        stored="maurer",
    )


# kl is convex: it lies above some planes, and one of them touches it.


def above_planes() -> Verdict:
    return theorem(
        f"kl(r, R) >= {plane('r', 'R')}",
        [has_kl("r", "R"), "u > 0", "v > 0"],
        steps=[
            "Implies(r > 0, log(R*u/r) <= R*u/r - 1)",
            "Implies(r < 1, log((1 - R)*v/(1 - r)) <= (1 - R)*v/(1 - r) - 1)",
        ],
    )


def above_planes_on_average() -> Verdict:
    each = f"ForAll(kl(r[h], R[h]) >= {plane('r[h]', 'R[h]')}, {CLASS})"
    steps = [(each, above_planes, {"r": "r[h]", "R": "R[h]"})]
    return theorem(f"{AVERAGE_KL} >= {plane(EMPIRICAL, TRUE)}", [*PAIRS, "u > 0", "v > 0"], "N", steps=steps)


def touching() -> Verdict:
    u, v = TOUCHING.values()
    steps = [f"Implies(q > 0, log({u}) >= log(q/z))"]
    return theorem(f"q*log({u}) + (1 - q)*log({v}) >= kl(q, z)", ["0 <= q < z < t <= 1"], steps=steps)


def convexity() -> Verdict:
    return theorem(
        f"kl(q, z) <= {AVERAGE_KL}",
        [*PAIRS, f"Eq({EMPIRICAL}, q)", f"Eq({TRUE}, t)", "0 <= q < z < t <= 1"],
        "N",
        steps=[(above_planes_on_average, TOUCHING), (touching, {})],
    )


# Every posterior at once. Nothing here is random.


@result.claim("If Σp exp(f) ≤ Z, then ΣQf ≤ KL(Q, p) + log Z", role="lemma")
@cache
def change_of_measure() -> Verdict:
    ratio = "p[h]*exp(f[h])/(Z*Q[h])"
    return theorem(
        f"{average('f[h]')} <= {DIVERGENCE} + log(Z)",
        [*POSTERIOR, PRIOR[0], "Z > 0", f"Sum(p[h]*exp(f[h]), {CLASS}) <= Z"],
        "N",
        steps=[
            f"ForAll(Implies(Q[h] > 0, log({ratio}) <= {ratio} - 1), {CLASS})",
            f"ForAll(Q[h]*f[h] <= {SURPRISE} + Q[h]*log(Z) + p[h]*exp(f[h])/Z - Q[h], {CLASS})",
        ],
        stored="change-of-measure",
    )


@cache
def in_range() -> Verdict:
    claim = f"And(0 <= {EMPIRICAL} <= 1, {TRUE} <= 1, {DIVERGENCE} >= 0)"
    return theorem(claim, [*PAIRS, *PRIOR], "N", steps=[(change_of_measure, {"f[h]": 0, "Z": 1})])


@result.claim(
    "If Σp exp(m kl(r, R)) ≤ Z, every posterior has ΣQR ≤ KlInverse(ΣQr, (KL(Q, p) + log Z)/m)", role="lemma"
)
@cache
def for_every_posterior() -> Verdict:
    allowed = f"({DIVERGENCE} + log(Z))/m"
    limit = f"KlInverse({EMPIRICAL}, {allowed})"
    between = {"q": EMPIRICAL, "t": TRUE, "z": f"({limit} + {TRUE})/2"}
    return theorem(
        f"{TRUE} <= {limit}",
        [*PAIRS, *PRIOR, "m >= 1", "Z >= 1", f"Sum(p[h]*exp(m*kl(r[h], R[h])), {CLASS}) <= Z"],
        "N",
        steps=[
            (in_range, {}),
            f"Eq({average('m*kl(r[h], R[h])')}, m*{AVERAGE_KL})",
            (change_of_measure, {"f[h]": "m*kl(r[h], R[h])"}),
            f"{AVERAGE_KL} <= {allowed}",
            (f"Implies({TRUE} > {limit}, kl({EMPIRICAL}, {between['z']}) <= {allowed})", convexity, between),
        ],
        stored="every-posterior",
    )


# The theorem.


def markov() -> Verdict:
    whole, each = f"Sum(p[h]*W[h], {CLASS})", f"ForAll(And(W[h] >= 0, Expectation(W[h]) <= c), {CLASS})"
    return theorem(
        f"Probability({whole} > c/delta) <= delta",
        [*PRIOR, "N >= 1", "c > 0", "delta > 0", each],
        "N",
        random="W",
        steps=[
            f"{whole} >= 0",
            f"Probability({whole} > c/delta) <= Expectation({whole})*delta/c",
            f"Expectation({whole}) <= c",
        ],
    )


@result.claim(
    "With probability 1 - δ, every posterior's true error is at most the bound `pac_bayes_kl`",
    role="printed",
    assuming="independence",
    scope="every sample size and finite class, with losses of 0 or 1",
)
def bound() -> Verdict:
    count, moment = f"Sum(L[h, i], {EXAMPLES})", f"exp(m*kl({SEEN}, R[h]))"
    holds = f"{TRUE} <= {formula(bk.bounds.pac_bayes_kl, epsilon=average(SEEN), D=DIVERGENCE)}"
    under_prior, Z = f"Sum(p[h]*{moment}, {CLASS})", "2*sqrt(m)/delta"
    losses = f"ForAll(Distributed(L[h, i], Bernoulli(R[h])), {EXAMPLES}, {CLASS})"
    own, drawn = {"K": count, "p": "R[h]"}, {"r[h]": SEEN, "Q[h]": "Q[h]"}

    def each(statement: str) -> str:
        return f"ForAll({statement}, {CLASS})"

    return theorem(
        f"Probability({holds}) >= 1 - delta",
        [*SAMPLES, *PRIOR, *POSTERIOR, each("0 <= R[h] <= 1"), losses],
        "m N L",
        random="L Q",
        steps=[
            (
                each(f"Distributed({count}, Binomial(m, R[h]))"),
                count_is_binomial,
                {"L[i]": "L[h, i]", "p": "R[h]"},
            ),
            (each(has_kl(SEEN, "R[h]")), kl_is_finite, own),
            (
                each(f"0 <= {moment} <= exp(-m*log_or_0(R[h]*(1 - R[h])))"),
                kl_is_bounded,
                {"r": SEEN, "R": "R[h]"},
            ),
            (each(f"Expectation({moment}) <= 2*sqrt(m)"), maurer, own),
            (markov, {"W[h]": moment, "c": "2*sqrt(m)"}),
            (in_range, drawn),
            f"log({Z}) >= 0",
            (f"Implies({under_prior} <= {Z}, {holds})", for_every_posterior, drawn | {"Z": Z}),
            f"Probability({holds}) >= 1 - Probability({under_prior} > {Z})",
        ],
        stored="pac-bayes-kl",
    )
