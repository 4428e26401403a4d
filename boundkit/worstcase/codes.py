"""The worst case of a code under Hamming decoding: pack as many misread patterns as the errors allow."""

from fractions import Fraction
from functools import partial

import numpy as np

from boundkit.arrays import Array
from boundkit.worstcase.code_checker import ColumnPrices, check_output_law, check_prices
from boundkit.worstcase.long_codes import by_families, is_long
from boundkit.worstcase.mixtures import Mixture, topped_up
from boundkit.worstcase.output_laws import OutputLaw
from boundkit.worstcase.packing import pack
from boundkit.worstcase.result import ClassCase
from boundkit.worstcase.rivals import Rivals, cheapest_patterns
from boundkit.worstcase.work import Budget


def code_case(rivals: Rivals, budget: Budget) -> ClassCase:
    """Both limits have passed the checker by the time that they are returned."""
    mixture, prices = _search(rivals, budget)
    lower = sum((weight for weight, _ in mixture), Fraction(0))
    upper = check_prices(rivals.code, rivals.true_class, rivals.errors, rivals.zeros, prices)
    check_output_law(rivals.law([*mixture, (1 - lower, frozenset())]), rivals.errors, lower, upper)
    return ClassCase(lower, upper, prices, partial(_witness, rivals, mixture, lower, upper))


def _witness(rivals: Rivals, mixture: Mixture, lower: Fraction, upper: Fraction) -> OutputLaw:
    law = rivals.law(topped_up(mixture, rivals.errors, rivals.columns))
    check_output_law(law, rivals.errors, lower, upper)
    return law


def _search(rivals: Rivals, budget: Budget) -> tuple[Mixture, ColumnPrices]:
    free = [Fraction(0)] * len(rivals.columns)
    if (rivals.needs == 0).any():
        return [(Fraction(1), frozenset())], _certificate(rivals, Fraction(1), free)
    if not len(rivals.in_reach):
        return [], _certificate(rivals, Fraction(0), free)
    if is_long(rivals) and (found := by_families(rivals, budget)):
        mixture, (base, *prices) = found
        return mixture, _certificate(rivals, base, prices)
    offer = _PatternOffer(rivals)
    packing = pack([Fraction(1), *(rivals.errors[s] for s in rivals.columns)], offer, budget)
    base, *prices = packing.prices or offer.best_prices()
    return rivals.mixture(packing.usages[:, 1:], packing.weights), _certificate(rivals, base, prices)


def _certificate(rivals: Rivals, base: Fraction, prices: list[Fraction]) -> ColumnPrices:
    # A column that is never wrong can have the full price, which adds nothing to the bound.
    price_of = dict(zip(rivals.columns, prices, strict=True))
    full = Fraction(1)
    return ColumnPrices(base, tuple(price_of.get(s, full) for s in range(rivals.code.shape[1])))


class _PatternOffer:
    """Offers each rival's cheapest pattern, and remembers the prices that gave the least upper value."""

    def __init__(self, rivals: Rivals) -> None:
        self.gains, self.needs = rivals.gains[rivals.in_reach], rivals.needs[rivals.in_reach]
        largest = max(rivals.errors[s] for s in rivals.columns)
        self.errors = np.array([max(float(rivals.errors[s] / largest), 1e-12) for s in rivals.columns])
        self.centre, self.upper = np.ones(len(self.errors)), np.inf
        self._patterns(self.centre)

    def __call__(self, prices: Array, unit: int) -> tuple[Array, Array]:
        if prices.dtype == object:
            patterns = cheapest_patterns(self.gains, self.needs, prices[1:])[1]
        elif not prices.any():
            patterns = self._patterns(1 / self.errors)
        else:
            # The program's own prices swing widely. Patterns that are cheap nearer to the best prices so far
            # settle it in far fewer rounds.
            own = np.maximum(prices[1:], 0)
            patterns = np.vstack([self._patterns(0.8 * self.centre + 0.2 * own), self._patterns(own)])
        ones = np.ones(len(patterns), dtype=np.int64)
        return ones, np.column_stack([ones, patterns])

    def _patterns(self, prices: Array) -> Array:
        costs, patterns = cheapest_patterns(self.gains, self.needs, prices)
        if (least := costs.min()) > 1e-9 and prices @ self.errors / least < self.upper:
            self.centre, self.upper = prices / least, prices @ self.errors / least
        return patterns

    def best_prices(self) -> list[Fraction]:
        """The best prices so far, rounded, and scaled so that the cheapest misread pattern costs 1."""
        whole = np.ceil(np.minimum(self.centre, 1) * 2**30).astype(np.int64)
        least = int(cheapest_patterns(self.gains, self.needs, whole)[0].min())
        return [Fraction(0), *(Fraction(price, least) for price in whole.tolist())]
