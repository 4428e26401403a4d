"""An elimination scheme in the logic, and the argument that takes it from whom the true class meets to its
error.

The scheme is run twice: on the real tournament, and on the forced one, in which the true class wins every
match. The two runs agree until the true class loses, so a wrong answer needs an error in a match of the
forced run.
"""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

from boundkit.theorems.logic.probability import (
    E,
    expectation,
    is_outcome,
    linearity,
    product_rule,
    total_one,
    ω,
)
from boundkit.theorems.logic.rules import Definition, Theorem, assume, define, exchange, recursive, unfold
from boundkit.theorems.logic.sums import pick, scaled
from boundkit.theorems.logic.tactics import Fact, algebra, derive, induction, summed
from boundkit.theorems.logic.terms import (
    And,
    Function,
    If,
    Implies,
    Lambda,
    Operand,
    Sum,
    Term,
    as_term,
    integers,
    substitute,
    within,
)
from boundkit.theorems.pairwise import (
    D,
    a,
    b,
    beats,
    d,
    directed_errors,
    e,
    each_loss,
    error_needs_a_loss,
    forced_beats,
    i,
    independence,
    is_opponent,
    j,
    k,
    labels,
    losses,
    over_opponents,
    same_dont_care,
    t,
    true_class,
)

place, u = integers("place u")
State = Callable[[Operand], Term]
Beats = Callable[[Operand, Operand], Term]
Draw = Any  # a Term for a randomized scheme, and None for any other
_LOOP = "that the scheme repeats its steps as the definitions do; the two are compared on small tournaments"


