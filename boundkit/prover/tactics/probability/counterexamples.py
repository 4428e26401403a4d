"""Points with a law for the random variables."""

import itertools
import math
from collections.abc import Iterator, Set
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from boundkit.kernel import certificate
from boundkit.kernel.faults import Rejected
from boundkit.kernel.finite_laws import Law
from boundkit.kernel.goals import Goal
from boundkit.kernel.language import terms
from boundkit.kernel.language.terms import FALSE, ZERO, Lambda, Term
from boundkit.kernel.language.writing import write_name
from boundkit.prover.tactics import points
from boundkit.prover.tactics.probability.descent import Descent
from boundkit.prover.tactics.probability.layouts import Layout, plans
from boundkit.prover.tactics.probability.special_cases import Case, Problem
from boundkit.prover.tactics.probability.tabulation import Table, constant, keys_of, tables_of
from boundkit.prover.tactics.probability.trials import Budget, Spent, Trial
from boundkit.prover.tactics.sampling import as_number

type Candidate = tuple[dict[str, str], list[Table]]
MOST_CANDIDATES = 3  # the search tries to prove each one that cannot be evaluated, which is slow
MOST_CHECKED = 200  # with more outcomes, one more evaluation by the kernel is not worth its time
SHRINKING = 150_000


class _Round(NamedTuple):
    """How widely to look, and with how much work: in all, and in one layout."""

    cases: int
    rows: int
    outcomes: int
    wildness: tuple[int, ...]
    patience: int
    work: int
    share: int


_QUICK = [
    _Round(8, 2, 16, (0,), 2, 90_000, 6_000),
    _Round(5, 4, 32, (0, 1, 2), 6, 200_000, 25_000),
]
_THOROUGH = [
    _Round(20, 4, 300, (1, 2, 0), 12, 1_500_000, 60_000),
    _Round(60, 8, 4096, (1, 2), 25, 6_000_000, 200_000),
    _Round(200, 8, 4096, (1, 2), 50, 20_000_000, 800_000),
]


def candidates(goal: Goal, random: Set[str], events: Set[str], thorough: bool) -> Iterator[Candidate]:
    """A certificate's `point` and `law`, at which the assumptions seem to hold and the claim to fail."""
    seen: list[Candidate] = []
    for candidate in _Hunt(Problem(goal, random, events)).run(_THOROUGH if thorough else _QUICK):
        if candidate not in seen:
            seen.append(candidate)
            yield candidate
        if len(seen) == MOST_CANDIDATES:
            return


