"""The worst case of a pairwise scheme for each class.

Without independence it is min(1, row sum) for every scheme. With independence the error is linear in the law
of the don't-care outcomes, so one fixed tournament of them is worst, and the task is to find it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial

import numpy as np

from boundkit.arrays import Array
from boundkit.errors import InputError
from boundkit.progress import track
from boundkit.reductions import Law, Outcomes, Scheme, pairs
from boundkit.reductions.schemes import DDAG, MaxWin, RandomizedScheme, ReorderingADAG
from boundkit.worstcase import randomized, reordering
from boundkit.worstcase.inputs import over_common_denominator
from boundkit.worstcase.mixtures import Mixture, topped_up
from boundkit.worstcase.orders import adag_costs
from boundkit.worstcase.result import ClassCase
from boundkit.worstcase.scheme_checker import Argument, check_argument, check_law
from boundkit.worstcase.work import Budget

MOST_CLASSES_IN_A_WITNESS = 500


@dataclass(frozen=True)
class _Row:
    """One class's errors, and the same as integers over `unit`, which are far quicker to add and compare."""

    true_class: int
    errors: Sequence[Fraction]
    weights: list[int]
    unit: int

    def capped(self, weight: int) -> Fraction:
        return Fraction(min(weight, self.unit), self.unit)

    def heaviest_first(self) -> list[int]:
        others = (j for j in range(len(self.weights)) if j != self.true_class)
        return sorted(others, key=lambda j: -self.weights[j])


@dataclass(frozen=True)
class _Finding:
    lower: Fraction
    upper: Fraction
    argument: Argument
    law: Callable[[], Law]


def pairwise_cases(
    scheme: Scheme, errors: Sequence[Sequence[Fraction]], independent: bool, budget: Budget
) -> tuple[ClassCase, ...]:
    rows = [_Row(i, row, *over_common_denominator(row)) for i, row in enumerate(errors)]
    if not independent or isinstance(scheme, MaxWin):
        findings = [_any_loss_is_fatal(scheme, row, independent) for row in rows]
    elif isinstance(scheme, ReorderingADAG):
        search = reordering.PathSearch(scheme)
        shared = zip(
            track(rows, "Searching Reordering-ADAG's paths", len(rows)), budget.shares(len(rows)), strict=True
        )
        findings = [_reordering(search, row, share) for row, share in shared]
    elif isinstance(scheme, RandomizedScheme):
        findings = [_randomized(scheme, row) for row in rows]
    elif isinstance(scheme, DDAG):
        findings = [_ddag(scheme, row) for row in rows]
    else:
        (costs,) = adag_costs(np.array([row.weights for row in rows], dtype=object), scheme.order[None, :])
        findings = [_adag(scheme, row, costs[row.true_class]) for row in rows]
    return tuple(
        ClassCase(
            found.lower, found.upper, found.argument, partial(_checked, scheme, row, independent, found)
        )
        for row, found in zip(rows, findings, strict=True)
    )


def _checked(scheme: Scheme, row: _Row, independent: bool, found: _Finding) -> Law:
    if scheme.k > MOST_CLASSES_IN_A_WITNESS:
        raise InputError(f"witnesses are built for up to {MOST_CLASSES_IN_A_WITNESS} classes, not {scheme.k}")
    law = found.law()
    check_law(scheme, law, row.errors, independent, found.lower)
    check_argument(scheme, row.true_class, row.errors, independent, found.argument, found.upper)
    return law


def _any_loss_is_fatal(scheme: Scheme, row: _Row, independent: bool) -> _Finding:
    value = row.capped(sum(row.weights))
    law = partial(_votes_law if independent else _condorcet_law, scheme, row)
    return _Finding(value, value, Argument("union"), law)


def _condorcet_law(scheme: Scheme, row: _Row) -> Law:
    """The classes that beat the true one also beat all the rest, so the first of them wins every match."""
    mixture = topped_up([], row.errors, row.heaviest_first())
    ranked = [_ranked(sorted(range(scheme.k), key=lambda j: j not in wrong)) for _, wrong in mixture]
    return _law(row.true_class, mixture, np.array(ranked))


