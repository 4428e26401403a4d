"""The setting of the pairwise theorems, in the logic.

There are k classes, numbered by their place in the scheme's order, and the true class is i. At outcome ω the
classifier of the pair a < b chooses a if W(ω, a, b). The directed error against j is e(j).
"""

from collections.abc import Callable
from functools import cache

import sympy

from boundkit.theorems.evidence import NotEstablished
from boundkit.theorems.logic.probability import N, Pr, expectation, independent_of, is_outcome, union_bound, ω
from boundkit.theorems.logic.rules import Theorem, assume, define
from boundkit.theorems.logic.sums import by_parts, pick, scaled, term_at_most_sum
from boundkit.theorems.logic.sympy_terms import from_sympy
from boundkit.theorems.logic.tactics import Fact, derive, induction, summed
from boundkit.theorems.logic.terms import (
    And,
    Function,
    If,
    Implies,
    Lambda,
    Meaning,
    Operand,
    Or,
    Sum,
    Term,
    as_term,
    integers,
    reals,
    substitute,
    within,
)

k, i, j, a, b, t, n, d = integers("k i j a b t n d")
W = Function("W", 3, "bool")
e = Function("e")
"""`e(j)` is the true class's error against class j."""

_is_match = And(within(a, 0, k), within(b, 0, k), a != b)
beats = define("beats", [ω, a, b], And(_is_match, If(a < b, W(ω, a, b), ~W(ω, b, a))))
"""`beats(ω, a, b)` says that class a wins its match with class b."""
forced_beats = define("forced_beats", [ω, a, b], And(_is_match, Or(a == i, And(b != i, beats(ω, a, b)))))
"""The same tournament with the true class made to win: it reads only don't-care results."""
votes = define("votes", [ω, a], Sum(b, 0, k, beats(ω, a, b)))
losses = Sum(j, 0, k, beats(ω, j, i))
"""The number of matches that the true class loses."""


def is_opponent(other: Operand) -> Term:
    """The statement that `other` is a class, and not the true one."""
    return And(within(other, 0, k), other != i)


true_class = assume("classes", And(k >= 2, within(i, 0, k)))
"""The hypothesis that k ≥ 2, and that i is one of the classes."""
directed_errors = assume("directed errors", Implies(is_opponent(j), Pr(beats(ω, j, i)) == e(j)), [j])
"""The hypothesis that e(j) is the chance that j beats the true class."""
errors_nonnegative = assume("errors", Implies(is_opponent(j), e(j) >= 0), [j])

[ε] = reals("ε")
uniform_errors = assume("uniform errors", Implies(is_opponent(j), e(j) == ε), [j])
"""The hypothesis that each e(j) is ε."""

# D(ω) is an outcome with ω's don't-care results, say the first such. Knowing D is then knowing those results.
D = Function("D", 1, "int")
labels = assume("D names an outcome", Implies(is_outcome, within(D(ω), 0, N)), [ω])
same_dont_care = assume(
    "with the same don't-care results",
    Implies(And(is_outcome, a != i, b != i), beats(ω, a, b) == beats(D(ω), a, b)),
    [ω, a, b],
)
independence = assume("independence", independent_of(beats(ω, j, i), D(ω), d), [j, d])
"""The hypothesis that each error of the true class is independent of the matches that it does not play."""

# r(1), ..., r(k-1) are the opponents from the largest error to the smallest, and rank is its inverse.
r, rank = Function("r", 1, "int"), Function("rank", 1, "int")
listed = assume("r lists opponents", Implies(within(t, 1, k), And(is_opponent(r(t)), rank(r(t)) == t)), [t])
ranked = assume("each once", Implies(is_opponent(j), And(within(rank(j), 1, k), r(rank(j)) == j)), [j])
largest_first = assume("largest error first", Implies(within(t, 1, k - 1), e(r(t + 1)) <= e(r(t))), [t])


def among_worst(count: Operand, other: Operand) -> Term:
    """`other` is one of the `count` opponents with the largest errors."""
    return And(is_opponent(other), rank(other) <= count)


def over_opponents(value: Operand) -> Term:
    """The sum of a term in j over the classes j other than i."""
    return Sum(j, 0, k, (j != i) * value)


