"""Sharing jobs with a second process. Neighbours share lemmas, so the two begin at opposite ends."""

import gc
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
lazy from multiprocessing import current_process

lazy from joblib import cpu_count
lazy from joblib.externals.loky import ProcessPoolExecutor

from boundkit.processes import ending_with_us, tidy_termination


def shared[Job, Done](
    work: Callable[[Job], Done], jobs: Sequence[Job], advance: Callable[[], None]
) -> list[Done]:
    """What `work`, which must pickle, gives for each job. What fails in the other process is done here."""
    waiting, done = deque(enumerate(jobs)), dict[int, Done]()

    def drain(take: Callable[[], tuple[int, Job]], do: Callable[[Job], Done]) -> None:
        for place, job in _taken(take):
            done[place] = do(job)
            advance()

    if cpu_count() > 1 and not current_process().daemon:  # a daemon may have no children
        with tidy_termination(), ThreadPoolExecutor(1) as thread, _other_process() as process:
            theirs = thread.submit(drain, waiting.pop, lambda job: process.submit(work, job).result())
            drain(waiting.popleft, work)
            theirs.exception()  # waits for it
    left = deque((place, job) for place, job in enumerate(jobs) if place not in done)
    drain(left.popleft, work)
    return [done[place] for place in range(len(jobs))]


def _taken[Item](take: Callable[[], Item]) -> Iterator[Item]:
    with suppress(IndexError):
        while True:
            yield take()


@contextmanager
def _other_process() -> Iterator[ProcessPoolExecutor]:
    """Unlike Python's own, loky's process does not run the user's script again."""
    process = ProcessPoolExecutor(1, **ending_with_us())
    try:
        process.submit(gc.set_threshold, *gc.get_threshold())
        yield process
    finally:
        process.shutdown(kill_workers=True)
