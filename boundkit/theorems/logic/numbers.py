"""Powers, the rounded-up logarithm and binomial coefficients, by recursion, with their basic lemmas."""

from functools import cache

from boundkit.theorems.logic.rules import Theorem, recursive, unfold
from boundkit.theorems.logic.sums import scaled
from boundkit.theorems.logic.tactics import algebra, derive, induction, induction_hypothesis
from boundkit.theorems.logic.terms import And, If, Implies, integers, reals, within

m, n, r = integers("m n r")
[x] = reals("x")

power2 = recursive("power2", [n], 1, lambda previous: 2 * previous())
"""`power2(n)` is 2ⁿ, and 1 for n ≤ 0."""
ceil_log2 = recursive(
    "ceil_log2", [n], 0, lambda previous: If(n + 1 <= power2(previous()), previous(), previous() + 1)
)
"""`ceil_log2(n)` is ⌈log₂ n⌉, for n ≥ 1."""
power = recursive("power", [n, x], 1, lambda previous: x * previous(x), "real")
"""`power(n, x)` is xⁿ, and 1 for n ≤ 0."""
binomial = recursive("binomial", [n, r], If(r == 0, 1, 0), lambda previous: previous(r) + previous(r - 1))
"""`binomial(n, r)` is the binomial coefficient C(n, r), for n ≥ 0."""


@cache
def powers_exceed() -> Theorem:
    """2^n > n, for n >= 0."""
    return induction(n, power2(n) > n)


@cache
def powers_grow() -> Theorem:
    """2^r <= 2^n and, if r < n, 2·2^r <= 2^n, for 0 <= r <= n."""
    goal = And(power2(r) <= power2(n), Implies(r < n, 2 * power2(r) <= power2(n)))
    return induction(n, goal, [powers_exceed()], when=within(r, 0, n + 1))


@cache
def ceil_log2_is_least() -> Theorem:
    """With l = ceil_log2(n): n <= 2^l, and l is the least such, and l < n, for n >= 1."""
    level = ceil_log2(n)
    least = Implies(level > 0, And(power2(level - 1) < n, level < n))
    facts = [powers_exceed().at(n=level), derive(power2(level + 1) == 2 * power2(level), when=level >= 0)]
    return induction(n, And(level >= 0, n <= power2(level), least), facts)


@cache
def binomial_signs() -> Theorem:
    """C(n, r) >= 1 if 0 <= r <= n, and is 0 otherwise, for n >= 0."""
    return induction(n, If(within(r, 0, n + 1), binomial(n, r) >= 1, binomial(n, r) == 0), for_all=[r])


@cache
def binomial_grows() -> Theorem:
    """C(m, r) <= C(n, r), for 0 <= m <= n."""
    return induction(n, binomial(m, r) <= binomial(n, r), [binomial_signs().at(r=r - 1)], within(m, 0, n + 1))


@cache
def binomial_edges() -> Theorem:
    """C(n, 0) = 1 and C(n, 1) = n, for n >= 0."""
    return induction(n, And(binomial(n, 0) == 1, binomial(n, 1) == n), [binomial_signs().at(r=-1)])


@cache
def powers_shrink() -> Theorem:
    """0 <= x^n <= 1 and, if n >= 1, x^n <= x, for 0 <= x <= 1."""
    goal = And(power(n, x) >= 0, power(n, x) <= 1, Implies(n >= 1, power(n, x) <= x))
    return induction(n, goal, [scaled(x, power(n, x) >= 0), scaled(x, power(n, x) <= 1)], And(x >= 0, x <= 1))


@cache
def binomial_shrinks() -> Theorem:
    """C(m, r) <= x^r·C(n, r), for 0 <= m <= x·n and 0 <= x <= 1."""
    goal, setting = (
        binomial(m, r) <= power(r, x) * binomial(n, r),
        And(m >= 0, n >= 0, x >= 0, x <= 1, m <= x * n),
    )
    small, large = binomial_ratio().at(n=m), binomial_ratio()
    facts = [small, large, scaled(x * power(r, x), large.conclusion.args[1]), binomial_signs().at(n=m)]
    facts += [scaled(binomial(m, r), m - r <= x * (n - r)), scaled(x * (n - r), goal), scaled(r, x <= 1)]
    facts += [scaled(x, n - r >= 0), scaled(n, x <= 1)]
    larger = x * power(r, x) * binomial(n, r + 1)
    within_n = derive(
        (r + 1) * binomial(m, r + 1) <= (r + 1) * larger, facts, And(setting, goal, within(r, 0, n))
    )
    divided = algebra(binomial(m, r + 1) <= larger, [within_n], And(setting, goal, within(r, 0, n)))
    facts = [divided, binomial_edges(), binomial_edges().at(n=m)]
    facts.append(scaled(binomial(n, r + 1), power(r + 1, x) == x * power(r, x)))
    return induction(r, goal, facts, And(setting, r <= n))


@cache
def binomial_absorption() -> Theorem:
    """n·C(n - 1, r - 1) = r·C(n, r) and n·C(n - 1, r) = (n - r)·C(n, r), for n >= 0."""
    pascal = binomial(n, r) == binomial(n - 1, r) + binomial(n - 1, r - 1)
    goal = And(
        n * binomial(n - 1, r - 1) == r * binomial(n, r), n * binomial(n - 1, r) == (n - r) * binomial(n, r)
    )
    facts = [
        unfold(binomial(n, r)),
        binomial_ratio().at(n=n - 1, r=r - 1),
        scaled(r, pascal),
        scaled(n, pascal),
    ]
    return derive(goal, facts, when=n >= 0)


@cache
def binomial_ratio() -> Theorem:
    """(r + 1)·C(n, r + 1) = (n - r)·C(n, r), for n >= 0."""
    goal = (r + 1) * binomial(n, r + 1) == (n - r) * binomial(n, r)
    pascal = [unfold(binomial(n + 1, column)).conclusion for column in (r, r + 1)]
    facts = [
        scaled(n + 1 - r, pascal[0]),
        scaled(r + 1, pascal[1]),
        induction_hypothesis(goal, for_all=[r]).at(r=r - 1),
    ]
    return induction(n, goal, facts, for_all=[r])
