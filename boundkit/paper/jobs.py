"""Steps in parallel. Threads take turns to run Python, since terms are interned without a lock.

A thread gives up its turn while it waits for a prover's process, so those do run side by side.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from boundkit.errors import InputError
from boundkit.progress import progress, track
from boundkit.prover import pool

_DESCRIPTION = "checking steps"


class _Stopped(BaseException):
    """Ends a thread whose work is no longer wanted. No step's handler catches it."""


def job_count(jobs: int | None) -> int:
    """None and -1 stand for every core that this process may use."""
    if jobs is None or jobs == -1:
        return os.process_cpu_count() or 1
    if isinstance(jobs, bool) or not isinstance(jobs, int) or jobs < 1:
        raise InputError(f"jobs must be a positive whole number, or -1 for every core, not {jobs!r}")
    return jobs


def in_parallel[T, R](function: Callable[[T], R], items: Sequence[T], jobs: int) -> list[R]:
    """The results in the order of `items`, under a progress bar."""
    if min(jobs, len(items)) <= 1:
        return [function(item) for item in track(items, _DESCRIPTION, len(items))]
    turn, stop = threading.Lock(), threading.Event()
    waiting, results, failures = enumerate(items), dict[int, R](), list[BaseException]()

    @contextmanager
    def standing_aside() -> Iterator[None]:
        turn.release()
        try:
            yield
        finally:
            turn.acquire()
            if stop.is_set():
                raise _Stopped

    def work(advance: Callable[[], None]) -> None:
        pool.while_waiting.set(standing_aside)
        with turn:
            try:
                while not stop.is_set() and (task := next(waiting, None)):
                    results[task[0]] = function(task[1])
                    advance()
            except BaseException as error:
                failures.append(error)
                stop.set()

    with progress(_DESCRIPTION, len(items)) as advance:
        threads = [threading.Thread(target=work, args=(advance,), daemon=True) for _ in items[:jobs]]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        finally:  # after Ctrl-C, each thread ends its prover's process
            stop.set()
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
    if failures:
        raise failures[0]
    return [results[place] for place in range(len(items))]
