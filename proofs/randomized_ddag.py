"""A uniformly drawn pair of the remaining classes plays, and the loser is out.

The bound is false without independence, like those for DDAG and ADAG. With it the bound is true, but the
printed proof does not show it: given the sequence of pairing classes, the coin that picks the true class is
no longer fair.

The proof here follows any n opponents. With m of them still in, let g(m) = 2/2 + 2/3 + ... + 2/(m + 1). The
number of them met so far, plus g(m), does not rise on average in any round. So a true class that keeps
winning meets at most g(n) = 2(H(n + 1) - 1) of them on average, and summation by parts gives the bound.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache
from itertools import combinations, product
from math import prod

import boundkit as bk
from boundkit.reductions import Law, make_scheme, steps
from boundkit.theorems import Evidence, Result, check, refute
from boundkit.theorems.crosschecks import (
    check_instance,
    check_same_answers,
    check_weight_met,
    each_alone,
    independent_example,
    law_model,
    of_row,
    ranking,
    refute_with_law,
)
from boundkit.theorems.knockout import Beats, Knockout, State, place, u
from boundkit.theorems.logic import (
    And,
    Fact,
    Function,
    If,
    Implies,
    Sum,
    Term,
    Theorem,
    algebra,
    apply,
    assume,
    define,
    derive,
    digits,
    in_blocks,
    induction,
    induction_hypothesis,
    integers,
    pick,
    recursive,
    restated,
    scaled,
    shift,
    split,
    substitute,
    summed,
    term_at_most_sum,
    unfold,
    within,
    ω,
)
from boundkit.theorems.pairwise import (
    a,
    among_worst,
    as_bound,
    as_uniform,
    b,
    d,
    e,
    forced_beats,
    i,
    in_rank_order,
    j,
    k,
    listed,
    n,
    r,
    t,
    true_class,
    uniform_errors,
    worst_first,
    ε,
)

result = Result(
    "randomized-ddag",
    "Under independence, Randomized-DDAG errs at most a harmonic sum",
    "Paper A, Theorem 4",
    __doc__,
)
STATEMENT = "On class i, Randomized-DDAG errs at most the sum of 2/(t + 1) times its t-th largest error"

m, low, high, row = integers("m low high row")


def next_pair(previous: Function) -> Term:
    lower, higher = previous(0), previous(1)
    return If(lower + 1 < higher, If(place == 0, lower + 1, higher), If(place == 0, 0, higher + 1))


# Draw d is the pair of places pair(d, 0) < pair(d, 1), in the order (0, 1), (0, 2), (1, 2), (0, 3), ...
pair = recursive("pair", [d, place], If(place == 0, 0, 1), next_pair)
pairs = recursive("pairs", [m], 0, lambda previous: previous() + m)


def step(state: State, beats: Beats, draw: Term) -> Term:
    lower, higher = pair(draw, 0), pair(draw, 1)
    first, second = state(lower), state(higher)
    at_lower, at_higher = steps.knockout_step(first, second, state(k - 1 - t), beats(first, second))
    return If(place == lower, at_lower, If(place == higher, at_higher, state(place)))


def opponent(state: State, draw: Term) -> Term:
    first, second = state(pair(draw, 0)), state(pair(draw, 1))
    return If(first == i, second, If(second == i, first, i))


draws = pairs(k - t)
scheme = Knockout("alive", start=place, step=step, rounds=k - 1, places=k - t, opponent=opponent, draws=draws)
playing = within(t, 0, k - 1)
lower, higher = pair(u % draws, 0), pair(u % draws, 1)
F, G = Function("F", 2), Function("G")


def over_pairs(value: Callable[[Term, Term], Term], places: Term | int = m) -> Term:
    return Sum(high, 0, places, Sum(low, 0, high, value(low, high)))


@cache
def draws_are_pairs() -> tuple[Theorem, Theorem, Theorem]:
    """Round t has a draw; each draw is two places in use; and the draws list each pair of places once."""
    first, second = pair(d, 0), pair(d, 1)
    numbered = And(within(first, 0, second), d == pairs(second) + first)
    order = induction(d, numbered, [unfold(pairs(second + 1)), unfold(pairs(1))])
    grows = induction(m, And(pairs(m) >= 0, Implies(within(a, 0, m), pairs(a) + a <= pairs(m))))
    some = derive(draws >= 1, [grows.at(m=k - t, a=1), unfold(pairs(1))], when=playing)
    facts = [order.at(d=u % draws), grows.at(m=higher, a=k - t), unfold(u % draws), some]
    valid = derive(And(within(lower, 0, higher), higher < k - t), facts, when=playing)

    def drawn(stop: Term) -> Term:
        return Sum(d, 0, stop, F(first, second))

    def last_row(stop: Term) -> Term:
        return Sum(low, 0, stop, F(low, second))

    facts = [fact.at(d=n) for fact in (order, unfold(over_pairs(F, second + 1)), unfold(last_row(first + 1)))]
    so_far = drawn(n) == substitute(over_pairs(F, second) + last_row(first), {d: n})
    listing = induction(n, so_far, [*facts, unfold(over_pairs(F, 1))]).at(n=draws)
    facts = [
        listing,
        order.at(d=draws),
        grows.at(m=k - t, a=pair(draws, 1)),
        grows.at(m=pair(draws, 1), a=k - t),
    ]
    whole = derive(drawn(draws) == over_pairs(F, k - t), facts, playing, "the draws list each pair once")
    return some, valid, whole


def left_in(counted: Callable[[Term], Term], round_: Term | int = t) -> Term:
    """The total of `counted` over the classes that the forced run has left before that round."""
    return Sum(place, 0, k - round_, counted(scheme.state(place, round_)))


@cache
def loser_leaves() -> Theorem:
    """What round t does to the total of any G over the list, and what the total is at the start."""
    valid = draws_are_pairs()[1]
    first, second, last = (scheme.before(at) for at in (lower, higher, k - 1 - t))
    winner = If(forced_beats(ω, first, second), first, second)
    moved = (place == lower) * (G(winner) - G(first)) + (place == higher) * (G(last) - G(second))
    before = Sum(place, 0, k - t, G(scheme.before(place)))
    facts = [
        summed(
            place,
            0,
            k - t - 1,
            G(scheme.state(place, t + 1)) == G(scheme.before(place)) + moved,
            [valid],
            playing,
        ),
        *(pick(place, 0, k - t - 1, at) for at in (lower, higher)),
        unfold(before),
        valid,
        summed(place, 0, k, G(scheme.state(place, 0)) == G(place)),
    ]
    leaves = Implies(playing, left_in(G, t + 1) == before + G(winner) - G(first) - G(second))
    return derive(
        And(left_in(G, 0) == Sum(place, 0, k, G(place)), leaves), facts, name="only the loser leaves"
    )


def is_true(other: Term) -> Term:
    return other == i


def is_worst(other: Term) -> Term:
    return among_worst(n, other)


@cache
def round_facts() -> list[Fact]:
    valid, in_use = draws_are_pairs()[1], And(t < k, within(place, 0, k - t))
    classes = induction(t, within(scheme.state(place), 0, k), [valid], in_use, [u, place])
    return [valid, scheme.earlier(classes).each(place), true_class, forced_beats]


@cache
def true_class_once() -> Theorem:
    goal = left_in(is_true) == 1
    at_two = (place == a) * is_true(scheme.state(a)) + (place == b) * is_true(scheme.state(b))
    two = summed(place, 0, k - t, at_two <= is_true(scheme.state(place)), when=a != b)
    facts = [*round_facts(), loser_leaves().at(G=is_true), scheme.earlier(two).at(a=lower, b=higher)]
    facts += [pick(place, 0, k, i), pick(place, 0, k - t, lower), pick(place, 0, k - t, higher)]
    facts.append(scheme.earlier(induction_hypothesis(goal, t < k, [u])))
    return induction(t, goal, facts, t < k, [u], "the forced run holds i exactly once")


g = recursive("g", [m], 0, lambda previous: previous() + 2 / (m + 2), "real")
potential = define("potential", [t, ω, u, n], scheme.met(is_worst(j)) + g(left_in(is_worst)))


def drift(x: Term, y: Term) -> Term:
    """The most that the potential rises when places x and y play."""
    own_x, own_y, worst_x, worst_y = (test(scheme.state(at)) for test in (is_true, is_worst) for at in (x, y))
    rate = 2 / (left_in(is_worst) + 1)
    return (1 - rate) * (own_x * worst_y + worst_x * own_y) - rate * (worst_x * worst_y)


@cache
def no_drift() -> Theorem:
    Y, Z = Function("Y", 1, "bool"), Function("Z", 1, "bool")
    ys, zs = Sum(place, 0, m, Y(place)), Sum(place, 0, m, Z(place))
    apart = assume("apart", ~And(Y(a), Z(a)), [a])
    mixed = induction(m, over_pairs(lambda x, y: Y(x) * Z(y) + Z(x) * Y(y)) == ys * zs, [apart.at(a=m)])
    alike = induction(m, 2 * over_pairs(lambda x, y: Z(x) * Z(y)) == zs * (zs - 1))
    rate = 2 / (zs + 1)
    counts = [fact.consequent.left for fact in (mixed, alike)]
    cancel = (1 - rate) * counts[0] - rate * counts[1] / 2 == 0
    cancels = algebra(cancel, [mixed, alike], when=And(m >= 0, ys == 1, zs >= 0))
    roles = cancels.at(Y=lambda x: is_true(scheme.state(x)), Z=lambda x: is_worst(scheme.state(x)), m=k - t)
    facts = [apply(roles, []), draws_are_pairs()[2].at(F=drift), true_class_once()]
    facts.append(term_at_most_sum(left_in(is_worst), 0))
    goal = Sum(d, 0, draws, drift(pair(d, 0), pair(d, 1))) == 0
    return derive(goal, facts, playing, "over all pairs, the rises and falls of the potential cancel")


@cache
def some_sequence() -> Theorem:
    return induction(t, scheme.sequences(t) >= 1, [draws_are_pairs()[0]], when=t < k)


@cache
def potential_does_not_rise() -> Theorem:
    some, sequences = draws_are_pairs()[0], scheme.sequences(t)
    now, then = potential(t, ω, u, n), potential(t + 1, ω, u, n)
    counted = scheme.earlier(term_at_most_sum(left_in(is_worst), a))
    facts = [*round_facts(), potential, scheme.met_step(is_worst(j)), loser_leaves().at(G=is_worst)]
    facts += [scheme.earlier(unfold(g(left_in(is_worst)))), counted.at(a=lower), counted.at(a=higher)]
    at_most = substitute(now + drift(low, high), {u: u // draws, low: lower, high: higher})
    one_draw = derive(then <= at_most, facts, playing, "one match raises the potential by at most its drift")

    code = d + row * draws
    then_at, at_most = substitute(then, {u: code}), substitute(now + drift(pair(d, 0), pair(d, 1)), {u: row})
    one_round = summed(d, 0, draws, then_at <= at_most, [one_draw.at(u=code), digits(row, d, draws)], playing)
    each_row = Sum(d, 0, draws, then_at) <= draws * substitute(now, {u: row})
    all_rows = summed(row, 0, sequences, each_row, [one_round, no_drift().at(u=row), some], playing)
    facts = [all_rows, in_blocks(u, sequences, draws, then), some_sequence(), some]
    grown = derive(
        Sum(u, 0, scheme.sequences(t + 1), then) <= draws * Sum(u, 0, sequences, now), facts, playing
    )

    facts = [potential, scheme.met_step(is_worst(j)), loser_leaves().at(G=is_worst), in_rank_order(1)]
    begins = summed(u, 0, 1, potential(0, ω, u, n) == g(n), facts, within(n, 0, k))
    goal = Sum(u, 0, sequences, now) <= sequences * g(n)
    facts = [
        grown,
        begins,
        some,
        scaled(draws, goal),
        scaled(g(n), unfold(scheme.sequences(t + 1)).conclusion),
    ]
    return induction(
        t, goal, facts, And(t < k, within(n, 0, k)), name="the potential does not rise on average"
    )


@cache
def weight_met() -> Theorem:
    share, ranged = 2 / (t + 1), within(n, 1, k)
    shares = induction(m, And(g(m) >= 0, g(m) == Sum(t, 1, m + 1, share)))
    left, met = left_in(is_worst, k - 1), scheme.met(is_worst(j), k - 1)
    at_end: list[Fact] = [potential, shares.at(m=left), term_at_most_sum(left, 0)]
    total = scheme.sequences(k - 1)
    facts = [
        summed(u, 0, total, met <= potential(k - 1, ω, u, n), at_end),
        potential_does_not_rise().at(t=k - 1),
    ]
    on_average = algebra(scheme.average(met) <= g(n), [*facts, some_sequence().at(t=k - 1)], ranged)
    same = summed(j, 0, k, is_worst(j) * scheme.meets == (j != i) * (is_worst(j) * scheme.meets))
    goal = Sum(j, 0, k, is_worst(j) * scheme.meets) <= Sum(t, 1, n + 1, share)
    facts = [on_average, same, scheme.averaged(is_worst(j)), shares.at(m=n)]
    few = derive(goal, facts, ranged, "of any n opponents at most 2(H(n + 1) - 1) are met on average")
    return worst_first(scheme.meets, share, [few])


@cache
def coupling() -> Theorem:
    facts = [true_class_once().at(t=k - 1), true_class, unfold(left_in(is_true, k - 1))]
    return scheme.coupling(
        [draws_are_pairs()[1], some_sequence().at(t=k - 1), derive(scheme.state(0, k - 1) == i, facts)]
    )


def theorem_4(errors: Theorem) -> Theorem:
    return restated(
        scheme.error_bound(weight_met(), coupling(), errors), as_bound(bk.bounds.randomized_ddag.expression)
    )


@result.claim(f"{STATEMENT}, without assuming independence", role="printed", expect="refuted")
def as_printed() -> Evidence:
    law = each_alone(3, 0, dict.fromkeys([1, 2], Fraction(1, 10)))
    return refute_with_law(law, "randomized_ddag", of_row(bk.bounds.randomized_ddag, independent=True))


@result.claim(
    "In the printed proof: given the pairing classes, class i plays in round l with chance 2/(k - l + 1)",
    role="lemma",
    expect="refuted",
)
def the_coin() -> Evidence:
    # Of three classes the lower always wins. Round 1's pairing class is its loser, and fixes that of round 2.
    matches = [match for match in combinations(range(3), 2) if max(match) == 1]
    chance = Fraction(sum(0 in match for match in matches), len(matches))
    return refute(
        chance, exceeds=Fraction(2, 3), what="for k = 3 and the pairing classes 1, 2, that chance", k=3
    )


@result.claim(
    "In the printed proof: the displayed sum ends in the denominators 2 and 1", role="lemma", expect="refuted"
)
def the_display() -> Evidence:
    error = Fraction(1, 10)
    bound = of_row(bk.bounds.randomized_ddag, independent=True)([Fraction(0), error, error], 0)
    what = "they should be 3 and 2: for k = 3 and errors 1/10 the displayed sum"
    return refute(2 * error / 2 + 2 * error / 1, exceeds=bound, what=what, k=3, epsilon=error)


@result.claim(STATEMENT, role="repaired", assuming="independence", scope="every k")
def under_independence() -> Iterator[Evidence]:
    theorem = theorem_4(scheme.independent_errors)
    yield theorem
    yield check_instance(theorem, law_model(independent_example()), "a law of 4 classes")
    yield check_same_answers(scheme, "randomized_ddag")
    yield check_weight_met("randomized_ddag", of_row(bk.bounds.randomized_ddag, independent=True))


@result.claim(
    "If every error is ε, it errs at most 2(H(k) - 1)ε, where H is the harmonic sum",
    role="repaired",
    assuming="independence",
    scope="every k",
)
def uniformly() -> Evidence:
    each = summed(t, 1, k, 2 * e(r(t)) / (t + 1) == 2 * ε / (t + 1), [uniform_errors.at(j=r(t)), listed])
    harmonic = Sum(t, 1, k + 1, 1 / t)
    tail = [shift(t, 1, k, 1 / t, 1), split(harmonic, 2), unfold(Sum(t, 1, 2, 1 / t)), true_class]
    shifted = derive(Sum(t, 1, k, 1 / (t + 1)) == harmonic - 1, tail)
    bound = as_uniform(bk.bounds.randomized_ddag.uniform)
    return restated(
        theorem_4(scheme.independent_errors), bound, [each, shifted, scaled(ε, shifted.conclusion)]
    )


@result.claim("With no assumption, it errs at most the sum of the row", scope="every k")
def with_no_assumption() -> Evidence:
    bound = as_bound(bk.bounds.randomized_ddag.given(independent=False).expression, diagonal=True)
    return restated(scheme.row_sum_bound(coupling(), [some_sequence().at(t=k - 1), true_class]), bound)


@result.claim(
    "If the errors are all ε and independent of each other, it errs exactly 1 - Π(1 - 2ε/m), m = 2..k",
    assuming="independence",
    expect="checked",
)
def exactly() -> Evidence:
    def agrees(case: tuple[int, Fraction]) -> bool:
        classes, error = case
        atoms = []
        for lost in product([False, True], repeat=classes - 1):
            wins = ranking(*range(classes))
            for other, is_lost in enumerate(lost, 1):
                wins[0][other], wins[other][0] = int(not is_lost), int(is_lost)
            atoms.append((prod(error if is_lost else 1 - error for is_lost in lost), wins))
        survives = prod(1 - 2 * error / size for size in range(2, classes + 1))
        return Law.of(0, atoms).error(make_scheme("randomized_ddag", classes)) == 1 - survives

    return check(
        "k ≤ 6 and ε = 1/10, 1/3, with the other classes ranked",
        product(range(2, 7), [Fraction(1, 10), Fraction(1, 3)]),
        agrees,
    )
