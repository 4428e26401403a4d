"""kl, and two upper limits that have no closed form, as sympy functions that every evaluator can use."""

from collections.abc import Callable

import numpy as np
import sympy
from flint import arb, ctx

from boundkit.bounds.evaluation.balls import Ball, as_fraction, enclosure
from boundkit.bounds.evaluation.binomial_tails import limit_in_intervals, log_odds_at
from boundkit.bounds.evaluation.intervals import ONE, Interval, widened
from boundkit.bounds.evaluation.walker import Undefined
from boundkit.kernel.inverses import GUARD_BITS, binomial_limit, kl_inverse

MOST_EVENTS = 10**8  # in balls; past it the tail takes too long to add up


class _Enclosed(sympy.Function):
    is_real = True

    def _eval_evalf(self, bits: int) -> sympy.Float | None:
        if self.free_symbols:
            return None
        return sympy.Rational(as_fraction(enclosure(self, bits=bits + 2 * GUARD_BITS)))._eval_evalf(bits)


class kl(_Enclosed):
    """`kl(q, p)` is the divergence of Bernoulli(q) from Bernoulli(p), where that is finite.

    It is a sympy function for use in bounds and claims, and text spells it the same way.

    Examples
    --------
    >>> import boundkit as bk
    >>> round(bk.Bound("mine", "kl(q, p)")(q=0.1, p=0.2), 5)
    0.03669
    """

    nargs = 2

    @classmethod
    def in_intervals(cls, q: Interval, p: Interval) -> Interval:
        return q * (q.log() - p.log()) + (ONE - q) * ((ONE - q).log() - (ONE - p).log())


class _Inverse(_Enclosed):
    """The largest p in [0, 1] at which a falling function of p is not negative."""

    largest = 1
    directions: tuple[int, ...]  # +1 where the value rises with an argument, and -1 where it falls
    in_intervals: Callable[..., Interval]
    is_undefined: Callable[..., bool]
    at_point: Callable[..., arb]

    @classmethod
    def in_balls(cls, *arguments: Ball) -> arb:
        balls = [arb(argument) for argument in arguments]
        if not all(ball.is_finite() for ball in balls):
            return arb.nan()
        if cls.is_undefined(*balls):
            raise Undefined(f"the arguments of {cls.__name__} are out of its range")
        ends = [
            (x.lower(), x.upper())[::direction] for x, direction in zip(balls, cls.directions, strict=True)
        ]
        known_bits = max(0, min(ball.rel_accuracy_bits() for ball in balls))
        with ctx.workprec(min(ctx.prec, known_bits + 64)):  # wide arguments are not worth a narrow root
            least, most = (cls.at_point(*corner) for corner in zip(*ends, strict=True))
        return least.union(most)


class BinomialLimit(_Inverse):
    """`BinomialLimit(count, m, delta)` is Clopper and Pearson's upper limit on a rate.

    It is the largest p at which `count` or fewer events in `m` trials has a chance of `delta` or more.
    It is a sympy function for use in bounds and claims, and text spells it the same way. Floats take up to
    10¹² events, and enclosures up to 10⁸.

    Examples
    --------
    >>> import boundkit as bk
    >>> round(float(bk.bounds.BinomialLimit(0, 59, "1/20")), 5)
    0.04951
    """

    nargs, directions = 3, (1, -1, -1)

    @classmethod
    def in_intervals(cls, count: Interval, trials: Interval, delta: Interval) -> Interval:
        return limit_in_intervals(count, trials, delta)

    @classmethod
    def is_undefined(cls, count: arb, trials: arb, delta: arb) -> bool:
        whole = count.contains_integer() and trials.contains_integer()
        return not whole or count < 0 or count > trials or delta < 0 or delta > 1

    @classmethod
    def at_point(cls, events: arb, size: arb, delta: arb) -> arb:
        count, trials = round(as_fraction(events)), round(as_fraction(size))
        if not (0 <= count < trials and 0 < delta < 1):
            return binomial_limit(count, trials, delta)
        if count > MOST_EVENTS:
            return arb(0).union(1)
        sizes = (arb(count), arb(trials - count), delta.log(), (1 - delta).log())
        with np.errstate(all="ignore"):
            guess = float(1 / (1 + np.exp(-log_odds_at(*(np.array(float(x)) for x in sizes))[0])))
        return binomial_limit(count, trials, delta, guess)


class KlInverse(_Inverse):
    """`KlInverse(q, c)` is the largest p whose divergence `kl(q, p)` is at most c.

    It is a sympy function for use in bounds and claims, and text spells it the same way.

    Examples
    --------
    >>> import boundkit as bk
    >>> round(bk.Bound("mine", "KlInverse(q, c)")(q=0.1, c=0.03669), 5)
    0.2
    """

    nargs, directions = 2, (1, 1)

    @classmethod
    def in_intervals(cls, rate: Interval, allowed: Interval) -> Interval:
        q, budget = np.broadcast_arrays(np.minimum(rate.high, 1), allowed.high)
        low, high = np.zeros(q.shape), np.minimum(1 - q, np.sqrt(2 * q) * np.sqrt(budget) + 2 * budget)
        divisor, rest = np.maximum(q, 1e-300), 1 - q
        for _ in range(56):
            gap = (low + high) / 2
            within = -q * np.log1p(gap / divisor) - rest * np.log1p(-gap / rest) <= budget
            low, high = np.where(within, gap, low), np.where(within, high, gap)
        # It is concave and 0 at (0, 0), so it shrinks by no larger a share than its arguments do.
        share = np.fmin(rate.low / rate.high, allowed.low / allowed.high)
        # The divergence is right to a few ulps of the gap, and its slope is at least gap/p.
        found = widened((q + low) * share, q + high, 32)
        known = (rate.low >= 0) & (rate.pinned().high <= 1) & (allowed.low > 1e-280)
        return Interval(found.low, np.minimum(found.high, 1)).where(known)

    @classmethod
    def is_undefined(cls, q: arb, budget: arb) -> bool:
        return bool(q < 0 or q > 1 or budget < 0)

    @classmethod
    def at_point(cls, rate: arb, budget: arb) -> arb:
        return kl_inverse(rate.max(0).min(1), budget)
