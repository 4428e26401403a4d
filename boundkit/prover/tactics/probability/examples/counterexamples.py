"""Points found by descent, with formulas for the functions and a law for any random variables."""

import itertools
import math
from collections.abc import Iterator, Set
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from boundkit.kernel.examples import closed_at
from boundkit.kernel.faults import Rejected, require
from boundkit.kernel.finite_laws import Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, ZERO, Lambda, Term
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import draft
from boundkit.prover.tactics.draft import Clock, OutOfTime
from boundkit.prover.tactics.points import completion
from boundkit.prover.tactics.points.sampling import as_number
from boundkit.prover.tactics.probability.examples.descent import Descent, size_of
from boundkit.prover.tactics.probability.examples.layouts import Layout, plans
from boundkit.prover.tactics.probability.examples.special_cases import Case, Problem
from boundkit.prover.tactics.probability.examples.tabulation import Table, constant, keys_of, tables_of
from boundkit.prover.tactics.probability.examples.trials import Budget, Spent, Trial

type Candidate = tuple[dict[str, str], list[Table]]
MOST_CANDIDATES = 2  # in a round: the search tries to prove each one that cannot be evaluated, which is slow
MOST_CHECKED = 200  # with more outcomes, one more evaluation by the kernel is not worth its time
KERNEL_WORK = 50_000
SHRINKING = 300_000
LEAST_PASSES = 40  # a large layout gets the work of so many more operations on all its outcomes


class Round(NamedTuple):
    """How widely to look, and with how much work: in all, and in one layout."""

    cases: int
    rows: int
    outcomes: int
    wildness: tuple[int, ...]
    patience: int
    work: int
    share: int


_FIRST, _SECOND = Round(5, 2, 16, (0,), 2, 60_000, 4_000), Round(3, 4, 16, (0, 1, 2), 6, 110_000, 18_000)
_THOROUGH = [
    Round(4, 4, 32, (1, 2, 0), 12, 500_000, 50_000),
    Round(16, 2, 4096, (0, 1), 6, 600_000, 10_000),
    Round(2, 8, 64, (2, 1), 25, 1_000_000, 150_000),
    Round(60, 3, 4096, (1, 0, 2), 12, 4_000_000, 80_000),
    Round(200, 8, 4096, (1, 2), 50, 20_000_000, 500_000),
]
# For a glance, for a quick hunt, and for a thorough one.
ROUNDS = [[Round(4, 2, 16, (0,), 2, 20_000, 3_000)], [_FIRST, _SECOND], _THOROUGH]
FOR_EXAMPLES = [[_FIRST], [Round(16, 8, 64, (0, 1), 2, 400_000, 20_000)], _THOROUGH]


def candidates(goal: Goal, random: Set[str], events: Set[str], thorough: bool) -> Iterator[Candidate]:
    """A certificate's `point` and `law`, at which the assumptions seem to hold and the claim to fail."""
    hunt = Hunt(goal, random, events)
    quick = [_FIRST, *FOR_EXAMPLES[1]] if goal.claim is FALSE else ROUNDS[1]
    for effort in _THOROUGH if thorough else quick:
        yield from hunt.run(effort)


def _is_plain(trial: Trial) -> bool:
    return size_of(trial)[0] < 5 and all(value.height_bits() <= 3 for value in trial.values.values())


