"""Timing by the standard library alone, so that a peer's interpreter times its work as ours does."""

import time
from collections.abc import Callable, Sequence

_ENOUGH_SECONDS = 1.0
_MOST_RUNS = 200


def median_seconds(work: Callable[[], object], earlier: Sequence[float] = ()) -> float:
    """The median time of a second's worth of runs, with the times of `earlier` ones."""
    times = list(earlier)
    while not times or (sum(times) < _ENOUGH_SECONDS and len(times) < _MOST_RUNS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return sorted(times)[len(times) // 2]