def _votes_law(scheme: Scheme, row: _Row) -> Law:
    """One class beats all but the true one by wide scores, so that it wins the tie that any loss makes."""
    law = _law(row.true_class, topped_up([], row.errors, row.heaviest_first()), _ranked(scheme.order))
    first, second = pairs(scheme.k)
    margins = np.where((first == row.true_class) | (second == row.true_class), 1.0, scheme.k)
    return Law(
        row.true_class, law.probabilities, Outcomes.from_scores((2 * law.outcomes.first_wins - 1) * margins)
    )


def _ddag(scheme: Scheme, row: _Row) -> _Finding:
    order = scheme.order.tolist()
    place = order.index(row.true_class)
    left, right = (sum(row.weights[j] for j in side) for side in (order[:place], order[place + 1 :]))
    value = row.capped(max(left, right))
    return _on_a_path(scheme, row, value, value, order if left >= right else order[::-1])


def _adag(scheme: Scheme, row: _Row, weight: int) -> _Finding:
    value = row.capped(weight)
    return _on_a_path(scheme, row, value, value, [*row.heaviest_first(), row.true_class])


def _reordering(search: reordering.PathSearch, row: _Row, budget: Budget) -> _Finding:
    lower, upper, ranking = search.heaviest(row.true_class, row.weights, row.unit, budget)
    return _on_a_path(search.scheme, row, row.capped(lower), row.capped(upper), ranking)


def _on_a_path(scheme: Scheme, row: _Row, lower: Fraction, upper: Fraction, ranking: list[int]) -> _Finding:
    return _Finding(lower, upper, Argument("paths"), partial(_path_law, scheme, row, ranking))


def _path_law(scheme: Scheme, row: _Row, ranking: list[int]) -> Law:
    dont_care = _ranked(ranking)
    met = scheme.opponents(Outcomes(dont_care[None, :]), row.true_class)[0]
    met_first = sorted(row.heaviest_first(), key=lambda j: not met[j])
    return _law(row.true_class, topped_up([], row.errors, met_first), dont_care)


def _randomized(scheme: RandomizedScheme, row: _Row) -> _Finding:
    ranking = row.heaviest_first()
    lower, upper = randomized.ranked_limits(scheme, [row.weights[j] for j in ranking], row.unit)
    if lower == upper or scheme.k > randomized.MOST_CLASSES_TO_TABULATE:
        return _Finding(lower, upper, Argument("ranks"), partial(_ranks_law, row))
    lower, upper, tournament, mixture, prices = randomized.tabulated_worst(scheme, row.true_class, row.errors)
    law = partial(_law, row.true_class, topped_up(mixture, row.errors, ranking), tournament)
    return _Finding(lower, upper, Argument("table", prices), law)


def _ranks_law(row: _Row) -> Law:
    ranking = row.heaviest_first()
    return _law(row.true_class, topped_up([], row.errors, ranking), _ranked([*ranking, row.true_class]))


def _ranked(ranking: Sequence[int] | Array) -> Array:
    """The outcomes in which each class beats those after it in `ranking`."""
    rank = np.argsort(ranking)
    first, second = pairs(len(rank))
    first_wins: Array = rank[first] < rank[second]
    return first_wins


def _law(true_class: int, mixture: Mixture, dont_care: Array) -> Law:
    """The true class loses as the mixture says; the rest go as in `dont_care`: one row, or one for each."""
    first_wins = np.array(np.broadcast_to(dont_care, (len(mixture), dont_care.shape[-1])))
    k = Outcomes(first_wins).k
    lost = np.array([[j in wrong for j in range(k)] for _, wrong in mixture])
    first, second = pairs(k)
    first_wins[:, first == true_class] = ~lost[:, true_class + 1 :]
    first_wins[:, second == true_class] = lost[:, :true_class]
    return Law(true_class, tuple(weight for weight, _ in mixture), Outcomes(first_wins))
