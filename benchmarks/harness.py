"""What a benchmark is, and how one is measured."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import psutil

from benchmarks.timing import median_seconds

Work = Callable[[], object]


@dataclass(frozen=True)
class Case:
    """`prepare` does the untimed set-up and returns the work, or a pair: our work and the peer's."""

    name: str  # the function or command, and what it is given
    size: Literal["small", "usual", "10x"]
    prepare: Callable[[], Work | tuple[Work, Work | TimedElsewhere]]
    peer: str | None = None
    warm_up: bool = True  # one untimed run first; turn it off for work that takes many seconds


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_bytes: int


@dataclass(frozen=True)
class TimedElsewhere:
    """A peer's work that another interpreter has timed."""

    seconds: float
    remark: str


class Unavailable(Exception):
    """The case needs a data set or a peer that was not supplied, and is skipped."""


def data_file(name: str) -> Path:
    """A file in the folder given to `run.py --data`."""
    path = Path(os.environ.get("BOUNDKIT_BENCHMARK_DATA", ""), name)
    if not path.is_file():
        raise Unavailable(f"--data has no {name}")
    return path


def command(*arguments: object, status: tuple[int, ...] = (0,)) -> Work:
    """Work that runs `boundkit` as a user would, start-up included."""

    def run() -> None:
        done = subprocess.run(
            [sys.executable, "-m", "boundkit", *map(str, arguments)], capture_output=True, text=True
        )
        if done.returncode not in status:
            raise RuntimeError(f"exit status {done.returncode}: {done.stderr[-500:]}")

    return run


def measure(work: Work, warm_up: bool) -> Measurement:
    """The median time of a second's worth of runs, and how far the first run raised resident memory."""
    first = _watched(work)
    return Measurement(median_seconds(work, [] if warm_up else [first.seconds]), first.peak_bytes)


def _resident_bytes() -> int:
    total = 0
    for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
        try:
            total += process.memory_info().rss
        except psutil.NoSuchProcess:
            continue
    return total


def _watched(work: Work) -> Measurement:
    before = peak = _resident_bytes()
    finished = threading.Event()

    def watch() -> None:
        nonlocal peak
        while not finished.wait(0.02):
            peak = max(peak, _resident_bytes())

    watcher = threading.Thread(target=watch)
    watcher.start()
    start = time.perf_counter()
    try:
        work()
        seconds = time.perf_counter() - start
    finally:
        finished.set()
        watcher.join()
    return Measurement(seconds, max(peak, _resident_bytes()) - before)
