"""Intervals, paired tests and decompositions for errors measured on overlapping splits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from boundkit.arrays import Booleans, Floats, Integers
from boundkit.empirical.limits.confidence import FLOAT_ERROR, upper_limit


@dataclass(frozen=True)
class Design:
    """Which rows each split tests. A loss is given as one array for each split, over those rows."""

    tests: Sequence[Integers]
    rows: int

    def interval(self, losses: Sequence[Floats], risk: float) -> tuple[float, float]:
        """Wide enough for both the choice of test rows (exact binomial) and the spread between splits."""
        mean, tested = mean_of(losses), len(np.unique(np.concatenate(self.tests)))
        wrong = round(mean * tested, 6)
        low = 1 - float(upper_limit(tested - np.floor(wrong), tested, risk / 2))
        high = float(upper_limit(np.ceil(wrong), tested, risk / 2))
        if len(losses) > 1:
            reach = stats.t.isf(risk / 2, len(losses) - 1) * self._standard_error(losses) * (1 + FLOAT_ERROR)
            low, high = min(low, mean - reach), max(high, mean + reach)
        return max(float(low), 0.0), min(float(high), 1.0)

    def p_value(self, differences: Sequence[Floats]) -> float:
        """Two-sided, for no difference: the larger of a sign test over rows and a t-test over splits."""
        by_row = np.bincount(np.concatenate(self.tests), np.concatenate(differences))
        gains, changes = int((by_row > 0).sum()), int((by_row != 0).sum())
        if changes == 0 or mean_of(differences) * (2 * gains - changes) <= 0:
            return 1.0
        p_value = stats.binomtest(gains, changes).pvalue
        if len(differences) > 1 and (error := self._standard_error(differences)) > 0:
            p_value = max(p_value, 2 * stats.t.sf(abs(mean_of(differences)) / error, len(differences) - 1))
        return float(p_value)

    def _standard_error(self, values: Sequence[Floats]) -> float:
        # Splits share training rows, so the usual 1/splits would be too small.
        tested = np.mean([len(test) for test in self.tests])
        variance = np.var([split.mean() for split in values], ddof=1)
        return float(np.sqrt(variance * (1 / len(values) + tested / (self.rows - tested))))


def mean_of(values: Sequence[Floats]) -> float:
    return float(np.concatenate(values).mean())


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's adjustment for testing all of these at once."""
    order = np.argsort(p_values)
    adjusted = np.maximum.accumulate(np.take(p_values, order) * np.arange(len(order), 0, -1)).clip(max=1)
    return [float(p_value) for p_value in adjusted[np.argsort(order)]]


def mean_correlation(wrong_bits: Booleans) -> float | None:
    """Pearson's correlation, averaged over the pairs of columns that are wrong on some rows only."""
    varying = wrong_bits[:, wrong_bits.any(axis=0) & ~wrong_bits.all(axis=0)]
    count = varying.shape[1]
    if count < 2:
        return None
    # The variance of a sum of standardised columns is the sum of all their correlations.
    return float(((varying / varying.std(axis=0)).sum(axis=1).var() - count) / (count * (count - 1)))


def bias_and_variance(predictions: Sequence[Integers], truth: Integers) -> tuple[float, float]:
    """The error of the most common prediction, and how often a prediction differs from that one."""
    table = np.array(predictions)
    agreement = (table[:, None] == table[None, :]).sum(axis=1)
    main = table[agreement.argmax(axis=0), np.arange(len(truth))]
    return float((main != truth).mean()), float((table != main).mean())
