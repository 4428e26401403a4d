"""Which tactics to try on a goal, and in what order."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from boundkit.kernel import gram
from boundkit.kernel.faults import require
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import Term, relation
from boundkit.prover.tactics import (
    analysis,
    families,
    generalisation,
    induction,
    intervals,
    lemmas,
    logic,
    quantifiers,
    rounding,
    sequences,
    shapes,
    statistics,
    symmetry,
)
from boundkit.prover.tactics.draft import (
    DEAD_ENDS,
    Clock,
    Draft,
    OutOfTime,
    Proof,
    Solver,
    Tactic,
    in_half_the_time,
)
from boundkit.prover.tactics.points.sampling import plausible
from boundkit.prover.tactics.shapes import BIG, DISCRETE
from boundkit.prover.tactics.sums import (
    closed_forms,
    integral_test,
    ranges,
    series,
    stirling,
    termwise,
    tilting,
)
lazy from boundkit.prover.tactics.calculus import strategy as calculus
lazy from boundkit.prover.tactics.finite_sums import strategy as finite_sums
lazy from boundkit.prover.tactics.suprema import strategy as suprema
lazy from boundkit.prover.tactics.vectors import strategy as vectors

SIDE_DEPTH = 3

ALGEBRAIC: list[Tactic] = [
    logic.disjunctions,
    logic.few_values,
    rounding.squares,
    rounding.floors,
    lemmas.exponentiate,
    lemmas.tangents,
    logic.assumptions,
    lemmas.inverses,
    lemmas.of_operators,
]
STUBBORN_ALGEBRAIC: list[Tactic] = [
    partial(Draft.arithmetic, effort=2),
    intervals.boxes,
    analysis.derivatives,
]
ROUNDED: list[Tactic] = [
    Draft.arithmetic,
    rounding.logs_as_powers,
    rounding.floors,
    lemmas.library,
    lemmas.late_library,
]
ELEMENTARY: list[Tactic] = [
    generalisation.plain_limits,
    symmetry.fewer_variables,
    logic.absolute_values,
    logic.zero_bases,
    lemmas.inverses,
    lemmas.exponentiate,
    lemmas.tangents,
    lemmas.of_operators,
    analysis.take_logs,
    generalisation.lone_power,
    analysis.derivatives,
    logic.multipliers,
    intervals.pieces,
    induction.induction,
    lemmas.library,
    rounding.floors,
    intervals.boxes,
    logic.edges,
    logic.both_ways,
]
FACTORIALS: list[Tactic] = [
    rounding.unknown_binomials,
    logic.zero_bases,
    logic.absolute_values,
    rounding.floors,
    induction.induction,
    sequences.to_limit,
    induction.turning_points,
    lemmas.library,
    lemmas.late_library,
    induction.later_starts,
    sequences.with_tail,
    logic.both_ways,
]
SUMS: list[Tactic] = [
    ranges.empty_ranges,
    lemmas.sums_out_of_logs,
    termwise.root_mean_square,
    ranges.kinks,
    closed_forms.closed_forms,
    termwise.inner_sums,
    tilting.tails,
    integral_test.integral_test,
    stirling.estimate_terms,
    induction.induction,
    ranges.overlaps,
    series.as_harmonic,
    termwise.term_by_term,
    logic.zero_bases,
    closed_forms.as_factorials,
    induction.later_starts,
    sequences.with_tail,
    series.below_series,
    partial(integral_test.integral_test, late=True),
    termwise.linearity,
    rounding.floors,
]
FAMILY_SUMS: list[Tactic] = [
    ranges.empty_ranges,
    partial(ranges.single_terms, then=partial(Draft.arithmetic, effort=0)),
    induction.on_products,
    termwise.differences,
    termwise.term_by_term,
    families.extreme_entries,
    ranges.overlaps,
    induction.induction,
    ranges.single_terms,
    termwise.linearity,
    Draft.arithmetic,
]


def _theories(goal: Goal) -> Iterator[Tactic]:
    """Each gets the goal as it comes, perhaps not yet defined. It is loaded only for its own terms."""
    ops = goal.claim.ops.union(*(fact.ops for fact in goal.context.facts))
    if ops & terms.OF_FUNCTIONS:
        yield calculus.solve
    if ops & terms.EXTREMES:
        yield suprema.solve
    if ops & gram.OPERATIONS or ("ForAllReal" in ops and "call" in ops):
        yield vectors.solve


@dataclass(frozen=True)
class Search:
    """Proves goals with at most `depth` levels of the tactics that make no sure progress."""

    depth: int
    lemmas: tuple[lemmas.Lemma, ...] = ()
    induction: str | None = None
    is_focused: bool = False
    # Whether the tactics at this level take turns with the time, or each runs to its end.
    takes_turns: bool = False
    # The facts that a tactic has already cancelled against the claim.
    spent: frozenset[Term] = frozenset()
    proved: dict[Goal, Proof] = field(default_factory=dict)
    # The greatest depth at which each goal was tried, or is being tried.
    failed: dict[Goal, int] = field(default_factory=dict)

    @property
    def deeper(self) -> Search:
        return replace(self, depth=self.depth - 1, takes_turns=False)

    @property
    def aside(self) -> Search:
        return replace(self, depth=min(self.depth - 1, SIDE_DEPTH), takes_turns=False)

    @property
    def focused(self) -> Search:
        return replace(self, is_focused=True)

    def afresh(self, depth: int) -> Search:
        """A search for a statement that owes nothing to the present goal."""
        return Search(depth, proved=self.proved, failed=self.failed)

    def remembering(self, solver: Solver) -> Solver:
        """A solver whose proofs outlast the phase of the search that found them."""

        def solve(goal: Goal) -> Proof:
            if goal not in self.proved:
                self.proved[goal] = solver(goal)
            return list(self.proved[goal])

        return solve

    def __call__(self, goal: Goal) -> Proof:
        Clock.check()
        if goal not in self.proved:
            require(self.failed.get(goal, -2) < max(self.depth, -1), "this was tried before")
            self.failed[goal] = max(self.depth, -1)
            try:
                self.proved[goal] = self._by_theories(goal)
            except OutOfTime:
                self.failed.pop(goal, None)
                raise
        return list(self.proved[goal])

    def _by_theories(self, goal: Goal) -> Proof:
        for tactic in _theories(goal):
            with suppress(*DEAD_ENDS):
                return tactic(Draft(goal, self))
        return self.plainly(goal)

    def plainly(self, goal: Goal) -> Proof:
        """With the terms of the theories as unknown numbers. They get their turn again at each subgoal."""
        draft = Draft(goal, replace(self, is_focused=False))
        quantifiers.obtain_all(draft)
        families.instances(draft)
        if not goal.defined and (unsettled := series.divergent(draft)):
            return draft.close(self) if logic.substituted(draft) else series.converge(unsettled[0], draft)
        families.instances(draft.defined())
        with suppress(*DEAD_ENDS):  # before a normal form multiplies them out
            return generalisation.high_powers(draft.copy())
        if draft.goal.context.entails(draft.goal.claim):
            return draft.arithmetic()
        require(self.depth >= 0, "it is too deep")
        if logic.substituted(draft):
            return draft.close(self)
        require(plausible(draft.goal), "it is false")
        if draft.goal.claim.op not in (*terms.INEQUALITIES, "Eq"):
            return draft.first(
                [logic.connectives, Draft.arithmetic, quantifiers.quantified_claim, *self._general(draft)]
            )
        core = draft.algebra.reduced(draft.gap)
        if core.term.ops & DISCRETE < draft.gap.term.ops & DISCRETE:
            draft.restate(relation(core.term, draft.op, 0), draft.gap / core)
        return draft.first(self._tactics(draft))

    def _tactics(self, draft: Draft) -> Iterator[Tactic]:
        if self.lemmas:
            yield partial(lemmas.apply_any, self.lemmas)
        yield from self._general(draft)
        if self.induction and self.depth > 0:
            yield induction.on_named_variable
        if shapes.is_algebraic(draft.gap):
            yield Draft.arithmetic
            yield from ALGEBRAIC if self.depth > 0 else ()
            yield from [generalisation.focus] if self.depth > 0 and self._is_cluttered(draft) else ()
            yield from STUBBORN_ALGEBRAIC if self.depth > SIDE_DEPTH else ()
            return
        yield from (logic.disjunctions, intervals.whole_numbers)
        if self.depth > 0:
            yield logic.assumptions
            yield from self._by_kind(draft)

    def _general(self, draft: Draft) -> Iterator[Tactic]:
        """For the goals that speak of functions, of all reals, or of a Piecewise."""
        ops = draft.goal.claim.ops.union(*(fact.ops for fact in draft.goal.context.facts))
        yield from statistics.tactics_for(ops)
        if "call" in draft.goal.claim.ops and draft.goal.claim.ops & BIG and self.depth > 0:
            yield partial(in_half_the_time, generalisation.calls_as_entries)
        if "entry" in ops and ops & BIG:
            yield finite_sums.solve
        if "call" in ops or "ForAllReal" in ops:
            yield from (Draft.arithmetic, quantifiers.by_instances)
            if self.depth > 0 and "call" in draft.goal.claim.ops and draft.goal.claim.op in terms.RELATIONS:
                yield from (quantifiers.with_proved_guards, quantifiers.as_numbers, induction.on_recurrence)
        if "Piecewise" in ops:
            yield from (Draft.arithmetic, quantifiers.choices)

    def _is_cluttered(self, draft: Draft) -> bool:
        return not self.is_focused and generalisation.is_cluttered(draft)

    def _by_kind(self, draft: Draft) -> list[Tactic]:
        ops = draft.gap.term.ops
        if series.infinite_sums(draft.gap.term):
            return [series.partial_sums]
        if "entry" in ops or "call" in ops:
            own: list[Tactic] = FAMILY_SUMS if ops & BIG else [induction.on_recurrence]
            return [logic.few_values, generalisation.opaque_atoms, logic.factor_signs, *self._in_turn(own)]
        if self._is_cluttered(draft):
            return [generalisation.focus]
        own = (
            SUMS if ops & BIG else FACTORIALS if ops & DISCRETE else ROUNDED if "floor" in ops else ELEMENTARY
        )
        return [logic.few_values, logic.factor_signs, stirling.self_powers, *self._in_turn(own)]

    def _in_turn(self, tactics: list[Tactic]) -> list[Tactic]:
        return [partial(in_half_the_time, tactic) for tactic in tactics] if self.takes_turns else tactics
