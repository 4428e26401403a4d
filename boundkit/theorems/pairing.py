"""The setting of the pairing game in the logic, and what holds of its formulas.

There are n = 2^ℓ nodes. Node n is the one that Bob keeps, and node j is joined to it by the j-th smallest
weight, w(j). Rounds are numbered from 0.
"""

from collections.abc import Callable
from functools import cache

from boundkit.bounds import Bound
from boundkit.theorems.logic import (
    And,
    Function,
    Implies,
    Sum,
    Term,
    Theorem,
    algebra,
    assume,
    binomial,
    binomial_signs,
    by_parts,
    derive,
    exchange,
    from_sympy,
    induction,
    integers,
    power2,
    powers_exceed,
    powers_grow,
    scaled,
    substitute,
    summed,
    within,
)
from boundkit.theorems.logic.tactics import TRANSLATION, Fact
from boundkit.theorems.logic.terms import Meaning, Operand

ell, n, j, c, s, t, place = integers("ℓ n j c s t place")
w = Function("w")

game = assume("nodes", And(ell >= 1, n == power2(ell)))
ascending = assume("ascending weights", Implies(within(j, 1, n - 1), w(j) <= w(j + 1)), [j])
nonnegative = assume("no negative weight", w(1) >= 0)
is_round = within(t, 0, ell)

# The chances that the survivor meets node j in round t, one of the nodes 1..c in round t, and node j at all.
meeting = binomial(j - 1, power2(t) - 1) / binomial(n - 1, power2(t))
light_meeting = binomial(c, power2(t)) / binomial(n - 1, power2(t))
share = Sum(t, 0, ell, meeting)


def over_nodes(value: Operand, last: Operand = n - 1) -> Term:
    """The sum of a term in j over the nodes 1..last."""
    return Sum(j, 1, last + 1, value)


LB = Sum(t, 0, ell, w(power2(t + 1) - 1))
UB = over_nodes(w(j) * share)


def as_bound(bound: Bound, **meanings: Meaning) -> Term:
    """One of paper B's bounds in `bk.bounds`, which numbers rounds from 1."""
    import sympy

    from boundkit.notation import symbols

    expression = bound.expression.subs(sympy.log(symbols.n, 2), symbols.ell)
    usual: dict[str, Meaning] = {"n": n, "ell": ell, "i": j, "t": t + 1, "k": t + 1, "w": w}
    return from_sympy(expression, **usual | meanings)


def is_bound(term: Term, bound: Bound, **meanings: Meaning) -> Theorem:
    """The term is the definition of that bound in `bk.bounds`."""
    same = derive(term == as_bound(bound, **meanings))
    return same.named(f"this is the definition of {bound.name}", trusting=[TRANSLATION])


def is_light(node: Operand, last: Operand = c) -> Term:
    return within(node, 1, last + 1)


def meetings(first: Term, second: Term, matches: Term, counted: Callable[[Term], Term]) -> Term:
    """How many of a round's matches, given by terms in `place`, set node n against a `counted` node."""
    return Sum(place, 0, matches, (first == n) * counted(second) + (second == n) * counted(first))


def light_meetings_add_up(first: Term, second: Term, matches: Term) -> Theorem:
    """The meetings with the nodes 1..c are the sum of those with each."""

    def term(counted: Callable[[Term], Term]) -> Term:
        return meetings(first, second, matches, counted).summand

    one_more = term(lambda x: is_light(x, c + 1)) == term(is_light) + term(lambda x: x == c + 1)
    facts = [summed(place, 0, matches, one_more, when=c >= 0)]
    facts.append(summed(place, 0, matches, term(lambda x: is_light(x, 0)) == 0))
    each = meetings(first, second, matches, lambda x: x == j)
    return induction(c, over_nodes(each, c) == meetings(first, second, matches, is_light), facts)


@cache
def sizes() -> Theorem:
    """In round t the survivor's opponent stands for 2^t nodes, which is at most half of them."""
    facts = [game, powers_grow().at(r=t, n=ell), powers_exceed().at(n=t), powers_exceed().at(n=ell)]
    facts.append(binomial_signs().at(n=n - 1, r=power2(t)))
    in_round = And(power2(t) >= 1, 2 * power2(t) <= n, binomial(n - 1, power2(t)) >= 1)
    return derive(And(ell >= 1, n > ell, Implies(is_round, in_round)), facts)


@cache
def in_order() -> Theorem:
    """w(j) <= w(c), for 1 <= j <= c < n."""
    return induction(c, w(j) <= w(c), [ascending.at(j=c)], when=And(is_light(j), c < n))


def tied(theorem: Theorem) -> Theorem:
    """The theorem, with a check that its LB and UB are those of `bk.bounds`."""
    from boundkit import bounds

    return derive(
        theorem.conclusion, [theorem, is_bound(LB, bounds.pairing_lower), is_bound(UB, bounds.pairing_upper)]
    )


@cache
def light_meeting_adds_up() -> Theorem:
    """The chances of meeting each of the nodes 1..c in round t add up to `light_meeting`."""
    column = over_nodes(binomial(j - 1, s - 1), c) == binomial(c, s)
    pascal = induction(c, column, when=s >= 1, name="summing a column of Pascal's triangle").at(s=power2(t))
    divided = scaled(1 / binomial(n - 1, power2(t)), substitute(column, {s: power2(t)}))
    return derive(over_nodes(meeting, c) == light_meeting, [pascal, divided, sizes()], And(is_round, c >= 0))


@cache
def shares_add_up() -> Theorem:
    """The shares of the nodes 1..c add up to the sum of `light_meeting` over the rounds."""
    by_round = summed(
        t, 0, ell, over_nodes(meeting, c) == light_meeting, [light_meeting_adds_up()], when=c >= 0
    )
    goal = over_nodes(share, c) == Sum(t, 0, ell, light_meeting)
    return derive(goal, [by_round, exchange(over_nodes(share, c))], when=c >= 0)


@cache
def shares_total() -> Theorem:
    certain = summed(t, 0, ell, substitute(light_meeting, {c: n - 1}) == 1, [sizes()])
    facts = [shares_add_up().at(c=n - 1), certain, sizes()]
    return derive(over_nodes(share) == ell, facts, name="the chances of meeting the nodes add up to ℓ")


@cache
def shares_nonnegative() -> Theorem:
    ways = binomial_signs().at(n=j - 1, r=power2(t) - 1)
    return summed(
        t, 0, ell, meeting >= 0, [algebra(meeting >= 0, [ways, sizes()], And(is_round, j >= 1))], j >= 1
    )


def lighter_pays_less(often: Term, seldom: Term, using: list[Fact]) -> Theorem:
    """Σ w·often <= Σ w·seldom, for two terms in j.

    `using` must show that the two have the same total, and that over the nodes 1..c `often` has no less.
    """
    excess = seldom - often
    parts = by_parts(j, n - 1, -w(j), excess, [*using, ascending.at(j=c)], c)
    facts = [*using, parts, scaled(w(n - 1), over_nodes(excess) == 0), sizes()]
    return derive(over_nodes(w(j) * often) <= over_nodes(w(j) * seldom), facts)
