"""Exact checks of pairwise claims by running the real schemes: counterexamples, and all small tournaments."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from math import lcm, prod
from typing import Any

import numpy as np

from boundkit.reductions import Law, Outcomes, Scheme, all_tournaments, make_scheme
from boundkit.theorems import pairwise
from boundkit.theorems.evidence import Checked, Counterexample, NotEstablished, confirm, refute
from boundkit.theorems.knockout import Knockout, u
from boundkit.theorems.logic import Model, N, Theorem, p, ω

# The errors of a class, and the class, to its bound.
RowBound = Callable[[list[Fraction], int], Any]
MakeScheme = str | Callable[[int], Scheme]


def ranking(*best_first: int) -> list[list[int]]:
    """The tournament in which each class beats all those listed after it."""
    place = {label: number for number, label in enumerate(best_first)}
    return [[int(place[a] < place[b]) for b in sorted(place)] for a in sorted(place)]


def of_row(bound: Any, **options: Any) -> RowBound:
    """One of `bk.bounds`, as a function of the true class's row of errors."""

    def value(row: list[Fraction], true_class: int) -> Any:
        matrix = [row if other == true_class else [0] * len(row) for other in range(len(row))]
        return bound.per_class(matrix, **options)[true_class]

    return value


def refute_with_law(law: Law, scheme: MakeScheme, bound: RowBound) -> Counterexample:
    """Run the scheme on `law`, and find its error above the bound for the law's own errors."""
    played, errors = _made(scheme, law.k), law.errors()
    what = f"with k = {law.k} and errors {', '.join(map(str, errors))}, class {law.true_class}'s error"
    limit = bound(errors, law.true_class)
    details = {"errors": errors, "independent": law.is_independent()}
    return refute(law.error(played), exceeds=limit, what=what, **law.to_dict(), **details)


def each_alone(k: int, true_class: int, errors: Mapping[int, Fraction]) -> Law:
    """Opponent j wins all its matches with chance errors[j]; otherwise the true class does."""
    rest = [other for other in range(k) if other != true_class]
    atoms = [(chance, ranking(j, true_class, *(x for x in rest if x != j))) for j, chance in errors.items()]
    return Law.of(true_class, [*atoms, (1 - sum(errors.values()), ranking(true_class, *rest))])


def sample_laws(k: int, count: int) -> Iterator[Law]:
    """Seeded laws of three tournaments each. They are seldom independent; `law.crossed()` is."""
    random = np.random.default_rng(k)
    for number in range(count):
        weights = random.integers(1, 6, size=3).tolist()
        outcomes = Outcomes(random.integers(2, size=(3, k * (k - 1) // 2)) == 1)
        yield Law(number % k, tuple(Fraction(weight, sum(weights)) for weight in weights), outcomes)


@cache
def forced_tournaments(k: int, true_class: int) -> Outcomes:
    """What every tournament becomes when the true class is made to win its matches, without repeats."""
    games = all_tournaments(k)
    return games[(games.forced(true_class).first_wins == games.first_wins).all(axis=1)]


def check_weight_met(scheme: MakeScheme, bound: RowBound, most: int = 5) -> Checked:
    """On every tournament, a true class that keeps winning meets, on average, errors within the bound."""

    def holds(case: tuple[int, int]) -> bool:
        k, true_class = case
        counts, total = _made(scheme, k).meeting_chances(forced_tournaments(k, true_class), true_class)
        rising = [Fraction(other + 1, 4 * k) * (other != true_class) for other in range(k)]
        for row in (rising, [(Fraction(1, 2) - error) * (error > 0) for error in rising]):
            scale = lcm(*(error.denominator for error in row))
            heaviest = (counts @ np.array([int(error * scale) for error in row])).max()
            if Fraction(int(heaviest), total * scale) > bound(row, true_class):
                return False
        return True

    cases = [(k, true_class) for k in range(2, most + 1) for true_class in range(k)]
    scope = f"the errors met on every tournament of k ≤ {most} are within the bound, for two rows of errors"
    return confirm(scope, cases, holds)


def check_same_answers(formal: Knockout, scheme: MakeScheme, most: int = 4) -> Checked:
    """The scheme in the logic answers as the real one does. If not, the proof is about something else."""
    cases = 0
    for k in range(2, most + 3):
        played, outcomes = _made(scheme, k), _tournaments(k, every=k <= most)
        model = _model(outcomes, {pairwise.k: k})
        for code, draws in _draws(played.draw_sizes, every=k <= most):
            answers = played.play(outcomes, len(outcomes), np.tile(draws, (len(outcomes), 1)))
            for row, answer in enumerate(answers.tolist()):
                if model(formal.answer, {ω: row, u: code}) != answer:
                    raise NotEstablished(
                        f"the scheme in the logic is not the real one: they differ at k = {k}"
                    )
            cases += len(answers)
    scope = f"the scheme in the logic answers as the real one on every tournament and draw of k ≤ {most}"
    return Checked(f"{scope}, and on a sample up to k = {most + 2}", cases)


def check_instance(theorem: Theorem, model: Model, what: str) -> Checked:
    """The theorem's hypotheses and conclusion all hold in `model`, so it is not vacuous."""
    if not model.satisfies(theorem):
        raise NotEstablished(f"the theorem's hypotheses do not all hold of {what}")
    return Checked(f"the hypotheses and the conclusion all hold of {what}", 1)


def independent_example() -> Law:
    """Four classes, with three different errors and two patterns of don't-care results."""
    orders = {(1, 0, 2, 3): Fraction(7, 10), (0, 2, 1, 3): Fraction(1, 10), (3, 2, 1, 0): Fraction(1, 5)}
    return Law.of(1, [(chance, ranking(*order)) for order, chance in orders.items()]).crossed()


def law_model(law: Law, errors: Sequence[Fraction] | None = None, values: Mapping[Any, Any] = {}) -> Model:
    """The setting of `theorems.pairwise` for one law. e is `errors`, or else the directed errors."""
    row = dict(enumerate(law.errors() if errors is None else errors))
    order = sorted((other for other in row if other != law.true_class), key=lambda other: -row[other])
    dont_care = law.outcomes.forced(law.true_class).first_wins.tolist()
    setting = {
        pairwise.k: law.k,
        pairwise.i: law.true_class,
        pairwise.e: row.__getitem__,
        pairwise.r: lambda t: order[t - 1],
        pairwise.rank: lambda other: order.index(other) + 1,
        pairwise.D: lambda outcome: dont_care.index(dont_care[outcome]),
        p: law.probabilities.__getitem__,
    }
    return _model(law.outcomes, setting | dict(values), max(law.k, len(law.outcomes)))


def _model(outcomes: Outcomes, values: Mapping[Any, Any], size: int = 0) -> Model:
    wins = outcomes.wins().tolist()
    return Model({N: len(wins), pairwise.W: lambda row, a, b: wins[row % len(wins)][a][b], **values}, size)


def _made(scheme: MakeScheme, k: int) -> Scheme:
    return make_scheme(scheme, k) if isinstance(scheme, str) else scheme(k)


def _tournaments(k: int, every: bool) -> Outcomes:
    if every:
        return all_tournaments(k)
    return Outcomes(np.random.default_rng(k).integers(2, size=(8, k * (k - 1) // 2)) == 1)


def _draws(sizes: tuple[int, ...], every: bool) -> Iterator[tuple[int, Any]]:
    """Sequences of draws, each with its number."""
    total = prod(sizes)
    for code in range(0, total, 1 if every else total // 7 + 1):
        yield code, np.array(np.unravel_index(code, sizes), dtype=np.intp)