@cache
def votes_and_losses() -> Theorem:
    """The true class's votes and losses add up to k - 1."""
    each = summed(j, 0, k, beats(ω, i, j) + beats(ω, j, i) == 1 - (j == i), [true_class, beats])
    return derive(votes(ω, i) + losses == k - 1, [each, pick(j, 0, k, i), votes])


@cache
def each_loss() -> Theorem:
    """The loss to j, if there is one, is among the `losses`."""
    return term_at_most_sum(losses, j)


def error_needs_a_loss(wrong: Term, using: list[Fact]) -> Theorem:
    """Pr[wrong] is at most the row's sum, if `using` shows that the event `wrong` needs a lost match."""
    return derive(Pr(wrong) <= over_opponents(e(j)), [union_bound(wrong, losses, using), mean_losses()])


@cache
def mean_losses() -> Theorem:
    """The mean number of `losses` is the row's sum."""
    never = expectation(as_term(beats(ω, i, i), "int") == 0, [beats])
    return summed(j, 0, k, Pr(beats(ω, j, i)) == (j != i) * e(j), [directed_errors, never])


def as_bound(expression: sympy.Expr, *, diagonal: bool = False, **meanings: Meaning) -> Term:
    """A class's bound from `bk.bounds`, which numbers classes from 1. `diagonal` reads entry [i, i] as 0."""

    def of_true_class(entry: Callable[[Term], Term]) -> Callable[[Term, Term], Term]:
        def read(row: Term, column: Term) -> Term:
            if row is not i + 1:
                raise NotEstablished(f"{expression} reads the errors of another class than i")
            return entry(column)

        return read

    error = of_true_class(lambda other: (other - 1 != i) * e(other - 1) if diagonal else e(other - 1))
    order = of_true_class(lambda at: r(at) + 1)
    return from_sympy(expression, k=k, i=i + 1, j=j + 1, epsilon=error, r=order, **meanings)


def as_uniform(expression: sympy.Expr) -> Term:
    """A bound's `uniform` form, in k and ε."""
    return from_sympy(expression, k=k, epsilon=ε)


@cache
def _reindexing() -> Theorem:
    F = Function("F")
    one_more = among_worst(n + 1, j) * F(j) == among_worst(n, j) * F(j) + (j == r(n + 1)) * F(j)
    facts = [
        summed(j, 0, k, one_more, [ranked, listed.at(t=n + 1)], when=within(n, 0, k - 1)),
        summed(j, 0, k, among_worst(0, j) * F(j) == 0, [ranked]),
        pick(j, 0, k, r(n + 1), F(j)),
        listed.at(t=n + 1),
    ]
    goal = Sum(t, 1, n + 1, F(r(t))) == Sum(j, 0, k, among_worst(n, j) * F(j))
    return induction(n, goal, facts, when=n < k)


def in_rank_order(value: Operand, count: Operand = n) -> Theorem:
    """A term in j, summed over r(1), ..., r(count), is its sum over the classes `among_worst(count, j)`."""
    return _reindexing().at(F=Lambda([j], value), n=count)


def worst_first(chance: Term, share: Operand, using: list[Fact]) -> Theorem:
    """Σ e(j)·chance(j) <= Σ share(t)·e(r(t)), for a term `chance` in j and a term `share` in t.

    For 1 <= n < k, `using` must bound the chances of the n worst opponents by the first n shares.
    """
    excess = substitute(chance, {j: r(t)}) - share
    so_far = Sum(t, 1, n + 1, excess)
    behind = derive(so_far <= 0, [*using, in_rank_order(chance)], when=within(n, 1, k))
    facts = [
        by_parts(t, k - 1, e(r(t)), excess, [behind, largest_first.at(t=n)], n),
        behind.at(n=k - 1),
        scaled(e(r(k - 1)), substitute(so_far, {n: k - 1}) <= 0),
        errors_nonnegative.at(j=r(k - 1)),
        listed.at(t=k - 1),
        in_rank_order(e(j) * chance, k - 1),
        summed(j, 0, k, among_worst(k - 1, j) * e(j) * chance == (j != i) * e(j) * chance, [ranked]),
        true_class,
    ]
    return derive(over_opponents(e(j) * chance) <= Sum(t, 1, k, share * e(r(t))), facts)