class Hunt:
    def __init__(self, goal: Goal, random: Set[str], events: Set[str]) -> None:
        self.problem, self.goal, self.budget = Problem(goal, random, events), goal, Budget()
        self.descents: dict[object, Descent] = {}
        self.seen: list[Candidate] = []

    def run(self, effort: Round) -> Iterator[Candidate]:
        if self.problem.is_opaque and self.goal.claim is not FALSE and effort not in _THOROUGH:
            return  # its candidates are mostly wrong, and only a proof tells
        end, most = self.budget.spent + effort.work, len(self.seen) + MOST_CANDIDATES
        tried = []
        for case, descent in self.layouts(effort):
            tried.append((case, descent))
            if trial := self.found(descent, effort):
                with suppress(*draft.DEAD_ENDS):
                    for candidate in self.written(*self.plainest(tried, trial)):
                        self.seen.append(candidate)
                        yield from [candidate] * (self.seen.count(candidate) == 1)
            if self.budget.spent >= end or len(self.seen) >= most:
                break

    def layouts(self, effort: Round) -> Iterator[tuple[Case, Descent]]:
        """Each case gets its small layouts before the first gets its large ones."""
        waiting: list[Iterator[tuple[Case, Descent]]] = []
        for case in itertools.islice(self.problem.cases, effort.cases):
            waiting.append(self.layouts_of(case, effort))
            yield from itertools.islice(waiting[-1], 1)
            yield from (pair for own in waiting for pair in itertools.islice(own, 1))
        yield from (pair for pairs in itertools.zip_longest(*waiting) for pair in pairs if pair)

    def layouts_of(self, case: Case, effort: Round) -> Iterator[tuple[Case, Descent]]:
        with suppress(*draft.DEAD_ENDS):
            self.budget.limit = math.inf
            ground = self.problem.ground(case, self.budget)
            for plan in plans(ground, 1 if self.problem.is_opaque else effort.rows, effort.outcomes):
                if (key := (id(ground), plan)) not in self.descents:
                    self.budget.spent += 60 * len(ground.facts) + 100
                    self.descents[key] = Descent(Layout(ground, plan), self.budget)
                yield case, self.descents[key]

    def found(self, descent: Descent, effort: Round) -> Trial | None:
        share = effort.share * (1 + len(descent.unknowns) // 24) + LEAST_PASSES * descent.layout.size
        if not self.problem.random:  # each case has one layout
            share = max(share, effort.work // (2 * min(effort.cases, len(self.problem.cases))))
        self.budget.limit = self.budget.spent + share
        starts = (1 + effort.patience) * 2 ** len(descent.unknowns) if descent.unknowns else 1
        if descent.layout.chances and descent.layout.plan.rows == 1 and self.goal.claim is not FALSE:
            starts = min(starts, effort.patience)  # constants seldom break a claim about chance
        with suppress(Spent, *draft.DEAD_ENDS):
            for wildness, _ in zip(itertools.cycle(effort.wildness), range(starts), strict=False):
                if trial := descent.attempt(wildness, 0 if self.goal.claim is FALSE else effort.patience):
                    return trial
        return None

    def plainest(self, tried: list[tuple[Case, Descent]], trial: Trial) -> tuple[Case, Trial]:
        """Once a claim is known to fail, a smaller layout deserves a second look."""
        best, end = (tried[-1][0], trial), self.budget.spent + SHRINKING
        with suppress(OutOfTime), Clock.share(0.5):
            best = best[0], self.shrunk(tried[-1][1], trial)
            for case, descent in tried if self.goal.claim is not FALSE else ():
                if _is_plain(best[1]) or self.budget.spent >= end:
                    break
                found = self.found(descent, _SECOND)
                if found and size_of(found := self.shrunk(descent, found)) < size_of(best[1]):
                    best = case, found
        self.budget.limit = math.inf
        return best

    def shrunk(self, descent: Descent, trial: Trial) -> Trial:
        self.budget.limit = self.budget.spent + SHRINKING // (30 if self.goal.claim is FALSE else 3)
        stages = [trial]
        with suppress(Spent, OutOfTime, *draft.DEAD_ENDS):
            stages.extend(descent.plainer(trial))
        self.budget.limit = math.inf
        return stages[-1]

    def written(self, case: Case, trial: Trial) -> Iterator[Candidate]:
        """With tables if the kernel can evaluate the goal, and else with formulas, for a proof."""
        ground = trial.layout.ground
        fixed = {name: as_number(trial.at(terms.variable(name))) for name in ground.fixed}
        for name in (name for name in ground.roots if ground.family(name) not in ground.random):
            fixed = completion.completed(fixed, name, ground.roots[name])
        values, formulas = self.problem.completed(case, fixed)
        listed = tables_of(trial, {**dict.fromkeys(ground.whole.free, ZERO), **values, **fixed})
        covered = {
            *map(ground.family, [*ground.drawn, *ground.roots]),
            *(formula.head.name for formula in formulas),
        }
        tables = listed + [constant(self.key(name)) for name in sorted(self.problem.random - covered)]
        point = completion.as_point(
            self.goal, values, formulas, needs_proof=bool(ground.infinite) or self.problem.has_series
        )
        if self.problem.endless and not (tables or self.problem.needs_proof or self.is_evaluated(point, [])):
            point = completion.as_point(self.goal, values, formulas, needs_proof=True)
        if ground.infinite or not tables or (self.problem.needs_proof and not self.problem.is_opaque):
            yield point, self.padded(tables)
            return
        if math.prod(len(trial.rows(source).places) for source in trial.tables) > MOST_CHECKED:
            yield point, self.padded(tables)
        elif found := next((t for t in (tables, self.padded(tables)) if self.is_evaluated(point, t)), None):
            yield point, found
        elif constants := self.as_formulas(tables):
            yield completion.as_point(self.goal, values, formulas + constants, needs_proof=True), []

    def key(self, name: str) -> str:
        return write_name(name) + "[...]" * bool(self.problem.head(name).indices)

    def padded(self, tables: list[Table]) -> list[Table]:
        """A statement about all the entries of a family needs a law for those that do not matter."""
        keys = {key for table in tables for key in keys_of(table)}
        stems = {key.partition("[")[0] + "[...]" for key in keys}
        wanted = (self.key(name) for name in sorted(self.problem.endless & self.problem.random))
        return tables + [constant(key) for key in wanted if key in stems - keys]

    def is_evaluated(self, point: dict[str, str], tables: list[Table]) -> bool:
        """Apart from the equations that only give a variable its value."""
        claim, *assumed = self.problem.statements
        wanted = [*assumed, *[Term("Not", claim)] * (claim is not FALSE)]
        with suppress(Rejected):
            law = Law.read(tables, self.goal.context.integers, self.problem.events)
            closed, entries = closed_at(self.goal, terms.conjunction(*wanted), point, drawn=law.names)
            require(law.holds(closed, entries, KERNEL_WORK), "it is false there")
            return True
        self.budget.spent += KERNEL_WORK
        return False

    def as_formulas(self, tables: list[Table]) -> list[Lambda]:
        """Only if each variable, and each family, is one constant."""
        columns = {key: column for table in tables for key, column in table["values"].items()}
        heads = {self.key(name): self.problem.head(name) for name in sorted(self.problem.random)}
        if columns.keys() != heads.keys() or any(len(column) > 1 for column in columns.values()):
            return []
        return [Lambda(head, terms.number(Fraction(columns[key][0]))) for key, head in heads.items()]
