"""The weights are independent and normal, with mean μ and deviation σ.

The printed argument uses Facts 1(1) and 1(2), which need weights that are not negative, and normal weights
can be. LB then has a positive density at 0, so the mean of UB/LB does not exist; that remark is in prose.
And for fixed μ and σ the printed bound turns negative as n grows.

To repair it, clip the weights at 0, read 0/0 as 1, and ask that μ > a = 2σ·sqrt(ln n). A weight lies beyond
a on a given side of μ with chance at most 1/n². If none does, UB/LB ≤ (μ + a)/(μ - a); and otherwise
UB/LB ≤ ℓ.
"""

from collections.abc import Iterator
from fractions import Fraction

import boundkit as bk
from boundkit.proofs import fact_1, fact_2
from boundkit.proofs.fact_3 import at_random, for_random, weight
from boundkit.theorems import Cited, Evidence, Result, refute
from boundkit.theorems.logic import (
    FINITE_LAW,
    PATIENCE,
    And,
    E,
    Function,
    If,
    Implies,
    Max,
    Model,
    Pr,
    Term,
    Theorem,
    algebra,
    as_term,
    assume,
    certify,
    derive,
    exp,
    expectation,
    linearity,
    log,
    power2,
    reals,
    restated,
    scaled,
    sqrt,
    summed,
    term_at_most_sum,
    total_one,
    within,
    ω,
)
from boundkit.theorems.pairing import (
    LB,
    UB,
    as_bound,
    ell,
    game,
    in_order,
    j,
    n,
    nonnegative,
    over_nodes,
    sizes,
    t,
    tied,
    w,
)

result = Result(
    "normal-gap",
    "For clipped normal weights, the ratio is near 1 if σ·sqrt(ln n) is far below μ and n is large",
    "Paper B, section 5.3",
    __doc__,
)


@result.claim(
    "In the printed proof: UB/LB ≤ log2 n, for any weights that a normal law can give",
    role="printed",
    expect="refuted",
)
def as_printed() -> Evidence:
    # bk.bounds refuses negative weights, so the two definitions are evaluated in the logic.
    row = [Fraction(-9, 10), Fraction(1), Fraction(1)]
    model = Model({ell: 2, n: 4, w: lambda rank: row[rank - 1]})
    ratio = model(as_bound(bk.bounds.pairing_upper) / as_bound(bk.bounds.pairing_lower))
    return refute(ratio, exceeds=2, what="for n = 4 and the weights -9/10, 1, 1, UB/LB", n=4, weights=row)


@result.claim(
    "The printed bound (μ + a)/(μ - a) is negative once n is so large that a exceeds μ",
    role="lemma",
    scope="every μ > 0",
)
def turns_negative() -> Evidence:
    return bk.prove("(mu + a)/(mu - a) < 0", assuming=["mu > 0", "a > mu"], timeout=PATIENCE)


μ, σ = reals("μ σ")
spread = 2 * σ * sqrt(log(n))
drawn, source = Function("drawn", 2), Function("source", 2, "int")
is_node = within(j, 1, n)
above, below = drawn(ω, j) > μ + spread, drawn(ω, j) < μ - spread
tail = exp(-(spread * spread) / (2 * σ * σ))

law = assume("the law", And(σ > 0, μ > spread))
tails = assume("normal tails", Implies(is_node, And(Pr(above) <= tail, Pr(below) <= tail)), [j])
clipped = assume(
    "each sorted weight is a drawn one, clipped",
    Implies(is_node, And(within(source(ω, j), 1, n), weight(ω, j) == Max(0, drawn(ω, source(ω, j))))),
    [ω, j],
)
ratio = at_random(If(LB == 0, 1, UB / LB))


def strays_are_rare() -> tuple[Term, Theorem]:
    strays = over_nodes(as_term(above, "int") + below)
    small = certify(tail <= 1 / (n * n), [n >= 2, σ > 0])
    each = summed(j, 1, n, E(strays.summand) <= 2 / (n * n), [tails, small, law, sizes()])
    total = derive(E(strays) <= (n - 1) * (2 / (n * n)), [each, linearity(strays), sizes()])
    return strays, algebra(E(strays) <= 2 / n, [total, sizes()], name="the union bound over the weights")


@result.claim(
    "With a = 2σ·sqrt(ln n), E[UB/LB] ≤ (μ + a)/(μ - a) + 2ℓ/n",
    role="repaired",
    assuming="normal weights are clipped at 0, 0/0 is 1, and μ > a",
    scope="every n = 2^ℓ",
)
def repaired() -> Iterator[Evidence]:
    strays, rare = strays_are_rare()
    smallest, largest, usual = weight(ω, 1), weight(ω, n - 1), (μ + spread) / (μ - spread)
    positive = derive(spread >= 0, [certify(spread >= 0, [n >= 2, σ > 0]), law, sizes()])
    ends = [
        fact
        for rank in (1, n - 1)
        for fact in (clipped.at(j=rank), term_at_most_sum(strays, source(ω, rank)))
    ]
    near = derive(
        And(smallest >= μ - spread, largest <= μ + spread), [*ends, law, positive, sizes()], strays < 1
    )

    facts = [fact_1.lower_at_least(), fact_1.ends(), fact_2.ratio_at_most(), nonnegative]
    always = for_random(tied(derive(If(LB == 0, 1, UB / LB) <= ell, [*facts, all_zero()])))
    by_ends = for_random(derive(And(LB > 0, w(n - 1) / w(1) >= UB / LB), [fact_1.ratio_at_most()], w(1) > 0))
    quotient = algebra(
        And(usual >= 1, Implies(strays < 1, largest / smallest <= usual)), [near, law, positive]
    )
    facts = [
        always,
        by_ends,
        quotient,
        near,
        law,
        *ends[:2],
        sizes(),
        scaled(ell, strays >= 1),
        scaled(ell, strays >= 0),
    ]
    mean = expectation(ratio <= usual + ell * strays, facts, name="the ratio is usual unless a weight strays")
    facts = [mean, rare, scaled(ell, rare.conclusion), total_one, scaled(usual, total_one.conclusion), game]
    yield restated(
        derive(E(ratio) <= usual + 2 * ell / n, facts), as_bound(bk.bounds.normal_ratio, mu=μ, sigma=σ)
    )
    yield Cited("a normal number exceeds its mean by a with chance at most exp(-a²/(2σ²))")
    yield FINITE_LAW


def all_zero() -> Theorem:
    """If the largest weight is 0, so is LB."""
    rank = power2(t + 1) - 1
    facts = [in_order().at(j=1, c=rank), in_order().at(j=rank, c=n - 1), nonnegative, sizes()]
    return summed(t, 0, ell, w(rank) == 0, facts, when=w(n - 1) <= 0)