class _Hunt:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.goal, self.budget = problem, problem.goal, Budget()
        self.descents: dict[object, Descent] = {}

    def run(self, rounds: list[_Round]) -> Iterator[Candidate]:
        for effort in rounds:
            end = self.budget.spent + effort.work
            for case, descent in self.layouts(effort):
                if self.budget.spent >= end:
                    break
                if trial := self.found(descent, effort):
                    yield from self.written(case, self.shrunk(descent, trial))

    def layouts(self, effort: _Round) -> Iterator[tuple[Case, Descent]]:
        """Each case gets its small layouts before the first gets its large ones."""
        waiting: list[Iterator[tuple[Case, Descent]]] = []
        for case in itertools.islice(self.problem.cases(), effort.cases):
            waiting.append(self.layouts_of(case, effort))
            yield from itertools.islice(waiting[-1], 1)
            yield from (pair for own in waiting for pair in itertools.islice(own, 1))
        yield from (pair for pairs in itertools.zip_longest(*waiting) for pair in pairs if pair)

    def layouts_of(self, case: Case, effort: _Round) -> Iterator[tuple[Case, Descent]]:
        with suppress(Rejected):
            self.budget.limit = math.inf
            ground = self.problem.ground(case, self.budget)
            for plan in plans(ground, 1 if self.problem.is_opaque else effort.rows, effort.outcomes):
                if (key := (id(ground), plan)) not in self.descents:
                    self.budget.spent += 60 * len(ground.facts) + 100
                    self.descents[key] = Descent(Layout(ground, plan), self.budget)
                yield case, self.descents[key]

    def found(self, descent: Descent, effort: _Round) -> Trial | None:
        self.budget.limit = self.budget.spent + effort.share * (3 if descent.ground.infinite else 1)
        starts = (1 + effort.patience) * 2 ** len(descent.unknowns) if descent.unknowns else 1
        if descent.layout.chances and descent.layout.plan.rows == 1 and self.goal.claim is not FALSE:
            starts = min(starts, effort.patience)  # constants seldom break a claim about chance
        with suppress(Spent, Rejected):
            for wildness, _ in zip(itertools.cycle(effort.wildness), range(starts), strict=False):
                if trial := descent.attempt(wildness, 0 if self.goal.claim is FALSE else effort.patience):
                    return trial
        return None

    def shrunk(self, descent: Descent, trial: Trial) -> Trial:
        self.budget.limit = self.budget.spent + SHRINKING // (10 if self.goal.claim is FALSE else 1)
        with suppress(Spent, Rejected):
            for trial in descent.plainer(trial):  # noqa: B007, B020 (the last one is wanted)
                continue
        self.budget.limit = math.inf
        return trial

    def written(self, case: Case, trial: Trial) -> Iterator[Candidate]:
        """With tables if the kernel can evaluate the goal, and else with formulas, for a proof."""
        ground = trial.layout.ground
        fixed = {name: as_number(trial.at(terms.variable(name))) for name in ground.fixed}
        values, formulas = self.problem.completed(case, fixed)
        listed = tables_of(trial, {**dict.fromkeys(ground.whole.free, ZERO), **values, **fixed})
        covered = {*map(ground.family, ground.drawn), *(formula.head.name for formula in formulas)}
        tables = listed + [constant(self.key(name)) for name in sorted(self.problem.random - covered)]
        if ground.infinite or self.problem.needs_proof and not self.problem.is_opaque:
            yield points.as_point(self.goal, values, formulas, needs_proof=True), self.padded(tables)
            return
        point = points.as_point(self.goal, values, formulas, needs_proof=False)
        if math.prod(len(trial.rows(source).places) for source in trial.tables) > MOST_CHECKED:
            yield point, self.padded(tables)
        elif found := next((t for t in (tables, self.padded(tables)) if self.is_evaluated(point, t)), None):
            yield point, found
        elif constants := self.as_formulas(tables):
            yield points.as_point(self.goal, values, formulas + constants, needs_proof=True), []

    def key(self, name: str) -> str:
        return write_name(name) + "[...]" * bool(self.problem.head(name).indices)

    def padded(self, tables: list[Table]) -> list[Table]:
        """A statement about all the entries of a family needs a law for those that do not matter."""
        keys = {key for table in tables for key in keys_of(table)}
        stems = {key.partition("[")[0] + "[...]" for key in keys}
        wanted = (self.key(name) for name in sorted(self.problem.unbounded))
        return tables + [constant(key) for key in wanted if key in stems - keys]

    def is_evaluated(self, point: dict[str, str], tables: list[Table]) -> bool:
        denial = [Term("Not", self.goal.claim)] * (self.goal.claim is not FALSE)
        with suppress(Rejected):
            law = Law.read(tables, self.goal.context.integers, self.problem.events)
            certificate.check_point(
                self.goal, terms.conjunction(*self.goal.assumed, *denial), point, [], law=law
            )
            return True
        self.budget.spent += 10_000
        return False

    def as_formulas(self, tables: list[Table]) -> list[Lambda]:
        """Only if each variable, and each family, is one constant."""
        columns = {key: column for table in tables for key, column in table["values"].items()}
        heads = {self.key(name): self.problem.head(name) for name in sorted(self.problem.random)}
        if columns.keys() != heads.keys() or any(len(column) > 1 for column in columns.values()):
            return []
        return [Lambda(head, terms.number(Fraction(columns[key][0]))) for key, head in heads.items()]
