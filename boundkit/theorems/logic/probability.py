"""Probability on a finite space: outcome ω, one of 0..N-1, has probability p(ω).

Finitely many classifiers have finitely many joint outputs, so nothing is lost. Each rule checks its
premises, and is proved from the kernel's rules.
"""

from collections.abc import Iterable
from functools import cache

from boundkit.theorems.evidence import Cited
from boundkit.theorems.logic.rules import Theorem, assume, exchange
from boundkit.theorems.logic.sums import regroup, scaled
from boundkit.theorems.logic.tactics import Fact, apply, derive, summed
from boundkit.theorems.logic.terms import (
    And,
    Function,
    Implies,
    Lambda,
    Operand,
    Sum,
    Term,
    as_term,
    build,
    integers,
    within,
)

ω = integers("ω")[0]
"""The outcome, an integer."""
N = integers("N")[0]
"""The number of outcomes."""
p = Function("p")
"""`p(ω)` is the chance of the outcome `ω`."""
is_outcome = within(ω, 0, N)
"""The statement `0 <= ω < N`."""
FINITE_LAW = Cited(
    "some finite law gives finitely many quantities the means that they have under any other "
    "(Carathéodory's theorem)"
)
"""Evidence to add where a claim is about real-valued quantities, whose law need not be finite."""


def E(value: Operand) -> Term:
    """The mean of a term in the outcome `ω`."""
    return Sum(ω, 0, N, p(ω) * value)


def Pr(event: Operand) -> Term:
    """The probability of an event.

    Parameters
    ----------
    event
        A statement about the outcome `ω`. The outcomes are those below `N`, and have the chances `p(ω)`.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, Pr, ω
    >>> wrong = Function("wrong", 1, "bool")
    >>> Pr(wrong(ω)) <= 1
    Pr[wrong(ω)] ≤ 1
    """
    return E(as_term(event, "bool"))


nonnegative = assume("probabilities", Implies(is_outcome, p(ω) >= 0), [ω])
total_one = assume("total probability", Sum(ω, 0, N, p(ω)) == 1)
"""The hypothesis that the chances add up to 1."""


def expectation(relation: Term, using: Iterable[Fact] = (), when: Operand = True, name: str = "") -> Theorem:
    """Prove X <= Y or X = Y at every outcome ω, and conclude the same of E[X] and E[Y]."""
    pointwise = derive(relation, using, when=And(when, is_outcome))
    left, right = relation.args
    weighted = build(relation.op, p(ω) * left, p(ω) * right)
    total = summed(ω, 0, N, weighted, [pointwise, nonnegative, scaled(p(ω), relation)], when)
    means = derive(build(relation.op, E(left), E(right)), [total], when)
    return means.named(name, "expectation") if name else means


def linearity(total: Term) -> Theorem:
    """The mean of a sum is the sum of the means."""
    index, start, stop, body = total.args
    swapped = exchange(Sum(ω, 0, N, Sum(index, start, stop, p(ω) * body)))
    return derive(E(total) == Sum(index, start, stop, E(body)), [swapped])


def markov(event: Term, total: Term, threshold: Operand, using: Iterable[Fact] = ()) -> Theorem:
    """threshold·Pr[event] <= Σ E[term], for a sum of terms that are not negative.

    `using` must show that the sum reaches `threshold` whenever the event happens.
    """
    index, start, stop, body = total.args
    facts = list(using)
    at_least_zero = summed(index, start, stop, body >= 0, facts, when=is_outcome)
    means = expectation(threshold * as_term(event, "int") <= total, [*facts, at_least_zero])
    bound = derive(threshold * Pr(event) <= Sum(index, start, stop, E(body)), [means, linearity(total)])
    return bound.named(
        "the union bound" if as_term(threshold) is as_term(1) else "Markov's inequality", "rule"
    )


def union_bound(event: Term, count: Term, using: Iterable[Fact] = ()) -> Theorem:
    """Prove that an event is at most as likely as the sum of the chances of some others.

    Parameters
    ----------
    event
        A statement about `ω`.
    count
        A `Sum` of events.
    using
        Facts that show that `event` needs one of them.

    Examples
    --------
    >>> from boundkit.theorems.logic import Function, Sum, integers, union_bound, ω
    >>> j, k = integers("j k")
    >>> mistakes = Sum(j, 0, k, Function("wrong", 2, "bool")(ω, j))
    >>> union_bound(mistakes >= 1, mistakes).conclusion.right
    Σ(0 ≤ j < k) Pr[wrong(ω, j)]
    """
    return markov(event, count, 1, using)


def independent_of(value: Operand, label: Term, level: Term) -> Term:
    """The statement that an event, or a number's mean, is not changed by knowing that `label` is `level`."""
    return E((level == label) * as_term(value, "real")) == E(value) * Pr(level == label)


@cache
def _product_rule() -> Theorem:
    X, Y, D = Function("X"), Function("Y"), Function("D", 1, "int")
    [d] = integers("d")
    labels = assume("labels", Implies(is_outcome, And(within(D(ω), 0, N), Y(ω) == Y(D(ω)))), [ω])
    independence = assume("independence", independent_of(X(ω), D(ω), d), [d])
    left, right = independence.conclusion.args
    facts = [
        summed(d, 0, N, Y(d) * left == Y(d) * right, [independence, scaled(Y(d), independence.conclusion)]),
        regroup(E(X(ω)), D(ω), d, (0, N), Y(d), [labels]),
        regroup(E(1), D(ω), d, (0, N), Y(d), [labels]),
        expectation(X(ω) * Y(ω) == X(ω) * Y(D(ω)), [labels]),
        expectation(Y(ω) == Y(D(ω)), [labels]),
        scaled(E(X(ω)), E(Y(ω)) == Sum(d, 0, N, Y(d) * Pr(d == D(ω)))),
    ]
    return derive(E(X(ω) * Y(ω)) == E(X(ω)) * E(Y(ω)), facts)


def product_rule(first: Operand, second: Operand, label: Term, level: Term, using: Iterable[Fact]) -> Theorem:
    """E[first·second] = E[first]·E[second], by independence.

    `using` must show that `label` is an outcome at which `second` has the same value as at ω, and
    `independent_of(first, label, level)`.
    """
    lemma = _product_rule().at(X=Lambda([ω], first), Y=Lambda([ω], second), D=Lambda([ω], label))
    return apply(lemma, [*using, nonnegative], [ω, level]).named("the mean of a product", "independence")