class Knockout:
    """An elimination scheme in the logic, with the argument from whom the true class meets to its error.

    The scheme's state is a list of numbers. It is played for some rounds, and its answer is then at place 0.
    You prove two things of the *forced* run, in which the true class `i` wins every match: that it answers
    `i`, for `coupling`; and that the errors of the opponents met add up to at most your bound, with
    `met_step`. `error_bound` then gives the theorem. `examples/own_result.py` does all this for one scheme.

    The terms below may mention the variables `place` of this module, and `t`, `i` and `k` of `pairwise`.

    Parameters
    ----------
    name
        The name of the state in formulas.
    start
        The number at `place` before round 0.
    step
        `step(state, beats, draw)` is the number at `place` after round `t`.
    rounds
        The number of rounds.
    places
        How many places are in use before round `t`.
    opponent
        `opponent(state, draw)` is whom class `i` meets in round `t`, or `i` itself if nobody.
    draws
        For a randomized scheme, how many equally likely draws round `t` has. A sequence of draws is one
        number `u`, whose last digit, in base `draws`, is the latest draw.

    Attributes
    ----------
    answer : Term
        The class that the scheme chooses at the outcome `ω`.
    wrong : Term
        The chance, over the draws, of a wrong answer at `ω`.
    meets : Term
        The chance, over the draws, that the forced run meets `j` at `ω`.
    error : Term
        The scheme's error on class `i`.

    Examples
    --------
    Class 0 holds the table, and class `t + 1` challenges the holder in round `t`:

    >>> from boundkit.theorems.knockout import Knockout
    >>> from boundkit.theorems.logic import If
    >>> from boundkit.theorems.pairwise import i, k, t
    >>> ladder = Knockout(
    ...     "holder",
    ...     start=0,
    ...     step=lambda state, beats, draw: If(beats(state(0), t + 1), state(0), t + 1),
    ...     rounds=k - 1,
    ...     places=1,
    ...     opponent=lambda state, draw: If(state(0) == i, t + 1, If(t + 1 == i, state(0), i)),
    ... )
    >>> ladder.error
    Pr[holder(k - 1, ω, 0) ≠ i]
    """

    def __init__(
        self,
        name: str,
        *,
        start: Operand,
        step: Callable[[State, Beats, Draw], Operand],
        rounds: Operand,
        places: Operand,
        opponent: Callable[[State, Draw], Operand],
        draws: Term | None = None,
    ) -> None:
        self.rounds, self.places, self.draws = as_term(rounds), as_term(places), draws
        self.history = [] if draws is None else [u]
        self._earlier = [] if draws is None else [u // draws]
        draw = None if draws is None else u % draws

        def run(title: str, judge: Definition) -> Definition:
            def following(previous: Function) -> Operand:
                return step(lambda at: previous(ω, *self._earlier, at), lambda x, y: judge(ω, x, y), draw)

            return recursive(title, [t, ω, *self.history, place], start, following)

        self._real, self._forced = run(name, beats), run(f"forced_{name}", forced_beats)
        self.opponent = as_term(opponent(self.before, draw))
        self._meets = recursive(
            "meetings",
            [t, ω, *self.history, j],
            0,
            lambda previous: previous(ω, *self._earlier, j) + (j == self.opponent),
        )
        self.sequences = recursive(
            "sequences", [t], 1, lambda before: before() * (1 if draws is None else draws)
        )
        self.answer = self._real(self.rounds, ω, *self.history, 0)
        self.wrong = self.average(self.answer != i)
        self._chance = define("meets", [ω, j], self.average(self.meetings(self.rounds)))
        self.meets = self._chance(ω, j)
        self.error = E(self.wrong)

    def state(self, at: Operand, round_: Operand = t) -> Term:
        """The forced run's number at place `at`, before that round."""
        return self._forced(round_, ω, *self.history, at)

    def before(self, at: Operand) -> Term:
        """Like `state`, where `u` already holds the draw of round t."""
        return self._forced(t, ω, *self._earlier, at)

    def meetings(self, round_: Operand = t) -> Term:
        """How often the forced run has met j before that round."""
        return self._meets(round_, ω, *self.history, j)

    def met(self, weight: Operand, round_: Operand = t) -> Term:
        """The total `weight`, a term in j, of the opponents met before that round."""
        return over_opponents(weight * self.meetings(round_))

    def earlier(self, fact: Theorem) -> Theorem:
        """A fact about the draws `u` before round t, for a `u` that holds the draw of round t too."""
        return fact.at(u=self._earlier[0]) if self._earlier else fact

    def average(self, value: Operand) -> Term:
        """The mean of a term over all sequences of draws."""
        total = self.sequences(self.rounds)
        return Sum(u, 0, total, value) / total if self.history else as_term(value, "real")

    @cached_property
    def _met_step(self) -> Theorem:
        weight = Function("weight")
        own = (j != i) * weight(j)
        before = self._meets(t, ω, *self._earlier, j)
        grows = own * self.meetings(t + 1) == own * before + (j == self.opponent) * own
        facts = [
            summed(j, 0, k, grows, when=t >= 0),
            summed(j, 0, k, own * self.meetings(0) == 0),
            pick(j, 0, k, self.opponent, own),
        ]
        gain = If(is_opponent(self.opponent), weight(self.opponent), 0)
        step = self.met(weight(j), t + 1) == Sum(j, 0, k, own * before) + gain
        return derive(And(self.met(weight(j), 0) == 0, Implies(t >= 0, step)), facts)

    def met_step(self, weight: Operand) -> Theorem:
        """`met(weight)` starts at 0, and round t adds the weight of that round's opponent."""
        return self._met_step.at(weight=Lambda([j], weight))

    def averaged(self, weight: Operand) -> Theorem:
        """Σ weight(j)·meets(j) is the mean of `met(weight)` over the draws."""
        own, total = (j != i) * weight, self.sequences(self.rounds)
        opened = own * self.meets == own * self.average(self.meetings(self.rounds))
        facts = [summed(j, 0, k, opened, [unfold(self.meets), scaled(own, unfold(self.meets).conclusion)])]
        if self.history:
            swapped = exchange(Sum(j, 0, k, Sum(u, 0, total, own * self.meetings(self.rounds))))
            facts += [swapped, scaled(1 / total, swapped.conclusion)]
        return derive(
            over_opponents(weight * self.meets) == self.average(self.met(weight, self.rounds)), facts
        )

    def coupling(self, using: Iterable[Fact]) -> Theorem:
        """A wrong answer needs an error against a class that the forced run meets.

        `using` must show that the forced run answers i, that `opponent` names every match that i plays,
        and that there is a sequence of draws.
        """
        facts, lost = [*using, true_class], beats(ω, j, i)
        errors = self.met(lost)
        same = self._real(t, ω, *self.history, place) == self.state(place)
        goal = And(errors >= 0, Implies(And(errors == 0, within(place, 0, self.places)), same))
        agree = induction(
            t,
            goal,
            [*facts, self.met_step(lost), beats, forced_beats],
            when=t <= self.rounds,
            for_all=[*self.history, place],
            name="the real and the forced run agree until the true class loses",
        )
        needs_error = as_term(self.answer != i, "int") <= self.met(lost, self.rounds)
        pointwise = derive(needs_error, [agree.at(t=self.rounds, place=0), *facts])
        steps = [pointwise, self.averaged(lost)]
        if self.history:
            total = self.sequences(self.rounds)
            over_draws = summed(u, 0, total, needs_error, [pointwise])
            steps = [
                over_draws,
                steps[1],
                scaled(1 / total, over_draws.conclusion),
                derive(1 / total >= 0, facts),
            ]
        name = "a wrong answer needs an error against a class that is met"
        return derive(self.wrong <= over_opponents(lost * self.meets), steps).named(name, trusting=[_LOOP])

    def needs_a_loss(self, coupling: Theorem) -> Theorem:
        """With no assumption, a wrong answer needs a lost match."""
        none = summed(j, 0, k, (j != i) * (beats(ω, j, i) * self.meets) == 0, [each_loss()], when=losses < 1)
        facts = [coupling, none]
        return derive(self.wrong <= 0, facts, when=losses < 1, name="a wrong answer needs a lost match")

    def at_most_certain(self, using: Iterable[Fact] = ()) -> Theorem:
        """`wrong` is at most 1. If there are draws, `using` must show that they have a sequence."""
        if not self.history:
            return derive(self.wrong <= 1)
        total, wrong = self.sequences(self.rounds), as_term(self.answer != i, "int")
        counted = derive(
            And(Sum(u, 0, total, wrong) <= total, total >= 1), [*using, summed(u, 0, total, wrong <= 1)]
        )
        return algebra(self.wrong <= 1, [counted])

    def row_sum_bound(self, coupling: Theorem, using: Iterable[Fact] = ()) -> Theorem:
        """With no assumption the error is at most the row's sum. `using` is as for `at_most_certain`."""
        loses = losses >= 1
        means = expectation(self.wrong <= loses, [self.needs_a_loss(coupling), self.at_most_certain(using)])
        return derive(self.error <= over_opponents(e(j)), [means, error_needs_a_loss(loses, [])])

    @cached_property
    def _path_claim(self) -> Term:
        return Implies(is_opponent(j), E(beats(ω, j, i) * self.meets) == e(j) * E(self.meets))

    @cached_property
    def path_errors(self) -> Theorem:
        """The hypothesis that e(j) is the error against j given that j is met."""
        return assume("path errors", self._path_claim, [j])

    @cached_property
    def independent_errors(self) -> Theorem:
        """Under independence the directed errors are the path errors."""
        same = forced_beats(ω, a, b) == forced_beats(D(ω), a, b)
        blind = derive(same, [same_dont_care, forced_beats], when=is_outcome).each(a, b)

        def unchanged(term: Term) -> Term:
            return term == substitute(term, {ω: D(ω)})

        states = induction(t, unchanged(self.state(place)), [blind], is_outcome, [*self.history, place])
        known = [states.each(*self.history, place)]
        meetings = induction(t, unchanged(self.meetings()), known, is_outcome, self.history)
        facts: list[Fact] = [meetings.at(t=self.rounds), unfold(self.meetings(self.rounds))]
        facts.append(unfold(substitute(self.meetings(self.rounds), {ω: D(ω)})))
        if self.history:
            total = self.sequences(self.rounds)
            facts = [summed(u, 0, total, unchanged(self.meetings(self.rounds)), facts, is_outcome)]
        name = "whom the forced run meets depends only on don't-care results"
        chances = derive(unchanged(self.meets), [*facts, self._chance], is_outcome, name)
        product = product_rule(beats(ω, j, i), self.meets, D(ω), d, [chances, labels, independence])
        exact = scaled(E(self.meets), directed_errors.consequent)
        return derive(self._path_claim, [product, directed_errors, exact])

    def error_bound(self, weight_met: Theorem, coupling: Theorem, errors: Theorem) -> Theorem:
        """The error is at most B, where `weight_met` says that Σ e(j)·meets(j) <= B on every tournament.

        `errors` is `independent_errors` or `path_errors`.
        """
        bound = weight_met.consequent.right
        lost, weighed = over_opponents(beats(ω, j, i) * self.meets), over_opponents(e(j) * self.meets)
        by_opponent = (j != i) * E(beats(ω, j, i) * self.meets) == (j != i) * e(j) * E(self.meets)
        facts = [
            expectation(self.wrong <= lost, [coupling], name="the error is at most the errors met"),
            linearity(lost),
            summed(j, 0, k, by_opponent, [errors]),
            linearity(weighed),
            expectation(weighed <= bound, [weight_met], name="the mean weight met is within the bound"),
            total_one,
            scaled(bound, total_one.conclusion),
        ]
        return derive(self.error <= bound, facts)
